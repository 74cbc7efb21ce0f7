//! Erasure coding in the network: a stripe is written, read although a chunk is lost, or repaired.
//!
//! Whatever a host sends is a weighted sum of the stripe's data chunks: a chunk that it stores, or
//! that plus the partial result which a correct switch has sent it.

mod plan;

pub(crate) use plan::plan_erasure;

use super::Tensor;
use crate::random::{Random, Streams};
use sinckit_ops::erasure::{PARAMETERS_LEN, Parameters, multiply_add};

#[derive(Clone, Debug)]
pub(crate) struct Erasure {
    /// The data chunks, as the tensors of k sources.
    chunks: Tensor,
    first_stripe: u64,
    /// For each chunk that is rebuilt, or once for a write: what each sender sends.
    parts: Vec<Vec<Part>>,
    /// The senders of one batch.
    pub per_hop: usize,
}

#[derive(Clone, Debug)]
struct Part {
    parameters: Parameters,
    /// For each data chunk.
    weights: Vec<u8>,
}

/// The stripes depend on the seed alone, so that one entry reads what another has written.
#[derive(Debug)]
pub(crate) struct StripeStore {
    random: Random,
    chunk: Vec<u8>,
}

impl StripeStore {
    pub fn new(seed: u64) -> Self {
        Self { random: Streams { seed, entry: "" }.open("stripes"), chunk: Vec::new() }
    }
}

impl Erasure {
    /// Each hop has a template for each length. `nth` counts the SeqNums of a stripe.
    pub fn shape(&self, sender: usize, nth: u64) -> usize {
        let split = self.chunks.split;
        sender / self.per_hop * split.lengths().count() + split.shape(nth % split.pieces())
    }

    /// `data` is all zeros.
    pub fn fill(
        &self,
        data: &mut [u8],
        sender: usize,
        [round, nth]: [u64; 2],
        store: &mut StripeStore,
    ) {
        let pieces = self.chunks.split.pieces();
        let Part { parameters, weights } = &self.parts[(nth / pieces) as usize][sender];
        let (front, total) = data.split_at_mut(PARAMETERS_LEN);
        front.copy_from_slice(&parameters.to_bytes());
        let place = [self.first_stripe + round, nth % pieces];
        store.chunk.resize(total.len(), 0);
        for (index, &weight) in weights.iter().enumerate().filter(|&(_, &weight)| weight != 0) {
            store.random.seek(index as u64, self.chunks.split.position(place));
            self.chunks.fill(&mut store.chunk, index, place, &mut store.random);
            multiply_add(total, weight, &store.chunk);
        }
    }
}

//! The results of `gf-sum` and `rs-encode`.

use super::Batch;
use super::reduce::Results;
use crate::design::Design;
use sinckit_ops::erasure::{Code, Parameters};

/// One chunk's part in one result.
pub(crate) struct Term {
    /// The index of the parity. `gf-sum` has none.
    pub parity: Option<u8>,
    /// The index of the chunk, for `rs-encode`.
    pub index: u8,
    /// The chunk's place among the arrivals, from 0.
    pub arrival: usize,
    /// The chunks in the batch.
    pub chunks: usize,
}

#[derive(Default)]
pub(super) struct Coder {
    /// That of the last `rs-encode`, which the next one is likely to share.
    code: Option<Code>,
}

impl Coder {
    pub fn encode(&mut self, design: &mut Design, batch: &Batch, results: &mut Results) {
        match batch.contribution(0).parameters() {
            Some(Parameters::GfSum { .. }) => {
                add_result(design, batch, Parameters::GfSum { coefficient: 1 }, None, results);
            }
            Some(Parameters::RsEncode { parities, .. }) => {
                let shape = (usize::from(batch.header().sources), usize::from(parities));
                let has_shape = |code: &Code| (code.data_chunks(), code.parities()) == shape;
                self.code =
                    self.code.take().filter(has_shape).or_else(|| Code::new(shape.0, shape.1).ok());
                for index in (shape.0..shape.0 + shape.1).map(|index| index as u8) {
                    let parameters = Parameters::RsEncode { parities, index };
                    add_result(design, batch, parameters, self.code.as_ref(), results);
                }
            }
            _ => {}
        }
    }
}

fn add_result(
    design: &mut Design,
    batch: &Batch,
    parameters: Parameters,
    code: Option<&Code>,
    results: &mut Results,
) {
    let chunk = results.add_chunk(parameters, batch.contribution(0).values().len());
    let parity = match parameters {
        Parameters::RsEncode { index, .. } => Some(index),
        _ => None,
    };
    for (arrival, held) in batch.by_arrival().enumerate() {
        let (index, mut weight) = match (held.parameters(), code.zip(parity)) {
            (Some(Parameters::GfSum { coefficient }), _) => (0, coefficient),
            (Some(Parameters::RsEncode { index, .. }), Some((code, parity))) => {
                (index, code.coefficient(parity, index))
            }
            // Only a hook lets such a misfit into the batch.
            _ => continue,
        };
        design.hooks.weight(&Term { parity, index, arrival, chunks: batch.len() }, &mut weight);
        (design.multiply_add)(chunk, weight, held.values());
    }
    design.hooks.total(batch, chunk);
}

/// Whether a contribution to `rs-encode` has another m than its batch, or an index that is taken.
pub(super) fn clashes(parameters: Option<Parameters>, batch: &Batch) -> bool {
    let Some(Parameters::RsEncode { parities, index }) = parameters else { return false };
    batch.by_arrival().any(|held| match held.parameters() {
        Some(Parameters::RsEncode { parities: m, index: taken }) => m != parities || taken == index,
        _ => false,
    })
}

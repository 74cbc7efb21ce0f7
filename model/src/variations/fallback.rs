//! Forwards a small share of the executable requests.

use super::Stream;
use crate::design::Design;
use crate::switch::Request;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;
use sinckit_ops::{Operation, Operator};
use std::collections::BTreeMap;

/// One request or batch in so many falls back, if the quota has room.
const ODDS: u32 = 12;
/// So many requests are performed for each that falls back, at least.
const PERFORMED_FOR_EACH: u64 = 4;

pub(super) fn install(design: &mut Design) {
    let mut requests = Quota::new(design.random(Stream::RequestFallback as u64));
    design.on_access(move |request, access| {
        // An `end` that falls back could take any number of later batches with it.
        if request.operation.operator() != Operator::End && requests.falls_back([*request]) {
            access.fall_back();
        }
    });

    // The lot is drawn once a batch is whole, because only then is its cost known.
    let mut batches = Quota::new(design.random(Stream::BatchFallback as u64));
    design.on_close(move |batch, ending| {
        if !ending.timed_out && batches.falls_back(batch.by_arrival()) {
            let waiting =
                if batches.random.next_u32().is_multiple_of(2) { 0 } else { batch.len() - 1 };
            ending.answered = 0..0;
            (ending.kept, ending.forwarded) = (0..waiting, waiting..batch.len());
        }
    });
}

struct Quota {
    random: ChaCha8Rng,
    tallies: BTreeMap<Operation, Tally>,
}

#[derive(Default)]
struct Tally {
    performed: u64,
    fallen: u64,
    /// Whether one was performed without reserved bits, and one with.
    kinds: [bool; 2],
}

impl Quota {
    fn new(random: ChaCha8Rng) -> Self {
        Self { random, tallies: BTreeMap::new() }
    }

    /// Decides for requests of one operation that share their fate.
    fn falls_back<'a>(&mut self, requests: impl IntoIterator<Item = Request<'a>>) -> bool {
        let mut requests = requests.into_iter().peekable();
        let Some(first) = requests.peek() else { return false };
        let tally = self.tallies.entry(first.operation).or_default();
        let (mut count, mut kinds) = (0, tally.kinds);
        for request in requests {
            count += 1;
            kinds[usize::from(request.header.reserved != 0)] = true;
        }
        let falls_back = kinds == tally.kinds
            && (tally.fallen + count) * PERFORMED_FOR_EACH <= tally.performed
            && self.random.next_u32().is_multiple_of(ODDS);
        tally.kinds = kinds;
        *(if falls_back { &mut tally.fallen } else { &mut tally.performed }) += count;
        falls_back
    }
}

//! How often each operation was performed, fell back or vanished.

mod rates;

use crate::edges::Doubt;
use crate::finding::Detail;
use crate::ledger::Ledger;
use crate::{OperationCounts, Options, Rule, Side};
use rates::{Rates, all_dropped};
use serde::{Deserialize, Serialize};
use sinckit_ops::Operation;
use sinckit_wire::Origin;
use std::collections::BTreeMap;

/// Fewer requests than this say little about what a switch does as a rule.
const ENOUGH: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    Performed,
    FellBack,
    /// Nothing came out, although the captures would have shown it.
    Vanished,
}

impl Outcome {
    /// The frames of so many requests are kept.
    fn sampled(self) -> u64 {
        if self == Self::Performed { 1 } else { ENOUGH }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sample {
    moment: u64,
    outcome: Outcome,
    requests: u64,
    frames: Vec<(Side, Origin)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Counts {
    /// Requests, by outcome.
    requests: [u64; 3],
    /// Whole batches or single requests, by outcome.
    events: [u64; 3],
    /// The first few of each outcome.
    samples: Vec<Sample>,
}

impl Counts {
    fn performed(&self) -> u64 {
        self.requests[Outcome::Performed as usize]
    }

    fn fell_back(&self) -> u64 {
        self.requests[Outcome::FellBack as usize]
    }

    fn all(&self) -> u64 {
        self.requests.iter().sum()
    }

    /// How likely it is, by these, that none of the `others` is performed.
    fn chance_of_missing(&self, others: &Self) -> f64 {
        let [all, more] = [self, others].map(|counts| counts.events.iter().sum::<u64>());
        let missed = all - self.events[Outcome::Performed as usize];
        // Fallback is legal, and a few requests without it do not rule it out.
        let benefit = if others.fell_back() > 0 { 0.5 } else { 0.0 };
        (0..more).map(|at| ((missed + at) as f64 + benefit) / (all + at + 1) as f64).product()
    }

    #[inline]
    fn count(
        &mut self,
        moment: u64,
        outcome: Outcome,
        requests: u64,
        frames: impl Iterator<Item = (Side, Origin)>,
    ) {
        if self.requests[outcome as usize] < outcome.sampled() {
            self.samples.push(Sample { moment, outcome, requests, frames: frames.collect() });
        }
        self.requests[outcome as usize] += requests;
        self.events[outcome as usize] += 1;
    }

    /// Those of the samples that were performed, or of those that were not.
    fn frames(&self, performed: bool) -> impl Iterator<Item = (Side, Origin)> {
        let is_wanted = move |it: &&Sample| (it.outcome == Outcome::Performed) == performed;
        self.samples.iter().filter(is_wanted).flat_map(|sample| sample.frames.iter().copied())
    }

    fn add(&mut self, mut other: Self) {
        let sums = self.requests.iter_mut().chain(&mut self.events);
        sums.zip(other.requests.iter().chain(&other.events)).for_each(|(sum, more)| *sum += more);
        self.samples.append(&mut other.samples);
        self.samples.sort_by_key(|sample| sample.moment);
        let mut earlier = [0; 3];
        self.samples.retain(|&Sample { outcome, requests, .. }| {
            earlier[outcome as usize] += requests;
            earlier[outcome as usize] - requests < outcome.sampled()
        });
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The ledger's, at the trial in hand.
    pub moment: u64,
    /// By code: requests without reserved bits, and with them.
    operations: BTreeMap<u16, (Operation, [Counts; 2])>,
    /// By code: requests that may not have been executable after all.
    doubtful: BTreeMap<u16, u64>,
    /// By code: requests that have vanished only if the captures turn out to be whole.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    at_edge: BTreeMap<u16, (Operation, Counts)>,
}

#[derive(Debug, Default)]
pub(crate) struct TallyResult {
    pub operations: Vec<OperationCounts>,
    pub inconclusive: Vec<(Rule, String)>,
}

impl Tally {
    /// Counts `requests` executable requests that shared one outcome.
    #[inline]
    pub fn count(
        &mut self,
        (code, operation): (u16, Operation),
        reserved: bool,
        outcome: Outcome,
        requests: usize,
        frames: impl Iterator<Item = (Side, Origin)>,
    ) {
        let entry = self.operations.entry(code).or_insert_with(|| (operation, Default::default()));
        entry.1[usize::from(reserved)].count(self.moment, outcome, requests as u64, frames);
    }

    /// Counts requests that never came out, near an edge of the captures.
    #[cold]
    pub fn count_at_edge(
        &mut self,
        (code, operation): (u16, Operation),
        requests: usize,
        frames: impl Iterator<Item = (Side, Origin)>,
    ) {
        let entry = self.at_edge.entry(code).or_insert_with(|| (operation, Counts::default()));
        entry.1.count(self.moment, Outcome::Vanished, requests as u64, frames);
    }

    /// Unseen inputs may excuse the operation's fallback, and those from before the captures may
    /// excuse so many requests, which have been counted.
    pub fn doubt(&mut self, code: u16, requests: usize) {
        *self.doubtful.entry(code).or_default() += requests as u64;
    }

    /// Adds that of another shard.
    pub fn add(&mut self, other: Self) {
        for (code, (operation, counts)) in other.operations {
            let entry = self.operations.entry(code).or_insert((operation, Default::default()));
            entry.1.iter_mut().zip(counts).for_each(|(sum, counts)| sum.add(counts));
        }
        for (code, (operation, counts)) in other.at_edge {
            self.at_edge.entry(code).or_insert((operation, Counts::default())).1.add(counts);
        }
        other.doubtful.into_iter().for_each(|(code, requests)| self.doubt(code, requests as usize));
    }

    /// `--max-loss` must not hide that a whole operation was dropped in a short run.
    fn judge_edges(&self, ledger: &mut Ledger<'_>) {
        for (code, (operation, at_edge)) in &self.at_edge {
            let counted = self.operations.get(code).into_iter().flat_map(|(_, counts)| counts);
            let all: u64 = counted.clone().map(Counts::all).sum();
            let (fell_back, performed) =
                counted.fold((0, 0), |sum, it| (sum.0 + it.fell_back(), sum.1 + it.performed()));
            if performed == 0 && (ENOUGH.saturating_sub(at_edge.all())..ENOUGH).contains(&all) {
                let (charge, message) = all_dropped(*operation, all + at_edge.all(), fell_back);
                let charge = charge.doubt(Doubt::EDGES | Doubt::GAPS).on(None, Some(*operation));
                ledger.charge(charge, || Detail::new(message).frames(at_edge.frames(false)));
            }
        }
    }

    pub fn finish(self, options: &Options, ledger: &mut Ledger<'_>) -> TallyResult {
        if options.max_loss.0 > 0.0 {
            self.judge_edges(ledger);
        }
        let mut result = TallyResult::default();
        for (code, (operation, [plain, reserved])) in self.operations {
            let performed = plain.performed() + reserved.performed();
            result.operations.push(OperationCounts {
                operation: operation.to_string(),
                code,
                executable: plain.all() + reserved.all(),
                performed,
                fallback: plain.fell_back() + reserved.fell_back(),
            });
            ledger
                .check(&[Rule::Executes, Rule::Fallback], (plain.all() + reserved.all()) as usize);
            ledger.check(&[Rule::ReservedIgnored], reserved.all() as usize);
            let doubtful = self.doubtful.get(&code).copied();
            let gap = Doubt::INPUT_GAP.when(doubtful.is_some());
            let doubtful = doubtful.unwrap_or(0);
            let mut rates =
                Rates { operation, doubtful, gap, ledger, inconclusive: &mut result.inconclusive };
            let counted = match rates.rejects_reserved(&plain, &reserved) {
                true => &[plain][..],
                false => &[plain, reserved][..],
            };
            rates.judge_fallback(counted, performed, options);
        }
        result
    }
}

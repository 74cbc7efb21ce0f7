//! The rules for `rs-encode`, whose batch has m results.

use super::Trial;
use super::batch::Shape;
use super::variant::Variant;
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::{Seen, fingerprint};
use crate::finding::{Detail, Mismatch, name_numbers};
use crate::ledger::Charge;
use crate::memory::Fate;
use crate::value::{Fit, chunk_of, index_of};
use sinckit_ops::erasure::PARAMETERS_LEN;

/// So many contributions that repeat an index are tried in place of the first.
const MOST_RIVALS: usize = 16;

/// The results with one index.
struct Parity<'t> {
    index: u8,
    results: Vec<&'t Seen>,
    /// If all of them have the same, and it was captured.
    data: Option<&'t [u8]>,
    /// How many of them each contribution got, in the order of `members`.
    served: Vec<usize>,
}

impl<'t> Trial<'t, '_> {
    /// Leaves one contribution for each index. Another must be forwarded.
    pub(super) fn pick_indices(&mut self, shape: Shape) {
        let variants = &self.variants;
        let index = |&at: &usize| index_of(variants[at].data());
        let is_forwarded = |&at: &usize| variants[at].kept() == 0;
        let mut all = std::mem::take(&mut self.members);
        all.sort_by_key(|at| (index(at), is_forwarded(at), variants[*at].first().time));
        let by_index = all.chunk_by(|a, b| index(a) == index(b));
        self.members.extend(by_index.clone().map(|same| same[0]));
        if all.len() == self.members.len() {
            return self.members.sort_unstable();
        }
        // Of two that were not forwarded, the result tells which one counted.
        let result = self.answers.iter().find(|answer| answer.header.done);
        let data = result.map(|result| self.data_of(result)).unwrap_or_default();
        let mut fits = |members: &[usize]| {
            let inputs = members.iter().map(|&at| variants[at].data());
            self.court.checker.check(shape.operation, inputs, data) == Fit::Right
        };
        let rivals = by_index.enumerate().flat_map(|(place, same)| {
            same[1..].iter().filter(|at| !is_forwarded(at)).map(move |&rival| (place, rival))
        });
        let with = |(place, rival)| {
            [&self.members[..place], &[rival], &self.members[place + 1..]].concat()
        };
        if !fits(&self.members)
            && let Some(members) = rivals.take(MOST_RIVALS).map(with).find(|members| fits(members))
        {
            self.members = members;
        }
        self.members.sort_unstable();
        for at in all.into_iter().filter(|at| self.members.binary_search(at).is_err()) {
            self.variants[at].excused |= self.variants[at].forwards > 0;
        }
    }

    /// Returns how many times the batch was answered, as a batch with one result counts that.
    pub(super) fn judge_parities(&mut self, shape: Shape, saved: Option<Option<u64>>) -> usize {
        let (first, all) = (self.results[0], self.results.clone());
        let is_unreadable =
            |result: &&Seen| result.is_cut() && self.data_of(result).len() < PARAMETERS_LEN;
        let are_told_apart = !all.iter().any(is_unreadable);
        let parities = self.judge_each_parity(shape, saved.is_some());
        let mut data = parities.iter().map(|parity| parity.data.map(fingerprint));
        let print = data.try_fold(0u64, |sum, print| Some(sum.wrapping_add(print?)));
        let print = print.filter(|_| parities.len() == shape.parities);
        self.fate = print.map_or((Fate::AnsweredUnknown, 0), |print| (Fate::Answered, print));
        if self.members.len() < shape.sources
            && saved.flatten().zip(print).is_some_and(|(saved, print)| saved != print)
        {
            self.charge_other_answer(first);
        }
        // A parity with a wrong index or another's data would also seem missing or surplus.
        let can_count = are_told_apart && !self.has_charged(Rule::BatchValue);
        if can_count && !self.charge_missing_parity(shape, &parities, saved.is_none()) {
            for parity in &parities {
                self.results.clone_from(&parity.results);
                self.set_served(|at| parity.served[at]);
                self.check_copies(shape, saved.is_none());
            }
        }
        self.results = all;
        self.set_served(|at| parities.iter().map(|parity| parity.served[at]).max().unwrap_or(0));
        if saved.is_none() {
            self.judge_first_result(shape, first, None);
            if can_count && print.is_some() {
                self.prove(shape, &parities);
            }
        }
        let most = parities.iter().map(|parity| parity.results.len()).max().unwrap_or(0);
        if are_told_apart { most } else { most / shape.parities }
    }

    fn judge_each_parity(&mut self, shape: Shape, is_saved: bool) -> Vec<Parity<'t>> {
        let mut sorted: Vec<(u8, &'t Seen)> =
            self.results.iter().map(|&result| (index_of(self.data_of(result)), result)).collect();
        sorted.sort_by_key(|&(index, _)| index);
        let mut parities = Vec::new();
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (index, first) = same[0];
            let results: Vec<&'t Seen> = same.iter().map(|&(_, result)| result).collect();
            self.results.clone_from(&results);
            self.set_served(|_| 0);
            let (from, to) = (shape.sources, shape.sources + shape.parities - 1);
            if self.data_of(first).len() >= PARAMETERS_LEN
                && !(from..=to).contains(&index.into())
                && !first.integrity.is_damaged()
            {
                let expected =
                    if from == to { from.to_string() } else { format!("{from} to {to}") };
                let mismatch = Mismatch::new("sinc.index", expected, index);
                let detail = || Detail::of("a result is no parity of its stripe", mismatch);
                self.charge(Charge::new(Rule::BatchValue).ours(true), first, detail);
            }
            let data = self.judge_each_result(shape, is_saved.then_some(None));
            let served = self.members().map(|member| member.results).collect();
            parities.push(Parity { index, results, data, served });
        }
        parities
    }

    /// By place in `members`.
    fn set_served(&mut self, results: impl Fn(usize) -> usize) {
        for (at, &index) in self.members.iter().enumerate() {
            self.variants[index].results = results(at);
        }
    }

    /// Whoever got one parity must get them all, and as often.
    fn charge_missing_parity(
        &mut self,
        shape: Shape,
        parities: &[Parity<'t>],
        is_first: bool,
    ) -> bool {
        self.check(&[Rule::Lost], shape.parities);
        // With L=0 the parities may be built from different contributions.
        let got = |parity: &Parity<'t>, at: usize| match shape.loopback {
            true => parity.served[at],
            false => parity.results.len(),
        };
        let asked = |at: usize| match shape.loopback {
            true => self.variants[self.members[at]].room(is_first),
            false => self.room_for_results(shape, is_first),
        };
        let missing = |at: usize| -> Vec<u16> {
            let most = parities.iter().map(|parity| got(parity, at)).max().unwrap_or(0);
            // The answer to a repeat may have been taken for a flooded copy.
            let due = most.min(if self.echoes > 0 { 1 } else { asked(at) });
            let of = |index| parities.iter().find(|parity| usize::from(parity.index) == index);
            let indices = shape.sources..shape.sources + shape.parities;
            let short = indices.filter(|&index| of(index).map_or(0, |it| got(it, at)) < due);
            short.map(|index| index as u16).collect()
        };
        let receivers = if shape.loopback { self.members.len() } else { 1 };
        let lacking = (0..receivers).map(|at| (at, missing(at)));
        let lacking: Vec<(usize, Vec<u16>)> = lacking.filter(|(_, it)| !it.is_empty()).collect();
        let Some((at, indices)) = lacking.first() else { return false };
        if self.taint.is_some()
            || self.has_charged(Rule::Loopback)
            || self.has_charged(Rule::Checksum)
        {
            return true;
        }
        let member = self.variants[self.members[*at]];
        let whom =
            if shape.loopback { format!(" for source {}", member.source()) } else { String::new() };
        let message = format!(
            "{} of RS({},{}) never came out{whom}",
            name_numbers(["parity", "parities"], indices.iter().copied()),
            shape.sources,
            shape.parities
        );
        let times = self.inputs.iter().map(|input| input.time);
        let (from, to) = (times.clone().min().unwrap_or(self.now), times.max().unwrap_or(self.now));
        let count = lacking.iter().map(|(_, indices)| indices.len() as u64).sum();
        let charge = Charge::new(Rule::Lost).ours(true).times(count);
        self.owe(
            member.first(),
            charge.doubt(self.court.edges.of_missing_output(from, to)),
            message,
        );
        true
    }

    /// The parities are whole and right.
    fn prove(&mut self, shape: Shape, parities: &[Parity<'t>]) {
        if self.members().any(|member| member.first().is_cut()) {
            return;
        }
        let (members, variants) = (&self.members, &self.variants);
        let chunks = || {
            let data = members.iter().map(|&index| &variants[index]).map(Variant::data);
            let mut all: Vec<&[u8]> = data.chain(parities.iter().flat_map(|it| it.data)).collect();
            all.sort_by_key(|data| index_of(data));
            all.into_iter().map(chunk_of).collect()
        };
        if let Err(have) = self.court.proofs.add((shape.sources, shape.parities), chunks) {
            let chunks = name_numbers(["chunk", "chunks"], have.into_iter().map(u16::from));
            let message = format!("the data cannot be rebuilt from {chunks}");
            self.charge_inputs(Rule::BatchValue, Doubt::NONE, message);
        }
    }
}

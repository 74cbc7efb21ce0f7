//! At the destination of a tree, a partial stands for all the hosts below its node.

use super::Trial;
use super::batch::Shape;
use super::variant::Variant;
use crate::Rule;
use crate::episode::Seen;
use crate::finding::Detail;
use crate::ledger::{Charge, Unjudged};
use crate::memory::Fate;
use crate::tally::Outcome;
use crate::value::Fit;
use std::collections::BTreeSet;

/// Of so many packets that share hosts, every choice is tried.
const MOST_SHARING: usize = 10;

/// The index of a variant, and its hosts.
type Part = (usize, BTreeSet<u16>);

impl<'t> Trial<'t, '_> {
    /// `None` unless this is a destination, and the source a node of the group's tree.
    pub(super) fn hosts_in(&self, source: u16) -> Option<BTreeSet<u16>> {
        self.is_destination().then(|| self.court.setup.sources_below(self.name.group, source))?
    }

    pub(super) fn has_partials(&self) -> bool {
        let now = self.variants.iter().filter(|it| it.class.is_request()).map(Variant::source);
        let mut sources = now.chain(self.past.iter().map(|record| record.source));
        self.is_destination() && sources.any(|source| self.hosts_in(source).is_some())
    }

    /// Says how many packets complete the batch in hand. `None` if it has been judged here.
    #[inline]
    pub(super) fn count_hosts(&mut self, shape: Shape) -> Option<Shape> {
        if !(self.court.is_behind_tree(self.name.group) && self.has_partials()) {
            return Some(shape);
        }
        let part = |&index: &usize| {
            let source = self.variants[index].source();
            (index, self.hosts_in(source).unwrap_or_else(|| [source].into()))
        };
        let parts: Vec<Part> = self.members.iter().map(part).collect();
        let (hosts, is_disjoint) = count(&parts);
        if is_disjoint && self.past.is_empty() {
            let absent = shape.sources.saturating_sub(hosts);
            return Some(Shape { sources: parts.len() + absent, ..shape });
        }
        self.judge_overlap(shape, &parts);
        None
    }

    /// Some hosts came both alone and inside a partial, and the destination may take either.
    fn judge_overlap(&mut self, shape: Shape, parts: &[Part]) {
        let Some(&first) = self.results.first() else {
            let is_owed = self.past.is_empty() && !self.was_answered_upstream();
            let times = self.members().map(|member| member.first().time);
            let span = times.clone().max().unwrap_or(0) - times.min().unwrap_or(0);
            let is_whole = count(parts).0 >= shape.sources && span < self.court.patience;
            return self.excuse_parts(parts, !(is_owed && is_whole));
        };
        self.excuse_parts(parts, true);
        self.fate = (Fate::AnsweredUnknown, 0);
        if !self.past.is_empty() {
            return self.court.ledger.skip(Unjudged::Overlap, self.inputs.len());
        }
        let in_time = |part: &&Part| self.variants[part.0].first().time <= first.time;
        let parts: Vec<Part> = parts.iter().filter(in_time).cloned().collect();
        let (present, doubt) = (count(&parts).0, self.court.edges.of_missing_input(first.time));
        if present < shape.sources {
            let message = format!(
                "a result came out when {present} of {} hosts had contributed",
                shape.sources
            );
            let why = Some("some came both alone and inside a partial".into());
            let charge = Charge::new(Rule::BatchComplete).doubt(doubt);
            return self.charge(charge, first, || Detail::new(message).why(why));
        }
        self.tally_batch(shape, Outcome::Performed);
        for result in std::mem::take(&mut self.results) {
            let Some(fits) = self.fits_some_choice(shape, &parts, result) else {
                return self.court.ledger.skip(Unjudged::Overlap, self.inputs.len());
            };
            self.check(&[Rule::BatchValue], 1);
            self.court.ledger.settled += 1;
            if !fits {
                let message = format!(
                    "wrong {}: no choice of packets that has each host once gives it",
                    shape.operation
                );
                let charge = Charge::new(Rule::BatchValue).doubt(doubt);
                self.charge(charge, result, || Detail::new(message));
            }
        }
    }

    fn excuse_parts(&mut self, parts: &[Part], is_excused: bool) {
        parts.iter().for_each(|&(index, _)| self.variants[index].excused |= is_excused);
    }

    /// `None` if that cannot be told.
    fn fits_some_choice(&mut self, shape: Shape, parts: &[Part], result: &Seen) -> Option<bool> {
        let is_sharing = |part: &&Part| {
            parts.iter().any(|other| other.0 != part.0 && !other.1.is_disjoint(&part.1))
        };
        let (sharing, alone): (Vec<&Part>, Vec<&Part>) = parts.iter().partition(is_sharing);
        let (data, hosts) = (self.data_of(result), count(parts).0);
        if sharing.len() > MOST_SHARING || hosts > shape.sources || result.is_cut() {
            return None;
        }
        let mut fits = |choice: usize| {
            let chosen =
                (0..sharing.len()).filter(|at| choice >> at & 1 == 1).map(|at| sharing[at]);
            let chosen = chosen.chain(alone.iter().copied());
            let inputs = chosen.clone().map(|part| self.variants[part.0].data());
            count(chosen) == (hosts, true)
                && !matches!(self.court.checker.check(shape.operation, inputs, data), Fit::Wrong(_))
        };
        Some(data.len() == shape.data_len && (0..1 << sharing.len()).any(&mut fits))
    }
}

/// How many hosts there are, and whether each is there once.
fn count<'p>(parts: impl IntoIterator<Item = &'p Part>) -> (usize, bool) {
    let (mut all, mut times) = (BTreeSet::<u16>::new(), 0);
    for (_, hosts) in parts {
        all.extend(hosts);
        times += hosts.len();
    }
    (all.len(), all.len() == times)
}

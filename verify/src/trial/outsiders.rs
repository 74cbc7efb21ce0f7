//! Packets that have a batch's name, but must not count in its result.

use super::Trial;
use super::batch::Shape;
use super::variant::{Class, Variant};
use crate::Rule;
use crate::episode::Seen;
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::value::{Fit, Suspect};
use sinckit_ops::Operator;

/// In a batch of up to so many, each source is tried as the one too many.
const MOST_TRIED: usize = 512;

impl<'t> Trial<'t, '_> {
    /// More sources sent than the batch has. Keeps those that the result must be made of, and
    /// returns false if the captures do not tell.
    #[cold]
    pub(super) fn pick_members(&mut self, shape: Shape, first: &Seen) -> bool {
        let variants = &self.variants;
        let rank = |&index: &usize| {
            let variant = &variants[index];
            (variant.first().time > first.time, variant.kept() == 0, variant.first().time)
        };
        self.members.sort_by_key(rank);
        let mut others = self.members.split_off(shape.sources);
        self.members.sort_unstable();
        let data = self.data_of(first);
        let mut fits = |members: &[usize]| {
            let inputs = members.iter().map(|&index| variants[index].data());
            self.court.checker.check(shape.operation, inputs, data) == Fit::Right
        };
        let is_rival = |&at: &usize| {
            variants[others[at]].kept() > 0 && variants[others[at]].first().time <= first.time
        };
        let rivals: Vec<usize> = (0..others.len()).filter(is_rival).collect();
        let is_known = match rivals[..] {
            // The others may have made a second batch.
            _ if others.len() >= shape.sources
                && self.results.len() > if shape.loopback { shape.sources } else { 1 } =>
            {
                false
            }
            _ if rivals.is_empty() || fits(&self.members) => true,
            [rival] if shape.sources <= MOST_TRIED => {
                let with_rival = |at: usize| {
                    [&self.members[..at], &self.members[at + 1..], &[others[rival]]].concat()
                };
                if let Some(at) = (0..shape.sources).find(|&at| fits(&with_rival(at))) {
                    std::mem::swap(&mut self.members[at], &mut others[rival]);
                    self.members.sort_unstable();
                }
                true
            }
            _ => false,
        };
        for &index in &others {
            self.variants[index].excused |= self.variants[index].forwards > 0;
        }
        is_known
    }

    /// Charges a result that is built from a packet which must not count.
    #[inline]
    pub(super) fn results_name_outsiders(&mut self, saved: Option<Option<u64>>) -> bool {
        if self.variants.len() == self.members.len() && saved.is_none() {
            return false;
        }
        let outsider = |result: &&'t Seen| {
            let (source, in_time) =
                (result.header.source, |&at: &usize| self.variants[at].first().time <= result.time);
            let index = match self.member(source) {
                None if self.is_own_id(source) => None,
                // It came after the result, which an earlier episode had.
                Some(index) => {
                    Some(index).filter(|&at| saved.flatten().is_some() && !self.variants[at].known)
                }
                None => self
                    .variants_of(source)
                    .find(in_time)
                    .filter(|_| self.past_of(source).is_empty()),
            };
            Some((index?, *result))
        };
        let Some((index, result)) = self.results.iter().find_map(outsider) else { return false };
        let (rule, why) = match self.blame(index) {
            (Rule::BatchComplete, _) => {
                (Rule::Header, "the batch was whole without it, so it must be forwarded".into())
            }
            blamed => blamed,
        };
        let message =
            format!("a result names source {}, which did not contribute", result.header.source);
        let charge = Charge::new(rule).doubt(self.court.edges.of_missing_input(result.time));
        self.charge(charge, result, || Detail::new(message).why(Some(why)));
        true
    }

    /// A packet that must not count, but gives the result if it does.
    pub(super) fn intruder(&mut self, suspect: &Suspect<'_>) -> Option<(Rule, String)> {
        let len = suspect.actual.len();
        let forwarded = self.members().find(|member| member.kept() == 0).map(Variant::source);
        let outsiders = self
            .variants
            .iter()
            .enumerate()
            .filter(|(_, v)| !v.class.is_request() && v.data().len() >= len);
        let (index, _) = outsiders.take(16).find(|(_, outsider)| {
            let (checker, extra) = (&mut self.court.checker, &outsider.data()[..len]);
            let others = suspect
                .inputs
                .iter()
                .filter(|input| input.0 != outsider.source() && Some(input.0) != forwarded);
            suspect.follows_from(checker, others.map(|input| input.2).chain([extra]))
                || suspect.follows_from(checker, suspect.data().chain([extra]))
        })?;
        Some(self.blame(index))
    }

    /// The cause of a result that a packet went into which must not count. It is not owed as well.
    pub(super) fn blame(&mut self, index: usize) -> (Rule, String) {
        // A node that counts one such source counts them all.
        if self.variants[index].class == Class::NoChild {
            self.variants.iter_mut().for_each(|it| it.excused |= it.class == Class::NoChild);
        }
        let outsider = &mut self.variants[index];
        outsider.excused = true;
        let (rule, reason) = match outsider.class {
            Class::Request(operation) if operation.operator() == Operator::RsEncode => (
                Rule::BatchComplete,
                "it repeats an index, or differs from the batch in its header, length or m".into(),
            ),
            Class::Request(_) => {
                (Rule::BatchComplete, "it differs from the batch in its header or length".into())
            }
            class if class.breaks_integrity() => (Rule::Integrity, class.to_string()),
            class => (Rule::Unchanged, class.to_string()),
        };
        (rule, format!("the packet of source {} was counted although {reason}", outsider.source()))
    }
}

//! The rules for a batch that has a result.

use super::batch::Shape;
use super::variant::Variant;
use super::{Trial, compare};
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::{Seen, fingerprint};
use crate::finding::{Detail, Mismatch, name_sources};
use crate::ledger::{Charge, Unjudged};
use crate::memory::Fate;
use crate::tally::Outcome;
use crate::value::Fit;
use sinckit_ops::Overflow;
use sinckit_wire::text;

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn judge_results(&mut self, shape: Shape) {
        // What precedes the whole batch, and is followed by its real result, is not its own.
        let opened = self.members().map(|member| member.first().time).min();
        let foreign = self.results.partition_point(|result| Some(result.time) < opened);
        if foreign > 0 && foreign < self.results.len() {
            self.answers.extend(self.results.drain(..foreign));
        }
        let first = self.results[0];
        // The result may have been lost behind the switch, and now be sent again from memory.
        let is_asked_again = self.had(Fate::Owed) && self.members().any(|member| member.known);
        let saved = self.saved_result().or(is_asked_again.then_some(None));
        let present = self.members().filter(|member| member.first().time <= first.time).count();
        if saved.is_none() && present < shape.sources {
            self.excuse_members();
            self.fate = (Fate::AnsweredUnknown, 0);
            if self.had(Fate::Owed) {
                return self.answers.append(&mut self.results);
            }
            return self.charge_incomplete(shape, first, present);
        }
        if saved.is_none() && self.members.len() > shape.sources && !self.pick_members(shape, first)
        {
            return self.give_up(Unjudged::ExtraSources);
        }
        if self.results_name_outsiders(saved) {
            self.fate = (Fate::AnsweredUnknown, 0);
            return self.excuse_members();
        }
        let answered = if shape.parities > 0 {
            self.judge_parities(shape, saved)
        } else {
            let data = self.judge_each_result(shape, saved);
            self.fate =
                data.map_or((Fate::AnsweredUnknown, 0), |it| (Fate::Answered, fingerprint(it)));
            if saved.is_none() {
                self.judge_first_result(shape, first, data);
            }
            self.check_copies(shape, saved.is_none());
            self.results.len()
        };
        self.excuse_members();
        if saved.is_some() || self.inputs.len() > shape.sources {
            let owed = if shape.loopback { shape.sources } else { 1 };
            self.check_pinned_repeats(shape, answered.saturating_sub(saved.map_or(owed, |_| 0)));
        }
    }

    /// Returns their data, if all have the same and it was captured.
    #[inline]
    pub(super) fn judge_each_result(
        &mut self,
        shape: Shape,
        saved: Option<Option<u64>>,
    ) -> Option<&'t [u8]> {
        let mut judged: Option<&[u8]> = None;
        let mut is_constant = true;
        for at in 0..self.results.len() {
            let result = self.results[at];
            let data = match self.below {
                Some((id, _)) => self.judge_partial(shape, id, result),
                None => self.judge_envelope(shape, result),
            };
            let Some(data) = data else { continue };
            if judged != Some(data) {
                is_constant &= judged.is_none();
                self.judge_data(shape, result, data, saved);
                judged = Some(data);
            }
        }
        let is_cut = self.results[0].is_cut();
        self.check(&[Rule::BatchValue], if is_cut { 0 } else { self.results.len() });
        judged.filter(|_| is_constant && !is_cut)
    }

    #[inline]
    pub(super) fn members(&self) -> impl Iterator<Item = &Variant<'t>> + Clone {
        self.members.iter().map(|&index| &self.variants[index])
    }

    #[inline]
    fn excuse_members(&mut self) {
        self.members.iter().for_each(|&index| self.variants[index].excused = true);
    }

    #[inline]
    pub(super) fn data_of(&self, result: &Seen) -> &'t [u8] {
        let start = self.court.profile.sinc.offset.data_start(result.header.offset);
        self.bytes_of(result).get(start..).unwrap_or_default()
    }

    /// One source's repeat does not explain a second result for another.
    fn check_not_answered_again(&mut self, result: &'t Seen) {
        let source = result.header.source;
        let was_settled =
            !(self.past_of(source).is_empty() || self.had(Fate::Owed) || self.had(Fate::TimedOut));
        if was_settled && self.variants_of(source).is_empty() {
            let doubt = self.court.edges.of_missing_input(result.time);
            self.charge(Charge::new(Rule::Spurious).doubt(doubt), result, || {
                Detail::new(format!("source {source} got a result again, with no repeat behind it"))
            });
        }
    }

    /// Judges all of a result but its data, and returns that if it can be read.
    #[inline]
    fn judge_envelope(&mut self, shape: Shape, result: &'t Seen) -> Option<&'t [u8]> {
        let named = self.member(result.header.source);
        let serves = |&index: &usize| self.serves(&self.variants[index], result);
        let by_address = || {
            self.members.iter().copied().filter(serves).min_by_key(|&at| self.variants[at].results)
        };
        // With L=1 the header says whose result it is, unless all have the same one.
        let is_shared = || {
            self.results.len() > 1
                && self.results.iter().all(|other| other.header.source == result.header.source)
        };
        let served = named
            .filter(serves)
            .or_else(|| (!shape.loopback || named.is_none() || is_shared()).then(by_address)?);
        if let Some(own) =
            served.filter(|&at| shape.loopback && named.is_some_and(|named| named != at))
        {
            let mismatch =
                Mismatch::new("sinc.source", self.variants[own].source(), result.header.source);
            let detail = || {
                Detail::of("a result for L=1 is built from another source's contribution", mismatch)
            };
            self.charge(Charge::new(Rule::Header), result, detail);
        }
        let index = named.or(served).unwrap_or(self.members[0]);
        let request = self.variants[index];
        self.variants[served.unwrap_or(index)].results += 1;
        // The result of a source that is not here has no address to be held to.
        if served.is_none()
            && (named.is_some() || !shape.loopback || self.members.len() >= shape.sources)
        {
            self.charge_wrong_way(request.first(), result);
        }
        if named.is_none() && self.past_of(result.header.source).is_empty() {
            let expected = name_sources(self.members().map(Variant::source));
            let mismatch = Mismatch::new("sinc.source", expected, result.header.source);
            let doubt = self
                .court
                .edges
                .of_missing_input(result.time)
                .when(self.members.len() < shape.sources);
            let detail = || Detail::of("a result names a source that did not contribute", mismatch);
            self.charge(Charge::new(Rule::Header).doubt(doubt), result, detail);
        }
        if shape.loopback && named.or(served).is_none() && self.members.len() < shape.sources {
            self.check_not_answered_again(result);
        }
        // Built from a contribution of an earlier episode, it may have another gap.
        let is_foreign = named.is_none() && !self.past.is_empty();
        let gapless = Variant { data_start: sinckit_wire::sinc::HEADER_LEN, ..request };
        if !self.check_result(if is_foreign { &gapless } else { &request }, result) {
            return None;
        }
        if named.is_some() && served.is_some() {
            self.check_result_wrap(&request, result);
        }
        // Where the offset was changed, the data lies where the lengths say.
        let start = self.court.profile.sinc.offset.data_start(result.header.offset);
        let start = [start, request.data_start]
            .into_iter()
            .find(|at| at + shape.data_len == result.wire_len as usize);
        if start.is_none() {
            let len = (result.wire_len as usize).saturating_sub(request.data_start);
            self.charge(Charge::new(Rule::BatchValue), result, || {
                let [sent, came] = [request.first(), result].map(|seen| seen.wire_len as usize);
                let mismatch = compare::lengths(result.placement.carrier, sent, came);
                let (came, sent) = (text::count(len as u64, "byte"), shape.data_len);
                Detail::new(format!("a result has {came} of data, its contributions {sent}"))
                    .mismatch(mismatch)
            });
        }
        Some(self.bytes_of(result).get(start?..).unwrap_or_default())
    }

    #[inline]
    fn judge_data(
        &mut self,
        shape: Shape,
        result: &Seen,
        data: &'t [u8],
        saved: Option<Option<u64>>,
    ) {
        let is_whole = self.members.len() == shape.sources;
        if let Some(saved) = saved {
            if saved == Some(fingerprint(data)) || !is_whole && (saved.is_none() || result.is_cut())
            {
                return;
            }
            if !is_whole {
                return self.charge_other_answer(result);
            }
        }
        let mut order = Vec::new();
        if self.court.checker.arithmetic.overflow == Overflow::Saturate {
            // Not every order of a saturating sum can be tried, and that of arrival is the likeliest.
            order.clone_from(&self.members);
            order.sort_by_key(|&index| {
                (self.variants[index].first().time, self.variants[index].first().origin)
            });
            if self.court.checker.reference(
                shape.operation,
                self.members.iter().map(|&index| self.variants[index].data()),
                data,
            ) == data
            {
                order.clear();
            }
        }
        let inputs = if order.is_empty() { &self.members } else { &order }
            .iter()
            .map(|&index| self.variants[index].data());
        match self.court.checker.check(shape.operation, inputs.clone(), data) {
            Fit::Wrong(element) => self.charge_value(shape, result, data, element),
            Fit::Undecided => self.court.ledger.skip(Unjudged::SumBudget, 1),
            Fit::Right if self.court.checker.hides_a_contribution(shape.operation, inputs) => {
                self.court.ledger.skip(Unjudged::WideBound, 1);
            }
            Fit::Right => {}
        }
    }

    /// What only the first result of a batch can show.
    #[inline]
    pub(super) fn judge_first_result(&mut self, shape: Shape, first: &Seen, data: Option<&[u8]>) {
        self.tally_batch(shape, Outcome::Performed);
        self.court.recent.push(self.name, data.unwrap_or_default());
        let since = self.members().map(|member| member.latest(first.time).time).min();
        self.check_held(since.unwrap_or(first.time), first);
        let data_is_right = !self.has_charged(Rule::BatchValue);
        if data_is_right && self.members().any(|member| member.kept() == 0) {
            let sources =
                name_sources(self.members().filter(|m| m.kept() == 0).map(Variant::source));
            let forwarded =
                self.members().map(|member| member.last_forward).fold(first.time, i64::max);
            let doubt = self.court.edges.of_missing_input(first.time)
                | self.court.edges.of_missing_input(forwarded);
            let message = format!("the contribution of {sources} was both counted and forwarded");
            self.charge(Charge::new(Rule::BatchOnce).doubt(doubt), first, || Detail::new(message));
        }
        let is_unserved = |member: &&Variant<'_>| member.results == 0 && member.kept() > 0;
        if shape.loopback
            && self.taint.is_none()
            && self.members().any(|member| is_unserved(&member))
        {
            let sources = name_sources(self.members().filter(is_unserved).map(Variant::source));
            let whole =
                self.members().map(|member| member.first().time).max().unwrap_or(first.time);
            let doubt = self.court.edges.of_missing_output(whole, whole);
            let message = format!("L=1, but {sources} got no result");
            let Some(request) = self.members().find(is_unserved).map(Variant::first) else {
                return;
            };
            self.owe(request, Charge::new(Rule::Loopback).doubt(doubt), message);
            self.preclude(Rule::Loopback);
        }
    }

    /// How many results for L=0 the batch and its repeats explain.
    #[inline]
    pub(super) fn room_for_results(&self, shape: Shape, is_first: bool) -> usize {
        let used = if is_first { shape.sources - 1 } else { 0 };
        self.members().map(|member| member.room(is_first)).sum::<usize>().saturating_sub(used)
    }

    /// Each result beyond the first needs a repeat that was not forwarded.
    #[inline]
    pub(super) fn check_copies(&mut self, shape: Shape, is_first: bool) {
        let room = |member: &Variant<'_>| member.room(is_first);
        let too_many = match shape.loopback {
            // A result that went to the wrong source is `sinc.loopback` already.
            true if self.has_charged(Rule::Loopback) => {
                self.results.len() > self.members().map(room).sum()
            }
            true => self.members().any(|member| member.results > room(member)),
            false => self.results.len() > self.room_for_results(shape, is_first),
        };
        if let Some(&last) = self.results.last().filter(|_| too_many) {
            let message = format!(
                "more {}s came out ({}) than the batch and its unforwarded repeats explain",
                self.product(),
                self.results.len()
            );
            // If the batch itself came before the captures, each of these is a repeat.
            let are_repeats = self.results.len() <= self.members().map(Variant::kept).sum()
                && self.may_predate_captures(last.time);
            let doubt =
                self.court.edges.of_missing_input(last.time) | Doubt::INPUT_EDGE.when(are_repeats);
            let is_culprit = |v: &Variant<'_>| {
                v.class.breaks_integrity() && v.open() > 0 && v.source() == last.header.source
            };
            let culprit = self.variants.iter().position(is_culprit);
            let (rule, why) = culprit.map(|index| self.blame(index)).unzip();
            let charge = Charge::new(rule.unwrap_or(Rule::Spurious)).doubt(doubt);
            self.charge(charge, last, || Detail::new(message).why(why));
        }
    }
}

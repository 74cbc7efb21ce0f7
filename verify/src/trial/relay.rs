//! The way down a tree with L=1: the answer to a partial becomes one result for each child.

use super::variant::{Class, Variant};
use super::{Trial, compare};
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::{Seen, fingerprint};
use crate::finding::{Detail, name_sources};
use crate::ledger::Charge;
use crate::memory::{Fate, Record};
use sinckit_wire::Nanos;
use sinckit_wire::sinc::HEADER_LEN;
use std::collections::BTreeSet;

/// In `Court::relayed` these stand where a Source ID would.
const PARTIAL: u16 = 0;
const ANSWER: u16 = 1;

/// What the node had sent up and got back.
struct Exchange<'t> {
    partials: Vec<&'t Seen>,
    /// Indices of variants.
    answers: Vec<usize>,
    /// Both, of earlier episodes.
    earlier: Vec<Record>,
}

impl Exchange<'_> {
    fn recalled(&self, what: u16) -> impl Iterator<Item = &Record> {
        self.earlier.iter().filter(move |record| record.source == what)
    }
}

impl<'t> Trial<'t, '_> {
    /// Takes the children's results out of `answers`, and leaves the partials.
    pub(super) fn judge_relay(&mut self, id: u16, children: &BTreeSet<u16>) {
        let is_looped = |seen: &Seen| seen.header.loopback;
        let Some(opened) = self.inputs.iter().filter(|it| is_looped(it)).map(|it| it.time).min()
        else {
            return;
        };
        // One with a wrong header is charged as such, and its answer need not be recognised.
        let is_sound = |partial: &Seen| {
            let mut requests = self.variants.iter().filter(|it| it.class.is_request());
            requests.any(|it| self.kind_of(it.first()) == self.kind_of(partial))
        };
        let is_partial =
            |it: &&Seen| it.header.source == id && !it.header.done && is_looped(it) && is_sound(it);
        let is_answer = |&at: &usize| self.is_answer_from_above(&self.variants[at]);
        let mut exchange = Exchange {
            partials: self.answers.iter().copied().filter(is_partial).collect(),
            answers: self.variants_of(id).filter(is_answer).collect(),
            earlier: Vec::new(),
        };
        self.court.relayed.recall(opened, self.name, &mut exchange.earlier);
        let is_forgotten = exchange.earlier.is_empty() && self.saved_result().is_some();
        let answered = match is_forgotten || exchange.recalled(ANSWER).next().is_some() {
            true => Some(Nanos::MIN),
            false => exchange.answers.iter().map(|&at| self.variants[at].first().time).min(),
        };
        let is_result = |it: &mut &Seen| {
            answered.is_some_and(|time| time <= it.time)
                && it.header.done
                && children.contains(&it.header.source)
        };
        let results: Vec<&Seen> = self.answers.extract_if(.., is_result).collect();
        self.court.ledger.settled += u64::from(!results.is_empty());
        for &at in &exchange.answers {
            let is_awaited = self.awaited_copy(&exchange, &self.variants[at]).is_some();
            self.variants[at].excused |= is_awaited || !results.is_empty();
        }
        if !is_forgotten {
            results.iter().for_each(|result| self.judge_relayed(&exchange, result));
            self.count_relayed(&exchange, &results, children);
        }
        self.remember_exchange(&exchange);
    }

    pub(super) fn is_answer_from_above(&self, variant: &Variant<'t>) -> bool {
        variant.class == Class::CameDone
            && variant.first().header.loopback
            && self.is_own_id(variant.source())
    }

    /// What an answer has in common with its partial.
    fn kind_of(&self, seen: &Seen) -> u32 {
        let start = self.court.profile.sinc.offset.data_start(seen.header.offset);
        let len = (seen.wire_len as usize).saturating_sub(start) as u16;
        let fields = [seen.header.op, seen.header.sources, len].map(u16::to_be_bytes);
        fingerprint(fields.as_flattened()) as u32
    }

    /// The first copy of an answer that came after its partial, and how long after.
    fn awaited_copy(
        &self,
        exchange: &Exchange<'t>,
        answer: &Variant<'t>,
    ) -> Option<(&'t Seen, Nanos)> {
        let kind = self.kind_of(answer.first());
        let recalled = exchange.recalled(PARTIAL).filter(|it| it.is_of(kind.into()));
        if let Some(age) = recalled.map(|it| it.age(answer.first().time)).max() {
            return Some((answer.first(), age));
        }
        let sent = exchange.partials.iter().find(|it| self.kind_of(it) == kind)?.time;
        answer.copies.iter().find(|copy| copy.time >= sent).map(|copy| (copy, copy.time - sent))
    }

    fn judge_relayed(&mut self, exchange: &Exchange<'t>, result: &'t Seen) {
        let variants = self.variants_of(result.header.source).map(|at| self.variants[at]);
        let own = variants.filter(|it| it.class.is_request()).max_by_key(|it| it.kept());
        let answers = exchange.answers.iter().map(|&at| self.variants[at]);
        let answers: Vec<Variant<'t>> =
            answers.filter(|answer| answer.first().time <= result.time).collect();
        // Without the contribution, the answer shows the header, but for the gap.
        let stand_in = answers.iter().find(|it| it.first().header.offset == result.header.offset);
        let model = own.or(stand_in.map(|&it| Variant { data_start: HEADER_LEN, ..it }));
        if model.is_some_and(|model| !self.check_result(&model, result)) {
            return;
        }
        match own {
            Some(own) if own.is_served_by(result) => self.check_result_wrap(&own, result),
            Some(own) => self.charge_wrong_way(own.first(), result),
            None => {}
        }
        let data = self.data_of(result);
        let is_answer = |it: &Variant<'t>| {
            compare::agree(it.data(), data) && self.kind_of(it.first()) == self.kind_of(result)
        };
        let is_recalled = |it: &Record| {
            result.is_cut() || it.fate == Fate::AnsweredUnknown || it.result == fingerprint(data)
        };
        let is_right = answers.iter().any(is_answer) || exchange.recalled(ANSWER).any(is_recalled);
        self.check(&[Rule::BatchValue], usize::from(!result.is_cut()));
        if is_right || self.has_charged(Rule::Header) {
            return;
        }
        let is_own = exchange.partials.iter().any(|partial| self.data_of(partial) == data);
        let profile = &self.court.profile.sinc;
        let mismatch = answers.last().and_then(|answer| {
            let at = answer.data().iter().zip(data).position(|(a, b)| a != b)?;
            let operation = profile.operations.get(result.header.op)?;
            compare::element(operation, profile, at, answer.data(), data)
        });
        self.charge(Charge::new(Rule::BatchValue).doubt(Doubt::INPUT_GAP), result, || {
            let lead = "a child's result differs from the answer to the partial";
            let detail = mismatch.map_or_else(|| Detail::new(lead), |it| Detail::of(lead, it));
            detail.why(is_own.then(|| "it is the node's own partial".into()))
        });
    }

    /// The first answer owes each child a result. A later one, or a repeat, may bring another.
    fn count_relayed(&mut self, exchange: &Exchange<'t>, results: &[&Seen], of: &BTreeSet<u16>) {
        let edges = &self.court.edges;
        let answers = exchange.answers.iter().map(|&at| &self.variants[at]);
        let awaited = answers.clone().filter_map(|answer| self.awaited_copy(exchange, answer));
        let first = awaited.min_by_key(|(copy, _)| copy.time);
        let was_answered = exchange.recalled(ANSWER).next().is_some();
        // A partial may have been lost, or be stamped later than its answer.
        let is_held = |&child: &u16| {
            let mut own = self.variants_of(child).map(|at| &self.variants[at]);
            own.any(|it| it.class.is_request() && it.kept() > 0)
        };
        let asked = first.is_some() || was_answered || of.iter().all(is_held);
        let copies: usize = answers.clone().filter(|_| asked).map(|it| it.copies.len()).sum();
        let was_forwarded = answers.clone().any(|answer| answer.forwards > 0);
        let mut got: Vec<(u16, &Seen)> = results.iter().map(|&it| (it.header.source, it)).collect();
        got.sort_by_key(|&(source, _)| source);
        let surplus = got.chunk_by(|a, b| a.0 == b.0).find_map(|own| {
            let sent = self.variants_of(own[0].0).map(|at| &self.variants[at]);
            let repeats: usize = sent.map(|it| it.copies.len() - usize::from(!it.known)).sum();
            own.get(copies + repeats).map(|&(_, result)| result)
        });
        let lacks = |child: &u16| got.binary_search_by_key(child, |&(source, _)| source).is_err();
        let has_sent = |child: &u16| is_held(child) || !self.past_of(*child).is_empty();
        let unserved: Vec<u16> = of.iter().copied().filter(lacks).filter(has_sent).collect();
        let debt = first.filter(|&(answer, age)| {
            !(was_answered || unserved.is_empty() || self.taint.is_some())
                && age + edges.horizon < edges.retain
                && !self.court.was_ended(self.name.group, answer.time - edges.retain, self.now)
        });
        let debt = debt.map(|(answer, _)| {
            let doubt = edges.of_missing_output(answer.time, answer.time);
            (answer, doubt | Doubt::SNAP.when(answer.may_hide_damage()))
        });
        if let Some(result) = surplus {
            let doubt = edges.of_missing_input(result.time)
                | edges.of_missing_output(result.time, result.time).when(!asked)
                | Doubt::INPUT_EDGE.when(edges.may_repeat_unseen(result.time) && !asked);
            let child = result.header.source;
            let message = format!(
                "source {child} got more results than answers to partials and repeats explain"
            );
            self.charge(Charge::new(Rule::Spurious).doubt(doubt), result, || Detail::new(message));
        }
        if let Some((answer, doubt)) = debt {
            let how = if was_forwarded { "was forwarded, and" } else { "came in, but" };
            let message =
                format!("the answer to the partial {how} {} got no result", name_sources(unserved));
            self.owe(answer, Charge::new(Rule::Loopback).doubt(doubt), message);
        }
    }

    fn remember_exchange(&mut self, exchange: &Exchange<'t>) {
        let partial = exchange.partials.first().map(|it| (it.time, PARTIAL, *it));
        let answers = exchange.answers.iter().map(|&at| &self.variants[at]);
        let answers = answers.filter(|answer| answer.excused).map(Variant::first);
        let answers: Vec<_> = answers.map(|it| (it.time, ANSWER, it)).collect();
        for (time, what, seen) in partial.into_iter().chain(answers) {
            let fate = if seen.is_cut() { Fate::AnsweredUnknown } else { Fate::Answered };
            let (of, data) = ((what, self.kind_of(seen).into()), fingerprint(self.data_of(seen)));
            self.court.relayed.record(time.min(self.now), self.name, of, (fate, data), false);
        }
    }
}

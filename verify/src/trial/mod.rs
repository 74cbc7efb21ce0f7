//! Judges one episode.
//!
//! Outputs that equal an input are forwards. The others are answers, which the rules of a batch or
//! of an individual request must explain. What is then left over on either side is a loose end.

mod batch;
mod batch_cause;
mod batch_result;
mod compare;
mod court;
mod forward;
mod individual;
mod leftovers;
mod outsiders;
mod repeats;
mod shortcut;
mod steps;
mod variant;

pub(crate) use court::Court;

use crate::edges::Doubt;
use crate::episode::{Episode, Name, Seen};
use crate::finding::Detail;
use crate::ledger::{Charge, Unjudged};
use crate::memory::{Fate, Memory, Record};
use crate::{Rule, Side};
use sinckit_wire::{Nanos, Origin};
use variant::{Class, Variant};

/// Buffers that go from trial to trial, empty, so that none allocates.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    variants: Vec<Variant<'static>>,
    answers: Vec<&'static Seen>,
    results: Vec<&'static Seen>,
    members: Vec<usize>,
}

struct Trial<'t, 'a> {
    court: &'t mut Court<'a>,
    now: Nanos,
    name: Name,
    inputs: &'t [Seen],
    outputs: &'t [Seen],
    bytes: &'t [u8],
    /// By source, then by fingerprint.
    variants: Vec<Variant<'t>>,
    /// The outputs that are no forwards, in order of time, until they are explained.
    answers: Vec<&'t Seen>,
    /// Those of the batch in hand, and its contributions as indices of `variants`.
    results: Vec<&'t Seen>,
    members: Vec<usize>,
    past: &'t [Record],
    /// From this moment on, the switch may do anything with the name.
    taint: Option<(Nanos, Unjudged)>,
    /// Outputs left out as flooded copies. Each may also be the answer to a repeat.
    echoes: usize,
    fate: (Fate, u64),
    /// One bit for each rule that has been charged.
    charged: u32,
}

pub(crate) fn judge(
    court: &mut Court<'_>,
    scratch: &mut Scratch,
    episode: &mut Episode,
    now: Nanos,
    memory: &mut Memory,
) {
    episode.inputs.sort_unstable_by_key(|seen| {
        (seen.header.source, seen.print, seen.integrity.is_damaged(), seen.time, seen.origin)
    });
    let shortcut = if episode.name.source.is_some() { shortcut::request } else { shortcut::batch };
    if shortcut(court, episode, memory).is_some() {
        return;
    }
    episode.outputs.sort_by_key(|seen| seen.time);
    let echoes = forward::drop_floods(&mut episode.outputs);

    let mut trial = Trial {
        court,
        now,
        name: episode.name,
        inputs: &episode.inputs,
        outputs: &episode.outputs,
        bytes: &episode.bytes,
        variants: std::mem::take(&mut scratch.variants),
        answers: std::mem::take(&mut scratch.answers),
        results: std::mem::take(&mut scratch.results),
        members: std::mem::take(&mut scratch.members),
        past: &episode.past,
        taint: None,
        echoes,
        fate: (Fate::Passed, 0),
        charged: 0,
    };
    trial.run(episode.cut_off_at, memory);
    *scratch = Scratch {
        variants: recycle(trial.variants),
        answers: recycle(trial.answers),
        results: recycle(trial.results),
        members: trial.members,
    };
}

/// Ends the borrow in a vector's type. Collecting in place keeps its memory.
#[inline]
fn recycle<T, U>(vector: Vec<T>) -> Vec<U> {
    vector.into_iter().filter_map(|_| None).collect()
}

impl<'t> Trial<'t, '_> {
    fn run(&mut self, cut_off_at: Option<Nanos>, memory: &mut Memory) {
        self.classify();
        let own_taint = self.find_taint(cut_off_at);
        if let Some((from, why)) = self.taint {
            self.outputs = &self.outputs[..self.outputs.partition_point(|seen| seen.time < from)];
            self.variants.iter_mut().for_each(|variant| variant.excused = true);
            let unjudged = self.inputs.iter().filter(|seen| seen.time >= from).count();
            self.court.ledger.skip(why, unjudged);
        }
        self.match_forwards();
        match self.name.source {
            None => self.judge_batches(),
            Some(_) => self.judge_individual(),
        }
        self.judge_leftovers();
        let fate = if own_taint { (Fate::Tainted, 0) } else { self.fate };
        let is_open = matches!(fate.0, Fate::Owed | Fate::Tainted);
        // The switch's own `retain` runs from a moment no later than this.
        let last = self.inputs.iter().chain(self.outputs.last()).map(|seen| seen.time).max();
        let since = last.filter(|_| !is_open).map_or(self.now, |last| last.min(self.now));
        for variant in &self.variants {
            if variant.class.is_request() || is_open {
                let of = (variant.source(), variant.first().print);
                memory.record(since, self.name, of, fate, !self.past.is_empty());
            }
        }
    }

    #[inline]
    fn classify(&mut self) {
        let Court { profile, setup, .. } = *self.court;
        let is_copy = |a: &Seen, b: &Seen| {
            (a.print, a.wire_len, a.header) == (b.print, b.wire_len, b.header)
                && a.integrity.is_damaged() == b.integrity.is_damaged()
        };
        for copies in self.inputs.chunk_by(is_copy) {
            let (first, message) = (&copies[0], copies[0].message(self.bytes));
            let known =
                self.past_of(first.header.source).iter().any(|past| past.is_of(first.print));
            self.variants.push(Variant {
                copies,
                class: Class::of(first, message, profile, setup),
                bytes: message.bytes,
                data_start: profile.sinc.offset.data_start(first.header.offset),
                known,
                forwards: 0,
                first_forward: Nanos::MAX,
                last_forward: Nanos::MIN,
                results: 0,
                excused: false,
            });
        }
    }

    /// Returns whether the cause lies in this episode rather than in an earlier one.
    #[inline]
    fn find_taint(&mut self, cut_off_at: Option<Nanos>) -> bool {
        let horizon = self.court.edges.horizon;
        let mut taint = cut_off_at.map(|time| (time - horizon, Unjudged::NameCrowded));
        let mut note =
            |found: (Nanos, Unjudged)| taint = Some(taint.map_or(found, |t| t.min(found)));
        for of_source in self.variants.chunk_by(|a, b| a.source() == b.source()) {
            if let [only] = of_source
                && self.past.is_empty()
                && only.class != Class::Unimplemented
            {
                continue;
            }
            let past = self.past_of(of_source[0].source());
            let requests = of_source.iter().filter(|variant| variant.class.is_request());
            let original = requests.clone().min_by_key(|variant| variant.first().time);
            for variant in requests {
                let is_original = original.is_some_and(|first| std::ptr::eq(first, variant));
                if !is_original || past.iter().any(|past| !past.is_of(variant.first().print)) {
                    note((variant.first().time, Unjudged::NameReused));
                }
            }
            if of_source.iter().any(|variant| variant.class == Class::Unimplemented) {
                note((Nanos::MIN, Unjudged::Unimplemented));
            }
        }
        let is_own = taint.is_some();
        self.taint = match self.had(Fate::Tainted) {
            true => Some((Nanos::MIN, taint.map_or(Unjudged::NameReused, |(_, why)| why))),
            false => taint,
        };
        is_own
    }

    #[inline]
    fn had(&self, fate: Fate) -> bool {
        self.past.iter().any(|record| record.fate == fate)
    }

    #[inline]
    fn past_of(&self, source: u16) -> &'t [Record] {
        if self.past.is_empty() {
            return &[];
        }
        let from = self.past.partition_point(|record| record.source < source);
        &self.past[from..self.past.partition_point(|record| record.source <= source)]
    }

    /// The indices of a source's variants.
    #[inline]
    fn variants_of(&self, source: u16) -> std::ops::Range<usize> {
        self.variants.partition_point(|variant| variant.source() < source)
            ..self.variants.partition_point(|variant| variant.source() <= source)
    }

    #[inline]
    fn bytes_of(&self, seen: &Seen) -> &'t [u8] {
        seen.message(self.bytes).bytes
    }

    /// Every frame of the episode.
    #[inline]
    fn frames(&self) -> impl Iterator<Item = (Side, Origin)> + use<'t> {
        let side = |side: Side| move |seen: &Seen| (side, seen.origin);
        self.inputs.iter().map(side(Side::In)).chain(self.outputs.iter().map(side(Side::Out)))
    }

    /// A source's packet, in a message that starts with the name.
    fn call(&self, source: u16) -> String {
        match self.name.source {
            Some(_) => "the packet".into(),
            None => format!("the packet of source {source}"),
        }
    }

    /// Adds the subject, and the doubts that hang over the episode as a whole.
    fn about(&self, mut charge: Charge, seen: &Seen) -> Charge {
        if charge.doubt.meets(Doubt::INPUT_GAP) {
            // Any of the outputs may be the one whose input is missing.
            let first_input = self
                .inputs
                .iter()
                .min_by_key(|input| input.time)
                .filter(|_| charge.rule == Rule::BatchTimeout);
            let ends =
                self.outputs.first().into_iter().chain(self.outputs.last()).chain(first_input);
            charge = ends.fold(charge, |charge, end| {
                charge.doubt(self.court.edges.of_missing_input(end.time))
            });
        }
        // Cut packets may have been paired with the wrong one of two that look alike.
        let has_twins = self.variants.windows(2).any(|pair| pair[0].source() == pair[1].source())
            || self.outputs.windows(2).any(|pair| {
                pair[0].wire_len == pair[1].wire_len && pair[0].captured != pair[1].captured
            });
        let is_cut = self.inputs.iter().chain(self.outputs).any(Seen::is_cut);
        let header = &self.inputs.first().unwrap_or(seen).header;
        let operation = self.court.profile.sinc.operations.get(header.op);
        charge.doubt(Doubt::SNAP.when(has_twins && is_cut)).on(Some(self.name.group), operation)
    }

    fn has_charged(&self, rule: Rule) -> bool {
        self.charged & 1 << rule as u32 != 0
    }

    /// Keeps what follows from a fault from being charged as well.
    fn preclude(&mut self, rule: Rule) {
        self.charged |= 1 << rule as u32;
    }

    /// Charges an output, unless its episode has already broken that rule.
    #[cold]
    fn charge(&mut self, charge: Charge, output: &Seen, detail: impl FnOnce() -> Detail) {
        if self.has_charged(charge.rule) {
            return;
        }
        self.preclude(charge.rule);
        let (name, frames) =
            (self.name, [(Side::Out, output.origin)].into_iter().chain(self.frames()));
        let charge = self.about(charge, output);
        self.court.ledger.charge(charge, || {
            let detail = detail();
            Detail { message: format!("{name}: {}", detail.message), ..detail }.frames(frames)
        });
    }

    #[inline]
    fn check(&mut self, rules: &[Rule], count: usize) {
        self.court.ledger.check(rules, count);
    }
}

//! Judges one episode.
//!
//! Outputs that equal an input are forwards. The others are answers, which the rules of a batch or
//! of an individual request must explain. What is then left over on either side is a loose end.

mod batch;
mod batch_cause;
mod batch_result;
mod batch_undone;
mod charges;
mod compare;
mod court;
mod cover;
mod destination;
mod forward;
mod individual;
mod leftovers;
mod outsiders;
mod parities;
mod partial;
mod relay;
mod repeats;
mod shortcut;
mod steps;
mod variant;
mod wrapping;

pub(crate) use compare::messages as compare_messages;
pub(crate) use court::Court;
pub(crate) use forward::drop_floods;
pub(crate) use variant::is_droppable;

use crate::episode::{Episode, Name, Seen};
use crate::ledger::Unjudged;
use crate::memory::{Fate, Memory, Record};
use crate::placement::Wrap;
use sinckit_wire::Nanos;
use std::collections::BTreeSet;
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
    /// For a batch at a node below the root of a tree, that node's ID and children.
    below: Option<(u16, &'a BTreeSet<u16>)>,
    inputs: &'t [Seen],
    outputs: &'t [Seen],
    bytes: &'t [u8],
    wraps: &'t [Wrap],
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
    /// Outputs that came before their input, and may be those of one from before the captures.
    early: usize,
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
    if court.is_unplaced(episode.name.group) {
        return court.ledger.skip(Unjudged::Unplaced, episode.inputs.len());
    }
    let has_limits = court.limits.carriers.is_some() || court.limits.tunnels.is_some();
    episode.inputs.sort_unstable_by_key(|seen| {
        let standing =
            (seen.integrity.is_damaged(), has_limits && seen.placement.is_within(&court.limits));
        (seen.header.source, seen.print, standing, seen.time, seen.origin)
    });
    let shortcut = if episode.name.source.is_some() { shortcut::request } else { shortcut::batch };
    let below = court.below_root(episode.name.group).filter(|_| episode.name.source.is_none());
    let misled = court.ports.as_ref().and_then(|it| it.misled(episode, below.map(|(id, _)| id)));
    episode.outputs.sort_by_key(|seen| seen.time);
    if misled.is_none() && shortcut(court, episode, memory).is_some() {
        return;
    }
    let echoes = forward::drop_floods(&mut episode.outputs);

    let mut trial = Trial {
        below,
        court,
        now,
        name: episode.name,
        inputs: &episode.inputs,
        outputs: &episode.outputs,
        bytes: &episode.bytes,
        wraps: &episode.wraps,
        variants: std::mem::take(&mut scratch.variants),
        answers: std::mem::take(&mut scratch.answers),
        results: std::mem::take(&mut scratch.results),
        members: std::mem::take(&mut scratch.members),
        past: &episode.past,
        taint: None,
        echoes,
        early: 0,
        fate: (Fate::Passed, 0),
        charged: 0,
    };
    trial.run(episode.cut_off_at, memory);
    misled.into_iter().for_each(|misled| trial.charge_misled(&misled));
    *scratch = Scratch {
        variants: recycle(trial.variants),
        answers: recycle(trial.answers),
        results: recycle(trial.results),
        members: recycle(trial.members),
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
        if let Some((id, children)) = self.below {
            self.judge_relay(id, children);
        }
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
        // Steady repeats prolong an episode just as later ones renew it.
        let first = self.first_input().unwrap_or(since);
        let is_renewed = !self.past.is_empty() || since - first > self.court.edges.horizon;
        for variant in &self.variants {
            if variant.class.is_request() || is_open {
                let of = (variant.source(), variant.first().print);
                memory.record(since, self.name, of, fate, is_renewed);
            }
        }
    }

    #[inline]
    fn classify(&mut self) {
        let Court { profile, ref limits, .. } = *self.court;
        let is_copy = |a: &Seen, b: &Seen| {
            (a.print, a.wire_len, a.header) == (b.print, b.wire_len, b.header)
                && a.integrity.is_damaged() == b.integrity.is_damaged()
                && a.placement.is_within(limits) == b.placement.is_within(limits)
        };
        // A name that is reused without end has as many records as variants.
        let mut prints: Vec<_> = self.past.iter().map(|past| (past.source, past.print)).collect();
        prints.sort_unstable();
        for copies in self.inputs.chunk_by(is_copy) {
            let (first, message) = (&copies[0], copies[0].message(self.bytes));
            let known = prints.binary_search(&(first.header.source, first.print as u32)).is_ok();
            self.variants.push(Variant {
                copies,
                class: Class::of(first, message, self.court),
                bytes: message.bytes,
                data_start: profile.sinc.offset.data_start(first.header.offset),
                quorum: self.court.quorum(&first.header),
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
                && only.class != Class::Unreadable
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
            if of_source.iter().any(|variant| variant.class == Class::Unreadable) {
                note((Nanos::MIN, Unjudged::Snap));
            }
        }
        let is_own = taint.is_some();
        self.taint = match self.had(Fate::Tainted) {
            true => Some((Nanos::MIN, taint.map_or(Unjudged::NameReused, |(_, why)| why))),
            false => taint,
        };
        is_own
    }

    fn first_input(&self) -> Option<Nanos> {
        self.inputs.iter().map(|seen| seen.time).min()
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
}

//! Hands frames whose side is known to the verifier, and reads its findings while it runs.

use super::limit::Limit;
use crate::clock::Clock;
use crate::edges::Doubt;
use crate::intake::{Event, Intake};
use crate::{Evidence, Finding, Options, Report, Rule, Side, Verifier};
use sinckit_wire::{FrameBuf, Nanos, Profile, Setup};
use std::collections::VecDeque;

/// The verifier takes this many events at a time.
const BATCH: usize = 256;

#[derive(Debug)]
pub(crate) struct Feed<'a> {
    pub options: &'a Options,
    pub intake: Intake<'a>,
    verifier: Verifier<'a>,
    /// It only rounds, since the reading has shifted the times.
    rounding: Clock,
    shift: Nanos,
    latest: [Nanos; 2],
    /// Outputs wait for the inputs of their own moment. In order of time.
    outputs: VecDeque<FrameBuf>,
    pub spare: Vec<FrameBuf>,
    /// How many findings of each rule have been given out.
    told: [usize; Rule::ALL.len()],
}

impl<'a> Feed<'a> {
    pub fn new(
        (profile, setup, options): (&'a Profile, &'a Setup, &'a Options),
        clock: Clock,
        start: Nanos,
    ) -> Self {
        let (verifier, shift) =
            (Verifier::start(profile, setup, options, &clock), clock.shifted(0));
        let mut intake = Intake::new((profile, setup, options.role), clock, Default::default());
        let began = [Event::Began(Side::In, start), Event::Began(Side::Out, start + shift)];
        intake.parcel.events.extend(began);
        Self {
            options,
            intake,
            verifier,
            rounding: Clock::default(),
            shift,
            latest: [Nanos::MIN; 2],
            outputs: VecDeque::new(),
            spare: Vec::new(),
            told: [0; Rule::ALL.len()],
        }
    }

    /// Judges only the groups of the options' shard.
    pub fn for_shard(self) -> Self {
        let (intake, verifier) = (self.intake.for_shard(self.options), self.verifier.for_shard());
        Self { intake, verifier, ..self }
    }

    /// For a node of a fabric, whose routes choose its ports.
    pub fn at_node(mut self, name: &'a str) -> Self {
        self.verifier.court.ports = None;
        Self { verifier: self.verifier.at_node(name), ..self }
    }

    /// An input before `time` that never comes out may have been an output itself.
    pub fn doubt_sides_until(&mut self, time: Nanos) {
        self.verifier.court.edges.sides_known_from = time;
    }

    /// A queue or a failure may have taken outputs in this time.
    pub fn doubt_outputs(&mut self, [from, to]: [Nanos; 2]) {
        let [first, last] = self.verifier.court.edges.lossy.get_or_insert([from, to]);
        (*first, *last) = (from.min(*first), to.max(*last));
    }

    pub fn doubts_outputs(&self) -> bool {
        self.verifier.court.edges.lossy.is_some()
    }

    /// The time that every file covers.
    pub fn cover(&mut self, [from, to]: [Nanos; 2]) {
        let shifted = [from, to].map(|time| time.saturating_add(self.shift));
        let events = [Event::Overlap(Side::In, [from, to]), Event::Overlap(Side::Out, shifted)];
        self.intake.parcel.events.extend(events);
    }

    /// Frames come in the capture's order. An output's `time` may be later than the captured one.
    #[inline]
    pub fn add(&mut self, side: Side, time: Nanos, mut frame: FrameBuf) {
        self.flush_outputs(frame.time);
        if side == Side::In {
            return self.admit(side, frame);
        }
        frame.time = self.rounding.output_time(time);
        let behind = self.outputs.iter().rev().take(BATCH).take_while(|out| out.time > frame.time);
        self.outputs.insert(self.outputs.len() - behind.count(), frame);
    }

    /// No frame before `time` is still to come.
    pub fn tick(&mut self, time: Nanos) {
        self.flush_outputs(time);
        self.intake.parcel.events.push(Event::Tick(time));
        self.verifier.take(&mut self.intake.parcel);
    }

    #[inline]
    fn flush_outputs(&mut self, before: Nanos) {
        // A capture whose time stands still must not pile up.
        let most = if self.shift > 0 { 1 << 20 } else { 1 << 14 };
        while self.outputs.front().is_some_and(|out| out.time < before || self.outputs.len() > most)
            && let Some(output) = self.outputs.pop_front()
        {
            self.admit(Side::Out, output);
        }
    }

    #[inline]
    fn admit(&mut self, side: Side, frame: FrameBuf) {
        self.intake.admit(side, &frame.frame(), &mut self.latest[side as usize]);
        self.spare.push(frame);
        if self.intake.parcel.events.len() >= BATCH {
            self.verifier.take(&mut self.intake.parcel);
        }
    }

    /// Confirms the violations that nothing so far excuses, so that no later gap can. Gives those
    /// of their findings that are new.
    pub fn confirm(&mut self, has_drops: bool, limits: &[Limit]) -> Vec<Finding> {
        self.verifier.take(&mut self.intake.parcel);
        self.verifier.catch_up();
        let (options, observed) = (self.options, &self.intake.observed);
        let has_gaps = has_drops || observed.unreadable != [0; 2] || observed.disorder.is_some();
        let holds = Doubt::GAPS.when(has_gaps)
            | (Doubt::EDGES | Doubt::FILES | Doubt::CLOCK).when(!options.complete)
            | Doubt::PAST.when(!options.complete || options.used_registers)
            | Doubt::SNAP
            | Doubt::RESERVED
            | Doubt::ANSWERED_EARLY;
        self.verifier.court.ledger.confirm(holds, limits, &mut self.told)
    }

    pub fn confirmed(&self) -> u64 {
        self.verifier.court.ledger.confirmed()
    }

    pub fn end(&mut self, end: Nanos) {
        let ended = [Event::Ended(Side::In, end), Event::Ended(Side::Out, end + self.shift)];
        self.intake.parcel.events.extend(ended);
    }

    /// `drops` may have been frames of either side.
    pub fn finish(mut self, drops: u64, evidence: &Evidence) -> Report {
        self.flush_outputs(Nanos::MAX);
        self.verifier.take(&mut self.intake.parcel);
        self.verifier.observed = self.intake.observed;
        self.verifier.observed.shared_drops = drops;
        self.verifier.finish(evidence)
    }
}

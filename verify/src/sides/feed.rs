//! Hands frames whose side is known to the verifier, and reads its findings while it runs.

use super::limit::Limit;
use crate::clock::Clock;
use crate::edges::Doubt;
use crate::intake::{Event, Intake};
use crate::ledger::Kind;
use crate::{Evidence, Finding, Options, Report, Rule, Side, Verifier};
use sinckit_wire::{FrameBuf, Nanos, Profile, Setup};
use std::collections::VecDeque;

/// The verifier takes this many events at a time.
const BATCH: usize = 256;

#[derive(Debug)]
pub(super) struct Feed<'a> {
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

    /// An input before `time` that never comes out may have been an output itself.
    pub fn doubt_sides_until(&mut self, time: Nanos) {
        self.verifier.court.edges.sides_known_from = time;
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
        let (options, observed) = (self.options, &self.intake.observed);
        let has_gaps = has_drops || observed.unreadable != [0; 2] || observed.disorder.is_some();
        let holds = Doubt::GAPS.when(has_gaps)
            | (Doubt::EDGES | Doubt::INPUT_FILE | Doubt::OUTPUT_FILE).when(!options.complete)
            | Doubt::PAST.when(!options.complete || options.used_registers)
            | Doubt::SNAP
            | Doubt::RESERVED
            | Doubt::CONFIRMED;
        let is_sure = |kind: &&Kind| {
            !kind.doubt.meets(holds)
                && kind.waiver.is_none()
                && (kind.rule != Rule::Lost || options.max_loss.0 == 0.0)
                && !limits.iter().any(|limit| limit.excuses(kind.rule, kind.doubt))
        };
        let accounts = &mut self.verifier.court.ledger.accounts;
        let sure: Vec<Kind> = accounts.keys().filter(is_sure).copied().collect();
        let mut news = Vec::new();
        for kind in sure {
            let mut account = accounts.remove(&kind).unwrap_or_default();
            let told = &mut self.told[kind.rule as usize];
            account.kept.truncate(options.max_findings - *told);
            *told += account.kept.len();
            news.extend(account.kept.iter().cloned());
            let confirmed = accounts.entry(Kind { doubt: Doubt::CONFIRMED, ..kind }).or_default();
            confirmed.count += account.count;
            confirmed.kept.append(&mut account.kept);
        }
        news.sort_by_key(|&(order, _)| order);
        news.into_iter().map(|(_, finding)| finding).collect()
    }

    pub fn confirmed(&self) -> u64 {
        let accounts = self.verifier.court.ledger.accounts.iter();
        let confirmed = accounts.filter(|(kind, _)| kind.doubt == Doubt::CONFIRMED);
        confirmed.map(|(_, account)| account.count).sum()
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

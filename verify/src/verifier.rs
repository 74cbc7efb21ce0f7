//! Sends each event where it is judged, on a thread beside the one that reads.

use crate::clock::{Clock, Lookahead, Preview};
use crate::episode::{Episodes, Name, Seen};
use crate::intake::{Event, Intake, Parcel};
use crate::ledger::Unjudged;
use crate::roles::{self, Hosts};
use crate::shard::{Aside, Diary};
use crate::survey::Observations;
use crate::transit::Transit;
use crate::trial::{self, Court, Scratch};
use crate::{Evidence, Fabric, Options, Report, Rule, Side, conclusion, lanes};
use sinckit_ops::Operator;
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Nanos, Profile, Role, Setup, Source};
use std::sync::mpsc;
use std::thread;

/// How far the reader may run ahead.
const PARCELS_AHEAD: usize = 16;
/// Episodes are closed in runs, this many to a horizon.
const RUNS: Nanos = 1024;

/// Judges two sources that have nothing to say about themselves.
pub fn judge<S: Source>(
    inputs: S,
    outputs: S,
    profile: &Profile,
    setup: &Setup,
    options: &Options,
) -> Result<Report, S::Error> {
    if Fabric::is_called_for(setup, options.role, true) {
        let fabric = Fabric::read([vec![inputs], vec![outputs]], &[], profile, setup, options)?;
        return Ok(fabric.finish(&Evidence::default()));
    }
    Ok(Verifier::read(vec![inputs], vec![outputs], profile, setup, options)?
        .finish(&Evidence::default()))
}

/// The run of one SINC node, in a role for which no [`Fabric`] is called. It has been read, and waits for what its files say of themselves.
#[derive(Debug)]
pub struct Verifier<'a> {
    options: &'a Options,
    pub(crate) court: Court<'a>,
    episodes: Episodes,
    scratch: Scratch,
    aside: Box<Aside<'a>>,
    transit: Transit,
    hosts: Hosts,
    pub(crate) observed: Observations,
    /// The latest time so far, and how far the times of frames may lie behind it.
    now: Nanos,
    lag: Nanos,
    next_run: Nanos,
}

impl<'a> Verifier<'a> {
    /// Reads everything in one pass. Each source is one capture, in order of time.
    pub fn read<S: Source>(
        inputs: Vec<S>,
        outputs: Vec<S>,
        profile: &'a Profile,
        setup: &'a Setup,
        options: &'a Options,
    ) -> Result<Self, S::Error> {
        let [(inputs, input_overlap), (outputs, output_overlap)] =
            [inputs, outputs].map(lanes::merge);
        let inputs = Preview::read(inputs, !options.one_clock)?;
        let outputs = Preview::read(outputs, !options.one_clock)?;
        let clock = Clock::between(inputs.frames(), outputs.frames(), &profile.in_lab(setup));
        let mut verifier = Self::start(profile, setup, options, &clock).for_shard();
        verifier.observed = thread::scope(|scope| {
            let (to_judge, parcels) = mpsc::sync_channel::<Parcel>(PARCELS_AHEAD);
            let (to_reader, empties) = mpsc::channel();
            let verifier = &mut verifier;
            scope.spawn(move || {
                let mut lookahead = Lookahead::new(&verifier.court.edges);
                for mut parcel in parcels {
                    lookahead.pass(&mut parcel, |due| verifier.take(due));
                    let _ = to_reader.send(parcel);
                }
                lookahead.rest().for_each(|mut parcel| verifier.take(&mut parcel));
            });
            Intake::new((profile, setup, options.role), clock, [input_overlap, output_overlap])
                .for_shard(options)
                .read([inputs, outputs], |parcel| {
                    // This fails only after a panic, which the scope passes on.
                    let _ = to_judge.send(parcel);
                    empties.try_recv().unwrap_or_default()
                })
        })?;
        Ok(verifier)
    }

    pub fn finish(mut self, evidence: &Evidence) -> Report {
        self.now = Nanos::MAX;
        self.close_due();
        let Court { ledger, registers, edges, .. } = &mut self.court;
        registers.finish(ledger);
        ledger.next_moment();
        self.transit.finish(edges, ledger);

        conclusion::conclude(self.court, self.observed, self.options, evidence)
    }

    pub(crate) fn start(
        profile: &'a Profile,
        setup: &'a Setup,
        options: &'a Options,
        clock: &Clock,
    ) -> Self {
        let mut court = Court::new(profile, setup, options, clock.blur());
        court.edges.is_clock_unsure = clock.is_unsure() && !options.one_clock;
        let most_held = court.limits.batches.map_or(usize::MAX, |most| most.get() as usize);
        Self {
            options,
            episodes: Episodes::new(court.edges.horizon, court.edges.retain, most_held),
            court,
            scratch: Scratch::default(),
            aside: Box::new(Aside::new(options)),
            transit: Transit::default(),
            hosts: Hosts::default(),
            observed: Observations::default(),
            now: Nanos::MIN,
            lag: MILLISECOND,
            next_run: Nanos::MIN,
        }
    }

    /// Judges only the groups of the options' shard. The first also judges what has no group.
    pub(crate) fn for_shard(mut self) -> Self {
        let shard = self.options.shard;
        (self.court.shard, self.court.registers.shard, self.episodes.shard) = (shard, shard, shard);
        self.court.loose_ends.diary = shard.is_part().then(Diary::default);
        self
    }

    /// Judges this switch of the setup's trees.
    pub(crate) fn at_node(mut self, name: &'a str) -> Self {
        self.court.node = Some(name);
        self
    }

    pub(crate) fn take(&mut self, parcel: &mut Parcel) {
        for event in &mut parcel.events {
            match event {
                Event::Sinc { side, name, seen, .. } if self.options.role == Role::Host => {
                    let is_own = self.court.shard.owns(name.group);
                    self.court.packets += u64::from(is_own);
                    self.court.ledger.next_moment();
                    if *side == Side::In && is_own {
                        self.hosts.judge(&mut self.court, *name, seen);
                    }
                }
                Event::Sinc { name, .. } if self.court.ledger.is_overrun() => {
                    let is_own = self.court.shard.owns(name.group);
                    self.court.packets += u64::from(is_own);
                    self.court.ledger.skip(Unjudged::Overrun, is_own.into());
                }
                Event::Sinc { side, name, operator, seen } => {
                    self.advance(seen.time);
                    if *side == Side::In && !seen.integrity.is_damaged() {
                        self.note_input(*name, *operator, seen);
                        if let Some(ports) = &mut self.court.ports {
                            ports.learn(seen.outermost_ends(&parcel.wraps).src, seen.port);
                        }
                    }
                    if *side == Side::Out && Rule::ProxyEncap.applies_to(self.options.role) {
                        *name = roles::name_of_output(*name, seen, &self.episodes);
                    }
                    self.court.packets += u64::from(self.court.shard.owns(name.group));
                    let bytes = seen.message(&parcel.bytes).bytes;
                    let wrap = parcel.wraps.get(seen.wrap_at as usize);
                    self.episodes.add(self.now, *name, *side, seen, (bytes, wrap));
                    if self.episodes.open() > self.options.capacity {
                        self.give_up();
                    }
                }
                Event::Other(side, datagram) => {
                    self.advance(datagram.time);
                    self.court.ledger.next_moment();
                    if Rule::TransitLost.applies_to(self.options.role)
                        && self.court.shard.index() == 0
                    {
                        self.transit.add(*side, *datagram, &mut self.court.ledger);
                    }
                    if let Some(ports) = self.court.ports.as_mut().filter(|_| *side == Side::In) {
                        ports.learn(datagram.ends.src, datagram.port);
                    }
                }
                Event::Hosts(ends) => self.transit.note_sinc(ends),
                Event::Tick(time) => self.advance(*time),
                Event::Began(side, time) => self.court.edges.first[*side as usize] = *time,
                Event::Ended(side, time) => self.court.edges.last[*side as usize] = *time,
                Event::Overlap(side, span) => self.court.edges.overlap[*side as usize] = *span,
                Event::SteppedBack(step) => self.lag = self.lag.max(2 * *step),
            }
        }
        parcel.events.clear();
        parcel.bytes.clear();
        parcel.wraps.clear();
    }

    /// Keeps the findings so far, and frees what is open: a name that is seen in part cannot be judged.
    #[cold]
    fn give_up(&mut self) {
        self.judge_registers();
        let Court { ledger, edges, .. } = &mut self.court;
        if self.options.max_loss.0 > 0.0 {
            // That share is one of the whole run.
            ledger.accounts.retain(|kind, _| kind.rule != Rule::Lost);
        }
        ledger.give_up(self.episodes.unjudged());
        self.episodes = Episodes::new(edges.horizon, edges.retain, usize::MAX);
    }

    /// Notes what depends on the order in which inputs came.
    #[inline]
    fn note_input(&mut self, name: Name, operator: Option<Operator>, seen: &mut Seen) {
        if operator == Some(Operator::End)
            && (!seen.header.done || self.options.role == Role::Destination)
        {
            let oldest = self.episodes.oldest().unwrap_or(self.now);
            self.court.note_end(self.now, name.group, oldest);
        } else if name.source.is_some() {
            seen.follows = self.court.note_request(name, seen);
        }
    }

    #[inline]
    fn advance(&mut self, time: Nanos) {
        self.now = self.now.max(time);
        if self.now >= self.next_run {
            self.next_run = self.now + self.court.edges.horizon / RUNS;
            self.close_due();
            if self.court.registers.has_enough() {
                self.judge_registers();
            }
        }
    }

    /// Judges all that can no longer change.
    fn close_due(&mut self) {
        let Self { court, scratch, aside, now, .. } = self;
        self.episodes.close_due(*now, |episode, closed, memory| {
            court.tally.moment = court.ledger.next_moment();
            match (court.shard.owns(episode.name.group), Rule::ProxyEncap.applies_to(court.role)) {
                (true, true) => roles::judge_proxy(court, episode, closed),
                (true, false) => trial::judge(court, scratch, episode, closed, memory),
                (false, true) => {}
                (false, false) if episode.name.source.is_none() => court.note_outline(episode),
                (false, false) => {
                    aside.hear(court, |court| trial::judge(court, scratch, episode, closed, memory))
                }
            }
        });
        court.ledger.next_moment();
        court.loose_ends.expire(*now, &mut court.ledger);
        court.ledger.next_moment();
        self.transit.expire(*now, &court.edges, &mut court.ledger);
    }

    /// Registers are otherwise judged in chunks, which slow traffic takes long to fill.
    pub(crate) fn catch_up(&mut self) {
        if self.now > Nanos::MIN {
            self.close_due();
            self.judge_registers();
        }
    }

    fn judge_registers(&mut self) {
        let Court { registers, edges, ledger, .. } = &mut self.court;
        let known = self.episodes.oldest().unwrap_or(self.now) - self.lag;
        // Near the start, a result without a request may stand for one that went in much earlier.
        if !edges.is_near_start(known) {
            registers.judge(known, ledger);
        }
    }
}

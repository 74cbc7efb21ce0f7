//! Reads both sides in order of time, and sends each frame where it is judged.

use crate::clock::{Clock, Preview};
use crate::conclusion::{self, Observations};
use crate::episode::{Episodes, Follows, Name, Seen, fingerprint};
use crate::transit::Transit;
use crate::trial::{self, Court, Scratch};
use crate::{Evidence, Options, Report, Side, survey};
use sinckit_ops::{Mode, Operator};
use sinckit_wire::sinc::{HEADER_LEN, Message};
use sinckit_wire::{Cause, Frame, Item, Nanos, Packet, Profile, Setup, Source};

/// Judges two sources that have nothing to say about themselves.
pub fn judge<S: Source>(
    inputs: S,
    outputs: S,
    profile: &Profile,
    setup: &Setup,
    options: &Options,
) -> Result<Report, S::Error> {
    Ok(Verifier::read(inputs, outputs, profile, setup, options)?.finish(&Evidence::default()))
}

/// A run that has been read, and waits for what its files say of themselves.
#[derive(Debug)]
pub struct Verifier<'a> {
    options: &'a Options,
    court: Court<'a>,
    episodes: Episodes,
    scratch: Scratch,
    transit: Transit,
    clock: Clock,
    observed: Observations,
    /// The latest time so far.
    now: Nanos,
}

impl<'a> Verifier<'a> {
    /// Reads everything in one pass. Each source is in order of time.
    pub fn read<S: Source>(
        inputs: S,
        outputs: S,
        profile: &'a Profile,
        setup: &'a Setup,
        options: &'a Options,
    ) -> Result<Self, S::Error> {
        let inputs = Preview::read(inputs, !options.one_clock)?;
        let outputs = Preview::read(outputs, !options.one_clock)?;
        let clock = Clock::estimate(&inputs, &outputs, profile);
        let court = Court::new(profile, setup, options, clock.blur());
        let most_held = profile.limits.batches.map_or(usize::MAX, |most| most.get() as usize);
        let mut verifier = Self {
            options,
            episodes: Episodes::new(court.edges.horizon, court.edges.retain, most_held),
            court,
            scratch: Scratch::default(),
            transit: Transit::default(),
            observed: Observations { clocks: clock.warning(), ..Observations::default() },
            clock,
            now: Nanos::MIN,
        };
        verifier.read_all([inputs, outputs])?;
        Ok(verifier)
    }

    pub fn finish(mut self, evidence: &Evidence) -> Report {
        self.advance(Nanos::MAX);
        let Court { ledger, registers, edges, .. } = &mut self.court;
        registers.finish(ledger);
        self.transit.finish(edges, ledger);
        self.observed.in_other_carriers.append(&mut self.transit.in_other_carriers);
        conclusion::conclude(self.court, self.observed, self.options, evidence)
    }

    fn read_all<S: Source>(&mut self, mut sources: [S; 2]) -> Result<(), S::Error> {
        let mut next = [None; 2];
        for side in [Side::In, Side::Out] {
            next[side as usize] = self.next_time(side, &mut sources[side as usize], Nanos::MIN)?;
            self.court.edges.first[side as usize] = next[side as usize].unwrap_or(Nanos::MAX);
        }
        let mut latest = [Nanos::MIN; 2];
        loop {
            let (side, time) = match next {
                [Some(input), Some(output)] if input <= output => (Side::In, input),
                [_, Some(output)] => (Side::Out, output),
                [Some(input), None] => (Side::In, input),
                [None, None] => return Ok(()),
            };
            let (source, latest) = (&mut sources[side as usize], &mut latest[side as usize]);
            if let Item::Frame(frame) = source.item() {
                if time < *latest && *latest - time > self.court.profile.sinc.slack.0 / 2 {
                    self.observed.disorder.get_or_insert((frame.origin, *latest - time));
                }
                *latest = time.max(*latest);
                self.advance(time);
                self.add(side, &Frame { time, ..frame });
            }
            next[side as usize] = self.next_time(side, source, *latest)?;
        }
    }

    /// Moves a source to its next frame. `latest` is its latest time so far.
    #[inline]
    fn next_time<S: Source>(
        &mut self,
        side: Side,
        source: &mut S,
        latest: Nanos,
    ) -> Result<Option<Nanos>, S::Error> {
        while source.advance()? {
            match source.item() {
                Item::Frame(frame) if side == Side::In => return Ok(Some(frame.time)),
                Item::Frame(frame) => return Ok(Some(self.clock.output_time(frame.time))),
                Item::Drops { count, .. } => {
                    let drops = &mut self.observed.drops[side as usize];
                    *drops = drops.saturating_add(count);
                }
            }
        }
        self.court.edges.last[side as usize] = latest;
        Ok(None)
    }

    /// Judges all that can no longer change.
    #[inline]
    fn advance(&mut self, time: Nanos) {
        self.now = self.now.max(time);
        let Self { court, scratch, now, .. } = self;
        self.episodes.close_due(*now, |episode, closed, memory| {
            trial::judge(court, scratch, episode, closed, memory);
            court.loose_ends.expire(closed, &mut court.ledger);
        });
        court.loose_ends.expire(*now, &mut court.ledger);
        self.transit.expire(*now, &court.edges, &mut court.ledger);
        if court.registers.has_enough() && *now < Nanos::MAX {
            // A result without a request may stand for one that went in a horizon before it.
            let known = self.episodes.oldest().unwrap_or(*now) - court.edges.horizon - 1;
            court.registers.judge(known, &mut court.ledger);
        }
    }

    #[inline]
    fn add(&mut self, side: Side, frame: &Frame<'_>) {
        let packet = Packet::walk(frame, self.court.profile);
        self.observed.frames[side as usize] += 1;
        match packet.message(frame.bytes) {
            Some(message) if message.bytes.len() >= HEADER_LEN.min(message.wire_len) => {
                self.add_sinc(side, frame, &packet, message);
            }
            _ => self.add_other(side, frame, &packet),
        }
    }

    #[inline]
    fn add_sinc(&mut self, side: Side, frame: &Frame<'_>, packet: &Packet, message: Message<'_>) {
        let (Some(ends), Some(ip), Some(udp)) =
            (packet.endpoints(frame.bytes), packet.ip(), packet.udp())
        else {
            return;
        };
        let header = message.header();
        let mut seen = Seen {
            time: frame.time,
            origin: frame.origin,
            port: frame.port,
            header,
            ends,
            integrity: packet.integrity(frame.bytes),
            checksum: packet.udp_checksum(frame.bytes).unwrap_or(0),
            surplus: (ip.end() - udp.end()) as u16,
            follows: Follows::Other,
            table_full: false,
            print: fingerprint(message.bytes),
            at: 0,
            captured: message.bytes.len() as u32,
            wire_len: message.wire_len as u32,
        };
        let operator = self.court.profile.sinc.operations.get(header.op).map(|op| op.operator());
        let is_batch = operator.is_some_and(|operator| operator.mode() == Mode::Batch);
        self.observed.sinc[side as usize] += 1;
        self.observed.done[side as usize] += u64::from(header.done);
        if side == Side::In && !seen.integrity.is_damaged() {
            self.transit.note_sinc(&ends);
            if operator == Some(Operator::End) && !header.done {
                let oldest = self.episodes.oldest().unwrap_or(self.now);
                self.court.note_end(self.now, header.group, oldest);
            } else if !is_batch {
                seen.follows = self.court.note_request(&seen);
            }
        }
        let source = (!is_batch).then_some(header.source);
        let name = Name { group: header.group, seq: header.seq, source };
        self.episodes.add(self.now, name, side, seen, message.bytes);
    }

    fn add_other(&mut self, side: Side, frame: &Frame<'_>, packet: &Packet) {
        if side == Side::In && self.observed.sinc[Side::In as usize] == 0 {
            self.observed.survey.add(frame, packet);
        }
        match packet
            .stop
            .filter(|stop| matches!(stop.cause, Cause::Cut { .. } | Cause::UnknownLink(_)))
        {
            Some(stop) => {
                self.observed.unreadable[side as usize] += 1;
                self.observed.first_unreadable.get_or_insert((frame.origin, stop));
                self.observed.has_cut_header |= packet.sinc().is_some();
            }
            None => self.transit.add(side, frame, packet, &mut self.court.ledger),
        }
        if let Some(carrier) = survey::link_carrier(packet.ether_type).filter(|_| side == Side::In)
        {
            *self.observed.in_other_carriers.entry(carrier).or_default() += 1;
        }
    }
}

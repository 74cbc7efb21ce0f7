//! Reads both sides in order of time, and reduces each frame to a small event.

use crate::Side;
use crate::clock::Clock;
use crate::episode::{Follows, Name, Seen, fingerprint};
use crate::lanes::Overlap;
use crate::mirror::Mirrors;
use crate::survey::{self, Observations};
use crate::transit::Datagram;
use sinckit_ops::{Mode, Operator};
use sinckit_wire::sinc::{HEADER_LEN, Message};
use sinckit_wire::{Cause, Endpoints, Frame, Item, Nanos, Packet, Profile, Source};
use std::net::IpAddr;

/// A parcel is handed on once it has this many events, or this many bytes.
const PARCEL_EVENTS: usize = 1024;
const PARCEL_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) enum Event {
    /// `seen.at` is where the parcel keeps its bytes.
    Sinc {
        side: Side,
        name: Name,
        operator: Option<Operator>,
        seen: Seen,
    },
    Other(Side, Datagram),
    /// Two hosts exchange SINC. This may be said again.
    Hosts(Endpoints),
    /// A frame that only shows that time has passed.
    Tick(Nanos),
    /// The time of a side's first frame. Both come before any other event.
    Began(Side, Nanos),
    /// The latest time that a side had.
    Ended(Side, Nanos),
    /// The time that every file of a side covers.
    Overlap(Side, [Nanos; 2]),
    /// A frame's time lies so far before its predecessor's.
    SteppedBack(Nanos),
}

#[derive(Debug, Default)]
pub(crate) struct Parcel {
    pub events: Vec<Event>,
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Intake<'a> {
    profile: &'a Profile,
    clock: Clock,
    observed: Observations,
    parcel: Parcel,
    /// The walk through every tunnel, of the latest frame that is not plain SINC.
    deep: Packet,
    mirrors: Mirrors,
    /// By side, with what was last reported.
    overlaps: [(Overlap, [Nanos; 2]); 2],
    /// The source ports of requests with L=1. A result may go to one that the profile passes over.
    asking_ports: Vec<bool>,
    /// By Source ID, the hosts that were last announced.
    announced: [Option<(IpAddr, IpAddr)>; 32],
}

impl<'a> Intake<'a> {
    pub fn new(profile: &'a Profile, clock: Clock, overlaps: [Overlap; 2]) -> Self {
        let observed = Observations { clocks: clock.warning(), ..Observations::default() };
        Self {
            profile,
            clock,
            observed,
            parcel: Parcel::default(),
            deep: Packet::default(),
            mirrors: Mirrors::default(),
            overlaps: overlaps.map(|overlap| (overlap, Overlap::ALL)),
            asking_ports: vec![false; 1 << 16],
            announced: [None; 32],
        }
    }

    /// `deliver` takes each full parcel, and gives an empty one back.
    pub fn read<S: Source>(
        mut self,
        mut sources: [S; 2],
        mut deliver: impl FnMut(Parcel) -> Parcel,
    ) -> Result<Observations, S::Error> {
        let (mut next, mut latest) = ([None; 2], [Nanos::MIN; 2]);
        for side in [Side::In, Side::Out] {
            next[side as usize] = self.next_time(side, &mut sources[side as usize], Nanos::MIN)?;
            self.parcel.events.extend(next[side as usize].map(|time| Event::Began(side, time)));
        }
        loop {
            let (side, time) = match next {
                [Some(input), Some(output)] if input <= output => (Side::In, input),
                [_, Some(output)] => (Side::Out, output),
                [Some(input), None] => (Side::In, input),
                [None, None] => break,
            };
            let (source, latest) = (&mut sources[side as usize], &mut latest[side as usize]);
            if let Item::Frame(frame) = source.item() {
                match latest.saturating_sub(time) {
                    ..=0 => *latest = time,
                    step if step <= self.profile.sinc.slack.0 / 2 => {
                        self.parcel.events.push(Event::SteppedBack(step))
                    }
                    step => _ = self.observed.disorder.get_or_insert((frame.origin, step)),
                }
                self.add(side, &Frame { time, ..frame });
            }
            next[side as usize] = self.next_time(side, source, *latest)?;
            if self.parcel.events.len() >= PARCEL_EVENTS || self.parcel.bytes.len() >= PARCEL_BYTES
            {
                self.parcel = deliver(self.parcel);
            }
        }
        deliver(self.parcel);
        Ok(self.observed)
    }

    /// Moves a source to its next frame. `latest` is its latest time so far.
    #[inline]
    fn next_time<S: Source>(
        &mut self,
        side: Side,
        source: &mut S,
        latest: Nanos,
    ) -> Result<Option<Nanos>, S::Error> {
        let (overlap, reported) = &mut self.overlaps[side as usize];
        if std::mem::replace(reported, overlap.get()) != *reported {
            let on_clock = |time| if side == Side::In { time } else { self.clock.shifted(time) };
            self.parcel.events.push(Event::Overlap(side, reported.map(on_clock)));
        }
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
        self.parcel.events.push(Event::Ended(side, latest));
        Ok(None)
    }

    #[inline]
    fn add(&mut self, side: Side, frame: &Frame<'_>) {
        self.observed.frames[side as usize] += 1;
        if self.push(side, frame, true).is_none() {
            self.parcel.events.push(Event::Tick(frame.time));
        }
    }

    /// `None` if the frame makes no event.
    #[inline]
    fn push(&mut self, side: Side, frame: &Frame<'_>, may_be_mirror: bool) -> Option<()> {
        let packet = Packet::walk_outer(frame, self.profile);
        let message = packet.message(frame.bytes).or_else(|| self.answer(side, frame, &packet));
        match message.filter(|message| message.bytes.len() >= HEADER_LEN.min(message.wire_len)) {
            Some(message) => self.sinc(side, frame, &packet, message),
            None => self.other(side, frame, &packet, may_be_mirror),
        }
    }

    #[inline]
    fn sinc(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        packet: &Packet,
        message: Message<'_>,
    ) -> Option<()> {
        let header = message.header();
        let seen = Seen {
            time: frame.time,
            origin: frame.origin,
            port: frame.port,
            header,
            ends: packet.endpoints(frame.bytes)?,
            integrity: packet.integrity(frame.bytes),
            checksum: packet.udp_checksum(frame.bytes)?,
            surplus: (packet.ip()?.end() - packet.udp()?.end()) as u16,
            follows: Follows::Other,
            table_full: false,
            print: fingerprint(message.bytes),
            at: self.parcel.bytes.len(),
            captured: message.bytes.len() as u32,
            wire_len: message.wire_len as u32,
        };
        self.parcel.bytes.extend_from_slice(message.bytes);
        self.asking_ports[usize::from(seen.ends.src_port)] |= header.loopback && side == Side::In;
        let (announced, hosts) = (
            &mut self.announced[usize::from(header.source) % 32],
            Some((seen.ends.src, seen.ends.dst)),
        );
        if side == Side::In && *announced != hosts && !seen.integrity.is_damaged() {
            *announced = hosts;
            self.parcel.events.push(Event::Hosts(seen.ends));
        }
        self.observed.sinc[side as usize] += 1;
        self.observed.done[side as usize] += u64::from(header.done);
        let operator = self.profile.sinc.operations.get(header.op).map(|op| op.operator());
        let is_batch = operator.is_some_and(|operator| operator.mode() == Mode::Batch);
        let name = Name {
            group: header.group,
            seq: header.seq,
            source: (!is_batch).then_some(header.source),
        };
        self.parcel.events.push(Event::Sinc { side, name, operator, seen });
        Some(())
    }

    /// A result with L=1 for a source whose port is a low one, or one of a tunnel.
    fn answer<'f>(&self, side: Side, frame: &Frame<'f>, packet: &Packet) -> Option<Message<'f>> {
        let (udp, ends) = (packet.udp()?, packet.endpoints(frame.bytes)?);
        let is_answer = side == Side::Out
            && ends.src_port == self.profile.sinc.udp_port
            && self.asking_ports[usize::from(ends.dst_port)];
        is_answer.then(|| {
            Message::new(
                &udp.bytes(frame.bytes)[udp.payload() - udp.start()..],
                udp.end() - udp.payload(),
            )
        })
    }

    #[inline(never)]
    fn other(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        packet: &Packet,
        may_be_mirror: bool,
    ) -> Option<()> {
        self.deep.rewalk(frame, self.profile);
        if may_be_mirror
            && let Some((inner, lost)) = self.mirrors.unwrap(frame, &self.deep, self.profile)
        {
            self.observed.drops[side as usize] =
                self.observed.drops[side as usize].saturating_add(lost.into());
            return self.push(side, &inner, false);
        }
        if side == Side::In && self.observed.sinc[Side::In as usize] == 0 {
            self.observed.survey.add(frame, packet);
        }
        if let Some(carrier) = survey::other_carrier(&self.deep, frame.bytes) {
            *self.observed.in_other_carriers.entry(carrier).or_default() +=
                u64::from(side == Side::In);
            return None;
        }
        match packet
            .stop
            .filter(|stop| matches!(stop.cause, Cause::Cut { .. } | Cause::UnknownLink(_)))
        {
            Some(stop) => {
                self.observed.unreadable[side as usize] += 1;
                self.observed.first_unreadable.get_or_insert((frame.origin, stop));
                self.observed.has_cut_header |= packet.sinc().is_some();
                None
            }
            None => Datagram::of(frame, packet)
                .map(|datagram| self.parcel.events.push(Event::Other(side, datagram))),
        }
    }
}

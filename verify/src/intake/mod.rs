//! Reads both sides in order of time, and reduces each frame to a small event.

mod frames;

use crate::clock::Clock;
use crate::episode::{Name, Seen};
use crate::lanes::Overlap;
use crate::mirror::Mirrors;
use crate::placement::Wrap;
use crate::survey::Observations;
use crate::transit::Datagram;
use crate::{Options, Shard, Side};
use sinckit_ops::Operator;
use sinckit_wire::{Endpoints, Frame, Item, Nanos, Packet, Profile, Role, Setup, Source};
use std::net::IpAddr;

/// A parcel is handed on once it has this many events, or this many bytes.
const PARCEL_EVENTS: usize = 1024;
const PARCEL_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) enum Event {
    /// `seen.at` and `seen.wrap_at` are where the parcel keeps the rest of it.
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

impl Event {
    /// That of the frame, if it stands for one.
    pub fn time(&self) -> Option<Nanos> {
        match *self {
            Self::Sinc { seen: Seen { time, .. }, .. }
            | Self::Other(_, Datagram { time, .. })
            | Self::Tick(time) => Some(time),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Parcel {
    pub events: Vec<Event>,
    pub bytes: Vec<u8>,
    pub wraps: Vec<Wrap>,
}

#[derive(Debug)]
pub(crate) struct Intake<'a> {
    profile: &'a Profile,
    /// With the code points of the setup's way back.
    in_lab: Profile,
    is_proxy: bool,
    shard: Shard,
    judges_ports: bool,
    clock: Clock,
    pub observed: Observations,
    pub parcel: Parcel,
    /// The walk through every tunnel, of the latest frame that is not plain SINC.
    deep: Packet,
    mirrors: Mirrors,
    /// By side, with what was last reported.
    overlaps: [(Overlap, [Nanos; 2]); 2],
    /// The source ports of requests with L=1. A result may go to one that the profile passes over.
    asking_ports: Vec<bool>,
    /// By Source ID, the hosts and the tunnel's ends that were last announced.
    announced: [[Option<(IpAddr, IpAddr)>; 32]; 2],
}

impl<'a> Intake<'a> {
    pub fn new(
        (profile, setup, role): (&'a Profile, &Setup, Role),
        clock: Clock,
        overlaps: [Overlap; 2],
    ) -> Self {
        let observed = Observations { clocks: clock.warning(), ..Observations::default() };
        Self {
            profile,
            in_lab: profile.in_lab(setup),
            is_proxy: matches!(role, Role::IngressProxy | Role::EgressProxy),
            shard: Shard::WHOLE,
            judges_ports: true,
            clock,
            observed,
            parcel: Parcel::default(),
            deep: Packet::default(),
            mirrors: Mirrors::default(),
            overlaps: overlaps.map(|overlap| (overlap, Overlap::ALL)),
            asking_ports: vec![false; 1 << 16],
            announced: [[None; 32]; 2],
        }
    }

    /// Passes over the data of other shards' batches.
    pub fn for_shard(self, options: &Options) -> Self {
        Self { shard: options.shard, judges_ports: options.same_ports, ..self }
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
                self.admit(side, &Frame { time, ..frame }, latest);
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
    #[inline(always)]
    fn next_time<S: Source>(
        &mut self,
        side: Side,
        source: &mut S,
        latest: Nanos,
    ) -> Result<Option<Nanos>, S::Error> {
        let mut next = None;
        while next.is_none() && source.advance()? {
            match source.item() {
                Item::Frame(frame) if side == Side::In => next = Some(frame.time),
                Item::Frame(frame) => next = Some(self.clock.output_time(frame.time)),
                Item::Drops { count, .. } => {
                    let drops = &mut self.observed.drops[side as usize];
                    *drops = drops.saturating_add(count);
                }
            }
        }
        // A file's end shows only once its source has moved on.
        let (overlap, reported) = &mut self.overlaps[side as usize];
        if std::mem::replace(reported, overlap.get()) != *reported {
            let on_clock = |time| if side == Side::In { time } else { self.clock.shifted(time) };
            self.parcel.events.push(Event::Overlap(side, reported.map(on_clock)));
        }
        if next.is_none() {
            self.parcel.events.push(Event::Ended(side, latest));
        }
        Ok(next)
    }

    /// How far a frame lies before `latest`. `None` if that is too far to allow for.
    #[inline]
    pub fn check_order(&mut self, frame: &Frame<'_>, latest: Nanos) -> Option<Nanos> {
        let step = latest.saturating_sub(frame.time);
        if step > self.profile.sinc.slack.0 / 2 {
            self.observed.disorder.get_or_insert((frame.origin, step));
            return None;
        }
        Some(step)
    }

    /// `latest` is the side's latest time so far.
    #[inline]
    pub fn admit(&mut self, side: Side, frame: &Frame<'_>, latest: &mut Nanos) {
        match self.check_order(frame, *latest) {
            Some(..=0) => *latest = frame.time,
            Some(step) => self.parcel.events.push(Event::SteppedBack(step)),
            None => {}
        }
        self.observed.frames[side as usize] += 1;
        if self.push(side, frame, true).is_none() {
            self.parcel.events.push(Event::Tick(frame.time));
        }
    }
}

//! What every part of the state works with: the lab, the time, and the frame at hand.

use crate::fields::Fields;
use crate::history::Clock;
use crate::names::Names;
use crate::{Config, Event, EventKind, Sighting};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, LayerKind, Nanos, Packet, Profile, Setup};

const MOST_EVENTS: usize = 1 << 16;
const CE: u64 = 3;

#[derive(Debug)]
pub(crate) struct Scene {
    pub profile: Profile,
    pub setup: Setup,
    pub config: Config,
    pub fields: Fields,
    pub names: Names,
    pub clock: Clock,
    /// When the capture last admitted to a drop.
    pub last_drop: Option<Nanos>,
    pub events: Vec<Event>,
    pub lost_events: u64,
}

impl Scene {
    /// The event is only made if it will be taken.
    #[inline]
    pub fn tell(&mut self, make: impl FnOnce(&Self) -> EventKind) {
        if self.events.len() >= MOST_EVENTS {
            self.lost_events += 1;
        } else if self.config.events {
            let event = Event { time: self.clock.now, kind: make(self) };
            self.events.push(event);
        }
    }
}

/// One frame, walked.
#[derive(Debug)]
pub(crate) struct Seen<'a> {
    pub frame: &'a Frame<'a>,
    pub packet: &'a Packet,
    pub at: Sighting,
    /// Stands for the link and the direction, as far as anything tells them: the capture's port
    /// and flags, the mirror's session, the sender's MAC and the TTL.
    pub vantage: u32,
    pub src_mac: u64,
    pub ttl: u8,
    /// It asks for ECN marks, or has one.
    pub has_ecn: bool,
    pub is_marked: bool,
}

impl<'a> Seen<'a> {
    #[inline]
    pub fn new(frame: &'a Frame<'a>, packet: &'a Packet, session: u64, fields: &Fields) -> Self {
        let link = packet.layers().first().filter(|layer| layer.kind == LayerKind::Ethernet);
        let src_mac =
            link.and_then(|link| fields.src_mac.get(link.header(frame.bytes))).unwrap_or(0);
        let (ttl, ecn) = packet.ip().map_or((None, None), |layer| {
            let (ip, header) = (fields.ip(layer), layer.header(frame.bytes));
            (ip.ttl.get(header), ip.ecn.get(header))
        });
        let ttl = ttl.unwrap_or(0);
        let place = u64::from(frame.port) << 32 | session << 2 | frame.direction as u64;
        let mix = |value: u64| value.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32);
        let vantage = mix(mix(mix(place) ^ src_mac ^ ttl << 48)) as u32;
        let (at, is_marked) = (Sighting::of(frame), ecn == Some(CE));
        Self {
            frame,
            packet,
            at,
            vantage,
            src_mac,
            ttl: ttl as u8,
            has_ecn: ecn > Some(0),
            is_marked,
        }
    }
}

/// Where a stream of packets is counted, so that those on its later links are not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Home(Option<(u32, u8, Nanos)>);

impl Home {
    /// It moves nearer to the sender at once, to a link that is as near after `quiet` without a
    /// packet, and further away after a second.
    #[inline]
    pub fn counts(&mut self, seen: &Seen<'_>, quiet: Nanos) -> bool {
        let counts = self.0.is_none_or(|(vantage, ttl, last)| {
            let patience = if seen.ttl == ttl { quiet } else { SECOND };
            vantage == seen.vantage || seen.ttl > ttl || (seen.at.time - last).abs() > patience
        });
        if counts {
            self.0 = Some((seen.vantage, seen.ttl, seen.at.time));
        }
        counts
    }
}

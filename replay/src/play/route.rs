//! Which interface and which thread a frame takes.

use sinckit_wire::units::parse_integer;
use sinckit_wire::{AddressRange, Frame, Mac, Packet, Port, text};
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Frames, by where they come from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// Source IDs: `3`, or `0-7`.
    Sources(RangeInclusive<u16>),
    Addresses(AddressRange),
    Mac(Mac),
    /// An interface of a pcapng: `port:1`.
    Port(Port),
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let sources = || {
            let (first, last) = given.split_once('-').unwrap_or((given, given));
            let [first, last] = [first, last].map(|end| u16::try_from(parse_integer(end)?).ok());
            Some(first?..=last?).filter(|range| !range.is_empty()).map(Self::Sources)
        };
        let port = || given.strip_prefix("port:")?.parse().ok().map(Self::Port);
        let found = sources().or_else(port).or_else(|| given.parse().ok().map(Self::Mac));
        found.or_else(|| given.parse().ok().map(Self::Addresses)).ok_or_else(|| {
            format!(
                "`{}` is no source; give Source IDs (3, 0-7), addresses (10.0.1.5, \
                 10.0.1.1-10.0.1.9), a MAC address, or an interface of a pcapng (port:1)",
                text::excerpt(given)
            )
        })
    }
}

impl Selector {
    pub(super) fn selects(&self, frame: &Frame<'_>, packet: &Packet) -> bool {
        match self {
            Self::Sources(range) => source_id(frame, packet).is_some_and(|id| range.contains(&id)),
            Self::Addresses(range) => {
                packet.endpoints(frame.bytes).is_some_and(|ends| range.contains(ends.src))
            }
            Self::Mac(mac) => frame.bytes.get(6..12) == Some(&mac.0),
            Self::Port(port) => frame.port == *port,
        }
    }
}

pub(super) fn source_id(frame: &Frame<'_>, packet: &Packet) -> Option<u16> {
    packet.message(frame.bytes).map(|message| message.header().source)
}

/// Deals flows to the threads in turn, which shares out a few flows better than a hash alone.
pub(super) struct Flows {
    threads: usize,
    /// By the hash of a flow.
    dealt: Vec<Option<u16>>,
    count: usize,
}

impl Flows {
    pub fn new(threads: usize) -> Self {
        Self { threads, dealt: vec![None; if threads > 1 { 1 << 16 } else { 0 }], count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn thread(&mut self, frame: &Frame<'_>, packet: &Packet) -> u16 {
        if self.threads == 1 {
            return 0;
        }
        let place = hash_flow(frame.bytes, packet) as usize % self.dealt.len();
        *self.dealt[place].get_or_insert_with(|| {
            self.count += 1;
            ((self.count - 1) % self.threads) as u16
        })
    }
}

/// The same for both directions, so that an answer stays behind its question.
fn hash_flow(bytes: &[u8], packet: &Packet) -> u64 {
    const TCP_UDP_SCTP: [u8; 3] = [6, 17, 132];
    let hasher = foldhash::quality::FixedState::default();
    let Some(ends) = packet.endpoints(bytes) else {
        return hasher.hash_one(bytes.get(..6)).wrapping_add(hasher.hash_one(bytes.get(6..12)));
    };
    let ports = (packet.transport)
        .filter(|(protocol, _)| TCP_UDP_SCTP.contains(protocol) && !packet.fragment)
        .and_then(|(_, at)| bytes.get(at..at + 4))
        .unwrap_or(&[0; 4]);
    hasher.hash_one((ends.src, &ports[..2])).wrapping_add(hasher.hash_one((ends.dst, &ports[2..])))
}

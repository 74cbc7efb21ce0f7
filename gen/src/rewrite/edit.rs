//! The edits that there are.

use super::work::Step;
use super::{decap, extent, link, map, set, tag};
use sinckit_wire::{FieldTable, Nanos, text, units};
use std::net::IpAddr;
use std::str::FromStr;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// Takes off a frame check sequence that the file does not declare.
    RemoveFcs,
    /// Says what becomes of frames that a snap length cut.
    FixLength(CutFrames),
    Decapsulate(Depth),
    /// Puts an Ethernet header in the place of another link's.
    ToEthernet,
    /// Outside any other.
    AddVlan(VlanTag),
    /// The outermost.
    SetVlan(VlanTag),
    /// The outermost.
    RemoveVlan,
    /// To the outermost packet, unless the frame has a C-tag already.
    AddTag(TagCarrier, Indicator),
    /// Every C-tag, in any carrier.
    RemoveTag,
    /// Pairs in the syntax of tcprewrite. The first that matches a value applies.
    Map(Mapped, Vec<String>),
    /// The same, but broadcast and multicast addresses stay.
    MapUnicast(Mapped, Vec<String>),
    /// The outermost TTL or hop limit: `64`, or `+1` or `-1` within 1 to 255.
    Hops(String),
    /// Each is like `sinc.seq+=100` or `sinc.value[3]=1.5`.
    Set(Vec<String>),
    /// Makes wrong and offloaded checksums right.
    FixChecksums,
    /// Keeps so many bytes of a frame.
    Snap(usize),
    Shift(Nanos),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CutFrames {
    /// Zeros stand in for what is missing.
    Pad,
    /// The length fields shrink to what is there.
    Truncate,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    Outermost,
    All,
    /// A telemetry report becomes the packets that it quotes.
    Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mapped {
    /// Every value of the outermost header becomes one address.
    SourceMac,
    DestinationMac,
    /// `OLD,NEW`
    Macs,
    /// `10.0.0.0/8:192.168.0.0/16`, or `[2001:db8::/32]:[fd00::/32]`
    Addresses,
    Sources,
    Destinations,
    /// `80:8080`, `80,81,90-99:8080` or `10-19:110-119`
    Ports,
    Groups,
}

/// What is `None` stays, or in a new tag is 0 and 802.1Q.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VlanTag {
    pub id: Option<u16>,
    pub priority: Option<u8>,
    pub drop_eligible: Option<u8>,
    /// 802.1ad.
    pub is_service: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TagCarrier {
    Ethernet,
    Ipv4Option,
    Ipv6Option,
}

/// A C-tag's AR indicator, which decides its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indicator {
    Switch(u32),
    Address(IpAddr),
}

impl FromStr for Indicator {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let id = units::parse_integer(given).and_then(|id| u32::try_from(id).ok());
        id.map(Self::Switch).or(given.parse().ok().map(Self::Address)).ok_or_else(|| {
            format!("`{}` is neither a 32-bit switch ID nor an IP address", text::excerpt(given))
        })
    }
}

impl Edit {
    pub(super) fn compile(self, table: &FieldTable) -> Result<Box<dyn Step>, String> {
        Ok(match self {
            Self::RemoveFcs => Box::new(extent::Extent::RemoveFcs),
            Self::FixLength(how) => Box::new(extent::Extent::FixLength(how)),
            Self::FixChecksums => Box::new(extent::Extent::FixChecksums),
            Self::Snap(len) => Box::new(extent::Extent::Snap(len)),
            Self::Shift(span) => Box::new(extent::Extent::Shift(span)),
            Self::Decapsulate(depth) => Box::new(decap::Decapsulate(depth)),
            Self::ToEthernet => Box::new(link::Link::ToEthernet),
            Self::AddVlan(tag) => Box::new(link::Link::AddVlan(link::checked(tag)?)),
            Self::SetVlan(tag) => Box::new(link::Link::SetVlan(link::checked(tag)?)),
            Self::RemoveVlan => Box::new(link::Link::RemoveVlan),
            Self::AddTag(carrier, indicator) => {
                Box::new(tag::Add::new(carrier, indicator, &table.profile().ccm.tag)?)
            }
            Self::RemoveTag => Box::new(tag::Remove),
            Self::Map(what, pairs) => Box::new(map::Map::new(what, &pairs, false, table)?),
            Self::MapUnicast(what, pairs) => Box::new(map::Map::new(what, &pairs, true, table)?),
            Self::Hops(change) => Box::new(set::Hops::new(&change, table)?),
            Self::Set(settings) => Box::new(set::Set::new(&settings, table)?),
        })
    }
}

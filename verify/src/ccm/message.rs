//! The C-tag and the notification, as values.

use crate::fabric::{Crossing, Flow, Map, NodeId, address};
use crate::placement::bits;
use sinckit_wire::{Cause, FieldTable, Integrity, Layer, LayerKind};
use std::fmt;
use std::net::IpAddr;

/// The bytes of a notification before the flow's addresses.
const NOTICE_HEAD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tag {
    pub cc: bool,
    pub indicator: Indicator,
}

/// The AR indicator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Indicator {
    Id(u32),
    Address(IpAddr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Cc,
    Release,
    Upstream,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Notice {
    pub kind: Kind,
    pub flow: Flow,
    pub from: IpAddr,
    pub to: IpAddr,
}

impl Tag {
    /// `None` also for one that cannot be read.
    pub fn of(crossing: &Crossing) -> Option<Self> {
        let header = crossing.layer(LayerKind::CcmTag)?.header(crossing.bytes());
        let indicator = match bits!("ccm.tag.kind").get(header.get(..2)?) {
            1 => Indicator::Id(u32::from_be_bytes(*header[2..].first_chunk()?)),
            2 => Indicator::Address(address(header.get(2..6)?)),
            3 => Indicator::Address(address(header.get(2..18)?)),
            _ => return None,
        };
        Some(Self { cc: bits!("ccm.tag.cc").get(header) == 1, indicator })
    }
}

impl Indicator {
    /// It names no reroute point.
    pub fn is_blank(self) -> bool {
        match self {
            Self::Id(id) => id == 0,
            Self::Address(address) => address.is_unspecified(),
        }
    }

    pub fn kind(self) -> u8 {
        match self {
            Self::Id(_) => 1,
            Self::Address(address) => 2 + u8::from(address.is_ipv6()),
        }
    }

    pub fn field(self) -> &'static str {
        ["ccm.tag.ar_id", "ccm.tag.ar_ipv4", "ccm.tag.ar_ipv6"][usize::from(self.kind() - 1)]
    }

    pub fn owner(self, map: &Map) -> Option<NodeId> {
        match self {
            Self::Id(id) => map.by_id(id),
            Self::Address(address) => map.by_address(address),
        }
    }

    /// What a node writes in an indicator of this kind, if the setup says.
    pub fn of_node(self, map: &Map, node: NodeId) -> Option<Self> {
        let about = map.about(node)?;
        match self {
            Self::Id(_) => about.id.map(Self::Id),
            Self::Address(like) => {
                let own = about.addresses.iter().find(|own| own.is_ipv4() == like.is_ipv4());
                own.copied().map(Self::Address)
            }
        }
    }
}

impl fmt::Display for Indicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

impl Notice {
    /// `None` also for one that cannot be read.
    pub fn of(crossing: &Crossing) -> Option<Self> {
        let (kind, flow) = read(crossing.layer(LayerKind::CcmNotification)?, crossing.bytes())?;
        crossing.flow.map(|own| Self { kind, flow, from: own.src, to: own.dst })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = ["a CC notification", "a CC release", "an upstream AR"][self.kind as usize];
        write!(f, "{kind} for {}", self.flow)
    }
}

pub(crate) fn is_notification(layer: &Layer, bytes: &[u8]) -> bool {
    read(layer, bytes).is_some()
}

fn read(layer: &Layer, bytes: &[u8]) -> Option<(Kind, Flow)> {
    let (head, addresses) = layer.header(bytes).split_at_checked(NOTICE_HEAD)?;
    let kinds = [Kind::Cc, Kind::Release, Kind::Upstream];
    let kind = *kinds.get((bits!("ccm.notify.type").get(head) as usize).checked_sub(1)?)?;
    let width = match bits!("ccm.notify.family").get(head) {
        4 => 4,
        6 => 16,
        _ => return None,
    };
    let flow = Flow {
        src: address(addresses.get(..width)?),
        dst: address(addresses.get(width..2 * width)?),
        protocol: bits!("ccm.notify.proto").get(head) as u8,
        src_port: bits!("ccm.notify.srcport").get(head) as u16,
        dst_port: bits!("ccm.notify.dstport").get(head) as u16,
    };
    Some((kind, flow))
}

fn is_ccm(kind: LayerKind) -> bool {
    matches!(kind, LayerKind::CcmOption | LayerKind::CcmTag | LayerKind::CcmNotification)
}

/// Whether it has a tag or a notification, however malformed.
pub(super) fn has_ccm(crossing: &Crossing) -> bool {
    crossing.own_layers().iter().any(|layer| is_ccm(layer.kind)) || short_header(crossing).is_some()
}

/// The first thing that is wrong with its tag or its notification.
pub(super) fn flaw(fields: &FieldTable, crossing: &Crossing) -> Option<String> {
    let (packet, bytes) = (&crossing.packet, crossing.bytes());
    if let Some(text) = short_header(crossing) {
        return Some(text);
    }
    let layers = crossing.own_layers();
    let mut first = None;
    fields.notes(packet, bytes, |note| {
        if let Some(layer) = layers.get(note.layer()).filter(|layer| is_ccm(layer.kind)) {
            first.get_or_insert_with(|| format!("in the {}, {note}", layer.kind));
        }
    });
    if layers.iter().filter(|layer| layer.kind == LayerKind::CcmTag).count() > 1
        && layers.iter().filter(|layer| layer.kind.is_ip()).count() == 1
    {
        first.get_or_insert_with(|| "the packet has more than one C-tag".into());
    }
    first.or_else(|| {
        match crossing.layer(LayerKind::CcmNotification).map(|_| packet.integrity(bytes)) {
            Some(Integrity::Damaged(damage)) => {
                Some(format!("the notification's {} is wrong", damage.field()))
            }
            _ => None,
        }
    })
}

fn short_header(crossing: &Crossing) -> Option<String> {
    let stop = crossing.packet.stop.filter(|stop| is_ccm(stop.layer))?;
    let is_own = crossing.own_layers().len() == crossing.packet.layers().len();
    (is_own && matches!(stop.cause, Cause::Short { .. })).then(|| stop.to_string())
}

//! The C-tag and the notification, as values.

use crate::fabric::{Crossing, Flow, Map, NodeId};
use sinckit_wire::{
    ArIndicator, Cause, FieldTable, Integrity, Layer, LayerKind, Notification, Profile,
};
use std::fmt;
use std::net::IpAddr;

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

pub(super) fn field_of(indicator: ArIndicator) -> &'static str {
    ["ccm.tag.ar_id", "ccm.tag.ar_ipv4", "ccm.tag.ar_ipv6"][indicator.kind() as usize]
}

pub(super) fn owner(indicator: ArIndicator, map: &Map) -> Option<NodeId> {
    match indicator {
        ArIndicator::Id(id) => map.by_id(id),
        ArIndicator::Address(address) => map.by_address(address),
    }
}

/// What a node writes in an indicator of the same kind, if the setup says.
pub(super) fn indicator_of(node: NodeId, like: ArIndicator, map: &Map) -> Option<ArIndicator> {
    let about = map.about(node)?;
    match like {
        ArIndicator::Id(_) => about.id.map(ArIndicator::Id),
        ArIndicator::Address(like) => {
            let own = about.addresses.iter().find(|own| own.is_ipv4() == like.is_ipv4());
            own.copied().map(ArIndicator::Address)
        }
    }
}

impl Notice {
    /// `None` also for one that cannot be read.
    pub fn of(crossing: &Crossing, profile: &Profile) -> Option<Self> {
        let layer = crossing.layer(LayerKind::CcmNotification)?;
        let (kind, flow) = read(layer, crossing.bytes(), profile)?;
        crossing.flow.map(|own| Self { kind, flow, from: own.src, to: own.dst })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = ["a CC notification", "a CC release", "an upstream AR"][self.kind as usize];
        write!(f, "{kind} for {}", self.flow)
    }
}

pub(crate) fn is_notification(layer: &Layer, bytes: &[u8], profile: &Profile) -> bool {
    read(layer, bytes, profile).is_some()
}

fn read(layer: &Layer, bytes: &[u8], profile: &Profile) -> Option<(Kind, Flow)> {
    let Notification { kind, src, dst, protocol, src_port, dst_port, .. } =
        profile.ccm.notification.read(layer.header(bytes))?;
    let kind = *[Kind::Cc, Kind::Release, Kind::Upstream].get(usize::from(kind).checked_sub(1)?)?;
    Some((kind, Flow { src, dst, protocol, src_port, dst_port }))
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

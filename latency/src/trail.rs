//! What INT in a packet says of the hops that it took.

use crate::PortId;
use sinckit_wire::{Bits, FieldTable, Layer, LayerKind, Packet};
use std::net::IpAddr;
use std::ops::Range;

/// Values are in the switch's own units. An item that is absent or all ones is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hop {
    pub node: Option<u32>,
    pub ingress: Option<u32>,
    pub egress: Option<u32>,
    pub queue_id: Option<u32>,
    /// The hop latency, or else the difference of the timestamps.
    pub latency: Option<u64>,
    pub queue: Option<u64>,
    pub buffer: Option<u64>,
    pub utilization: Option<u64>,
}

impl Hop {
    pub fn port(&self) -> Option<PortId> {
        Some(PortId { node: self.node?, port: self.egress? })
    }
}

/// One INT stack, or one individual report with the stack that it quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trail {
    /// The source first. A report's own metadata is the last.
    pub hops: Vec<Hop>,
    pub is_report: bool,
    pub reporter: Option<u32>,
    pub dropped: bool,
    /// The reporter says that its queue is congested.
    pub congested: bool,
    /// Of some hops, nothing but the node ID could be read.
    pub unknown_layout: bool,
    /// Of the packet that was watched.
    pub src: Option<IpAddr>,
    pub dst: Option<IpAddr>,
    /// Its part of [`Packet::layers`].
    pub layers: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Item {
    Node,
    Ingress,
    Egress,
    LogicalIngress,
    LogicalEgress,
    QueueId,
    Latency,
    Queue,
    Buffer,
    Utilization,
    IngressTime,
    EgressTime,
    Dropped,
    Congested,
}

const ITEMS: [(&str, Item); 14] = [
    ("node_id", Item::Node),
    ("ingress_port", Item::Ingress),
    ("egress_port", Item::Egress),
    ("l2_ingress_port", Item::LogicalIngress),
    ("l2_egress_port", Item::LogicalEgress),
    ("queue_id", Item::QueueId),
    ("latency", Item::Latency),
    ("queue_occupancy", Item::Queue),
    ("buffer_occupancy", Item::Buffer),
    ("tx_utilization", Item::Utilization),
    ("ingress_ts", Item::IngressTime),
    ("egress_ts", Item::EgressTime),
    ("d", Item::Dropped),
    ("q", Item::Congested),
];

/// The items that were found, by [`Item`].
#[derive(Clone, Copy, Default)]
struct Items {
    values: [u64; ITEMS.len()],
    present: u16,
}

impl Items {
    fn get(&self, item: Item) -> Option<u64> {
        (self.present >> item as usize & 1 == 1).then_some(self.values[item as usize])
    }

    fn hop(&self) -> Hop {
        let small = |item| self.get(item).map(|value| value as u32);
        Hop {
            node: small(Item::Node),
            ingress: small(Item::Ingress).or(small(Item::LogicalIngress)),
            egress: small(Item::Egress).or(small(Item::LogicalEgress)),
            queue_id: small(Item::QueueId),
            latency: self.get(Item::Latency).or_else(|| self.stay()),
            queue: self.get(Item::Queue),
            buffer: self.get(Item::Buffer),
            utilization: self.get(Item::Utilization),
        }
    }

    fn stay(&self) -> Option<u64> {
        let (came, left) = (self.get(Item::IngressTime)?, self.get(Item::EgressTime)?);
        // A clock of 32 bits may have wrapped in between.
        let wrapped = u32::try_from(came).ok().map(|came| (left as u32).wrapping_sub(came));
        left.checked_sub(came).or(wrapped.filter(|&stay| stay < 1 << 30).map(u64::from))
    }
}

/// Where a kind of layer with a bitmap has its items.
#[derive(Clone, Debug)]
struct Layout {
    key: (LayerKind, u8, u16, usize),
    sites: Vec<(Item, Bits)>,
}

#[derive(Clone, Debug)]
pub struct TrailReader {
    table: FieldTable,
    layouts: Vec<Layout>,
    trail: Trail,
}

const MOST_LAYOUTS: usize = 32;

fn starts_report(layer: &Layer) -> bool {
    matches!(layer.kind, LayerKind::Report | LayerKind::ReportV1 | LayerKind::ReportV05)
}

impl TrailReader {
    pub fn new(table: &FieldTable) -> Self {
        Self { table: table.clone(), layouts: Vec::new(), trail: Trail::default() }
    }

    /// Visits each report in the packet or, if it is none, the INT that it carries.
    pub fn read(&mut self, packet: &Packet, bytes: &[u8], mut visit: impl FnMut(&Trail)) {
        let layers = packet.layers();
        if !layers.iter().any(|layer| layer.kind.is_int() || layer.kind.is_report()) {
            return;
        }
        let group = layers.iter().position(|layer| layer.kind == LayerKind::ReportGroup);
        let first = layers.iter().position(starts_report).or(group);
        let mut shared = Items::default();
        if let Some(group) = group {
            self.gather(packet, group, bytes, &mut shared);
        }
        let mut start = first.unwrap_or(0);
        while start < layers.len() {
            let next = layers[start + 1..].iter().position(starts_report);
            let end = next.map_or(layers.len(), |next| start + 1 + next);
            self.trail.is_report = first.is_some();
            self.follow(packet, start..end, bytes, shared);
            visit(&self.trail);
            start = end;
        }
    }

    fn follow(&mut self, packet: &Packet, range: Range<usize>, bytes: &[u8], mut own: Items) {
        self.trail.hops.clear();
        self.trail.unknown_layout = false;
        let mut addresses = None;
        for index in range.clone().rev() {
            let layer = &packet.layers()[index];
            if layer.kind.is_hop() {
                let mut items = Items::default();
                self.gather(packet, index, bytes, &mut items);
                self.trail.hops.push(items.hop());
                self.trail.unknown_layout |= layer.kind == LayerKind::IntHopUnknown;
            } else if layer.kind.is_ip() {
                addresses = addresses.or_else(|| ends(layer, bytes));
            } else if layer.kind.is_report() {
                self.gather(packet, index, bytes, &mut own);
            }
        }
        let (trail, hop) = (&mut self.trail, own.hop());
        (trail.src, trail.dst) = addresses.unzip();
        (trail.layers, trail.reporter) = (range, hop.node);
        trail.dropped = own.get(Item::Dropped) == Some(1);
        trail.congested = own.get(Item::Congested) == Some(1);
        let has_pushed = trail.hops.last().is_some_and(|last| last.node == hop.node);
        if !has_pushed && hop != (Hop { node: hop.node, ..Hop::default() }) {
            trail.hops.push(hop);
        }
    }

    fn gather(&mut self, packet: &Packet, index: usize, bytes: &[u8], items: &mut Items) {
        let layer = &packet.layers()[index];
        let key = (layer.kind, layer.detail, layer.items, layer.header(bytes).len());
        let known = self.layouts.iter().position(|layout| layout.key == key);
        let at = known.unwrap_or_else(|| {
            self.layouts.truncate(MOST_LAYOUTS - 1);
            self.layouts.push(Layout { key, sites: sites(&self.table, packet, index, bytes) });
            self.layouts.len() - 1
        });
        for &(item, bits) in &self.layouts[at].sites {
            let value = bits.load(&bytes[layer.start()..]);
            // A queue ID of 255 says nothing by itself, but beside a missing occupancy it does.
            if bits.width < 16 || value != u64::MAX >> (64 - bits.width) {
                items.values[item as usize] = value;
                items.present |= 1 << item as usize;
            } else if matches!(item, Item::Queue) {
                items.present &= !(1 << Item::QueueId as usize);
            }
        }
    }
}

fn sites(table: &FieldTable, packet: &Packet, index: usize, bytes: &[u8]) -> Vec<(Item, Bits)> {
    let (start, mut sites) = (8 * packet.layers()[index].start() as u32, Vec::new());
    table.visit_layer(packet, index, bytes, |field, occurrence| {
        let name = field.name.strip_prefix("p4int.hop.").or(field.name.strip_prefix("p4report."));
        let item = ITEMS.iter().find(|(known, _)| Some(*known) == name);
        if let (Some(&(_, item)), Some(slot)) = (item, occurrence.slot)
            && slot.bytes().len() <= 8
        {
            sites.push((item, Bits::new(slot.bits().offset - start, slot.width())));
        }
    });
    sites
}

/// The two addresses end the fixed part of both IP headers.
fn ends(ip: &Layer, bytes: &[u8]) -> Option<(IpAddr, IpAddr)> {
    fn pair<const N: usize>(fixed: &[u8]) -> Option<(IpAddr, IpAddr)>
    where
        IpAddr: From<[u8; N]>,
    {
        let (before, &dst) = fixed.split_last_chunk::<N>()?;
        Some((IpAddr::from(*before.last_chunk::<N>()?), dst.into()))
    }
    match ip.kind {
        LayerKind::Ipv4 => pair::<4>(ip.header(bytes).get(..20)?),
        _ => pair::<16>(ip.header(bytes).get(..40)?),
    }
}

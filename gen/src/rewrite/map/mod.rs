//! Maps of addresses, ports and groups. They apply wherever a frame has such a value.

mod pair;

use super::Mapped;
use super::work::{Effect, Outcome, Step, Work, field};
use pair::Pair;
use sinckit_wire::{Field, FieldTable, LayerKind};
use std::ops::Range;

const ARP: u16 = 0x0806;
/// Ethernet and IPv4, with the lengths of their addresses.
const ARP_START: [u8; 6] = [0, 1, 8, 0, 6, 4];
const ARP_LEN: usize = 28;
const ARP_SENDER: [Range<usize>; 2] = [8..14, 14..18];
const ARP_TARGET: [Range<usize>; 2] = [18..24, 24..28];

const SOURCES: [&str; 4] = ["ip.src", "ipv6.src", "ccm.notify.src", "ccm.notify.src6"];
const DESTINATIONS: [&str; 4] = ["ip.dst", "ipv6.dst", "ccm.notify.dst", "ccm.notify.dst6"];
const INDICATORS: [&str; 2] = ["ccm.tag.ar_ipv4", "ccm.tag.ar_ipv6"];
const PORTS: [&str; 8] = [
    "udp.srcport",
    "udp.dstport",
    "tcp.srcport",
    "tcp.dstport",
    "ccm.notify.srcport",
    "ccm.notify.dstport",
    "p4int.shim.port",
    "p4int.tail.port",
];

pub struct Map {
    what: Mapped,
    fields: Vec<Field>,
    pairs: Vec<Pair>,
    only_unicast: bool,
    /// Of the current frame: the bytes of each value, and what it becomes.
    places: Vec<(Range<usize>, u128)>,
}

impl Map {
    pub fn new(
        what: Mapped,
        given: &[String],
        only_unicast: bool,
        table: &FieldTable,
    ) -> Result<Self, String> {
        let names = match what {
            Mapped::SourceMac => vec!["eth.src"],
            Mapped::DestinationMac => vec!["eth.dst"],
            Mapped::Macs => vec!["eth.dst", "eth.src"],
            Mapped::Addresses => [&SOURCES[..], &DESTINATIONS, &INDICATORS].concat(),
            Mapped::Sources => SOURCES.into(),
            Mapped::Destinations => DESTINATIONS.into(),
            Mapped::Ports => PORTS.into(),
            Mapped::Groups => vec!["sinc.group", "sinc.copy.group"],
        };
        let mut pairs = Vec::new();
        for text in given {
            pairs.append(&mut pair::parse(what, text)?);
        }
        let fields = names.into_iter().map(|name| field(table, name)).collect();
        Ok(Self { what, fields, pairs, only_unicast, places: Vec::new() })
    }

    fn find_places(&mut self, work: &Work) {
        let (packet, bytes) = work.deepest();
        let is_outermost = matches!(self.what, Mapped::SourceMac | Mapped::DestinationMac);
        let link_end = packet.layers().first().map_or(0, |link| link.payload());
        let mut add = |place: Range<usize>| self.places.push((place, 0));
        for slot in self.fields.iter().flat_map(|field| work.slots(field)) {
            if !is_outermost || slot.bytes().end <= link_end {
                add(slot.bytes());
            }
        }
        if let Some(start) = arp_start(work) {
            let in_arp: &[&Range<usize>] = match self.what {
                Mapped::Macs => &[&ARP_SENDER[0], &ARP_TARGET[0]],
                Mapped::Addresses => &[&ARP_SENDER[1], &ARP_TARGET[1]],
                Mapped::Sources => &[&ARP_SENDER[1]],
                Mapped::Destinations => &[&ARP_TARGET[1]],
                _ => &[],
            };
            in_arp.iter().for_each(|place| add(start + place.start..start + place.end));
        }
        if matches!(self.what, Mapped::Addresses | Mapped::Destinations) {
            for (index, layer) in packet.layers().iter().enumerate() {
                if layer.kind == LayerKind::Ipv6Extension {
                    let first = layer.start() + 8;
                    let stops =
                        (0..route_len(work, index, layer.header(bytes))).map(|n| first + 16 * n);
                    stops.for_each(|at| add(at..at + 16));
                }
            }
        }
    }
}

impl Step for Map {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        self.places.clear();
        self.find_places(work);
        let mut effect = Effect::Missed;
        self.places.retain_mut(|(place, new)| {
            let bytes = &work.frame.bytes[place.clone()];
            if self.only_unicast && is_for_many(bytes) {
                return false;
            }
            let old = bytes.iter().fold(0, |all, &byte| all << 8 | u128::from(byte));
            let mapped = self.pairs.iter_mut().find_map(|pair| pair.map(old, bytes.len()));
            *new = mapped.unwrap_or(old);
            effect =
                effect.max(mapped.map_or(Effect::Missed, |new| Effect::changed_if(new != old)));
            *new != old
        });
        if effect == Effect::Changed {
            work.edit(|bytes| {
                for (place, new) in &self.places {
                    bytes[place.clone()].copy_from_slice(&new.to_be_bytes()[16 - place.len()..]);
                }
            });
        }
        Ok(effect)
    }

    fn seeks_headers(&self) -> bool {
        !matches!(self.what, Mapped::SourceMac | Mapped::DestinationMac)
    }

    fn idle_parts(&self) -> Vec<String> {
        self.pairs.iter().filter(|pair| !pair.has_matched).map(|pair| pair.text.clone()).collect()
    }
}

/// Whether an address is a broadcast or a multicast.
fn is_for_many(address: &[u8]) -> bool {
    match address.len() {
        4 => address[0] >> 4 == 0xE || address == [0xFF; 4],
        6 => address[0] & 1 == 1,
        16 => address[0] == 0xFF,
        _ => false,
    }
}

/// The walk ends before ARP.
fn arp_start(work: &Work) -> Option<usize> {
    let (packet, bytes) = work.deepest();
    let last = packet.layers().last()?;
    let is_arp = super::work::type_field(last)?.get(bytes) == u64::from(ARP);
    let arp = last.bytes(bytes).get(last.payload() - last.start()..)?;
    (is_arp && arp.len() >= ARP_LEN && arp.starts_with(&ARP_START)).then_some(last.payload())
}

/// How many addresses an IPv6 extension lists, if it is a routing header that has whole ones.
fn route_len(work: &Work, index: usize, header: &[u8]) -> usize {
    const SOURCE_ROUTE: u8 = 0;
    const MOBILE: u8 = 2;
    const SEGMENTS: u8 = 4;
    let (packet, bytes) = work.deepest();
    let mut is_routing = false;
    work.table.visit_layer(packet, index, bytes, |field, _| {
        is_routing |= field.name == "ipv6.routing.type";
    });
    let room = (header.len() - 8) / 16;
    match header[2] {
        SOURCE_ROUTE | MOBILE if is_routing => room,
        SEGMENTS if is_routing => room.min(usize::from(header[4]) + 1),
        _ => 0,
    }
}

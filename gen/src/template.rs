//! A frame that is built once and patched for each packet of its shape.

use crate::pattern::mac_bits;
use crate::problem::{At, Problem, Result};
use crate::script::{Bytes, Common};
use sinckit_wire::craft::{Header, Payload};
use sinckit_wire::yaml::Path;
use sinckit_wire::{
    BuildError, Endpoints, Envelope, FieldTable, Frame, Layer, Mac, Packet, Profile, sinc,
};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::Range;

/// Sender and receiver, from the ranges that are set aside for benchmarks (RFC 2544, RFC 5180).
const IPV4: [Ipv4Addr; 2] = [Ipv4Addr::new(198, 18, 0, 1), Ipv4Addr::new(198, 19, 255, 254)];
const IPV6: [Ipv6Addr; 2] =
    [Ipv6Addr::new(0x2001, 2, 0, 0, 0, 0, 0, 1), Ipv6Addr::new(0x2001, 2, 0, 1, 0, 0, 0, 1)];
const MACS: [Mac; 2] = [Mac([2, 0, 0, 0, 0, 1]), Mac([2, 0, 0, 0xFF, 0, 1])];
const SOURCE_PORTS: u16 = 10_000;
const MOST_VLANS: usize = 8;

/// What surrounds the payloads of an entry. The sender's addresses are those of Source ID 0.
pub(crate) struct Wrapping {
    pub envelope: Envelope,
    /// In place of IP and UDP.
    pub headers: Option<Vec<Header>>,
    trailer: Vec<u8>,
}

impl Wrapping {
    pub fn new(keys: &Common<'_>, profile: &Profile, path: &Path) -> Result<Self> {
        let is_ipv6 = match keys.ip {
            None => keys.src.or(keys.dst).is_some_and(IpAddr::is_ipv6),
            Some(4) => false,
            Some(6) => true,
            Some(_) => return Err(Problem::new(&path.key("ip"), "the IP version is 4 or 6")),
        };
        let defaults = if is_ipv6 { IPV6.map(IpAddr::V6) } else { IPV4.map(IpAddr::V4) };
        let [src, dst] = [*keys.src.unwrap_or(&defaults[0]), *keys.dst.unwrap_or(&defaults[1])];
        for (key, address) in [("src", src), ("dst", dst)] {
            if address.is_ipv6() != is_ipv6 {
                let version = if is_ipv6 { 6 } else { 4 };
                let message = format!("{address} does not go with the entry's IPv{version}");
                return Err(Problem::new(&path.key(key), message));
            }
        }
        let vlans = keys.vlan.map_or(&[][..], |ids| &ids.0);
        if vlans.len() > MOST_VLANS || vlans.iter().any(|&id| id > 4095) {
            let message = format!("give at most {MOST_VLANS} VLAN IDs, each from 0 to 4095");
            return Err(Problem::new(&path.key("vlan"), message));
        }
        // A packet from the SINC port would pass for an answer.
        let dst_port = profile.sinc.udp_port;
        let src_port =
            if (50_000..50_000 + SOURCE_PORTS).contains(&dst_port) { 20_000 } else { 50_000 };
        let envelope = Envelope {
            src_mac: *keys.src_mac.unwrap_or(&MACS[0]),
            dst_mac: *keys.dst_mac.unwrap_or(&MACS[1]),
            vlans: vlans.iter().map(|&id| id as u16).collect(),
            endpoints: Endpoints { src, dst, src_port, dst_port },
        };
        Ok(Self {
            envelope,
            headers: None,
            trailer: keys.trailer.map(Bytes::to_vec).unwrap_or_default(),
        })
    }

    /// The IP and UDP headers.
    pub fn overhead(&self) -> usize {
        if self.envelope.endpoints.src.is_ipv4() { 28 } else { 48 }
    }

    pub fn template(
        &self,
        payload: Payload<'_>,
        profile: &Profile,
        table: &FieldTable,
        path: &Path,
    ) -> Result<Template> {
        let mut bytes = match (&self.headers, payload) {
            (None, Payload::Sinc(bytes) | Payload::Other(bytes)) => {
                self.envelope.build(bytes).at(path)?
            }
            (Some(headers), _) => {
                self.envelope.build_with(headers, payload, table).map_err(|error| match error {
                    BuildError::Header { index, .. } if index < headers.len() => {
                        Problem::new(&path.key("headers").index(index), error)
                    }
                    _ => Problem::new(&path.key("headers"), error),
                })?
            }
        };
        bytes.extend(&self.trailer);
        let mut template = Template::raw(bytes, profile);
        let places = |name| {
            let (field, Template { packet, bytes, .. }) = (table.get(name).ok(), &template);
            (0..).map_while(move |nth| Some(table.locate(field?, nth, packet, bytes)?.bytes()))
        };
        let place = |name| places(name).next();
        // A source is the host at the far end of any tunnel.
        let host = template.packet.layers().iter().rfind(|layer| layer.kind.is_ip());
        let of_host =
            |name| places(name).last().filter(|place| Some(place.start) > host.map(Layer::start));
        let Endpoints { src, src_port, .. } = self.envelope.endpoints;
        let (ip_field, address) = match src {
            IpAddr::V4(address) => ("ip.src", address.to_bits().into()),
            IpAddr::V6(address) => ("ipv6.src", address.to_bits()),
        };
        let by_source = [
            (place("eth.src"), mac_bits(self.envelope.src_mac)),
            (of_host(ip_field), address),
            (place("sinc.source"), 0),
            (place("sinc.index"), 0),
        ];
        let by_source =
            by_source.into_iter().filter_map(|(place, base)| Some((place?, base))).collect();
        let port = of_host("udp.srcport").map(|place| (place, src_port));
        let copy =
            place("sinc.copy.reserved").zip(place("sinc.offset").and(place("sinc.reserved")));
        let copy = copy.map(|(copy, header)| (header.start, copy.start));
        let (seq, data) = (place("sinc.seq"), place("sinc.data").unwrap_or_default());
        template = Template { by_source, port, copy, seq, data, is_raw: false, ..template };
        Ok(template)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub bytes: Vec<u8>,
    pub packet: Packet,
    /// The SINC data.
    pub data: Range<usize>,
    /// Given byte for byte, checksums too.
    pub is_raw: bool,
    /// Fields that hold a base plus the Source ID.
    by_source: Vec<(Range<usize>, u128)>,
    port: Option<(Range<usize>, u16)>,
    seq: Option<Range<usize>>,
    /// Where the SINC header starts, and where a tunnel's copy of it does.
    copy: Option<(usize, usize)>,
}

impl Template {
    pub fn raw(bytes: Vec<u8>, profile: &Profile) -> Self {
        let packet = Packet::walk(&Frame::ethernet(0, &bytes), profile);
        Self {
            bytes,
            packet,
            data: 0..0,
            is_raw: true,
            by_source: Vec::new(),
            port: None,
            seq: None,
            copy: None,
        }
    }

    #[inline]
    pub fn refresh_copy(&self, frame: &mut [u8]) {
        if let Some((header, copy)) = self.copy {
            frame.copy_within(header..header + sinc::HEADER_LEN, copy);
        }
    }

    #[inline]
    pub fn stamp(&self, frame: &mut Vec<u8>, source: u16, seq: u32) {
        frame.clear();
        frame.extend_from_slice(&self.bytes);
        for (place, base) in &self.by_source {
            put(&mut frame[place.clone()], base.wrapping_add(source.into()));
        }
        if let Some((place, base)) = &self.port {
            put(&mut frame[place.clone()], (base + source % SOURCE_PORTS).into());
        }
        if let Some(place) = &self.seq {
            put(&mut frame[place.clone()], seq.into());
        }
    }
}

/// With the common lengths spelled out, a copy is a store rather than a call.
#[inline(always)]
fn put(field: &mut [u8], value: u128) {
    let bytes = value.to_be_bytes();
    match field.len() {
        2 => field.copy_from_slice(&bytes[14..]),
        4 => field.copy_from_slice(&bytes[12..]),
        6 => field.copy_from_slice(&bytes[10..]),
        len => field.copy_from_slice(&bytes[16 - len..]),
    }
}

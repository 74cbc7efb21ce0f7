//! A frame that is built once and patched for each packet of its shape.

use crate::pattern::mac_bits;
use crate::wrapping::{Route, SOURCE_PORTS, Wrapping};
use sinckit_wire::{Endpoints, Frame, Layer, Packet, Profile, sinc};
use std::net::IpAddr;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub bytes: Vec<u8>,
    pub packet: Packet,
    /// The SINC data.
    pub data: Range<usize>,
    /// Where `corrupt` strikes unless it is given a field.
    pub payload: Range<usize>,
    /// Given byte for byte, checksums too.
    pub is_raw: bool,
    /// Fields that hold a base plus the Source ID.
    by_source: Vec<(Range<usize>, u128)>,
    ports: Vec<(Range<usize>, u16)>,
    /// Fields that hold the SeqNum, or as much of it as fits.
    by_seq: Vec<Range<usize>>,
    /// Where the SINC header starts, and where a tunnel's copy of it does.
    copy: Option<(usize, usize)>,
}

impl Template {
    pub fn raw(bytes: Vec<u8>, profile: &Profile) -> Self {
        let packet = Packet::walk(&Frame::ethernet(0, &bytes), profile);
        let of_udp = packet.udp().map(|udp| udp.payload()..udp.end());
        Self {
            payload: of_udp.filter(|payload| !payload.is_empty()).unwrap_or(0..bytes.len()),
            bytes,
            packet,
            data: 0..0,
            is_raw: true,
            by_source: Vec::new(),
            ports: Vec::new(),
            by_seq: Vec::new(),
            copy: None,
        }
    }

    /// `bytes` are a frame that `wrapping` built.
    pub fn new(bytes: Vec<u8>, wrapping: &Wrapping<'_>) -> Self {
        let Wrapping { profile, table, .. } = wrapping;
        let template = Self::raw(bytes, profile);
        let Self { packet, bytes, .. } = &template;
        let places = |name| {
            let field = table.get(name).ok();
            (0..).map_while(move |nth| Some(table.locate(field?, nth, packet, bytes)?.bytes()))
        };
        let place = |name| places(name).next();
        // A source is the host at the far end of any tunnel.
        let host = packet.layers().iter().rfind(|layer| layer.kind.is_ip());
        let of_host =
            |name| places(name).last().filter(|place| Some(place.start) > host.map(Layer::start));
        let Endpoints { src, src_port, .. } = wrapping.envelope.endpoints;
        let (ip_field, address) = match src {
            IpAddr::V4(address) => ("ip.src", address.to_bits().into()),
            IpAddr::V6(address) => ("ipv6.src", address.to_bits()),
        };
        // A carrier's and a tunnel's headers follow the flow. Listed ones are left to `fields`.
        let (macs, ports, psn, payload): (Vec<_>, Vec<_>, _, _) = match wrapping.route {
            Route::Carried(..) => (
                places("eth.src").collect(),
                places("udp.srcport").collect(),
                place("infiniband.bth.psn"),
                packet.sinc().filter(|_| packet.udp().is_none()).map(|at| at.start()..at.end()),
            ),
            Route::Listed(_) => (
                Vec::from_iter(place("eth.src")),
                Vec::from_iter(of_host("udp.srcport")),
                None,
                None,
            ),
        };
        let mac = mac_bits(wrapping.envelope.src_mac);
        let by_source = (macs.into_iter().map(|place| (Some(place), mac)))
            .chain([
                (of_host(ip_field), address),
                (place("sinc.source"), 0),
                (place("sinc.index"), 0),
            ])
            .filter_map(|(place, base)| Some((place?, base)));
        let copy =
            place("sinc.copy.reserved").zip(place("sinc.offset").and(place("sinc.reserved")));
        Self {
            by_source: by_source.collect(),
            ports: ports.into_iter().map(|place| (place, src_port)).collect(),
            by_seq: place("sinc.seq").into_iter().chain(psn).collect(),
            copy: copy.map(|(copy, header)| (header.start, copy.start)),
            data: place("sinc.data").unwrap_or_default(),
            payload: payload.filter(|found| !found.is_empty()).unwrap_or(template.payload.clone()),
            is_raw: false,
            ..template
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
        for (place, base) in &self.ports {
            put(&mut frame[place.clone()], (base + source % SOURCE_PORTS).into());
        }
        for place in &self.by_seq {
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

//! A TCP or UDP packet without INT, and how a source adds it.

use super::super::inner::header;
use super::{COMPLEMENT, Metadata, Spot, WORD};
use crate::header::int::{self, Format, md, tail, v1, v05};
use crate::header::int_shim::{self as shim, SHIM_LEN, transport, transport_v1};
use crate::header::ip::{TCP, UDP};
use crate::header::{tcp::tcp, udp::udp};
use crate::{
    Cause, Endpoints, IntMode, IntSetup, IntSignal, IntVersion, LayerKind, Packet, Profile,
    SpliceError, Within,
};
use std::net::IpAddr;
use std::ops::Range;

/// Those of a UDP header that a source adds.
const FLOW_PORTS: Range<u32> = 0xC000..0x1_0000;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment {
    /// With TCP's ports too.
    pub ends: Endpoints,
    pub protocol: u8,
    pub dscp: u8,
    /// The indices of the layers.
    ip: usize,
    transport: usize,
}

impl Segment {
    /// `None` also for a fragment, for an impossible length, and behind AH, which INT would break.
    pub fn find(packet: &Packet, bytes: &[u8]) -> Option<Self> {
        let ((protocol, start), ip) = (packet.transport?, usize::from(packet.ip?));
        let is_own = |layer: &crate::Layer| {
            layer.start() == start && matches!(layer.kind, LayerKind::Udp | LayerKind::Tcp)
        };
        let transport = packet.layers.iter().position(is_own)?;
        let is_damaged = packet
            .stop
            .is_some_and(|stop| stop.offset <= start && matches!(stop.cause, Cause::Length { .. }));
        let has_int = packet.own_layers().iter().any(|layer| layer.kind.is_int());
        let ends = Endpoints {
            src_port: udp::SRC_PORT.u16(&bytes[start..]),
            dst_port: udp::DST_PORT.u16(&bytes[start..]),
            ..packet.endpoints(bytes)?
        };
        let dscp = Spot::of_dscp(&packet.layers[ip]).get(bytes) as u8;
        (!is_damaged && !has_int).then_some(Self { ends, protocol, dscp, ip, transport })
    }

    /// Clears the DSCP if it would signal INT.
    pub fn clear_signal(&self, packet: &Packet, bytes: &mut [u8], profile: &Profile) {
        let (int, spot) = (&profile.int, Spot::of_dscp(&packet.layers[self.ip]));
        let other = if int.has_dscp(0) { int.dscp_mask } else { 0 };
        if int.has_dscp(self.dscp) {
            let value = self.dscp & !int.dscp_mask | other;
            packet.front(self.transport + 1).edit(bytes, |bytes| spot.set(bytes, value));
        }
    }

    /// The bytes that a source adds without its own block, and those of the block.
    pub fn growth(&self, setup: &IntSetup, profile: &Profile) -> (usize, usize) {
        let (front, back) = self.headers(setup, profile, false);
        (front.len() + back.len() + source_only(setup, profile), WORD * hop_words(setup))
    }

    /// Adds INT, with `own` as its first hop, or else, in MD, with M set. `by_complement` is as in
    /// [`Carried::push`](super::Carried::push).
    pub fn add_int(
        &self,
        packet: &Packet,
        bytes: &mut Vec<u8>,
        (setup, profile): (&IntSetup, &Profile),
        own: Option<&Metadata>,
        by_complement: bool,
    ) -> Result<(), SpliceError> {
        let own = own.filter(|_| hop_words(setup) > 0);
        let (mut added, back) = self.headers(setup, profile, own.is_some());
        let has_complement = own.is_some() && setup.instructions & COMPLEMENT != 0;
        if let Some(own) = own {
            added.extend(own.block(format(setup), setup.instructions, hop_words(setup)));
        }
        let at = added.len() - if has_complement { WORD } else { 0 };
        added.splice(at..at, vec![0; source_only(setup, profile)]);
        let stack_len = added.len();
        added.extend(back);

        let (ip, host) = (&packet.layers[self.ip], &packet.layers[self.transport]);
        let mut front = packet.front(self.transport + 1);
        if self.gets_udp(setup, profile) {
            let len = host.end() - host.start() + added.len();
            udp::LENGTH.set(&mut added, len as u64);
            let protocol = Spot::of_protocol(&packet.layers, self.transport);
            let (within, range) = (Within::Payload(self.ip), host.start()..host.start());
            return front.splice(bytes, within, range, &added, |bytes| {
                protocol.into_iter().for_each(|spot| spot.set(bytes, UDP));
            });
        }
        let int = &profile.int;
        let dscp = self.dscp & !int.dscp_mask | int.dscp & int.dscp_mask;
        let signal = match setup.signal {
            IntSignal::Dscp => Some((Spot::of_dscp(ip), u16::from(dscp))),
            IntSignal::Probe => None,
            _ => Some((Spot(host.start(), udp::DST_PORT), int.udp_port)),
        };
        let is_early = self.protocol == TCP && int.before_tcp_options;
        let at = if is_early { host.start() + tcp::LEN } else { host.payload() };
        let checksum = Spot::of_checksum(host).map(|spot| (spot, spot.get(bytes)));
        front.splice(bytes, Within::Payload(self.transport), at..at, &added, |bytes| {
            signal.into_iter().for_each(|(spot, value)| spot.set(bytes, value));
        })?;
        if let Some((spot, old)) = checksum.filter(|_| has_complement && by_complement) {
            spot.restore_by_complement(bytes, old, at + stack_len);
        }
        Ok(())
    }

    /// An answer from the SINC port would still pass for SINC with another destination port.
    fn gets_udp(&self, setup: &IntSetup, profile: &Profile) -> bool {
        let keeps_meaning = profile.is_sinc_udp(self.ends.src_port, profile.int.udp_port);
        setup.signal == IntSignal::Udp
            || setup.signal == IntSignal::Port && (self.protocol != UDP || keeps_meaning)
    }

    /// What comes before the stack, and what behind it.
    fn headers(&self, setup: &IntSetup, profile: &Profile, pushes: bool) -> (Vec<u8>, Vec<u8>) {
        let (format, int) = (format(setup), &profile.int);
        let (words, pushed) = (hop_words(setup) as u64, u64::from(pushes));
        let (hops, skipped) = (u64::from(setup.hops), u64::from(!pushes && words > 0));
        let mut fields = match format {
            Format::Mx => vec![(md::VERSION, 2)],
            Format::Md => vec![(md::VERSION, 2), (md::M, skipped)],
            Format::V1 => vec![(v1::VERSION, 1), (v1::M, skipped)],
            Format::V05 => {
                vec![(v05::COUNT, words), (v05::MOST_HOPS, hops), (v05::TOTAL_HOPS, pushed)]
            }
        };
        fields.push((int::BITMAP, setup.instructions.into()));
        if matches!(format, Format::Md | Format::V1) {
            fields.extend([(md::HOP_ML, words), (md::REMAINING, hops.saturating_sub(pushed))]);
        }
        if !format.is_old() {
            let domain = (md::DOMAIN, setup.domain.into());
            let asked = (md::DS_INSTRUCTION, setup.ds_instruction.into());
            fields.extend([(md::D, setup.clone.into()), domain, asked]);
        }
        let dscp = if setup.signal == IntSignal::Dscp { self.dscp.into() } else { 0 };
        let (protocol, port) = (self.protocol.into(), self.ends.dst_port.into());
        let of_tail = [(tail::PROTOCOL, protocol), (tail::PORT, port), (tail::DSCP, dscp)];
        let back = if format == Format::V05 { header(tail::LEN, &of_tail) } else { Vec::new() };
        let counted = format.len() + source_only(setup, profile) + back.len();
        let length = (counted / WORD) as u64 + pushed * words;
        let gets_udp = self.gets_udp(setup, profile);
        let of_shim = if format.is_old() {
            let dscp = (transport_v1::DSCP, if format == Format::V1 { dscp } else { 0 });
            vec![(transport_v1::TYPE, shim::MD), (transport_v1::LENGTH, length + 1), dscp]
        } else {
            let kind = if format == Format::Mx { shim::MX } else { shim::MD };
            let (npt, saved) = match setup.signal {
                _ if gets_udp => (2, (transport::PROTOCOL, protocol)),
                IntSignal::Port => (1, (transport::PORT, port)),
                _ => (0, (transport::DSCP, dscp)),
            };
            vec![(transport::TYPE, kind), (transport::NPT, npt), (transport::LENGTH, length), saved]
        };
        let mut front = match int.probe_marker.filter(|_| setup.signal == IntSignal::Probe) {
            Some(marker) => marker.to_be_bytes().into(),
            None if gets_udp => {
                let src = (udp::SRC_PORT, self.flow_port(profile).into());
                header(udp::LEN, &[src, (udp::DST_PORT, int.udp_port.into())])
            }
            None => Vec::new(),
        };
        front.extend(header(SHIM_LEN, &of_shim));
        front.extend(header(format.len(), &fields));
        (front, back)
    }

    /// The same for every packet of the flow.
    fn flow_port(&self, profile: &Profile) -> u16 {
        let mut hash = crc32fast::Hasher::new();
        for address in [self.ends.src, self.ends.dst] {
            match address {
                IpAddr::V4(address) => hash.update(&address.octets()),
                IpAddr::V6(address) => hash.update(&address.octets()),
            }
        }
        [self.ends.src_port, self.ends.dst_port, self.protocol.into()]
            .iter()
            .for_each(|part| hash.update(&part.to_be_bytes()));
        let port = (FLOW_PORTS.start + hash.finalize() % FLOW_PORTS.len() as u32) as u16;
        port ^ u16::from(profile.is_sinc_udp(port, profile.int.udp_port))
    }
}

fn format(setup: &IntSetup) -> Format {
    match (setup.version, setup.mode) {
        (IntVersion::V2_1, IntMode::Mx) => Format::Mx,
        (IntVersion::V2_1, _) => Format::Md,
        (IntVersion::V1_0, _) => Format::V1,
        (IntVersion::V0_5, _) => Format::V05,
    }
}

fn hop_words(setup: &IntSetup) -> usize {
    if setup.mode == IntMode::Mx { 0 } else { format(setup).words(setup.instructions) }
}

/// In bytes.
fn source_only(setup: &IntSetup, profile: &Profile) -> usize {
    let domain = profile.int.domains.get(&setup.domain);
    WORD * domain.map_or(0, |known| known.source_only_words(setup.ds_instruction))
}

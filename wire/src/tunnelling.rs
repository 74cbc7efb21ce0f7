//! Puts a host's packet into a tunnel, and takes it out again.

use crate::header::ethernet::{self, BRIDGED, IPV4, IPV6};
use crate::header::ip::{self, ipv4, ipv6};
use crate::header::{geneve, lisp, mpls, nsh, udp::udp, vxlan};
use crate::sinc::HEADER_LEN;
use crate::{Bits, Frame, Layer, LayerKind, Packet, Profile, TunnelKind, TunnelSetup};
use std::net::IpAddr;

const HOPS: u64 = 64;
/// What RFC 8300 gives a new service path.
const NSH_HOPS: u64 = 63;
const NSH_INDEX: u64 = 255;
const FIRST_DYNAMIC_PORT: u16 = 0xC000;
const ETHER_TYPE_LEN: usize = 2;

impl Packet {
    /// Writes this frame into `out` as the ingress proxy sends it, or with `going_back` the egress
    /// proxy. The Ethernet header and the VLAN tags stay in front.
    ///
    /// It gives the walk of `out`, or `None` unless the frame is Ethernet, has a whole IP packet
    /// with a whole SINC header and no tunnel, and leaves room in the outer length fields.
    pub fn encapsulate(
        &self,
        frame: &Frame<'_>,
        profile: &Profile,
        tunnel: &TunnelSetup,
        going_back: bool,
        out: &mut Vec<u8>,
    ) -> Option<Self> {
        let (ip, link) = (self.ip()?, self.link_before_type(frame.bytes)?);
        let copy = self.message(frame.bytes)?.bytes.get(..HEADER_LEN)?;
        ip.whole(frame.bytes).filter(|_| self.tunnel_kind().is_none())?;
        let (inner, inner_type) = match tunnel.kind {
            TunnelKind::GeneveEthernet => (&frame.bytes[..ip.end()], BRIDGED),
            _ => (ip.bytes(frame.bytes), ether_type_of(ip)),
        };
        out.clear();
        out.extend_from_slice(link);
        let mut headers = Headers { out, profile, tunnel, going_back };
        let ip_start = headers.outer(self.flow_port(frame.bytes));
        headers.shims(copy, inner_type);
        out.extend_from_slice(inner);
        if let Some(start) = ip_start {
            set_lengths(&mut out[start..], tunnel.ingress)?;
        }
        let packet = Self::walk(&frame.with_bytes(out), profile);
        if ip_start.is_some() {
            packet.mend_udp_checksum(out);
            packet.mend_ip_checksum(out);
        }
        Some(packet)
    }

    /// Writes the host's frame into `out`, with the header that the host sent. `None` unless the
    /// frame is Ethernet, and has a whole IP packet in a [`TunnelKind`].
    pub fn decapsulate(&self, bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let (kind, link) = (self.tunnel_kind()?, self.link_before_type(bytes)?);
        let index = self.ip_before(self.sinc?.into())?;
        let (ip, around) = (&self.layers[index], &self.layers[..index]);
        let inner = ip.whole(bytes)?;
        out.clear();
        if kind == TunnelKind::GeneveEthernet {
            let own = around.iter().rfind(|layer| layer.kind == LayerKind::Ethernet)?;
            out.extend_from_slice(&bytes[own.start()..ip.start()]);
        } else {
            out.extend_from_slice(link);
            out.extend(ether_type_of(ip).to_be_bytes());
        }
        out.extend_from_slice(inner);
        Some(())
    }

    /// The MACs and the VLAN tags.
    fn link_before_type<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (first, rest) = self.layers.split_first()?;
        let last = rest.iter().take_while(|layer| layer.kind.is_vlan()).last().unwrap_or(first);
        (first.kind == LayerKind::Ethernet).then(|| &bytes[..last.payload() - ETHER_TYPE_LEN])
    }

    /// The outer source port, which keeps each flow on one path through the fabric.
    fn flow_port(&self, bytes: &[u8]) -> u16 {
        let mut hash = crc32fast::Hasher::new();
        if let Some(ends) = self.endpoints(bytes) {
            for (address, port) in [(ends.src, ends.src_port), (ends.dst, ends.dst_port)] {
                hash.update(&sixteen_octets(address));
                hash.update(&port.to_be_bytes());
            }
        }
        FIRST_DYNAMIC_PORT | hash.finalize() as u16
    }
}

fn ether_type_of(ip: &Layer) -> u16 {
    if ip.kind == LayerKind::Ipv4 { IPV4 } else { IPV6 }
}

/// An IPv4 address is in the last four.
fn sixteen_octets(address: IpAddr) -> [u8; 16] {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => address.octets(),
    }
}

fn set_lengths(packet: &mut [u8], address: IpAddr) -> Option<()> {
    let (field, counted, ip_len) = match address {
        IpAddr::V4(_) => (ipv4::TOTAL_LEN, packet.len(), ipv4::LEN),
        IpAddr::V6(_) => (ipv6::PAYLOAD_LEN, packet.len() - ipv6::LEN, ipv6::LEN),
    };
    field.set(packet, u16::try_from(counted).ok()?.into());
    let datagram = &mut packet[ip_len..];
    udp::LENGTH.set(datagram, datagram.len() as u64);
    Some(())
}

/// The tunnel's headers, as they are written from the outside in.
struct Headers<'a> {
    out: &'a mut Vec<u8>,
    profile: &'a Profile,
    tunnel: &'a TunnelSetup,
    going_back: bool,
}

impl Headers<'_> {
    fn add(&mut self, len: usize, fields: &[(Bits, u64)]) -> &mut [u8] {
        let start = self.out.len();
        self.out.resize(start + len, 0);
        let header = &mut self.out[start..];
        fields.iter().for_each(|&(bits, value)| bits.set(header, value));
        header
    }

    /// The EtherType and, if the tunnel has them, IP and UDP. It gives where IP starts.
    fn outer(&mut self, src_port: u16) -> Option<usize> {
        let TunnelSetup { kind, ingress, egress, .. } = *self.tunnel;
        let ip_type = if ingress.is_ipv4() { IPV4 } else { IPV6 };
        let (ether_type, port) = match kind {
            TunnelKind::NshEthernet => (ethernet::NSH, None),
            TunnelKind::Mpls => (ethernet::MPLS, None),
            TunnelKind::Nsh => (ip_type, Some(vxlan::GPE_PORT)),
            TunnelKind::Geneve | TunnelKind::GeneveEthernet => (ip_type, Some(geneve::PORT)),
            TunnelKind::Lisp => (ip_type, Some(lisp::PORT)),
        };
        self.out.extend(ether_type.to_be_bytes());
        let (start, port) = (self.out.len(), port?);
        let addresses = if self.going_back { [egress, ingress] } else { [ingress, egress] };
        let (header, places) = if ip_type == IPV4 {
            let fields = [
                (ipv4::VERSION, 4),
                (ipv4::HEADER_WORDS, ipv4::LEN as u64 / 4),
                (ipv4::DONT_FRAGMENT, 1),
                (ipv4::TTL, HOPS),
                (ipv4::PROTOCOL, ip::UDP.into()),
            ];
            (self.add(ipv4::LEN, &fields), [ipv4::SRC, ipv4::DST])
        } else {
            let fields =
                [(ipv6::VERSION, 6), (ipv6::NEXT_HEADER, ip::UDP.into()), (ipv6::HOP_LIMIT, HOPS)];
            (self.add(ipv6::LEN, &fields), [ipv6::SRC, ipv6::DST])
        };
        for (place, address) in places.map(Bits::bytes).into_iter().zip(addresses) {
            let skipped = 16 - place.len();
            header[place].copy_from_slice(&sixteen_octets(address)[skipped..]);
        }
        self.add(udp::LEN, &[(udp::SRC_PORT, src_port.into()), (udp::DST_PORT, port.into())]);
        Some(start)
    }

    /// All from there to the inner packet.
    fn shims(&mut self, copy: &[u8], inner_type: u16) {
        let (ours, vni) = (&self.profile.sinc, u64::from(self.tunnel.vni));
        let going_back = self.going_back;
        let code =
            |onward, back: Option<u32>| u64::from(back.filter(|_| going_back).unwrap_or(onward));
        let spi = code(ours.nsh_spi, ours.way_back.nsh_spi);
        match self.tunnel.kind {
            TunnelKind::Nsh => {
                use vxlan::gpe::{FLAGS, LEN, NEXT, VNI};
                let (flags, next) = (vxlan::HAS_VNI_AND_PROTOCOL, next_protocol(ethernet::NSH));
                self.add(LEN, &[(FLAGS, flags), (NEXT, next), (VNI, vni)]);
                self.nsh(spi, inner_type);
            }
            TunnelKind::NshEthernet => self.nsh(spi, inner_type),
            TunnelKind::Mpls => {
                use mpls::label::{BOTTOM, LABEL, LEN, TTL};
                for &label in &self.tunnel.labels {
                    self.add(LEN, &[(LABEL, label.into()), (TTL, HOPS)]);
                }
                let label = code(ours.mpls_label, ours.way_back.mpls_label);
                self.add(LEN, &[(LABEL, label), (BOTTOM, 1), (TTL, HOPS)]);
            }
            TunnelKind::Geneve | TunnelKind::GeneveEthernet => {
                use geneve::base::{LEN, OPTION_WORDS, PROTOCOL, VNI};
                use geneve::option::{self, CLASS, TYPE, WORDS};
                let words = (option::LEN + HEADER_LEN) as u64 / 4;
                let flags = if ours.geneve_type & geneve::CRITICAL_TYPE == 0 {
                    0
                } else {
                    geneve::HAS_CRITICAL
                };
                self.add(
                    LEN,
                    &[
                        (OPTION_WORDS, words),
                        (geneve::base::FLAGS, flags),
                        (PROTOCOL, inner_type.into()),
                        (VNI, vni),
                    ],
                );
                let (class, kind) = (ours.geneve_class.into(), ours.geneve_type.into());
                self.add(option::LEN, &[(CLASS, class), (TYPE, kind), (WORDS, words - 1)]);
            }
            TunnelKind::Lisp => {
                use lisp::lisp::{HAS_INSTANCE, INSTANCE, LEN};
                self.add(LEN, &[(HAS_INSTANCE, 1), (INSTANCE, vni)]);
                return;
            }
        }
        self.out.extend_from_slice(copy);
    }

    fn nsh(&mut self, spi: u64, inner_type: u16) {
        use nsh::base::{INDEX, LEN, MD_TYPE, NEXT, SPI, TTL, WORDS};
        let fields = [
            (TTL, NSH_HOPS),
            (WORDS, (LEN + HEADER_LEN) as u64 / 4),
            (MD_TYPE, 1),
            (NEXT, next_protocol(inner_type)),
            (SPI, spi),
            (INDEX, NSH_INDEX),
        ];
        self.add(LEN, &fields);
    }
}

fn next_protocol(ether_type: u16) -> u64 {
    vxlan::PROTOCOLS.iter().position(|&known| known == ether_type).map_or(0, |at| at as u64 + 1)
}

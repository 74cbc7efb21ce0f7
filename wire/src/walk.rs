//! One pass through a frame, which finds where each layer lies.

use crate::field::{ipv4, ipv6, udp};
use crate::{Endpoints, Frame, LinkType, Profile, sinc};
use etherparse::{
    EtherType, Ethernet2Header, IpNumber, Ipv4Header, Ipv6Header, SingleVlanHeader, UdpHeader,
};
use std::fmt;
use std::net::IpAddr;

const MAX_LAYERS: usize = 16;
const VXLAN_PORT: u16 = 4789;
/// RoCEv2, VXLAN-GPE, Geneve and LISP, whose source port is a hash and can be any.
const TUNNEL_PORTS: [u16; 4] = [4791, 4790, 6081, 4341];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerKind {
    #[default]
    Ethernet,
    LinuxCooked,
    Vlan,
    Ipv4,
    Ipv6,
    Ipv6Extension,
    Udp,
    Sinc,
}

impl fmt::Display for LayerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ethernet => "Ethernet header",
            Self::LinuxCooked => "Linux cooked header",
            Self::Vlan => "VLAN tag",
            Self::Ipv4 => "IPv4 header",
            Self::Ipv6 => "IPv6 header",
            Self::Ipv6Extension => "IPv6 extension header",
            Self::Udp => "UDP header",
            Self::Sinc => "SINC header",
        })
    }
}

/// Offsets from the start of the frame. The header was captured, unless it is SINC's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layer {
    pub kind: LayerKind,
    start: u32,
    payload: u32,
    end: u32,
}

impl Layer {
    #[inline]
    pub fn start(&self) -> usize {
        self.start as usize
    }

    /// Where the header ends.
    #[inline]
    pub fn payload(&self) -> usize {
        self.payload as usize
    }

    /// Where the payload ended on the wire, which can be past what was captured.
    #[inline]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    /// What was captured of the header and its payload.
    #[inline]
    pub fn bytes<'a>(&self, frame: &'a [u8]) -> &'a [u8] {
        &frame[self.start()..self.end().min(frame.len())]
    }
}

/// The first thing that was wrong with a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub layer: LayerKind,
    pub offset: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The header was whole on the wire, but the capture kept too little.
    Cut {
        needed: usize,
        captured: usize,
    },
    /// The header was not whole on the wire.
    Short {
        needed: usize,
        present: usize,
    },
    /// A length field is impossible. The walk goes on with the bytes that are present.
    Length {
        declared: usize,
        present: usize,
    },
    Version(u8),
    TooDeep,
    UnknownLink(LinkType),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !matches!(self.cause, Cause::UnknownLink(_)) {
            write!(f, "the {} at byte {} ", self.layer, self.offset)?;
        }
        match self.cause {
            Cause::Cut { needed, captured } => {
                write!(f, "needs {needed} bytes, the capture kept {captured}")
            }
            Cause::Short { needed, present } => {
                write!(f, "needs {needed} bytes, the packet has {present}")
            }
            Cause::Length { declared, present } => {
                write!(f, "gives a length of {declared} bytes, the packet has {present}")
            }
            Cause::Version(version) => write!(f, "has version {version}"),
            Cause::TooDeep => write!(f, "lies behind more than {MAX_LAYERS} headers"),
            Cause::UnknownLink(link) => write!(f, "link type {} is not one we read", link.0),
        }
    }
}

/// The layers of one frame. Its methods take the bytes that it was walked from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    layers: [Layer; MAX_LAYERS],
    count: u8,
    ip: Option<u8>,
    udp: Option<u8>,
    sinc: Option<u8>,
    /// What the link header and its tags announce.
    pub ether_type: u16,
    /// What the IP header and its extensions announce, and the offset at which that starts.
    pub transport: Option<(u8, usize)>,
    /// The IP packet is a piece of a larger one, so nothing inside it is walked.
    pub fragment: bool,
    /// An IPv6 routing header has hops left, so the destination is not the final one.
    pub rerouted: bool,
    pub stop: Option<Stop>,
}

impl Packet {
    #[inline]
    pub fn walk(frame: &Frame<'_>, profile: &Profile) -> Self {
        let mut packet = Self::default();
        let end = frame.bytes.len().max(frame.wire_len as usize);
        let mut walk = Walk { packet: &mut packet, bytes: frame.bytes, at: 0, end };
        if let Err(stop) = walk.link(frame.link, profile) {
            packet.stop.get_or_insert(stop);
        }
        packet
    }

    /// In wire order.
    #[inline]
    pub fn layers(&self) -> &[Layer] {
        &self.layers[..self.count.into()]
    }

    #[inline]
    pub fn ip(&self) -> Option<&Layer> {
        self.layer(self.ip)
    }

    #[inline]
    pub fn udp(&self) -> Option<&Layer> {
        self.layer(self.udp)
    }

    /// Where the profile says that SINC lies, even if too few bytes are there for a header.
    #[inline]
    pub fn sinc(&self) -> Option<&Layer> {
        self.layer(self.sinc)
    }

    /// The SINC header, gap and data.
    #[inline]
    pub fn message<'a>(&self, bytes: &'a [u8]) -> Option<sinc::Message<'a>> {
        self.sinc().map(|layer| sinc::Message::new(layer.bytes(bytes), layer.end() - layer.start()))
    }

    /// The ports are 0 unless the packet is UDP.
    #[inline]
    pub fn endpoints(&self, bytes: &[u8]) -> Option<Endpoints> {
        let ip = self.ip()?;
        let header = &bytes[ip.start()..];
        let (src, dst) = match ip.kind {
            LayerKind::Ipv4 => {
                let address = |bits: crate::Bits| IpAddr::from(bits.array::<4>(header));
                (address(ipv4::SRC), address(ipv4::DST))
            }
            _ => {
                let address = |bits: crate::Bits| IpAddr::from(bits.array::<16>(header));
                (address(ipv6::SRC), address(ipv6::DST))
            }
        };
        let (src_port, dst_port) = self.udp().map_or((0, 0), |layer| {
            let header = &bytes[layer.start()..];
            (udp::SRC_PORT.get(header) as u16, udp::DST_PORT.get(header) as u16)
        });
        Some(Endpoints { src, dst, src_port, dst_port })
    }

    /// The TTL or the hop limit.
    pub fn hops_left(&self, bytes: &[u8]) -> Option<u8> {
        let ip = self.ip()?;
        let bits = if ip.kind == LayerKind::Ipv4 { ipv4::TTL } else { ipv6::HOP_LIMIT };
        Some(bits.get(&bytes[ip.start()..]) as u8)
    }

    #[inline]
    fn layer(&self, index: Option<u8>) -> Option<&Layer> {
        index.map(|index| &self.layers[usize::from(index)])
    }

    /// Follows a change in the length of the SINC message that ended at `old_end`.
    pub(crate) fn move_ends(&mut self, old_end: usize, new_end: usize) {
        for layer in &mut self.layers[..self.count.into()] {
            layer.end = (layer.end() - old_end + new_end) as u32;
            if layer.kind == LayerKind::Sinc {
                layer.payload = layer.end.min(layer.start + sinc::HEADER_LEN as u32);
            }
        }
    }
}

struct Walk<'p, 'a> {
    packet: &'p mut Packet,
    bytes: &'a [u8],
    at: usize,
    /// Where the enclosing layer ended on the wire.
    end: usize,
}

impl<'a> Walk<'_, 'a> {
    #[inline]
    fn link(&mut self, link: LinkType, profile: &Profile) -> Result<(), Stop> {
        let mut ether_type = match link {
            LinkType::ETHERNET => self.typed(LayerKind::Ethernet, Ethernet2Header::LEN, 12)?,
            LinkType::LINUX_COOKED => self.typed(LayerKind::LinuxCooked, 16, 14)?,
            LinkType::LINUX_COOKED_V2 => self.typed(LayerKind::LinuxCooked, 20, 0)?,
            LinkType::RAW_IP | LinkType::IPV4 | LinkType::IPV6 => {
                match ipv4::VERSION.get(self.header(LayerKind::Ipv4, 1)?) {
                    6 => EtherType::IPV6,
                    _ => EtherType::IPV4,
                }
            }
            other => return Err(self.stop(LayerKind::Ethernet, Cause::UnknownLink(other))),
        };
        while let EtherType::VLAN_TAGGED_FRAME
        | EtherType::PROVIDER_BRIDGING
        | EtherType::VLAN_DOUBLE_TAGGED_FRAME = ether_type
        {
            ether_type = self.typed(LayerKind::Vlan, SingleVlanHeader::LEN, 2)?;
        }
        self.packet.ether_type = ether_type.0;
        let protocol = match ether_type {
            EtherType::IPV4 => self.ipv4()?,
            EtherType::IPV6 => self.ipv6()?,
            _ => return Ok(()),
        };
        self.packet.transport = Some((protocol.0, self.at));
        if protocol == IpNumber::UDP && !self.packet.fragment {
            self.udp(profile)?;
        }
        Ok(())
    }

    /// A header of fixed length with an EtherType in it.
    #[inline]
    fn typed(&mut self, kind: LayerKind, len: usize, type_at: usize) -> Result<EtherType, Stop> {
        let header = self.header(kind, len)?;
        self.push(kind, len)?;
        Ok(EtherType(u16::from_be_bytes([header[type_at], header[type_at + 1]])))
    }

    #[inline]
    fn ipv4(&mut self) -> Result<IpNumber, Stop> {
        let kind = LayerKind::Ipv4;
        let header = self.header(kind, Ipv4Header::MIN_LEN)?;
        self.version(kind, header, 4)?;
        let len = 4 * ipv4::HEADER_WORDS.get(header) as usize;
        if len < Ipv4Header::MIN_LEN {
            return Err(self.stop(kind, Cause::Short { needed: Ipv4Header::MIN_LEN, present: len }));
        }
        self.header(kind, len)?;
        self.limit(kind, ipv4::LEN.get(header) as usize, len);
        self.packet.fragment =
            ipv4::MORE_FRAGMENTS.get(header) != 0 || ipv4::FRAGMENT_OFFSET.get(header) != 0;
        self.packet.ip = Some(self.push(kind, len)?);
        Ok(IpNumber(ipv4::PROTOCOL.get(header) as u8))
    }

    fn ipv6(&mut self) -> Result<IpNumber, Stop> {
        let header = self.header(LayerKind::Ipv6, Ipv6Header::LEN)?;
        self.version(LayerKind::Ipv6, header, 6)?;
        let len = Ipv6Header::LEN + ipv6::PAYLOAD_LEN.get(header) as usize;
        self.limit(LayerKind::Ipv6, len, Ipv6Header::LEN);
        self.packet.ip = Some(self.push(LayerKind::Ipv6, Ipv6Header::LEN)?);
        let mut next = IpNumber(ipv6::NEXT_HEADER.get(header) as u8);
        while !self.packet.fragment
            && let IpNumber::IPV6_HEADER_HOP_BY_HOP
            | IpNumber::IPV6_ROUTE_HEADER
            | IpNumber::IPV6_FRAGMENTATION_HEADER
            | IpNumber::IPV6_DESTINATION_OPTIONS = next
        {
            let kind = LayerKind::Ipv6Extension;
            let header = self.header(kind, 8)?;
            self.packet.fragment = next == IpNumber::IPV6_FRAGMENTATION_HEADER;
            self.packet.rerouted |= next == IpNumber::IPV6_ROUTE_HEADER && header[3] != 0;
            let len = if self.packet.fragment { 8 } else { 8 + 8 * usize::from(header[1]) };
            self.header(kind, len)?;
            self.push(kind, len)?;
            next = IpNumber(header[0]);
        }
        Ok(next)
    }

    #[inline]
    fn udp(&mut self, profile: &Profile) -> Result<(), Stop> {
        let header = self.header(LayerKind::Udp, UdpHeader::LEN)?;
        self.limit(LayerKind::Udp, udp::LEN.get(header) as usize, UdpHeader::LEN);
        self.packet.udp = Some(self.push(LayerKind::Udp, UdpHeader::LEN)?);
        let (src, dst) = (udp::SRC_PORT.get(header) as u16, udp::DST_PORT.get(header) as u16);
        let port = profile.sinc.udp_port;
        let is_answer = src == port
            && dst >= 1024
            && dst != VXLAN_PORT
            && !TUNNEL_PORTS.contains(&dst)
            && !Profile::OTHER_PORTS.contains(&dst);
        if dst == port || is_answer {
            let whole = self.header(LayerKind::Sinc, sinc::HEADER_LEN);
            let len = sinc::HEADER_LEN.min(self.end - self.at);
            self.packet.sinc = Some(self.push(LayerKind::Sinc, len)?);
            whole?;
        }
        Ok(())
    }

    #[inline]
    fn header(&self, kind: LayerKind, needed: usize) -> Result<&'a [u8], Stop> {
        let present = self.end - self.at;
        if needed > present {
            return Err(self.stop(kind, Cause::Short { needed, present }));
        }
        self.bytes.get(self.at..self.at + needed).ok_or_else(|| {
            self.stop(kind, Cause::Cut { needed, captured: self.bytes.len() - self.at })
        })
    }

    #[inline]
    fn version(&self, kind: LayerKind, header: &[u8], expected: u8) -> Result<(), Stop> {
        match ipv4::VERSION.get(header) as u8 {
            version if version == expected => Ok(()),
            version => Err(self.stop(kind, Cause::Version(version))),
        }
    }

    /// Narrows the end to what a length field declares.
    #[inline]
    fn limit(&mut self, kind: LayerKind, declared: usize, least: usize) {
        let present = self.end - self.at;
        if (least..=present).contains(&declared) {
            self.end = self.at + declared;
        } else {
            let stop = self.stop(kind, Cause::Length { declared, present });
            self.packet.stop.get_or_insert(stop);
        }
    }

    #[inline]
    fn push(&mut self, kind: LayerKind, header_len: usize) -> Result<u8, Stop> {
        let index = self.packet.count;
        if usize::from(index) == MAX_LAYERS {
            return Err(self.stop(kind, Cause::TooDeep));
        }
        let start = self.at as u32;
        self.at += header_len;
        self.packet.layers[usize::from(index)] =
            Layer { kind, start, payload: self.at as u32, end: self.end as u32 };
        self.packet.count += 1;
        Ok(index)
    }

    fn stop(&self, layer: LayerKind, cause: Cause) -> Stop {
        Stop { layer, offset: self.at, cause }
    }
}

//! What the walk found in one frame.

use crate::header::ip::{ipv4, ipv6};
use crate::header::udp::udp;
use crate::header::{self, gre};
use crate::{Bits, Carrier, Endpoints, Frame, Layer, LayerKind, LinkType, Note, sinc};
use smallvec::SmallVec;
use std::fmt;
use std::net::IpAddr;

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
            Cause::TooDeep => write!(f, "lies behind too many headers"),
            Cause::UnknownLink(link) => write!(f, "link type {} is not one we read", link.0),
        }
    }
}

/// What carries one packet inside another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tunnel {
    Nsh,
    Mpls,
    Geneve,
    Lisp,
    Vxlan,
    Gre,
    Erspan,
    IpInIp,
    Report,
}

/// The layers of one frame. Its methods take the bytes that it was walked from. Unless they say
/// otherwise, they and its public fields speak of the outermost IP packet.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Packet {
    pub(crate) layers: SmallVec<[Layer; 16]>,
    /// Those that only the walk can make.
    pub(crate) notes: SmallVec<[Note; 4]>,
    pub(crate) ip: Option<u16>,
    pub(crate) udp: Option<u16>,
    pub(crate) sinc: Option<u16>,
    pub(crate) has_erspan: bool,
    /// What the link header and its VLAN tags announce.
    pub ether_type: u16,
    /// What the IP header and its extensions announce, and the offset at which that starts.
    pub transport: Option<(u8, usize)>,
    /// The IP packet is a piece of a larger one, so nothing inside it is walked.
    pub fragment: bool,
    /// An IPv6 routing header has hops left, so the destination is not the final one.
    pub rerouted: bool,
    pub stop: Option<Stop>,
}

// A switch keeps the walk of each packet that it holds, and a derived clone goes layer by layer.
impl Clone for Packet {
    #[inline]
    fn clone(&self) -> Self {
        let (layers, notes) =
            (SmallVec::from_slice(&self.layers), SmallVec::from_slice(&self.notes));
        Self { layers, notes, ..*self }
    }
}

impl Packet {
    /// In wire order. An option lies within the header before it.
    #[inline]
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    #[inline]
    pub fn ip(&self) -> Option<&Layer> {
        self.layer(self.ip)
    }

    #[inline]
    pub fn udp(&self) -> Option<&Layer> {
        self.layer(self.udp)
    }

    /// Where the profile says that SINC lies, at any depth, even if too few bytes are there for a
    /// header. Of several in a report, the first.
    #[inline]
    pub fn sinc(&self) -> Option<&Layer> {
        self.layer(self.sinc)
    }

    /// The SINC header, gap and data.
    #[inline]
    pub fn message<'a>(&self, bytes: &'a [u8]) -> Option<sinc::Message<'a>> {
        self.sinc().map(|layer| sinc::Message::of(layer, bytes))
    }

    /// What the SINC header rides on.
    pub fn carrier(&self) -> Option<Carrier> {
        self.sinc().map(|layer| header::sinc::CARRIERS[usize::from(layer.detail)])
    }

    /// The innermost tunnel around the SINC header.
    pub fn tunnel(&self, bytes: &[u8]) -> Option<Tunnel> {
        let outer = &self.layers[..self.sinc?.into()];
        let named = outer.iter().rev().find_map(|layer| match layer.kind {
            LayerKind::Nsh => Some(Tunnel::Nsh),
            LayerKind::Mpls => Some(Tunnel::Mpls),
            LayerKind::Geneve => Some(Tunnel::Geneve),
            LayerKind::Lisp => Some(Tunnel::Lisp),
            LayerKind::Vxlan | LayerKind::VxlanGpe => Some(Tunnel::Vxlan),
            LayerKind::Gre if gre::is_erspan(layer.header(bytes)) => Some(Tunnel::Erspan),
            LayerKind::Gre => Some(Tunnel::Gre),
            LayerKind::ReportGroup | LayerKind::ReportV1 | LayerKind::ReportV05 => {
                Some(Tunnel::Report)
            }
            _ => None,
        });
        named.or(outer.iter().filter(|layer| layer.kind.is_ip()).nth(1).map(|_| Tunnel::IpInIp))
    }

    /// The Ethernet frame that the outermost ERSPAN session mirrors, with the facts of `frame`.
    #[inline]
    pub fn mirrored<'a>(&self, frame: &Frame<'a>) -> Option<Frame<'a>> {
        if self.has_erspan { self.behind_erspan(frame) } else { None }
    }

    fn behind_erspan<'a>(&self, frame: &Frame<'a>) -> Option<Frame<'a>> {
        let is_erspan = |layer: &Layer| {
            layer.kind == LayerKind::Gre
                && !layer.is_quoted()
                && gre::is_erspan(layer.header(frame.bytes))
        };
        let behind = &self.layers[self.layers.iter().position(is_erspan)? + 1..];
        let inner = behind.iter().find(|layer| layer.kind.protocol() != "erspan")?;
        (inner.kind == LayerKind::Ethernet).then(|| Frame {
            bytes: inner.bytes(frame.bytes),
            wire_len: inner.end - inner.start,
            link: LinkType::ETHERNET,
            ..*frame
        })
    }

    /// The ports are 0 unless the packet is UDP.
    #[inline(always)]
    pub fn endpoints(&self, bytes: &[u8]) -> Option<Endpoints> {
        let ip = self.ip()?;
        let header = &bytes[ip.start()..];
        let (src, dst) = match ip.kind {
            LayerKind::Ipv4 => {
                let address = |bits: Bits| IpAddr::from(bits.array::<4>(header));
                (address(ipv4::SRC), address(ipv4::DST))
            }
            _ => {
                let address = |bits: Bits| IpAddr::from(bits.array::<16>(header));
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
    #[inline]
    pub fn hops_left(&self, bytes: &[u8]) -> Option<u8> {
        let ip = self.ip()?;
        let header = &bytes[ip.start()..];
        Some(match ip.kind {
            LayerKind::Ipv4 => ipv4::TTL.u8(header),
            _ => ipv6::HOP_LIMIT.u8(header),
        })
    }

    #[inline]
    fn layer(&self, index: Option<u16>) -> Option<&Layer> {
        index.map(|index| &self.layers[usize::from(index)])
    }

    /// The index of the IP layer that a layer belongs to.
    #[inline]
    pub(crate) fn ip_before(&self, index: usize) -> Option<usize> {
        self.layers[..index].iter().rposition(|layer| layer.kind.is_ip())
    }
}

//! Where a frame has its SINC message: on which carrier, and in which tunnel.

mod integrity;
mod way;
mod wrap;

pub(crate) use integrity::{Damage, Integrity};
pub(crate) use way::{Heading, address_text};
pub(crate) use wrap::{Departure, Wrap};

use sinckit_wire::sinc::{HEADER_LEN, Header, Message};
use sinckit_wire::{
    Carrier, Endpoints, Frame, Layer, LayerKind, Limits, LinkType, Packet, Profile, TunnelKind,
};

/// A host's packet is looked for so far into a frame whose tunnel cannot be followed.
const DEEPEST_INNER: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub carrier: Carrier,
    pub tunnel: Option<TunnelKind>,
    /// It is in some other tunnel, which a switch need not look into.
    pub is_foreign: bool,
}

impl Placement {
    pub const PLAIN: Self = Self { carrier: Carrier::Udp, tunnel: None, is_foreign: false };

    #[inline]
    pub fn is_within(self, limits: &Limits) -> bool {
        limits.allows_carrier(self.carrier)
            && self.tunnel.is_none_or(|tunnel| limits.allows_tunnel(tunnel))
    }

    pub fn carrier_name(self) -> &'static str {
        ["udp", "ip", "ethernet", "rocev2"][self.carrier as usize]
    }

    pub fn tunnel_name(self) -> &'static str {
        let without = if self.is_foreign { "not one of the profile's" } else { "none" };
        self.tunnel.map_or(without, TunnelKind::name)
    }
}

/// The SINC message of one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Located<'p, 'f> {
    /// With the inner header.
    pub message: Message<'f>,
    pub copy: Option<&'f [u8; HEADER_LEN]>,
    /// The one that counts: the copy, where there is one.
    pub header: Header,
    /// The hosts, not the tunnel's ends. On the Ethernet carrier their MACs stand in for addresses.
    pub ends: Endpoints,
    pub placement: Placement,
    packet: &'p Packet,
    bytes: &'f [u8],
    /// The layers before the message: those of the tunnel, and those from the hosts' IP header on.
    outer: &'p [Layer],
    inner: &'p [Layer],
}

impl<'p, 'f> Located<'p, 'f> {
    /// `packet` is the walk through every tunnel. `None` unless a switch has to act on it.
    #[inline(always)]
    pub fn find(packet: &'p Packet, bytes: &'f [u8]) -> Option<Self> {
        Self::find_anywhere(packet, bytes).filter(|located| !located.placement.is_foreign)
    }

    /// Also in a foreign tunnel.
    #[inline(always)]
    pub fn find_anywhere(packet: &'p Packet, bytes: &'f [u8]) -> Option<Self> {
        let (layers, message) = (packet.layers(), packet.message(bytes)?);
        // Most frames are this plain, and need none of the searches.
        if let [link, ip, udp, _] = layers
            && [link.kind, udp.kind] == [LayerKind::Ethernet, LayerKind::Udp]
            && ip.kind.is_ip()
            && packet.is_plain_udp()
            && let Some(header) = message.bytes.first_chunk()
        {
            let (header, ends) = (Header::parse(header), packet.endpoints(bytes)?);
            let (placement, (outer, inner)) = (Placement::PLAIN, layers[..3].split_at(1));
            return Some(Self {
                message,
                copy: None,
                header,
                ends,
                placement,
                packet,
                bytes,
                outer,
                inner,
            });
        }
        let index = layers.iter().position(|layer| Some(layer) == packet.sinc())?;
        Self::behind(packet, bytes, index, message, packet.carrier()?)
    }

    /// A message that only its ports mark as one.
    pub fn find_by_ports(
        packet: &'p Packet,
        bytes: &'f [u8],
        is_sinc: impl Fn(u16, u16) -> bool,
    ) -> Option<Self> {
        let index = packet.layers().iter().position(|layer| {
            layer.kind == LayerKind::Udp && {
                let (src, dst) = way::ports(layer, bytes);
                is_sinc(src, dst)
            }
        })?;
        let udp = &packet.layers()[index];
        let payload = &udp.bytes(bytes)[udp.payload() - udp.start()..];
        let message = Message::new(payload, udp.end() - udp.payload());
        Self::behind(packet, bytes, index + 1, message, Carrier::Udp)
    }

    /// A whole IP packet with SINC behind headers that do not announce it, and its walk.
    pub fn dig(
        frame: &Frame<'f>,
        walked: &Packet,
        profile: &Profile,
    ) -> Option<(Frame<'f>, Packet)> {
        // An ICMP error and a fragment may hold a packet's first bytes, and carry it nowhere.
        let is_tunnel = walked.transport.is_none_or(|(protocol, _)| matches!(protocol, 17 | 47));
        let from = walked.ip().or(walked.layers().first())?.payload();
        let starts = from..frame.bytes.len().min(DEEPEST_INNER);
        let mut starts = starts.filter(|&at| matches!(frame.bytes[at] >> 4, 4 | 6));
        if !is_tunnel || walked.fragment || walked.sinc().is_some() {
            return None;
        }
        starts.find_map(|at| {
            let (bytes, wire_len) = (&frame.bytes[at..], frame.wire_len.checked_sub(at as u32)?);
            let inner = Frame { bytes, wire_len, link: LinkType::RAW_IP, ..*frame };
            let packet = Packet::walk(&inner, profile);
            let is_whole = packet.stop.is_none() && !packet.integrity(bytes).is_damaged();
            (is_whole && packet.sinc().is_some()).then_some((inner, packet))
        })
    }

    /// What lies behind the header that counts.
    pub fn body(&self) -> &'f [u8] {
        self.message.bytes.get(HEADER_LEN..).unwrap_or_default()
    }

    fn behind(
        packet: &'p Packet,
        bytes: &'f [u8],
        layers: usize,
        message: Message<'f>,
        carrier: Carrier,
    ) -> Option<Self> {
        let before = &packet.layers()[..layers];
        let is_cut = message.bytes.len() < HEADER_LEN.min(message.wire_len);
        if is_cut || before.iter().any(|layer| is_inserted(layer) || layer.is_quoted()) {
            return None;
        }
        let starts_hosts = |layer: &Layer| match carrier {
            Carrier::Ethernet => layer.kind == LayerKind::SincLength,
            _ => layer.kind.is_ip(),
        };
        let (outer, inner) = before.split_at(before.iter().rposition(starts_hosts)?);
        let tunnel = TunnelKind::of_layers(outer)
            .filter(|tunnel| carrier != Carrier::Ethernet || tunnel.is_none());
        let copy = outer.iter().rfind(|layer| layer.kind == LayerKind::SincCopy);
        if tunnel.is_none() && copy.is_some() {
            return None;
        }
        // A copy makes no header out of fewer than 16 bytes.
        let copy = copy.filter(|_| message.wire_len >= HEADER_LEN);
        let copy = copy.and_then(|layer| layer.header(bytes).first_chunk());
        Some(Self {
            message,
            copy,
            header: copy.map_or_else(|| message.header(), Header::parse),
            ends: match carrier {
                Carrier::Ethernet => way::link_ends(outer, bytes),
                _ if packet.is_plain_udp() => packet.endpoints(bytes)?,
                _ => way::ends(inner, bytes)?,
            },
            placement: Placement {
                carrier,
                tunnel: tunnel.flatten(),
                is_foreign: tunnel.is_none(),
            },
            packet,
            bytes,
            outer,
            inner,
        })
    }
}

/// A header that the profile does not ask a SINC switch to look behind.
pub(crate) fn is_inserted(layer: &Layer) -> bool {
    let is_link_tag = layer.kind == LayerKind::CcmTag && layer.items != 0;
    is_link_tag || layer.kind.is_int()
}

/// The bits of a header's field, which the compiler looks up.
macro_rules! bits {
    ($name:literal) => {
        const { sinckit_wire::Bits::named($name) }
    };
}
pub(crate) use bits;

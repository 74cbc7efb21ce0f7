//! Who a packet is for, and which way an output went, on each carrier.

use super::bits;
use crate::episode::Seen;
use crate::finding::Mismatch;
use sinckit_wire::{Bits, Carrier, Endpoints, Layer, LayerKind, Mac};
use std::net::{IpAddr, Ipv6Addr};

/// A MAC stands among addresses under this prefix, which no IPv6 packet is sent from (RFC 6666).
const MAC_PREFIX: u128 = 0x0100 << 112;

pub(super) fn ports(udp: &Layer, bytes: &[u8]) -> (u16, u16) {
    let header = udp.header(bytes);
    (bits!("udp.srcport").get(header) as u16, bits!("udp.dstport").get(header) as u16)
}

/// Of the first IP header among `layers`, and of the last UDP header.
pub(super) fn ends(layers: &[Layer], bytes: &[u8]) -> Option<Endpoints> {
    let ip = layers.iter().find(|layer| layer.kind.is_ip())?;
    let field = |bits: Bits| &ip.header(bytes)[bits.bytes()];
    let [src, dst] = match ip.kind {
        LayerKind::Ipv4 => [bits!("ip.src"), bits!("ip.dst")]
            .map(|bits| field(bits).first_chunk::<4>().copied().map(IpAddr::from)),
        _ => [bits!("ipv6.src"), bits!("ipv6.dst")]
            .map(|bits| field(bits).first_chunk::<16>().copied().map(IpAddr::from)),
    };
    let udp = layers.iter().rfind(|layer| layer.kind == LayerKind::Udp);
    let (src_port, dst_port) = udp.map_or((0, 0), |udp| ports(udp, bytes));
    Some(Endpoints { src: src?, dst: dst?, src_port, dst_port })
}

/// Both MACs are zero in a capture without Ethernet headers.
pub(super) fn link_ends(layers: &[Layer], bytes: &[u8]) -> Endpoints {
    let link = layers.iter().rfind(|layer| layer.kind == LayerKind::Ethernet);
    let [src, dst] = [bits!("eth.src"), bits!("eth.dst")].map(|bits| {
        let mac = link.map_or(0, |link| bits.get(link.header(bytes)));
        IpAddr::from(Ipv6Addr::from_bits(MAC_PREFIX | u128::from(mac)))
    });
    Endpoints { src, dst, src_port: 0, dst_port: 0 }
}

/// An address, or the MAC that it stands for.
pub(crate) fn address_text(address: IpAddr) -> String {
    match address {
        IpAddr::V6(address) if address.to_bits() >> 48 == MAC_PREFIX >> 48 => {
            let [.., a, b, c, d, e, f] = address.octets();
            Mac([a, b, c, d, e, f]).to_string()
        }
        _ => address.to_string(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    /// To the destination of the request.
    Onward,
    /// To its source.
    Back,
    Elsewhere,
}

impl Seen {
    /// Where the result of this request has to go. Only L=1 fixes its source port.
    #[inline]
    pub fn result_ends(&self) -> Endpoints {
        if self.header.loopback { self.ends_back() } else { self.ends }
    }

    #[inline]
    fn ends_back(&self) -> Endpoints {
        let Endpoints { src, dst, src_port, dst_port } = self.ends;
        match self.placement.carrier {
            Carrier::Udp => {
                Endpoints { src: dst, dst: src, src_port: dst_port, dst_port: src_port }
            }
            _ => Endpoints { src: dst, dst: src, src_port, dst_port },
        }
    }

    #[inline]
    pub fn heading_of(&self, output: &Self) -> Heading {
        match output.ends.to() {
            to if to == self.ends.to() => Heading::Onward,
            to if to == self.ends_back().to() => Heading::Back,
            _ => Heading::Elsewhere,
        }
    }

    /// Whether a result went where this request asked.
    #[inline]
    pub fn is_served_by(&self, result: &Self) -> bool {
        let (sent, came) = (&self.ends, &result.ends);
        let is_right = match (self.header.loopback, self.placement.carrier) {
            (false, _) => came.dst_port == sent.dst_port && came.dst == sent.dst,
            (true, Carrier::Udp) => {
                (came.dst_port, came.src_port) == (sent.src_port, sent.dst_port)
                    && came.dst == sent.src
            }
            (true, _) => {
                (came.src_port, came.dst_port) == (sent.src_port, sent.dst_port)
                    && came.dst == sent.src
            }
        };
        is_right || self.has_lost_its_macs(result)
    }

    /// Whether a packet that was not performed went on to where this one was sent.
    #[inline]
    pub fn is_followed_by(&self, output: &Self) -> bool {
        self.ends == output.ends
            || self.is_on_ethernet(output) && self.heading_of(output) != Heading::Back
    }

    /// The first field in which an output's hosts are not the expected ones.
    pub fn astray(&self, expected: &Endpoints) -> Mismatch {
        match self.placement.carrier {
            Carrier::Ethernet => {
                Mismatch::new("eth.dst", address_text(expected.dst), address_text(self.ends.dst))
            }
            _ => Mismatch::of_endpoints("udp", expected, &self.ends),
        }
    }

    /// A switch may rewrite MACs, so one that is neither host's shows no direction.
    #[cold]
    fn has_lost_its_macs(&self, output: &Self) -> bool {
        self.is_on_ethernet(output) && self.heading_of(output) == Heading::Elsewhere
    }

    #[inline]
    fn is_on_ethernet(&self, output: &Self) -> bool {
        [self, output].iter().any(|seen| seen.placement.carrier == Carrier::Ethernet)
    }
}

//! Wraps a payload in Ethernet, VLAN tags, IP and UDP.

use crate::{Endpoints, Mac};
use etherparse::{
    EtherType, Ethernet2Header, IpNumber, Ipv4Header, Ipv6Header, SingleVlanHeader, UdpHeader,
    VlanId,
};
use std::net::IpAddr;

const HOP_LIMIT: u8 = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    #[error("{0} and {1} are not of one IP version")]
    MixedFamilies(IpAddr, IpAddr),
    #[error("a UDP payload of {len} bytes is too long: the IP length field leaves room for {most}")]
    TooLong { len: usize, most: usize },
    #[error("VLAN ID {0} is above 4095")]
    Vlan(u16),
    /// Of [`Envelope::build_with`]: `index` is that of the header in the list.
    #[error("{problem}")]
    Header { index: usize, problem: String },
}

/// Everything around a UDP payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub src_mac: Mac,
    pub dst_mac: Mac,
    /// Outermost first. Every tag but the last is a service tag (0x88A8).
    pub vlans: Vec<u16>,
    pub endpoints: Endpoints,
}

impl Envelope {
    /// The longest payload that the IP version can carry.
    pub fn most_payload(&self) -> usize {
        let counted_header = if self.endpoints.src.is_ipv4() { Ipv4Header::MIN_LEN } else { 0 };
        usize::from(u16::MAX) - counted_header - UdpHeader::LEN
    }

    /// A frame with the right lengths and checksums, and no padding.
    pub fn build(&self, payload: &[u8]) -> Result<Vec<u8>, BuildError> {
        let too_long = BuildError::TooLong { len: payload.len(), most: self.most_payload() };
        if payload.len() > self.most_payload() {
            return Err(too_long);
        }
        let Endpoints { src, dst, src_port, dst_port } = self.endpoints;
        let length = (UdpHeader::LEN + payload.len()) as u16;
        let mut udp =
            UdpHeader { source_port: src_port, destination_port: dst_port, length, checksum: 0 };
        let mut frame = self.link(if src.is_ipv4() { EtherType::IPV4 } else { EtherType::IPV6 })?;
        let checksum = match (src, dst) {
            (IpAddr::V4(src), IpAddr::V4(dst)) => {
                let mut ip =
                    Ipv4Header::new(length, HOP_LIMIT, IpNumber::UDP, src.octets(), dst.octets())
                        .map_err(|_| too_long.clone())?;
                ip.header_checksum = ip.calc_header_checksum();
                frame.extend(ip.to_bytes());
                udp.calc_checksum_ipv4(&ip, payload)
            }
            (IpAddr::V6(src), IpAddr::V6(dst)) => {
                let ip = Ipv6Header {
                    payload_length: length,
                    next_header: IpNumber::UDP,
                    hop_limit: HOP_LIMIT,
                    source: src.octets(),
                    destination: dst.octets(),
                    ..Ipv6Header::default()
                };
                frame.extend(ip.to_bytes());
                udp.calc_checksum_ipv6(&ip, payload)
            }
            _ => return Err(BuildError::MixedFamilies(src, dst)),
        };
        udp.checksum = checksum.map_err(|_| too_long)?;
        frame.extend(udp.to_bytes());
        frame.extend(payload);
        Ok(frame)
    }

    pub(crate) fn link(&self, network: EtherType) -> Result<Vec<u8>, BuildError> {
        let announce = |tags_left: usize| match tags_left {
            0 => network,
            1 => EtherType::VLAN_TAGGED_FRAME,
            _ => EtherType::PROVIDER_BRIDGING,
        };
        let ethernet = Ethernet2Header {
            source: self.src_mac.0,
            destination: self.dst_mac.0,
            ether_type: announce(self.vlans.len()),
        };
        let mut frame = ethernet.to_bytes().to_vec();
        for (index, &id) in self.vlans.iter().enumerate() {
            let tag = SingleVlanHeader {
                vlan_id: VlanId::try_new(id).map_err(|_| BuildError::Vlan(id))?,
                ether_type: announce(self.vlans.len() - index - 1),
                ..SingleVlanHeader::default()
            };
            frame.extend(tag.to_bytes());
        }
        Ok(frame)
    }
}

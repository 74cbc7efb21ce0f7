//! The outermost addresses of an Ethernet frame, as a lab's bridges and routers see them.

use crate::header::ethernet::{frame, vlan};
use crate::header::ip::{ipv4, ipv6};
use crate::{Layer, LayerKind, Mac, Packet};
use std::net::IpAddr;

impl Packet {
    fn ethernet(&self) -> Option<&Layer> {
        self.layers().first().filter(|layer| layer.kind == LayerKind::Ethernet)
    }

    fn tags(&self) -> impl Iterator<Item = &Layer> {
        self.layers().iter().skip(1).take_while(|layer| layer.kind.is_vlan())
    }

    /// The source and the destination.
    pub fn macs(&self, bytes: &[u8]) -> Option<[Mac; 2]> {
        let header = self.ethernet()?.header(bytes);
        Some([frame::SRC, frame::DST].map(|bits| Mac(bits.array(header))))
    }

    /// The IDs of the tags behind the link header, outermost first.
    pub fn vlans(&self, bytes: &[u8]) -> Vec<u16> {
        self.tags().map(|tag| vlan::ID.get(tag.header(bytes)) as u16).collect()
    }

    /// Whether IP follows the link header and its tags, so that a router takes the frame.
    pub fn is_routable(&self) -> bool {
        self.layers().get(1 + self.tags().count()).is_some_and(|layer| layer.kind.is_ip())
    }

    /// Sets the source and the destination, as [`Self::edit`] would. An IP address of the other
    /// version is passed over.
    pub fn readdress(&self, bytes: &mut [u8], ends: [(Mac, IpAddr); 2]) {
        let places = [(frame::SRC, ipv4::SRC, ipv6::SRC), (frame::DST, ipv4::DST, ipv6::DST)];
        self.edit(bytes, |bytes| {
            for ((mac, address), (mac_bits, bits4, bits6)) in ends.into_iter().zip(places) {
                if self.ethernet().is_some() {
                    bytes[mac_bits.bytes()].copy_from_slice(&mac.0);
                }
                let Some(ip) = self.ip() else { continue };
                let header = &mut bytes[ip.start()..];
                match (address, ip.kind) {
                    (IpAddr::V4(address), LayerKind::Ipv4) => {
                        header[bits4.bytes()].copy_from_slice(&address.octets())
                    }
                    (IpAddr::V6(address), LayerKind::Ipv6) => {
                        header[bits6.bytes()].copy_from_slice(&address.octets())
                    }
                    _ => {}
                }
            }
        });
    }
}

//! The link types of capture files, other than Ethernet.

use super::ethernet::{IPV4, IPV6};
use super::ip::ipv4;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind, LinkType};

layouts! {
    cooked(16) {
        PACKET_TYPE = 0 + 16 => number("sll.pkttype", "Packet type"),
        HARDWARE = 16 + 16 => number("sll.hatype", "Link-layer address type"),
        TYPE = 112 + 16 => hex("sll.etype", "Protocol", 4),
    }
    cooked_v2(20) {
        TYPE = 0 + 16 => hex("sll.etype", "Protocol", 4),
        INTERFACE = 32 + 32 => number("sll.ifindex", "Interface index"),
        HARDWARE = 64 + 16 => number("sll.hatype", "Link-layer address type"),
        PACKET_TYPE = 80 + 8 => number("sll.pkttype", "Packet type"),
    }
    loopback(4) {; number("null.family", "Address family").at(Place::Detail) }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    #[inline(never)]
    pub(crate) fn link(&mut self, link: LinkType) -> Step {
        let ether_type = match link {
            LinkType::ETHERNET => self.ethernet_header()?,
            LinkType::LINUX_COOKED => {
                cooked::TYPE.u16(self.take(LayerKind::LinuxCooked, cooked::LEN)?)
            }
            LinkType::LINUX_COOKED_V2 => {
                cooked_v2::TYPE.u16(self.take(LayerKind::LinuxCookedV2, cooked_v2::LEN)?)
            }
            LinkType::NULL | LinkType::LOOP => self.loopback()?,
            LinkType::RAW_IP | LinkType::IPV4 | LinkType::IPV6 => self.ip_version()?,
            other => return Err(self.stop(LayerKind::Ethernet, Cause::UnknownLink(other))),
        };
        let ether_type = self.vlan_tags(ether_type)?;
        self.packet.ether_type = ether_type;
        self.untagged(ether_type)
    }

    /// The EtherType of an IP header that nothing announces.
    pub(super) fn ip_version(&self) -> Step<u16> {
        Ok(if ipv4::VERSION.get(self.header(LayerKind::Ipv4, 1)?) == 6 { IPV6 } else { IPV4 })
    }

    fn loopback(&mut self) -> Step<u16> {
        let family = match *self.header(LayerKind::Loopback, loopback::LEN)? {
            [family, 0, 0, 0] | [0, 0, 0, family] => family,
            _ => 0,
        };
        self.push(LayerKind::Loopback, loopback::LEN, family, 0)?;
        // Linux, Windows, NetBSD, FreeBSD and macOS each have their own number for IPv6.
        Ok(match family {
            2 => IPV4,
            10 | 23 | 24 | 28 | 30 => IPV6,
            _ => 0,
        })
    }
}

//! Ethernet, VLAN tags, and what an EtherType announces.

use crate::LayerKind;
use crate::field::row::layouts;
use crate::walk::{Step, Walk};

pub(crate) const IPV4: u16 = 0x0800;
pub(crate) const ARP: u16 = 0x0806;
pub(crate) const IPV6: u16 = 0x86DD;
pub(crate) const VLAN: u16 = 0x8100;
pub(crate) const SERVICE_VLAN: u16 = 0x88A8;
const OLD_SERVICE_VLAN: u16 = 0x9100;
pub(crate) const MAC_CONTROL: u16 = 0x8808;
pub(crate) const MPLS: u16 = 0x8847;
const MPLS_MULTICAST: u16 = 0x8848;
pub(crate) const NSH: u16 = 0x894F;
/// A whole Ethernet frame, in GRE or Geneve.
pub(crate) const BRIDGED: u16 = 0x6558;
/// Up to here the field is an IEEE 802.3 length.
const LONGEST: u64 = 1500;

layouts! {
    frame(14) {
        DST = 0 + 48 => typed("eth.dst", "Destination", FieldKind::Mac),
        SRC = 48 + 48 => typed("eth.src", "Source", FieldKind::Mac),
        TYPE = 96 + 16 => hex("eth.type", "EtherType", 4).within(TYPE, LONGEST + 1, 0xFFFF);
        number("eth.len", "Length").unit("bytes").at(Place::Header(TYPE)).within(TYPE, 0, LONGEST),
    }
    vlan(4) {
        PRIORITY = 0 + 3 => number("vlan.priority", "Priority"),
        DROP_ELIGIBLE = 3 + 1 => number("vlan.dei", "Drop eligible"),
        ID = 4 + 12 => number("vlan.id", "VLAN ID"),
        TYPE = 16 + 16 => hex("vlan.etype", "EtherType", 4).within(TYPE, LONGEST + 1, 0xFFFF);
        number("vlan.len", "Length").unit("bytes").at(Place::Header(TYPE)).within(TYPE, 0, LONGEST),
    }
    service_vlan(vlan::LEN) {;
        number("ieee8021ad.priority", "Priority").at(Place::Header(vlan::PRIORITY)),
        number("ieee8021ad.dei", "Drop eligible").at(Place::Header(vlan::DROP_ELIGIBLE)),
        number("ieee8021ad.id", "VLAN ID").at(Place::Header(vlan::ID)),
        hex("ieee8021ah.etype", "EtherType", 4).at(Place::Header(vlan::TYPE)),
    }
}

pub(super) fn is_vlan(ether_type: u16) -> bool {
    matches!(ether_type, VLAN | SERVICE_VLAN | OLD_SERVICE_VLAN)
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn ethernet(&mut self) -> Step {
        let ether_type = self.ethernet_header()?;
        self.ether_type(ether_type)
    }

    #[inline]
    pub(super) fn ethernet_header(&mut self) -> Step<u16> {
        Ok(frame::TYPE.u16(self.take(LayerKind::Ethernet, frame::LEN)?))
    }

    pub(super) fn ether_type(&mut self, ether_type: u16) -> Step {
        let ether_type = self.vlan_tags(ether_type)?;
        self.untagged(ether_type)
    }

    #[inline]
    pub(super) fn vlan_tags(&mut self, mut ether_type: u16) -> Step<u16> {
        while is_vlan(ether_type) {
            let tag = match ether_type {
                SERVICE_VLAN => self.take(LayerKind::ServiceVlan, service_vlan::LEN)?,
                _ => self.take(LayerKind::Vlan, vlan::LEN)?,
            };
            ether_type = vlan::TYPE.u16(tag);
        }
        Ok(ether_type)
    }

    #[inline]
    pub(super) fn untagged(&mut self, ether_type: u16) -> Step {
        match ether_type {
            IPV4 | IPV6 => self.ip(ether_type),
            _ if !DEEP => Ok(()),
            _ if ether_type == self.profile.sinc.ether_type => self.sinc_over_ethernet(),
            _ if ether_type == self.profile.ccm.ether_type => self.ethernet_tag(),
            MPLS | MPLS_MULTICAST => self.mpls(),
            NSH => self.nsh(),
            MAC_CONTROL => self.mac_control(),
            BRIDGED => self.ethernet(),
            _ => Ok(()),
        }
    }
}

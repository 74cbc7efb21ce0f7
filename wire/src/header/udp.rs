//! UDP, and what its ports announce.

use super::int_shim::{Behind, Signal};
use super::{geneve, lisp, mpls, recognise, roce, vxlan};
use crate::field::row::layouts;
use crate::walk::{Step, Walk};
use crate::{Carrier, LayerKind};

layouts! {
    udp(8) {
        SRC_PORT = 0 + 16 => number("udp.srcport", "Source port"),
        DST_PORT = 16 + 16 => number("udp.dstport", "Destination port"),
        LENGTH = 32 + 16 => length("udp.length", "Length", "bytes"),
        CHECKSUM = 48 + 16 => checksum("udp.checksum", "Checksum", 4),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    #[inline]
    pub(super) fn udp(&mut self) -> Step {
        let (header, ip_end) = (self.header(LayerKind::Udp, udp::LEN)?, self.end);
        self.limit(LayerKind::Udp, udp::LENGTH.size(header), udp::LEN);
        let is_outermost = self.packet.transport.is_some_and(|(_, start)| start == self.at);
        let index = self.push(LayerKind::Udp, udp::LEN, 0, 0)?;
        if !DEEP || is_outermost {
            self.packet.udp = Some(index);
        }
        self.behind_udp(header, ip_end)
    }

    #[inline(always)]
    pub(super) fn behind_udp(&mut self, header: &[u8], ip_end: usize) -> Step {
        let (src, dst) = (udp::SRC_PORT.u16(header), udp::DST_PORT.u16(header));
        if !DEEP {
            let is_sinc = self.profile.is_sinc_udp(src, dst);
            return if is_sinc { self.sinc(Carrier::Udp) } else { Ok(()) };
        }
        let service = self.service(src, dst);
        match self.int_over_transport(dst, ip_end, service.is_some())? {
            None | Some(Behind::Payload) => self.udp_payload(service),
            Some(Behind::Port(port)) => self.udp_payload(self.service(src, port)),
            Some(Behind::Protocol(protocol)) => self.ip_payload(protocol),
            Some(Behind::Unknown) => Ok(()),
        }
    }

    /// The step for a payload that its ports name.
    #[inline]
    fn service(&self, src: u16, dst: u16) -> Option<fn(&mut Self) -> Step> {
        Some(match dst {
            _ if dst == self.profile.sinc.udp_port => |walk| walk.sinc(Carrier::Udp),
            _ if dst == self.profile.ccm.notify_port => Self::notification,
            _ if dst == self.profile.int.report_port => |walk| walk.report(Signal::Port),
            roce::PORT => Self::roce,
            vxlan::PORT => Self::vxlan,
            vxlan::GPE_PORT => Self::vxlan_gpe,
            geneve::PORT => Self::geneve,
            lisp::PORT => Self::lisp,
            _ if self.profile.is_sinc_udp(src, dst) => |walk| walk.sinc(Carrier::Udp),
            mpls::PORT => Self::mpls,
            _ => return None,
        })
    }

    #[inline]
    fn udp_payload(&mut self, service: Option<fn(&mut Self) -> Step>) -> Step {
        match service {
            Some(step) => step(self),
            None if self.profile.int.by_structure
                && recognise::is_report(self.rest(), self.left()) =>
            {
                self.report(Signal::Structure)
            }
            None => Ok(()),
        }
    }
}

//! The three notifications.

use super::craft::{Datagram, push_address};
use super::headers::{FlowKey, Headers, UDP, array, word};
use sinckit_wire::{Frame, Packet, Profile};
use std::net::IpAddr;

const VERSION: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Cc = 1,
    Release = 2,
    Upstream = 3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Notice {
    pub version: u8,
    pub kind: Kind,
    pub to: IpAddr,
    pub flow: FlowKey,
}

impl Notice {
    pub(super) fn new(kind: Kind, to: IpAddr, flow: FlowKey) -> Self {
        Self { version: VERSION, kind, to, flow }
    }

    /// There is none in a packet that is malformed or damaged.
    pub(super) fn read(frame: &Frame<'_>, headers: &Headers, profile: &Profile) -> Option<Self> {
        let body = headers.udp_to(profile.ccm.notify_port, frame.bytes)?;
        let [VERSION, kind, family, protocol] = array(body, 0)? else { return None };
        let kind = [Kind::Cc, Kind::Release, Kind::Upstream]
            .into_iter()
            .find(|&known| known as u8 == kind)?;
        let (src, dst) = match (family, body.len()) {
            (4, 16) => (array::<4>(body, 8)?.into(), array::<4>(body, 12)?.into()),
            (6, 40) => (array::<16>(body, 8)?.into(), array::<16>(body, 24)?.into()),
            _ => return None,
        };
        let (src_port, dst_port) = (word(body, 4)?, word(body, 6)?);
        let flow = FlowKey { src, dst, protocol, src_port, dst_port };
        let is_damaged = Packet::walk(frame, profile).integrity(frame.bytes).is_damaged();
        (!is_damaged).then(|| Self::new(kind, headers.flow.dst, flow))
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>, from: IpAddr, port: u16) {
        let own =
            FlowKey { src: from, dst: self.to, protocol: UDP, src_port: port, dst_port: port };
        let (datagram, flow) = (Datagram::control(bytes, &own), self.flow);
        let family = if flow.src.is_ipv4() { 4 } else { 6 };
        bytes.extend([self.version, self.kind as u8, family, flow.protocol]);
        bytes.extend(flow.src_port.to_be_bytes());
        bytes.extend(flow.dst_port.to_be_bytes());
        push_address(bytes, flow.src);
        push_address(bytes, flow.dst);
        datagram.finish(bytes);
    }
}

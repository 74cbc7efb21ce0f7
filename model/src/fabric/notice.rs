//! The three notifications.

use super::craft::Datagram;
use super::headers::{FlowKey, Headers, UDP};
use sinckit_wire::{CcmProfile, Frame, Notification, Packet, Profile};
use std::net::IpAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Cc = 1,
    Release = 2,
    Upstream = 3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Notice {
    pub version: u16,
    pub kind: Kind,
    pub to: IpAddr,
    pub flow: FlowKey,
}

impl Notice {
    pub(super) fn new(kind: Kind, to: IpAddr, flow: FlowKey) -> Self {
        Self { version: Notification::VERSION, kind, to, flow }
    }

    /// There is none in a packet that is malformed or damaged.
    pub(super) fn read(frame: &Frame<'_>, headers: &Headers, profile: &Profile) -> Option<Self> {
        let body = headers.udp_to(profile.ccm.notify_port, frame.bytes)?;
        let layout = &profile.ccm.notification;
        let Notification { version, kind, protocol, src, dst, src_port, dst_port } =
            layout.read(body)?;
        let kind = [Kind::Cc, Kind::Release, Kind::Upstream]
            .into_iter()
            .find(|&known| known as u16 == kind)?;
        let len = layout.len_for(if src.is_ipv4() { 4 } else { 6 });
        (version == Notification::VERSION && len == Some(body.len())).then_some(())?;
        let flow = FlowKey { src, dst, protocol, src_port, dst_port };
        let is_damaged = Packet::walk(frame, profile).integrity(frame.bytes).is_damaged();
        (!is_damaged).then(|| Self::new(kind, headers.flow.dst, flow))
    }

    /// There is no frame if the profile's layout has no room for the flow.
    pub(super) fn frame(&self, from: IpAddr, ccm: &CcmProfile) -> Option<Vec<u8>> {
        let FlowKey { src, dst, protocol, src_port, dst_port } = self.flow;
        let (version, kind, port) = (self.version, self.kind as u16, ccm.notify_port);
        let notification = Notification { version, kind, protocol, src, dst, src_port, dst_port };
        let body = ccm.notification.write(&notification).ok()?;
        let own =
            FlowKey { src: from, dst: self.to, protocol: UDP, src_port: port, dst_port: port };
        let mut bytes = Vec::new();
        let datagram = Datagram::control(&mut bytes, &own);
        bytes.extend(body);
        datagram.finish(&mut bytes);
        Some(bytes)
    }
}

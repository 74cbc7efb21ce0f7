//! The proxies at the two ends of a tunnel (draft §5).
//!
//! Each is a bump in the wire. An answer (D=1 and L=1) travels against the requests, so for it the
//! two swap their jobs.

use crate::design::Design;
use crate::switch::{Egress, Reading, Reason, is_cut};
use crate::{Node, Sink};
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{Frame, Nanos, Packet, Role};

pub(crate) struct Proxy {
    design: Design,
    is_ingress: bool,
    now: Nanos,
    egress: Egress,
    /// The frame on the other side of the proxy.
    crossed: Vec<u8>,
}

impl Proxy {
    pub fn new(design: Design, role: Role) -> Self {
        let (is_ingress, egress) = (role == Role::IngressProxy, Egress::default());
        Self { design, is_ingress, now: Nanos::MIN, egress, crossed: Vec::new() }
    }

    /// Fills `crossed`, and gives its walk. The error says why the frame stays as it is.
    fn cross(&mut self, frame: &Frame<'_>, packet: &Packet) -> Result<(Packet, Reason), Reason> {
        let reading = Reading::of(frame, packet, &mut self.design).ok_or(Reason::Transit)?;
        if reading.damaged {
            return Err(Reason::Damaged);
        }
        if is_cut(frame, packet) {
            return Err(Reason::Cut);
        }
        let is_answer = reading.header.done && reading.header.loopback;
        let wraps = self.is_ingress != is_answer;
        let Design { profile, setup, .. } = &self.design;
        let has_tunnel = !wraps || profile.limits.allows_tunnel(setup.tunnel.kind);
        if !(reading.supported && has_tunnel) {
            return Err(Reason::Declined);
        }
        let crossed = match wraps {
            true => packet
                .encapsulate(frame, profile, &setup.tunnel, is_answer, &mut self.crossed)
                .map(|packet| (packet, Reason::Wrapped)),
            false => self.unwrap(frame, packet).map(|packet| (packet, Reason::Unwrapped)),
        };
        crossed.ok_or(Reason::Declined)
    }

    fn unwrap(&mut self, frame: &Frame<'_>, packet: &Packet) -> Option<Packet> {
        packet.decapsulate(frame.bytes, &mut self.crossed)?;
        let inner = Packet::walk_served(&frame.with_bytes(&self.crossed), &self.design.profile);
        let place = inner.sinc().map(|layer| layer.start()..layer.payload());
        if let (Some(copy), Some(place)) = (packet.sinc_copy(), place)
            && place.len() == HEADER_LEN
        {
            let copy = copy.header(frame.bytes);
            inner.edit(&mut self.crossed, |bytes| bytes[place].copy_from_slice(copy));
        }
        Some(inner)
    }
}

impl Node for Proxy {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.run_until(frame.time, sink);
        self.now = self.now.max(frame.time);
        let packet = Packet::walk_served(frame, &self.design.profile);
        match self.cross(frame, &packet) {
            Ok((packet, reason)) => {
                let crossed = Frame { time: self.now, ..frame.with_bytes(&self.crossed) };
                self.egress.replace(&mut self.design, frame, &crossed, &packet, reason, sink);
            }
            Err(reason) => {
                self.egress.pass(&mut self.design, self.now, frame, &packet, reason, sink)
            }
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        self.egress.deadline()
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.now = self.now.max(now);
        self.egress.send_due(self.now, sink);
    }
}

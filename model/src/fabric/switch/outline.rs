//! The short way through a switch, for a frame that only needs routing.

use super::forward::Arrival;
use super::{Plan, Switch};
use crate::fabric::Packed;
use crate::fabric::headers::{Headers, ROCE_PORT};
use crate::fabric::line::Waiting;
use crate::fabric::packed::HEAD;
use crate::{Node, Sink};
use sinckit_wire::{Frame, Nanos, Port};
use std::rc::Rc;

impl Switch {
    /// Does what [`Node::receive`] does, but leaves RoCEv2 packed where it can. Then `sink` gets
    /// the frame's outline, which [`Packed::of`] makes whole again.
    #[inline]
    pub fn receive_packed(
        &mut self,
        now: Nanos,
        port: Port,
        mut packed: Packed,
        sink: &mut Sink<'_>,
    ) {
        let plan = &*Rc::clone(&self.plan);
        let (bytes, len) = packed.outline();
        if self.only_routes()
            && (port as usize) < self.ports.len()
            && let Some(headers) = &Headers::read_inline(&bytes[..bytes.len().min(HEAD)], &plan.profile)
            && headers.flow.dst_port == ROCE_PORT
            // The ICRC covers an option.
            && headers.tag.is_none_or(|tag| !tag.is_option)
        {
            if self.timers.first().is_some_and(|due| due <= now) {
                self.expire(now, sink);
            }
            self.keep_up(plan, now);
            let frame = &Frame { wire_len: len as u32, port, ..Frame::ethernet(now, bytes) };
            let (ingress, target) = (Some(port), plan.owner(headers.flow.dst));
            if let Some(passage) = self.admit(plan, &Arrival { frame, headers, ingress, target }) {
                let (bytes, len) = (packed.outline_mut(), len as u64);
                self.rewrite(plan, headers, &passage, bytes);
                let (egress, is_control) = (passage.decision.port, passage.is_control);
                if self.leaves_no_trace(plan, [port, egress], len, now) {
                    self.counters.forwarded += 1;
                    self.counters.deepest =
                        self.counters.deepest.max(if is_control { 0 } else { len });
                    self.port(egress).line.send(bytes, len, now, sink);
                } else {
                    let (bytes, missing) = (plan.copy(bytes), len as u32 - bytes.len() as u32);
                    self.enqueue(
                        plan,
                        egress,
                        Waiting { bytes, missing, since: now, ingress, is_control },
                    );
                }
            }
            return self.settle(plan, now, sink);
        }
        let mut bytes = plan.buffer();
        packed.unpack(&mut bytes);
        self.receive(&Frame { port, ..Frame::ethernet(now, &bytes) }, sink);
        plan.recycle(bytes);
    }

    /// Whether nothing in it reads a RoCEv2 payload.
    #[inline]
    fn only_routes(&self) -> bool {
        self.ingress.is_none()
            && self.egress.is_none()
            && !self.hooks.watch_tags()
            && self.ccm.notify_port != ROCE_PORT
    }

    /// Whether a frame would leave its queue at once, and cross no threshold while it is there.
    #[inline]
    fn leaves_no_trace(&self, plan: &Plan, ports: [Port; 2], len: u64, now: Nanos) -> bool {
        let [way_in, way_out] = ports.map(|port| &self.ports[port as usize]);
        way_out.line.is_idle(now)
            && !way_out.is_congested
            && len < self.ccm.high.0
            && plan.congestion.pfc.is_none_or(|pfc| way_in.intake.held + len < pfc.xoff.0)
    }
}

//! A frame's way out of its queue.

use super::{Plan, Switch, SwitchPort, Timer};
use crate::Sink;
use crate::fabric::line::{Waiting, is_pause};
use crate::fabric::{DropReason, Fate, Hop};
use sinckit_wire::{Frame, Nanos, Port};

/// Utilisation is averaged over the time of this many bytes.
const AVERAGED_BYTES: usize = 100_000;

impl Switch {
    /// Sends all that can leave at `now`, and routes the frames that this gives rise to.
    #[inline]
    pub(super) fn settle(&mut self, plan: &Plan, now: Nanos, sink: &mut Sink<'_>) {
        loop {
            while let Some(port) = self.ready.pop() {
                self.drain(plan, port, now, sink);
            }
            if self.extra.routed.is_empty() {
                return;
            }
            for bytes in std::mem::take(&mut self.extra.routed) {
                self.route(plan, &Frame::ethernet(now, &bytes), None, None);
            }
        }
    }

    #[inline]
    pub(super) fn wake(&mut self, port: Port, now: Nanos) {
        if self.port(port).wakes_at == now {
            self.port(port).wakes_at = Nanos::MAX;
            self.ready.push(port);
        }
    }

    #[inline]
    fn drain(&mut self, plan: &Plan, port: Port, now: Nanos, sink: &mut Sink<'_>) {
        while let Some(due) = self.port(port).line.due() {
            if due > now {
                if due < self.port(port).wakes_at {
                    self.port(port).wakes_at = due;
                    self.timers.set(due, Timer::Send, port);
                }
                return;
            }
            let Some(mut frame) = self.dequeue(plan, port, now) else { return };
            if is_pause(&frame.bytes) {
                self.port(port).line.send(&frame.bytes, frame.len(), now, sink);
            } else if self.egress.is_none() || self.pass_stage(plan, port, &mut frame, now) {
                self.counters.forwarded += 1;
                self.port(port).line.send(&frame.bytes, frame.len(), now, sink);
            }
            plan.recycle(frame.bytes);
        }
    }

    #[inline]
    fn dequeue(&mut self, plan: &Plan, port: Port, now: Nanos) -> Option<Waiting> {
        let frame = self.port(port).line.pop(plan)?;
        if !is_pause(&frame.bytes) {
            self.count_out(plan, &frame, now);
            self.note_shrinking(port, now);
        }
        Some(frame)
    }

    /// Whether the frame is to be sent.
    fn pass_stage(&mut self, plan: &Plan, port: Port, frame: &mut Waiting, now: Nanos) -> bool {
        let hop = self.hop(frame.ingress, Some(port), frame.is_control, [frame.since, now]);
        let Some(stage) = &mut self.egress else { return true };
        let is_sent = stage.depart(&hop, &mut frame.bytes, &mut self.extra) == Fate::Send;
        while let Some(mut bytes) = self.extra.following.pop() {
            self.port(port).line.address(&mut bytes);
            let clone = Waiting::own(plan.copy(&bytes), now, frame.is_control);
            self.count_in(plan, &clone);
            self.port(port).line.push_front(plan, clone);
        }
        if is_sent {
            let port = self.port(port);
            let busy = port.line.rate.map_or(0, |rate| rate.time_for(frame.len() as usize));
            port.utilisation = 1.0 - (1.0 - hop.utilisation) * port.decay(busy);
        }
        is_sent
    }

    pub(super) fn hop(
        &self,
        ingress_port: Option<Port>,
        egress_port: Option<Port>,
        is_control: bool,
        [ingress_time, egress_time]: [Nanos; 2],
    ) -> Hop {
        let [way_in, way_out] =
            [ingress_port, egress_port].map(|port| Some(&self.ports[port? as usize]));
        let idle = |port: &SwitchPort| (egress_time - port.line.free_at).max(0);
        Hop {
            ingress_port,
            egress_port,
            ingress_time,
            egress_time,
            queue: is_control.into(),
            queue_depth: way_out.map_or(0, |port| port.line.depth_of(is_control)),
            buffer_depth: self.buffered,
            utilisation: way_out.map_or(0.0, |port| port.utilisation * port.decay(idle(port))),
            mtu: way_out.map_or(0, |port| port.line.mtu),
            from_host: way_in.is_some_and(|port| port.line.to_host),
            to_host: way_out.is_some_and(|port| port.line.to_host),
        }
    }

    pub(super) fn lose_link(&mut self, plan: &Plan, port: Port, now: Nanos) {
        self.flush(plan, port, DropReason::LinkDown, now);
        self.forget_pauses(port);
    }

    /// Drops all that waits at a port.
    pub(super) fn flush(&mut self, plan: &Plan, port: Port, reason: DropReason, now: Nanos) {
        while let Some(frame) = self.dequeue(plan, port, now) {
            if !is_pause(&frame.bytes) {
                let hop = self.hop(frame.ingress, Some(port), frame.is_control, [frame.since, now]);
                self.report_drop(&hop, &frame.bytes, reason);
            }
            plan.recycle(frame.bytes);
        }
    }
}

impl SwitchPort {
    /// The weight that the past keeps in the average after `time`.
    fn decay(&self, time: Nanos) -> f32 {
        (-(time as f32) / self.line.nominal_rate().time_for(AVERAGED_BYTES) as f32).exp()
    }
}

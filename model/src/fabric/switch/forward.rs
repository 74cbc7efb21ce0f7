//! A packet's way into its egress queue.

use super::steer::Decision;
use super::{Plan, Switch};
use crate::fabric::headers::{CE, CONTROL_DSCP, Headers, Tag};
use crate::fabric::line::Waiting;
use crate::fabric::{DropReason, Hop};
use sinckit_wire::ArIndicator;
use sinckit_wire::{CongestionMode, Frame, Port};
use std::net::IpAddr;

pub(super) struct Arrival<'a> {
    pub frame: &'a Frame<'a>,
    pub headers: &'a Headers,
    /// None for a frame of the switch's own.
    pub ingress: Option<Port>,
    /// The node that it is for.
    pub target: Option<usize>,
}

/// How an admitted packet goes on.
pub(super) struct Passage {
    pub decision: Decision,
    is_in_transit: bool,
    pub is_control: bool,
}

impl Switch {
    /// Forwards a frame that a stage or the switch has made, to `target` or else its destination.
    pub(super) fn route(
        &mut self,
        plan: &Plan,
        frame: &Frame<'_>,
        ingress: Option<Port>,
        target: Option<usize>,
    ) {
        let Some(headers) = &Headers::read(frame.bytes, &plan.profile) else {
            self.counters.dropped += 1;
            return;
        };
        let target = target.or(plan.owner(headers.flow.dst));
        self.forward(plan, &Arrival { frame, headers, ingress, target });
    }

    pub(super) fn forward(&mut self, plan: &Plan, arrival: &Arrival<'_>) {
        let Some(passage) = self.admit(plan, arrival) else { return };
        let Arrival { frame, headers, ingress, .. } = *arrival;
        let mut bytes = plan.copy(frame.bytes);
        self.rewrite(plan, headers, &passage, &mut bytes);
        headers.tag.inspect(|tag| self.hooks.tag(tag, &mut bytes));
        let (missing, is_control) =
            (frame.wire_len.saturating_sub(frame.bytes.len() as u32), passage.is_control);
        let waiting = Waiting { bytes, missing, since: frame.time, ingress, is_control };
        self.enqueue(plan, passage.decision.port, waiting);
    }

    /// Chooses the port, or drops the packet.
    #[inline(always)]
    pub(super) fn admit(&mut self, plan: &Plan, arrival: &Arrival<'_>) -> Option<Passage> {
        let Arrival { frame, headers, ingress, target } = *arrival;
        let is_control = headers.dscp == CONTROL_DSCP;
        let hash = headers.flow.digest(self.salt);
        let paths = target.and_then(|target| plan.paths(self.phase, (self.node, target), hash));
        let Some((paths, hashed)) = paths else {
            return self.refuse(arrival, None, DropReason::NoRoute);
        };
        // What a stage held back is as much in transit as what it passed on at once.
        let is_in_transit = ingress.is_some() || plan.owner(headers.flow.src) != Some(self.node);
        if is_in_transit && headers.hops_left <= 1 {
            return self.refuse(arrival, None, DropReason::TtlExpired);
        }
        let decision = if is_control {
            Decision { port: hashed, marks: false, writes_indicator: paths.len() > 1 }
        } else {
            self.steer(plan, arrival, paths, hashed)
        };
        let (port, len) = (decision.port, frame.bytes.len().max(frame.wire_len as usize));
        if headers.len > self.port(port).line.mtu as usize {
            return self.refuse(arrival, Some(port), DropReason::TooLong);
        }
        if !self.has_room(plan, ingress, port, is_control, len as u64) {
            return self.refuse(arrival, Some(port), DropReason::QueueFull);
        }
        Some(Passage { decision, is_in_transit, is_control })
    }

    #[inline(always)]
    pub(super) fn rewrite(
        &mut self,
        plan: &Plan,
        headers: &Headers,
        passage: &Passage,
        bytes: &mut [u8],
    ) {
        let Decision { port, marks, writes_indicator } = passage.decision;
        self.port(port).line.address(bytes);
        if passage.is_in_transit {
            headers.lower_hops(bytes);
        }
        if marks && headers.ecn != 0 && headers.ecn != CE {
            headers.mark(bytes);
            self.counters.marked += 1;
        }
        if let Some(tag) = &headers.tag
            && writes_indicator
            && plan.congestion.mode == CongestionMode::Coordinated
        {
            self.write_indicator(plan, tag, bytes);
        }
    }

    #[inline]
    pub(super) fn enqueue(&mut self, plan: &Plan, port: Port, frame: Waiting) {
        let now = frame.since;
        self.count_in(plan, &frame);
        self.port(port).line.push(plan, frame);
        self.note_growth(plan, port, now);
        self.ready.push(port);
    }

    #[inline]
    fn write_indicator(&self, plan: &Plan, tag: &Tag, bytes: &mut [u8]) {
        let graph = plan.graph();
        let fits = |address: &&IpAddr| address.is_ipv4() == (tag.kind == 2);
        let own = match tag.kind {
            1 => Some(ArIndicator::Id(graph.id(self.node))),
            _ => graph.addresses(self.node).iter().find(fits).copied().map(ArIndicator::Address),
        };
        if let Some(own) = own {
            tag.edit(bytes, &plan.profile, |body| plan.profile.ccm.tag.set_indicator(body, own));
        }
    }

    /// Drops the packet, so there is no passage.
    #[cold]
    fn refuse(
        &mut self,
        arrival: &Arrival<'_>,
        port: Option<Port>,
        reason: DropReason,
    ) -> Option<Passage> {
        let (frame, is_control) = (arrival.frame, arrival.headers.dscp == CONTROL_DSCP);
        let hop = self.hop(arrival.ingress, port, is_control, [frame.time; 2]);
        self.report_drop(&hop, frame.bytes, reason);
        None
    }

    pub(super) fn report_drop(&mut self, hop: &Hop, bytes: &[u8], reason: DropReason) {
        self.counters.dropped += 1;
        if let Some(stage) = self.egress.as_mut().filter(|_| hop.ingress_port.is_some()) {
            stage.dropped(hop, bytes, reason, &mut self.extra);
            self.extra.routed.append(&mut self.extra.following);
        }
    }
}

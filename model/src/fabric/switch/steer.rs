//! Which path a packet of data takes, and whether it is marked, in each mode.

use super::forward::Arrival;
use super::{Plan, Switch};
use crate::fabric::Treatment;
use crate::fabric::headers::FlowKey;
use crate::fabric::notice::{Kind, Notice};
use crate::fabric::plan::mix;
use foldhash::HashMap;
use sinckit_wire::units::SECOND;
use sinckit_wire::{ArIndicator, CongestionMode, Nanos, Port};
use std::net::IpAddr;

/// A flow that has been silent for this long, and for `hold`, is forgotten.
const IDLE: Nanos = SECOND;

pub(super) struct Decision {
    pub port: Port,
    pub marks: bool,
    pub writes_indicator: bool,
}

/// The flows that were moved or reported. Any other costs no memory.
#[derive(Debug, Default)]
pub(super) struct Flows {
    known: HashMap<FlowKey, FlowState>,
    swept_at: Nanos,
    lots_drawn: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct FlowState {
    seen_at: Nanos,
    /// Where to, and when.
    moved: Option<(Port, Nanos)>,
    /// A switch downstream wants it moved.
    is_unwanted: bool,
    /// When it was named in an upstream AR: first in this spell of congestion, and last.
    asked: Option<[Nanos; 2]>,
}

impl Switch {
    #[inline]
    pub(super) fn steer(
        &mut self,
        plan: &Plan,
        arrival: &Arrival<'_>,
        paths: &[Port],
        hashed: Port,
    ) -> Decision {
        let is_calm = plan.congestion.mode == CongestionMode::Coordinated
            && !self.port(hashed).is_congested
            && !self.hooks.watch_treatments()
            && !self.flows.known.contains_key(&arrival.headers.flow);
        match is_calm {
            true => Decision { port: hashed, marks: false, writes_indicator: paths.len() > 1 },
            false => self.weigh(plan, arrival, paths, hashed),
        }
    }

    fn weigh(
        &mut self,
        plan: &Plan,
        arrival: &Arrival<'_>,
        paths: &[Port],
        hashed: Port,
    ) -> Decision {
        let (flow, now) = (&arrival.headers.flow, arrival.frame.time);
        let before = self.flows.known.get_mut(flow).map_or_else(FlowState::default, |state| {
            state.seen_at = now;
            *state
        });
        let mut state = before;
        let moved_to = state.moved.map(|(port, _)| port).filter(|port| paths.contains(port));
        let port = moved_to.unwrap_or(hashed);
        let mut decision = Decision { port, marks: false, writes_indicator: false };
        let is_congested = self.port(port).is_congested;
        let mode = plan.congestion.mode;
        if matches!(mode, CongestionMode::Cc | CongestionMode::Uncoordinated) {
            decision.marks = self.draw_mark(plan, port).unwrap_or(is_congested);
        }
        if matches!(mode, CongestionMode::Ar | CongestionMode::Uncoordinated) && is_congested {
            decision.port = self.try_move(&mut state, paths, port, now).unwrap_or(port);
        }
        if mode == CongestionMode::Coordinated {
            self.coordinate(plan, arrival, paths, &mut state, &mut decision);
        }
        if state != before {
            self.remember(*flow, state, now);
        }
        decision
    }

    #[inline]
    fn coordinate(
        &mut self,
        plan: &Plan,
        arrival: &Arrival<'_>,
        paths: &[Port],
        state: &mut FlowState,
        decision: &mut Decision,
    ) {
        let (port, now) = (decision.port, arrival.frame.time);
        let is_cc = arrival.headers.tag.is_some_and(|tag| tag.cc);
        let mut treatment = Treatment {
            writes_indicator: paths.len() > 1,
            may_move: !is_cc,
            may_ask_upstream: !is_cc,
            marks_at_once: false,
        };
        self.hooks.treat(&mut treatment);
        decision.writes_indicator = treatment.writes_indicator;
        let is_congested = self.port(port).is_congested;
        let is_incast = is_congested && self.port(port).line.to_host;
        let tries_reroute = is_congested && !is_incast && !treatment.marks_at_once;
        if (std::mem::take(&mut state.is_unwanted) || tries_reroute)
            && treatment.may_move
            && let Some(other) = self.try_move(state, paths, port, now)
        {
            decision.port = other;
            return;
        }
        if is_incast {
            self.report_incast(plan, port, arrival.headers, now);
        }
        let awaits_reroute = tries_reroute
            && treatment.may_ask_upstream
            && self.ask_upstream(plan, arrival, port, state);
        decision.marks =
            is_congested && !awaits_reroute && self.draw_mark(plan, port).unwrap_or(true);
    }

    /// Moves a flow to the emptiest other path that is not congested, unless it has just moved.
    fn try_move(
        &mut self,
        state: &mut FlowState,
        paths: &[Port],
        from: Port,
        now: Nanos,
    ) -> Option<Port> {
        if state.moved.is_some_and(|(_, at)| now - at < self.ccm.hold.0) {
            return None;
        }
        let of = |port: Port| &self.ports[port as usize];
        let free = paths.iter().copied().filter(|&port| port != from && !of(port).is_congested);
        // A lot breaks ties, lest all flows crowd onto the lowest port.
        let lot = self.salt ^ self.counters.moves << 32;
        let port = free.min_by_key(|&port| {
            let line = &of(port).line;
            (line.depth(), line.open_at() > now, mix(lot ^ u64::from(port)))
        })?;
        state.moved = Some((port, now));
        self.counters.moves += 1;
        Some(port)
    }

    /// Whether there is a switch upstream that still has time to move the flow.
    fn ask_upstream(
        &mut self,
        plan: &Plan,
        arrival: &Arrival<'_>,
        port: Port,
        state: &mut FlowState,
    ) -> bool {
        let Some(to) = self.reroute_point(plan, arrival) else { return false };
        let (now, onset) = (arrival.frame.time, self.port(port).changed_at);
        let mut first = state.asked.map(|[first, _]| first).filter(|&first| first >= onset);
        if state.asked.is_none_or(|[_, last]| now - last >= self.ccm.hold.0) {
            state.asked = Some([*first.get_or_insert(now), now]);
            self.notify(plan, Notice::new(Kind::Upstream, to, arrival.headers.flow));
        }
        first.is_none_or(|first| now - first < self.ccm.react.0)
    }

    /// The address of the other switch that the AR indicator names, if one can be written to.
    fn reroute_point(&self, plan: &Plan, arrival: &Arrival<'_>) -> Option<IpAddr> {
        let tag = arrival.headers.tag?;
        let address = match plan.profile.ccm.tag.read(&arrival.frame.bytes[tag.body()])?.indicator {
            ArIndicator::Id(id) => {
                let node = plan.graph().with_id(id)?;
                let known = plan.graph().addresses(node).iter().copied();
                let usable = known.filter(|&to| plan.address_like(self.node, to).is_some());
                usable.min_by_key(|to| to.is_ipv4() != arrival.headers.flow.src.is_ipv4())?
            }
            ArIndicator::Address(address) => address,
        };
        let is_other = plan.owner(address).is_some_and(|node| node != self.node);
        (is_other && plan.address_like(self.node, address).is_some()).then_some(address)
    }

    /// Takes a notification that is addressed to this switch. The flow's next packet shows whether
    /// it is CC traffic, so that decides.
    pub(super) fn heed(&mut self, notice: &Notice, now: Nanos) {
        if notice.kind == Kind::Upstream && self.plan.congestion.mode == CongestionMode::Coordinated
        {
            let state = self.flows.known.get(&notice.flow).copied().unwrap_or_default();
            self.remember(notice.flow, FlowState { is_unwanted: true, ..state }, now);
        }
    }

    fn remember(&mut self, flow: FlowKey, state: FlowState, now: Nanos) {
        let (flows, idle) = (&mut self.flows, IDLE.max(self.ccm.hold.0));
        if now - flows.swept_at >= idle {
            flows.known.retain(|_, state| now - state.seen_at < idle);
            flows.swept_at = now;
        }
        flows.known.insert(flow, FlowState { seen_at: now, ..state });
    }

    /// What the setup's ramp says of a packet that joins this queue, if there is a ramp.
    #[inline]
    fn draw_mark(&mut self, plan: &Plan, port: Port) -> Option<bool> {
        let (ramp, depth) = (plan.congestion.ecn?, self.port(port).line.depth());
        if depth <= ramp.min.0 || depth > ramp.max.0 {
            return Some(depth > ramp.max.0);
        }
        self.flows.lots_drawn += 1;
        let lot = mix(self.salt ^ self.flows.lots_drawn) % (100 * (ramp.max.0 - ramp.min.0));
        Some(lot < u64::from(ramp.percent) * (depth - ramp.min.0))
    }
}

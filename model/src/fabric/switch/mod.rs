//! A routing switch with finite egress queues.

mod egress;
mod forward;
mod incast;
mod outline;
mod pause;
mod steer;
mod timers;

use super::headers::{Headers, ROCE_PORT};
use super::line::{Line, is_pause};
use super::notice::Notice;
use super::plan::Phase;
use super::stage::steered_to;
use super::{EgressStage, Extra, Plan, decisions, host};
use crate::design::Hooks;
use crate::{Behaviour, Node, Sink};
use forward::Arrival;
use sinckit_wire::{CcmProfile, Frame, LinkType, Nanos, Port, Role};
use std::hint::black_box;
use std::rc::Rc;
use timers::{Timer, Timers};

/// Routes IP packets between the nodes of its topology, and drops all else.
pub struct Switch {
    plan: Rc<Plan>,
    node: usize,
    salt: u64,
    phase: Phase,
    ports: Vec<SwitchPort>,
    /// A timer that is no longer needed does nothing.
    timers: Timers,
    /// The ports that may have something new to send.
    ready: Vec<Port>,
    /// The bytes in all queues, and those of them that came through no port.
    buffered: u64,
    own_data: u64,
    ccm: CcmProfile,
    flows: steer::Flows,
    hooks: Hooks,
    ingress: Option<Box<dyn Node>>,
    egress: Option<Box<dyn EgressStage>>,
    extra: Extra,
    counters: Counters,
}

/// What every frame needs comes first, in two lines of the processor's cache.
#[repr(C, align(128))]
struct SwitchPort {
    intake: pause::Intake,
    /// The earliest `Timer::Send` that is set.
    wakes_at: Nanos,
    is_congested: bool,
    utilisation: f32,
    line: Line,
    /// When it last became congested, or clear.
    changed_at: Nanos,
    notified: incast::Notified,
}

/// What a switch has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Frames sent, but for PFC.
    pub forwarded: u64,
    pub dropped: u64,
    pub marked: u64,
    /// Of a flow to another path.
    pub moves: u64,
    pub notifications: u64,
    /// How often a neighbour was stopped.
    pub pauses: u64,
    /// The most bytes of data in one queue.
    pub deepest: u64,
}

impl Switch {
    /// `node` is its place in the plan's graph. A fault of another role has no effect.
    pub fn new(plan: &Rc<Plan>, node: usize, behaviour: &Behaviour) -> Self {
        let (hooks, ccm) = decisions::design(plan, Role::CcmSwitch, behaviour);
        let port = |line| SwitchPort {
            line,
            wakes_at: Nanos::MAX,
            is_congested: false,
            changed_at: 0,
            utilisation: 0.0,
            notified: incast::Notified::default(),
            intake: pause::Intake::default(),
        };
        Self {
            plan: Rc::clone(plan),
            node,
            salt: plan.salt(node),
            phase: plan.phase_at(Nanos::MIN),
            ports: Line::all(plan, node).map(port).collect(),
            timers: Timers::default(),
            ready: Vec::new(),
            buffered: 0,
            own_data: 0,
            ccm,
            flows: steer::Flows::default(),
            hooks,
            ingress: None,
            egress: None,
            extra: Extra::default(),
            counters: Counters::default(),
        }
    }

    /// The stage takes every IP packet but notifications and the RoCEv2 of [`super::Host`]s. What
    /// it emits is routed by its destination, or [`super::towards`] a node.
    pub fn set_ingress(&mut self, stage: Box<dyn Node>) {
        self.ingress = Some(stage);
    }

    pub fn set_egress(&mut self, stage: Box<dyn EgressStage>) {
        self.egress = Some(stage);
    }

    #[inline]
    pub fn ports(&self) -> usize {
        self.ports.len()
    }

    /// Brings the ports into the processor's cache all at once, which pays before many frames.
    #[inline]
    pub fn prefetch(&self) {
        for port in &self.ports {
            black_box((port.is_congested, port.line.depth()));
        }
        self.ports.iter().for_each(|port| port.line.prefetch());
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    #[inline]
    fn port(&mut self, port: Port) -> &mut SwitchPort {
        &mut self.ports[port as usize]
    }

    fn take(&mut self, plan: &Plan, frame: &Frame<'_>) {
        if is_pause(frame.bytes) {
            return self.obey(plan, frame);
        }
        let Some(headers) = &Headers::read(frame.bytes, &plan.profile) else {
            self.counters.dropped += 1;
            return;
        };
        let (ingress, target) = (Some(frame.port), plan.owner(headers.flow.dst));
        let is_notice = headers.udp_to(self.ccm.notify_port, frame.bytes).is_some();
        let is_of_hosts = || headers.udp_to(ROCE_PORT, frame.bytes).is_some_and(host::is_own_roce);
        if is_notice && target == Some(self.node) {
            let mut notice = Notice::read(frame, headers, &plan.profile);
            self.hooks.notified(&mut notice);
            notice.inspect(|notice| self.heed(notice, frame.time));
        } else if self.ingress.is_none() || is_notice || is_of_hosts() {
            self.forward(plan, &Arrival { frame, headers, ingress, target });
        } else {
            self.run_ingress(plan, ingress, |stage, sink| stage.receive(frame, sink));
        }
    }

    fn run_ingress(
        &mut self,
        plan: &Plan,
        ingress: Option<Port>,
        call: impl FnOnce(&mut dyn Node, &mut Sink<'_>),
    ) {
        let Some(mut stage) = self.ingress.take() else { return };
        call(&mut *stage, &mut |frame| {
            let chosen = steered_to(frame.port).filter(|&node| node < plan.graph().len());
            self.route(plan, frame, ingress, chosen);
        });
        self.ingress = Some(stage);
    }

    /// Follows the links that have gone down or come up by `now`.
    #[inline]
    fn keep_up(&mut self, plan: &Plan, now: Nanos) {
        while self.phase.end <= now {
            self.enter_next_phase(plan, now);
        }
    }

    #[cold]
    fn enter_next_phase(&mut self, plan: &Plan, now: Nanos) {
        let change = self.phase.end;
        self.phase = plan.phase_at(change);
        for port in 0..self.ports.len() as Port {
            if !plan.is_up(self.port(port).line.link, change) {
                self.lose_link(plan, port, now);
            }
        }
    }
}

impl Node for Switch {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.expire(frame.time, sink);
        let plan = &*Rc::clone(&self.plan);
        self.keep_up(plan, frame.time);
        if frame.link == LinkType::ETHERNET && (frame.port as usize) < self.ports.len() {
            self.take(plan, frame);
        } else {
            self.counters.dropped += 1;
        }
        self.settle(plan, frame.time, sink);
    }

    #[inline]
    fn deadline(&self) -> Option<Nanos> {
        match (self.timers.first(), self.ingress.as_ref().and_then(|stage| stage.deadline())) {
            (Some(own), Some(of_stage)) => Some(own.min(of_stage)),
            (own, of_stage) => own.or(of_stage),
        }
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        while let Some(due) = self.deadline().filter(|&due| due <= now) {
            let plan = &*Rc::clone(&self.plan);
            self.keep_up(plan, due);
            if self.timers.first() != Some(due) {
                self.run_ingress(plan, None, |stage, sink| stage.expire(due, sink));
            } else if let Some((timer, port)) = self.timers.pop() {
                match timer {
                    Timer::Send => self.wake(port, due),
                    Timer::Release => self.release(plan, port, due),
                    Timer::RenewPause => self.renew_pause(plan, port, due),
                }
            }
            self.settle(plan, due, sink);
        }
    }
}

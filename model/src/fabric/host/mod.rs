//! A host that sends and receives flows over RoCEv2.

mod flow;
mod rate;
mod receiver;
mod roce;
mod sender;

pub use flow::{Flow, HostEvent};
pub(super) use roce::is_own_roce;

use super::headers::{CONTROL_DSCP, FlowKey, Headers, ROCE_PORT};
use super::line::{Line, Waiting, is_pause};
use super::notice::{Kind, Notice};
use super::stage::steered_to;
use super::{Plan, decisions};
use crate::design::Hooks;
use crate::{Behaviour, Node, Sink};
use foldhash::{HashMap, HashSet};
use receiver::{Connection, Receiver};
use roce::Bth;
use sender::Sender;
use sinckit_wire::{Frame, LinkType, Nanos, Port, Role};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::rc::Rc;

/// Bounds the memory that notifications without a release, and events that nobody takes, can fill.
const MOST_KEPT: usize = 1 << 20;

/// Its flows, and its other frames as one, take turns at the link. It answers an RDMA READ with a
/// flow too, which is how a tester makes it send.
pub struct Host {
    plan: Rc<Plan>,
    node: usize,
    salt: u64,
    now: Nanos,
    /// Most hosts have one.
    ports: SmallVec<[HostPort; 1]>,
    timers: BinaryHeap<Reverse<(Nanos, Timer)>>,
    /// By queue pair.
    senders: HashMap<u32, Sender>,
    tickets: u64,
    /// Counts the packets of data sent.
    serial: u32,
    /// The flows whose CC indicator is 1.
    controlled: HashSet<FlowKey>,
    receivers: HashMap<Connection, Receiver>,
    swept_at: Nanos,
    events: VecDeque<HostEvent>,
    application: Option<Box<dyn Node>>,
    hooks: Box<Hooks>,
}

struct HostPort {
    line: Line,
    /// When a flow may send, with its ticket and its queue pair.
    turns: BinaryHeap<Reverse<(Nanos, u64, u32)>>,
    /// Whether a flow goes before the other frames of data.
    is_flows_turn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    /// Of a sender, with its queue pair and ticket.
    Silence(u32, u64),
    Gap(Connection),
}

impl HostPort {
    #[inline]
    fn turn_due(&self) -> Nanos {
        self.turns.peek().map_or(Nanos::MAX, |turn| turn.0.0.max(self.line.open_at()))
    }

    #[inline]
    fn due(&self) -> Nanos {
        self.line.due().unwrap_or(Nanos::MAX).min(self.turn_due())
    }
}

impl Host {
    /// `node` is its place in the plan's graph. A fault of another role has no effect.
    pub fn new(plan: &Rc<Plan>, node: usize, behaviour: &Behaviour) -> Self {
        let port = |line| HostPort { line, turns: BinaryHeap::new(), is_flows_turn: false };
        Self {
            plan: Rc::clone(plan),
            node,
            salt: plan.salt(node),
            now: 0,
            ports: Line::all(plan, node).map(port).collect(),
            timers: BinaryHeap::new(),
            senders: HashMap::default(),
            tickets: 0,
            serial: 0,
            controlled: HashSet::default(),
            receivers: HashMap::default(),
            swept_at: 0,
            events: VecDeque::new(),
            application: None,
            hooks: decisions::design(plan, Role::CcmHost, behaviour).0.into(),
        }
    }

    /// The deadline may change. A flow to no other node of the topology, or with an id that is in
    /// use or too high, is given up at once.
    pub fn add_flow(&mut self, flow: Flow) {
        if self.open(&Rc::clone(&self.plan), &flow).is_none() {
            let time = flow.start.max(self.now);
            self.events.push_back(HostEvent::GaveUp { id: flow.id, time });
        }
    }

    #[inline]
    pub fn next_event(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }

    /// Queues an IP packet in an Ethernet frame at `frame.time`, and fills in its MACs. It gets no
    /// C-tag and no rate control. One that has no route is lost. Its port may be
    /// [`super::towards`] a node.
    pub fn send(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.expire(frame.time, sink);
        self.carry(&Rc::clone(&self.plan), frame);
        self.expire(frame.time, sink);
    }

    /// It takes every frame that is not PFC, a notification or part of a flow. What it emits is
    /// sent as by [`Self::send`].
    pub fn set_application(&mut self, application: Box<dyn Node>) {
        self.application = Some(application);
    }

    fn carry(&mut self, plan: &Plan, frame: &Frame<'_>) {
        if let Some(headers) = Headers::read(frame.bytes, &plan.profile) {
            let via = steered_to(frame.port).filter(|&node| node < plan.graph().len());
            let is_control = headers.dscp == CONTROL_DSCP;
            self.enqueue(plan, (&headers.flow, via), plan.copy(frame.bytes), is_control);
        }
    }

    fn enqueue(
        &mut self,
        plan: &Plan,
        (flow, via): (&FlowKey, Option<usize>),
        mut bytes: Vec<u8>,
        is_control: bool,
    ) {
        let (phase, hash) = (plan.phase_at(self.now), flow.digest(self.salt));
        let path_to = |to| plan.paths(phase, (self.node, to), hash);
        let path = via.and_then(path_to).or_else(|| path_to(plan.owner(flow.dst)?));
        let Some((_, port)) = path else { return plan.recycle(bytes) };
        let line = &mut self.ports[port as usize].line;
        if is_control && line.depth_of(true) > plan.congestion.queue.0 {
            return plan.recycle(bytes);
        }
        line.address(&mut bytes);
        line.push(plan, Waiting::own(bytes, self.now, is_control));
    }

    fn run_application(&mut self, plan: &Plan, call: impl FnOnce(&mut dyn Node, &mut Sink<'_>)) {
        let Some(mut application) = self.application.take() else { return };
        call(&mut *application, &mut |frame| self.carry(plan, frame));
        self.application = Some(application);
    }

    /// Whether the frame was for the NIC, and not for the application.
    #[inline]
    fn take(&mut self, plan: &Plan, frame: &Frame<'_>) -> bool {
        if is_pause(frame.bytes) {
            self.ports[frame.port as usize].line.obey(frame);
            return true;
        }
        let headers = Headers::read(frame.bytes, &plan.profile);
        let is_ours = |headers: &Headers| plan.owner(headers.flow.dst) == Some(self.node);
        let Some(headers) = headers.filter(is_ours) else { return false };
        if headers.udp_to(plan.profile.ccm.notify_port, frame.bytes).is_some() {
            self.heed(Notice::read(frame, &headers, &plan.profile));
            return true;
        }
        let payload = headers.udp_to(ROCE_PORT, frame.bytes).filter(|bytes| is_own_roce(bytes));
        let Some((bth, body)) = payload.and_then(Bth::read) else { return false };
        match bth.opcode {
            ..=roce::SEND_ONLY => self.take_data(plan, &headers, bth, body),
            roce::ACKNOWLEDGE => {
                self.take_ack(plan, bth, body);
                self.drop_void_timers();
            }
            roce::CNP => _ = self.take_cnp(plan, bth),
            roce::READ_REQUEST => {
                self.answer_read(plan, roce::way_back(&headers.flow), (bth, body), self.now);
            }
            _ => return false,
        }
        self.events.truncate(MOST_KEPT);
        true
    }

    fn heed(&mut self, mut notice: Option<Notice>) {
        self.hooks.notified(&mut notice);
        let is_ours = |notice: &Notice| self.plan.owner(notice.flow.src) == Some(self.node);
        match notice.filter(is_ours) {
            Some(Notice { kind: Kind::Cc, flow, .. }) if self.controlled.len() < MOST_KEPT => {
                self.controlled.insert(flow);
            }
            Some(Notice { kind: Kind::Release, flow, .. }) => _ = self.controlled.remove(&flow),
            _ => {}
        }
    }

    /// Does one thing that is due.
    fn act(&mut self, plan: &Plan, sink: &mut Sink<'_>) {
        let now = self.now;
        if let Some(port) = self.ports.iter().position(|port| port.due() <= now) {
            self.transmit(plan, port as Port, sink);
        } else if let Some(&Reverse((_, timer))) = self.timers.peek().filter(|one| one.0.0 <= now) {
            self.timers.pop();
            match timer {
                Timer::Silence(queue_pair, _) => self.time_out(plan, queue_pair),
                Timer::Gap(connection) => self.ask_again(plan, connection),
            }
            self.drop_void_timers();
        } else {
            self.run_application(plan, |application, sink| application.expire(now, sink));
        }
    }

    fn transmit(&mut self, plan: &Plan, index: Port, sink: &mut Sink<'_>) {
        let (now, port) = (self.now, &mut self.ports[index as usize]);
        let is_line_due = port.line.due().is_some_and(|due| due <= now);
        let yields = port.is_flows_turn && port.line.depth_of(true) == 0 && port.turn_due() <= now;
        let from_line = is_line_due && !yields;
        let frame = if from_line { port.line.pop(plan) } else { self.take_turn(plan, index) };
        let Some(frame) = frame else { return };
        let port = &mut self.ports[index as usize];
        if !frame.is_control {
            port.is_flows_turn = from_line;
        }
        if plan.is_up(port.line.link, now) {
            port.line.send(&frame.bytes, frame.len(), now, sink);
        }
        plan.recycle(frame.bytes);
    }

    /// Keeps the first timer a valid one, so that a host that is done has no deadline.
    fn drop_void_timers(&mut self) {
        while let Some(&Reverse((due, timer))) = self.timers.peek() {
            let is_valid = match timer {
                Timer::Silence(queue_pair, ticket) => self.holds(queue_pair, ticket),
                Timer::Gap(connection) => self.awaits_gap(&connection, due),
            };
            if is_valid {
                return;
            }
            self.timers.pop();
        }
    }
}

impl Node for Host {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.expire(frame.time, sink);
        let plan = &*Rc::clone(&self.plan);
        let is_cabled =
            frame.link == LinkType::ETHERNET && (frame.port as usize) < self.ports.len();
        if is_cabled && !self.take(plan, frame) {
            self.run_application(plan, |application, sink| application.receive(frame, sink));
        }
        self.expire(frame.time, sink);
    }

    #[inline]
    fn deadline(&self) -> Option<Nanos> {
        let timer = self.timers.peek().map(|timer| timer.0.0);
        let application = self.application.as_ref().and_then(|application| application.deadline());
        let others = timer.unwrap_or(Nanos::MAX).min(application.unwrap_or(Nanos::MAX));
        let due = self.ports.iter().map(HostPort::due).fold(others, Nanos::min);
        (due != Nanos::MAX).then_some(due.max(self.now))
    }

    #[inline]
    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        while let Some(due) = self.deadline().filter(|&due| due <= now.max(self.now)) {
            self.now = due;
            self.act(&Rc::clone(&self.plan), sink);
        }
        self.now = self.now.max(now);
    }
}

//! A running fabric, as its drivers see it.

mod agenda;
mod events;
mod nodes;
mod taps;
mod wires;

use crate::Summary;
use nodes::{Machine, Station};
use sinckit_model::Behaviour;
use sinckit_model::fabric::{Flow, Host, HostEvent, Plan, Switch, towards};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, Graph, Nanos, Profile, Setup};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::rc::Rc;
use wires::Wires;

/// It bounds what a node can send in one turn, and fits the 14 bits that arrivals are sorted by.
const MOST_LOOKAHEAD: Nanos = 10 * MICROSECOND;

/// Of drivers. It goes before what nodes have to do at its moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    Wake { driver: u16 },
    LinksChanged,
}

pub(crate) struct Network {
    plan: Rc<Plan>,
    profile: Profile,
    setup: Setup,
    seed: u64,
    behaviours: Vec<Behaviour>,
    stations: Vec<Station>,
    wires: Wires,
    now: Nanos,
    lookahead: Nanos,
    /// By time, and then in the order of planning.
    calls: BinaryHeap<Reverse<(Nanos, u64, Call)>>,
    calls_planned: u64,
    /// The frame that is being delivered.
    landed: Vec<u8>,
    /// The driver that is being called.
    driver: u16,
    /// The driver of each flow.
    owners: Vec<u16>,
    /// Nodes whose deadlines a driver may have changed.
    touched: Vec<usize>,
    alarms: Rc<RefCell<Vec<(Nanos, u16)>>>,
    host_events: VecDeque<(usize, HostEvent)>,
}

/// Lets a node wake the driver that installed it.
#[derive(Clone, Debug)]
pub(crate) struct Alarm {
    driver: u16,
    alarms: Rc<RefCell<Vec<(Nanos, u16)>>>,
}

impl Alarm {
    /// A time in the past means now.
    pub fn ring_at(&self, time: Nanos) {
        self.alarms.borrow_mut().push((time, self.driver));
    }
}

impl Network {
    /// There is a behaviour for each node. `recorded` lists links in rising order.
    pub fn new(
        profile: &Profile,
        setup: Setup,
        seed: u64,
        behaviours: Vec<Behaviour>,
        recorded: &[usize],
    ) -> Result<Self, String> {
        let plan = Plan::new(profile, &setup, seed)?;
        let station = |(node, behaviour)| Station::new(&plan, profile, &setup, node, behaviour);
        let wires = Wires::new(&setup.topology, plan.graph(), recorded);
        Ok(Self {
            stations: behaviours.iter().enumerate().map(station).collect(),
            now: setup.topology.epoch,
            lookahead: wires.quickest_hop().unwrap_or(Nanos::MAX).min(MOST_LOOKAHEAD),
            wires,
            calls: BinaryHeap::new(),
            calls_planned: 0,
            touched: (0..behaviours.len()).collect(),
            profile: profile.clone(),
            plan,
            setup,
            seed,
            behaviours,
            landed: Vec::new(),
            driver: 0,
            owners: Vec::new(),
            alarms: Rc::default(),
            host_events: VecDeque::new(),
        })
    }

    pub fn now(&self) -> Nanos {
        self.now
    }

    /// How far one node may be ahead of another, where every driver is local.
    pub fn lookahead(&self) -> Nanos {
        self.lookahead
    }

    pub fn plan(&self) -> &Rc<Plan> {
        &self.plan
    }

    pub fn graph(&self) -> &Graph {
        self.plan.graph()
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn behaviour(&self, node: usize) -> &Behaviour {
        &self.behaviours[node]
    }

    pub fn switch(&mut self, node: usize) -> &mut Switch {
        self.touch(node);
        match &mut self.stations[node].machine {
            Machine::Switch(switch) => switch,
            Machine::Host(_) => unreachable!("a scenario's names are checked"),
        }
    }

    pub fn host(&mut self, node: usize) -> &mut Host {
        self.touch(node);
        match &mut self.stations[node].machine {
            Machine::Host(host) => host,
            Machine::Switch(_) => unreachable!("a scenario's names are checked"),
        }
    }

    /// Has the node's deadline read again when the driver returns.
    pub fn touch(&mut self, node: usize) {
        self.touched.push(node);
    }

    /// Puts a frame into a host's queue: that towards `via`, or else towards its destination.
    pub fn send(&mut self, host: usize, via: Option<usize>, bytes: &[u8]) {
        self.touch(host);
        self.serve_deadline(host);
        let frame = Frame { port: via.map_or(0, towards), ..Frame::ethernet(self.now(), bytes) };
        if let Machine::Host(machine) = &mut self.stations[host].machine {
            machine.send(&frame, &mut |frame| self.wires.carry(host, frame));
        }
    }

    /// `flow` gets the id, which is also returned.
    pub fn add_flow(&mut self, host: usize, flow: impl FnOnce(u32) -> Flow) -> u32 {
        let id = self.owners.len() as u32;
        self.owners.push(self.driver);
        self.host(host).add_flow(flow(id));
        id
    }

    /// The receiver is not touched, since its deadline stays.
    pub fn forget_flow(&mut self, from: usize, to: usize, id: u32) {
        if let Machine::Host(host) = &mut self.stations[to].machine {
            host.forget_flow(from, id);
        }
    }

    pub fn wake_at(&mut self, time: Nanos) {
        self.alarm().ring_at(time);
    }

    pub fn alarm(&self) -> Alarm {
        Alarm { driver: self.driver, alarms: self.alarms.clone() }
    }

    /// Adds what the nodes and links have counted, and gives the setup back.
    pub fn finish(self, summary: &mut Summary) -> Setup {
        (summary.hops, summary.lost) = (self.wires.hops, self.wires.lost);
        for (node, station) in self.stations.iter().enumerate() {
            if let Some(counters) = station.counters() {
                summary.add_switch(self.graph().name(node), &counters);
            }
        }
        self.setup
    }
}

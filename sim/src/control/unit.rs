//! The SINC unit of a switch: it computes for the groups that it is given, and keeps packets on
//! their explicit paths. Whatever it has no path for goes to its IP destination.

use super::resources::{Advertisement, Lane};
use super::tree::Tree;
use crate::network::Network;
use foldhash::HashMap;
use sinckit_model::fabric::towards;
use sinckit_model::{DESTINATION_PORT, Node, Orders, Sink, managed_switch};
use sinckit_ops::Mode;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Frame, Group, Nanos, Packet, Profile, Topology};
use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// The packets of a group that share a path, by where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Leg {
    /// A source's individual requests, `start` and `end`.
    Root(u16),
    /// Contributions or partials.
    Parent(u16),
    /// The results for them, with L=1.
    Child(u16),
    Destination,
}

struct Step {
    /// None at the switch that makes the packets.
    from: Option<usize>,
    to: usize,
    /// The whole path. While any link of it is down, its packets follow the IP routes.
    path: Rc<[Lane]>,
}

#[derive(Default)]
struct Entry {
    computes: bool,
    steps: HashMap<Leg, Step>,
}

#[derive(Default)]
struct Table {
    groups: HashMap<u32, Entry>,
    /// The groups that are deleted, each with the time when its last packet has passed.
    draining: VecDeque<(Nanos, u32)>,
    orders: Orders,
}

/// What is the same for all units.
struct Lab {
    profile: Profile,
    topology: Topology,
}

/// The controller's line to the units. A switch gets one when it is first on a path.
pub(super) struct Units {
    lab: Rc<Lab>,
    tables: BTreeMap<usize, Rc<RefCell<Table>>>,
}

impl Units {
    pub fn new(network: &Network) -> Self {
        let (profile, topology) = (network.profile().clone(), network.setup().topology.clone());
        Self { lab: Rc::new(Lab { profile, topology }), tables: BTreeMap::new() }
    }

    pub fn establish(
        &mut self,
        (id, group): (u32, &Group),
        tree: &Tree,
        offers: &BTreeMap<usize, Advertisement>,
        network: &mut Network,
    ) {
        let mut paths = vec![(Leg::Destination, Rc::<[Lane]>::from(&tree.onward[..]))];
        for (&source, &sender) in &tree.senders {
            let branch: Rc<[Lane]> = tree.branch(sender).collect();
            paths.push((Leg::Child(source), branch.iter().rev().map(|it| it.reversed()).collect()));
            paths.push((Leg::Parent(source), branch));
            paths.push((Leg::Root(source), tree.path_to_root(sender).collect()));
        }
        let mut entries: BTreeMap<usize, Entry> = BTreeMap::new();
        for (leg, path) in paths {
            for (hop, lane) in path.iter().enumerate() {
                let from = hop.checked_sub(1).map(|before| path[before].from);
                let step = Step { from, to: lane.to, path: path.clone() };
                entries.entry(lane.from).or_default().steps.insert(leg, step);
            }
        }
        entries.retain(|&node, _| !network.graph().is_host(node));
        for (node, mut entry) in entries {
            let install = || Unit::install(node, offers.get(&node), &self.lab, network);
            let mut table = self.tables.entry(node).or_insert_with(install).borrow_mut();
            entry.computes = tree.nodes.contains_key(&node);
            if entry.computes {
                table.orders.serve(id, group.clone());
            }
            table.groups.insert(id, entry);
        }
    }

    /// The packets that are still on their way are served as before.
    pub fn delete(&self, group: u32, now: Nanos) {
        let sinc = &self.lab.profile.sinc;
        let drained = now.saturating_add(sinc.timeout.0).saturating_add(sinc.slack.0);
        for mut table in self.tables.values().map(|table| table.borrow_mut()) {
            if table.groups.contains_key(&group) {
                table.draining.push_back((drained, group));
            }
        }
    }
}

struct Unit {
    /// Its port `n + 1` is the switch's port `n`.
    engine: Box<dyn Node>,
    offer: Option<Advertisement>,
    steering: Steering,
}

struct Steering {
    table: Rc<RefCell<Table>>,
    /// By port.
    neighbours: Vec<usize>,
    lab: Rc<Lab>,
}

impl Unit {
    fn install(
        node: usize,
        offer: Option<&Advertisement>,
        lab: &Rc<Lab>,
        network: &mut Network,
    ) -> Rc<RefCell<Table>> {
        let (table, graph) = (Rc::new(RefCell::new(Table::default())), network.graph());
        let (name, behaviour) = (graph.name(node), network.behaviour(node));
        let engine = managed_switch(&lab.profile, name, behaviour, &table.borrow().orders);
        let neighbours = graph.ports(node).iter().map(|far| far.node).collect();
        let steering = Steering { table: table.clone(), neighbours, lab: lab.clone() };
        network.switch(node).set_ingress(Box::new(Self {
            engine,
            offer: offer.cloned(),
            steering,
        }));
        table
    }
}

impl Table {
    fn forget_drained(&mut self, now: Nanos) {
        while let Some(&(_, group)) = self.draining.front().filter(|(time, _)| *time <= now) {
            self.draining.pop_front();
            self.groups.remove(&group);
            self.orders.forget(group);
        }
    }
}

impl Steering {
    fn header(&self, frame: &Frame<'_>) -> Option<Header> {
        Packet::walk_served(frame, &self.lab.profile).leading_header(frame.bytes)
    }

    /// `from` is the neighbour that it has just come from, unless it was made or held here.
    fn next_hop(&self, header: &Header, from: Option<usize>, now: Nanos) -> Option<usize> {
        let operation = self.lab.profile.sinc.operations.get(header.op)?;
        let leg = match (header.done, header.loopback, operation.operator().mode()) {
            (false, _, Mode::Individual) => Leg::Root(header.source),
            (false, _, Mode::Batch) => Leg::Parent(header.source),
            (true, true, _) => Leg::Child(header.source),
            (true, false, _) => Leg::Destination,
        };
        let table = self.table.borrow();
        let step = table.groups.get(&header.group)?.steps.get(&leg)?;
        // One that a node has forwarded may cross its path again, and must not be led back.
        let is_on_path = step.from == from;
        let is_whole = step.path.iter().all(|lane| self.lab.topology.is_up(lane.link, now));
        (is_on_path && is_whole).then_some(step.to)
    }

    /// `cause` is the packet that has just come, with the neighbour that sent it.
    fn send(&self, frame: &Frame<'_>, cause: Option<(Header, usize)>, sink: &mut Sink<'_>) {
        let back = frame.port.checked_sub(1).and_then(|port| self.neighbours.get(port as usize));
        let to = back.copied().or_else(|| {
            let header = self.header(frame)?;
            let passes =
                cause.filter(|(it, _)| (it.source, it.done) == (header.source, header.done));
            self.next_hop(&header, passes.map(|(_, from)| from), frame.time)
        });
        sink(&Frame { port: to.map_or(DESTINATION_PORT, towards), ..*frame });
    }
}

impl Node for Unit {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        let (steering, now) = (&self.steering, frame.time);
        steering.table.borrow_mut().forget_drained(now);
        let is_down = self.offer.as_ref().is_some_and(|offer| offer.was_down(now, now));
        let header = steering.header(frame);
        let is_served = header.is_some_and(|header| {
            let table = steering.table.borrow();
            // A unit that has stopped takes no new work, but finishes what it has begun.
            table.groups.get(&header.group).is_some_and(|entry| entry.computes)
                && (header.done || !is_down)
        });
        let cause = header.zip(steering.neighbours.get(frame.port as usize).copied());
        if is_served {
            let frame = Frame { port: frame.port + 1, ..*frame };
            self.engine.receive(&frame, &mut |frame| steering.send(frame, cause, sink));
        } else {
            steering.send(&Frame { port: DESTINATION_PORT, ..*frame }, cause, sink);
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        self.engine.deadline()
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.engine.expire(now, &mut |frame| self.steering.send(frame, None, sink));
    }
}

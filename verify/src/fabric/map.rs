//! The nodes and links of a run, and how much of each the capture shows.

use super::points::UNKNOWN_PORT;
use sinckit_wire::{FabricNode, Graph, Link, Nanos, NodeKind, Port, Role, Routes, Topology};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::RangeInclusive;

/// The name of a device that no topology describes.
const DEVICE: &str = "device";
/// So many tables of routes are kept, one for each time between two failures.
const MOST_TABLES: usize = 16;

pub(crate) type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct End {
    pub node: NodeId,
    pub port: Port,
}

#[derive(Debug)]
pub(crate) struct Map {
    pub topology: Topology,
    pub graph: Graph,
    /// The one node that is judged, if the others are only its tester.
    pub device: Option<NodeId>,
    is_captured: Vec<bool>,
    /// By node, how many of its links the capture lacks.
    unseen: Vec<usize>,
    /// When a link goes down or comes up, in order.
    changes: Vec<Nanos>,
    /// By the number of changes so far.
    tables: BTreeMap<usize, Routes>,
}

impl Map {
    pub(super) fn new(topology: Topology) -> Self {
        let graph = Graph::new(&topology);
        Self {
            device: topology.device.as_deref().and_then(|name| graph.index(name)),
            is_captured: vec![false; topology.links.len()],
            unseen: (0..graph.len()).map(|node| graph.ports(node).len()).collect(),
            changes: topology.changes(),
            tables: BTreeMap::new(),
            graph,
            topology,
        }
    }

    /// One device, of which only the role is known.
    pub(super) fn lone(role: Role) -> Self {
        let (mut topology, mut node) = (Topology::default(), FabricNode::default());
        if role == Role::CcmHost {
            node.kind = NodeKind::Host;
        }
        topology.nodes.insert(DEVICE.into(), node);
        topology.device = Some(DEVICE.into());
        Self::new(topology)
    }

    pub(super) fn capture(&mut self, link: usize) {
        if !std::mem::replace(&mut self.is_captured[link], true) {
            self.ends(link).iter().for_each(|end| self.unseen[end.node] -= 1);
        }
    }

    pub(super) fn capture_around(&mut self, node: NodeId) {
        for port in 0..self.graph.ports(node).len() {
            self.capture(self.graph.ports(node)[port].link);
        }
    }

    pub(super) fn ends(&self, link: usize) -> [End; 2] {
        self.topology.links[link].ends.each_ref().map(|name| {
            let node = self.graph.index(name).unwrap_or_default();
            let port = self.graph.ports(node).iter().position(|port| port.link == link);
            End { node, port: port.unwrap_or_default() as Port }
        })
    }

    pub fn has_links(&self) -> bool {
        !self.topology.links.is_empty()
    }

    pub fn name(&self, node: NodeId) -> &str {
        self.graph.name(node)
    }

    pub fn about(&self, node: NodeId) -> Option<&FabricNode> {
        self.topology.nodes.get(self.name(node)).filter(|_| self.has_links())
    }

    pub fn is_host(&self, node: NodeId) -> bool {
        self.graph.is_host(node)
    }

    /// Whether all of its links were captured.
    pub fn is_whole(&self, node: NodeId) -> bool {
        self.unseen[node] == 0
    }

    pub fn is_judged(&self, node: NodeId) -> bool {
        self.device.is_none_or(|device| device == node)
    }

    pub fn by_id(&self, id: u32) -> Option<NodeId> {
        self.graph.with_id(id).filter(|_| self.has_links())
    }

    pub fn by_address(&self, address: IpAddr) -> Option<NodeId> {
        self.graph.owner(address).filter(|_| self.has_links())
    }

    pub fn link_of(&self, end: End) -> Option<&Link> {
        let port = self.graph.ports(end.node).get(end.port as usize)?;
        self.topology.links.get(port.link)
    }

    pub fn peer(&self, end: End) -> Option<End> {
        let port = self.graph.ports(end.node).get(end.port as usize)?;
        Some(End { node: port.node, port: port.port })
    }

    /// "port 2 (to spine1)"
    pub fn port_text(&self, end: End) -> String {
        match self.peer(end) {
            Some(peer) => format!("port {} (to {})", end.port, self.name(peer.node)),
            None if end.port >= UNKNOWN_PORT => format!("capture port {}", end.port - UNKNOWN_PORT),
            None => format!("port {}", end.port),
        }
    }

    /// Whether a link goes down or comes up within this time.
    pub fn changes_in(&self, time: RangeInclusive<Nanos>) -> bool {
        self.eras(time).count() > 1
    }

    /// When one does.
    pub(super) fn changes_within(&self, time: RangeInclusive<Nanos>) -> &[Nanos] {
        let (first, last) = self.eras(time).into_inner();
        self.changes.get(first..last).unwrap_or_default()
    }

    /// Whether any link is down at some moment of this time.
    pub fn has_failure_in(&self, time: RangeInclusive<Nanos>) -> bool {
        let is_down = |link| !self.topology.is_up(link, *time.start());
        !self.changes.is_empty()
            && (self.changes_in(time.clone()) || (0..self.topology.links.len()).any(is_down))
    }

    /// Whether a failure has left a switch without a way to some host.
    pub(super) fn is_cut_off(&mut self, node: NodeId, time: Nanos) -> bool {
        let era = *self.eras(time..=time).end();
        self.has_failure_in(time..=time)
            && (0..self.graph.len())
                .any(|other| self.is_host(other) && self.next_hops(era, node, other).is_empty())
    }

    /// The stretches between two changes that this time touches.
    pub fn eras(&self, time: RangeInclusive<Nanos>) -> RangeInclusive<usize> {
        let before = self.changes.partition_point(|change| change < time.start());
        before..=self.changes.partition_point(|change| change <= time.end())
    }

    pub fn next_hops(&mut self, era: usize, from: NodeId, to: NodeId) -> &[Port] {
        if self.tables.len() >= MOST_TABLES && !self.tables.contains_key(&era) {
            self.tables.pop_first();
        }
        let Self { topology, graph, changes, tables, .. } = self;
        let routes = tables.entry(era).or_insert_with(|| {
            let before_all = changes.first().map_or(0, |first| first - 1);
            let time = era.checked_sub(1).map_or(before_all, |last| changes[last]);
            Routes::new(graph, |link| topology.is_up(link, time))
        });
        routes.next_hops(from, to)
    }
}

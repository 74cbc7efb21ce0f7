//! Finds the tree for a task, or the reason why there is none.
//!
//! Each node that can do the work is tried as the root of a tree of shortest paths. The tree that
//! puts the fewest packets on links wins.

use super::resources::{Lane, Resources};
use super::task::{Task, source_id};
use super::tree::Tree;
use crate::network::Network;
use sinckit_wire::text::{count, excerpt};
use sinckit_wire::{Carrier, Routes, TreeNode};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The Source IDs of nodes lie above this, and above those of the hosts.
const NODE_IDS: usize = 10_000;

/// What stands against a root. The later it is listed, the nearer the root came to serving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    Operation,
    Elements { most: usize },
    Down,
    Slots { free: u32 },
    Path,
    Children { most: usize },
    Bandwidth { link: Option<usize> },
}

pub(super) fn plan(task: &Task, resources: &Resources, network: &Network) -> Result<Tree, String> {
    let limits = &network.profile().limits;
    if !limits.allows_carrier(Carrier::Udp) {
        return Err("the profile's `limits` lack the carrier `udp`".into());
    }
    if task.is_batch() && !limits.allows_batch(task.sources.len(), task.elements()) {
        return Err("it has more sources or elements than the profile's `limits`".into());
    }
    let routes = network.plan().routes_at(network.now());
    let planner = Planner { task, resources, network, routes };
    let mut nearest = Obstacle::Operation;
    let trees = resources.nodes.keys().filter_map(|&root| {
        planner.tree_at(root).inspect_err(|&obstacle| nearest = nearest.max(obstacle)).ok()
    });
    let best = trees.min_by_key(|tree| {
        let packets: u64 = tree.streams(task).map(|(_, packets)| packets).sum();
        let depth = tree.senders.values().map(|&from| tree.path_to_root(from).count()).max();
        (packets, tree.nodes.len(), depth, Reverse(resources.free_slots(tree.root)))
    });
    best.ok_or_else(|| planner.explain(nearest))
}

struct Planner<'a> {
    task: &'a Task,
    resources: &'a Resources,
    network: &'a Network,
    routes: &'a Routes,
}

/// Shortest paths to one node, which stay together once they have met.
struct Paths {
    target: usize,
    /// The bits a second that one stream takes on the way there, and on the way back.
    needs: [u64; 2],
    next: BTreeMap<usize, Lane>,
    dead_ends: BTreeSet<usize>,
}

impl Paths {
    fn new(target: usize, needs: [u64; 2]) -> Self {
        Self { target, needs, next: BTreeMap::new(), dead_ends: BTreeSet::new() }
    }

    fn has(&self, node: usize) -> bool {
        node == self.target || self.next.contains_key(&node)
    }
}

impl Planner<'_> {
    fn can_serve(&self, node: usize) -> Result<(), Obstacle> {
        let (task, now) = (self.task, self.network.now());
        let offer = self.resources.nodes.get(&node).ok_or(Obstacle::Operation)?;
        let (operator, free) = (task.operation.operator(), self.resources.free_slots(node));
        if offer.operators.as_ref().is_some_and(|operators| !operators.contains(&operator)) {
            Err(Obstacle::Operation)
        } else if offer.elements < task.elements() {
            Err(Obstacle::Elements { most: offer.elements })
        } else if offer.was_down(now, now) {
            Err(Obstacle::Down)
        } else if free < task.slots() {
            Err(Obstacle::Slots { free })
        } else {
            Ok(())
        }
    }

    fn tree_at(&self, root: usize) -> Result<Tree, Obstacle> {
        self.can_serve(root)?;
        let task = self.task;
        let mut members = task.sources.iter().chain([&task.destination]);
        if members.any(|member| self.routes.hops(member.host, root).is_none()) {
            return Err(Obstacle::Path);
        }
        let requests = task.rate.map_or(0, |rate| rate.0);
        let results = requests.saturating_mul(task.results());
        let mut up = Paths::new(root, [requests, if task.loopback { results } else { 0 }]);
        let mut onward = Paths::new(task.destination.host, [results, 0]);
        if !(task.sources.iter().all(|source| self.connect(source.host, &mut up))
            && (task.loopback || self.connect(root, &mut onward)))
        {
            return Err(Obstacle::Bandwidth { link: None });
        }
        let next = |node: usize| onward.next.get(&node).copied();
        let onward = std::iter::successors(next(root), |lane| next(lane.to)).collect();
        let senders = task.sources.iter().enumerate().map(|(rank, it)| (source_id(rank), it.host));
        let mut tree =
            Tree { root, nodes: BTreeMap::new(), up: up.next, senders: senders.collect(), onward };
        self.place_nodes(&mut tree)?;
        let mut lanes = tree.claim(task).bandwidth.into_iter();
        match lanes.find(|&(lane, bits)| bits > self.resources.free_bandwidth(lane)) {
            Some((lane, _)) => Err(Obstacle::Bandwidth { link: Some(lane.link) }),
            None => Ok(tree),
        }
    }

    /// It joins the other paths early, and otherwise leads over nodes that can compute.
    fn connect(&self, from: usize, paths: &mut Paths) -> bool {
        if paths.has(from) || !paths.dead_ends.insert(from) {
            return paths.has(from);
        }
        let (ports, free) = (self.network.graph().ports(from), Resources::free_bandwidth);
        let far_ends = self.routes.next_hops(from, paths.target).iter();
        let mut lanes: Vec<Lane> = far_ends
            .map(|&port| ports[port as usize])
            .map(|far| Lane { link: far.link, from, to: far.node })
            .filter(|&lane| free(self.resources, lane) >= paths.needs[0])
            .filter(|&lane| free(self.resources, lane.reversed()) >= paths.needs[1])
            .collect();
        lanes.sort_by_key(|&lane| {
            let computes = self.can_serve(lane.to).is_ok();
            Reverse((paths.has(lane.to), computes, free(self.resources, lane)))
        });
        let chosen = lanes.into_iter().find(|lane| self.connect(lane.to, paths));
        paths.next.extend(chosen.map(|lane| (from, lane)));
        chosen.is_some()
    }

    /// From the leaves up, makes a node of each switch where streams meet, if it can be one.
    fn place_nodes(&self, tree: &mut Tree) -> Result<(), Obstacle> {
        let mut streams: BTreeMap<usize, Vec<u16>> =
            tree.senders.iter().map(|(&id, &host)| (host, vec![id])).collect();
        let mut lanes: Vec<Lane> = tree.up.values().copied().collect();
        lanes.sort_by_key(|lane| Reverse(self.routes.hops(lane.from, tree.root)));
        let most_children = |node: usize| self.resources.nodes[&node].children;
        for Lane { from, to, .. } in lanes {
            let mut ids = streams.remove(&from).unwrap_or_default();
            if self.task.is_divisible()
                && self.can_serve(from).is_ok()
                && (2..=most_children(from)).contains(&ids.len())
            {
                let id = source_id(NODE_IDS.max(self.task.sources.len()) + tree.nodes.len());
                let children = std::mem::replace(&mut ids, vec![id]);
                tree.nodes.insert(from, TreeNode::new(Some(id), children));
                tree.senders.insert(id, from);
            }
            streams.entry(to).or_default().extend(ids);
        }
        let (children, most) = (&streams[&tree.root], most_children(tree.root));
        if self.task.is_batch() && children.len() > most {
            return Err(Obstacle::Children { most });
        }
        tree.nodes.insert(tree.root, TreeNode::new(None, children.iter().copied()));
        Ok(())
    }

    fn explain(&self, obstacle: Obstacle) -> String {
        let (task, links) = (self.task, &self.network.setup().topology.links);
        let operator = task.operation.operator().name();
        match obstacle {
            Obstacle::Operation => format!("no node advertises `{operator}`"),
            Obstacle::Elements { most } => {
                format!("it has {} elements, and no node takes more than {most}", task.elements())
            }
            Obstacle::Down => "every node that could serve it has stopped computing".into(),
            Obstacle::Slots { free } => {
                let slots = count(task.slots().into(), "slot");
                format!("it needs {slots}, and no node has more than {free} free")
            }
            Obstacle::Path => "no node that could serve it reaches all of its hosts".into(),
            Obstacle::Children { most } => {
                format!("every root would have too many children; none takes more than {most}")
            }
            Obstacle::Bandwidth { link: Some(link) } => {
                format!("the link {} has too little bandwidth free", excerpt(&links[link].name()))
            }
            Obstacle::Bandwidth { link: None } => "no path has enough bandwidth free".into(),
        }
    }
}

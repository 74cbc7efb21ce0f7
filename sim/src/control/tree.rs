//! The nodes that compute for one group, and the explicit paths between them.

use super::resources::{Claim, Lane, Resources};
use super::task::Task;
use crate::network::Network;
use sinckit_wire::text::excerpt;
use sinckit_wire::{Nanos, TreeNode};
use std::collections::BTreeMap;

/// A path for an individual operation is a tree of one node.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub root: usize,
    pub nodes: BTreeMap<usize, TreeNode>,
    /// The next hop towards the root, of each source and each switch on the way.
    pub up: BTreeMap<usize, Lane>,
    /// Who sends under each Source ID: a host, or a node below the root.
    pub senders: BTreeMap<u16, usize>,
    /// From the root to the destination, for L=0.
    pub onward: Vec<Lane>,
}

impl Tree {
    pub fn path_to_root(&self, from: usize) -> impl Iterator<Item = Lane> {
        let next = |node: usize| self.up.get(&node).copied();
        std::iter::successors(next(from), move |lane| next(lane.to))
    }

    /// From a sender to the node that gathers it.
    pub fn branch(&self, sender: usize) -> impl Iterator<Item = Lane> {
        self.path_to_root(sender)
            .take_while(move |lane| lane.from == sender || !self.nodes.contains_key(&lane.from))
    }

    /// A lane for each stream of requests or results on it, with the packets that one SeqNum takes.
    pub fn streams(&self, task: &Task) -> impl Iterator<Item = (Lane, u64)> {
        let (results, loopback) = (task.results(), task.loopback);
        let up = self.senders.values().flat_map(|&sender| self.branch(sender));
        up.flat_map(move |lane| [Some((lane, 1)), loopback.then(|| (lane.reversed(), results))])
            .flatten()
            .chain(self.onward.iter().map(move |&lane| (lane, results)))
    }

    pub fn claim(&self, task: &Task) -> Claim {
        let slots = self.nodes.keys().map(|&node| (node, task.slots())).collect();
        let mut claim = Claim { slots, ..Claim::default() };
        if let Some(rate) = task.rate {
            for (lane, packets) in self.streams(task) {
                let bits = claim.bandwidth.entry(lane).or_default();
                *bits = bits.saturating_add(rate.0.saturating_mul(packets));
            }
        }
        claim
    }

    /// Why the tree, built at `since`, has to be replaced.
    pub fn flaw(&self, since: Nanos, resources: &Resources, network: &Network) -> Option<String> {
        let (now, graph, topology) = (network.now(), network.graph(), &network.setup().topology);
        let has_failed = |link: usize| {
            let starts = topology.links[link].down.iter().map(|out| topology.epoch + out.from.0);
            starts.into_iter().any(|start| since < start && start <= now)
        };
        let is_cut_off = |node: usize| {
            graph.ports(node).iter().all(|to| has_failed(to.link) || !topology.is_up(to.link, now))
        };
        let name = |node: usize| excerpt(graph.name(node));
        let mut nodes = self.nodes.keys().copied();
        if let Some(node) = nodes.find(|node| resources.nodes[node].was_down(since, now)) {
            return Some(format!("{} stopped computing", name(node)));
        }
        let lanes = || self.up.values().chain(&self.onward);
        if let Some(lane) = lanes().find(|lane| has_failed(lane.link)) {
            let mut ends = [lane.from, lane.to].into_iter();
            return Some(match ends.find(|&end| !graph.is_host(end) && is_cut_off(end)) {
                Some(switch) => format!("{} failed", name(switch)),
                None => format!("the link {} failed", excerpt(&topology.links[lane.link].name())),
            });
        }
        // Only on shortest paths can a packet that a node forwards never be steered back to it.
        let routes = network.plan().routes_at(now);
        let is_shortest = |lane: &Lane, to| routes.hops(lane.to, to) < routes.hops(lane.from, to);
        let end = self.onward.last().map_or(self.root, |lane| lane.to);
        let is_sound = self.up.values().all(|lane| is_shortest(lane, self.root))
            && self.onward.iter().all(|lane| is_shortest(lane, end));
        (!is_sound).then(|| "a shorter path came up".into())
    }
}

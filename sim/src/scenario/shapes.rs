//! The shapes of a fabric: its nodes, and which are cabled to which.

use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_wire::{FabricNode, Link, NodeKind, Topology};
use std::collections::HashMap;

const MOST_HOSTS: u64 = 16_384;
/// The table of routes grows with the square.
const MOST_SWITCHES: u64 = 2048;
const MOST_LINKS: u64 = 65_536;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LeafSpine {
    leaves: u32,
    spines: u32,
    /// On each leaf.
    hosts: u32,
}

/// `k` pods of `k` switches with `k` ports each.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FatTree {
    k: u32,
    /// On each edge switch; by default half its ports.
    hosts: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnyGraph {
    switches: Vec<String>,
    hosts: Vec<String>,
    links: Vec<[String; 2]>,
}

pub(super) fn check_size(hosts: u64, switches: u64, links: u64) -> Result<(), String> {
    let sizes = [
        (hosts, MOST_HOSTS, "hosts"),
        (switches, MOST_SWITCHES, "switches"),
        (links, MOST_LINKS, "links"),
    ];
    match sizes.into_iter().find(|(count, most, _)| count > most) {
        Some((count, most, what)) => Err(format!("that makes {count} {what}; the most is {most}")),
        None => Ok(()),
    }
}

fn numbered(stem: &str, count: u64) -> Vec<String> {
    (1..=count).map(|number| format!("{stem}{number}")).collect()
}

impl LeafSpine {
    pub fn graph(self) -> Result<AnyGraph, String> {
        let [leaves, spines, each] = [self.leaves, self.spines, self.hosts].map(u64::from);
        if leaves == 0 || each == 0 || spines == 0 && leaves > 1 {
            return Err(
                "it needs a leaf, a host on each, and a spine if there are two leaves".into()
            );
        }
        check_size(leaves * each, leaves + spines, leaves.saturating_mul(each + spines))?;
        let (leaves, spines) = (numbered("leaf", leaves), numbered("spine", spines));
        let mut graph = AnyGraph::with_hosts(&leaves, each);
        leaves.iter().for_each(|leaf| graph.cable(leaf, &spines));
        graph.switches = [leaves, spines].concat();
        Ok(graph)
    }
}

impl FatTree {
    pub fn graph(self) -> Result<AnyGraph, String> {
        if !(2..=40).contains(&self.k) || self.k % 2 == 1 || self.hosts == Some(0) {
            return Err("`k` is even, from 2 to 40, and `hosts` is above zero".into());
        }
        let half = u64::from(self.k / 2);
        let (layer, each) = (2 * half * half, self.hosts.map_or(half, u64::from));
        check_size(layer * each, 2 * layer + half * half, layer * (each + 2 * half))?;
        let (edges, aggs) = (numbered("edge", layer), numbered("agg", layer));
        let cores = numbered("core", half * half);
        let mut graph = AnyGraph::with_hosts(&edges, each);
        let half = half as usize;
        for (index, edge) in edges.iter().enumerate() {
            graph.cable(edge, &aggs[index / half * half..][..half]);
        }
        for (index, agg) in aggs.iter().enumerate() {
            graph.cable(agg, &cores[index % half * half..][..half]);
        }
        graph.switches = [edges, aggs, cores].concat();
        Ok(graph)
    }
}

impl AnyGraph {
    fn with_hosts(switches: &[String], each: u64) -> Self {
        let hosts = numbered("h", switches.len() as u64 * each);
        let uplink = |(index, host): (usize, &String)| {
            [host.clone(), switches[index / each as usize].clone()]
        };
        Self { links: hosts.iter().enumerate().map(uplink).collect(), hosts, switches: Vec::new() }
    }

    fn cable(&mut self, lower: &str, uppers: &[String]) {
        self.links.extend(uppers.iter().map(|upper| [lower.into(), upper.clone()]));
    }

    /// Switches get their ids in the order of their list, from 1.
    pub fn topology(self) -> Result<Topology, String> {
        let mut topology = Topology::default();
        let switches = self.switches.into_iter().map(|name| (name, NodeKind::Switch));
        let hosts = self.hosts.into_iter().map(|name| (name, NodeKind::Host));
        for (id, (name, kind)) in (1..).zip(switches.chain(hosts)) {
            if topology.nodes.contains_key(&name) {
                return Err(format!("two nodes are called `{name}`"));
            }
            let mut node = FabricNode::default();
            (node.kind, node.id) = (kind, Some(id));
            topology.nodes.insert(name, node);
        }
        let mut cables = HashMap::new();
        for ends in self.links {
            let mut link = Link::default();
            let count = cables.entry(ends.clone()).and_modify(|count| *count += 1).or_insert(1);
            link.name = (*count > 1).then(|| format!("{}.{count}", ends.join("-")));
            link.ends = ends;
            topology.links.push(link);
        }
        Ok(topology)
    }
}

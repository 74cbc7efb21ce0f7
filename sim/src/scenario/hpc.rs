//! The `hpc` of a scenario: a cluster whose master places jobs by the latency controller's costs.

use super::{Globs, Locate, Names, Place};
use crate::hpc::{Placement, Plan, Stream};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_latency::{Cluster, PortId};
use sinckit_wire::units::{Bytes, MICROSECOND, Span};
use sinckit_wire::{Graph, Routes, Setup, yaml};

const MOST_STREAMS: usize = 64;
const MOST_JOBS: u32 = 10_000;
const MOST_MESSAGES: u64 = 1_000_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Hpc {
    nodes: Globs,
    peers: Globs,
    #[serde(default)]
    placement: Placement,
    #[serde(default = "default_pause")]
    pause: Span,
    #[serde(default)]
    controller: Cluster,
    jobs: Vec<Stream>,
}

fn default_pause() -> Span {
    Span(100 * MICROSECOND)
}

/// The ports that send to a node from switches.
fn inlets(graph: &Graph, node: usize) -> impl Iterator<Item = (usize, PortId)> {
    let switches = graph.ports(node).iter().filter(|far| !graph.is_host(far.node));
    switches.map(|far| (far.node, PortId { node: graph.id(far.node), port: far.port }))
}

impl Hpc {
    pub fn resolve(
        self,
        setup: &Setup,
        names: &Names,
        place: &Place<'_>,
    ) -> Result<Plan, yaml::Error> {
        let (graph, at) = (names.graph(), place.key("controller"));
        let address = setup.int.as_ref().and_then(|int| int.reports.collector);
        let Some(collector) = address.and_then(|address| graph.owner(address)) else {
            return Err(place.error("the controller needs `setup.int.reports.collector`"));
        };
        if self.controller.has_members() {
            return Err(at.error("here `hpc` gives the nodes, the networks and the jobs"));
        }
        self.controller.check(at.document, &at.path)?;
        let nodes = names.hosts(&self.nodes.0).at(&place.key("nodes"))?;
        let peers = names.hosts(&self.peers.0).at(&place.key("peers"))?;
        check_hosts(graph, &nodes, &peers).at(place)?;
        self.check_streams(nodes.len() as u64, &place.key("jobs"))?;

        let mut cluster = self.controller;
        for &node in &nodes {
            let links = inlets(graph, node);
            let mut ports: Vec<_> = links
                .flat_map(|(switch, link)| inlets(graph, switch).map(|one| one.1).chain([link]))
                .collect();
            let none = || place.key("nodes").error(format!("{} has no switch", graph.name(node)));
            let link = ports.pop().ok_or_else(none)?;
            cluster.add_node(graph.name(node), link, &ports);
        }
        let nodes: Vec<_> = nodes.iter().map(|&node| graph.name(node)).collect();
        for (id, stream) in (1..).zip(&self.jobs) {
            let heeds_costs = stream.latency_sensitive && self.placement == Placement::LeastRisky;
            cluster.add_network(id, heeds_costs, &nodes, stream.slots);
        }
        let (placement, pause) = (self.placement, self.pause.0);
        Ok(Plan { cluster, collector, peers, placement, pause, streams: self.jobs })
    }

    fn check_streams(&self, nodes: u64, place: &Place<'_>) -> Result<(), yaml::Error> {
        if !(1..=MOST_STREAMS).contains(&self.jobs.len()) {
            return Err(place.error(format!("list from 1 to {MOST_STREAMS} kinds of job")));
        }
        let mut all = 0;
        for (index, stream) in self.jobs.iter().enumerate() {
            let Stream { count, messages, slots, bytes: Bytes(bytes), every, gap, .. } = *stream;
            let place = place.index(index);
            let amounts = [
                ("count", count.into()),
                ("messages", messages.into()),
                ("slots", slots.into()),
                ("bytes", bytes),
                ("every", every.0 as u64),
                ("gap", gap.0 as u64),
            ];
            if let Some((key, _)) = amounts.iter().find(|(_, amount)| *amount == 0) {
                return Err(place.key(key).error("it is above zero"));
            }
            if count > MOST_JOBS {
                return Err(place.key("count").error(format!("it is at most {MOST_JOBS}")));
            }
            all += stream.flows();
            if all > MOST_MESSAGES {
                return Err(
                    place.error(format!("that makes {all} messages; the most is {MOST_MESSAGES}"))
                );
            }
            let lifetime = (gap.0 as u64).saturating_mul(u64::from(messages) - 1);
            let at_once = (lifetime / every.0 as u64 + 1).min(count.into());
            let room = nodes * u64::from(slots);
            if at_once > room {
                let why =
                    format!("{at_once} jobs run at once in {room} slots; raise `slots` or `every`");
                return Err(place.error(why));
            }
        }
        Ok(())
    }
}

fn check_hosts(graph: &Graph, nodes: &[usize], peers: &[usize]) -> Result<(), String> {
    if nodes.is_empty() || peers.is_empty() {
        return Err("it needs a host in `nodes` and one in `peers`".into());
    }
    if let Some(&both) = peers.iter().find(|peer| nodes.contains(peer)) {
        return Err(format!("{} is in both `nodes` and `peers`", graph.name(both)));
    }
    super::traffic::check_paths(graph, &Routes::new(graph, |_| true), (peers, nodes))
}

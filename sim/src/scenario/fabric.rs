//! The `fabric` and `failures` of a scenario, made into a topology with nothing left open.

use super::names::{self, Globs, Names};
use super::shapes::{self, AnyGraph, FatTree, LeafSpine};
use super::{Locate, Place};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{BitRate, Graph, NodeKind, Outage, Profile, TagCarrier, Topology, yaml};
use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv6Addr};

const DEFAULT_RATE: BitRate = BitRate(10_000_000_000);
const DEFAULT_DELAY: Span = Span(MICROSECOND);
const DEFAULT_MTU: u32 = 9000;
/// Each brings new routes.
const MOST_FAILURES: usize = 256;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Fabric {
    leaf_spine: Option<LeafSpine>,
    fat_tree: Option<FatTree>,
    graph: Option<AnyGraph>,
    rate: Option<BitRate>,
    host_rate: Option<BitRate>,
    delay: Option<Span>,
    mtu: Option<u32>,
    ip: Option<u8>,
    /// By pattern.
    links: BTreeMap<String, Cable>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Cable {
    rate: Option<BitRate>,
    delay: Option<Span>,
    mtu: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Failure {
    link: Option<Globs>,
    node: Option<Globs>,
    at: Span,
    until: Option<Span>,
}

impl Fabric {
    /// `given` is the topology of the setup.
    pub fn topology(
        &self,
        given: Topology,
        profile: &Profile,
        place: &Place<'_>,
    ) -> Result<Topology, yaml::Error> {
        let mut topology = self.shape(given, place)?;
        let hosts = topology.nodes.values().filter(|node| node.kind == NodeKind::Host).count();
        let [hosts, nodes, links] = [hosts, topology.nodes.len(), topology.links.len()];
        shapes::check_size(hosts as u64, (nodes - hosts) as u64, links as u64).at(place)?;
        topology.device = None;
        let prefers_v6 = match self.ip {
            None => profile.ccm.carrier == TagCarrier::Ipv6Option,
            Some(version @ (4 | 6)) => version == 6,
            Some(_) => return Err(place.key("ip").error("it is 4 or 6")),
        };
        address(&mut topology, prefers_v6);
        self.cable(&mut topology, place)?;
        Ok(topology)
    }

    fn shape(&self, given: Topology, place: &Place<'_>) -> Result<Topology, yaml::Error> {
        let (key, graph) = match (self.leaf_spine, self.fat_tree, &self.graph) {
            (None, None, None) if !given.nodes.is_empty() => return Ok(given),
            (Some(shape), None, None) => ("leaf_spine", shape.graph()),
            (None, Some(shape), None) => ("fat_tree", shape.graph()),
            (None, None, Some(graph)) => ("graph", Ok(graph.clone())),
            _ => {
                return Err(place.error(
                    "give one of `leaf_spine`, `fat_tree` and `graph`, \
                     like `fabric: {leaf_spine: {leaves: 2, spines: 2, hosts: 4}}`",
                ));
            }
        };
        let place = place.key(key);
        if !given.nodes.is_empty() {
            return Err(place.error("the setup has a `topology` too; keep one of them"));
        }
        let mut topology = graph.and_then(AnyGraph::topology).at(&place)?;
        topology.epoch = given.epoch;
        topology.check(place.document, &place.path)?;
        Ok(topology)
    }

    fn cable(&self, topology: &mut Topology, place: &Place<'_>) -> Result<(), yaml::Error> {
        let check_mtu = |mtu: Option<u32>, place: &Place<'_>| match mtu {
            None | Some(68..=65_535) => Ok(()),
            Some(_) => Err(place.key("mtu").error("an MTU is from 68 to 65535")),
        };
        check_mtu(self.mtu, place)?;
        for link in &mut topology.links {
            let has_host = link.ends.iter().any(|end| topology.nodes[end].kind == NodeKind::Host);
            let rate = self.host_rate.filter(|_| has_host).or(self.rate);
            link.rate = link.rate.or(rate).or(Some(DEFAULT_RATE));
            link.delay = link.delay.or(self.delay).or(Some(DEFAULT_DELAY));
            link.mtu = link.mtu.or(self.mtu).or(Some(DEFAULT_MTU));
        }
        let (names, mut exceptions) = (Names::new(topology), Vec::new());
        for (pattern, cable) in &self.links {
            let place = place.key("links").key(pattern);
            check_mtu(cable.mtu, &place)?;
            exceptions.push((names.links(std::slice::from_ref(pattern)).at(&place)?, cable));
        }
        // The pattern that matches fewer links has the last word.
        exceptions.sort_by_key(|(links, _)| std::cmp::Reverse(links.len()));
        for (links, cable) in exceptions {
            for link in links {
                let link = &mut topology.links[link];
                link.rate = cable.rate.or(link.rate);
                link.delay = cable.delay.or(link.delay);
                link.mtu = cable.mtu.or(link.mtu);
            }
        }
        Ok(())
    }
}

/// Gives each node the id, MAC and addresses that it lacks.
fn address(topology: &mut Topology, prefers_v6: bool) {
    let graph = Graph::new(topology);
    for (index, node) in topology.nodes.values_mut().enumerate() {
        (node.id, node.mac) = (Some(graph.id(index)), Some(graph.mac(index)));
    }
    let unused = |network: u8| {
        let pairs = (0..64_000u16).map(move |index| {
            let v4 = [10, network, (index / 250) as u8, (index % 250) as u8 + 1];
            let v6 = Ipv6Addr::new(0xFD00, network.into(), 0, 0, 0, 0, 0, index + 1);
            [IpAddr::from(v4), v6.into()]
        });
        pairs.filter(|pair| pair.iter().all(|&address| graph.owner(address).is_none()))
    };
    let (mut for_hosts, mut for_switches) = (unused(0), unused(255));
    for name in names::in_counting_order(topology) {
        if let Some(node) = topology.nodes.get_mut(&name).filter(|node| node.addresses.is_empty()) {
            let pair = match node.kind {
                NodeKind::Host => for_hosts.next(),
                _ => for_switches.next(),
            };
            node.addresses.extend(pair.into_iter().flatten());
            if prefers_v6 {
                node.addresses.reverse();
            }
        }
    }
}

pub(super) fn add_failures(
    topology: &mut Topology,
    failures: &[Failure],
    place: &Place<'_>,
) -> Result<(), yaml::Error> {
    if failures.len() > MOST_FAILURES {
        return Err(place.error(format!("list at most {MOST_FAILURES}")));
    }
    let names = Names::new(topology);
    for (index, failure) in failures.iter().enumerate() {
        let place = place.index(index);
        if failure.until.is_some_and(|until| until <= failure.at) {
            return Err(place.key("until").error("it is later than `at`"));
        }
        let links: BTreeSet<usize> = match (&failure.link, &failure.node) {
            (Some(links), None) => {
                names.links(&links.0).at(&place.key("link"))?.into_iter().collect()
            }
            (None, Some(nodes)) => {
                let nodes = names.nodes(&nodes.0).at(&place.key("node"))?;
                nodes
                    .iter()
                    .flat_map(|&node| names.graph().ports(node))
                    .map(|far| far.link)
                    .collect()
            }
            _ => return Err(place.error("give either a `link` or a `node`")),
        };
        for link in links {
            topology.links[link].down.push(Outage::new(failure.at, failure.until));
        }
    }
    Ok(())
}

//! The fabric as a snapshot shows it.

use super::Fabric;
use super::map::{Nodes, Path, Port};
use crate::bounded::table;
use crate::scene::Scene;
use crate::{
    CostRow, Evicted, LinkRow, NodeRow, PathRow, PortKey, PortRow, Selector, Table, selector,
};
use foldhash::{HashMap, HashSet};
use sinckit_latency::PortId;

/// Longer paths are not searched for the stretches that they contain.
const MOST_SEARCHED: usize = 16;

impl Fabric {
    pub fn count_evicted(&self, evicted: &mut Evicted) {
        evicted.ports = self.map.ports.evicted.max(self.controller.evicted());
        (evicted.links, evicted.paths) = (self.map.links.evicted, self.map.paths.evicted);
    }

    pub fn snapshot(&self, scene: &Scene) -> crate::Fabric {
        let rows = scene.config.rows;
        let paths = self.paths();
        let port_rank = |port: &&Port| (port.is_congested, port.last.time);
        crate::Fabric {
            nodes: self.nodes(&paths, scene),
            links: table(
                self.map.links.iter(),
                rows,
                |link| link.packets,
                |&[from, to], link| {
                    // A postcard does not name the next node.
                    let filter = match self.has_stacks {
                        true => format!("{} && {}", selector::port(from), selector::node(to.node)),
                        false => selector::port(from),
                    };
                    LinkRow { from, to, packets: link.packets, selector: Selector::new(filter) }
                },
            ),
            paths: table(
                paths.iter().copied(),
                rows,
                |path| path.packets,
                |nodes, path| {
                    let each: Vec<String> =
                        nodes.iter().map(|&node| selector::node(node)).collect();
                    // Postcards name one node each.
                    let filter = each.join(if self.has_stacks { " && " } else { " || " });
                    PathRow {
                        nodes: nodes.to_vec(),
                        names: nodes.iter().map(|&node| scene.names.switch(node)).collect(),
                        packets: path.packets,
                        latency: path.latency.percentiles(),
                        last: path.last,
                        selector: Selector::new(filter),
                    }
                },
            ),
            ports: table(self.map.ports.iter(), rows, port_rank, |&key, port| {
                self.port(key, port, scene)
            }),
            thresholds: self.controller.thresholds().iter().map(ToString::to_string).collect(),
            horizon: self.controller.horizon(),
            costs: self.costs(scene),
            unread_hops: self.unread_hops,
            drop_reports: self.drop_reports,
        }
    }

    /// Without those that are only a stretch of another, as a stack on its way is.
    fn paths(&self) -> Vec<(&Nodes, &Path)> {
        let mut stretches: HashSet<&[u32]> = HashSet::default();
        if self.map.paths.iter().any(|(_, path)| !path.is_whole) {
            for (nodes, _) in self.map.paths.iter().filter(|it| it.0.len() <= MOST_SEARCHED) {
                stretches.extend((1..nodes.len()).flat_map(|len| nodes.windows(len)));
            }
        }
        self.map
            .paths
            .iter()
            .filter(|(nodes, path)| path.is_whole || !stretches.contains(&nodes[..]))
            .collect()
    }

    fn nodes(&self, paths: &[(&Nodes, &Path)], scene: &Scene) -> Table<NodeRow> {
        let mut nodes: HashMap<u32, (u64, Option<usize>)> = HashMap::default();
        for (key, port) in self.map.ports.iter() {
            nodes.entry(key.node).or_default().0 += port.samples;
        }
        for (&node, _) in self.map.drops.iter() {
            nodes.entry(node).or_default();
        }
        for (path, _) in paths {
            for (index, &node) in path.iter().enumerate() {
                let (tier, here) =
                    (&mut nodes.entry(node).or_default().1, index.min(path.len() - 1 - index));
                *tier = Some(tier.map_or(here, |tier| tier.min(here)));
            }
        }
        table(
            nodes.into_iter(),
            scene.config.rows,
            |it| it.0,
            |node, (samples, tier)| NodeRow {
                node,
                name: scene.names.switch(node),
                tier: tier.unwrap_or(0).min(u8::MAX.into()) as u8,
                samples,
                drops: self.map.drops.get(&node).map_or(0, |it| it.0),
                selector: Selector::new(selector::node(node)),
            },
        )
    }

    fn port(&self, key: PortKey, port: &Port, scene: &Scene) -> PortRow {
        let forecast =
            key.port.and_then(|port| self.controller.forecast(PortId { node: key.node, port }));
        PortRow {
            key,
            name: scene.names.port_of_switch(key),
            towards: port.towards,
            samples: port.samples,
            queue: port.queue,
            queue_max: port.queue_max,
            queue_history: port.queues.history(&scene.clock),
            latency: port.latency,
            latencies: port.latencies.percentiles(),
            latency_history: port.peaks.history(&scene.clock),
            congested: port.is_congested,
            at_risk: (forecast.as_ref())
                .is_some_and(|forecast| forecast.state == sinckit_latency::PortState::Predicted),
            predicted: forecast.map(|forecast| forecast.probabilities).unwrap_or_default(),
            last: port.last,
            selector: Selector::new(selector::port(key)),
        }
    }

    fn costs(&self, scene: &Scene) -> Table<CostRow> {
        let costs = self.controller.costs().rows.into_iter();
        let keyed = costs.map(|row| ((row.virtual_network, row.virtual_link), row));
        table(
            keyed,
            scene.config.rows,
            |row| row.latency_cost,
            |_, row| {
                let key =
                    PortKey { node: row.physical_link.node, port: Some(row.physical_link.port) };
                CostRow {
                    virtual_link: row.virtual_link,
                    virtual_network: row.virtual_network,
                    physical_link: scene.names.port_of_switch(key),
                    cost: row.cost,
                    latency_cost: row.latency_cost,
                    selector: Selector::new(selector::port(key)),
                }
            },
        )
    }
}

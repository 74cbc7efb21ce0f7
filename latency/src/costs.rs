//! The table of latency costs.

use crate::cluster::{ComputeNode, VirtualNetwork};
use crate::predict::Series;
use crate::{PortId, PortState};
use serde::Serialize;
use std::collections::BTreeMap;

/// Risk is counted in whole steps, so that a calm port's cost is exactly its plain one.
const STEPS: u32 = 20;
/// At the highest risk, a link costs so many times more than its plain cost.
const SURCHARGE: u32 = 9;

/// A virtual machine's link to its virtual network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CostRow {
    /// From 1 in each network.
    pub virtual_link: u32,
    pub virtual_network: u32,
    pub physical_link: PortId,
    /// The compute node.
    pub node: String,
    pub cost: u32,
    /// In a network that is not sensitive to latency, always the plain cost.
    pub latency_cost: u32,
    pub latency_sensitive: bool,
    #[serde(skip)]
    pub(crate) via: Vec<PortId>,
}

impl CostRow {
    pub(crate) fn depends_on(&self, port: PortId) -> bool {
        self.physical_link == port || self.via.contains(&port)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct CostTable {
    /// By network and link.
    pub rows: Vec<CostRow>,
}

impl CostTable {
    pub(crate) fn new<'a>(
        nodes: &BTreeMap<String, ComputeNode>,
        networks: &BTreeMap<u32, VirtualNetwork>,
        series: impl Fn(&PortId) -> Option<&'a Series>,
    ) -> Self {
        let mut rows = Vec::new();
        for (&virtual_network, network) in networks {
            let VirtualNetwork { cost, latency_sensitive, .. } = *network;
            let members: Vec<_> = match network.nodes.is_empty() {
                true => nodes.iter().collect(),
                false => {
                    network.nodes.iter().filter_map(|name| nodes.get_key_value(name)).collect()
                }
            };
            for (virtual_link, (name, node)) in (1..).zip(members) {
                let ports = node.via.iter().chain([&node.link]).filter(|_| latency_sensitive);
                let risk = ports.filter_map(&series).map(risk).max().unwrap_or(0);
                rows.push(CostRow {
                    virtual_link,
                    virtual_network,
                    physical_link: node.link,
                    node: name.clone(),
                    cost,
                    latency_cost: cost + (cost * SURCHARGE * risk).div_ceil(STEPS),
                    latency_sensitive,
                    via: node.via.clone(),
                });
            }
        }
        Self { rows }
    }

    /// A network's links, the least risky first.
    pub fn advice(&self, network: u32) -> Vec<&CostRow> {
        let mut rows: Vec<_> =
            self.rows.iter().filter(|row| row.virtual_network == network).collect();
        rows.sort_by_key(|row| row.latency_cost);
        rows
    }
}

/// Only congestion that is there takes the last step.
fn risk(series: &Series) -> u32 {
    let sum: f32 = series.outlooks.iter().map(|outlook| outlook.steady).sum();
    let steps = (sum / series.outlooks.len().max(1) as f32 * STEPS as f32) as u32;
    match series.alarm.state {
        PortState::Congested => STEPS,
        PortState::Predicted => steps.clamp(1, STEPS - 1),
        PortState::Calm => steps.min(STEPS - 1),
    }
}

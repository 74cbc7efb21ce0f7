//! The SDN controller's side: INT in; forecasts, notifications and costs out.

use crate::alarm::Rule;
use crate::cluster::{ComputeNode, VirtualNetwork};
use crate::predict::{Listener, Series, Tracker};
use crate::{Cluster, CostTable, Model, Notification, PortId, PortState, Threshold, Trail};
use foldhash::HashMap;
use serde::Serialize;
use sinckit_wire::Nanos;
use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

const MOST_NOTIFICATIONS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    pub port: PortId,
    pub state: PortState,
    /// Of exceeding each threshold within the horizon. It is empty until the port's first interval
    /// has closed, and if INT gives nothing that the thresholds apply to.
    pub probabilities: Vec<f32>,
}

/// Where a port leads, as far as INT has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Beyond {
    Switch,
    Host(IpAddr),
    Hosts,
}

#[derive(Clone, Debug)]
struct Desk {
    rule: Rule,
    notifications: VecDeque<Notification>,
    lost: u64,
    /// Kept only for a cluster that lists no nodes.
    beyond: HashMap<PortId, Beyond>,
}

impl Desk {
    fn post(&mut self, notification: Notification) {
        if self.notifications.len() == MOST_NOTIFICATIONS {
            self.notifications.pop_front();
            self.lost += 1;
        }
        self.notifications.push_back(notification);
    }
}

impl Listener for Desk {
    fn forecast(&mut self, time: Nanos, port: PortId, series: &mut Series) {
        if self.rule.apply(series) {
            self.post(self.rule.notify(time, port, series, series.alarm.state));
        }
    }

    fn evicted(&mut self, time: Nanos, port: PortId, series: &Series) {
        self.beyond.remove(&port);
        if series.alarm.state != PortState::Calm {
            self.post(self.rule.notify(time, port, series, PortState::Calm));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Controller {
    tracker: Tracker,
    desk: Desk,
    nodes: BTreeMap<String, ComputeNode>,
    networks: BTreeMap<u32, VirtualNetwork>,
}

impl Controller {
    pub fn new(cluster: &Cluster, model: Model) -> Self {
        let (rule, notifications) = (Rule::of(cluster), VecDeque::new());
        Self {
            tracker: Tracker::new(cluster, model, cluster.learn),
            desk: Desk { rule, notifications, lost: 0, beyond: HashMap::default() },
            nodes: cluster.nodes.clone(),
            networks: cluster.networks(),
        }
    }

    /// `time` is when the packet came. One that is out of order counts as of the present interval.
    pub fn observe(&mut self, time: Nanos, trail: &Trail) {
        self.tracker.observe(time, trail, &mut self.desk);
        if self.nodes.is_empty() {
            self.survey(trail);
        }
    }

    /// Lets time pass without a sample.
    pub fn advance(&mut self, now: Nanos) {
        self.tracker.advance(now, &mut self.desk);
    }

    /// The oldest that was not yet taken.
    pub fn next_notification(&mut self) -> Option<Notification> {
        self.desk.notifications.pop_front()
    }

    pub fn thresholds(&self) -> &[Threshold] {
        &self.tracker.thresholds
    }

    /// How far the forecasts look ahead.
    pub fn horizon(&self) -> Nanos {
        self.tracker.horizon()
    }

    pub fn forecast(&self, port: PortId) -> Option<Forecast> {
        let series = self.tracker.ports.get(&port)?;
        Some(Forecast { port, state: series.alarm.state, probabilities: series.probabilities() })
    }

    /// By port.
    pub fn forecasts(&self) -> Vec<Forecast> {
        let mut all: Vec<_> =
            self.tracker.ports.keys().filter_map(|&one| self.forecast(one)).collect();
        all.sort_unstable_by_key(|forecast| forecast.port);
        all
    }

    pub fn costs(&self) -> CostTable {
        let series = |port: &PortId| self.tracker.ports.get(port).map(|series| &**series);
        match self.nodes.is_empty() {
            true => CostTable::new(&self.nodes_seen(), &self.networks, series),
            false => CostTable::new(&self.nodes, &self.networks, series),
        }
    }

    /// With what it has learnt online.
    pub fn model(&self) -> &Model {
        &self.tracker.model
    }

    /// How many ports were forgotten to bound the memory.
    pub fn evicted(&self) -> u64 {
        self.tracker.evicted
    }

    /// How many notifications were dropped because nobody took them.
    pub fn lost_notifications(&self) -> u64 {
        self.desk.lost
    }

    fn survey(&mut self, trail: &Trail) {
        for (index, hop) in trail.hops.iter().enumerate() {
            let Some(port) = hop.port() else { continue };
            let seen = match index + 1 < trail.hops.len() {
                true => Beyond::Switch,
                false if trail.dropped => continue,
                false => trail.dst.map_or(Beyond::Hosts, Beyond::Host),
            };
            let known = self.desk.beyond.entry(port).or_insert(seen);
            if *known != seen && *known != Beyond::Switch {
                *known = if seen == Beyond::Switch { seen } else { Beyond::Hosts };
            }
        }
    }

    /// Each has its address for a name, or its port where that would be ambiguous.
    fn nodes_seen(&self) -> BTreeMap<String, ComputeNode> {
        let mut links: BTreeMap<String, Vec<PortId>> = BTreeMap::new();
        for (&port, beyond) in &self.desk.beyond {
            let name = match beyond {
                Beyond::Switch => continue,
                Beyond::Host(address) => address.to_string(),
                Beyond::Hosts => port.to_string(),
            };
            links.entry(name).or_default().push(port);
        }
        let named = links.iter().flat_map(|(name, ports)| {
            ports.iter().map(move |&link| {
                let name = if ports.len() == 1 { name.clone() } else { link.to_string() };
                (name, ComputeNode { link, via: Vec::new() })
            })
        });
        named.collect()
    }
}

//! What the controller and the master are told of a cluster.

use crate::{PortId, Threshold};
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_wire::text;
use sinckit_wire::units::{MICROSECOND, MILLISECOND, Share, Span};
use sinckit_wire::yaml::{self, Document, Path, Version};
use std::collections::BTreeMap;

const MOST_THRESHOLDS: usize = 8;
const MOST_COST: u32 = 1_000_000;
const MOST_VIRTUAL_LINKS: usize = 1 << 16;
/// The one virtual network of a cluster that lists none.
pub(crate) const DEFAULT_NETWORK: u32 = 1;

/// By default, each port at which INT ends leads to a compute node, and all are in one virtual
/// network that is sensitive to latency.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    version: Version<1>,
    pub(crate) thresholds: Vec<Threshold>,
    /// What one count of INT's hop latency is.
    pub(crate) latency_unit: Span,
    /// How far a forecast looks ahead. Without it, the pace of the samples decides.
    pub(crate) horizon: Option<Span>,
    pub(crate) learn: bool,
    pub(crate) alarm: AlarmSettings,
    /// The least time between two moves of a job.
    pub(crate) hold: Span,
    pub(crate) nodes: BTreeMap<String, ComputeNode>,
    networks: BTreeMap<u32, VirtualNetwork>,
    pub(crate) jobs: BTreeMap<String, RunningJob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AlarmSettings {
    /// One of the thresholds; by default the middle one.
    threshold: Option<Threshold>,
    pub probability: Share,
    /// An occupancy that counts as congestion whatever the latency, in the switch's units.
    pub queue: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ComputeNode {
    /// The port that sends to it.
    pub link: PortId,
    /// Further ports that its traffic depends on.
    #[serde(default)]
    pub via: Vec<PortId>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VirtualNetwork {
    pub latency_sensitive: bool,
    /// Those with a virtual machine in it. If none is listed, all.
    pub nodes: Vec<String>,
    pub cost: u32,
    /// How many jobs one virtual machine takes.
    pub slots: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunningJob {
    #[serde(default = "default_network")]
    pub network: u32,
    pub node: String,
}

fn default_network() -> u32 {
    DEFAULT_NETWORK
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            version: Version,
            thresholds: [4.0, 16.0, 64.0].map(Threshold::Idle).into(),
            latency_unit: Span(1),
            horizon: None,
            learn: true,
            alarm: AlarmSettings::default(),
            hold: Span(MILLISECOND),
            nodes: BTreeMap::new(),
            networks: BTreeMap::new(),
            jobs: BTreeMap::new(),
        }
    }
}

impl Default for AlarmSettings {
    fn default() -> Self {
        Self { threshold: None, probability: Share(0.5), queue: None }
    }
}

impl Default for VirtualNetwork {
    fn default() -> Self {
        Self { latency_sensitive: false, nodes: Vec::new(), cost: 100, slots: 1 }
    }
}

impl Cluster {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let cluster: Self = document.read()?;
        cluster.check(&document, &Path::root())?;
        Ok(cluster)
    }

    /// Checks what the types cannot, for a cluster that lies at `path` in `document`.
    pub fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        let problem = (self.problem_of_settings(path))
            .or_else(|| self.problem_of_networks(&path.key("networks")))
            .or_else(|| self.problem_of_jobs(&path.key("jobs")));
        problem.map_or(Ok(()), |(path, problem)| Err(document.error(&path, problem)))
    }

    /// Whether it lists any compute node, virtual network or job.
    pub fn has_members(&self) -> bool {
        !(self.nodes.is_empty() && self.networks.is_empty() && self.jobs.is_empty())
    }

    /// `link` is the port that sends to it, and `via` are others that its traffic depends on.
    pub fn add_node(&mut self, name: &str, link: PortId, via: &[PortId]) {
        self.nodes.insert(name.into(), ComputeNode { link, via: via.into() });
    }

    /// With a virtual machine for `slots` jobs on each of `nodes`, or on all if there is none.
    pub fn add_network(&mut self, id: u32, latency_sensitive: bool, nodes: &[&str], slots: u32) {
        let nodes = nodes.iter().map(|&name| name.into()).collect();
        let network = VirtualNetwork { latency_sensitive, nodes, slots, ..Default::default() };
        self.networks.insert(id, network);
    }

    pub(crate) fn networks(&self) -> BTreeMap<u32, VirtualNetwork> {
        let only = VirtualNetwork { latency_sensitive: true, ..VirtualNetwork::default() };
        if self.networks.is_empty() {
            [(DEFAULT_NETWORK, only)].into()
        } else {
            self.networks.clone()
        }
    }

    /// Which of the thresholds raises the alarm.
    pub(crate) fn alarm_index(&self) -> usize {
        let named = self.thresholds.iter().position(|&one| Some(one) == self.alarm.threshold);
        named.unwrap_or(self.thresholds.len() / 2)
    }

    fn problem_of_settings(&self, path: &Path) -> Option<(Path, String)> {
        let (thresholds, alarm) = (&self.thresholds, path.key("alarm"));
        let (path, problem) = match () {
            () if !(1..=MOST_THRESHOLDS).contains(&thresholds.len()) => {
                (path.key("thresholds"), "list from 1 to 8, like `[5us, 20us]` or `[4x, 16x]`")
            }
            () if !thresholds.is_sorted_by(|one, next| one.is_below(*next)) => {
                (path.key("thresholds"), "they rise, and are all times or all multiples")
            }
            () if self.latency_unit.0 == 0 => (path.key("latency_unit"), "it is at least 1ns"),
            () if self.horizon.is_some_and(|horizon| horizon.0 < 8 * MICROSECOND) => {
                (path.key("horizon"), "it is at least 8us")
            }
            () if self.alarm.threshold.is_some_and(|one| !thresholds.contains(&one)) => {
                (alarm.key("threshold"), "it is one of the `thresholds`")
            }
            () if self.alarm.probability.0 == 0.0 => (alarm.key("probability"), "it is above zero"),
            () if self.alarm.queue == Some(0) => (alarm.key("queue"), "it is above zero"),
            () => return None,
        };
        Some((path, problem.into()))
    }

    fn unknown_node(&self, name: &str) -> Option<String> {
        let known = self.nodes.keys().map(String::as_str);
        (!self.nodes.contains_key(name)).then(|| match self.nodes.is_empty() {
            true => format!("`{}` needs an entry in `nodes`", text::excerpt(name)),
            false => text::unknown("node", name, known),
        })
    }

    fn problem_of_networks(&self, path: &Path) -> Option<(Path, String)> {
        let mut links = 0;
        self.networks.iter().find_map(|(id, network)| {
            let (path, nodes) = (path.key(&id.to_string()), &network.nodes);
            links += if nodes.is_empty() { self.nodes.len() } else { nodes.len() };
            if links > MOST_VIRTUAL_LINKS {
                return Some((
                    path,
                    format!("there are at most {MOST_VIRTUAL_LINKS} virtual links"),
                ));
            }
            if !(1..=MOST_COST).contains(&network.cost) {
                return Some((path.key("cost"), format!("it is from 1 to {MOST_COST}")));
            }
            if network.slots == 0 {
                return Some((path.key("slots"), "it is above zero".into()));
            }
            nodes.iter().enumerate().find_map(|(index, name)| {
                let twice = || nodes[..index].contains(name).then(|| "it is listed twice".into());
                Some((path.key("nodes").index(index), self.unknown_node(name).or_else(twice)?))
            })
        })
    }

    fn problem_of_jobs(&self, path: &Path) -> Option<(Path, String)> {
        let (networks, mut taken) = (self.networks(), BTreeMap::new());
        self.jobs.iter().find_map(|(name, RunningJob { network: id, node })| {
            let Some(network) = networks.get(id) else {
                return Some((path.key(name).key("network"), format!("there is no network {id}")));
            };
            let jobs = taken.entry((id, node)).and_modify(|jobs| *jobs += 1).or_insert(1);
            let problem = self.unknown_node(node).or_else(|| {
                if !network.nodes.is_empty() && !network.nodes.contains(node) {
                    return Some(format!("it has no virtual machine in network {id}"));
                }
                (*jobs > network.slots).then(|| format!("its `slots` in network {id} are taken"))
            })?;
            Some((path.key(name).key("node"), problem))
        })
    }
}

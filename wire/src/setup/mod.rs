//! A setup holds the facts of one lab: its groups, their members and registers, and its ports.

mod congestion;
mod evidence;
mod graph;
mod int;
mod ports;
mod routes;
mod topology;
mod tree;
mod tunnel;

pub use congestion::{CongestionMode, CongestionSetup, EcnRamp, HostSetup, PfcSetup};
pub use evidence::{CaptureSetup, View};
pub use graph::{Graph, Neighbour};
pub use int::{Duty, IntMode, IntSetup, IntSignal, IntVersion, ReportSetup, Watch};
pub use ports::{AddressRange, LabPort, Network};
pub use routes::Routes;
pub use topology::{BitRate, FabricNode, Link, NodeKind, Outage, Topology};
pub use tree::{Remit, TreeNode};
pub use tunnel::{TunnelKind, TunnelSetup, WayBack};

use crate::sinc::MAX_GROUP;
use crate::yaml::{self, Document, Path, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{ElementType, Operation, Operator};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    version: Version<1>,
    pub name: String,
    /// By Group ID. If none is listed, every group is served.
    pub groups: BTreeMap<u32, Group>,
    /// The last faces the destination.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<LabPort>,
    #[serde(skip_serializing_if = "CaptureSetup::is_default")]
    pub capture: CaptureSetup,
    /// Between the proxies.
    #[serde(skip_serializing_if = "is_default")]
    pub tunnel: TunnelSetup,
    #[serde(skip_serializing_if = "is_default")]
    pub way_back: WayBack,
    #[serde(skip_serializing_if = "is_default")]
    pub topology: Topology,
    #[serde(skip_serializing_if = "is_default")]
    pub congestion: CongestionSetup,
    /// Without it, a fabric has no INT.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub int: Option<IntSetup>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Group {
    /// Source IDs. If none is listed, every source is served.
    pub sources: BTreeSet<u16>,
    pub registers: Vec<Register>,
    /// The switches that serve it, by name. If none is listed, one switch does it all.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tree: BTreeMap<String, TreeNode>,
}

/// What a register holds when the run starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Register {
    pub key: u32,
    #[serde(rename = "type")]
    pub element: ElementType,
    pub value: u64,
}

impl Register {
    pub fn new(key: u32, element: ElementType, value: u64) -> Self {
        Self { key, element, value }
    }
}

impl Setup {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let setup: Self = document.read()?;
        setup.check(&document, &Path::root())?;
        Ok(setup)
    }

    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(self).expect("a setup is plain data")
    }

    /// Checks what the types cannot, for a setup that lies at `path` in `document`.
    pub fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        self.capture.check(document, &path.key("capture"))?;
        ports::check(&self.ports, document, &path.key("ports"))?;
        self.topology.check(document, &path.key("topology"))?;
        self.congestion.check(document, &path.key("congestion"))?;
        if let Some(int) = &self.int {
            int.check(&self.topology, document, &path.key("int"))?;
        }
        self.tunnel.check(document, &path.key("tunnel"))?;
        self.check_trees(document, path)?;
        for (&id, group) in &self.groups {
            let path = path.key("groups").key(&id.to_string());
            if id > MAX_GROUP {
                return Err(document.error(&path, "a Group ID is at most 0xFFFFFF"));
            }
            let mut seen = BTreeSet::new();
            for (index, &Register { key, element, value }) in group.registers.iter().enumerate() {
                let problem = if Operation::new(Operator::FetchAdd, Some(element)).is_err() {
                    "a register's `type` is u32 or u64".into()
                } else if value > element.mask() {
                    format!("{value} does not fit in {element}")
                } else if !seen.insert((key, element)) {
                    format!("the {element} register with key {key} is given twice")
                } else {
                    continue;
                };
                return Err(document.error(&path.key("registers").index(index), problem));
            }
        }
        Ok(())
    }

    /// Whether the switch is set up to serve this source of this group.
    #[inline]
    pub fn admits(&self, group: u32, source: u16) -> bool {
        self.groups.is_empty()
            || self
                .groups
                .get(&group)
                .is_some_and(|listed| listed.sources.is_empty() || listed.sources.contains(&source))
    }

    /// Each given register, with its group.
    pub fn registers(&self) -> impl Iterator<Item = (u32, Register)> + '_ {
        self.groups.iter().flat_map(|(&id, group)| group.registers.iter().map(move |&r| (id, r)))
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! An INT domain: who adds, fills and removes telemetry, for which flows, and who collects it.

use super::{AddressRange, NodeKind, Topology, is_default};
use crate::header::ip::{TCP, UDP};
use crate::units::Bytes;
use crate::yaml::{self, Document, Path};
use crate::{Profile, Role, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// What a shim can count beside the header and the longest hop.
const MOST_SOURCE_WORDS: usize = 255 - 3 - 13;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IntSetup {
    /// What a source sends. The other nodes read it from the packet.
    pub version: IntVersion,
    pub mode: IntMode,
    pub signal: IntSignal,
    /// The Instruction Bitmap.
    pub instructions: u16,
    pub domain: u16,
    pub ds_instruction: u16,
    /// How many nodes may push.
    pub hops: u8,
    /// If none is listed, all of TCP and UDP.
    pub watch: Vec<Watch>,
    /// One in so many watched packets is taken.
    pub sample: u32,
    /// Whether the packet goes on as it is, and a copy carries the INT.
    pub clone: bool,
    /// If none is listed, each switch is the source for what its hosts send.
    pub sources: Vec<String>,
    /// Beside these, each switch is the sink for what its hosts receive.
    pub sinks: Vec<String>,
    /// Switches that know nothing of INT.
    pub bystanders: Vec<String>,
    /// Of a device without a topology.
    #[serde(skip_serializing_if = "is_default")]
    pub node_id: Option<u32>,
    /// Of a device without a topology, in bytes of IP.
    #[serde(skip_serializing_if = "is_default")]
    pub mtu: Option<u32>,
    pub reports: ReportSetup,
}

impl Default for IntSetup {
    fn default() -> Self {
        Self {
            version: IntVersion::default(),
            mode: IntMode::default(),
            signal: IntSignal::default(),
            instructions: 0xF000,
            domain: 0,
            ds_instruction: 0,
            hops: 8,
            watch: Vec::new(),
            sample: 1,
            clone: false,
            sources: Vec::new(),
            sinks: Vec::new(),
            bystanders: Vec::new(),
            node_id: None,
            mtu: None,
            reports: ReportSetup::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64", into = "f64")]
#[schemars(extend("enum" = [2.1, 1.0, 0.5]))]
#[non_exhaustive]
pub enum IntVersion {
    #[default]
    V2_1,
    V1_0,
    V0_5,
}

impl TryFrom<f64> for IntVersion {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        let mut all = [Self::V2_1, Self::V1_0, Self::V0_5].into_iter();
        all.find(|&version| f64::from(version) == number).ok_or("the versions are 2.1, 1.0 and 0.5")
    }
}

impl From<IntVersion> for f64 {
    fn from(version: IntVersion) -> Self {
        match version {
            IntVersion::V2_1 => 2.1,
            IntVersion::V1_0 => 1.0,
            IntVersion::V0_5 => 0.5,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IntMode {
    /// The packet carries instructions and a stack.
    #[default]
    Md,
    /// The packet carries instructions, and every node reports.
    Mx,
    /// The packet carries nothing, and every node reports.
    Xd,
}

/// How a source says that INT follows the TCP or UDP header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IntSignal {
    /// By the destination port of the packet's UDP header; any other packet gets one.
    #[default]
    Port,
    /// By the destination port of a new UDP header, which every packet gets.
    Udp,
    Dscp,
    Probe,
}

/// The flows that match every key that is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Watch {
    #[serde(skip_serializing_if = "is_default")]
    pub src: Option<AddressRange>,
    #[serde(skip_serializing_if = "is_default")]
    pub dst: Option<AddressRange>,
    #[serde(skip_serializing_if = "is_default")]
    pub protocol: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub src_port: Option<u16>,
    #[serde(skip_serializing_if = "is_default")]
    pub dst_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReportSetup {
    /// Without it, a fabric sends no reports.
    #[serde(skip_serializing_if = "is_default")]
    pub collector: Option<IpAddr>,
    /// For a reporter without an address of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<IpAddr>,
    /// How many bytes of a packet are quoted, not counting its INT.
    pub quote: u16,
    /// Whether a transit node at the MTU reports and removes the stack, in place of setting M.
    pub intermediate: bool,
    /// Whether the drop of a watched packet is reported.
    pub drops: bool,
    /// The depth from which a queue is reported as congested.
    #[serde(skip_serializing_if = "is_default")]
    pub queue: Option<Bytes>,
}

impl Default for ReportSetup {
    fn default() -> Self {
        Self {
            collector: None,
            source: None,
            quote: 128,
            intermediate: false,
            drops: true,
            queue: None,
        }
    }
}

impl ReportSetup {
    /// That of a device without a topology, if the setup names none.
    pub const DEFAULT_COLLECTOR: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 200));

    /// An address from the ranges for documentation, in the version of `collector`.
    pub fn default_source(collector: IpAddr) -> IpAddr {
        match collector {
            IpAddr::V4(_) => Ipv4Addr::new(192, 0, 2, 1).into(),
            IpAddr::V6(_) => Ipv6Addr::new(0x2001, 0xDB8, 0, 0, 0, 0, 0, 1).into(),
        }
    }
}

/// The roles that a node has for one packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Duty {
    pub source: bool,
    pub transit: bool,
    pub sink: bool,
}

impl Duty {
    /// Of a device in one role. A source or a sink that meets INT on its way also pushes.
    pub fn of(role: Role) -> Self {
        let (source, sink) = (role == Role::IntSource, role == Role::IntSink);
        Self { source, transit: source || sink || role == Role::IntTransit, sink }
    }
}

impl IntSetup {
    /// `ports` are the source's and the destination's, as they were before INT.
    pub fn watches(
        &self,
        src: IpAddr,
        dst: IpAddr,
        protocol: u8,
        ports: Option<(u16, u16)>,
    ) -> bool {
        let (src_port, dst_port) = ports.unzip();
        let matches = |watch: &Watch| {
            watch.src.is_none_or(|range| range.contains(src))
                && watch.dst.is_none_or(|range| range.contains(dst))
                && watch.protocol.is_none_or(|wanted| wanted == protocol)
                && watch.src_port.is_none_or(|wanted| Some(wanted) == src_port)
                && watch.dst_port.is_none_or(|wanted| Some(wanted) == dst_port)
        };
        matches!(protocol, TCP | UDP) && (self.watch.is_empty() || self.watch.iter().any(matches))
    }

    /// Of the switch `name` in a fabric.
    pub fn duty(&self, name: &str, from_host: bool, to_host: bool) -> Duty {
        let is_in = |names: &[String]| names.iter().any(|listed| listed == name);
        if is_in(&self.bystanders) {
            return Duty::default();
        }
        let source = if self.sources.is_empty() { from_host } else { is_in(&self.sources) };
        Duty { source, transit: true, sink: to_host || is_in(&self.sinks) }
    }

    /// Whether the profile has the code points that a source needs.
    pub fn check_profile(&self, profile: &Profile) -> Result<(), String> {
        let int = &profile.int;
        let source_only = int.domains.get(&self.domain).map(|known| {
            let defined = known.source_only.keys().fold(0, |bits, bit| bits | 0x8000 >> bit);
            (self.ds_instruction & !defined, known.source_only_words(self.ds_instruction))
        });
        let (undefined, words) = source_only.unwrap_or((self.ds_instruction, 0));
        let lack = match self.signal {
            _ if self.mode == IntMode::Xd => return Ok(()),
            IntSignal::Probe if int.probe_marker.is_none() => {
                "`signal: probe` needs `int.probe_marker`"
            }
            IntSignal::Dscp if int.dscp_mask == 0 => {
                "`signal: dscp` needs an `int.dscp_mask` above 0"
            }
            _ if undefined != 0 => "each bit of `ds_instruction` needs its words in `int.domains`",
            _ if words > MOST_SOURCE_WORDS => "`ds_instruction` needs fewer words in `int.domains`",
            _ => return Ok(()),
        };
        Err(format!("in the setup's `int`, {lack} in the profile"))
    }

    /// The key that is wrong, and why.
    fn problem(&self, topology: &Topology) -> Option<(&'static str, String)> {
        let switches = || {
            let nodes = topology.nodes.iter().filter(|(_, node)| node.kind == NodeKind::Switch);
            nodes.map(|(name, _)| name.as_str())
        };
        let lists =
            [("sources", &self.sources), ("sinks", &self.sinks), ("bystanders", &self.bystanders)];
        for (key, names) in lists.into_iter().filter(|_| !topology.nodes.is_empty()) {
            if let Some(name) = names.iter().find(|name| switches().all(|known| known != *name)) {
                return Some((key, text::unknown("switch", name, switches())));
            }
        }
        let is_old = self.version != IntVersion::V2_1;
        let ReportSetup { collector, source, quote, .. } = self.reports;
        let has_role = |name| self.sources.contains(name) || self.sinks.contains(name);
        let is_other = |watch: &Watch| !matches!(watch.protocol, None | Some(TCP | UDP));
        let (key, problem) = match () {
            () if self.bystanders.iter().any(has_role) => {
                ("bystanders", "a bystander is neither a source nor a sink")
            }
            () if is_old && self.mode == IntMode::Mx => ("mode", "MX came with version 2.1"),
            () if is_old && self.clone => {
                ("clone", "the flag that marks a clone came with version 2")
            }
            () if is_old && (self.domain, self.ds_instruction) != (0, 0) => {
                ("version", "domains came with version 2")
            }
            () if is_old && matches!(self.signal, IntSignal::Port | IntSignal::Udp) => {
                ("version", "a source of this version needs `signal: dscp` or `signal: probe`")
            }
            () if self.version == IntVersion::V0_5 && self.signal == IntSignal::Probe => {
                ("signal", "probe markers came with version 1.0")
            }
            () if self.domain == 0 && self.ds_instruction != 0 => {
                ("ds_instruction", "domain 0 has no instructions; give a `domain`")
            }
            () if self.instructions & !self.defined_instructions() != 0 => {
                ("instructions", "it has a bit that this version and mode reserve")
            }
            () if self.hops == 0 => ("hops", "it is from 1 to 255"),
            () if self.sample == 0 => ("sample", "it is at least 1, which takes every packet"),
            () if self.clone && self.mode == IntMode::Xd => {
                ("clone", "in mode `xd` no packet carries INT, so there is nothing to clone")
            }
            () if self.watch.iter().any(is_other) => ("watch", "`protocol` is 6 (TCP) or 17 (UDP)"),
            () if self.mtu.is_some_and(|mtu| !super::ports::MTUS.contains(&mtu)) => {
                ("mtu", "an MTU is from 68 to 65535")
            }
            () if !(80..=9000).contains(&quote) => ("reports", "`quote` is from 80 to 9000"),
            () if source.is_some_and(|source| {
                source.is_ipv4() != collector.unwrap_or(ReportSetup::DEFAULT_COLLECTOR).is_ipv4()
            }) =>
            {
                ("reports", "`source` and `collector` are of one version of IP")
            }
            () if !topology.nodes.is_empty()
                && collector.is_some_and(|collector| {
                    topology.nodes.values().all(|node| !node.addresses.contains(&collector))
                }) =>
            {
                ("reports", "no node of the topology has the address of the `collector`")
            }
            () => return None,
        };
        Some((key, problem.into()))
    }

    fn defined_instructions(&self) -> u16 {
        match (self.version, self.mode) {
            (IntVersion::V2_1, IntMode::Md) => 0xFF81,
            (IntVersion::V2_1, _) | (_, IntMode::Xd) => 0xFF80,
            (IntVersion::V1_0, _) => 0xFF01,
            (IntVersion::V0_5, _) => 0xFF00,
        }
    }

    /// Checks what the types cannot, for a section that lies at `path` in `document`.
    pub fn check(
        &self,
        topology: &Topology,
        document: &Document,
        path: &Path,
    ) -> Result<(), yaml::Error> {
        let problem = self.problem(topology);
        problem.map_or(Ok(()), |(key, problem)| Err(document.error(&path.key(key), problem)))
    }
}

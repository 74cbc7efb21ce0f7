//! The nodes of a fabric, and the links between them.

use crate::units::{PACKET_UNITS, RATE_UNITS, Rate, Span};
use crate::yaml::{self, Document, Path, schema};
use crate::{Frame, Mac, Nanos, Role, text};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Topology {
    /// By name.
    pub nodes: BTreeMap<String, FabricNode>,
    /// A node's ports are its links, in this order.
    pub links: Vec<Link>,
    /// The node that `switch` plays, `test` tests, or two-sided captures were taken around.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The moment that outages count from, in nanoseconds since 1970.
    #[serde(skip_serializing_if = "super::is_default")]
    pub epoch: Nanos,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeKind {
    #[default]
    Switch,
    Host,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FabricNode {
    pub kind: NodeKind,
    /// What a switch calls itself in a C-tag and in INT.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<IpAddr>,
    /// The source of the frames that it sends, on any port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mac: Option<Mac>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Link {
    /// In a capture, an outbound frame goes from the first to the second.
    pub ends: [String; 2],
    /// That of its interface in a capture; by default the ends, joined by `-`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<BitRate>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay: Option<Span>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mtu: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub down: Vec<Outage>,
}

/// A time in which a link carries nothing, counted from the topology's `epoch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Outage {
    pub from: Span,
    /// Without it, for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Span>,
}

impl Outage {
    pub fn new(from: Span, until: Option<Span>) -> Self {
        Self { from, until }
    }
}

/// In bits a second, above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BitRate(pub u64);

impl BitRate {
    /// How long a frame holds the link, with its padding, FCS, preamble and gap, rounded up.
    #[inline]
    pub fn time_for(self, frame_len: usize) -> Nanos {
        let bits = 8 * (frame_len.max(60) as u64 + 24);
        bits.saturating_mul(1_000_000_000).div_ceil(self.0.max(1)) as Nanos
    }
}

impl Serialize for BitRate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Rate::BitsPerSecond(self.0 as f64))
    }
}

impl<'de> Deserialize<'de> for BitRate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Rate::deserialize(deserializer)? {
            Rate::BitsPerSecond(bits @ 1e3..=1e14) => Ok(Self(bits.round() as u64)),
            _ => Err(de::Error::custom("a link's rate is in bits, from 1kbps to 100Tbps")),
        }
    }
}

crate::json_schema_of!(
    BitRate,
    "A link's rate, like `100Gbps`.",
    schema::text(&schema::quantity(&RATE_UNITS[PACKET_UNITS..]))
);

impl Link {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.ends.join("-"))
    }
}

impl Topology {
    /// The lab around a device in a role that needs one, for a setup that gives none.
    pub fn around(role: Role) -> Option<Self> {
        let text = match role {
            Role::CcmSwitch => include_str!("around-ccm-switch.yaml"),
            Role::CcmHost => include_str!("around-ccm-host.yaml"),
            _ => return None,
        };
        let read = Document::parse(role.name(), text.as_bytes()).and_then(|text| text.read());
        Some(read.expect("the built-in labs are valid"))
    }

    /// The device's place among the nodes.
    pub fn device_index(&self) -> Option<usize> {
        self.nodes.keys().position(|name| Some(name) == self.device.as_ref())
    }

    #[inline]
    pub fn is_up(&self, link: usize, time: Nanos) -> bool {
        let since = Span(time.saturating_sub(self.epoch));
        let covers = |out: &Outage| out.from <= since && out.until.is_none_or(|end| since < end);
        !self.links[link].down.iter().any(covers)
    }

    /// The moments at which a link goes down or comes up, in order.
    pub fn changes(&self) -> Vec<Nanos> {
        let outages = self.links.iter().flat_map(|link| &link.down);
        let spans: BTreeSet<Span> =
            outages.flat_map(|outage| [Some(outage.from), outage.until]).flatten().collect();
        spans.into_iter().map(|span| self.epoch + span.0).collect()
    }

    /// Checks what the types cannot, for a topology that lies at `path` in `document`.
    pub fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        let unknown = |name: &String| {
            let known = self.nodes.keys().map(String::as_str);
            (!self.nodes.contains_key(name)).then(|| text::unknown("node", name, known))
        };
        // Without nodes, the device is one of a tree.
        if let Some(problem) =
            self.device.iter().filter(|_| !self.nodes.is_empty()).find_map(unknown)
        {
            return Err(document.error(&path.key("device"), problem));
        }
        if !(0..=Frame::LATEST).contains(&self.epoch) {
            return Err(document.error(&path.key("epoch"), "it lies between 1970 and 2255"));
        }
        let (mut ids, mut addresses) = (BTreeSet::new(), BTreeSet::new());
        for (name, node) in &self.nodes {
            let problem = match node.id {
                Some(0) => "an `id` of 0 would mean no switch in a C-tag",
                Some(id) if !ids.insert(id) => "another node has this `id`",
                _ if !node.addresses.iter().all(|&one| addresses.insert(one)) => {
                    "another node has one of these `addresses`"
                }
                _ => continue,
            };
            return Err(document.error(&path.key("nodes").key(name), problem));
        }
        let mut names = BTreeSet::new();
        for (index, link) in self.links.iter().enumerate() {
            let problem = match link.ends.iter().find_map(unknown) {
                Some(problem) => problem,
                None if link.ends[0] == link.ends[1] => "a link joins two different nodes".into(),
                None if link.mtu.is_some_and(|mtu| !super::ports::MTUS.contains(&mtu)) => {
                    "an MTU is from 68 to 65535".into()
                }
                None if link
                    .down
                    .iter()
                    .any(|out| out.until.is_some_and(|end| end <= out.from)) =>
                {
                    "in `down`, `until` is later than `from`".into()
                }
                None if names.insert(link.name()) => continue,
                None => "another link has this name; give each a `name` of its own".into(),
            };
            return Err(document.error(&path.key("links").index(index), problem));
        }
        Ok(())
    }
}

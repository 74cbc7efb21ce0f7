//! The name of a physical port.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sinckit_wire::yaml::schema;
use sinckit_wire::{json_schema_of, text, units};
use std::fmt;
use std::str::FromStr;

/// A switch's node ID and one of its egress ports, as INT gives them. It is written `7/3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PortId {
    pub node: u32,
    pub port: u32,
}

impl fmt::Display for PortId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}/{}", self.node, self.port))
    }
}

impl FromStr for PortId {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let number = |part| u32::try_from(units::parse_integer(part)?).ok();
        let both = |(node, port)| Some(Self { node: number(node)?, port: number(port)? });
        given.split_once('/').and_then(both).ok_or_else(|| {
            format!("`{}` is not a node ID and an egress port, like `7/3`", text::excerpt(given))
        })
    }
}

impl Serialize for PortId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for PortId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

json_schema_of!(
    PortId,
    "A node ID and an egress port, like `7/3`.",
    schema::text(&format!(r"{0}\s*/\s*{0}", schema::WHOLE))
);

//! The parts that a node can play on a SINC path (draft §5), in congestion management and in INT.

use crate::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    #[default]
    Switch,
    IngressProxy,
    EgressProxy,
    /// A sender.
    Host,
    /// The host that finishes what the switch left undone.
    Destination,
    CcmSwitch,
    CcmHost,
    IntSource,
    IntTransit,
    IntSink,
}

impl Role {
    pub const ALL: &[Self] = &[
        Self::Switch,
        Self::IngressProxy,
        Self::EgressProxy,
        Self::Host,
        Self::Destination,
        Self::CcmSwitch,
        Self::CcmHost,
        Self::IntSource,
        Self::IntTransit,
        Self::IntSink,
    ];

    /// Whether it is one of congestion management or of INT.
    pub const fn is_of_fabric(self) -> bool {
        self as u8 >= Self::CcmSwitch as u8
    }

    pub const fn name(self) -> &'static str {
        [
            "switch",
            "ingress-proxy",
            "egress-proxy",
            "host",
            "destination",
            "ccm-switch",
            "ccm-host",
            "int-source",
            "int-transit",
            "int-sink",
        ][self as usize]
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        text::choose("role", given, Self::ALL, Self::name)
    }
}

//! The parts that a node can play on a SINC path (draft §5).

use crate::text;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Role {
    pub const ALL: &[Self] =
        &[Self::Switch, Self::IngressProxy, Self::EgressProxy, Self::Host, Self::Destination];

    pub const fn name(self) -> &'static str {
        ["switch", "ingress-proxy", "egress-proxy", "host", "destination"][self as usize]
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

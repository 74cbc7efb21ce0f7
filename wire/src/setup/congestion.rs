//! The queues of a fabric, and what its switches and hosts do about congestion.

use super::BitRate;
use crate::text;
use crate::units::{Bytes, MICROSECOND, MILLISECOND, Span};
use crate::yaml::{self, Document, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CongestionSetup {
    pub mode: CongestionMode,
    /// What an egress queue holds. With PFC, what an ingress port takes in beyond `xoff`.
    pub queue: Bytes,
    /// Without it, every packet that the mode would mark is marked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ecn: Option<EcnRamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pfc: Option<PfcSetup>,
    #[serde(skip_serializing_if = "super::is_default")]
    pub host: HostSetup,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CongestionMode {
    /// A flow stays on the path of its hash, at full rate.
    Ecmp,
    /// Congestion control alone.
    Cc,
    /// Adaptive routing alone.
    Ar,
    /// Both, each unaware of the other.
    Uncoordinated,
    #[default]
    Coordinated,
}

/// The chance of a mark rises from none at a depth of `min` to `percent` at `max`; beyond, it is sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EcnRamp {
    pub min: Bytes,
    pub max: Bytes,
    pub percent: u8,
}

/// A neighbour is paused when `xoff` of its bytes wait in the switch, until fewer than `xon` do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PfcSetup {
    pub xoff: Bytes,
    pub xon: Bytes,
    /// The class of data.
    pub priority: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HostSetup {
    /// Of a full packet.
    pub payload: Bytes,
    /// How much of a flow may be unacknowledged.
    pub window: Bytes,
    /// How long a receiver waits for a gap to fill before it asks for the packet again.
    pub patience: Span,
    /// How long a sender waits for an acknowledgement. It doubles with each retry.
    pub timeout: Span,
    /// The least time between two CNPs for a flow.
    pub cnp_interval: Span,
    /// How often a flow that gets no CNP speeds up.
    pub increase_interval: Span,
    /// By how much its target rate then rises; by default a 1000th of the link's rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub increase: Option<BitRate>,
}

impl CongestionMode {
    pub const ALL: &[Self] =
        &[Self::Ecmp, Self::Cc, Self::Ar, Self::Uncoordinated, Self::Coordinated];

    pub const fn name(self) -> &'static str {
        ["ecmp", "cc", "ar", "uncoordinated", "coordinated"][self as usize]
    }
}

impl fmt::Display for CongestionMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for CongestionMode {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        text::choose("mode", given, Self::ALL, Self::name)
    }
}

impl Default for CongestionSetup {
    fn default() -> Self {
        let (mode, host) = Default::default();
        Self { mode, queue: Bytes(1_000_000), ecn: None, pfc: None, host }
    }
}

impl Default for EcnRamp {
    /// The figures of the DCQCN paper.
    fn default() -> Self {
        Self { min: Bytes(5_000), max: Bytes(200_000), percent: 1 }
    }
}

impl Default for PfcSetup {
    fn default() -> Self {
        Self { xoff: Bytes(256_000), xon: Bytes(192_000), priority: 3 }
    }
}

impl Default for HostSetup {
    fn default() -> Self {
        Self {
            payload: Bytes(1024),
            window: Bytes(2_000_000),
            patience: Span(100 * MICROSECOND),
            timeout: Span(10 * MILLISECOND),
            cnp_interval: Span(50 * MICROSECOND),
            increase_interval: Span(55 * MICROSECOND),
            increase: None,
        }
    }
}

impl CongestionSetup {
    /// Checks what the types cannot, for the keys that lie at `path` in `document`.
    pub fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        let HostSetup { payload, window, timeout, increase_interval, .. } = self.host;
        let (key, problem) = match (self.ecn, self.pfc) {
            _ if self.queue.0 == 0 => ("queue", "a queue holds at least one byte"),
            (Some(ecn), _) if ecn.min > ecn.max => ("ecn", "`min` is at most `max`"),
            (Some(ecn), _) if ecn.percent > 100 => ("ecn", "`percent` is at most 100"),
            (_, Some(pfc)) if pfc.xon.0 == 0 || pfc.xon > pfc.xoff => {
                ("pfc", "`xon` (by default 192kB) is above zero and at most `xoff`")
            }
            (_, Some(pfc)) if pfc.priority > 7 => ("pfc", "`priority` is from 0 to 7"),
            _ if !(4..=8192).contains(&payload.0) || payload.0 % 4 != 0 => {
                ("host", "`payload` is a multiple of 4, from 4 to 8192")
            }
            // Half of the 24-bit PSNs, and a margin.
            _ if !(1..=1 << 22).contains(&(window.0 / payload.0)) => {
                ("host", "`window` holds from 1 to 4194304 payloads")
            }
            _ if timeout.0 == 0 || increase_interval.0 == 0 => {
                ("host", "`timeout` and `increase_interval` are above zero")
            }
            _ => return Ok(()),
        };
        Err(document.error(&path.key(key), problem))
    }
}

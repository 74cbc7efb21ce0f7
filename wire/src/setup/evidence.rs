//! How the lab takes a capture that holds both directions.

use crate::units::Span;
use crate::yaml::{self, Document, Path};
use crate::{Mac, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CaptureSetup {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// Files, interfaces and ERSPAN sessions (`erspan-7`) that have only what goes into the device.
    /// `*` and `?` are wildcards.
    #[serde(rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<String>,
    #[serde(rename = "out", skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    /// A frame from one of these left the device, and one to them went in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub switch_macs: Vec<Mac>,
    /// Every port is seen in both directions, so what the capture lacks did not happen.
    pub all_ports: bool,
    /// Whether the mirror may deliver one frame twice. `None` leaves that to the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<bool>,
    /// By how much the mirror may delay one frame against another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jitter: Option<Span>,
}

/// Whose "in" and "out" a capture records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    Switch,
    /// That of a machine which is cabled to the switch.
    Tester,
    /// That of a machine which receives copies, so they say nothing.
    Mirror,
}

impl View {
    pub const ALL: &[Self] = &[Self::Switch, Self::Tester, Self::Mirror];

    pub const fn name(self) -> &'static str {
        ["switch", "tester", "mirror"][self as usize]
    }
}

impl FromStr for View {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|view| view.name().eq_ignore_ascii_case(given.trim()));
        let names = Self::ALL.iter().map(|view| view.name());
        found.copied().ok_or_else(|| text::unknown("view", given, names))
    }
}

impl CaptureSetup {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn check(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        match self.outputs.iter().position(|name| self.inputs.contains(name)) {
            Some(index) => Err(document.error(&path.key("out").index(index), "`in` has it too")),
            None => Ok(()),
        }
    }
}

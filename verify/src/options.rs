//! What the user tells the verifier, besides the profile and the setup.

use crate::edges::Doubt;
use crate::{Limit, Rule, Shard};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{ElementType, Operation, Operator};
use sinckit_wire::Role;
use sinckit_wire::units::Share;
use sinckit_wire::yaml::{self, Document, Path, Version};
use std::fmt;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What the device is meant to be, which decides the rules.
    pub role: Role,
    /// The captures hold the whole run: there are no edges, and registers start at 0.
    pub complete: bool,
    /// Even in complete captures, a register's first value is accepted, unless the setup gives one
    /// or its group's `end` was executed.
    pub used_registers: bool,
    /// A frame's `port` means the same port among inputs and outputs, so that a right packet on the
    /// wrong port can be judged.
    pub same_ports: bool,
    /// By port number. A name that is the `interface` or `file` of one of the setup's ports is that port.
    pub port_names: Vec<String>,
    /// Both sides were stamped by one clock, so no offset is looked for.
    pub one_clock: bool,
    /// `None` is 50%, applied only to operations with ten executable requests or more.
    pub max_fallback: Option<Share>,
    pub max_loss: Share,
    pub waivers: Waivers,
    /// How many findings to keep for each rule.
    pub max_findings: usize,
    /// The names that the `file` of each frame's origin stands for.
    pub files: Vec<String>,
    /// Only the groups that fall to it are judged, and the report is one to [seal](crate::Report::seal)
    /// and to merge. A [`Fabric`](crate::Fabric) judges everything all the same.
    pub shard: Shard,
    /// The most batches and requests that wait for their outputs at once, and the most registers.
    /// Beyond it the run is inconclusive.
    pub capacity: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            role: Role::Switch,
            complete: false,
            used_registers: false,
            same_ports: false,
            port_names: Vec::new(),
            one_clock: false,
            max_fallback: None,
            max_loss: Share(0.0),
            waivers: Waivers::default(),
            max_findings: 10,
            files: Vec::new(),
            shard: Shard::WHOLE,
            capacity: 2_000_000,
        }
    }
}

/// What the files say of themselves, which is known only once they are read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// Nothing went in before or after the inputs.
    pub inputs_whole: bool,
    /// Nothing came out before or after the outputs.
    pub outputs_whole: bool,
    /// Frames were picked from a longer run, so the registers have a past.
    pub excerpt: bool,
    /// The files say what [`Options::used_registers`] does.
    pub used_registers: bool,
    /// A warning for each file that ends in the middle of a frame.
    pub cut: Vec<String>,
    /// Frames whose file gives them no time.
    pub untimed: u64,
    /// What else they are known not to show.
    pub limits: Vec<Limit>,
    /// A violation with this doubt may be the work of a queue or of a failed link.
    pub(crate) excused: Doubt,
    /// How one capture was read, for the head of the report's notes.
    pub(crate) notes: Vec<String>,
}

/// Known violations that should not fail a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Waivers {
    version: Version<1>,
    pub waivers: Vec<Waiver>,
}

impl Waivers {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let waivers: Self = document.read()?;
        match waivers.waivers.iter().position(|waiver| waiver.reason.trim().is_empty()) {
            None => Ok(waivers),
            Some(index) => {
                let path = Path::root().key("waivers").index(index).key("reason");
                Err(document.error(&path, "a waiver needs a reason"))
            }
        }
    }
}

/// Covers the violations of a rule, or only those of one group, operator or element type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waiver {
    pub rule: Rule,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<Operator>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub element: Option<ElementType>,
}

impl Waiver {
    pub(crate) fn covers(&self, rule: Rule, group: Option<u32>, op: Option<Operation>) -> bool {
        self.rule == rule
            && (self.group.is_none() || self.group == group)
            && (self.op.is_none() || self.op == op.map(Operation::operator))
            && (self.element.is_none() || self.element == op.and_then(Operation::element))
    }
}

impl fmt::Display for Waiver {
    /// What it covers.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        self.op.iter().try_for_each(|op| write!(f, ", op {op}"))?;
        self.element.iter().try_for_each(|element| write!(f, ", type {element}"))?;
        self.group.iter().try_for_each(|group| write!(f, ", group {group}"))
    }
}

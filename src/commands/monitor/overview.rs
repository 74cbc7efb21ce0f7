//! All that `monitor` tells at one moment: the state, and how its own work has gone.

use super::advice::Placement;
use super::courier::Delivery;
use super::server::Requests;
use serde::Serialize;
use sinckit_monitor::Snapshot;
use sinckit_monitor::words::{count, number};
use sinckit_verify::Verdict;
use sinckit_wire::text;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Running,
    /// The input has no more.
    Ended,
    /// By Ctrl-C or `--duration`.
    Stopped,
    /// The input could not be read further.
    Failed,
}

#[derive(Serialize)]
pub struct Overview {
    #[serde(flatten)]
    pub snapshot: Snapshot,
    pub input: String,
    pub phase: Phase,
    /// The frames that the verifier had no time for; `None` if it is off.
    pub unjudged: Option<u64>,
    pub warnings: Vec<String>,
    /// By kind, with those that were not picked.
    pub events: BTreeMap<&'static str, u64>,
    pub deliveries: Vec<Delivery>,
    pub requests: Option<Requests>,
    #[serde(skip)]
    pub is_recorded: bool,
    #[serde(skip)]
    pub placement: Placement,
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot.fmt(f)?;
        if self.is_recorded && self.phase != Phase::Ended {
            writeln!(f, "The reading stopped before the end, so all this is of a part.")?;
        }
        for warning in &self.warnings {
            writeln!(f, "Warning: {}.", text::printable(warning))?;
        }
        match self.snapshot.findings.verdict {
            Some(Verdict::Pass) => writeln!(f, "The verifier passes it.")?,
            Some(Verdict::Fail) => writeln!(f, "The verifier fails it.")?,
            Some(Verdict::Inconclusive) => writeln!(f, "The verifier reaches no verdict.")?,
            None => {}
        }
        if let Some(unjudged @ 1..) = self.unjudged {
            writeln!(f, "It had no time for {}.", count(unjudged, "frame"))?;
        }
        let events = self.events.iter().filter(|(_, many)| **many > 0);
        let events: Vec<_> = events.map(|it| format!("{} {}", it.0, number(*it.1))).collect();
        if !events.is_empty() {
            writeln!(f, "Events: {}.", events.join(", "))?;
        }
        self.deliveries.iter().try_for_each(|delivery| writeln!(f, "{delivery}"))?;
        self.requests.iter().try_for_each(|requests| writeln!(f, "{requests}"))
    }
}

//! What the SINC control plane decided, and what the applications got.

use super::text::{rate, time};
use serde::Serialize;
use sinckit_wire::Nanos;
use sinckit_wire::text::{count, excerpt, printable};
use std::collections::BTreeMap;
use std::fmt;

const MOST_TASKS: usize = 20;
const MOST_NODES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sinc {
    pub tasks: Vec<SincTask>,
    /// Of each node that has been in a tree.
    pub slots: BTreeMap<String, Slots>,
    /// Still reserved at the end, over all links.
    #[serde(rename = "reserved_bps")]
    pub bandwidth: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Slots {
    pub advertised: u32,
    /// At one time.
    pub most_reserved: u32,
    /// At the end.
    pub reserved: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SincTask {
    /// That of its job.
    pub name: String,
    pub history: Vec<Step>,
    /// The results, tickets or locks that its applications were to get.
    pub due: u64,
    pub right: u64,
    pub wrong: u64,
    /// The batches and requests that the destination performed in place of the switches.
    pub by_host: u64,
    /// Requests that were sent again for want of an answer.
    pub resent: u64,
}

/// A turn in the life of a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    #[serde(rename = "time_ns")]
    pub time: Nanos,
    pub decision: Decision,
    /// The task's Group ID from then on.
    pub group: u32,
    /// Of the new tree, root first.
    pub nodes: Vec<String>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    Granted,
    /// The destination computes.
    Refused,
    /// A broken tree was replaced.
    Rebuilt,
    /// None could replace it, so the destination computes.
    Withdrawn,
    /// By the applications, which got no further.
    GivenUp,
    /// The tree, after `end`.
    Deleted,
}

impl Sinc {
    pub(super) fn wrong(&self) -> u64 {
        self.tasks.iter().map(|task| task.wrong).sum()
    }
}

impl fmt::Display for Sinc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for task in self.tasks.iter().take(MOST_TASKS) {
            let SincTask { due, right, wrong, by_host, resent, .. } = task;
            let wrong = if *wrong > 0 { format!(", {wrong} WRONG") } else { String::new() };
            writeln!(
                f,
                "SINC {}: {right} of {} right{wrong}; {by_host} computed by the host, {resent} sent again",
                excerpt(&task.name),
                count(*due, "answer"),
            )?;
            task.history
                .iter()
                .try_for_each(|step| writeln!(f, "{:>10}  {step}", time(step.time)))?;
        }
        if self.tasks.len() > MOST_TASKS {
            writeln!(f, "and {} more, which the JSON has", self.tasks.len() - MOST_TASKS)?;
        }
        let slots = count(self.slots.values().map(|it| u64::from(it.reserved)).sum(), "slot");
        writeln!(f, "SINC reserved at the end: {slots}, {}\n", rate(self.bandwidth as f64))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decision = match self.decision {
            Decision::Granted => "granted",
            Decision::Refused => "refused, and left to the hosts",
            Decision::Rebuilt => "rebuilt",
            Decision::Withdrawn => "left to the hosts",
            Decision::GivenUp => "given up",
            Decision::Deleted => "deleted",
        };
        write!(f, "group {} {decision}", self.group)?;
        for (nth, node) in self.nodes.iter().take(MOST_NODES).enumerate() {
            write!(f, "{} {}", [" on", " above"].get(nth).unwrap_or(&","), excerpt(node))?;
        }
        if self.nodes.len() > MOST_NODES {
            write!(f, " and {} more", self.nodes.len() - MOST_NODES)?;
        }
        self.reason.as_ref().map_or(Ok(()), |reason| write!(f, ": {}", printable(reason)))
    }
}

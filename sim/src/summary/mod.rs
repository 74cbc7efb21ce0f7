//! What came of a run. Times are nanoseconds from its start, and rates bits a second.

mod sinc;
mod text;
mod transfers;

pub use sinc::{Decision, Sinc, SincTask, Slots, Step};
pub use transfers::{Times, Transfers};

use serde::Serialize;
use sinckit_model::fabric::Counters;
use sinckit_wire::{CongestionMode, Nanos, NodeKind, Setup};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    schema: u32,
    pub name: String,
    pub seed: u64,
    pub mode: CongestionMode,
    pub hosts: usize,
    pub switches: usize,
    pub links: usize,
    pub ending: Ending,
    finished: bool,
    /// Until the last frame or timer.
    #[serde(rename = "duration_ns")]
    pub duration: Nanos,
    /// From the start of the first job to the end of the last, if all ended.
    #[serde(rename = "completion_ns")]
    pub completion: Option<Nanos>,
    /// The payload of the flows that arrived whole.
    pub bytes: u64,
    /// `bytes` over `completion`.
    #[serde(rename = "goodput_bps")]
    pub goodput: Option<f64>,
    pub transfers: Transfers,
    /// Frames sent on links.
    pub hops: u64,
    /// Frames whose link failed under them.
    pub lost: u64,
    pub total: Tally,
    /// The switches that have anything to tell.
    pub nodes: BTreeMap<String, Tally>,
    pub jobs: Vec<Job>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sinc: Option<Sinc>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hpc: Option<crate::HpcSummary>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// No frame and no timer was left.
    #[default]
    Drained,
    /// At the scenario's `limit`.
    Limit,
    /// The links held too many bytes at once.
    Memory,
    /// By the caller.
    Stopped,
}

/// What switches did about congestion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    pub dropped: u64,
    pub marked: u64,
    /// Of a flow to another path.
    pub moves: u64,
    pub notifications: u64,
    pub pauses: u64,
    /// The most bytes in one queue.
    pub deepest: u64,
}

/// An entry of the scenario's traffic.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Job {
    pub name: String,
    pub kind: String,
    #[serde(rename = "start_ns")]
    pub start: Nanos,
    /// None if it did not finish.
    #[serde(rename = "end_ns")]
    pub end: Option<Nanos>,
    pub bytes: u64,
    #[serde(rename = "goodput_bps")]
    pub goodput: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfers: Option<Transfers>,
    pub notes: Vec<String>,
}

impl Job {
    pub(crate) fn new(name: &str, kind: &str, start: Nanos) -> Self {
        Self { name: name.into(), kind: kind.into(), start, ..Self::default() }
    }

    /// How long it took, if it finished.
    pub fn completion(&self) -> Option<Nanos> {
        self.end.map(|end| end - self.start)
    }
}

fn goodput(bytes: u64, time: Option<Nanos>) -> Option<f64> {
    time.filter(|&time| time > 0).map(|time| (8e9 * bytes as f64 / time as f64).round())
}

impl Summary {
    /// Whether the run went on until nothing was left to happen.
    pub fn is_complete(&self) -> bool {
        self.ending == Ending::Drained
    }

    /// Whether it is complete, all traffic arrived, and no SINC answer was wrong.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a summary is plain data") + "\n"
    }

    pub(crate) fn new(name: &str, seed: u64, setup: &Setup) -> Self {
        let nodes = &setup.topology.nodes;
        let hosts = nodes.values().filter(|node| node.kind == NodeKind::Host).count();
        Self {
            schema: 1,
            name: name.into(),
            seed,
            mode: setup.congestion.mode,
            hosts,
            switches: nodes.len() - hosts,
            links: setup.topology.links.len(),
            ..Self::default()
        }
    }

    pub(crate) fn add_switch(&mut self, name: &str, counters: &Counters) {
        let &Counters { dropped, marked, moves, notifications, pauses, deepest, .. } = counters;
        let tally = Tally { dropped, marked, moves, notifications, pauses, deepest };
        if tally != Tally::default() {
            self.nodes.insert(name.into(), tally);
        }
        self.total.dropped += dropped;
        self.total.marked += marked;
        self.total.moves += moves;
        self.total.notifications += notifications;
        self.total.pauses += pauses;
        self.total.deepest = self.total.deepest.max(deepest);
    }

    /// Counts the jobs' times from `epoch`, and adds them up.
    pub(crate) fn close(&mut self, ending: Ending, epoch: Nanos, end: Nanos) {
        for job in &mut self.jobs {
            (job.start, job.end) = (job.start - epoch, job.end.map(|end| end - epoch));
            job.goodput = goodput(job.bytes, job.completion());
            self.bytes += job.bytes;
            if let Some(transfers) = &mut job.transfers {
                self.transfers.include(transfers);
                transfers.close();
            }
        }
        self.transfers.close();
        let first = self.jobs.iter().map(|job| job.start).min().unwrap_or(0);
        let last = self.jobs.iter().try_fold(first, |last, job| Some(last.max(job.end?)));
        (self.ending, self.duration) = (ending, end - epoch);
        self.completion = last.map(|last| last - first);
        self.goodput = goodput(self.bytes, self.completion);
        self.finished = self.is_complete() && last.is_some() && self.wrong_answers() == 0;
    }

    fn wrong_answers(&self) -> u64 {
        self.sinc.as_ref().map_or(0, Sinc::wrong)
    }
}

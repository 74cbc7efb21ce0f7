//! SINC groups. A packet counts once, on however many links it is seen.

use super::{Percentiles, Sighting, Table};
use crate::Selector;
use serde::Serialize;
use sinckit_wire::Nanos;
use std::net::IpAddr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupKind {
    /// Reductions and erasure coding.
    Batch,
    /// `cas`
    Lock,
    /// `fetch-add`
    Sequencer,
    /// Only `start`, `end`, or codes that the profile lacks.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupRow {
    /// The key.
    pub group: u32,
    pub kind: GroupKind,
    /// The last one, such as `sum i32`.
    pub operation: String,
    /// It has had others before, besides `start` and `end`.
    pub other_operations: bool,
    /// The Number of Data Sources that its packets give.
    pub expected_sources: u16,
    /// The sources' contributions and requests, without repeats and a tree's partials.
    pub requests: u64,
    /// Requests that a source sent again.
    pub repeats: u64,
    /// Requests a second, of late.
    pub rate: f64,
    pub history: Vec<f32>,
    /// For locks and sequencers, each request is a batch of one.
    pub batches: Batches,
    /// From a batch's last contribution, or from a request, to the first result.
    pub latency: Option<Percentiles>,
    /// From a batch's first contribution to its last.
    pub spread: Option<Percentiles>,
    pub stalls: u64,
    /// Its latest stall has not been followed by a batch that was done.
    pub stalled: bool,
    pub last_seq: u32,
    pub last: Sighting,
    /// By source.
    pub sources: Table<SourceRow>,
    /// By key.
    pub locks: Table<LockRow>,
    pub sequencers: Table<SequencerRow>,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Batches {
    pub open: u64,
    /// A result was seen.
    pub done: u64,
    /// Every source contributed, and the capture shows no result: it may hold only the inputs.
    pub unanswered: u64,
    /// A source was still missing after the profile's `timeout`.
    pub timed_out: u64,
    /// The switch was seen to pass the packets on uncomputed, after a timeout or at once.
    pub fallen_back: u64,
    /// Incomplete for a reason that lies with the capture: its start, its end, its drops, or
    /// sources whose links it does not cover.
    pub unseen: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceState {
    #[default]
    Ok,
    /// An open batch has long waited for it, or it keeps coming long after the others.
    Late,
    /// A batch timed out without it, and it has sent nothing since.
    Silent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SourceRow {
    /// The key.
    pub source: u16,
    pub state: SourceState,
    pub address: Option<IpAddr>,
    pub requests: u64,
    /// Batches that timed out without it.
    pub missed: u64,
    /// How long after a batch's first contribution its own comes, as a moving mean.
    pub lag: Nanos,
    /// `None` for a member in the setup that was never seen.
    pub last_seq: Option<u32>,
    pub last: Option<Sighting>,
    pub selector: Selector,
}

/// A register that `cas` works on. Zero is taken as free.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LockRow {
    pub key: u32,
    /// The source whose swap took it, and when.
    pub holder: Option<u16>,
    pub held_since: Option<Nanos>,
    pub acquired: u64,
    /// Attempts that found it taken.
    pub refused: u64,
    /// `refused` as a share of all attempts.
    pub contention: f64,
    /// Sources that were refused and have not had it since.
    pub waiting: Vec<u16>,
    pub selector: Selector,
}

/// A register that `fetch-add` works on.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SequencerRow {
    pub key: u32,
    /// After the furthest result.
    pub value: u64,
    pub issued: u64,
    /// Runs of values that no result in the capture accounts for.
    pub gaps: u64,
    /// Values that were given to a second request.
    pub duplicates: u64,
    pub selector: Selector,
}

/// A run of batches of one group that did not finish for one reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stall {
    /// The key: counts from 1.
    pub id: u64,
    pub group: u32,
    /// Of the first batch.
    pub seq: u32,
    pub batches: u64,
    /// The first packet of the first batch.
    pub began: Sighting,
    pub cause: StallCause,
    /// The sources at fault that have a name.
    pub suspects: Vec<Suspect>,
    /// Missing sources that were never seen, and that no setup names.
    pub unnamed: u16,
    pub end: StallEnd,
    /// All of it in a sentence.
    pub text: String,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StallCause {
    /// A source has sent nothing since.
    #[default]
    Silent,
    /// A source's contribution came after the timeout.
    Late,
    /// A source went on to later batches; this contribution was lost or never sent.
    Skipped,
    /// A source's contribution differs in operation, source count, L or length.
    Mismatch,
    /// A source's contribution has a wrong checksum, so a switch drops it.
    Damaged,
    /// Everything was sent, and no result came, though others did.
    NoResult,
    /// A lock's holder keeps it while others ask.
    LockHeld,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StallEnd {
    #[default]
    Ongoing,
    /// The group went on at this SeqNum.
    Resumed { seq: u32, at: Sighting },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    pub source: u16,
    pub address: Option<IpAddr>,
    /// Its last packet before the stall.
    pub last: Option<Sighting>,
    pub last_seq: Option<u32>,
    /// Its late, differing or damaged contribution, or the next that it sent.
    pub then: Option<Sighting>,
    /// A PFC pause on its port, or a CNP or CC notification to it, close to `last`.
    pub signal: Option<super::Notification>,
}

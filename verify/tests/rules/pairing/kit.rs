//! Runs of packets in a line, and what a report says of them.

use crate::lab::*;
use sinckit_verify::{Report, Shard};

/// Packets and runs of packets, as one run.
macro_rules! all {
    ($($part:expr),+ $(,)?) => { [$($part.packets()),+].concat() };
}

/// After the wait for a packet at 0, and within `retain`.
pub const LATE: i64 = 300 * MS;
/// Nothing from before a capture that begins at 0 is remembered this long.
pub const MIDWAY: i64 = 2000 * MS;
pub const MAX: u16 = 0x0301;
pub const UNKNOWN: u16 = 0x7777;
pub const TREE: &str = "groups: {8: {}, 7: {sources: [1, 2, 3, 4], tree: {
    leaf: {id: 100, children: [1, 2]}, root: {children: [100, 3, 4]}}}}";

/// A further contribution to the first [`batch`]: [8, 80] from source 4, and so on.
pub fn extra(time: i64, source: u16) -> Pkt {
    request(time, SUM, source, 1, words(&[1 << (source - 1), 10 << (source - 1)]))
}

/// A batch of one source, whose result is its own data.
pub fn solo(time: i64, seq: u32) -> Pkt {
    request(time, SUM, 1, seq, words(&[1, 10])).with(|it| it.header.sources = 1)
}

/// Judges captures that were started at 0 and stopped at [`STOP`], in the middle of a run.
pub fn excerpt(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let ends = [idle(0), idle(STOP)];
    Lab::open().judge(&all![ends, inputs], &all![ends, outputs])
}

/// Its input capture records a dropped frame.
pub fn lossy(profile: &str) -> Lab {
    Lab { drops: [1, 0], ..Lab::new(profile) }
}

pub fn leaf() -> Lab {
    Lab::with_setup(&format!("{TREE}\ntopology: {{device: leaf}}"))
}

/// What the leaf makes of sources 1 and 2.
pub fn partial(time: i64) -> Pkt {
    request(time, SUM, 100, 1, words(&[3, 30]))
}

/// Source 4 and those above it are strangers.
pub fn listed() -> Lab {
    Lab::with_setup("groups: {7: {sources: [1, 2, 3]}}")
}

/// The second of two shards, which has group 7 and not group 8.
pub fn odd_shard() -> Lab {
    let mut lab = Lab::new("");
    lab.options.shard = Shard::new(1, 2).unwrap();
    lab
}

pub trait Reading {
    /// Just these findings, in the order of the list of rules.
    fn finds(&self, expected: &[(&str, &str)]);
    /// A pass with nothing left unchecked.
    fn is_clean(&self);
    fn warns(&self, words: &str) -> bool;
    /// The requests that were executable, were performed and fell back.
    fn work(&self, code: u16) -> [u64; 3];
}

impl Reading for Report {
    #[track_caller]
    fn finds(&self, expected: &[(&str, &str)]) {
        let mut found: Vec<_> = self.findings.iter().map(|it| (it.rule, &it.message)).collect();
        found.sort();
        let mut pairs = found.iter().zip(expected);
        let agree = pairs.all(|(it, (rule, words))| it.0.id() == *rule && it.1.contains(words));
        assert!(agree && found.len() == expected.len(), "{found:?}");
    }

    #[track_caller]
    fn is_clean(&self) {
        self.passes();
        assert!(!self.warns("unchecked"), "{:?}", self.warnings);
    }

    fn warns(&self, words: &str) -> bool {
        self.warnings.iter().chain(&self.inconclusive).any(|it| it.contains(words))
    }

    fn work(&self, code: u16) -> [u64; 3] {
        let counts = self.operations.iter().find(|it| it.code == code);
        counts.map_or([0; 3], |it| [it.executable, it.performed, it.fallback])
    }
}

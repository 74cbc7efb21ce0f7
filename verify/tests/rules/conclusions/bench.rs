//! Further ways to run a lab: in shards, on several files a side, and as one capture.

use crate::lab::*;
use sinckit_verify::{Judges, Report, Shard, ShardReport, Waivers};
use sinckit_wire::{Direction, FrameBuf, Origin, Setup};
use std::collections::BTreeMap;

/// Far from the start of a capture that begins at 0.
pub const LATER: i64 = 2000 * MS;

/// A request that leaves its register at 0.
pub fn read(time: i64, seq: u32) -> Pkt {
    fetch_add(time, 1, seq, 0)
}

pub fn in_group(group: u32, packets: &[Pkt]) -> Vec<Pkt> {
    packets.iter().map(|it| it.with(|it| it.header.group = group)).collect()
}

pub fn numbered(file: usize, packets: &[Pkt]) -> Vec<FrameBuf> {
    let mut frames: Vec<FrameBuf> = packets.iter().map(Pkt::frame).collect();
    frames.sort_by_key(|frame| frame.time);
    for (frame, number) in frames.iter_mut().zip(1..) {
        frame.origin = Origin { file: file as u32, number };
    }
    frames
}

/// Both sides in order of time, with direction flags.
pub fn interleaved(inputs: &[Pkt], outputs: &[Pkt]) -> Vec<FrameBuf> {
    let flag = |file, packets, direction| {
        numbered(file, packets).into_iter().map(move |frame| FrameBuf { direction, ..frame })
    };
    let mut frames: Vec<_> =
        flag(0, inputs, Direction::In).chain(flag(1, outputs, Direction::Out)).collect();
    frames.sort_by_key(|frame| frame.time);
    frames
}

pub fn lab(change: impl FnOnce(&mut Lab)) -> Lab {
    Lab::new("").but(change)
}

impl Lab {
    pub(super) fn but(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut lab = Self {
            profile: self.profile.clone(),
            setup: self.setup.clone(),
            options: self.options.clone(),
            evidence: self.evidence.clone(),
            drops: self.drops,
        };
        change(&mut lab);
        lab
    }

    pub(super) fn waiving(mut self, waiver: &str) -> Self {
        let text = format!("waivers: [{{reason: known, {waiver}}}]");
        self.options.waivers = Waivers::parse("waivers", text.as_bytes()).unwrap();
        self
    }

    /// For one capture of all ports, whose flags are the switch's.
    pub(super) fn tapped(mut self) -> Self {
        self.setup = Setup::parse("setup", b"capture: {view: switch, all_ports: true}").unwrap();
        self
    }

    /// The sealed report of one shard, as it is read back from its JSON.
    pub(super) fn part(&self, index: u32, count: u32, judge: impl Fn(&Self) -> Report) -> Report {
        let shard = Shard::new(index, count).unwrap();
        let mut report = judge(&self.but(|lab| lab.options.shard = shard));
        report.seal(shard, BTreeMap::new());
        serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap()
    }

    /// The report of one process, which the merge of two shards must equal.
    #[track_caller]
    pub(super) fn agreed(&self, judge: impl Fn(&Self) -> Report) -> Report {
        let merged = ShardReport::merge(&[0, 1].map(|index| self.part(index, 2, &judge))).unwrap();
        let whole = judge(self);
        let [merged, one] = [&merged, &whole].map(|report| serde_json::to_string(report).unwrap());
        assert_eq!(merged, one, "the shards disagree with one process");
        whole
    }

    #[track_caller]
    pub(super) fn verdict_on(&self, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
        self.agreed(|lab| lab.judge(inputs, outputs))
    }

    /// `then` sees the judges after the last frame.
    pub(super) fn judge_one(
        &self,
        frames: &[FrameBuf],
        then: impl FnOnce(&mut Judges<'_>),
    ) -> Report {
        let mut options = self.options.clone();
        let mut judges = Judges::new(&self.profile, &self.setup, &mut options, &self.options);
        frames.iter().for_each(|frame| judges.frame(&frame.frame()));
        then(&mut judges);
        judges.finish(&self.evidence)
    }
}

/// One for each finding, in alphabetical order.
pub fn rules_broken(report: &Report) -> Vec<&'static str> {
    let mut rules: Vec<_> = report.findings.iter().map(|finding| finding.rule.id()).collect();
    rules.sort_unstable();
    rules
}

pub fn says(sentences: &[String], words: &str) -> bool {
    sentences.iter().any(|sentence| sentence.contains(words))
}

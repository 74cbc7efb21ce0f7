//! The frames behind findings, described so that a page needs neither the capture nor the profile.

mod mark;

pub(crate) use mark::Mark;

use serde::{Deserialize, Serialize};
use sinckit_verify::{Finding, FrameRef};
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{FieldTable, Frame, FrameBuf, Nanos, Origin, Packet, Profile, text};
use std::collections::{BTreeMap, BTreeSet};

/// Of one finding: the one at fault, and enough for a batch of eight.
const MOST_FRAMES: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exhibit {
    pub(crate) file: String,
    pub(crate) number: u64,
    pub(crate) time_ns: Nanos,
    pub(crate) wire_len: u32,
    pub(crate) summary: String,
    /// The packet comment of a pcapng.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) comment: Option<String>,
    /// In hex.
    pub(crate) bytes: String,
    pub(crate) layers: Vec<Part>,
    /// Where the fields lie that findings name.
    pub(crate) marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub start: usize,
}

/// The findings whose frames a result keeps.
#[derive(Debug)]
pub struct Exhibition<'a>(Vec<&'a Finding>);

impl<'a> Exhibition<'a> {
    /// The first few of each rule and level.
    pub fn of(findings: impl IntoIterator<Item = &'a Finding>, each: usize) -> Self {
        let mut taken = BTreeMap::new();
        let is_early = |finding: &&Finding| {
            let kind = (finding.rule, finding.level, finding.waived.is_some());
            *taken.entry(kind).and_modify(|count| *count += 1).or_insert(1) <= each
        };
        Self(findings.into_iter().filter(is_early).collect())
    }

    /// The frames to fetch.
    pub fn origins(&self) -> BTreeSet<Origin> {
        self.0
            .iter()
            .flat_map(|finding| finding.frames.iter().take(MOST_FRAMES))
            .map(origin)
            .collect()
    }

    /// `fetch` gives a frame and its comment, if the frame is still to be had.
    pub fn describe<'f>(
        &self,
        profile: &Profile,
        fetch: impl Fn(Origin) -> Option<(&'f FrameBuf, Option<&'f str>)>,
    ) -> Vec<Exhibit> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let (table, mut all) = (FieldTable::compile(profile), BTreeMap::new());
        for finding in &self.0 {
            for (index, named) in finding.frames.iter().take(MOST_FRAMES).enumerate() {
                let Some((frame, comment)) = fetch(origin(named)) else { continue };
                let packet = Packet::walk(&frame.frame(), profile);
                let exhibit = all.entry(origin(named)).or_insert_with(|| Exhibit {
                    comment: comment.map(String::from),
                    ..Exhibit::new(named, &frame.frame(), &packet, profile)
                });
                let mark = Mark::find(finding, index == 0, &table, &packet, &frame.bytes);
                exhibit.marks.extend(mark.filter(|mark| !exhibit.marks.contains(mark)));
            }
        }
        all.into_values().collect()
    }
}

fn origin(frame: &FrameRef) -> Origin {
    Origin { file: frame.file_index, number: frame.number }
}

impl Exhibit {
    fn new(named: &FrameRef, frame: &Frame<'_>, packet: &Packet, profile: &Profile) -> Self {
        let part = |name: &str, start| Part { name: name.into(), start };
        let mut layers: Vec<Part> = packet
            .layers()
            .iter()
            .map(|layer| part(layer.kind.protocol(), layer.start()))
            .collect();
        layers.dedup_by(|later, earlier| later.name == earlier.name);
        let protocols = layers.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(":");
        let payload = packet.layers().iter().map(|layer| layer.payload()).max();
        layers.extend(payload.filter(|&at| at < frame.bytes.len()).map(|at| part("data", at)));
        Self {
            file: named.file.clone(),
            number: named.number,
            time_ns: frame.time,
            wire_len: frame.wire_len,
            summary: sinc_summary(frame.bytes, packet, profile).unwrap_or(protocols),
            bytes: text::hex(frame.bytes),
            layers,
            ..Self::default()
        }
    }
}

fn sinc_summary(bytes: &[u8], packet: &Packet, profile: &Profile) -> Option<String> {
    packet.message(bytes)?.bytes.first_chunk::<HEADER_LEN>()?;
    let header = packet.leading_header(bytes)?;
    let operation = profile.sinc.operations.get(header.op);
    Some(format!(
        "{}, group {}, SeqNum {}, source {}, D={}",
        operation.map_or_else(|| format!("code {}", header.op), |known| known.to_string()),
        header.group,
        header.seq,
        header.source,
        u8::from(header.done)
    ))
}

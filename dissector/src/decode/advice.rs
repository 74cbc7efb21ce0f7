//! What to tell the user at the end: why a column is empty, and what a note's name means.

use super::catalog::{Catalog, Kinds, Source};
use super::view::View;
use sinckit_wire::{LayerKind, Note, NoteKind, Origin, Profile, text};

#[derive(Default)]
pub struct Advice {
    frames: u64,
    seen: Kinds,
    /// Those of our protocols whose fields were asked for.
    wanted: Vec<&'static str>,
    /// Whether a hop of unknown layout leaves a wanted field empty.
    wants_metadata: bool,
    /// Of each kind: the first, its file and frame, and how many frames have one.
    notes: Vec<(Note, Origin, String, u64)>,
}

impl Advice {
    pub fn new(catalog: &Catalog, asked: impl Iterator<Item = usize>) -> Self {
        let mut advice = Self::default();
        for entry in asked.map(|index| &catalog[index]) {
            let is_ours = |kind: &LayerKind| kind.is_ours() && kind.protocol() == entry.protocol;
            if LayerKind::ALL.iter().any(is_ours) && !advice.wanted.contains(&entry.protocol) {
                advice.wanted.push(entry.protocol);
            }
            if let Source::Field(field) = entry.source {
                let unknown = catalog.table.layout(LayerKind::IntHopUnknown);
                advice.wants_metadata |= catalog.table.fields()[field].layer.is_hop()
                    && unknown.iter().all(|known| known.field != field);
            }
        }
        advice
    }

    /// Is shown every frame, before the filter.
    #[inline]
    pub fn see(&mut self, view: &View<'_>) {
        self.frames += 1;
        self.seen.add(view.kinds);
        if self.wants_metadata && view.kinds.has(LayerKind::IntHopUnknown) {
            let mut first = None;
            view.notes(|note| {
                first = first.or((note.kind == NoteKind::IntHopLayout).then_some(note))
            });
            first.into_iter().for_each(|note| self.count(note, view));
        }
    }

    /// Is shown each note that a summary gives only the name of.
    pub fn explain(&mut self, note: Note, view: &View<'_>) {
        if !(self.wants_metadata && note.kind == NoteKind::IntHopLayout) {
            self.count(note, view);
        }
    }

    fn count(&mut self, note: Note, view: &View<'_>) {
        match self.notes.iter_mut().find(|(first, ..)| first.kind == note.kind) {
            Some((.., frames)) => *frames += 1,
            None => {
                let origin = view.record.frame.origin;
                let file =
                    if origin.file > 0 { format!(" of {}", view.file) } else { String::new() };
                self.notes.push((note, origin, format!("frame {}{file}", origin.number), 1));
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.frames += other.frames;
        self.seen.add(other.seen);
        let mut all = std::mem::take(&mut self.notes);
        all.extend(other.notes);
        all.sort_by_key(|&(_, origin, ..)| origin);
        for entry in all {
            match self.notes.iter_mut().find(|(first, ..)| first.kind == entry.0.kind) {
                Some((.., frames)) => *frames += entry.3,
                None => self.notes.push(entry),
            }
        }
    }

    pub fn lines(&self, profile: &Profile) -> Vec<String> {
        let notes = self.notes.iter().map(|(note, _, place, frames)| {
            let (name, frames) = (note.kind.id(), text::count(*frames, "frame"));
            format!("[{name}] in {frames}, first in {place}: {note}")
        });
        let is_found = |protocol: &str| Kinds::of_protocol(protocol).meets(self.seen);
        let missing = self.wanted.iter().filter(|protocol| !is_found(protocol)).map(|protocol| {
            let (what, cure) = cure(protocol, profile);
            format!("no {what} in {}; {cure}", text::count(self.frames, "frame"))
        });
        notes.chain(missing).collect()
    }
}

/// What a protocol is called, and how to make it appear.
fn cure(protocol: &str, profile: &Profile) -> (&'static str, String) {
    let (sinc, ccm, int) = (&profile.sinc, &profile.ccm, &profile.int);
    let (what, keys) = match protocol {
        "sinc" => {
            let (port, protocol, ether_type) = (sinc.udp_port, sinc.ip_protocol, sinc.ether_type);
            let keys = format!(
                "`sinc.udp_port` (now {port}), `sinc.ip_protocol` ({protocol}) or \
                 `sinc.ether_type` ({ether_type:#06x})"
            );
            ("SINC", keys)
        }
        "ccm" => {
            let (ether_type, port) = (ccm.ether_type, ccm.notify_port);
            let keys = format!(
                "`ccm.ether_type` (now {ether_type:#06x}), `ccm.notify_port` ({port}), \
                 `ccm.ipv4_option` or `ccm.ipv6_option`"
            );
            ("C-tag or notification", keys)
        }
        "p4int" => {
            let (dscp, port, reports) = (int.dscp, int.udp_port, int.report_port);
            let keys = format!(
                "`int.dscp` (now {dscp:#04x}), `int.udp_port` ({port}), `int.report_port` \
                 ({reports}) or `int.probe_marker`"
            );
            ("INT", keys)
        }
        _ => ("telemetry report", format!("`int.report_port` (now {})", int.report_port)),
    };
    let is_blind = protocol.starts_with("p4") && !int.by_structure;
    let first = if is_blind { "`int.by_structure: true`, or " } else { "" };
    let guess = if protocol == "sinc" { ", which `sinckit profile guess` can infer" } else { "" };
    (what, format!("if you expected some, set {first}{keys} in a --profile{guess}"))
}

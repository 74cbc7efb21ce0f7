//! What an export does not express, in words.

use super::Options;
use super::document::{Flow, port_name};
use super::layout::Layout;
use super::runs::{Run, SHORTEST_FRAME, Stream};
use crate::entry::Entry;
use crate::workload::Work;
use sinckit_wire::units::Span;
use sinckit_wire::{LayerKind, Nanos};
use std::collections::BTreeMap;

/// Ixia-c's documented limits.
const FLOWS_ON_A_PORT: usize = 256;
const VALUES_IN_A_LIST: usize = 500_000;
/// What a port sends unless its MTU is raised.
const STANDARD_FRAME: usize = 1514;
const MOST_ENTRIES_NAMED: usize = 4;

/// In the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Timing,
    ClosedLoop,
    Impaired,
    SpelledOut,
    Listed,
    Icrc,
    Checksum,
    Padded,
    Jumbo,
}

#[derive(Default)]
pub(super) struct Caveats {
    /// The entries that each concerns.
    entries: BTreeMap<Kind, Vec<String>>,
    timing_error: Nanos,
    spelled_out: usize,
    longest_list: usize,
    longest_frame: usize,
}

impl Caveats {
    pub fn note_entry(&mut self, entry: &Entry) {
        let is_pipeline = entry.groups.len() > 1;
        self.note(Kind::ClosedLoop, entry, is_pipeline || matches!(entry.work, Work::Lock(_)));
        self.note(Kind::Impaired, entry, !entry.impairments.is_empty());
    }

    pub fn note_stream(&mut self, entry: &Entry, stream: &Stream) {
        self.longest_frame = self.longest_frame.max(stream.len);
        self.note(Kind::Padded, entry, stream.is_padded);
        self.note(Kind::Jumbo, entry, stream.len > STANDARD_FRAME);
    }

    pub fn note_spelled_out(&mut self, entry: &Entry, run: &Run<'_>) {
        self.spelled_out += run.count;
        self.note(Kind::SpelledOut, entry, true);
    }

    pub fn note_flow(&mut self, entry: &Entry, run: &Run<'_>, layout: &Layout, error: Nanos) {
        self.timing_error = self.timing_error.max(error);
        self.longest_list = self.longest_list.max(layout.longest_list);
        // Our own times are rounded to the nanosecond.
        self.note(Kind::Timing, entry, error > 1);
        self.note(Kind::Listed, entry, layout.longest_list > 0);
        let packet = &run.stream.packet;
        for checksum in packet.checksums(run.frame(0)) {
            let is_icrc = packet.layers()[checksum.layer].kind == LayerKind::Icrc;
            let kind = if is_icrc { Kind::Icrc } else { Kind::Checksum };
            self.note(kind, entry, !layout.summed.contains(&checksum.bytes().start));
        }
    }

    fn note(&mut self, kind: Kind, entry: &Entry, applies: bool) {
        if applies {
            let (entries, name) = (self.entries.entry(kind).or_default(), entry.path.to_string());
            if entries.last() != Some(&name) {
                entries.push(name);
            }
        }
    }

    pub fn tell(&self, flows: &[Flow], options: &Options) -> Vec<String> {
        let order = (flows.len() > 1).then(|| {
            "order: OTG promises no order between flows. Each has the scenario's delay and rate, \
             but a tester may start them apart"
                .to_string()
        });
        let of_entries = self.entries.iter().map(|(&kind, entries)| {
            let (topic, sentence) = self.sentence(kind, options);
            format!("{topic}: {}: {sentence}", some_of(entries))
        });
        let long_list = (self.longest_list > VALUES_IN_A_LIST).then(|| {
            let longest = self.longest_list;
            format!("limit: a list has {longest} values, and Ixia-c takes {VALUES_IN_A_LIST}")
        });
        let unplaced = options.locations.is_empty().then(|| {
            "ports: they have no `location`; give --otg-port for each, or set them in your script"
                .to_string()
        });
        (order.into_iter().chain(of_entries))
            .chain(crowded_ports(flows))
            .chain(long_list)
            .chain(unplaced)
            .collect()
    }

    fn sentence(&self, kind: Kind, options: &Options) -> (&'static str, String) {
        match kind {
            Kind::Timing => (
                "timing",
                format!(
                    "OTG rounds rates and delays, so a frame leaves up to {} from its time",
                    Span(self.timing_error)
                ),
            ),
            Kind::ClosedLoop => (
                "closed loop",
                "a tester hears no answers; later requests are those that follow from correct \
                 answers in the scenario's order"
                    .into(),
            ),
            Kind::Impaired => (
                "impairments",
                "OTG has none; the flows hold the frames as this seed leaves them, the same in \
                 each run"
                    .into(),
            ),
            Kind::SpelledOut => (
                "data",
                format!(
                    "OTG draws no random data, and {} frames do not fit {} patterns a flow \
                     (--otg-patterns), so each is a flow of its own",
                    self.spelled_out, options.most_patterns
                ),
            ),
            Kind::Listed => (
                "lists",
                "values that no counter gives are listed, so more `packets` would repeat them"
                    .into(),
            ),
            Kind::Icrc => (
                "ICRC",
                "OTG computes none; it is given as bytes, and an edit makes it wrong".into(),
            ),
            Kind::Checksum => (
                "checksums",
                "some are given as bytes, since a tester would not compute the same, and do not \
                 follow an edit"
                    .into(),
            ),
            Kind::Padded => (
                "padding",
                format!("frames under {SHORTEST_FRAME} bytes are padded with zeros, as on a wire"),
            ),
            Kind::Jumbo => (
                "size",
                format!(
                    "frames have up to {} bytes; the export sets no MTU, so raise it in `layer1`",
                    self.longest_frame
                ),
            ),
        }
    }
}

fn some_of(entries: &[String]) -> String {
    match entries.split_at_checked(MOST_ENTRIES_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => entries.join(", "),
    }
}

fn crowded_ports(flows: &[Flow]) -> impl Iterator<Item = String> {
    let mut counts = BTreeMap::new();
    for flow in flows {
        *counts.entry(flow.port).or_insert(0) += 1;
    }
    counts.into_iter().filter(|&(_, count)| count > FLOWS_ON_A_PORT).map(|(port, count)| {
        format!("limit: {} has {count} flows, and Ixia-c takes {FLOWS_ON_A_PORT}", port_name(port))
    })
}

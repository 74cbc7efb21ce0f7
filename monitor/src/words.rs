//! Numbers and lists in sentences.

use crate::{HotSpotKind, Sighting};
use sinckit_verify::Finding;
use sinckit_wire::{Nanos, text};
use std::fmt::Display;

/// "91,204"
pub fn number(value: u64) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "1,200 batches"
pub fn count(value: u64, noun: &str) -> String {
    text::count(value, noun).replacen(&value.to_string(), &number(value), 1)
}

/// "40 µs", to three digits.
pub fn span(nanos: Nanos) -> String {
    let nanos = nanos.unsigned_abs() as f64;
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (scale, unit) = units.into_iter().find(|unit| nanos >= unit.0).unwrap_or((1.0, "ns"));
    let value = nanos / scale;
    let shift = [100.0, 10.0, 1.0][usize::from(value >= 10.0) + usize::from(value >= 100.0)];
    format!("{} {unit}", (value * shift).round() / shift)
}

/// "frame 1,200", or where there are several `files` "frame 1,200 of b.pcap".
pub fn frame(at: Sighting, files: &[String]) -> String {
    let file = files.get(at.file as usize).filter(|_| files.len() > 1);
    let of = file.map_or(String::new(), |file| format!(" of {}", text::printable(file)));
    format!("frame {}{of}", number(at.frame))
}

/// "a, b and c", or the first few and a count.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    const MOST: usize = 8;
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = match items.len() {
        0..=1 => return items.concat(),
        2..=MOST => items.pop().unwrap_or_default(),
        _ => format!("{} more", items.drain(MOST - 1..).count()),
    };
    format!("{} and {last}", items.join(", "))
}

/// "source 3", "sources 1 and 2"
pub(crate) fn sources(ids: impl ExactSizeIterator<Item = u16>) -> String {
    format!("{} {}", if ids.len() == 1 { "source" } else { "sources" }, list(ids))
}

/// "incast towards h5"
pub(crate) fn spot(kind: HotSpotKind, place: &str) -> String {
    let kind = match kind {
        HotSpotKind::Incast => "incast",
        HotSpotKind::InNetwork => "in-network congestion",
        HotSpotKind::Unknown => "congestion",
    };
    match place.split_once(' ') {
        Some(("towards" | "at", _)) => format!("{kind} {place}"),
        _ => format!("{kind} on {place}"),
    }
}

pub(crate) fn finding(finding: &Finding) -> String {
    let node = finding.node.as_ref().map_or(String::new(), |node| format!(" by {node}"));
    format!("the rule {} was broken{node}: {}", finding.rule, finding.message.trim_end_matches('.'))
}

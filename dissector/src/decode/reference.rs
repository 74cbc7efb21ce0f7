//! The list of all fields, for a terminal and for the manual.

use super::catalog::{Catalog, Entry, Kind, Source};
use sinckit_wire::{LayerKind, Profile};

const INTRODUCTION: &str = "\
# Fields

Every name that `sinckit decode` takes for `-e` and `-Y`, under the default profile. The
[Wireshark plugin](wireshark.md) has the same names for SINC, CCM, INT and reports. This page is the
output of `sinckit decode --list-fields=markdown`.

A number has at most the bits shown. A note is present on a frame that breaks a rule or departs from
a specification; X and Y stand for the numbers in its message.
";

/// A line a field: its name, type and meaning, between tabs.
pub fn field_list(profile: &Profile) -> String {
    let line = |entry: &Entry| format!("{}\t{}\t{}\n", entry.name, kind(entry), meaning(entry));
    sorted(profile).iter().map(line).collect()
}

/// A page of Markdown.
pub fn field_reference(profile: &Profile) -> String {
    let mut page = String::from(INTRODUCTION);
    for entries in sorted(profile).chunk_by(|a, b| a.protocol == b.protocol) {
        let protocol = entries[0].protocol;
        page += &format!("\n## {protocol}\n\n| Name | Type | Meaning |\n|---|---|---|\n");
        for entry in entries {
            page += &format!("| `{}` | {} | {} |\n", entry.name, kind(entry), meaning(entry));
        }
    }
    page
}

/// By protocol: the frame, our protocols, then the others.
fn sorted(profile: &Profile) -> Vec<Entry> {
    let mut entries = Catalog::new(profile).entries;
    for entry in entries.iter_mut().filter(|entry| entry.protocol == "roce") {
        entry.protocol = LayerKind::Bth.protocol();
    }
    entries.sort_by_cached_key(|entry| {
        let first = LayerKind::ALL.iter().find(|kind| kind.protocol() == entry.protocol);
        first.map(|&kind| (!kind.is_ours(), kind as usize))
    });
    entries
}

fn kind(entry: &Entry) -> String {
    let bits = entry.width.map(|width| format!("u{width}")).unwrap_or("number".into());
    let name = match (entry.kind, entry.source) {
        (Kind::Number, _) => return bits,
        (Kind::Hex(_), _) => return bits + " in hex",
        (Kind::Presence, Source::Protocol(_)) => "protocol",
        (Kind::Presence, Source::Note(_)) => "note",
        (Kind::Presence, _) => "mark",
        (Kind::Element, _) => "the operation's",
        (Kind::Time, _) => "seconds",
        (Kind::Mac, _) => "MAC address",
        (Kind::Ipv4, _) => "IPv4 address",
        (Kind::Ipv6, _) => "IPv6 address",
        (Kind::Bytes, _) => "bytes",
        (Kind::Text, _) => "text",
    };
    name.into()
}

fn meaning(entry: &Entry) -> String {
    let labels = entry.labels.iter().map(|(value, label)| format!("{value} = {label}"));
    match labels.collect::<Vec<_>>().join(", ") {
        labels if labels.is_empty() => entry.title.clone(),
        labels => format!("{}: {labels}", entry.title),
    }
}

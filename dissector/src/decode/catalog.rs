//! Every name that a column or a filter can use: the field table, and what only a decoder knows.

use super::reading::Reading;
use sinckit_wire::{Base, Field, FieldKind, FieldTable, LayerKind, NoteKind, Profile, text};
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is there or not: a protocol or a note.
    Presence,
    Number,
    /// A number that is shown with this many digits.
    Hex(u8),
    Element,
    Time,
    Mac,
    Ipv4,
    Ipv6,
    Bytes,
    Text,
}

impl Kind {
    pub fn of(field: &Field) -> Self {
        match (field.kind, field.base) {
            (FieldKind::Number, Base::Decimal) => Self::Number,
            (FieldKind::Number, Base::Hex(digits)) => Self::Hex(digits),
            (FieldKind::Element, _) => Self::Element,
            (FieldKind::Mac, _) => Self::Mac,
            (FieldKind::Ipv4, _) => Self::Ipv4,
            (FieldKind::Ipv6, _) => Self::Ipv6,
            _ => Self::Bytes,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Hex(_) | Self::Element)
    }

    pub fn compares_with(self, other: Self) -> bool {
        self != Self::Presence && (self == other || self.is_numeric() && other.is_numeric())
    }
}

/// Where a name's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// An index into the field table.
    Field(usize),
    Either([usize; 2]),
    Protocol(Kinds),
    Note(NoteKind),
    Fact(Fact),
}

/// A set of kinds of layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u128);

const _: () = assert!(LayerKind::ALL.len() <= u128::BITS as usize);

impl Kinds {
    pub fn of_protocol(protocol: &str) -> Self {
        LayerKind::ALL.iter().copied().filter(|kind| kind.protocol() == protocol).collect()
    }

    #[inline]
    pub fn has(self, kind: LayerKind) -> bool {
        self.0 >> kind as u8 & 1 == 1
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<LayerKind> for Kinds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = LayerKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |set, kind| set | 1 << kind as u8))
    }
}

/// Something of the whole frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Number,
    Epoch,
    Relative,
    Delta,
    Length,
    Captured,
    Interface,
    File,
    Source,
    Destination,
    Protocol,
    Info,
    Layers,
    Notes,
    Cut,
    Malformed,
}

const FACTS: [(&str, Fact, Kind, &str); 16] = [
    ("frame.number", Fact::Number, Kind::Number, "Number in its file, from 1"),
    ("frame.time_epoch", Fact::Epoch, Kind::Time, "Time since 1970"),
    ("frame.time_relative", Fact::Relative, Kind::Time, "Time since the file's first frame"),
    ("frame.time_delta", Fact::Delta, Kind::Time, "Time since the frame before"),
    ("frame.len", Fact::Length, Kind::Number, "Bytes on the wire"),
    ("frame.cap_len", Fact::Captured, Kind::Number, "Bytes captured"),
    ("frame.interface_id", Fact::Interface, Kind::Number, "Interface in a pcapng section"),
    ("decode.file", Fact::File, Kind::Text, "Name of the file"),
    ("decode.source", Fact::Source, Kind::Text, "The summary's source address"),
    ("decode.destination", Fact::Destination, Kind::Text, "The summary's destination address"),
    ("decode.protocol", Fact::Protocol, Kind::Text, "The summary's protocol"),
    ("decode.info", Fact::Info, Kind::Text, "The rest of the summary"),
    ("decode.layers", Fact::Layers, Kind::Text, "The protocols in wire order, joined by colons"),
    ("decode.note", Fact::Notes, Kind::Text, "The name of each note"),
    ("decode.cut", Fact::Cut, Kind::Presence, "The capture kept only the start of the frame"),
    ("decode.malformed", Fact::Malformed, Kind::Presence, "A header was broken on the wire"),
];

pub const EITHER: [(&str, [&str; 2]); 5] = [
    ("eth.addr", ["eth.dst", "eth.src"]),
    ("ip.addr", ["ip.src", "ip.dst"]),
    ("ipv6.addr", ["ipv6.src", "ipv6.dst"]),
    ("udp.port", ["udp.srcport", "udp.dstport"]),
    ("tcp.port", ["tcp.srcport", "tcp.dstport"]),
];

/// Wireshark's names for what is like a field of ours, but spelt nothing like it.
const IN_PLACE_OF: [(&str, &str); 9] = [
    ("frame.protocols", "decode.layers"),
    ("_ws.col.Source", "decode.source"),
    ("_ws.col.Destination", "decode.destination"),
    ("_ws.col.Protocol", "decode.protocol"),
    ("_ws.col.Info", "decode.info"),
    ("_ws.expert", "decode.note"),
    ("_ws.short", "decode.cut"),
    ("_ws.malformed", "decode.malformed"),
    ("int", "p4int"),
];

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub title: String,
    pub protocol: &'static str,
    pub kind: Kind,
    /// The most bits of a number, where that is known.
    pub width: Option<u32>,
    pub labels: Vec<(u64, String)>,
    pub source: Source,
    /// By kind of layer, after [`Catalog::prepare`]; empty if the field table is to be asked.
    pub readings: Vec<Option<Reading>>,
}

impl Entry {
    fn new(name: &'static str, title: String, kind: Kind, source: Source) -> Self {
        let protocol = name.split('.').next().unwrap_or(name);
        let (labels, readings) = (Vec::new(), Vec::new());
        Self { name, title, protocol, kind, width: None, labels, source, readings }
    }

    fn of_field(index: usize, field: &Field) -> Self {
        let unit = field.unit.map(|unit| format!(", in {unit}")).unwrap_or_default();
        let title = format!("{}{unit}", field.title);
        Self {
            protocol: field.layer.protocol(),
            width: Some(field.width).filter(|&width| width > 0),
            labels: field.labels.clone(),
            ..Self::new(field.name, title, Kind::of(field), Source::Field(index))
        }
    }

    /// Whether a frame has it once at most.
    pub fn is_single(&self) -> bool {
        matches!(self.source, Source::Fact(fact) if fact != Fact::Notes)
    }
}

pub struct Catalog {
    pub table: FieldTable,
    pub entries: Vec<Entry>,
}

impl Catalog {
    pub fn new(profile: &Profile) -> Self {
        let table = FieldTable::compile(profile);
        let fields = table.fields();
        let facts = FACTS.map(|(name, fact, kind, title)| {
            Entry::new(name, title.into(), kind, Source::Fact(fact))
        });
        let mut entries = facts.to_vec();
        for kinds in LayerKind::ALL.chunk_by(|a, b| a.protocol() == b.protocol()) {
            let source = Source::Protocol(Kinds::of_protocol(kinds[0].protocol()));
            let title = "The frame has this protocol".into();
            entries.push(Entry::new(kinds[0].protocol(), title, Kind::Presence, source));
        }
        entries.extend(fields.iter().enumerate().map(|(at, field)| Entry::of_field(at, field)));
        for (name, names) in EITHER {
            let [a, b] = names.map(|name| fields.iter().position(|field| field.name == name));
            entries.extend(a.zip(b).map(|(a, b)| Entry {
                name,
                title: format!("{} and {}", names[0], names[1]),
                source: Source::Either([a, b]),
                ..Entry::of_field(a, &fields[a])
            }));
        }
        for &note in NoteKind::ALL {
            let text = note.template().replace("{found}", "X").replace("{expected}", "Y");
            let title = format!("{:?}: {text}", note.severity());
            entries.push(Entry::new(note.id(), title, Kind::Presence, Source::Note(note)));
        }
        Self { table, entries }
    }

    /// Finds a quicker way to an entry's values, if there is one.
    pub fn prepare(&mut self, index: usize) {
        let Source::Field(field) = self.entries[index].source else { return };
        let readings = LayerKind::ALL.iter().map(|&kind| Reading::new(field, kind, &self.table));
        let readings: Vec<_> = readings.collect();
        if readings.iter().flatten().all(Reading::is_quick) {
            self.entries[index].readings = readings;
        }
    }

    /// The error names the nearest.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let names = || self.entries.iter().map(|entry| entry.name);
        let found = names().position(|known| known.eq_ignore_ascii_case(name));
        let ours = IN_PLACE_OF.iter().find(|(theirs, _)| theirs.eq_ignore_ascii_case(name));
        found.ok_or_else(|| match ours {
            Some((theirs, ours)) => format!("only Wireshark has `{theirs}`; try `{ours}`"),
            None => text::unknown("field", name, names()),
        })
    }
}

impl Index<usize> for Catalog {
    type Output = Entry;

    #[inline]
    fn index(&self, index: usize) -> &Entry {
        &self.entries[index]
    }
}

//! The names that a comparison knows, and those of them that are not to count.

use crate::decode::EITHER;
use foldhash::{HashMap, HashSet};
use sinckit_wire::{FieldTable, LayerKind, Place, text};
use wildmatch::WildMatch;

/// Behind the last header that the walk knows.
pub const PAYLOAD: &str = "payload";
/// Of a header that the walk does not enter, such as ICMP.
pub const PAYLOAD_CHECKSUM: &str = "payload.checksum";
pub const DATA: &str = "sinc.data";
pub const TRAILER: &str = "trailer";
pub const LENGTH: &str = "frame.len";
pub const PORT: &str = "frame.interface_id";
pub const DIRECTION: &str = "frame.direction";
pub const LINK: &str = "frame.link_type";
/// These are never compared, so ignoring them is no mistake.
const NEVER: [&str; 5] = [
    "frame.number",
    "frame.time_epoch",
    "frame.time_relative",
    "frame.time_delta",
    "frame.cap_len",
];

/// The name of a header's bits that no field names: options, and reserved bits.
pub fn other_bits(kind: LayerKind) -> String {
    format!("{}.other", kind.protocol())
}

#[derive(Default)]
pub struct Ignored {
    has_patterns: bool,
    has_sinc: bool,
    names: HashSet<String>,
    /// Single occurrences, counted from 0 in wire order.
    occurrences: HashMap<String, Vec<usize>>,
}

impl Ignored {
    pub fn new(patterns: &[String], table: &FieldTable) -> Result<Self, String> {
        let known = known_names(table);
        let mut ignored = Self { has_patterns: !patterns.is_empty(), ..Self::default() };
        for given in patterns.iter().map(|pattern| pattern.trim()) {
            let indexed = given.strip_suffix(']').and_then(|rest| rest.split_once('['));
            let (name, index) = match indexed {
                None => (given, None),
                Some((name, "*")) => (name, None),
                Some((name, index)) => {
                    let problem =
                        |_| format!("the index of `{}` is no number", text::excerpt(given));
                    (name, Some(index.parse::<usize>().map_err(problem)?))
                }
            };
            let pattern = WildMatch::new_case_insensitive(name);
            let matching = known.iter().filter(|(called, meant)| match called == meant {
                true => pattern.matches(called),
                false => called.eq_ignore_ascii_case(name),
            });
            let matching: Vec<String> = matching.map(|(_, meant)| meant.clone()).collect();
            if matching.is_empty() {
                return Err(text::unknown(
                    "field",
                    name,
                    known.iter().map(|(called, _)| &called[..]),
                ));
            }
            for name in matching {
                ignored.has_sinc |= name.starts_with("sinc");
                match index {
                    Some(index) => ignored.occurrences.entry(name).or_default().push(index),
                    None => drop(ignored.names.insert(name)),
                }
            }
        }
        // A snap length can keep these where it does not keep all of the data.
        if ignored.has(DATA) {
            let is_in_data =
                |place| matches!(place, Place::Elements | Place::Operand(_) | Place::Parameter(..));
            let parts = table.fields().iter().filter(|field| is_in_data(field.place));
            ignored.names.extend(parts.map(|field| field.name.into()));
        }
        Ok(ignored)
    }

    pub fn add_port(&mut self) {
        self.names.insert(PORT.into());
    }

    pub fn has_patterns(&self) -> bool {
        self.has_patterns
    }

    pub fn has_sinc(&self) -> bool {
        self.has_sinc
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn occurrences(&self, name: &str) -> &[usize] {
        self.occurrences.get(name).map_or(&[], Vec::as_slice)
    }
}

/// What a user can write, each with a name that it stands for. A protocol stands for its fields and
/// for being there at all, and so does `PROTOCOL.*`.
fn known_names(table: &FieldTable) -> Vec<(String, String)> {
    let mut known = Vec::new();
    let mut add = |called: &str, meant: &str| known.push((called.to_owned(), meant.to_owned()));
    for name in
        [PAYLOAD, PAYLOAD_CHECKSUM, TRAILER, LENGTH, PORT, DIRECTION, LINK].iter().chain(&NEVER)
    {
        add(name, name);
    }
    add(PAYLOAD, PAYLOAD_CHECKSUM);
    for field in table.fields() {
        add(field.name, field.name);
        add(field.layer.protocol(), field.name);
    }
    for &kind in LayerKind::ALL {
        let (protocol, other) = (kind.protocol(), other_bits(kind));
        add(&other, &other);
        add(protocol, &other);
        add(protocol, protocol);
        add(&format!("{protocol}.*"), protocol);
    }
    for (name, both) in EITHER {
        both.iter().for_each(|meant| add(name, meant));
    }
    known
}

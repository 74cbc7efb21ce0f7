//! Frames as text: a line each, a tree of fields, columns, CSV or JSON.

mod advice;
mod catalog;
mod columns;
mod filter;
mod json;
mod put;
mod reading;
mod reference;
mod summary;
mod tree;
mod value;
mod view;

pub(crate) use catalog::EITHER;
pub use reference::{field_list, field_reference};

use advice::Advice;
use catalog::Catalog;
use filter::Filter;
use put::Put;
use sinckit_wire::{Frame, Note, Packet, Profile, text};
use std::cell::Cell;
use summary::Summary;
use view::{Times, View};

/// The columns of CSV and JSON where none are chosen.
const SUMMARY_COLUMNS: [&str; 8] = [
    "decode.file",
    "frame.number",
    "frame.time_epoch",
    "decode.source",
    "decode.destination",
    "decode.protocol",
    "frame.len",
    "decode.info",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    #[default]
    Summary,
    Tree,
    /// As `tshark -T fields` prints them.
    Columns,
    Csv,
    /// An object a line.
    Json,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub format: Format,
    /// For columns, CSV and JSON.
    pub fields: Vec<String>,
    /// In the syntax of Wireshark's display filters.
    pub filter: Option<String>,
    /// Adds a hex dump to a summary or a tree.
    pub bytes: bool,
    /// Starts columns with their names, which CSV always does.
    pub header: bool,
}

/// An unknown field, or a filter that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    pointer: Option<String>,
}

impl Error {
    /// Lines for a terminal that point at the place in a filter.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }
}

/// A frame, and what else its file says of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    pub frame: Frame<'a>,
    /// The frame's bytes and wire length with any frame check sequence.
    pub bytes: &'a [u8],
    pub wire_len: u32,
    pub interface: Option<u32>,
    /// Nanoseconds since 1970, of any size.
    pub time: Option<i128>,
    /// Wireshark also numbers some records that are not.
    pub is_packet: bool,
}

impl<'a> From<Frame<'a>> for Record<'a> {
    #[inline]
    fn from(frame: Frame<'a>) -> Self {
        let Frame { bytes, wire_len, .. } = frame;
        Self {
            frame,
            bytes,
            wire_len,
            interface: None,
            time: Some(frame.time.into()),
            is_packet: true,
        }
    }
}

/// Turns frames into text, in memory that it reuses.
pub struct Decoder {
    options: Options,
    profile: Profile,
    catalog: Catalog,
    columns: Vec<usize>,
    filter: Option<Filter>,
    summary: Summary,
    lists: json::Lists,
    advice: Advice,
    file: String,
    /// The times of the file's first frame and of the latest.
    clock: Option<(i128, i128)>,
    packet: Packet,
    notes: Vec<Note>,
    scratch: Cell<Vec<u8>>,
}

impl Decoder {
    pub fn new(profile: &Profile, options: &Options) -> Result<Self, Error> {
        let mut catalog = Catalog::new(profile);
        let mut names: Vec<&str> = options.fields.iter().map(String::as_str).collect();
        if names.is_empty() {
            names = SUMMARY_COLUMNS.into();
        }
        let mut columns = Vec::new();
        for name in names {
            let column = catalog.find(name).map_err(|message| Error { message, pointer: None })?;
            // An object has each key once.
            if options.format != Format::Json || !columns.contains(&column) {
                columns.push(column);
            }
        }
        let filter = options.filter.as_deref().filter(|filter| !filter.trim().is_empty());
        let filter = filter.map(|filter| {
            Filter::parse(filter, &catalog).map_err(|mistake| Error {
                message: format!("filter, column {}: {}", mistake.column(filter), mistake.message),
                pointer: Some(mistake.pointer(filter)),
            })
        });
        let filter = filter.transpose()?;
        let asked = columns.iter().chain(filter.iter().flat_map(|filter| &filter.fields));
        asked.clone().for_each(|&index| catalog.prepare(index));
        Ok(Self {
            advice: Advice::new(&catalog, asked.copied()),
            summary: Summary::new(&catalog.table, profile),
            lists: json::Lists::new(&catalog.table),
            options: options.clone(),
            profile: profile.clone(),
            catalog,
            columns,
            filter,
            file: String::new(),
            clock: None,
            packet: Packet::default(),
            notes: Vec::new(),
            scratch: Cell::default(),
        })
    }

    /// Appends the line that names the columns, if there is to be one.
    pub fn write_header(&self, out: &mut Vec<u8>) {
        let separator = match self.options.format {
            Format::Csv => ",",
            Format::Columns if self.options.header => "\t",
            _ => return,
        };
        let names: Vec<&str> = self.columns.iter().map(|&at| self.catalog[at].name).collect();
        out.text(&(names.join(separator) + "\n"));
    }

    /// Relative times count from the next frame.
    pub fn start_file(&mut self, name: &str) {
        (self.file, self.clock) = (text::printable(name), None);
    }

    /// Appends a frame if it passes the filter, and says whether it did.
    pub fn write(&mut self, record: &Record<'_>, out: &mut Vec<u8>) -> bool {
        self.take(record, Some(out))
    }

    /// Whether a frame passes the filter.
    pub fn passes(&mut self, record: &Record<'_>) -> bool {
        self.take(record, None)
    }

    #[inline]
    fn take(&mut self, record: &Record<'_>, out: Option<&mut Vec<u8>>) -> bool {
        match record.is_packet {
            true => self.packet.rewalk(&record.frame, &self.profile),
            false => self.packet = Packet::default(),
        }
        let times = self.tick(record);
        let view = &View {
            record,
            bytes: record.frame.bytes,
            packet: &self.packet,
            kinds: self.packet.layers().iter().map(|layer| layer.kind).collect(),
            times,
            file: &self.file,
            catalog: &self.catalog,
            summary: &self.summary,
            scratch: &self.scratch,
        };
        self.advice.see(view);
        if self.filter.as_ref().is_some_and(|filter| !filter.matches(view)) {
            return false;
        }
        let Some(out) = out else { return true };
        let Options { format, bytes, .. } = self.options;
        match format {
            Format::Summary => {
                self.summary.put_line(view, out, |note| self.advice.explain(note, view));
            }
            Format::Tree => tree::put_tree(view, &mut self.notes, out),
            Format::Columns => columns::put_tabbed(view, &self.columns, out),
            Format::Csv => columns::put_csv(view, &self.columns, out),
            Format::Json if self.options.fields.is_empty() => {
                json::put_frame(view, &self.columns, &self.lists, out);
            }
            Format::Json => json::put_columns(view, &self.columns, out),
        }
        if bytes && matches!(format, Format::Summary | Format::Tree) {
            out.text("\n");
            tree::put_bytes(record.bytes, out);
            out.text("\n");
        } else if format == Format::Tree {
            out.text("\n");
        }
        true
    }

    /// Passes over a frame that another decoder writes, so that times stay right.
    #[inline]
    pub fn skip(&mut self, record: &Record<'_>) {
        self.tick(record);
    }

    /// Takes over what another decoder has seen of the same files, for [`Self::advice`].
    pub fn absorb(&mut self, other: Self) {
        self.advice.absorb(other.advice);
    }

    #[inline]
    fn tick(&mut self, record: &Record<'_>) -> Option<Times> {
        let now = record.time?;
        let (first, latest) = self.clock.unwrap_or((now, now));
        self.clock = Some((first, now));
        Some(Times { relative: now - first, delta: now - latest })
    }

    /// For the end of a run: what the notes in its summaries mean, and what to try about a
    /// protocol that was asked for and never seen.
    pub fn advice(&self) -> Vec<String> {
        self.advice.lines(&self.profile)
    }
}

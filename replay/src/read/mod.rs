//! Reads a capture, whatever its name, one frame at a time.

mod block;
mod facts;
mod foreign;
mod input;
mod interface;
mod pcap;
mod pcapng;
mod unpack;

pub use facts::{Details, Summary};

use crate::error::{Error, name_of};
use crate::format::pcapng::SECTION_HEADER;
use crate::gauge::{Gauge, Gauged};
use crate::marks::{Claims, Marks, Tally};
use input::{Input, open_stream};
use pcap::Pcap;
use pcapng::Pcapng;
use sinckit_wire::{Direction, Frame, Item, LinkType, Nanos, Origin, Port, Source, text};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::{fmt, mem};

/// A pcap or pcapng file, perhaps compressed, or a pipe that carries one. After an error it is at
/// its end.
pub struct Reader {
    name: String,
    input: Input,
    gauge: Gauge,
    keeps_other_records: bool,
    /// `None` at the end.
    format: Option<Format>,
    record: Record,
    origin: Origin,
    /// The current item, if that is not `record`.
    drops: Option<Drops>,
    /// Whether `record` is still to come, after `drops`.
    record_waits: bool,
    captured_bytes: u64,
    /// The marks last seen, and where in the file their block ends.
    marks: Option<(Claims, u64)>,
    summary: Summary,
}

enum Format {
    Pcap(Pcap),
    Pcapng(Pcapng),
}

/// A frame, with the place of its bytes in the input's window.
#[derive(Default)]
struct Record {
    place: Range<usize>,
    wire_len: u32,
    /// How much of `wire_len` is a frame check sequence.
    fcs: u8,
    interface: Option<u32>,
    is_other: bool,
    link: LinkType,
    time: Nanos,
    is_untimed: bool,
    /// What an untimed frame claims.
    odd_time: Option<i128>,
    port: Port,
    direction: Direction,
    comment: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Drops {
    port: Port,
    count: u64,
}

impl Drops {
    fn some(port: Port, count: u64) -> Option<Self> {
        (count > 0).then_some(Self { port, count })
    }
}

/// What one record or block held.
enum Step {
    /// A frame, and the drops just before it.
    Frame {
        dropped: u64,
    },
    Interface {
        tick: Nanos,
    },
    Statistics {
        drops: Option<Drops>,
        marks: Option<Claims>,
    },
    /// No frame, but Wireshark numbers it as one.
    Numbered,
    Other,
}

/// Why the next record cannot be had.
enum Problem {
    Ended,
    Corrupt(String),
    Io(io::Error),
}

impl Problem {
    #[cold]
    fn corrupt(cause: fmt::Arguments<'_>) -> Self {
        Self::Corrupt(cause.to_string())
    }
}

impl Reader {
    /// `-` is standard input. `file` goes into each frame's [`Origin`].
    pub fn open(path: &Path, file: u32) -> Result<Self, Error> {
        let name = name_of(path, "standard input");
        let (stream, size) = open_stream(path).map_err(|cause| Error::reading(&name, cause))?;
        let gauge = Gauge::new(size);
        let mut reader = Self {
            name,
            input: Input::new(Box::new(Gauged(stream, gauge.clone()))),
            gauge,
            keeps_other_records: false,
            format: None,
            record: Record::default(),
            origin: Origin { file, number: 0 },
            drops: None,
            record_waits: false,
            captured_bytes: 0,
            marks: None,
            summary: Summary {
                frames: 0,
                untimed: 0,
                cut: None,
                resolution: 1,
                marks: Marks::default(),
                used_registers: false,
                interfaces: Vec::new(),
                links: Vec::new(),
            },
        };
        match reader.recognise() {
            Ok(true) => {}
            Err(Problem::Ended) if !starts_like_capture(reader.input.unread()) => {
                return Err(reader.foreign());
            }
            Ok(false) => return Err(reader.foreign()),
            Err(problem) => reader.stop(problem)?,
        }
        Ok(reader)
    }

    #[inline]
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    /// Also lends, as frames, the records that are no packets but have numbers in Wireshark.
    pub fn keep_other_records(&mut self) {
        self.keeps_other_records = true;
    }

    #[inline]
    pub fn details(&self) -> Details<'_> {
        let Record { wire_len, time, is_untimed, odd_time, interface, is_other, .. } = self.record;
        let time = if is_untimed { odd_time } else { Some(time.into()) };
        let bytes = self.input.taken(self.record.place.clone());
        Details { bytes, wire_len, time, interface, is_packet: !is_other }
    }

    /// What a pcapng says of the current frame; several comments are a line each.
    pub fn comment(&self) -> Option<String> {
        let text = String::from_utf8_lossy(&self.record.comment);
        Some(text.trim_end_matches(['\n', '\0']).to_owned()).filter(|text| !text.is_empty())
    }

    /// Whether the next `advance` may have to wait for the writer of a pipe.
    #[inline]
    pub fn may_wait(&self) -> bool {
        self.gauge.total().is_none()
            && match &self.format {
                Some(Format::Pcap(pcap)) => !pcap.holds_frame(self.input.unread()),
                Some(Format::Pcapng(pcapng)) => !pcapng.holds_frame(self.input.unread()),
                None => false,
            }
    }

    fn recognise(&mut self) -> Result<bool, Problem> {
        self.input.unpack()?;
        if let Some(pcap) = Pcap::start(&mut self.input)? {
            self.summary.resolution = pcap.tick;
            self.format = Some(Format::Pcap(pcap));
        } else if self.input.peek(4)? == SECTION_HEADER.to_be_bytes() {
            self.format = Some(Format::Pcapng(Pcapng::new()));
            self.step()?;
        }
        Ok(self.format.is_some())
    }

    fn foreign(&self) -> Error {
        Error::reading(&self.name, foreign::describe(self.input.unread()))
    }

    #[inline(always)]
    fn step(&mut self) -> Result<Step, Problem> {
        match &mut self.format {
            Some(Format::Pcap(pcap)) => {
                pcap.next(&mut self.input, &mut self.record).map(|()| Step::Frame { dropped: 0 })
            }
            Some(Format::Pcapng(pcapng)) => {
                let tally = Tally { frames: self.summary.frames, bytes: self.captured_bytes };
                pcapng.next(&mut self.input, &mut self.record, tally)
            }
            None => Err(Problem::Ended),
        }
    }

    #[cold]
    fn note_interface(&mut self, tick: Nanos) {
        self.summary.resolution = self.summary.resolution.max(tick);
        if let Some(Format::Pcapng(pcapng)) = &self.format
            && let Some(interface) = pcapng.newest()
            && self.summary.interfaces.len() < pcapng::MOST_INTERFACES
        {
            self.summary.interfaces.push(interface.name.clone());
            self.summary.links.push(interface.link);
        }
    }

    /// Ends the reading: well, with a warning, or with an error.
    #[cold]
    fn stop(&mut self, problem: Problem) -> Result<(), Error> {
        self.format = None;
        let (name, position, left) = (&self.name, self.input.position(), self.input.unread().len());
        let place = match self.origin.number {
            0 => format!("at byte {position}, before the first frame"),
            number => format!("at byte {position}, after frame {number}"),
        };
        match problem {
            Problem::Io(cause) => return Err(Error::reading(name, format!("{place}: {cause}"))),
            Problem::Corrupt(cause) => {
                return Err(Error::reading(name, format!("it is corrupt {place}: {cause}")));
            }
            Problem::Ended if left > 0 => {
                let what = if position == 0 { "its header" } else { "the record" };
                let kept = text::count(self.summary.frames, "whole frame");
                let left = text::count(left as u64, "byte");
                self.summary.cut = Some(format!(
                    "{name} is cut short: it ends {left} into {what} {place}; {kept} read"
                ));
            }
            Problem::Ended if self.input.is_cut => {
                let kept = text::count(self.summary.frames, "whole frame");
                self.summary.cut = Some(format!(
                    "{name} is cut short: its compressed data ends {place}; {kept} read"
                ));
            }
            Problem::Ended if position == 0 => {
                self.summary.cut = Some(format!("{name} is empty (0 bytes)"));
            }
            Problem::Ended => {
                let last = self.marks.filter(|&(_, end)| end == position);
                Claims { marks: self.summary.marks, used_registers: self.summary.used_registers } =
                    last.map(|(claims, _)| claims).unwrap_or_default();
            }
        }
        Ok(())
    }
}

impl Source for Reader {
    type Error = Error;

    fn advance(&mut self) -> Result<bool, Error> {
        if self.drops.take().is_some() && mem::take(&mut self.record_waits) {
            return Ok(true);
        }
        self.record.is_other = false;
        while self.format.is_some() {
            match self.step() {
                Ok(Step::Frame { dropped }) => {
                    self.origin.number += 1;
                    self.summary.frames += 1;
                    self.summary.untimed += u64::from(self.record.is_untimed);
                    self.captured_bytes += self.record.place.len() as u64;
                    if dropped > 0 {
                        self.drops = Drops::some(self.record.port, dropped);
                        self.record_waits = true;
                    }
                    return Ok(true);
                }
                Ok(Step::Statistics { drops, marks }) => {
                    self.marks = marks.map(|marks| (marks, self.input.position()));
                    self.drops = drops;
                    if drops.is_some() {
                        return Ok(true);
                    }
                }
                Ok(Step::Interface { tick }) => self.note_interface(tick),
                Ok(Step::Numbered) => {
                    self.origin.number += 1;
                    if self.keeps_other_records {
                        self.record.is_other = true;
                        return Ok(true);
                    }
                }
                Ok(Step::Other) => {}
                Err(problem) => self.stop(problem)?,
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn item(&self) -> Item<'_> {
        if let Some(Drops { port, count }) = self.drops {
            return Item::Drops { port, count };
        }
        let Record { wire_len, link, time, port, direction, .. } = self.record;
        let wire_len = wire_len.saturating_sub(self.record.fcs.into());
        let bytes = self.input.taken(self.record.place.clone());
        let bytes = &bytes[..bytes.len().min(wire_len as usize)];
        Item::Frame(Frame { bytes, wire_len, link, time, port, direction, origin: self.origin })
    }
}

/// Whether `start`, however short, agrees with a magic number.
fn starts_like_capture(start: &[u8]) -> bool {
    let magics = pcap::VARIANTS.iter().map(|variant| variant.0).chain([SECTION_HEADER]);
    let mut spellings = magics.flat_map(|magic| [magic.to_le_bytes(), magic.to_be_bytes()]);
    spellings.any(|magic| magic.iter().zip(start).all(|(a, b)| a == b))
}

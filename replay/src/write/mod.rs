//! Writes a capture. The same frames give the same bytes, on any machine at any time.

mod pcap;
mod pcapng;

use crate::error::{Error, name_of};
use crate::format::LONGEST_FRAME;
use crate::gauge::Gauge;
use crate::marks::{Claims, Marks, Tally};
use crate::output::Output;
use pcap::Pcap;
use pcapng::Pcapng;
use sinckit_wire::{Frame, LinkType, Port};
use std::fmt;
use std::io::{self, Write};
use std::path::Path;

/// How many bytes gather before they are written.
const BATCH: usize = 128 << 10;

/// A capture file, which appears under its name only at [`finish`](Self::finish).
pub struct Writer {
    name: String,
    output: Output,
    buffer: Vec<u8>,
    format: Format,
    tally: Tally,
    gauge: Gauge,
    used_registers: bool,
    /// Its frames cannot be had again, so a failure to write keeps the earlier ones.
    pub(crate) is_recording: bool,
}

enum Format {
    Pcap(Pcap),
    Pcapng(Pcapng),
}

impl Writer {
    /// The extension picks the format. `-`, and a FIFO or device without one, get pcapng.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let name = name_of(path, "standard output");
        let output = Output::create(path).map_err(|cause| Error::writing(&name, cause))?;
        if output.is_terminal() {
            let cause = io::Error::other("it is a terminal; send the capture to a file or a pipe");
            return Err(Error::writing(&name, cause));
        }
        let is = |wanted| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(wanted));
        let mut buffer = Vec::with_capacity(2 * BATCH);
        let format = if is("pcap") {
            Format::Pcap(Pcap::default())
        } else if is("pcapng") || output.is_stream() {
            Format::Pcapng(Pcapng::start(&mut buffer))
        } else {
            let cause = io::Error::other("the name of a capture must end in .pcap or .pcapng");
            return Err(Error::writing(&name, cause));
        };
        let (tally, gauge) = Default::default();
        Ok(Self {
            name,
            output,
            buffer,
            format,
            tally,
            gauge,
            used_registers: false,
            is_recording: false,
        })
    }

    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    /// Whether it is a pcapng, which alone keeps ports, directions, drops and marks.
    pub fn keeps_ports(&self) -> bool {
        matches!(self.format, Format::Pcapng(_))
    }

    /// [`Self::describe_ports`] for Ethernet.
    pub fn name_ports(&mut self, names: &[&str]) {
        self.describe_ports(names.iter().map(|&name| (name, LinkType::ETHERNET)));
    }

    /// Gives the ports from 0 on their names and link types. One that is described already, as it
    /// is by its first frame, stays so. An empty name becomes `portN`.
    pub fn describe_ports<'a>(&mut self, ports: impl Iterator<Item = (&'a str, LinkType)>) {
        if let Format::Pcapng(pcapng) = &mut self.format {
            pcapng.describe_ports(&mut self.buffer, ports);
        }
    }

    /// Admits that `count` more frames were missed on a port.
    pub fn drops(&mut self, port: Port, count: u64) {
        if let Format::Pcapng(pcapng) = &mut self.format {
            pcapng.drops(&mut self.buffer, port, count);
        }
    }

    /// Adds [`Summary::used_registers`](crate::Summary::used_registers) to the marks.
    pub fn mark_used_registers(&mut self) {
        self.used_registers = true;
    }

    /// Lets the reader of a pipe see every frame so far.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.drain()?;
        self.output.flush().map_err(|cause| Error::writing(&self.name, cause))
    }

    /// A pcap keeps neither the port nor the direction.
    #[inline]
    pub fn write(&mut self, frame: &Frame<'_>) -> Result<(), Error> {
        self.write_commented(frame, "")
    }

    /// A pcap does not keep the comment, and a pcapng keeps its first 65,535 bytes.
    pub fn write_commented(&mut self, frame: &Frame<'_>, comment: &str) -> Result<(), Error> {
        if let Err(cause) = self.encode(frame, comment) {
            let cause = io::Error::other(format!("frame {}: {cause}", self.tally.frames + 1));
            return Err(Error::writing(&self.name, cause));
        }
        self.tally.add(frame.bytes.len());
        if self.buffer.len() >= BATCH { self.drain() } else { Ok(()) }
    }

    /// A pcap does not keep the marks.
    pub fn finish(mut self, marks: Marks) -> Result<(), Error> {
        match &mut self.format {
            Format::Pcap(pcap) => pcap.finish(&mut self.buffer),
            Format::Pcapng(pcapng) => {
                let claims = Claims { marks, used_registers: self.used_registers };
                let comment = (claims != Claims::default()).then(|| claims.to_comment(self.tally));
                pcapng.finish(&mut self.buffer, comment.as_deref());
            }
        }
        self.drain()?;
        self.output.finish().map_err(|cause| Error::writing(&self.name, cause))
    }

    #[inline]
    fn encode(&mut self, frame: &Frame<'_>, comment: &str) -> io::Result<()> {
        let length = frame.bytes.len();
        if length > LONGEST_FRAME {
            return refuse(format_args!("it has {length} bytes, and the most is {LONGEST_FRAME}"));
        }
        if !(0..=Frame::LATEST).contains(&frame.time) {
            return refuse(format_args!("its time is outside the years 1970 to 2255"));
        }
        let wire_len = frame.wire_len.max(length as u32);
        match &mut self.format {
            Format::Pcap(pcap) => pcap.frame(&mut self.buffer, frame, wire_len)?,
            Format::Pcapng(pcapng) => pcapng.frame(&mut self.buffer, frame, wire_len, comment),
        }
        Ok(())
    }

    fn drain(&mut self) -> Result<(), Error> {
        let written = self.output.write_all(&self.buffer);
        self.gauge.add(self.buffer.len());
        self.buffer.clear();
        written.map_err(|cause| self.failure(cause))
    }

    #[cold]
    fn failure(&mut self, cause: io::Error) -> Error {
        let Some(kept) = self.is_recording.then(|| self.output.salvage()).flatten() else {
            return Error::writing(&self.name, cause);
        };
        let cause = format!("{cause}; the frames until then are in {}", name_of(&kept, ""));
        Error::writing(&self.name, io::Error::other(cause))
    }
}

#[cold]
fn refuse(cause: fmt::Arguments<'_>) -> io::Result<()> {
    Err(io::Error::other(cause.to_string()))
}

/// Both formats are written in little-endian words.
trait Words {
    fn words<const COUNT: usize>(&mut self, words: [u32; COUNT]);
}

impl Words for Vec<u8> {
    #[inline]
    fn words<const COUNT: usize>(&mut self, words: [u32; COUNT]) {
        self.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }
}

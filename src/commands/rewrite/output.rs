//! The new capture, with all that the old one said besides its frames.

use sinckit_replay::{Marks, Reader, Summary, Writer};
use sinckit_wire::text::count;
use sinckit_wire::{Direction, Frame, Item, LinkType, Port, Source};
use std::path::Path;

pub struct Output {
    writer: Writer,
    /// What every frame is given, if anything.
    link: Option<LinkType>,
    /// Of ports.
    described: usize,
    has_ports: bool,
    has_directions: bool,
    drops: u64,
    declared_fcs: u64,
}

impl Output {
    pub fn create(path: &Path, link: Option<LinkType>) -> anyhow::Result<Self> {
        let writer = Writer::create(path)?;
        Ok(Self {
            writer,
            link,
            described: 0,
            has_ports: false,
            has_directions: false,
            drops: 0,
            declared_fcs: 0,
        })
    }

    /// Describes the ports up to this one as they were read, so that each keeps its number. A port
    /// takes the link type of its first frame, which an edit may have changed.
    fn describe(&mut self, port: Port, link: Option<LinkType>, read: &Summary) {
        let count = read.interfaces.len().min(port as usize + 1);
        if count > self.described {
            let ports = (0..).zip(read.interfaces.iter().zip(&read.links)).take(count);
            self.writer.describe_ports(ports.map(|(number, (name, &was))| {
                (name.as_str(), link.filter(|_| number == port).or(self.link).unwrap_or(was))
            }));
            self.described = count;
        }
    }

    pub fn write(&mut self, frame: &Frame<'_>, reader: &Reader) -> anyhow::Result<()> {
        self.describe(frame.port, Some(frame.link), reader.summary());
        self.has_ports |= frame.port > 0;
        self.has_directions |= frame.direction != Direction::Unknown;
        if let Item::Frame(read) = reader.item() {
            self.declared_fcs += u64::from(reader.details().wire_len > read.wire_len);
        }
        Ok(self.writer.write(frame)?)
    }

    pub fn drops(&mut self, port: Port, count: u64, reader: &Reader) {
        if count > 0 {
            self.describe(port, None, reader.summary());
            self.drops = self.drops.saturating_add(count);
            self.writer.drops(port, count);
        }
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        Ok(self.writer.flush()?)
    }

    /// `is_whole` says that no frame and no part of one is gone. It gives a warning for each thing
    /// that the new file lacks.
    pub fn finish(mut self, read: &Summary, is_whole: bool) -> anyhow::Result<Vec<String>> {
        let marks = Marks { complete: read.marks.complete && is_whole, ..read.marks };
        let mut losses = Vec::new();
        if self.writer.keeps_ports() {
            if read.marks.complete && !is_whole {
                losses.push("the file is no longer marked `complete`".into());
            }
        } else {
            let drops = format!("the count of {}", count(self.drops, "dropped frame"));
            let had = [
                (self.has_ports, "ports"),
                (self.has_directions, "directions"),
                (self.drops > 0, &drops),
                (marks != Marks::default(), "marks"),
            ];
            let lost: Vec<&str> =
                had.iter().filter(|(had, _)| *had).map(|(_, what)| *what).collect();
            if !lost.is_empty() {
                losses.push(format!("a pcap cannot keep {}; a .pcapng would", lost.join(", ")));
            }
        }
        for (frames, what) in [
            (self.declared_fcs, "written without the frame check sequence that the file declared"),
            (read.untimed, "without a usable time, and given that of the frame before"),
        ] {
            losses.extend((frames > 0).then(|| format!("{} {what}", count(frames, "frame"))));
        }
        if read.used_registers {
            self.writer.mark_used_registers();
        }
        self.writer.finish(marks)?;
        Ok(losses)
    }
}

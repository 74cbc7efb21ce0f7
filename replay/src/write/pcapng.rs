//! The block format: one section, with an interface for each port and link type.

use super::Words;
use crate::format::{LONGEST_FRAME, pcapng::*};
use sinckit_wire::{Direction, Frame, LinkType, Nanos, Port};
use std::collections::BTreeMap;

/// A port below this gets the interface of its own number, if that is still free.
const DENSE_PORTS: Port = 1024;

pub struct Pcapng {
    /// By interface id.
    interfaces: Vec<(Port, LinkType)>,
    ids: BTreeMap<(Port, u16), u32>,
    /// The totals so far, by interface id.
    drops: BTreeMap<u32, u64>,
    latest: Nanos,
}

impl Pcapng {
    pub fn start(out: &mut Vec<u8>) -> Self {
        const UNKNOWN_LENGTH: u32 = u32::MAX;
        let fixed = [BYTE_ORDER_MAGIC, MAJOR_VERSION.into(), UNKNOWN_LENGTH, UNKNOWN_LENGTH];
        block(out, SECTION_HEADER, |out| out.words(fixed));
        Self { interfaces: Vec::new(), ids: BTreeMap::new(), drops: BTreeMap::new(), latest: 0 }
    }

    #[inline]
    pub fn frame(&mut self, out: &mut Vec<u8>, frame: &Frame<'_>, wire_len: u32, comment: &str) {
        let id = match self.interfaces.get(frame.port as usize) {
            Some(&interface) if interface == (frame.port, frame.link) => frame.port,
            _ => self.find_or_describe(out, frame.port, frame.link),
        };
        self.latest = self.latest.max(frame.time);
        let flags = match frame.direction {
            Direction::Unknown => None,
            Direction::In => Some(INBOUND),
            Direction::Out => Some(OUTBOUND),
        };
        block(out, ENHANCED_PACKET, |out| {
            let [high, low] = halves(frame.time);
            out.words([id, high, low, frame.bytes.len() as u32, wire_len]);
            padded(out, frame.bytes);
            if let Some(flags) = flags {
                option(out, EPB_FLAGS, &flags.to_le_bytes());
            }
            if !comment.is_empty() {
                text_option(out, OPT_COMMENT, comment);
            }
            if flags.is_some() || !comment.is_empty() {
                out.words([OPT_END.into()]);
            }
        });
    }

    pub fn describe_ports<'a>(
        &mut self,
        out: &mut Vec<u8>,
        ports: impl Iterator<Item = (&'a str, LinkType)>,
    ) {
        for ((name, link), port) in ports.zip(0..).skip(self.interfaces.len()) {
            match name {
                "" => self.describe(out, port, link),
                name => self.describe_as(out, port, link, name),
            };
        }
    }

    pub fn drops(&mut self, out: &mut Vec<u8>, port: Port, count: u64) {
        let described = self.ids.range((port, 0)..=(port, u16::MAX)).next().map(|(_, &id)| id);
        let id = described.unwrap_or_else(|| self.find_or_describe(out, port, LinkType::ETHERNET));
        let total = self.drops.entry(id).or_default();
        *total = total.saturating_add(count);
        let total = total.to_le_bytes();
        self.statistics(out, id, |out| option(out, ISB_OSDROP, &total));
    }

    pub fn finish(&mut self, out: &mut Vec<u8>, comment: Option<&str>) {
        // libpcap refuses a file without an interface, and statistics need one.
        if self.interfaces.is_empty() {
            self.describe(out, 0, LinkType::ETHERNET);
        }
        if let Some(comment) = comment {
            self.statistics(out, 0, |out| text_option(out, OPT_COMMENT, comment));
        }
    }

    fn statistics(&self, out: &mut Vec<u8>, id: u32, options: impl FnOnce(&mut Vec<u8>)) {
        block(out, INTERFACE_STATISTICS, |out| {
            let [high, low] = halves(self.latest);
            out.words([id, high, low]);
            options(out);
            out.words([OPT_END.into()]);
        });
    }

    fn find_or_describe(&mut self, out: &mut Vec<u8>, port: Port, link: LinkType) -> u32 {
        if let Some(&id) = self.ids.get(&(port, link.0)) {
            return id;
        }
        if port < DENSE_PORTS {
            for silent_port in self.interfaces.len() as Port..port {
                self.describe(out, silent_port, link);
            }
        }
        self.describe(out, port, link)
    }

    fn describe(&mut self, out: &mut Vec<u8>, port: Port, link: LinkType) -> u32 {
        self.describe_as(out, port, link, &format!("port{port}"))
    }

    fn describe_as(&mut self, out: &mut Vec<u8>, port: Port, link: LinkType, name: &str) -> u32 {
        const NANOSECONDS: u8 = 9;
        block(out, INTERFACE_DESCRIPTION, |out| {
            out.words([link.0.into(), LONGEST_FRAME as u32]);
            text_option(out, IF_NAME, name);
            option(out, IF_TSRESOL, &[NANOSECONDS]);
            out.words([OPT_END.into()]);
        });
        let id = self.interfaces.len() as u32;
        self.interfaces.push((port, link));
        self.ids.insert((port, link.0), id);
        id
    }
}

#[inline]
fn halves(time: Nanos) -> [u32; 2] {
    [(time >> 32) as u32, time as u32]
}

#[inline]
fn block(out: &mut Vec<u8>, kind: u32, body: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.words([kind, 0]);
    body(out);
    let length = (out.len() - start + 4) as u32;
    out[start + 4..start + 8].copy_from_slice(&length.to_le_bytes());
    out.words([length]);
}

#[inline]
fn padded(out: &mut Vec<u8>, bytes: &[u8]) {
    let end = out.len() + bytes.len().next_multiple_of(4);
    out.extend_from_slice(bytes);
    out.words([0]);
    out.truncate(end);
}

#[inline]
fn option(out: &mut Vec<u8>, code: u16, value: &[u8]) {
    out.words([u32::from(code) | (value.len() as u32) << 16]);
    padded(out, value);
}

/// An option's length has 16 bits, so a longer text loses its end.
#[cold]
fn text_option(out: &mut Vec<u8>, code: u16, text: &str) {
    let fits = (0..=text.len().min(u16::MAX.into())).rfind(|&end| text.is_char_boundary(end));
    option(out, code, &text.as_bytes()[..fits.unwrap_or(0)]);
}

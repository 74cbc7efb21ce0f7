//! Frames in one piece of memory.

use sinckit_wire::{Frame, Nanos, Port};
use std::ops::Range;

/// Small enough to stay in a core's cache.
const BYTES: usize = 96 << 10;
const FRAMES: usize = 1024;

/// Where some frames come from.
#[derive(Clone)]
pub struct Inlet {
    pub port: Port,
    pub name: String,
    /// Its `frame.interface_id`, which a pcap lacks.
    pub interface: Option<u32>,
}

impl Inlet {
    pub fn named(port: Port, name: &str) -> Self {
        Self { port, name: name.into(), interface: Some(port) }
    }
}

#[derive(Default)]
pub struct Batch {
    /// How many frames came before it.
    pub first: u64,
    /// Ports that are new, and frames that were missed, before its frames.
    pub ports: Vec<Inlet>,
    pub drops: u64,
    /// A missing file may have had frames up to this time.
    pub gap: Option<Nanos>,
    /// A live capture has given every frame before this time.
    pub until: Option<Nanos>,
    bytes: Vec<u8>,
    frames: Vec<(Frame<'static>, Range<u32>)>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, frame: &Frame<'_>) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(frame.bytes);
        let Frame { wire_len, link, time, port, direction, origin, .. } = *frame;
        let facts = Frame { bytes: &[], wire_len, link, time, port, direction, origin };
        self.frames.push((facts, start..self.bytes.len() as u32));
    }

    /// An empty one to follow it, with room for as much.
    pub fn successor(&self) -> Self {
        Self {
            first: self.first + self.len() as u64,
            bytes: Vec::with_capacity(self.bytes.len() + self.bytes.len() / 8),
            frames: Vec::with_capacity(self.len()),
            ..Self::default()
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes.len() >= BYTES || self.frames.len() >= FRAMES
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    pub fn memory(&self) -> usize {
        let each = size_of::<(Frame<'_>, Range<u32>)>();
        size_of::<Self>() + self.bytes.capacity() + self.frames.capacity() * each
    }

    #[inline]
    pub fn frames(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Frame<'_>> {
        self.frames[range].iter().map(|(facts, place)| Frame {
            bytes: &self.bytes[place.start as usize..place.end as usize],
            ..*facts
        })
    }
}

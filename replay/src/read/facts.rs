//! What a file says besides its frames.

use crate::marks::Marks;
use sinckit_wire::{LinkType, Nanos};

/// What is known of a capture so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    pub frames: u64,
    /// Frames that have no time, or one outside `0..=Frame::LATEST`. Each was given the time of
    /// the frame before it.
    pub untimed: u64,
    /// The whole warning, if the file is empty or ends in the middle of a record.
    pub cut: Option<String>,
    /// The coarsest tick of the capture's clocks, and at least 1. Valid after the first `advance`.
    pub resolution: Nanos,
    /// None is set before the end.
    pub marks: Marks,
    /// A further mark: the switch may have been in use before, so its registers need not start
    /// at 0.
    pub used_registers: bool,
    /// The names that a pcapng gives its ports, of the first 65,536. One without is empty.
    pub interfaces: Vec<String>,
    /// The link types of the same ports.
    pub links: Vec<LinkType>,
}

/// What a file says of its current frame, beyond the [`Frame`](sinckit_wire::Frame).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Details<'a> {
    /// The frame's bytes, and then those of a frame check sequence that the file declares.
    pub bytes: &'a [u8],
    /// Likewise with the frame check sequence.
    pub wire_len: u32,
    /// Nanoseconds since 1970 as the file has them, even if a [`Frame`](sinckit_wire::Frame) cannot.
    pub time: Option<i128>,
    /// The interface's number within its section of a pcapng.
    pub interface: Option<u32>,
    /// False only after [`keep_other_records`](crate::Reader::keep_other_records).
    pub is_packet: bool,
}

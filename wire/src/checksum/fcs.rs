//! An Ethernet frame check sequence that the capture kept without saying so.

use crate::{Frame, Layer, LinkType, Packet};
use std::ops::Range;

impl Packet {
    /// The last four bytes, if they lie behind any IP packet and are the CRC of all before them.
    pub fn undeclared_fcs(&self, frame: &Frame<'_>) -> Option<Range<usize>> {
        let (covered, fcs) = frame.bytes.split_last_chunk()?;
        let is_right = frame.link == LinkType::ETHERNET
            && !frame.is_cut()
            && covered.len() >= self.ip().map_or(self.layers.first()?.payload(), Layer::end)
            && crc32fast::hash(covered).to_le_bytes() == *fcs;
        is_right.then_some(covered.len()..frame.bytes.len())
    }
}

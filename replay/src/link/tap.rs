//! Where the frames of one interface come from, and the batch in which they wait.

// Without libpcap, only Linux has a tap.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use sinckit_wire::{Frame, Nanos};
use std::io;
use std::ops::Range;

pub const BATCH: usize = 64;
const MACS_LEN: usize = 12;
const TAG_LEN: usize = 4;

pub trait Tap: Send {
    /// Frames may be missing before this.
    fn start(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// One that is readable when a frame waits.
    fn descriptor(&self) -> Option<libc::c_int> {
        None
    }

    /// Fills an empty inbox without waiting, and tells whether more may be queued.
    fn receive(&mut self, inbox: &mut Inbox) -> io::Result<bool>;

    /// The drops since it was last asked.
    fn take_drops(&mut self) -> u64;
}

/// One batch of received frames. Each slot has room in front for a VLAN tag.
pub struct Inbox {
    snap_len: usize,
    slots: Vec<u8>,
    /// Each frame but for its bytes, and where those lie.
    frames: Vec<(Frame<'static>, Range<usize>)>,
    taken: usize,
}

impl Inbox {
    pub fn new(snap_len: usize) -> Self {
        let slots = vec![0; BATCH * (TAG_LEN + snap_len)];
        Self { snap_len, slots, frames: Vec::with_capacity(BATCH), taken: 0 }
    }

    /// That of the next frame.
    #[inline]
    pub fn time(&self) -> Option<Nanos> {
        self.frames.get(self.taken).map(|(frame, _)| frame.time)
    }

    /// There must be a next frame.
    #[inline]
    pub fn take(&mut self) -> Frame<'_> {
        let (frame, place) = &self.frames[self.taken];
        self.taken += 1;
        Frame { bytes: &self.slots[place.clone()], ..*frame }
    }

    pub fn clear(&mut self) {
        self.frames.clear();
        self.taken = 0;
    }

    /// Where the next frames go.
    pub fn empty_slots(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let slots = self.slots.chunks_exact_mut(TAG_LEN + self.snap_len);
        slots.skip(self.frames.len()).map(|slot| &mut slot[TAG_LEN..])
    }

    /// Describes the next slot, which got a frame of `len` bytes or what fits of it, and puts back
    /// the VLAN tag that was taken off it.
    pub fn add(&mut self, mut facts: Frame<'static>, mut len: usize, tag: Option<[u16; 2]>) {
        let mut start = self.frames.len() * (TAG_LEN + self.snap_len) + TAG_LEN;
        if let Some(tag) = tag {
            facts.wire_len += TAG_LEN as u32;
            if len.min(self.snap_len) >= MACS_LEN {
                self.slots.copy_within(start..start + MACS_LEN, start - TAG_LEN);
                (start, len) = (start - TAG_LEN, len + TAG_LEN);
                let tag = tag.map(u16::to_be_bytes);
                self.slots[start + MACS_LEN..][..TAG_LEN].copy_from_slice(tag.as_flattened());
            }
        }
        self.frames.push((facts, start..start + len.min(self.snap_len)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_goes_back_behind_the_addresses_at_any_snap_length() {
        let bare: Vec<u8> = (1..=20).collect();
        let tagged = [&bare[..12], &[0x88, 0xA8, 0xE0, 0x07], &bare[12..]].concat();
        for snap_len in 1..30 {
            let mut inbox = Inbox::new(snap_len);
            let kept = snap_len.min(bare.len());
            inbox.empty_slots().next().unwrap()[..kept].copy_from_slice(&bare[..kept]);
            inbox.add(Frame { wire_len: 20, ..Frame::default() }, 20, Some([0x88A8, 0xE007]));
            let frame = inbox.take();
            assert_eq!((frame.bytes, frame.wire_len), (&tagged[..snap_len.min(24)], 24));
        }
    }
}

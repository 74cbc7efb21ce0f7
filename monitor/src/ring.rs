//! The most recent frames.

use sinckit_wire::{Frame, FrameBuf};
use std::collections::VecDeque;

#[derive(Debug)]
pub(crate) struct Ring {
    frames: VecDeque<FrameBuf>,
    held: usize,
    room: usize,
}

impl Ring {
    pub fn new(bytes: usize) -> Self {
        Self { frames: VecDeque::new(), held: 0, room: bytes }
    }

    /// Once it is full, a new frame takes over the memory of the oldest.
    #[inline]
    pub fn keep(&mut self, frame: &Frame<'_>) {
        if self.room == 0 {
            return;
        }
        let size = |kept: &FrameBuf| size_of::<FrameBuf>() + kept.bytes.capacity();
        let mut spare = FrameBuf::default();
        while self.held >= self.room
            && let Some(oldest) = self.frames.pop_front()
        {
            self.held -= size(&oldest);
            spare = oldest;
        }
        spare.set(frame);
        self.held += size(&spare);
        self.frames.push_back(spare);
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &FrameBuf> {
        self.frames.iter().rev()
    }
}

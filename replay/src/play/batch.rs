//! Frames that are ready to be sent.

use sinckit_wire::{Nanos, Origin};

#[derive(Clone, Copy, Debug, Default)]
pub struct Cue {
    /// As captured, until the pacer has said when it is due.
    pub time: Nanos,
    pub origin: Origin,
    /// Of its bytes in a batch.
    pub start: usize,
    /// 0 for a frame that cannot be sent.
    pub len: u32,
    pub outlet: u16,
    pub thread: u16,
    /// Another process sends it.
    pub is_anothers: bool,
}

#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    pub cues: Vec<Cue>,
    /// A wait before the first frame, where there is no schedule to put it in.
    pub pause: Nanos,
}

impl Batch {
    /// Cuts or pads the bytes to the cue's length, and gives them.
    #[inline]
    pub fn push(&mut self, cue: Cue, bytes: &[u8]) -> &mut [u8] {
        let (start, len) = (self.bytes.len(), cue.len as usize);
        self.bytes.extend_from_slice(&bytes[..len.min(bytes.len())]);
        self.bytes.resize(start + len, 0);
        self.cues.push(Cue { start, ..cue });
        &mut self.bytes[start..]
    }

    #[inline]
    pub fn bytes(&self, cue: &Cue) -> &[u8] {
        &self.bytes[cue.start..][..cue.len as usize]
    }

    #[inline]
    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(self.cues.as_slice())
    }

    pub fn is_empty(&self) -> bool {
        self.cues.is_empty() && self.pause == 0
    }

    pub fn clear(&mut self) {
        self.pause = 0;
        self.bytes.clear();
        self.cues.clear();
    }
}

//! The frames of the recorded links, put back into the order of time.

use sinckit_model::fabric::Packed;
use sinckit_wire::{Direction, Frame, Nanos, Port};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// A link's interface in the capture, and the way that a frame goes on it.
pub(super) type Tap = (Port, Direction);

#[derive(Default)]
pub(super) struct Taps {
    /// By time, and then as they came.
    held: BTreeMap<(Nanos, u64), (Tap, Packed)>,
    seen: u64,
    bytes: Vec<u8>,
}

impl Taps {
    pub fn hold(&mut self, tap: Tap, frame: &Frame<'_>) {
        self.seen += 1;
        self.held.insert((frame.time, self.seen), (tap, Packed::of(frame)));
    }

    /// Hands over the frames up to `time`, before which no node will send any more.
    #[inline]
    pub fn release(
        &mut self,
        time: Nanos,
        snap: usize,
        record: &mut dyn FnMut(&Frame<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        while let Some(first) = self.held.first_entry().filter(|first| first.key().0 <= time) {
            let ((sent, _), ((port, direction), packed)) = first.remove_entry();
            packed.unpack(&mut self.bytes);
            let whole = Frame::ethernet(sent, &self.bytes);
            let bytes = &whole.bytes[..whole.bytes.len().min(snap)];
            record(&Frame { bytes, port, direction, ..whole })?;
        }
        ControlFlow::Continue(())
    }
}

//! Whole passes in ready batches. At top speed each loop is the same, so they need no more work.

use super::batch::{Batch, Cue};
use std::sync::Arc;

/// The threads get about this much between them at a time. Less would wake the feeder so often that
/// it slowed a thread on its core.
const ROUND_BYTES: usize = 1 << 20;

pub struct Encore {
    /// Each with its thread.
    pub batches: Vec<(usize, Arc<Batch>)>,
}

impl Encore {
    /// How many passes it takes of these frames. `None` unless all of them are sent.
    pub fn passes(kept: &Batch) -> Option<u64> {
        let passes = ROUND_BYTES.checked_div(kept.memory())?.max(1);
        kept.cues.iter().all(|cue| cue.len > 0 && !cue.is_anothers).then_some(passes as u64)
    }

    pub fn new(kept: &Batch, passes: u64, threads: usize) -> Self {
        let (mut round, mut bytes) = (Vec::from_iter((0..threads).map(|_| Batch::default())), 0);
        let (mut cues, mut batches) = ((0..passes).flat_map(|_| &kept.cues).peekable(), Vec::new());
        while let Some(cue) = cues.next() {
            round[usize::from(cue.thread)].push(Cue { time: 0, ..*cue }, kept.bytes(cue));
            bytes += cue.len as usize + size_of::<Cue>();
            if bytes >= ROUND_BYTES || cues.peek().is_none() {
                let filled = round.iter_mut().enumerate().filter(|(_, batch)| !batch.is_empty());
                batches
                    .extend(filled.map(|(thread, batch)| (thread, std::mem::take(batch).into())));
                bytes = 0;
            }
        }
        Self { batches }
    }
}

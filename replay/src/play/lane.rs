//! One thread that sends: it waits until each frame is due, and notes how late it was.

use super::Playing;
use super::batch::Batch;
use super::clock::Clock;
use super::outcome::Tally;
use super::watch::Watch;
use crate::link::Outlet;
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{Nanos, Origin};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

/// Sleep is late by tens of microseconds and more, so the last part of a wait is spent awake.
const AWAKE: Nanos = 500 * MICROSECOND;
/// So that Ctrl-C is noticed.
const LONGEST_SLEEP: Nanos = 50 * MILLISECOND;
/// A frame that was due within the duration may still be this late.
const GRACE: Nanos = 100 * MILLISECOND;
const BURST: usize = 256;

pub struct Failure {
    pub outlet: usize,
    pub frame: Option<Origin>,
    pub cause: io::Error,
}

pub struct Lane<'a> {
    /// One for each interface.
    pub outlets: Vec<Box<dyn Outlet>>,
    pub tally: Tally,
    pub failure: Option<Failure>,
    has_schedule: bool,
    end: Nanos,
    watch: &'a Watch,
}

impl<'a> Lane<'a> {
    pub fn new(outlets: Vec<Box<dyn Outlet>>, playing: &Playing, watch: &'a Watch) -> Self {
        let has_schedule = playing.pace.has_schedule();
        let end = playing.duration.unwrap_or(Nanos::MAX).saturating_add(if has_schedule {
            GRACE
        } else {
            0
        });
        Self { tally: Tally::new(outlets.len()), outlets, failure: None, has_schedule, end, watch }
    }

    /// Plays the batches that come, and gives back those that nobody else holds.
    pub fn run(
        mut self,
        filled: Receiver<Arc<Batch>>,
        spent: Sender<Batch>,
        clock: &impl Clock,
    ) -> Self {
        for batch in filled {
            if self.play(&batch, clock).is_none() {
                self.watch.halt();
                break;
            }
            if let Some(mut batch) = Arc::into_inner(batch) {
                batch.clear();
                let _ = spent.send(batch);
            }
        }
        for outlet in 0..self.outlets.len() {
            if let Err(cause) = self.outlets[outlet].settle() {
                self.failure.get_or_insert(Failure { outlet, frame: None, cause });
            }
        }
        self
    }

    /// `None` if the replay is over.
    pub fn play(&mut self, batch: &Batch, clock: &impl Clock) -> Option<()> {
        if batch.pause > 0 {
            self.wait(clock.now() + batch.pause, clock)?;
        }
        let (mut cues, mut frames) = (batch.cues.as_slice(), [&[][..]; BURST]);
        while let Some(first) = cues.first() {
            // Fetched ahead, so that little lies between the wait and the wire.
            frames[0] = batch.bytes(first);
            let (outlet, start) = (usize::from(first.outlet), self.wait(first.time, clock)?);
            let others =
                cues[1..].iter().take_while(|cue| cue.time <= start && cue.outlet == first.outlet);
            let count = 1 + frames[1..]
                .iter_mut()
                .zip(others)
                .map(|(frame, cue)| *frame = batch.bytes(cue))
                .count();
            let sent = self.outlets[outlet].send(&frames[..count]);
            let fail =
                |cause| self.failure = Some(Failure { outlet, frame: Some(first.origin), cause });
            let sent = sent.map_err(fail).ok()?;
            self.tally.add(&cues[..sent], start..clock.now(), self.has_schedule);
            self.watch.count(&frames[..sent]);
            cues = &cues[sent..];
        }
        Some(())
    }

    /// Gives the time then, unless the replay is over first.
    #[inline]
    fn wait(&self, due: Nanos, clock: &impl Clock) -> Option<Nanos> {
        loop {
            let now = clock.now();
            match due.saturating_sub(now) {
                _ if now >= self.end || self.watch.is_halted() => return None,
                ..=0 => return Some(now),
                left @ ..=AWAKE => clock.spin(left),
                left => clock.sleep((left - AWAKE).min(LONGEST_SLEEP)),
            }
        }
    }
}

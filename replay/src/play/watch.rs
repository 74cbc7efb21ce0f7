//! Looks on while a replay runs: it tells the count so far, and halts it when a link is lost.

use super::Audience;
use super::outcome::{figure, rounded};
use crate::{Error, Gauge, Interface, Interrupt};
use sinckit_wire::{Nanos, text};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const LOOKS_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Watch {
    interrupt: Interrupt,
    halt: Interrupt,
    frames: AtomicU64,
    bytes: Gauge,
}

impl Watch {
    pub fn new(interrupt: &Interrupt, bytes: Gauge) -> Self {
        Self { interrupt: interrupt.clone(), bytes, ..Self::default() }
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.interrupt.is_raised() || self.halt.is_raised()
    }

    pub fn halt(&self) {
        self.halt.raise();
    }

    #[inline]
    pub fn count(&self, frames: &[&[u8]]) {
        self.frames.fetch_add(frames.len() as u64, Relaxed);
        self.bytes.add(frames.iter().map(|frame| frame.len()).sum());
    }

    /// Until the other end of `ended` is dropped.
    pub fn run(
        &self,
        interfaces: &[Interface],
        report_every: Option<Nanos>,
        audience: &dyn Audience,
        ended: Receiver<()>,
    ) -> Result<(), Error> {
        let every = report_every.map_or(Duration::MAX, |every| Duration::from_nanos(every as u64));
        let (start, mut next_report, mut reported) = (Instant::now(), every, (Duration::ZERO, 0));
        loop {
            let wait = LOOKS_EVERY.min(next_report.saturating_sub(start.elapsed()));
            let goes_on = ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            let links = interfaces.iter().try_for_each(|one| one.check_link(Duration::ZERO));
            if links.is_err() || !goes_on {
                return links.inspect_err(|_| self.halt());
            }
            let (elapsed, frames) = (start.elapsed(), self.frames.load(Relaxed));
            if elapsed >= next_report {
                let rate = (frames - reported.1) as f64 / (elapsed - reported.0).as_secs_f64();
                let (time, count) =
                    (rounded(elapsed.as_nanos() as Nanos), text::count(frames, "frame"));
                audience.tell(&format!("after {time}: {count}, now {} pps", figure(rate)));
                (next_report, reported) = ((next_report + every).max(elapsed), (elapsed, frames));
            }
        }
    }
}

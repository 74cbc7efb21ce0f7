//! What a replay achieved.

use super::batch::Cue;
use crate::Error;
use hdrhistogram::Histogram;
use sinckit_wire::units::{SECOND, Span};
use sinckit_wire::{Nanos, text};
use std::ops::Range;

/// What one thread, or all, handed to the interfaces.
pub(super) struct Tally {
    /// By interface.
    pub frames: Vec<u64>,
    pub bytes: u64,
    /// From the first frame to the last.
    pub times: Option<Range<Nanos>>,
    pub lateness: Histogram<u64>,
}

impl Tally {
    pub fn new(interfaces: usize) -> Self {
        let lateness = Histogram::new_with_max(Nanos::MAX as u64, 2).expect("the bounds are valid");
        Self { frames: vec![0; interfaces], bytes: 0, times: None, lateness }
    }

    /// The frames of a burst are taken to have left evenly within the time that it took.
    #[inline]
    pub fn add(&mut self, burst: &[Cue], took: Range<Nanos>, has_schedule: bool) {
        let each = (took.end - took.start) / burst.len() as Nanos;
        self.frames[usize::from(burst[0].outlet)] += burst.len() as u64;
        self.bytes += burst.iter().map(|cue| u64::from(cue.len)).sum::<u64>();
        self.cover(took.start..took.end - each);
        if has_schedule {
            for (cue, place) in burst.iter().zip(0..) {
                self.lateness.saturating_record((took.start + place * each - cue.time) as u64);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.frames.iter_mut().zip(&other.frames).for_each(|(own, other)| *own += other);
        self.bytes += other.bytes;
        other.times.clone().into_iter().for_each(|times| self.cover(times));
        self.lateness.add(&other.lateness).expect("the bounds are the same");
    }

    fn cover(&mut self, more: Range<Nanos>) {
        let times = self.times.get_or_insert(more.clone());
        *times = times.start.min(more.start)..times.end.max(more.end);
    }
}

#[derive(Debug)]
pub struct Played {
    /// Each interface's name, the frames that it was given, and how many of those it dropped.
    interfaces: Vec<(String, u64, u64)>,
    bytes: u64,
    elapsed: Nanos,
    /// The median, the 99th percentile and the worst.
    lateness: Option<[Nanos; 3]>,
    pub(super) unsendable: u64,
    /// What ended it early.
    pub error: Option<Error>,
}

impl Played {
    pub(super) fn new(
        tally: &Tally,
        interfaces: Vec<(String, u64, u64)>,
        error: Option<Error>,
    ) -> Self {
        let at = |share| tally.lateness.value_at_quantile(share) as Nanos;
        let lateness = (!tally.lateness.is_empty()).then(|| [0.5, 0.99, 1.0].map(at));
        let elapsed = tally.times.as_ref().map_or(0, |times| times.end - times.start);
        Self { interfaces, bytes: tally.bytes, elapsed, lateness, unsendable: 0, error }
    }

    pub fn sent(&self) -> u64 {
        self.interfaces.iter().map(|(_, given, dropped)| given - dropped).sum()
    }

    pub fn failed(&self) -> u64 {
        self.unsendable + self.dropped()
    }

    fn dropped(&self) -> u64 {
        self.interfaces.iter().map(|(.., dropped)| dropped).sum()
    }

    /// What was sent, what failed, the rate and the timing error.
    pub fn lines(&self) -> Vec<String> {
        // Nobody says which frames were dropped, so then their bytes are not known.
        let (sent, bytes) = (self.sent(), Some(self.bytes).filter(|_| self.dropped() == 0));
        let size =
            bytes.map_or(String::new(), |bytes| format!(" ({})", text::count(bytes, "byte")));
        let (frames, time, failed) =
            (text::count(sent, "frame"), rounded(self.elapsed), self.failed());
        let mut lines = vec![format!("sent {frames}{size} in {time}; {failed} failed")];
        if self.interfaces.len() > 1 {
            let each = self
                .interfaces
                .iter()
                .map(|(name, given, lost)| format!("{name} {}", given - lost));
            lines.push(format!("by interface: {}", each.collect::<Vec<_>>().join(", ")));
        }
        for (name, _, dropped) in self.interfaces.iter().filter(|(.., dropped)| *dropped > 0) {
            lines.push(format!(
                "error: the driver or the queue of {name} dropped {}; lower the rate, and check \
                 the link and the MTU at its other end",
                text::count(*dropped, "frame")
            ));
        }
        if sent > 1 && self.elapsed > 0 {
            // Between the first frame and the last there is one gap fewer than frames.
            let rate = (sent - 1) as f64 * SECOND as f64 / self.elapsed as f64;
            let bits = bytes.map(|bytes| rate * 8e-6 * bytes as f64 / sent as f64);
            let bits = bits.map_or(String::new(), |bits| format!(", {} Mbps", figure(bits)));
            lines.push(format!("rate: {} pps{bits}", figure(rate)));
        }
        if let Some([median, most, worst]) = self.lateness.map(|all| all.map(rounded)) {
            lines.push(format!("timing error: median {median}, 99% within {most}, worst {worst}"));
        }
        lines
    }
}

/// To three digits.
pub(crate) fn rounded(span: Nanos) -> Span {
    let unit = 10_i64.pow(span.max(1).ilog10().saturating_sub(2));
    Span(span.saturating_add(unit / 2) / unit * unit)
}

/// With three digits or more.
pub(super) fn figure(number: f64) -> String {
    let decimals = (2.0 - number.max(1e-6).log10().floor()).max(0.0) as usize;
    format!("{number:.decimals$}")
}

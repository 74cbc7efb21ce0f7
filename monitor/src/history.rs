//! Time as the frames give it, and figures over it.

use crate::{HISTORY, Percentiles};
use hdrhistogram::Histogram;
use sinckit_wire::Nanos;
use sinckit_wire::units::{MICROSECOND, SECOND};

const FIRST_STEP: Nanos = 16 * MICROSECOND;
/// The step is then 1.05 s.
const LAST_LEVEL: u8 = 16;
/// The steps that a rate is taken over.
const RECENT: usize = 8;
/// A frame that is older than this starts a new recording; a younger one is only out of order.
const MOST_DISORDER: Nanos = 2 * SECOND;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    pub start: Option<Nanos>,
    pub now: Nanos,
    /// Of the present recording.
    pub began: Nanos,
    /// The most that a frame has been older than one before it.
    pub disorder: Nanos,
    /// The length of the recordings before the present one.
    earlier: Nanos,
    at: Step,
    step_end: Nanos,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Step {
    level: u8,
    index: u64,
}

impl Clock {
    #[inline]
    pub fn starts_over(&self, time: Nanos) -> bool {
        time < self.now - MOST_DISORDER
    }

    #[inline]
    pub fn advance(&mut self, time: Nanos) {
        if self.start.is_none() || self.starts_over(time) {
            self.start.get_or_insert(time);
            (self.earlier, self.began, self.now, self.step_end) = (self.elapsed(), time, time, 0);
        }
        self.disorder = self.disorder.max(self.now - time);
        self.now = self.now.max(time);
        if self.now >= self.step_end {
            let elapsed = self.elapsed();
            while self.at.level < LAST_LEVEL && elapsed / self.step() >= HISTORY as Nanos {
                self.at.level += 1;
            }
            self.at.index = (elapsed / self.step()) as u64;
            self.step_end = self.now + self.step() - elapsed % self.step();
        }
    }

    pub fn elapsed(&self) -> Nanos {
        self.earlier.saturating_add(self.now - self.began)
    }

    pub fn step(&self) -> Nanos {
        FIRST_STEP << self.at.level
    }
}

/// One figure for each step: a sum, or with `PEAK` the highest. It catches up only when used.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series<const PEAK: bool = false> {
    /// By age; the first is without `present`.
    past: [f32; HISTORY],
    present: u64,
    at: Step,
}

impl<const PEAK: bool> Series<PEAK> {
    #[inline]
    pub fn add(&mut self, clock: &Clock, value: u64) {
        if self.at != clock.at {
            (self.past, self.present, self.at) = (self.by_age(clock), 0, clock.at);
        }
        self.present = if PEAK { self.present.max(value) } else { self.present + value };
    }

    #[inline(never)]
    fn by_age(&self, clock: &Clock) -> [f32; HISTORY] {
        let mut aged = [0f32; HISTORY];
        if self.present == 0 && self.at == Step::default() {
            return aged;
        }
        let values = self.past.iter().copied().zip(0..=self.at.index);
        for (value, age) in values.chain([(self.present as f32, 0)]) {
            let index = (self.at.index - age) >> (clock.at.level - self.at.level);
            if let Some(slot) = aged.get_mut(clock.at.index.saturating_sub(index) as usize) {
                *slot = if PEAK { slot.max(value) } else { *slot + value };
            }
        }
        aged
    }

    /// Oldest first.
    pub fn history(&self, clock: &Clock) -> Vec<f32> {
        self.by_age(clock).into_iter().rev().collect()
    }
}

impl Series {
    /// A second, of late.
    pub fn rate(&self, clock: &Clock) -> f64 {
        let sum: f32 = self.by_age(clock)[..=RECENT].iter().sum();
        let span = RECENT as Nanos * clock.step() + clock.elapsed() % clock.step();
        match span.min(clock.elapsed()) {
            0 => 0.0,
            span => f64::from(sum) * SECOND as f64 / span as f64,
        }
    }
}

/// A distribution of spans, which takes no memory until it has one.
#[derive(Debug, Default)]
pub(crate) struct Spans {
    histogram: Option<Box<Histogram<u32>>>,
    least: Nanos,
    pub most: Nanos,
}

impl Spans {
    #[inline]
    pub fn record(&mut self, span: Nanos) {
        let span = span.max(0);
        let histogram = self.histogram.get_or_insert_with(|| {
            self.least = span;
            Box::new(Histogram::new(1).expect("one significant figure is valid"))
        });
        // It grows to take any span.
        let _ = histogram.record(span as u64);
        (self.least, self.most) = (self.least.min(span), self.most.max(span));
    }

    pub fn len(&self) -> u64 {
        self.histogram.as_ref().map_or(0, |histogram| histogram.len())
    }

    pub fn quantile(&self, share: f64) -> Nanos {
        self.histogram.as_ref().map_or(0, |histogram| {
            let middle = histogram.median_equivalent(histogram.value_at_quantile(share));
            (middle as Nanos).clamp(self.least, self.most)
        })
    }

    pub fn percentiles(&self) -> Option<Percentiles> {
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|share| self.quantile(share));
        (self.len() > 0).then(|| Percentiles { samples: self.len(), p50, p90, p99, max: self.most })
    }
}

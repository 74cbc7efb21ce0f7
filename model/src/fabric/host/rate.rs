//! The sending rate of a flow, after DCQCN (Zhu and others, SIGCOMM 2015).
//!
//! One timer raises the rate and lets alpha decay. It is caught up with when the rate is needed.

use sinckit_wire::{BitRate, HostSetup, Nanos};

/// The weight of the latest interval in alpha.
const GAIN: f64 = 1.0 / 256.0;
/// The intervals of fast recovery, and then of additive increase, before hyper increase.
const STAGE: u32 = 5;
const HYPER_STEPS: f64 = 10.0;
/// The shares of the full rate that are the least rate, and the default step.
const FLOOR: f64 = 1.0 / 100.0;
const STEP: f64 = 1.0 / 1000.0;
/// The target is at most so many times the rate.
const MOST_RECOVERY: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct RateControl {
    full: f64,
    current: f64,
    target: f64,
    /// How congested the path is thought to be, from 0 to 1.
    alpha: f64,
    /// The intervals since the last cut.
    calm: u32,
    /// When the interval began. There is none before the first cut.
    since: Option<Nanos>,
}

impl RateControl {
    pub fn new(full: BitRate) -> Self {
        let full = full.0 as f64;
        Self { full, current: full, target: full, alpha: 1.0, calm: 0, since: None }
    }

    /// Takes a CNP.
    pub fn cut(&mut self, now: Nanos, setup: &HostSetup) {
        self.at(now, setup);
        // CNPs go on while a queue drains. If each lowered the target, the link would then idle.
        if self.calm > 0 {
            self.target = self.current;
        }
        self.current = (self.current * (1.0 - self.alpha / 2.0)).max(self.full * FLOOR);
        self.target = self.target.min(MOST_RECOVERY * self.current);
        self.alpha += GAIN * (1.0 - self.alpha);
        (self.calm, self.since) = (0, Some(now));
    }

    #[inline]
    pub fn at(&mut self, now: Nanos, setup: &HostSetup) -> BitRate {
        let interval = setup.increase_interval.0.max(1);
        while let Some(since) = self.since.filter(|&since| now - since >= interval) {
            self.since = Some(since + interval);
            self.recover(setup);
        }
        BitRate(self.current as u64)
    }

    fn recover(&mut self, setup: &HostSetup) {
        let step = setup.increase.map_or(self.full * STEP, |step| step.0 as f64);
        let steps = match self.calm / STAGE {
            0 => 0.0,
            1 => 1.0,
            _ => HYPER_STEPS,
        };
        self.calm += 1;
        self.alpha *= 1.0 - GAIN;
        self.target = (self.target + steps * step).min(self.full);
        self.current = (self.current + self.target) / 2.0;
        // Nothing is left of the cuts, so a long silence need not be gone through.
        if self.alpha < GAIN * GAIN {
            (self.current, self.target, self.since) = (self.full, self.full, None);
        }
    }
}

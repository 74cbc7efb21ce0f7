//! The highest rate at which a real device loses nothing, falls back on nothing and gets nothing
//! wrong, for each operation.

mod load;
pub(crate) mod results;
mod search;

pub use results::{Measurement, Measurements};

use crate::live::Stream;
use crate::{CaseVerdict, Device, Error, Live, Runner};
use load::Load;
use results::{Attempt, Limit};
use search::Bounds;
use sinckit_ops::Operation;
use sinckit_report::rate_text;
use sinckit_verify::{Report, Rule, Verdict};
use sinckit_wire::units::{Rate, SECOND, Share, Span};
use sinckit_wire::{Nanos, Profile};
use std::num::NonZeroU16;
use std::ops::RangeInclusive;

/// Sent at top speed, to learn what the tester can do.
const WARM_UP: usize = 20_000;
const FEWEST_REQUESTS: f64 = 100.0;
/// A trial that falls further below its rate says nothing of that rate.
const NEAR_ENOUGH: f64 = 0.95;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bench {
    /// Each is lowered to the profile's limit.
    pub sources: NonZeroU16,
    pub elements: NonZeroU16,
    pub loopback: bool,
    /// Of one trial.
    pub duration: Span,
    pub max_rate: Option<Rate>,
    pub resolution: Share,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            sources: const { NonZeroU16::new(4).unwrap() },
            elements: const { NonZeroU16::new(64).unwrap() },
            loopback: false,
            duration: Span(SECOND),
            max_rate: None,
            resolution: Share(0.02),
        }
    }
}

impl Bench {
    /// Measures the operations one after another, and shows each result to `progress`.
    pub fn run(
        &self,
        runner: &Runner<'_>,
        live: &mut Live,
        operations: &[Operation],
        mut progress: impl FnMut(&Measurement),
    ) -> Measurements {
        let each = operations.iter().map(|&operation| self.measure(runner, live, operation));
        let operations: Vec<Measurement> = each.inspect(|one| progress(one)).collect();
        Measurements {
            schema: 1,
            verdict: crate::results::overall(operations.iter().map(|one| one.verdict)),
            device: live.name(),
            profile: runner.profile.name.clone(),
            operations,
        }
    }

    fn measure(&self, runner: &Runner<'_>, live: &mut Live, operation: Operation) -> Measurement {
        let nothing = |verdict, reason| Measurement {
            operation: operation.to_string(),
            verdict,
            frame_bytes: 0,
            rate: None,
            latency_ns: None,
            limit: None,
            reason,
            trials: Vec::new(),
        };
        if let Some(why) = live.halt() {
            return nothing(CaseVerdict::Inconclusive, Some(why));
        }
        let sample = match Load::craft(self, runner, live, operation, WARM_UP) {
            Ok(sample) => sample,
            Err(skip) => return nothing(skip.0, Some(skip.1)),
        };
        let search = |live: &mut Live| match live.clear_paths(&sample.trial(sample.round_len()))? {
            Some(blocked) => Ok(Err(blocked)),
            None => self.search(runner, live, &sample).map(Ok),
        };
        let found = match live
            .hooked(&sample.trial(sample.round_len()), None, search)
            .map(|(found, _)| found)
        {
            Ok(Ok(found)) => found,
            Ok(Err(why)) => return nothing(CaseVerdict::Inconclusive, Some(why)),
            Err(why) if live.is_interrupted() => {
                return nothing(CaseVerdict::Inconclusive, Some(why));
            }
            Err(why) => return nothing(CaseVerdict::Error, Some(why)),
        };
        let best = found.attempts.iter().rfind(|one| one.limit.is_none());
        let verdict = match found.limit {
            _ if best.is_some() => CaseVerdict::Pass,
            Limit::Device => CaseVerdict::Fail,
            _ => CaseVerdict::Inconclusive,
        };
        let reason = found.attempts.iter().rev().find_map(|one| one.reason.clone());
        Measurement {
            frame_bytes: sample.frame_bytes(),
            rate: best.map(|best| best.reached.min(best.offered)),
            latency_ns: best.and_then(|best| best.latency_ns),
            limit: Some(found.limit),
            trials: found.attempts.clone(),
            ..nothing(verdict, reason)
        }
    }

    fn search(
        &self,
        runner: &Runner<'_>,
        live: &mut Live,
        sample: &Load,
    ) -> Result<search::Found, Error> {
        let seconds = self.duration.0 as f64 / SECOND as f64;
        let most = self.max_rate.map_or(f64::INFINITY, |rate| sample.requests_per_second(rate));
        let warm_up = sample.whole_rounds((most * seconds).min(WARM_UP as f64));
        let reached = live.stream(&sample.trial(warm_up), most)?.reached;
        let (ceiling, limit) = match reached < NEAR_ENOUGH * most {
            true => (reached, Limit::Tester),
            false => (most, Limit::MaxRate),
        };
        // At the floor a batch takes a quarter of its timeout to arrive.
        let timeout = runner.profile.sinc.timeout.0.max(1) as f64 / SECOND as f64;
        let floor =
            (4.0 * (sample.batch_len() - 1) as f64 / timeout).max(FEWEST_REQUESTS / seconds);
        let load = Load::craft(self, runner, live, sample.operation, (ceiling * seconds) as usize);
        let load = load.map_err(|skip| Error::Usage(skip.1))?;
        let resolution = self.resolution.0;
        search::search(&Bounds { floor, ceiling, limit, resolution }, |rate| {
            let requests = load.whole_rounds((rate * seconds).max(FEWEST_REQUESTS));
            // The floor only has to show that the device is right at all.
            let least = if rate > floor { NEAR_ENOUGH * rate } else { 0.0 };
            let mut attempt = || attempt(runner, live, &load, requests, least..=rate);
            match attempt()? {
                // One hiccup of this machine is not yet its limit.
                Attempt { limit: Some(Limit::Tester), .. } => attempt(),
                tried => Ok(tried),
            }
        })
    }
}

/// It offers the highest of `rates`, and must reach the lowest.
fn attempt(
    runner: &Runner<'_>,
    live: &mut Live,
    load: &Load,
    requests: usize,
    rates: RangeInclusive<f64>,
) -> Result<Attempt, Error> {
    let (trial, (least, rate)) = (load.trial(requests), rates.into_inner());
    let Stream { mut exchange, reached, stall } = live.stream(&trial, rate)?;
    let mut tried = Attempt {
        offered: rate,
        reached,
        requests,
        seconds: requests as f64 / reached,
        ..Attempt::default()
    };
    let at = rate_text(reached.min(rate));
    let problem = match exchange.spoilt.take() {
        Some(spoilt) => Some((Limit::Tester, format!("at {at}, {spoilt}"))),
        None => {
            let report = runner.judge(&load.case, trial, &mut exchange, true);
            let is_performed = report.operations.iter().any(|one| one.performed > 0);
            match (report.verdict, report.findings.first()) {
                (_, Some(_)) if is_explained_by(stall, &report, trial.profile) => Some((
                    Limit::Tester,
                    format!("at {at}, the tester stalled for {}", Span(stall)),
                )),
                (_, Some(first)) => {
                    Some((Limit::Device, format!("at {at}, {}: {}", first.rule, first.message)))
                }
                (Verdict::Pass, _) if !is_performed => {
                    Some((Limit::Tester, format!("at {at}, no batch arrives within the timeout")))
                }
                (Verdict::Pass, _) if reached >= least => None,
                (Verdict::Pass, _) => {
                    Some((Limit::Tester, format!("asked for {}, it sent {at}", rate_text(rate))))
                }
                _ => Some((Limit::Tester, format!("at {at}, {}", report.inconclusive.join("; ")))),
            }
        }
    };
    tried.latency_ns = load.latency(&exchange);
    (tried.limit, tried.reason) = problem.unzip();
    Ok(tried)
}

/// A request that left later than its time says makes a right device look impatient or slow.
fn is_explained_by(stall: Nanos, report: &Report, profile: &Profile) -> bool {
    let excuses = |rule| match rule {
        Rule::Fallback | Rule::BatchTimeout => stall > profile.sinc.timeout.0 / 2,
        Rule::Lost => stall > profile.sinc.slack.0 / 2,
        _ => false,
    };
    report.findings.iter().all(|finding| excuses(finding.rule))
}

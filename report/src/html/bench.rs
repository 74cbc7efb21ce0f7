//! What `bench` found for one operation, and how it searched.

use super::{case_anchor, plot};
use crate::stored::{Measurement, Trial};
use crate::{Outcome, bit_rate_text, rate_text, time_text};

pub(super) struct RateView<'a> {
    pub anchor: String,
    pub row: &'a Measurement,
    pub rate: String,
    pub bits: String,
    /// Of the run's highest rate, in per cent.
    pub share: u32,
    pub search: Option<String>,
    pub under_load: Option<String>,
    pub trials: Vec<TrialView<'a>>,
}

pub(super) struct TrialView<'a> {
    pub outcome: Outcome,
    /// The offered and the reached rate, the requests, the median and the 99th percentile.
    pub figures: [String; 5],
    pub reason: &'a str,
}

pub(super) fn rates(run: usize, rows: &[Measurement]) -> Vec<RateView<'_>> {
    let highest = rows.iter().filter_map(|row| row.rate).fold(1.0, f64::max);
    let each = rows.iter().enumerate().map(|(index, row)| RateView {
        anchor: case_anchor(run, index),
        row,
        rate: row.rate.map(rate_text).unwrap_or_default(),
        bits: row.rate.map(|rate| bit_rate_text(rate, row.frame_bytes)).unwrap_or_default(),
        share: (100.0 * row.rate.unwrap_or(0.0) / highest).round() as u32,
        search: (!row.trials.is_empty()).then(|| plot::search(&row.trials)),
        under_load: plot::under_load(&row.trials),
        trials: row.trials.iter().map(TrialView::new).collect(),
    });
    each.collect()
}

impl<'a> TrialView<'a> {
    fn new(trial: &'a Trial) -> Self {
        let times = trial.latency_ns.map(|one| [one.p50, one.p99].map(time_text));
        let [median, tail] = times.unwrap_or_default();
        let reached = trial.reached.map(rate_text).unwrap_or_default();
        Self {
            outcome: match trial.limit.as_deref() {
                None => Outcome::Pass,
                Some("device") => Outcome::Fail,
                Some(_) => Outcome::Inconclusive,
            },
            figures: [rate_text(trial.offered), reached, trial.requests.to_string(), median, tail],
            reason: trial.reason.as_deref().unwrap_or_default(),
        }
    }
}

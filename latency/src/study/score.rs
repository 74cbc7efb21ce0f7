//! Brier scores of a model and of its baselines.

use super::tally::{CALIBRATION_BINS, Count, Tally, loss_of_best_rule};
use crate::Threshold;
use serde::Serialize;
use std::fmt;

/// It prints as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    schema: u32,
    all: Line,
    thresholds: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Line {
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<Threshold>,
    forecasts: u64,
    exceeded: u64,
    brier: Brier,
    calibration: Vec<Bin>,
}

/// Mean squared errors: lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Brier {
    model: f64,
    persists: f64,
    queue: f64,
    persists_calibrated: f64,
    queue_calibrated: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Bin {
    forecasts: u64,
    predicted: f64,
    observed: f64,
}

impl Line {
    fn new(threshold: Option<Threshold>, scored: &[Tally], tuning: &[Tally]) -> Self {
        let bins = (0..CALIBRATION_BINS).map(|bin| {
            let parts = scored.iter().map(|tally| tally.calibration[bin]);
            (Count::sum(parts.clone().map(|part| part.0)), parts.map(|part| part.1).sum::<f64>())
        });
        let Count { forecasts, exceeded } = Count::sum(bins.clone().map(|bin| bin.0));
        let mean = |loss: &dyn Fn(&Tally, &Tally) -> f64| {
            let losses = scored.iter().zip(tuning).map(|(scored, tuning)| loss(scored, tuning));
            losses.sum::<f64>() / forecasts as f64
        };
        let persists = |how| mean(&|one, on| loss_of_best_rule(&one.present, &on.present, how));
        let queue = |how| mean(&|one, on| loss_of_best_rule(&one.queues, &on.queues, how));
        let brier = Brier {
            model: mean(&|one, _| one.loss),
            persists: persists(false),
            queue: queue(false),
            persists_calibrated: persists(true),
            queue_calibrated: queue(true),
        };
        let calibration = bins.filter(|bin| bin.0.forecasts > 0).map(|(count, sum)| Bin {
            forecasts: count.forecasts,
            predicted: sum / count.forecasts as f64,
            observed: count.rate(),
        });
        Self { threshold, forecasts, exceeded, brier, calibration: calibration.collect() }
    }
}

impl Score {
    pub(super) fn new(thresholds: &[Threshold], scored: &[Tally], tuning: &[Tally]) -> Self {
        let line = |(at, &one)| Line::new(Some(one), &scored[at..=at], &tuning[at..=at]);
        let thresholds = thresholds.iter().enumerate().map(line).collect();
        Self { schema: 1, all: Line::new(None, scored, tuning), thresholds }
    }

    /// The model's, over all thresholds.
    pub fn brier(&self) -> f64 {
        self.all.brier.model
    }

    /// Those of "the present persists" and of the best queue threshold.
    pub fn baselines(&self) -> [f64; 2] {
        [self.all.brier.persists, self.all.brier.queue]
    }

    /// With the calibration: how often each tenth of the probabilities came true.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a score is plain data") + "\n"
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Brier scores (lower is better), and the model's gain over each baseline")?;
        write!(f, "threshold  forecasts  exceeded   model")?;
        for name in ["persists", "calibrated", "queue", "calibrated"] {
            write!(f, "{name:>14}")?;
        }
        for line in self.thresholds.iter().chain([&self.all]) {
            let Line { forecasts, exceeded, brier, .. } = *line;
            let name = line.threshold.map_or("all".into(), |one| one.to_string());
            let share = 100.0 * Count { forecasts, exceeded }.rate();
            write!(f, "\n{name:<9} {forecasts:>10} {share:>8.1}% {:>7.4}", brier.model)?;
            let Brier { persists, persists_calibrated, queue, queue_calibrated, .. } = brier;
            for other in [persists, persists_calibrated, queue, queue_calibrated] {
                match other > 0.0 {
                    true => {
                        write!(f, "{other:>8.4} {:>+4.0}%", 100.0 * (1.0 - brier.model / other))?
                    }
                    false => write!(f, "{other:>8.4} {:>5}", "-")?,
                }
            }
        }
        writeln!(f)
    }
}

//! How one threshold's forecasts turned out, and how simpler rules would have done.

use crate::predict::Lesson;

pub(super) const CALIBRATION_BINS: usize = 10;
/// Sixteen to a doubling, for occupancies of 32 bits.
const QUEUE_BINS: usize = 16 * 32 + 1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Count {
    pub forecasts: u64,
    pub exceeded: u64,
}

impl Count {
    fn add(&mut self, exceeded: bool) {
        self.forecasts += 1;
        self.exceeded += u64::from(exceeded);
    }

    pub fn sum(counts: impl IntoIterator<Item = Self>) -> Self {
        counts.into_iter().fold(Self::default(), |sum, one| Self {
            forecasts: sum.forecasts + one.forecasts,
            exceeded: sum.exceeded + one.exceeded,
        })
    }

    pub fn rate(self) -> f64 {
        self.exceeded as f64 / self.forecasts.max(1) as f64
    }

    /// The squared errors of giving them all this probability.
    fn loss(self, probability: f64) -> f64 {
        let (yes, no) = (self.exceeded as f64, (self.forecasts - self.exceeded) as f64);
        yes * (1.0 - probability).powi(2) + no * probability.powi(2)
    }
}

/// Outcomes by the value of something that a rule can look at.
type Cue = Vec<Count>;

#[derive(Clone, Debug)]
pub(super) struct Tally {
    pub loss: f64,
    /// Each with the sum of its probabilities.
    pub calibration: [(Count, f64); CALIBRATION_BINS],
    pub present: [Cue; 3],
    pub queues: [Cue; 4],
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            loss: 0.0,
            calibration: Default::default(),
            present: std::array::from_fn(|_| vec![Count::default(); 2]),
            queues: std::array::from_fn(|_| vec![Count::default(); QUEUE_BINS]),
        }
    }
}

impl Tally {
    pub fn add(&mut self, lesson: &Lesson, exceeded: bool) {
        let probability = f64::from(lesson.probability);
        self.loss += (probability - f64::from(exceeded)).powi(2);
        let bin = ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
        self.calibration[bin].0.add(exceeded);
        self.calibration[bin].1 += probability;
        for (cue, is_above) in self.present.iter_mut().zip(lesson.present) {
            cue[usize::from(is_above)].add(exceeded);
        }
        for (cue, queue) in self.queues.iter_mut().zip(lesson.queues) {
            cue[((16.0 * (1.0 + queue).log2()).ceil() as usize).min(QUEUE_BINS - 1)].add(exceeded);
        }
    }
}

/// The squared errors on `scored` of the rule that does best on `tuning`. A rule cuts one cue in
/// two, and says no and yes or, if `is_calibrated`, how often each side was exceeded in `tuning`.
pub(super) fn loss_of_best_rule(scored: &[Cue], tuning: &[Cue], is_calibrated: bool) -> f64 {
    let sides = |cue: &Cue, cut| [&cue[..cut], &cue[cut..]].map(|side| Count::sum(side.to_vec()));
    let loss = |[low, high]: [Count; 2], says: [f64; 2]| low.loss(says[0]) + high.loss(says[1]);
    let rules = tuning.iter().zip(scored).flat_map(|(tuning, scored)| {
        (1..tuning.len()).map(move |cut| {
            let tuned = sides(tuning, cut);
            let says = if is_calibrated { tuned.map(Count::rate) } else { [0.0, 1.0] };
            (loss(tuned, says), loss(sides(scored, cut), says))
        })
    });
    rules.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(0.0, |best| best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cue(bins: &[(u64, u64)]) -> Cue {
        bins.iter().map(|&(forecasts, exceeded)| Count { forecasts, exceeded }).collect()
    }

    #[test]
    fn the_cut_is_chosen_on_the_tuning_data_and_paid_for_on_the_scored() {
        let tuning = [cue(&[(10, 0), (10, 2), (10, 9)])];
        let scored = [cue(&[(10, 0), (10, 10), (10, 10)])];
        assert_eq!(loss_of_best_rule(&scored, &tuning, false), 10.0);
        assert_eq!(loss_of_best_rule(&scored, &scored, false), 0.0);
        // It says 0.1 below the cut and 0.9 above: 10 × 0.01 + 10 × 0.81 + 10 × 0.01.
        assert!((loss_of_best_rule(&scored, &tuning, true) - 8.3).abs() < 1e-9);
    }

    #[test]
    fn the_better_cue_is_taken() {
        let cues = [cue(&[(10, 4), (10, 6)]), cue(&[(10, 1), (10, 9)])];
        assert_eq!(loss_of_best_rule(&cues, &cues, false), 2.0);
    }
}

//! Recorded telemetry, replayed to train a model or to score one.

mod score;
mod tally;

pub use score::Score;

use crate::predict::{INPUTS, Lesson, Listener, Tracker};
use crate::{Cluster, Model, Trail};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sinckit_wire::Nanos;
use tally::Tally;

/// Beyond so many, a fair sample is kept.
const MOST_EXAMPLES: usize = 1_500_000;
/// An example keeps each input in a byte, in steps of one over this.
const GRAIN: f32 = 60.0;
const PASSES: usize = 12;
const FIRST_RATE: f32 = 0.01;

#[derive(Clone, Debug)]
struct Notes {
    /// By threshold.
    tallies: Vec<Tally>,
    examples: Vec<([i8; INPUTS], bool)>,
    settled: u64,
    exceeded: u64,
    random: ChaCha8Rng,
}

impl Listener for Notes {
    fn settled(&mut self, threshold: usize, lesson: &Lesson, exceeded: bool) {
        self.tallies[threshold].add(lesson, exceeded);
        self.settled += 1;
        self.exceeded += u64::from(exceeded);
        let example = (lesson.features.map(|input| (input * GRAIN).round() as i8), exceeded);
        if self.examples.len() < MOST_EXAMPLES {
            self.examples.push(example);
        } else if let Some(old) =
            self.examples.get_mut((self.random.next_u64() % self.settled) as usize)
        {
            *old = example;
        }
    }
}

/// It makes forecasts as a controller would, each from the past alone, and notes how they turn out.
#[derive(Clone, Debug)]
pub struct Study {
    fresh: Tracker,
    tracker: Tracker,
    notes: Notes,
}

impl Study {
    /// With `online`, the model learns during each recording, and starts the next as it was given.
    pub fn new(cluster: &Cluster, model: Model, online: bool) -> Self {
        let fresh = Tracker::new(cluster, model, online);
        let notes = Notes {
            tallies: vec![Tally::default(); fresh.thresholds.len()],
            examples: Vec::new(),
            settled: 0,
            exceeded: 0,
            random: ChaCha8Rng::seed_from_u64(1),
        };
        Self { tracker: fresh.clone(), fresh, notes }
    }

    pub fn observe(&mut self, time: Nanos, trail: &Trail) {
        self.tracker.observe(time, trail, &mut self.notes);
    }

    /// What follows is of another fabric or time. Forecasts whose horizon has not passed are void.
    pub fn end_recording(&mut self) {
        self.tracker = self.fresh.clone();
    }

    /// How many have turned out, counting each threshold's.
    pub fn forecasts(&self) -> u64 {
        self.notes.settled
    }

    /// How many of those were followed by a latency above their threshold.
    pub fn exceeded(&self) -> u64 {
        self.notes.exceeded
    }

    /// The given model, trained further on what was seen. The same recordings give the same model.
    pub fn train(&self) -> Model {
        let (mut model, examples) = (self.fresh.model.clone(), &self.notes.examples);
        let (mut random, steps) = (ChaCha8Rng::seed_from_u64(2), PASSES * examples.len());
        for step in 0..steps {
            let (features, exceeded) = &examples[random.next_u32() as usize % examples.len()];
            let features = features.map(|input| f32::from(input) / GRAIN);
            model.learn(&features, *exceeded, FIRST_RATE * (1.0 - step as f32 / steps as f32));
        }
        model
    }

    /// The baselines are tuned on what `tuning` saw, which may be this study: that gives them
    /// hindsight. There is no score without forecasts, or if the two differ in their thresholds.
    pub fn score(&self, tuning: &Self) -> Option<Score> {
        let thresholds = &self.fresh.thresholds;
        let is_fit = self.forecasts().min(tuning.forecasts()) > 0;
        (is_fit && *thresholds == tuning.fresh.thresholds)
            .then(|| Score::new(thresholds, &self.notes.tallies, &tuning.notes.tallies))
    }
}

//! Takes one packet in so many.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;

/// Its place in each run is drawn anew, so that flows that take turns are all seen.
pub(super) struct Sampler {
    period: u32,
    position: u32,
    chosen: u32,
    random: ChaCha8Rng,
}

impl Sampler {
    pub fn new(period: u32, random: ChaCha8Rng) -> Self {
        Self { period: period.max(1), position: 0, chosen: 0, random }
    }

    pub fn takes_next(&mut self) -> bool {
        let is_taken = self.position == self.chosen;
        self.position += 1;
        if self.position == self.period {
            (self.position, self.chosen) = (0, self.random.next_u32() % self.period);
        }
        is_taken
    }
}

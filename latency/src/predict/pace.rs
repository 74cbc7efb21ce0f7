//! Chooses the length of an interval from how often ports are heard of.

use sinckit_wire::Nanos;
use sinckit_wire::units::{MICROSECOND, SECOND};

pub(super) const SHORTEST: Nanos = 50 * MICROSECOND;
const LONGEST: Nanos = 50 * SECOND;
const FIRST_VOTE: usize = 4;
const LARGEST_VOTE: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Pace {
    gaps: Vec<Nanos>,
    wanted: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { gaps: Vec::new(), wanted: FIRST_VOTE }
    }
}

impl Pace {
    /// Takes the time between two samples of one port, and gives the interval from now on. It moves
    /// in powers of ten, and only when the usual gap has left it far behind.
    pub fn suit(&mut self, gap: Nanos, mut interval: Nanos) -> Nanos {
        self.gaps.push(gap);
        if self.gaps.len() < self.wanted {
            return interval;
        }
        let usual = *self.gaps.select_nth_unstable(self.wanted / 2).1;
        self.gaps.clear();
        self.wanted = (2 * self.wanted).min(LARGEST_VOTE);
        while usual > interval && interval < LONGEST {
            interval *= 10;
        }
        while usual < interval / 20 && interval > SHORTEST {
            interval /= 10;
        }
        interval
    }
}

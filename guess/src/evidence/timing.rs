//! How long results take, and how long batches are held.

use crate::episode::Episode;
use foldhash::HashMap;
use sinckit_wire::Nanos;
use sinckit_wire::units::MICROSECOND;

const MOST_SAMPLES: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Times {
    /// The longest that a batch took to arrive and still got its result.
    pub longest_wait: Nanos,
    /// From a batch's first contribution to when that came out unchanged.
    pub holds: Vec<Nanos>,
}

#[derive(Debug, Default)]
pub(crate) struct Timing {
    pub by_code: HashMap<u16, Times>,
    /// From a request that completed something to its result. It includes the clocks' offset.
    delays: Vec<Nanos>,
}

impl Timing {
    pub fn add(&mut self, episode: &Episode) {
        let requests = || episode.requests.iter();
        let Some(first) = requests().min_by_key(|it| it.first.time) else { return };
        let code = first.first.header.op;
        let Some(times) = super::capped(&mut self.by_code, code, super::MOST_CODES) else { return };
        // A repeat may have started the batch anew.
        if requests().any(|it| it.is_repeated) {
            return;
        }
        if let Some(result) = episode.results.first() {
            let own = episode.request_of(result.header.source).map(|it| it.first.time);
            let before = requests().map(|it| it.first.time).filter(|&time| time <= result.time);
            if let Some(cause) = before.max().max(own).filter(|_| self.delays.len() < MOST_SAMPLES)
            {
                self.delays.push(result.time - cause);
            }
            if episode.is_whole() && requests().all(|it| it.forwarded.is_none()) {
                let last = requests().map(|it| it.first.time).max().unwrap_or(0);
                times.longest_wait = times.longest_wait.max(last - first.first.time);
            }
        } else if let Some(released) = first.forwarded.filter(|_| episode.is_uniform()) {
            let hold = released - first.first.time;
            if times.holds.len() < MOST_SAMPLES {
                times.holds.push(hold);
            } else if let Some(least) = times.holds.iter_mut().min().filter(|it| **it < hold / 2) {
                // Requests that were forwarded at once must not crowd out those that were held.
                *least = hold;
            }
        }
    }

    /// The usual delay through the switch, and the longest that still counts as "at once".
    pub fn delay(&self) -> (Nanos, Nanos) {
        let mut delays = self.delays.clone();
        delays.sort_unstable();
        let at = |tenths: usize| delays.get(delays.len() * tenths / 10).copied().unwrap_or(0);
        (
            at(5),
            at(9)
                .saturating_add((at(9) - at(1)).saturating_mul(2))
                .saturating_add(100 * MICROSECOND),
        )
    }
}

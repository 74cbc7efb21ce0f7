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
    holds: Vec<Hold>,
    /// The group and the time of each of the first results.
    answers: Vec<(u32, Nanos)>,
}

/// A batch whose first contribution came out unchanged.
#[derive(Debug)]
struct Hold {
    group: u32,
    released: Nanos,
    length: Nanos,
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
            if times.answers.len() < MOST_SAMPLES {
                times.answers.push((result.header.group, result.time));
            }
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
            let hold = Hold {
                group: first.first.header.group,
                released,
                length: released - first.first.time,
            };
            if times.holds.len() < MOST_SAMPLES {
                times.holds.push(hold);
            } else if let Some(least) = times.holds.iter_mut().min_by_key(|it| it.length)
                && least.length < hold.length / 2
            {
                // Requests that were forwarded at once must not crowd out those that were held.
                *least = hold;
            }
        }
    }

    /// How long the batches of some codes were held, but for those that left at once, or together
    /// with the result of a code that may end their group.
    pub fn holds(
        &self,
        is_batch: impl Fn(u16) -> bool,
        may_end: impl Fn(u16) -> bool,
    ) -> Vec<Nanos> {
        let (delay, at_once) = self.delay();
        let ends = self.by_code.iter().filter(|(code, _)| may_end(**code));
        let ends: Vec<_> = ends.flat_map(|(_, times)| &times.answers).collect();
        let is_ended = |hold: &Hold| {
            let near = at_once.abs_diff(delay);
            ends.iter()
                .any(|(group, time)| *group == hold.group && time.abs_diff(hold.released) <= near)
        };
        let batches = self.by_code.iter().filter(|(code, _)| is_batch(**code));
        let holds = batches.flat_map(|(_, times)| &times.holds);
        let timed_out = holds.filter(|hold| hold.length > at_once && !is_ended(hold));
        timed_out.map(|hold| hold.length.saturating_sub(delay)).collect()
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

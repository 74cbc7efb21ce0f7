//! Which node is the next to have something to do.

use sinckit_wire::Nanos;

/// A knock-out tournament of the nodes' times. Of equal times, the lowest node wins.
pub(super) struct Agenda {
    /// The final is at 1, the two matches before `n` at `2n` and `2n + 1`, and the nodes last.
    winners: Vec<(Nanos, usize)>,
}

impl Agenda {
    pub fn new(nodes: usize) -> Self {
        Self { winners: vec![(Nanos::MAX, 0); 2 * nodes.max(1)] }
    }

    /// The time is `Nanos::MAX` if nothing is left.
    #[inline]
    pub fn first(&self) -> (Nanos, usize) {
        self.winners[1]
    }

    #[inline]
    pub fn set(&mut self, node: usize, time: Nanos) {
        let (mut at, mut winner) = (self.winners.len() / 2 + node, (time, node));
        while at > 0 && self.winners[at] != winner {
            self.winners[at] = winner;
            winner = winner.min(self.winners[at ^ 1]);
            at /= 2;
        }
    }

    /// Unless it is earlier already.
    #[inline]
    pub fn bring_forward(&mut self, node: usize, time: Nanos) {
        if time < self.winners[self.winners.len() / 2 + node].0 {
            self.set(node, time);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    #[test]
    fn the_first_is_the_earliest_and_then_the_lowest() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for nodes in [1, 2, 3, 8, 13] {
            let (mut agenda, mut times) = (Agenda::new(nodes), vec![Nanos::MAX; nodes]);
            for _ in 0..2000 {
                let (node, time) = (random.next_u32() as usize % nodes, random.next_u32() % 20);
                if random.next_u32() % 2 == 0 {
                    agenda.set(node, time.into());
                    times[node] = time.into();
                } else {
                    agenda.bring_forward(node, time.into());
                    times[node] = times[node].min(time.into());
                }
                assert_eq!(Some(agenda.first()), times.iter().copied().zip(0..).min());
            }
        }
    }
}

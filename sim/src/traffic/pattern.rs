//! Who sends to whom in a round, and what has to wait for what.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;

/// Hosts are numbers of the graph.
#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Incast {
        from: Vec<usize>,
        to: [usize; 1],
    },
    /// Pairs drawn anew in each round. No host sends twice, receives twice or sends to itself.
    Drawn {
        from: Vec<usize>,
        to: Vec<usize>,
        count: usize,
    },
    /// Each host sends to the next one in the list, the one after that, and so on.
    AllToAll {
        hosts: Vec<usize>,
        parallel: usize,
    },
    /// Reduce-scatter, then all-gather: each step passes on the chunk that the last one brought.
    Ring {
        hosts: Vec<usize>,
    },
}

impl Pattern {
    pub fn incast(mut from: Vec<usize>, to: usize) -> Result<Self, String> {
        from.retain(|&host| host != to);
        match from.is_empty() {
            true => Err("it needs a sender other than the receiver".into()),
            false => Ok(Self::Incast { from, to: [to] }),
        }
    }

    pub fn drawn(from: Vec<usize>, to: Vec<usize>, count: usize) -> Result<Self, String> {
        match from.len().min(to.len()) {
            most if most == 0 || from.len() == 1 && from == to => {
                Err("`from` and `to` have no two hosts between them".into())
            }
            most if (1..=most).contains(&count) => Ok(Self::Drawn { from, to, count }),
            most => Err(format!("it is from 1 to {most}, as no host sends or receives two")),
        }
    }

    /// Those that may send, and those that may receive. Neither is empty.
    pub fn sides(&self) -> (&[usize], &[usize]) {
        match self {
            Self::Incast { from, to } => (from, to),
            Self::Drawn { from, to, .. } => (from, to),
            Self::AllToAll { hosts, .. } | Self::Ring { hosts } => (hosts, hosts),
        }
    }

    pub fn senders(&self) -> usize {
        match self {
            Self::Drawn { count, .. } => *count,
            _ => self.sides().0.len(),
        }
    }

    /// The flows of each sender in a round.
    pub fn steps(&self) -> usize {
        match self {
            Self::Incast { .. } | Self::Drawn { .. } => 1,
            Self::AllToAll { hosts, .. } => hosts.len() - 1,
            Self::Ring { hosts } => 2 * (hosts.len() - 1),
        }
    }

    /// How many of its flows a sender has open at once.
    pub fn parallel(&self) -> usize {
        match self {
            Self::AllToAll { parallel, .. } => *parallel,
            _ => 1,
        }
    }

    /// Each sender of a round, with the receiver of its first flow.
    pub fn pairs(&self, random: &mut ChaCha8Rng) -> Vec<(usize, usize)> {
        match self {
            Self::Incast { from, to: [to] } => from.iter().map(|&from| (from, *to)).collect(),
            Self::AllToAll { hosts, .. } | Self::Ring { hosts } => {
                hosts.iter().copied().zip(hosts.iter().copied().cycle().skip(1)).collect()
            }
            // More than one draw in three will do.
            Self::Drawn { from, to, count } => loop {
                let [from, to] = [from, to].map(|hosts| sample(hosts, *count, random));
                if from.iter().zip(&to).all(|(from, to)| from != to) {
                    break from.into_iter().zip(to).collect();
                }
            },
        }
    }
}

fn sample(hosts: &[usize], count: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut hosts = hosts.to_vec();
    for place in 0..count {
        let pick = place + below((hosts.len() - place) as u64, random) as usize;
        hosts.swap(place, pick);
    }
    hosts.truncate(count);
    hosts
}

/// Zero for a bound of zero.
pub(super) fn below(bound: u64, random: &mut ChaCha8Rng) -> u64 {
    ((u128::from(random.next_u64()) * u128::from(bound)) >> 64) as u64
}

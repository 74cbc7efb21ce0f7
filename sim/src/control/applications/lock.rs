//! Sources take locks, hold them and give them back, with `cas`. A lock holds its owner's ID.

use super::registers::Registers;
use super::{Application, Reply, Score};
use crate::control::task::source_id;
use crate::control::tree::Tree;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;
use sinckit_wire::sinc::{Header, Operand};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Nanos, Register};
use std::collections::BTreeMap;

const FREE: u64 = 0;
/// How often the pause after a refusal doubles.
const MOST_DOUBLINGS: u32 = 7;

pub(super) struct Locks {
    rounds: u32,
    keys: u32,
    hold: Nanos,
    clients: Vec<Client>,
    /// By key, the source that has heard of its grant and not yet asked for the release.
    owners: BTreeMap<u32, u64>,
    registers: Registers,
    random: ChaCha8Rng,
}

#[derive(Clone, Copy)]
struct Client {
    round: u32,
    key: u32,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Wanting { refusals: u32 },
    Holding,
    Releasing,
}

impl Client {
    fn wanting(round: u32, keys: u32, random: &mut ChaCha8Rng) -> Self {
        Self { round, key: random.next_u32() % keys, stage: Stage::Wanting { refusals: 0 } }
    }
}

impl Locks {
    pub fn new(
        sources: usize,
        (rounds, keys, hold): (u32, u32, Nanos),
        registers: Registers,
        mut random: ChaCha8Rng,
    ) -> Self {
        let clients = (0..sources).map(|_| Client::wanting(0, keys, &mut random)).collect();
        Self { rounds, keys, hold, clients, owners: BTreeMap::new(), registers, random }
    }
}

impl Application for Locks {
    /// A release that was on its way counts as done, and a grant that was as not given.
    fn move_to(&mut self, tree: Option<&Tree>) -> Vec<Register> {
        for client in self.clients.iter_mut().filter(|client| client.stage == Stage::Releasing) {
            *client = Client::wanting(client.round + 1, self.keys, &mut self.random);
        }
        self.registers.move_to(tree, self.owners.clone().into_iter().collect())
    }

    fn pause_before(&self, rank: usize, _: u32) -> Option<Nanos> {
        let Client { round, stage, .. } = self.clients[rank];
        (round < self.rounds).then(|| match stage {
            Stage::Wanting { refusals: 0 } => 0,
            Stage::Wanting { refusals } => MICROSECOND << refusals.min(MOST_DOUBLINGS),
            Stage::Holding | Stage::Releasing => self.hold,
        })
    }

    fn request(&mut self, rank: usize, _: u32) -> Vec<u8> {
        let (client, id) = (&mut self.clients[rank], source_id(rank).into());
        if client.stage == Stage::Holding {
            self.owners.remove(&client.key);
            client.stage = Stage::Releasing;
        }
        let (expected, new) =
            if client.stage == Stage::Releasing { (id, FREE) } else { (FREE, id) };
        let key = (Operand::Key, client.key.into());
        self.registers.request(&[key, (Operand::Expected, expected), (Operand::New, new)])
    }

    fn take_answer(&mut self, rank: usize, _: u32, data: &[u8], score: &mut Score) -> bool {
        let (id, ids) = (source_id(rank).into(), 1..=self.clients.len() as u64);
        let (client, before) = (&mut self.clients[rank], self.registers.result(data));
        match client.stage {
            Stage::Wanting { .. } if before == Some(FREE) => {
                score.add(self.owners.insert(client.key, id).is_none(), true);
                client.stage = Stage::Holding;
            }
            Stage::Wanting { refusals } => {
                score.add(before.is_some_and(|owner| owner != id && ids.contains(&owner)), false);
                client.stage = Stage::Wanting { refusals: refusals + 1 };
            }
            Stage::Holding | Stage::Releasing => {
                score.add(before == Some(id), false);
                *client = Client::wanting(client.round + 1, self.keys, &mut self.random);
            }
        }
        true
    }

    fn serve(&mut self, header: &Header, data: &[u8], score: &mut Score) -> Vec<Reply> {
        self.registers.serve(header, data, score).into_iter().collect()
    }
}

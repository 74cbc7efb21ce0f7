//! What the hosts of a task ask for, and how they know that an answer is right.

mod batches;
mod fallback;
mod lock;
mod recipe;
mod registers;
mod sequencer;

use super::task::{Load, Task};
use super::tree::Tree;
use crate::network::Network;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Nanos, Register};
use std::rc::Rc;

/// The program of all sources, by rank, and of the destination.
pub(super) trait Application {
    /// All that is unanswered is void from here on. It gives the registers as the hosts know them.
    fn move_to(&mut self, tree: Option<&Tree>) -> Vec<Register>;

    /// How long a source thinks before this request. None if it has no more.
    fn pause_before(&self, rank: usize, seq: u32) -> Option<Nanos>;

    /// The data of a request that is being sent, perhaps not for the first time.
    fn request(&mut self, rank: usize, seq: u32) -> Vec<u8>;

    /// Says whether the request needs no further answer.
    fn take_answer(&mut self, rank: usize, seq: u32, data: &[u8], score: &mut Score) -> bool;

    /// What the destination does with a packet.
    fn serve(&mut self, header: &Header, data: &[u8], score: &mut Score) -> Vec<Reply>;
}

/// What the destination sends to the source with a rank.
pub(super) enum Reply {
    Answer(usize, Vec<u8>),
    Receipt(usize),
    /// Nothing: the register is in a switch, which the controller has to be told of.
    Stray,
}

#[derive(Debug, Default)]
pub(super) struct Score {
    pub right: u64,
    pub wrong: u64,
    /// The answers that took an application further, right or wrong.
    pub steps: u64,
    /// The batches and requests that the destination performed.
    pub by_host: u64,
    pub resent: u64,
}

impl Score {
    /// Only an answer that `is_step` is one of those that are due, but any can be wrong.
    fn add(&mut self, is_right: bool, is_step: bool) {
        self.right += u64::from(is_right && is_step);
        self.wrong += u64::from(!is_right);
        self.steps += u64::from(is_step);
    }
}

pub(super) fn of(task: &Rc<Task>, network: &Network) -> Box<dyn Application> {
    let arithmetic = network.profile().sinc.arithmetic();
    let random = ChaCha8Rng::seed_from_u64(network.seed() ^ u64::from(task.group) << 32);
    let registers = || registers::Registers::new(task);
    let sources = task.sources.len();
    match task.load {
        Load::Batches { parities, .. } => {
            let recipe = recipe::Recipe::new(task, parities, arithmetic, random);
            Box::new(batches::Batches::new(task, recipe))
        }
        Load::Tickets { requests } => {
            Box::new(sequencer::Sequencer::new(sources, requests, registers()))
        }
        Load::Locks { rounds, keys, hold } => {
            Box::new(lock::Locks::new(sources, (rounds, keys, hold), registers(), random))
        }
    }
}

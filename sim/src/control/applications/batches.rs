//! Reduction and erasure coding: SeqNum by SeqNum, all sources contribute to one batch.

use super::fallback::Fallback;
use super::recipe::Recipe;
use super::{Application, Reply, Score};
use crate::control::task::{Task, rank_of};
use crate::control::tree::Tree;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Nanos, Register};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(super) struct Batches {
    task: Rc<Task>,
    recipe: Recipe,
    /// Of each source. With L=0, only the destination's.
    received: Vec<Received>,
    /// By SeqNum.
    expected: BTreeMap<u32, Vec<Vec<u8>>>,
    fallback: Fallback,
    /// The highest SeqNum sent to the present group.
    newest: u32,
}

/// The results that a host has, numbered from 0 through all batches.
#[derive(Clone, Default)]
struct Received {
    all_below: u64,
    others: BTreeSet<u64>,
}

impl Received {
    fn has(&self, number: u64) -> bool {
        number < self.all_below || self.others.contains(&number)
    }

    /// Says whether it is new.
    fn add(&mut self, number: u64) -> bool {
        let is_new = number >= self.all_below && self.others.insert(number);
        while self.others.remove(&self.all_below) {
            self.all_below += 1;
        }
        is_new
    }
}

impl Batches {
    pub fn new(task: &Rc<Task>, recipe: Recipe) -> Self {
        let receivers = if task.loopback { task.sources.len() } else { 1 };
        Self {
            task: task.clone(),
            recipe,
            received: vec![Received::default(); receivers],
            expected: BTreeMap::new(),
            fallback: Fallback::default(),
            newest: 0,
        }
    }

    /// No source can lack a batch before this one: it would have held the others back.
    fn oldest(&self) -> u32 {
        self.newest.saturating_sub(2 * self.task.window)
    }

    fn has_all(&self, receiver: usize, seq: u32) -> bool {
        let numbers =
            u64::from(seq - 1) * self.task.results()..u64::from(seq) * self.task.results();
        numbers.into_iter().all(|number| self.received[receiver].has(number))
    }

    fn check(&mut self, receiver: usize, seq: u32, result: &[u8], score: &mut Score) {
        let Some(part) = self.recipe.part(result) else { return score.add(false, false) };
        let expected = self.expected.entry(seq).or_insert_with(|| self.recipe.expected(seq));
        let number = u64::from(seq - 1) * self.task.results() + part as u64;
        score.add(expected[part] == result, self.received[receiver].add(number));
    }

    /// The destination's part with L=0.
    fn deliver(&mut self, seq: u32, results: &[Vec<u8>], score: &mut Score) -> bool {
        let had_all = self.has_all(0, seq);
        results.iter().for_each(|result| self.check(0, seq, result, score));
        !had_all && self.has_all(0, seq)
    }
}

impl Application for Batches {
    fn move_to(&mut self, tree: Option<&Tree>) -> Vec<Register> {
        (self.fallback, self.newest) = (Fallback::new(self.task.sources.len(), tree), 0);
        Vec::new()
    }

    fn pause_before(&self, _: usize, seq: u32) -> Option<Nanos> {
        (u64::from(seq) <= self.task.requests()).then_some(0)
    }

    fn request(&mut self, rank: usize, seq: u32) -> Vec<u8> {
        if seq > self.newest {
            self.newest = seq;
            self.expected = self.expected.split_off(&self.oldest());
            self.fallback.forget_before(self.oldest());
        }
        self.recipe.contribution(rank, seq)
    }

    fn take_answer(&mut self, rank: usize, seq: u32, data: &[u8], score: &mut Score) -> bool {
        self.check(rank, seq, data, score);
        self.has_all(rank, seq)
    }

    fn serve(&mut self, header: &Header, data: &[u8], score: &mut Score) -> Vec<Reply> {
        let (seq, loopback) = (header.seq, self.task.loopback);
        if !(self.oldest().max(1)..=self.newest).contains(&seq) || header.done && loopback {
            return Vec::new();
        }
        let is_wanted = !header.done && (loopback || !self.has_all(0, seq));
        let is_computed = is_wanted
            && data.len() == self.task.data_len()
            && self.fallback.add((seq, header.source), data, &self.recipe);
        score.by_host += u64::from(is_computed);
        let is_news = match (loopback, header.done) {
            (true, _) => is_computed,
            (false, true) => self.deliver(seq, &[data.to_vec()], score),
            (false, false) => {
                is_computed && self.deliver(seq, &self.fallback.results[&seq].clone(), score)
            }
        };
        // News goes to all. Later, only those are told for whom a repeat may stand.
        let ids = self.fallback.sources_below((!is_news).then_some(header.source));
        let ranks = ids.into_iter().filter_map(|id| rank_of(id, self.task.sources.len()));
        if !loopback {
            return ranks.filter(|_| self.has_all(0, seq)).map(Reply::Receipt).collect();
        }
        let results = self.fallback.results.get(&seq).map_or(&[][..], Vec::as_slice);
        ranks
            .flat_map(|rank| results.iter().map(move |it| Reply::Answer(rank, it.clone())))
            .collect()
    }
}

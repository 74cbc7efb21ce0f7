//! The data of `fetch-add` and `cas`, and the registers while the destination holds them.

use super::{Reply, Score};
use crate::control::task::{Task, rank_of};
use crate::control::tree::Tree;
use sinckit_ops::ElementType;
use sinckit_wire::sinc::{Header, Operand};
use sinckit_wire::{Operands, Register};
use std::collections::HashMap;

pub(super) struct Registers {
    sources: usize,
    operands: Operands,
    element: ElementType,
    /// By key. None while a switch holds them.
    values: Option<HashMap<u32, u64>>,
    /// The SeqNum and the result of each rank's last request.
    last: HashMap<usize, (u32, u64)>,
}

impl Registers {
    pub fn new(task: &Task) -> Self {
        let (sources, operands) = (task.sources.len(), task.operands);
        let element = task.operation.element().expect("an atomic operation has a type");
        Self { sources, operands, element, values: None, last: HashMap::new() }
    }

    pub fn request(&self, operands: &[(Operand, u64)]) -> Vec<u8> {
        let mut data = vec![0; self.operands.data_len().unwrap_or(0)];
        for &(operand, value) in operands {
            self.operands.write(operand, &mut data, value);
        }
        data
    }

    pub fn result(&self, answer: &[u8]) -> Option<u64> {
        self.operands.read(Operand::Result, answer)
    }

    /// Gives the values, by key, to the root of the tree or else to the destination.
    pub fn move_to(&mut self, tree: Option<&Tree>, values: Vec<(u32, u64)>) -> Vec<Register> {
        self.last.clear();
        self.values = tree.is_none().then(|| values.iter().copied().collect());
        let set = values.into_iter().filter(|&(_, value)| value != 0);
        set.map(|(key, value)| Register::new(key, self.element, value)).collect()
    }

    pub fn serve(&mut self, header: &Header, data: &[u8], score: &mut Score) -> Option<Reply> {
        let rank = rank_of(header.source, self.sources).filter(|_| !header.done)?;
        let Some(values) = &mut self.values else { return Some(Reply::Stray) };
        let (key, atomic) = self.operands.request(data)?;
        let (seq, result) = self.last.entry(rank).or_default();
        if header.seq > *seq {
            let value = values.entry(key).or_default();
            (*seq, *result) = (header.seq, *value);
            *value = atomic.apply(self.element, *value);
            score.by_host += 1;
        }
        let mut answer = data.to_vec();
        self.operands.write(Operand::Result, &mut answer, *result);
        (header.seq == *seq).then_some(Reply::Answer(rank, answer))
    }
}

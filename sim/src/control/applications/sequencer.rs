//! Sources draw tickets from one counter, with `fetch-add`.

use super::registers::Registers;
use super::{Application, Reply, Score};
use crate::control::tree::Tree;
use foldhash::HashSet;
use sinckit_wire::sinc::{Header, Operand};
use sinckit_wire::{Nanos, Register};
use std::ops::Range;

const KEY: u32 = 0;

pub(super) struct Sequencer {
    requests: u32,
    clients: Vec<Client>,
    /// Those that the present counter can have given out, for the requests so far.
    possible: Range<u64>,
    drawn: HashSet<u64>,
    registers: Registers,
}

#[derive(Clone, Copy, Default)]
struct Client {
    tickets: u32,
    last_ticket: Option<u64>,
    last_seq: u32,
}

impl Sequencer {
    pub fn new(sources: usize, requests: u32, registers: Registers) -> Self {
        let clients = vec![Client::default(); sources];
        Self { requests, clients, possible: 0..0, drawn: HashSet::default(), registers }
    }
}

impl Application for Sequencer {
    /// The count goes on above the highest ticket that has reached a host.
    fn move_to(&mut self, tree: Option<&Tree>) -> Vec<Register> {
        let next = self.drawn.drain().max().map_or(self.possible.start, |highest| highest + 1);
        self.possible = next..next;
        self.registers.move_to(tree, vec![(KEY, next)])
    }

    fn pause_before(&self, rank: usize, _: u32) -> Option<Nanos> {
        (self.clients[rank].tickets < self.requests).then_some(0)
    }

    fn request(&mut self, rank: usize, seq: u32) -> Vec<u8> {
        self.possible.end +=
            u64::from(std::mem::replace(&mut self.clients[rank].last_seq, seq) < seq);
        self.registers.request(&[(Operand::Key, KEY.into()), (Operand::Addend, 1)])
    }

    fn take_answer(&mut self, rank: usize, _: u32, data: &[u8], score: &mut Score) -> bool {
        let (client, ticket) = (&mut self.clients[rank], self.registers.result(data));
        let is_new = ticket.is_some_and(|it| self.possible.contains(&it) && self.drawn.insert(it));
        score.add(is_new && ticket > client.last_ticket, true);
        (client.tickets, client.last_ticket) = (client.tickets + 1, ticket);
        true
    }

    fn serve(&mut self, header: &Header, data: &[u8], score: &mut Score) -> Vec<Reply> {
        self.registers.serve(header, data, score).into_iter().collect()
    }
}

//! The hosts of a task: sources that keep a window of requests open and send again what is not
//! answered, and the destination.

use super::applications::{self, Application, Reply, Score};
use super::post::{self, Mail, Route};
use super::task::{Task, rank_of, source_id};
use super::tree::Tree;
use crate::network::Network;
use sinckit_ops::{Operation, Operator};
use sinckit_wire::sinc::Header;
use sinckit_wire::text::excerpt;
use sinckit_wire::{Nanos, Register};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// That of `start`. The data follows it, and `end` the data.
const START_SEQ: u32 = 0;
/// How often the wait for an answer doubles.
const MOST_DOUBLINGS: u32 = 3;
const TRIES_OF_END: u32 = 4;

/// An unanswered request.
#[derive(Clone, Copy)]
struct Flight {
    /// That of `start` or `end`, if it is one.
    signal: Option<u16>,
    due: Nanos,
    tries: u32,
}

#[derive(Default)]
struct Source {
    /// By SeqNum.
    flights: BTreeMap<u32, Flight>,
    next_seq: u32,
    /// When its rate lets it send again.
    free_at: Nanos,
    via: Option<usize>,
    /// As the agenda has it.
    due: Option<Nanos>,
}

pub(super) struct Hosts {
    task: Rc<Task>,
    application: Box<dyn Application>,
    group: u32,
    sources: Vec<Source>,
    /// By host.
    ranks: HashMap<usize, usize>,
    agenda: BTreeSet<(Nanos, usize)>,
    /// The ranks that have not had all their answers.
    busy: BTreeSet<usize>,
    is_ending: bool,
    /// Between two requests of a source.
    pub interval: Nanos,
    pub score: Score,
    /// The destination got a request for a register that a switch holds.
    pub has_stray: bool,
}

fn code(operation: Operation, network: &Network) -> Option<u16> {
    network.profile().sinc.operations.code(operation)
}

/// A profile may have no `start` or `end`.
fn signal(operator: Operator, network: &Network) -> Option<u16> {
    code(Operation::new(operator, None).ok()?, network)
}

impl Hosts {
    pub fn new(task: &Rc<Task>, network: &Network) -> Self {
        let len = post::frame_len(task.data_len(), task.destination.address, network.profile());
        let source = |_| Source { next_seq: START_SEQ + 1, ..Source::default() };
        Self {
            task: task.clone(),
            application: applications::of(task, network),
            group: task.group,
            sources: task.sources.iter().map(source).collect(),
            ranks: task.sources.iter().map(|source| source.host).zip(0..).collect(),
            agenda: BTreeSet::new(),
            busy: (0..task.sources.len()).collect(),
            is_ending: false,
            interval: task.rate.map_or(0, |rate| rate.time_for(len)),
            score: Score::default(),
            has_stray: false,
        }
    }

    pub fn due(&self) -> Option<Nanos> {
        self.agenda.first().map(|&(due, _)| due)
    }

    pub fn have_all_answers(&self) -> bool {
        self.busy.is_empty()
    }

    /// Where a task that gets no further stands.
    pub fn stall(&self, network: &Network) -> String {
        let oldest = |rank: usize| {
            let source = &self.sources[rank];
            let sent = source.flights.keys().next();
            (sent.is_some(), sent.copied().unwrap_or(source.next_seq), rank)
        };
        let (has_sent, seq, rank) =
            self.busy.iter().map(|&it| oldest(it)).min().unwrap_or_default();
        let name = excerpt(network.graph().name(self.task.sources[rank].host));
        match has_sent {
            true => format!("{name} got no answer that let it pass SeqNum {seq}"),
            false => format!("{name} is silent from SeqNum {seq}"),
        }
    }

    /// Drops what is unanswered, and goes on in a new group. It gives the registers to start with.
    pub fn join(&mut self, group: u32, tree: Option<&Tree>, network: &Network) -> Vec<Register> {
        let (registers, now) = (self.application.move_to(tree), network.now());
        // A batch that any source lacks needs the contributions of all once more.
        let oldest = self.sources.iter().map(|source| {
            let data = source.flights.iter().find(|(_, flight)| flight.signal.is_none());
            data.map_or(source.next_seq, |(&seq, _)| seq)
        });
        let oldest = oldest.min().filter(|_| self.task.is_batch());
        (self.group, self.has_stray) = (group, false);
        self.busy.extend(0..self.sources.len());
        for rank in 0..self.sources.len() {
            let source = &mut self.sources[rank];
            source.via = tree.map(|tree| tree.up[&self.task.sources[rank].host].to);
            (source.next_seq, source.free_at) = (oldest.unwrap_or(source.next_seq), now);
            source.flights.clear();
            source.signal(START_SEQ, signal(Operator::Start, network), now);
            self.advance(rank, now);
        }
        registers
    }

    /// Nothing is due any more when every `end` is answered, or has been tried enough.
    pub fn end(&mut self, network: &Network) {
        self.is_ending = true;
        for rank in 0..self.sources.len() {
            let source = &mut self.sources[rank];
            source.flights.clear();
            if self.task.sources[rank].silent_from.is_none_or(|from| source.next_seq < from) {
                source.signal(source.next_seq, signal(Operator::End, network), network.now());
            }
            self.advance(rank, network.now());
        }
    }

    /// Fills a source's window.
    fn advance(&mut self, rank: usize, now: Nanos) {
        let (source, member) = (&mut self.sources[rank], &self.task.sources[rank]);
        while !self.is_ending && !source.flights.contains_key(&START_SEQ) {
            let seq = source.next_seq;
            if source.flights.keys().next().is_some_and(|oldest| seq - oldest >= self.task.window) {
                break;
            }
            let Some(pause) = self.application.pause_before(rank, seq) else {
                if source.flights.is_empty() {
                    self.busy.remove(&rank);
                }
                break;
            };
            if member.silent_from.is_some_and(|from| seq >= from) {
                break;
            }
            let late = member.late.as_ref().filter(|(seqs, _)| seqs.contains(&seq));
            let ready = now.saturating_add(pause).saturating_add(late.map_or(0, |(_, by)| *by));
            let due = ready.max(source.free_at);
            source.flights.insert(seq, Flight { signal: None, due, tries: 0 });
            (source.next_seq, source.free_at) = (seq + 1, due.saturating_add(self.interval));
        }
        let due = source.flights.values().map(|flight| flight.due).min();
        if let Some(before) = std::mem::replace(&mut source.due, due) {
            self.agenda.remove(&(before, rank));
        }
        self.agenda.extend(due.map(|due| (due, rank)));
    }

    pub fn send_due(&mut self, network: &mut Network) {
        let (now, task) = (network.now(), self.task.clone());
        let op = code(task.operation, network).expect("a scenario's operations are checked");
        while let Some(&(_, rank)) = self.agenda.first().filter(|(due, _)| *due <= now) {
            let (header, source) = (self.header(rank), &mut self.sources[rank]);
            let route = Route { from: &task.sources[rank], to: &task.destination, via: source.via };
            source.flights.retain(|_, flight| !self.is_ending || flight.tries < TRIES_OF_END);
            for (&seq, flight) in source.flights.iter_mut().filter(|(_, it)| it.due <= now) {
                let (op, loopback, data) = match flight.signal {
                    Some(op) => (op, true, Vec::new()),
                    None => (op, task.loopback, self.application.request(rank, seq)),
                };
                route.send_sinc(Header { seq, op, loopback, ..header }, &data, network);
                self.score.resent += u64::from(flight.tries > 0);
                let wait = task.retry.saturating_mul(1 << flight.tries.min(MOST_DOUBLINGS));
                (flight.due, flight.tries) = (now.saturating_add(wait), flight.tries + 1);
            }
            self.advance(rank, now);
        }
    }

    fn header(&self, rank: usize) -> Header {
        let (sources, source) = (self.sources.len() as u16, source_id(rank));
        Header { group: self.group, sources, source, ..Header::default() }
    }

    /// Takes what has come to a host for this task. Mail of an earlier group is stale.
    pub fn receive(&mut self, host: usize, mail: &Mail<'_>, network: &mut Network) {
        if mail.group() != self.group {
            return;
        }
        match (self.ranks.get(&host), mail) {
            (Some(&rank), _) => _ = self.take_answer(rank, mail, network),
            (None, Mail::Sinc { header, data }) if host == self.task.destination.host => {
                self.serve(header, data, network);
            }
            (None, _) => {}
        }
    }

    fn take_answer(&mut self, rank: usize, mail: &Mail<'_>, network: &Network) -> Option<()> {
        let flights = &mut self.sources[rank].flights;
        let (Mail::Sinc { header: Header { seq, .. }, .. } | Mail::Receipt { seq, .. }) = *mail;
        let signal = flights.get(&seq).filter(|flight| flight.tries > 0)?.signal;
        let is_answered = match *mail {
            Mail::Receipt { .. } => signal.is_none(),
            Mail::Sinc { header, .. } if !header.done || header.source != source_id(rank) => false,
            Mail::Sinc { header, .. } if signal.is_some() => signal == Some(header.op),
            Mail::Sinc { header, data, .. } => {
                self.task.loopback
                    && Some(header.op) == code(self.task.operation, network)
                    && self.application.take_answer(rank, seq, data, &mut self.score)
            }
        };
        if is_answered {
            flights.remove(&seq);
            self.advance(rank, network.now());
        }
        Some(())
    }

    fn serve(&mut self, came: &Header, data: &[u8], network: &mut Network) {
        let is = |operator| signal(operator, network) == Some(came.op);
        let replies = if Some(came.op) == code(self.task.operation, network) {
            self.application.serve(came, data, &mut self.score)
        } else if !came.done && (is(Operator::Start) || is(Operator::End)) {
            let rank = rank_of(came.source, self.sources.len());
            rank.map(|rank| Reply::Answer(rank, Vec::new())).into_iter().collect()
        } else {
            return;
        };
        let (task, &Header { seq, op, .. }) = (&self.task, came);
        let to =
            |rank: usize| Route { from: &task.destination, to: &task.sources[rank], via: None };
        for reply in replies {
            match reply {
                Reply::Answer(rank, data) => {
                    let header =
                        Header { seq, op, done: true, loopback: true, ..self.header(rank) };
                    to(rank).send_sinc(header, &data, network);
                }
                Reply::Receipt(rank) => to(rank).send_receipt(self.group, seq, network),
                Reply::Stray => self.has_stray = true,
            }
        }
    }
}

impl Source {
    fn signal(&mut self, seq: u32, signal: Option<u16>, now: Nanos) {
        self.flights.extend(signal.map(|_| (seq, Flight { signal, due: now, tries: 0 })));
    }
}

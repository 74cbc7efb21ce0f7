//! Runs one entry of traffic: it starts each flow when what it depends on has arrived.

mod pattern;

pub(crate) use pattern::Pattern;

use crate::driver::Driver;
use crate::network::Network;
use crate::{Job, Summary, Transfers};
use foldhash::HashMap;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_model::fabric::{Flow, HostEvent};
use sinckit_wire::{BitRate, Graph, Nanos, Setup};
use std::net::IpAddr;

#[derive(Clone, Debug)]
pub(crate) struct Work {
    pub name: String,
    pub kind: &'static str,
    /// In the scenario's list.
    pub index: usize,
    pub pattern: Pattern,
    /// Of a flow; in a ring, of the whole buffer.
    pub bytes: u64,
    pub start: Nanos,
    /// Each sender begins a round up to this much late.
    pub spread: Nanos,
    pub rounds: u32,
    /// Between the last delivery of a round and the start of the next.
    pub gap: Nanos,
    pub rate: Option<BitRate>,
    pub source_port: Option<u16>,
}

impl Work {
    fn flows_a_round(&self) -> u64 {
        self.pattern.senders() as u64 * self.pattern.steps() as u64
    }

    pub fn flows(&self) -> u64 {
        self.flows_a_round().saturating_mul(self.rounds.into())
    }

    fn flow_bytes(&self) -> u64 {
        match &self.pattern {
            Pattern::Ring { hosts } => self.bytes.div_ceil(hosts.len() as u64),
            _ => self.bytes,
        }
    }
}

/// The first address of `to` that `from` can send to.
pub(crate) fn address(graph: &Graph, from: usize, to: usize) -> Option<IpAddr> {
    let has = |to: &IpAddr| graph.addresses(from).iter().any(|own| own.is_ipv4() == to.is_ipv4());
    graph.addresses(to).iter().copied().find(has)
}

/// A sender's part in the present round.
struct Rank {
    host: usize,
    first_receiver: usize,
    begins: Nanos,
    started: usize,
    acknowledged: usize,
    /// From the rank before it.
    received: usize,
}

struct Open {
    rank: usize,
    receiver: usize,
    round: u32,
    start: Nanos,
    is_delivered: bool,
}

pub(crate) struct Traffic {
    work: Work,
    random: ChaCha8Rng,
    round: u32,
    ranks: Vec<Rank>,
    undelivered: u64,
    last_delivery: Nanos,
    open: HashMap<u32, Open>,
    job: Job,
    transfers: Transfers,
}

impl Traffic {
    pub fn new(work: &Work, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(work.index as u64);
        Self {
            job: Job::new(&work.name, work.kind, work.start),
            transfers: Transfers::of(work.flows()),
            work: work.clone(),
            random,
            round: 0,
            ranks: Vec::new(),
            undelivered: 0,
            last_delivery: 0,
            open: HashMap::default(),
        }
    }

    /// Starts the flows of a rank that wait for nothing.
    fn advance(&mut self, network: &mut Network, index: usize) {
        let (work, count) = (&self.work, self.ranks.len());
        loop {
            let rank = &self.ranks[index];
            let lacks_chunk =
                matches!(work.pattern, Pattern::Ring { .. }) && rank.received < rank.started;
            let is_busy = rank.started - rank.acknowledged >= work.pattern.parallel();
            if lacks_chunk || is_busy || rank.started == work.pattern.steps() {
                return;
            }
            let receiver = match work.pattern {
                Pattern::AllToAll { .. } => self.ranks[(index + 1 + rank.started) % count].host,
                _ => rank.first_receiver,
            };
            // Such a flow stays undelivered, which the summary shows.
            let Some(to) = address(network.graph(), rank.host, receiver) else { return };
            let start = rank.begins.max(network.now());
            let id = network.add_flow(rank.host, |id| {
                let mut flow = Flow::new(id, to, work.flow_bytes(), start);
                (flow.rate, flow.source_port) = (work.rate, work.source_port);
                flow
            });
            let open =
                Open { rank: index, receiver, round: self.round, start, is_delivered: false };
            self.open.insert(id, open);
            self.ranks[index].started += 1;
        }
    }

    fn delivered(&mut self, network: &mut Network, sender: usize) {
        let next = (sender + 1) % self.ranks.len();
        self.ranks[next].received += 1;
        self.advance(network, next);
        self.undelivered -= 1;
        self.last_delivery = self.last_delivery.max(network.now());
        if self.undelivered == 0 && self.round < self.work.rounds {
            network.wake_at(self.last_delivery + self.work.gap.max(network.lookahead()));
        } else if self.undelivered == 0 {
            self.job.end = Some(self.last_delivery);
        }
    }
}

impl Driver for Traffic {
    fn is_local(&self) -> bool {
        true
    }

    fn start(&mut self, network: &mut Network) {
        self.job.start = network.now() + self.work.start;
        network.wake_at(self.job.start);
    }

    /// Begins a round.
    fn wake(&mut self, network: &mut Network) {
        self.round += 1;
        self.undelivered = self.work.flows_a_round();
        let pairs = self.work.pattern.pairs(&mut self.random);
        let rank = |(host, first_receiver)| {
            let late = pattern::below(self.work.spread as u64, &mut self.random) as Nanos;
            let begins = network.now() + late;
            Rank { host, first_receiver, begins, started: 0, acknowledged: 0, received: 0 }
        };
        self.ranks = pairs.into_iter().map(rank).collect();
        (0..self.ranks.len()).for_each(|rank| self.advance(network, rank));
    }

    fn host_event(&mut self, network: &mut Network, host: usize, event: &HostEvent) {
        match *event {
            HostEvent::Delivered { id, time, packets, reordered, .. } => {
                let Some(open) = self.open.get_mut(&id).filter(|open| !open.is_delivered) else {
                    return;
                };
                open.is_delivered = true;
                self.job.bytes += self.work.flow_bytes();
                self.transfers.add_delivery(time - open.start, packets, reordered);
                let sender = open.rank;
                self.delivered(network, sender);
            }
            HostEvent::Acknowledged { id, retransmitted, cnps, .. } => {
                self.transfers.retransmitted += retransmitted;
                self.transfers.cnps += cnps;
                let Some(open) = self.open.remove(&id) else { return };
                // A repeat may still be on its way, and has to be known as one.
                if retransmitted == 0 {
                    network.forget_flow(host, open.receiver, id);
                }
                if open.round == self.round {
                    self.ranks[open.rank].acknowledged += 1;
                    self.advance(network, open.rank);
                }
            }
            HostEvent::GaveUp { .. } => self.transfers.given_up += 1,
            _ => {}
        }
    }

    fn finish(self: Box<Self>, _setup: &mut Setup, summary: &mut Summary) {
        summary.jobs.push(Job { transfers: Some(self.transfers), ..self.job });
    }
}

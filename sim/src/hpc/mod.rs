//! The closed loop: INT reports reach a controller, and a master places and moves jobs by its costs.

mod collector;
mod plan;

pub use plan::{HpcSummary, Placement};
pub(crate) use plan::{Plan, Stream};

use crate::driver::Driver;
use crate::network::Network;
use crate::{Job, Summary, Transfers, traffic};
use collector::{Collector, Desk};
use foldhash::HashMap;
use sinckit_latency::Master;
use sinckit_model::fabric::{Flow, HostEvent};
use sinckit_wire::units::Span;
use sinckit_wire::{Nanos, Setup};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// A job: its stream, and its number there.
type Key = (usize, u32);

/// A job that has messages left.
struct Running {
    node: usize,
    /// Until then it is on its way to that node.
    resumes: Nanos,
}

/// What has come of one stream.
struct Tally {
    job: Job,
    transfers: Transfers,
    placed: Vec<String>,
    moves: u64,
}

pub(crate) struct Hpc {
    plan: Plan,
    desk: Rc<RefCell<Desk>>,
    master: Master,
    /// Each job's next message, with its number. The times do not depend on the placement.
    agenda: BinaryHeap<Reverse<(Nanos, Key, u32)>>,
    running: HashMap<Key, Running>,
    /// By flow: the stream, and when the message was due.
    open: HashMap<u32, (usize, Nanos)>,
    tallies: Vec<Tally>,
    notifications: u64,
}

fn name((stream, number): Key) -> String {
    format!("{stream}.{number}")
}

fn key(name: &str) -> Option<Key> {
    let (stream, number) = name.split_once('.')?;
    Some((stream.parse().ok()?, number.parse().ok()?))
}

impl Hpc {
    pub fn new(plan: &Plan) -> Self {
        let tally = |stream: &Stream| Tally {
            job: Job::new(&stream.name, "hpc", 0),
            transfers: Transfers::of(stream.flows()),
            placed: Vec::new(),
            moves: 0,
        };
        Self {
            desk: Rc::new(RefCell::new(Desk::new(&plan.cluster))),
            master: Master::new(&plan.cluster),
            agenda: BinaryHeap::new(),
            running: HashMap::default(),
            open: HashMap::default(),
            tallies: plan.streams.iter().map(tally).collect(),
            notifications: 0,
            plan: plan.clone(),
        }
    }

    fn schedule(&mut self, network: &mut Network, time: Nanos, job: Key, message: u32) {
        self.agenda.push(Reverse((time, job, message)));
        network.wake_at(time);
    }

    fn heed_notifications(&mut self, network: &Network) {
        let mut desk = self.desk.borrow_mut();
        desk.advance(network.now());
        let notifications = std::mem::take(&mut desk.notifications);
        if notifications.is_empty() {
            return;
        }
        let costs = desk.controller.costs();
        self.notifications += notifications.len() as u64;
        for moved in notifications.iter().flat_map(|one| self.master.notified(one, &costs)) {
            if let (Some(job), Some(node)) = (key(&moved.job), network.graph().index(&moved.to)) {
                self.tallies[job.0].moves += 1;
                self.running
                    .insert(job, Running { node, resumes: network.now() + self.plan.pause });
            }
        }
    }

    fn place(&mut self, network: &mut Network, job @ (stream, number): Key) {
        let Stream { count, every, .. } = self.plan.streams[stream];
        if number + 1 < count {
            self.schedule(network, network.now() + every.0, (stream, number + 1), 0);
        }
        let costs = self.desk.borrow().controller.costs();
        let node = self.master.place(&name(job), stream as u32 + 1, &costs);
        let node = node.expect("a scenario's jobs fit its slots");
        let index = network.graph().index(&node).expect("a scenario's names are checked");
        self.running.insert(job, Running { node: index, resumes: 0 });
        self.tallies[stream].placed.push(node);
    }

    fn send(&mut self, network: &mut Network, job @ (stream, number): Key, message: u32) {
        let (Stream { bytes, gap, messages, .. }, now) =
            (&self.plan.streams[stream], network.now());
        let Running { node, resumes } = self.running[&job];
        let peer = self.plan.peers[number as usize % self.plan.peers.len()];
        // Without an address the message stays undelivered, which the summary shows.
        if let Some(to) = traffic::address(network.graph(), peer, node) {
            let id = network.add_flow(peer, |id| Flow::new(id, to, bytes.0, now.max(resumes)));
            self.open.insert(id, (stream, now));
        }
        if message + 1 < *messages {
            self.schedule(network, now + gap.0, job, message + 1);
        } else {
            self.running.remove(&job);
            self.master.finish(&name(job));
        }
    }
}

impl Driver for Hpc {
    fn start(&mut self, network: &mut Network) {
        let collector = Collector::new(self.desk.clone(), network.profile(), network.alarm());
        network.host(self.plan.collector).set_application(Box::new(collector));
        for stream in 0..self.tallies.len() {
            let start = network.now() + self.plan.streams[stream].start.0;
            self.tallies[stream].job.start = start;
            self.schedule(network, start, (stream, 0), 0);
        }
    }

    fn wake(&mut self, network: &mut Network) {
        self.heed_notifications(network);
        while let Some(&Reverse((time, job, message))) = self.agenda.peek()
            && time <= network.now()
        {
            self.agenda.pop();
            if message == 0 {
                self.place(network, job);
            }
            self.send(network, job, message);
        }
    }

    fn host_event(&mut self, _network: &mut Network, _host: usize, event: &HostEvent) {
        match *event {
            HostEvent::Delivered { id, time, bytes, packets, reordered, .. } => {
                let Some((stream, due)) = self.open.remove(&id) else { return };
                let Tally { job, transfers, .. } = &mut self.tallies[stream];
                transfers.add_delivery(time - due, packets, reordered);
                job.bytes += bytes;
                job.end = (transfers.delivered == transfers.flows).then_some(time);
            }
            HostEvent::GaveUp { id, .. } => {
                if let Some(&(stream, _)) = self.open.get(&id) {
                    self.tallies[stream].transfers.given_up += 1;
                }
            }
            _ => {}
        }
    }

    fn finish(self: Box<Self>, _setup: &mut Setup, summary: &mut Summary) {
        let (reports, notifications) = (self.desk.borrow().reports, self.notifications);
        let mut hpc = HpcSummary::new(self.plan.placement, reports, notifications);
        if reports == 0 {
            summary
                .notes
                .push("no INT report reached the controller, so all costs were equal".into());
        }
        for Tally { mut job, transfers, placed, moves } in self.tallies {
            let mut closed = transfers.clone();
            closed.close();
            let times = closed.completion.map(|times| [times.median, times.p99].map(Span));
            let times = times.map(|[median, p99]| format!("; messages took {median}, p99 {p99}"));
            job.notes.push(format!(
                "{} placed, {moves} moved{}",
                placed.len(),
                times.unwrap_or_default()
            ));
            summary.jobs.push(Job { transfers: Some(transfers), ..job });
            hpc.placed.push(placed);
            hpc.moves.push(moves);
        }
        summary.hpc = Some(hpc);
    }
}

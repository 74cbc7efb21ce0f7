//! The links, and the frames on their way.

use super::agenda::Agenda;
use super::taps::{Tap, Taps};
use sinckit_model::fabric::Packed;
use sinckit_wire::{BitRate, Direction, Frame, Graph, Nanos, Port, Topology};
use std::collections::BTreeMap;
use std::ops::Range;

/// A frame is looked at in each turn of its receiver, if it arrives within so many.
const NEAR_TURNS: Nanos = 8;

/// One direction of a link.
struct Lane {
    to: u32,
    port: Port,
    rate: BitRate,
    delay: Nanos,
    /// Few lanes have one, and the others stay small.
    story: Option<Box<Story>>,
}

struct Story {
    outages: Vec<Range<Nanos>>,
    tap: Option<Tap>,
}

/// What is on its way to a node, with the time and the port of its arrival.
#[derive(Clone, Default)]
struct Inbox {
    /// In no order, but in one piece of memory.
    near: Vec<(Nanos, Port, Packed)>,
    far: BTreeMap<(Nanos, Port), Packed>,
    first_arrival: Option<Nanos>,
}

/// Frames that have been taken off their links, for one node.
#[derive(Default)]
pub(super) struct Arrivals {
    /// By time and port, with the place in `frames`.
    order: Vec<(Nanos, Port, u32)>,
    frames: Vec<(Nanos, Port, Packed)>,
}

impl Arrivals {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Nanos, Port, &Packed)> {
        self.order.iter().map(|&(time, port, at)| (time, port, &self.frames[at as usize].2))
    }
}

pub(super) struct Wires {
    pub agenda: Agenda,
    pub taps: Taps,
    /// How long a node goes on before the next.
    pub turn: Nanos,
    lanes: Vec<Lane>,
    /// That of each node's port 0.
    first_lanes: Vec<usize>,
    inboxes: Vec<Inbox>,
    pub bytes_held: usize,
    pub hops: u64,
    pub lost: u64,
}

impl Wires {
    /// `recorded` has the links in the order of their interfaces, which is a rising one.
    pub fn new(topology: &Topology, graph: &Graph, recorded: &[usize]) -> Self {
        let (mut lanes, mut first_lanes) = (Vec::new(), Vec::new());
        for node in 0..graph.len() {
            first_lanes.push(lanes.len());
            lanes.extend(graph.ports(node).iter().map(|far| {
                let link = &topology.links[far.link];
                let direction =
                    if link.ends[0] == graph.name(node) { Direction::Out } else { Direction::In };
                let outages = link.down.iter().map(|outage| {
                    let end = outage.until.map_or(Nanos::MAX, |until| topology.epoch + until.0);
                    topology.epoch + outage.from.0..end
                });
                let tap = recorded.binary_search(&far.link).ok().map(|at| (at as Port, direction));
                Lane {
                    to: far.node as u32,
                    port: far.port,
                    rate: link.rate.expect("a scenario gives each link a rate"),
                    delay: link.delay.unwrap_or_default().0,
                    story: (tap.is_some() || !link.down.is_empty())
                        .then(|| Box::new(Story { outages: outages.collect(), tap })),
                }
            }));
        }
        Self {
            agenda: Agenda::new(graph.len()),
            taps: Taps::default(),
            turn: 1,
            lanes,
            first_lanes,
            inboxes: vec![Inbox::default(); graph.len()],
            bytes_held: 0,
            hops: 0,
            lost: 0,
        }
    }

    /// The least time in which a frame gets from one node to another.
    pub fn quickest_hop(&self) -> Option<Nanos> {
        self.lanes.iter().map(|lane| lane.delay + lane.rate.time_for(0)).min()
    }

    #[inline]
    pub fn first_arrival(&self, node: usize) -> Nanos {
        self.inboxes[node].first_arrival.unwrap_or(Nanos::MAX)
    }

    /// Takes a frame whose first bit leaves `node` at the frame's time.
    #[inline]
    pub fn carry(&mut self, node: usize, frame: &Frame<'_>) {
        let lane = &self.lanes[self.first_lanes[node] + frame.port as usize];
        let arrival = frame.time + lane.rate.time_for(frame.bytes.len()) + lane.delay;
        self.hops += 1;
        if let Some(story) = &lane.story {
            story.tap.into_iter().for_each(|tap| self.taps.hold(tap, frame));
            if story.outages.iter().any(|down| down.start <= arrival && frame.time < down.end) {
                return self.lost += 1;
            }
        }
        let inbox = &mut self.inboxes[lane.to as usize];
        if inbox.first_arrival.is_none_or(|first| arrival < first) {
            inbox.first_arrival = Some(arrival);
            self.agenda.bring_forward(lane.to as usize, arrival);
        }
        match arrival - frame.time <= NEAR_TURNS * self.turn {
            true => inbox.near.push((arrival, lane.port, Packed::new(frame.bytes))),
            false => drop(inbox.far.insert((arrival, lane.port), Packed::new(frame.bytes))),
        }
        self.bytes_held += frame.bytes.len();
    }

    /// Replaces `arrivals` by the frames that reach `node` before `end`.
    #[inline]
    pub fn gather(&mut self, node: usize, end: Nanos, arrivals: &mut Arrivals) {
        let Arrivals { order, frames } = arrivals;
        order.clear();
        frames.clear();
        if self.first_arrival(node) >= end {
            return;
        }
        let Inbox { near, far, first_arrival } = &mut self.inboxes[node];
        frames.extend(near.extract_if(.., |frame| frame.0 < end));
        while let Some(first) = far.first_entry().filter(|first| first.key().0 < end) {
            let ((time, port), frame) = first.remove_entry();
            frames.push((time, port, frame));
        }
        let first_far = far.first_key_value().map(|(key, _)| key.0);
        *first_arrival = near.iter().map(|frame| frame.0).chain(first_far).min();
        order.extend(frames.iter().zip(0..).map(|(frame, at)| (frame.0, frame.1, at)));
        order.sort_unstable();
    }
}

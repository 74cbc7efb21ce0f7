//! The links, and the frames on their way.

use super::agenda::Agenda;
use super::taps::{Tap, Taps};
use sinckit_model::fabric::Packed;
use sinckit_wire::cache::prefetch;
use sinckit_wire::{BitRate, Direction, Frame, Graph, Nanos, Port, Topology};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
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

/// A frame on its way, with the time and the port of its arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub time: Nanos,
    pub port: Port,
    slot: u32,
}

#[derive(Clone)]
#[repr(align(64))]
struct Inbox {
    first_arrival: Nanos,
    /// In no order.
    near: Vec<Ticket>,
    far: BinaryHeap<Reverse<Ticket>>,
}

/// The frames that reach a node in its turn, by time and then by port.
#[derive(Default)]
pub(super) struct Arrivals {
    first: Nanos,
    /// Each ticket as one number, which sorts quickly: 14 bits of time since the first, 18 of port.
    order: Vec<u64>,
}

impl Arrivals {
    #[inline]
    fn push(&mut self, Ticket { time, port, slot }: Ticket) {
        self.order
            .push(((time - self.first) as u64) << 50 | u64::from(port) << 32 | u64::from(slot));
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Ticket> {
        self.order.iter().map(|&key| Ticket {
            time: self.first + (key >> 50) as Nanos,
            port: (key >> 32) as Port % (1 << 18),
            slot: key as u32,
        })
    }
}

/// Two whole lines of the processor's cache, with `len` in the second.
#[derive(Default)]
#[repr(C, align(128))]
struct Slot {
    frame: Option<Packed>,
    len: usize,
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
    slots: Vec<Slot>,
    /// The slot that was emptied last is filled first, while it is cached.
    free: Vec<u32>,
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
            inboxes: vec![
                Inbox {
                    first_arrival: Nanos::MAX,
                    near: Vec::new(),
                    far: BinaryHeap::new()
                };
                graph.len()
            ],
            slots: Vec::new(),
            free: Vec::new(),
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
        self.inboxes[node].first_arrival
    }

    /// Takes a frame whose first bit leaves `node` at the frame's time.
    #[inline]
    pub fn carry(&mut self, node: usize, frame: &Frame<'_>) {
        let lane = &self.lanes[self.first_lanes[node] + frame.port as usize];
        let len = frame.wire_len as usize;
        let arrival = frame.time + lane.rate.time_for(len) + lane.delay;
        self.hops += 1;
        if let Some(story) = &lane.story {
            story.tap.into_iter().for_each(|tap| self.taps.hold(tap, frame));
            if story.outages.iter().any(|down| down.start <= arrival && frame.time < down.end) {
                return self.lost += 1;
            }
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Slot { frame: Some(Packed::of(frame)), len };
        self.bytes_held += len;
        let inbox = &mut self.inboxes[lane.to as usize];
        let ticket = Ticket { time: arrival, port: lane.port, slot };
        match arrival - frame.time <= NEAR_TURNS * self.turn {
            true => inbox.near.push(ticket),
            false => inbox.far.push(Reverse(ticket)),
        }
        if arrival < inbox.first_arrival {
            inbox.first_arrival = arrival;
            self.agenda.bring_forward(lane.to as usize, arrival);
        }
    }

    /// Replaces `arrivals` by the frames that reach `node` before `end`. Each is then to [`Self::land`].
    #[inline]
    pub fn gather(&mut self, node: usize, end: Nanos, arrivals: &mut Arrivals) {
        let Inbox { near, far, first_arrival } = &mut self.inboxes[node];
        arrivals.order.clear();
        arrivals.first = *first_arrival;
        if *first_arrival >= end {
            return;
        }
        while far.peek().is_some_and(|first| first.0.time < end) {
            near.extend(far.pop().map(|first| first.0));
        }
        *first_arrival = far.peek().map_or(Nanos::MAX, |first| first.0.time);
        near.retain(|&ticket| {
            match ticket.time < end {
                true => arrivals.push(ticket),
                false => *first_arrival = ticket.time.min(*first_arrival),
            }
            ticket.time >= end
        });
        arrivals.iter().for_each(|ticket| prefetch(&self.slots[ticket.slot as usize]));
        arrivals.order.sort_unstable();
    }

    /// Brings what a node needs to send on its ports into the processor's cache, all at once.
    #[inline]
    pub fn prefetch(&self, node: usize, ports: usize) {
        for lane in &self.lanes[self.first_lanes[node]..][..ports] {
            prefetch(self.inboxes[lane.to as usize].near.as_ptr_range().end);
        }
    }

    #[inline]
    pub fn land(&mut self, ticket: Ticket) -> Packed {
        self.free.push(ticket.slot);
        let slot = &mut self.slots[ticket.slot as usize];
        self.bytes_held -= slot.len;
        slot.frame.take().expect("a ticket is used once")
    }
}

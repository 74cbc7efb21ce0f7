//! The links: frames on their way, and the taps that record them.

use super::Event;
use super::calendar::Calendar;
use sinckit_wire::{BitRate, Direction, Frame, Graph, Nanos, Port, Topology};
use std::ops::{ControlFlow, Range};

/// One direction of a link.
struct Lane {
    to: u32,
    port: Port,
    rate: BitRate,
    delay: Nanos,
    /// The last frame's length and how long it took, which saves most divisions.
    last: (usize, Nanos),
    outages: Box<[Range<Nanos>]>,
    tap: Option<(Port, Direction)>,
}

pub(super) struct Wires {
    pub calendar: Calendar<Event>,
    lanes: Vec<Lane>,
    /// That of each node's port 0.
    first_lanes: Vec<usize>,
    buffers: Vec<Vec<u8>>,
    /// The last one freed is used first, while it is still in the cache.
    spare: Vec<u32>,
    /// What passed a tap during this event.
    tapped: Vec<(u32, Port, Direction)>,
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
                Lane {
                    to: far.node as u32,
                    port: far.port,
                    rate: link.rate.expect("a scenario gives each link a rate"),
                    delay: link.delay.unwrap_or_default().0,
                    last: (usize::MAX, 0),
                    outages: outages.collect(),
                    tap: recorded.binary_search(&far.link).ok().map(|at| (at as Port, direction)),
                }
            }));
        }
        Self {
            calendar: Calendar::new(topology.epoch),
            lanes,
            first_lanes,
            buffers: Vec::new(),
            spare: Vec::new(),
            tapped: Vec::new(),
            bytes_held: 0,
            hops: 0,
            lost: 0,
        }
    }

    /// Takes a frame whose first bit leaves `node` now.
    #[inline]
    pub fn carry(&mut self, node: usize, frame: &Frame<'_>) {
        let now = self.calendar.now();
        debug_assert_eq!(frame.time, now, "a node sends neither ahead of time nor behind it");
        let buffer = self.spare.pop().unwrap_or_else(|| {
            self.buffers.push(Vec::new());
            self.buffers.len() as u32 - 1
        });
        let len = frame.bytes.len();
        let bytes = &mut self.buffers[buffer as usize];
        bytes.clear();
        bytes.extend_from_slice(frame.bytes);
        self.bytes_held += len;
        self.hops += 1;

        let lane = &mut self.lanes[self.first_lanes[node] + frame.port as usize];
        if lane.last.0 != len {
            lane.last = (len, lane.rate.time_for(len));
        }
        let arrival = now + lane.last.1 + lane.delay;
        if let Some((interface, direction)) = lane.tap {
            self.tapped.push((buffer, interface, direction));
        }
        let is_lost = lane.outages.iter().any(|down| down.start <= arrival && now < down.end);
        self.lost += u64::from(is_lost);
        let event = match is_lost {
            true => Event::Loss { buffer },
            false => Event::Arrival { node: lane.to, port: lane.port, buffer },
        };
        self.calendar.push(arrival, event);
    }

    /// Lends a frame's bytes until they are freed.
    #[inline]
    pub fn take(&mut self, buffer: u32) -> Vec<u8> {
        std::mem::take(&mut self.buffers[buffer as usize])
    }

    #[inline]
    pub fn free(&mut self, buffer: u32, bytes: Vec<u8>) {
        self.bytes_held -= bytes.len();
        self.buffers[buffer as usize] = bytes;
        self.spare.push(buffer);
    }

    /// Hands over what the taps saw. It is due before the next event, which may free those frames.
    #[inline]
    pub fn drain_taps(
        &mut self,
        snap: usize,
        record: &mut dyn FnMut(&Frame<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (buffer, port, direction) in self.tapped.drain(..) {
            let whole = Frame::ethernet(self.calendar.now(), &self.buffers[buffer as usize]);
            let bytes = &whole.bytes[..whole.bytes.len().min(snap)];
            record(&Frame { bytes, port, direction, ..whole })?;
        }
        ControlFlow::Continue(())
    }
}

//! Joins the reports that each node sends of one packet, as in INT-MX and INT-XD, into its path.

use crate::{FlowKey, Sighting};
use foldhash::HashMap;
use sinckit_latency::Hop;
use sinckit_wire::Nanos;
use sinckit_wire::units::MILLISECOND;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// How long after a packet's first report its others are waited for.
const WAIT: Nanos = 5 * MILLISECOND;
const MOST_HOPS: usize = 32;

#[derive(Debug)]
pub(super) struct Journey {
    /// Stands for the packet.
    mark: u64,
    pub flow: FlowKey,
    pub at: Sighting,
    /// In its flow.
    pub position: Option<u32>,
    /// With the TTL that each saw, in the order of the path.
    pub hops: SmallVec<[(u8, Hop); 3]>,
    pub is_dropped: bool,
}

#[derive(Debug, Default)]
pub(super) struct Postcards {
    journeys: VecDeque<Journey>,
    /// Counts every journey that was ever begun.
    index: HashMap<u64, u32>,
    ended: u32,
}

impl Postcards {
    pub fn add(
        &mut self,
        mark: u64,
        flow: FlowKey,
        (ttl, hop): (u8, Hop),
        is_dropped: bool,
        (at, position): (Sighting, Option<u32>),
    ) {
        let known = self.index.get(&mark).map(|number| number.wrapping_sub(self.ended) as usize);
        // A node that reports again has seen another packet that looks the same.
        let fits = |journey: &&mut Journey| {
            journey.hops.len() < MOST_HOPS && journey.hops.iter().all(|it| it.1.node != hop.node)
        };
        if let Some(journey) = known.and_then(|place| self.journeys.get_mut(place)).filter(fits) {
            let place = journey.hops.partition_point(|it| it.0 >= ttl);
            journey.hops.insert(place, (ttl, hop));
            journey.is_dropped |= is_dropped;
            return;
        }
        self.index.insert(mark, self.ended.wrapping_add(self.journeys.len() as u32));
        let hops = [(ttl, hop)].into_iter().collect();
        self.journeys.push_back(Journey { mark, flow, at, position, hops, is_dropped });
    }

    /// The oldest, if its time is up or more than `most` wait.
    #[inline]
    pub fn take(&mut self, now: Nanos, most: usize) -> Option<Journey> {
        let is_due = (now - self.journeys.front()?.at.time).abs() > WAIT;
        let journey =
            (is_due || self.journeys.len() > most).then(|| self.journeys.pop_front())??;
        if self.index.get(&journey.mark) == Some(&self.ended) {
            self.index.remove(&journey.mark);
        }
        self.ended = self.ended.wrapping_add(1);
        Some(journey)
    }
}

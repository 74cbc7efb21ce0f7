//! What nodes and links offer, and how much of it is reserved.

use crate::summary::Slots;
use sinckit_ops::Operator;
use sinckit_wire::{Nanos, Topology};
use std::collections::BTreeMap;
use std::ops::Range;

/// What a switch tells the controller that it can do.
#[derive(Clone, Debug)]
pub(crate) struct Advertisement {
    /// Without a list, all.
    pub operators: Option<Vec<Operator>>,
    pub slots: u32,
    /// In a contribution.
    pub elements: usize,
    /// Of a batch.
    pub children: usize,
    /// When it computes nothing, though it forwards.
    pub outages: Vec<Range<Nanos>>,
}

impl Advertisement {
    /// Whether it was out at any moment from `from` to `to`.
    pub fn was_down(&self, from: Nanos, to: Nanos) -> bool {
        self.outages.iter().any(|outage| outage.start <= to && from < outage.end)
    }
}

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Lane {
    pub link: usize,
    pub from: usize,
    pub to: usize,
}

impl Lane {
    pub fn reversed(self) -> Self {
        Self { link: self.link, from: self.to, to: self.from }
    }
}

/// What one tree holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Claim {
    pub slots: BTreeMap<usize, u32>,
    /// In bits a second.
    pub bandwidth: BTreeMap<Lane, u64>,
}

pub(super) struct Resources {
    pub nodes: BTreeMap<usize, Advertisement>,
    /// By link.
    rates: Vec<u64>,
    /// Of the nodes that have been used.
    pub slots: BTreeMap<usize, Slots>,
    bandwidth: BTreeMap<Lane, u64>,
}

impl Resources {
    pub fn new(nodes: BTreeMap<usize, Advertisement>, topology: &Topology) -> Self {
        let rates = topology.links.iter().map(|link| link.rate.map_or(0, |rate| rate.0)).collect();
        Self { nodes, rates, slots: BTreeMap::new(), bandwidth: BTreeMap::new() }
    }

    pub fn free_slots(&self, node: usize) -> u32 {
        self.nodes[&node].slots - self.slots.get(&node).map_or(0, |slots| slots.reserved)
    }

    pub fn free_bandwidth(&self, lane: Lane) -> u64 {
        self.rates[lane.link] - self.bandwidth.get(&lane).unwrap_or(&0)
    }

    /// Over all links, both ways.
    pub fn reserved_bandwidth(&self) -> u64 {
        self.bandwidth.values().fold(0, |sum, &bits| sum.saturating_add(bits))
    }

    /// The planner has seen that it is free.
    pub fn reserve(&mut self, claim: &Claim) {
        for (node, count) in &claim.slots {
            let slots = self.slots.entry(*node).or_default();
            slots.advertised = self.nodes[node].slots;
            slots.reserved += count;
            slots.most_reserved = slots.most_reserved.max(slots.reserved);
        }
        for (&lane, bits) in &claim.bandwidth {
            *self.bandwidth.entry(lane).or_default() += bits;
        }
    }

    pub fn release(&mut self, claim: &Claim) {
        for (&node, count) in &claim.slots {
            self.slots.entry(node).or_default().reserved -= count;
        }
        for (&lane, bits) in &claim.bandwidth {
            *self.bandwidth.entry(lane).or_default() -= bits;
        }
    }

    /// When a node next withdraws its advertisement or renews it.
    pub fn next_change(&self, now: Nanos) -> Option<Nanos> {
        let outages = self.nodes.values().flat_map(|node| &node.outages);
        let times = outages.flat_map(|outage| [outage.start, outage.end]);
        times.filter(|&time| now < time && time < Nanos::MAX).min()
    }
}

//! The state, and what feeds it.

use crate::{Event, Selector, Snapshot};
use sinckit_verify::{Finding, Report};
use sinckit_wire::{Frame, FrameBuf, Nanos, Port, Profile, Setup};
use std::net::SocketAddr;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The most groups, sources, registers, flows, ports, links and paths that are kept, each.
    pub capacity: usize,
    /// The most rows of a table in a snapshot.
    pub rows: usize,
    /// Bytes of recent frames to keep for [`Monitor::frames`].
    pub ring: usize,
    /// Whether [`Monitor::events`] will be asked.
    pub events: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { capacity: 1 << 16, rows: 256, ring: 0, events: false }
    }
}

#[derive(Debug)]
pub struct Monitor(());

#[allow(unused_variables)]
impl Monitor {
    pub fn new(profile: &Profile, setup: &Setup, config: Config) -> Self { Self(()) }
    pub fn describe(&mut self, port: Port, name: &str) {}
    pub fn frame(&mut self, frame: &Frame<'_>) {}
    pub fn datagram(&mut self, time: Nanos, from: SocketAddr, payload: &[u8]) {}
    pub fn drops(&mut self, count: u64) {}
    pub fn tick(&mut self, time: Nanos) {}
    pub fn finish(&mut self) {}
    pub fn finding(&mut self, finding: Finding) {}
    pub fn verdict(&mut self, report: &Report) {}
    pub fn events(&mut self) -> Vec<Event> { Vec::new() }
    pub fn snapshot(&self) -> Snapshot { Snapshot::default() }
    pub fn frames(&self, selector: &Selector, most: usize) -> Vec<FrameBuf> { Vec::new() }
}

//! What a host is asked to send, and what it tells of that.

use sinckit_wire::{BitRate, Nanos};
use std::net::IpAddr;

/// One RoCEv2 message, on a queue pair of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    /// Unique in a run, and below 16 million.
    pub id: u32,
    pub to: IpAddr,
    pub bytes: u64,
    pub start: Nanos,
    /// By default one from 49152 on, by the id.
    pub source_port: Option<u16>,
    /// The most that it sends at; by default the link's rate.
    pub rate: Option<BitRate>,
}

impl Flow {
    pub fn new(id: u32, to: IpAddr, bytes: u64, start: Nanos) -> Self {
        Self { id, to, bytes, start, source_port: None, rate: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostEvent {
    /// At the receiver. `reordered` counts the packets that came after one that was sent later.
    #[non_exhaustive]
    Delivered { id: u32, time: Nanos, bytes: u64, packets: u64, reordered: u64 },
    /// At the sender. `retransmitted` counts packets.
    #[non_exhaustive]
    Acknowledged { id: u32, time: Nanos, retransmitted: u64, cnps: u64 },
    /// At the sender, after seven retries without progress.
    #[non_exhaustive]
    GaveUp { id: u32, time: Nanos },
}

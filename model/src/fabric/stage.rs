//! Where other functions of a switch attach to the fabric switch.

use sinckit_wire::{Nanos, Port};

const TOWARDS: Port = 1 << 30;

/// The `port` with which an ingress stage sends a frame towards a node, whatever its destination.
pub const fn towards(node: usize) -> Port {
    TOWARDS + node as Port
}

pub(super) fn steered_to(port: Port) -> Option<usize> {
    port.checked_sub(TOWARDS).map(|node| node as usize)
}

/// Sees each frame but PFC as it leaves its queue, with MACs, TTL, ECN and C-tag as they will go.
pub trait EgressStage {
    /// It may change the frame, and its length.
    fn depart(&mut self, hop: &Hop, frame: &mut Vec<u8>, extra: &mut Extra) -> Fate;

    /// It is not told of the switch's own frames, lest a report of a drop cause another.
    fn dropped(&mut self, _hop: &Hop, _frame: &[u8], _reason: DropReason, _extra: &mut Extra) {}
}

/// A frame's way through one switch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hop {
    /// None for a frame of the switch's own.
    pub ingress_port: Option<Port>,
    /// None in a drop before routing.
    pub egress_port: Option<Port>,
    pub ingress_time: Nanos,
    pub egress_time: Nanos,
    /// 0 for data, 1 for control frames.
    pub queue: u8,
    /// The bytes that stay behind in that queue.
    pub queue_depth: u64,
    /// Those in all queues of the switch.
    pub buffer_depth: u64,
    /// Of the egress link, from 0 to 1, averaged over about the time of 100 kB.
    pub utilisation: f32,
    /// The longest IP packet of the egress link.
    pub mtu: u32,
    pub from_host: bool,
    pub to_host: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    Send,
    Consume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DropReason {
    QueueFull,
    NoRoute,
    TtlExpired,
    TooLong,
    LinkDown,
}

/// Takes further Ethernet frames from an egress stage. They pass the stage as the switch's own.
#[derive(Debug, Default)]
pub struct Extra {
    pub(super) routed: Vec<Vec<u8>>,
    pub(super) following: Vec<Vec<u8>>,
}

impl Extra {
    /// It goes where its IP destination lies.
    pub fn route(&mut self, frame: &[u8]) {
        self.routed.push(frame.to_vec());
    }

    /// It leaves next from the same queue. After a drop, it is routed.
    pub fn follow(&mut self, frame: &[u8]) {
        if !frame.is_empty() {
            self.following.push(frame.to_vec());
        }
    }
}

//! An INT node as a bump in the wire: two ports, no queue, and no change of TTL or MAC addresses.

use super::Stage;
use crate::fabric::{Fate, Hop};
use crate::{Node, Sink};
use sinckit_wire::{Frame, LinkType, Nanos, Port};

pub(super) const PORTS: Port = 2;
/// Towards the senders, and towards the receivers and the collector.
const UPSTREAM: Port = 0;
const DOWNSTREAM: Port = 1;
const USUAL_MTU: u32 = 1500;
const MAC_LEN: usize = 6;

pub(super) struct Inline {
    stage: Stage,
    mtu: u32,
    bytes: Vec<u8>,
}

impl Inline {
    pub fn new(stage: Stage, mtu: Option<u32>) -> Self {
        Self { stage, mtu: mtu.unwrap_or(USUAL_MTU), bytes: Vec::new() }
    }
}

impl Node for Inline {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        let goes_down = frame.port == UPSTREAM;
        let port = if goes_down { DOWNSTREAM } else { UPSTREAM };
        let macs = frame.bytes.get(..2 * MAC_LEN).filter(|_| frame.link == LinkType::ETHERNET);
        let Some((dst_mac, src_mac)) = macs.map(|macs| macs.split_at(MAC_LEN)) else {
            return sink(&Frame { port, ..*frame });
        };
        let hop = Hop {
            ingress_port: Some(frame.port),
            egress_port: Some(port),
            ingress_time: frame.time,
            egress_time: frame.time,
            mtu: self.mtu,
            ..Hop::default()
        };
        let mut duty = self.stage.duty(&hop);
        // No sink lies the other way.
        duty.source &= goes_down;
        let missing = (frame.wire_len as usize).saturating_sub(frame.bytes.len());
        self.stage.missing = missing;
        frame.bytes.clone_into(&mut self.bytes);
        let is_sent = self.stage.pass(&hop, duty, &mut self.bytes) == Fate::Send;
        for bytes in is_sent.then_some(&self.bytes).into_iter().chain(&self.stage.following) {
            sink(&Frame { bytes, wire_len: (bytes.len() + missing) as u32, port, ..*frame });
        }
        self.stage.following.clear();
        // A report takes the next hop of the packet's downstream end.
        let next_hop = if goes_down { dst_mac } else { src_mac };
        let own = [&[0x02, 0xFA], &self.stage.id.to_be_bytes()[..]];
        for mut report in self.stage.reports.drain(..) {
            report[..2 * MAC_LEN].copy_from_slice(&[next_hop, own[0], own[1]].concat());
            sink(&Frame { port: DOWNSTREAM, ..frame.with_bytes(&report) });
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        None
    }

    fn expire(&mut self, _now: Nanos, _sink: &mut Sink<'_>) {}
}

//! The datagrams from a node to its collector.

use super::stage::CONTROL_DSCP;
use sinckit_wire::craft::telemetry::Report;
use sinckit_wire::{Endpoints, Envelope, Frame, Mac, Packet, Profile, ReportSetup};
use std::net::IpAddr;

/// The `hw_id` of reports of drops and of queues. They go in the control class, lest they be lost
/// in the queue that they tell of. Since they overtake the others, they are numbered apart.
pub(super) const EVENTS: u8 = 1;
const IP_START: usize = 14;

/// Its frames have no MAC addresses yet.
pub(super) struct Reporter {
    envelope: Envelope,
    /// By `hw_id`.
    sent: [u32; 2],
}

impl Reporter {
    /// `None` without a collector. `own` are the node's addresses.
    pub fn new(setup: &ReportSetup, own: &[IpAddr], profile: &Profile) -> Option<Self> {
        let dst = setup.collector?;
        let src = own.iter().copied().find(|address| address.is_ipv4() == dst.is_ipv4());
        let src = src.or(setup.source).unwrap_or(ReportSetup::default_source(dst));
        let port = profile.int.report_port;
        let endpoints = Endpoints { src, dst, src_port: port, dst_port: port };
        let (src_mac, dst_mac) = (Mac([0; 6]), Mac([0; 6]));
        Some(Self {
            envelope: Envelope { src_mac, dst_mac, vlans: Vec::new(), endpoints },
            sent: [0; 2],
        })
    }

    pub fn next_sequence(&self, hw_id: u8) -> u32 {
        self.sent[usize::from(hw_id)]
    }

    pub fn frame(
        &mut self,
        report: &Report,
        packet: &Packet,
        bytes: &[u8],
        profile: &Profile,
    ) -> Option<Vec<u8>> {
        let mut frame = self.envelope.build(&report.payload(packet, bytes)?).ok()?;
        let sent = &mut self.sent[usize::from(report.hw_id)];
        *sent = sent.wrapping_add(1);
        if report.hw_id == EVENTS {
            let is_ipv4 = self.envelope.endpoints.dst.is_ipv4();
            let class = u16::from(CONTROL_DSCP) << if is_ipv4 { 2 } else { 6 };
            let first = u16::from_be_bytes([frame[IP_START], frame[IP_START + 1]]) | class;
            Packet::walk(&Frame::ethernet(0, &frame), profile).edit(&mut frame, |bytes| {
                bytes[IP_START..][..2].copy_from_slice(&first.to_be_bytes());
            });
        }
        Some(frame)
    }
}

//! The datagrams from a node to its collector.

use sinckit_wire::craft::telemetry::Report;
use sinckit_wire::{Endpoints, Envelope, Mac, Packet, Profile, ReportSetup};
use std::net::IpAddr;

/// Its frames have no MAC addresses yet.
pub(super) struct Reporter {
    envelope: Envelope,
    sent: u32,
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
            sent: 0,
        })
    }

    pub fn next_sequence(&self) -> u32 {
        self.sent
    }

    pub fn frame(&mut self, report: &Report, packet: &Packet, bytes: &[u8]) -> Option<Vec<u8>> {
        let frame = self.envelope.build(&report.payload(packet, bytes)?).ok()?;
        self.sent = self.sent.wrapping_add(1);
        Some(frame)
    }
}

//! The numbers that tell one reporter's datagrams apart.

use super::super::header::{half_word, word};
use super::super::sheet::Sheet;
use crate::Rule;
use crate::fabric::{Crossing, NodeId, PATIENCE};
use crate::recent::Recent;
use sinckit_wire::{Layer, LayerKind, Nanos};
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::net::IpAddr;

/// A number is compared with those of so many datagrams before it.
const WINDOW: usize = 64;
const DONT_FRAGMENT: u8 = 0x40;
/// A longer step is a new start, and no loss.
const LONGEST_STEP: u32 = 1 << 16;

/// Who counts. Version 0.5 has no node ID, so the address stands for it.
type Counter = (Option<NodeId>, Result<u32, IpAddr>, u8, IpAddr);

#[derive(Debug, Default)]
pub(super) struct Series {
    sequences: Recent<Counter, Sequence, 4096>,
    ip_ids: Recent<(IpAddr, IpAddr), Window, 4096>,
    /// The datagrams that the sequence numbers skip, less those that came late.
    pub skipped: i64,
}

/// The latest numbers, each with its datagram's time and fingerprint.
#[derive(Debug, Default)]
struct Window {
    latest: VecDeque<(u32, Nanos, u64)>,
    /// Of all that it ever had. Most numbers are higher still, and need no search.
    highest: u32,
}

#[derive(Debug, Default)]
struct Sequence {
    window: Window,
    /// The highest number, and how many reports its datagram had.
    last: Option<(u32, u32)>,
}

#[derive(PartialEq)]
enum Sighting {
    First,
    New,
    /// The same datagram, at another point or from a mirror.
    Copy,
    Reused,
}

impl Window {
    fn add(&mut self, number: u32, (time, print): (Nanos, u64), lifetime: Nanos) -> Sighting {
        let latest = &mut self.latest;
        let alike = || latest.iter().filter(|it| it.0 == number && time - it.1 <= lifetime);
        let sighting = match () {
            () if latest.is_empty() => Sighting::First,
            () if number > self.highest || alike().next().is_none() => Sighting::New,
            () if alike().any(|it| it.2 == print) => return Sighting::Copy,
            () => Sighting::Reused,
        };
        if latest.len() == WINDOW {
            latest.pop_front();
        }
        latest.push_back((number, time, print));
        self.highest = self.highest.max(number);
        sighting
    }
}

/// The node ID in a datagram's first headers.
pub(super) fn node_id(layers: &[Layer], frame: &[u8]) -> Option<u32> {
    layers.iter().take(2).find_map(|layer| match layer.kind {
        LayerKind::ReportGroup | LayerKind::ReportV1 => word(&layer.header(frame)[4..]),
        LayerKind::ReportDrop | LayerKind::ReportLocal => word(layer.header(frame)),
        _ => None,
    })
}

impl Series {
    /// `layers` start with the datagram's first header, and hold so many `reports`.
    pub fn judge(
        &mut self,
        sheet: &mut Sheet,
        (node, crossing): (Option<NodeId>, &Crossing),
        (layers, reports): (&[Layer], u32),
    ) -> Option<()> {
        let (frame, flow) = (crossing.bytes(), crossing.flow?);
        let print = foldhash::quality::FixedState::default().hash_one(layers[0].bytes(frame));
        let stamp = (crossing.time(), print);
        let ip = crossing.own_layers().iter().rfind(|layer| layer.kind.is_ip())?;
        if let (LayerKind::Ipv4, ip) = (ip.kind, ip.header(frame)) {
            let (id, ids) = (half_word(ip, 4), &mut self.ip_ids);
            if ip[6] & DONT_FRAGMENT != 0 {
                sheet.check(&[Rule::ReportIpId]);
            } else if let seen @ (Sighting::New | Sighting::Reused) =
                ids.entry((flow.src, flow.dst), Window::default).add(id.into(), stamp, PATIENCE)
            {
                let text =
                    format_args!("DF is clear, and a report within a second had IP ID {id} too");
                sheet.require(Rule::ReportIpId, seen == Sighting::New, text);
            }
        }
        let header = layers[0].header(frame);
        let (number, hw_id, mask) = match layers[0].kind {
            LayerKind::ReportGroup => (word(header)?, (half_word(header, 0) >> 6) as u8, 0x3F_FFFF),
            LayerKind::ReportV1 => (word(&header[8..])?, header[3], u32::MAX),
            _ => (word(&header[4..])?, header[3], u32::MAX),
        };
        let is_named = layers[0].kind != LayerKind::ReportV05;
        let name = node_id(layers, frame).filter(|_| is_named).ok_or(flow.src);
        let sequence =
            self.sequences.entry((node, name, hw_id & 0x3F, flow.dst), Sequence::default);
        let number = number & mask;
        // After a restart the numbers come again, but not twice in a row.
        let is_stuck = sequence.window.latest.back().is_some_and(|last| last.0 == number);
        let seen = sequence.window.add(number, stamp, if is_stuck { Nanos::MAX } else { PATIENCE });
        if matches!(seen, Sighting::New | Sighting::Reused) {
            let text = format_args!("its sequence number, {number}, is that of an earlier one");
            sheet.require(Rule::ReportSequence, seen == Sighting::New, text);
        }
        let steps = sequence.last.map(|(last, count)| {
            (number.wrapping_sub(last) & mask, last.wrapping_sub(number) & mask, count)
        });
        match (seen, steps) {
            (Sighting::Copy | Sighting::Reused, _) => return None,
            (_, Some((_, back, _))) if back < WINDOW as u32 => {
                self.skipped -= 1;
                return None;
            }
            // A node may count reports, and not datagrams.
            (_, Some((step, _, count))) if step != count && step < LONGEST_STEP => {
                self.skipped += i64::from(step) - 1;
            }
            _ => {}
        }
        sequence.last = Some((number, reports));
        Some(())
    }
}

//! Frames of any bytes, and short ways to run and to read a report.

use crate::lab::*;
use sinckit_verify::{Finding, Report, Rule, Side};
use sinckit_wire::{Frame, Packet, Profile};

pub const UDP: &str = "ip, udp";
pub const HOST: [u8; 4] = [10, 0, 0, 1];
pub const DESTINATION: [u8; 4] = [10, 0, 9, 9];

/// Source 1's contribution, alone.
pub fn lone() -> Pkt {
    batch(0, 1).remove(0)
}

/// A `fetch-add` of source 1 with L=1.
pub fn ticket() -> Pkt {
    fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true)
}

/// A frame of just these bytes.
pub fn raw(time: i64, frame: Vec<u8>) -> Pkt {
    const HEADERS: usize = 14 + 20 + 8 + 16;
    request(time, 0, 1, 0, frame).with(|it| it.spoil = |bytes| drop(bytes.drain(..HEADERS)))
}

pub fn ethernet(ether_type: u16, payload: &[u8]) -> Pkt {
    raw(0, [&[4; 6][..], &[2; 6], &ether_type.to_be_bytes(), payload].concat())
}

pub fn ipv4(protocol: u8, [src, dst]: [[u8; 4]; 2], payload: &[u8]) -> Pkt {
    let [high, low] = (20 + payload.len() as u16).to_be_bytes();
    let header = [0x45, 0, high, low, 0, 0, 0, 0, 64, protocol, 0, 0];
    edited(&ethernet(0x0800, &[&header[..], &src, &dst, payload].concat()), |_| {})
}

/// From port 7 to port 9.
pub fn udp(hosts: [[u8; 4]; 2], data: &[u8]) -> Pkt {
    let [high, low] = (8 + data.len() as u16).to_be_bytes();
    ipv4(17, hosts, &[&[0, 7, 0, 9, high, low, 0, 0], data].concat())
}

pub fn walk(bytes: &[u8]) -> Packet {
    Packet::walk(&Frame::ethernet(0, bytes), &Profile::default())
}

/// Leaves the checksums as they were.
pub fn spoilt(packet: &Pkt, change: impl FnOnce(&mut Vec<u8>)) -> Pkt {
    let mut bytes = packet.frame().bytes;
    change(&mut bytes);
    raw(packet.time, bytes)
}

/// The checksums follow.
pub fn edited(packet: &Pkt, change: impl FnOnce(&mut Vec<u8>)) -> Pkt {
    spoilt(packet, |bytes| {
        change(bytes);
        walk(bytes).mend_checksums(bytes);
    })
}

/// The capture lacks its last bytes.
pub fn cut(packet: &Pkt, by: usize) -> Pkt {
    packet.with(|it| it.snap = packet.frame().bytes.len() - by)
}

/// With ARP frames, which only show that a capture ran at these times.
pub fn spanning(times: [i64; 2], packets: &[Pkt]) -> Vec<Pkt> {
    [&times.map(|time| ethernet(0x0806, &[1; 28]).after(time)), packets].concat()
}

/// One packet in, and one out.
pub fn turns(lab: &Lab, input: &Pkt, output: &Pkt) -> Report {
    lab.judge(std::slice::from_ref(input), std::slice::from_ref(output))
}

/// How often a rule was checked, violated and left unchecked.
pub fn counts(report: &Report, rule: Rule) -> [u64; 3] {
    let rule = report.rule(rule);
    [rule.checked, rule.violations, rule.unchecked]
}

pub fn frames(finding: &Finding) -> Vec<(Side, u64)> {
    finding.frames.iter().map(|frame| (frame.side, frame.number)).collect()
}

#[track_caller]
pub fn tells(sentences: &[String], words: &str) {
    assert!(sentences.iter().any(|it| it.contains(words)), "{sentences:?}");
}

//! One capture of a fabric's links. Times are in microseconds.
//!
//! The usual fabric is the line a, s, t, z: two hosts with two switches between them.

use crate::int_lab::Bytes;
use crate::lab::{Lab, Pkt};
use sinckit_verify::{Fabric, Finding, Report, Rule, Waivers};
use sinckit_wire::units::{MICROSECOND, SECOND, Span};
use sinckit_wire::{Direction, Endpoints, Envelope, Frame, FrameBuf, Link, Mac, Origin, Outage};

pub const START: i64 = 10 * SECOND;
pub const A_TO_Z: [&str; 2] = ["10.0.0.1", "10.0.9.9"];
pub const A_TO_Z_V6: [&str; 2] = ["fd00::1", "fd00::9"];

/// Nothing but forwarding is expected.
pub const BASELINE: &str = "congestion: {mode: ecmp}";
/// Group 7 is summed at s, and group 8 at t.
pub const TREES: &str = "groups: {7: {sources: [1, 2, 3], tree: {s: {children: [1, 2, 3]}}},
    8: {sources: [1, 2, 3], tree: {t: {children: [1, 2, 3]}}}}";
const LINE: &str = "topology:
  epoch: 10000000000
  nodes:
    a: {kind: host, addresses: [10.0.0.1, 'fd00::1']}
    s: {id: 1, addresses: [10.0.255.1]}
    t: {id: 2, addresses: [10.0.255.2]}
    z: {kind: host, addresses: [10.0.9.9, 10.0.0.2, 'fd00::9']}
  links: [{ends: [a, s]}, {ends: [s, t]}, {ends: [t, z]}]";

pub struct Net {
    pub lab: Lab,
    /// By port of the capture.
    pub names: Vec<Vec<String>>,
    /// Numbered from 1, as they were added.
    pub frames: Vec<FrameBuf>,
}

impl Net {
    /// `more` are further keys of the setup.
    pub fn line(more: &str) -> Self {
        Self::of(Lab::with_setup(&format!("{LINE}\n{more}")))
    }

    /// Each link has an interface of its name.
    pub fn of(lab: Lab) -> Self {
        let names = lab.setup.topology.links.iter().map(|link| vec![link.name()]).collect();
        Self { lab, names, frames: Vec::new() }
    }

    pub fn at(&mut self, time: i64, port: u32, bytes: &[u8]) -> &mut Self {
        let origin = Origin { file: 0, number: self.frames.len() as u64 + 1 };
        let frame = Frame::ethernet(START + time * MICROSECOND, bytes);
        self.frames.push((&Frame { port, origin, ..frame }).into());
        self
    }

    /// `way` is like "a s t". Each hop takes a microsecond.
    pub fn send(&mut self, time: i64, way: &str, bytes: &[u8]) -> &mut Self {
        let nodes: Vec<&str> = way.split(' ').collect();
        for (hop, time) in nodes.windows(2).zip(time..) {
            let links = &self.lab.setup.topology.links;
            let joins = |link: &Link| link.ends.iter().all(|end| hop.contains(&end.as_str()));
            let link = links.iter().position(joins).unwrap();
            let way = if links[link].ends[0] == hop[0] { Direction::Out } else { Direction::In };
            self.at(time, link as u32, bytes).last().direction = way;
        }
        self
    }

    /// The packet keeps its own time.
    pub fn sinc(&mut self, way: &str, packet: &Pkt) -> &mut Self {
        self.send(packet.time, way, &packet.frame().bytes)
    }

    pub fn last(&mut self) -> &mut FrameBuf {
        self.frames.last_mut().unwrap()
    }

    pub fn link(&mut self, link: usize) -> &mut Link {
        &mut self.lab.setup.topology.links[link]
    }

    pub fn waive(&mut self, rule: Rule) -> &mut Self {
        let text = format!("waivers: [{{rule: {rule}, reason: known}}]");
        self.lab.options.waivers = Waivers::parse("waivers", text.as_bytes()).unwrap();
        self
    }

    /// A judge that has been given no frame yet.
    pub fn judge(&self) -> Fabric<'_> {
        let mut fabric = Fabric::new(&self.lab.profile, &self.lab.setup, &self.lab.options);
        for (names, port) in self.names.iter().zip(0..) {
            fabric.describe(port, &names.iter().map(String::as_str).collect::<Vec<_>>());
        }
        fabric
    }

    /// A judge that has been given every frame, in order of time.
    pub fn fed(&self) -> Fabric<'_> {
        let (mut fabric, mut frames) = (self.judge(), Vec::from_iter(&self.frames));
        frames.sort_by_key(|frame| frame.time);
        frames.into_iter().for_each(|frame| fabric.frame(&frame.frame()));
        fabric.drops(self.lab.drops[0]);
        fabric
    }

    pub fn report(&self) -> Report {
        self.fed().finish(&self.lab.evidence)
    }
}

pub fn outage(from: i64, until: Option<i64>) -> Vec<Outage> {
    let span = |time| Span(time * MICROSECOND);
    vec![Outage::new(span(from), until.map(span))]
}

/// From port 5000.
pub fn datagram([src, dst]: [&str; 2], dst_port: u16, payload: &[u8]) -> Bytes {
    let (src, dst) = (src.parse().unwrap(), dst.parse().unwrap());
    let endpoints = Endpoints { src, dst, src_port: 5000, dst_port };
    let envelope =
        Envelope { src_mac: Mac([2; 6]), dst_mac: Mac([4; 6]), vlans: Vec::new(), endpoints };
    envelope.build(payload).unwrap()
}

/// A frame of `len` bytes from a to z.
pub fn sized(number: u16, len: usize) -> Bytes {
    datagram(A_TO_Z, 9, &number.to_be_bytes().repeat(len)[..len - 42])
}

/// Its payload has 48 bytes.
pub fn packet(number: u16) -> Bytes {
    sized(number, 90)
}

/// With a C-tag behind the MACs.
pub fn tagged(flags: u8, indicator: u8, frame: &[u8]) -> Bytes {
    [&frame[..12], &[0x88, 0xB6, flags, 1, 0, 0, 0, indicator], &frame[12..]].concat()
}

/// A MAC control frame, from its opcode on.
pub fn control(words: &[u16]) -> Bytes {
    let mut frame = vec![1, 0x80, 0xC2, 0, 0, 1, 2, 2, 2, 2, 2, 2, 0x88, 8];
    frame.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    frame.resize(60, 0);
    frame
}

pub fn pause(quanta: u16) -> Bytes {
    control(&[1, quanta])
}

/// Checked, violated and unchecked.
pub fn counts(report: &Report, rule: Rule) -> [u64; 3] {
    let result = report.rule(rule);
    [result.checked, result.violations, result.unchecked]
}

pub fn numbers(finding: &Finding) -> Vec<u64> {
    finding.frames.iter().map(|frame| frame.number).collect()
}

pub fn reasons(report: &Report) -> Vec<&str> {
    report.not_judged.iter().map(|limit| limit.reason.as_str()).collect()
}

/// How many of the texts have `words` in them.
pub fn saying(texts: &[impl AsRef<str>], words: &str) -> usize {
    texts.iter().filter(|text| text.as_ref().contains(words)).count()
}

//! Packets and runs in a line each. Times are in microseconds.

use crate::wrapped::Wrapping;
use sinckit_verify::{Evidence, Finding, Options, Report, Rule, Verdict, Verifier};
use sinckit_wire::sinc::Header;
use sinckit_wire::{
    Endpoints, Envelope, Frame, FrameBuf, Item, Mac, Origin, Packet, Profile, Recorded, Role,
    Setup, Source,
};
use std::convert::Infallible;

pub const SUM: u16 = 0x0101;
pub const MS: i64 = 1000;
/// The longest wait: `timeout` + `slack`, and a microsecond for files that round.
pub const WAIT: i64 = 60 * MS + 1;
pub const RETAIN: i64 = 1000 * MS;
pub const STOP: i64 = 5000 * MS;
/// Two outcomes of [`Tally::tally`].
pub const VIOLATED: (u64, u64) = (1, 0);
pub const UNCHECKED: (u64, u64) = (0, 1);

#[derive(Clone)]
pub struct Pkt {
    pub time: i64,
    pub header: Header,
    pub body: Vec<u8>,
    pub ends: Endpoints,
    pub port: u32,
    pub snap: usize,
    pub spoil: fn(&mut Vec<u8>),
    pub wrapping: Option<Wrapping>,
}

pub fn words(values: &[i64]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_be_bytes()).collect()
}

pub fn request(time: i64, op: u16, source: u16, seq: u32, body: Vec<u8>) -> Pkt {
    let (src, dst) = ([10, 0, 0, source as u8].into(), [10, 0, 9, 9].into());
    Pkt {
        time,
        header: Header { group: 7, sources: 3, source, seq, op, ..Header::default() },
        body,
        ends: Endpoints { src, dst, src_port: 50000 + source, dst_port: 62000 },
        port: 0,
        snap: usize::MAX,
        spoil: |_| {},
        wrapping: None,
    }
}

/// Sources 1 to 3 send [1, 10], [2, 20] and [4, 40], a microsecond apart from `time` on.
pub fn batch(time: i64, seq: u32) -> Vec<Pkt> {
    (0..3)
        .map(|at| request(time + at, SUM, at as u16 + 1, seq, words(&[1 << at, 10 << at])))
        .collect()
}

/// The right result of [`batch`].
pub fn total(batch: &[Pkt]) -> Pkt {
    batch[2].result(words(&[7, 70]))
}

pub fn fetch_add(time: i64, source: u16, seq: u32, addend: i64) -> Pkt {
    request(time, 0x1002, source, seq, words(&[1, addend, 0]))
}

pub fn cas(time: i64, source: u16, seq: u32, expected: i64, new: i64) -> Pkt {
    request(time, 0x1102, source, seq, words(&[1, expected, new, 0]))
}

/// The `end` of a group, and its result.
pub fn end(time: i64, group: u32) -> [Pkt; 2] {
    let end = request(time, 0xF100, 1, 99, Vec::new()).with(|it| it.header.group = group);
    [end.clone(), end.result(Vec::new())]
}

/// An ARP frame, which only shows that a capture was running.
pub fn idle(time: i64) -> Pkt {
    request(time, 0, 200, time as u32, Vec::new()).with(|it| it.spoil = |bytes| bytes[13] = 6)
}

pub trait Tally {
    /// The violations of a rule, and the possible ones that went unchecked.
    fn tally(&self, rule: Rule) -> (u64, u64);
}

impl Tally for Report {
    fn tally(&self, rule: Rule) -> (u64, u64) {
        (self.rule(rule).violations, self.rule(rule).unchecked)
    }
}

pub trait Packets {
    fn packets(&self) -> &[Pkt];

    fn each(&self, change: impl Fn(&mut Pkt)) -> Vec<Pkt> {
        self.packets().iter().map(|it| it.with(&change)).collect()
    }

    fn later(&self, delay: i64) -> Vec<Pkt> {
        self.each(|it| it.time += delay)
    }

    fn looped(&self) -> Vec<Pkt> {
        self.each(|it| it.header.loopback = true)
    }

    /// A result for each, with the total of [`batch`].
    fn totals(&self) -> Vec<Pkt> {
        self.each(|it| *it = it.result(words(&[7, 70])).after(5))
    }
}

impl Packets for Pkt {
    fn packets(&self) -> &[Pkt] {
        std::slice::from_ref(self)
    }
}

impl Packets for [Pkt] {
    fn packets(&self) -> &[Pkt] {
        self
    }
}

impl Pkt {
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    pub fn after(&self, delay: i64) -> Self {
        self.with(|packet| packet.time += delay)
    }

    pub fn result(&self, body: Vec<u8>) -> Self {
        let Endpoints { src, dst, src_port, dst_port } = self.ends;
        let back = Endpoints { src: dst, dst: src, src_port: dst_port, dst_port: src_port };
        let mut wrapping = self.wrapping.clone();
        if let Some(wrapping) = &mut wrapping {
            (wrapping.inner, wrapping.goes_back) = (Some(self.header), self.header.loopback);
        }
        let ends = if self.header.loopback && wrapping.is_none() { back } else { self.ends };
        let header = Header { done: true, reserved: 0, ..self.header };
        Self { time: self.time + 1, header, body, ends, spoil: |_| {}, wrapping, ..*self }
    }

    /// The result of an atomic request.
    pub fn gets(&self, old: i64) -> Self {
        self.result([&self.body[..self.body.len() - 4], &words(&[old])].concat())
    }

    pub fn damaged(&self) -> Self {
        self.with(|packet| packet.spoil = |bytes| bytes[40] ^= 0x10)
    }

    pub fn offloaded(&self) -> Self {
        self.with(|packet| {
            packet.spoil = |bytes| {
                Packet::walk(&Frame::ethernet(0, bytes), &Profile::default())
                    .offload_udp_checksum(bytes)
            };
        })
    }

    pub fn frame(&self) -> FrameBuf {
        let mut payload = vec![0; 16];
        self.header.emit(&mut payload);
        payload.extend(&self.body);
        let envelope = Envelope {
            src_mac: Mac([2, 2, 2, 2, 2, self.header.source as u8]),
            dst_mac: Mac([4; 6]),
            vlans: Vec::new(),
            endpoints: self.ends,
        };
        let mut bytes = match &self.wrapping {
            Some(wrapping) => wrapping.build(&envelope, &payload),
            None => envelope.build(&payload).unwrap(),
        };
        (self.spoil)(&mut bytes);
        let frame = Frame::ethernet(10_000_000_000 + self.time * 1000 + 1, &bytes);
        FrameBuf::from(&Frame {
            bytes: &bytes[..self.snap.min(bytes.len())],
            port: self.port,
            ..frame
        })
    }
}

pub struct Lab {
    pub profile: Profile,
    pub setup: Setup,
    pub options: Options,
    pub evidence: Evidence,
    /// Frames that the input and the output capture say they dropped.
    pub drops: [u64; 2],
}

/// Judges complete captures under the default profile.
pub fn judge(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    Lab::new("").judge(inputs, outputs)
}

impl Lab {
    pub fn new(profile: &str) -> Self {
        let mut options = Options::default();
        (options.complete, options.one_clock) = (true, true);
        options.files = vec!["in".into(), "out".into()];
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        Self {
            profile,
            setup: Setup::default(),
            options,
            evidence: Evidence::default(),
            drops: [0; 2],
        }
    }

    pub fn with_setup(setup: &str) -> Self {
        Self { setup: Setup::parse("setup", setup.as_bytes()).unwrap(), ..Self::new("") }
    }

    pub fn playing(mut self, role: Role) -> Self {
        self.options.role = role;
        self
    }

    /// The captures may start and end mid-run.
    pub fn open() -> Self {
        let mut lab = Self::new("");
        lab.options.complete = false;
        lab
    }

    pub fn judge(&self, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
        let [inputs, outputs] = [(inputs, 0), (outputs, 1)].map(|(packets, file)| {
            let mut frames: Vec<FrameBuf> = packets.iter().map(Pkt::frame).collect();
            frames.sort_by_key(|frame| frame.time);
            frames
                .iter_mut()
                .zip(1..)
                .for_each(|(frame, number)| frame.origin = Origin { file, number });
            frames
        });
        let [inputs, outputs] =
            [(&inputs, self.drops[0]), (&outputs, self.drops[1])].map(|(frames, drops)| Capture {
                frames: Recorded::new(frames),
                drops,
                has_ended: false,
            });
        let verifier =
            Verifier::read(vec![inputs], vec![outputs], &self.profile, &self.setup, &self.options);
        verifier.unwrap().finish(&self.evidence)
    }

    pub fn judge_files(&self, inputs: &[Vec<FrameBuf>], outputs: &[Vec<FrameBuf>]) -> Report {
        let [inputs, outputs] =
            [inputs, outputs].map(|files| files.iter().map(|it| Recorded::new(it)).collect());
        let Ok(verifier) =
            Verifier::read(inputs, outputs, &self.profile, &self.setup, &self.options);
        verifier.finish(&self.evidence)
    }
}

/// Tells of its drops after its frames, as a pcapng does.
struct Capture<'a> {
    frames: Recorded<'a>,
    drops: u64,
    has_ended: bool,
}

impl Source for Capture<'_> {
    type Error = Infallible;

    fn advance(&mut self) -> Result<bool, Infallible> {
        Ok(self.frames.advance()? || !std::mem::replace(&mut self.has_ended, true))
    }

    fn item(&self) -> Item<'_> {
        if self.has_ended { Item::Drops { port: 0, count: self.drops } } else { self.frames.item() }
    }
}

pub trait Outcome {
    fn passes(&self);
    /// With one finding, under `rule`, whose message has `words` in it.
    fn fails(&self, rule: &str, words: &str) -> Finding;
    fn is_inconclusive(&self, words: &str);
}

impl Outcome for Report {
    #[track_caller]
    fn passes(&self) {
        assert_eq!(self.verdict, Verdict::Pass, "{:?} {:?}", self.findings, self.inconclusive);
    }

    #[track_caller]
    fn fails(&self, rule: &str, words: &str) -> Finding {
        let found: Vec<_> =
            self.findings.iter().map(|finding| (finding.rule.id(), &finding.message)).collect();
        assert!(
            matches!(found[..], [(id, message)] if id == rule && message.contains(words)),
            "{found:?} {:?}",
            self.inconclusive
        );
        assert_eq!(self.verdict, Verdict::Fail);
        self.findings[0].clone()
    }

    #[track_caller]
    fn is_inconclusive(&self, words: &str) {
        assert_eq!(self.verdict, Verdict::Inconclusive, "{:?}", self.findings);
        assert!(self.inconclusive.join("\n").contains(words), "{:?}", self.inconclusive);
    }
}

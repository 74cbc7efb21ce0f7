//! INT packets and reports, written out byte by byte from the specifications.

use sinckit_verify::{Evidence, Fabric, Options, Report, Rule, Verdict, judge};
use sinckit_wire::{
    Endpoints, Envelope, Frame, FrameBuf, Mac, Origin, Packet, Profile, Recorded, Role, Setup,
};

pub type Bytes = Vec<u8>;

/// Where things lie in a frame of IPv4 and UDP.
pub const TOS: usize = 15;
pub const TTL: usize = 22;
pub const IP_CHECKSUM: usize = 24;
pub const PORT: usize = 36;
pub const CHECKSUM: usize = 40;
pub const SHIM: usize = 42;
pub const HEADER: usize = 46;
pub const STACK: usize = 58;

pub const PAYLOAD: &[u8] = b"forty-eight bytes that a host sends to port nine";
pub const MARKER: [u8; 8] = *b"a marker";
const PROFILE: &[u8] = b"int: {probe_marker: 0x61206d61726b6572}";

fn profile() -> Profile {
    Profile::parse("profile", PROFILE).unwrap()
}

pub fn udp(dst_port: u16, parts: &[&[u8]]) -> Bytes {
    let (src, dst) = ([10, 0, 0, 1].into(), [10, 0, 0, 2].into());
    let endpoints = Endpoints { src, dst, src_port: 5000, dst_port };
    let envelope =
        Envelope { src_mac: Mac([2; 6]), dst_mac: Mac([4; 6]), vlans: Vec::new(), endpoints };
    envelope.build(&parts.concat()).unwrap()
}

/// The IP packet of another protocol.
pub fn ip(protocol: u8, parts: &[&[u8]]) -> Bytes {
    let frame = [&plain()[..34], &parts.concat()].concat();
    let len = (frame.len() as u16 - 14).to_be_bytes();
    frame.raw(16, &len).with(23, &[protocol])
}

pub fn plain() -> Bytes {
    udp(9, &[PAYLOAD])
}

/// A header that asks for node ID and latency, and the hops of these nodes, from the newest.
pub fn stack(nodes: &[u8], left: u8) -> Bytes {
    let hops = nodes.iter().flat_map(|&node| [0, 0, 0, node, 0, 0, 1, node]);
    [0x20, 0, 2, left, 0xA0, 0, 0, 0, 0, 0, 0, 0].into_iter().chain(hops).collect()
}

/// Signalled by port. `int` is all that the shim counts.
pub fn carrying(int_type: u8, int: &[u8]) -> Bytes {
    udp(33122, &[&[int_type << 4 | 4, (int.len() / 4) as u8, 0, 9], int, PAYLOAD])
}

pub fn md(nodes: &[u8], left: u8) -> Bytes {
    carrying(1, &stack(nodes, left))
}

/// With `inserted` in domain 0x5453, whose first bit stands for eight bytes.
pub fn mx(inserted: &[u8]) -> Bytes {
    let domain = if inserted.is_empty() { [0; 3] } else { [0x54, 0x53, 0x80] };
    carrying(3, &[&[0x20, 0, 0, 0, 0xA0, 0][..], &domain, &[0; 3], inserted].concat())
}

pub fn by_dscp(int: &[u8]) -> Bytes {
    udp(9, &[int, PAYLOAD]).with(TOS, &[0x5C])
}

pub fn v1() -> Bytes {
    by_dscp(&[1, 0, 4, 0, 0x10, 0, 1, 7, 0x80, 0, 0, 0, 0, 0, 0, 1])
}

pub fn v05() -> Bytes {
    by_dscp(&[1, 0, 5, 0, 0, 1, 8, 1, 0x80, 0, 0, 0, 0, 0, 0, 1, 17, 0, 9, 0])
}

/// The whole packet behind a UDP header that the source added.
pub fn added_udp() -> Bytes {
    udp(33122, &[&[0x18, 5, 0, 17], &stack(&[1], 7), &plain()[34..]]).raw(CHECKSUM, &[0, 0])
}

/// `first` is the first byte of the shim.
pub fn gre(first: u8, next: u16) -> Bytes {
    let shim = [&[first, 5][..], &next.to_be_bytes()].concat();
    ip(47, &[&[0, 0, 0x88, 0xB5], &shim, &stack(&[1], 7), &plain()[14..]])
}

pub fn gpe(flags: u8, next: u8) -> Bytes {
    udp(4790, &[&[flags, 0, 0, 0x82, 0, 0, 1, 0, 0x10, 5, 0, next], &stack(&[1], 7), &plain()])
}

pub fn geneve(options: &[(u8, &[u8])]) -> Bytes {
    let option = |&(kind, data): &(u8, &[u8])| [&[1, 3, kind, data.len() as u8 / 4], data].concat();
    let options: Bytes = options.iter().flat_map(option).collect();
    udp(6081, &[&[options.len() as u8 / 4, 0, 0x65, 0x58, 0, 0, 1, 0], &options, &plain()])
}

/// A datagram of node 7 with one report: its types, its flags, its main and inner contents.
pub fn report_of(sequence: u8, [types, flags]: [u8; 2], main: &[u8], inner: &[u8]) -> Bytes {
    let words =
        [(main.len() + inner.len()) / 4, main.len().saturating_sub(8) / 4].map(|it| it as u8);
    let headers = [0x20, 0, 0, sequence, 0, 0, 0, 7, types, words[0], words[1], flags];
    udp(32766, &[&headers, main, inner]).with(20, &[0x40])
}

/// Main contents with the latency.
pub const LATENCY: &[u8] = &[0x20, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 7];

/// That of a tracked flow, which quotes the IP packet.
pub fn report(sequence: u8, packet: &[u8]) -> Bytes {
    report_of(sequence, [0x14, 0x20], LATENCY, &packet[14..])
}

pub trait Edit {
    /// Overwrites bytes, and leaves the checksums.
    fn raw(self, at: usize, bytes: &[u8]) -> Self;
    /// Overwrites bytes, and mends the outermost checksums.
    fn with(self, at: usize, bytes: &[u8]) -> Self;
}

impl Edit for Bytes {
    fn raw(mut self, at: usize, bytes: &[u8]) -> Self {
        self[at..at + bytes.len()].copy_from_slice(bytes);
        self
    }

    fn with(self, at: usize, bytes: &[u8]) -> Self {
        let mut frame = self.raw(at, bytes);
        let packet = Packet::walk_outer(&Frame::ethernet(0, &frame), &Profile::default());
        packet.mend_ip_checksum(&mut frame);
        packet.mend_udp_checksum(&mut frame);
        frame
    }
}

fn recorded(file: u32, start: i64, frames: &[Bytes]) -> Vec<FrameBuf> {
    let frames = frames.iter().zip(1..).map(|(bytes, number)| FrameBuf {
        origin: Origin { file, number },
        ..(&Frame::ethernet(start + 1000 * number as i64, bytes)).into()
    });
    frames.collect()
}

pub struct Judged(pub Report);

/// Captures along a path, with no setup and no role.
pub fn at_points(points: &[&[Bytes]]) -> Judged {
    let (profile, setup, options) = (profile(), Setup::default(), Options::default());
    let mut fabric = Fabric::new(&profile, &setup, &options);
    for (frames, port) in points.iter().zip(0..) {
        for frame in recorded(port, 1_000_000 * i64::from(port), frames) {
            fabric.frame(&Frame { port, ..frame.frame() });
        }
    }
    Judged(fabric.finish(&Evidence::default()))
}

pub fn seen(frames: &[Bytes]) -> Judged {
    at_points(&[frames])
}

/// One device. `int` is the inside of the setup's key, if it has one.
pub fn device(role: Role, int: Option<&str>, inputs: &[Bytes], outputs: &[Bytes]) -> Judged {
    let text = int.map(|int| format!("int: {{instructions: 0xA000, {int}}}"));
    let setup = text.map(|text| Setup::parse("setup", text.as_bytes()).unwrap());
    let mut options = Options::default();
    (options.role, options.complete, options.one_clock) = (role, true, true);
    let (inputs, outputs) = (recorded(0, 0, inputs), recorded(1, 100_000, outputs));
    let (inputs, outputs) = (Recorded::new(&inputs), Recorded::new(&outputs));
    let Ok(report) = judge(inputs, outputs, &profile(), &setup.unwrap_or_default(), &options);
    Judged(report)
}

impl Judged {
    /// It passes, and `rule` was put to the test.
    #[track_caller]
    pub fn keeps(&self, rule: Rule) {
        let Report { verdict, findings, inconclusive, .. } = &self.0;
        assert_eq!(*verdict, Verdict::Pass, "{findings:?} {inconclusive:?}");
        assert!(self.0.rule(rule).checked > 0, "{rule} was not checked");
    }

    /// It has just one finding.
    #[track_caller]
    pub fn breaks(&self, rule: Rule, words: &str) {
        let [finding] = &self.0.findings[..] else { panic!("{:?}", self.0.findings) };
        assert!(finding.rule == rule && finding.message.contains(words), "{finding:?}");
    }

    /// It has no finding, and says what `rule` would need.
    #[track_caller]
    pub fn lacks(&self, rule: Rule, words: &str) {
        let Report { findings, not_judged, .. } = &self.0;
        assert_eq!(*findings, []);
        let mut limits = not_judged.iter().filter(|limit| limit.rules.contains(&rule));
        assert!(limits.any(|limit| limit.reason.contains(words)), "{not_judged:?}");
    }
}

//! Tagged packets and notifications around the usual CCM devices. Times are in microseconds.
//!
//! The switch has ID 1. Port 0 faces `NEAR`, port 1 the switch `SIDE` (ID 2) with `BESIDE` behind
//! it, and ports 2 and 3 lead to `FAR`. A packet holds a link for about 85 microseconds.

use sinckit_verify::{Options, Report, Rule, Verdict, judge};
use sinckit_wire::{
    Endpoints, Envelope, FrameBuf, Mac, Origin, Profile, Recorded, Role, Setup, Topology,
};

pub type Address = [u8; 4];
pub const NEAR: Address = [10, 0, 1, 1];
pub const BESIDE: Address = [10, 0, 2, 1];
pub const FAR: Address = [10, 0, 3, 1];
pub const DEVICE: Address = [10, 0, 255, 1];
pub const SIDE: Address = [10, 0, 255, 2];
pub const SPINE: Address = [10, 0, 255, 3];

pub const CC: u8 = 1;
pub const RELEASE: u8 = 2;
pub const UPSTREAM: u8 = 3;

/// A source, a destination and a source port.
pub type Flow = (Address, Address, u16);
pub const OUTWARD: Flow = (BESIDE, FAR, 5000);
pub const INWARD: Flow = (BESIDE, NEAR, 5001);

#[derive(Clone, Copy)]
pub struct Data {
    pub flow: Flow,
    /// The flags and the AR indicator.
    pub tag: Option<(u8, u32)>,
    pub is_marked: bool,
    pub number: u32,
}

pub fn udp((src, dst, src_port): Flow, dst_port: u16, payload: &[u8]) -> Vec<u8> {
    let endpoints = Endpoints { src: src.into(), dst: dst.into(), src_port, dst_port };
    let envelope =
        Envelope { src_mac: Mac([2; 6]), dst_mac: Mac([4; 6]), vlans: Vec::new(), endpoints };
    envelope.build(payload).unwrap()
}

impl Data {
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = udp(self.flow, 7000, &self.number.to_be_bytes().repeat(250));
        bytes[15] = if self.is_marked { 3 } else { 2 };
        if let Some((flags, indicator)) = self.tag {
            bytes.splice(12..12, [0x88, 0xB6, flags, 1].into_iter().chain(indicator.to_be_bytes()));
        }
        bytes
    }
}

pub fn notice(kind: u8, [from, to]: [Address; 2], (src, dst, port): Flow) -> Vec<u8> {
    let ports = [port, 7000].map(u16::to_be_bytes).concat();
    udp((from, to, 62001), 62001, &[&[1, kind, 4, 17], &ports[..], &src, &dst].concat())
}

#[derive(Clone)]
pub struct Run {
    pub sides: [Vec<FrameBuf>; 2],
    pub setup: Setup,
    pub options: Options,
    packets: u32,
}

impl Run {
    pub fn of(role: Role) -> Self {
        let (mut setup, mut options) = (Setup::default(), Options::default());
        setup.topology = Topology::around(role).unwrap();
        (options.role, options.complete, options.same_ports, options.one_clock) =
            (role, true, true, true);
        Self { sides: Default::default(), setup, options, packets: 0 }
    }

    pub fn switch() -> Self {
        Self::of(Role::CcmSwitch)
    }

    fn add(&mut self, side: usize, time: i64, port: u32, bytes: Vec<u8>) -> &mut Self {
        let origin = Origin { file: side as u32, number: self.sides[side].len() as u64 + 1 };
        let (wire_len, time) = (bytes.len() as u32, time * 1000);
        self.sides[side].push(FrameBuf {
            bytes,
            wire_len,
            time,
            port,
            origin,
            ..FrameBuf::default()
        });
        self
    }

    pub fn gets(&mut self, time: i64, port: u32, bytes: Vec<u8>) -> &mut Self {
        self.add(0, time, port, bytes)
    }

    pub fn sends(&mut self, time: i64, port: u32, bytes: Vec<u8>) -> &mut Self {
        self.add(1, time, port, bytes)
    }

    pub fn data(&mut self, flow: Flow, cc: bool, indicator: u32) -> Data {
        self.packets += 1;
        Data { flow, tag: Some((cc.into(), indicator)), is_marked: false, number: self.packets }
    }

    /// A packet from `SIDE` leaves on `port` as it should, but for `change`.
    pub fn forwards_with(
        &mut self,
        [came, left]: [i64; 2],
        (flow, cc, port): (Flow, bool, u32),
        change: impl FnOnce(&mut Data),
    ) -> &mut Self {
        let data = self.data(flow, cc, 2);
        let mut out = Data { tag: Some((cc.into(), if flow.1 == FAR { 1 } else { 2 })), ..data };
        change(&mut out);
        self.gets(came, 1, data.bytes()).sends(left, port, out.bytes())
    }

    pub fn forwards(&mut self, time: i64, flow: Flow, cc: bool, port: u32) -> &mut Self {
        self.forwards_with([time, time + 1], (flow, cc, port), |_| {})
    }

    /// So many packets come at once, and drain.
    pub fn queues(&mut self, time: i64, flow: Flow, port: u32, packets: i64) -> &mut Self {
        for at in 0..packets {
            self.forwards_with([time + at, time + 1 + 85 * at], (flow, false, port), |_| {});
        }
        self
    }

    pub fn report(&self) -> Report {
        let profile = Profile::parse("profile", b"ccm: {high: 10kB, low: 4kB}").unwrap();
        let mut sides = self.sides.clone();
        sides.iter_mut().for_each(|frames| frames.sort_by_key(|frame| frame.time));
        let [inputs, outputs] = sides.each_ref().map(|frames| Recorded::new(frames));
        let Ok(report) = judge(inputs, outputs, &profile, &self.setup, &self.options);
        report
    }

    /// It passes, and `rule` was put to the test.
    #[track_caller]
    pub fn keeps(&self, rule: Rule) {
        let report = self.report();
        assert_eq!(
            report.verdict,
            Verdict::Pass,
            "{:?} {:?}",
            report.findings,
            report.inconclusive
        );
        assert!(report.rule(rule).checked > 0);
    }

    /// It has just one finding.
    #[track_caller]
    pub fn breaks(&self, rule: Rule, words: &str) {
        let report = self.report();
        let [finding] = &report.findings[..] else { panic!("{:?}", report.findings) };
        assert!(finding.rule == rule && finding.message.contains(words), "{finding:?}");
        assert_eq!((report.verdict, finding.node.as_ref()), (Verdict::Fail, report.nodes.first()));
    }
}

//! What these tests need besides the lab: outages, open captures, and one capture of many links.

use crate::ccm_lab::*;
use sinckit_verify::{Evidence, Fabric, Options, Report, Rule, Verdict};
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{Frame, FrameBuf, Outage, Profile, Role, Setup, Topology};

pub const SECOND: i64 = 1_000_000;
/// `sinc.slack`.
pub const SLACK: i64 = 50_000;
/// The link between `spine2` and `leaf`, which one of the two paths to `FAR` needs.
pub const SECOND_PATH: usize = 6;

/// How long after a moment a capture must go on, to show that no answer came.
pub fn horizon() -> i64 {
    Profile::default().sinc.timeout.0 / MICROSECOND + SLACK
}

/// The run that `make` gives for `legal` has no finding, and that for `broken` has just this one.
#[track_caller]
pub fn turns(rule: Rule, words: &str, [legal, broken]: [i64; 2], make: impl Fn(i64) -> Run) {
    make(legal).passes();
    make(broken).breaks(rule, words);
}

/// The same, where the capture for `unsure` lacks what could excuse the finding.
#[track_caller]
pub fn shows(rule: Rule, words: &str, [unsure, broken]: [i64; 2], make: impl Fn(i64) -> Run) {
    let report = make(unsure).report();
    assert_eq!((found(&report), report.rule(rule).unchecked), (vec![], 1));
    make(broken).breaks(rule, words);
}

/// The rule and the node of each finding.
pub fn found(report: &Report) -> Vec<(Rule, &str)> {
    report.findings.iter().map(|it| (it.rule, it.node.as_deref().unwrap_or_default())).collect()
}

pub fn changed(mut bytes: Vec<u8>, at: usize, value: u8) -> Vec<u8> {
    bytes[at] = value;
    bytes
}

/// Puts a C-tag with a switch ID before the EtherType.
pub fn tagged(mut bytes: Vec<u8>, flags: u8, indicator: u8) -> Vec<u8> {
    bytes.splice(12..12, [0x88, 0xB6, flags, 1, 0, 0, 0, indicator]);
    bytes
}

pub fn untagged(flow: Flow) -> Vec<u8> {
    udp(flow, 7000, &[7; 100])
}

/// A datagram to the port of the notifications that is none.
pub fn junk(from: Address) -> Vec<u8> {
    udp((from, FAR, 1), 62001, b"no notification at all")
}

pub trait Extras {
    /// A link is down from the start until `time`.
    fn mended(&mut self, link: usize, time: i64) -> Run;
    /// The captures show only this part of the run.
    fn during(&mut self, from: i64, to: i64) -> Run;
    fn passes(&self);
}

impl Extras for Run {
    fn mended(&mut self, link: usize, time: i64) -> Run {
        let outage = Outage::new(Span(0), Some(Span(time * MICROSECOND)));
        self.setup.topology.links[link].down.push(outage);
        self.clone()
    }

    fn during(&mut self, from: i64, to: i64) -> Run {
        let lldp = [&[2; 12][..], &[0x88, 0xCC], &[0; 46]].concat();
        for time in [from, to] {
            self.gets(time, 0, lldp.clone()).sends(time, 0, lldp.clone());
        }
        self.options.complete = false;
        self.clone()
    }

    #[track_caller]
    fn passes(&self) {
        let Report { verdict, findings, inconclusive, rules, .. } = self.report();
        assert_eq!(verdict, Verdict::Pass, "{findings:?} {inconclusive:?}");
        assert_eq!(rules.iter().map(|rule| rule.unchecked).sum::<u64>(), 0);
    }
}

/// One capture, with no device.
pub struct Tap {
    pub setup: Setup,
    options: Options,
    links: &'static [&'static str],
    frames: Vec<FrameBuf>,
}

/// All links of the switch `device`.
pub const AROUND: &[&str] = &["device-near", "device-side", "device-spine1", "device-spine2"];

impl Tap {
    /// Of a link of which nothing is known.
    pub fn bare(role: Role) -> Self {
        let mut options = Options::default();
        (options.role, options.complete) = (role, true);
        Self { setup: Setup::default(), options, links: &[], frames: Vec::new() }
    }

    /// Of these links of the switch's lab, on which frames take no time.
    pub fn on(links: &'static [&'static str]) -> Self {
        let mut tap = Self { links, ..Self::bare(Role::Switch) };
        tap.setup.topology = Topology::around(Role::CcmSwitch).unwrap();
        tap.setup.topology.device = None;
        tap.setup.topology.links.iter_mut().for_each(|link| link.rate = None);
        tap
    }

    pub fn sees(&mut self, time: i64, bytes: Vec<u8>) -> &mut Self {
        // On a port without a name, the MACs tell the link.
        let frame = Frame { port: 99, ..Frame::ethernet(time * MICROSECOND, &bytes) };
        self.frames.push((&frame).into());
        self
    }

    pub fn carries(&mut self, time: i64, [from, to]: [&str; 2], mut bytes: Vec<u8>) -> &mut Self {
        let macs = [to, from].map(|node| self.setup.topology.nodes[node].mac.unwrap().0);
        bytes[..12].copy_from_slice(&macs.concat());
        self.sees(time, bytes)
    }

    pub fn report(&self) -> Report {
        let profile = Profile::default();
        let mut fabric = Fabric::new(&profile, &self.setup, &self.options);
        self.links.iter().zip(0..).for_each(|(link, port)| fabric.describe(port, &[link]));
        self.frames.iter().for_each(|frame| fabric.frame(&frame.frame()));
        fabric.finish(&Evidence::default())
    }
}

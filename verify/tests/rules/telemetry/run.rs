//! Runs with their own times, links and profile, and exact demands on their reports.

use crate::int_lab::{Bytes, Judged, mx};
use sinckit_verify::{Evidence, Fabric, Options, Report, Rule, Verdict};
use sinckit_wire::{Direction, Frame, FrameBuf, Origin, Profile, Recorded, Role, Setup};

pub const MS: i64 = 1_000_000;
pub const SECOND: i64 = 1000 * MS;
pub const COLLECTOR: &str = "reports: {collector: 10.0.0.2}";

/// Domain 7 has two source-only items, of one word and of three.
const PROFILE: &str = "probe_marker: 0x61206d61726b6572, \
    domains: {0x5453: {source_only: {0: 2}}, 7: {source_only: {0: 1, 2: 3}}}";
/// A line from `h1` to `h2`, and an island.
const TOPOLOGY: &str = "
topology:
  nodes:
    h1: {kind: host, addresses: [10.0.0.1]}
    h2: {kind: host, addresses: [10.0.0.2]}
    h3: {kind: host, addresses: [10.0.0.3]}
    s1: {id: 1}
    s2: {id: 2, addresses: [10.0.0.12]}
    s3: {id: 3, addresses: [10.0.0.13]}
    s4: {id: 4}
  links:
    - {ends: [h1, s1]}
    - {ends: [s1, s2], mtu: 9000}
    - {ends: [s2, s3], mtu: 2000, rate: 1Gbps}
    - {ends: [s3, h2]}
    - {ends: [s4, h3]}
";
const LINKS: [&str; 4] = ["h1-s1", "s1-s2", "s2-s3", "s3-h2"];

/// A frame's point is a device's side, a place along a path, or a link of the line.
#[derive(Clone)]
pub struct Run {
    setup: String,
    profile: String,
    options: Options,
    is_device: bool,
    frames: Vec<FrameBuf>,
    silent_links: Vec<u32>,
    next_time: i64,
    drops: u64,
}

impl Run {
    /// `int` is the inside of the setup's key, which is left out if that is empty.
    pub fn path(int: &str) -> Self {
        let usual = if int.contains("instructions") { "" } else { "instructions: 0xA000, " };
        let setup = if int.is_empty() { "{}".into() } else { format!("int: {{{usual}{int}}}\n") };
        let mut options = Options::default();
        (options.complete, options.one_clock) = (true, true);
        let (frames, silent_links) = Default::default();
        let (profile, next_time) = (PROFILE.into(), SECOND);
        Self {
            setup,
            profile,
            options,
            is_device: false,
            frames,
            silent_links,
            next_time,
            drops: 0,
        }
    }

    pub fn device(role: Role, int: &str) -> Self {
        Self { is_device: true, ..Self::path(int).playing(role) }
    }

    /// Only the links that have a frame, or are called silent, are captured.
    pub fn line(int: &str) -> Self {
        Self::path(int).with_setup(TOPOLOGY)
    }

    pub fn playing(mut self, role: Role) -> Self {
        self.options.role = role;
        self
    }

    pub fn with_setup(self, more: &str) -> Self {
        Self { setup: format!("{}{more}\n", self.setup.trim_start_matches("{}")), ..self }
    }

    pub fn with_profile(self, more: &str) -> Self {
        Self { profile: format!("{}, {more}", self.profile), ..self }
    }

    pub fn with_outage(self, outage: &str) -> Self {
        let down = format!("[s4, h3], down: [{{{outage}}}]");
        Self { setup: self.setup.replace("[s4, h3]", &down), ..self }
    }

    pub fn with_drops(self) -> Self {
        Self { drops: 1, ..self }
    }

    /// The capture may start and end mid-run.
    pub fn open(mut self) -> Self {
        self.options.complete = false;
        self
    }

    pub fn silent(mut self, link: u32) -> Self {
        self.silent_links.push(link);
        self
    }

    /// The time of the next frame. The first is at one second, and each takes ten microseconds.
    pub fn at(self, next_time: i64) -> Self {
        Self { next_time, ..self }
    }

    pub fn on(mut self, point: u32, bytes: Bytes) -> Self {
        let origin = Origin { file: point, number: self.frames.len() as u64 + 1 };
        let port = if self.is_device { 0 } else { point };
        let frame = Frame::ethernet(self.next_time, &bytes);
        self.frames.push((&Frame { origin, port, direction: Direction::Out, ..frame }).into());
        self.next_time += 10_000;
        self
    }

    pub fn all_on(self, point: u32, frames: impl IntoIterator<Item = Bytes>) -> Self {
        frames.into_iter().fold(self, |run, frame| run.on(point, frame))
    }

    /// One frame at each point from `first` on.
    pub fn along(self, first: u32, frames: impl IntoIterator<Item = Bytes>) -> Self {
        frames.into_iter().zip(first..).fold(self, |run, (frame, point)| run.on(point, frame))
    }

    pub fn gets(self, frame: Bytes) -> Self {
        self.on(0, frame)
    }

    pub fn sends(self, frame: Bytes) -> Self {
        self.on(1, frame)
    }

    /// Changes the latest frame.
    pub fn but(mut self, change: impl FnOnce(&mut FrameBuf)) -> Self {
        change(self.frames.last_mut().unwrap());
        self
    }

    pub fn snapped(self, len: usize) -> Self {
        self.but(|frame| frame.bytes.truncate(len))
    }

    pub fn judged(&self) -> Judged {
        let profile = format!("int: {{{}}}", self.profile);
        let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
        let setup = Setup::parse("setup", self.setup.as_bytes()).unwrap();
        let on = |point| self.frames.iter().filter(move |frame| frame.origin.file == point);
        let mut fabric = if self.is_device {
            let sides = [0, 1].map(|side| on(side).cloned().collect::<Vec<_>>());
            let sides = sides.each_ref().map(|frames| vec![Recorded::new(frames)]);
            Fabric::read(sides, &[], &profile, &setup, &self.options).unwrap()
        } else {
            let mut fabric = Fabric::new(&profile, &setup, &self.options);
            for (name, link) in LINKS.into_iter().zip(0..) {
                if on(link).next().is_some() || self.silent_links.contains(&link) {
                    fabric.describe(link, &[name]);
                }
            }
            self.frames.iter().for_each(|frame| fabric.frame(&frame.frame()));
            fabric
        };
        fabric.drops(self.drops);
        Judged(fabric.finish(&Evidence::default()))
    }

    /// It has no finding, whether or not anything could be judged.
    #[track_caller]
    pub fn is_clean(&self) -> Report {
        self.breaks_all(&[])
    }

    /// It passes, and `rule` was put to the test.
    #[track_caller]
    pub fn keeps(&self, rule: Rule) -> Report {
        let judged = self.judged();
        judged.keeps(rule);
        judged.0
    }

    /// It has no finding, and nothing put `rule` to the test.
    #[track_caller]
    pub fn spares(&self, rule: Rule) {
        let report = self.is_clean();
        assert_eq!([report.rule(rule).checked, report.rule(rule).unchecked], [0, 0]);
    }

    /// What the capture may have missed leaves one violation of `rule` open.
    #[track_caller]
    pub fn doubts(&self, rule: Rule) {
        assert_eq!(self.is_clean().rule(rule).unchecked, 1);
    }

    /// It has one finding, whose message ends with `words`.
    #[track_caller]
    pub fn breaks(&self, rule: Rule, words: &str) -> Report {
        let report = self.breaks_all(&[rule]);
        assert!(report.findings[0].message.ends_with(words), "{}", report.findings[0].message);
        report
    }

    #[track_caller]
    pub fn breaks_all(&self, rules: &[Rule]) -> Report {
        let report = self.judged().0;
        let mut found: Vec<_> = report.findings.iter().map(|finding| finding.rule).collect();
        let mut rules = rules.to_vec();
        found.sort();
        rules.sort();
        assert_eq!(
            found,
            rules,
            "{:?}",
            Vec::from_iter(report.findings.iter().map(|it| &it.message))
        );
        assert_eq!(report.verdict == Verdict::Fail, !rules.is_empty());
        report
    }
}

/// A frame at one point, behind another flow's that leaves no doubt that INT is in use.
pub fn among_int(frame: Bytes) -> Run {
    Run::path("").gets(super::frames::of_flow(mx(&[]), 1)).gets(frame)
}

pub fn source(int: &str, input: Bytes, output: Bytes) -> Run {
    Run::device(Role::IntSource, int).along(0, [input, output])
}

pub fn transit(int: &str, input: Bytes, output: Bytes) -> Run {
    Run::device(Role::IntTransit, int).along(0, [input, output])
}

pub fn sink(int: &str, input: Bytes, output: Bytes) -> Run {
    Run::device(Role::IntSink, int).along(0, [input, output])
}

/// With no setup and no role.
pub fn path(frames: impl IntoIterator<Item = Bytes>) -> Run {
    Run::path("").along(0, frames)
}

/// The numbers of the frames that the first finding names.
pub fn named(report: &Report) -> Vec<u64> {
    report.findings[0].frames.iter().map(|frame| frame.number).collect()
}

/// The report's notes that have these words.
pub fn notes<'r>(report: &'r Report, words: &str) -> Vec<&'r str> {
    report.notes.iter().map(String::as_str).filter(|note| note.contains(words)).collect()
}

//! The report as it is stored, with what a page needs of the captures.

use super::Args;
use super::captures::Captures;
use super::fetch::fetch;
use crate::dialects::Interpreted;
use crate::{files, tell};
use serde::Serialize;
use sinckit_report::{Exhibit, Exhibition, OperationLatency, Stopwatch};
use sinckit_verify::{Report, Rule, Side};
use sinckit_wire::{Item, Merge, Profile, Role, Source};
use std::path::PathBuf;
use std::{panic, thread};

/// So many findings of each rule have their bytes kept.
const FINDINGS_WITH_BYTES: usize = 5;
/// Latency is that of the start, so that a second pass never takes long.
const MOST_TIMED_FRAMES: usize = 100_000;
const MOST_TIMED_FILES: usize = 128;

/// `None` if the captures have not been read for it yet.
pub type Timing = Option<anyhow::Result<Vec<OperationLatency>>>;

/// Times the results on another thread while `judge` runs. A translation counts what it meets, so
/// that has to wait.
pub fn time_beside<T>(
    args: &Args,
    captures: &Captures,
    profile: &Profile,
    judge: impl FnOnce() -> T,
) -> (T, Timing) {
    let is_wanted = args.verdicts.outputs.keep_evidence()
        && captures.dialects.is_empty()
        && can_time(captures, args.role);
    thread::scope(|scope| {
        let timing = is_wanted.then(|| scope.spawn(|| latency(captures, profile)));
        (judge(), timing.map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause))))
    })
}

#[derive(Serialize)]
pub struct Record<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'a str>,
    captures: Vec<String>,
    /// Some ports have a profile of their own, and `frames` are in the run's.
    translated: bool,
    latency: Vec<OperationLatency>,
    frames: Vec<Exhibit>,
}

impl<'a> Record<'a> {
    pub fn new(
        report: &'a Report,
        args: &'a Args,
        captures: &Captures,
        profile: &Profile,
        timing: Timing,
    ) -> Self {
        let paths = args.files.iter().chain(&args.inputs).chain(&args.outputs);
        let mut record = Self {
            report,
            device: args.verdicts.outputs.device.as_deref(),
            case: args.case.as_deref(),
            captures: paths.map(|path| files::name(path)).chain(args.interfaces.clone()).collect(),
            translated: !captures.dialects.is_empty(),
            latency: Vec::new(),
            frames: Vec::new(),
        };
        // The verdict stands even if a capture has gone since.
        if args.verdicts.outputs.keep_evidence()
            && let Err(error) = record.read_again(captures, profile, timing)
        {
            tell(format_args!("warning: the results lack some of their evidence: {error:#}"));
        }
        record
    }

    fn read_again(
        &mut self,
        captures: &Captures,
        profile: &Profile,
        timing: Timing,
    ) -> anyhow::Result<()> {
        let Report { findings, waived, role, traffic, has_two_clocks, .. } = self.report;
        let is_stream: Vec<bool> =
            captures.paths.iter().map(|path| files::is_stream(path)).collect();
        let exhibition = Exhibition::of(findings.iter().chain(waived), FINDINGS_WITH_BYTES);
        let mut wanted = exhibition.origins();
        wanted.retain(|origin| is_stream.get(origin.file as usize) == Some(&false));
        let fetched = fetch(&wanted, captures)?;
        self.frames = exhibition.describe(profile, |origin| {
            fetched.get(&origin).map(|one| (&one.frame, one.comment.as_deref()))
        });
        // Two clocks that are known to differ would give their offset for a latency.
        if traffic.sinc_in > 0 && !has_two_clocks && can_time(captures, *role) {
            self.latency = timing.unwrap_or_else(|| latency(captures, profile))?;
        }
        Ok(())
    }
}

fn can_time(captures: &Captures, role: Role) -> bool {
    Rule::Executes.applies_to(role)
        && captures.paths.len() <= MOST_TIMED_FILES
        && !captures.paths.iter().any(|path| files::is_stream(path))
}

fn latency(captures: &Captures, profile: &Profile) -> anyhow::Result<Vec<OperationLatency>> {
    let open = |(path, file): (&PathBuf, u32)| Interpreted::open(path, file, &captures.dialects);
    let readers = captures.paths.iter().zip(0..).map(open);
    let mut merged = Merge::new(readers.collect::<Result<_, _>>()?);
    let (mut stopwatch, mut left) = (Stopwatch::default(), MOST_TIMED_FRAMES);
    while left > 0 && merged.advance()? {
        let side = |first| if merged.lane() < first { Side::In } else { Side::Out };
        if let Item::Frame(frame) = merged.item() {
            stopwatch.see(&frame, captures.first_output.map(side), profile);
        }
        left -= 1;
    }
    Ok(stopwatch.finish())
}

//! `sinckit verify`

mod args;
mod artifacts;
mod captures;
mod fetch;
mod judging;
mod live;
mod ports;
mod record;
mod single;
mod tape;

pub use args::Args;

use super::outputs;
use crate::shard::Run;
use crate::{Lab, Status, files, tell};
use artifacts::Artifacts;
use captures::Captures;
use clap::{Args as _, FromArgMatches};
use record::{Record, Timing};
use sinckit_verify::{Fabric, Options, Report, Verdict};
use sinckit_wire::text::count;
use sinckit_wire::{Profile, Setup};
use std::path::{Path, PathBuf};

/// What a run is judged under.
pub struct Terms<'a> {
    pub profile: &'a Profile,
    pub setup: Setup,
    pub options: Options,
    pub same_ports: Option<bool>,
}

/// Does what `sinckit verify FILE` does.
pub fn judge_file(path: &Path, lab: &Lab) -> anyhow::Result<Status> {
    run(args_for(path)?, lab)
}

/// The report that `sinckit verify FILE` would print.
pub fn report_of(path: &Path, lab: &Lab) -> anyhow::Result<Report> {
    let args = args_for(path)?;
    let captures = Captures::of(&args, lab)?;
    captures.judge(terms(&args, &captures, lab)?)
}

fn args_for(path: &Path) -> anyhow::Result<Args> {
    let words = [Path::new("verify"), Path::new("--"), path];
    let matches = Args::augment_args(clap::Command::new("verify")).try_get_matches_from(words)?;
    Ok(Args::from_arg_matches(&matches)?)
}

fn terms<'a>(args: &Args, captures: &Captures, lab: &'a Lab) -> anyhow::Result<Terms<'a>> {
    let (setup, mut options) = (args.setup(&lab.setup), args.options()?);
    options.files = captures.paths.iter().map(|path| files::name(path)).collect();
    Ok(Terms { profile: &lab.profile, setup, options, same_ports: args.same_ports })
}

pub fn run(mut args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let part = args.take_part()?;
    let mut captures = Captures::of(&args, lab)?;
    let reports = args.verdicts.paths();
    let given: Vec<PathBuf> =
        captures.paths.iter().chain(&args.verdicts.waivers).cloned().collect();
    let given: Vec<&Path> = given.iter().map(AsRef::as_ref).collect();
    outputs::check(lab, &given, &reports)?;

    let print = |text: &str| outputs::print(&reports, text);
    let mut terms = terms(&args, &captures, lab)?;
    // What repeats a finding is not divided.
    let options = terms.options.clone();
    terms.options.shard = part.shard;
    let run = Run::of(part, &captures.paths, lab, &options, &captures.flags)?;
    let conclude = |report: &mut Report, captures: &Captures, timing| {
        // The verdict is on the translation, so a stored result must say where that was inexact.
        report.notes.extend(captures.dialects.remarks());
        run.iter().for_each(|run| run.seal(report));
        let status = publish(report, &args, captures, lab, timing)?;
        anyhow::Ok(Run::status(part, report, args.verdicts.has_json()).unwrap_or(status))
    };
    let is_two_sided = captures.first_output.is_some();
    if part.shard.index() > 0 && Fabric::is_called_for(&terms.setup, options.role, is_two_sided) {
        return conclude(&mut Run::idle_report(terms.profile, &options), &captures, None);
    }
    if !args.interfaces.is_empty() {
        let (mut report, ending) = live::judge(&args, terms, part.start, &lab.dialects, &print)?;
        let status = conclude(&mut report, &captures, None)?;
        return ending.map(|()| status);
    }
    part.start.inspect(|start| start.wait(0));

    let artifacts = args.artifacts.as_deref().map(|folder| Artifacts::create(folder, lab, &given));
    let artifacts = artifacts.transpose()?;
    if let Some(artifacts) = &artifacts {
        artifacts.spool_streams(&mut captures)?;
    }
    let (report, timing) =
        record::time_beside(&args, &captures, &lab.profile, || captures.judge(terms));
    let mut report = report?;
    let status = conclude(&mut report, &captures, timing)?;
    if let (Some(artifacts), Some(folder)) = (&artifacts, &args.artifacts) {
        artifacts.save(&report.findings, &captures, &options)?;
        let findings = count(report.findings.len() as u64, "finding");
        tell(format_args!("saved {findings} in {}", folder.display()));
    }
    Ok(status)
}

type Print<'a> = &'a dyn Fn(&str) -> anyhow::Result<()>;

fn publish(
    report: &Report,
    args: &Args,
    captures: &Captures,
    lab: &Lab,
    timing: Timing,
) -> anyhow::Result<Status> {
    // A terminal that went away during a soak test must not cost the files.
    let printed = outputs::print(&args.verdicts.paths(), &sinckit_report::text(report));
    let record = Record::new(report, args, captures, &lab.profile, timing);
    args.verdicts.write("verify", &record, || sinckit_report::junit(report))?;
    printed.map(|()| match report.verdict {
        Verdict::Pass => Status::Done,
        Verdict::Fail => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

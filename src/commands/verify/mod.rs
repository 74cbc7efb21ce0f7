//! `sinckit verify`

mod args;
mod artifacts;
mod captures;
mod judging;
mod live;
mod ports;
mod rotation;
mod single;
mod tape;

pub use args::Args;

use crate::{Lab, Status, files, tell};
use artifacts::Artifacts;
use captures::Captures;
use clap::{Args as _, FromArgMatches};
use sinckit_verify::{Options, Report, Verdict};
use sinckit_wire::text::count;
use sinckit_wire::{Profile, Setup};
use std::io::{self, Write};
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

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let mut captures = Captures::of(&args, lab)?;
    let reports: Vec<&Path> =
        [&args.json, &args.junit].into_iter().flatten().map(AsRef::as_ref).collect();
    let given: Vec<PathBuf> = captures.paths.iter().chain(&args.waivers).cloned().collect();
    let given: Vec<&Path> = given.iter().map(AsRef::as_ref).collect();
    files::check_distinct(lab, &given, &reports)?;
    files::check_folders(&reports)?;

    // The text makes way for a report on standard output.
    let print = |text: &str| match reports.iter().any(|path| files::is_standard(path)) {
        true => io::stderr().write_all(text.as_bytes()).or(Ok(())),
        false => files::print(text),
    };
    let terms = terms(&args, &captures, lab)?;
    if !args.interfaces.is_empty() {
        let (report, ending) = live::judge(&args, terms, &lab.dialects, &print)?;
        let status = publish(&report, &args, &print)?;
        return ending.map(|()| status);
    }

    let artifacts = args.artifacts.as_deref().map(|folder| Artifacts::create(folder, lab, &given));
    let artifacts = artifacts.transpose()?;
    if let Some(artifacts) = &artifacts {
        artifacts.spool_streams(&mut captures)?;
    }
    let options = terms.options.clone();
    let report = captures.judge(terms)?;
    let status = publish(&report, &args, &print)?;
    if let (Some(artifacts), Some(folder)) = (&artifacts, &args.artifacts) {
        artifacts.save(&report.findings, &captures, &options)?;
        let findings = count(report.findings.len() as u64, "finding");
        tell(format_args!("saved {findings} in {}", folder.display()));
    }
    Ok(status)
}

type Print<'a> = &'a dyn Fn(&str) -> anyhow::Result<()>;

fn publish(report: &Report, args: &Args, print: Print<'_>) -> anyhow::Result<Status> {
    // A terminal that went away during a soak test must not cost the files.
    let printed = print(&sinckit_report::text(report));
    if let Some(path) = &args.json {
        files::write_text(path, &sinckit_report::json(report))?;
    }
    if let Some(path) = &args.junit {
        files::write_text(path, &sinckit_report::junit(report))?;
    }
    printed.map(|()| match report.verdict {
        Verdict::Pass => Status::Done,
        Verdict::Fail => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

//! `sinckit verify`

mod artifacts;
mod captures;

use crate::{Lab, Status, files, tell};
use artifacts::Artifacts;
use captures::Captures;
use sinckit_verify::{Options, Verdict, Waivers};
use sinckit_wire::text::count;
use sinckit_wire::units::Share;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A capture that --artifacts saved, which holds both directions
    #[arg(value_name = "FILE", conflicts_with_all = ["inputs", "outputs"])]
    excerpt: Option<PathBuf>,

    /// What went into the switch; repeat it, one file a port
    #[arg(long = "in", value_name = "FILE", num_args = 1.., required_unless_present = "excerpt")]
    inputs: Vec<PathBuf>,

    /// What came out of the switch; repeat it, one file a port
    #[arg(long = "out", value_name = "FILE", num_args = 1.., required_unless_present = "excerpt")]
    outputs: Vec<PathBuf>,

    /// The captures hold the whole run: nothing lies beyond their edges, and registers start at 0
    #[arg(long, help_heading = "Judging")]
    complete: bool,

    /// One clock stamped all the captures, so look for no offset between them
    #[arg(long, help_heading = "Judging")]
    one_clock: bool,

    /// The share of an operation's requests that may be forwarded unperformed [default: 50%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_fallback: Option<Share>,

    /// The share of requests that may be lost [default: 0%]
    #[arg(long, value_name = "SHARE", help_heading = "Judging")]
    max_loss: Option<Share>,

    /// Known violations that should not fail the run, each with a reason
    #[arg(long, value_name = "FILE", help_heading = "Judging")]
    waivers: Option<PathBuf>,

    /// How many findings to keep for each rule; all are counted
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Output")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    max_findings: u16,

    /// Write the report as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,

    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,

    /// For each finding, save a pcapng of the frames that show it and the command that repeats it
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    artifacts: Option<PathBuf>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let mut captures = match &args.excerpt {
        Some(path) => Captures::Excerpt(path.clone()),
        None => Captures::Sides { inputs: args.inputs.clone(), outputs: args.outputs.clone() },
    };
    let reports: Vec<&Path> =
        [&args.json, &args.junit].into_iter().flatten().map(AsRef::as_ref).collect();
    let given: Vec<PathBuf> = captures.paths().chain(&args.waivers).cloned().collect();
    let given: Vec<&Path> = given.iter().map(AsRef::as_ref).collect();
    files::check_distinct(lab, &given, &reports)?;
    files::check_folders(&reports)?;
    captures.check()?;

    let mut options = args.options()?;
    options.files = captures.paths().map(|path| files::name(path)).collect();
    let artifacts = args.artifacts.as_deref().map(|folder| Artifacts::create(folder, lab, &given));
    let artifacts = artifacts.transpose()?;
    if let Some(artifacts) = &artifacts {
        artifacts.spool_streams(&mut captures)?;
    }
    let report = captures.judge(lab, &options)?;

    // The text makes way for a report on standard output.
    let text = sinckit_report::text(&report);
    match reports.iter().any(|path| files::is_standard(path)) {
        true => drop(io::stderr().write_all(text.as_bytes())),
        false => files::print(&text)?,
    }
    if let Some(path) = &args.json {
        files::write_text(path, &sinckit_report::json(&report))?;
    }
    if let Some(path) = &args.junit {
        files::write_text(path, &sinckit_report::junit(&report))?;
    }
    if let (Some(artifacts), Some(folder)) = (&artifacts, &args.artifacts) {
        artifacts.save(&report.findings, &captures, &options)?;
        tell(format_args!(
            "saved {} in {}",
            count(report.findings.len() as u64, "finding"),
            folder.display()
        ));
    }
    Ok(match report.verdict {
        Verdict::Pass => Status::Done,
        Verdict::Fail => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

impl Args {
    fn options(&self) -> anyhow::Result<Options> {
        let waivers = self.waivers.as_deref().map(|path| files::read_yaml(path, Waivers::parse));
        let mut options = Options::default();
        options.waivers = waivers.transpose()?.unwrap_or_default();
        options.complete = self.complete;
        options.one_clock = self.one_clock;
        options.max_fallback = self.max_fallback;
        options.max_loss = self.max_loss.unwrap_or_default();
        options.max_findings = self.max_findings.into();
        Ok(options)
    }
}

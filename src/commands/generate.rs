//! `sinckit gen`

use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use sinckit_gen::Scenario;
use sinckit_replay::{Marks, Writer};
use sinckit_wire::units::Span;
use sinckit_wire::{Source, text};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario, a YAML file
    scenario: PathBuf,

    /// The capture to write: .pcap or .pcapng, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Replace the scenario's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    files::check_distinct(lab, &[&args.scenario], &[&args.output])?;
    let scenario =
        files::read_yaml(&args.scenario, |file, text| Scenario::parse(file, text, &lab.profile))?;
    for warning in scenario.warnings() {
        tell(format_args!("warning: {warning}"));
    }
    match write(&scenario, &args) {
        Err(error) if error.is_broken_pipe() => {}
        written => tell(written?),
    }
    Ok(Status::Done)
}

/// Gives the summary.
fn write(scenario: &Scenario, args: &Args) -> Result<String, sinckit_replay::Error> {
    let mut writer = Writer::create(&args.output)?;
    let _progress = Progress::start("writing", [writer.gauge()]);
    let mut frames = scenario.frames(args.seed);
    let (mut count, mut bytes, mut first, mut duration) = (0, 0, None, 0);
    while let Ok(true) = frames.advance() {
        let frame = frames.frame();
        writer.write(&frame)?;
        count += 1;
        bytes += frame.bytes.len() as u64;
        duration = frame.time - *first.get_or_insert(frame.time);
    }
    writer.finish(Marks { complete: true, ..Marks::default() })?;
    let name = match files::is_standard(&args.output) {
        true => "standard output".into(),
        false => args.output.to_string_lossy(),
    };
    Ok(format!(
        "wrote {} ({} over {}, seed {}) to {name}",
        text::count(count, "frame"),
        text::count(bytes, "byte"),
        Span(duration),
        args.seed.unwrap_or(scenario.seed())
    ))
}

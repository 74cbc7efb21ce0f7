//! `sinckit gen`

use super::otg::Exporting;
use super::replay::Sending;
use crate::progress::Progress;
use crate::shard::{self, Sources};
use crate::{Lab, Status, files, tell};
use clap::ArgGroup;
use sinckit_gen::Scenario;
use sinckit_replay::{Marks, Reel, Writer};
use sinckit_wire::units::Span;
use sinckit_wire::{Frame, Source, text};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sinckit gen examples/demo.yaml -o in.pcapng
  sinckit gen examples/demo.yaml --shard 0/4 -o in-{shard}.pcapng
  sinckit gen examples/otg.yaml --otg flows.json --otg-port eth1 --otg-port eth2
  sinckit gen examples/demo.yaml -i eth1 --listen eth2 --record run.pcapng --verify";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("target").required(true).args(["output", "interfaces", "otg"]))]
pub struct Args {
    /// The scenario, a YAML file
    scenario: PathBuf,

    /// The capture to write: .pcap or .pcapng, or `-` for standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "Sending")]
    output: Option<PathBuf>,

    /// Replace the scenario's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    sending: Sending,

    #[command(flatten)]
    exporting: Exporting,

    #[command(flatten)]
    sharding: shard::Flags,
}

pub fn run(mut args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let part = args.sharding.part()?;
    part.fill_output(&mut args.output, "--output")?;
    files::check_distinct(lab, &[&args.scenario], args.output.as_deref().as_slice())?;
    let scenario = files::read_yaml(&args.scenario, |file, text| {
        Scenario::parse_in(file, text, &lab.profile, &lab.setup)
    })?;
    for warning in scenario.warnings() {
        tell(format_args!("warning: {warning}"));
    }
    if let Some(output) = &args.exporting.otg {
        return args.exporting.run(&scenario, args.seed, [&args.scenario, output], lab);
    }
    let Some(output) = &args.output else {
        let plan = args.sending.plan(lab, &[&args.scenario], part)?;
        return plan
            .run(&Crafted { scenario: &scenario, file: &args.scenario, seed: args.seed }, lab);
    };
    part.start.inspect(|start| start.wait(0));
    match write(&scenario, &args, output, Sources::new(part.shard, &lab.profile)) {
        Err(error) if error.is_broken_pipe() => {}
        written => tell(written?),
    }
    Ok(Status::Done)
}

struct Crafted<'a> {
    scenario: &'a Scenario,
    file: &'a Path,
    seed: Option<u64>,
}

impl Reel for Crafted<'_> {
    fn play(
        &self,
        take: &mut dyn FnMut(Option<Frame<'_>>) -> bool,
    ) -> Result<(), sinckit_replay::Error> {
        let mut frames = self.scenario.frames(self.seed);
        while frames.advance() == Ok(true) && take(Some(frames.frame())) {}
        Ok(())
    }

    fn name(&self, _file: u32) -> String {
        files::name(self.file)
    }
}

/// Gives the summary.
fn write(
    scenario: &Scenario,
    args: &Args,
    output: &Path,
    mut sources: Sources<'_>,
) -> Result<String, sinckit_replay::Error> {
    let mut writer = Writer::create(output)?;
    let _progress = Progress::start("writing", [writer.gauge()]);
    let mut frames = scenario.frames(args.seed);
    let (mut count, mut bytes, mut first, mut duration) = (0, 0, None, 0);
    while let Ok(true) = frames.advance() {
        let frame = frames.frame();
        if !sources.is_own(&frame) {
            continue;
        }
        writer.write(&frame)?;
        count += 1;
        bytes += frame.bytes.len() as u64;
        duration = frame.time - *first.get_or_insert(frame.time);
    }
    writer.finish(Marks { complete: true, ..Marks::default() })?;
    let name = output_name(output);
    let left = match sources.passed_over {
        0 => String::new(),
        others => format!("; the other shards have {others}"),
    };
    Ok(format!(
        "wrote {} ({} over {}, seed {}) to {name}{left}",
        text::count(count, "frame"),
        text::count(bytes, "byte"),
        Span(duration),
        args.seed.unwrap_or(scenario.seed())
    ))
}

pub(super) fn output_name(output: &Path) -> String {
    match files::is_standard(output) {
        true => "standard output".into(),
        false => output.to_string_lossy().into(),
    }
}

//! `sinckit diff`

use super::filter::Filter;
use super::outputs;
use crate::progress::Progress;
use crate::{Lab, Status, files};
use anyhow::anyhow;
use sinckit_dissector::diff::{Differ, Options, Report, Side, Verdict};
use sinckit_replay::Reader;
use sinckit_wire::text::{count, excerpt};
use sinckit_wire::{Item, Source, units};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
Frames pair by their SINC name and source, or else by flow and order. Times are not compared.

Examples:
  sinckit diff old.pcapng new.pcapng
  sinckit diff old.pcap new.pcap --ignore eth.addr,ip.id --ignore 'p4int.hop.*_ts'
  sinckit diff old.pcap new.pcap -Y 'sinc.done == 1' --ulps 2 --json diff.json

Exit status: 0 same, 1 different, 2 bad usage or unreadable input, 3 nothing could be compared.")]
pub struct Args {
    /// The earlier capture, or `-` for standard input
    a: PathBuf,

    /// The capture to hold against it
    b: PathBuf,

    /// Let these fields or protocols differ; `*` and `?` are wildcards. Repeat it, or use commas
    #[arg(short = 'I', long, value_name = "FIELD", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Let floats differ by this much
    #[arg(long, value_name = "X", value_parser = not_negative)]
    abs_tolerance: Option<f64>,

    /// Let floats differ by this share of the larger, such as 1e-6 or 0.1%
    #[arg(long, value_name = "X", value_parser = share)]
    rel_tolerance: Option<f64>,

    /// Let floats differ by this many units in the last place
    #[arg(long, value_name = "N", alias = "ulp")]
    ulps: Option<u64>,

    /// Compare only the frames that pass this display filter
    #[arg(short = 'Y', long, value_name = "FILTER")]
    filter: Option<String>,

    /// Pair the first frame with the first, and so on, whatever they hold
    #[arg(long, conflicts_with = "window")]
    by_order: bool,

    /// How many frames away from its own place a frame's partner may be
    #[arg(long, value_name = "FRAMES", default_value_t = Options::default().window)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    window: u64,

    /// Spell out this many differences
    #[arg(long, visible_alias = "max-findings", value_name = "N")]
    #[arg(default_value_t = Options::default().most_shown)]
    show: usize,

    /// Also write the result as JSON; `-` prints it in place of the text
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn not_negative(text: &str) -> Result<f64, String> {
    let number = units::parse_float(text).filter(|number| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| format!("`{}` is not a number from 0 up", excerpt(text)))
}

fn share(text: &str) -> Result<f64, String> {
    text.parse().map(|units::Share(share)| share)
}

/// One of the two captures.
struct Input {
    reader: Reader,
    filter: Filter,
    has_item: bool,
    drops: u64,
}

impl Input {
    fn open(path: &Path, args: &Args, lab: &Lab) -> anyhow::Result<Self> {
        let filter = Filter::new("-Y", args.filter.as_deref(), lab)?;
        let mut reader = Reader::open(path, 0)?;
        Ok(Self { has_item: reader.advance()?, reader, filter, drops: 0 })
    }

    fn step(&mut self, side: Side, differ: &mut Differ) -> anyhow::Result<()> {
        if !self.has_item {
            differ.end(side);
            return Ok(());
        }
        match self.reader.item() {
            Item::Frame(frame) if self.filter.passes(frame, &self.reader) => {
                differ.add(side, &frame)
            }
            Item::Frame(_) => {}
            Item::Drops { count, .. } => self.drops = self.drops.saturating_add(count),
        }
        self.has_item = self.reader.advance()?;
        Ok(())
    }
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let outputs: Vec<&Path> = args.json.iter().map(PathBuf::as_path).collect();
    outputs::check(lab, &[&args.a, &args.b], &outputs)?;
    let mut inputs = [Input::open(&args.a, &args, lab)?, Input::open(&args.b, &args, lab)?];

    let mut options = Options::default();
    (options.ignore, options.by_order) = (args.ignore.clone(), args.by_order);
    (options.window, options.most_shown) = (args.window, args.show);
    options.tolerance.absolute = args.abs_tolerance;
    options.tolerance.relative = args.rel_tolerance;
    options.tolerance.ulps = args.ulps;
    options.compares_ports =
        inputs.iter().all(|input| !input.reader.summary().interfaces.is_empty());
    let mut differ =
        Differ::new(&lab.profile, &options).map_err(|cause| anyhow!("--ignore: {cause}"))?;

    let progress = Progress::start("comparing", inputs.iter().map(|input| input.reader.gauge()));
    while let Some(side) = differ.wanted() {
        inputs[side as usize].step(side, &mut differ)?;
    }
    let mut report = differ.finish();
    drop(progress);
    report.files = [&args.a, &args.b].map(|path| files::name(path)).into();
    add_notes(&mut report, &inputs, &args);

    if let Some(path) = &args.json {
        files::write_text(path, &report.to_json())?;
    }
    if !outputs.iter().any(|path| files::is_standard(path)) {
        files::print(&report.to_string())?;
    }
    Ok(match report.verdict {
        Verdict::Same => Status::Done,
        Verdict::Different => Status::Failed,
        _ => Status::Inconclusive,
    })
}

fn add_notes(report: &mut Report, inputs: &[Input; 2], args: &Args) {
    let compared = [report.frames.a, report.frames.b];
    for ((input, name), compared) in inputs.iter().zip(["A", "B"]).zip(compared) {
        let summary = input.reader.summary();
        report.notes.extend(summary.cut.clone());
        if input.drops > 0 {
            report.notes.push(format!("the capture {name} missed {}", count(input.drops, "frame")));
        }
        if compared == 0 {
            let cause = if summary.frames == 0 { "" } else { " that passes the filter" };
            report.notes.push(format!("{name} has no frame{cause}"));
        }
    }
    let unpaired = report.unpaired.a.min(report.unpaired.b);
    if unpaired > report.pairs {
        report.notes.push(
            "most frames found no partner; if addresses, groups or SeqNums are meant to differ, \
             --ignore those fields, or pair --by-order"
                .into(),
        );
    }
    if unpaired > 0 && compared[0].max(compared[1]) > args.window && !args.by_order {
        let window = args.window;
        report.notes.push(format!("partners over {window} frames apart need a larger --window"));
    }
}

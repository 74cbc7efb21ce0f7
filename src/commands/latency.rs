//! `sinckit latency`

use super::outputs;
use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use anyhow::bail;
use sinckit_latency::{Cluster, Model, Study, TrailReader};
use sinckit_replay::Reader;
use sinckit_wire::{FieldTable, Item, Packet, Source, text};
use std::path::{Path, PathBuf};

const TRAIN_EXAMPLES: &str = "\
Examples:
  sinckit latency train monday.pcapng tuesday.pcapng -o model.yaml
  sinckit latency train monday.pcapng -o better.yaml --model model.yaml --cluster cluster.yaml";

const SCORE_EXAMPLES: &str = "\
Examples:
  sinckit latency score friday.pcapng
  sinckit latency score friday.pcapng --model model.yaml --tune-on monday.pcapng --json score.json

The exit status is 3 if no latency exceeded a threshold, as any model scores well then.";

const LOWER: &str = "lower the `thresholds` with --cluster, or record a busier time";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sinckit latency train monday.pcapng -o model.yaml\n  \
                        sinckit latency score friday.pcapng --model model.yaml")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Train a model on captures of INT
    #[command(after_help = TRAIN_EXAMPLES)]
    Train(Train),
    /// Score a model's forecasts on captures of INT, beside simpler rules
    #[command(after_help = SCORE_EXAMPLES)]
    Score(Score),
}

#[derive(clap::Args)]
struct Inputs {
    /// The captures, each a recording of its own
    #[arg(required = true, value_name = "FILE")]
    captures: Vec<PathBuf>,

    /// The cluster's description, for its thresholds, horizon and unit of latency
    #[arg(long, value_name = "FILE")]
    cluster: Option<PathBuf>,

    /// The model, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Train {
    #[command(flatten)]
    inputs: Inputs,

    /// Where to write the trained model
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Start from a model that knows nothing
    #[arg(long, conflicts_with = "model")]
    from_scratch: bool,
}

#[derive(clap::Args)]
struct Score {
    #[command(flatten)]
    inputs: Inputs,

    /// Tune the baselines on this capture, not with hindsight on those scored; may be repeated
    #[arg(long, value_name = "FILE")]
    tune_on: Vec<PathBuf>,

    /// Let the model learn during each capture, as it does in a controller
    #[arg(long)]
    online: bool,

    /// Write the scores and the calibration as JSON too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Inputs {
    fn load(
        &self,
        lab: &Lab,
        more: &[PathBuf],
        outputs: &[&Path],
    ) -> anyhow::Result<(Cluster, Model)> {
        let inputs = self.captures.iter().chain(more).chain(&self.cluster).chain(&self.model);
        outputs::check(lab, &inputs.map(AsRef::as_ref).collect::<Vec<_>>(), outputs)?;
        let cluster = self.cluster.as_deref().map(|path| files::read_yaml(path, Cluster::parse));
        let model = self.model.as_deref().map(|path| files::read_yaml(path, Model::parse));
        Ok((cluster.transpose()?.unwrap_or_default(), model.transpose()?.unwrap_or_default()))
    }
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match args.action {
        Action::Train(args) => train(&args, lab),
        Action::Score(args) => score(&args, lab),
    }
}

fn train(args: &Train, lab: &Lab) -> anyhow::Result<Status> {
    let (cluster, model) = args.inputs.load(lab, &[], &[&args.output])?;
    let model = if args.from_scratch { Model::blank() } else { model };
    let study = replay(Study::new(&cluster, model, false), &args.inputs.captures, lab)?;
    if study.exceeded() == 0 {
        bail!("no latency exceeded a threshold, so there is nothing to learn; {LOWER}");
    }
    files::write_text(&args.output, &study.train().to_yaml())?;
    let forecasts = text::count(study.forecasts(), "forecast");
    tell(format_args!("trained on {forecasts}, of which {} were exceeded", study.exceeded()));
    Ok(Status::Done)
}

fn score(args: &Score, lab: &Lab) -> anyhow::Result<Status> {
    let outputs = Vec::from_iter(args.json.as_deref());
    let (cluster, model) = args.inputs.load(lab, &args.tune_on, &outputs)?;
    let fresh = Study::new(&cluster, model, args.online);
    let study = replay(fresh.clone(), &args.inputs.captures, lab)?;
    let tuning =
        (!args.tune_on.is_empty()).then(|| replay(fresh, &args.tune_on, lab)).transpose()?;
    let Some(score) = study.score(tuning.as_ref().unwrap_or(&study)) else {
        bail!("there is no forecast to score");
    };
    if let Some(path) = &args.json {
        files::write_text(path, &score.to_json())?;
    }
    match args.json.as_deref().is_some_and(files::is_standard) {
        true => score.to_string().lines().for_each(tell),
        false => files::print(&score.to_string())?,
    }
    if study.exceeded() == 0 {
        tell(format_args!("inconclusive: no latency exceeded a threshold; {LOWER}"));
        return Ok(Status::Inconclusive);
    }
    Ok(Status::Done)
}

/// It fails unless some capture gives a forecast, and warns of each that gives none.
fn replay(mut study: Study, captures: &[PathBuf], lab: &Lab) -> anyhow::Result<Study> {
    let mut trails = TrailReader::new(&FieldTable::compile(&lab.profile));
    let mut packet = Packet::default();
    for (index, path) in captures.iter().enumerate() {
        let mut reader = Reader::open(path, 0)?;
        let progress = Progress::start("reading", [reader.gauge()]);
        let (before, mut has_int, mut has_values) = (study.forecasts(), false, false);
        while reader.advance()? {
            let Item::Frame(frame) = reader.item() else { continue };
            packet.rewalk(&frame, &lab.profile);
            trails.read(&packet, frame.bytes, |trail| {
                let mut hops = trail.hops.iter().filter(|hop| hop.port().is_some());
                has_int = true;
                has_values |= hops.any(|hop| hop.latency.or(hop.queue).is_some());
                study.observe(frame.time, trail);
            });
        }
        drop(progress);
        reader.summary().cut.iter().for_each(|cut| tell(format_args!("warning: {cut}")));
        study.end_recording();
        let lack = match () {
            () if study.forecasts() > before => continue,
            () if !has_int => "it has no INT; `decode` shows what it has",
            () if !has_values => "no hop gives a node ID, an egress port and a latency or a queue",
            () => "it is shorter than the horizon, or has no latencies for thresholds in time",
        };
        let problem = format!("{} gives no forecast: {lack}", files::name(path));
        match study.forecasts() == 0 && index + 1 == captures.len() {
            true => bail!(problem),
            false => tell(format_args!("warning: {problem}")),
        }
    }
    Ok(study)
}

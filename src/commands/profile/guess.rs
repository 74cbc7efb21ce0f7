//! `sinckit profile guess`

use crate::commands::outputs;
use crate::dialects::is_built_in;
use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use anyhow::ensure;
use serde::Serialize;
use sinckit_guess::{Guess, Known, Mark};
use sinckit_replay::Reader;
use sinckit_wire::{Merge, text};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(override_usage = "sinckit profile guess [OPTIONS] --in <FILE>... --out <FILE>...
       sinckit profile guess [OPTIONS] <FILE>...")]
#[command(after_help = "Examples:
  sinckit profile guess --in in.pcap --out out.pcap -o device.yaml
  sinckit profile guess mirror.pcap
  sinckit profile guess mirror.pcap --profile known.yaml --json guess.json

Each key is marked as observed, ambiguous or default. The keys that --profile sets are taken as
known. The exit status is 3 if nothing looks like SINC.")]
pub struct Args {
    /// One capture of both directions, in one file or more
    #[arg(value_name = "FILE", conflicts_with_all = ["inputs", "outputs"])]
    files: Vec<PathBuf>,

    /// What went into the switch; repeat it, one file a port
    #[arg(long = "in", value_name = "FILE", num_args = 1.., requires = "outputs")]
    #[arg(required_unless_present = "files")]
    inputs: Vec<PathBuf>,

    /// What came out of the switch; repeat it, one file a port
    #[arg(long = "out", value_name = "FILE", num_args = 1..)]
    outputs: Vec<PathBuf>,

    /// Write the profile here [default: standard output, unless --json takes that]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write each key with its mark, evidence and candidates as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    schema: u32,
    #[serde(flatten)]
    guess: &'a Guess,
}

pub fn run(args: &Args, lab: &Lab) -> anyhow::Result<Status> {
    let sent: Vec<&Path> = args.files.iter().chain(&args.inputs).map(AsRef::as_ref).collect();
    let came: Vec<&Path> = args.outputs.iter().map(AsRef::as_ref).collect();
    let json = args.json.as_deref();
    let standard = Some(Path::new("-")).filter(|_| !json.is_some_and(files::is_standard));
    let output = args.output.as_deref().or(standard);
    let written: Vec<&Path> = output.into_iter().chain(json).collect();
    outputs::check(lab, &[&sent[..], &came].concat(), &written)?;

    let guess = read(&sent, &came, &known(lab)?)?;
    if let Some(path) = json {
        files::write_text(path, &sinckit_report::json(&Json { schema: 1, guess: &guess }))?;
    }
    guess.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    if !guess.found {
        let given =
            if lab.profile_file.is_some() { ", and the code points in --profile" } else { "" };
        let frames = text::count(guess.frames, "frame");
        tell(format_args!(
            "nothing looks like SINC in {frames}; check the capture point and filter{given}"
        ));
        return Ok(Status::Inconclusive);
    }
    if let Some(path) = output {
        files::write_text(path, &guess.to_yaml())?;
    }
    sum_up(&guess);
    Ok(Status::Done)
}

fn known(lab: &Lab) -> anyhow::Result<Known> {
    let given = lab.profile_file.as_ref().filter(|path| !is_built_in(path));
    let Some(path) = given else { return Ok(Known::default()) };
    // The text is read again, because it also says which defaults are meant.
    ensure!(!files::is_stream(path), "`profile guess` needs --profile in a file, not a pipe");
    files::read_yaml(path, Known::parse)
}

fn read(sent: &[&Path], came: &[&Path], known: &Known) -> anyhow::Result<Guess> {
    let open = |paths: &[&Path], first: usize| {
        let readers = paths.iter().zip(first as u32..).map(|(path, file)| Reader::open(path, file));
        readers.collect::<Result<_, _>>().map(Merge::new)
    };
    let mut sides = [open(sent, 0)?, open(came, sent.len())?];
    let gauges = sides.iter().flat_map(Merge::lanes).map(Reader::gauge);
    let _progress = Progress::start("guessing", gauges);
    let names: Vec<String> = sent.iter().chain(came).map(|path| files::name(path)).collect();
    let [inputs, outputs] = &mut sides;
    let mut guess = Guess::read(inputs, Some(outputs).filter(|_| !came.is_empty()), known, &names)?;
    let cuts = sides.iter().flat_map(Merge::lanes).filter_map(|lane| lane.summary().cut.as_deref());
    guess.warnings.extend(cuts.map(text::printable));
    Ok(guess)
}

fn sum_up(guess: &Guess) {
    let marked = |mark| guess.keys.iter().filter(move |key| key.mark == mark);
    let observed = text::count(marked(Mark::Observed).count() as u64, "key");
    let ambiguous: Vec<&str> = marked(Mark::Ambiguous).map(|key| key.path.as_str()).collect();
    match ambiguous.len() {
        0 => tell(format_args!("{observed} observed, none ambiguous")),
        count @ ..=8 => {
            tell(format_args!("{observed} observed, {count} ambiguous: {}", ambiguous.join(", ")))
        }
        count => tell(format_args!("{observed} observed, {count} ambiguous")),
    }
}

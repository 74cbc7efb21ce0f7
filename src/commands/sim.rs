//! `sinckit sim`

use super::outputs;
use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use anyhow::{anyhow, bail};
use sinckit_replay::{Marks, Writer};
use sinckit_sim::{Options, Outcome, Scenario, Simulation};
use sinckit_wire::{CongestionMode, text};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sinckit sim examples/sim/seven-steps.yaml -o run.pcapng
  sinckit verify run.pcapng --setup run.setup.yaml
  sinckit sim examples/sim/incast.yaml --mode ecmp --seed 3 --json figures.json
  sinckit sim examples/sim/all-reduce.yaml -o spine1.pcapng --link '*-spine1' --snaplen 128

The exit status is 3 if the run did not finish.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The scenario, a YAML file
    scenario: PathBuf,

    /// The capture to write, a .pcapng with an interface for each link, or `-` for standard
    /// output. Without it the run only gives figures
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Where to write the setup that `verify` needs [default: for run.pcapng, run.setup.yaml]
    #[arg(long, value_name = "FILE")]
    setup_out: Option<PathBuf>,

    /// Write the summary as JSON too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Replace the scenario's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Replace its congestion mode: ecmp, cc, ar, uncoordinated or coordinated
    #[arg(long, value_name = "MODE")]
    mode: Option<CongestionMode>,

    /// Give a node a fault of `switch --role ROLE --list-faults`; may be repeated
    #[arg(long = "fault", value_name = "NODE=NAME", value_parser = node_and_fault)]
    faults: Vec<(String, String)>,

    /// Record these links, by name or pattern, in place of the scenario's; may be repeated
    #[arg(long = "link", value_name = "LINK", requires = "output")]
    links: Vec<String>,

    /// Record only this many bytes of each frame
    #[arg(long = "snaplen", visible_alias = "snap", value_name = "BYTES", requires = "output")]
    snap: Option<u32>,
}

fn node_and_fault(given: &str) -> Result<(String, String), &'static str> {
    let (node, fault) = given.rsplit_once('=').ok_or("name the node too, like leaf1=NAME")?;
    Ok((node.into(), fault.into()))
}

impl Args {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.seed, options.mode, options.snap) = (self.seed, self.mode, self.snap);
        options.faults.clone_from(&self.faults);
        if self.output.is_none() || !self.links.is_empty() {
            options.links = Some(self.links.clone());
        }
        options
    }

    fn setup_file(&self) -> Option<PathBuf> {
        let capture = self.output.as_ref().filter(|output| !files::is_stream(output));
        self.setup_out.clone().or_else(|| Some(capture?.with_extension("setup.yaml")))
    }
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let setup_file = args.setup_file();
    let outputs = [&args.output, &setup_file, &args.json];
    let outputs: Vec<&Path> = outputs.into_iter().flatten().map(AsRef::as_ref).collect();
    outputs::check(lab, &[&args.scenario], &outputs)?;
    let setup = lab.setup_file.is_some().then_some(&lab.setup);
    let scenario = files::read_yaml(&args.scenario, |file, text| {
        Scenario::parse_in(file, text, &lab.profile, setup)
    })?;
    let simulation = Simulation::new(&scenario, &args.options()).map_err(|why| anyhow!(why))?;

    let (Outcome { setup, summary, .. }, wrote) = match &args.output {
        None => (simulation.run(&mut |_| ControlFlow::Continue(())), None),
        Some(_) if simulation.interfaces().is_empty() => {
            bail!("the scenario records no link; choose some with --link, or leave out -o")
        }
        Some(output) => match record(simulation, output) {
            Err(error) if error.is_broken_pipe() => {
                for path in setup_file.iter().chain(&args.json).map(|path| path.display()) {
                    tell(format_args!("warning: the capture's reader left; {path} is not written"));
                }
                return Ok(Status::Done);
            }
            recorded => recorded.map(|(outcome, wrote)| (outcome, Some(wrote)))?,
        },
    };
    if let Some(path) = &setup_file {
        files::write_text(path, &setup.to_yaml())?;
    }
    if let Some(path) = &args.json {
        files::write_text(path, &summary.to_json())?;
    }
    match outputs.iter().any(|output| files::is_standard(output)) {
        true => summary.to_string().lines().filter(|line| !line.is_empty()).for_each(tell),
        false => files::print(&summary.to_string())?,
    }
    match (wrote, setup_file.filter(|path| !files::is_standard(path))) {
        (Some(wrote), Some(path)) => {
            tell(format_args!("{wrote}, and its setup to {}", path.display()))
        }
        (Some(wrote), None) => tell(wrote),
        (None, _) => {}
    }
    Ok(if summary.is_finished() { Status::Done } else { Status::Inconclusive })
}

/// Also says what was written.
fn record(
    simulation: Simulation,
    output: &Path,
) -> Result<(Outcome, String), sinckit_replay::Error> {
    let mut writer = Writer::create(output)?;
    if !writer.keeps_ports() {
        tell(
            "warning: a .pcap keeps neither links nor directions; `verify` needs a .pcapng for those",
        );
    }
    let links: Vec<&str> = simulation.interfaces().iter().map(String::as_str).collect();
    writer.name_ports(&links);
    let links = text::count(links.len() as u64, "link");
    let _progress = Progress::start("writing", [writer.gauge()]);
    let (mut frames, mut written) = (0, Ok(()));
    let outcome = simulation.run(&mut |frame| {
        frames += 1;
        written = writer.write(frame);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written?;
    writer.finish(Marks { complete: outcome.summary.is_complete(), ..Marks::default() })?;
    let name = match files::is_standard(output) {
        true => "standard output".into(),
        false => output.to_string_lossy(),
    };
    Ok((outcome, format!("wrote {} of {links} to {name}", text::count(frames, "frame"))))
}

//! `sinckit switch`

use crate::progress::Progress;
use crate::{Lab, Status, files, tell};
use anyhow::bail;
use sinckit_model::{Behaviour, DESTINATION_PORT, Fault, Node, Variation};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::text::count;
use sinckit_wire::units::Span;
use sinckit_wire::{Frame, Item, Merge, Nanos, Packet, Port, Source};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// What goes into the switch: a file, or a pcapng interface, is one port
    #[arg(long = "in", value_name = "FILE", num_args = 1.., required_unless_present = "list")]
    inputs: Vec<PathBuf>,

    /// What comes out, as .pcap or .pcapng
    #[arg(short, long, value_name = "FILE", required_unless_present = "list")]
    output: Option<PathBuf>,

    /// Give the switch a fault; repeat it for several
    #[arg(long = "fault", value_name = "NAME", value_parser = Fault::named)]
    faults: Vec<&'static Fault>,

    /// Make the switch differ in a legal way; repeat it for several
    #[arg(long = "variation", value_name = "NAME", value_parser = Variation::named)]
    variations: Vec<&'static Variation>,

    /// For the variations that draw lots
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How long a frame takes through the switch
    #[arg(long, value_name = "TIME", default_value = "1us")]
    latency: Span,

    /// Print the faults, one a line
    #[arg(long, group = "list", conflicts_with_all = ["inputs", "output"])]
    list_faults: bool,

    /// Print the legal variations, one a line
    #[arg(long, group = "list", conflicts_with_all = ["inputs", "output"])]
    list_variations: bool,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    match &args.output {
        Some(output) => match switch_files(&args, output, lab) {
            Err(error)
                if error.downcast_ref().is_some_and(sinckit_replay::Error::is_broken_pipe) => {}
            result => result?,
        },
        None if args.list_faults => list(Fault::all(), |fault| (fault.name, fault.summary))?,
        None => list(Variation::all(), |variation| (variation.name, variation.summary))?,
    }
    Ok(Status::Done)
}

fn list<T>(all: &[T], columns: fn(&T) -> (&str, &str)) -> anyhow::Result<()> {
    let width = all.iter().map(|item| columns(item).0.len()).max().unwrap_or(0);
    let lines =
        all.iter().map(columns).map(|(name, summary)| format!("{name:width$}  {summary}\n"));
    files::print(&lines.collect::<String>())
}

fn switch_files(args: &Args, output: &Path, lab: &Lab) -> anyhow::Result<()> {
    let paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    files::check_distinct(lab, &paths, &[output])?;
    let is_pcap =
        output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pcap"));
    if is_pcap && args.variations.iter().any(|variation| variation.name == "flooding") {
        bail!("a pcap has one port, where flooded copies would be duplicates; write a .pcapng");
    }
    let readers = paths.iter().zip(0..).map(|(path, file)| Reader::open(path, file));
    let mut input = Merge::new(readers.collect::<Result<_, _>>()?);
    let _progress = Progress::start("switching", input.lanes().iter().map(Reader::gauge));
    let mut run = Run::new(args, lab, Writer::create(output)?);

    let (mut latest, mut steps_back, mut drops) = (0, 0, 0u64);
    let (mut has_sinc, mut cut) = (false, 0);
    while input.advance()? {
        let mut frame = match input.item() {
            Item::Frame(frame) => frame,
            Item::Drops { count, .. } => {
                drops = drops.saturating_add(count);
                continue;
            }
        };
        let first_port = DESTINATION_PORT + 1 + input.lane() as Port;
        frame.port = frame.port.saturating_mul(paths.len() as Port).saturating_add(first_port);
        steps_back += u64::from(frame.time < latest);
        latest = frame.time.max(latest);
        frame.time = latest;
        if !has_sinc || frame.is_cut() {
            let message = Packet::walk_outer(&frame, &lab.profile).message(frame.bytes);
            has_sinc |= message.is_some();
            cut += u64::from(frame.is_cut() && message.is_none_or(|message| message.is_cut()));
        }
        run.step(|node, sink| node.receive(&frame, sink))?;
    }
    run.step(|node, sink| node.run_until(Nanos::MAX, sink))?;

    let summaries = || input.lanes().iter().map(Reader::summary);
    let complete = summaries().all(|summary| summary.cut.is_none());
    run.writer.finish(Marks { complete, switch_directions: true, ..Marks::default() })?;

    summaries().filter_map(|summary| summary.cut.as_ref()).for_each(warn);
    for (number, what) in [
        (drops, "missed by the capture, so the switch lacked them too"),
        (cut, "cut by the snap length, and so not computed on"),
        (steps_back, "earlier than the one before, and so taken to arrive with it"),
    ] {
        if number > 0 {
            warn(format_args!("{} {what}", count(number, "frame")));
        }
    }
    if !has_sinc {
        warn(format_args!(
            "no SINC packet on UDP port {}; for another port, set `sinc.udp_port` in a --profile",
            lab.profile.sinc.udp_port
        ));
    }
    for Twin { fault, .. } in &run.twins {
        warn(format_args!("the fault `{}` changed nothing here ({})", fault.name, fault.summary));
    }
    let frames_in = summaries().map(|summary| summary.frames).sum();
    tell(format_args!("{} in, {} out", count(frames_in, "frame"), run.frames_out));
    Ok(())
}

fn warn(message: impl std::fmt::Display) {
    tell(format_args!("warning: {message}"));
}

/// The same switch but for one fault. It runs until its output differs.
struct Twin {
    fault: &'static Fault,
    node: Box<dyn Node>,
}

struct Run {
    node: Box<dyn Node>,
    twins: Vec<Twin>,
    latency: Nanos,
    writer: Writer,
    frames_out: u64,
}

impl Run {
    fn new(args: &Args, lab: &Lab, writer: Writer) -> Self {
        let without = |left_out: Option<&str>| {
            let faults = args.faults.iter().copied().filter(|fault| Some(fault.name) != left_out);
            let (faults, variations) = (faults.collect(), args.variations.clone());
            let behaviour = Behaviour { faults, variations, seed: args.seed };
            sinckit_model::switch(&lab.profile, &lab.setup, &behaviour)
        };
        let is_chosen = |fault: &&Fault| args.faults.iter().any(|chosen| chosen.name == fault.name);
        let twins = Fault::all().iter().filter(is_chosen);
        let twins = twins.map(|fault| Twin { fault, node: without(Some(fault.name)) }).collect();
        Self { node: without(None), twins, latency: args.latency.0, writer, frames_out: 0 }
    }

    /// Does one thing to the switch and to its twins.
    fn step(
        &mut self,
        act: impl Fn(&mut dyn Node, &mut sinckit_model::Sink<'_>),
    ) -> Result<(), sinckit_replay::Error> {
        let mut written = Ok(());
        let mut digest = DefaultHasher::new();
        act(self.node.as_mut(), &mut |frame| {
            if !self.twins.is_empty() {
                absorb(&mut digest, frame);
            }
            if written.is_ok() {
                written = self.writer.write(&Frame { time: frame.time + self.latency, ..*frame });
                self.frames_out += 1;
            }
        });
        self.twins.retain_mut(|twin| {
            let mut twin_digest = DefaultHasher::new();
            act(twin.node.as_mut(), &mut |frame| absorb(&mut twin_digest, frame));
            twin_digest.finish() == digest.finish()
        });
        written
    }
}

fn absorb(digest: &mut DefaultHasher, frame: &Frame<'_>) {
    (frame.time, frame.port, frame.bytes).hash(digest);
}

//! `sinckit explain`

use super::outputs;
use crate::reel::{Reel, Set};
use crate::{Lab, Status, files, tell};
use anyhow::{Context, anyhow, bail};
use sinckit_monitor::{Explainer, Explanation, Sieve, Trouble};
use sinckit_replay::{Marks, Reader, Unfinished, Writer};
use sinckit_wire::{Frame, Item, Port, Source, text};
use std::collections::HashSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const EXAMPLES: &str = "\
Examples:
  sinckit explain run.pcapng
  sinckit explain run.pcapng --setup run.setup.yaml -o stall.pcapng
  sinckit explain run.pcapng --trouble 2 -o second.pcapng --json story.json

The exit status is 0 whatever went wrong in the capture; `verify` is the one to fail a run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture, or `-` for standard input
    file: PathBuf,

    /// Save the frames behind what went wrong first, as .pcap or .pcapng
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Save those of the Nth trouble instead
    #[arg(long, value_name = "N", requires = "output", default_value = "1")]
    trouble: NonZeroUsize,

    /// Write the explanation as JSON too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Do not run the verifier, which takes most of the time
    #[arg(long)]
    no_verify: bool,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let outputs: Vec<&Path> = args.output.iter().chain(&args.json).map(AsRef::as_ref).collect();
    outputs::check(lab, &[&args.file], &outputs)?;
    let is_read_again = !args.no_verify || args.output.is_some();
    let copy = (is_read_again && files::is_stream(&args.file) && !args.file.is_dir())
        .then(|| spool(&args.file))
        .transpose()?;
    let path = copy.as_ref().map_or(&*args.file, |(copy, _)| copy.path());
    let explanation = explain(path, !args.no_verify, lab).map_err(|error| match &copy {
        Some(_) => {
            anyhow!(format!("{error:#}").replace(&files::name(path), &files::name(&args.file)))
        }
        None => error,
    })?;

    super::outputs::print(&outputs, &explanation.to_string())?;
    if let Some(json) = &args.json {
        files::write_text(json, &sinckit_report::json(&explanation))?;
    }
    match (&args.output, explanation.troubles.get(args.trouble.get() - 1)) {
        (Some(output), Some(trouble)) => match save(trouble, path, output, lab) {
            Err(error) if error.is_broken_pipe() => {}
            saved => saved?,
        },
        (Some(output), None) if explanation.troubles.is_empty() => {
            tell(format_args!("nothing went wrong, so {} is not written", output.display()));
        }
        (Some(_), None) => {
            bail!("--trouble is {}, but the last is {}", args.trouble, explanation.troubles.len())
        }
        (None, _) => {}
    }
    Ok(Status::Done)
}

/// A stream can be read only once.
fn spool(stream: &Path) -> anyhow::Result<(NamedTempFile, Unfinished)> {
    let copy = || {
        let mut file = NamedTempFile::new()?;
        let unfinished = Unfinished::new(file.path());
        match files::is_standard(stream) {
            true => io::copy(&mut io::stdin().lock(), &mut file),
            false => io::copy(&mut std::fs::File::open(stream)?, &mut file),
        }
        .map(|_| (file, unfinished))
    };
    copy().with_context(|| format!("cannot copy {} to a temporary file", files::name(stream)))
}

/// The verifier reads along on another thread, exactly as `verify FILE` would.
fn explain(path: &Path, verifies: bool, lab: &Lab) -> anyhow::Result<Explanation> {
    let mut reel = Reel::open(Set::lone(path, 0), &lab.dialects)?;
    std::thread::scope(|scope| {
        let verifier = verifies.then(|| scope.spawn(|| super::verify::report_of(path, lab)));
        let (mut explainer, mut ports) =
            (Explainer::new(&lab.profile, &lab.setup), Ports::default());
        while reel.advance()? {
            match reel.item() {
                Item::Frame(frame) => {
                    ports.describe(frame.port, reel.reader(), &mut explainer);
                    explainer.frame(&frame);
                }
                Item::Drops { count, .. } => explainer.drops(count),
            }
        }
        let joined = verifier
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let (report, summary) = (joined.transpose()?, reel.reader().summary());
        let mut explanation = explainer.finish(summary.marks.complete, report.as_ref());
        explanation.notes.extend(summary.cut.iter().map(|cut| format!("Warning: {cut}.")));
        Ok(explanation)
    })
}

/// Those that the explainer knows.
#[derive(Default)]
struct Ports {
    /// How many come before the first frame. A later section mostly names them again.
    first: Option<Port>,
    later: HashSet<Port>,
}

impl Ports {
    /// For each frame.
    #[inline]
    fn describe(&mut self, port: Port, reader: &Reader, explainer: &mut Explainer) {
        let names = &reader.summary().interfaces;
        let first = *self.first.get_or_insert_with(|| {
            names.iter().zip(0..).for_each(|(name, port)| explainer.describe(port, name));
            names.len() as Port
        });
        if let Some(name) = names.get(port as usize).filter(|_| port >= first)
            && self.later.insert(port)
        {
            explainer.describe_in_file(port, name, reader.details().interface);
        }
    }
}

/// Each frame is saved as it was captured, in its port's dialect, with its number as a comment.
fn save(
    trouble: &Trouble,
    path: &Path,
    output: &Path,
    lab: &Lab,
) -> Result<(), sinckit_replay::Error> {
    let (mut reel, mut writer) =
        (Reel::open(Set::lone(path, 0), &lab.dialects)?, Writer::create(output)?);
    let (mut sieve, mut saved) = (Sieve::new(&trouble.selector, &lab.profile), 0);
    while reel.advance()? {
        if let (Item::Frame(read), Item::Frame(captured)) = (reel.item(), reel.reader().item())
            && sieve.matches(&read)
        {
            let frame = Frame { port: read.port, ..captured };
            let names = reel.reader().summary().interfaces.iter();
            writer.describe_ports(names.map(|name| (name.as_str(), frame.link)));
            writer.write_commented(&frame, &format!("frame {}", frame.origin.number))?;
            saved += 1;
        }
    }
    writer.finish(Marks::default())?;
    tell(format_args!("saved {} in {}", text::count(saved, "frame"), output.display()));
    Ok(())
}

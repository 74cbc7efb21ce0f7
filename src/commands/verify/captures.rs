//! The files of a run, and what they say of themselves.

use crate::progress::Progress;
use crate::{Lab, files, tell};
use anyhow::{bail, ensure};
use sinckit_replay::{Reader, Summary};
use sinckit_verify::{Evidence, Options, Report, Verifier};
use sinckit_wire::{Direction, FrameBuf, Item, Recorded, Source};
use std::path::PathBuf;

/// No excerpt comes near this, so a larger file is not worth reading to its end.
const LARGEST_EXCERPT: usize = 512 << 20;

pub enum Captures {
    Sides { inputs: Vec<PathBuf>, outputs: Vec<PathBuf> },
    Excerpt(PathBuf),
}

impl Captures {
    /// A frame's origin counts files in this order.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        match self {
            Self::Sides { inputs, outputs } => inputs.iter().chain(outputs),
            Self::Excerpt(path) => std::slice::from_ref(path).iter().chain(&[]),
        }
    }

    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Sides { inputs, outputs } => inputs.iter_mut().chain(outputs).collect(),
            Self::Excerpt(path) => vec![path],
        }
    }

    /// A file given twice would double every packet.
    pub fn check(&self) -> anyhow::Result<()> {
        let Self::Sides { inputs, outputs } = self else { return Ok(()) };
        for (side, flag) in [(inputs, "--in"), (outputs, "--out")] {
            for (index, path) in side.iter().enumerate() {
                if side[..index].iter().any(|earlier| files::is_same_file(earlier, path)) {
                    bail!("{} is given twice for {flag}", path.display());
                }
            }
        }
        for input in
            inputs.iter().filter(|input| outputs.iter().any(|o| files::is_same_file(input, o)))
        {
            tell(format_args!("warning: {} is given for both --in and --out", input.display()));
        }
        Ok(())
    }

    pub fn judge(&self, lab: &Lab, options: &Options) -> anyhow::Result<Report> {
        let readers = self.paths().zip(0..).map(|(path, file)| Reader::open(path, file));
        let mut readers = readers.collect::<Result<Vec<_>, _>>()?;
        let _progress = Progress::start("judging", readers.iter().map(Reader::gauge));
        let Self::Sides { inputs, .. } = self else {
            let frames = read_excerpt(&mut readers[0], &options.files[0])?;
            return Ok(judge_excerpt(&frames, lab, options));
        };
        let (inputs, outputs) = readers.split_at_mut(inputs.len());
        let (sent, came) = (inputs.iter_mut().collect(), outputs.iter_mut().collect());
        let verifier = Verifier::read(sent, came, &lab.profile, &lab.setup, options)?;
        let is_whole = |side: &[Reader]| side.iter().all(|file| file.summary().marks.complete);
        let summaries: Vec<&Summary> =
            inputs.iter().chain(&*outputs).map(Reader::summary).collect();
        let mut evidence = Evidence::default();
        evidence.inputs_whole = is_whole(inputs);
        evidence.outputs_whole = is_whole(outputs);
        evidence.cut = summaries.iter().filter_map(|summary| summary.cut.clone()).collect();
        evidence.untimed = summaries.iter().map(|summary| summary.untimed).sum();
        Ok(verifier.finish(&evidence))
    }
}

fn read_excerpt(reader: &mut Reader, name: &str) -> anyhow::Result<Vec<FrameBuf>> {
    let (mut frames, mut bytes) = (Vec::new(), 0);
    while bytes < LARGEST_EXCERPT && reader.advance()? {
        match reader.item() {
            Item::Frame(frame) if frame.direction != Direction::Unknown => {
                bytes += frame.bytes.len() + size_of::<FrameBuf>();
                frames.push(FrameBuf::from(&frame));
            }
            _ => break,
        }
    }
    ensure!(
        reader.summary().marks.excerpt,
        "{name} was not saved by --artifacts, so it does not tell what went into the switch from \
         what came out; give one capture of each with --in and --out"
    );
    Ok(frames)
}

pub fn judge_excerpt(frames: &[FrameBuf], lab: &Lab, options: &Options) -> Report {
    let (inputs, outputs): (Vec<FrameBuf>, Vec<FrameBuf>) =
        frames.iter().cloned().partition(|frame| frame.direction == Direction::In);
    let (inputs, outputs) = (vec![Recorded::new(&inputs)], vec![Recorded::new(&outputs)]);
    let mut options = options.clone();
    options.one_clock = true;
    let Ok(verifier) = Verifier::read(inputs, outputs, &lab.profile, &lab.setup, &options);
    let mut evidence = Evidence::default();
    evidence.excerpt = true;
    (evidence.inputs_whole, evidence.outputs_whole) = (options.complete, options.complete);
    verifier.finish(&evidence)
}

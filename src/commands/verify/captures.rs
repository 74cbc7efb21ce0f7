//! The files of a run, and the judging of one capture a side.

use super::ports::Ports;
use super::tape::{self, Tape};
use super::{Args, Terms, single};
use crate::dialects::Dialects;
use crate::progress::Progress;
use crate::{Lab, files, reel, tell};
use anyhow::{bail, ensure};
use sinckit_verify::{Evidence, Fabric, Limit, Report, Verifier};
use sinckit_wire::Role;
use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;

pub struct Captures {
    /// A frame's origin counts files in this order.
    pub paths: Vec<PathBuf>,
    /// `None` for one capture of both directions.
    pub first_output: Option<usize>,
    /// Those that say how they were taken, for a command that repeats the run.
    pub flags: String,
    pub dialects: Dialects,
}

impl Captures {
    pub fn of(args: &Args, lab: &Lab) -> anyhow::Result<Self> {
        let Args { files, inputs, outputs, .. } = args;
        ensure!(
            inputs.is_empty() == outputs.is_empty() || args.role == Role::Host,
            "--in needs --out; for one capture of both directions, give the file without a flag"
        );
        // A file given twice would double every packet.
        for (paths, flag) in [(files, ""), (inputs, " for --in"), (outputs, " for --out")] {
            if let Some(path) = repeated(paths) {
                bail!("{} is given twice{flag}", path.display());
            }
        }
        if let Some(path) = repeated(&[&inputs[..], outputs].concat()) {
            tell(format_args!("warning: {} is given for both --in and --out", path.display()));
        }
        Ok(Self {
            paths: [&files[..], inputs, outputs].concat(),
            first_output: (!inputs.is_empty()).then_some(inputs.len()),
            flags: args.capture_flags(),
            dialects: lab.dialects.clone(),
        })
    }

    pub fn judge(&self, mut terms: Terms<'_>) -> anyhow::Result<Report> {
        let ports = RefCell::new(Ports::new(&terms.setup));
        let (all, split) = (self.paths.len(), self.first_output.unwrap_or(self.paths.len()));
        let (mut inputs, mut outputs) =
            (self.open(0..split, &ports)?, self.open(split..all, &ports)?);
        let gauges = inputs.iter().chain(&outputs).map(Tape::gauge);
        let _progress =
            Progress::start("judging", gauges.collect::<Option<Vec<_>>>().unwrap_or_default());
        if self.first_output.is_none() {
            return single::judge(inputs, &ports, terms);
        }
        let lanes = [inputs.len(), outputs.len()];
        if Fabric::is_called_for(&terms.setup, terms.options.role, true) {
            let points = ports.borrow_mut().place(&mut terms, lanes);
            let Terms { profile, setup, options, .. } = &terms;
            let sides = [inputs.iter_mut().collect(), outputs.iter_mut().collect()];
            let fabric = Fabric::read(sides, &points, profile, setup, options)?;
            return Ok(conclude([&inputs, &outputs], |evidence| fabric.finish(evidence)));
        }
        let note = ports.borrow_mut().pair(&mut terms, lanes)?;
        let Terms { profile, setup, options, .. } = &terms;
        let (sent, came) = (inputs.iter_mut().collect(), outputs.iter_mut().collect());
        let verifier = Verifier::read(sent, came, profile, setup, options)?;
        let mut report = conclude([&inputs, &outputs], |evidence| verifier.finish(evidence));
        report.notes.extend(note);
        Ok(report)
    }

    fn open<'p>(
        &self,
        files: Range<usize>,
        ports: &'p RefCell<Ports>,
    ) -> anyhow::Result<Vec<Tape<'p>>> {
        let sets = reel::sets(&self.paths[files.clone()], files.start as u32)?;
        sets.into_iter().map(|set| Ok(Tape::open(set, ports, &self.dialects)?)).collect()
    }
}

/// Finishes a run with what its files say of themselves.
fn conclude(
    [inputs, outputs]: [&[Tape<'_>]; 2],
    finish: impl FnOnce(&Evidence) -> Report,
) -> Report {
    let mut evidence = tape::evidence(inputs, outputs);
    for (tapes, is_input) in [(inputs, true), (outputs, false)] {
        let gaps = tapes.iter().flat_map(|tape| tape.set().gap());
        evidence.limits.extend(gaps.map(|gap| Limit::gap(is_input, !is_input, gap)));
    }
    let mut report = finish(&evidence);
    report.notes.extend(inputs.iter().chain(outputs).filter_map(|tape| tape.set().note()));
    report
}

fn repeated(paths: &[PathBuf]) -> Option<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    let mut files = paths.iter().filter(|path| !files::is_stream(path));
    files.find(|path| !seen.insert(path.canonicalize().unwrap_or_else(|_| path.into()))).cloned()
}

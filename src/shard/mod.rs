//! `--shard` and `--start-at`: one job on several machines, under someone else's launcher.

mod launcher;
mod run;
mod sources;
mod start;

pub use run::Run;
pub use sources::{Divided, Sources};
pub use start::Start;

use crate::{files, tell};
use anyhow::{Context, ensure};
use sinckit_verify::Shard;
use std::path::PathBuf;

const HEADING: &str = "Many machines";
const PLACEHOLDER: &str = "{shard}";

#[derive(clap::Args)]
#[group(id = "Sharding")]
pub struct Flags {
    /// Do one part of the job: sources when sending, groups when verifying. I counts from 0, and
    /// `auto` reads it from mpirun or Slurm. {shard} in an output or an interface stands for I
    #[arg(long, value_name = "I/N|auto", value_parser = choice, help_heading = HEADING)]
    shard: Option<Choice>,

    /// Begin at this time: 2026-01-31T12:00:00Z, or seconds since 1970
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    start_at: Option<Start>,
}

#[derive(Clone, Copy)]
enum Choice {
    Given(Shard),
    Auto,
}

fn choice(text: &str) -> Result<Choice, String> {
    if text == "auto" { Ok(Choice::Auto) } else { text.parse().map(Choice::Given) }
}

/// What falls to this process.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub shard: Shard,
    pub start: Option<Start>,
    /// Otherwise a placeholder is a name like any other.
    was_asked_for: bool,
    /// Every rank has the same command line.
    pub is_launched: bool,
}

impl Flags {
    /// Says which shard it is.
    pub fn part(&self) -> anyhow::Result<Part> {
        let launched = launcher::find(&|name| std::env::var(name).ok());
        let whole = Part { start: self.start_at, ..Part::default() };
        match self.shard {
            None => {
                if let Ok(Some((shard, launcher))) = launched
                    && shard.is_part()
                {
                    tell(format_args!(
                        "note: {launcher} makes this task {shard}, but without --shard it does the \
                         whole job"
                    ));
                }
                Ok(whole)
            }
            Some(Choice::Given(shard)) => {
                tell(format_args!("shard {shard}"));
                Ok(Part { shard, was_asked_for: true, ..whole })
            }
            Some(Choice::Auto) => {
                let (shard, launcher) = launched?.context(
                    "--shard auto finds no rank of Open MPI or Slurm in the environment; start it \
                     with mpirun or srun, or give --shard I/N",
                )?;
                tell(format_args!("shard {shard}, from {launcher}"));
                Ok(Part { shard, was_asked_for: true, is_launched: true, ..whole })
            }
        }
    }
}

impl Part {
    pub fn fill(&self, name: &mut String) {
        if self.was_asked_for {
            *name = name.replace(PLACEHOLDER, &self.shard.index().to_string());
        }
    }

    /// Refuses a name that every rank would write to.
    pub fn fill_output(&self, path: &mut Option<PathBuf>, flag: &str) -> anyhow::Result<()> {
        let Some(path) = path else { return Ok(()) };
        if let Some(name) = path.to_str().filter(|name| name.contains(PLACEHOLDER)) {
            let mut name = name.to_owned();
            self.fill(&mut name);
            *path = name.into();
            return Ok(());
        }
        ensure!(
            !(self.is_launched && self.shard.is_part()),
            "all {} shards would write {flag} to {}; give a name with {PLACEHOLDER} in it",
            self.shard.count(),
            if files::is_standard(path) {
                "standard output".into()
            } else {
                path.to_string_lossy()
            }
        );
        Ok(())
    }
}

//! Where results go: the flags of `verify`, `test` and `bench`, and any command's check of its files.

use crate::shard::Part;
use crate::{Lab, files, terminal};
use anyhow::anyhow;
use serde::Serialize;
use sinckit_report::Matrix;
use sinckit_verify::Waivers;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Why the [`screen`] failed, which is told once the files are written.
static UNSHOWN: OnceLock<String> = OnceLock::new();

#[derive(clap::Args)]
pub struct Outputs {
    /// What to call the device in the results
    #[arg(long, value_name = "NAME", value_parser = name, help_heading = "Output")]
    pub device: Option<String>,

    /// Write the results as JSON, which `sinckit report` reads
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,

    /// Write the results as one HTML page that needs no other file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
}

/// For a command that judges by the rules.
#[derive(clap::Args)]
pub struct Verdicts {
    /// Known violations that should not fail the run, each with a reason
    #[arg(long, value_name = "FILE", help_heading = "Judging")]
    pub waivers: Option<PathBuf>,

    #[command(flatten)]
    pub outputs: Outputs,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,
}

#[derive(Serialize)]
struct Stamped<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    command: &'a str,
    version: &'a str,
}

impl Outputs {
    pub fn paths(&self) -> Vec<&Path> {
        [&self.json, &self.html].into_iter().flatten().map(AsRef::as_ref).collect()
    }

    /// Whether the bytes behind findings and the latency are worth gathering.
    pub fn keep_evidence(&self) -> bool {
        !self.paths().is_empty()
    }

    /// The page is drawn from the JSON, so that `report` can draw the same one later.
    pub fn write(&self, command: &str, result: &impl Serialize) -> anyhow::Result<()> {
        let version = env!("CARGO_PKG_VERSION");
        let json = sinckit_report::json(&Stamped { result, command, version });
        let draw = |path: &PathBuf| {
            let alone = Matrix::new(vec![("the result".into(), serde_json::from_str(&json)?)]);
            files::write_text(path, &alone.map_err(|why| anyhow!(why))?.html())
        };
        files::all_of([
            self.json.iter().try_for_each(|path| files::write_text(path, &json)),
            self.html.iter().try_for_each(draw),
            UNSHOWN.get().map_or(Ok(()), |why| Err(anyhow!(why))),
        ])
    }
}

impl Verdicts {
    pub fn paths(&self) -> Vec<&Path> {
        self.outputs.paths().into_iter().chain(self.junit.as_deref()).collect()
    }

    /// Puts a shard's index into the names.
    pub fn name_for(&mut self, part: Part) -> anyhow::Result<()> {
        part.fill_output(&mut self.outputs.json, "--json")?;
        part.fill_output(&mut self.outputs.html, "--html")?;
        part.fill_output(&mut self.junit, "--junit")
    }

    pub fn has_json(&self) -> bool {
        self.outputs.json.is_some()
    }

    pub fn read_waivers(&self) -> anyhow::Result<Waivers> {
        let waivers = self.waivers.as_deref().map(|path| files::read_yaml(path, Waivers::parse));
        Ok(waivers.transpose()?.unwrap_or_default())
    }

    pub fn write(
        &self,
        command: &str,
        result: &impl Serialize,
        junit: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        files::all_of([
            self.outputs.write(command, result),
            self.junit.as_ref().map_or(Ok(()), |path| files::write_text(path, &junit())),
        ])
    }
}

pub fn name(given: &str) -> Result<String, String> {
    if given.trim().is_empty() { Err("a name cannot be empty".into()) } else { Ok(given.into()) }
}

/// Finds out before a long run that its results would replace an input, or have nowhere to go.
pub fn check(lab: &Lab, inputs: &[&Path], outputs: &[&Path]) -> anyhow::Result<()> {
    files::check_distinct(lab, inputs, outputs)?;
    files::check_folders(outputs)
}

/// The text makes way for a result on standard output.
pub fn print(outputs: &[&Path], text: &str) -> anyhow::Result<()> {
    match outputs.iter().any(|path| files::is_standard(path)) {
        true => {
            let text = terminal::harmless(text, io::stderr().is_terminal());
            io::stderr().write_all(text.as_bytes()).or(Ok(()))
        }
        false => files::print(text),
    }
}

/// The same for a run that must outlast its terminal.
pub fn screen<'a>(outputs: &'a [&Path]) -> impl Fn(String) + 'a {
    |text| _ = print(outputs, &text).map_err(|error| UNSHOWN.set(format!("{error:#}")))
}

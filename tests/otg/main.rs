//! `sinckit gen --otg`

mod command;
mod snappi;

use assert_cmd::{Command, cargo_bin_cmd};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

/// A scenario in a folder of its own.
struct Bench(TempDir);

impl Bench {
    fn new(scenario: &str) -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        fs::write(bench.path("scenario.yaml"), scenario).unwrap();
        bench
    }

    fn of_entry(entry: &str) -> Self {
        Self::new(&format!("traffic: [{entry}]"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `gen`, and gives what it tells.
    fn craft(&self, flags: &[&str], code: i32) -> String {
        let run = self.command().args(flags).assert().code(code);
        String::from_utf8_lossy(&run.get_output().stderr).into()
    }

    fn command(&self) -> Command {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).args(["gen", "scenario.yaml"]);
        command
    }

    /// Writes `flows.json`, and gives what it tells.
    fn export(&self, flags: &[&str]) -> String {
        self.craft(&[&["--otg", "flows.json"], flags].concat(), 0)
    }
}

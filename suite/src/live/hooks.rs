//! The vendor's commands that program the device before a case, and clear it after.

use crate::device::process::{self, Bounds, Placeholder};
use crate::plan::Programme;
use crate::{Error, Trial, Wiring};
use std::fs;
use std::time::Duration;
use tempfile::TempDir;

const PLACEHOLDERS: [Placeholder; 3] =
    [("{groups}", "SINCKIT_GROUPS"), ("{setup}", "SINCKIT_SETUP"), ("{case}", "SINCKIT_CASE")];

/// `EX_TEMPFAIL`. With it, `--after` says that something in the lab disturbed the attempt.
pub(super) const DISTURBED: i32 = 75;

/// What the hooks of one case are given.
pub(super) struct Briefing<'a> {
    case: &'a str,
    folder: TempDir,
}

impl<'a> Briefing<'a> {
    pub fn write(trial: &Trial<'a>, wiring: &Wiring) -> Result<Self, Error> {
        let temporary = std::env::temp_dir();
        let folder = tempfile::Builder::new().prefix("sinckit-").tempdir();
        let folder = folder.map_err(Error::file("make a folder in", &temporary))?;
        let programme = Programme::of(trial, wiring);
        let texts = [sinckit_report::json(&programme), programme.setup(trial).to_yaml()];
        for (name, text) in ["groups.json", "setup.yaml"].into_iter().zip(texts) {
            let path = folder.path().join(name);
            fs::write(&path, text).map_err(Error::file("write", &path))?;
        }
        Ok(Self { case: trial.case, folder })
    }

    /// `flag` names the hook in the error. Gives its words if it ends with the status `excuse`.
    pub fn run(
        &self,
        flag: &str,
        command: &str,
        time_limit: Duration,
        excuse: Option<i32>,
    ) -> Result<Option<String>, String> {
        let [groups, setup] =
            ["groups.json", "setup.yaml"].map(|name| self.folder.path().join(name));
        let bounds = Bounds { time: time_limit, input: Some(&groups), output: None, excuse };
        let values = [groups.as_os_str(), setup.as_os_str(), self.case.as_ref()];
        process::run(command, &PLACEHOLDERS, &values, &bounds, |words| Ok(words.map(String::from)))
            .map_err(|problem| format!("the {flag} hook failed: {problem}"))
    }
}

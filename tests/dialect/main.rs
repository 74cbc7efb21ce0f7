//! `profile diff`, translation between profiles, and a profile for each port.

mod command;
mod diff;
mod frames;
mod ports;
mod properties;
#[allow(dead_code)]
#[path = "../decode/support.rs"]
mod support;

use assert_cmd::cargo_bin_cmd;
use sinckit_dialect::Translator;
use sinckit_gen::Scenario;
use sinckit_wire::{FrameBuf, Profile, Setup, Source};
use std::path::PathBuf;
use support::Printed;

/// It means what the default does for its three operations.
const SMALL: &str = "name: small
sinc:
  udp_port: 5000
  byte_order: little
  offset: {from: start, unit: 4}
  operations: {1: {op: sum, type: i32}, 2: {op: cas, type: u32}, 3: {op: fetch-add, type: u32}}
";

#[track_caller]
fn profile(text: &str) -> Profile {
    Profile::parse("profile", text.as_bytes()).unwrap_or_else(|why| panic!("{why}\n{text}"))
}

#[track_caller]
fn craft(scenario: &str, profile: &Profile) -> Vec<FrameBuf> {
    let scenario = Scenario::parse_in("scenario", scenario.as_bytes(), profile, &Setup::default());
    let scenario = scenario.unwrap();
    let (mut frames, mut crafted) = (scenario.frames(None), Vec::new());
    while frames.advance() == Ok(true) {
        crafted.push(FrameBuf::from(&frames.frame()));
    }
    crafted
}

#[track_caller]
fn translate(frames: &[FrameBuf], translator: &mut Translator) -> Vec<FrameBuf> {
    frames.iter().map(|it| FrameBuf::from(&translator.translate(&it.frame()).unwrap())).collect()
}

/// Where the commands of one test run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `args` are split at spaces.
    #[track_caller]
    fn run(&self, args: &str, status: i32) -> Printed {
        let mut command = cargo_bin_cmd!("sinckit");
        support::run(command.current_dir(self.0.path()).args(args.split_whitespace()), status)
    }

    fn bytes(&self, capture: &str) -> Vec<Vec<u8>> {
        support::frames(&self.path(capture)).into_iter().map(|frame| frame.bytes).collect()
    }
}

//! `sinckit rewrite`, with tshark and tcprewrite as outside witnesses.

mod command;
mod cutting;
mod properties;
mod shapes;
#[allow(dead_code)]
#[path = "../decode/support.rs"]
mod support;
mod values;
mod witness;

use assert_cmd::{Command, cargo_bin_cmd};
use std::path::Path;
use support::{Capture, frames, run};

/// `args` are split at spaces.
fn command(input: &Path, output: &Path, args: &str) -> Command {
    let mut command = cargo_bin_cmd!("sinckit");
    command.arg("rewrite").arg(input).arg("-o").arg(output).args(args.split_whitespace());
    command
}

/// The new capture, and the summary.
#[track_caller]
fn rewrite_saying(input: &Path, args: &str) -> (Capture, String) {
    let output = Capture::named("new.pcapng");
    let said = run(&mut command(input, &output, args), 0).err;
    (output, said)
}

#[track_caller]
fn rewrite(input: &Path, args: &str) -> Capture {
    rewrite_saying(input, args).0
}

/// The message of a run that must fail, and leave nothing behind.
#[track_caller]
fn refusal(input: &Path, args: &str) -> String {
    let output = Capture::named("new.pcapng");
    let said = run(&mut command(input, &output, args), 2).err;
    assert_eq!(output.parent().unwrap().read_dir().unwrap().count(), 0, "{args}");
    said
}

fn bytes(capture: &Path) -> Vec<Vec<u8>> {
    frames(capture).into_iter().map(|frame| frame.bytes).collect()
}

fn public(name: &str) -> Option<std::path::PathBuf> {
    support::corpus(&format!("public/{name}"))
}

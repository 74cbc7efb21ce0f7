//! `sinckit diff`

mod fields;
mod pairing;
mod properties;
#[allow(dead_code)]
#[path = "../decode/support.rs"]
mod support;

use assert_cmd::{Command, cargo_bin_cmd};
use serde_json::Value;
use std::path::Path;

/// `args` are split at spaces.
fn command(a: &Path, b: &Path, args: &str) -> Command {
    let mut command = cargo_bin_cmd!("sinckit");
    command.arg("diff").args([a, b]).args(args.split_whitespace());
    command
}

/// The JSON, whose verdict the exit status must agree with.
#[track_caller]
fn diff(a: &Path, b: &Path, args: &str) -> Value {
    let output = command(a, b, args).args(["--json", "-"]).output().unwrap();
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let verdicts = ["same", "different", "", "inconclusive"];
    assert_eq!(report["verdict"], verdicts[output.status.code().unwrap() as usize]);
    report
}

/// The fields that differ, sorted and joined by spaces.
#[track_caller]
fn differing(a: &Path, b: &Path, args: &str) -> String {
    let report = diff(a, b, args);
    assert_eq!(report["unpaired"], serde_json::json!({"a": 0, "b": 0}));
    let fields = report["fields"].as_array().unwrap().iter().filter(|one| one["differing"] != 0);
    let mut names: Vec<&str> = fields.map(|one| one["field"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(report["verdict"] == "same", names.is_empty());
    names.join(" ")
}

fn rewritten(input: &Path, args: &str) -> support::Capture {
    let output = support::Capture::named("rewritten.pcapng");
    let mut command = cargo_bin_cmd!("sinckit");
    command.arg("rewrite").arg(input).arg("-o").arg(&output.path).args(args.split_whitespace());
    support::run(&mut command, 0);
    output
}

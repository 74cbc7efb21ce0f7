//! `sinckit sim`, as a user runs it.

use assert_cmd::{Command, cargo_bin_cmd};
use serde_json::Value;
use sinckit_replay::Reader;
use sinckit_wire::{Setup, Source};
use std::fs;
use std::path::Path;

const SEVEN_STEPS: &str = include_str!("../examples/sim/seven-steps.yaml");

/// In `folder`, with the scenario on standard input.
fn sim(folder: &Path, scenario: &str, flags: &str) -> Command {
    let mut command = cargo_bin_cmd!("sinckit");
    command
        .current_dir(folder)
        .args(["sim", "-"])
        .args(flags.split_whitespace())
        .write_stdin(scenario);
    command
}

fn files(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> = names.map(|name| name.to_string_lossy().into()).collect();
    names.sort();
    names
}

fn is_marked_complete(capture: &Path) -> bool {
    let mut reader = Reader::open(capture, 0).unwrap();
    while reader.advance().unwrap() {}
    reader.summary().marks.complete
}

#[test]
fn it_writes_a_capture_that_verify_passes_with_the_setup_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let run = sim(folder.path(), SEVEN_STEPS, "-o run.pcapng --json run.json").assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("1 reroute"));
    assert_eq!(files(folder.path()), ["run.json", "run.pcapng", "run.setup.yaml"]);
    assert!(is_marked_complete(&at("run.pcapng")));
    let json: Value = serde_json::from_slice(&fs::read(at("run.json")).unwrap()).unwrap();
    assert!(json["schema"] == 1 && json["finished"] == true && json["bytes"] == 1_400_000);

    let piped = sim(folder.path(), SEVEN_STEPS, "-o -").assert().success();
    assert!(piped.get_output().stdout == fs::read(at("run.pcapng")).unwrap());
    let mut verify = cargo_bin_cmd!("sinckit");
    verify.arg("verify").arg(at("run.pcapng")).arg("--setup").arg(at("run.setup.yaml"));
    verify.assert().success();
}

#[test]
fn flags_overrule_the_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--mode ar --seed 7 --json - --setup-out lab.yaml";
    let run = sim(folder.path(), SEVEN_STEPS, flags).assert().success();
    let json: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert!(json["mode"] == "ar" && json["seed"] == 7 && json["total"]["marked"] == 0);
    assert_eq!(files(folder.path()), ["lab.yaml"]);
    let setup = Setup::parse("lab", &fs::read(folder.path().join("lab.yaml")).unwrap()).unwrap();
    assert_eq!(setup.congestion.mode.name(), "ar");

    let traffic = "traffic: [flow: {from: A, to: B, bytes: 1}]";
    let run = sim(folder.path(), traffic, "--setup lab.yaml").assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("13 links; mode ar"));
}

#[test]
fn a_run_that_does_not_finish_says_so_and_is_not_marked_complete() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = format!("{SEVEN_STEPS}limit: 1ms");
    let run = sim(folder.path(), &scenario, "-o run.pcapng").assert().code(3);
    assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("NOT FINISHED"));
    assert!(!is_marked_complete(&folder.path().join("run.pcapng")));
}

#[test]
fn bad_usage_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, wanted) in [
        ("-o run.txt", "must end in .pcap or .pcapng"),
        ("-o run.pcapng --link L9-*", "no link matches `L9-*`"),
        ("-o run.pcapng --fault L1", "name the node too"),
        ("-o run.pcapng --fault L1=nonsense", "unknown fault `nonsense`"),
        ("-o run.pcapng --json run.setup.yaml", "given for two outputs"),
        ("-o run.pcapng --json nowhere/run.json", "there is no folder nowhere"),
        ("--mode fast", "unknown mode `fast`"),
    ] {
        let run = sim(folder.path(), SEVEN_STEPS, flags).assert().code(2);
        let said = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(said.contains(wanted) && files(folder.path()).is_empty(), "{flags}: {said}");
    }
}

#[test]
fn every_example_finishes_but_the_one_that_stalls() {
    for example in fs::read_dir("examples/sim").unwrap() {
        let path = example.unwrap().path();
        let status = if path.ends_with("sinc-stall.yaml") { 3 } else { 0 };
        cargo_bin_cmd!("sinckit").arg("sim").arg(path).assert().code(status);
    }
}

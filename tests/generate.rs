//! `sinckit gen`, as a user runs it.

use assert_cmd::{Command, cargo_bin_cmd};
use sinckit_replay::Reader;
use sinckit_wire::{Direction, Item, Source};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn craft(scenario: impl AsRef<Path>, output: &Path) -> Command {
    let mut command = cargo_bin_cmd!("sinckit");
    command.arg("gen").arg(scenario.as_ref()).arg("-o").arg(output);
    command
}

fn stderr(command: &mut Command, code: i32) -> String {
    String::from_utf8_lossy(&command.assert().code(code).get_output().stderr).into()
}

fn examples() -> Vec<PathBuf> {
    let paths = fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).collect()
}

#[test]
fn every_example_passes_on_the_reference_switch() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.pcapng", "out.pcapng"].map(|name| folder.path().join(name));
    let lab = ["--profile", "examples/lab/profile.yaml", "--setup", "examples/lab/setup.yaml"];
    let plain = examples().into_iter().map(|example| (example, &lab[..0]));
    for (example, lab) in plain.chain([("examples/demo.yaml".into(), &lab[..])]) {
        assert!(!stderr(craft(&example, &input).args(lab), 0).contains("warning"));
        let sinckit = |command: &str, output_flag: &str, code: i32| {
            let mut run = cargo_bin_cmd!("sinckit");
            run.args([command, "--in"]).arg(&input).arg(output_flag).arg(&output).args(lab);
            run.assert().append_context("example", example.display().to_string()).code(code);
        };
        sinckit("switch", "-o", 0);
        // These hold too little SINC for a verdict on a SINC switch.
        let thin = ["every-format.yaml", "ccm.yaml", "int.yaml"];
        sinckit("verify", "--out", if thin.iter().any(|it| example.ends_with(it)) { 3 } else { 0 });
    }
}

#[test]
fn a_pcapng_is_marked_complete_and_inbound() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.pcapng");
    let told = stderr(craft("-", &path).write_stdin("traffic: [reduce: {rounds: 2}]"), 0);
    assert!(told.contains("wrote 8 frames (720 bytes over 7us, seed 1)"), "{told}");
    let mut reader = Reader::open(&path, 0).unwrap();
    while reader.advance().unwrap() {
        assert!(matches!(reader.item(), Item::Frame(frame) if frame.direction == Direction::In));
    }
    assert!(reader.summary().marks.complete && reader.summary().frames == 8);
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    let bytes = |seed: &[&str]| {
        let mut command = craft("examples/demo.yaml", Path::new("-"));
        command.args(seed).assert().success().get_output().stdout.clone()
    };
    assert!(bytes(&[]) == bytes(&["--seed", "1"]) && bytes(&[]) != bytes(&["--seed", "2"]));
}

#[test]
fn a_bad_scenario_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.pcap");
    let scenario = "traffic:\n  - reduce: {}\n  - lock: {fields: {ip.ttl: 256}}\n";
    assert!(stderr(craft("-", &path).write_stdin(scenario), 2).contains("standard input:3: "));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn tshark_finds_the_checksums_right() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.pcap");
    let scenario = "traffic: [reduce: {op: xor, elements: 3001, vlan: [1, 2]}, lock: {ip: 6}, \
                    packet: {count: 50, trailer: 3, fields: {ip.src: random, ip.ttl: random}}]";
    craft("-", &path).write_stdin(scenario).assert().success();
    let mut tshark = std::process::Command::new("tshark");
    tshark.args(["-o", "ip.check_checksum:true", "-o", "udp.check_checksum:true", "-T", "fields"]);
    tshark.args(["-e", "ip.checksum.status", "-e", "udp.checksum.status", "-r"]).arg(&path);
    let Ok(output) = tshark.output() else { return eprintln!("skipped: tshark is not installed") };
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.lines().collect::<BTreeSet<_>>(), BTreeSet::from(["1\t1", "\t1"]));
}

//! A folder to run commands in, and the comparison of merged shards with one run.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

/// Every kind of request and of trouble, in groups of each remainder modulo 4, among other traffic.
pub const TRAFFIC: &str = "
traffic:
  - reduce: {group: 4, rounds: 30, elements: 6, interval: 200us, control: [start, end]}
  - reduce: {group: 5, rounds: 30, elements: 6, interval: 210us, loopback: true, values: random}
  - reduce: {group: 6, rounds: 20, op: max, type: f32, interval: 300us, gap: 4, vlan: 9}
  - reduce: {group: 7, rounds: 25, interval: 230us, impair: {loss: 8%, duplicate: 8%}}
  - reduce: {group: 65540, rounds: 12, type: bf16, interval: 400us, fields: {sinc.reserved: 1}}
  - reduce: {group: 10, rounds: 12, type: i64, interval: 400us, ip: 6, impair: {corrupt: 10%}}
  - sequencer: {group: 8, requests: 20, interval: 250us, loopback: true}
  - sequencer: {group: 9, requests: 20, interval: 250us, impair: {duplicate: 10%}}
  - sequencer: {group: 14, requests: 5, interval: 250us, control: [start, end], start: 5ms}
  - lock: {group: 11, requests: 20, keys: 3, interval: 260us}
  - erasure: {group: 13, parities: 3, stripes: 4, chunk: 20, interval: 500us}
  - packet: {group: 15, op: unknown, count: 6, interval: 1ms}
  - packet: {payload: 40, count: 30, sources: 3, interval: 700us}";

/// It gives the arithmetic of [`TRAFFIC`] nothing but another name.
pub const OTHER_PROFILE: &str = "name: other";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("job.yaml", TRAFFIC);
        folder
    }

    /// With `in.pcap` and `out.pcap`, which do not say that they hold a whole run.
    pub fn with_run(switch_flags: &str) -> Self {
        let folder = Self::new();
        folder.run("gen job.yaml -o in.pcap", 0);
        folder.run(&format!("switch --in in.pcap -o out.pcap {switch_flags}"), 0);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Gives the exit status, and the output and errors.
    pub fn try_run(&self, line: &str, environment: &str) -> (i32, String) {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).args(line.split_whitespace());
        // These tests may themselves run under a launcher.
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|it| it.starts_with("SLURM_") || it.starts_with("OMPI_")) {
                command.env_remove(name);
            }
        }
        command.envs(environment.split_whitespace().map(|pair| pair.split_once('=').unwrap()));
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        (output.status.code().unwrap(), text)
    }

    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> String {
        let (code, text) = self.try_run(line, "");
        assert_eq!(code, status, "{line}\n{text}");
        text
    }

    /// Writes `0.json` and so on, and gives their names.
    pub fn shards(&self, arguments: &str, count: u32) -> String {
        let judge = |index| {
            let line = format!("verify {arguments} --shard {index}/{count} --json {{shard}}.json");
            let (code, text) = self.try_run(&line, "");
            assert!([0, 1, 3].contains(&code), "{line}\n{text}");
            format!("{index}.json")
        };
        (0..count).map(judge).collect::<Vec<_>>().join(" ")
    }

    /// Gives the report of one run, which the merged shards must equal.
    #[track_caller]
    pub fn agree(&self, arguments: &str, count: u32) -> Value {
        let (status, _) = self.try_run(&format!("verify {arguments} --json one.json"), "");
        self.run(&format!("report {} --json all.json", self.shards(arguments, count)), status);
        let one = self.json("one.json");
        assert_same(&self.json("all.json"), &one, arguments);
        one
    }
}

/// Every key but `frames`, the bytes behind the findings, of which the shards may have kept more.
#[track_caller]
pub fn assert_same(merged: &Value, one: &Value, what: &str) {
    let keys = [merged, one].into_iter().flat_map(|report| report.as_object().unwrap().keys());
    for key in keys.filter(|&key| key != "frames") {
        let (merged, one) = (&merged[key], &one[key]);
        let items =
            merged.as_array().into_iter().flatten().zip(one.as_array().into_iter().flatten());
        items.for_each(|(merged, one)| assert_eq!(merged, one, "{what}: in `{key}`"));
        assert_eq!(merged, one, "{what}: `{key}`");
    }
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in\n{text}");
}

pub fn rules_of(report: &Value) -> Vec<&str> {
    let broken =
        report["rules"].as_array().unwrap().iter().filter(|rule| rule["verdict"] == "fail");
    broken.map(|rule| rule["id"].as_str().unwrap()).collect()
}

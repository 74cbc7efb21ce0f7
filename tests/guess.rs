//! `sinckit profile guess` as a user runs it, and on captures that another implementation made.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    /// With a run of a vendor's switch in `in.pcap` and `out.pcap`.
    fn with_run() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder
            .write("vendor.yaml", "sinc: {udp_port: 5000, operations: {7: {op: max, type: f32}}}");
        folder.write("traffic.yaml", "traffic: [reduce: {rounds: 200, interval: 100us}]");
        folder.run("gen traffic.yaml -o in.pcap --profile vendor.yaml", 0);
        folder.run("switch --in in.pcap -o out.pcap --profile vendor.yaml", 0);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The exit status, standard output and standard error.
    fn try_run(&self, line: &str) -> (i32, String, String) {
        let output = cargo_bin_cmd!("sinckit").current_dir(&self.0).args(line.split(' ')).output();
        let output = output.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    /// Both streams.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> String {
        let (code, out, err) = self.try_run(line);
        assert_eq!(code, status, "{line}\n{out}{err}");
        out + &err
    }

    /// The keys of a guess, whose profile goes to `guessed.yaml`.
    fn keys(&self, flags: &str) -> Vec<Value> {
        let (_, out, err) =
            self.try_run(&format!("profile guess {flags} -o guessed.yaml --json -"));
        let json: Value = serde_json::from_str(&out).expect(&err);
        json["keys"].as_array().unwrap().clone()
    }
}

#[test]
fn the_guess_is_a_profile_that_verify_accepts() {
    let folder = Folder::with_run();
    for captures in ["--in in.pcap --out out.pcap", "in.pcap out.pcap"] {
        let (status, yaml, said) = folder.try_run(&format!("profile guess {captures}"));
        assert!(status == 0 && said.contains("keys observed"), "{said}");
        for line in yaml.lines().filter(|line| !line.starts_with('#') && !line.ends_with(':')) {
            let marks = ["# observed: ", "# ambiguous: ", "# default"];
            assert!(marks.iter().any(|mark| line.contains(mark)), "{line}");
        }
        folder.write("guessed.yaml", &yaml);
        folder.run("verify --in in.pcap --out out.pcap --profile guessed.yaml", 0);
    }
}

#[test]
fn json_has_each_key_with_its_mark() {
    let folder = Folder::with_run();
    folder.write("known.yaml", "sinc: {timeout: 10ms}");
    let keys = folder.keys("--in in.pcap --out out.pcap --profile known.yaml");
    let find = |path: &str| {
        let key = keys.iter().find(|key| key["key"] == path).unwrap();
        json!([key["value"], key["mark"], key["candidates"]])
    };
    assert_eq!(find("sinc.operations.7"), json!([{"op": "max", "type": "f32"}, "observed", []]));
    assert_eq!(find("sinc.subnormals"), json!(["keep", "ambiguous", ["keep", "flush"]]));
    assert_eq!(find("sinc.timeout"), json!(["10ms", "given", []]));
    assert_eq!(find("sinc.overflow"), json!(["wrap", "default", []]));
}

#[test]
fn nothing_found_is_inconclusive_and_writes_no_profile() {
    let folder = Folder::with_run();
    folder.write("noise.yaml", "traffic: [packet: {count: 50, payload: 40}]");
    folder.run("gen noise.yaml -o noise.pcap", 0);
    let said = folder.run("profile guess noise.pcap -o guessed.yaml", 3);
    assert!(said.contains("nothing looks like SINC in 50 frames"), "{said}");
    assert!(!folder.path("guessed.yaml").exists());
}

#[test]
fn bad_usage_is_refused() {
    let folder = Folder::with_run();
    for (flags, words) in [
        ("--in in.pcap", "--out"),
        ("--out out.pcap", "--in"),
        ("missing.pcap", "missing.pcap"),
        ("vendor.yaml", "vendor.yaml"),
        ("in.pcap -o in.pcap", "also an input"),
        ("in.pcap -o nowhere/guessed.yaml", "no folder"),
        ("in.pcap -o - --json -", "given twice"),
    ] {
        let said = folder.run(&format!("profile guess {flags}"), 2);
        assert!(said.contains(words), "{flags}: {said}");
    }
}

#[test]
fn commands_that_find_no_sinc_suggest_it() {
    let folder = Folder::with_run();
    for line in [
        "verify --in in.pcap --out out.pcap",
        "decode in.pcap -e sinc.group",
        "explain in.pcap",
        "monitor in.pcap",
        "switch --in in.pcap -o again.pcap",
    ] {
        let (_, out, err) = folder.try_run(line);
        assert!((out + &err).contains("`sinckit profile guess`"), "{line}");
    }
}

/// The independent captures, and the columns of each case: name, in, out, profile, verdict.
fn corpus() -> Option<(Folder, Vec<Vec<String>>)> {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        eprintln!("skipped: SINCKIT_CORPUS is not set");
        return None;
    };
    let (captures, folder) =
        (Path::new(&corpus).join("independent"), Folder(TempDir::new().unwrap()));
    std::os::unix::fs::symlink(captures.canonicalize().unwrap(), folder.path("c")).unwrap();
    let cases = fs::read_to_string(captures.join("cases.tsv")).unwrap();
    let cases = cases.lines().skip(1).map(|line| line.split('\t').map(String::from).collect());
    Some((folder, cases.collect()))
}

fn true_profile(name: &str) -> Value {
    let corpus = PathBuf::from(std::env::var_os("SINCKIT_CORPUS").unwrap());
    let text = fs::read(corpus.join("independent").join(name));
    let text = if name == "-" { b"version: 1".to_vec() } else { text.unwrap() };
    serde_json::to_value(sinckit_wire::Profile::parse(name, &text).unwrap()).unwrap()
}

fn path_of(key: &Value) -> impl Iterator<Item = &str> {
    key["key"].as_str().unwrap().split('.')
}

#[test]
fn a_guess_from_one_run_of_a_vendor_judges_its_other_runs() {
    let Some((folder, cases)) = corpus() else { return };
    for (vendor, runs) in [("acme", 4), ("borealis", 2)] {
        let profile = format!("{vendor}.yaml");
        let flags = format!("--in c/{vendor}.in.pcap --out c/ok-{vendor}.out.pcap");
        let (truth, mut known) = (true_profile(&profile), json!({}));
        for key in folder.keys(&flags).iter().filter(|key| key["mark"] == "ambiguous") {
            let value = path_of(key).fold(&truth, |map, name| &map[name]);
            *path_of(key).fold(&mut known, |map, name| &mut map[name]) = value.clone();
        }
        folder.write("known.yaml", &known.to_string());
        let keys = folder.keys(&format!("{flags} --profile known.yaml"));
        assert!(keys.iter().filter(|key| key["mark"] == "observed").count() >= 9);
        let cases: Vec<_> = cases.iter().filter(|case| case[3] == profile).collect();
        assert_eq!(cases.len(), runs);
        for case in cases {
            let line =
                format!("verify --in c/{} --out c/{} --profile guessed.yaml", case[1], case[2]);
            folder.run(&line, i32::from(case[4] == "fail"));
        }
    }
}

#[test]
fn nothing_observed_in_a_correct_run_is_wrong() {
    let Some((folder, cases)) = corpus() else { return };
    for case in cases.iter().filter(|case| case[4] == "pass") {
        let (truth, keys) = (
            true_profile(&case[3]),
            folder.keys(&format!("--in c/{} --out c/{}", case[1], case[2])),
        );
        let observed: Vec<_> = keys.iter().filter(|key| key["mark"] == "observed").collect();
        assert!(observed.len() >= 2, "{}", case[0]);
        for key in observed {
            assert_eq!(
                &key["value"],
                path_of(key).fold(&truth, |map, name| &map[name]),
                "{}: {key}",
                case[0]
            );
        }
    }
}

//! `sinckit verify` and `sinckit profile`, as a user runs them.

use assert_cmd::{Command, cargo::cargo_bin_cmd};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const SCENARIO: &str = "traffic:
  - reduce: {group: 7, rounds: 60, loopback: true}
  - sequencer: {group: 8, requests: 30}";

struct Folder(TempDir);

struct Said {
    status: i32,
    out: String,
    err: String,
}

fn said(command: &mut Command) -> Said {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Said {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

impl Said {
    #[track_caller]
    fn is(self, status: i32, words: &str) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(self.status == status && all.contains(words), "status {}\n{all}", self.status);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Folder {
    /// Has in.pcapng, and out.pcapng from a switch with these options.
    fn with_run(switch: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scenario.yaml", SCENARIO);
        folder.run("gen scenario.yaml -o in.pcapng").is(0, "");
        folder.run(&format!("switch --in in.pcapng -o out.pcapng {switch}")).is(0, "");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    fn run(&self, line: &str) -> Said {
        said(&mut self.command(line))
    }

    fn verify(&self, options: &str) -> Said {
        self.run(&format!("verify --in in.pcapng --out out.pcapng {options}"))
    }

    fn script(&self, name: &str) -> Said {
        said(Command::new("sh").arg(self.path(name)).env("SINCKIT", env!("CARGO_BIN_EXE_sinckit")))
    }
}

#[test]
fn the_reference_passes() {
    let report = Folder::with_run("").verify("--json -").is(0, "PASS").json();
    assert_eq!((&report["schema"], &report["verdict"]), (&1.into(), &"pass".into()));
    assert_eq!(report["traffic"]["sinc_in"], 360);
}

#[test]
fn a_fault_is_named_in_text_json_and_junit() {
    let folder = Folder::with_run("--fault bit-flip");
    folder.verify("--json r.json --junit r.xml").is(1, "FAIL: batch.value (1 violation)");
    let report: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    let rule = report["rules"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rule| rule["id"] == "batch.value")
        .unwrap();
    assert_eq!([&rule["level"], &rule["verdict"]], ["must", "fail"]);
    assert_eq!([&rule["checked"], &rule["violations"]], [240, 1]);
    let finding = &report["findings"][0];
    assert_eq!(
        [&finding["rule"], &finding["field"], &finding["frames"][0]["file"]],
        ["batch.value", "sinc.value[0]", "out.pcapng"]
    );
    assert!(finding["expected"].is_string() && finding["expected"] != finding["actual"]);
    let junit = String::from_utf8(folder.read("r.xml")).unwrap();
    assert!(junit.contains(r#"failures="1""#) && junit.contains("is flipped"), "{junit}");
}

#[test]
fn captures_without_sinc_are_inconclusive_and_say_what_to_try() {
    let folder = Folder::with_run("");
    folder.write("empty.pcap", "");
    folder.run("verify --in empty.pcap --out empty.pcap --junit r.xml").is(3, "sinckit gen");
    assert!(String::from_utf8(folder.read("r.xml")).unwrap().contains(r#"errors="1""#));
    folder.write("other.yaml", "sinc: {udp_port: 5000}");
    folder.verify("--profile other.yaml").is(3, "`sinc: {udp_port: 62000}`");
    folder.write("plain.yaml", "traffic: [packet: {payload: 40, count: 9}]");
    folder.run("gen plain.yaml -o in.pcapng").is(0, "");
    folder.verify("").is(3, "9 frames (9 UDP)");
}

#[test]
fn unreadable_files_are_named() {
    let folder = Folder::with_run("");
    folder.run("verify --in nowhere.pcap --out out.pcapng").is(2, "nowhere.pcap");
    folder.run("verify --in in.pcapng --out scenario.yaml").is(2, "scenario.yaml");
    folder.run("verify in.pcapng").is(3, "nothing that came out of the switch");
    folder.verify("--in in.pcapng").is(2, "given twice");
    folder.verify("--json in.pcapng").is(2, "also an input");
    folder.verify("--json nowhere/r.json").is(2, "no folder nowhere");
    let whole = folder.read("out.pcapng");
    folder.write("out.pcapng", &whole[..whole.len() / 2 + 1]);
    folder.verify("").is(3, "warning: out.pcapng");
}

#[test]
fn a_waiver_lets_a_run_pass_and_a_stale_one_is_pointed_out() {
    let folder = Folder::with_run("--fault bit-flip");
    folder.write(
        "w.yaml",
        "waivers:\n- {rule: batch.value, reason: \"a \\e[2J b\"}\n- {rule: sinc.done, reason: old}",
    );
    let said = folder
        .verify("--waivers w.yaml")
        .is(0, "1 violation waived")
        .is(0, "sinc.done (\"old\") is stale");
    assert!(said.out.contains(r"waived: a \u{1b}[2J b"), "{}", said.out);
}

#[test]
fn each_artifact_repeats_its_finding() {
    for (fault, rule, is_alone) in [
        ("stale-slot", "batch.value", true),
        ("added-twice", "atomic.order", true),
        ("request-lost", "sinc.lost", true),
        ("plain-bridge", "sinc.executes", true),
        ("mostly-fallback", "sinc.fallback", false),
    ] {
        let folder = Folder::with_run(&format!("--fault {fault}"));
        folder.write("p.yaml", "name: it's");
        let report = folder.verify("--profile p.yaml --artifacts kept --json -").is(1, rule).json();
        let stem = format!("kept/001-{rule}");
        let message = report["findings"][0]["message"].as_str().unwrap();
        assert!(String::from_utf8_lossy(&folder.read(&format!("{stem}.pcapng"))).contains(message));
        let frames = report["findings"][0]["frames"].as_array().unwrap().len() as u64;
        let traffic =
            folder.run(&format!("verify {stem}.pcapng --json -")).json()["traffic"].take();
        assert_eq!(
            traffic["frames_in"].as_u64().unwrap() + traffic["frames_out"].as_u64().unwrap(),
            frames
        );
        if is_alone {
            fs::remove_file(folder.path("in.pcapng")).unwrap();
        }
        folder.script(&format!("{stem}.sh")).is(1, &format!("FAIL: {rule}"));
    }
}

#[test]
fn artifacts_work_from_a_pipe_and_with_odd_names() {
    let folder = Folder::with_run("--fault mostly-fallback");
    let name = "it's $(out) é.pcapng";
    fs::rename(folder.path("out.pcapng"), folder.path(name)).unwrap();
    let mut command = folder.command("verify --artifacts kept --in - --out");
    said(command.arg(name).write_stdin(folder.read("in.pcapng"))).is(1, "standard input frame");
    folder.script("kept/001-sinc.fallback.sh").is(1, name);
}

#[test]
fn profile_show_reads_back_and_names_mistakes() {
    let folder = Folder(TempDir::new().unwrap());
    folder.write("a.yaml", "name: acme\nsinc:\n  timeout: 50 ms");
    let shown = folder.run("profile show --profile a.yaml").is(0, "timeout: 50ms").out;
    folder.write("b.yaml", &shown);
    assert_eq!(folder.run("profile show --profile b.yaml").out, shown);
    folder.write("a.yaml", "name: acme\nsinc:\n  timout: 50ms");
    folder
        .run("profile show --profile a.yaml")
        .is(2, "a.yaml:3: sinc.timout: unknown key `timout`; did you mean `timeout`?");
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../docs/rules.md");
    for rule in sinckit_verify::Rule::ALL.iter().filter(|rule| !rule.is_of_a_fabric()) {
        assert!(
            manual.contains(
                &format!("| `{rule}` | {} | {} |", rule.level(), rule.section()).replace("  ", " ")
            ),
            "{rule}"
        );
    }
}

#[test]
fn independent_captures_get_their_verdicts() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    let folder = Path::new(&corpus).join("independent");
    let cases = fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let mut judged = 0;
    for line in cases.lines().skip(1) {
        let [name, input, output, profile, verdict, rules, ..] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}");
        };
        let mut command = cargo_bin_cmd!("sinckit");
        command
            .current_dir(&folder)
            .args(["verify", "--json", "-", "--in", input, "--out", output]);
        let report =
            said(command.args((profile != "-").then(|| format!("--profile={profile}")))).json();
        assert_eq!(report["verdict"], verdict, "{name}");
        judged += 1;
        for finding in report["findings"].as_array().unwrap() {
            assert!(rules.split('|').any(|rule| finding["rule"] == rule), "{name}: {finding}");
        }
    }
    assert!(judged > 100);
}

#[test]
fn what_one_port_file_does_not_cover_is_no_failure() {
    let folder = Folder(TempDir::new().unwrap());
    let tickets = |file: &str, group: u32, requests: u32| {
        let entry = format!(
            "sequencer: {{group: {group}, sources: 1, requests: {requests}, interval: 20ms}}"
        );
        folder.write("s.yaml", format!("traffic: [{entry}]"));
        folder.run(&format!("gen s.yaml -o {file}.pcap")).is(0, "");
        folder.run(&format!("switch --in {file}.pcap -o {file}.out.pcap")).is(0, "");
    };
    tickets("a", 1, 30);
    tickets("b", 2, 30);
    tickets("short", 2, 15);
    let inputs = "verify --in a.pcap --in b.pcap --out a.out.pcap";
    folder.run(&format!("{inputs} --out b.out.pcap")).is(0, "PASS");
    folder.run(&format!("{inputs} --out short.out.pcap")).is(3, "ends earlier than the others");
    folder
        .run(&format!("{inputs} --out short.out.pcap --complete"))
        .is(1, "sinc.lost (15 violations)");
}

#[test]
fn the_first_example_of_the_readme_works() {
    let folder = Folder(TempDir::new().unwrap());
    fs::create_dir(folder.path("examples")).unwrap();
    folder.write("examples/demo.yaml", include_str!("../examples/demo.yaml"));
    let lines =
        include_str!("../README.md").lines().filter_map(|line| line.strip_prefix("sinckit "));
    let run = |line: &str| match line.split_once("# exit 1: ") {
        Some((command, words)) => folder.run(command).is(1, words.trim_matches('"')),
        None => folder.run(line).is(0, ""),
    };
    assert_eq!(lines.map(run).count(), 4);
}

//! A folder to run the program in, and ways to read its pages.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use sinckit_replay::{Reader, Writer};
use sinckit_wire::{Frame, Item, Nanos, Source};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

pub const SCENARIO: &str = "traffic:
  - reduce: {group: 7, rounds: 20, elements: 8}
  - sequencer: {group: 8, requests: 10}";
pub const VERIFY: &str = "verify --in in.pcapng --out out.pcapng";

/// The reference switch as a program, which takes a microsecond for a result.
pub const PROGRAM: &str =
    concat!("'", env!("CARGO_BIN_EXE_sinckit"), "' switch --in {in} -o {out}");

pub struct Folder(TempDir);

impl Folder {
    /// Has the results that release 0.1.0 wrote, as old-verify.json and so on.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("old-verify.json", include_str!("release-0.1.0/verify.json"));
        folder.write("old-test.json", include_str!("release-0.1.0/test.json"));
        folder.write("old-bench.json", include_str!("release-0.1.0/bench.json"));
        folder
    }

    /// Also has in.pcapng, and out.pcapng from a switch with these flags.
    pub fn with_run(scenario: &str, switch: &str) -> Self {
        let folder = Self::new();
        folder.write("scenario.yaml", scenario);
        folder.run("gen scenario.yaml -o in.pcapng", 0);
        folder.run(&format!("switch --in in.pcapng -o out.pcapng {switch}"), 0);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Copies a capture, with every frame so much later and under this comment.
    pub fn rewrite(&self, from: &str, to: &str, delay: Nanos, comment: &str) {
        let mut reader = Reader::open(&self.path(from), 0).unwrap();
        let mut writer = Writer::create(&self.path(to)).unwrap();
        while reader.advance().unwrap() {
            let Item::Frame(frame) = reader.item() else { continue };
            writer.write_commented(&Frame { time: frame.time + delay, ..frame }, comment).unwrap();
        }
        writer.finish(reader.summary().marks).unwrap();
    }

    /// Gives all that it printed.
    #[track_caller]
    pub fn run(&self, words: &str, status: i32) -> String {
        self.run_with(words, &[], b"", status)
    }

    /// Each of `more` is one argument, whatever it holds.
    #[track_caller]
    pub fn run_with(&self, words: &str, more: &[&str], input: &[u8], status: i32) -> String {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).args(words.split_whitespace()).args(more);
        let output = command.write_stdin(input).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{words}\n{said}");
        said
    }
}

#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no `{start}` in {text}"));
    rest.split_once(end).map_or(rest, |(inside, _)| inside)
}

#[track_caller]
pub fn section<'a>(page: &'a str, class: &str) -> &'a str {
    between(page, &format!("class=\"{class}\">"), "</section>")
}

/// From the table of requirements.
#[track_caller]
pub fn row_of<'a>(page: &'a str, rule: &str) -> &'a str {
    let mut rows = section(page, "requirements").split("<tr>");
    rows.find(|row| row.contains(&format!("<code>{rule}</code>"))).expect("the rule has a row")
}

#[track_caller]
pub fn verdict_of<'a>(page: &'a str, rule: &str) -> &'a str {
    between(row_of(page, rule), "class=\"badge ", "\"")
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

//! A folder of sample files. Its name, and every name in them, would steer a terminal.

use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Direction, Frame, FrameBuf, Item, Source};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

pub const SINCKIT: &str = env!("CARGO_BIN_EXE_sinckit");
/// It sets the title, clears the screen by an 8-bit control, and reverses what follows.
pub const STEERING: &str = "\u{1B}]0;title\u{7}\u{9B}2J\u{202E}";
const STEERING_IN_YAML: &str = r"\e]0;title\a\x9B2J\u202E";

const TEXTS: [(&str, &str); 8] = [
    ("profile.yaml", "name: \"ours@\""),
    ("other.yaml", "name: \"theirs@\"\nsinc: {udp_port: 5000}"),
    ("setup.yaml", "name: \"lab@\""),
    ("scenario.yaml", "traffic: [reduce: {group: 7, sources: 2, rounds: 2}]"),
    ("waivers.yaml", "waivers: [{rule: batch.value, group: 2, reason: \"erratum@\"}]"),
    (
        "sim.yaml",
        "name: \"fabric@\"
fabric:
  rate: 10Gbps
  graph: {switches: [&s \"s@\", t], hosts: [a, b, &c \"c@\"], links: [[a, *s], [b, *s], [*s, t], [t, *c]]}
setup: {int: {mode: md, sample: 1, clone: true, instructions: 0xFD80}}
traffic: [incast: {name: \"job@\", from: [a, b], to: *c, bytes: 20kB}]",
    ),
    ("cluster.yaml", "thresholds: [2us, 5us]\nhorizon: 8us\nnodes: {\"node@\": {link: 1/0}}"),
    (
        "cases/one.yaml",
        "id: one\ntitle: \"title@\"\nrules: [batch.value]\nlevel: must\nsection: \"section@\"
scenario: {traffic: [reduce: {group: 7, sources: 2, rounds: 2}]}",
    ),
];

static SAMPLES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let desk = Desk::empty();
    for (name, text) in TEXTS {
        desk.write(name, text.replace('@', STEERING_IN_YAML));
    }
    desk.write("model.yaml", include_str!("../../latency/src/predict/built-in.yaml"));
    let [sent, came] = [("in", Direction::In), ("carry-16", Direction::Out)].map(golden);
    let mut both = [&sent[..], &came].concat();
    both.sort_by_key(|frame| frame.frame().time);
    for (name, frames) in [("in.pcapng", sent), ("out.pcapng", came), ("both.pcapng", both)] {
        let mut writer = Writer::create(&desk.path(name)).unwrap();
        writer.name_ports(&[STEERING]);
        frames.iter().for_each(|frame| writer.write_commented(&frame.frame(), STEERING).unwrap());
        writer.finish(Marks { switch_directions: true, ..Marks::default() }).unwrap();
    }
    desk.run("sim <sim.yaml -o >int.pcapng --setup-out /dev/null").ends(0, &[]);
    desk.run("verify --in <in.pcapng --out <out.pcapng --device @ --json >result.json")
        .ends(1, &[]);
    desk.files().into_iter().map(|name| (name.clone(), desk.read(&name))).collect()
});

fn golden((name, direction): (&str, Direction)) -> Vec<FrameBuf> {
    let path = format!("{}/captures/operations/sum/{name}.pcapng", env!("CARGO_MANIFEST_DIR"));
    let (mut reader, mut frames) = (Reader::open(Path::new(&path), 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&Frame { port: 0, direction, ..frame }));
        }
    }
    frames
}

fn folder() -> String {
    format!("mes données {STEERING}")
}

/// Commands run in `root`, which is also their folder for temporary files.
pub struct Desk {
    pub root: TempDir,
}

impl Desk {
    fn empty() -> Self {
        let desk = Self { root: TempDir::new().unwrap() };
        fs::create_dir_all(desk.path("cases")).unwrap();
        desk
    }

    pub fn new() -> Self {
        let desk = Self::empty();
        SAMPLES.iter().for_each(|(name, bytes)| desk.write(name, bytes));
        desk
    }

    /// `name` may have its mark.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(folder()).join(name.trim_start_matches(['<', '>']))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// All that it holds, at any depth.
    pub fn files(&self) -> BTreeSet<String> {
        let (mut files, mut folders) = (BTreeSet::new(), vec![self.root.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path()) {
                let name = path.strip_prefix(self.path("")).unwrap_or(&path);
                match path.is_dir() {
                    true => folders.push(path),
                    false => _ = files.insert(name.to_string_lossy().into()),
                }
            }
        }
        files
    }

    /// Those of a [row](crate::table::Row), with the profile and the setup.
    pub fn arguments(line: &str) -> Vec<String> {
        let lab = ["--profile", "<profile.yaml", "--setup", "<setup.yaml"];
        // A simulation brings its own setup.
        let lab = if line.contains("sim.yaml") { &lab[..2] } else { &lab };
        let spell = |word: &str| match word.strip_prefix(['<', '>', '/']) {
            Some(name) if !word.starts_with("/dev/") => format!("{}/{name}", folder()),
            _ => word.replace('@', STEERING),
        };
        line.split(' ').chain(lab.iter().copied()).map(spell).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(SINCKIT);
        command.args(Self::arguments(line)).current_dir(&self.root).env("TMPDIR", self.root.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ending {
        self.run_into(line, Stdio::piped())
    }

    pub fn run_into(&self, line: &str, stdout: impl Into<Stdio>) -> Ending {
        Ending { line: line.into(), output: self.command(line).stdout(stdout).output().unwrap() }
    }
}

pub struct Ending {
    pub line: String,
    pub output: Output,
}

impl Ending {
    /// With `code`, and all of `words` on standard error. Gives standard output.
    #[track_caller]
    pub fn ends(self, code: i32, words: &[&str]) -> Vec<u8> {
        let (line, told) = (self.line, String::from_utf8_lossy(&self.output.stderr));
        assert_eq!(self.output.status.code(), Some(code), "{line}\n{told}");
        assert!(words.iter().all(|word| told.contains(word)), "{line}: no {words:?} in\n{told}");
        self.output.stdout
    }
}

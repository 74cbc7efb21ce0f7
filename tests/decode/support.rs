use assert_cmd::{Command, cargo_bin_cmd};
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{FrameBuf, Item, Source};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub struct Printed {
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command, status: i32) -> Printed {
    let output = command.assert().code(status).get_output().clone();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Printed { out: text(output.stdout), err: text(output.stderr) }
}

pub fn command(capture: &Path, args: &[&str]) -> Command {
    let mut command = cargo_bin_cmd!("sinckit");
    command.arg("decode").arg(capture).args(args);
    command
}

pub fn decode(capture: &Path, args: &[&str]) -> Printed {
    run(&mut command(capture, args), 0)
}

pub fn decode_under(profile: &str, capture: &Path, args: &[&str]) -> Printed {
    run(command(capture, args).args(["--profile", "-"]).write_stdin(profile), 0)
}

/// A line a frame, with spaces between the columns. `fields` are joined by commas.
pub fn rows(capture: &Path, fields: &str) -> Vec<String> {
    decode(capture, &["-e", fields]).out.lines().map(|line| line.replace('\t', " ")).collect()
}

/// A file that lasts as long as this does.
pub struct Capture {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Capture {
    pub fn named(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join(name), _folder: folder }
    }

    pub fn of_scenario(scenario: &str) -> Self {
        let capture = Self::named("crafted.pcapng");
        let mut craft = cargo_bin_cmd!("sinckit");
        run(craft.args(["gen", "-", "-o"]).arg(&capture.path).write_stdin(scenario), 0);
        capture
    }

    /// Each is the keys of one `packet`.
    pub fn of_packets(packets: &[&str]) -> Self {
        let entries: Vec<_> = packets.iter().map(|keys| format!("packet: {{{keys}}}")).collect();
        Self::of_scenario(&format!("traffic: [{}]", entries.join(", ")))
    }

    pub fn of_every_format() -> Self {
        Self::of_scenario(include_str!("../../examples/every-format.yaml"))
    }

    pub fn of_frames(frames: &[FrameBuf]) -> Self {
        let capture = Self::named("frames.pcapng");
        let mut writer = Writer::create(&capture.path).unwrap();
        frames.iter().for_each(|frame| writer.write(&frame.frame()).unwrap());
        writer.finish(Marks::default()).unwrap();
        capture
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let capture = Self::named("bytes.pcap");
        std::fs::write(&capture.path, bytes).unwrap();
        capture
    }
}

impl std::ops::Deref for Capture {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

pub fn frames(capture: &Path) -> Vec<FrameBuf> {
    let (mut reader, mut frames) = (Reader::open(capture, 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    frames
}

/// A path in the folder of public and independent captures.
pub fn corpus(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("SINCKIT_CORPUS");
    if folder.is_none() {
        eprintln!("skipped: SINCKIT_CORPUS is not set");
    }
    Some(Path::new(&folder?).join(path))
}

/// What tshark prints with no plugin and no preferences, whatever its exit status.
pub fn tshark(capture: &Path, args: &[&str]) -> Option<String> {
    let home = tempfile::tempdir().unwrap();
    let mut tshark = std::process::Command::new("tshark");
    tshark.env("HOME", home.path()).env_remove("XDG_CONFIG_HOME");
    let output = tshark.arg("-nr").arg(capture).args(args).output();
    let output = output.inspect_err(|_| eprintln!("skipped: tshark is not installed")).ok()?;
    Some(String::from_utf8(output.stdout).unwrap())
}

pub fn as_columns<'a>(fields: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    ["-T", "fields"].into_iter().chain(fields.into_iter().flat_map(|field| ["-e", field])).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

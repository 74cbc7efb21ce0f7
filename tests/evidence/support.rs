//! A run through the reference switch, whose frames a test writes out as a lab would capture them.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{Direction, Frame, FrameBuf, Item, Source};
use std::path::PathBuf;
use tempfile::TempDir;

/// 400 ms of both kinds of result, with 600 requests and 300 results.
pub const TRAFFIC: &str = "traffic:
  - reduce: {group: 7, rounds: 100, elements: 4, interval: 1ms}
  - sequencer: {group: 8, requests: 50, loopback: true, interval: 2ms}";

pub struct Run {
    folder: TempDir,
    /// In order of time, with the switch's directions. Port 0 is the destination's, and the
    /// sources are on 1 and 2.
    pub frames: Vec<FrameBuf>,
}

pub struct Said {
    pub report: Value,
    pub text: String,
}

impl Said {
    #[track_caller]
    pub fn has(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no `{words}` in\n{}", self.text);
        self
    }

    pub fn sinc(&self) -> [&Value; 2] {
        ["sinc_in", "sinc_out"].map(|side| &self.report["traffic"][side])
    }

    pub fn not_judged(&self, rule: &str) -> bool {
        let limits = self.report["not_judged"].as_array().unwrap().iter();
        limits.flat_map(|limit| limit["rules"].as_array().unwrap()).any(|id| id == rule)
    }
}

pub fn is_input(frame: &FrameBuf) -> bool {
    frame.direction == Direction::In
}

/// As a mirror port has it.
pub fn bare(frame: &FrameBuf) -> FrameBuf {
    FrameBuf { port: 0, direction: Direction::Unknown, ..frame.clone() }
}

impl Run {
    pub fn new(scenario: &str, switch_flags: &str) -> Self {
        let mut run = Self { folder: TempDir::new().unwrap(), frames: Vec::new() };
        run.write("scenario.yaml", scenario);
        run.sinckit("gen scenario.yaml -o gen.pcapng", 0, None);
        let mut sent = run.read("gen.pcapng");
        sent.iter_mut().for_each(|frame| frame.port = u32::from(frame.bytes[11]) % 2);
        run.save("sent.pcapng", &[], sent.clone());
        run.sinckit(&format!("switch --in sent.pcapng -o came.pcapng {switch_flags}"), 0, None);
        let inputs = sent.into_iter().map(|frame| FrameBuf {
            port: frame.port + 1,
            direction: Direction::In,
            ..frame
        });
        run.frames = inputs.chain(run.read("came.pcapng")).collect();
        // A frame of the lab's own shows that the capture went on.
        let (first, last) =
            (run.frames[0].time, run.frames.iter().map(|frame| frame.time).max().unwrap());
        let lldp = [&[1, 0x80, 0xC2, 0, 0, 0x0E][..], &[2; 6], &[0x88, 0xCC], &[0; 46]].concat();
        for time in [first - 100 * MILLISECOND, last + 100 * MILLISECOND] {
            for (port, direction) in
                (0..3).flat_map(|port| [(port, Direction::In), (port, Direction::Out)])
            {
                run.frames
                    .push((&Frame { port, direction, ..Frame::ethernet(time, &lldp) }).into());
            }
        }
        run.frames.sort_by_key(|frame| frame.time);
        run
    }

    /// Each frame, and a moment later again those that `is_doubled`.
    pub fn doubled(&self, is_doubled: impl Fn(usize, &FrameBuf) -> bool) -> Vec<FrameBuf> {
        let copies = self.frames.iter().enumerate().filter(|&(at, frame)| is_doubled(at, frame));
        let copies = copies
            .map(|(_, frame)| FrameBuf { time: frame.time + 3 * MICROSECOND, ..frame.clone() });
        let mut all: Vec<FrameBuf> = self.frames.iter().cloned().chain(copies).collect();
        all.sort_by_key(|frame| frame.time);
        all
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<FrameBuf> {
        let (mut reader, mut frames) = (Reader::open(&self.path(name), 0).unwrap(), Vec::new());
        while reader.advance().unwrap() {
            if let Item::Frame(frame) = reader.item() {
                frames.push(FrameBuf::from(&frame));
            }
        }
        frames
    }

    pub fn writer(
        &self,
        name: &str,
        interfaces: &[&str],
        frames: impl IntoIterator<Item = FrameBuf>,
    ) -> Writer {
        let mut writer = Writer::create(&self.path(name)).unwrap();
        writer.name_ports(interfaces);
        frames.into_iter().for_each(|frame| writer.write(&frame.frame()).unwrap());
        writer
    }

    pub fn save(
        &self,
        name: &str,
        interfaces: &[&str],
        frames: impl IntoIterator<Item = FrameBuf>,
    ) {
        self.writer(name, interfaces, frames).finish(Marks::default()).unwrap();
    }

    /// A file with neither ports nor directions.
    pub fn save_where(&self, name: &str, is_kept: impl Fn(&FrameBuf) -> bool) {
        self.save(name, &[], self.frames.iter().filter(|frame| is_kept(frame)).map(bare));
    }

    /// `piped` is a file for its standard input.
    #[track_caller]
    pub fn sinckit(&self, line: &str, status: i32, piped: Option<&str>) -> Said {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.folder.path()).args(line.split_whitespace());
        if let Some(name) = piped {
            command.pipe_stdin(self.path(name)).unwrap();
        }
        let output = command.output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{text}");
        Said { report: serde_json::from_slice(&output.stdout).unwrap_or_default(), text }
    }

    #[track_caller]
    pub fn verify(&self, line: &str, status: i32) -> Said {
        self.sinckit(&format!("verify --json - {line}"), status, None)
    }
}

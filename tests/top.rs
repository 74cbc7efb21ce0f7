//! `sinckit top` in a pseudo-terminal.
#![cfg(unix)]

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use std::io::{Read, Write};
use std::net::UdpSocket;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(120);
const SINCKIT: &str = env!("CARGO_BIN_EXE_sinckit");

struct Top {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    terminal: vt100::Parser,
    modes_before: String,
}

fn side(cells: u16) -> NonZeroU16 {
    cells.try_into().unwrap()
}

impl Top {
    fn start(folder: &Path, words: &str) -> Self {
        Self::with_colour(folder, words, true)
    }

    fn with_colour(folder: &Path, words: &str, has_colour: bool) -> Self {
        let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
        let modes_before = format!("{:?}", pair.master.get_termios().unwrap());
        let mut command = CommandBuilder::new(SINCKIT);
        command.args(["top"].into_iter().chain(words.split(' ')));
        command.cwd(folder);
        command.env("NO_COLOR", if has_colour { "" } else { "1" });
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        let (keyboard, terminal) =
            (pair.master.take_writer().unwrap(), vt100::Parser::new(side(24), side(80), 0));
        Self { child, master: pair.master, keyboard, output, terminal, modes_before }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.terminal.set_size(side(rows), side(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    /// Waits until it does. Runs of blanks count as one.
    #[track_caller]
    fn shows(&mut self, part: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let text = self.terminal.screen().contents();
            if text.split_whitespace().collect::<Vec<_>>().join(" ").contains(part) {
                return self;
            }
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) if Instant::now() < deadline => self.terminal.process(&bytes),
                _ => panic!("no `{part}` in\n{text}"),
            }
        }
    }

    fn has_colour(&self) -> bool {
        let cell = |at: u16| self.terminal.screen().cell(at / 80, at % 80).unwrap();
        (0..80 * 24).any(|at| cell(at).fgcolor() != vt100::Color::Default)
    }

    /// Gives the exit status, once it has left the terminal as it was.
    #[track_caller]
    fn ends(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.terminal.process(&bytes);
        }
        assert!(!self.terminal.screen().alternate_screen());
        assert!(!self.terminal.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.master.get_termios().unwrap()), self.modes_before);
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Top {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

fn sinckit(folder: &Path, words: &str) -> String {
    let mut command = assert_cmd::Command::new(SINCKIT);
    let done = command.current_dir(folder).args(words.split(' ')).assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

/// In `in.pcapng`, source 3 of group 7 misses SeqNum 280.
fn lab() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let scenario =
        "traffic: [reduce: {group: 7, rounds: 300, impair: {loss: {source: 3, round: 280}}}]";
    std::fs::write(folder.path().join("s.yaml"), scenario).unwrap();
    sinckit(folder.path(), "gen s.yaml -o in.pcapng");
    folder
}

#[test]
fn the_demo_shows_a_stall_an_incast_a_fabric_and_a_fault() {
    let mut top = Top::start(Path::new("/"), "--demo");
    top.shows("▶").press("e").shows("■ end").shows("group 7 stalled at SeqNum 900");
    assert!(top.has_colour());
    top.press("2").shows("incast");
    top.press("3").shows("spine1").shows("Costs");
    top.press("4").shows("atomic.order");
    top.press("?").shows("any key closes this").press("x");
    top.resize(25, 6).shows("Too small").resize(140, 40).shows("Findings: fail");
    assert_eq!(top.press("q").ends(), 0);
}

#[test]
fn a_file_is_stepped_and_sought_and_a_stall_is_saved() {
    let lab = lab();
    let mut top = Top::with_colour(lab.path(), "in.pcapng --paused", false);
    top.shows("Nothing has been played yet").press("...").shows(" 3 frames");
    top.press("g1000\r").shows(" 1000 frames").press(",").shows(" 999 frames");
    top.press("e").shows("■ end").shows("group 7 stalled at SeqNum 280");
    assert!(!top.has_colour());
    top.press("\t\t\r").shows("Packets of stall 1").shows("SeqNum: 281");
    top.press("w\r").shows("Saved 5 frames to stall-1.pcapng");
    let saved = sinckit(lab.path(), "decode stall-1.pcapng -e sinc.seq -e sinc.source");
    assert_eq!(saved, "279\t3\n280\t0\n280\t1\n280\t2\n281\t3\n");

    let before = std::fs::read(lab.path().join("in.pcapng")).unwrap();
    top.press("w\x15in.pcapng\r").shows("in.pcapng exists already");
    assert_eq!(top.press("\x03").ends(), 0);
    assert_eq!(std::fs::read(lab.path().join("in.pcapng")).unwrap(), before);
}

#[test]
fn a_finding_shows_long_before_the_end() {
    let lab = tempfile::tempdir().unwrap();
    for (workload, fault, rule) in [
        ("reduce: {rounds: 1000, rate: 1kpps}", "stale-slot", "batch.value"),
        ("sequencer: {sources: 4, requests: 1000, rate: 1kpps}", "added-twice", "atomic.order"),
    ] {
        std::fs::write(lab.path().join("s.yaml"), format!("traffic: [{workload}]")).unwrap();
        sinckit(lab.path(), "gen s.yaml -o in.pcapng");
        sinckit(lab.path(), &format!("switch --in in.pcapng -o out.pcapng --fault {fault}"));
        let mut top = Top::start(lab.path(), "in.pcapng out.pcapng --paused");
        top.shows("Nothing has been played yet").press("4g50%\r").shows(" 50%").shows(rule);
        assert_eq!(top.press("q").ends(), 0);
    }
}

#[test]
fn a_signal_leaves_the_terminal_as_it_was() {
    let lab = lab();
    for signal in ["TERM", "INT"] {
        let mut top = Top::start(lab.path(), "in.pcapng");
        let id = top.shows("drops 0").child.process_id().unwrap();
        let kill = format!("kill -{signal} {id}");
        assert_cmd::Command::new("sh").args(["-c", &kill]).assert().success();
        assert_eq!(top.ends(), 0, "{signal}");
    }
}

#[test]
fn what_cannot_be_shown_is_an_error_on_a_sound_terminal() {
    let lab = lab();
    let mut top = Top::start(lab.path(), "s.yaml");
    assert_eq!(top.shows("s.yaml").ends(), 2);

    let mut damaged = std::fs::read(lab.path().join("in.pcapng")).unwrap();
    let middle = damaged.len() / 2;
    damaged[middle..middle + 1000].fill(1);
    std::fs::write(lab.path().join("bad.pcapng"), damaged).unwrap();
    let mut top = Top::start(lab.path(), "bad.pcapng --speed max");
    top.shows("■ error").shows("Group 7");
    assert_eq!(top.press("q").ends(), 2);
    top.shows("bad.pcapng");

    let mut piped = assert_cmd::Command::new(SINCKIT);
    let refused = piped.args(["top", "--demo"]).assert().code(2);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("use `monitor`"));
}

#[test]
fn a_collector_counts_what_comes() {
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut top = Top::start(Path::new("/"), &format!("--collect {address}"));
    top.shows("No frame has come from udp 127.0.0.1");
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    (0..3).for_each(|_| _ = sender.send_to(&[0x20; 40], address).unwrap());
    top.shows("● live").shows(" 3 frames");
    assert_eq!(top.press("q").ends(), 0);
}

#[test]
fn the_public_reports_show_their_paths() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS").map(PathBuf::from) else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    let cases = [
        ("int10-reports-4hops.pcap", "1›2›3›4 1347"),
        ("int21-md-reports-3hops.pcapng", "5›4›3 2"),
    ];
    for (file, path) in cases {
        let mut top = Top::start(&corpus.join("public/int"), &format!("{file} --speed max"));
        assert_eq!(top.shows("■ end").shows(path).press("q").ends(), 0);
    }
}

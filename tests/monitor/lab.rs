//! Runs the program in a folder of its own, and asks its server.

use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// Only a test that fails waits so long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Lab(pub tempfile::TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `in.pcapng`, in which source 3 skips each of these rounds.
    pub fn with_losses(rounds: impl Iterator<Item = u32>) -> Self {
        let (lab, rounds) = (Self::new(), Vec::from_iter(rounds));
        let (total, impair) =
            (rounds.last().unwrap() + 20, format!("source: 3, round: {rounds:?}"));
        let reduce = format!("group: 7, rounds: {total}, impair: {{loss: {{{impair}}}}}");
        lab.write("s.yaml", &format!("traffic: [reduce: {{{reduce}}}]"));
        lab.run("gen s.yaml -o in.pcapng", &[]);
        lab
    }

    /// With `in.pcapng`, the reports of an incast at h5 that has not ended, and `cluster.yaml`.
    pub fn with_incast() -> Self {
        let lab = Self::new();
        lab.write(
            "s.yaml",
            include_str!("../../examples/sim/int.yaml").replace("300kB", "1MB").as_str(),
        );
        lab.write(
            "cluster.yaml",
            &include_str!("../../examples/latency/cluster.yaml").replace(", via: [4/2, 5/2]", ""),
        );
        lab.run("sim s.yaml -o in.pcapng --link h1-*", &[]);
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sinckit"));
        command.current_dir(self.0.path()).args(words.split(' ')).args(more);
        command
    }

    pub fn attempt(&self, words: &str, more: &[&str]) -> assert_cmd::assert::Assert {
        assert_cmd::Command::from_std(self.command(words, more)).timeout(PATIENCE).assert()
    }

    #[track_caller]
    pub fn run(&self, words: &str, more: &[&str]) -> String {
        String::from_utf8(self.attempt(words, more).success().get_output().stdout.clone()).unwrap()
    }

    pub fn start(&self, words: &str, more: &[&str]) -> Running {
        let mut command = self.command(words, more);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, (sender, messages)) = (command.spawn().unwrap(), mpsc::channel());
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        thread::spawn(move || lines.for_each(|line| drop(sender.send(line))));
        Running { child, messages }
    }
}

pub struct Running {
    pub child: Child,
    messages: Receiver<String>,
}

impl Running {
    /// What follows `words` in the next message that has them.
    #[track_caller]
    pub fn says(&self, words: &str) -> String {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect(words);
            if let Some((_, rest)) = message.split_once(words) {
                return rest.into();
            }
        }
    }

    pub fn server(&self) -> SocketAddr {
        self.says("serving on http://").trim_end_matches('/').parse().unwrap()
    }

    /// Presses Ctrl-C. Standard output is read only once it has ended.
    #[track_caller]
    pub fn stop(mut self) -> String {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(until(|| self.child.try_wait().unwrap()).success());
        std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[track_caller]
pub fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Some(outcome) => return outcome,
            None => assert!(start.elapsed() < PATIENCE, "it never happened"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// The status and the body.
pub fn ask(server: SocketAddr, request: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(server).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let answer = std::io::read_to_string(stream).unwrap();
    (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
}

pub fn get(server: SocketAddr, path: &str) -> (u16, String) {
    ask(server, &format!("GET {path} HTTP/1.1\r\nHost: {server}\r\n\r\n"))
}

pub fn get_json(server: SocketAddr, path: &str) -> Value {
    serde_json::from_str(&get(server, path).1).unwrap()
}

pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

pub fn lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

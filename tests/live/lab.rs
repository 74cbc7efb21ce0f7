//! Hosts and cables for a test. A host is a network namespace with no route out, which a process
//! holds for as long as our pipe to it is open, so none outlives the test, however that ends.

#![allow(dead_code)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const SINCKIT: &str = env!("CARGO_BIN_EXE_sinckit");
const PATIENCE: Duration = Duration::from_secs(60);
/// No command of a test runs longer.
const LIFETIME_SECONDS: &str = "300";

/// One lab at a time, since they keep real time.
static TURN: Mutex<()> = Mutex::new(());

pub struct Lab {
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Lab {
    /// `None`, and a line that says so, where namespaces cannot be made.
    pub fn new() -> Option<Self> {
        let probe = Command::new("unshare").args(["--net", "true"]).output();
        if !probe.is_ok_and(|output| output.status.success()) {
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            // Written past the capture of the test's output.
            let _ = writeln!(std::io::stderr(), "skipped {test}: cannot make network namespaces");
            return None;
        }
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Some(Self { folder: TempDir::new().unwrap(), _turn: turn })
    }

    /// Its kernel sends nothing unasked: IPv6 is off until a test turns it on.
    pub fn host(&self) -> Host {
        let script = "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6; echo; exec cat";
        let mut holder = Command::new("unshare");
        holder.args(["--net", "sh", "-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut holder = holder.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(holder.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "\n", "no namespace was made");
        Host { holder, folder: self.folder.path().into() }
    }

    /// A veth pair between two hosts, or two interfaces of one.
    pub fn cable(&self, (left, near): (&Host, &str), (right, far): (&Host, &str), mtu: u32) {
        let peer = right.holder.id();
        left.sh(&format!("ip link add name {near} type veth peer name {far} netns {peer}"));
        left.sh(&format!("ip link set dev {near} mtu {mtu} up"));
        right.sh(&format!("ip link set dev {far} mtu {mtu} up"));
        for (host, name) in [(left, near), (right, far)] {
            wait_until("a link to come up", || {
                host.sh(&format!("ip -o link show dev {name}")).contains("state UP")
            });
        }
    }

    /// In the folder where every command runs.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

pub struct Host {
    holder: Child,
    folder: PathBuf,
}

impl Host {
    /// The file by which `nsenter` enters it.
    pub fn namespace(&self) -> String {
        format!("/proc/{}/ns/net", self.holder.id())
    }

    /// Starts one command, in shell syntax, where `sinckit` is the program under test.
    pub fn start(&self, command: &str) -> Running {
        let log = tempfile::NamedTempFile::new_in(&self.folder).unwrap().keep().unwrap().1;
        let file = File::options().append(true).open(&log).unwrap();
        let programs = PathBuf::from(SINCKIT).parent().unwrap().display().to_string();
        let path = format!("{programs}:{}:/usr/sbin:/sbin", std::env::var("PATH").unwrap());
        let mut child = Command::new("nsenter");
        child.arg(format!("--net={}", self.namespace()));
        // `timeout` passes signals on.
        child.args(["timeout", "--foreground", "-k", "5", LIFETIME_SECONDS, "sh", "-c"]);
        child.arg(format!("exec {command}")).env("PATH", path).current_dir(&self.folder);
        child.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file);
        Running { child: child.spawn().unwrap(), log }
    }

    /// Runs one command, which must end with `code`. Gives its output and errors.
    pub fn run(&self, command: &str, code: i32) -> String {
        self.start(command).finish(code)
    }

    /// Runs a script, every line of which must succeed.
    pub fn sh(&self, script: &str) -> String {
        self.run(&format!("sh -ec {}", sinckit_wire::text::shell_word(script)), 0)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        drop(self.holder.stdin.take());
        let _ = self.holder.wait();
    }
}

/// It is ended when it goes out of scope.
pub struct Running {
    child: Child,
    pub log: PathBuf,
}

impl Running {
    /// Its output and errors so far.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into()
    }

    pub fn wait_for(mut self, word: &str) -> Self {
        wait_until(word, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let has_word = self.text().contains(word);
            assert!(has_word || !has_ended, "it ended before `{word}`:\n{}", self.text());
            has_word
        });
        self
    }

    /// The process that passes signals to the command.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// `signal` is like `INT`.
    pub fn signal(&mut self, signal: &str) {
        if self.child.try_wait().unwrap().is_none() {
            let _ =
                Command::new("sh").args(["-c", &format!("kill -{signal} {}", self.id())]).status();
        }
    }

    /// Presses Ctrl-C, and then as [`Self::finish`].
    pub fn interrupt(mut self, code: i32) -> String {
        self.signal("INT");
        self.finish(code)
    }

    /// Waits for it to end with `code`, and gives its output and errors.
    pub fn finish(mut self, code: i32) -> String {
        let status = self.child.wait().unwrap();
        assert_eq!(status.code(), Some(code), "{}", self.text());
        self.text()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signal("TERM");
        let _ = self.child.wait();
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

//! Runs a shell command within bounds, and leaves nothing of it running.

pub(crate) use super::placeholder::Placeholder;
use super::placeholder::with_variables;
use sinckit_wire::text;
use sinckit_wire::units::Span;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const TAIL_BYTES: usize = 2000;
const TAIL_LINES: usize = 10;
const LONGEST_NAP: Duration = Duration::from_millis(10);
/// How long to wait for the last of standard error, which a runaway daemon may hold open.
const DRAIN: Duration = Duration::from_millis(500);

pub(crate) struct Bounds<'a> {
    pub time: Duration,
    /// The file that is its standard input.
    pub input: Option<&'a Path>,
    /// A file that it writes, and the most bytes that this may have.
    pub output: Option<(&'a Path, u64)>,
    /// An exit status that is no failure, beside 0.
    pub excuse: Option<i32>,
}

/// Runs `command`, and then `collect`, which gets the tail of standard error if the command ended
/// with its excuse. An error of either ends with that tail.
pub(crate) fn run<T>(
    command: &str,
    placeholders: &[Placeholder],
    values: &[&OsStr],
    bounds: &Bounds<'_>,
    collect: impl FnOnce(Option<&str>) -> Result<T, String>,
) -> Result<T, String> {
    let script = with_variables(command, placeholders);
    let started = Group::start(&script).and_then(|(group, mut shell)| {
        shell.envs(placeholders.iter().map(|(_, variable)| variable).zip(values));
        shell.stdin(bounds.input.map(File::open).transpose()?.map_or(Stdio::null(), Stdio::from));
        Ok((group, shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?))
    });
    let (group, mut child) = started.map_err(|error| format!("cannot start the shell: {error}"))?;
    let tail = child.stderr.take().map(Tail::follow);
    let ending = wait(&mut child, bounds);
    group.end(&mut child);
    let stderr = tail.map(Tail::finish).unwrap_or_default();
    let collected = ending.and_then(|is_excused| collect(is_excused.then_some(&stderr)));
    collected.map_err(|problem| match stderr.is_empty() {
        true => problem,
        false => format!("{problem}; its standard error ends with:\n{stderr}"),
    })
}

/// Tells whether it ended with its excuse.
fn wait(child: &mut Child, bounds: &Bounds<'_>) -> Result<bool, String> {
    let start = Instant::now();
    loop {
        let status =
            child.try_wait().map_err(|error| format!("cannot wait for the program: {error}"))?;
        if let Some((path, most)) = bounds.output
            && path.metadata().is_ok_and(|file| file.len() > most)
        {
            return Err(format!("the program wrote over {} MiB to {{out}}", most >> 20));
        }
        match status {
            Some(status) if status.success() => return Ok(false),
            Some(status) if status.code().is_some_and(|code| Some(code) == bounds.excuse) => {
                return Ok(true);
            }
            Some(status) => return Err(format!("the program ended with {status}")),
            None if start.elapsed() >= bounds.time => {
                let limit = Span(bounds.time.as_nanos() as i64);
                return Err(format!("the program was stopped at the time limit of {limit}"));
            }
            None => thread::sleep((start.elapsed() / 8).clamp(LONGEST_NAP / 20, LONGEST_NAP)),
        }
    }
}

/// A process group for the command. Its leader kills it when the pipe from us closes, so that
/// happens even if we are interrupted or killed, and the group's number is never stale.
#[cfg(unix)]
struct Group(Child);

#[cfg(unix)]
impl Group {
    fn start(script: &str) -> io::Result<(Self, Command)> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader
            .args(["-c", "trap '' HUP INT QUIT TERM; read -r line; kill -s KILL 0"])
            .process_group(0);
        let leader =
            leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).process_group(leader.id() as i32);
        Ok((Self(leader), shell))
    }

    fn end(mut self, child: &mut Child) {
        drop(self.0.stdin.take());
        let _ = (child.kill(), child.wait(), self.0.wait());
    }
}

#[cfg(windows)]
struct Group;

#[cfg(windows)]
impl Group {
    fn start(script: &str) -> io::Result<(Self, Command)> {
        use std::os::windows::process::CommandExt;
        let mut shell = Command::new("cmd");
        shell.raw_arg(format!("/S /C \"{script}\""));
        Ok((Self, shell))
    }

    fn end(self, child: &mut Child) {
        if let Ok(None) = child.try_wait() {
            let _ = Command::new("taskkill")
                .args(["/T", "/F", "/PID", &child.id().to_string()])
                .output();
        }
        let _ = (child.kill(), child.wait());
    }
}

/// The last bytes of a stream, which is read all the time so that its writer never blocks.
struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    /// Hangs up when the stream ends.
    reading: mpsc::Receiver<()>,
}

impl Tail {
    fn follow(mut stream: impl Read + Send + 'static) -> Self {
        let (alive, reading) = mpsc::channel();
        let tail = Self { bytes: Arc::default(), reading };
        let shared = tail.bytes.clone();
        thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let (Ok(len @ 1..), Ok(mut bytes)) = (stream.read(&mut chunk), shared.lock()) {
                bytes.extend(&chunk[..len]);
                let excess = bytes.len().saturating_sub(TAIL_BYTES);
                bytes.drain(..excess);
            }
            drop(alive);
        });
        tail
    }

    fn finish(self) -> String {
        let _ = self.reading.recv_timeout(DRAIN);
        let bytes = self.bytes.lock().map(|bytes| Vec::from(bytes.clone())).unwrap_or_default();
        let whole = String::from_utf8_lossy(&bytes);
        let lines: Vec<String> = whole.trim().lines().map(text::printable).collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}

//! Where events go: a file, a command or a webhook.

use super::courier::{Failure, Recipient};
use crate::files;
use anyhow::Context;
use serde::Serialize;
use sinckit_monitor::{Event, EventKind};
use sinckit_replay::Interrupt;
use sinckit_wire::text;
use sinckit_wire::units::Span;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};
use ureq::Agent;
use ureq::http::Uri;

const HOOK_ROOM: usize = 1024;
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// With its line end.
fn line(event: &Event) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        event: &'a Event,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    }
    let has_text = matches!(event.kind, EventKind::Stall(_) | EventKind::Resumed(_));
    let text = (!has_text).then(|| event.kind.to_string());
    let mut line = serde_json::to_vec(&Line { event, text }).expect("its keys are strings");
    line.push(b'\n');
    line
}

fn too_slow(timeout: Duration) -> Failure {
    Failure::Because(format!("it took longer than {}", Span(timeout.as_nanos() as i64)))
}

/// It is written in place, a whole line at a time, so that it can be followed.
pub struct Log {
    path: PathBuf,
    /// A FIFO is opened at the first event, since that waits for a reader.
    file: Option<Box<dyn Write + Send>>,
    may_be_seen: bool,
}

impl Log {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file: Option<Box<dyn Write + Send>> = match path {
            _ if files::is_standard(path) => Some(Box::new(io::stdout())),
            _ if files::is_stream(path) => None,
            _ => Some(Box::new(
                File::create(path).with_context(|| format!("cannot write {}", path.display()))?,
            )),
        };
        Ok(Self { path: path.into(), file, may_be_seen: files::is_stream(path) })
    }

    fn write(&mut self, line: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Box::new(OpenOptions::new().append(true).open(&self.path)?)),
        };
        let line = String::from_utf8_lossy(line);
        let line = crate::terminal::harmless(&line, self.may_be_seen);
        file.write_all(line.as_bytes()).and_then(|()| file.flush())
    }
}

impl Recipient for Log {
    const NAME: &str = "events";
    const ROOM: usize = 1 << 16;

    fn deliver(&mut self, event: &Event, _: &Interrupt) -> Result<(), Failure> {
        self.write(&line(event)).map_err(|error| match error.kind() {
            ErrorKind::BrokenPipe => Failure::Left,
            _ => Failure::Because(format!("{} cannot be written: {error}", self.path.display())),
        })
    }
}

/// Nothing of an event becomes part of its command line.
pub struct Program {
    pub command: String,
    pub timeout: Duration,
}

impl Program {
    /// Its input is a file, since a pipe that it does not read could block us.
    fn start(&self, event: &Event) -> io::Result<Child> {
        let mut input = tempfile::tempfile()?;
        input.write_all(&line(event))?;
        input.rewind()?;
        shell(&self.command)
            .env("SINCKIT_EVENT", event.kind.name())
            .env("SINCKIT_TEXT", text::printable(&event.kind.to_string()))
            .stdin(input)
            .stdout(io::stderr())
            .spawn()
    }
}

impl Recipient for Program {
    const NAME: &str = "exec";
    const ROOM: usize = HOOK_ROOM;

    fn deliver(&mut self, event: &Event, given_up: &Interrupt) -> Result<(), Failure> {
        let failure = |error| Failure::Because(format!("the shell cannot be run: {error}"));
        let (mut child, start) = (self.start(event).map_err(failure)?, Instant::now());
        while start.elapsed() < self.timeout && !given_up.is_raised() {
            match child.try_wait().map_err(failure)? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(Failure::Because(format!("it ended with {status}"))),
                None => thread::sleep((start.elapsed() / 8).clamp(LONGEST_NAP / 50, LONGEST_NAP)),
            }
        }
        let _ = (killer(&child).output(), child.kill(), child.wait());
        Err(too_slow(self.timeout))
    }
}

/// In a process group of its own, which Ctrl-C does not reach and which can be ended whole.
#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

/// The child has not been waited for, so the group's number is still its own.
#[cfg(unix)]
fn killer(child: &Child) -> Command {
    shell(&format!("kill -s KILL -- -{}", child.id()))
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}

#[cfg(windows)]
fn killer(child: &Child) -> Command {
    shell(&format!("taskkill /T /F /PID {}", child.id()))
}

/// It goes to the URL and nowhere else: through no proxy, and after no redirect.
pub struct Webhook {
    agent: Agent,
    url: Uri,
    timeout: Duration,
}

impl Webhook {
    pub fn url(given: &str) -> Result<Uri, String> {
        match given.parse::<Uri>().ok().filter(|url| url.host().is_some_and(|it| !it.is_empty())) {
            Some(url) if url.scheme_str() == Some("http") => Ok(url),
            Some(url) if url.scheme_str() == Some("https") => {
                Err("sinckit has no TLS; use --exec 'curl -fsS --json @- URL'".into())
            }
            _ => Err("write it like http://192.0.2.9:8080/events".into()),
        }
    }

    pub fn new(url: Uri, timeout: Duration) -> Self {
        let config = (Agent::config_builder().proxy(None).max_redirects(0))
            .max_idle_connections(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .user_agent(concat!("sinckit/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().new_agent(), url, timeout }
    }
}

impl Recipient for Webhook {
    const NAME: &str = "webhook";
    const ROOM: usize = HOOK_ROOM;

    fn deliver(&mut self, event: &Event, _: &Interrupt) -> Result<(), Failure> {
        let request = self.agent.post(&self.url).content_type("application/json");
        match request.send(&line(event)[..]).map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) => Err(Failure::Because(format!("it answered {status}"))),
            Err(ureq::Error::Timeout(_)) => Err(too_slow(self.timeout)),
            Err(error) => Err(Failure::Because(format!("the request failed: {}", error.into_io()))),
        }
    }
}

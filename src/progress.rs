//! A line on the terminal that shows how far a long run has come.
//!
//! A thread of its own watches the files' gauges, so the work pays nothing for a frame.

use sinckit_replay::Gauge;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(200);

/// The width of the line that is on the screen.
static SHOWN: Mutex<usize> = Mutex::new(0);

/// The line goes when this is dropped.
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn start(doing: &'static str, gauges: impl IntoIterator<Item = Gauge>) -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let gauges: Vec<Gauge> = gauges.into_iter().collect();
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let (start, mut wait, mut before) = (Instant::now(), DELAY, 0);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let done = gauges.iter().map(Gauge::done).sum();
                // A run that stands still may be waiting for a pager, which owns the screen.
                if done != before && wait == REFRESH {
                    let total = gauges.iter().map(Gauge::total).sum();
                    replace(&line(doing, done, total, start.elapsed()), || ());
                } else {
                    aside(|| ());
                }
                (wait, before) = (REFRESH, done);
            }
            aside(|| ());
        };
        Self(thread::Builder::new().spawn(watch).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Takes the line off the screen while `print` writes there.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    replace("", print)
}

/// Overwrites with spaces, which every terminal understands.
fn replace<T>(line: &str, then: impl FnOnce() -> T) -> T {
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let width = std::mem::replace(&mut *shown, line.len()).max(line.len());
    if width > 0 {
        let _ = io::stderr().write_all(format!("\r{line:width$}\r").as_bytes());
    }
    then()
}

fn line(doing: &str, done: u64, total: Option<u64>, elapsed: Duration) -> String {
    let (megabytes, seconds) = (done as f64 / 1e6, elapsed.as_secs_f64());
    match total.filter(|&total| total >= done).map(|total| total as f64 / 1e6) {
        Some(total) => format!(
            "{doing}: {:.0}% of {total:.0} MB, {:.0} s left",
            (100.0 * megabytes / total).floor(),
            (seconds * (total - megabytes) / megabytes).ceil()
        ),
        None => format!("{doing}: {megabytes:.1} MB in {seconds:.0} s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_size_gives_a_share_and_the_time_left() {
        let after_3_s = |total| line("judging", 25_000_000, total, Duration::from_secs(3));
        assert_eq!(after_3_s(Some(100_000_000)), "judging: 25% of 100 MB, 9 s left");
        assert_eq!(after_3_s(None), "judging: 25.0 MB in 3 s");
        assert_eq!(after_3_s(Some(1000)), after_3_s(None), "a file that grows has no known size");
    }
}

//! The verifier, on a thread of its own.

use super::batch::{Batch, Inlet};
use sinckit_monitor::{Judge, Monitor, Terms};
use sinckit_verify::{Finding, Report};
use sinckit_wire::Nanos;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// So many pieces of work may wait: a few of a recording, and a burst's worth of a live capture.
const WAITING: [usize; 2] = [16, 256];
/// How often findings are asked for while frames keep coming.
const ROUND: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Work {
    ports: Vec<Inlet>,
    drops: u64,
    frames: Option<(Arc<Batch>, Range<usize>)>,
    until: Option<Nanos>,
}

pub struct Judging {
    sender: SyncSender<Work>,
    findings: Receiver<Finding>,
    thread: JoinHandle<Report>,
    /// What the next frames have to be preceded by.
    owed: Work,
    is_live: bool,
    /// The frames that it had no time for. To the verifier they are drops.
    pub unjudged: u64,
}

impl Judging {
    pub fn start(mut terms: Terms, is_live: bool) -> std::io::Result<Self> {
        let (sender, works) = mpsc::sync_channel::<Work>(WAITING[usize::from(is_live)]);
        let (found, findings) = mpsc::channel();
        let thread = thread::Builder::new().name("judge".into()).spawn(move || {
            let (mut judge, mut asked) = (Judge::new(&mut terms), Some(Instant::now()));
            loop {
                match works.recv_timeout(ROUND) {
                    Ok(work) => {
                        take(&mut judge, work);
                        asked.get_or_insert_with(Instant::now);
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return judge.finish(),
                }
                if asked.take_if(|since| since.elapsed() >= ROUND).is_some() {
                    judge.confirm().into_iter().for_each(|finding| drop(found.send(finding)));
                }
            }
        })?;
        Ok(Self { sender, findings, thread, owed: Work::default(), is_live, unjudged: 0 })
    }

    pub fn describe(&mut self, ports: &[Inlet]) {
        self.owed.ports.extend_from_slice(ports);
    }

    pub fn drops(&mut self, count: u64) {
        self.owed.drops = self.owed.drops.saturating_add(count);
    }

    pub fn frames(&mut self, batch: &Arc<Batch>, range: Range<usize>) {
        let (count, until) = (range.len() as u64, batch.until);
        let work =
            Work { frames: Some((batch.clone(), range)), until, ..std::mem::take(&mut self.owed) };
        if !self.is_live {
            let _ = self.sender.send(work);
        } else if let Err(TrySendError::Full(Work { ports, drops, .. })) =
            self.sender.try_send(work)
        {
            self.owed = Work { ports, drops: drops.saturating_add(count), ..Work::default() };
            self.unjudged += count;
        }
    }

    /// Says whether there were any.
    pub fn pass_findings(&self, monitor: &mut Monitor) -> bool {
        self.findings.try_iter().map(|finding| monitor.finding(finding)).count() > 0
    }

    pub fn finish(self, monitor: &mut Monitor) -> Report {
        let _ = self.sender.send(self.owed);
        drop(self.sender);
        let report = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.findings.iter().for_each(|finding| monitor.finding(finding));
        monitor.verdict(&report);
        report
    }
}

fn take(judge: &mut Judge<'_>, work: Work) {
    work.ports.iter().for_each(|inlet| judge.describe(inlet.port, &inlet.name));
    if work.drops > 0 {
        judge.drops(work.drops);
    }
    if let Some((batch, range)) = work.frames {
        batch.frames(range).for_each(|frame| judge.frame(&frame));
    }
    work.until.into_iter().for_each(|time| judge.tick(time));
}

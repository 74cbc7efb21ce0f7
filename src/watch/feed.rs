//! A thread that reads frames, and the way from it.

use super::batch::{Batch, Inlet};
use anyhow::anyhow;
use sinckit_wire::{Frame, Nanos, Origin};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread;
use std::time::Duration;

/// So many batches may wait: a few of a recording, and a burst's worth of a live capture.
const WAITING: [usize; 2] = [8, 256];

enum Message {
    Opened,
    Batch(Batch),
    Ended(anyhow::Result<Ending>),
}

pub enum Fed {
    Batch(Batch),
    Nothing,
    Ended(Ending),
}

/// What only the end of the reading tells.
#[derive(Default)]
pub struct Ending {
    pub warnings: Vec<String>,
    /// The files hold a whole run.
    pub is_complete: bool,
}

/// The thread ends soon after this is dropped.
pub struct Feed(Receiver<Message>);

/// The thread's end. Its methods break once nobody listens.
pub struct Outlet {
    sender: SyncSender<Message>,
    batch: Batch,
    is_live: bool,
    /// Since the start, with those that were not delivered.
    frames: u64,
}

impl Feed {
    /// Returns once `read` has opened what it reads, or has failed to.
    pub(super) fn start(
        is_live: bool,
        read: impl FnOnce(&mut Outlet) -> anyhow::Result<Ending> + Send + 'static,
    ) -> anyhow::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(WAITING[usize::from(is_live)]);
        thread::Builder::new().name("feed".into()).spawn(move || {
            let mut outlet = Outlet { sender, batch: Batch::default(), is_live, frames: 0 };
            let ending = read(&mut outlet);
            let _ = outlet.sender.send(Message::Batch(outlet.batch));
            let _ = outlet.sender.send(Message::Ended(ending));
        })?;
        loop {
            match receiver.recv()? {
                Message::Opened => return Ok(Self(receiver)),
                Message::Ended(ending) => drop(ending?),
                Message::Batch(_) => {}
            }
        }
    }

    pub fn next(&self, patience: Duration) -> anyhow::Result<Fed> {
        match self.0.recv_timeout(patience) {
            Ok(Message::Batch(batch)) => Ok(Fed::Batch(batch)),
            Ok(Message::Ended(ending)) => ending.map(Fed::Ended),
            Ok(Message::Opened) | Err(RecvTimeoutError::Timeout) => Ok(Fed::Nothing),
            Err(RecvTimeoutError::Disconnected) => Err(anyhow!("the reading has stopped")),
        }
    }

    /// The next batch of a recording.
    pub fn batch(&self) -> anyhow::Result<Option<Batch>> {
        loop {
            match self.next(Duration::from_secs(1))? {
                Fed::Batch(batch) => return Ok(Some(batch)),
                Fed::Ended(_) => return Ok(None),
                Fed::Nothing => {}
            }
        }
    }
}

impl Outlet {
    pub fn opened(&mut self) {
        let _ = self.sender.send(Message::Opened);
    }

    pub fn describe(&mut self, inlet: Inlet) {
        self.batch.ports.push(inlet);
    }

    /// A file is missing from now `until` then.
    pub fn gap(&mut self, until: Nanos) {
        // The next frame finds out if nobody listens.
        let _ = self.flush(None);
        self.batch.gap = Some(until);
    }

    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) -> ControlFlow<()> {
        self.frames += 1;
        self.batch.push(frame);
        if self.batch.is_full() { self.flush(None) } else { ControlFlow::Continue(()) }
    }

    /// For a frame that is from no file, and so has no number yet.
    #[inline]
    pub fn new_frame(&mut self, frame: &Frame<'_>) -> ControlFlow<()> {
        self.frame(&Frame { origin: Origin { file: 0, number: self.frames + 1 }, ..*frame })
    }

    pub fn drops(&mut self, count: u64) -> ControlFlow<()> {
        if count > 0 && self.batch.len() > 0 {
            self.flush(None)?;
        }
        self.batch.drops = self.batch.drops.saturating_add(count);
        ControlFlow::Continue(())
    }

    pub fn flush(&mut self, until: Option<Nanos>) -> ControlFlow<()> {
        let next = self.batch.successor();
        let mut batch = std::mem::replace(&mut self.batch, next);
        batch.until = until;
        let sent = match self.is_live {
            true => self.sender.try_send(Message::Batch(batch)),
            false => self.sender.send(Message::Batch(batch)).map_err(Into::into),
        };
        match sent {
            Ok(()) => {}
            Err(TrySendError::Full(Message::Batch(lost))) => {
                self.batch.drops = lost.drops.saturating_add(lost.len() as u64);
                (self.batch.first, self.batch.ports) = (lost.first, lost.ports);
            }
            Err(_) => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_live_reader_never_waits_and_counts_what_it_could_not_deliver() {
        const SENT: u64 = 1000;
        let (done, is_done) = mpsc::channel();
        let feed = Feed::start(true, move |outlet| {
            outlet.opened();
            for time in 0..SENT {
                let _ = outlet.new_frame(&Frame::ethernet(time as Nanos, &[0; 60]));
                let _ = outlet.flush(None);
            }
            outlet.describe(Inlet::named(0, "late"));
            let _ = outlet.flush(None);
            Ok(done.send(()).map(|()| Ending::default())?)
        });
        let feed = feed.unwrap();
        is_done.recv_timeout(Duration::from_secs(30)).expect("it went on with nobody reading");
        let (mut frames, mut drops, mut ports) = (0, 0, 0);
        while let Some(batch) = feed.batch().unwrap() {
            assert_eq!(batch.first, frames);
            (frames, drops) = (frames + batch.len() as u64, drops + batch.drops);
            ports += batch.ports.len();
        }
        assert!(drops > 0);
        assert_eq!((frames + drops, ports), (SENT, 1));
    }
}

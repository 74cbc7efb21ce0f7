//! Takes events to one recipient on a thread of its own, and counts those that do not arrive.

use crate::tell;
use serde::Serialize;
use sinckit_monitor::Event;
use sinckit_monitor::words::{count, number};
use sinckit_replay::Interrupt;
use std::fmt;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const NAP: Duration = Duration::from_millis(1);
/// How long a recipient that is given up on has to clear up.
const PARTING: Duration = Duration::from_millis(250);

pub trait Recipient: Send + 'static {
    /// Its flag.
    const NAME: &str;
    /// So many events may wait for it.
    const ROOM: usize;

    /// `given_up` is raised when nobody waits for the outcome any more.
    fn deliver(&mut self, event: &Event, given_up: &Interrupt) -> Result<(), Failure>;
}

pub enum Failure {
    Because(String),
    /// The reader has seen enough and left, as `head` does.
    Left,
}

/// How long a recipient that is behind is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Only at the end, for one timeout.
    None,
    /// Until it has taken no event for one timeout.
    WhileItWorks,
    Endless,
}

#[derive(Clone, Default, Serialize)]
pub struct Delivery {
    pub to: &'static str,
    pub delivered: u64,
    pub failed: u64,
    /// There was no room for them, or no time at the end.
    pub missed: u64,
    pub waiting: u64,
    pub first_failure: Option<String>,
}

struct Ledger {
    delivery: Delivery,
    /// When an event last arrived, or was posted with none waiting.
    progress: Instant,
}

pub struct Courier {
    sender: Option<SyncSender<Arc<Event>>>,
    thread: JoinHandle<()>,
    ledger: Arc<Mutex<Ledger>>,
    patience: Patience,
    timeout: Duration,
    interrupt: Interrupt,
    given_up: Interrupt,
}

impl Courier {
    pub fn start<R: Recipient>(
        mut recipient: R,
        patience: Patience,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> std::io::Result<Self> {
        let (sender, events) = mpsc::sync_channel::<Arc<Event>>(R::ROOM);
        let delivery = Delivery { to: R::NAME, ..Delivery::default() };
        let ledger = Arc::new(Mutex::new(Ledger { delivery, progress: Instant::now() }));
        let (interrupt, given_up) = (interrupt.clone(), Interrupt::default());
        let shared = (ledger.clone(), interrupt.clone(), given_up.clone());
        let thread = thread::Builder::new().name(R::NAME.into()).spawn(move || {
            let (ledger, interrupt, given_up) = shared;
            for event in events.iter().take_while(|_| !given_up.is_raised()) {
                let outcome = match recipient.deliver(&event, &given_up) {
                    Ok(()) => Ok(()),
                    Err(Failure::Left) => return interrupt.raise(),
                    Err(_) if given_up.is_raised() => return,
                    Err(Failure::Because(why)) => Err(why),
                };
                let news = lock(&ledger).record(outcome);
                news.iter().for_each(|why| tell(format_args!("warning: --{}: {why}", R::NAME)));
            }
        })?;
        Ok(Self { sender: Some(sender), thread, ledger, patience, timeout, interrupt, given_up })
    }

    pub fn post(&mut self, mut event: Arc<Event>) {
        let Some(sender) = &self.sender else { return };
        lock(&self.ledger).expect_one();
        loop {
            match sender.try_send(event) {
                Ok(()) => return,
                Err(TrySendError::Full(refused)) if self.is_patient() => event = refused,
                Err(_) => break,
            }
            thread::sleep(NAP);
        }
        let delivery = &mut lock(&self.ledger).delivery;
        (delivery.waiting, delivery.missed) = (delivery.waiting - 1, delivery.missed + 1);
    }

    pub fn hurry(&mut self) {
        self.patience = Patience::None;
    }

    /// The input ended at `since`.
    pub fn finish(&mut self, since: Instant) {
        self.sender = None;
        while !self.thread.is_finished() && (since.elapsed() < self.timeout || self.is_patient()) {
            thread::sleep(NAP);
        }
        self.given_up.raise();
        let parting = Instant::now();
        while !self.thread.is_finished() && parting.elapsed() < PARTING {
            thread::sleep(NAP);
        }
    }

    pub fn delivery(&self) -> Delivery {
        let mut delivery = lock(&self.ledger).delivery.clone();
        if self.given_up.is_raised() {
            delivery.missed += std::mem::take(&mut delivery.waiting);
        }
        delivery
    }

    fn is_patient(&self) -> bool {
        match self.patience {
            _ if self.interrupt.is_raised() => false,
            Patience::None => false,
            Patience::WhileItWorks => lock(&self.ledger).progress.elapsed() < self.timeout,
            Patience::Endless => true,
        }
    }
}

fn lock(ledger: &Mutex<Ledger>) -> MutexGuard<'_, Ledger> {
    ledger.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    fn expect_one(&mut self) {
        if self.delivery.waiting == 0 {
            self.progress = Instant::now();
        }
        self.delivery.waiting += 1;
    }

    /// Gives the first failure back, to be told at once.
    fn record(&mut self, outcome: Result<(), String>) -> Option<String> {
        self.delivery.waiting -= 1;
        let Err(why) = outcome else {
            (self.delivery.delivered, self.progress) =
                (self.delivery.delivered + 1, Instant::now());
            return None;
        };
        self.delivery.failed += 1;
        (self.delivery.failed == 1).then(|| self.delivery.first_failure.insert(why).clone())
    }
}

impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{} took {}", self.to, count(self.delivered, "event"))?;
        if self.missed > 0 {
            write!(f, "; it missed {} by being slow or gone", number(self.missed))?;
        }
        if let Some(why) = &self.first_failure {
            let why = sinckit_wire::text::printable(why);
            write!(f, "; it failed on {}, first because {why}", number(self.failed))?;
        }
        f.write_str(".")
    }
}

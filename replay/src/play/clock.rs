//! The time of a replay.

use super::Pace;
use sinckit_wire::Nanos;
use sinckit_wire::units::MILLISECOND;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Lets the reading get ahead, and every thread wake, before the first frame is due.
const RUN_UP: Nanos = 5 * MILLISECOND;

/// It counts from the moment at which the first frame is due.
pub trait Clock {
    fn now(&self) -> Nanos;

    fn sleep(&self, span: Nanos);

    /// Passes a part of `span` without giving up the processor.
    fn spin(&self, span: Nanos);
}

/// Unless it is told when, it starts when it is first read. No change of the system's time moves it.
pub struct Stopwatch {
    start: OnceLock<Instant>,
    run_up: Nanos,
}

impl Stopwatch {
    pub fn new(pace: Pace, due: Option<Instant>) -> Self {
        let Some(due) = due else {
            let run_up = if pace.has_schedule() { RUN_UP } else { 0 };
            return Self { start: OnceLock::new(), run_up };
        };
        let start = due.min(Instant::now());
        Self { start: start.into(), run_up: (due - start).as_nanos() as Nanos }
    }
}

impl Clock for Stopwatch {
    #[inline]
    fn now(&self) -> Nanos {
        self.start.get_or_init(Instant::now).elapsed().as_nanos() as Nanos - self.run_up
    }

    fn sleep(&self, span: Nanos) {
        std::thread::sleep(Duration::from_nanos(span as u64));
    }

    /// No `spin_loop` hint: a hypervisor takes that for a wait on a lock, and runs something else.
    #[inline]
    fn spin(&self, _span: Nanos) {}
}

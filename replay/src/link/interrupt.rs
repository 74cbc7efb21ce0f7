//! Ctrl-C as a request to finish, so that what was gathered is not lost.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

/// Some programs pass one signal on twice, so a second counts only after this long.
const GRACE: Duration = Duration::from_millis(500);

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);

/// The default is never raised.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on Ctrl-C and SIGTERM raise it instead of ending the process. If that does not
    /// help, as when a pipe is blocked, a second one a second later does end it.
    pub fn catch() -> Self {
        let (interrupt, insisting) = (Self::default(), Self::default());
        for signal in [SIGINT, SIGTERM] {
            // Only a signal that cannot be caught is refused.
            let _ = signal_hook::flag::register_conditional_default(signal, insisting.0.clone());
            let _ = signal_hook::flag::register(signal, interrupt.0.clone());
        }
        IS_CAUGHT.store(true, Ordering::Relaxed);
        let first = interrupt.clone();
        let _ = thread::Builder::new().spawn(move || {
            while !first.is_raised() {
                thread::sleep(GRACE);
            }
            thread::sleep(GRACE);
            insisting.raise();
        });
        interrupt
    }

    #[cfg(unix)]
    pub(crate) fn is_caught() -> bool {
        IS_CAUGHT.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

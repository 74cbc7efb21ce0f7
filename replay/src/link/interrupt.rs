//! Ctrl-C as a request to finish, so that what was gathered is not lost.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The default is never raised.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on Ctrl-C and SIGTERM raise it instead of ending the process.
    pub fn catch() -> Self {
        let interrupt = Self::default();
        for signal in [SIGINT, SIGTERM] {
            // Only a signal that cannot be caught is refused.
            let _ = signal_hook::flag::register(signal, interrupt.0.clone());
        }
        interrupt
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

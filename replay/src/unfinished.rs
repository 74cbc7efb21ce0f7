//! Temporary files and folders, which an interrupted process would leave behind.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Each with the name that it was to get.
type All = Vec<(PathBuf, Option<PathBuf>)>;

static ALL: Mutex<All> = Mutex::new(Vec::new());

/// While this lives, its file or folder is one that [`Self::remove_on_interrupt`] removes.
#[derive(Debug)]
pub struct Unfinished(PathBuf);

impl Unfinished {
    pub fn new(temporary: &Path) -> Self {
        Self::note(temporary, None)
    }

    pub(crate) fn note(temporary: &Path, output: Option<&Path>) -> Self {
        all().push((temporary.into(), output.map(Into::into)));
        Self(temporary.into())
    }

    /// From now on, a Ctrl-C or SIGTERM that no [`Interrupt`](crate::Interrupt) catches removes
    /// them all before it ends the process. `tell` gets the outputs that are not written.
    #[cfg(unix)]
    pub fn remove_on_interrupt(tell: fn(Vec<PathBuf>)) {
        use signal_hook::consts::{SIGINT, SIGTERM};
        use std::sync::mpsc;
        use std::{fs, thread, time::Duration};

        /// Standard error may be a pipe that nobody reads.
        const TIME_TO_TELL: Duration = Duration::from_millis(500);

        let (alive, is_listening) = mpsc::channel::<()>();
        let listen = move || {
            let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
            drop(alive);
            let is_ours = |_: &i32| !crate::Interrupt::is_caught();
            let Some(signal) = signals.ok().and_then(|mut all| all.forever().find(is_ours)) else {
                return;
            };
            // Held to the end, which stops other threads at their next temporary file.
            let all = all();
            for (path, _) in all.iter() {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
            }
            let outputs = all.iter().filter_map(|(_, output)| output.clone()).collect();
            let (telling, has_told) = mpsc::channel::<()>();
            let _ = thread::Builder::new().spawn(move || (tell(outputs), drop(telling)));
            let _ = has_told.recv_timeout(TIME_TO_TELL);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        };
        let _ = thread::Builder::new().spawn(listen);
        let _ = is_listening.recv();
    }

    /// Does nothing on this system.
    #[cfg(not(unix))]
    pub fn remove_on_interrupt(_tell: fn(Vec<PathBuf>)) {}
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        all().retain(|(path, _)| *path != self.0);
    }
}

fn all() -> MutexGuard<'static, All> {
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

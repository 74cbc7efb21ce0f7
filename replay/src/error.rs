//! What can go wrong with a capture file.

use sinckit_wire::text;
use std::io;
use std::path::Path;

/// Its text is complete, with file, place and cause, so it chains no source.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: Box<str>,
    broken_pipe: bool,
}

impl Error {
    /// Whether the reader of an output has left, as `head` does once it has seen enough.
    pub fn is_broken_pipe(&self) -> bool {
        self.broken_pipe
    }

    /// For a source of frames that is built on a [`Reader`](crate::Reader), or a reel.
    #[cold]
    pub fn plain(message: String) -> Self {
        Self { message: message.into(), broken_pipe: false }
    }

    #[cold]
    pub(crate) fn reading(name: &str, cause: impl std::fmt::Display) -> Self {
        Self { message: format!("cannot read {name}: {cause}").into(), broken_pipe: false }
    }

    #[cold]
    pub(crate) fn writing(name: &str, cause: io::Error) -> Self {
        let broken_pipe = cause.kind() == io::ErrorKind::BrokenPipe;
        Self { message: format!("cannot write {name}: {cause}").into(), broken_pipe }
    }
}

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call `path`, where `-` is `standard`.
pub(crate) fn name_of(path: &Path, standard: &str) -> String {
    if is_standard(path) { standard.into() } else { text::printable(&path.to_string_lossy()) }
}

//! What stops a whole run, rather than one case.

use sinckit_wire::yaml;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Case(#[from] yaml::Error),
    #[error(transparent)]
    Capture(#[from] sinckit_replay::Error),
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Usage(String),
    /// The cabling or an interface is not fit for a test.
    #[error("{0}")]
    Lab(String),
    #[error("the run was interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action, path: path.into(), cause }
    }
}

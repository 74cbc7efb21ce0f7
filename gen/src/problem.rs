//! What is wrong with a scenario, and where.

use sinckit_wire::yaml::{self, Document, Path};
use std::fmt::Display;

/// Why a script does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Refusal {
    pub error: yaml::Error,
    /// What the profile lacks, if another profile would do.
    pub unsupported: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    path: Path,
    message: String,
    blames_profile: bool,
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(path: &Path, message: impl Display) -> Self {
        Self { path: path.clone(), message: message.to_string(), blames_profile: false }
    }

    pub fn unsupported(path: &Path, message: impl Display) -> Self {
        Self { blames_profile: true, ..Self::new(path, message) }
    }

    pub fn due_to_profile(self, is_so: bool) -> Self {
        Self { blames_profile: self.blames_profile || is_so, ..self }
    }

    pub fn due_to_route(self) -> Self {
        let message = format!("it does not suit this carrier or tunnel: {}", self.message);
        Self::unsupported(&self.path, message)
    }

    pub fn locate(self, document: &Document) -> Refusal {
        let error = document.error(&self.path, &self.message);
        Refusal { error, unsupported: self.blames_profile.then_some(self.message) }
    }
}

pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> At<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|message| Problem::new(path, message))
    }
}

/// Refuses the first of `keys` that is given.
pub(crate) fn forbid(path: &Path, keys: &[(&str, bool)], why: impl Display) -> Result<()> {
    match keys.iter().find(|(_, given)| *given) {
        Some((key, _)) => Err(Problem::new(&path.key(key), format!("`{key}` {why}"))),
        None => Ok(()),
    }
}

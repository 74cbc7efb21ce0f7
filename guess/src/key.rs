//! One key of a guessed profile.

use serde::Serialize;
use serde_yaml::Value;
use std::fmt;

/// How far a key's value can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mark {
    /// The captures rule out every other value.
    Observed,
    /// It bears on this traffic, and other values fit too.
    Ambiguous,
    /// Nothing in the captures bears on it.
    Default,
    /// The user's profile sets it.
    Given,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["observed", "ambiguous", "default", "given"][*self as usize])
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Key {
    /// Like `sinc.offset.unit` or `sinc.operations.257`.
    #[serde(rename = "key")]
    pub path: String,
    /// Null for no limit, and for a code that is left out of the table.
    pub value: Value,
    pub mark: Mark,
    /// The evidence, or what traffic would settle it.
    pub why: String,
    /// Of an ambiguous key: the values or ranges that fit.
    pub candidates: Vec<String>,
}

impl Key {
    pub(crate) fn new(path: &str, value: impl Serialize, mark: Mark, why: &str) -> Self {
        let value = serde_yaml::to_value(value).expect("a profile is plain data");
        Self { path: path.into(), value, mark, why: why.into(), candidates: Vec::new() }
    }

    pub(crate) fn among(self, candidates: impl IntoIterator<Item = String>) -> Self {
        Self { candidates: candidates.into_iter().collect(), ..self }
    }
}

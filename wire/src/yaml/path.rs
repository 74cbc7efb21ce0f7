//! The way from a document's root to one of its values.

use crate::{text, units};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(pub(super) Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

impl Path {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => f.write_str(&text::excerpt(key)),
            Step::Key(key) => write!(f, ".{}", text::excerpt(key)),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// The form in which two spellings of one key or choice are equal.
pub(super) fn canonical(word: &str) -> String {
    match units::parse_integer(word) {
        Some(number) => number.to_string(),
        None => word.trim().to_lowercase().replace('_', "-"),
    }
}

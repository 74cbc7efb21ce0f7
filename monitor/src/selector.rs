//! The frames behind a row.

use serde::{Serialize, Serializer};
use sinckit_wire::{Frame, Profile};

/// The default one selects every frame. In JSON it is its filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(());

impl Selector {
    /// A display filter for Wireshark with the plugin.
    pub fn filter(&self) -> String {
        "frame".into()
    }
}

impl Serialize for Selector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.filter())
    }
}

/// Tells which frames belong to a selector.
#[derive(Debug)]
pub struct Sieve<'a>(&'a Selector);

impl<'a> Sieve<'a> {
    pub fn new(selector: &'a Selector, _profile: &Profile) -> Self {
        Self(selector)
    }

    pub fn matches(&mut self, _frame: &Frame<'_>) -> bool {
        *self.0 == Selector::default()
    }
}

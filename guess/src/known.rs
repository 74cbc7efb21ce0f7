//! The keys that the user has settled.

use serde_yaml::Value;
use sinckit_wire::{Profile, units, yaml};
use std::collections::BTreeSet;

/// A profile of which some keys are facts, and the others only defaults.
#[derive(Clone, Debug, Default)]
pub struct Known {
    pub(crate) profile: Profile,
    /// The path of each key that is set, and of each map above it.
    paths: BTreeSet<String>,
}

impl Known {
    /// Knows the keys that the text sets, even to their defaults. `file` names it in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let mut known = Self { profile: Profile::parse(file, text)?, paths: BTreeSet::new() };
        known.add_paths("", &yaml::Document::parse(file, text)?.read()?);
        Ok(known)
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.paths.contains(&path.replace('-', "_"))
    }

    /// `value`, if the key is set.
    pub(crate) fn given<T>(&self, path: &str, value: T) -> Option<T> {
        self.has(path).then_some(value)
    }

    /// Every key of the profile.
    pub(crate) fn tree(&self) -> Value {
        serde_yaml::to_value(&self.profile).expect("a profile is plain data")
    }

    fn add_paths(&mut self, above: &str, value: &Value) {
        for (key, value) in value.as_mapping().into_iter().flatten() {
            let path = join(above, key);
            self.add_paths(&path, value);
            self.paths.insert(path);
        }
    }
}

/// The path of a key, in one spelling.
fn join(above: &str, key: &Value) -> String {
    let name = match key {
        Value::String(name) => match units::parse_integer(name) {
            Some(number) => number.to_string(),
            None => name.to_lowercase().replace('-', "_"),
        },
        other => crate::yaml::flow(other),
    };
    if above.is_empty() { name } else { format!("{above}.{name}") }
}

//! The one scale for the verdicts of rules, cases, runs and cells.

use serde::{Deserialize, Serialize};
use std::fmt;

/// In rising order of weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// The device has no result for the case.
    NotRun,
    Unchecked,
    Unsupported,
    Pass,
    Waived,
    Inconclusive,
    Error,
    /// A failure whose findings all rest on the profile's choices. JSON calls it `fail`.
    #[serde(skip_deserializing, rename(serialize = "fail"))]
    Dialect,
    Fail,
}

impl Outcome {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::NotRun => "not-run",
            Self::Unchecked => "unchecked",
            Self::Unsupported => "unsupported",
            Self::Pass => "pass",
            Self::Waived => "waived",
            Self::Inconclusive => "inconclusive",
            Self::Error => "error",
            Self::Dialect => "dialect",
            Self::Fail => "fail",
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::NotRun => "the device has no result for it",
            Self::Unchecked => "nothing put it to the test",
            Self::Unsupported => "the device is declared to lack it",
            Self::Pass => "checked, and it held",
            Self::Waived => "violated only where a waiver allows it",
            Self::Inconclusive => "too little evidence for a verdict",
            Self::Error => "the device could not be run",
            Self::Dialect => "failed, but only on the profile's choices",
            Self::Fail => "violated",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How often each occurs, the weightiest first.
pub(crate) fn tally(outcomes: impl IntoIterator<Item = Outcome>) -> Vec<(Outcome, usize)> {
    let mut all: Vec<Outcome> = outcomes.into_iter().collect();
    all.sort_by(|a, b| b.cmp(a));
    all.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect()
}

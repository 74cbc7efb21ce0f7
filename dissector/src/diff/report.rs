//! What a comparison found. Its JSON is these types.

use super::Gap;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    Same,
    Different,
    /// No frame found a partner.
    #[default]
    Inconclusive,
}

/// Something of each capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sides<T> {
    pub a: T,
    pub b: T,
}

impl<T> From<[T; 2]> for Sides<T> {
    fn from([a, b]: [T; 2]) -> Self {
        Self { a, b }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    /// For the caller to fill in.
    pub files: Sides<String>,
    pub frames: Sides<u64>,
    pub pairs: u64,
    pub differing_pairs: u64,
    /// Those with a frame that a snap length cut.
    pub partial_pairs: u64,
    pub unpaired: Sides<u64>,
    /// The field that differs in most pairs comes first.
    pub fields: Vec<FieldSummary>,
    /// The first ones.
    pub differences: Vec<Difference>,
    pub notes: Vec<String>,
}

/// In how many pairs a field had two values, by what came of that.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FieldSummary {
    pub field: String,
    pub differing: u64,
    pub tolerated: u64,
    pub ignored: u64,
    /// The frames of the first pair that differs.
    pub first: Option<Sides<u64>>,
    /// Of floats that were not ignored: the most by each measure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest: Option<Gap>,
}

/// A pair that differs, or a frame that has no partner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    pub frames: Sides<Option<u64>>,
    /// Its SINC name or its flow.
    pub packet: String,
    pub changes: Vec<Change>,
    /// Those left out of `changes`.
    pub more_changes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// With an index where a frame has several.
    pub field: String,
    /// `None` where a frame lacks it.
    #[serde(flatten)]
    pub values: Sides<Option<String>>,
}

impl Change {
    pub(super) fn new(field: String, values: [Option<String>; 2]) -> Self {
        Self { field, values: values.into() }
    }
}

impl Report {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only text for keys") + "\n"
    }
}

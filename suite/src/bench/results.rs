//! What a benchmark found, from which every format is drawn.

use crate::CaseVerdict;
use serde::Serialize;
use sinckit_report::Latency;

/// Who keeps a rate from being reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Limit {
    Device,
    Tester,
    MaxRate,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurements {
    pub(crate) schema: u32,
    /// Never `unsupported`.
    pub verdict: CaseVerdict,
    pub device: String,
    pub(crate) profile: String,
    pub(crate) operations: Vec<Measurement>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub(crate) operation: String,
    /// `pass` if some rate passed.
    pub(crate) verdict: CaseVerdict,
    pub(crate) frame_bytes: usize,
    /// The highest that passed, in requests a second.
    pub(crate) rate: Option<f64>,
    pub(crate) latency_ns: Option<Latency>,
    pub(crate) limit: Option<Limit>,
    /// What went wrong at the next higher rate, or why nothing was measured.
    pub(crate) reason: Option<String>,
    pub(crate) trials: Vec<Attempt>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Attempt {
    pub offered: f64,
    pub reached: f64,
    pub requests: usize,
    pub seconds: f64,
    /// `None` if it passed.
    pub limit: Option<Limit>,
    pub reason: Option<String>,
    pub latency_ns: Option<Latency>,
}

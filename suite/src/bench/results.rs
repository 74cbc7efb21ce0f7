//! What a benchmark found, from which every format is drawn.

use crate::CaseVerdict;
use serde::Serialize;
use sinckit_wire::Nanos;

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
    pub(crate) device: String,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Latency {
    pub min: Nanos,
    pub p50: Nanos,
    pub p90: Nanos,
    pub p99: Nanos,
    pub p999: Nanos,
    pub max: Nanos,
}

impl Latency {
    /// By nearest rank.
    pub fn of(mut delays: Vec<Nanos>) -> Option<Self> {
        delays.sort_unstable();
        let (&min, &max) = (delays.first()?, delays.last()?);
        let rank = |thousandths: usize| delays[(delays.len() * thousandths).div_ceil(1000) - 1];
        Some(Self { min, p50: rank(500), p90: rank(900), p99: rank(990), p999: rank(999), max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let expected = Latency { min: 1, p50: 1000, p90: 1800, p99: 1980, p999: 1998, max: 2000 };
        assert_eq!(Latency::of((1..=2000).rev().collect()), Some(expected));
        assert_eq!(Latency::of(vec![7]).map(|one| (one.p50, one.p999)), Some((7, 7)));
        assert_eq!(Latency::of(Vec::new()), None);
    }
}

//! The outcome of a run of the suite, from which every format is drawn.

use crate::Case;
use serde::Serialize;
use sinckit_report::{Exhibit, OperationLatency};
use sinckit_verify::{Finding, Level, Rule, Waivers};
use std::fmt;

/// In rising order of weight: a run has the verdict of its weightiest case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CaseVerdict {
    /// The profile, the setup or the command declares that the device cannot do it.
    Unsupported,
    Pass,
    Inconclusive,
    /// The device could not be run, or left nothing to judge.
    Error,
    Fail,
}

impl fmt::Display for CaseVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["unsupported", "pass", "inconclusive", "error", "fail"][*self as usize])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaseResult {
    pub id: String,
    pub title: String,
    pub rules: Vec<Rule>,
    pub section: Option<String>,
    pub level: Level,
    pub verdict: CaseVerdict,
    /// For every verdict but pass and fail. It may have several lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub findings: Vec<Finding>,
    /// Findings that a waiver covers.
    pub waived: Vec<Finding>,
    /// The command that runs just this case, if it was run and did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
    /// The folder with its captures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<String>,
    /// Those behind its findings, if the runner keeps evidence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) frames: Vec<Exhibit>,
    /// How many violations each waiver covered.
    #[serde(skip)]
    pub(crate) waiver_uses: Vec<u64>,
}

impl CaseResult {
    pub(crate) fn new(case: &Case, verdict: CaseVerdict, reason: Option<String>) -> Self {
        Self {
            id: case.id().into(),
            title: case.title().into(),
            rules: case.rules().into(),
            section: case.section().map(String::from),
            level: case.level(),
            verdict,
            reason,
            findings: Vec::new(),
            waived: Vec::new(),
            repeat: None,
            artifacts: None,
            frames: Vec::new(),
            waiver_uses: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    pub schema: u32,
    /// Never `unsupported`: a run of nothing but such cases is inconclusive.
    pub verdict: CaseVerdict,
    pub device: String,
    /// The profile's name.
    pub profile: String,
    /// The seed that replaced the cases' own.
    pub seed: Option<u64>,
    pub cases: Vec<CaseResult>,
    pub warnings: Vec<String>,
    /// Over all cases, if the runner keeps evidence.
    pub(crate) latency: Vec<OperationLatency>,
}

impl Results {
    pub fn count(&self, verdict: CaseVerdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }
}

pub(crate) fn overall(verdicts: impl Iterator<Item = CaseVerdict>) -> CaseVerdict {
    verdicts
        .max()
        .filter(|&verdict| verdict != CaseVerdict::Unsupported)
        .unwrap_or(CaseVerdict::Inconclusive)
}

pub(crate) fn stale_waivers(cases: &[CaseResult], waivers: &Waivers) -> Vec<String> {
    let is_used = |index| {
        cases.iter().any(|case| case.waiver_uses.get(index).is_some_and(|&used: &u64| used > 0))
    };
    let stale = waivers.waivers.iter().enumerate().filter(|&(index, _)| !is_used(index));
    stale
        .map(|(_, waiver)| format!("the waiver for {waiver} is stale: no case that ran needed it"))
        .collect()
}

//! The outcome of a run, from which every format is drawn.

use crate::{CodeProof, Finding, Level, Limit, Rule, ShardReport, Waiver};
use serde::{Deserialize, Serialize};
use sinckit_wire::Role;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Inconclusive,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["pass", "fail", "inconclusive"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleVerdict {
    Pass,
    Fail,
    Inconclusive,
    /// Violated, but only where a waiver covers it.
    Waived,
    /// The captures have nothing that it applies to.
    Unchecked,
}

impl fmt::Display for RuleVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["pass", "fail", "inconclusive", "waived", "unchecked"][*self as usize])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    /// The profile's name.
    pub profile: String,
    /// A rule that does not apply to it is `unchecked`.
    pub role: Role,
    /// The nodes of a fabric that were judged in full, or the one device.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
    pub traffic: Traffic,
    pub operations: Vec<OperationCounts>,
    /// For each Reed-Solomon code, that any k chunks rebuild the data. The notes say it too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<CodeProof>,
    /// One for each of [`Rule::ALL`].
    pub rules: Vec<RuleResult>,
    /// The first few violations of each rule.
    pub findings: Vec<Finding>,
    /// The first few that a waiver covers.
    pub waived: Vec<Finding>,
    /// One for each waiver given, in their order.
    pub waivers: Vec<WaiverUse>,
    /// The rules that the way of capturing keeps from being judged in full.
    pub not_judged: Vec<Limit>,
    /// Where the evidence is too thin for a pass, and what to try.
    pub inconclusive: Vec<String>,
    /// What the reader should know although it does not change the verdict.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// Only a part of the run was judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardReport>,
    /// The frames are those of links, so all of them count as `frames_in`.
    #[serde(skip)]
    pub is_one_sided: bool,
    /// Inputs and outputs were found to be stamped by clocks that differ.
    #[serde(skip)]
    pub has_two_clocks: bool,
    #[serde(skip)]
    pub(crate) scope: Vec<Rule>,
}

impl Report {
    pub fn rule(&self, rule: Rule) -> &RuleResult {
        &self.rules[rule as usize]
    }

    /// Whether the run judged by this rule: those of its role, or of what a fabric was seen to use.
    pub fn covers(&self, rule: Rule) -> bool {
        self.scope.contains(&rule)
    }

    /// What its rules and its open points amount to.
    pub(crate) fn own_verdict(&self) -> Verdict {
        if self.rules.iter().any(|rule| rule.verdict == RuleVerdict::Fail) {
            Verdict::Fail
        } else if self.inconclusive.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Inconclusive
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traffic {
    pub frames_in: u64,
    pub frames_out: u64,
    pub sinc_in: u64,
    pub sinc_out: u64,
}

/// What became of the executable requests of one operation. Each contribution is a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperationCounts {
    pub operation: String,
    pub code: u16,
    pub executable: u64,
    pub performed: u64,
    pub fallback: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleResult {
    pub id: Rule,
    pub level: Level,
    pub verdict: RuleVerdict,
    pub checked: u64,
    pub violations: u64,
    pub waived: u64,
    /// Possible violations that the evidence can neither show nor rule out.
    pub unchecked: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaiverUse {
    #[serde(flatten)]
    pub waiver: Waiver,
    /// The violations that it covered. A waiver that covered none is stale.
    pub used: u64,
}

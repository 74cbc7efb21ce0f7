//! What a capture cannot show, and so which rules it cannot judge.

use crate::Rule;
use crate::edges::Doubt;
use serde::{Deserialize, Serialize};
use sinckit_wire::Role;

/// The rules that rest on how many requests were performed.
pub(crate) const RATES: [Rule; 3] = [Rule::Executes, Rule::Fallback, Rule::ReservedIgnored];

pub(super) fn rules_of(role: Role) -> Vec<Rule> {
    Rule::ALL.iter().copied().filter(|rule| rule.applies_to(role)).collect()
}

/// Rules that the evidence can judge only in part, or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limit {
    pub rules: Vec<Rule>,
    pub reason: String,
    /// It excuses a violation of any rule that has this doubt.
    #[serde(skip)]
    gap: Doubt,
    /// It excuses every violation of these.
    #[serde(skip)]
    void: Vec<Rule>,
    #[serde(skip)]
    is_decisive: bool,
}

/// A limit with what its JSON leaves out.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredLimit(Vec<Rule>, String, Doubt, Vec<Rule>, bool);

impl Limit {
    /// Frames are missing from the inputs, from the outputs, or from both.
    pub fn gap(in_inputs: bool, in_outputs: bool, reason: String) -> Self {
        let need_inputs =
            [Rule::Spurious, Rule::BatchValue, Rule::BatchComplete, Rule::AtomicOrder];
        let need_outputs = [Rule::Loopback, Rule::Lost, Rule::TransitLost];
        let rules = (need_inputs.into_iter().filter(|_| in_inputs))
            .chain(need_outputs.into_iter().filter(|_| in_outputs));
        let gap = Doubt::INPUT_GAP.when(in_inputs) | Doubt::OUTPUT_GAP.when(in_outputs);
        Self::new(&[], reason).naming(rules).doubting(gap)
    }

    /// Packets cannot be followed through a node, so one may seem to lack an input or an output.
    pub(crate) fn unsure(reason: String) -> Self {
        Self::new(&[], reason).doubting(Doubt::GAPS)
    }

    /// No violation can be trusted, and the run cannot pass.
    pub(crate) fn fatal(reason: String) -> Self {
        Self { void: Rule::ALL.into(), ..Self::unsure(reason).decisive(true) }
    }

    pub(crate) fn store(&self) -> StoredLimit {
        let Self { rules, reason, gap, void, is_decisive } = self.clone();
        StoredLimit(rules, reason, gap, void, is_decisive)
    }

    pub(crate) fn restore(StoredLimit(rules, reason, gap, void, is_decisive): StoredLimit) -> Self {
        Self { rules, reason, gap, void, is_decisive }
    }

    pub(crate) fn is_gap(&self) -> bool {
        self.gap != Doubt::NONE
    }

    /// It only tells the reader.
    pub(crate) fn new(rules: &[Rule], reason: String) -> Self {
        Self { rules: rules.into(), reason, gap: Doubt::NONE, void: Vec::new(), is_decisive: false }
    }

    pub(crate) fn naming(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.rules.extend(rules);
        self.rules.sort_unstable();
        self.rules.dedup();
        self
    }

    pub(super) fn doubting(self, gap: Doubt) -> Self {
        Self { gap: self.gap | gap, ..self }
    }

    pub(super) fn voiding(mut self, rules: &[Rule]) -> Self {
        self.void.extend(rules);
        self.naming(rules.iter().copied())
    }

    /// The run cannot pass.
    pub(crate) fn decisive(self, is_decisive: bool) -> Self {
        Self { is_decisive, ..self }
    }

    pub(crate) fn is_decisive(&self) -> bool {
        self.is_decisive
    }

    pub(crate) fn hides_inputs(&self) -> bool {
        self.gap.meets(Doubt::INPUT_GAP) && self.rules.contains(&Rule::BatchComplete)
    }

    pub(super) fn hides_outputs(&self) -> bool {
        self.gap.meets(Doubt::OUTPUT_GAP)
    }

    /// [`Doubt::BOTH_GAPS`], if the limits and the `known` gaps together leave one on each side.
    pub(crate) fn both_gaps(limits: &[Self], known: Doubt) -> Doubt {
        limits.iter().fold(known, |all, limit| all | limit.gap).of_both_gaps()
    }

    pub(crate) fn excuses(&self, rule: Rule, doubt: Doubt) -> bool {
        !doubt.meets(Doubt::CONFIRMED) && (doubt.meets(self.gap) || self.void.contains(&rule))
    }
}

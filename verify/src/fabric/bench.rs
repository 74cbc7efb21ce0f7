//! What the judges of a fabric share.

use super::{Map, NodeId, Queues};
use crate::edges::Edges;
use crate::finding::Detail;
use crate::ledger::{Charge, Ledger};
use crate::{Limit, Options, Rule};
use sinckit_wire::{CongestionMode, FieldTable, Nanos, Profile, Role, Setup};

/// So many different remarks of a kind are kept.
const MOST_REMARKS: usize = 32;

#[derive(Debug)]
pub(crate) struct Bench<'a> {
    pub profile: &'a Profile,
    pub setup: &'a Setup,
    pub options: &'a Options,
    pub map: Map,
    pub queues: Queues,
    pub edges: Edges,
    /// By how much the clocks of two links may differ.
    pub skew: Nanos,
    pub ledger: Ledger<'a>,
    pub fields: FieldTable,
    pub limits: Vec<Limit>,
    pub notes: Vec<String>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(
        (profile, setup, options): (&'a Profile, &'a Setup, &'a Options),
        map: Map,
    ) -> Self {
        let sinc = &profile.sinc;
        Self {
            profile,
            setup,
            options,
            queues: Queues::new(map.graph.len(), profile.ccm.low.0, setup.congestion.queue.0),
            map,
            edges: Edges::new(sinc.timeout.0 + sinc.slack.0, sinc.retain.0),
            skew: 0,
            ledger: Ledger::new(options),
            fields: FieldTable::compile(profile),
            limits: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Whether the run judges by this rule. A switch of a fabric plays every part at once.
    pub fn covers(&self, rule: Rule) -> bool {
        let role = self.options.role;
        rule.applies_to(role) || role == Role::Switch && rule.is_of_a_fabric()
    }

    /// In a fabric without tags, plain forwarding is all that there is to judge.
    pub fn is_baseline(&self) -> bool {
        self.map.has_links() && self.setup.congestion.mode != CongestionMode::Coordinated
    }

    /// A tester breaks rules on purpose, so around one device only that can be at fault.
    pub fn charge(
        &mut self,
        node: Option<NodeId>,
        charge: Charge,
        detail: impl FnOnce() -> Detail,
    ) {
        if self.covers(charge.rule) && self.map.device.is_none_or(|device| node == Some(device)) {
            let map = &self.map;
            let name = || node.map(|node| map.name(node).to_owned());
            self.ledger.charge(Charge { node, ..charge }, || Detail { node: name(), ..detail() });
        }
    }

    /// Tells what would enable these rules. The verdict stays as it is.
    pub fn not_judged(&mut self, rules: &[Rule], reason: impl AsRef<str>) {
        self.limit(rules, reason.as_ref(), false);
    }

    /// The run cannot pass.
    pub fn leave_open(&mut self, rules: &[Rule], reason: impl AsRef<str>) {
        self.limit(rules, reason.as_ref(), true);
    }

    pub fn note(&mut self, text: impl Into<String>) {
        let text = text.into();
        if self.notes.len() < MOST_REMARKS && !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    fn limit(&mut self, rules: &[Rule], reason: &str, is_decisive: bool) {
        let covered: Vec<Rule> = rules.iter().copied().filter(|&rule| self.covers(rule)).collect();
        if covered.is_empty() && !rules.is_empty() {
            return;
        }
        let alike = self.limits.iter().filter(|limit| limit.is_decisive() == is_decisive).count();
        match self.limits.iter_mut().find(|limit| limit.reason == reason) {
            Some(known) if covered.iter().all(|rule| known.rules.contains(rule)) => {}
            Some(known) => *known = known.clone().naming(covered),
            None if alike < MOST_REMARKS => {
                self.limits.push(Limit::new(&covered, reason.into()).decisive(is_decisive));
            }
            None => {}
        }
    }
}

//! Counts checks and violations, and keeps the first few findings of each kind.

use crate::edges::Doubt;
use crate::finding::Detail;
use crate::{Finding, FrameRef, Level, Limit, Options, Rule};
use sinckit_ops::Operation;
use std::collections::BTreeMap;

/// A violation, unless its doubt turns out to hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Charge {
    pub rule: Rule,
    pub doubt: Doubt,
    /// It rests only on a choice of the profile.
    pub ours: bool,
    pub group: Option<u32>,
    pub operation: Option<Operation>,
    /// How many violations it stands for.
    pub count: u64,
    /// Who is at fault, in a fabric.
    pub node: Option<usize>,
}

impl Charge {
    pub fn new(rule: Rule) -> Self {
        let (group, operation, node) = Default::default();
        Self { rule, doubt: Doubt::NONE, ours: false, group, operation, count: 1, node }
    }

    pub fn doubt(self, doubt: Doubt) -> Self {
        Self { doubt: self.doubt | doubt, ..self }
    }

    pub fn ours(self, ours: bool) -> Self {
        Self { ours: self.ours || ours, ..self }
    }

    pub fn on(self, group: Option<u32>, operation: Option<Operation>) -> Self {
        Self { group, operation, ..self }
    }

    pub fn times(self, count: u64) -> Self {
        Self { count, ..self }
    }
}

/// Charges that will share one fate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kind {
    pub rule: Rule,
    pub doubt: Doubt,
    pub waiver: Option<usize>,
    pub node: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Account {
    pub count: u64,
    /// Each with its place among all that were kept.
    pub kept: Vec<(usize, Finding)>,
}

/// Why some packets were not judged in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unjudged {
    Snap,
    NameReused,
    NameCrowded,
    ExtraSources,
    /// The setup does not say which switch of their tree this is.
    Unplaced,
    /// Some hosts reached a destination both alone and inside a partial, in too many packets.
    Overlap,
    SumBudget,
    OrderBudget,
    /// The search for an order gave up among requests whose results were not captured.
    OrderBlind,
    Offloaded,
    WideBound,
    UnknownCode,
    /// A host sent it damaged, or without a whole header.
    Garbled,
}

#[derive(Debug)]
pub(crate) struct Ledger<'a> {
    options: &'a Options,
    pub checked: [u64; Rule::ALL.len()],
    pub accounts: BTreeMap<Kind, Account>,
    pub unjudged: BTreeMap<Unjudged, u64>,
    /// Inputs whose fate was seen and judged. A pass needs at least one.
    pub settled: u64,
    kept: usize,
}

impl<'a> Ledger<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            checked: [0; Rule::ALL.len()],
            accounts: BTreeMap::new(),
            unjudged: BTreeMap::new(),
            settled: 0,
            kept: 0,
        }
    }

    #[inline]
    pub fn check(&mut self, rules: &[Rule], count: usize) {
        rules.iter().for_each(|&rule| self.checked[rule as usize] += count as u64);
    }

    /// Takes one check of each rule back.
    pub fn uncheck(&mut self, rules: &[Rule]) {
        for &rule in rules {
            self.checked[rule as usize] = self.checked[rule as usize].saturating_sub(1);
        }
    }

    pub fn skip(&mut self, why: Unjudged, count: usize) {
        if count > 0 {
            *self.unjudged.entry(why).or_default() += count as u64;
        }
    }

    /// Confirms the violations that neither the doubts which hold nor the limits excuse, so that no
    /// later gap can. Gives those of their findings that are new; `told` counts them by rule.
    pub fn confirm(&mut self, holds: Doubt, limits: &[Limit], told: &mut [usize]) -> Vec<Finding> {
        let (options, accounts) = (self.options, &mut self.accounts);
        let is_sure = |kind: &&Kind| {
            !kind.doubt.meets(holds | Doubt::CONFIRMED)
                && kind.waiver.is_none()
                && (kind.rule != Rule::Lost || options.max_loss.0 == 0.0)
                && !limits.iter().any(|limit| limit.excuses(kind.rule, kind.doubt))
        };
        let sure: Vec<Kind> = accounts.keys().filter(is_sure).copied().collect();
        let mut news = Vec::new();
        for kind in sure {
            let mut account = accounts.remove(&kind).unwrap_or_default();
            let told = &mut told[kind.rule as usize];
            account.kept.truncate(options.max_findings - *told);
            *told += account.kept.len();
            news.extend(account.kept.iter().cloned());
            let confirmed = accounts.entry(Kind { doubt: Doubt::CONFIRMED, ..kind }).or_default();
            confirmed.count += account.count;
            confirmed.kept.append(&mut account.kept);
        }
        news.sort_by_key(|&(order, _)| order);
        news.into_iter().map(|(_, finding)| finding).collect()
    }

    pub fn confirmed(&self) -> u64 {
        let confirmed = self.accounts.iter().filter(|(kind, _)| kind.doubt == Doubt::CONFIRMED);
        confirmed.map(|(_, account)| account.count).sum()
    }

    #[cold]
    pub fn charge(&mut self, charge: Charge, detail: impl FnOnce() -> Detail) {
        let Charge { rule, doubt, group, operation, node, .. } = charge;
        let waivers = &self.options.waivers.waivers;
        let waiver = waivers.iter().position(|waiver| waiver.covers(rule, group, operation));
        let account = self.accounts.entry(Kind { rule, doubt, waiver, node }).or_default();
        account.count += charge.count;
        if account.kept.len() >= self.options.max_findings {
            return;
        }
        let Detail { message, why, mismatch, frames, node } = detail();
        let frames = frames.into_iter().map(|(side, origin)| FrameRef {
            file: self.options.files.get(origin.file as usize).cloned().unwrap_or_default(),
            number: origin.number,
            side,
            file_index: origin.file,
        });
        let finding = Finding {
            rule,
            level: if charge.ours { Level::Profile } else { rule.level() },
            message: why.iter().fold(message, |message, why| format!("{message}; {why}")),
            node,
            why,
            field: mismatch.as_ref().map(|mismatch| mismatch.field.clone()),
            expected: mismatch.as_ref().map(|mismatch| mismatch.expected.clone()),
            actual: mismatch.map(|mismatch| mismatch.actual),
            group,
            operation: operation.map(|operation| operation.to_string()),
            frames: frames.collect(),
            waived: waiver.map(|index| waivers[index].reason.clone()),
        };
        self.kept += 1;
        account.kept.push((self.kept, finding));
    }
}

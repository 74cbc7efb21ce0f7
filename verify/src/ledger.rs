//! Counts checks and violations, and keeps the first few findings of each kind.

use crate::edges::Doubt;
use crate::finding::Detail;
use crate::{Finding, FrameRef, Level, Limit, Options, Rule};
use serde::{Deserialize, Serialize};
use sinckit_ops::Operation;
use std::collections::BTreeMap;

/// A violation, unless its doubt turns out to hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Kind {
    pub rule: Rule,
    pub doubt: Doubt,
    pub waiver: Option<usize>,
    pub node: Option<usize>,
    /// So that differences of dialect leave room for a finding against the specification.
    pub ours: bool,
}

/// How far a run had come, in counts that are the same in each of its shards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub moment: u64,
    pub within: u64,
}

impl Place {
    pub const LAST: Self = Self { moment: u64::MAX, within: 0 };
}

/// Sorts findings in the order in which one process comes upon them.
pub(crate) type Order = (Place, usize);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    pub count: u64,
    pub kept: Vec<(Order, Finding)>,
}

/// Why some packets were not judged in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// Too many names were open at once, and nothing was judged from then on.
    Overrun,
    ManyRegisters,
}

/// The ledger of one shard, as it is handed on.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Page {
    checked: Vec<u64>,
    accounts: Vec<(Kind, Account)>,
    unjudged: BTreeMap<Unjudged, u64>,
    settled: u64,
}

#[derive(Debug)]
pub(crate) struct Ledger<'a> {
    options: &'a Options,
    pub checked: [u64; Rule::ALL.len()],
    pub accounts: BTreeMap<Kind, Account>,
    pub unjudged: BTreeMap<Unjudged, u64>,
    /// Inputs whose fate was seen and judged. A pass needs at least one.
    pub settled: u64,
    pub place: Place,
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
            place: Place::default(),
            kept: 0,
        }
    }

    /// Every shard calls it at the same points of a run, whoever has something to judge there.
    #[inline]
    pub fn next_moment(&mut self) -> u64 {
        self.place = Place { moment: self.place.moment + 1, within: 0 };
        self.place.moment
    }

    /// For charges that only the merge will make.
    pub fn reserve_place(&mut self) -> Place {
        self.place.within += 2;
        Place { within: self.place.within - 1, ..self.place }
    }

    pub fn into_page(self) -> Page {
        let Self { checked, accounts, unjudged, settled, .. } = self;
        Page { checked: checked.into(), accounts: Vec::from_iter(accounts), unjudged, settled }
    }

    pub fn add_page(&mut self, page: Page) {
        self.checked.iter_mut().zip(page.checked).for_each(|(sum, checked)| *sum += checked);
        page.unjudged.into_iter().for_each(|(why, count)| self.skip(why, count as usize));
        self.settled += page.settled;
        for (kind, mut account) in page.accounts {
            let sum = self.accounts.entry(kind).or_default();
            sum.count += account.count;
            sum.kept.append(&mut account.kept);
            sum.kept.sort_by_key(|&(order, _)| order);
            sum.kept.truncate(self.options.max_findings);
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

    /// Too many names are open, so these packets and all later ones are only counted.
    pub fn give_up(&mut self, packets: usize) {
        self.unjudged.insert(Unjudged::Overrun, packets as u64);
    }

    #[inline]
    pub fn is_overrun(&self) -> bool {
        self.unjudged.contains_key(&Unjudged::Overrun)
    }

    /// Confirms the violations that neither the doubts which hold nor the limits excuse, so that no
    /// later gap can. Gives those of their findings that are new; `told` counts them by rule.
    pub fn confirm(&mut self, holds: Doubt, limits: &[Limit], told: &mut [usize]) -> Vec<Finding> {
        let (options, accounts) = (self.options, &mut self.accounts);
        let holds = holds | Limit::both_gaps(limits, holds);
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
            let new = account.kept.len().min(options.max_findings - *told);
            *told += new;
            news.extend_from_slice(&account.kept[..new]);
            let is_shown = accounts.iter().any(|(other, account)| {
                (other.rule, other.doubt, other.ours) == (kind.rule, Doubt::CONFIRMED, false)
                    && !account.kept.is_empty()
            });
            // The report needs one that is not ours, even if it came too late to be told.
            account.kept.truncate(new.max(usize::from(!kind.ours && !is_shown)));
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
        // What was never judged may explain it.
        if self.is_overrun() {
            return;
        }
        let Charge { rule, doubt, group, operation, node, .. } = charge;
        let waivers = &self.options.waivers.waivers;
        let waiver = waivers.iter().position(|waiver| waiver.covers(rule, group, operation));
        let ours = charge.ours || rule.level() == Level::Profile;
        let account = self.accounts.entry(Kind { rule, doubt, waiver, node, ours }).or_default();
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
            level: if ours { Level::Profile } else { rule.level() },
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
        account.kept.push(((self.place, self.kept), finding));
    }
}

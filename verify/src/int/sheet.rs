//! The checks of one packet or one passage, gathered before anyone is charged.

use crate::edges::Doubt;
use crate::fabric::{Bench, NodeId};
use crate::finding::{Detail, Mismatch};
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::Origin;
use std::fmt::Display;

const FIRST: usize = Rule::IntType as usize;

/// A set of the rules of INT and of reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rules(u64);

impl Rules {
    /// A packet that breaks one of these leaves no telling what a node should do with it.
    pub const GARBLING: Self = Self::of(&[
        Rule::IntType,
        Rule::IntVersion,
        Rule::IntLength,
        Rule::IntStack,
        Rule::IntHopLength,
        Rule::IntNpt,
        Rule::IntMxLength,
        Rule::IntV05Counts,
    ]);

    #[inline(always)]
    pub const fn of(mut rules: &[Rule]) -> Self {
        let mut bits = 0;
        while let [first, others @ ..] = rules {
            (bits, rules) = (bits | 1 << (*first as usize - FIRST), others);
        }
        Self(bits)
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, rule: Rule) -> bool {
        self.meets(Self::of(&[rule]))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn iter(mut self) -> impl Iterator<Item = Rule> {
        std::iter::from_fn(move || {
            let next = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(Rule::ALL[FIRST + next])
        })
    }
}

impl From<Rule> for Charge {
    fn from(rule: Rule) -> Self {
        Self::new(rule)
    }
}

/// For a demand that is our reading, or the setup's, and not the specification's.
pub(super) fn ours(rule: Rule) -> Charge {
    Charge::new(rule).ours(true)
}

#[derive(Debug)]
pub(super) struct Flaw {
    charge: Charge,
    text: String,
    mismatch: Option<Mismatch>,
    why: Option<&'static str>,
}

impl Flaw {
    pub fn because(&mut self, why: &'static str) {
        self.why = Some(why);
    }
}

#[derive(Debug, Default)]
pub(super) struct Sheet {
    checked: Rules,
    /// At most one for each rule.
    flaws: Vec<Flaw>,
}

impl Sheet {
    #[inline(always)]
    pub fn check(&mut self, rules: &[Rule]) {
        self.checked.add(Rules::of(rules));
    }

    /// Gives the flaw, unless the rule has one already.
    #[cold]
    pub fn fail(&mut self, charge: impl Into<Charge>, text: String) -> Option<&mut Flaw> {
        let charge = charge.into();
        self.check(&[charge.rule]);
        if self.broken().has(charge.rule) {
            return None;
        }
        self.flaws.push(Flaw { charge, text, mismatch: None, why: None });
        self.flaws.last_mut()
    }

    pub fn differ(&mut self, charge: impl Into<Charge>, mismatch: Mismatch) -> Option<&mut Flaw> {
        let flaw = self.fail(charge, mismatch.to_string())?;
        flaw.mismatch = Some(mismatch);
        Some(flaw)
    }

    #[inline(always)]
    pub fn require(&mut self, charge: impl Into<Charge>, holds: bool, otherwise: impl Display) {
        let charge = charge.into();
        self.check(&[charge.rule]);
        if !holds {
            self.fail(charge, otherwise.to_string());
        }
    }

    #[inline(always)]
    pub fn expect<T: PartialEq + Display>(
        &mut self,
        charge: impl Into<Charge>,
        field: &str,
        [expected, actual]: [T; 2],
    ) -> Option<&mut Flaw> {
        let charge = charge.into();
        self.check(&[charge.rule]);
        let mismatch = (expected != actual).then(|| Mismatch::new(field, expected, actual))?;
        self.differ(charge, mismatch)
    }

    pub fn broken(&self) -> Rules {
        let mut rules = Rules::default();
        self.flaws.iter().for_each(|flaw| rules.add(Rules::of(&[flaw.charge.rule])));
        rules
    }

    /// What a packet came with is neither the node's fault nor a test of it.
    pub fn forgive(&mut self, rules: Rules) {
        self.flaws.retain(|flaw| !rules.has(flaw.charge.rule));
        self.checked.0 &= !rules.0;
    }

    /// `frames` start with the one at fault.
    pub fn file(
        self,
        bench: &mut Bench<'_>,
        (node, doubt): (Option<NodeId>, Doubt),
        subject: impl Display,
        frames: &[(Side, Origin)],
    ) {
        self.checked.iter().for_each(|rule| bench.ledger.check(&[rule], 1));
        for Flaw { charge, text, mismatch, why } in self.flaws {
            bench.charge(node, charge.doubt(doubt), || {
                let detail = Detail { mismatch, ..Detail::new(format!("{subject}: {text}")) };
                detail.why(why.map(Into::into)).frames(frames.iter().copied())
            });
        }
    }
}

/// A field that Wireshark shows in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Hex(pub u16);

impl Display for Hex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

//! Translates live frames on their way. One that would change its meaning is held back, and ends
//! nothing.

use super::{tell_behaviour, tell_remarks, way_out};
use crate::tell;
use anyhow::ensure;
use sinckit_dialect::{Affects, Comparison, Translator};
use sinckit_wire::text::count;
use sinckit_wire::{Frame, Origin, Profile};

/// For one direction.
pub struct Gate {
    translator: Translator,
    label: String,
    is_lossy: bool,
    /// How many of the account's remarks were told as they came.
    told: usize,
}

impl Gate {
    /// Refuses profiles whose meanings differ in one of the `grave` ways, and warns of the rest.
    /// `lossy` is what a user gives to overrule that, and whether they did.
    pub fn admit(
        label: &str,
        profiles: [&Profile; 2],
        grave: &[Affects],
        (lossy, is_lossy): (&str, bool),
    ) -> anyhow::Result<()> {
        let comparison = Comparison::of(profiles[0], profiles[1]);
        let keys = comparison.keys_affecting(grave).join(", ");
        ensure!(
            keys.is_empty() || is_lossy,
            "{label}: the profiles differ in meaning, in {keys} (`profile diff` tells how, and {})",
            way_out(lossy)
        );
        tell_behaviour(label, &comparison);
        Ok(())
    }

    pub fn new(label: String, [from, to]: [&Profile; 2], is_lossy: bool) -> Self {
        Self { translator: Translator::new(from, to, is_lossy), label, is_lossy, told: 0 }
    }

    pub fn pass(&mut self, frame: &Frame<'_>) -> Option<Frame<'_>> {
        let origin = Origin { number: self.translator.account().frames + 1, ..frame.origin };
        let passes = self.translator.translate(&Frame { origin, ..*frame }).is_ok();
        let remarks = &self.translator.account().remarks;
        for remark in remarks[self.told..].iter().filter(|remark| remark.changes_meaning) {
            let (label, fate, cause) = (&self.label, self.fate(), &remark.cause);
            tell(format_args!("warning: {label}: a frame is {fate}: {cause}"));
        }
        self.told = remarks.len();
        passes.then(|| Frame { origin: frame.origin, ..self.translator.last() })
    }

    pub fn held_back(&self) -> u64 {
        if self.is_lossy { 0 } else { self.translator.account().lossy }
    }

    pub fn sum_up(&self) {
        let (label, account) = (&self.label, self.translator.account());
        let (frames, fate) = (count(account.frames, "frame"), self.fate());
        let (changed, lossy) = (account.changed, account.lossy);
        tell(format_args!("{label}: {changed} of {frames} translated, {lossy} {fate}"));
        tell_remarks(label, account, fate);
    }

    fn fate(&self) -> &'static str {
        if self.is_lossy { "changed in meaning" } else { "held back" }
    }
}

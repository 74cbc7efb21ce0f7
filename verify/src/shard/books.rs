//! All that a shard has gathered, before anything is concluded from it.

use super::Diary;
use super::terms::Terms;
use crate::conclusion::{self, Hearing};
use crate::ledger::{Ledger, Page, Place};
use crate::loose_ends::LooseEnds;
use crate::survey::Observations;
use crate::{Evidence, Options, Report};
use serde::{Deserialize, Serialize};
use sinckit_wire::text::count;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Books {
    terms: Terms,
    observed: Observations,
    pub(super) hearing: Hearing,
    pages: Vec<Page>,
    diary: Diary,
}

impl Books {
    pub fn new(
        (hearing, ledger, diary): (Hearing, Ledger<'_>, Diary),
        observed: Observations,
        options: &Options,
        evidence: &Evidence,
    ) -> Self {
        let (terms, pages) = (Terms::of(options, evidence), vec![ledger.into_page()]);
        Self { terms, observed, hearing, pages, diary }
    }

    pub(super) fn add(mut self, mut other: Self) -> Result<Self, String> {
        if self.terms.waivers != other.terms.waivers {
            return Err("the shards were judged under different waivers".into());
        }
        // Live, each shard has a capture of its own, and what one missed is a doubt for all.
        self.observed.add_gaps(other.observed);
        other.terms.limits.retain(|limit| !self.terms.limits.contains(limit));
        self.terms.limits.append(&mut other.terms.limits);
        self.hearing.add(other.hearing);
        self.pages.append(&mut other.pages);
        self.diary.add(other.diary);
        Ok(self)
    }

    pub(super) fn conclude(self) -> Report {
        let Self { terms, observed, hearing, pages, diary } = self;
        let ((options, evidence), overflow) = (terms.restore(), diary.overflow);
        let mut ledger = Ledger::new(&options);
        diary.settle(LooseEnds::new(hearing.horizon, hearing.retain, options.role), &mut ledger);
        pages.into_iter().for_each(|page| ledger.add_page(page));
        ledger.place = Place::LAST;
        let mut report = conclusion::draw(hearing, ledger, &observed, &options, &evidence);
        if overflow > 0 {
            report.warnings.push(format!(
                "a shard had too many missing or unexplained outputs to hand on, so for {} no \
                 counterpart was sought in other groups; judge without --shard for exact counts",
                count(overflow, "later one")
            ));
        }
        report
    }
}

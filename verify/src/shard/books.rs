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

/// Live shards never end at one moment, so one may miss a packet in so many.
const TOLERATED: u64 = 100;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Books {
    terms: Terms,
    observed: Observations,
    /// The fewest SINC packets, of all groups, that a shard read.
    least_seen: u64,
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
        Self { terms, least_seen: observed.sinc.iter().sum(), observed, hearing, pages, diary }
    }

    pub(super) fn add(mut self, mut other: Self) -> Result<Self, String> {
        if self.terms.waivers != other.terms.waivers {
            return Err("the shards were judged under different waivers".into());
        }
        // Live, each shard has a capture of its own, and what one missed is a doubt for all.
        self.least_seen = self.least_seen.min(other.least_seen);
        if other.observed.sinc.iter().sum::<u64>() > self.observed.sinc.iter().sum() {
            std::mem::swap(&mut self.observed, &mut other.observed);
        }
        self.observed.add_gaps(other.observed);
        other.terms.limits.retain(|limit| !self.terms.limits.contains(limit));
        self.terms.limits.append(&mut other.terms.limits);
        self.hearing.add(other.hearing);
        self.pages.append(&mut other.pages);
        self.diary.add(other.diary);
        Ok(self)
    }

    pub(super) fn conclude(self) -> Report {
        let Self { terms, observed, least_seen, hearing, pages, diary } = self;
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
        weigh_blindness(least_seen, observed.sinc.iter().sum(), &mut report);
        report
    }
}

/// A shard that listened at the wrong place, or not for long, has left its groups unjudged.
fn weigh_blindness(least: u64, most: u64, report: &mut Report) {
    let text = format!(
        "one shard saw {} and another {most}; each must see all traffic, for the same time",
        count(least, "SINC packet")
    );
    match most - least {
        0 => {}
        missed if missed <= most / TOLERATED => report.warnings.push(text),
        _ => report.inconclusive.push(text),
    }
    report.verdict = report.own_verdict();
}

//! What the report of a shard says of itself, and the report that all of them make together.

use super::{Books, Shard};
use crate::sides::RATES;
use crate::{Options, Report, Rule, RuleVerdict, Verdict, conclusion};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Marks a report as that of one shard, and holds what the merge needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShardReport {
    pub index: u32,
    pub count: u32,
    /// On its own part. That of its report is never `pass`.
    pub verdict: Verdict,
    /// The SINC packets of its groups. `None` where the run was not divided.
    pub packets: Option<u64>,
    /// What the shards of one run have in common, by name.
    pub run: BTreeMap<String, String>,
    books: Option<Stored>,
    /// The report of the judge that looked on for congestion management and INT, with its scope.
    beside: Option<Stored>,
    /// So many of the report's notes come from the books.
    concluded_notes: usize,
}

/// Only the release that wrote it reads it, so its form is free to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stored {
    crc32: u32,
    text: String,
}

impl Stored {
    fn of(value: &impl Serialize) -> Self {
        let text = serde_json::to_string(value).expect("the books are plain data");
        Self { crc32: crc32fast::hash(text.as_bytes()), text }
    }

    fn read<T: DeserializeOwned>(&self, index: u32) -> Result<T, String> {
        let is_sound = crc32fast::hash(self.text.as_bytes()) == self.crc32;
        let value = is_sound.then(|| serde_json::from_str(&self.text).ok()).flatten();
        value.ok_or_else(|| format!("the books of shard {index} are damaged"))
    }
}

impl ShardReport {
    fn new(shard: Shard, report: &Report) -> Self {
        Self {
            index: shard.index,
            count: shard.count,
            verdict: report.verdict,
            packets: None,
            run: BTreeMap::new(),
            books: None,
            beside: None,
            concluded_notes: report.notes.len(),
        }
    }

    /// The report of one process, from those of all the shards of a run in the order of their indices.
    pub fn merge(reports: &[Report]) -> Result<Report, String> {
        let is_in_place = |(report, index): (&Report, u32)| {
            let place = report.shard.as_ref().map(|part| (part.index, part.count as usize));
            place == Some((index, reports.len()))
        };
        let parts: Vec<&Self> = reports.iter().filter_map(|it| it.shard.as_ref()).collect();
        if parts.is_empty() || !reports.iter().zip(0..).all(is_in_place) {
            return Err("a merge needs each shard of the run once".into());
        }
        let (first, report) = (parts[0], &reports[0]);
        if parts.iter().any(|part| part.run != first.run) {
            return Err("the shards are of different runs".into());
        }
        if first.books.is_none() && parts.iter().all(|part| part.packets.unwrap_or(0) == 0) {
            let mut whole = Report { verdict: first.verdict, shard: None, ..report.clone() };
            whole.inconclusive.pop();
            return Ok(whole);
        }
        let read = |part: &Self| match &part.books {
            Some(books) => books.read::<Books>(part.index),
            None => Err(format!("shard {} has no books", part.index)),
        };
        let add = |sum: Books, part: &&Self| sum.add(read(part)?);
        let mut whole = parts[1..].iter().try_fold(read(first)?, add)?.conclude();
        if let Some(beside) = &first.beside {
            let (beside, scope) = beside.read::<(Report, Vec<Rule>)>(0)?;
            whole = conclusion::join(whole, Report { scope, ..beside });
        }
        whole.notes.extend(report.notes.iter().skip(first.concluded_notes).cloned());
        Ok(whole)
    }
}

impl Books {
    /// What one shard can say alone.
    pub fn into_report(self, shard: Shard, options: &Options) -> Report {
        let (books, packets) = (Stored::of(&self), self.hearing.packets);
        let mut report = self.conclude();
        let tolerated = (options.max_loss.0 > 0.0).then_some(Rule::Lost);
        RATES.into_iter().chain(tolerated).for_each(|rule| leave_to_merge(rule, &mut report));
        report.verdict = match report.own_verdict() {
            Verdict::Fail => Verdict::Fail,
            _ => Verdict::Inconclusive,
        };
        let (books, packets) = (Some(books), Some(packets));
        report.shard = Some(ShardReport { books, packets, ..ShardReport::new(shard, &report) });
        report
    }
}

/// The groups of other shards may outweigh what breaks a rule about a share.
fn leave_to_merge(rule: Rule, report: &mut Report) {
    let result = &mut report.rules[rule as usize];
    if result.violations > 0 {
        result.unchecked += std::mem::take(&mut result.violations);
        result.verdict = RuleVerdict::Inconclusive;
        let found = report.findings.extract_if(.., |finding| finding.rule == rule);
        let first = found.map(|finding| finding.message).reduce(|first, _| first);
        report.inconclusive.push(format!(
            "{rule} goes by a share of all groups, and those of this shard alone would break it: {}",
            first.unwrap_or_default()
        ));
    }
}

impl Report {
    /// Joins the report of a judge that looked on, and keeps it for the merge if this is a shard's.
    pub(crate) fn beside(mut self, other: Self) -> Self {
        let part = self
            .shard
            .take()
            .map(|part| ShardReport { beside: Some(Stored::of(&(&other, &other.scope))), ..part });
        let mut report = conclusion::join(self, other);
        report.shard = part.map(|part| ShardReport { concluded_notes: report.notes.len(), ..part });
        report
    }

    /// Finishes the report of one of several shards; `run` tells its run from others. A fabric is
    /// not divided, so the first shard judges it all, and what another found there is left out.
    pub fn seal(&mut self, shard: Shard, run: BTreeMap<String, String>) {
        let mut part = self.shard.take().unwrap_or_else(|| ShardReport::new(shard, self));
        let judged = match part.packets {
            Some(0) if shard.index > 0 => "has no group of the run".into(),
            Some(_) => format!("judged the groups that are {} modulo {}", shard.index, shard.count),
            None if shard.index == 0 => "judged the fabric, which is not divided".into(),
            None => {
                self.inconclusive.clear();
                "left the fabric to shard 0".into()
            }
        };
        (part.verdict, part.run) = (self.own_verdict(), run);
        self.inconclusive.push(format!(
            "shard {shard} {judged}; for the verdict on the run, give the --json of all {} shards \
             to `sinckit report`",
            shard.count
        ));
        (self.verdict, self.shard) = (self.own_verdict(), Some(part));
    }
}

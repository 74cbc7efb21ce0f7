//! Counts every difference, and spells out the first.

use super::report::{Change, Difference, FieldSummary, Report, Verdict};
use super::{Gap, Side};
use sinckit_wire::Frame;
use sinckit_wire::text::count;
use std::cmp::Reverse;

const SCHEMA: u32 = 1;
/// Of one field in one pair.
const MOST_SHOWN_OF_FIELD: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Differs,
    Tolerated,
    Ignored,
}

impl Standing {
    pub fn unless_ignored(is_ignored: bool) -> Self {
        if is_ignored { Self::Ignored } else { Self::Differs }
    }
}

#[derive(Default)]
pub struct Tally {
    most_shown: usize,
    report: Report,
    /// The frame numbers of the current pair.
    numbers: [u64; 2],
    /// For each of the report's fields, how often it had each standing in the current pair.
    in_pair: Vec<[u64; 3]>,
    changes: Vec<Change>,
}

impl Tally {
    pub fn new(most_shown: usize) -> Self {
        Self { most_shown, ..Self::default() }
    }

    pub fn count_frame(&mut self, side: Side) {
        let frames = &mut self.report.frames;
        *(if side == Side::A { &mut frames.a } else { &mut frames.b }) += 1;
    }

    pub fn alone(&mut self, side: Side, frame: &Frame<'_>, describe: impl FnOnce() -> String) {
        let unpaired = &mut self.report.unpaired;
        *(if side == Side::A { &mut unpaired.a } else { &mut unpaired.b }) += 1;
        self.show(side.first(Some(frame.origin.number), None), 0, describe);
    }

    pub fn start_pair(&mut self, pair: &[Frame<'_>; 2]) {
        self.numbers = pair.map(|frame| frame.origin.number);
        self.report.pairs += 1;
        self.report.partial_pairs += u64::from(pair.iter().any(Frame::is_cut));
    }

    pub fn note(
        &mut self,
        name: &str,
        standing: Standing,
        gap: Option<Gap>,
        change: impl FnOnce() -> Change,
    ) {
        let fields = &mut self.report.fields;
        let index = fields.iter().position(|summary| summary.field == name).unwrap_or_else(|| {
            fields.push(FieldSummary { field: name.into(), ..FieldSummary::default() });
            self.in_pair.push([0; 3]);
            fields.len() - 1
        });
        if let Some(gap) = gap.filter(|_| standing != Standing::Ignored) {
            fields[index].largest = Some(gap.max(fields[index].largest.unwrap_or_default()));
        }
        self.in_pair[index][standing as usize] += 1;
        if standing == Standing::Differs
            && self.in_pair[index][standing as usize] <= MOST_SHOWN_OF_FIELD
            && self.place_of(self.numbers[0]) < self.most_shown
        {
            self.changes.push(change());
        }
    }

    pub fn end_pair(&mut self, describe: impl FnOnce() -> String) {
        let mut differences = 0;
        for (summary, counts) in self.report.fields.iter_mut().zip(&mut self.in_pair) {
            let [differing, tolerated, ignored] = std::mem::take(counts);
            differences += differing;
            summary.differing += differing.min(1);
            summary.tolerated += u64::from(differing == 0 && tolerated > 0);
            summary.ignored += ignored.min(1);
            if differing > 0 && summary.first.is_none_or(|first| self.numbers[0] < first.a) {
                summary.first = Some(self.numbers.into());
            }
        }
        if differences > 0 {
            self.report.differing_pairs += 1;
            self.show(self.numbers.map(Some), differences, describe);
        }
    }

    /// Pairs are not settled in the order of their frames.
    fn place_of(&self, number: u64) -> usize {
        self.report
            .differences
            .partition_point(|shown| shown.frames.a.or(shown.frames.b) <= Some(number))
    }

    fn show(
        &mut self,
        frames: [Option<u64>; 2],
        differences: u64,
        describe: impl FnOnce() -> String,
    ) {
        let place = self.place_of(frames[0].or(frames[1]).unwrap_or(0));
        if place < self.most_shown {
            let changes = std::mem::take(&mut self.changes);
            let more_changes = differences - changes.len() as u64;
            let shown =
                Difference { frames: frames.into(), packet: describe(), changes, more_changes };
            self.report.differences.insert(place, shown);
            self.report.differences.truncate(self.most_shown);
        }
    }

    pub fn into_report(self) -> Report {
        let mut report = Report { schema: SCHEMA, ..self.report };
        report.fields.sort_by_key(|summary| Reverse((summary.differing, summary.tolerated)));
        report.verdict = match report.differing_pairs + report.unpaired.a + report.unpaired.b {
            _ if report.pairs == 0 => Verdict::Inconclusive,
            0 => Verdict::Same,
            _ => Verdict::Different,
        };
        if report.partial_pairs > 0 {
            let pairs = count(report.partial_pairs, "pair");
            report.notes.push(format!("{pairs} compared only as far as a snap length kept them"));
        }
        report
    }
}

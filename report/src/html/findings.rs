//! Findings, gathered by case and rule, each with the frames that show it.

use super::case_anchor;
use super::dump::Dump;
use crate::exhibit::{Exhibit, Mark};
use crate::stored::{Case, Finding, FrameRef, failure};
use crate::{Outcome, text, time_text};
use askama::Template;

/// A file with thousands of findings of a rule still gives a page that opens.
const MOST_SHOWN: usize = 20;

/// The findings of one case that share a rule and a level.
pub(super) struct Card<'a> {
    pub anchor: String,
    pub index: usize,
    pub case: &'a Case,
    pub rule: &'a str,
    pub outcome: Outcome,
    pub basis: String,
    pub first: FindingView<'a>,
    pub others: Vec<FindingView<'a>>,
    pub unshown: usize,
}

#[derive(Template)]
#[template(path = "finding.html")]
pub(super) struct FindingView<'a> {
    pub finding: &'a Finding,
    /// The names of all its frames.
    places: String,
    frames: Vec<FrameView<'a>>,
    /// In hex, with spaces.
    expected_bytes: String,
    actual_bytes: String,
}

struct FrameView<'a> {
    exhibit: &'a Exhibit,
    way: &'static str,
    /// Relative to the first.
    time: String,
    mark: Option<&'a Mark>,
    dump: Dump,
}

/// In each case, violations come first and waived findings last.
pub(super) fn cards(run: usize, cases: &[Case]) -> Vec<Card<'_>> {
    let each = cases.iter().enumerate().flat_map(|(index, case)| {
        let groups = groups(case).into_iter().enumerate();
        groups.map(move |(nth, (outcome, group))| {
            let mut shown = group.iter().take(MOST_SHOWN).map(|one| FindingView::new(one, case));
            let Finding { rule, level, .. } = group[0];
            Card {
                anchor: card_anchor(run, index, nth),
                index,
                case,
                rule,
                outcome,
                basis: rule.parse().map_or(level.to_string(), |rule| text::basis(rule, *level)),
                first: shown.next().expect("a group has a finding"),
                others: shown.collect(),
                unshown: group.len().saturating_sub(MOST_SHOWN),
            }
        })
    });
    each.collect()
}

pub(super) fn card_anchor(run: usize, case: usize, nth: usize) -> String {
    format!("{}-f{nth}", case_anchor(run, case))
}

fn groups(case: &Case) -> Vec<(Outcome, Vec<&Finding>)> {
    let mut groups: Vec<(Outcome, Vec<&Finding>)> = Vec::new();
    let waived = case.waived.iter().map(|finding| (Outcome::Waived, finding));
    for (outcome, finding) in case.findings.iter().map(|one| (failure([one]), one)).chain(waived) {
        match groups.iter_mut().find(|(own, all)| *own == outcome && all[0].rule == finding.rule) {
            Some((_, group)) => group.push(finding),
            None => groups.push((outcome, vec![finding])),
        }
    }
    groups.sort_by_key(|(outcome, _)| std::cmp::Reverse(*outcome));
    groups
}

impl<'a> FindingView<'a> {
    fn new(finding: &'a Finding, case: &'a Case) -> Self {
        let found = finding.frames.iter().enumerate();
        let found = found.map_while(|(nth, named)| FrameView::new(finding, named, nth == 0, case));
        let mut frames: Vec<FrameView<'_>> = found.collect();
        let start = frames.first().map_or(0, |first| first.exhibit.time_ns);
        for frame in frames.iter_mut().skip(1) {
            let lead = start.saturating_sub(frame.exhibit.time_ns);
            let word = if lead < 0 { "later" } else { "earlier" };
            frame.time = format!("{} {word}", time_text(lead.saturating_abs()));
        }
        let at_fault = frames.first().and_then(|first| {
            let mark = first.mark.filter(|mark| mark.expected.is_some())?;
            let digits = mark.start.checked_mul(2)?..mark.end.checked_mul(2)?;
            Some((mark.expected_bytes.as_deref().unwrap_or(""), first.exhibit.bytes.get(digits)?))
        });
        let (expected, actual) = at_fault.unwrap_or_default();
        Self {
            finding,
            places: text::frames(finding.frames.iter().map(|one| (one.file.as_str(), one.number))),
            expected_bytes: spaced(expected),
            actual_bytes: spaced(actual),
            frames,
        }
    }
}

fn spaced(hex: &str) -> String {
    let pairs: Vec<_> = hex.as_bytes().chunks(2).map(String::from_utf8_lossy).collect();
    pairs.join(" ")
}

impl<'a> FrameView<'a> {
    fn new(finding: &Finding, named: &FrameRef, is_first: bool, case: &'a Case) -> Option<Self> {
        // Merged shards may each have the frame, with marks of their own.
        let mut copies =
            case.frames.iter().filter(|one| one.number == named.number && one.file == named.file);
        let marks = copies.clone().flat_map(|one| &one.marks);
        let marks = marks.filter(|mark| Some(&mark.field) == finding.field.as_ref());
        let at_fault = marks.clone().find(|mark| is_first && mark.expected == finding.expected);
        let mark = at_fault.or_else(|| marks.clone().find(|mark| mark.expected.is_none()));
        let exhibit = copies.next()?;
        let way = match named.side.as_deref() {
            Some("in") => "went in",
            Some("out") => "came out",
            _ => "",
        };
        Some(Self { exhibit, way, time: String::new(), mark, dump: Dump::new(exhibit, mark) })
    }

    /// How long it is, and what the capture kept.
    fn size(&self) -> String {
        match (self.exhibit.wire_len as usize, self.exhibit.bytes.len() / 2) {
            (wire, kept) if kept < wire => format!("{kept} of {wire} bytes"),
            (wire, _) => format!("{wire} bytes"),
        }
    }
}

//! Everything that went wrong, in order.

use super::{Trouble, TroubleKind};
use crate::words::{self, count, number, span};
use crate::{EventKind, GroupKind, GroupRow, HotSpot, HotSpotKind, NotificationKind};
use crate::{Selector, Snapshot, Stall, StallCause, StallEnd};
use sinckit_verify::{Finding, Report};
use sinckit_wire::Origin;
use std::collections::HashSet;

/// The first of each kind of event that a snapshot does not keep.
#[derive(Debug, Default)]
pub(super) struct Firsts([Option<Trouble>; 5]);

impl Trouble {
    fn new(kind: TroubleKind, frame: Option<u64>, text: String, selector: Selector) -> Self {
        Self { kind, frame, text, stall: None, selector }
    }

    /// Where not all can be shown, the mildest are left out.
    pub(super) fn mildness(&self) -> u8 {
        match (&self.stall, self.kind) {
            (Some(stall), _) => mildness(stall),
            (_, TroubleKind::Congestion) => 4,
            _ => 1,
        }
    }
}

impl Firsts {
    pub fn take(&mut self, event: &EventKind) {
        use TroubleKind::*;
        let [duplicate, drop, pause, cnp, reroute] = &mut self.0;
        let (first, kind, at) = match event {
            EventKind::Duplicate { at, .. } => (duplicate, Duplicate, at),
            EventKind::DropReport { at, .. } => (drop, Drop, at),
            EventKind::Reroute { at, .. } => (reroute, Congestion, at),
            EventKind::Notification(signal) => match signal.kind {
                NotificationKind::Pause => (pause, Congestion, &signal.at),
                NotificationKind::Cnp => (cnp, Congestion, &signal.at),
                _ => return,
            },
            _ => return,
        };
        first.get_or_insert_with(|| {
            let selector = match event {
                EventKind::Duplicate { group, key, value, .. } => Selector::new(format!(
                    "sinc.group == {group} && sinc.key == {key} && sinc.result == {value} && sinc.done == 1"
                )),
                EventKind::DropReport { .. } => Selector::new("p4report.d == 1"),
                EventKind::Reroute { flow, .. } => Selector::new(crate::selector::flow(flow)),
                _ => Selector::of_frames([at.origin()]),
            };
            let text = format!("{event}, in frame {}.", number(at.frame));
            Trouble::new(kind, Some(at.frame), text, selector)
        });
    }

    pub fn troubles(self, snapshot: &Snapshot, report: Option<&Report>) -> Vec<Trouble> {
        let violations = |first: &Finding| {
            let results = report.into_iter().flat_map(|report| &report.rules);
            results.filter(|result| result.id == first.rule).map(|it| it.violations).sum()
        };
        let findings = firsts_of_rules(snapshot).map(|first| finding(first, violations(first)));
        let mut troubles: Vec<Trouble> = (snapshot.stalls.rows.iter().map(stall))
            .chain(findings)
            .chain(snapshot.groups.rows.iter().filter_map(missing_sources))
            .chain(
                snapshot
                    .congestion
                    .hot_spots
                    .rows
                    .iter()
                    .map(|spot| hot_spot(spot, &snapshot.files)),
            )
            .chain(self.0.into_iter().flatten())
            .collect();
        troubles
            .sort_by_key(|it| (it.kind == TroubleKind::Congestion, it.frame.unwrap_or(u64::MAX)));
        troubles
    }
}

/// A batch that was only late is milder than one that failed, and so is a stall that ended.
pub(super) fn mildness(stall: &Stall) -> u8 {
    2 * u8::from(stall.cause == StallCause::Late) + u8::from(stall.end != StallEnd::Ongoing)
}

/// The first finding of each rule.
pub(super) fn firsts_of_rules(snapshot: &Snapshot) -> impl Iterator<Item = &Finding> {
    let mut rules = HashSet::new();
    let findings = snapshot.findings.table.rows.iter().map(|row| &row.finding);
    findings.filter(move |finding| rules.insert(finding.rule.id()))
}

fn stall(stall: &Stall) -> Trouble {
    let Stall { began, text, selector, .. } = stall.clone();
    let trouble = Trouble::new(TroubleKind::Stall, Some(began.frame), text, selector);
    Trouble { stall: Some(stall.clone()), ..trouble }
}

fn finding(finding: &Finding, violations: u64) -> Trouble {
    let mut text = words::finding(finding) + ".";
    if let Some(at) = finding.frames.first() {
        text += &format!(" See frame {}.", number(at.number));
    }
    if violations > 1 {
        text += &format!(" It was broken {} in all.", count(violations, "time"));
    }
    let frames = finding.frames.iter().map(|at| Origin { file: at.file_index, number: at.number });
    let first = finding.frames.iter().map(|at| at.number).min();
    Trouble::new(TroubleKind::Finding, first, text, Selector::of_frames(frames))
}

/// The capture cannot tell a source that never sends from one that it does not cover.
pub(super) fn missing_sources(row: &GroupRow) -> Option<Trouble> {
    let ids = |is_seen: bool| -> Vec<u16> {
        let sources = row.sources.rows.iter().filter(|source| source.last.is_some() == is_seen);
        sources.map(|source| source.source).collect()
    };
    let (seen, listed) = (ids(true), ids(false));
    let has_all = row.sources.total - listed.len() as u64 >= u64::from(row.expected_sources);
    if row.kind != GroupKind::Batch
        || row.batches.done + row.stalls > 0
        || has_all
        || seen.is_empty()
    {
        return None;
    }
    let others = match listed.is_empty() {
        true => "the rest".into(),
        false => words::sources(listed.into_iter()),
    };
    let text = format!(
        "group {} has no complete batch: of its {} the capture shows only {}, and no result. \
         Either {others} never sent, or the capture does not cover every link.",
        row.group,
        count(row.expected_sources.into(), "source"),
        words::sources(seen.into_iter())
    );
    Some(Trouble::new(TroubleKind::MissingSources, None, text, row.selector.clone()))
}

pub(super) fn hot_spot(spot: &HotSpot, files: &[String]) -> Trouble {
    let (senders, frame) = (count(spot.senders.into(), "sender"), words::frame(spot.first, files));
    let when = match spot.duration {
        0 => format!("in {frame}"),
        length => format!("over {} from {frame}", span(length)),
    };
    let what = match spot.kind {
        // A lone sender that outruns the last link is no incast.
        HotSpotKind::Incast if spot.senders == 1 => words::spot(HotSpotKind::Unknown, &spot.place),
        kind => words::spot(kind, &spot.place),
    };
    let text = format!("{what}, met by {senders} {when}: {}.", spot.evidence);
    Trouble::new(TroubleKind::Congestion, Some(spot.first.frame), text, spot.selector.clone())
}

//! Everything that went wrong, in order.

use super::{Trouble, TroubleKind};
use crate::words::{self, count, number, span};
use crate::{EventKind, GroupKind, GroupRow, HotSpot, HotSpotKind, NotificationKind};
use crate::{Selector, Sighting, Snapshot, Stall};
use sinckit_verify::{Finding, Report};
use sinckit_wire::Origin;

/// The first of each kind of event that a snapshot does not keep.
#[derive(Debug, Default)]
pub(super) struct Firsts([Option<Trouble>; 5]);

impl Trouble {
    fn new(kind: TroubleKind, frame: Option<u64>, text: String, selector: Selector) -> Self {
        Self { kind, frame, text, stall: None, selector }
    }

    fn at(kind: TroubleKind, at: Sighting, text: String) -> Self {
        let text = format!("{text}, in frame {}.", number(at.frame));
        Self::new(kind, Some(at.frame), text, Selector::of_frames([at.origin()]))
    }
}

impl Firsts {
    pub fn take(&mut self, event: EventKind) {
        use TroubleKind::*;
        let [duplicate, drop, pause, cnp, reroute] = &mut self.0;
        match event {
            EventKind::Duplicate { group, key, value, at } if duplicate.is_none() => {
                let text = format!(
                    "the sequencer {key} of group {group} gave the value {value} a second time"
                );
                let filter = format!(
                    "sinc.group == {group} && sinc.key == {key} && sinc.result == {value} && sinc.done == 1"
                );
                *duplicate = Some(Trouble {
                    selector: Selector::new(filter),
                    ..Trouble::at(Duplicate, at, text)
                });
            }
            EventKind::DropReport { node, reason, flow, at } if drop.is_none() => {
                let flow = flow.map_or(String::new(), |flow| format!(" of {flow}"));
                let reason = reason.map_or(String::new(), |code| format!(" for reason {code}"));
                let text =
                    format!("node {node} first reported that it dropped a packet{flow}{reason}");
                *drop = Some(Trouble {
                    selector: Selector::new("p4report.d == 1"),
                    ..Trouble::at(Drop, at, text)
                });
            }
            EventKind::Notification(signal) => {
                let (first, place) = match signal.kind {
                    NotificationKind::Pause => (pause, "on"),
                    NotificationKind::Cnp => (cnp, "to"),
                    _ => return,
                };
                first.get_or_insert_with(|| {
                    let text = format!(
                        "{} sent the first {} {place} {}",
                        signal.from, signal.kind, signal.to
                    );
                    Trouble::at(Congestion, signal.at, text)
                });
            }
            EventKind::Reroute { flow, from, to, at } if reroute.is_none() => {
                let (from, to) = (from.join(" → "), to.join(" → "));
                let trouble = Trouble::at(
                    Congestion,
                    at,
                    format!("the flow {flow} left the path {from} for {to}"),
                );
                *reroute = Some(Trouble {
                    selector: Selector::new(crate::selector::flow(&flow)),
                    ..trouble
                });
            }
            _ => {}
        }
    }

    pub fn troubles(self, snapshot: &Snapshot, report: Option<&Report>) -> Vec<Trouble> {
        let findings = report.into_iter().flat_map(|report| &report.findings);
        let mut troubles: Vec<Trouble> = (snapshot.stalls.rows.iter().map(stall))
            .chain(findings.map(finding))
            .chain(snapshot.groups.rows.iter().filter_map(missing_sources))
            .chain(snapshot.congestion.hot_spots.rows.iter().map(hot_spot))
            .chain(self.0.into_iter().flatten())
            .collect();
        troubles
            .sort_by_key(|it| (it.kind == TroubleKind::Congestion, it.frame.unwrap_or(u64::MAX)));
        troubles
    }
}

fn stall(stall: &Stall) -> Trouble {
    let Stall { began, text, selector, .. } = stall.clone();
    let trouble = Trouble::new(TroubleKind::Stall, Some(began.frame), text, selector);
    Trouble { stall: Some(stall.clone()), ..trouble }
}

fn finding(finding: &Finding) -> Trouble {
    let node = finding.node.as_ref().map_or(String::new(), |node| format!(" by {node}"));
    let text = format!(
        "the rule {} was broken{node}: {}.",
        finding.rule,
        finding.message.trim_end_matches('.')
    );
    let frames = finding.frames.iter().map(|at| Origin { file: at.file_index, number: at.number });
    let first = finding.frames.iter().map(|at| at.number).min();
    Trouble::new(TroubleKind::Finding, first, text, Selector::of_frames(frames))
}

/// The capture cannot tell a source that never sends from one that it does not cover.
fn missing_sources(row: &GroupRow) -> Option<Trouble> {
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

fn hot_spot(spot: &HotSpot) -> Trouble {
    let kind = match spot.kind {
        HotSpotKind::Incast => "incast",
        HotSpotKind::InNetwork => "in-network congestion",
        HotSpotKind::Unknown => "congestion",
    };
    let place = match spot.place.split_once(' ') {
        Some(("towards" | "at", _)) => spot.place.clone(),
        _ => format!("on {}", spot.place),
    };
    let (senders, length) = (count(spot.senders.into(), "sender"), span(spot.duration));
    let text = format!("{kind} {place}, met by {senders} over {length}: {}.", spot.evidence);
    Trouble::new(TroubleKind::Congestion, Some(spot.first.frame), text, spot.selector.clone())
}

//! What is in a capture, and what limits it as evidence.

use crate::words::{self, count, list, number, span};
use crate::{Batches, GroupKind, GroupRow, PathRow, Percentiles, Snapshot, emptiness};
use sinckit_verify::Verdict;
use sinckit_wire::Nanos;
use sinckit_wire::units::MILLISECOND;
use std::cmp::Reverse;

const MOST_GROUPS: usize = 8;
const MOST_PATHS: usize = 3;
const MUCH_DISORDER: Nanos = 10 * MILLISECOND;

pub(super) fn sentences(snapshot: &Snapshot) -> Vec<String> {
    let Snapshot { totals, groups, why_empty, .. } = snapshot;
    if totals.frames == 0 {
        return vec!["The capture has no frames.".into()];
    }
    let length = match snapshot.now - snapshot.start.unwrap_or(snapshot.now) {
        ..=0 => String::new(),
        length => format!(" over {}", span(length)),
    };
    let (frames, kinds) = (count(totals.frames, "frame"), emptiness::contents(totals));
    let mut lines = vec![format!("The capture has {frames}{length}: {kinds}.")];
    let mut shown: Vec<&GroupRow> = groups.rows.iter().collect();
    shown.sort_by_key(|group| Reverse((group.stalls > 0, group.requests)));
    shown.truncate(MOST_GROUPS);
    shown.sort_by_key(|group| group.group);
    lines.extend(shown.iter().map(|row| group(row)));
    if let more @ 1.. = groups.total - shown.len() as u64 {
        lines.push(format!("And {}.", count(more, "other group")));
    }
    lines.extend(congestion(snapshot));
    lines.extend(fabric(snapshot));
    if why_empty.congestion.is_some() && totals.other == totals.frames {
        lines.extend(why_empty.groups.clone());
        lines.extend(why_empty.fabric.clone());
    } else if totals.int + totals.reports > 0 {
        lines.extend(why_empty.fabric.clone());
    }
    lines
}

fn group(row: &GroupRow) -> String {
    let Batches { open, done, unanswered, timed_out, fallen_back, unseen } = row.batches;
    let unit = if row.kind == GroupKind::Batch { "batch" } else { "request" };
    let endings = [
        (done, "done"),
        (unanswered, "with no result in sight"),
        (timed_out, "timed out"),
        // They may be the ones that timed out.
        (if timed_out == 0 { fallen_back } else { 0 }, "passed on uncomputed"),
        (unseen, "only partly in sight"),
        (open, "open at the end"),
    ];
    let endings =
        endings.into_iter().filter(|it| it.0 > 0).enumerate().map(|(index, (many, how))| {
            format!("{} {how}", if index == 0 { count(many, unit) } else { number(many) })
        });
    let seen =
        row.sources.total - row.sources.rows.iter().filter(|it| it.last.is_none()).count() as u64;
    let sources = match row.kind {
        GroupKind::Batch if seen != u64::from(row.expected_sources) => {
            format!("{seen} of {} in sight", count(row.expected_sources.into(), "source"))
        }
        _ => count(seen, "source"),
    };
    let endings = Some(list(endings)).filter(|text| !text.is_empty());
    let endings = endings.unwrap_or_else(|| format!("no {unit}"));
    let (group, operation) = (row.group, &row.operation);
    let others = if row.other_operations { " and other operations" } else { "" };
    let mut text = format!("Group {group} ({operation}{others}, {sources}): {endings}");
    if timed_out > 0 && fallen_back > 0 {
        text += &format!("; the switch passed on {} uncomputed", number(fallen_back));
    }
    if let Some(latency) = row.latency {
        text += &format!("; a result takes {}", typical(latency));
    }
    if row.repeats > 0 {
        text += &format!("; {}", count(row.repeats, "repeat"));
    }
    if row.locks.total > 0 {
        let attempts = row.locks.rows.iter().map(|lock| (lock.acquired, lock.refused));
        let (acquired, refused) = attempts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let (locks, refused) = (count(row.locks.rows.len() as u64, "lock"), number(refused));
        text += &format!("; {locks} taken {} and refused {refused}", count(acquired, "time"));
    }
    if let [only] = &row.sequencers.rows[..] {
        text += &format!("; the sequencer is at {}, with {}", only.value, count(only.gaps, "gap"));
    }
    text + "."
}

fn typical(spans: Percentiles) -> String {
    match [span(spans.p50), span(spans.max)] {
        [median, most] if median == most => most,
        [median, most] => format!("{median} (median), at most {most}"),
    }
}

fn congestion(snapshot: &Snapshot) -> Option<String> {
    let flows = &snapshot.congestion.flows;
    let sum = |figure: fn(&crate::FlowRow) -> u64| flows.rows.iter().map(figure).sum::<u64>();
    let figures = [
        (sum(|flow| flow.notifications), "notification"),
        (sum(|flow| flow.reroutes), "reroute"),
        (sum(|flow| flow.ecn), "ECN mark"),
    ];
    let figures = figures.into_iter().filter(|it| it.0 > 0).map(|it| count(it.0, it.1));
    let at_least = if flows.total > flows.rows.len() as u64 { "at least " } else { "" };
    let figures = Some(list(figures)).filter(|text| !text.is_empty());
    let figures = figures.map_or(String::new(), |text| format!(", with {at_least}{text}"));
    (flows.total > 0).then(|| format!("{}{figures}.", count(flows.total, "flow")))
}

fn fabric(snapshot: &Snapshot) -> Vec<String> {
    let fabric = &snapshot.fabric;
    if fabric.nodes.total == 0 {
        return Vec::new();
    }
    let sizes =
        [(fabric.nodes.total, "node"), (fabric.links.total, "link"), (fabric.paths.total, "path")];
    let mut lines = vec![format!("INT shows {}.", list(sizes.map(|it| count(it.0, it.1))))];
    let mut paths: Vec<&PathRow> = fabric.paths.rows.iter().collect();
    paths.sort_by_key(|path| Reverse(path.packets));
    lines.extend(paths.iter().take(MOST_PATHS).map(|path| {
        let latency = path
            .latency
            .map_or(String::new(), |latency| format!("; its hops take {}", typical(latency)));
        format!("Path {}: {}{latency}.", path.names.join(" → "), count(path.packets, "packet"))
    }));
    lines
}

/// Each is `None` if nothing was lost that way.
pub(super) fn losses(snapshot: &Snapshot) -> [Option<String>; 2] {
    let evicted = list(snapshot.evicted.list().into_iter().map(|it| count(it.0, it.1)));
    [
        (snapshot.totals.drops > 0).then(|| {
            let drops = count(snapshot.totals.drops, "frame");
            format!("The capture dropped {drops}, so a packet that it lacks may have been sent.")
        }),
        (!evicted.is_empty()).then(|| format!("To bound its memory, sinckit evicted {evicted}.")),
    ]
}

pub(super) fn notes(snapshot: &Snapshot) -> Vec<String> {
    let Snapshot { totals, fabric, .. } = snapshot;
    let notes = [
        (snapshot.findings.inconclusive.first())
            .filter(|_| snapshot.findings.verdict == Some(Verdict::Inconclusive))
            .map(|doubt| format!("`sinckit verify` lacks evidence: {doubt}.")),
        (snapshot.stalls.total > 0 && totals.disorder > MUCH_DISORDER).then(|| {
            let disorder = span(totals.disorder);
            format!("Frames are up to {disorder} out of order, which can look like a stall; `reordercap` sorts them.")
        }),
        (totals.cut > 0)
            .then(|| format!("The capture cut the headers of {}.", count(totals.cut, "frame"))),
        (totals.malformed > 0).then(|| {
            let frames = count(totals.malformed, "frame");
            format!("A header is malformed in {frames}; `sinckit decode` shows how.")
        }),
        (fabric.unread_hops > 0).then(|| {
            let hops = count(fabric.unread_hops, "INT hop");
            format!("Of {hops} only the node is known; give their layout in a --profile.")
        }),
    ];
    let open = snapshot.groups.rows.iter().filter(|row| row.batches.open > 0 && !row.stalled);
    let waiting = open.filter(|row| row.kind == GroupKind::Batch).take(MOST_GROUPS).filter_map(|row| {
        let behind = row.sources.rows.iter().filter(|it| it.last_seq.is_some_and(|seq| seq != row.last_seq));
        let behind: Vec<u16> = behind.map(|source| source.source).collect();
        (!behind.is_empty()).then(|| {
            let (group, seq, sources) = (row.group, row.last_seq, words::sources(behind.into_iter()));
            format!("The capture ends as group {group} waits for {sources} at SeqNum {seq}, too soon to call it a stall.")
        })
    });
    losses(snapshot).into_iter().chain(notes).flatten().chain(waiting).collect()
}

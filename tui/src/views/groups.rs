//! SINC groups, their sources and registers, and the stalls.

use super::layout::{beside, stack};
use super::{Scene, group_card};
use crate::figures::highest;
use crate::pane::{Cell, Pane, Row, States};
use crate::theme::{BAD, GOOD, WARN};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sinckit_monitor::{GroupRow, SourceState, StallCause, StallEnd, words};

pub fn panes(scene: Scene<'_>, states: &mut States) -> Vec<Pane> {
    let list = states.arrange(groups(scene));
    let Some(group) = list.chosen(&scene.snapshot.groups.rows) else { return vec![list] };
    let mut panes = vec![list, states.arrange(sources(scene, group))];
    let others = [locks(scene, group), sequencers(group), stalls(scene)];
    let others = others.into_iter().filter(|pane| !pane.rows.is_empty());
    panes.extend(others.map(|pane| states.arrange(pane)));
    panes
}

pub fn lay_out(scene: Scene<'_>, panes: &[Pane], area: Rect, buffer: &mut Buffer) -> Vec<Rect> {
    let height = |at: usize| panes.get(at).map_or(0, Pane::height);
    let wanted = [height(0), height(1).max(group_card::HEIGHT), height(2), height(3), height(4)];
    let [list, middle, rest @ ..] = stack(area, wanted, 1);
    let [card, sources] = beside(middle, 48);
    if let Some(group) = panes[0].chosen(&scene.snapshot.groups.rows) {
        group_card::draw(group, card, buffer);
    }
    [list, sources].into_iter().chain(rest).collect()
}

fn groups(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("Group", 0),
        ("State", 0),
        ("Operation", 1),
        ("Sources", 4),
        ("Req/s", 0),
        ("History", 3),
        ("Open", 1),
        ("Done", 0),
        ("Timeout", 1),
        ("Fallback", 1),
        ("Repeats", 5),
        ("p50", 3),
        ("p99", 2),
        ("SeqNum", 5),
    ];
    let snapshot = scene.snapshot;
    let row = |group: &GroupRow| {
        let has = |state| group.sources.rows.iter().any(|source| source.state == state);
        let (rank, state, style) = match group.stalled {
            true => (3.0, "stalled", BAD),
            false if has(SourceState::Silent) => (2.0, "silent", BAD),
            false if has(SourceState::Late) => (1.0, "late", WARN),
            false => (0.0, "ok", GOOD),
        };
        let cells = vec![
            Cell::exact(group.group),
            Cell::text(state).style(style).ranked(rank),
            Cell::text(group.operation.clone() + if group.other_operations { " +" } else { "" }),
            Cell::count(group.sources.total),
            Cell::amount(group.rate),
            Cell::sparkline(&group.history, 16, highest(&group.history)),
            Cell::count(group.batches.open),
            Cell::count(group.batches.done),
            Cell::alarm(group.batches.timed_out, BAD),
            Cell::alarm(group.batches.fallen_back, WARN),
            Cell::alarm(group.repeats, WARN),
            Cell::maybe(group.latency, |latency| Cell::span(latency.p50)),
            Cell::maybe(group.latency, |latency| Cell::span(latency.p99)),
            Cell::exact(group.last_seq),
        ];
        let stall = snapshot.stalls.rows.iter().rfind(|stall| stall.group == group.group);
        Row::new(format!("group {}", group.group), &group.selector, cells)
            .detail(stall.map(|stall| stall.text.clone()).unwrap_or_default())
            .troubled(group.stalled)
    };
    Pane::of("Groups", &snapshot.groups, COLUMNS, row)
        .or_else(scene.why_empty(snapshot.why_empty.groups.as_deref()))
}

fn sources(scene: Scene<'_>, group: &GroupRow) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("Source", 0),
        ("State", 0),
        ("Address", 3),
        ("Requests", 4),
        ("Missed", 1),
        ("Lag", 1),
        ("SeqNum", 0),
        ("Last seen", 2),
        ("Frame", 5),
    ];
    let pane = Pane::of("Sources", &group.sources, COLUMNS, |source| {
        let (_, state, style) = group_card::look(source.state);
        let cells = vec![
            Cell::exact(source.source),
            Cell::text(state).style(style).ranked((source.state as u8).into()),
            Cell::maybe(source.address, |address| Cell::text(address.to_string())),
            Cell::count(source.requests),
            Cell::alarm(source.missed, BAD),
            Cell::span(source.lag),
            Cell::maybe(source.last_seq, Cell::exact),
            Cell::maybe(source.last, |last| scene.moment(last.time)),
            Cell::maybe(source.last, |last| Cell::exact(last.frame)),
        ];
        let detail = match source.last.zip(source.address) {
            Some((last, address)) => format!(
                "Source {}, at {address}, sent {}: the last in {}, {} ago.",
                source.source,
                words::count(source.requests, "request"),
                words::frame(last, &scene.snapshot.files),
                words::span(scene.snapshot.now - last.time)
            ),
            None => String::new(),
        };
        Row::new(format!("group {} source {}", group.group, source.source), &source.selector, cells)
            .detail(detail)
            .troubled(source.state != SourceState::Ok)
    });
    pane.or_else("Only results were seen.")
}

fn locks(scene: Scene<'_>, group: &GroupRow) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("Key", 0),
        ("Holder", 0),
        ("Held for", 1),
        ("Acquired", 1),
        ("Refused", 2),
        ("Contention", 0),
        ("Waiting", 2),
    ];
    Pane::of("Locks", &group.locks, COLUMNS, |lock| {
        let waiting: Vec<String> = lock.waiting.iter().map(u16::to_string).collect();
        let cells = vec![
            Cell::exact(lock.key),
            Cell::maybe(lock.holder, Cell::exact),
            Cell::maybe(lock.held_since, |since| Cell::span(scene.snapshot.now - since)),
            Cell::count(lock.acquired),
            Cell::count(lock.refused),
            Cell::share(lock.contention),
            Cell::text(waiting.join(" ")).style(WARN).ranked(waiting.len() as f64),
        ];
        Row::new(format!("group {} lock {}", group.group, lock.key), &lock.selector, cells)
    })
}

fn sequencers(group: &GroupRow) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Key", 0), ("Value", 0), ("Issued", 1), ("Gaps", 0), ("Duplicates", 0)];
    Pane::of("Sequencers", &group.sequencers, COLUMNS, |counter| {
        let cells = vec![
            Cell::exact(counter.key),
            Cell::exact(counter.value),
            Cell::count(counter.issued),
            Cell::alarm(counter.gaps, WARN),
            Cell::alarm(counter.duplicates, BAD),
        ];
        Row::new(format!("group {} key {}", group.group, counter.key), &counter.selector, cells)
            .troubled(counter.duplicates > 0)
    })
}

fn stalls(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("Began", 0),
        ("Group", 0),
        ("SeqNum", 0),
        ("Batches", 2),
        ("Cause", 0),
        ("Sources", 0),
        ("End", 1),
    ];
    let pane = Pane::of("Stalls", &scene.snapshot.stalls, COLUMNS, |stall| {
        let suspects: Vec<String> = stall.suspects.iter().map(|it| it.source.to_string()).collect();
        let cause = match stall.cause {
            StallCause::Silent => "silent",
            StallCause::Late => "late",
            StallCause::Skipped => "skipped",
            StallCause::Mismatch => "mismatch",
            StallCause::Damaged => "damaged",
            StallCause::NoResult => "no result",
            StallCause::LockHeld => "lock held",
            _ => "other",
        };
        let cells = vec![
            scene.moment(stall.began.time),
            Cell::exact(stall.group),
            Cell::exact(stall.seq),
            Cell::count(stall.batches),
            Cell::text(cause).style(WARN),
            Cell::text(suspects.join(" ")),
            match stall.end {
                StallEnd::Ongoing => Cell::text("goes on").style(BAD),
                StallEnd::Resumed { at, .. } => {
                    Cell::text(format!("after {}", words::span(at.time - stall.began.time)))
                }
            },
        ];
        Row::new(format!("stall {}", stall.id), &stall.selector, cells).detail(&stall.text)
    });
    pane.following()
}

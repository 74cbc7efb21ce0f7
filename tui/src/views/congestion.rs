//! Flows, hot spots, and the signals that slow or move traffic.

use super::layout::{beside, stack};
use super::{Scene, timeline};
use crate::pane::{Cell, Pane, Row, States};
use crate::theme::{BAD, FAINT, GOOD, PLAIN, WARN};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sinckit_monitor::{NotificationKind, words};

pub fn panes(scene: Scene<'_>, states: &mut States) -> Vec<Pane> {
    let reason = scene.snapshot.why_empty.congestion.as_deref();
    if reason.is_some() || scene.snapshot.totals.frames == 0 {
        return vec![flows(scene).titled("Congestion").or_else(scene.why_empty(reason))];
    }
    let panes = [flows(scene), notifications(scene), signals(scene), hot_spots(scene)];
    panes.map(|pane| states.arrange(pane)).into()
}

pub fn lay_out(scene: Scene<'_>, panes: &[Pane], area: Rect, buffer: &mut Buffer) -> Vec<Rect> {
    let wanted = [
        timeline::height(scene).max(panes[3].height()).min(9),
        panes[0].height(),
        panes[1].height().max(panes[2].height()).min((area.height / 4).max(6)),
    ];
    let [top, flows, bottom] = stack(area, wanted, 1);
    let ([chart, hot_spots], [notifications, signals]) = (beside(top, 48), beside(bottom, 60));
    timeline::draw(scene, chart, buffer);
    vec![flows, notifications, signals, hot_spots]
}

fn flows(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("From", 0),
        ("To", 0),
        ("bit/s", 1),
        ("Packets", 5),
        ("CC", 0),
        ("AR", 1),
        ("Path", 2),
        ("Moves", 1),
        ("ECN", 1),
        ("CNP", 3),
        ("Notified", 4),
    ];
    let pane = Pane::of("Flows", &scene.snapshot.congestion.flows, COLUMNS, |row| {
        let (flow, is_seen) = (row.flow, row.packets > 0);
        let from = match flow.src_port {
            0 => flow.src.to_string(),
            port => std::net::SocketAddr::new(flow.src, port).to_string(),
        };
        let cells = vec![
            Cell::text(from),
            Cell::text(flow.dst.to_string()),
            Cell::maybe(is_seen.then_some(row.rate), Cell::amount),
            Cell::maybe(is_seen.then_some(row.packets), Cell::count),
            Cell::maybe(row.cc, |is_on| match is_on {
                true => Cell::figure("on", 1.0).style(WARN),
                false => Cell::figure("off", 0.0).style(FAINT),
            }),
            Cell::text(row.ar.as_deref().unwrap_or_default()),
            Cell::text(row.path.join("›")),
            Cell::alarm(row.reroutes, WARN),
            Cell::alarm(row.ecn, WARN),
            Cell::alarm(row.cnps, WARN),
            Cell::count(row.notifications),
        ];
        let by = if row.path.is_empty() {
            String::new()
        } else {
            format!(" by {}", row.path.join(" › "))
        };
        let counts = [
            (row.packets, "packet"),
            (row.reroutes, "reroute"),
            (row.ecn, "ECN mark"),
            (row.cnps, "CNP"),
            (row.notifications, "notification"),
        ];
        let counts = match is_seen {
            true => counts.map(|(count, noun)| words::count(count, noun)).join(", "),
            false => "only reports or notifications tell of it".into(),
        };
        Row::new(format!("flow {flow} protocol {}", flow.protocol), &row.selector, cells)
            .detail(format!("{flow}{by}: {counts}."))
            .troubled(row.cc == Some(true))
    });
    pane.or_else("No flow has a C-tag, INT or an ECN mark.")
}

fn notifications(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[("Time", 0), ("Kind", 0), ("From", 1), ("To", 0), ("Flow", 2)];
    let table = &scene.snapshot.congestion.notifications;
    let pane = Pane::of("Notifications", table, COLUMNS, |notice| {
        let (kind, style) = match notice.kind {
            NotificationKind::Cc => ("CC", WARN),
            NotificationKind::Release => ("release", GOOD),
            NotificationKind::UpstreamAr => ("upstream AR", WARN),
            NotificationKind::Cnp => ("CNP", PLAIN),
            NotificationKind::Pause => ("pause", BAD),
            NotificationKind::Resume => ("resume", GOOD),
            _ => ("other", PLAIN),
        };
        let flow = notice.flow.map(|flow| flow.to_string());
        let cells = vec![
            scene.moment(notice.at.time),
            Cell::text(kind).style(style),
            Cell::text(&notice.from),
            Cell::text(&notice.to),
            Cell::text(flow.as_deref().unwrap_or_default()),
        ];
        let about = flow.map(|flow| format!(", about {flow}")).unwrap_or_default();
        let (frame, from, to) = (notice.at.frame, &notice.from, &notice.to);
        let place = words::frame(notice.at, &scene.snapshot.files).replacen('f', "F", 1);
        Row::new(format!("{kind} in frame {frame}"), &notice.selector, cells)
            .detail(format!("{place}: {} from {from} to {to}{about}.", notice.kind))
    });
    pane.following().or_else("No notification, CNP or pause was seen.")
}

fn signals(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Port", 0), ("ECN", 0), ("CNP", 0), ("PFC", 0), ("Priorities", 2), ("Last", 1)];
    let pane = Pane::of("Signals by port", &scene.snapshot.congestion.signals, COLUMNS, |port| {
        let paused = (0..8).filter(|bit| port.priorities >> bit & 1 == 1);
        let cells = vec![
            Cell::text(&port.name),
            Cell::alarm(port.ecn, WARN),
            Cell::alarm(port.cnps, WARN),
            Cell::alarm(port.pauses, BAD),
            Cell::text(paused.map(|bit| bit.to_string()).collect::<Vec<_>>().join(" ")),
            scene.moment(port.last.time),
        ];
        Row::new(format!("signals on port {} {}", port.port, port.name), &port.selector, cells)
            .troubled(port.pauses > 0)
    });
    pane.or_else("No ECN mark, CNP or pause was seen.")
}

fn hot_spots(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Place", 0), ("Kind", 0), ("State", 0), ("Senders", 1), ("Began", 3), ("Lasted", 2)];
    let pane = Pane::of("Hot spots", &scene.snapshot.congestion.hot_spots, COLUMNS, |spot| {
        let (state, style) = if spot.active { ("hot", BAD) } else { ("over", FAINT) };
        let cells = vec![
            Cell::text(&spot.place),
            Cell::text(spot.kind.to_string()),
            Cell::text(state).style(style),
            Cell::exact(spot.senders),
            scene.moment(spot.first.time),
            Cell::span(spot.duration),
        ];
        Row::new(format!("hot spot {}", spot.place), &spot.selector, cells)
            .detail(format!("{} is {}: {}", spot.place, spot.kind, spot.evidence))
            .troubled(spot.active)
    });
    pane.or_else("Nothing shows a congested queue.")
}

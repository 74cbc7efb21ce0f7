//! What INT tells of the fabric's ports and paths, and what the controller makes of it.

use super::layout::{WIDE, beside, stack};
use super::{Scene, topology};
use crate::figures::highest;
use crate::pane::{Cell, Pane, Row, States};
use crate::theme::{BAD, FAINT, PLAIN, WARN};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sinckit_monitor::{Fabric, PortRow, words};

pub fn panes(scene: Scene<'_>, states: &mut States) -> Vec<Pane> {
    let fabric = &scene.snapshot.fabric;
    if fabric.nodes.rows.is_empty() {
        let why = scene.why_empty(scene.snapshot.why_empty.fabric.as_deref());
        return vec![ports(scene).titled("Fabric").or_else(why)];
    }
    [ports(scene), paths(fabric), costs(fabric)].map(|pane| states.arrange(pane)).into()
}

pub fn lay_out(scene: Scene<'_>, panes: &[Pane], area: Rect, buffer: &mut Buffer) -> Vec<Rect> {
    let fabric = &scene.snapshot.fabric;
    let tallest = panes[1].height().max(panes[2].height());
    let lowest = tallest.min((area.height / 4).max(5));
    let map = topology::height(fabric).min(area.height * 2 / 5);
    let [top, ports, bottom] = stack(area, [map, panes[0].height(), lowest], 1);
    let [paths, costs] = beside(bottom, if area.width < WIDE { 50 } else { 55 });
    topology::draw(fabric, scene.heat, panes[0].chosen(&fabric.ports.rows), top, buffer);
    vec![ports, paths, costs]
}

fn ports(scene: Scene<'_>) -> Pane {
    let fabric = &scene.snapshot.fabric;
    let mut columns = vec![
        ("Port", 0),
        ("To", 4),
        ("State", 1),
        ("Queue", 0),
        ("Queues", 2),
        ("Most", 6),
        ("Latency", 0),
        ("Latencies", 3),
        ("p99", 5),
        ("Samples", 7),
    ];
    let thresholds: Vec<String> = fabric.thresholds.iter().map(|it| format!(">{it}")).collect();
    columns.extend(thresholds.iter().map(|title| (title.as_str(), 1)));
    // One scale for all ports, so that they can be compared.
    let top = |history: fn(&PortRow) -> &[f32]| {
        fabric.ports.rows.iter().map(|port| highest(history(port))).fold(0.0, f32::max)
    };
    let (queues, latencies) = (top(|it| &it.queue_history), top(|it| &it.latency_history));
    let pane = Pane::of("Ports", &fabric.ports, &columns, |port| {
        let next = fabric.nodes.rows.iter().find(|node| Some(node.node) == port.towards);
        let (rank, state, style) = topology::look(port);
        let age = scene.snapshot.now - port.last.time;
        let fresh = if age > fabric.horizon { FAINT } else { PLAIN };
        let mut cells = vec![
            Cell::text(&port.name),
            Cell::text(next.map_or("", |node| &node.name)),
            Cell::text(state).style(style).ranked(rank.into()),
            Cell::maybe(port.queue, |queue| Cell::count(queue).style(fresh)),
            Cell::sparkline(&port.queue_history, 11, queues),
            Cell::maybe(port.queue_max, Cell::count),
            Cell::maybe(port.latency, |latency| Cell::span(latency).style(fresh)),
            Cell::sparkline(&port.latency_history, 11, latencies),
            Cell::maybe(port.latencies, |times| Cell::span(times.p99)),
            Cell::count(port.samples),
        ];
        cells.extend((0..thresholds.len()).map(|at| Cell::maybe(port.predicted.get(at), chance)));
        let detail = format!(
            "The queue and latency of {} are from {}, {} ago.",
            port.name,
            words::frame(port.last, &scene.snapshot.files),
            words::span(age)
        );
        Row::new(format!("port {}", port.name), &port.selector, cells)
            .detail(detail)
            .troubled(port.congested)
    });
    let title = match thresholds.is_empty() {
        true => "Ports".into(),
        false => {
            format!("Ports, and the chance of each latency in {}", words::span(fabric.horizon))
        }
    };
    pane.titled(title).or_else("The hops give no figures for any port.")
}

fn chance(&probability: &f32) -> Cell {
    let style = match probability {
        ..0.1 => FAINT,
        0.1..0.5 => PLAIN,
        0.5..0.9 => WARN,
        _ => BAD,
    };
    Cell::share(probability.into()).style(style)
}

fn paths(fabric: &Fabric) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Path", 0), ("Packets", 1), ("p50", 2), ("p99", 0), ("Max", 3)];
    let pane = Pane::of("Paths", &fabric.paths, COLUMNS, |path| {
        let cells = vec![
            Cell::text(path.names.join("›")),
            Cell::count(path.packets),
            Cell::maybe(path.latency, |times| Cell::span(times.p50)),
            Cell::maybe(path.latency, |times| Cell::span(times.p99)),
            Cell::maybe(path.latency, |times| Cell::span(times.max)),
        ];
        let (names, packets) = (path.names.join(" › "), words::count(path.packets, "packet"));
        Row::new(format!("path {names}"), &path.selector, cells)
            .detail(format!("{names}: {packets}."))
    });
    pane.or_else("No packet was followed from end to end.")
}

fn costs(fabric: &Fabric) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Link", 1), ("Net", 0), ("Physical", 0), ("Cost", 1), ("Latency cost", 0)];
    let pane = Pane::of("Costs", &fabric.costs, COLUMNS, |row| {
        let is_raised = row.latency_cost > row.cost;
        let cells = vec![
            Cell::exact(row.virtual_link),
            Cell::exact(row.virtual_network),
            Cell::text(&row.physical_link),
            Cell::exact(row.cost),
            Cell::exact(row.latency_cost).style(if is_raised { WARN } else { PLAIN }),
        ];
        let name = format!("link {} of network {}", row.virtual_link, row.virtual_network);
        Row::new(name, &row.selector, cells).troubled(is_raised)
    });
    pane.or_else("No compute node is known. --cluster names them.")
}

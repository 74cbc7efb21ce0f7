//! The fabric as a picture: tiers of switches, their links, and a bar for each port.

use crate::figures::bar;
use crate::theme::{self, ACCENT, BAD, FAINT, GOOD, PLAIN, STRONG, WARN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::canvas::{self, Canvas};
use ratatui::widgets::{Clear, Widget};
use sinckit_monitor::{Fabric, NodeRow, PortRow};
use std::collections::{BTreeMap, HashMap};

/// With more links than this, only those in trouble are drawn.
const MOST_LINKS: usize = 96;

/// What the bars show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heat {
    #[default]
    Queue,
    Latency,
}

impl Heat {
    pub fn other(self) -> Self {
        if self == Self::Queue { Self::Latency } else { Self::Queue }
    }

    /// The last sample, and the highest ever.
    fn of(self, port: &PortRow) -> Option<(f64, f64)> {
        match self {
            Self::Queue => Some((port.queue? as f64, port.queue_max? as f64)),
            Self::Latency => Some((port.latency? as f64, port.latencies?.max as f64)),
        }
    }
}

/// How bad it is, in a number, a word and a style.
pub fn look(port: &PortRow) -> (u8, &'static str, Style) {
    match (port.congested, port.at_risk) {
        (true, _) => (2, "hot", BAD),
        (_, true) => (1, "risk", WARN),
        _ => (0, "calm", GOOD),
    }
}

/// The top one first.
fn tiers(fabric: &Fabric) -> Vec<Vec<&NodeRow>> {
    let mut tiers: BTreeMap<u8, Vec<&NodeRow>> = BTreeMap::new();
    fabric.nodes.rows.iter().for_each(|node| tiers.entry(node.tier).or_default().push(node));
    tiers.into_values().rev().collect()
}

pub fn height(fabric: &Fabric) -> u16 {
    (tiers(fabric).len() as u16 * 6).saturating_sub(3).max(5)
}

pub fn draw(
    fabric: &Fabric,
    heat: Heat,
    chosen: Option<&PortRow>,
    area: Rect,
    buffer: &mut Buffer,
) {
    let has = |heat: Heat| fabric.ports.rows.iter().any(|port| heat.of(port).is_some());
    let heat = if has(heat) || !has(heat.other()) { heat } else { heat.other() };
    let measure = if heat == Heat::Queue { "queue" } else { "latency" };
    let mut block = theme::frame(&format!("Topology, with each port's {measure}"), false);
    if fabric.unread_hops > 0 {
        let warning = format!(" {} hops have a layout that the profile lacks ", fabric.unread_hops);
        block = block.title_bottom(span(warning, WARN));
    }
    let inside = block.inner(area);
    block.render(area, buffer);
    if inside.is_empty() {
        return;
    }
    let tiers = tiers(fabric);
    let mut places = HashMap::new();
    for (level, tier) in tiers.iter().enumerate() {
        let y = level * usize::from(inside.height - 1) / (tiers.len() - 1).max(1);
        let room = usize::from(inside.width);
        for (at, node) in tier.iter().enumerate() {
            let (from, until) = (at * room / tier.len(), (at + 1) * room / tier.len());
            let (x, width) = (inside.x + from as u16, (until - from).max(1) as u16);
            places.insert(node.node, Rect::new(x, inside.y + y as u16, width, 1));
        }
    }
    draw_links(fabric, &places, chosen, inside, buffer);

    let top = fabric
        .ports
        .rows
        .iter()
        .filter_map(|port| heat.of(port))
        .fold(1.0, |top, it| it.1.max(top));
    let ports = |node: &NodeRow| -> Vec<&PortRow> {
        fabric.ports.rows.iter().filter(|port| port.key.node == node.node).collect()
    };
    // Where nodes share a column, the one that is worst off is drawn last.
    let mut nodes: Vec<_> = fabric.nodes.rows.iter().map(|node| (node, ports(node))).collect();
    nodes.sort_by_key(|(_, ports)| ports.iter().map(|port| look(port).0).max());
    for (node, ports) in nodes {
        let place = places[&node.node];
        let is_chosen = chosen.is_some_and(|port| port.key.node == node.node);
        let line = label(node, &ports, (heat, top), is_chosen, place.width.into());
        let width = (line.width() as u16).min(place.width);
        let area = Rect { x: place.x + (place.width - width) / 2, width, ..place };
        Clear.render(area, buffer);
        line.render(area, buffer);
    }
}

/// As much as fits: the name and every port, the name and the worst port, or that alone.
fn label(
    node: &NodeRow,
    ports: &[&PortRow],
    (heat, top): (Heat, f64),
    is_chosen: bool,
    room: usize,
) -> Line<'static> {
    let share = |port: &PortRow| heat.of(port).map(|(value, _)| value / top);
    let mark = |port: &&PortRow| span(share(port).map_or('·', bar).to_string(), look(port).2);
    let is_hot = ports.iter().any(|port| port.congested);
    let style = if is_chosen {
        ACCENT.bold()
    } else if is_hot {
        BAD
    } else {
        STRONG
    };
    let name = span(format!("{}{} ", if is_hot { "!" } else { " " }, node.name), style);
    let by_heat = |a: &&&PortRow, b: &&&PortRow| {
        let rank = |port| (look(port).0, share(port));
        rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
    };
    let worst = ports.iter().max_by(by_heat).map_or_else(|| span("·", PLAIN), mark);
    let all = [name.clone()].into_iter().chain(ports.iter().map(mark)).chain([span(" ", PLAIN)]);
    let choices = [Line::from_iter(all), Line::from(vec![name, worst.clone()])];
    choices.into_iter().find(|line| line.width() <= room).unwrap_or(worst.into())
}

fn draw_links(
    fabric: &Fabric,
    places: &HashMap<u32, Rect>,
    chosen: Option<&PortRow>,
    area: Rect,
    buffer: &mut Buffer,
) {
    let ports: HashMap<_, _> = fabric.ports.rows.iter().map(|port| (port.key, port)).collect();
    let centre = |node: u32| {
        let place = places.get(&node)?;
        let x = f64::from(place.x - area.x) + f64::from(place.width) / 2.0;
        Some((x, f64::from(area.bottom() - place.y) - 0.5))
    };
    let mut links = Vec::new();
    for link in &fabric.links.rows {
        let (rank, style) = match ports.get(&link.from).map(|port| look(port)) {
            Some((rank @ 1.., _, style)) => (rank + 1, style),
            _ if chosen.is_some_and(|port| port.key == link.from) => (1, ACCENT),
            _ => (0, FAINT),
        };
        if let Some((from, to)) = centre(link.from.node).zip(centre(link.to.node))
            && (rank > 0 || fabric.links.rows.len() <= MOST_LINKS)
        {
            links.push((rank, from, to, style.fg.unwrap_or(Color::Reset)));
        }
    }
    links.sort_by_key(|link| link.0);
    let (width, height) = (f64::from(area.width), f64::from(area.height));
    let paint = |context: &mut canvas::Context<'_>| {
        for &(_, from, to, color) in &links {
            // A link within a tier bends, so as not to run through the nodes between its ends.
            let bend = if from.1 != to.1 { 0.0 } else { (height / 2.0 - from.1).clamp(-1.5, 1.5) };
            let middle = ((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0 + bend);
            context.draw(&canvas::Line::new(from.0, from.1, middle.0, middle.1, color));
            context.draw(&canvas::Line::new(middle.0, middle.1, to.0, to.1, color));
        }
    };
    let canvas = Canvas::default().marker(Marker::Braille).paint(paint);
    canvas.x_bounds([0.0, width]).y_bounds([0.0, height]).render(area, buffer);
}

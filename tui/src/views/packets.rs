//! The frames behind a row, and the fields of one.

use super::Scene;
use super::layout::{WIDE, beside, stack};
use crate::pane::{Cell, Pane, Row, States};
use crate::theme::{ACCENT, FAINT, PLAIN, span};
use ratatui::layout::Rect;
use sinckit_dissector::decode::{Decoder, Format, Options};
use sinckit_monitor::Selector;
use sinckit_wire::{FrameBuf, Profile};
use std::cell::RefCell;

pub struct Packets {
    pub selector: Selector,
    /// The row that they are behind; empty for all.
    pub name: String,
    /// Where the engine looked; `None` until it has.
    scope: Option<String>,
    /// Each with its summary.
    frames: Vec<(FrameBuf, String)>,
    summaries: Decoder,
    trees: RefCell<Decoder>,
}

impl Packets {
    pub const LIST: &'static str = "Packets";
    pub const MOST: usize = 1000;

    pub fn new(profile: &Profile) -> Self {
        let (mut summary, mut tree) = (Options::default(), Options::default());
        let fields = ["decode.source", "decode.destination", "decode.protocol", "decode.info"];
        (summary.format, summary.fields) = (Format::Columns, fields.map(Into::into).into());
        (tree.format, tree.bytes) = (Format::Tree, true);
        let decoder = |options| Decoder::new(profile, options).expect("every profile has these");
        Self {
            selector: Selector::default(),
            name: String::new(),
            scope: None,
            frames: Vec::new(),
            summaries: decoder(&summary),
            trees: decoder(&tree).into(),
        }
    }

    pub fn select(&mut self, name: String, selector: Selector) {
        (self.name, self.selector, self.scope, self.frames) = (name, selector, None, Vec::new());
    }

    pub fn fill(&mut self, frames: Vec<FrameBuf>, scope: String) {
        let summarise = |frame| {
            let summary = decode(&mut self.summaries, &frame);
            (frame, summary)
        };
        (self.frames, self.scope) = (frames.into_iter().map(summarise).collect(), Some(scope));
    }
}

fn decode(decoder: &mut Decoder, frame: &FrameBuf) -> String {
    let (mut record, mut text) =
        (sinckit_dissector::decode::Record::from(frame.frame()), Vec::new());
    record.interface = Some(frame.port);
    decoder.write(&record, &mut text);
    String::from_utf8_lossy(&text).trim_end_matches('\n').into()
}

pub fn panes(scene: Scene<'_>, states: &mut States) -> Vec<Pane> {
    let list = states.arrange(list(scene));
    let Some((frame, _)) = list.chosen(&scene.packets.frames) else { return vec![list] };
    vec![list, states.arrange(tree(scene.packets, frame))]
}

pub fn lay_out(area: Rect) -> Vec<Rect> {
    match area.width < WIDE + 30 {
        true => stack(area, [area.height * 2 / 5, 0], 1).into(),
        false => beside(area, 55).into(),
    }
}

fn list(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] = &[
        ("Frame", 0),
        ("Time", 0),
        ("Port", 2),
        ("From", 1),
        ("To", 1),
        ("Protocol", 0),
        ("Bytes", 3),
        ("Info", 2),
    ];
    let Packets { name, selector, scope, frames, .. } = scene.packets;
    let ports = &scene.playback.ports;
    let rows = frames.iter().map(|(frame, summary)| {
        let mut parts = summary.splitn(4, '\t');
        let [from, to, protocol, info] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let port = ports.get(frame.port as usize).filter(|_| ports.len() > 1);
        let cells = vec![
            Cell::exact(frame.origin.number),
            scene.moment(frame.time),
            Cell::text(port.map_or("", String::as_str)),
            Cell::text(from),
            Cell::text(to),
            Cell::text(protocol).style(ACCENT),
            Cell::exact(frame.wire_len),
            Cell::text(info),
        ];
        let name = format!("frame {} of capture {}", frame.origin.number, frame.origin.file + 1);
        Row { name, cells, detail: info.into(), ..Row::default() }
    });
    let mut title = if name.is_empty() { "Packets".into() } else { format!("Packets of {name}") };
    if frames.len() == Packets::MOST {
        title += &format!(", the last {}", Packets::MOST);
    }
    let why = match scope {
        None => "Looking…".into(),
        Some(scope) => format!("No frame passes `{}` {scope}. Esc goes back.", selector.filter()),
    };
    Pane::new(Packets::LIST, COLUMNS, rows)
        .titled(title)
        .following()
        .or_else(scene.why_empty(Some(&why)))
}

fn tree(packets: &Packets, frame: &FrameBuf) -> Pane {
    let text = decode(&mut packets.trees.borrow_mut(), frame);
    let mut is_dump = false;
    let rows = text.lines().skip(1).enumerate().map(|(number, line)| {
        is_dump |= line.is_empty();
        let cell = match line.strip_prefix("    ").and_then(|field| field.split_once(' ')) {
            Some((name, value)) => {
                Cell::spans([span(format!("  {name:25} "), FAINT), span(value.trim_start(), PLAIN)])
            }
            None => Cell::text(line).style(if is_dump { PLAIN } else { ACCENT.bold() }),
        };
        Row { name: format!("#{number}"), cells: vec![cell], ..Row::default() }
    });
    let mut pane = Pane::new("Fields", &[("", 0)], rows);
    // The cursor starts at the first header that is of interest.
    let ours = ["SINC", "C-tag", "CCM", "INT", "Notification", "Telemetry", "Report"];
    let first = text.lines().skip(1).position(|line| ours.iter().any(|it| line.starts_with(it)));
    first.into_iter().for_each(|at| pane.rows[at].is_troubled = true);
    pane.leading().titled(format!("Frame {}", frame.origin.number))
}

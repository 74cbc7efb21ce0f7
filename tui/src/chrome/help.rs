//! Every key.

use crate::theme::{self, ACCENT, FAINT, PLAIN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Padding, Paragraph, Widget};

const KEYS: &[(&str, &str)] = &[
    ("1-5  ← →", "choose a screen"),
    ("Tab", "go to the next pane; z gives it the whole screen"),
    ("↑ ↓  j k", "move, as do PgUp, PgDn, Home and End"),
    ("Enter", "show the packets behind the row; Esc goes back"),
    ("w", "save those packets as a pcapng"),
    ("f", "see or change their Wireshark display filter"),
    ("/", "keep the rows with these words; Esc clears it"),
    ("s  S", "sort by the next column, or the other way"),
    ("m", "show queues or latencies in the topology"),
    ("Space", "pause; a live capture goes on behind the screen"),
    ("q  Ctrl-C", "quit"),
    ("", ""),
    ("", "In a file or a simulation"),
    ("+  -", "play faster or slower"),
    (",  .", "step one frame back or on"),
    ("[  ]", "seek a twentieth back or on"),
    ("g", "go to a frame, a time or a percentage"),
    ("r  e", "go to the start or the end"),
];

pub fn draw(area: Rect, buffer: &mut Buffer) {
    let line = |&(keys, action): &(&str, &str)| match keys {
        "" => Line::from(span(action, PLAIN.bold())),
        _ => Line::from(vec![span(format!("{keys:11}"), ACCENT), span(action, PLAIN)]),
    };
    let area = area.centered(Constraint::Length(64), Constraint::Length(KEYS.len() as u16 + 2));
    let block = theme::frame("Keys", true).padding(Padding::horizontal(1));
    Clear.render(area, buffer);
    Paragraph::new(KEYS.iter().map(line).collect::<Vec<_>>())
        .block(block.title_bottom(span(" any key closes this ", FAINT)))
        .render(area, buffer);
}

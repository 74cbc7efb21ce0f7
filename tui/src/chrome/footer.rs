//! The keys that matter now.

use crate::theme::{ACCENT, PLAIN, span};
use crate::views::{Scene, View};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

pub fn draw(scene: Scene<'_>, view: View, area: Rect, buffer: &mut Buffer) {
    let (is_recorded, is_list) = (scene.playback.extent.is_some(), view == View::Packets);
    let keys = [
        (true, "?", "help"),
        (true, "q", "quit"),
        (!is_list, "Enter", "packets"),
        (is_list, "Esc", "back"),
        (true, "w", "save"),
        (true, "Tab", "pane"),
        (true, "Space", "pause"),
        (is_recorded, "e", "end"),
        (true, "/", "filter"),
        (true, "s", "sort"),
        (is_recorded, "+-", "speed"),
        (is_recorded, "[]", "seek"),
        (is_recorded, ",.", "step"),
        (is_list, "f", "display filter"),
        (view == View::Fabric, "m", "measure"),
        (true, "z", "zoom"),
    ];
    let mut line = Line::default();
    for (_, key, action) in keys.into_iter().filter(|key| key.0) {
        if line.width() + key.len() + action.len() >= area.width.into() {
            break;
        }
        line.extend([span(key, ACCENT.bold()), span(format!(" {action}  "), PLAIN)]);
    }
    line.render(area, buffer);
}

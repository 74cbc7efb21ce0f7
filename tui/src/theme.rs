//! Colours are the terminal's own sixteen, and never the only sign of anything.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};
use sinckit_wire::text;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::DarkGray);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const WARN: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red).bold();
const HIGHLIGHT: Color = Color::DarkGray;

/// All text that may come from a capture or a user goes through here.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(text::printable(text.as_ref()), style)
}

pub fn frame(title: &str, has_focus: bool) -> Block<'static> {
    let (border, style) =
        if has_focus { (BorderType::Thick, ACCENT) } else { (BorderType::Rounded, FAINT) };
    let title = span(format!(" {title} "), STRONG.fg(Color::Reset));
    Block::bordered().border_type(border).border_style(style).title(title)
}

/// Not by reversing, which would turn sparklines upside down.
pub fn highlight(row: Rect, buffer: &mut Buffer) {
    for position in row.positions() {
        let cell = &mut buffer[position];
        if matches!(cell.fg, Color::Reset | HIGHLIGHT) {
            cell.fg = Color::White;
        }
        cell.bg = HIGHLIGHT;
    }
}

pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if cell.bg == HIGHLIGHT {
            cell.modifier.insert(Modifier::REVERSED);
        }
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}

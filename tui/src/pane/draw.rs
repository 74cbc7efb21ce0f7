//! A pane as a table that fits its room.

use super::{Pane, PaneState};
use crate::theme::{self, ACCENT, FAINT, PLAIN, WARN};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget, Wrap};
use sinckit_monitor::words;

/// A column of text may be cut to this before another is left out for it.
const NARROW: usize = 16;

impl Pane {
    pub fn draw(&self, state: &mut PaneState, has_focus: bool, area: Rect, buffer: &mut Buffer) {
        let block = theme::frame(&self.title, has_focus).title_bottom(self.footing(state));
        let mut inside = block.inner(area);
        block.render(area, buffer);
        if self.rows.is_empty() {
            let why = match state.filter.is_empty() || self.total == 0 {
                true => self.why_empty.clone(),
                false => format!("No row has `{}`. Esc clears the filter.", state.filter),
            };
            return Paragraph::new(theme::span(why, PLAIN))
                .wrap(Wrap { trim: true })
                .render(inside, buffer);
        }
        let headings = self.headings(state);
        let widths = self.widths(&headings, state, inside.width.into());
        if inside.height > 1 && headings.iter().any(|heading| heading.width() > 0) {
            put(headings.iter(), &widths, inside, buffer);
            (inside.y, inside.height) = (inside.y + 1, inside.height - 1);
        }
        state.page = usize::from(inside.height).max(1);
        let latest = self.cursor.min(self.rows.len().saturating_sub(state.page));
        let wanted = if self.leads && !state.is_held() { self.cursor } else { state.offset };
        state.offset = wanted.max((self.cursor + 1).saturating_sub(state.page)).min(latest);
        for ((place, row), line) in
            self.rows.iter().enumerate().skip(state.offset).zip(inside.rows())
        {
            put(row.cells.iter().map(|cell| &cell.line), &widths, line, buffer);
            match (place == self.cursor, has_focus) {
                (true, true) => theme::highlight(line, buffer),
                (true, false) => buffer.set_style(line, PLAIN.bold()),
                (false, _) => {}
            }
        }
    }

    fn footing(&self, state: &PaneState) -> Line<'static> {
        let mut line = Line::default().right_aligned();
        if !state.filter.is_empty() {
            line.push_span(theme::span(format!(" /{} ", state.filter), WARN));
        }
        if !self.rows.is_empty() {
            let mut text = format!(" {}/{} ", self.cursor + 1, self.rows.len());
            if self.total > self.rows.len() as u64 {
                text += &format!("of {} ", words::number(self.total));
            }
            line.push_span(theme::span(text, FAINT));
        }
        line
    }

    fn headings(&self, state: &PaneState) -> Vec<Line<'static>> {
        let heading = |(at, column): (usize, &super::Column)| {
            let arrow = match state.sort {
                Some((sorted, descends)) if sorted == at => ["▲", "▼"][usize::from(descends)],
                _ => "",
            };
            let mut line = Line::from(theme::span(format!("{}{arrow}", column.title), ACCENT));
            let is_right = self.rows.iter().all(|row| row.cells[at].line.alignment.is_some());
            line.alignment = self.rows[0].cells[at].line.alignment.filter(|_| is_right);
            line
        };
        self.columns.iter().enumerate().map(heading).collect()
    }

    /// Zero for a column that is left out.
    fn widths(&self, headings: &[Line<'_>], state: &PaneState, room: usize) -> Vec<usize> {
        let columns = 0..self.columns.len();
        let widest = |at: usize| {
            let cells = self.rows.iter().map(|row| row.cells[at].line.width());
            cells.max().unwrap_or(0).max(headings[at].width())
        };
        let wanted: Vec<usize> = columns.clone().map(widest).collect();
        let is_sorted = |at| state.sort.is_some_and(|sort| sort.0 == at);
        let rank = |at: usize| if is_sorted(at) { 0 } else { self.columns[at].rank };
        let mut by_rank: Vec<usize> = columns.collect();
        by_rank.sort_by_key(|&at| rank(at));

        // Each column is followed by a space, but for the last.
        let (mut widths, mut left) = (vec![0; wanted.len()], room + 1);
        let is_figure = |at: usize| headings[at].alignment.is_some();
        let least = |at: usize| if is_figure(at) { wanted[at] } else { wanted[at].min(NARROW) };
        for peers in by_rank.chunk_by(|&a, &b| rank(a) == rank(b)) {
            for &at in peers {
                if least(at) < left {
                    (widths[at], left) = (least(at), left - least(at) - 1);
                }
            }
            for &at in peers.iter().filter(|&&at| least(at) < wanted[at]) {
                let more = if widths[at] == 0 { 0 } else { (wanted[at] - widths[at]).min(left) };
                (widths[at], left) = (widths[at] + more, left - more);
            }
        }
        let shown = widths.iter().filter(|&&width| width > 0).count().max(1);
        let air = (left / shown).min(2);
        for (at, width) in widths.iter_mut().enumerate().filter(|(_, width)| **width > 0) {
            *width += if is_figure(at) && at == 0 { 0 } else { air };
        }
        widths
    }
}

fn put<'a>(
    lines: impl Iterator<Item = &'a Line<'static>>,
    widths: &[usize],
    row: Rect,
    buffer: &mut Buffer,
) {
    let mut x = row.x;
    for (line, &width) in lines.zip(widths).filter(|(_, width)| **width > 0) {
        let area = Rect { x, width: width as u16, height: 1, ..row }.intersection(row);
        line.render(area, buffer);
        if line.width() > width && !area.is_empty() {
            buffer[(area.right() - 1, area.y)].set_char('…');
        }
        x = x.saturating_add(width as u16 + 1);
    }
}

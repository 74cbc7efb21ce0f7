//! Divides the screen.

use super::App;
use crate::chrome::{footer, header, help};
use crate::pane::Pane;
use crate::theme::{self, BAD, GOOD, PLAIN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Paragraph, Widget, Wrap};

/// In less, only the pane with the focus is shown.
const LEAST_FOR_ALL: (u16, u16) = (70, 20);
const LEAST: (u16, u16) = (30, 8);

impl App {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let area = buffer.area;
        if area.width < LEAST.0 || area.height < LEAST.1 {
            let drops = self.drops();
            let text = format!("drops {drops}. Too small: this needs {}×{}.", LEAST.0, LEAST.1);
            return Paragraph::new(text).wrap(Wrap { trim: true }).render(area, buffer);
        }
        let (panes, focus) = self.panes();
        let remark = match &self.outcome {
            Some(Ok(done)) => span(done, GOOD),
            Some(Err(error)) => span(error, BAD),
            None => span(panes[focus].current().map_or("", |row| &row.detail), PLAIN),
        };
        // It keeps its height from row to row, so that the panes stay still.
        let has_remarks = panes.iter().flat_map(|pane| &pane.rows).any(|it| !it.detail.is_empty());
        let lines = match &self.outcome {
            Some(_) => (remark.width() as u16 / area.width + 2).min(area.height / 3),
            None if has_remarks => (area.height / 12).min(3),
            None => 0,
        };
        let [status, tabs, body, below, keys] =
            Layout::vertical([1, 1, area.height - 3 - lines, lines, 1].map(Constraint::Length))
                .areas(area);

        header::draw_status(self.scene(), self.withheld.is_some(), self.drops(), status, buffer);
        header::draw_tabs(self.scene(), self.view, tabs, buffer);
        let is_cramped = area.width < LEAST_FOR_ALL.0 || area.height < LEAST_FOR_ALL.1;
        match self.is_zoomed || is_cramped {
            true => panes[focus].draw(self.states.of(panes[focus].id), true, body, buffer),
            false => self.draw_all(&panes, focus, body, buffer),
        }
        draw_remark(remark, below, buffer);
        match &self.prompt {
            Some(prompt) => prompt.draw(keys, buffer),
            None => footer::draw(self.scene(), self.view, keys, buffer),
        }
        if self.shows_help {
            help::draw(Rect { y: area.y + 1, height: area.height - 1, ..area }, buffer);
        }
        if !self.has_colour {
            theme::remove_colour(buffer);
        }
    }

    fn draw_all(&mut self, panes: &[Pane], focus: usize, area: Rect, buffer: &mut Buffer) {
        let places = self.view.lay_out(self.scene(), panes, area, buffer);
        for (at, (pane, place)) in panes.iter().zip(places).enumerate() {
            pane.draw(self.states.of(pane.id), at == focus, place, buffer);
        }
    }

    fn drops(&self) -> u64 {
        self.withheld.as_ref().unwrap_or(&self.snapshot).totals.drops
    }
}

/// An ellipsis shows that there is more.
fn draw_remark(remark: Span<'_>, area: Rect, buffer: &mut Buffer) {
    let paragraph = Paragraph::new(remark).wrap(Wrap { trim: true });
    let mut rest = Buffer::empty(Rect::new(0, 0, area.width, 1));
    paragraph.clone().scroll((area.height, 0)).render(rest.area, &mut rest);
    paragraph.render(area, buffer);
    if !area.is_empty() && rest.content.iter().any(|cell| cell.symbol() != " ") {
        buffer[(area.right() - 1, area.bottom() - 1)].set_char('…');
    }
}

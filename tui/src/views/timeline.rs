//! When each kind of signal came.

use super::Scene;
use crate::figures::{highest, short, sparkline};
use crate::theme::{self, ACCENT, BAD, FAINT, GOOD, PLAIN, WARN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget, Wrap};
use sinckit_monitor::{HISTORY, words};

/// Those with anything in them.
fn tracks<'a>(scene: Scene<'a>) -> impl Iterator<Item = (&'static str, &'a Vec<f32>, Style)> {
    let all = &scene.snapshot.congestion.timeline;
    let tracks = [
        ("CC", &all.cc, WARN),
        ("release", &all.release, GOOD),
        ("up. AR", &all.upstream_ar, WARN),
        ("reroute", &all.reroutes, ACCENT),
        ("ECN", &all.ecn, WARN),
        ("CNP", &all.cnp, PLAIN),
        ("PFC", &all.pfc, BAD),
    ];
    tracks.into_iter().filter(|(_, history, _)| highest(history) > 0.0)
}

pub fn height(scene: Scene<'_>) -> u16 {
    tracks(scene).count() as u16 + 2
}

pub fn draw(scene: Scene<'_>, area: Rect, buffer: &mut Buffer) {
    let window = words::span(scene.snapshot.step * HISTORY as i64);
    let block = theme::frame(&format!("The last {window}"), false);
    let inside = block.inner(area);
    block.render(area, buffer);
    let width = usize::from(inside.width).saturating_sub(14);
    let lines = tracks(scene).map(|(name, history, style)| {
        Line::from(vec![
            span(format!("{name:8}"), ACCENT),
            span(sparkline(history, width, highest(history)).replace(' ', "·"), style.not_bold()),
            span(format!("{:>6}", short(history.iter().sum::<f32>().into())), PLAIN),
        ])
    });
    let lines: Vec<Line<'_>> = lines.collect();
    match lines.is_empty() {
        true => Paragraph::new(span("No signal and no reroute.", FAINT)).wrap(Wrap { trim: true }),
        false => Paragraph::new(lines),
    }
    .render(inside, buffer);
}

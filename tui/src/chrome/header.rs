//! The source and its clock, the drops, and the tabs.

use crate::Phase;
use crate::figures::{self, short};
use crate::theme::{ACCENT, BAD, FAINT, GOOD, PLAIN, STRONG, WARN, span};
use crate::views::{Scene, View};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

/// `drops` is the latest count, even while the screen is frozen.
pub fn draw_status(scene: Scene<'_>, is_frozen: bool, drops: u64, area: Rect, buffer: &mut Buffer) {
    let Scene { snapshot, playback, .. } = scene;
    let state = match (&playback.phase, playback.extent) {
        (Phase::Failed(_), _) => span("■ error", BAD),
        _ if is_frozen => span("‖ frozen", WARN),
        (Phase::Opening, _) => span("… opening", WARN),
        (Phase::Seeking, _) => span("» seeking", WARN),
        (Phase::Ended, _) => span("■ end", STRONG),
        (Phase::Paused, _) => span(format!("‖ {}", playback.speed), WARN),
        (Phase::Running, Some(_)) => span(format!("▶ {}", playback.speed), GOOD),
        (Phase::Running, None) => span("● live", GOOD),
    };
    let mut time = scene.clock(snapshot.now);
    if let Some(extent) = playback.extent.filter(|extent| extent.length > 0) {
        let share = scene.elapsed(snapshot.now) as f64 / extent.length as f64;
        time += &format!(" {:3.0}%", share.min(1.0) * 100.0);
    }
    let totals = &snapshot.totals;
    let mut figures = vec![state, span(time, PLAIN)];
    figures.push(span(format!("{} frames", short(totals.frames as f64)), PLAIN));
    if area.width >= 100 {
        let history = figures::sparkline(&totals.history, 16, figures::highest(&totals.history));
        figures
            .extend([span(history, ACCENT), span(format!("{:>5}/s", short(totals.rate)), PLAIN)]);
    }
    if let Some(unjudged @ 1..) = playback.unjudged {
        figures.push(span(format!("unjudged {}", short(unjudged as f64)), WARN));
    }
    let style = if drops == 0 { PLAIN } else { BAD };
    figures.push(span(format!("drops {}", short(drops as f64)), style));
    let title = vec![span("sinckit top ", ACCENT.bold()), span(&playback.title, STRONG)];
    both_ends(title.into(), figures, area, buffer);
}

pub fn draw_tabs(scene: Scene<'_>, shown: View, area: Rect, buffer: &mut Buffer) {
    let mut tabs = Line::default();
    for (number, view) in (1..).zip(View::ALL) {
        let (has_content, troubles) = view.content(scene.snapshot);
        let style = match (view == shown, has_content) {
            (true, _) => ACCENT.reversed().bold(),
            (false, true) => PLAIN,
            (false, false) => FAINT,
        };
        tabs.push_span(span(format!(" {number} {} ", view.name()), style));
        if troubles > 0 {
            tabs.push_span(span(format!("!{} ", short(troubles as f64)), BAD));
        }
    }
    let evicted = scene.snapshot.evicted.list();
    let each = evicted.iter().map(|&(count, noun)| sinckit_monitor::words::count(count, noun));
    let mut note = format!("forgot {}", each.collect::<Vec<_>>().join(", "));
    if tabs.width() + note.len() >= area.width.into() {
        note = format!("forgot {}", short(evicted.iter().map(|it| it.0 as f64).sum()));
    }
    let notes = if evicted.is_empty() { Vec::new() } else { vec![span(note, WARN)] };
    both_ends(tabs, notes, area, buffer);
}

/// The right end wins where room is short, and of it the last.
fn both_ends(left: Line<'_>, right: Vec<Span<'_>>, area: Rect, buffer: &mut Buffer) {
    let right = Line::from_iter(right.into_iter().flat_map(|item| [span("  ", PLAIN), item]));
    let room = area.width.saturating_sub(right.width() as u16);
    left.render(Rect { width: room, ..area }, buffer);
    right
        .right_aligned()
        .render(Rect { x: area.x + room, width: area.width - room, ..area }, buffer);
}

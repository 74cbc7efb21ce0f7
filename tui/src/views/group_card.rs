//! One group at a glance: a map of its sources, and its times.

use crate::theme::{self, ACCENT, BAD, FAINT, GOOD, PLAIN, WARN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sinckit_monitor::{GroupKind, GroupRow, SourceState, words};

pub const HEIGHT: u16 = 8;

pub fn look(state: SourceState) -> (char, &'static str, Style) {
    match state {
        SourceState::Ok => ('●', "ok", GOOD),
        SourceState::Late => ('▲', "late", WARN),
        SourceState::Silent => ('✗', "silent", BAD),
    }
}

pub fn draw(group: &GroupRow, area: Rect, buffer: &mut Buffer) {
    let block = theme::frame(&format!("Group {}", group.group), false).title_bottom(legend(group));
    let inside = block.inner(area);
    block.render(area, buffer);
    let facts = facts(group);
    let room = usize::from(inside.height).saturating_sub(facts.len()).max(1);
    let mut lines = map(group, inside.width.into(), room);
    if lines.len() < room {
        lines.push(Line::default());
    }
    lines.extend(facts);
    Paragraph::new(lines).render(inside, buffer);
}

/// Sources that the packets count, and that were never seen.
fn unseen(group: &GroupRow) -> u64 {
    let expected = if group.kind == GroupKind::Batch { group.expected_sources } else { 0 };
    u64::from(expected).saturating_sub(group.sources.total)
}

fn legend(group: &GroupRow) -> Line<'static> {
    let mut line = Line::default();
    for state in [SourceState::Ok, SourceState::Late, SourceState::Silent] {
        let (glyph, name, style) = look(state);
        line.push_span(span(format!(" {glyph} {name}"), style));
    }
    line.push_span(span(if unseen(group) > 0 { " ? unseen " } else { " " }, FAINT));
    line
}

/// With numbers where they fit. Where not even the marks do, those in trouble come first.
fn map(group: &GroupRow, width: usize, height: usize) -> Vec<Line<'static>> {
    let mut sources: Vec<_> = group.sources.rows.iter().collect();
    let count = sources.len() + unseen(group) as usize;
    let digits = sources.iter().map(|it| it.source.to_string().len()).max().unwrap_or(1);
    let has_numbers = count <= width / (digits + 3) * height;
    let each = if has_numbers { digits + 3 } else { 1 };
    if count > width * height {
        sources.sort_by_key(|source| source.state == SourceState::Ok);
    }
    let mark = |glyph: char, name: String, style| match has_numbers {
        true => span(format!("{glyph} {name:<digits$} "), style),
        false => span(glyph.to_string(), style),
    };
    let seen = sources.iter().map(|source| {
        let (glyph, _, style) = look(source.state);
        mark(glyph, source.source.to_string(), style)
    });
    let unseen = (0..unseen(group)).map(|_| mark('?', String::new(), FAINT));
    let marks: Vec<Span<'_>> = seen.chain(unseen).take(width / each * height).collect();
    marks.chunks((width / each).max(1)).map(|row| Line::from(row.to_vec())).collect()
}

fn facts(group: &GroupRow) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (name, times) in [("answer", group.latency), ("spread", group.spread)] {
        let Some(times) = times else { continue };
        if lines.is_empty() {
            lines.push(
                span(format!("{:6}{:>10}{:>10}{:>10}", "", "p50", "p99", "max"), ACCENT).into(),
            );
        }
        let figures =
            [times.p50, times.p99, times.max].map(|it| format!("{:>10}", words::span(it)));
        lines.push(Line::from(vec![span(name, ACCENT), span(figures.concat(), PLAIN)]));
    }
    let doubts = [
        (group.batches.unanswered, "with no result in sight"),
        (group.batches.unseen, "cut off by the capture"),
    ];
    for (count, doubt) in doubts.into_iter().filter(|(count, _)| *count > 0) {
        lines.push(span(format!("{} {doubt}", words::number(count)), FAINT).into());
    }
    lines
}

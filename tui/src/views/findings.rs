//! What the verifier has found.

use super::Scene;
use super::layout::stack;
use crate::pane::{Cell, Pane, Row};
use crate::theme::{self, ACCENT, BAD, PLAIN, span};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget, Wrap};
use sinckit_monitor::words;
use sinckit_verify::Verdict;

pub fn pane(scene: Scene<'_>) -> Pane {
    const COLUMNS: &[(&str, u8)] =
        &[("Known at", 0), ("Rule", 0), ("Level", 0), ("Frame", 0), ("Message", 1)];
    let findings = &scene.snapshot.findings;
    let pane = Pane::of("Findings", &findings.table, COLUMNS, |row| {
        let finding = &row.finding;
        let at = finding.node.as_ref().map(|node| format!("{node}: ")).unwrap_or_default();
        let cells = vec![
            scene.moment(row.time),
            Cell::text(finding.rule.id()).style(BAD),
            Cell::text(finding.level.to_string()),
            Cell::maybe(finding.frames.first(), |frame| Cell::exact(frame.number)),
            Cell::text(at + &finding.message),
        ];
        Row::new(format!("finding {}", row.id), &row.selector, cells)
    });
    let why = match (scene.playback.unjudged, findings.verdict) {
        (None, _) => "The verifier is off, because of --no-verify.".into(),
        (_, Some(Verdict::Pass)) => "The verifier has finished, and no rule was broken.".into(),
        (_, Some(_)) => format!(
            "The verifier has finished without a finding. `sinckit verify` lacks the evidence for \
             a pass: {}.",
            findings.inconclusive.join("; ")
        ),
        (Some(0), None) => "No rule has been broken so far. A finding shows once the switch can \
                            no longer put it right."
            .into(),
        (Some(unjudged), None) => format!(
            "No rule has been broken so far. The verifier had no time for {}, so a missing packet \
             is no finding.",
            words::count(unjudged, "frame")
        ),
    };
    let title = findings.verdict.map_or("Findings".into(), |it| format!("Findings: {it}"));
    pane.titled(title).or_else(scene.why_empty(Some(&why)))
}

pub fn lay_out(scene: Scene<'_>, pane: &Pane, area: Rect, buffer: &mut Buffer) -> Vec<Rect> {
    let Some(row) = pane.chosen(&scene.snapshot.findings.table.rows) else { return vec![area] };
    let [list, below] = stack(area, [pane.height().min(area.height.saturating_sub(11)), 11], 0);
    let (finding, rule) = (&row.finding, row.finding.rule);
    let frames: Vec<String> =
        finding.frames.iter().map(|frame| format!("{} of {}", frame.number, frame.file)).collect();
    let facts = [
        ("Rule", Some(rule.summary().into())),
        ("Node", finding.node.clone()),
        ("Field", finding.field.clone()),
        ("Expected", finding.expected.clone()),
        ("Actual", finding.actual.clone()),
        ("Frames", Some(frames.join(", ")).filter(|frames| !frames.is_empty())),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| {
        Some(Line::from(vec![span(format!("{name:9}"), ACCENT), span(fact?, PLAIN)]))
    });
    let lines: Vec<Line<'_>> =
        [span(&finding.message, PLAIN).into()].into_iter().chain(facts).collect();
    let block = theme::frame(&format!("{rule} ({})", finding.level), false);
    Paragraph::new(lines).wrap(Wrap { trim: false }).block(block).render(below, buffer);
    vec![list]
}

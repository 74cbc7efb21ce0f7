//! One value: how it looks, and how it sorts.

use crate::figures::{self, short};
use crate::theme::{self, ACCENT, FAINT, PLAIN};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sinckit_monitor::words;
use sinckit_wire::Nanos;
use std::cmp::Ordering;

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(super) line: Line<'static>,
    /// Without one, it sorts by its text.
    pub(super) value: Option<f64>,
}

impl Cell {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::spans([theme::span(text, PLAIN)])
    }

    pub fn spans(spans: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self { line: Line::from_iter(spans), value: None }
    }

    pub fn figure(text: impl AsRef<str>, value: f64) -> Self {
        Self { line: Line::from(theme::span(text, PLAIN)).right_aligned(), value: Some(value) }
    }

    /// With all its digits.
    pub fn exact(number: impl Into<u64>) -> Self {
        let number = number.into();
        Self::figure(number.to_string(), number as f64)
    }

    pub fn amount(value: f64) -> Self {
        Self::figure(short(value), value).style(if value == 0.0 { FAINT } else { PLAIN })
    }

    pub fn count(count: u64) -> Self {
        Self::amount(count as f64)
    }

    /// A count that stands out unless it is zero.
    pub fn alarm(count: u64, style: Style) -> Self {
        Self::count(count).style(if count == 0 { FAINT } else { style })
    }

    pub fn span(nanos: Nanos) -> Self {
        Self::figure(words::span(nanos), nanos as f64)
    }

    pub fn share(share: f64) -> Self {
        Self::figure(format!("{:.0}%", share * 100.0), share)
    }

    pub fn maybe<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or_else(|| Self::figure("-", f64::MIN).style(FAINT), cell)
    }

    pub fn sparkline(history: &[f32], width: usize, top: f32) -> Self {
        let line = Self::text(figures::sparkline(history, width, top)).style(ACCENT);
        line.ranked(figures::highest(history).into())
    }

    pub fn style(mut self, style: Style) -> Self {
        self.line.spans.iter_mut().for_each(|span| span.style = style);
        self
    }

    pub fn ranked(self, value: f64) -> Self {
        Self { value: Some(value), ..self }
    }

    /// Digits in a text sort by their value, so that `leaf2` comes before `leaf10`.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let natural = |cell: &Self| {
            let text = cell.line.to_string().to_lowercase().into_bytes();
            let runs = text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
            let keyed =
                runs.map(|run| (run[0].is_ascii_digit().then_some(run.len()), run.to_vec()));
            keyed.collect::<Vec<_>>()
        };
        match (self.value, other.value) {
            (Some(one), Some(other)) => one.total_cmp(&other),
            (None, None) => natural(self).cmp(&natural(other)),
            (one, other) => other.is_some().cmp(&one.is_some()),
        }
    }
}

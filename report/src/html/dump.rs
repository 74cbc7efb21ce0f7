//! A frame in hex, with a field marked and the expected bytes beneath it.

use crate::exhibit::{Exhibit, Mark};
use askama::Template;
use sinckit_wire::text::{count, parse_hex};
use std::ops::Range;

const ROW: usize = 16;
/// A longer frame is shown in part.
const LONGEST_WHOLE: usize = 256;
/// It shows this many rows from its start, and those around the mark.
const FIRST_ROWS: usize = 8;
const MOST_MARKED_ROWS: usize = 8;

#[derive(Template)]
#[template(path = "dump.html")]
pub(super) struct Dump {
    lines: Vec<Line>,
}

#[derive(Default)]
struct Line {
    label: String,
    /// Each with its class.
    spans: Vec<(&'static str, String)>,
    note: String,
}

impl Dump {
    pub fn new(frame: &Exhibit, mark: Option<&Mark>) -> Self {
        let bytes = parse_hex(&frame.bytes).unwrap_or_default();
        let mark = mark.filter(|mark| mark.start < mark.end && mark.end <= bytes.len());
        let marked = mark.map_or(0..0, |mark| mark.start..mark.end);
        let right = mark.and_then(|mark| parse_hex(mark.expected_bytes.as_ref()?).ok());
        let right = right.filter(|right| right.len() == marked.len());
        let is_wrong = mark.is_some_and(|mark| mark.expected.is_some());
        let first = marked.start / ROW;
        let near = first.saturating_sub(1)..(marked.end / ROW + 2).min(first + MOST_MARKED_ROWS);
        let (mut lines, mut hidden) = (Vec::new(), 0);
        for (row, chunk) in bytes.chunks(ROW).enumerate() {
            if bytes.len() > LONGEST_WHOLE && row >= FIRST_ROWS && !near.contains(&row) {
                hidden += chunk.len();
                continue;
            }
            lines.extend(gap(std::mem::take(&mut hidden)));
            let range = row * ROW..row * ROW + chunk.len();
            let spans = spans(range.clone(), |at| {
                let layer = frame.layers.iter().filter(|layer| layer.start <= at).count();
                let class = match marked.contains(&at) {
                    true if is_wrong => "wrong",
                    true => "field",
                    false => ["even", "odd"][layer % 2],
                };
                (class, Some(bytes[at]))
            });
            let starting = frame.layers.iter().filter(|layer| range.contains(&layer.start));
            let note = starting.map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(" ");
            lines.push(Line { label: format!("{:04x}", range.start), spans, note });
            lines.extend(right.as_ref().and_then(|right| expected(range, &marked, right)));
        }
        lines.extend(gap(hidden));
        Self { lines }
    }
}

fn gap(bytes: usize) -> Option<Line> {
    let spans = vec![("gap", format!("… {} more", count(bytes as u64, "byte")))];
    (bytes > 0).then(|| Line { spans, ..Line::default() })
}

fn expected(row: Range<usize>, marked: &Range<usize>, right: &[u8]) -> Option<Line> {
    row.clone().find(|at| marked.contains(at))?;
    let spans = spans(row, |at| match marked.contains(&at) {
        true => ("right", Some(right[at - marked.start])),
        false => ("", None),
    });
    Some(Line { label: String::new(), spans, note: "expected".into() })
}

/// Neighbours of one class share a span, and a short row is filled up.
fn spans(
    row: Range<usize>,
    byte: impl Fn(usize) -> (&'static str, Option<u8>),
) -> Vec<(&'static str, String)> {
    let all =
        (row.start..row.start + ROW).map(|at| if at < row.end { byte(at) } else { ("", None) });
    let all: Vec<_> = all.collect();
    let text = |(_, byte): &(_, Option<u8>)| byte.map_or("  ".into(), |byte| format!("{byte:02x}"));
    let runs = all.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(text).collect::<Vec<_>>().join(" "))).collect()
}

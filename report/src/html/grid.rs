//! The head of a page of several runs: devices against cases, and against requirements.

use super::findings::card_anchor;
use super::{case_anchor, plot, run, run_anchor};
use crate::matrix::{Cell, Row};
use crate::requirements::{self, Requirement};
use crate::stored::Body;
use crate::{Latency, Matrix, Outcome};
use askama::Template;

#[derive(Template)]
#[template(path = "grid.html")]
pub(super) struct Grid<'a> {
    matrix: &'a Matrix,
    /// Each table has a heading for each of its groups of lines.
    documents: Vec<(&'static str, Vec<Line>)>,
    cases: Vec<(&'static str, Vec<Line>)>,
    /// The cases of a long suite that no device had trouble with.
    agreed: Vec<(&'static str, Vec<Line>)>,
    /// Of what `bench` measured.
    latency: Option<String>,
}

struct Line {
    group: &'static str,
    id: String,
    title: String,
    cells: Vec<Spot>,
}

struct Spot {
    outcome: Outcome,
    label: String,
    anchor: Option<String>,
    evidence: String,
}

impl<'a> Grid<'a> {
    pub fn new(matrix: &'a Matrix) -> Self {
        let is_long = matrix.rows.len() > MOST_UNFOLDED;
        let lines = matrix.rows.iter().map(|row| case_line(matrix, row));
        let (agreed, others): (Vec<Line>, Vec<Line>) = lines.partition(|line| {
            is_long
                && line.group == SUITE
                && line.cells.iter().all(|spot| spot.outcome <= Outcome::Pass)
        });
        let grouped = |lines| requirements::by_document(lines, |line: &Line| line.group);
        Self {
            matrix,
            documents: grouped(requirement_lines(matrix)),
            cases: grouped(others),
            agreed: grouped(agreed),
            latency: latency(matrix),
        }
    }

    /// The anchor of each run of a device, and what to call it.
    fn links(&self, device: &usize) -> Vec<(String, String)> {
        let each = self.matrix.runs_of(*device).map(|(index, run)| match run.body {
            Body::Verify(_) => (run_anchor(index), format!("verify {}", run.cases[0].id)),
            _ => (run_anchor(index), run.command().into()),
        });
        each.collect()
    }
}

const MOST_UNFOLDED: usize = 30;
const SUITE: &str = "Conformance suite";

fn case_line(matrix: &Matrix, row: &Row) -> Line {
    let anchor = |cell: Cell| match (matrix.case(cell), row.command) {
        (case, _) if !case.findings.is_empty() || !case.waived.is_empty() => {
            card_anchor(cell.entry, cell.case, 0)
        }
        (_, "verify") => run_anchor(cell.entry),
        _ => case_anchor(cell.entry, cell.case),
    };
    let spot = |&cell: &Option<Cell>| Spot {
        outcome: matrix.outcome(cell),
        label: matrix.label(cell),
        anchor: cell.map(anchor),
        evidence: cell.map(|cell| matrix.evidence(cell).join("\n")).unwrap_or_default(),
    };
    let title = row.cells.iter().flatten().next().map(|&cell| matrix.case(cell).title.clone());
    Line {
        group: match row.command {
            "test" => SUITE,
            "verify" => "Captures",
            _ => "Highest correct rate, with ≥ where the limit was not the device",
        },
        id: row.id.clone(),
        title: title.unwrap_or_default(),
        cells: row.cells.iter().map(spot).collect(),
    }
}

/// A device has the weightiest verdict that any of its runs gives a rule.
fn requirement_lines(matrix: &Matrix) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (index, entry) in matrix.entries.iter().enumerate() {
        for one in requirements::of(&entry.run) {
            let at = lines.iter().position(|line| line.id == one.id).unwrap_or_else(|| {
                lines.push(blank_line(&one, matrix.devices.len()));
                lines.len() - 1
            });
            let spot = &mut lines[at].cells[entry.device];
            if one.outcome > spot.outcome {
                *spot = Spot {
                    outcome: one.outcome,
                    label: one.outcome.to_string(),
                    anchor: Some(format!("{}-rules", run_anchor(index))),
                    evidence: one.evidence,
                };
            }
        }
    }
    lines
}

fn blank_line(one: &Requirement, devices: usize) -> Line {
    let outcome = Outcome::NotRun;
    let spot =
        |_| Spot { outcome, label: outcome.to_string(), anchor: None, evidence: String::new() };
    let basis = format!("{} {}", one.level, one.section());
    Line {
        group: one.document(),
        id: one.id.clone(),
        title: format!("{} ({})", one.summary(), basis.trim_end()),
        cells: (0..devices).map(spot).collect(),
    }
}

fn latency(matrix: &Matrix) -> Option<String> {
    let benches = matrix.entries.iter().filter(|entry| matches!(entry.run.body, Body::Bench(_)));
    let rows = benches.flat_map(|entry| {
        let device = &matrix.devices[entry.device];
        let each = run::latencies(&entry.run).into_iter();
        each.map(move |(operation, one)| (format!("{operation}, {device}"), one))
    });
    let mut rows: Vec<(String, Latency)> = rows.collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    (!rows.is_empty()).then(|| plot::ranges(&rows))
}

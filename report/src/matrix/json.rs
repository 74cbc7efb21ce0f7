//! The matrix as JSON, with the results that it was made of.

use super::{Cell, Matrix};
use crate::Outcome;
use crate::stored::SCHEMA;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
struct Whole<'a> {
    schema: u64,
    verdict: Outcome,
    devices: &'a [String],
    rows: Vec<Row<'a>>,
    results: Vec<Value>,
}

#[derive(Serialize)]
struct Row<'a> {
    command: &'a str,
    id: &'a str,
    cells: Vec<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    verdict: Outcome,
    dialect: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
}

impl Matrix {
    /// A single result is given as it is.
    pub fn json(&self) -> String {
        if let [only] = &self.entries[..] {
            return crate::json(&only.value);
        }
        let rows = self.rows.iter().map(|row| Row {
            command: row.command,
            id: &row.id,
            cells: row.cells.iter().map(|&cell| self.cell_verdict(cell)).collect(),
        });
        let results = self.entries.iter().map(|entry| {
            let mut result = entry.value.clone();
            result["device"] = self.devices[entry.device].as_str().into();
            result
        });
        crate::json(&Whole {
            schema: SCHEMA,
            verdict: self.verdict(),
            devices: &self.devices,
            rows: rows.collect(),
            results: results.collect(),
        })
    }

    fn cell_verdict(&self, cell: Option<Cell>) -> Verdict {
        Verdict {
            verdict: cell.map_or(Outcome::NotRun, |cell| self.case(cell).verdict),
            dialect: self.outcome(cell) == Outcome::Dialect,
            result: cell.map(|cell| cell.entry),
            rate: cell.and_then(|cell| self.measurement(cell)?.rate),
            evidence: cell.map(|cell| self.evidence(cell)).unwrap_or_default(),
        }
    }
}

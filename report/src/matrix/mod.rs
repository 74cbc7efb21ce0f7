//! Stored results, side by side: a column for each device and a row for each case.

mod json;
mod text;

use crate::Outcome;
use crate::stored::{self, Body, Case, Finding, Measurement, Run};
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;

/// The results of `verify`, `test` and `bench` on any number of devices.
pub struct Matrix {
    pub(crate) entries: Vec<Entry>,
    pub(crate) devices: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

pub(crate) struct Entry {
    file: String,
    value: Value,
    pub run: Run,
    /// An index into the devices.
    pub device: usize,
}

pub(crate) struct Row {
    pub command: &'static str,
    pub id: String,
    /// By device.
    pub cells: Vec<Option<Cell>>,
}

/// The indexes of an entry and of a case in it.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub entry: usize,
    pub case: usize,
}

impl Matrix {
    /// Takes each result with the name of its file, which stands for a device that has none.
    pub fn new(results: Vec<(String, Value)>) -> Result<Self, String> {
        let mut matrix = Self { entries: Vec::new(), devices: Vec::new(), rows: Vec::new() };
        for (file, value) in results {
            let run = Run::read(&value).map_err(|why| format!("{file} {why}"))?;
            let name = run.about.device.clone().unwrap_or_else(|| stem(&file));
            let device = matrix.devices.iter().position(|known| *known == name);
            let device = device.unwrap_or_else(|| {
                matrix.devices.push(name);
                matrix.devices.len() - 1
            });
            matrix.entries.push(Entry { file, value, run, device });
        }
        matrix.rows = matrix.lay_out()?;
        Ok(matrix)
    }

    /// The results in a file: its own, or those of a matrix. Each is checked.
    pub fn results_in(file: &str, mut value: Value) -> Result<Vec<(String, Value)>, String> {
        stored::check_schema(&value).map_err(|why| format!("{file} {why}"))?;
        let results = match value.get_mut("results").map(Value::take) {
            Some(Value::Array(all)) if !all.is_empty() => {
                (1..).zip(all).map(|(nth, one)| (format!("{file} (result {nth})"), one)).collect()
            }
            _ => vec![(file.to_owned(), value)],
        };
        for (name, result) in &results {
            Run::read(result).map_err(|why| format!("{name} {why}"))?;
        }
        Ok(results)
    }

    /// That of the weightiest result. A case that a device did not run does not count.
    pub fn verdict(&self) -> Outcome {
        let verdicts = self.entries.iter().map(|entry| entry.run.about.verdict);
        verdicts.max().unwrap_or(Outcome::Inconclusive)
    }

    fn lay_out(&self) -> Result<Vec<Row>, String> {
        let (mut rows, mut places) = (Vec::new(), HashMap::new());
        for (index, entry) in self.entries.iter().enumerate() {
            let command = entry.run.command();
            for (case, Case { id, .. }) in entry.run.cases.iter().enumerate() {
                let row = *places.entry((command, id)).or_insert_with(|| {
                    let cells = vec![None; self.devices.len()];
                    rows.push(Row { command, id: id.clone(), cells });
                    rows.len() - 1
                });
                let cell = Cell { entry: index, case };
                if let Some(earlier) = rows[row].cells[entry.device].replace(cell) {
                    return Err(self.clash(&self.entries[earlier.entry], entry, id));
                }
            }
        }
        rows.sort_by_key(|row| {
            ["test", "verify", "bench"].iter().position(|&one| one == row.command)
        });
        Ok(rows)
    }

    fn clash(&self, earlier: &Entry, later: &Entry, id: &str) -> String {
        let other_case = match later.run.body {
            Body::Verify(_) => ", or name each run with `verify --case NAME`",
            _ => "",
        };
        format!(
            "{} and {} both have a result of {} for `{id}` on the device `{}`; \
             leave one out, or give it a column of its own as NAME=FILE{other_case}",
            earlier.file,
            later.file,
            later.run.command(),
            self.devices[later.device]
        )
    }

    pub(crate) fn case(&self, cell: Cell) -> &Case {
        &self.entries[cell.entry].run.cases[cell.case]
    }

    pub(crate) fn outcome(&self, cell: Option<Cell>) -> Outcome {
        cell.map_or(Outcome::NotRun, |cell| self.case(cell).outcome())
    }

    /// The rate that `bench` found, or else the outcome.
    pub(crate) fn label(&self, cell: Option<Cell>) -> String {
        match cell.and_then(|cell| self.measurement(cell)) {
            Some(Measurement { rate: Some(rate), limit, .. }) => {
                let at_least = if limit.as_deref() == Some("device") { "" } else { "≥" };
                format!("{at_least}{}", crate::rate_text(*rate))
            }
            _ => self.outcome(cell).to_string(),
        }
    }

    fn measurement(&self, cell: Cell) -> Option<&Measurement> {
        match &self.entries[cell.entry].run.body {
            Body::Bench(benched) => benched.operations.get(cell.case),
            _ => None,
        }
    }

    /// Why a cell is what it is: a finding of each rule, the weightiest first, or else the reason.
    pub(crate) fn evidence(&self, cell: Cell) -> Vec<String> {
        let case = self.case(cell);
        let mut findings: Vec<&Finding> = case.findings.iter().collect();
        findings.sort_by_key(|finding| (finding.level, &finding.rule));
        findings.dedup_by_key(|finding| finding.rule.clone());
        let lines = findings.iter().map(|finding| format!("{}: {}", finding.rule, finding.message));
        let reason = case.reason.iter().flat_map(|reason| reason.lines()).take(1);
        lines.chain(reason.map(String::from)).collect()
    }

    pub(crate) fn tally(&self, device: usize) -> Vec<(Outcome, usize)> {
        crate::outcome::tally(self.rows.iter().map(|row| self.outcome(row.cells[device])))
    }

    pub(crate) fn runs_of(&self, device: usize) -> impl Iterator<Item = (usize, &Run)> {
        let own = self.entries.iter().enumerate().filter(move |(_, entry)| entry.device == device);
        own.map(|(index, entry)| (index, &entry.run))
    }

    pub(crate) fn profiles(&self, device: usize) -> Vec<&str> {
        let all = self.runs_of(device).filter_map(|(_, run)| run.about.profile.as_deref());
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

fn stem(file: &str) -> String {
    let name = Path::new(file).file_name().map_or(file.into(), |name| name.to_string_lossy());
    sinckit_wire::text::printable(name.strip_suffix(".json").unwrap_or(&name))
}

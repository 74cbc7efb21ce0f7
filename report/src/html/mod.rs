//! A page that needs nothing else: no network, no script, no other file.
//!
//! The templates escape all text. Only the plots go in as they are, and their writer escapes its own.

mod bench;
mod dump;
mod findings;
mod grid;
mod plot;
mod run;

use crate::{Matrix, Outcome};
use askama::Template;
use grid::Grid;
use run::RunView;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: String,
    grid: Option<Grid<'a>>,
    runs: Vec<RunView<'a>>,
    legend: &'static [Outcome],
}

impl Matrix {
    /// A single result is drawn alone; several get the matrix, and then each in full.
    pub fn html(&self) -> String {
        use Outcome::*;
        let is_alone = self.entries.len() == 1;
        let runs = self.entries.iter().enumerate().map(|(index, entry)| {
            let device = match is_alone {
                true => entry.run.about.device.as_deref(),
                false => Some(self.devices[entry.device].as_str()),
            };
            RunView::new(&entry.run, index, device, is_alone)
        });
        let runs: Vec<RunView<'_>> = runs.collect();
        let page = Page {
            title: match &runs[..] {
                [only] => format!("{}: {}", only.device(), only.kind),
                _ => "Interoperability results".into(),
            },
            grid: (!is_alone).then(|| Grid::new(self)),
            runs,
            legend: &[
                Pass,
                Fail,
                Dialect,
                Error,
                Inconclusive,
                Waived,
                Unsupported,
                Unchecked,
                NotRun,
            ],
        };
        page.render().expect("writing to a string cannot fail") + "\n"
    }
}

/// Anchors are made of numbers alone, so no name can break a link.
fn run_anchor(run: usize) -> String {
    format!("r{run}")
}

fn case_anchor(run: usize, case: usize) -> String {
    format!("r{run}-c{case}")
}

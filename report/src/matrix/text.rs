//! The matrix for a terminal.

use super::Matrix;
use crate::Outcome;
use crate::text::table;
use sinckit_wire::text::{count, printable};

/// A device with a longer name heads its column by its number.
const LONGEST_HEADING: usize = 20;
/// So many cells of a device have their evidence printed.
const MOST_TROUBLES: usize = 5;

impl Matrix {
    /// The cells, what is behind those that need a look, and each device's counts.
    pub fn text(&self) -> String {
        let headings: Vec<String> = (0..self.devices.len()).map(|at| self.heading(at)).collect();
        let titles: Vec<&str> =
            ["Command", "Case"].into_iter().chain(headings.iter().map(AsRef::as_ref)).collect();
        let rows = self.rows.iter().map(|row| {
            let cells = row.cells.iter().map(|&cell| match self.outcome(cell) {
                Outcome::Fail => "FAIL".into(),
                _ => self.label(cell),
            });
            [row.command.into(), printable(&row.id)].into_iter().chain(cells).collect()
        });
        let verdict = format!(
            "{}: {} on {}\n",
            self.verdict().name().to_uppercase(),
            count(self.rows.len() as u64, "case"),
            count(self.devices.len() as u64, "device")
        );
        let sections = [
            table(&titles, titles.len(), rows.collect()),
            (0..self.devices.len()).map(|device| self.troubles(device)).collect(),
            (0..self.devices.len()).map(|device| self.counts(device)).collect::<String>()
                + &verdict,
        ];
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn heading(&self, device: usize) -> String {
        let name = Some(printable(&self.devices[device]));
        let name = name.filter(|name| name.chars().count() <= LONGEST_HEADING);
        name.unwrap_or_else(|| format!("[{}]", device + 1))
    }

    fn troubles(&self, device: usize) -> String {
        let cells = self.rows.iter().filter_map(|row| row.cells[device]);
        let mut troubled: Vec<_> = cells.map(|cell| (self.case(cell).outcome(), cell)).collect();
        troubled.retain(|&(outcome, _)| outcome >= Outcome::Inconclusive);
        troubled.sort_by_key(|&(outcome, _)| std::cmp::Reverse(outcome));
        let (heading, mut text) = (self.heading(device), String::new());
        for &(outcome, cell) in troubled.iter().take(MOST_TROUBLES) {
            text += &format!("{outcome}: {} on {heading}\n", printable(&self.case(cell).id));
            text.extend(self.evidence(cell).iter().map(|line| format!("  {}\n", printable(line))));
        }
        if let more @ 1.. = troubled.len().saturating_sub(MOST_TROUBLES) {
            text += &format!("and {more} more on {heading}; --html shows them all\n");
        }
        text
    }

    fn counts(&self, device: usize) -> String {
        let (heading, name) = (self.heading(device), printable(&self.devices[device]));
        let name = if heading == name { name } else { format!("{heading} {name}") };
        let profiles = self.profiles(device).into_iter();
        let profiles: String =
            profiles.map(|one| format!(", profile {}", printable(one))).collect();
        let counts =
            self.tally(device).into_iter().map(|(outcome, cases)| format!("{cases} {outcome}"));
        format!("{name}{profiles}: {}\n", counts.collect::<Vec<_>>().join(", "))
    }
}

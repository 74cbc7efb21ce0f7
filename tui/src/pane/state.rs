//! What the user did to a pane. It outlives the snapshots.

use super::Pane;
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct PaneState {
    /// The row that the user moved to, and where it was, in case it goes away.
    held: Option<(String, usize)>,
    /// The column, and whether it descends.
    pub(super) sort: Option<(usize, bool)>,
    pub filter: String,
    /// The first row on the screen, and how many fit.
    pub(super) offset: usize,
    pub page: usize,
}

#[derive(Debug, Default)]
pub struct States(HashMap<&'static str, PaneState>);

impl States {
    pub fn of(&mut self, id: &'static str) -> &mut PaneState {
        self.0.entry(id).or_default()
    }

    /// Filters and sorts it, and finds its cursor.
    pub fn arrange(&mut self, mut pane: Pane) -> Pane {
        let state = self.of(pane.id);
        let filter = state.filter.to_lowercase();
        if !filter.trim().is_empty() {
            pane.rows.retain(|row| {
                let cells: Vec<String> = row.cells.iter().map(|it| it.line.to_string()).collect();
                let text = format!("{} {}", row.name, cells.join(" ")).to_lowercase();
                filter.split_whitespace().all(|word| text.contains(word))
            });
        }
        if let Some((column, descends)) = state.sort.filter(|sort| sort.0 < pane.columns.len()) {
            pane.rows.sort_by(|a, b| {
                let order = a.cells[column].compare(&b.cells[column]);
                if descends { order.reverse() } else { order }
            });
        }
        let last = pane.rows.len().saturating_sub(1);
        pane.cursor = match &state.held {
            Some((name, place)) => {
                pane.rows.iter().position(|row| row.name == *name).unwrap_or(last.min(*place))
            }
            None if state.sort.is_some() => 0,
            None if pane.follows => last,
            None => pane.rows.iter().position(|row| row.is_troubled).unwrap_or(0),
        };
        pane
    }
}

impl PaneState {
    pub fn move_by(&mut self, pane: &Pane, rows: isize) {
        let place = pane.cursor.saturating_add_signed(rows).min(pane.rows.len().saturating_sub(1));
        self.held = pane.rows.get(place).map(|row| (row.name.clone(), place));
    }

    pub fn move_to_end(&mut self, pane: &Pane) {
        self.move_by(pane, isize::MAX);
        if pane.follows && self.sort.is_none() {
            self.held = None;
        }
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// After the last column comes the pane's own order. Figures begin with the highest.
    pub fn sort_by_next(&mut self, pane: &Pane) {
        let next = self.sort.map_or(0, |(column, _)| column + 1);
        let column = (next..pane.columns.len()).find(|&at| !pane.columns[at].title.is_empty());
        let has_figures = |at: usize| pane.rows.iter().all(|row| row.cells[at].value.is_some());
        (self.sort, self.held) = (column.map(|at| (at, at > 0 && has_figures(at))), None);
    }

    pub fn reverse(&mut self) {
        let (column, descends) = self.sort.unwrap_or_default();
        (self.sort, self.held) = (Some((column, !descends)), None);
    }
}

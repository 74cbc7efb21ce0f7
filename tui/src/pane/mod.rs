//! Every list on every screen is a pane, so all of them sort, filter and lead to packets alike.

mod cell;
mod draw;
mod state;

pub use cell::Cell;
pub use state::{PaneState, States};

use sinckit_monitor::{Selector, Table};

#[derive(Clone, Debug)]
pub struct Column {
    title: String,
    /// Where room is short, those with a higher rank go first.
    rank: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Unique in its pane, and the name of what it stands for.
    pub name: String,
    pub cells: Vec<Cell>,
    pub selector: Option<Selector>,
    /// What does not fit a row.
    pub detail: String,
    /// The cursor rests on the first row in trouble until the user moves it.
    pub is_troubled: bool,
    /// Its place in the list that the pane was made from.
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Pane {
    pub id: &'static str,
    pub title: String,
    pub rows: Vec<Row>,
    pub cursor: usize,
    /// With the rows that the snapshot or the filter left out.
    total: u64,
    columns: Vec<Column>,
    why_empty: String,
    /// The cursor rests on the last row.
    follows: bool,
    /// Until the user moves the cursor, its row is the first on the screen.
    leads: bool,
}

impl Row {
    pub fn new(name: impl Into<String>, selector: &Selector, cells: Vec<Cell>) -> Self {
        Self { name: name.into(), cells, selector: Some(selector.clone()), ..Self::default() }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn troubled(self, is_troubled: bool) -> Self {
        Self { is_troubled, ..self }
    }
}

impl Pane {
    /// Each column is a title and a rank; those of rank 0 always show.
    pub fn new(id: &'static str, columns: &[(&str, u8)], rows: impl Iterator<Item = Row>) -> Self {
        let rows: Vec<Row> = rows.enumerate().map(|(index, row)| Row { index, ..row }).collect();
        let columns =
            columns.iter().map(|&(title, rank)| Column { title: title.into(), rank }).collect();
        Self { id, title: id.into(), total: rows.len() as u64, rows, columns, ..Self::default() }
    }

    pub fn of<T>(
        id: &'static str,
        table: &Table<T>,
        columns: &[(&str, u8)],
        row: impl FnMut(&T) -> Row,
    ) -> Self {
        Self { total: table.total, ..Self::new(id, columns, table.rows.iter().map(row)) }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn or_else(self, why_empty: impl Into<String>) -> Self {
        Self { why_empty: why_empty.into(), ..self }
    }

    pub fn following(self) -> Self {
        Self { follows: true, ..self }
    }

    pub fn leading(self) -> Self {
        Self { leads: true, ..self }
    }

    pub fn current(&self) -> Option<&Row> {
        self.rows.get(self.cursor)
    }

    /// The item of `list` that the cursor's row was made from.
    pub fn chosen<'a, T>(&self, list: &'a [T]) -> Option<&'a T> {
        list.get(self.current()?.index)
    }

    /// With its border and its headings.
    pub fn height(&self) -> u16 {
        self.rows.len().clamp(1, 1000) as u16 + 3
    }
}

//! Chosen fields of a frame, between tabs or as CSV.

use super::catalog::Kind;
use super::filter::Values;
use super::put::Put;
use super::view::View;

#[inline]
pub fn put_tabbed(view: &View<'_>, columns: &[usize], out: &mut Vec<u8>) {
    for &column in columns {
        put_cell(view, column, out);
        out.push(b'\t');
    }
    out.pop();
    out.push(b'\n');
}

pub fn put_csv(view: &View<'_>, columns: &[usize], out: &mut Vec<u8>) {
    for &column in columns {
        let start = out.len();
        put_cell(view, column, out);
        let is_text = view.catalog[column].kind == Kind::Text;
        // A spreadsheet would run it as a formula.
        if is_text && matches!(out[start..], [b'=' | b'+' | b'-' | b'@', _, ..]) {
            out.insert(start, b'\'');
        }
        // A line with nothing on it would be no row.
        let is_blank_line = columns.len() == 1 && out.len() == start;
        if is_blank_line || out[start..].iter().any(|byte| b",\"".contains(byte)) {
            quote(start, out);
        }
        out.push(b',');
    }
    out.pop();
    out.push(b'\n');
}

#[inline(always)]
fn put_cell(view: &View<'_>, column: usize, out: &mut Vec<u8>) {
    let (kind, mut is_first) = (view.catalog[column].kind, true);
    view.each(column, |value| {
        if !std::mem::take(&mut is_first) {
            out.push(b',');
        }
        value.put(kind, out);
    });
}

fn quote(start: usize, out: &mut Vec<u8>) {
    for at in (start..out.len()).rev() {
        if out[at] == b'"' {
            out.insert(at, b'"');
        }
    }
    out.insert(start, b'"');
    out.text("\"");
}

//! Data Offsets, from one convention to another.

use crate::notice::Notice;
use sinckit_wire::Offset;
use sinckit_wire::sinc::HEADER_LEN;

#[derive(Clone, Debug)]
pub(crate) struct Offsets {
    from: Offset,
    to: Offset,
    /// For each field that points nowhere, another. It is one to one, so that it can be undone.
    /// Empty if the conventions are the same.
    astray: Vec<u16>,
}

impl Offsets {
    pub fn new(from: Offset, to: Offset) -> Self {
        let mut astray: Vec<u16> = Vec::new();
        if from != to {
            astray.extend((0..=u16::MAX).map(|field| exact(from, to, field).unwrap_or(field)));
            for (field, other) in unpaired(from, to).into_iter().zip(unpaired(to, from)) {
                astray[usize::from(field)] = other;
            }
        }
        Self { from, to, astray }
    }

    /// The bytes that a gap must grow by, for the new convention to express it.
    pub fn padding(&self, data_start: usize) -> usize {
        let field = self.to.field_for_gap(data_start - HEADER_LEN);
        field.map_or(0, |field| self.to.data_start(field) - data_start)
    }

    /// For a message of `len` bytes whose gap has grown by `padding`.
    pub fn get(&self, field: u16, len: usize, padding: usize) -> (u16, Option<Notice>) {
        let Some(&astray) = self.astray.get(usize::from(field)) else { return (field, None) };
        let start = self.from.data_start(field);
        if (HEADER_LEN..=len).contains(&start) {
            let new = self.to.field_for_gap(start + padding - HEADER_LEN).unwrap_or(u16::MAX);
            return (new, (self.to.data_start(new) != start + padding).then_some(Notice::Gap));
        }
        let is_astray = |new| !(HEADER_LEN..=len + padding).contains(&self.to.data_start(new));
        match (is_astray(astray), is_astray(u16::MAX)) {
            (true, _) => (astray, None),
            (false, true) => (u16::MAX, Some(Notice::StrayOffset)),
            (false, false) => (u16::MAX, Some(Notice::Mended)),
        }
    }
}

/// The field that points at the same byte behind the header.
fn exact(from: Offset, to: Offset, field: u16) -> Option<u16> {
    let start = from.data_start(field);
    to.field_for_gap(start.checked_sub(HEADER_LEN)?).filter(|&new| to.data_start(new) == start)
}

/// The fields with no equal in the other convention, whose number is in use there. Those that are
/// the likeliest to point outside any message come first.
fn unpaired(from: Offset, to: Offset) -> Vec<u16> {
    let is_unpaired = |&it: &u16| exact(from, to, it).is_none() && exact(to, from, it).is_some();
    let mut fields: Vec<u16> = (0..=u16::MAX).rev().filter(is_unpaired).collect();
    fields.sort_by_key(|&field| from.data_start(field) >= HEADER_LEN);
    fields
}

//! Data Offsets, from one convention to another.

use crate::notice::Notice;
use sinckit_wire::Offset;
use sinckit_wire::sinc::HEADER_LEN;
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub(crate) struct Offsets {
    from: Offset,
    to: Offset,
    /// See [`Self::astray`].
    astray: OnceLock<Vec<u16>>,
}

impl Offsets {
    pub fn new(from: Offset, to: Offset) -> Self {
        Self { from, to, astray: OnceLock::new() }
    }

    /// For a field that points nowhere, another. It is one to one, so that it can be undone.
    fn astray(&self, field: u16) -> u16 {
        let Self { from, to, .. } = *self;
        let table = self.astray.get_or_init(|| {
            let mut table: Vec<u16> =
                (0..=u16::MAX).map(|field| exact(from, to, field).unwrap_or(field)).collect();
            for (field, other) in unpaired(from, to).into_iter().zip(unpaired(to, from)) {
                table[usize::from(field)] = other;
            }
            table
        });
        table[usize::from(field)]
    }

    /// The bytes that a gap must grow by, for the new convention to express it.
    pub fn padding(&self, data_start: usize) -> usize {
        let field = self.to.field_for_gap(data_start - HEADER_LEN);
        field.map_or(0, |field| self.to.data_start(field) - data_start)
    }

    /// For a message of `len` bytes whose gap has grown by `padding`.
    pub fn get(&self, field: u16, len: usize, padding: usize) -> (u16, Option<Notice>) {
        if self.from == self.to {
            return (field, None);
        }
        let start = self.from.data_start(field);
        if (HEADER_LEN..=len).contains(&start) {
            let new = self.to.field_for_gap(start + padding - HEADER_LEN).unwrap_or(u16::MAX);
            return (new, (self.to.data_start(new) != start + padding).then_some(Notice::Gap));
        }
        let astray = self.astray(field);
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

/// The fields with no equal in the other convention, but for those that point behind the header
/// and have none either way, which stay. The likeliest to point outside any message come first.
fn unpaired(from: Offset, to: Offset) -> Vec<u16> {
    let stays = |field| {
        exact(to, from, field).is_none()
            && [from, to].iter().all(|offset| offset.data_start(field) >= HEADER_LEN)
    };
    let is_unpaired = |&field: &u16| exact(from, to, field).is_none() && !stays(field);
    let mut fields: Vec<u16> = (0..=u16::MAX).rev().filter(is_unpaired).collect();
    fields.sort_by_key(|&field| from.data_start(field) >= HEADER_LEN);
    fields
}

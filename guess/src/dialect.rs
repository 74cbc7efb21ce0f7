//! The hypotheses: every offset convention, arithmetic and operation that is tried.

use crate::Known;
use sinckit_ops::{Arithmetic, ByteOrder, Operation, Overflow, Rounding, Subnormals};
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{Offset, OffsetOrigin, Operations};
use std::num::NonZeroU16;
use std::sync::LazyLock;

/// The likelier ones first.
const UNITS: [u16; 18] = [1, 4, 8, 2, 16, 32, 64, 3, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15];

pub(crate) fn offsets(known: &Known) -> Vec<Offset> {
    let given = known.profile.sinc.offset;
    let units = match known.has("sinc.offset.unit") {
        true => vec![given.unit],
        false => UNITS.into_iter().filter_map(NonZeroU16::new).collect(),
    };
    let origins = [OffsetOrigin::End, OffsetOrigin::Start];
    let all = units.into_iter().flat_map(|unit| origins.map(|from| Offset { from, unit }));
    all.filter(|offset| !known.has("sinc.offset.from") || offset.from == given.from).collect()
}

/// The bytes between the header and the data, if a body of `len` bytes has room for them.
pub(crate) fn gap(offset: Offset, field: u16, len: usize) -> Option<usize> {
    offset.data_start(field).checked_sub(HEADER_LEN).filter(|&gap| gap <= len)
}

/// Each one once, as the default table has them.
pub(crate) fn operations() -> &'static [Operation] {
    static ALL: LazyLock<Vec<Operation>> =
        LazyLock::new(|| Operations::default().iter().map(|(_, operation)| operation).collect());
    &ALL
}

/// A set of arithmetics, with a bit for the index of each.
pub(crate) type Arithmetics = u16;

pub(crate) const ARITHMETICS: usize = 16;
/// The bits of an arithmetic's index. Without any, it is the default.
pub(crate) const TRUNCATE: usize = 1;
pub(crate) const FLUSH: usize = 2;
pub(crate) const SATURATE: usize = 4;
pub(crate) const LITTLE: usize = 8;

pub(crate) fn members(set: Arithmetics) -> impl Iterator<Item = usize> {
    (0..ARITHMETICS).filter(move |index| set >> index & 1 == 1)
}

pub(crate) fn arithmetic(index: usize) -> Arithmetic {
    let has = |bit: usize| index & bit != 0;
    Arithmetic {
        byte_order: if has(LITTLE) { ByteOrder::Little } else { ByteOrder::Big },
        overflow: if has(SATURATE) { Overflow::Saturate } else { Overflow::Wrap },
        rounding: if has(TRUNCATE) { Rounding::Truncate } else { Rounding::Nearest },
        subnormals: if has(FLUSH) { Subnormals::Flush } else { Subnormals::Keep },
    }
}

/// The key of each bit.
pub(crate) const CHOICES: [(usize, &str); 4] = [
    (LITTLE, "sinc.byte_order"),
    (SATURATE, "sinc.overflow"),
    (TRUNCATE, "sinc.rounding"),
    (FLUSH, "sinc.subnormals"),
];

/// The indices of those that agree with what is known.
pub(crate) fn arithmetics(known: &Known) -> Vec<usize> {
    let ours = known.profile.sinc.arithmetic();
    let ours = (0..ARITHMETICS).find(|&index| arithmetic(index) == ours).unwrap_or(0);
    let settled: usize = CHOICES.iter().filter_map(|&(bit, key)| known.given(key, bit)).sum();
    (0..ARITHMETICS).filter(|index| (index ^ ours) & settled == 0).collect()
}

/// The bits of an arithmetic that can change a result of the operation.
pub(crate) fn bearing(operation: Operation) -> usize {
    let is_sum = operation.operator() == sinckit_ops::Operator::Sum;
    match operation.element().map(|element| element.float().is_some()) {
        None => 0,
        Some(true) if is_sum => LITTLE | TRUNCATE | FLUSH,
        Some(true) => LITTLE | FLUSH,
        Some(false) if is_sum => LITTLE | SATURATE,
        Some(false) => LITTLE,
    }
}

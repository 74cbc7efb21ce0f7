//! The batch operators, under a profile's choices.

use crate::{ByteOrder, ElementType, FloatFormat, Operation, Operator};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an integer sum does past the type's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overflow {
    #[default]
    Wrap,
    /// Clamps after each addition.
    Saturate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rounding {
    /// Ties go to even.
    #[default]
    Nearest,
    /// Towards zero, so an overflow gives the largest finite value.
    Truncate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subnormals {
    #[default]
    Keep,
    /// A sum takes and gives zero in their place.
    Flush,
}

/// The choices that the draft leaves to a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic {
    pub byte_order: ByteOrder,
    pub overflow: Overflow,
    pub rounding: Rounding,
    pub subnormals: Subnormals,
}

impl Arithmetic {
    /// Folds `data` into `total`, element by element, as far as the shorter one goes.
    /// An operator other than `sum`, `min` and `max` folds by XOR. The erasure codes need
    /// [`crate::erasure`] instead.
    pub fn accumulate(self, operation: Operation, total: &mut [u8], data: &[u8]) {
        let Some(element) = operation.element() else {
            total.iter_mut().zip(data).for_each(|(total, byte)| *total ^= byte);
            return;
        };
        let order = self.byte_order;
        let size = element.size();
        let wraps = element.float().is_none() && self.overflow == Overflow::Wrap;
        match (operation.operator(), order, size) {
            (Operator::Sum, ByteOrder::Big, 4) if wraps => {
                return add_words(
                    total,
                    data,
                    u32::from_be_bytes,
                    u32::wrapping_add,
                    u32::to_be_bytes,
                );
            }
            (Operator::Sum, ByteOrder::Big, 8) if wraps => {
                return add_words(
                    total,
                    data,
                    u64::from_be_bytes,
                    u64::wrapping_add,
                    u64::to_be_bytes,
                );
            }
            _ => {}
        }
        for (total, next) in total.chunks_exact_mut(size).zip(data.chunks_exact(size)) {
            let (a, b) = (order.read(total), order.read(next));
            order.write(total, self.combine(operation.operator(), element, a, b));
        }
    }

    /// One step of [`Self::accumulate`], on two elements.
    #[inline]
    pub fn combine(self, operator: Operator, element: ElementType, a: u64, b: u64) -> u64 {
        match (operator, element.float()) {
            (Operator::Sum, Some(float)) => self.add_floats(float, a, b),
            (Operator::Sum, None) => self.add_integers(element, a, b),
            (Operator::Min | Operator::Max, Some(float)) => {
                let (x, y) = (float.value(a), float.value(b));
                let take_b = if operator == Operator::Min { y < x } else { y > x };
                if take_b || y.is_nan() { b } else { a }
            }
            (Operator::Min, None) => element.wrap(element.integer(a).min(element.integer(b))),
            (Operator::Max, None) => element.wrap(element.integer(a).max(element.integer(b))),
            _ => a ^ b,
        }
    }

    #[inline]
    fn add_integers(self, element: ElementType, a: u64, b: u64) -> u64 {
        match self.overflow {
            Overflow::Wrap => a.wrapping_add(b) & element.mask(),
            Overflow::Saturate => {
                let (least, greatest) = element.bounds();
                element.wrap((element.integer(a) + element.integer(b)).clamp(least, greatest))
            }
        }
    }

    fn add_floats(self, float: FloatFormat, a: u64, b: u64) -> u64 {
        match self.subnormals {
            Subnormals::Keep => float.add(a, b, self.rounding),
            Subnormals::Flush => {
                float.flush(float.add(float.flush(a), float.flush(b), self.rounding))
            }
        }
    }
}

/// The commonest sums, in a form that the compiler can vectorise.
#[inline]
fn add_words<const N: usize, T>(
    total: &mut [u8],
    data: &[u8],
    read: fn([u8; N]) -> T,
    add: fn(T, T) -> T,
    write: fn(T) -> [u8; N],
) {
    for (total, &next) in total.as_chunks_mut().0.iter_mut().zip(data.as_chunks().0) {
        *total = write(add(read(*total), read(next)));
    }
}

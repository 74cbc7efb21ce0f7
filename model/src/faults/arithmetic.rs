//! Faults in computing a batch's result.

use super::WRONG_VALUE;
use crate::Fault;
use crate::design::{Design, every};
use crate::switch::{Batch, Step};
use sinckit_ops::{ElementType, FloatFormat, Operator, Overflow, Rounding, Subnormals};

/// A judge may see in the value that a source is missing, or in it twice.
const WRONG_TERMS: &[&str] = &["batch.value", "batch.once", "batch.complete"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "last-element",
        summary: "the last element of a vector of two or more is not reduced",
        rules: WRONG_VALUE,
        install: |design| {
            leave_unreduced(design, |batch, len| match batch.operation.element_size() {
                size if len > size => len - size,
                _ => len,
            });
        },
    },
    Fault {
        name: "first-64-elements",
        summary: "elements past the 64th are not reduced",
        rules: WRONG_VALUE,
        install: |design| leave_unreduced(design, |batch, _| 64 * batch.operation.element_size()),
    },
    Fault {
        name: "xor-tail",
        summary: "xor leaves out the bytes past the last multiple of four",
        rules: WRONG_VALUE,
        install: |design| {
            leave_unreduced(design, |batch, len| match batch.operation.operator() {
                Operator::Xor => len - len % 4,
                _ => len,
            });
        },
    },
    Fault {
        name: "carry-16",
        summary: "a 32-bit integer sum loses the carry out of its low 16 bits",
        rules: WRONG_VALUE,
        install: |design| add_in_halves(design, 4),
    },
    Fault {
        name: "carry-32",
        summary: "a 64-bit integer sum loses the carry out of its low 32 bits",
        rules: WRONG_VALUE,
        install: |design| add_in_halves(design, 8),
    },
    Fault {
        name: "wrong-overflow",
        summary: "an integer sum that overflows saturates where the profile says wrap, and the \
                  other way round",
        rules: WRONG_VALUE,
        install: |design| {
            design.profile.sinc.overflow = match design.profile.sinc.overflow {
                Overflow::Wrap => Overflow::Saturate,
                Overflow::Saturate => Overflow::Wrap,
            };
        },
    },
    Fault {
        name: "byte-swapped",
        summary: "sums are done in the other byte order, which shows once a byte carries",
        rules: WRONG_VALUE,
        install: |design| {
            design.on_step(|step, value| {
                let swap = |bits: u64| bits.swap_bytes() >> (64 - 8 * step.element.size());
                if step.operator == Operator::Sum {
                    *value = swap(step.of(swap(step.a), swap(step.b)));
                }
            });
        },
    },
    Fault {
        name: "unsigned-compare",
        summary: "min and max on i32 and i64 rank negative values above positive ones",
        rules: WRONG_VALUE,
        install: |design| {
            compare_as(design, |element| element.float().is_none().then_some(ElementType::U64));
        },
    },
    Fault {
        name: "float-compare-bits",
        summary: "min and max compare floats as signed integers, so two negative ones rank wrongly",
        rules: WRONG_VALUE,
        install: |design| compare_as(design, |element| element.float().map(|_| ElementType::I64)),
    },
    Fault {
        name: "max-from-zero",
        summary: "max starts from a cleared slot, so values that are all negative give 0",
        rules: WRONG_VALUE,
        install: |design| {
            design.on_step(|step, value| {
                if step.operator == Operator::Max {
                    *value = step.of(*value, 0);
                }
            });
        },
    },
    Fault {
        name: "short-mantissa",
        summary: "an f32 sum keeps only 15 of its 23 fraction bits",
        rules: WRONG_VALUE,
        install: |design| {
            on_float_sum(design, |_, float, sum| match float {
                FloatFormat::F32 => sum & !0xFF,
                _ => sum,
            });
        },
    },
    Fault {
        name: "floats-truncated",
        summary: "float sums round towards zero where the profile says nearest, as in 1 + 0.9 ulp",
        rules: WRONG_VALUE,
        install: |design| design.profile.sinc.rounding = Rounding::Truncate,
    },
    Fault {
        name: "subnormals-flushed",
        summary: "float sums take subnormals for zero where the profile says keep",
        rules: WRONG_VALUE,
        install: |design| design.profile.sinc.subnormals = Subnormals::Flush,
    },
    Fault {
        name: "nan-as-zero",
        summary: "a float sum takes a NaN for zero",
        rules: WRONG_VALUE,
        install: |design| {
            on_float_sum(design, |step, float, sum| match [step.a, step.b].map(is_nan(float)) {
                [false, false] => sum,
                [true, false] => step.b,
                [false, true] => step.a,
                [true, true] => 0,
            });
        },
    },
    Fault {
        name: "infinity-clamped",
        summary: "a float sum with an infinite term gives the largest finite value",
        rules: WRONG_VALUE,
        install: |design| {
            on_float_sum(design, |_, float, sum| sum - u64::from(float.value(sum).is_infinite()));
        },
    },
    Fault {
        name: "stale-slot",
        summary: "every 8th batch starts from the result of the one before, not from a clear slot",
        rules: WRONG_TERMS,
        install: |design| {
            let arithmetic = design.profile.sinc.arithmetic();
            let (mut is_due, mut slot) = (every(8), Vec::new());
            design.on_total(move |batch, total| {
                if is_due() {
                    arithmetic.accumulate(batch.operation, total, &slot);
                }
                total.clone_into(&mut slot);
            });
        },
    },
    Fault {
        name: "bit-flip",
        summary: "every 50th batch result has a flipped bit in its first byte",
        rules: WRONG_VALUE,
        install: |design| {
            let mut is_due = every(50);
            design.on_total(move |_, total| total[0] ^= u8::from(is_due()) << 4);
        },
    },
];

fn is_nan(float: FloatFormat) -> impl Fn(u64) -> bool {
    move |bits| float.value(bits).is_nan()
}

/// From the byte that `from` gives for a length, the result is the last contribution's own data.
pub(super) fn leave_unreduced(design: &mut Design, from: fn(&Batch, usize) -> usize) {
    design.on_total(move |batch, total| {
        let (start, own) = (from(batch, total.len()), batch.contribution(batch.len() - 1).values());
        total.iter_mut().zip(own).skip(start).for_each(|(byte, own)| *byte = *own);
    });
}

/// Integer sums of elements of `size` bytes.
fn add_in_halves(design: &mut Design, size: usize) {
    design.on_step(move |step, value| {
        let is_integer_sum = step.operator == Operator::Sum && step.element.float().is_none();
        if is_integer_sum && step.element.size() == size {
            let low = step.element.mask() >> (4 * size);
            let carry = ((step.a & low) + (step.b & low)) & !low;
            *value = value.wrapping_sub(carry) & step.element.mask();
        }
    });
}

/// Compares the elements for which `as_type` names a 64-bit integer type as that type.
fn compare_as(design: &mut Design, as_type: fn(ElementType) -> Option<ElementType>) {
    design.on_step(move |step, value| {
        if let (Operator::Min | Operator::Max, Some(wide)) = (step.operator, as_type(step.element))
        {
            let shift = 64 - 8 * step.element.size();
            let (a, b) = (step.a << shift, step.b << shift);
            *value = step.arithmetic.combine(step.operator, wide, a, b) >> shift;
        }
    });
}

fn on_float_sum(design: &mut Design, change: fn(&Step, FloatFormat, u64) -> u64) {
    design.on_step(move |step, value| {
        if let (Operator::Sum, Some(float)) = (step.operator, step.element.float()) {
            *value = change(step, float, *value);
        }
    });
}

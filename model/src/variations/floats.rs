//! Other ways to compute with floats.

use crate::design::Design;
use sinckit_ops::{FloatFormat, Operator, Rounding, Subnormals};

pub(super) fn widen(design: &mut Design) {
    let arithmetic = design.profile.sinc.arithmetic();
    let order = arithmetic.byte_order;
    design.on_total(move |batch, total| {
        let float = batch.operation.element().and_then(|element| element.float());
        let (Operator::Sum, Some(float)) = (batch.operation.operator(), float) else { return };
        if float == FloatFormat::F64 {
            return;
        }
        let size = batch.operation.element_size();
        for (index, slot) in total.chunks_exact_mut(size).enumerate() {
            let cells =
                batch.by_source().filter_map(|held| held.data().chunks_exact(size).nth(index));
            let sum: f64 = cells.map(|cell| float.value(order.read(cell))).sum();
            // An overflow is legal only where some narrow order has one, so that is left to them.
            if sum.abs() <= float.largest() {
                let mut bits = float.nearest(sum);
                if arithmetic.rounding == Rounding::Truncate {
                    bits -= u64::from(float.value(bits).abs() > sum.abs());
                }
                if arithmetic.subnormals == Subnormals::Flush {
                    bits = float.flush(bits);
                }
                order.write(slot, bits);
            }
        }
    });
}

pub(super) fn skip_nan(design: &mut Design) {
    design.on_step(|step, value| {
        if let (Operator::Min | Operator::Max, Some(float)) = (step.operator, step.element.float())
            && float.value(*value).is_nan()
        {
            *value = if float.value(step.a).is_nan() { step.b } else { step.a };
        }
    });
}

//! Folds the contributions of a batch into one.

use super::coding::Coder;
use super::{Batch, Request};
use crate::design::Design;
use sinckit_ops::erasure::{PARAMETERS_LEN, Parameters};
use sinckit_ops::{Arithmetic, ElementType, Operator};

#[derive(Clone, Copy, Default)]
pub(crate) struct Grouping {
    /// Otherwise by ascending Source ID.
    pub by_arrival: bool,
    /// In a balanced tree; otherwise from left to right.
    pub pairwise: bool,
}

/// Two elements that are about to be combined.
pub(crate) struct Step {
    pub arithmetic: Arithmetic,
    pub operator: Operator,
    pub element: ElementType,
    pub a: u64,
    pub b: u64,
}

impl Step {
    /// What the step would give for other elements.
    pub fn of(&self, a: u64, b: u64) -> u64 {
        self.arithmetic.combine(self.operator, self.element, a, b)
    }
}

/// The data of a batch's results, which are of one length. Only `rs-encode` has several.
#[derive(Default)]
pub(super) struct Results {
    /// End to end.
    bytes: Vec<u8>,
    each: usize,
}

impl Results {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.each.max(1))
    }

    pub fn replace(&mut self, only: &[u8]) {
        only.clone_into(&mut self.bytes);
        self.each = only.len();
    }

    /// Adds the result of an erasure code, and gives its chunk, which is all zeros.
    pub fn add_chunk(&mut self, parameters: Parameters, len: usize) -> &mut [u8] {
        self.each = PARAMETERS_LEN + len;
        self.bytes.extend(parameters.to_bytes());
        let start = self.bytes.len();
        self.bytes.resize(start + len, 0);
        &mut self.bytes[start..]
    }
}

#[derive(Default)]
pub(super) struct Reducer {
    coder: Coder,
    /// One element of each contribution.
    column: Vec<u64>,
}

impl Reducer {
    pub fn reduce(&mut self, design: &mut Design, batch: &Batch, results: &mut Results) {
        results.bytes.clear();
        if batch.operation.operator().is_erasure_code() {
            return self.coder.encode(design, batch, results);
        }
        let total = &mut results.bytes;
        match design.grouping.by_arrival {
            true => self.fold(design, batch, || batch.by_arrival(), total),
            false => self.fold(design, batch, || batch.by_source(), total),
        }
        design.hooks.total(batch, total);
        results.each = total.len();
    }

    fn fold<'a, Contributions: Iterator<Item = Request<'a>>>(
        &mut self,
        design: &mut Design,
        batch: &Batch,
        contributions: impl Fn() -> Contributions,
        total: &mut Vec<u8>,
    ) {
        let arithmetic = design.profile.sinc.arithmetic();
        let mut rest = contributions();
        total.extend_from_slice(rest.next().map_or(&[], |first| first.data()));
        let stepwise = design.grouping.pairwise || design.hooks.watch_steps();
        let Some(element) = batch.operation.element().filter(|_| stepwise) else {
            rest.for_each(|next| arithmetic.accumulate(batch.operation, total, next.data()));
            return;
        };

        let (operator, order) = (batch.operation.operator(), arithmetic.byte_order);
        let mut combine = |a, b| {
            let step = Step { arithmetic, operator, element, a, b };
            let mut value = step.of(a, b);
            design.hooks.step(&step, &mut value);
            value
        };
        let size = element.size();
        for (index, slot) in total.chunks_exact_mut(size).enumerate() {
            let cells =
                contributions().filter_map(|next| next.data().chunks_exact(size).nth(index));
            self.column.clear();
            self.column.extend(cells.map(|cell| order.read(cell)));
            let value = match design.grouping.pairwise {
                true => fold_pairwise(&self.column, &mut combine),
                false => self.column.iter().copied().reduce(&mut combine).unwrap_or(0),
            };
            order.write(slot, value);
        }
    }
}

fn fold_pairwise(values: &[u64], combine: &mut impl FnMut(u64, u64) -> u64) -> u64 {
    if values.len() < 2 {
        return values.first().copied().unwrap_or(0);
    }
    let (left, right) = values.split_at(values.len().div_ceil(2));
    let (a, b) = (fold_pairwise(left, combine), fold_pairwise(right, combine));
    combine(a, b)
}

//! Whether some legal order of operations gives a batch's result.

mod float;
mod saturating;
mod why;

pub(crate) use why::{Cause, Recent, Suspect};

use sinckit_ops::{Arithmetic, ElementType, Operation, Operator, Overflow};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Right,
    /// With the index of the first wrong element.
    Wrong(usize),
    /// There are too many orders to try.
    Undecided,
}

/// The data of a batch's contributions, by rising Source ID.
pub(crate) trait Inputs<'a>: Iterator<Item = &'a [u8]> + Clone {}

impl<'a, T: Iterator<Item = &'a [u8]> + Clone> Inputs<'a> for T {}

#[derive(Debug, Default)]
pub(crate) struct Checker {
    pub arithmetic: Arithmetic,
    total: Vec<u8>,
    column: Vec<u64>,
    hidden: Vec<bool>,
}

impl Checker {
    pub fn new(arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..Self::default() }
    }

    /// The reference switch's result, as far as every input was captured.
    pub fn reference<'a>(&mut self, operation: Operation, mut inputs: impl Inputs<'a>) -> &[u8] {
        self.total.clear();
        self.total.extend_from_slice(inputs.next().unwrap_or_default());
        for data in inputs {
            self.total.truncate(data.len());
            self.arithmetic.accumulate(operation, &mut self.total, data);
        }
        &self.total
    }

    /// Judges the elements that were captured in every input and in the result.
    pub fn check<'a>(
        &mut self,
        operation: Operation,
        inputs: impl Inputs<'a>,
        actual: &[u8],
    ) -> Fit {
        let size = operation.element_size();
        let reference = self.reference(operation, inputs.clone());
        let elements = reference.len().min(actual.len()) / size;
        if reference[..elements * size] == actual[..elements * size] {
            return Fit::Right;
        }
        self.check_elements(operation, inputs, actual, 0..elements)
    }

    /// The elements must have been captured in every input and in the result.
    pub fn check_elements<'a>(
        &mut self,
        operation: Operation,
        inputs: impl Inputs<'a>,
        actual: &[u8],
        elements: Range<usize>,
    ) -> Fit {
        let mut fit = Fit::Right;
        for index in elements {
            self.load(operation, inputs.clone(), index);
            match self.accepts(operation, self.element(operation, actual, index)) {
                Some(true) => {}
                Some(false) => return Fit::Wrong(index),
                None => fit = Fit::Undecided,
            }
        }
        fit
    }

    /// Whether a float sum's legal error is so large that a whole contribution could be missing.
    pub fn hides_a_contribution<'a>(
        &mut self,
        operation: Operation,
        inputs: impl Inputs<'a>,
    ) -> bool {
        let float = operation.element().and_then(ElementType::float);
        let Some(float) = float.filter(|_| operation.operator() == Operator::Sum) else {
            return false;
        };
        // A contribution of zeros changes no sum, however exact.
        self.hidden.clear();
        self.hidden.extend(inputs.clone().map(|data| data.iter().any(|&byte| byte != 0)));
        let len = inputs.clone().map(<[u8]>::len).min().unwrap_or(0);
        (0..len / operation.element_size()).all(|index| {
            self.load(operation, inputs.clone(), index);
            let bound = float::Sum::of(float, self.arithmetic, &self.column).bound();
            for (hidden, &bits) in self.hidden.iter_mut().zip(&self.column) {
                *hidden &= float.value(bits).abs() <= bound;
            }
            self.hidden.contains(&true)
        })
    }

    #[inline]
    pub fn element(&self, operation: Operation, data: &[u8], index: usize) -> u64 {
        let size = operation.element_size();
        self.arithmetic.byte_order.read(&data[index * size..][..size])
    }

    fn load<'a>(&mut self, operation: Operation, inputs: impl Inputs<'a>, index: usize) {
        let mut column = std::mem::take(&mut self.column);
        column.clear();
        column.extend(inputs.map(|data| self.element(operation, data, index)));
        self.column = column;
    }

    /// `None` if it cannot be decided.
    fn accepts(&self, operation: Operation, actual: u64) -> Option<bool> {
        let (arithmetic, column) = (self.arithmetic, self.column.as_slice());
        let Some(element) = operation.element() else {
            return Some(column.iter().fold(0, |all, byte| all ^ byte) == actual);
        };
        let operator = operation.operator();
        let combine = |a, b| arithmetic.combine(operator, element, a, b);
        if column.iter().copied().reduce(combine) == Some(actual) {
            return Some(true);
        }
        match (operator, element.float()) {
            (Operator::Sum, Some(float)) => {
                Some(float::Sum::of(float, arithmetic, column).accepts(float.value(actual)))
            }
            (Operator::Sum, None) if arithmetic.overflow == Overflow::Saturate => {
                saturating::accepts(element, column, actual)
            }
            (_, Some(float)) => {
                Some(float::is_extreme(float, arithmetic, operator, column, actual))
            }
            (_, None) => Some(false),
        }
    }
}

//! Whether some legal order of operations gives a batch's result.

mod check;
mod coded;
mod coded_why;
mod element_why;
mod float;
mod float_lanes;
mod saturating;
mod why;

pub use check::ResultCheck;
pub(crate) use coded::{chunk_of, index_of, parities_of};
pub(crate) use why::{Cause, Recent, Suspect};

use sinckit_ops::erasure::{self, PARAMETERS_LEN};
use sinckit_ops::{Arithmetic, ElementType, FloatFormat, Operation, Operator, Overflow};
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

    /// The reference switch's result, as far as every input was captured. Of several parities, it
    /// is the one that `actual` claims to be.
    pub fn reference<'a>(
        &mut self,
        operation: Operation,
        mut inputs: impl Inputs<'a>,
        actual: &[u8],
    ) -> &[u8] {
        self.total.clear();
        if operation.operator().is_erasure_code() {
            coded::reference(operation.operator(), inputs, actual, &mut self.total);
            return &self.total;
        }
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
        if let Some(float) = summed_float(operation)
            && inputs.clone().all(|data| data.len() >= actual.len())
            && float_lanes::are_within_bound(float, self.arithmetic, inputs.clone(), actual)
        {
            return Fit::Right;
        }
        let reference = self.reference(operation, inputs.clone(), actual);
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
            match operation.operator().is_erasure_code() {
                true => self.load_terms(operation.operator(), inputs.clone(), actual, index),
                false => self.load(operation, inputs.clone(), index),
            }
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
        let Some(float) = summed_float(operation) else { return false };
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

    /// The bytes whose XOR is one byte of an erasure code's result.
    fn load_terms<'a>(
        &mut self,
        operator: Operator,
        inputs: impl Inputs<'a>,
        actual: &[u8],
        at: usize,
    ) {
        let term = |data: &[u8]| match at {
            ..PARAMETERS_LEN => coded::parameters(operator, data, actual)[at],
            _ => erasure::multiply(coded::weight(operator, data, actual), data[at]),
        };
        let terms = inputs.take(if at < PARAMETERS_LEN { 1 } else { usize::MAX });
        self.column.clear();
        self.column.extend(terms.map(|data| u64::from(term(data))));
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

#[inline]
fn summed_float(operation: Operation) -> Option<FloatFormat> {
    let element = operation.element().filter(|_| operation.operator() == Operator::Sum);
    element.and_then(ElementType::float)
}

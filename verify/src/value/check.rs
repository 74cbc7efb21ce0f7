//! The verifier's judgement of one batch result, for those who try several arithmetics on it.

use super::{Checker, Fit};
use sinckit_ops::{Arithmetic, Operation};

/// Tells whether a legal switch can give a result. It keeps its buffers between calls.
#[derive(Debug, Default)]
pub struct ResultCheck(Checker);

impl ResultCheck {
    /// `inputs` has the data of each contribution. An element that was not captured everywhere,
    /// or that has too many orders to try, is allowed.
    pub fn allows(
        &mut self,
        arithmetic: Arithmetic,
        operation: Operation,
        inputs: &[&[u8]],
        result: &[u8],
    ) -> bool {
        self.0.arithmetic = arithmetic;
        !matches!(self.0.check(operation, inputs.iter().copied(), result), Fit::Wrong(_))
    }
}

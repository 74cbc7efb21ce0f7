//! The SINC operators, as pure arithmetic.
//!
//! An element travels as its bit pattern in the low bits of a `u64`.

mod arithmetic;
mod element;
pub mod erasure;
mod float;
mod operation;

pub use arithmetic::{Arithmetic, Overflow, Rounding, Subnormals};
pub use element::{ByteOrder, ElementType};
pub use float::FloatFormat;
pub use operation::{Atomic, Mode, Operation, Operator};

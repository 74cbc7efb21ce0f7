//! `gf-sum` and `rs-encode`: Reed-Solomon coding in GF(2^8), byte for byte as ISA-L does it.
//!
//! ```
//! use sinckit_ops::erasure::Code;
//!
//! let code = Code::new(2, 1)?;
//! let mut parity = [0; 4];
//! code.encode(&[b"left", b"over"], &mut parity);
//!
//! // Chunk 0 is lost; chunks 1 and 2 bring it back.
//! let decoder = code.decoder(&[1, 2]).unwrap();
//! assert_eq!(decoder.rebuild(0, &[b"over", &parity]), b"left");
//! # Ok::<(), sinckit_ops::erasure::OutOfRange>(())
//! ```

mod code;
mod field;
mod kernel;
mod parameters;

pub use code::{Code, Decoder};
pub use field::multiply;
pub use parameters::{OutOfRange, PARAMETERS_LEN, Parameters};

use kernel::{Kernel, Products};

/// Adds `coefficient` times `chunk` to `total`, as far as the shorter one goes.
pub fn multiply_add(total: &mut [u8], coefficient: u8, chunk: &[u8]) {
    let len = total.len().min(chunk.len());
    Kernel::best().run(Products::added_to(&mut total[..len], &[coefficient], &[&chunk[..len]]));
}

/// The instructions that this processor does the arithmetic with, such as `avx2`.
pub fn instruction_set() -> &'static str {
    Kernel::best().name
}

//! The reference SINC switch, its faults and its legal variations.

mod node;

pub use node::{Node, Sink};

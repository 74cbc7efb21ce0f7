//! The reference SINC switch, its faults and its legal variations.
//!
//! [`switch`] builds a [`Node`]. The default [`Behaviour`] gives the reference; each [`Fault`] and
//! [`Variation`] overrules it at one of a few decision points.

mod behaviour;
mod design;
mod faults;
mod node;
mod switch;
mod variations;

pub use behaviour::{Behaviour, Fault, Variation, switch};
pub use node::{DESTINATION_PORT, Node, Sink};

//! The reference SINC switch, proxies and destination, their faults and their legal variations.
//!
//! [`node()`] builds a [`Node`] for a role. The default [`Behaviour`] gives the reference; each
//! [`Fault`] and [`Variation`] overrules it at one of a few decision points. A [`Bridge`] puts a
//! node between real ports.

mod behaviour;
mod bridge;
mod design;
mod destination;
pub mod fabric;
mod faults;
mod fields;
pub mod int;
mod node;
mod proxy;
mod switch;
mod variations;

pub use behaviour::{Behaviour, Fault, Variation, keeps_ports, managed_switch, node, switch};
pub use bridge::Bridge;
pub use node::{DESTINATION_PORT, Node, Sink};
pub use switch::Orders;

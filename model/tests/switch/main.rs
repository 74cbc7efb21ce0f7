//! The switch as its callers see it: frames in, frames out.

mod bench;
mod corpus;
mod faults;
mod reference;
mod robustness;
mod triggers;
mod variations;

//! The switch as its callers see it: frames in, frames out.

mod bench;
mod corpus;
mod faults;
mod manual;
mod reference;
mod robustness;
mod triggers;
mod variations;

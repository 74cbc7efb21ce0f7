//! Which output belongs to which input, and what follows for those that are left.

#[macro_use]
mod kit;

mod answers;
mod batch_results;
mod crowds;
mod edges;
mod effects;
mod fallback;
mod forwards;
mod losses;
mod memory;
mod outsiders;
mod parities;
mod pins;
mod roles;
mod shapes;

//! One capture that holds both directions. `script` explains how the cases are written.

mod clocks;
mod copies;
mod coverage;
mod directions;
mod duplicates;
mod edges;
mod erspan;
mod mirror;
mod ports;
mod roles;
mod running;
mod script;

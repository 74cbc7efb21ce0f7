//! `sinckit verify` on the captures that labs really have.

mod corpus;
mod directions;
mod fabric;
mod memory;
mod mirrors;
mod ports;
mod rotation;
mod support;

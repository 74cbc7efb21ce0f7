//! The commands that use interfaces, on veth pairs in network namespaces.

#![cfg(target_os = "linux")]

mod bench;
mod bridge;
mod device;
mod endings;
mod faults;
mod int;
mod lab;
mod line;
mod replay;
mod shards;
mod suite;
mod switch;
mod tester;
mod verify;
mod witness;

//! The nodes as their callers see them: frames in, frames out.

mod bench;
mod bridge;
mod carriers;
mod corpus;
mod destination;
mod erasure;
mod faults;
mod proxies;
mod reference;
mod robustness;
mod trees;
mod triggers;
mod triggers_beyond_udp;
mod variations;

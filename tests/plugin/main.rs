//! The Wireshark plugin under a real tshark: the one on the PATH, or that of SINCKIT_TSHARK.

mod command;
mod corpus;
mod dialects;
mod exchanges;
mod int_nodes;
mod mutants;
mod neighbours;
mod parity;
mod settings;
#[allow(dead_code)]
#[path = "../decode/support.rs"]
mod support;
mod tshark;

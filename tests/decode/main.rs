//! `sinckit decode`, as a user runs it.

mod corpus;
mod examples;
mod output;
mod reading;
#[cfg(target_os = "linux")]
mod streams;
mod support;
mod wireshark;

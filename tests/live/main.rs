//! The commands that use interfaces, on veth pairs in network namespaces.

#![cfg(target_os = "linux")]

mod lab;

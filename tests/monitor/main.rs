//! `sinckit monitor`, as its user runs it. Every server and client is on 127.0.0.1.
#![cfg(unix)]

mod files;
mod hooks;
mod lab;
mod sockets;

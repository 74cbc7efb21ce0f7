//! Limits of `docs/limits.md`: at each the program works, and just past it it says why not.
#![cfg(target_os = "linux")]

mod capped;
mod captures;
mod http;
mod traffic;
mod yaml;

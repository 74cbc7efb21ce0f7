//! The manual against the product: its links, the commands that it shows, and the guides, run.

mod commands;
mod guides;
#[path = "../live/lab.rs"]
mod lab;
mod links;
mod page;
mod transcript;

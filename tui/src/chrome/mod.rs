//! What is around every screen.

pub mod footer;
pub mod header;
pub mod help;

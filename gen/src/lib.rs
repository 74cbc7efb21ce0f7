//! Scenarios to frames.
//!
//! A [`Script`] is a scenario as written. Compiling it under a profile checks everything and
//! builds a template for each shape of packet; the frames are those templates, patched.

mod clock;
mod entry;
mod frames;
mod impair;
pub mod otg;
mod overrides;
mod pattern;
mod problem;
mod random;
pub mod rewrite;
mod scenario;
mod script;
mod sender;
mod template;
mod workload;
mod wrapping;

pub use frames::Frames;
pub use problem::Refusal;
pub use scenario::Scenario;
pub use script::Script;

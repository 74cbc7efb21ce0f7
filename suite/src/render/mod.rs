//! The suite's results as text and JUnit. [`sinckit_report::json`] gives the JSON.

mod junit;
mod text;

pub use junit::junit;
pub use text::{case, list, summary};

//! The suite's results as text and JUnit. [`sinckit_report::json`] gives the JSON.

mod bench;
mod junit;
mod text;

pub use bench::{bench_heading, bench_row, bench_summary};
pub use junit::junit;
pub use text::{case, list, summary};

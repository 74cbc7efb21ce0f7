//! The suite's results as text, JSON and JUnit.

mod junit;
mod text;

pub use junit::junit;
pub use text::{case, list, summary};

use crate::Results;

pub fn json(results: &Results) -> String {
    serde_json::to_string_pretty(results).expect("results are plain data") + "\n"
}

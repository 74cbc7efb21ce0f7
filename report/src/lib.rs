//! Verdicts as text, JSON and JUnit, each drawn from the same [`Report`](sinckit_verify::Report).

mod junit;
mod text;

pub use junit::junit;
pub use text::{finding_text, stale_waiver, text};

/// Any result as indented JSON, with a final newline.
pub fn json(result: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(result).expect("results are plain data") + "\n"
}

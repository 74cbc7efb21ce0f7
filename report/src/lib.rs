//! Verdicts as text, JSON and JUnit, each drawn from the same [`Report`](sinckit_verify::Report).
//! The HTML and the [`Matrix`] are drawn from the JSON, so a stored result gives the same page.

mod exhibit;
mod figures;
mod html;
mod junit;
mod latency;
mod matrix;
mod merge;
mod outcome;
mod requirements;
mod stored;
mod text;

pub use exhibit::{Exhibit, Exhibition};
pub use figures::{bit_rate_text, rate_text, time_text};
pub use junit::junit;
pub use latency::{Latency, OperationLatency, Stopwatch};
pub use matrix::Matrix;
pub use merge::merge_shards;
pub use outcome::Outcome;
pub use text::{finding_text, stale_waiver, text};

/// Any result as indented JSON, with a final newline.
pub fn json(result: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(result).expect("results are plain data") + "\n"
}

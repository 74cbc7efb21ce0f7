//! Measured values as people read them: to three digits, which is finer than any search.

use sinckit_wire::Nanos;
use sinckit_wire::units::{Rate, Span};

fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

pub fn rate_text(packets_per_second: f64) -> String {
    Rate::PacketsPerSecond(rounded(packets_per_second)).to_string()
}

pub fn bit_rate_text(packets_per_second: f64, frame_bytes: usize) -> String {
    Rate::BitsPerSecond(rounded(8.0 * packets_per_second * frame_bytes as f64)).to_string()
}

pub fn time_text(time: Nanos) -> String {
    Span(rounded(time as f64) as Nanos).to_string()
}

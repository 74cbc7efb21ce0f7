//! A benchmark as a table for a terminal.

use crate::bench::results::Limit;
use crate::{Measurement, Measurements};
use sinckit_report::{Latency, bit_rate_text, rate_text, time_text};
use sinckit_wire::text::{count, printable};

fn line(operation: &str, cells: [&str; 7], limit: &str) -> String {
    let [bytes, rate, bits, p50, p99, p999, max] = cells;
    let cells = format!("{bytes:>5} {rate:>9} {bits:>9} {p50:>7} {p99:>7} {p999:>7} {max:>7}");
    format!("{operation:13} {cells}  {limit}\n")
}

pub fn bench_heading() -> String {
    line("operation", ["bytes", "requests", "bits", "p50", "p99", "p99.9", "max"], "limit")
}

/// One line, and below it what stopped a higher rate.
pub fn bench_row(row: &Measurement) -> String {
    let reason = row.reason.as_deref().map(printable);
    let (Some(rate), Some(Latency { p50, p99, p999, max, .. })) = (row.rate, row.latency_ns) else {
        return format!("{:13} {}: {}\n", row.operation, row.verdict, reason.unwrap_or_default());
    };
    let bits = bit_rate_text(rate, row.frame_bytes);
    let [p50, p99, p999, max] = [p50, p99, p999, max].map(time_text);
    let cells = [row.frame_bytes.to_string(), rate_text(rate), bits, p50, p99, p999, max];
    let limit = match row.limit {
        Some(Limit::Device) => "device",
        Some(Limit::MaxRate) => "--max-rate",
        _ => "tester",
    };
    line(&row.operation, cells.each_ref().map(String::as_str), limit)
        + &reason.map(|reason| format!("    {reason}\n")).unwrap_or_default()
}

pub fn bench_summary(all: &Measurements) -> String {
    let is_held_back = |row: &&Measurement| row.rate.is_some() && row.limit == Some(Limit::Tester);
    let note = match all.operations.iter().filter(is_held_back).count() as u64 {
        0 => String::new(),
        rows => format!(
            "note: the tester is the limit for {}, where the device may be faster\n",
            count(rows, "operation")
        ),
    };
    format!(
        "\n{note}{}: a rate for {} of {} on {}, profile {}\n",
        all.verdict.to_string().to_uppercase(),
        all.operations.iter().filter(|row| row.rate.is_some()).count(),
        count(all.operations.len() as u64, "operation"),
        printable(&all.device),
        printable(&all.profile)
    )
}

//! Simulations, judged by the verifier.
//!
//! `SINCKIT_RUNS=2000` makes a soak of the random ones, and `SINCKIT_SEED=N` runs one.

mod ccm;
mod int;
mod int_device;
mod sinc;

use std::ops::Range;

fn number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

fn seeds(first: u64, usual: u64) -> Range<u64> {
    match number("SINCKIT_SEED") {
        Some(seed) => seed..seed + 1,
        None => first..first + number("SINCKIT_RUNS").unwrap_or(0).max(usual),
    }
}

/// One run cannot reach all that the usual ones do together.
fn is_one_run() -> bool {
    number("SINCKIT_SEED").is_some()
}

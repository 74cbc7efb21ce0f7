//! The generator, the switch and the verifier against each other, on seeded random runs.
//!
//! `SINCKIT_RUNS=20000` makes a longer soak of it, from the seed `SINCKIT_FIRST` on, and
//! `SINCKIT_SEED=N` shows one run.

mod evidence;
mod false_alarms;
mod missed_faults;
mod run;
mod scenarios;
mod taking;
mod tree_run;
mod trees;

use std::panic::{AssertUnwindSafe, catch_unwind};

fn for_each_seed(usual: u64, check: impl Fn(u64)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    match number("SINCKIT_SEED") {
        Some(seed) => check(seed),
        None => {
            let check = |&seed: &u64| catch_unwind(AssertUnwindSafe(|| check(seed))).is_err();
            let first = number("SINCKIT_FIRST").unwrap_or(0);
            let runs = first..first + number("SINCKIT_RUNS").unwrap_or(usual);
            assert_eq!(
                runs.filter(check).take(32).collect::<Vec<_>>(),
                [0; 0],
                "these runs failed"
            );
        }
    }
}

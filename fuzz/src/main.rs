//! One libFuzzer program for four targets. `scripts/fuzz.sh` builds and runs it.
//!
//! `SINCKIT_FUZZ` names the target, and `SINCKIT_FUZZ_DIR` its folder of seeds and findings.

#![no_main]

mod capture;
mod frames;
mod json;
mod lab;
mod mutate;
mod panics;
mod seeds;
mod yaml;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

struct Target {
    name: &'static str,
    run: fn(&[u8]),
    /// Those that the script does not make.
    seeds: fn() -> Vec<Vec<u8>>,
    is_text: bool,
}

const TARGETS: &[Target] = &[
    Target { name: "frames", run: frames::run, seeds: seeds::frames, is_text: false },
    Target { name: "capture", run: capture::run, seeds: Vec::new, is_text: false },
    Target { name: "yaml", run: yaml::run, seeds: seeds::yaml, is_text: true },
    Target { name: "json", run: json::run, seeds: Vec::new, is_text: true },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("SINCKIT_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("SINCKIT_FUZZ names a target")
});

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("SINCKIT_FUZZ_DIR").expect("SINCKIT_FUZZ_DIR is set").into());

fn prepare() {
    for (index, seed) in (TARGET.seeds)().into_iter().enumerate() {
        fs::write(FOLDER.join(format!("seeds/{index}")), seed).unwrap();
    }
    panics::watch();
}

/// Text that may reach a terminal, whatever the input held.
#[track_caller]
fn assert_printable(text: &str) {
    assert!(!text.contains('\x1b'), "an escape sequence in {text:?}");
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    panics::keep(input, &FOLDER.join("findings"), TARGET.run);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let edited = TARGET.is_text.then(|| mutate::text(&data[..size], seed)).flatten();
    match edited.filter(|edited| edited.len() <= most) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});

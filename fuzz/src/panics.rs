//! Keeps the shortest input for each place that panics, and goes on, so one run finds them all.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::{fs, panic};

/// The place and the message of the current input's first panic, on any thread.
static FIRST: Mutex<Option<(String, String)>> = Mutex::new(None);
static SHORTEST: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

/// Replaces libFuzzer's hook, which aborts.
pub fn watch() {
    panic::set_hook(Box::new(|panic| {
        FIRST.lock().unwrap().get_or_insert_with(|| (place_of(panic), panic.to_string()));
    }));
}

/// A panic inside the standard library is put down to the function of ours that called it.
fn place_of(panic: &panic::PanicHookInfo<'_>) -> String {
    let place = panic.location().expect("a panic has a place");
    let name = match place.file().strip_prefix(crate::lab::root().to_str().unwrap()) {
        Some(file) => format!("{file}-{}", place.line()),
        None if Path::new(place.file()).is_relative() => format!("{place}"),
        None => {
            let trace = std::backtrace::Backtrace::force_capture().to_string();
            let is_ours = |word: &&str| word.contains("sinckit_") && !word.contains("sinckit_fuzz");
            trace.split_whitespace().find(is_ours).unwrap_or(place.file()).into()
        }
    };
    let words = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(12).collect::<Vec<_>>().join("-")
}

pub fn keep(input: &[u8], findings: &Path, run: fn(&[u8])) {
    let _ = panic::catch_unwind(|| run(input));
    let Some((place, message)) = FIRST.lock().unwrap().take() else { return };
    let mut shortest = SHORTEST.lock().unwrap();
    let length = shortest.entry(place.clone()).or_insert(usize::MAX);
    if input.len() < *length {
        *length = input.len();
        fs::write(findings.join(format!("panic-{place}")), input).unwrap();
        fs::write(findings.join(format!("panic-{place}.txt")), message + "\n").unwrap();
    }
}

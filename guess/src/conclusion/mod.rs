//! From the evidence to a key for each of the profile's.

mod code_points;
mod codes;
mod data;
mod limits;
mod misfits;
mod timeout;

use crate::evidence::Evidence;
use crate::search::{Dialect, Search};
use crate::sighting::Counts;
use crate::{Guess, Key, Known, Mark};
use serde_yaml::Value;
use sinckit_ops::Operation;
use sinckit_wire::text::count;

/// What each part of the conclusion reads and writes.
struct Verdicts<'a> {
    evidence: &'a Evidence,
    known: &'a Known,
    search: &'a Search<'a>,
    /// Those that are not ruled out, the best first.
    dialects: Vec<Dialect>,
    keys: Vec<Key>,
    warnings: Vec<String>,
}

impl Verdicts<'_> {
    fn best(&self) -> &Dialect {
        &self.dialects[0]
    }

    /// What a code means: what its results bear out, or without any what is given.
    fn operation(&self, code: u16) -> Option<Operation> {
        let Ok(at) = self.search.codes.binary_search_by_key(&code, |it| it.0) else {
            return self.search.given(code);
        };
        self.best().meanings[at].first().filter(|best| best.holds()).map(|best| best.operation)
    }
}

pub(crate) fn draw(evidence: &Evidence, counts: &Counts, known: &Known, files: &[String]) -> Guess {
    let (search, dialects) = Search::settle(evidence, known);
    let (search, keys, warnings) = (&search, Vec::new(), Vec::new());
    let mut verdicts = Verdicts { evidence, known, search, dialects, keys, warnings };
    verdicts.settle_floats();
    let numbers = verdicts.code_points();
    verdicts.data();
    verdicts.codes(&numbers);
    verdicts.timeout();
    verdicts.limits(&numbers);
    verdicts.misfits(files);

    let Verdicts { keys, mut warnings, .. } = verdicts;
    let found = numbers.iter().any(Option::is_some);
    if evidence.backwards > evidence.results {
        warnings
            .push("results go in and their requests come out: --in and --out look swapped".into());
    } else if found && evidence.misshapen > 0 {
        let results = count(evidence.misshapen, "result");
        warnings.push(format!("{results} had another length or Data Offset than the request"));
    } else if found && evidence.results == 0 {
        let warning = "no request was seen with its result, so only the place of the header is \
                       known; the captures lack a direction, or the switch performs nothing";
        warnings.push(warning.into());
    }
    if counts.cut > 0 {
        let cut = count(counts.cut, "frame");
        warnings.push(format!("the snap length cut {cut}, and what is missing could not be tried"));
    }
    let keys = complete(keys, known);
    Guess { found, frames: counts.frames, results: evidence.results, keys, warnings }
}

/// Every key of `sinc` and `limits`, and the others that are given, in the order of a profile.
fn complete(mut guessed: Vec<Key>, known: &Known) -> Vec<Key> {
    if !known.has("name") {
        guessed.push(Key::new("name", "guessed", Mark::Default, "name the device here"));
    }
    let mut keys = Vec::new();
    add_keys("", &known.tree(), &guessed, known, &mut keys);
    keys
}

fn add_keys(above: &str, map: &Value, guessed: &[Key], known: &Known, keys: &mut Vec<Key>) {
    for (name, value) in map.as_mapping().into_iter().flatten() {
        let path = format!("{above}{}", name.as_str().unwrap_or_default());
        let (inner, is_guessed) = (format!("{path}."), !matches!(above, "ccm." | "int."));
        if path == "sinc.operations" {
            let codes = guessed.iter().filter(|key| key.path.starts_with(&inner));
            keys.extend(codes.cloned());
        } else if value.is_mapping() && is_guessed {
            add_keys(&inner, value, guessed, known, keys);
        } else if known.has(&path) {
            keys.push(Key::new(&path, value, Mark::Given, ""));
        } else if is_guessed {
            let key = guessed.iter().find(|key| key.path == path).cloned();
            keys.push(key.unwrap_or_else(|| Key::new(&path, value, Mark::Default, "")));
        }
    }
}

/// Each value once, in the order of first appearance.
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}

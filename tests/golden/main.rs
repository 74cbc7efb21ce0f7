//! The golden captures. With `SINCKIT_CAPTURES=rebuild`, `captures/` is rewritten, not compared.

mod coverage;
mod index;
mod making;
mod manifest;
mod vectors;
mod worked;

use making::made;
use manifest::{Capture, Story, Verdict, stories};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

const ROOT: &str = "captures";
const MOST_BYTES: u64 = 1_500_000;

fn files_below(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { [path].into() }).collect()
}

#[test]
fn the_folder_is_what_the_commands_make() {
    let root = Path::new(ROOT);
    let rebuilds = env::var_os("SINCKIT_CAPTURES").is_some_and(|mode| mode == "rebuild");
    let mut differing = Vec::new();
    for (name, bytes) in made() {
        let path = root.join(name);
        if fs::read(&path).ok().as_ref() != Some(bytes) {
            if rebuilds {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, bytes).unwrap();
            } else {
                differing.push(name);
            }
        }
    }
    assert!(differing.is_empty(), "if that is meant, run `make captures`: {differing:#?} differ");

    let written = stories().iter().flat_map(Story::sources).chain([root.join(manifest::FILE)]);
    let known: BTreeSet<_> = made().keys().map(|name| root.join(name)).chain(written).collect();
    let present = files_below(root);
    let strays: Vec<_> = present.difference(&known).collect();
    assert!(strays.is_empty(), "the manifest knows nothing of {strays:#?}");
    let size: u64 = present.iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!(size <= MOST_BYTES, "the folder has {size} bytes");
}

#[test]
fn no_file_tells_of_the_release_or_the_machine() {
    let temporary = env::temp_dir().join(".tmp");
    for word in [env!("CARGO_PKG_VERSION"), env!("CARGO_MANIFEST_DIR"), temporary.to_str().unwrap()]
    {
        let captures = made().iter().filter(|(name, _)| name.ends_with(".pcapng"));
        for (name, bytes) in captures {
            assert!(
                !bytes.windows(word.len()).any(|part| part == word.as_bytes()),
                "{name}: {word}"
            );
        }
    }
}

/// Says what is not as the manifest has it.
fn misjudged(story: &Story, capture: &Capture) -> Option<String> {
    let mut command = story.command(&making::folder(story), "verify");
    let run = command.args(story.judged(capture)).args(["--json", "-"]).output().unwrap();
    let name = story.file(capture);
    let report: Value = serde_json::from_slice(&run.stdout)
        .unwrap_or_else(|_| panic!("{name}: {}", String::from_utf8_lossy(&run.stderr)));
    let rules_that = |verdict: &str| -> BTreeSet<String> {
        (report["rules"].as_array().unwrap().iter())
            .filter(|rule| rule["verdict"] == verdict && rule["checked"] != 0)
            .map(|rule| rule["id"].as_str().unwrap().into())
            .collect()
    };
    let (kept, broken) = (rules_that("pass"), rules_that("fail"));
    let named = BTreeSet::from_iter(capture.rules.iter().cloned());
    let has_its_rules = match capture.verdict {
        Verdict::Fail => broken == named,
        Verdict::Pass => broken.is_empty() && !named.is_empty() && kept.is_superset(&named),
        Verdict::Inconclusive => broken.is_empty() && kept.is_superset(&named),
    };
    let is_right = has_its_rules
        && report["verdict"] == capture.verdict.name()
        && run.status.code() == Some(capture.verdict.exit_status());
    (!is_right).then(|| format!("{name}: {}, keeps {kept:?}, breaks {broken:?}", report["verdict"]))
}

#[test]
fn each_capture_gets_the_verdict_of_the_manifest() {
    let wrong: Vec<_> = manifest::captures().filter_map(|(s, c)| misjudged(s, c)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

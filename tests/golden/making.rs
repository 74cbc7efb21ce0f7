//! Runs the product's commands for each story, in a folder of their own.

use crate::manifest::{Capture, FABRIC, INPUT, Maker, Story, stories};
use crate::{index, vectors};
use sinckit_replay::Reader;
use sinckit_wire::{Frame, Item, Source};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Every file that is made, by its path from `captures/`.
pub fn made() -> &'static BTreeMap<String, Vec<u8>> {
    static MADE: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(make_all);
    &MADE
}

/// Where a story's captures lie as they have just been made.
pub fn folder(story: &Story) -> PathBuf {
    made();
    workshop().join(&story.folder)
}

pub fn for_each_frame(capture: &Path, mut take: impl FnMut(Frame<'_>)) {
    let mut reader = Reader::open(capture, 0).unwrap();
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            take(frame);
        }
    }
}

fn workshop() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("golden")
}

fn make_all() -> BTreeMap<String, Vec<u8>> {
    if workshop().exists() {
        fs::remove_dir_all(workshop()).unwrap();
    }
    let mut made = BTreeMap::from([(index::FILE.into(), index::rewritten().into_bytes())]);
    for story in stories() {
        let folder = workshop().join(&story.folder);
        assert!(!folder.exists(), "{} is in the manifest twice", story.folder);
        fs::create_dir_all(&folder).unwrap();
        make(story, &folder);
        for entry in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
            let name = format!("{}/{}", story.folder, entry.file_name().display());
            made.insert(name, fs::read(entry.path()).unwrap());
        }
        if story.vectors {
            made.extend(vectors::of(story, &folder));
        }
    }
    made
}

fn make(story: &Story, folder: &Path) {
    let scenario = fs::canonicalize(story.source(&story.scenario)).unwrap();
    if story.made_by != Maker::Sim {
        run(story.command(folder, "gen").arg(&scenario).args(["-o", INPUT]), &[0]);
    }
    for capture in &story.captures {
        let output = ["-o", &story.name(capture)].map(String::from);
        match story.made_by {
            Maker::Gen => {}
            Maker::Switch => {
                let mut command = story.command(folder, "switch");
                run(command.args(["--in", INPUT]).args(output).args(departures(capture)), &[0]);
            }
            Maker::Sim => {
                let mut command = story.command(folder, "sim");
                command.arg(&scenario).args(output).args(["--setup-out", FABRIC]);
                // A run whose answers a fault has spoilt counts as unfinished.
                let statuses: &[i32] = if capture.fault.is_some() { &[0, 3] } else { &[0] };
                run(command.args(departures(capture)), statuses);
            }
        }
    }
}

/// The flags by which a node departs from the reference.
fn departures(capture: &Capture) -> impl Iterator<Item = String> {
    let node = capture.node.as_ref().map(|node| format!("{node}=")).unwrap_or_default();
    let fault = capture.fault.as_ref().map(|fault| format!("--fault={node}{fault}"));
    fault.into_iter().chain(capture.variation.as_ref().map(|name| format!("--variation={name}")))
}

/// A warning would mean that a story misses its point, as when a fault changes nothing.
fn run(command: &mut Command, statuses: &[i32]) {
    let output = command.output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr);
    let is_done = output.status.code().is_some_and(|status| statuses.contains(&status));
    assert!(is_done && !told.contains("warning"), "{command:?}: {told}");
}

//! First inputs, from the captures, examples and cases of the repository.

use crate::lab::{Lab, root};
use crate::{frames, yaml};
use serde_json::Value;
use sinckit_replay::Reader;
use sinckit_wire::yaml::Document;
use sinckit_wire::{Direction, FrameBuf, Item, Profile, Role, Setup, Source};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const FRAMES_A_SIDE: usize = 6;
/// For the readers, and the keys, that no example shows.
const WRITTEN: [&str; 2] = [
    "waivers:\n  - {rule: batch.value, reason: known, group: 1, op: sum, type: f32}\n",
    "groups:\n  1: &a {sources: [0, 1], registers: [{key: 0x1_0, type: u32, value: '5'}]}\n  2: {<<: *a}\n",
];

/// The default, the moved profile, and then those of the golden captures.
pub static LABS: LazyLock<Vec<Lab>> = LazyLock::new(|| {
    let moved = fs::read(root().join("examples/profiles/moved.yaml")).unwrap();
    let moved = Lab { profile: Profile::parse("moved", &moved).unwrap(), ..Lab::default() };
    let mut labs = vec![Lab::default(), moved];
    for (folder, _) in stories() {
        let lab = lab_in(&folder);
        if !labs.contains(&lab) {
            labs.push(lab);
        }
    }
    labs
});

/// A few requests, tags and INT stacks, to try a profile or a setup on.
pub static SAMPLE: LazyLock<Vec<FrameBuf>> = LazyLock::new(|| {
    let folders = ["operations/worked", "operations/cas", "congestion/tag", "int/md-transit"];
    let read = |folder| read(&root().join("captures").join(folder).join("in.pcapng"));
    let frames = folders.into_iter().flat_map(|folder| read(folder).into_iter().take(3));
    frames.zip(1..).map(|(frame, place)| FrameBuf { time: place * 1000, ..frame }).collect()
});

fn stories() -> Vec<(PathBuf, u8)> {
    let text = fs::read(root().join("captures/manifest.yaml")).unwrap();
    let manifest: Value = Document::parse("manifest", &text).and_then(|it| it.read()).unwrap();
    let story = |story: &Value| {
        let role = story["role"].as_str().unwrap_or("switch");
        let role = Role::ALL.iter().position(|it| it.name() == role).unwrap();
        (root().join("captures").join(story["folder"].as_str().unwrap()), role as u8)
    };
    manifest["stories"].as_array().unwrap().iter().map(story).collect()
}

fn lab_in(folder: &Path) -> Lab {
    let text = |name| fs::read(folder.join(name)).unwrap_or("{}".into());
    let profile = Profile::parse("profile", &text("profile.yaml")).unwrap();
    Lab { profile, setup: Setup::parse("setup", &text("setup.yaml")).unwrap() }
}

/// Nothing, where a story has no such file.
fn read(path: &Path) -> Vec<FrameBuf> {
    let (Ok(mut reader), mut frames) = (Reader::open(path, 0), Vec::new()) else {
        return Vec::new();
    };
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    frames
}

pub fn frames() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let mut add = |lab: usize, role: u8, run: &[FrameBuf]| {
        let stages = 0..frames::STAGES;
        seeds.extend(stages.map(|stage| frames::pack([lab as u8, role, stage], run)));
    };
    for (folder, role) in stories() {
        let side = |name, direction| {
            let first = read(&folder.join(name)).into_iter().take(FRAMES_A_SIDE);
            first.map(move |frame| FrameBuf { direction, ..frame })
        };
        let mut run: Vec<_> =
            side("in.pcapng", Direction::In).chain(side("good.pcapng", Direction::Out)).collect();
        run.sort_by_key(|frame| frame.time);
        let lab = lab_in(&folder);
        let index = LABS.iter().position(|it| *it == lab).unwrap();
        add(index, role, &run);
        if index == 0 {
            add(1, role, &lab.translate(&run, &LABS[1].profile));
        }
    }
    let every_format = read(&root().join("captures/packets/every-format/in.pcapng"));
    assert!(!every_format.is_empty());
    every_format.chunks(2).for_each(|run| add(0, 0, run));
    seeds
}

fn yaml_files(folder: &Path, found: &mut Vec<Vec<u8>>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            yaml_files(&path, found);
        } else if path.extension().is_some_and(|it| it == "yaml") {
            found.push(fs::read(path).unwrap());
        }
    }
}

/// Each file, for each reader that accepts it.
pub fn yaml() -> Vec<Vec<u8>> {
    let mut texts: Vec<Vec<u8>> = WRITTEN.map(Vec::from).into();
    texts.extend([Profile::default().to_yaml(), Setup::default().to_yaml()].map(Vec::from));
    for folder in ["captures", "examples", "suite/cases", "latency/src", "wire/src"] {
        yaml_files(&root().join(folder), &mut texts);
    }
    texts.sort();
    texts.dedup();
    let mut seeds = Vec::new();
    for (letter, read) in yaml::READERS {
        let (before, accepted) = (seeds.len(), texts.iter().filter(|text| read(text).is_ok()));
        seeds.extend(accepted.map(|text| [&[letter], &text[..]].concat()));
        assert!(seeds.len() > before, "no seed for the reader `{}`", char::from(letter));
    }
    seeds
}

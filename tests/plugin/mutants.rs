//! Frames damaged at random give no Lua error and no hang.
//!
//! `SINCKIT_FUZZ_TIME` makes it go on for so many seconds, from the seed `SINCKIT_SEED`.

use crate::dialects::{MOVED, sample};
use crate::parity::{VENDOR, every_format, noise_from};
use crate::support::{Capture, as_columns, frames};
use crate::tshark::{DEFAULT, Tshark};
use sinckit_wire::FrameBuf;
use std::path::Path;
use std::time::Instant;

const SEVERAL: [&str; 2] = ["--also", "examples/profiles/moved.yaml"];
/// Whole exchanges, for what the plugin remembers from frame to frame.
const STORIES: [&str; 5] = [
    "operations/worked",
    "operations/cas",
    "operations/rs-encode",
    "int/md-sink",
    "congestion/incast",
];
const VIEWS: [&[&str]; 3] = [&[], &["-2"], &["-o", "sinc.print_groups:TRUE"]];

fn originals(profiles: &[&str]) -> Vec<FrameBuf> {
    let files = STORIES.iter().flat_map(|story| {
        ["in", "good"].map(|side| frames(Path::new(&format!("captures/{story}/{side}.pcapng"))))
    });
    let crafted = profiles.iter().flat_map(|&profile| match profile {
        MOVED => vec![sample(profile); 8].concat(),
        _ => every_format(profile),
    });
    files.flat_map(|file| file.into_iter().take(12)).chain(crafted).collect()
}

fn mutate(frame: &mut FrameBuf, donor: &[u8], next: &mut impl FnMut() -> usize) {
    let bytes = &mut frame.bytes;
    // Most changes are in the headers, and none in the MAC addresses.
    let reach = if next().is_multiple_of(4) { bytes.len() } else { bytes.len().min(128) };
    let at = 12 + next() % (reach - 12);
    let span = at..bytes.len().min(at + (1 << (next() % 4)));
    match next() % 10 {
        0..3 => bytes[at] ^= 1 << (next() % 8),
        3 => bytes[span].fill_with(|| next() as u8),
        4 | 5 => bytes[span].fill([0, 0xFF, 0x80, 1][next() % 4]),
        6 => _ = bytes.splice(at..at, bytes[span].repeat(1 + next() % 40)),
        7 => _ = bytes.splice(at.., donor[next() % donor.len()..].iter().copied()),
        8 => _ = bytes.drain(at + 1..span.end),
        _ => bytes.truncate(at + 1),
    }
    let is_cut = next().is_multiple_of(2) && bytes.len() < frame.wire_len as usize;
    frame.wire_len = if is_cut { frame.wire_len } else { bytes.len() as u32 };
}

fn mutants(originals: &[FrameBuf], count: usize, seed: u64) -> Vec<FrameBuf> {
    let (mut next, mut time) = (noise_from(seed), 0);
    let mutant = |mut frame: FrameBuf| {
        for _ in 0..next() % 4 {
            mutate(&mut frame, &originals[next() % originals.len()].bytes, &mut next);
        }
        time += 1 << (next() % 31);
        FrameBuf { time, port: next() as u32 % 3, ..frame }
    };
    originals.iter().cycle().take(count).cloned().map(mutant).collect()
}

fn assert_survives(tshark: &Tshark, frames: &[FrameBuf], seed: u64) {
    let view = VIEWS[seed as usize % VIEWS.len()];
    let fields = "_ws.lua.error,frame.number,frame.protocols,_ws.col.Info";
    let args = [view, &as_columns(fields.split(','))].concat();
    let out = tshark.run(&Capture::of_frames(frames), &args).out;
    let rows: Vec<&str> = out.lines().take(frames.len()).collect();
    assert_eq!(rows.len(), frames.len(), "seed {seed}");
    assert_eq!(rows.iter().find(|row| !row.starts_with('\t')), None, "seed {seed}");
    let is_ours = |row: &&&str| [":sinc", ":ccm", ":p4int"].iter().any(|name| row.contains(name));
    let reached = rows.iter().filter(is_ours).count();
    assert!(reached > frames.len() / 10, "seed {seed}: only {reached} frames reached the plugin");
}

#[test]
fn under_one_profile_and_under_several() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (seconds, first) = (number("SINCKIT_FUZZ_TIME"), number("SINCKIT_SEED").unwrap_or(1));
    let plugins = [
        (Tshark::with_plugin(DEFAULT), originals(&[DEFAULT])),
        (Tshark::with_plugin(VENDOR), originals(&[VENDOR])),
        (Tshark::with_plugin_and(DEFAULT, &SEVERAL), originals(&[DEFAULT, MOVED])),
    ];
    let (start, count) = (Instant::now(), if seconds.is_some() { 20_000 } else { 1000 });
    for seed in first.. {
        eprintln!("seed {seed}: {count} frames for each of {} plugins", plugins.len());
        for (tshark, originals) in &plugins {
            let Some(tshark) = tshark else { return };
            assert_survives(tshark, &mutants(originals, count, seed), seed);
        }
        if seconds.is_none_or(|seconds| start.elapsed().as_secs() >= seconds) {
            break;
        }
    }
}

/// The plugin keeps walks for frames of the same shape, and nothing of one frame may show in the next.
#[test]
fn a_kept_walk_shows_what_a_new_one_shows() {
    const LEARNING: &str = "shapes.learn(bytes, wire_length, walk_frame)";
    let Some((keeping, forgetting)) =
        Tshark::with_plugin(DEFAULT).zip(Tshark::with_plugin(DEFAULT))
    else {
        return;
    };
    let path = forgetting.home().join("sinckit.lua");
    let plugin = std::fs::read_to_string(&path).unwrap();
    assert_eq!(plugin.matches(LEARNING).count(), 1);
    std::fs::write(path, plugin.replace(LEARNING, "")).unwrap();

    let (originals, mut next) = (originals(&[DEFAULT]), noise_from(1));
    let mut all = originals.clone();
    for original in &originals {
        for _ in 0..4 {
            let (mut frame, at) = (original.clone(), 12 + next() % (original.bytes.len() - 12));
            frame.bytes[at] ^= 1 << (next() % 8);
            all.push(frame);
        }
        all.push(original.clone());
    }
    let capture = Capture::of_frames(&all);
    let numbers =
        "sinc.seq,sinc.copy.seq,ccm.tag.ar_id,p4report.seq,p4int.hop.queue_id,p4int.shim.port";
    for view in [vec!["-2", "-P", "-V"], as_columns(numbers.split(','))] {
        let [kept, new] = [&keeping, &forgetting].map(|tshark| tshark.run(&capture, &view).out);
        assert_eq!(kept.lines().zip(new.lines()).find(|(kept, new)| kept != new), None);
        assert!(kept.len() == new.len() && kept.lines().count() >= all.len());
    }
}

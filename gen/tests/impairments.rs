mod common;

use common::{run, run_under};

fn impaired(impair: &str) -> common::Run {
    run(&format!("reduce: {{sources: 2, rounds: 2, impair: {{{impair}}}}}"))
}

#[test]
fn aimed_impairments_are_exact() {
    assert_eq!(impaired("loss: {source: 1, round: 0}").names(), [(0, 0), (0, 1), (1, 1)]);
    assert_eq!(impaired("loss: [{packet: 0}, {round: 1}]").names(), [(1, 0)]);
    let late = impaired("straggler: {source: 0, delay: timeout}");
    assert_eq!(late.names(), [(1, 0), (1, 1), (0, 0), (0, 1)]);
    assert_eq!(late.times(), [0, 2000, 9_999_000, 10_001_000]);
    let twice = impaired("duplicate: {packet: 1}");
    assert_eq!(twice.names(), [(0, 0), (1, 0), (1, 0), (0, 1), (1, 1)]);
    assert_eq!(twice.frames[1].bytes, twice.frames[2].bytes);
}

#[test]
fn corruption_flips_one_bit() {
    let (clean, corrupt) = (impaired(""), impaired("corrupt: 100%"));
    for (before, after) in clean.frames.iter().zip(&corrupt.frames) {
        let flips = before.bytes.iter().zip(&after.bytes).map(|(a, b)| (a ^ b).count_ones());
        assert_eq!(flips.sum::<u32>(), 1);
    }
    assert!(corrupt.packets().all(|(packet, bytes)| packet.integrity(bytes).is_damaged()));
    let silent = impaired("corrupt: {packet: 2, field: sinc.done, mend: true}");
    assert_eq!(silent.column("sinc.done"), [0, 0, 1, 0]);
    assert!(silent.packets().all(|(packet, bytes)| !packet.integrity(bytes).is_damaged()));
}

#[test]
fn shares_are_met_and_time_runs_forwards() {
    let with = |impair| {
        run_under("{}", &format!("{{traffic: [reduce: {{rounds: 2500}}], impair: {{{impair}}}}}"))
    };
    assert!((8850..9150).contains(&with("loss: 10%").frames.len()));
    assert!((10850..11150).contains(&with("duplicate: 0.1").frames.len()));
    let (shuffled, mut straight) = (with("reorder: 30%"), with("").names());
    assert!(shuffled.frames.is_sorted_by_key(|frame| frame.time));
    assert_ne!(shuffled.names(), straight);
    let mut names = shuffled.names();
    names.sort_unstable();
    straight.sort_unstable();
    assert_eq!(names, straight);
}

//! A capture of any length takes the same memory.

#![cfg(target_os = "linux")]

use crate::support::Run;
use std::io::Write;
use std::process::{Command, Stdio};

#[test]
fn a_long_capture_from_a_pipe_takes_the_memory_of_a_short_one() {
    let run = Run::new("traffic: [reduce: {rounds: 4000, elements: 4, interval: 10us}]", "");
    let mut verify = Command::new(env!("CARGO_BIN_EXE_sinckit"));
    let mut child =
        verify.args(["verify", "-"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let (mut input, status) = (child.stdin.take().unwrap(), format!("/proc/{}/status", child.id()));
    let header = [0xA1B2_3C4D, 0x0004_0002, 0, 0, 65_535, 1].map(u32::to_le_bytes);
    input.write_all(header.as_flattened()).unwrap();
    // Each pass comes after `retain`, so it is new work.
    let mut peak_after = |passes: std::ops::Range<i64>| -> u64 {
        for pass in passes {
            let records = run.frames.iter().flat_map(|frame| {
                let (seconds, nanos) =
                    (frame.time / 1_000_000_000 + 2 * pass, frame.time % 1_000_000_000);
                let words = [seconds as u32, nanos as u32, frame.wire_len, frame.wire_len];
                words.into_iter().flat_map(u32::to_le_bytes).chain(frame.bytes.iter().copied())
            });
            input.write_all(&records.collect::<Vec<u8>>()).unwrap();
        }
        let status = std::fs::read_to_string(&status).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim().trim_end_matches(" kB").parse().unwrap()
    };
    let (early, late) = (peak_after(0..16), peak_after(16..80));
    drop(input);
    assert!(child.wait().unwrap().success());
    assert!(late < early + 4096, "{early} kB, then {late} kB");
}

//! `decode` shares a large file between two threads, and reads a pipe on one.

use assert_cmd::cargo::cargo_bin_cmd;
use std::fs;

#[test]
fn two_threads_print_what_one_does() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("in.pcap");
    let scenario =
        "traffic: [reduce: {rounds: 3000, impair: {corrupt: {packet: [300, 600, 900]}}}]";
    cargo_bin_cmd!("sinckit")
        .args(["gen", "-", "-o"])
        .arg(&path)
        .write_stdin(scenario)
        .assert()
        .success();
    let whole = fs::read(&path).unwrap();
    // Cuts that end in a turn of either thread.
    for bytes in [&whole[..], &whole[..whole.len() - 256 * 106]] {
        fs::write(&path, bytes).unwrap();
        for options in [&[][..], &["-e", "frame.time_delta", "-Y", "sinc.source != 1"]] {
            let two =
                cargo_bin_cmd!("sinckit").arg("decode").args(options).arg(&path).output().unwrap();
            let one = cargo_bin_cmd!("sinckit")
                .arg("decode")
                .args(options)
                .arg("-")
                .write_stdin(bytes)
                .output()
                .unwrap();
            assert!(two.stdout.len() > 100_000 && two == one, "{options:?}");
        }
    }
}

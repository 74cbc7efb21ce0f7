//! The independent captures, with each case's two files as one capture.

use assert_cmd::cargo::cargo_bin_cmd;
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Item, Merge, Source};
use std::path::Path;

#[test]
fn a_mirror_of_each_case_never_gets_the_opposite_verdict() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else {
        return eprintln!("skipped: SINCKIT_CORPUS is not set");
    };
    let (folder, scratch) =
        (Path::new(&corpus).join("independent"), tempfile::TempDir::new().unwrap());
    let (mirror, cases) = (
        scratch.path().join("mirror.pcap"),
        std::fs::read_to_string(folder.join("cases.tsv")).unwrap(),
    );
    let mut decided = 0;
    for case in cases.lines().skip(1) {
        let columns: Vec<&str> = case.split('\t').collect();
        let readers = columns[1..3].iter().map(|name| Reader::open(&folder.join(name), 0).unwrap());
        let (mut merged, mut writer) =
            (Merge::new(readers.collect()), Writer::create(&mirror).unwrap());
        while merged.advance().unwrap() {
            if let Item::Frame(frame) = merged.item() {
                writer.write(&frame).unwrap();
            }
        }
        writer.finish(Marks::default()).unwrap();
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(&folder).arg("verify").arg(&mirror);
        command.args((columns[3] != "-").then(|| format!("--profile={}", columns[3])));
        let status = command.output().unwrap().status.code().unwrap();
        let verdict = ["pass", "fail", "error", "inconclusive"][status as usize];
        assert!([columns[4], "inconclusive"].contains(&verdict), "{verdict}: {case}");
        decided += usize::from(verdict == columns[4]);
    }
    assert!(4 * decided > 3 * cases.lines().count(), "only {decided} cases were decided");
}

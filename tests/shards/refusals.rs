//! What would give a verdict on less than the run, or on two runs.

use crate::support::{Folder, OTHER_PROFILE, assert_says};
use serde_json::json;

const SIDES: &str = "--in in.pcap --out out.pcap";

#[test]
fn shards_that_are_not_one_whole_run_are_not_merged() {
    let folder = Folder::with_run("");
    let refusal = |files: &str| {
        let said = folder.run(&format!("report {files} --json all.json"), 2);
        assert!(!folder.path("all.json").exists());
        said
    };
    folder.shards(SIDES, 3);
    assert_says(&refusal("1.json"), "the run of 1.json lacks 2 shards (0/3, 2/3)");
    std::fs::copy(folder.path("1.json"), folder.path("copy.json")).unwrap();
    assert_says(
        &refusal("0.json 1.json 2.json copy.json"),
        "1.json and copy.json are both shard 1/3",
    );

    folder.run("switch --in in.pcap -o flipped.pcap --fault bit-flip", 0);
    folder.write("other.yaml", OTHER_PROFILE);
    folder.write("setup.yaml", "capture: {all_ports: true}");
    for (arguments, difference) in [
        ("--in in.pcap --out flipped.pcap --shard 2/3", "captures"),
        ("--in in.pcap --out out.pcap --shard 2/3 --profile other.yaml", "profile"),
        ("--in in.pcap --out out.pcap --shard 2/3 --setup setup.yaml", "setup"),
        ("--in in.pcap --out out.pcap --shard 2/3 --max-loss 1%", "options"),
        ("--in in.pcap --out out.pcap --shard 2/4", "number of shards"),
    ] {
        folder.try_run(&format!("verify {arguments} --json odd.json"), "");
        let said = refusal("0.json 1.json odd.json");
        assert_says(&said, &format!("odd.json differs from it in the {difference}"));
    }

    for (pointer, value, words) in [
        ("/shard/books/text", json!("{}"), "the books of shard 2 are damaged"),
        ("/shard/books", json!(null), "shard 2 has no books"),
        ("/shard/run/release", json!("9.9"), "a shard of sinckit 9.9"),
        ("/shard/index", json!(3), "shard 3/3"),
        ("/shard/count", json!("many"), "odd.json is no shard"),
    ] {
        let mut shard = folder.json("2.json");
        *shard.pointer_mut(pointer).unwrap() = value;
        folder.write("odd.json", &shard.to_string());
        assert_says(&refusal("0.json 1.json odd.json"), words);
    }
}

#[test]
fn a_copy_of_the_captures_under_another_name_is_the_same_run() {
    let folder = Folder::with_run("");
    folder.shards(SIDES, 2);
    std::fs::rename(folder.path("out.pcap"), folder.path("elsewhere.pcap")).unwrap();
    folder.run("verify --in in.pcap --out elsewhere.pcap --shard 1/2 --json 1.json", 0);
    folder.run("report 0.json 1.json --json all.json", 0);
}

#[test]
fn bad_flags_are_named() {
    let folder = Folder::with_run("");
    for (line, words) in [
        ("gen job.yaml -o x.pcap --shard 4/4", "count from 0, so the last of 4 is 3/4"),
        ("gen job.yaml -o x.pcap --shard 0/0", "at least one shard"),
        ("gen job.yaml -o x.pcap --shard 2", "write I/N"),
        ("gen job.yaml -o x.pcap --shard auto", "finds no rank"),
        ("gen job.yaml -o x.pcap --start-at 5s", "is no time"),
        ("gen job.yaml -o x.pcap --start-at 2026-01-31T12:00:00", "no date with a zone"),
        ("gen job.yaml --otg x.json --shard 0/2", "cannot be used with"),
        ("verify --in - --out out.pcap --shard 0/2", "standard input must be a file"),
        ("replay -i nowhere in.pcap --shard 0/2 --record x.pcapng --verify", "cannot judge it"),
        ("replay -i nowhere{shard} in.pcap --shard 1/2", "nowhere1"),
    ] {
        assert_says(&folder.run(line, 2), words);
    }
}

//! `sinckit explain`, as its user runs it.

use assert_cmd::Command;
use sinckit_replay::{Marks, Reader, Writer};
use sinckit_wire::{Item, Merge, Source};
use std::path::Path;

fn sinckit(folder: &Path, words: &str) -> Command {
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("sinckit");
    command.current_dir(folder).args(words.split(' '));
    command
}

fn output(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

/// A folder with `in.pcapng`.
fn lab(impair: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let scenario = format!("traffic: [reduce: {{group: 7, rounds: 300, impair: {{{impair}}}}}]");
    std::fs::write(folder.path().join("s.yaml"), scenario).unwrap();
    output(&mut sinckit(folder.path(), "gen s.yaml -o in.pcapng"));
    folder
}

#[test]
fn it_names_the_stall_and_saves_the_frames_of_its_filter() {
    let lab = lab("loss: {source: 3, round: 280}");
    let text = output(&mut sinckit(lab.path(), "explain in.pcapng -o stall.pcapng --json s.json"));
    assert!(
        text.contains("group 7 stalled at SeqNum 280: source 3's contribution was lost"),
        "{text}"
    );
    assert!(text.contains("frame 1,120"), "{text}");

    let json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(lab.path().join("s.json")).unwrap()).unwrap();
    assert_eq!((&json["schema"], &json["troubles"][0]["stall"]["seq"]), (&1.into(), &280.into()));
    let filter = json["troubles"][0]["selector"].as_str().unwrap();
    let saved = output(&mut sinckit(lab.path(), "decode stall.pcapng -e sinc.seq -e sinc.source"));
    assert_eq!(saved, "279\t3\n280\t0\n280\t1\n280\t2\n281\t3\n");
    assert_eq!(
        output(sinckit(lab.path(), "decode in.pcapng -e sinc.seq -e sinc.source -Y").arg(filter)),
        saved
    );

    let capture = std::fs::read(lab.path().join("in.pcapng")).unwrap();
    assert_eq!(output(sinckit(lab.path(), "explain -").write_stdin(capture)), text);
    sinckit(lab.path(), "explain in.pcapng -o other.pcapng --trouble 9").assert().code(2);
}

#[test]
fn a_healthy_capture_saves_nothing() {
    let lab = lab("");
    let text = output(&mut sinckit(lab.path(), "explain in.pcapng -o stall.pcapng"));
    assert!(text.contains("1,200 frames") && text.contains("shows no stall"), "{text}");
    assert!(!lab.path().join("stall.pcapng").exists());
}

#[test]
fn bad_input_is_named() {
    let lab = lab("");
    for (words, named) in [
        ("explain s.yaml", "s.yaml"),
        ("explain absent.pcap", "absent.pcap"),
        ("explain -", "standard input"),
        ("explain in.pcapng -o in.pcapng", "is also an input"),
    ] {
        let run = sinckit(lab.path(), words).write_stdin("no capture at all").assert().code(2);
        let error = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
        assert!(error.contains(named), "{words}: {error}");
    }
}

#[test]
fn a_simulated_fabric_is_explained_with_its_setup_or_without() {
    let lab = tempfile::tempdir().unwrap();
    std::fs::write(lab.path().join("s.yaml"), include_str!("../examples/sim/sinc-stall.yaml"))
        .unwrap();
    sinckit(lab.path(), "sim s.yaml -o run.pcapng").output().unwrap();
    for (setup, verdict) in
        [("", "give their `topology`"), (" --setup run.setup.yaml", "passes it")]
    {
        let text = output(&mut sinckit(lab.path(), &format!("explain run.pcapng{setup}")));
        for part in [
            "Group 7 (sum i32, 6 sources): 400 batches done;",
            "first:\n  group 7 stalled at SeqNum 100: source 3 came",
            "2. group 8 stalled at SeqNum 250: source 2 was last seen",
            verdict,
        ] {
            assert!(text.contains(part) && !text.contains("was broken"), "{part}\n{text}");
        }
    }
}

#[test]
fn a_rule_is_told_once_however_often_it_is_broken() {
    let lab = lab("");
    output(&mut sinckit(lab.path(), "switch --in in.pcapng -o out.pcapng --fault bit-flip"));
    let both = ["in.pcapng", "out.pcapng"].map(|name| lab.path().join(name));
    let readers = both.iter().map(|path| Reader::open(path, 0).unwrap());
    let mut merged = Merge::new(readers.collect());
    let mut writer = Writer::create(&lab.path().join("both.pcap")).unwrap();
    while merged.advance().unwrap() {
        if let Item::Frame(frame) = merged.item() {
            writer.write(&frame).unwrap();
        }
    }
    writer.finish(Marks::default()).unwrap();
    let text = output(&mut sinckit(lab.path(), "explain both.pcap"));
    assert_eq!(text.matches("batch.value").count(), 1, "{text}");
    assert!(text.contains("It was broken 6 times in all."), "{text}");
    let unjudged = output(&mut sinckit(lab.path(), "explain both.pcap --no-verify"));
    assert!(!unjudged.contains("rule"), "{unjudged}");
}

#[test]
fn an_incast_takes_several_senders() {
    let folder = tempfile::tempdir().unwrap();
    for (senders, what) in [("h2", "congestion towards h1"), ("h2, h3", "incast towards h1")] {
        let scenario = format!(
            "fabric: {{leaf_spine: {{leaves: 1, spines: 0, hosts: 3}}, links: {{h1-*: {{rate: 1Gbps}}}}}}
traffic: [incast: {{from: [{senders}], to: h1, bytes: 200kB}}]"
        );
        std::fs::write(folder.path().join("s.yaml"), scenario).unwrap();
        output(&mut sinckit(folder.path(), "sim s.yaml -o run.pcapng"));
        let words = "explain run.pcapng --setup run.setup.yaml";
        let text = output(&mut sinckit(folder.path(), words));
        assert!(text.contains(what), "{text}");
    }
}

//! `sinckit verify` on the INT that others have made. Most of these need `SINCKIT_CORPUS`.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use sinckit_verify::{Evidence, Fabric, Options, Rule, Verdict};
use sinckit_wire::{Frame, Profile, Setup, text};
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

const POINTS: [&str; 6] =
    ["0-before-source", "1-s1-out", "2-s2-in", "3-s2-out", "4-s3-in", "5-after-sink"];

fn corpus(path: &str) -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("SINCKIT_CORPUS")?).join(path))
}

fn path_captures() -> Option<Vec<PathBuf>> {
    POINTS.iter().map(|point| corpus(&format!("public/int/int21-mx-{point}.pcap"))).collect()
}

fn verify(flags: &[&str], files: &[PathBuf]) -> Value {
    let mut command = cargo_bin_cmd!("sinckit");
    let output = command.args(["verify", "--json", "-"]).args(flags).args(files).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

fn verdict_of<'r>(report: &'r Value, id: &str) -> &'r Value {
    &report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap()["verdict"]
}

#[test]
fn the_checksum_is_stale_after_the_source_and_the_packet_restored_after_the_sink() {
    let Some(mut files) = path_captures() else { return };
    for _ in 0..2 {
        let report = verify(&[], &files);
        let [finding] = findings(&report) else { panic!("{report:#}") };
        assert_eq!([&finding["rule"], &finding["field"]], ["int.checksum", "udp.checksum"]);
        assert!(finding["actual"] == "0x5dff" && finding["why"].to_string().contains("stale"));
        assert!(finding["frames"][0]["file"].to_string().contains(POINTS[1]), "{finding}");
        assert_eq!(verdict_of(&report, "int.sink-restores"), "pass");
        assert!(report["notes"].to_string().contains("restored after the sink"));
        files.reverse();
    }
}

#[test]
fn each_switch_of_that_path_can_be_judged_alone() {
    let Some(files) = path_captures() else { return };
    for (role, first, rule, verdict) in [
        ("int-source", 0, "int.checksum", "fail"),
        ("int-transit", 2, "int.unchanged", "pass"),
        ("int-sink", 4, "int.sink-restores", "pass"),
    ] {
        let input = files[first].to_str().unwrap();
        let report = verify(&["--role", role, "--in", input, "--out"], &files[first + 1..][..1]);
        assert_eq!([&report["verdict"], verdict_of(&report, rule)], [verdict; 2], "{report:#}");
    }
}

#[test]
fn a_checksum_that_is_spoiled_after_the_sink_is_named_with_its_frame() {
    let Some(mut files) = path_captures() else { return };
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), fs::read(&files[5]).unwrap());
    // The file's header, the record's, Ethernet, IP, and UDP up to its checksum.
    bytes[24 + 16 + 14 + 20 + 6] ^= 1;
    files[5] = folder.path().join("spoiled.pcap");
    fs::write(&files[5], bytes).unwrap();
    let report = verify(&[], &files);
    let [_, finding] = findings(&report) else { panic!("{report:#}") };
    assert_eq!([&finding["rule"], &finding["field"]], ["int.sink-restores", "udp.checksum"]);
    let frame = &finding["frames"][0];
    assert!(frame["file"].to_string().contains("spoiled") && frame["number"] == 1, "{frame}");
}

#[test]
fn each_producer_breaks_just_its_own_rules() {
    for (name, broken) in [
        ("int05-report-tcp.pcap", "int.checksum report.checksum"),
        ("int-draft-vxlan-gpe-empty.pcap", "int.gpe int.length"),
        ("int-draft-vxlan-gpe-1hop.pcap", "int.gpe"),
        // Every one of these reports has IP ID 0 and no DF.
        ("int10-reports-4hops.pcap", "int.hop-length int.v1-reserved report.ip-id"),
        ("int21-md-reports-3hops.pcapng", "int.length report.checksum report.length"),
        (
            "int21-mx-report-node1.pcap",
            "int.mx-length report.header report.inner report.intermediate report.length",
        ),
    ] {
        let Some(file) = corpus(&format!("public/int/{name}")) else { return };
        let report = verify(&[], &[file]);
        let found = findings(&report).iter().map(|finding| finding["rule"].as_str().unwrap());
        assert_eq!(found.collect::<BTreeSet<_>>(), broken.split(' ').collect(), "{name}");
    }
}

#[test]
fn each_example_of_the_specifications_passes_or_fails_as_it_says() {
    let Some(path) = corpus("../specs/int-examples.json") else { return };
    let document: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let marker = document["chosen_values"]["probe_marker_hex"].as_str().unwrap();
    let profile = format!("int: {{probe_marker: 0x{marker}}}");
    let profile = Profile::parse("profile", profile.as_bytes()).unwrap();
    let (setup, options) = (Setup::default(), Options::default());
    let examples = document["examples"].as_array().unwrap();
    assert!(examples.len() > 30);
    let wrong = examples.iter().filter_map(|example| {
        let bytes = text::parse_hex(example["hex"].as_str().unwrap()).unwrap();
        let mut fabric = Fabric::new(&profile, &setup, &options);
        fabric.frame(&Frame::ethernet(0, &bytes));
        let report = fabric.finish(&Evidence::default());
        let is_right = match example["violates"][0].as_str() {
            None => report.verdict == Verdict::Pass,
            Some(number) => {
                let rules =
                    [("I3", Rule::IntLength), ("I4", Rule::IntStack), ("R5", Rule::ReportMdLength)];
                let (_, rule) = rules.into_iter().find(|known| known.0 == number).unwrap();
                report.rule(rule).violations == 1
            }
        };
        (!is_right)
            .then(|| format!("{}: {:?} {:?}", example["id"], report.verdict, report.findings))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_timestamp_that_nobody_can_predict_is_named_or_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let mut command = cargo_bin_cmd!("sinckit");
        let output = command.current_dir(&folder).args(line.split(' ')).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    for time in [1, 2] {
        let packet = format!("{{bitmap: 0x8800, fields: {{p4int.hop.ingress_ts: {time}}}}}");
        fs::write(folder.path().join("int.yaml"), format!("traffic: [int: {packet}]")).unwrap();
        assert_eq!(run(&format!("gen int.yaml -o {time}.pcapng")).0, Some(0));
    }
    let (code, text) = run("diff 1.pcapng 2.pcapng");
    assert!(code == Some(1) && text.contains("p4int.hop.ingress_ts"), "{text}");
    assert_eq!(run("diff 1.pcapng 2.pcapng --ignore p4int.hop.*_ts").0, Some(0));
}

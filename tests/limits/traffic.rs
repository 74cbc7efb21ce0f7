//! Traffic that strains the switch and the verifier. The reference switch must never fail.

use crate::capped::Capped;
use std::process::Stdio;

const SWITCH: &str = "switch --in in.pcapng -o out.pcapng";
const VERIFY: &str = "verify --in in.pcapng --out out.pcapng";

fn generated(entries: &str) -> Capped {
    let capped = Capped::with("s.yaml", format!("traffic: [{entries}]"));
    capped.expect("gen s.yaml -o in.pcapng", 0, "wrote");
    capped
}

fn switched(entries: &str) -> Capped {
    let capped = generated(entries);
    capped.expect(SWITCH, 0, " out");
    capped
}

#[test]
fn the_packets_of_one_name() {
    let of = |requests: u32| {
        let keys = "sources: 1, rate: 100Mpps, fields: {sinc.seq: 7}";
        switched(&format!("sequencer: {{requests: {requests}, {keys}}}"))
    };
    // Each request has an answer.
    of(262_144 / 2).expect(VERIFY, 0, "PASS");
    of(262_144 / 2 + 1).expect(VERIFY, 3, "sent without a pause");
}

#[test]
fn a_name_that_is_reused_without_end_is_not_the_switchs_fault() {
    let reusing = "requests: 2000, interval: 100us, fields: {sinc.seq: 7}";
    for entry in [
        format!("sequencer: {{{reusing}, addend: {{increment: {{}}}}}}"),
        format!("sequencer: {{{reusing}, key: {{increment: {{}}}}, loopback: true}}"),
        format!("reduce: {{{}}}", reusing.replace("requests", "rounds")),
    ] {
        switched(&entry).expect(VERIFY, 3, "a host reused");
    }
}

#[test]
fn batches_that_never_complete_fit_the_cap() {
    let capped = generated("packet: {sources: 4, source: 0, count: 200000, rate: 100Mpps}");
    capped.expect(SWITCH, 0, "200000 out").expect(VERIFY, 0, "PASS");
}

#[test]
fn the_open_batches_of_a_profile() {
    for (batches, is_within) in [(100, true), (101, false)] {
        let capped = switched(&format!("reduce: {{rounds: {batches}, window: {batches}}}"));
        capped.write("p.yaml", "limits: {batches: 100}");
        // The contributions of the one too many are forwarded until there is room.
        let outputs = if is_within { " 100 out" } else { " 104 out" };
        capped.expect(&format!("{SWITCH} --profile p.yaml"), 0, outputs);
        capped.expect(&format!("{VERIFY} --profile p.yaml --max-fallback 0"), 0, "PASS");
    }
}

#[test]
fn the_registers_of_the_switch() {
    let keys = "sources: 1, requests: 2000001, key: {increment: {}}";
    let capped = Capped::with("s.yaml", format!("traffic: [sequencer: {{{keys}}}]"));
    let mut sender = capped.command("gen s.yaml -o -").stdout(Stdio::piped()).spawn().unwrap();
    let mut switch = capped.command("switch --in - -o /dev/null");
    let told = switch.stdin(sender.stdout.take().unwrap()).output().unwrap().stderr;
    assert!(sender.wait().unwrap().success());
    let told = String::from_utf8(told).unwrap();
    assert!(told.contains("warning: 1 request went unperformed"), "{told}");
    assert!(told.contains("2000001 frames in, 2000001 out"), "{told}");
}

#[test]
fn the_frames_that_a_finding_names() {
    let capped = generated("reduce: {sources: 5000, elements: 2}");
    capped.expect(&format!("{SWITCH} --fault last-element"), 0, "1 out");
    let report = capped.command(&format!("{VERIFY} --json -")).output().unwrap().stdout;
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert_eq!(report["findings"][0]["frames"].as_array().unwrap().len(), 4096);
}

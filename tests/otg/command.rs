//! What a user gets, is told, and is refused.

use crate::Bench;
use serde_json::{Value, json};
use std::fs;

const PORTS: [&str; 4] = ["--otg-port", "eth1", "--otg-port", "a \"b\""];

fn exported(bench: &Bench, flags: &[&str]) -> Value {
    let run = bench.command().args(["--otg", "-"]).args(flags).assert().success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

fn topics(told: &str) -> Vec<&str> {
    told.lines().filter_map(|line| line.split_once("warning: ")?.1.split(':').next()).collect()
}

#[test]
fn regular_traffic_is_a_flow_for_each_source_with_a_counter() {
    let bench = Bench::of_entry("{reduce: {sources: 3, rounds: 2000, seq: 5, values: [1, 2]}}");
    let config = exported(&bench, &PORTS);
    assert_eq!(config["ports"][1], json!({"name": "destination", "location": "a \"b\""}));
    assert_eq!(config["flows"].as_array().unwrap().len(), 3);
    let flow = &config["flows"][2];
    let headers: Vec<_> = flow["packet"].as_array().unwrap().iter().map(|h| &h["choice"]).collect();
    assert_eq!(headers, ["ethernet", "ipv4", "udp", "custom", "vxlan", "custom"]);
    assert_eq!(flow["packet"][2]["udp"]["checksum"]["generated"], "good");
    assert_eq!(flow["packet"][3]["custom"]["bytes"], "0000000100030002");
    let seq = &flow["packet"][4]["vxlan"]["reserved0"]["increment"];
    assert_eq!(*seq, json!({"start": 5, "step": 1, "count": 2000}));
    assert_eq!(flow["size"]["fixed"], 14 + 20 + 8 + 16 + 8 + 4);
    assert_eq!(flow["duration"]["fixed_packets"]["delay"]["microseconds"], 2);
}

#[test]
fn a_window_takes_a_flow_for_each_of_its_places() {
    let bench = Bench::of_entry("{reduce: {sources: 2, rounds: 300, window: 3, values: [1]}}");
    assert_eq!(exported(&bench, &[])["flows"].as_array().unwrap().len(), 6);
}

#[test]
fn each_thing_that_is_not_expressed_is_told_and_no_other() {
    let cases: [(&str, &[&str]); 14] = [
        ("sequencer: {sources: 1, requests: 9}", &[]),
        ("sequencer: {sources: 2, requests: 9}", &["order"]),
        ("sequencer: {sources: 1, requests: 9, interval: 3ms}", &["timing"]),
        ("lock: {sources: 1, requests: 1}", &["closed loop"]),
        ("sequencer: {sources: 1, requests: 9, impair: {loss: {packet: 8}}}", &["impairments"]),
        ("reduce: {sources: 1, rounds: 9}", &["order", "data"]),
        ("reduce: {sources: 1, rounds: 257}", &["order", "data", "limit"]),
        ("sequencer: {sources: 1, requests: 9, key: [1, 5, 2]}", &["lists"]),
        ("packet: {carrier: rocev2}", &["ICRC"]),
        ("packet: {fields: {udp.checksum: bad}}", &["checksums"]),
        ("packet: {headers: [ip, tcp], payload: 8}", &["checksums"]),
        ("packet: {headers: [ip, {gre: {checksum: true}}, ip, udp]}", &["checksums"]),
        ("packet: {carrier: ip, op: start}", &["padding"]),
        ("packet: {elements: 400}", &["size"]),
    ];
    for (entry, expected) in cases {
        let told = Bench::of_entry(&format!("{{{entry}}}")).export(&PORTS);
        assert_eq!(topics(&told), expected, "{entry}: {told}");
    }
    assert_eq!(topics(&Bench::of_entry("{packet: {}}").export(&[])), ["ports"]);
}

#[test]
fn what_has_no_export_leaves_no_file() {
    let cases: [(&str, &[&str], &str); 7] = [
        ("packet: {elements: 4000}", &[], "traffic[0].packet: a frame has 16058 bytes"),
        ("packet: {impair: {loss: 100%}}", &[], "every packet is lost"),
        ("packet: {payload: 13000, count: 4000000000}", &[], "over 256 MB"),
        ("packet: {port: 2}", &PORTS[..2], "has 2 ports: port2, destination"),
        ("packet: {}", &["-o", "in.pcap"], "cannot be used with"),
        ("packet: {}", &["--pps", "5"], "cannot be used with"),
        ("packet: {rounds: 1}", &[], "scenario.yaml:1"),
    ];
    for (entry, flags, cause) in cases {
        let bench = Bench::of_entry(&format!("{{{entry}}}"));
        let told = bench.craft(&[&["--otg", "flows.json"], flags].concat(), 2);
        assert!(told.contains(cause), "{entry}: {told}");
        assert_eq!(fs::read_dir(bench.path("")).unwrap().count(), 1, "{entry}");
    }
    let bench = Bench::of_entry("{packet: {}}");
    assert!(bench.craft(&["--otg", "scenario.yaml"], 2).contains("is also an input"));
    assert!(bench.craft(&["-o", "in.pcap", "--otg-patterns", "1"], 2).contains("cannot be used"));
}

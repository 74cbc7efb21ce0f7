//! snappi reads each export, and `expand.py` turns its flows into the frames that `gen` writes.

use crate::Bench;
use sinckit_replay::Reader;
use sinckit_wire::units::Span;
use sinckit_wire::{Item, Source, text};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

/// The port, the nanoseconds since the first frame, and the bytes in hex.
type Sent = (String, i64, String);

const CARRIERS: [&str; 4] = ["udp", "ip", "ethernet", "rocev2"];
const TUNNELS: [&str; 6] = ["nsh", "nsh-ethernet", "mpls", "geneve", "geneve-ethernet", "lisp"];

const AWKWARD: &str = r#"
traffic:
  - reduce: {group: 1, rounds: 2, elements: 9, per_packet: 2, window: 2, control: [start, end]}
  - reduce: {group: 2, sources: 2, rounds: 5, elements: 1, port: 3, vlan: [5, 6], trailer: 3}
  - sequencer: {group: 3, sources: 1, requests: 6, seq: 0xFFFFFFFD, ip: 6, rate: 3Mpps}
  - sequencer: {group: 4, sources: 1, requests: 300, seq: 0xFFFF00, rate: 1Gbps}
  - lock: {group: 5, sources: 2, requests: 6, keys: 2}
  - erasure: {group: 6, task: repair, stripes: 2, chunk: 5}
  - packet: {count: 8, fields: {udp.checksum: [auto, bad, offload, 0], ip.ttl: [9, 7, 5]}}
  - packet: {count: 4, fields: {ip.checksum: bad, ip.id: {increment: {}}}}
  - packet: {count: 3, fields: {udp.length: [20, 99, 0], ip.len: [auto, 30]}}
  - packet: {count: 2, fields: {ip.frag_offset: 100}}
  - packet: {count: 5, src: "::ffff:1.2.3.4", fields: {ipv6.dst: {decrement: {start: "2001:db8::9"}}}}
  - packet: {count: 3, interval: 0s, truncate: 3, fields: {eth.dst: random}}
  - packet: {count: 2, op: xor, elements: 1601}
  - packet: {raw: "01 02 03 04 05 06 07 08 09 0a 0b 0c 08 00 45"}
  - flow: {from: far, to: near, flows: 2, count: 4, size: 16, rate: 1Mpps}
"#;

const IMPAIRED: &str = "
traffic:
  - reduce: {sources: 3, rounds: 10, values: [1, 2]}
  - sequencer: {group: 2, sources: 2, requests: 10, tunnel: geneve}
impair: {loss: 10%, duplicate: 10%, reorder: 10%, corrupt: 10%, straggler: {packet: 3, delay: 1ms}}
";

/// `make test` sets the variable, so there the tests cannot be skipped.
fn python() -> Option<PathBuf> {
    let usual = Some(PathBuf::from("target/snappi/bin/python")).filter(|path| path.exists());
    let found = env::var_os("SINCKIT_SNAPPI").map(PathBuf::from).or(usual);
    if found.is_none() {
        eprintln!("skipped: snappi is not installed; `make test` installs it");
    }
    found
}

fn expand(python: &Path, benches: &[&Bench]) -> Output {
    let exports = benches.iter().map(|bench| bench.path("flows.json"));
    Command::new(python).args(["-B", "tests/otg/expand.py"]).args(exports).output().unwrap()
}

fn frames_of(expanded: &Output) -> Vec<Vec<Sent>> {
    assert!(expanded.status.success(), "{}", String::from_utf8_lossy(&expanded.stderr));
    let lines = str::from_utf8(&expanded.stdout).unwrap().lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Padded, as on a wire.
fn crafted(bench: &Bench, flags: &[&str]) -> Vec<Sent> {
    bench.craft(&[&["-o", "frames.pcapng"], flags].concat(), 0);
    let mut reader = Reader::open(&bench.path("frames.pcapng"), 0).unwrap();
    let (mut frames, mut origin) = (Vec::new(), None);
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            let time = frame.time - *origin.get_or_insert(frame.time);
            let bytes = format!("{:0<120}", text::hex(frame.bytes));
            frames.push((format!("port{}", frame.port), time, bytes));
        }
    }
    frames
}

/// Gives the largest difference in time.
fn assert_same_frames(name: &str, mut expanded: Vec<Sent>, mut crafted: Vec<Sent>) -> i64 {
    assert!(!crafted.is_empty());
    assert_eq!(expanded.len(), crafted.len(), "{name}");
    for frames in [&mut expanded, &mut crafted] {
        frames.sort_by_key(|(port, time, bytes)| (port.clone(), bytes.clone(), *time));
    }
    let difference = |(one, other): (&Sent, &Sent)| {
        assert_eq!((&one.0, &one.2), (&other.0, &other.2), "{name}, at {} ns", other.1);
        (one.1 - other.1).abs()
    };
    expanded.iter().zip(&crafted).map(difference).max().unwrap()
}

fn every_route() -> String {
    let plain = CARRIERS.map(|carrier| format!("carrier: {carrier}"));
    let tunnelled = TUNNELS.map(|tunnel| format!("tunnel: {tunnel}"));
    let others = ["carrier: rocev2, ip: 6", "carrier: rocev2, tunnel: nsh", "tunnel: lisp, ip: 6"];
    let routes = plain.into_iter().chain(tunnelled).chain(others.map(String::from));
    let entry = |route| format!("{{reduce: {{sources: 2, rounds: 3, values: [1, -2], {route}}}}}");
    format!("traffic: [{}]", routes.map(entry).collect::<Vec<_>>().join(", "))
}

#[test]
fn flows_expand_to_the_frames_that_gen_writes() {
    let Some(python) = python() else { return };
    let example = |name| fs::read_to_string(format!("examples/{name}.yaml")).unwrap();
    let profile = fs::canonicalize("examples/lab/profile.yaml").unwrap();
    let dialect = ["--profile", profile.to_str().unwrap(), "--seed", "9"];
    let short = "traffic: [{reduce: {rounds: 3}}, {sequencer: {requests: 3}}]";
    // A name, the scenario, the flags of both commands, and the patterns in a flow.
    let cases: [(&str, String, &[&str], &str); 9] = [
        ("regular", example("otg"), &[], "4"),
        ("formats", example("every-format"), &[], "4"),
        ("routes", every_route(), &[], "4"),
        ("routes in patterns", every_route(), &[], "99"),
        ("awkward", AWKWARD.into(), &[], "4"),
        ("awkward in patterns", AWKWARD.into(), &[], "99"),
        ("impaired", IMPAIRED.into(), &[], "4"),
        ("dialect", short.into(), &dialect, "4"),
        ("without patterns", short.into(), &[], "0"),
    ];
    let benches = cases.each_ref().map(|(_, scenario, flags, patterns)| {
        let bench = Bench::new(scenario);
        let told = bench.export(&[flags, &["--otg-patterns", patterns][..]].concat());
        assert!(!told.contains("timing:") || scenario == IMPAIRED, "{told}");
        bench
    });
    let expanded = frames_of(&expand(&python, &benches.each_ref()));
    assert_eq!(expanded.len(), cases.len());
    for (((name, _, flags, _), bench), frames) in cases.iter().zip(&benches).zip(expanded) {
        let error = assert_same_frames(name, frames, crafted(bench, flags));
        assert!(error <= 1 || *name == "impaired", "{name}: {error} ns");
    }
}

#[test]
fn the_error_in_time_is_the_one_that_is_told() {
    let Some(python) = python() else { return };
    let benches = [
        Bench::of_entry("{sequencer: {sources: 1, requests: 50, interval: 3ms}}"),
        Bench::of_entry("{packet: {}}, {packet: {start: 1000000021ns}}"),
        Bench::new(IMPAIRED),
    ];
    let told = benches.each_ref().map(|bench| bench.export(&[]));
    let expanded = frames_of(&expand(&python, &benches.each_ref()));
    for ((bench, told), frames) in benches.iter().zip(told).zip(expanded) {
        let error = assert_same_frames("slow", frames, crafted(bench, &[]));
        assert!(told.contains(&format!("up to {} from its time", Span(error))), "{error}: {told}");
    }
}

#[test]
fn the_reader_refuses_what_is_not_otg() {
    let Some(python) = python() else { return };
    let bench = Bench::of_entry("{packet: {}}");
    bench.export(&[]);
    let sound = fs::read_to_string(bench.path("flows.json")).unwrap();
    for (right, wrong, cause) in
        [("\"dst_port\"", "\"dest_port\"", "dest_port"), (":62000", ":65536", "65536")]
    {
        fs::write(bench.path("flows.json"), sound.replace(right, wrong)).unwrap();
        let run = expand(&python, &[&bench]);
        assert!(!run.status.success() && String::from_utf8_lossy(&run.stderr).contains(cause));
    }
}

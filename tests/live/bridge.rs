//! Hosts of one dialect and a switch of another: through `bridge`, through the switch's own ports,
//! and with `replay --to-profile`.

use crate::lab::{Running, wait_until};
use crate::line::{Line, granted, ticket};

/// So that no batch times out while a busy machine starts the next sender.
const TIMERS: &str = "timeout: 60s, slack: 60s, retain: 60s";
const OPERATIONS: &str = "{0x0101: {op: sum, type: i32}, 0x1002: {op: fetch-add, type: u32}}";
const THEIRS: &str = "udp_port: 5000, byte_order: little, offset: {from: start, unit: 4}, \
    operands: {fetch-add: [result, reserved: 16, addend, key]}, \
    operations: {1: {op: sum, type: i32}, 2: {op: fetch-add, type: u32}}";

/// The part of a source in a sum of two, with L=1.
fn part(source: u16, value: u32) -> String {
    format!("010000070002{source:04x}0000000101010000{value:08x}")
}

/// The answer to it.
fn sum(source: u16, value: u32) -> String {
    format!("03{}", &part(source, value)[2..])
}

/// The middle has a cable from `p1` to `p2`.
fn line() -> Option<Line> {
    let line = Line::with_destination_on("p3")?;
    line.lab.cable((&line.middle, "p1"), (&line.middle, "p2"), 1500);
    line.lab.write("ours.yaml", &format!("sinc: {{{TIMERS}, operations: {OPERATIONS}}}"));
    line.lab.write("theirs.yaml", &format!("sinc: {{{TIMERS}, {THEIRS}}}"));
    Some(line)
}

impl Line {
    fn start(&self, command: &str) -> Running {
        self.middle.start(&format!("sinckit {command}")).wait_for("ready")
    }

    fn host(&self, mode: &str, messages: &[String]) -> Vec<String> {
        let mut lines: Vec<String> = self.source(mode, messages).lines().map(Into::into).collect();
        lines.sort();
        lines
    }

    /// The carry shows that the switch added in the right byte order.
    fn assert_it_computes(&self) {
        assert_eq!(self.host("ask", &[part(0, 0xFF), part(1, 1)]), [sum(0, 256), sum(1, 256)]);
        assert_eq!(self.host("ask", &[ticket(1), ticket(2)]), [granted(1, 0), granted(2, 1)]);
    }
}

#[test]
fn hosts_complete_batches_through_the_bridge_and_what_would_change_is_held_back() {
    let Some(line) = line() else { return };
    let _switch = line.start("switch --port p2 --port p3 --profile theirs.yaml");
    let bridge =
        line.start("bridge --port p0 --port p1 --profile ours.yaml --to-profile theirs.yaml");
    line.assert_it_computes();
    // A gap of one byte, which a unit of four cannot express.
    line.host("send", &["010000090002000000000001010100010000000007".into()]);
    let said = bridge.wait_for("a frame is held back").interrupt(2);
    assert!(said.contains("p0 to p1: 4 of ") && said.contains("translated, 1 held back"), "{said}");
    assert!(said.contains("p1 to p0: 4 of ") && said.contains("translated, 0 held back"), "{said}");

    line.lab.write("lab.yaml", "ports: [interface: p0, {interface: p1, profile: theirs.yaml}]");
    let command = "sinckit bridge --setup lab.yaml --setup-ports --duration 0.1";
    assert!(line.middle.run(command, 2).contains("differ in meaning, in sinc.operations"));
    assert!(line.middle.run(&format!("{command} --lossy"), 0).contains("ready: bridge"));
}

#[test]
fn a_switch_speaks_to_a_port_in_its_dialect_and_verify_follows() {
    let Some(line) = line() else { return };
    line.lab.write("lab.yaml", "ports: [{interface: p0, profile: ours.yaml}, interface: p3]");
    let flags = "--setup lab.yaml --profile theirs.yaml";
    let switch = line.start(&format!("switch --setup-ports {flags}"));
    let verify = line.start(&format!("verify -i p0 -i p3 --json verdict.json {flags}"));
    line.assert_it_computes();
    let said = switch.interrupt(0);
    assert!(said.contains("from p0: 4 of ") && said.contains("to p0: 4 of "), "{said}");
    assert!(!said.contains("warning"), "{said}");
    verify.interrupt(0);
    let verdict: serde_json::Value = serde_json::from_str(&line.lab.read("verdict.json")).unwrap();
    let rules = verdict["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == "batch.value" && rule["checked"] != 0));
}

#[test]
fn replay_sends_in_the_other_dialect_or_nothing_at_all() {
    let Some(line) = line() else { return };
    line.lab.write(
        "job.yaml",
        "traffic: [sequencer: {group: 8, sources: 1, requests: 3, type: u32}, \
         reduce: {group: 7, sources: 2, rounds: 2, type: i32, start: 1ms}]",
    );
    line.lab.write("clamp.yaml", &format!("sinc: {{overflow: saturate, {THEIRS}}}"));
    line.lab.write("lab.yaml", "ports: [{interface: p3, profile: theirs.yaml}]");
    line.middle.sh("sinckit gen job.yaml -o job.pcap
         sinckit gen job.yaml -o wanted.pcap --profile theirs.yaml");
    let capture =
        line.destination.start("sinckit capture -i eth0 -o seen.pcap").wait_for("listening");
    let said = line.middle.run("sinckit replay -i p3 job.pcap --to-profile clamp.yaml", 2);
    assert!(said.contains("job.pcap, frame 4 would change its meaning"), "{said}");
    let commands = [
        "replay -i p3 job.pcap --to-profile theirs.yaml",
        "replay -i p3 job.pcap --to-profile clamp.yaml --lossy",
        "replay -i p3 job.pcap --setup lab.yaml",
        "gen job.yaml -i p3 --setup lab.yaml",
    ];
    for command in commands {
        let said = line.middle.run(&format!("sinckit {command}"), 0);
        assert_eq!(said.contains("4 frames changed in meaning"), command.contains("--lossy"));
    }
    wait_until("the frames to arrive", || {
        line.destination.sh("cat /proc/net/dev").lines().any(|counters| {
            let words: Vec<&str> = counters.split_whitespace().collect();
            words[0] == "eth0:" && words[2].parse::<usize>().unwrap() >= 7 * commands.len()
        })
    });
    capture.interrupt(0);
    let payloads = |file: &str| {
        let fields = "udp.dstport,sinc.op,sinc.offset,sinc.data,udp.checksum";
        line.middle.sh(&format!("sinckit decode {file} --profile theirs.yaml -e {fields}"))
    };
    assert_eq!(payloads("seen.pcap"), payloads("wanted.pcap").repeat(commands.len()));
}

//! What the INT nodes send, as Wireshark's own dissectors and the plugin read it.

use crate::support::{self, Capture};
use crate::tshark::{DEFAULT, Tshark};
use assert_cmd::cargo_bin_cmd;

const CHECKS: [&str; 6] = [
    "-o",
    "ip.check_checksum:TRUE",
    "-o",
    "udp.check_checksum:TRUE",
    "-o",
    "tcp.check_checksum:TRUE",
];

/// What leaves the node, and what the command says.
fn through(role: &str, int: &str, input: &Capture) -> (Capture, String) {
    let (output, mut command) = (Capture::named("out.pcap"), cargo_bin_cmd!("sinckit"));
    command.args(["switch", "--role", role, "--setup", "-", "--in"]).arg(&input.path);
    command.arg("-o").arg(&output.path).write_stdin(format!("int: {{{int}}}"));
    (output, support::run(&mut command, 0).err)
}

#[test]
fn wireshark_reads_the_path_and_finds_the_checksums_right() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let plain = Capture::of_scenario("traffic: [int: {mode: none, ip: 6}]");
    let first = through("int-source", "node_id: 5, instructions: 0xFF81", &plain).0;
    let second = through("int-transit", "node_id: 6", &first).0;
    let fields = "udp.dstport,p4int.hop.node_id,p4report.node_id,udp.checksum.status";
    assert_eq!(tshark.rows(&second, &CHECKS, fields), ["33122 6,5  1"]);
    let last = through("int-sink", "node_id: 7", &second).0;
    let fields = "p4int.hop.node_id,p4report.node_id,p4int.shim.port";
    assert_eq!(tshark.rows(&last, &CHECKS, fields), ["  ", "6,5 7 9"]);
}

#[test]
fn on_no_carrier_does_a_node_leave_a_wrong_checksum() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let sent = Capture::of_scenario(include_str!("../../examples/int.yaml"));
    let pushed = through("int-transit", "", &sent).0;
    let restored = through("int-sink", "node_id: 2", &pushed).0;
    for capture in [&pushed, &restored] {
        let fields = "ip.checksum.status,udp.checksum.status,tcp.checksum.status";
        let args = [&CHECKS[..], &["-Y", "!p4report"]].concat();
        let states = tshark.rows(capture, &args, fields);
        assert!(states.len() >= 19);
        assert!(states.iter().all(|row| row.contains('1') && !row.contains('0')), "{states:?}");
    }
    tshark.assert_equals_decode(&restored);
}

#[test]
fn a_node_says_when_its_input_gives_it_nothing_to_do() {
    let plain = Capture::of_scenario("traffic: [int: {mode: none}]");
    let with_int = Capture::of_scenario("traffic: [int: {}]");
    for (role, int, input, is_idle) in [
        ("int-source", "", &plain, false),
        ("int-source", "watch: [protocol: 6]", &plain, true),
        ("int-source", "", &with_int, true),
        ("int-transit", "", &plain, true),
        ("int-transit", "mode: xd", &plain, false),
        ("int-sink", "", &with_int, false),
    ] {
        let said = through(role, int, input).1;
        assert_eq!(said.contains("warning: no "), is_idle, "{role} {int}: {said}");
    }
}

//! What a switch of a fabric may do to other traffic.

use super::net::*;
use crate::int_lab::{CHECKSUM, Edit, IP_CHECKSUM, PORT, TTL, ip, md};
use crate::lab::{Lab, Outcome, fetch_add};
use crate::wrapped::ROCE;
use sinckit_verify::{Report, Rule::*};
use sinckit_wire::units::{MICROSECOND, Span};
use sinckit_wire::{Direction, Role, View};

const STRANGER: &str = "came out, but none like it went in";

fn through_s(input: &[u8], output: &[u8]) -> Report {
    Net::line(BASELINE).send(0, "a s", input).send(1, "s t z", output).report()
}

#[test]
fn an_altered_packet_is_named_with_its_node_and_both_frames() {
    for (output, words) in [
        (packet(1).with(PORT, &[0, 10]), "the destination port is 10, expected 9"),
        (sized(1, 88), "the payload's length is 46, expected 48"),
        (packet(1).with(42 + 32, &[9]), "the payload is different"),
        (packet(1).with(42 + 47, &[9]), "the payload is different"),
        (packet(1).raw(IP_CHECKSUM, &[0, 1]), "ip.checksum is 0x0001"),
        (packet(1).raw(CHECKSUM, &[0, 1]), "udp.checksum is 0x0001"),
    ] {
        let finding = through_s(&packet(1), &output).fails("transit.unchanged", words);
        assert_eq!((finding.node.as_deref(), numbers(&finding)), (Some("s"), vec![2, 1]));
    }
}

#[test]
fn a_packet_that_is_altered_where_it_is_known_by_is_a_stranger() {
    let tcp = |number| ip(6, &[&[0, 1, 0, 2, 0, 0, 0, number, 0, 0, 0, 0, 0x50], &[0; 7]]);
    let request = fetch_add(0, 1, 1, 5);
    let done = request.with(|it| it.header.done = true);
    for (input, output, words) in [
        (packet(1), packet(1).with(42 + 31, &[9]), "UDP flow from 10.0.0.1:5000 to 10.0.9.9:9"),
        (tcp(1), tcp(2), "TCP flow from 10.0.0.1:1 to 10.0.0.2:2"),
        (request.frame().bytes, done.frame().bytes, "the setup does not say that it serves SINC"),
    ] {
        let finding = through_s(&input, &output).fails("transit.unchanged", STRANGER);
        assert!(finding.message.contains(words) && numbers(&finding) == [2], "{finding:?}");
    }
}

#[test]
fn a_flow_s_protocol_is_the_one_behind_its_extension_headers() {
    let with_option = |last| {
        let header = datagram(A_TO_Z_V6, 9, &[0; 48])[..54].to_vec().raw(20, &[0]);
        [&header[..], &[254, 0, 1, 4, 0, 0, 0, 0], &[7; 47], &[last]].concat()
    };
    through_s(&with_option(1), &with_option(2))
        .fails("transit.unchanged", "IP protocol 254 from fd00::1 to fd00::9 was altered");
}

#[test]
fn a_switch_may_set_fecn_and_keep_a_wrong_icrc_but_not_spoil_one() {
    let roce = fetch_add(0, 1, 1, 5).over(ROCE).frame().bytes;
    let spoilt = roce.clone().with(roce.len() - 1, &[!roce[roce.len() - 1]]);
    through_s(&roce, &roce.clone().with(46, &[0x80])).passes();
    through_s(&spoilt, &spoilt).passes();
    through_s(&roce, &spoilt).fails("transit.unchanged", "the ICRC is wrong");
}

#[test]
fn a_switch_may_send_a_cnp_in_a_receiver_s_name() {
    let sending = |opcode| {
        let mut bth = [0; 32];
        bth[0] = opcode;
        let made = datagram(["10.0.9.9", "10.0.0.1"], 4791, &bth);
        Net::line(BASELINE).send(0, "a s t z", &packet(1)).send(5, "s a", &made).report()
    };
    sending(0x81).passes();
    sending(0x04).fails("transit.unchanged", STRANGER);
}

#[test]
fn damage_is_no_finding_where_a_damaged_twin_may_be_the_input() {
    let (sound, damaged) = (packet(1), packet(1).raw(CHECKSUM, &[0, 1]));
    let mut together = Net::line(BASELINE);
    together.send(0, "a s", &sound).send(1, "a s", &damaged).send(2, "s t", &damaged);
    together.report().passes();
    let mut copied = Net::line(BASELINE);
    copied.send(0, "a s t", &damaged).send(2, "a s t", &sound).send(4, "s a", &damaged);
    copied.report().passes();
}

#[test]
fn drops_are_counted_if_the_packet_had_somewhere_to_go() {
    let dropping = |frames: &[Vec<u8>]| {
        let mut net = Net::line(BASELINE);
        frames.iter().for_each(|frame| _ = net.send(0, "a s", frame));
        net.report().notes
    };
    let note = "2 packets went into a switch and did not come out";
    assert_eq!(dropping(&[packet(1), packet(2)]), [note]);
    let to = |address| datagram(["10.0.0.1", address], 9, b"data");
    // One with INT breaks `int.lost`.
    assert_eq!(dropping(&[to("10.0.255.1"), to("192.0.2.1"), md(&[9], 7)]), [""; 0]);
}

#[test]
fn a_packet_on_a_link_that_fails_is_no_drop_of_the_switch() {
    for (sent, drops) in [(49, 1), (50, 0), (199, 0), (200, 1)] {
        let mut net = Net::line(BASELINE);
        (net.link(1).delay, net.link(1).down) =
            (Some(Span(100 * MICROSECOND)), outage(150, Some(200)));
        let report = net.send(sent - 1, "a s t", &packet(1)).report();
        assert_eq!(saying(&report.notes, "1 packet went into a switch"), drops, "{sent}");
    }
}

#[test]
fn a_device_that_only_manages_congestion_must_hand_sinc_on() {
    let mut net = Net::of(Lab::new("").playing(Role::CcmSwitch));
    net.lab.setup.capture.view = Some(View::Switch);
    let request = fetch_add(0, 1, 1, 5).frame().bytes;
    net.at(0, 0, &tagged(0, 0, &request)).last().direction = Direction::In;
    let output = tagged(0, 0, &request.raw(TTL, &[1]));
    net.at(1, 1, &output).last().direction = Direction::Out;
    net.report().fails("transit.unchanged", "ip.checksum");
}

#[test]
fn frames_without_ip_are_not_taken_for_one_another() {
    let arp = packet(1).raw(12, &[8, 6]);
    let finding = through_s(&arp, &tagged(0x80, 0, &arp)).fails("ccm.format", "reserved bits");
    assert_eq!(numbers(&finding), [2]);
}

#[test]
fn a_switch_with_a_link_missing_may_have_had_the_packet_from_there() {
    let mut net = Net::line(BASELINE);
    net.names[0].clear();
    net.send(0, "z t s", &packet(1)).send(2, "s t z", &packet(1).with(42 + 40, &[9]));
    let report = net.report();
    report.passes();
    assert_eq!(counts(&report, TransitUnchanged), [2, 0, 0]);
    assert_eq!(report.nodes, ["t", "z"]);
    assert_eq!(saying(&report.notes, "the capture lacks links of nodes a and s"), 1);
}

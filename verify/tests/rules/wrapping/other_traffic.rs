//! `transit.unchanged` and `transit.lost`.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::NSH;
use sinckit_verify::Side::{In, Out};
use sinckit_verify::{Report, Rule};

const HOSTS: [[u8; 4]; 2] = [HOST, DESTINATION];
const STRANGER: [u8; 4] = [10, 7, 7, 7];
const LOST: &str = "1 other packet between the SINC hosts 10.0.0.1 and 10.0.9.9 never came out";

/// Beside a request and its result, which are the first frames of their sides.
fn beside(lab: &Lab, request: &Pkt, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let request = request.after(-2);
    let result = request.gets(0);
    lab.judge(&[&[request], inputs].concat(), &[&[result], outputs].concat())
}

fn crosses(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    beside(&Lab::new(""), &ticket(), inputs, outputs)
}

fn becomes(input: &Pkt, output: Pkt) -> Report {
    crosses(std::slice::from_ref(input), &[output.after(5)])
}

fn datagram() -> Pkt {
    udp(HOSTS, &[1; 40])
}

fn on_its_last_hop(packet: &Pkt) -> Pkt {
    edited(packet, |bytes| bytes[22] = 1)
}

/// Of `len` bytes with its header, from port 7 to port 9.
fn tcp(len: usize) -> Pkt {
    let mut segment = vec![0; len];
    (segment[1], segment[3], segment[12]) = (7, 9, 0x50);
    ipv4(6, HOSTS, &segment)
}

fn left_to_a_nic(packet: &Pkt) -> Pkt {
    spoilt(packet, |bytes| walk(bytes).offload_layer(2, bytes))
}

fn opaque(len: usize) -> Pkt {
    ethernet(0x7000, &vec![1; len - 14])
}

#[test]
fn what_must_come_out_and_what_need_not() {
    let icmp = |kind| ipv4(1, HOSTS, &[kind, 0, 0, 0, 0, 0, 0, 0]);
    for owed in [icmp(8), tcp(1500), left_to_a_nic(&tcp(536)), udp(HOSTS, &[1; 1600])] {
        crosses(&[owed], &[]).fails("transit.lost", LOST);
    }
    // Offloads may have cut or joined such segments.
    for free in [icmp(3), tcp(1501), left_to_a_nic(&tcp(537)), cut(&datagram(), 1)] {
        crosses(&[free], &[]).passes();
    }
    let report = crosses(&[on_its_last_hop(&datagram()), tcp(20)], &[tcp(20)]);
    report.passes();
    assert_eq!(counts(&report, Rule::TransitLost), [1, 0, 0]);
}

#[test]
fn traffic_to_many_need_not_come_out() {
    for to in [[224, 0, 0, 9], [255; 4]] {
        let request = fetch_add(0, 1, 1, 1).with(|it| it.ends.dst = to.into());
        beside(&Lab::new(""), &request, &[udp([HOST, to], &[1])], &[]).passes();
    }
}

#[test]
fn a_packet_with_hops_left_on_its_route_may_go_elsewhere() {
    let [src, dst] = ["2001:db8::1", "2001:db8::2"].map(|it| it.parse().unwrap());
    let request = ticket().with(|it| (it.ends.src, it.ends.dst) = (src, dst));
    let routed = request.over("ip, routing, udp").set("udp.dstport", 0, 9);
    let run =
        |left| beside(&Lab::new(""), &request, &[routed.set("ipv6.routing.segleft", 0, left)], &[]);
    run(1).passes();
    run(0).fails("transit.lost", "2001:db8::1 and 2001:db8::2");
}

#[test]
fn hosts_are_those_of_sound_sinc_that_went_in_at_any_time() {
    crosses(&[datagram().after(-900 * MS)], &[opaque(80).after(-500 * MS)])
        .fails("transit.lost", LOST);
    let damaged = fetch_add(0, 2, 1, 1).damaged();
    crosses(&[damaged, udp([[10, 0, 0, 2], DESTINATION], &[1])], &[]).passes();
    let far = fetch_add(0, 1, 1, 1).with(|it| it.header.source = 0xFFFF);
    beside(&Lab::new(""), &far, &[datagram()], &[]).fails("transit.lost", LOST);
}

#[test]
fn the_ends_of_a_tunnel_that_went_in_are_hosts() {
    let request = fetch_add(0, 1, 1, 1).over(NSH);
    let result = request.gets(0).set("ip.src", 0, 0xC000_0209);
    let lose = |from| {
        let other = udp([[192, 0, 2, from], [192, 0, 2, 4]], &[1]);
        judge(&[request.clone(), other], std::slice::from_ref(&result))
    };
    lose(3).fails("transit.lost", "192.0.2.3 and 192.0.2.4");
    lose(9).passes();
}

#[test]
fn it_is_waited_for_as_long_as_a_result_and_a_microsecond() {
    crosses(&[datagram()], &[datagram().after(60 * MS + 1)]).passes();
    crosses(&[datagram()], &[datagram().after(60 * MS + 2)]).fails("transit.lost", LOST);
}

#[test]
fn all_losses_are_counted_and_ten_are_named() {
    let sent: Vec<Pkt> = (0..12).map(|at| udp(HOSTS, &[at]).after(at.into())).collect();
    let report = crosses(&sent, &[]);
    let named = frames(&report.fails("transit.lost", "12 other packets"));
    assert_eq!(named, (2..12).map(|number| (In, number)).collect::<Vec<_>>());
    assert_eq!(counts(&report, Rule::TransitLost), [12, 12, 0]);
}

#[test]
fn each_copy_that_need_not_come_out_excuses_one_of_its_twins() {
    let copy = |at: i64| datagram().after(at * 10 * MS);
    let lost = |report: Report| counts(&report, Rule::TransitLost);
    assert_eq!(lost(crosses(&[copy(0), copy(1)], &[copy(0), copy(1)])), [2, 0, 0]);
    let sent = [on_its_last_hop(&copy(0)), copy(1), copy(2)];
    assert_eq!(lost(crosses(&sent, &[copy(1)])), [2, 1, 0]);

    let captured_from = |start| {
        let outputs = spanning([start, 900 * MS], &[copy(1)]);
        let request = ticket().after(500 * MS);
        lost(beside(&Lab::open(), &request, &[copy(0), copy(1), copy(2)], &outputs))
    };
    assert_eq!(captured_from(-MS), [3, 2, 0]);
    assert_eq!(captured_from(MS), [2, 1, 1]);
}

#[test]
fn an_alteration_is_named() {
    let sent = datagram();
    let altered = "a UDP packet from 10.0.0.1:7 to 10.0.9.9:9 was altered: ";
    for (output, words) in [
        (udp([STRANGER, DESTINATION], &[1; 40]), "ip.src is 10.7.7.7, expected 10.0.0.1"),
        (udp([HOST, STRANGER], &[1; 40]), "ip.dst is 10.7.7.7, expected 10.0.9.9"),
        (udp(HOSTS, &[1; 41]), "the IP payload's length is 49, expected 48"),
        (udp(HOSTS, &[2; 40]), "byte 8 of the IP payload is 02, expected 01"),
    ] {
        becomes(&sent, output).fails("transit.unchanged", &format!("{altered}{words}"));
    }
    becomes(&tcp(30), edited(&tcp(30), |bytes| bytes[38] = 1))
        .fails("transit.unchanged", "a TCP packet from 10.0.0.1:7 to 10.0.9.9:9 was altered");
}

#[test]
fn an_output_with_too_little_in_common_is_another_packet() {
    let readdressed = |len| [HOSTS, [HOST, STRANGER]].map(|hosts| udp(hosts, &vec![1; len]));
    let [sent, came] = readdressed(8);
    becomes(&sent, came).fails("transit.unchanged", "ip.dst");
    for [sent, came] in [
        readdressed(7),
        [datagram(), udp([STRANGER; 2], &[1; 40])],
        [datagram(), udp([HOST, STRANGER], &[2; 40])],
        [ipv4(99, HOSTS, &[1; 20]), ipv4(98, HOSTS, &[1; 20])],
    ] {
        becomes(&sent, came).fails("transit.lost", LOST);
    }
    becomes(&datagram(), cut(&datagram(), 1)).passes();
}

#[test]
fn the_likest_output_is_the_altered_one_whatever_came_out_long_before() {
    let own = (0..300).map(|at| ethernet(0x7000, &[9; 60]).after(at - 200 * MS));
    let likest = edited(&datagram(), |bytes| bytes[50..52].fill(5));
    let others = [udp(HOSTS, &[1; 41]), udp(HOSTS, &[2; 40]), likest];
    let report = crosses(&[datagram()], &own.chain(others).collect::<Vec<_>>());
    let finding = report.fails("transit.unchanged", "byte 16 of the IP payload is 05");
    assert_eq!(frames(&finding), [(Out, 304), (In, 2)]);
}

#[test]
fn a_checksum_may_be_filled_in_but_not_spoilt() {
    becomes(&left_to_a_nic(&tcp(30)), tcp(30)).passes();
    let damaged = spoilt(&datagram(), |bytes| bytes[40..42].copy_from_slice(&[0, 1]));
    becomes(&damaged, damaged.clone()).passes();
    let report = crosses(&[datagram(), tcp(20)], &[damaged.after(1), tcp(20)]);
    let finding = report.fails("transit.unchanged", "came out damaged: udp.checksum is 0x0001");
    assert_eq!(frames(&finding), [(Out, 3), (In, 2)]);
}

#[test]
fn a_fragment_has_data_where_a_checksum_would_be() {
    for (protocol, at) in [(17, 6), (6, 16)] {
        let fragment = edited(&ipv4(99, HOSTS, &[1; 24]), |it| (it[21], it[23]) = (8, protocol));
        becomes(&fragment, edited(&fragment, |bytes| bytes[34 + at] = 2))
            .fails("transit.unchanged", &format!("byte {at} of the IP payload is 02, expected 01"));
    }
}

#[test]
fn behind_an_unknown_ether_type_the_payload_counts() {
    let change = |sent: &Pkt, bytes: std::ops::Range<usize>| {
        becomes(sent, spoilt(sent, |frame| frame[bytes].fill(2)))
    };
    change(&opaque(69), 68..69).fails("transit.unchanged", "the payload past byte 32 is different");
    change(&opaque(69), 14..30).fails("transit.unchanged", "EtherType 0x7000 was altered: byte 0");
    change(&ethernet(0x0600, &[1; 60]), 14..15).fails("transit.unchanged", "EtherType 0x0600");
    becomes(&opaque(80), opaque(81)).fails("transit.unchanged", "length is 67, expected 66");
    becomes(&opaque(80), spoilt(&opaque(80), |bytes| bytes.extend([0; 4]))).passes();
    for bit in 0..12 {
        becomes(&opaque(80), ethernet(0x7000 | 1 << bit, &[1; 66]))
            .fails("transit.unchanged", "EtherType 0x7000 was altered");
    }

    // With most of its head different, it is another frame.
    change(&opaque(69), 14..31).passes();
    let to_many = spoilt(&opaque(80), |bytes| bytes[0] = 0xFF);
    for unjudged in [opaque(68), to_many, ethernet(0x0806, &[1; 60]), ethernet(1500, &[1; 60])] {
        change(&unjudged, 14..15).passes();
    }
    becomes(&cut(&opaque(80), 4), opaque(80)).passes();
}

#[test]
fn near_the_start_an_alteration_stands_only_if_the_input_had_to_come_out() {
    let run = |sent: Pkt, outputs_from| {
        let altered = edited(&sent, |bytes| bytes[50] = 2).after(5);
        let outputs = spanning([outputs_from, 900 * MS], &[altered]);
        let report = beside(&Lab::open(), &ticket().after(10), &[sent], &outputs);
        counts(&report, Rule::TransitUnchanged)
    };
    assert_eq!(run(datagram(), -1), [1, 1, 0]);
    assert_eq!(run(datagram(), 1), [0, 0, 1]);
    assert_eq!(run(on_its_last_hop(&datagram()), -1), [0, 0, 1]);
    assert_eq!(run(udp([HOST, STRANGER], &[1; 40]), -1), [0, 0, 1]);
}

#[test]
fn a_changed_port_or_type_goes_by_its_own_name() {
    becomes(&tcp(60), edited(&tcp(60), |bytes| bytes[37] = 8))
        .fails("transit.unchanged", "tcp.dstport is 8, expected 9");
    becomes(&opaque(80), ethernet(0x7001, &[1; 66]))
        .fails("transit.unchanged", "eth.type is 0x7001, expected 0x7000");
}

#[test]
fn a_fragment_is_not_said_to_have_ports() {
    for protocol in [6, 17] {
        let fragment = |last| {
            let data = [&[1; 47][..], &[last]].concat();
            edited(&ipv4(protocol, HOSTS, &data), |bytes| bytes[21] = 8)
        };
        let words = format!("a packet of IP protocol {protocol} from 10.0.0.1 to 10.0.9.9");
        becomes(&fragment(1), fragment(2)).fails("transit.unchanged", &words);
    }
}

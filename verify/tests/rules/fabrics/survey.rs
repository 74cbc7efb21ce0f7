//! What the verifier says of an input without SINC, and of the gaps of several shards.

use super::net::{A_TO_Z, A_TO_Z_V6, datagram, tagged};
use crate::int_lab::{Bytes, Edit, ip, plain};
use crate::lab::{Lab, Outcome, Pkt, batch, total};
use sinckit_verify::{Report, Shard, ShardReport, judge};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Frame, FrameBuf, Recorded};

fn surveyed(inputs: &[Bytes]) -> Report {
    let (lab, frame) = (Lab::new(""), |bytes: &Bytes| FrameBuf::from(&Frame::ethernet(0, bytes)));
    let inputs = Vec::from_iter(inputs.iter().map(frame));

    let [inputs, outputs] = [&inputs[..], &[]].map(Recorded::new);
    let Ok(report) = judge(inputs, outputs, &lab.profile, &lab.setup, &lab.options);
    report
}

#[test]
fn an_input_without_sinc_is_listed_by_kind() {
    let of_type = |ether_type: u16| plain().raw(12, &ether_type.to_be_bytes());
    let frames = [
        plain(),
        plain(),
        plain().with(20, &[0x20]),
        ip(6, &[&[0; 12], &[0x50], &[0; 7]]),
        ip(1, &[&[0; 8]]),
        datagram(A_TO_Z_V6, 9, b"").raw(20, &[58]),
        ip(254, &[b"data"]),
        of_type(0x0806),
        of_type(0x88CC),
        of_type(0x9000),
    ];
    surveyed(&frames).is_inconclusive(
        "10 frames (1 ARP, 2 ICMP, 1 IP fragments, 1 LLDP, 1 TCP, 2 UDP, 1 other, 1 other IP)",
    );
    surveyed(&frames[3..]).is_inconclusive("; check the capture point and filter, or craft");
    surveyed(&[tagged(0, 0, &plain())]).is_inconclusive("say with --role what the device is");
}

#[test]
fn a_header_s_copy_inside_a_further_tunnel_is_not_judged() {
    let nested = batch(0, 1)[0].over("ip, udp, vxlan, ethernet, mpls, mpls, copy, ip, udp");
    surveyed(&[nested.frame().bytes]).is_inconclusive("with a copy, inside a further tunnel");
}

#[test]
fn a_frame_that_is_cut_in_a_tunnel_counts_only_if_the_tunnel_can_carry_sinc() {
    let sent = batch(0, 1);
    let beside = |headers| {
        let cut = sent[0].after(9).over(headers).with(|it| it.snap = 70);
        Lab::new("").judge(&[&sent[..], &[cut]].concat(), &[total(&sent)])
    };
    beside("ip, udp, vxlan, ethernet, ip, udp").passes();
    beside("ip, udp, geneve, ethernet, ip, udp").is_inconclusive("1 frame could not be read");
}

/// A bare header to port 5000.
fn headed(change: fn(&mut Header)) -> Bytes {
    let (mut header, mut bytes) = (Header { sources: 3, ..Header::default() }, [0; 16]);
    change(&mut header);
    header.emit(&mut bytes);
    datagram(A_TO_Z, 5000, &bytes)
}

#[test]
fn a_datagram_looks_like_sinc_if_it_starts_like_a_request() {
    let cases = [
        (headed(|_| {}), true),
        (headed(|it| it.done = true), false),
        (headed(|it| it.reserved = 1), false),
        (headed(|it| it.sources = 4096), true),
        (headed(|it| it.sources = 4097), false),
        (headed(|it| it.sources = 0), false),
        (headed(|it| (it.sources, it.op) = (0, 1)), true),
        (headed(|it| it.offset = 16), true),
        (headed(|it| it.offset = 17), false),
        (datagram(A_TO_Z, 5000, &headed(|_| {})[42..57]), false),
    ];
    for (case, (frame, is_alike)) in cases.into_iter().enumerate() {
        let said = surveyed(&[frame]).inconclusive.concat();
        assert_eq!(said.contains("UDP port 5000 looks like SINC (1 packet)"), is_alike, "{case}");
    }
}

#[test]
fn a_port_looks_like_sinc_if_most_of_its_datagrams_do() {
    let mixed = |alike: usize, others: usize| {
        let frames = [vec![headed(|_| {}); alike], vec![headed(|it| it.done = true); others]];
        surveyed(&[frames.concat(), vec![plain(); 9]].concat())
    };
    mixed(3, 2).is_inconclusive("UDP port 5000 looks like SINC (3 packets)");
    mixed(2, 2).is_inconclusive("its UDP goes to port 5000, 9, and none of that looks like SINC");
}

#[test]
fn a_gap_in_one_shard_s_capture_is_a_gap_of_the_whole_run() {
    let sent = batch(0, 1);
    let shard = |index, drops, more: &[Pkt]| {
        let mut lab = Lab { drops, ..Lab::new("") };
        lab.options.shard = Shard::new(index, 2).unwrap();
        lab.judge(&[&sent, more].concat(), &[total(&sent)])
    };
    let cut = [sent[0].after(9).with(|it| it.snap = 20)];
    for (one, other) in [(0, 1), (1, 0)] {
        let merged = |drops, more: &[Pkt]| {
            let mut reports = [shard(one, drops, more), shard(other, [0, 0], &[])];
            reports.rotate_left(one as usize);
            ShardReport::merge(&reports).unwrap()
        };
        assert_eq!(merged([0, 3], &[]).warnings, ["the output capture records 3 dropped frames"]);
        merged([0, 0], &cut).is_inconclusive("1 frame could not be read far enough to judge");
    }
}

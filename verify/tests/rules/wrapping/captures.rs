//! What is read from a capture: its times, its files, and which of its frames are SINC.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::{Report, Shard, ShardReport};
use sinckit_wire::{FrameBuf, Origin, Role};

/// Several files a side, whose frames stay in the order given.
fn as_written(lab: &Lab, inputs: &[&[Pkt]], outputs: &[&[Pkt]]) -> Report {
    let [inputs, outputs] = [(inputs, 0), (outputs, 1)].map(|(files, file)| {
        let number = |(packet, number): (&Pkt, u64)| FrameBuf {
            origin: Origin { file, number },
            ..packet.frame()
        };
        let frames = |packets: &&[Pkt]| packets.iter().zip(1..).map(number).collect();
        files.iter().map(frames).collect::<Vec<Vec<FrameBuf>>>()
    });
    lab.judge_files(&inputs, &outputs)
}

/// Group 6 falls to the first shard, and group 7 to the second.
fn in_two_shards(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let reports = [0, 1].map(|index| {
        let mut lab = Lab::new("");
        lab.options.shard = Shard::new(index, 2).unwrap();
        lab.judge(inputs, outputs)
    });
    ShardReport::merge(&reports).unwrap()
}

/// Batches a second apart, and their results.
fn run() -> (Vec<Pkt>, [Pkt; 5]) {
    let batches = [0, 1, 2, 3, 4].map(|seq| batch(1000 * MS * i64::from(seq), seq));
    (batches.concat(), batches.map(|batch| total(&batch)))
}

#[test]
fn time_may_step_back_by_half_of_slack() {
    let warnings = |step: i64| {
        let sent = [fetch_add(step, 1, 1, 1), fetch_add(0, 2, 1, 1)];
        let report = as_written(&Lab::new(""), &[&sent], &[&[sent[1].gets(0), sent[0].gets(1)]]);
        report.passes();
        report.warnings
    };
    assert_eq!(warnings(25 * MS), [""; 0]);
    tells(&warnings(25 * MS + 1), "time steps back by 25ms at frame 2 of in");
}

#[test]
fn an_output_may_be_missing_once_the_file_of_one_port_has_ended() {
    let (inputs, [first, second, _, _, last]) = run();
    as_written(&Lab::open(), &[&inputs], &[&[first, last], &[second]])
        .is_inconclusive("one port's file starts later or ends earlier");
}

#[test]
fn what_the_files_cover_is_put_on_the_inputs_clock() {
    let (inputs, outputs) = run();
    let [a, b, _, d, e] = outputs.map(|output| output.after(-5000 * MS));
    let mut lab = Lab::open();
    lab.options.one_clock = false;
    let report = as_written(&lab, &[&inputs], &[&[a, d], &[b, e]]);
    report.fails("sinc.lost", "SeqNum 2");
    tells(&report.warnings, "5s behind");
}

#[test]
fn a_frame_that_is_cut_within_its_header_is_not_read_as_sinc() {
    for headers in [UDP, NSH] {
        let start = request(0, 0xF000, 1, 1, vec![]).over(headers);
        let result = start.result(vec![]);
        turns(&Lab::new(""), &start, &result).passes();
        let report = judge(std::slice::from_ref(&start), &[result.clone(), cut(&result, 1)]);
        report.is_inconclusive("needs 16 bytes, the capture kept 15");
        assert_eq!(report.traffic.sinc_out, 1);
    }
}

#[test]
fn a_low_port_gets_sinc_only_if_it_asked() {
    let request = ticket().with(|it| it.ends.src_port = 80);
    let unasked = request.gets(0).with(|it| it.ends.dst_port = 81);
    let report = judge(std::slice::from_ref(&request), &[request.gets(0), unasked]);
    report.passes();
    assert_eq!(report.traffic.sinc_out, 1);
}

#[test]
fn without_sinc_only_the_inputs_are_described() {
    let other = udp([HOST, DESTINATION], &[1]);
    turns(&Lab::new(""), &other, &other).is_inconclusive("in its 1 frame (1 UDP)");
    let tagged = lone().over("tag, ip, udp").set("udp.dstport", 0, 9);
    judge(&[tagged], &[]).is_inconclusive("it has congestion management or INT");
}

#[test]
fn only_a_tag_on_the_link_keeps_sinc_from_being_judged() {
    let tagged = ticket().over("tag, ip, udp");
    let report = judge(&[tagged.clone(), tagged.after(1)], &[tagged.after(2)]);
    report.is_inconclusive("2 packets had SINC behind a C-tag or INT");
    assert_eq!(report.traffic.sinc_in, 0);
    let extended = ticket().over("ipv6, hop-by-hop");
    turns(&Lab::new(""), &extended, &extended.gets(0)).passes();
}

#[test]
fn results_among_the_inputs_suggest_swapped_files() {
    let report = turns(&Lab::new(""), &ticket().gets(0), &ticket().after(2));
    tells(&report.warnings, "are --in and --out swapped?");
}

#[test]
fn the_copy_names_a_packet_that_comes_in_a_tunnel() {
    let other_inside = |packet: Pkt| packet.set("sinc.seq", 0, 9);
    let request = ticket().over(NSH);
    turns(&Lab::new(""), &other_inside(request.clone()), &other_inside(request.gets(0))).passes();
    let egress = Lab::new("").playing(Role::EgressProxy);
    turns(&egress, &other_inside(request), &ticket().after(1)).passes();
}

#[test]
fn a_shard_knows_the_results_of_the_others() {
    let regroup = |it: &Pkt| it.with(|it| (it.header.group, it.body) = (6, words(&[1000, 3000])));
    let (earlier, later) = (batch(0, 1).iter().map(regroup).collect::<Vec<_>>(), batch(MS, 2));
    let outputs = [earlier[2].result(words(&[3000, 9000])), later[2].result(words(&[3007, 9070]))];
    in_two_shards(&[earlier, later].concat(), &outputs).fails("batch.value", "left in the slot");
}

#[test]
fn a_damaged_contribution_makes_no_hosts_in_any_shard() {
    let sent = lone().with(|it| it.header.source = 0xFFFF);
    let other = udp([HOST, DESTINATION], &[1]);
    in_two_shards(&[sent.damaged(), other.clone()], &[]).passes();
    in_two_shards(&[sent.clone(), other], &[sent.after(MS)]).fails("transit.lost", "1 other");
}

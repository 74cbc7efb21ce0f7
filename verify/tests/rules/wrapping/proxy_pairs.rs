//! Which input of a proxy an output belongs to, and what is left over.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::Rule;
use sinckit_verify::Side::{In, Out};
use sinckit_wire::Role::IngressProxy;

fn ingress(drops: [u64; 2]) -> Lab {
    Lab { drops, ..Lab::new("") }.playing(IngressProxy)
}

fn wrapped(packet: &Pkt) -> Pkt {
    packet.over(NSH).after(5)
}

#[test]
fn repeats_may_overtake_each_other() {
    let numbered = |headers, psn| lone().over(headers).set("infiniband.bth.psn", 0, psn);
    let outputs = [numbered(GENEVE, 2).after(5), numbered(GENEVE, 1).after(6)];
    ingress([0; 2]).judge(&[numbered(ROCE, 1), numbered(ROCE, 2).after(1)], &outputs).passes();
}

#[test]
fn a_faulty_output_is_shown_with_the_input_that_has_its_hosts_and_its_bytes() {
    for second in [lone().with(|it| it.ends.src_port = 9), lone().with(|it| it.body[0] = 1)] {
        let outputs = [second.after(5), lone().after(6)];
        let report = ingress([0; 2]).judge(&[lone(), second.after(1)], &outputs);
        let shown: Vec<_> = report.findings.iter().map(frames).collect();
        assert_eq!(shown, [[(Out, 1), (In, 2)], [(Out, 2), (In, 1)]]);
    }
}

#[test]
fn the_inner_header_names_an_output_before_the_copy_does() {
    let second = lone().after(1).with(|it| it.header.seq = 2);
    let outputs = [wrapped(&lone()).set("sinc.copy.seq", 0, 2), wrapped(&second)];
    ingress([0; 2])
        .judge(&[lone(), second], &outputs)
        .fails("proxy.encap", "the copy differs from the header: sinc.copy.seq is 2, expected 1");
    let renamed = wrapped(&lone()).set("sinc.copy.seq", 0, 8).set("sinc.seq", 0, 9);
    turns(&ingress([0; 2]), &lone(), &renamed)
        .fails("proxy.encap", "under another name: sinc.seq is 9, expected 1");
}

#[test]
fn with_inputs_dropped_other_bytes_may_be_those_of_another_packet() {
    let lab = ingress([1, 0]);
    let changed = |packet: &Pkt| wrapped(&packet.with(|it| it.body[0] = 1));
    turns(&lab, &lone(), &changed(&lone())).fails("proxy.encap", "sinc.value[0]");
    let malformed = lone().with(|it| it.header.offset = 99);
    for sent in [ticket(), malformed] {
        turns(&lab, &sent, &changed(&sent)).is_inconclusive("1 dropped frame");
    }
    let twice = [lone(), lone().after(1)];
    lab.judge(&twice, &[wrapped(&lone()), changed(&lone())]).is_inconclusive("1 dropped frame");
    lab.judge(&twice, &[wrapped(&lone()), lone().after(6)]).fails("proxy.encap", "without a");
    turns(&lab, &lone().damaged(), &wrapped(&lone())).is_inconclusive("1 dropped frame");
}

#[test]
fn a_copy_on_another_port_may_be_that_of_a_repeat() {
    let outputs = [0, 1].map(|port| wrapped(&lone()).with(|it| it.port = port));
    let report = ingress([0; 2]).judge(&[lone(), lone().after(1)], &outputs);
    report.passes();
    assert_eq!(report.findings, []);
}

#[test]
fn a_lost_packet_settles_nothing() {
    let report = ingress([0; 2]).judge(&[lone()], &[]);
    let counted = [Rule::Lost, Rule::Checksum].map(|rule| counts(&report, rule));
    assert_eq!(counted, [[1, 1, 0], [0; 3]]);
    ingress([0, 1]).judge(&[lone()], &[]).is_inconclusive("1 dropped frame");
    let stranger = wrapped(&ticket()).after(900 * MS);
    turns(&Lab::open().playing(IngressProxy), &lone(), &stranger.with(|it| it.header.seq = 2))
        .is_inconclusive("no output belongs to any input");
}

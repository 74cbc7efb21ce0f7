//! A destination that gets results from the switch, and partials beside their hosts.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Report, Rule};
use sinckit_wire::Role::Destination;

fn finishes(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    Lab::new("").playing(Destination).judge(inputs, outputs)
}

/// Node 100 has the first `below` of the hosts.
fn behind_a_tree(hosts: u16, below: u16) -> Lab {
    let all: Vec<u16> = (1..=hosts).collect();
    let (leaf, rest) = all.split_at(below.into());
    let root = [rest, &[100]].concat();
    let tree = format!("leaf: {{id: 100, children: {leaf:?}}}, root: {{children: {root:?}}}");
    Lab::with_setup(&format!("groups: {{7: {{sources: {all:?}, tree: {{{tree}}}}}}}"))
        .playing(Destination)
}

/// What `source` sends at `time`, in a batch of `hosts`.
fn part(time: i64, source: u16, hosts: u16, value: i64) -> Pkt {
    request(time, SUM, source, 1, words(&[value])).with(|it| it.header.sources = hosts)
}

/// Hosts 1 to 3 send 1, 2 and 4, and node 100 sends 30 for the first two.
fn overlapping() -> [Pkt; 4] {
    [(1, 1), (2, 2), (100, 30), (3, 4)].map(|(source, value)| part(0, source, 3, value))
}

#[test]
fn contributions_are_owed_an_answer_unless_the_switch_s_was_delivered() {
    let result = total(&batch(0, 1)).after(MS);
    let inputs = spanning([-3000 * MS, MS], &[batch(0, 1), vec![result.clone()]].concat());
    let report = finishes(&inputs, &spanning([-MS, 2000 * MS], &[result.after(1)]));
    report.passes();
    assert_eq!(report.operations, []);
    finishes(&inputs, &[]).fails("sinc.lost", "no answer to what sources 1, 2 and 3 sent");
}

#[test]
fn each_parity_must_reach_the_application_but_only_one_sum() {
    let results =
        |op| [3, 4].map(|at| request(0, op, 1, 1, vec![]).result(vec![2, at, 0, 0, 9, 9, 9, 9]));
    let (parities, sums) = (results(0x2100), results(SUM));
    finishes(&parities, &parities.each_ref().map(|it| it.after(1))).passes();
    finishes(&parities, &[parities[0].after(1)])
        .fails("sinc.lost", "never reached the application");
    let from_another = parities[0].with(|it| it.header.source = 2);
    finishes(&[parities[0].clone(), from_another], &[parities[0].after(1)]).passes();
    finishes(&sums, &[sums[0].after(1)]).passes();
}

#[test]
fn registers_may_follow_a_result_of_the_switch_as_it_is_delivered() {
    let reads = |upstream: i64, values: [i64; 2]| {
        let handed = fetch_add(0, 1, 1, 1).gets(upstream);
        let [before, a, b] = [1, 2, 3].map(|seq| fetch_add(i64::from(seq) * MS - 1500, 2, seq, 0));
        let outputs = [before.gets(0), handed.after(1), a.gets(values[0]), b.gets(values[1])];
        finishes(&[before, handed, a, b], &outputs)
    };
    reads(0, [1, 1]).passes();
    reads(0, [0, 0]).passes();
    reads(0, [0, 1]).fails("atomic.order", "");
    reads(5, [1, 1]).fails("atomic.order", "");
}

#[test]
fn hosts_that_come_alone_are_judged_as_without_a_tree() {
    let (lab, [a, b, _, c]) = (behind_a_tree(3, 2), overlapping());
    tells(&lab.judge(&[a.clone(), b.clone()], &[]).warnings, "source 3 never sent");
    let result = |value| c.result(words(&[value])).after(500 * MS);
    let inputs = [a.after(1200 * MS), a, b, c.clone()];
    lab.judge(&inputs, &[result(7), result(8).after(701 * MS)]).fails("batch.value", "");
}

#[test]
fn a_host_may_be_taken_alone_or_inside_its_partial() {
    let sent = overlapping();
    let gives = |value| behind_a_tree(3, 2).judge(&sent, &[sent[3].result(words(&[value]))]);
    gives(7).passes();
    gives(34).passes();
    gives(37).fails("batch.value", "no choice of packets that has each host once");
}

#[test]
fn an_overlapping_batch_is_owed_if_it_is_new_and_whole_in_time() {
    let (lab, [a, b, partial, c]) = (behind_a_tree(3, 2), overlapping());
    let whole_after = |time| lab.judge(&[a.clone(), partial.clone(), c.after(time)], &[]);
    whole_after(940 * MS - 1).fails("sinc.lost", "the application got no answer");
    assert_eq!(counts(&whole_after(940 * MS), Rule::Lost), [3, 0, 0]);
    let result = c.result(words(&[34])).after(500 * MS);
    let again = [&a, &b, &c].map(|it| it.after(1200 * MS));
    lab.judge(&[&[partial, c][..], &again].concat(), &[result]).passes();
}

#[test]
fn every_choice_among_ten_packets_that_share_hosts_is_tried() {
    let wrong = |hosts: u16, below, declared, snap| {
        let sent: Vec<Pkt> = (1..=hosts).chain([100]).map(|it| part(0, it, declared, 1)).collect();
        let result = cut(&sent[0].result(words(&[99])), snap);
        behind_a_tree(hosts, below).judge(&sent, &[result])
    };
    wrong(12, 9, 12, 0).fails("batch.value", "no choice of packets");
    // Too many packets, more hosts than the batch has, and a cut result.
    for report in [wrong(12, 10, 12, 0), wrong(4, 2, 3, 0), wrong(3, 2, 3, 1)] {
        report.is_inconclusive("both alone and inside partials");
    }
}

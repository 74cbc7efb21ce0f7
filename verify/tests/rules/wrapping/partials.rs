//! A leaf of a tree: the partial that it sends up, and the answer that it hands down.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::Rule;

/// After the episode of the contributions.
const LATER: i64 = 300 * MS;

fn leaf(lab: Lab) -> Lab {
    let setup = Lab::with_setup("groups: {7: {tree: {leaf: {id: 100, children: [1, 2]}}}}").setup;
    Lab { setup, ..lab }
}

fn whole() -> Lab {
    leaf(Lab::new(""))
}

fn dropping(drops: [u64; 2]) -> Lab {
    Lab { drops, ..whole() }
}

/// Two contributions, and at 2 µs their partial.
fn round(loopback: bool) -> [Pkt; 3] {
    let [a, b] = [0, 1].map(|at| batch(0, 1)[at].with(|it| it.header.loopback = loopback));
    let partial = b.after(1).with(|it| (it.header.source, it.body) = (100, words(&[3, 30])));
    [a, b, partial]
}

fn sum(of: &Pkt, time: i64) -> Pkt {
    let gap = &of.body[..of.header.offset.into()];
    of.result([gap, &words(&[7, 70])].concat()).with(|it| it.time = time)
}

fn with_gap(packet: &Pkt, gap: i64) -> Pkt {
    packet.with(|it| (it.header.offset, it.body) = (4, [&words(&[gap]), &it.body[..]].concat()))
}

/// The contributions and the answer at `time`; the partial and the two results.
fn exchange(time: i64) -> [[Pkt; 3]; 2] {
    let [a, b, partial] = round(true);
    let outputs = [partial.clone(), sum(&a, time + 1), sum(&b, time + 1)];
    [[a, b, sum(&partial, time)], outputs]
}

#[test]
fn a_partial_goes_where_its_contributions_were_sent() {
    let [a, b, partial] = round(false);
    let run =
        |change: fn(&mut Pkt)| whole().judge(&[a.clone(), b.clone()], &[partial.with(change)]);
    run(|it| it.ends.dst = [10, 0, 9, 8].into())
        .fails("sinc.loopback", "did not go onward: ip.dst is 10.0.9.8, expected 10.0.9.9");
    run(|it| (it.ends.src_port, it.ends.dst_port) = (62000, 5000))
        .fails("sinc.loopback", "did not go onward: udp.dstport is 5000, expected 62000");
    run(|it| *it = it.over(MPLS))
        .fails("sinc.header", "each of its contributions: the tunnel is mpls, expected none");
    run(|it| *it = cut(it, 1)).is_inconclusive("the snap length cut the data of 1 output");
}

#[test]
fn a_partial_has_the_gap_of_one_contribution_also_when_another_repeats() {
    let [a, b, partial] = round(false);
    let (inputs, right) = ([a.clone(), with_gap(&b, 5)], with_gap(&partial, 5));
    whole().judge(&inputs, &[with_gap(&partial, 6)]).fails("sinc.header", "the gap of none");
    let inputs = [&inputs[..], &[a.after(LATER)]].concat();
    whole().judge(&inputs, &[right.after(LATER), right]).passes();
}

#[test]
fn a_contribution_that_is_forwarded_changed_is_no_partial() {
    let changed = lone().after(MS).with(|it| it.body[3] = 9);
    turns(&whole(), &lone(), &changed).fails("sinc.unchanged", "sinc.value[0] is 9, expected 1");
}

#[test]
fn only_a_result_with_l_may_be_one_that_was_saved_before_the_captures() {
    let run = |loopback, start| {
        let [a, b, _] = round(loopback);
        let span = [start, 900 * MS];
        let outputs = spanning(span, &[sum(&a, 5)]);
        let report = leaf(Lab::open()).judge(&spanning(span, &[a, b]), &outputs);
        counts(&report, Rule::BatchComplete)
    };
    assert_eq!(run(true, -500 * MS), [0, 0, 1]);
    assert_eq!(run(true, -2000 * MS), [1, 1, 0]);
    assert_eq!(run(false, -500 * MS), [1, 1, 0]);
}

#[test]
fn an_answer_has_the_id_and_the_shape_of_a_sound_partial() {
    let [[a, b, answer], [partial, ..]] = exchange(20);
    let forwards = |answer: Pkt, partial: Pkt| {
        whole().judge(&[a.clone(), b.clone(), answer.clone()], &[partial, answer.after(1)])
    };
    forwards(answer.with(|it| it.header.sources = 4), partial.clone()).passes();
    forwards(answer, partial.with(|it| it.header.source = 2))
        .fails("sinc.header", "sinc.source is 2, expected 100");
}

#[test]
fn contributions_alone_settle_nothing() {
    let [a, b, _] = round(true);
    let stranger = ticket().gets(0).after(900 * MS);
    leaf(Lab::open()).judge(&[a, b], &[stranger]).is_inconclusive("no output belongs to any input");
}

#[test]
fn a_child_s_wrong_data_is_named_and_explained() {
    let [inputs, [partial, first, second]] = exchange(20);
    let gets = |data: [i64; 2]| {
        let wrong = second.with(|it| it.body = words(&data));
        whole().judge(&inputs, &[partial.clone(), first.clone(), wrong])
    };
    gets([3, 30])
        .fails("batch.value", "sinc.value[0] is 3, expected 7; it is the node's own partial");
    assert_eq!(gets([7, 71]).fails("batch.value", "sinc.value[1] is 71, expected 70").why, None);
}

#[test]
fn after_a_late_answer_each_child_gets_its_own_gap() {
    let [a, b, partial] = round(true);
    let [a, b, partial] = [with_gap(&a, 1), with_gap(&b, 2), with_gap(&partial, 2)];
    let outputs = [partial.clone(), sum(&a, LATER + 1), sum(&b, LATER + 1)];
    whole().judge(&[a, b, sum(&partial, LATER)], &outputs).passes();
}

#[test]
fn a_cut_result_for_a_late_repeat_is_not_held_to_the_answer() {
    let [inputs, outputs] = exchange(20);
    let inputs = [&inputs[..], &[inputs[0].after(LATER)]].concat();
    let outputs = [&outputs[..], &[cut(&outputs[1], 1).after(LATER)]].concat();
    whole().judge(&inputs, &outputs).is_inconclusive("the snap length cut the data of 1 output");
}

#[test]
fn results_are_owed_while_the_node_surely_has_the_contributions() {
    let unserved = "the answer to the partial came in, but source 2 got no result";
    let skips = |lab: Lab, time| {
        let [inputs, outputs] = exchange(time);
        lab.judge(&inputs, &outputs[..2])
    };
    // That is for `retain` less `timeout`, `slack` and a microsecond, from the partial on.
    let brief = || leaf(Lab::new("sinc: {retain: 80ms}"));
    skips(brief(), 20 * MS).fails("sinc.loopback", unserved);
    skips(brief(), 20 * MS + 1).passes();
    skips(dropping([0, 1]), 20).is_inconclusive("1 dropped frame");

    let [inputs, outputs] = exchange(20);
    let ended_at = |time| {
        let end = request(time, 0xF100, 1, 9, vec![]);
        let outputs = [&outputs[..2], &[end.result(vec![])]].concat();
        whole().judge(&[&inputs[..], &[end]].concat(), &outputs)
    };
    ended_at(10).passes();
    ended_at(-2000 * MS).fails("sinc.loopback", unserved);
}

#[test]
fn a_result_too_many_is_excused_only_by_what_could_explain_it() {
    let [[a, b, answer], [partial, first, second]] = exchange(20);
    let inputs = [a.clone(), b.clone(), answer];
    let doubled = [partial, first.clone(), first.after(1), second.clone()];
    let unasked = [a.after(2), b.after(2), first, second];
    let verdicts = |outputs: &[Pkt]| {
        let span = [-500 * MS, 900 * MS];
        let reports = [
            whole().judge(&inputs, outputs),
            dropping([1, 0]).judge(&inputs, outputs),
            dropping([0, 1]).judge(&inputs, outputs),
            leaf(Lab::open()).judge(&spanning(span, &inputs), &spanning(span, outputs)),
        ];
        reports[0].fails("sinc.spurious", "source 1 got more results than answers to partials");
        reports.map(|report| report.rule(Rule::Spurious).violations)
    };
    assert_eq!(verdicts(&doubled), [1, 0, 1, 1]);
    // The partial may be what the captures lack.
    assert_eq!(verdicts(&unasked), [1, 0, 0, 0]);
}

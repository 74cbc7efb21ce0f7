//! One node of a tree, and the destination behind it.

use crate::lab::*;
use sinckit_wire::Role;

const TREE: &str = "groups: {7: {sources: [1, 2, 3], tree: {
    leaf: {id: 100, children: [1, 2]}, root: {children: [100, 3]}}}}";

fn at(node: &str) -> Lab {
    Lab::with_setup(&format!("{TREE}\ntopology: {{device: {node}}}"))
}

/// The three hosts' contributions, and the leaf's partial.
fn round(loopback: bool) -> [Pkt; 4] {
    let [a, b, c] = [0, 1, 2].map(|at| batch(0, 1)[at].with(|it| it.header.loopback = loopback));
    let partial = b.after(1).with(|it| (it.header.source, it.body) = (100, words(&[3, 30])));
    [a, b, c, partial]
}

fn sum(of: &Pkt, time: i64) -> Pkt {
    of.result(words(&[7, 70])).with(|it| it.time = time)
}

/// A leaf's inputs and outputs with L=1, when the answer comes at `time`.
fn exchange(time: i64) -> (Vec<Pkt>, Vec<Pkt>) {
    let [a, b, _, partial] = round(true);
    let outputs = vec![partial.clone(), sum(&a, time + 1), sum(&b, time + 1)];
    (vec![a, b, sum(&partial, time)], outputs)
}

/// Within the batch's episode, and long after it.
const ANSWER_TIMES: [i64; 2] = [20, 300 * MS];

#[test]
fn a_partial_has_the_node_s_id_and_its_children_s_data() {
    let [a, b, _, partial] = round(false);
    let (inputs, lab) = ([a.clone(), b], at("leaf"));
    let judge = |change: fn(&mut Pkt)| lab.judge(&inputs, &[partial.with(change)]);
    judge(|_| {}).passes();
    judge(|it| it.ends.src = [10, 9, 9, 9].into()).passes();
    judge(|it| it.body = words(&[3, 31])).fails("batch.value", "expected 30");
    judge(|it| it.body.truncate(4)).fails("batch.value", "not as long");
    judge(|it| it.header.source = 2).fails("sinc.header", "sinc.source");
    judge(|it| it.header.sources = 2).fails("sinc.header", "sinc.sources");
    judge(|it| it.header.loopback = true).fails("sinc.header", "a partial");
    judge(|it| it.header.reserved = 1).fails("sinc.reserved-zero", "a partial");
    judge(|it| it.header.done = true).fails("batch.complete", "below the root");
    judge(|it| it.ends.dst = [10, 0, 0, 1].into()).fails("sinc.loopback", "did not go onward");
    judge(|it| *it = it.damaged()).fails("sinc.checksum", "");
    judge(|it| it.time += 70 * MS).fails("batch.timeout", "held");
    lab.judge(&inputs, &[]).fails("sinc.lost", "the batch was whole");
    lab.judge(&inputs, &[partial.clone(), a.after(5)]).fails("batch.once", "source 1");
}

#[test]
fn a_second_partial_needs_a_repeat() {
    let [a, b, _, partial] = round(false);
    for delay in ANSWER_TIMES {
        let outputs = [partial.clone(), partial.after(delay)];
        at("leaf").judge(&[a.clone(), b.clone(), a.after(delay)], &outputs).passes();
        at("leaf").judge(&[a.clone(), b.clone()], &outputs).fails("sinc.spurious", "");
    }
}

#[test]
fn a_node_that_lacks_a_child_forwards_what_it_has() {
    let [a, _, _, partial] = round(false);
    let early = partial.with(|it| it.body.clone_from(&a.body));
    let report = at("leaf").judge(std::slice::from_ref(&a), &[a.after(10 * MS)]);
    report.passes();
    assert!(report.warnings.concat().contains("source 2 never sent"), "{:?}", report.warnings);
    at("leaf").judge(&[a], &[early]).fails("batch.complete", "1 of 2");
    at("root").judge(std::slice::from_ref(&partial), &[partial.after(10 * MS)]).passes();
    at("root").judge(&[partial], &[]).fails("sinc.lost", "source 3 never sent");
}

#[test]
fn a_source_that_is_no_child_is_forwarded() {
    let [a, b, c, partial] = round(false);
    let inputs = [a, b, c.with(|it| it.time = 0)];
    at("leaf").judge(&inputs, &[c.clone(), partial.clone()]).passes();
    at("leaf").judge(&inputs, std::slice::from_ref(&partial)).fails("sinc.lost", "no child");
    let greedy = partial.with(|it| it.body = words(&[7, 70]));
    at("leaf").judge(&inputs, &[greedy]).fails("sinc.integrity", "no child");
}

#[test]
fn the_root_is_complete_with_its_children() {
    let [_, _, c, partial] = round(false);
    let inputs = [c.clone(), partial.clone()];
    at("root").judge(&inputs, &[sum(&partial, 9)]).passes();
    at("root").judge(&inputs, &[c.result(words(&[7, 71]))]).fails("batch.value", "2 sources");
    let [_, _, c, partial] = round(true);
    let inputs = [c.clone(), partial.clone()];
    at("root").judge(&inputs, &[sum(&partial, 9), sum(&c, 9)]).passes();
    at("root").judge(&inputs, &[sum(&c, 9)]).fails("sinc.loopback", "source 100");
}

#[test]
fn an_answer_owes_each_child_its_data() {
    for time in ANSWER_TIMES {
        let (inputs, outputs) = exchange(time);
        let judge = |change: &dyn Fn(&mut Vec<Pkt>)| {
            let mut outputs = outputs.clone();
            change(&mut outputs);
            at("leaf").judge(&inputs, &outputs)
        };
        judge(&|_| {}).passes();
        judge(&|out| out.truncate(2)).fails("sinc.loopback", "source 2 got no result");
        judge(&|out| *out = vec![out[0].clone(), inputs[2].after(1)])
            .fails("sinc.loopback", "was forwarded");
        judge(&|out| out[1].body = words(&[3, 30])).fails("batch.value", "differs from the answer");
        judge(&|out| out[1].header.reserved = 1).fails("sinc.reserved-zero", "");
        judge(&|out| out.push(out[1].after(1))).fails("sinc.spurious", "source 1");
    }
}

#[test]
fn a_result_for_a_child_goes_back_to_it() {
    let (inputs, mut outputs) = exchange(20);
    outputs[1].ends.dst = [10, 0, 9, 9].into();
    at("leaf").judge(&inputs, &outputs).fails("sinc.loopback", "");
}

#[test]
fn no_child_gets_a_result_without_a_sound_answer() {
    let (mut inputs, outputs) = exchange(20);
    at("leaf").judge(&inputs[..2], &outputs[..1]).passes();
    at("leaf").judge(&inputs[..2], &outputs).fails("batch.complete", "no answer from above");
    inputs[2] = inputs[2].damaged();
    at("leaf").judge(&inputs, &outputs[..1]).passes();
    at("leaf").judge(&inputs, &outputs).fails("sinc.integrity", "a damaged answer");
}

#[test]
fn a_second_answer_may_be_dropped_forwarded_or_handed_down() {
    for delay in ANSWER_TIMES {
        let (mut inputs, outputs) = exchange(20);
        inputs.push(inputs[2].after(delay));
        let again = [outputs[1].after(delay), outputs[2].after(delay)];
        for more in [&[][..], &[inputs[3].after(1)], &again] {
            at("leaf").judge(&inputs, &[&outputs, more].concat()).passes();
        }
    }
}

#[test]
fn a_repeat_after_the_answer_gets_that_answer() {
    for delay in ANSWER_TIMES {
        let (mut inputs, mut outputs) = exchange(5);
        inputs.push(inputs[0].after(delay));
        outputs.push(sum(&inputs[0], delay + 1));
        at("leaf").judge(&inputs, &outputs).passes();
        outputs[3].body = words(&[3, 30]);
        at("leaf").judge(&inputs, &outputs).fails("batch.value", "");
    }
}

#[test]
fn an_answer_after_retain_is_only_forwarded() {
    let (inputs, outputs) = exchange(2000 * MS);
    at("leaf").judge(&inputs, &[outputs[0].clone(), inputs[2].after(1)]).passes();
    at("leaf").judge(&inputs, &outputs[..1]).fails("sinc.lost", "D=1");
}

#[test]
fn a_lost_partial_is_one_finding_although_its_answer_comes() {
    let (inputs, outputs) = exchange(20);
    at("leaf").judge(&inputs, &outputs[1..]).fails("sinc.lost", "");
}

#[test]
fn only_the_root_keeps_registers() {
    let request = [fetch_add(0, 1, 1, 5)];
    at("root").judge(&request, &[request[0].gets(0)]).passes();
    at("leaf").judge(&request, &[request[0].after(1)]).passes();
    let finding =
        at("leaf").judge(&request, &[request[0].gets(0)]).fails("sinc.unchanged", "another");
    assert_eq!(finding.level, sinckit_verify::Level::Profile);
}

#[test]
fn a_switch_that_the_setup_does_not_name_is_not_judged() {
    let [a, b, _, partial] = round(false);
    Lab::with_setup(TREE).judge(&[a, b], &[partial]).is_inconclusive("`topology.device`");
}

#[test]
fn the_destination_counts_a_partial_as_its_hosts_and_each_host_once() {
    let lab = Lab::with_setup(TREE).playing(Role::Destination);
    let [a, b, c, partial] = round(false);
    let twice = c.result(words(&[8, 80]));
    let (apart, overlapping) =
        ([partial.clone(), c.clone()], [a.clone(), partial.clone(), c.clone()]);
    for inputs in [&apart[..], &overlapping] {
        lab.judge(inputs, &[sum(&c, 9)]).passes();
        lab.judge(inputs, std::slice::from_ref(&twice)).fails("batch.value", "wrong sum");
        lab.judge(inputs, &[]).fails("sinc.lost", "no answer");
    }
    let early = partial.result(words(&[6, 60]));
    lab.judge(&[a, b, partial], &[early]).fails("batch.complete", "2 of 3 hosts");
}

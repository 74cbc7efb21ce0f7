//! One node of a tree, and the destination behind it.

use crate::bench::*;
use sinckit_wire::units::{MILLISECOND, SECOND};
use sinckit_wire::{FrameBuf, Role};

const TREE: &str = "groups: {7: {sources: [0, 1, 2, 3], tree: {
    left: {id: 100, children: [0, 1]}, right: {id: 101, children: [2, 3]},
    root: {children: [100, 101]}}}}";
const LEAF: &str = "groups: {7: {tree: {left: {id: 100, children: [0, 1]}}}}";

fn at(node: &str) -> Bench {
    Bench::with_setup(&format!("{TREE}\ntopology: {{device: {node}}}"))
}

fn destination() -> Bench {
    Bench::with_setup(TREE).playing(Role::Destination)
}

fn part(source: u16, value: u32) -> Sent {
    sent(SUM_I32, 4, source, &format!("{value:08x}"))
}

fn answer(source: u16, value: u32) -> Sent {
    part(source, value).looped().with(|sent| sent.header.done = true)
}

/// Both children of `left` send with L=1, and then these come.
fn asked(then: impl IntoIterator<Item = Sent>) -> Vec<Sent> {
    [part(0, 1).looped(), part(1, 2).looped()].into_iter().chain(then).collect()
}

/// The setup and the packets that show a fault of a tree.
pub fn trigger(fault: &str) -> Option<(&'static str, Vec<Sent>)> {
    let round = |seq| each(asked([]), |sent| sent.header.seq = seq);
    let packets = match fault {
        "partial-as-one" => return Some((TREE, vec![part(100, 3), part(101, 12)])),
        "tree-adopts" => vec![part(0, 1), part(2, 4)],
        "tree-splits-registers" => vec![ticket(1)],
        "partial-lost" => (0..5).flat_map(round).collect(),
        "partial-on-timeout" => vec![part(0, 1)],
        "answer-unchecked" => asked([answer(100, 15).set("udp.checksum", 1)]),
        "tree-waits-for-all"
        | "partial-and-children"
        | "partial-done"
        | "partial-keeps-source"
        | "partial-counts-one"
        | "answer-forwarded"
        | "answer-skips-child"
        | "answer-unread" => asked([answer(100, 15)]),
        _ => return None,
    };
    Some((LEAF, packets))
}

fn ports(frames: &[FrameBuf]) -> Vec<u32> {
    frames.iter().map(|frame| frame.port).collect()
}

#[test]
fn a_leaf_sends_one_partial_and_forwards_other_sources() {
    let packets = [part(0, 1), part(2, 4), part(1, 2).with(|sent| sent.header.reserved = 5)];
    assert_eq!(at("left").messages(&packets), unchanged(&[part(2, 4), part(100, 3)]));
}

#[test]
fn the_root_sends_the_result_once_its_children_are_there() {
    let packets = [part(100, 3), part(0, 1), part(101, 12)];
    assert_eq!(at("root").messages(&packets), [packets[1].message(), packets[2].done("0000000f")]);
    let packets = [part(100, 3).looped(), part(101, 12).looped()];
    assert_eq!(at("root").messages(&packets), unchanged(&[answer(100, 15), answer(101, 15)]));
}

#[test]
fn a_node_that_times_out_forwards_the_partials_that_it_has() {
    let outputs = at("root").run(&[part(100, 3)]);
    assert_eq!(outputs[0].time, 10 * MILLISECOND);
    assert_eq!(at("root").messages_of(&outputs), unchanged(&[part(100, 3)]));
}

#[test]
fn an_answer_becomes_one_result_for_each_child_on_its_port() {
    let outputs = at("left").run(&asked([answer(100, 15), answer(100, 15)]));
    let expected = [part(100, 3).looped(), answer(0, 15), answer(1, 15)];
    assert_eq!(at("left").messages_of(&outputs), unchanged(&expected));
    assert_eq!(ports(&outputs), [0, 1, 2]);
    assert_eq!(field(&outputs[2], "udp.dstport"), [40_001]);
}

#[test]
fn what_answers_no_partial_is_forwarded() {
    for stray in [
        answer(101, 15),
        answer(100, 15).with(|sent| sent.header.seq = 2),
        answer(100, 15).with(|sent| sent.header.sources = 3),
        answer(100, 15).with(|sent| sent.header.loopback = false),
        answer(100, 15).with(|sent| sent.body.extend([0; 4])),
        answer(100, 15).set("udp.checksum", 1),
        answer(100, 15).at(2 * SECOND),
    ] {
        let expected = unchanged(&[part(100, 3).looped(), stray.clone()]);
        assert_eq!(at("left").messages(&asked([stray])), expected);
    }
}

#[test]
fn a_repeat_brings_the_partial_until_the_answer_is_there_and_then_the_result() {
    let again = || part(0, 1).looped();
    let partial = || part(100, 3).looped();
    assert_eq!(
        at("left").messages(&asked([again(), answer(100, 15), again()])),
        unchanged(&[partial(), partial(), answer(0, 15), answer(1, 15), answer(0, 15)])
    );
}

#[test]
fn a_partial_that_is_sent_again_has_the_same_gap() {
    let gapped = |source, body| sent(SUM_I32, 4, source, body).with(|sent| sent.header.offset = 2);
    let packets =
        [gapped(0, "aaaa 00000001"), gapped(1, "bbbb 00000002"), gapped(0, "aaaa 00000001")];
    let partial = gapped(100, "bbbb 00000003");
    assert_eq!(at("left").messages(&packets), unchanged(&[partial.clone(), partial]));
}

#[test]
fn each_node_saturates_and_rounds_by_itself() {
    let bench =
        Bench { setup: at("left").setup, ..Bench::with_profile("sinc: {overflow: saturate}") };
    assert_eq!(bench.values(&[part(0, 0x7fff_ffff), part(1, 1)]), [0x7fff_ffff]);
    let floats =
        each(vec![part(0, 0x4b80_0000), part(1, 0x3f80_0000)], |it| it.header.op = SUM_F32);
    assert_eq!(at("left").values(&floats), [0x4b80_0000]);
}

#[test]
fn gf_sum_over_three_nodes_gives_what_one_switch_gives() {
    let chunks =
        batch(GF_SUM, &["02000000 0102", "03000000 1020", "8e000000 dead", "00000000 ff00"]);
    let leaves = [at("left").run(&chunks[..2]), at("right").run(&chunks[2..])].concat();
    let root = at("root").messages_of(&at("root").run_frames(&leaves));
    assert_eq!(root.len(), 1);
    assert_eq!(root[0][16..], Bench::default().messages(&chunks)[0][16..]);
}

#[test]
fn only_the_root_encodes_and_keeps_registers() {
    let stripe = batch(RS_ENCODE, &["01000000 1122", "01010000 80f1"]);
    let packets = [stripe, vec![ticket(1), ticket(2)]].concat();
    assert_eq!(at("left").messages(&packets), unchanged(&packets));
    assert_eq!(at("root").messages(&packets), Bench::default().messages(&packets));
}

#[test]
fn a_source_s_parent_executes_its_start_and_end() {
    let (start, end) = (sent(START, 4, 0, ""), sent(END, 4, 0, ""));
    let packets = [start.clone(), part(0, 1), end.clone()];
    assert_eq!(at("left").messages(&packets), [start.done(""), part(0, 1).message(), end.done("")]);
    assert_eq!(at("root").messages(&packets), unchanged(&packets));
}

#[test]
fn partials_and_answers_travel_on_every_carrier_and_in_every_tunnel() {
    let tunnels = TUNNELS.iter().map(|tunnel| format!("{tunnel}, {UDP}"));
    for headers in ["", IP, ROCE].map(String::from).into_iter().chain(tunnels) {
        let packets: Vec<Sent> =
            asked([answer(100, 15)]).into_iter().map(|sent| sent.on(&headers)).collect();
        let (bench, expected) = (at("left"), [part(100, 3).looped(), answer(0, 15), answer(1, 15)]);
        let outputs = bench.run(&packets);
        assert_eq!(bench.messages_of(&outputs), unchanged(&expected), "{headers}");
        assert!(outputs.iter().all(|it| !bench.walk(it).is_damaged(&it.bytes)), "{headers}");
    }
}

#[test]
fn the_destination_counts_each_host_once() {
    let [a, b, c, d] = [0, 1, 2, 3].map(|source| part(source, 1 << source));
    let (left, right) = (part(100, 3), part(101, 12));
    for packets in [
        vec![&left, &right],
        vec![&c, &left, &d],
        vec![&a, &c, &left, &d],
        vec![&left, &a, &b, &c, &right],
        vec![&a, &b, &left, &c, &d, &right],
    ] {
        let packets: Vec<Sent> = packets.into_iter().cloned().collect();
        assert_eq!(destination().values(&packets), [15]);
    }
    assert_eq!(destination().values(&[a, b, left, c]), [0; 0]);
}

#[test]
fn the_destination_answers_a_host_that_it_had_inside_a_partial() {
    let packets = [part(100, 3), part(101, 12), part(0, 1)].map(Sent::looped);
    let expected = [answer(100, 15), answer(101, 15), answer(0, 15)];
    assert_eq!(destination().messages(&packets), unchanged(&expected));
}

#[test]
fn a_switch_must_be_told_which_node_it_is() {
    let Bench { profile, setup, behaviour, .. } = Bench::with_setup(TREE);
    let refusal = sinckit_model::node(Role::Switch, &profile, &setup, &behaviour).err().unwrap();
    assert!(refusal.contains("`topology.device`"), "{refusal}");
}

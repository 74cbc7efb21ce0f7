//! A node on the way.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

fn idle(int: &str, frame: Bytes) -> Run {
    transit(int, frame.clone(), frame)
}

#[test]
fn a_push_is_whole_counted_and_on_top() {
    transit("", first(&[1], 7), first(&[2, 1], 6)).keeps(IntHopCount);
    transit("", oldest(&[1]), oldest(&[2, 1])).keeps(IntHopCount);
    let (count, once) = ("p4int.remaining_hops is", "each push counts once");
    for (came, left, rule, words) in [
        (md(&[1], 7), md(&[2, 1], 5), IntHopCount, format!("{count} 5, expected 6; {once}")),
        (md(&[1], 7), flagged(md(&[1], 6), M), IntHopCount, "expected 7; no hop was pushed".into()),
        (md(&[3, 2, 1], 5), md(&[2, 1], 5), IntPush, "from 6 words to 4, and a hop has 2".into()),
        (md(&[1], 7), flagged(md(&[3], 7), M), IntUnchanged, "the older hops were changed".into()),
        (md(&[1], 7), flagged(md(&[2, 1], 6), M), IntMtu, "the node pushed its hop".into()),
        (flagged(md(&[1], 0), E), md(&[1], 0), IntExceeded, "E was cleared".into()),
    ] {
        transit("", came, left).breaks(rule, &words);
    }
    // Version 0.5 counts upwards, so a lower limit is no count.
    let lowered = transit("", v05(), oldest(&[2, 1]).with(HEADER + 2, &[7, 1]));
    let findings = lowered.breaks_all(&[IntV05Counts, IntUnchanged, IntHopCount]).findings;
    let uncounted = "p4int.total_hops is 1, expected 2; the push was not counted";
    assert!(findings.iter().any(|finding| finding.message.ends_with(uncounted)));
    transit("", flagged(md(&[1], 7), M), flagged(md(&[2, 1], 6), M)).keeps(IntMtu);
    transit("node_id: 2", md(&[1], 7), md(&[2, 1], 6).with(STACK, &[0xFF; 4])).keeps(IntNodeId);
    transit("node_id: 2", md(&[2], 7), md(&[2, 2], 6)).keeps(IntNodeId);
    path([md(&[1], 1), flagged(md(&[2, 1], 0), E | M)]).keeps(IntHopCount);
    path([md(&[1], 7), md(&[1], 7)]).keeps(IntPush);
}

#[test]
fn a_bystander_pushes_nothing_and_sets_nothing() {
    let at_s2 = |came, left| Run::line("bystanders: [s2]").along(1, [came, left]);
    at_s2(md(&[1], 7), md(&[1], 7)).keeps(IntPush);
    at_s2(md(&[1], 0), md(&[1], 0)).keeps(IntPush);
    at_s2(md(&[1], 7), md(&[2, 1], 6)).breaks(IntPush, "the setup makes the node a bystander");
}

#[test]
fn a_node_owes_nothing_to_int_in_a_tunnel_or_to_a_look_alike() {
    idle("", ip(4, &[&md(&[1], 7)[14..]])).keeps(IntPush);
    let unannounced = |frame: Bytes| frame.with(PORT, &[0, 8]);
    let (came, left) = (unannounced(md(&[1], 7)), unannounced(md(&[2, 1], 6)));
    idle("", came.clone()).keeps(IntPush);
    sink("", came, left).breaks(IntSinkRestores, "it left the sink with its INT");
}

#[test]
fn a_node_may_push_nothing_where_no_length_could_count_the_hop() {
    let nodes = |count: u8| (1..=count).collect::<Vec<_>>();
    let beside =
        |words: usize| geneve(&[(1, &stack(&[1], 7)), (2, &[0; 124]), (2, &vec![0; 4 * words])]);
    for (with_room, full) in [
        (md(&nodes(125), 7), md(&nodes(126), 7)),
        (geneve(&[(1, &stack(&nodes(13), 7))]), geneve(&[(1, &stack(&nodes(14), 7))])),
        (beside(22), beside(23)),
        (sized(md(&[1], 7), 65527), sized(md(&[1], 7), 65528)),
        (md(&[], 7), Asking(0, 0, 0, 0).md(7, &[])),
        (md(&[], 7), Asking(2, 0xA000, 5, 0).md(7, &[])),
    ] {
        idle("", with_room).breaks(IntPush, "with 7 left and no sign of a lack of room");
        idle("", full).keeps(IntPush);
    }
}

#[test]
fn a_packet_that_cannot_say_that_a_hop_did_not_fit_is_given_the_doubt() {
    let marked = || flagged(md(&[1], 7), M);
    idle("", marked()).keeps(IntPush);
    idle("mtu: 107", marked()).keeps(IntMtu);
    idle("mtu: 108", marked()).breaks_all(&[IntPush]);
    idle("mtu: 99", v05()).keeps(IntMtu);
    idle("mtu: 100", v05()).breaks_all(&[IntPush]);
    idle("", sized(v05(), 1277)).keeps(IntPush);
    idle("", sized(v05(), 1276)).breaks_all(&[IntPush]);
    transit("mtu: 95", v1(), v1().with(HEADER + 1, &[0x80])).keeps(IntMtu);
}

#[test]
fn a_new_stack_is_legal_only_where_the_old_one_left_no_room() {
    let (came, tight) = (|| md(&[3, 1], 6), "mtu: 115, node_id: 2");
    for int in [tight, "node_id: 2"] {
        transit(int, came(), md(&[2], 5)).keeps(IntHopCount);
        transit(int, came(), md(&[], 6)).keeps(IntHopCount);
    }
    transit(tight, came(), md(&[4], 5)).breaks(IntNodeId, "node_id is 4, expected 2");
    for (int, left) in [("mtu: 116", md(&[2], 5)), (tight, md(&[2], 6)), (tight, md(&[2], 4))] {
        transit(int, came(), left).breaks(IntPush, "from 4 words to 2, and a hop has 2");
    }
    transit("", first(&[3, 1], 6), first(&[2], 5)).breaks_all(&[IntPush]);
    // The source's own words may stay, and they alone are no stack.
    let with_own = |left, words: &[u32]| Asking(1, 0x8000, 7, 0x2000).md(left, words);
    transit("", with_own(6, &[3, 1, 7, 8, 9]), with_own(5, &[2, 7, 8, 9])).keeps(IntHopCount);
    idle("mtu: 107", with_own(8, &[7, 8, 9])).spares(ReportMissing);
    let reserved = Asking(2, 0x8040, 7, 0x2000);
    transit("", reserved.md(7, &[1, ONES, 7, 8, 9]), reserved.md(7, &[7, 8, 9])).spares(IntPadding);
    transit("", with_own(8, &[7, 8, 9]), with_own(7, &[2, 7, 8, 0]))
        .breaks(IntUnchanged, "the older hops were changed");
    transit("", with_own(7, &[1, 7, 8, 9]), with_own(6, &[2, 7, 8, 9])).keeps(IntHopCount);
}

#[test]
fn along_a_path_a_new_stack_has_at_most_the_hops_that_were_counted() {
    let came = || md(&[4, 3, 2, 1], 6);
    path([came(), md(&[7, 6, 5], 3)]).keeps(IntHopCount);
    path([came(), md(&[7], 3)]).keeps(IntHopCount);
    path([came(), md(&[7, 6, 5], 4)]).breaks(IntPush, "from 8 words to 6, and a hop has 2");
    let unknown = |left, words: &[u32]| Asking(2, 0xA000, 5, 0x8000).md(left, words);
    path([unknown(6, &[2, 0, 1, 0]), unknown(3, &[7, 0, 0])])
        .breaks(IntPush, "from 4 words to 3, and a hop has 2");
}

#[test]
fn each_word_that_a_node_cannot_fill_is_all_ones() {
    // Node ID and latency, a reserved word, three of the domain, and the complement.
    let pushing = |int, domain, spoilt: Option<usize>| {
        let (asking, mut hop) =
            (Asking(7, 0xA041, domain, 0x4000), [2, 0, ONES, ONES, ONES, ONES, 0]);
        spoilt.into_iter().for_each(|at| hop[at] = ONES - 1);
        let [came, left] = [asking.md(8, &[]), asking.md(7, &hop)].map(|frame| summed(frame, 0));
        transit(int, came, left)
    };
    pushing("hops: 8", 5, None).keeps(IntPadding);
    pushing("hops: 8", 5, Some(2)).breaks(IntPadding, "instructions 0x0040 are not all ones");
    for at in [3, 5] {
        pushing("hops: 8", 5, Some(at)).breaks(IntPadding, "domain 0x0005 are not all ones");
    }
    pushing("", 0, Some(3)).breaks(IntPadding, "domain 0x0000 are not all ones");
    pushing("hops: 8", 7, Some(3)).keeps(IntPadding);
    let unknown = Asking(2, 0xA000, 5, 0x8000);
    transit("hops: 8", unknown.md(8, &[]), unknown.md(7, &[2, 0])).spares(IntPadding);
    let reserved = Asking(2, 0x8040, 0, 0);
    path([reserved.md(8, &[]), reserved.md(7, &[2, 0])]).breaks_all(&[IntReserved]);
    idle("", reserved.md(7, &[1, 0])).spares(IntPadding);
}

#[test]
fn what_a_node_changes_beside_its_hop_is_named() {
    let (one, two) = (stack(&[1], 7), stack(&[2, 1], 6));
    let (left, saved) = (|| md(&[2, 1], 6), "what the shim saves for the sink was changed");
    let wide = |words| Asking(words, 0xA000, 5, 0x8000);
    for (came, left, words) in [
        (md(&[], 7), mx(&[]), "the header is INT-MX, expected INT-MD"),
        (wide(2).md(7, &[1, 0]), wide(3).md(6, &[2, 0, 0, 1, 0]), "hop_ml is 3, expected 2"),
        (md(&[1], 7), left().with(SHIM + 3, &[8]), saved),
        (in_gre(&one, &plain()), in_gre(&two, &plain()).with(38, &[0x10]), saved),
        (v1(), first(&[2, 1], 6).with(SHIM + 3, &[4]), saved),
        (v1(), first(&[2, 1], 6).with(HEADER, &[0x12]), "p4int.c is 1, expected 0"),
        (v05(), oldest(&[2, 1]).with(HEADER + 2, &[9]), "p4int.max_hops is 9, expected 8"),
        (v05(), oldest(&[2, 1]).with(STACK + 7, &[4]), "the tail was changed"),
        (wide(0).mx(&[1]), wide(0).mx(&[1, 2]), "the source-inserted metadata was changed"),
    ] {
        transit("", came, left).breaks(IntUnchanged, words);
    }
    transit("", wide(0).mx(&[1]), wide(0).mx(&[2])).keeps(IntUnchanged);
    transit("", v1().with(HEADER, &[0x14]), first(&[2, 1], 6).with(HEADER, &[0x16]))
        .keeps(IntUnchanged);
    transit("", geneve(&[(1, &one)]), geneve(&[(1, &two)])).keeps(IntUnchanged);
    transit("", geneve(&[(1, &one)]), in_gre(&two, &plain())).keeps(IntUnchanged);
    let reserved = |frame: Bytes| frame.with(SHIM, &[0x15]);
    transit("", md(&[1], 7), reserved(left())).breaks_all(&[IntShimReserved]);
    transit("", reserved(md(&[1], 7)), reserved(left()).with(SHIM + 3, &[8]))
        .breaks(IntUnchanged, "p4int.shim.port is 8, expected 9");
}

#[test]
fn a_node_may_make_anything_of_a_packet_that_it_cannot_read() {
    let garbled = || md(&[1], 7).with(HEADER + 2, &[1]);
    let (reserved, stranger) =
        (|frame: Bytes| frame.with(HEADER, &[0x21]), |frame| of_flow(frame, 1));
    transit("", garbled(), reserved(md(&[3, 2], 7))).is_clean();
    // Of an output that no input is like, only what leaves no doubt is judged.
    let doubtful = || stranger(reserved(md(&[1], 7)).with(SHIM, &[0x15]));
    transit("", garbled(), doubtful()).is_clean();
    transit("", garbled(), stranger(summed(md(&[1], 7).with(SHIM + 1, &[6]), 1))).is_clean();
    transit("", garbled(), stranger(reserved(md(&[1], 7)))).breaks_all(&[IntReserved]);
    transit("", plain(), doubtful()).breaks_all(&[IntShimReserved, IntReserved]);
}

#[test]
fn packets_that_look_alike_may_leave_in_any_order() {
    let reserved = |frame: Bytes| frame.with(HEADER, &[0x21]);
    let (inputs, outputs) =
        ([md(&[1], 7), reserved(md(&[3, 1], 6))], [reserved(md(&[2, 3, 1], 5)), md(&[2, 1], 6)]);
    Run::device(Role::IntTransit, "").all_on(0, inputs).all_on(1, outputs).spares(IntPush);
    // With no node between them, a payload that ends otherwise may be another packet's.
    path([plain(), md(&[1], 7).with(113, b"a")]).spares(IntUnchanged);
}

#[test]
fn a_packet_with_only_a_destination_header_passes_unchanged() {
    transit("", for_the_sink(), for_the_sink()).keeps(IntUnchanged);
    transit("", for_the_sink(), carrying(2, &[6; 4]))
        .breaks(IntUnchanged, "a destination header was changed");
    transit("", for_the_sink(), for_the_sink().with(95, b"a")).breaks_all(&[IntUnchanged]);
}

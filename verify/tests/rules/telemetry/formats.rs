//! The format of one packet's INT.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Level;
use sinckit_verify::Rule::*;

const OLDEST_IN_GPE: [u8; 16] = [1, 0, 4, 0, 0, 1, 8, 1, 0x80, 0, 0, 0, 0, 0, 0, 1];

#[test]
fn only_a_destination_header_may_follow_another_in_one_carrier() {
    let (int, inner) = (stack(&[1], 7), plain());
    let second = |shim: u8| in_gpe(&[&[0x10, 5, 0, 0x82], &int, &[shim, 5, 0, 3], &int], &inner);
    among_int(second(0x20)).keeps(IntGpe);
    among_int(second(0x10)).breaks(IntType, "an MD or MX header follows another INT header");
    among_int(geneve(&[(1, &int), (1, &int)])).breaks_all(&[IntType, IntGeneve]);
    among_int(in_gre(&int, &md(&[1], 7))).keeps(IntType);
    let old = in_gpe(&[&OLDEST_IN_GPE.to_vec().raw(3, &[0x82]), &[2, 0, 1, 3]], &inner);
    among_int(old).keeps(IntType);
    among_int(v1().with(SHIM, &[3])).breaks(IntType, "3, MX, before a header of INT 1.0");
}

#[test]
fn the_shim_counts_a_whole_header_and_no_more_than_is_there() {
    among_int(carrying(2, &[])).keeps(IntLength);
    among_int(udp(33122, &[&[0x14, 3, 0, 9], &stack(&[], 7)])).keeps(IntLength);
    among_int(md(&[1], 7).with(SHIM + 1, &[18]))
        .breaks(IntLength, "Length of 18 makes 76 bytes, and 72 are there");
    let short = |length| format!("Length of {length} is too short for the INT header");
    among_int(md(&[], 7).with(SHIM + 1, &[2])).breaks(IntLength, &short(2));
    among_int(udp(33122, &[&[0x14, 2, 0, 9], &stack(&[], 7)[..8]])).breaks(IntLength, &short(2));
    among_int(oldest(&[]).with(SHIM + 2, &[3])).breaks(IntLength, &short(3));
    among_int(md(&[], 7).with(SHIM + 1, &[1])).snapped(HEADER + 2).breaks(IntLength, &short(1));
    among_int(md(&[1], 7)).snapped(HEADER + 6).is_clean();
}

#[test]
fn the_udp_length_follows_the_stack_but_in_a_tunnel_or_in_version_0_5() {
    let why = "the IP length gives the latter";
    among_int(md(&[1], 7).with(38, &[0, 72]))
        .breaks(IntLength, &format!("udp.length is 72, expected 80; {why}"));
    among_int(v05().with(38, &[0, 56])).keeps(IntLength);
    let tunnel = gpe(0x0C, 3);
    among_int([tunnel.clone(), vec![0; 4]].concat().with(16, &[0, 154])).keeps(IntLength);
    among_int(tunnel.with(38, &[0, 131]))
        .breaks(IntLength, &format!("udp.length is 131, expected 130; {why}"));
}

#[test]
fn each_shim_and_header_has_its_own_reserved_bits() {
    let (must, should, ours) = (Level::Must, Level::Should, Level::Profile);
    let old_gpe = in_gpe(&[&OLDEST_IN_GPE], &plain());
    for (frame, rule, level, bits) in [
        (md(&[1], 7).with(SHIM, &[0x15]), IntShimReserved, must, "0x01000000"),
        (summed(added_udp().with(SHIM + 2, &[1]), 0), IntShimReserved, must, "0x00000100"),
        (gre(0x1C, 0x0800), IntShimReserved, must, "0x04000000"),
        (gpe(0x0C, 3).with(50, &[0x18, 5, 0xC0]), IntShimReserved, must, "0x08004000"),
        (geneve(&[(1, &stack(&[1], 7))]).with(53, &[0x25]), IntShimReserved, must, "0x00000020"),
        (v1().with(SHIM + 3, &[0xFF]), IntV1Reserved, must, "bits 0x00000003"),
        (old_gpe.with(51, &[1]), IntShimReserved, ours, "bits 0x00010000"),
        (md(&[1], 7).with(HEADER, &[0x21]), IntReserved, should, "bits 0x1000000"),
        (v1().with(HEADER + 1, &[1]).with(HEADER + 7, &[2]), IntV1Reserved, must, "bits 0x10002"),
        (v1().with(HEADER + 2, &[0x21]).with(HEADER + 6, &[0x20]), IntV1Reserved, must, " 0x2000"),
        (v05().with(HEADER + 1, &[0x21]), IntReserved, ours, "bits 0x200000"),
        (Asking(2, 0x8040, 0, 0).md(7, &[]), IntReserved, should, "instructions 0x0040"),
    ] {
        assert_eq!(among_int(frame).breaks(rule, bits).findings[0].level, level, "{bits}");
    }
}

#[test]
fn npt_goes_with_the_signal() {
    let int = shimmed(&stack(&[1], 7));
    let npt = |frame: Bytes, npt: u8| frame.with(SHIM, &[0x10 | npt << 2]);
    let by_port = || udp(33122, &[&int, PAYLOAD]);
    among_int(by_port().with(TOS, &INT_DSCP)).keeps(IntNpt);
    among_int(over_ipv6(by_port().with(TOS, &INT_DSCP))).keeps(IntNpt);
    among_int(by_port()).breaks(IntNpt, "NPT is 0, and INT is signalled by port");
    among_int(npt(by_port(), 3).with(TOS, &INT_DSCP))
        .breaks(IntNpt, "3, and INT is signalled by port");
    among_int(npt(by_dscp(&int), 1)).breaks(IntNpt, "NPT is 1, and INT is signalled by DSCP");
    among_int(md(&[1], 7).with(PORT, &[0, 8])).keeps(IntNpt);
}

#[test]
fn the_last_gpe_shim_names_a_payload() {
    among_int(gpe(0x0C, 0)).breaks(IntGpe, "next protocol is 0, which is no payload");
    among_int(in_gpe(&[&OLDEST_IN_GPE], &plain())).keeps(IntGpe);
    // It takes a shim and the first word of a header to tell that no more INT follows.
    among_int(gpe(0x0C, 0x82)).snapped(74 + 7).is_clean();
    among_int(gpe(0x0C, 0x82)).snapped(74 + 8).breaks(IntGpe, "is 130, which is no payload");
}

#[test]
fn int_lies_on_the_profiles_side_of_the_tcp_options() {
    let (int, options) = (shimmed(&stack(&[1], 7)), [1; 4]);
    let (early, late) = (marked_tcp(1, &[&int, &options]), marked_tcp(1, &[&options, &int]));
    let run = || Run::path("signal: dscp");
    run().gets(late).keeps(IntSignal);
    let late = marked_tcp(1, &[&[4, 2, 1, 1], &int]);
    let words = "INT lies behind the TCP options, and the profile puts it before them";
    run().with_profile("before_tcp_options: true").gets(late).breaks(IntSignal, words);
    run().gets(early.clone()).breaks(IntSignal, "and the profile puts it behind them");
    run().with_profile("before_tcp_options: true").gets(early.clone()).keeps(IntSignal);
    run().gets(marked_tcp(0, &[&int])).spares(IntSignal);
    among_int(early).spares(IntSignal);
}

#[test]
fn a_hop_has_the_words_of_its_bitmap_and_a_domain_may_only_add() {
    let why = "the bitmap asks for so many words";
    for (asking, wrong) in [
        (Asking(7, 0x8E00, 0, 0), ""),
        (Asking(4, 0x8E00, 0, 0), "is 4, expected 7"),
        (Asking(3, 0xA000, 0x5453, 0x8000), "is 3, expected 2"),
        (Asking(3, 0xA000, 0x5453, 0xC000), ""),
        (Asking(1, 0xA000, 5, 0x8000), "is 1, expected 2"),
    ] {
        let run = among_int(asking.md(7, &[]));
        match wrong {
            "" => run.keeps(IntHopLength),
            _ => run.breaks(IntHopLength, &format!("p4int.hop_ml {wrong}; {why}")),
        };
    }
}

#[test]
fn a_stack_that_is_a_word_off_is_put_down_to_the_length() {
    let words = |count: u32| (1..=count).collect::<Vec<_>>();
    // Hops of five words, and in version 2 two more of the source.
    let new = |count| Asking(5, 0xE800, 0x5453, 0x8000).md(7, &words(count));
    let old = |count| first(&words(count), 7).with(HEADER + 2, &[5, 7, 0xF8]);
    let with_shim = "; Length is one too many, as if it counted the shim, which it does not since \
                     version 2";
    let without = "; Length is one too few, as if it left out the shim, which version 1.0 counts";
    for count in [0, 2, 7] {
        among_int(new(count)).keeps(IntStack);
    }
    let of_new = [(1, ""), (3, with_shim), (6, ""), (8, with_shim), (9, ""), (14, "")];
    let of_old = [(6, "; Length is one too many"), (4, without), (7, ""), (8, "")];
    let of_new = of_new.map(|(count, why)| (new(count), count, why));
    for (frame, count, why) in of_new.into_iter().chain(of_old.map(|(n, why)| (old(n), n, why))) {
        let text = format!("a stack of {count} words is no whole number of hops of 5{why}");
        among_int(frame).breaks(IntStack, &text);
    }
}

#[test]
fn mx_carries_the_words_of_the_items_that_it_names() {
    for (bits, words, wrong) in [
        (0x8000, 1, ""),
        (0x2000, 3, ""),
        (0xA000, 4, ""),
        (0x2000, 4, "is 7, expected 6"),
        // The profile does not say how long the second item is.
        (0x6000, 2, "is 5, expected 6"),
        (0x6000, 3, ""),
        (0x6000, 4, ""),
    ] {
        let run = among_int(Asking(0, 0xA000, 7, bits).mx(&vec![9; words]));
        match wrong {
            "" => assert_eq!(run.keeps(IntMxLength).rule(IntMxLength).checked, 2),
            _ => drop(
                run.breaks(IntMxLength, &format!("{wrong}; MX carries no metadata of the hops")),
            ),
        }
    }
}

#[test]
fn only_node_ids_are_compared_as_such() {
    for frame in [
        Asking(1, 0x2000, 0, 0).md(6, &[4, 4]),
        Asking(1, 0x8000, 0, 0).md(6, &[ONES, ONES]),
        Asking(1, 0x8000, 7, 0x2000).md(6, &[2, 1, 1, 1, 1]),
        Asking(1, 0x8000, 5, 0x8000).md(6, &[1, 1]),
    ] {
        assert_eq!(notes(&among_int(frame).is_clean(), "node ID"), [""; 0]);
    }
    among_int(Asking(0, 0x8000, 0, 0).md(6, &[4, 4])).breaks_all(&[IntHopLength, IntStack]);
    let doubled = among_int(Asking(1, 0x8000, 7, 0x2000).md(5, &[3, 2, 2, 7, 8, 9]));
    let doubled = doubled.breaks(IntNodeId, "two hops in a row have the node ID 2");
    assert_eq!(notes(&doubled, "node ID"), [""; 0]);
    let looped = among_int(md(&[4, 3, 2, 3], 4)).keeps(IntNodeId);
    let note = "node ID 3 is twice in a stack: a loop, or two nodes with one ID";
    assert_eq!(notes(&looped, "node ID"), [note]);
}

#[test]
fn version_0_5_counts_its_words_and_its_tail_names_the_packet() {
    let wide = |total| oldest(&[1, 2, 3, 4, 5, 6]).with(HEADER + 1, &[2, 8, total, 0xC0]);
    among_int(wide(3)).keeps(IntV05Tail);
    let uncounted = among_int(wide(4));
    let uncounted =
        uncounted.breaks(IntV05Counts, "4 hops of 2 words are counted, and the stack has 6");
    assert_eq!(uncounted.rule(IntV05Tail).checked, 0);
    among_int(v05().with(HEADER + 4, &[0xC0])).breaks(IntV05Counts, "count is 1, expected 2");
    let over_tcp = |protocol| marked_tcp(0, &[&v05()[SHIM..STACK], &[protocol, 0, 9, 0]]);
    among_int(over_tcp(6)).keeps(IntV05Tail);
    among_int(over_tcp(17)).breaks(IntV05Tail, "p4int.tail.proto is 17, expected 6");
    among_int(v05().with(STACK + 2, &[8])).breaks(IntV05Tail, "p4int.tail.port is 8, expected 9");
    among_int(v05().with(PORT, &[0x81, 0x62])).keeps(IntV05Tail);
    // Host INT keeps a number behind the stack.
    among_int(oldest(&[1, 2]).with(SHIM, &[3]).with(HEADER + 3, &[1])).breaks(IntType, "INT 0.5");
}

#[test]
fn a_geneve_option_has_room_for_the_hops_that_are_left() {
    let with = |left| among_int(geneve(&[(1, &stack(&[1], left))]));
    with(13).keeps(IntGeneve);
    with(14).breaks(IntGeneve, "14 more hops would make 33 words, and an option holds 31");
    among_int(md(&[1], 200)).spares(IntGeneve);
}

//! The checksums around INT and behind it.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Level;
use sinckit_verify::Rule::*;

fn came() -> Bytes {
    md(&[1], 7)
}

fn left() -> Bytes {
    md(&[2, 1], 6)
}

#[test]
fn a_wrong_checksum_is_named_with_the_right_one() {
    let wrong = wrong_sum("udp", 1, &came(), CHECKSUM);
    let report = path([summed(came(), 1)]).breaks(IntChecksum, &wrong);
    assert_eq!(report.findings[0].level, Level::Must);
    let tunnelled = ip(4, &[&summed(came(), 1)[14..]]);
    path([tunnelled]).breaks(IntChecksum, &wrong);
    let over_tcp = marked_tcp(0, &[&shimmed(&stack(&[1], 7))]);
    path([over_tcp.clone().raw(TCP_CHECKSUM, &[0, 0])])
        .breaks(IntChecksum, &wrong_sum("tcp", 0, &over_tcp, TCP_CHECKSUM));
    let report = path([with_wrong_ip_checksum(summed(came(), 0))])
        .breaks(IntChecksum, &wrong_sum("ip", 1, &came(), IP_CHECKSUM));
    assert_eq!(report.findings[0].level, Level::Profile);
    path([with_wrong_ip_checksum(v05())]).breaks_all(&[IntChecksum]);
}

#[test]
fn a_checksum_may_be_absent_and_is_not_judged_where_it_says_nothing() {
    path([over_ipv6(came()).raw(60, &[0, 0])]).keeps(IntChecksum);
    path([summed(v05(), 1)]).spares(IntChecksum);
    path([report(1, &summed(came(), 1))]).spares(IntChecksum);
    path([came()]).snapped(100).spares(IntChecksum);
    path([ip(4, &[&came()[14..]])]).snapped(120).spares(IntChecksum);
    path([ip(4, &[&came()[14..]])]).keeps(IntChecksum);
    path([came().with(38, &[1, 0])]).breaks_all(&[IntLength]);
}

#[test]
fn a_node_answers_for_the_checksum_that_it_spoils() {
    transit("", came(), summed(left(), 1))
        .breaks(IntChecksum, &wrong_sum("udp", 1, &left(), CHECKSUM));
    let spoilt = || with_wrong_ip_checksum(left());
    transit("", with_wrong_ip_checksum(came()), spoilt()).keeps(IntPush);
    transit("", summed(came(), 1), spoilt())
        .breaks(IntChecksum, &wrong_sum("ip", 1, &left(), IP_CHECKSUM));
    source("", summed(plain(), 1), summed(came(), 2)).keeps(IntBadChecksum);
    // The checksum of a tunnel that the source adds is its own.
    let tunnel = |packet: &[u8]| in_gpe(&[&[0x10, 5, 0, 3], &stack(&[1], 7)], packet);
    let (damaged, absent) = (summed(plain(), 1), summed(plain(), 0));
    source("", damaged.clone(), summed(tunnel(&damaged), 1)).breaks_all(&[IntChecksum]);
    source("", absent.clone(), tunnel(&absent)).spares(IntChecksumUpdate);
    source("", absent, came())
        .breaks(IntChecksumUpdate, "expected 0x0000; the packet came without one");
}

#[test]
fn only_a_push_that_mends_a_transport_checksum_hides_damage() {
    source("", summed(plain(), 1), came()).breaks(IntBadChecksum, "which hides the damage");
    transit("", summed(came(), 1), summed(left(), 0)).spares(IntBadChecksum);
    transit("", with_wrong_ip_checksum(came()), left()).spares(IntBadChecksum);
    transit("", summed(oldest(&[1]), 1), oldest(&[2, 1])).spares(IntBadChecksum);
    transit("", summed(came(), 1), flagged(came(), M)).spares(IntBadChecksum);
}

#[test]
fn a_complement_keeps_the_checksum_or_is_all_ones() {
    let asking = Asking(2, 0x8001, 0, 0);
    let (came, left) = (asking.md(7, &[1, 5]), asking.md(6, &[2, 0, 1, 5]));
    // Two halves of a word can change places without changing the sum.
    let old = &came[CHECKSUM..SHIM];
    let balance = left.clone().with(STACK + 6, old);
    let kept = left.clone().raw(STACK + 6, &balance[CHECKSUM..SHIM]).raw(CHECKSUM, old);
    transit("", came.clone(), kept).keeps(IntChecksumUpdate);
    let text = |word| format!("the complement is 0x0000000{word} and not all ones");
    transit("", came.clone(), left.clone()).breaks(IntChecksumUpdate, &text(0));
    source("", plain(), came.clone()).breaks(IntChecksumUpdate, &text(5));
    source("", plain(), asking.md(7, &[1, ONES])).keeps(IntChecksumUpdate);
    // Without a hop there is no complement, and along a path no telling whose it is.
    source("", plain(), Asking(2, 0x8001, 7, 0x8000).md(8, &[5])).spares(IntChecksumUpdate);
    path([plain(), came, left]).spares(IntChecksumUpdate);
}

#[test]
fn the_packet_behind_int_keeps_its_checksums_and_lengths() {
    let (one, two) = (stack(&[1], 7), stack(&[2, 1], 6));
    let pushing = |old: &Bytes, new: &Bytes| [in_gre(&one, old), in_gre(&two, new)];
    let through = |[came, left]: [Bytes; 2]| transit("", came, left);
    let (good, bad) = (plain(), summed(plain(), 1));
    let wrong = wrong_sum("udp", 1, &good, CHECKSUM);
    through(pushing(&good, &bad)).breaks(IntUnchanged, &wrong);
    through(pushing(&good, &plain().with(16, &[0, 80])))
        .breaks(IntUnchanged, "ip.len is 80, expected 76");
    through(pushing(&good, &good)).snapped(135).keeps(IntUnchanged);
    through(pushing(&bad, &bad)).keeps(IntUnchanged);
    path(pushing(&good, &bad)).keeps(IntUnchanged);
    through([in_gre(&one, &good), in_gre(&stack(&[2, 1], 7), &bad)]).breaks_all(&[IntHopCount]);
    let tunnel = |packet: &[u8]| ip(47, &[&[0, 0, 8, 0], &packet[14..]]);
    sink("", gre(0x10, 0x0800), tunnel(&bad)).breaks(IntSinkRestores, &wrong);

    let (good, bad) = (tcp(0, &[]), tcp(0, &[]).raw(TCP_CHECKSUM, &[0, 1]));
    let wrong = wrong_sum("tcp", 1, &good, TCP_CHECKSUM);
    source("", good.clone(), behind_udp(&one, &good)).keeps(IntUnchanged);
    source("", good.clone(), behind_udp(&one, &bad)).breaks(IntUnchanged, &wrong);
    source("", bad.clone(), behind_udp(&one, &good)).keeps(IntUnchanged);
    source("", good.clone(), marked_tcp(0, &[&shimmed(&one)])).keeps(IntUnchanged);
    sink("", behind_udp(&one, &bad), good).keeps(IntSinkRestores);
}

#[test]
fn a_sink_is_excused_only_for_the_damage_that_came() {
    let spoilt = || with_wrong_ip_checksum(plain());
    sink("", with_wrong_ip_checksum(came()), spoilt()).keeps(IntSinkRestores);
    sink("", summed(came(), 1), spoilt())
        .breaks(IntSinkRestores, &wrong_sum("ip", 1, &plain(), IP_CHECKSUM));
    let stale = plain().raw(CHECKSUM, &came()[CHECKSUM..SHIM]);
    sink("", came(), stale).breaks_all(&[IntSinkRestores]);
    let (int, damaged) = (stack(&[1], 7), summed(plain(), 1));
    sink("", behind_udp(&int, &damaged), damaged.clone()).keeps(IntSinkRestores);
    sink("", behind_udp(&int, &plain()), damaged.clone()).breaks_all(&[IntSinkRestores]);
    sink("", geneve(&[(1, &int)]), summed(geneve(&[]), 1))
        .breaks(IntSinkRestores, &wrong_sum("udp", 1, &geneve(&[]), CHECKSUM));
    path([damaged.clone(), summed(came(), 2), damaged]).keeps(IntSinkRestores);
}

#[test]
fn the_checksum_and_length_behind_an_added_udp_header_stay() {
    let (one, two) = (stack(&[1], 7), stack(&[2, 1], 6));
    let (bad, wrong) = (summed(plain(), 1), wrong_sum("udp", 1, &plain(), CHECKSUM));
    source("signal: udp", plain(), behind_udp(&one, &bad)).breaks(IntUnchanged, &wrong);
    transit("", behind_udp(&one, &plain()), behind_udp(&two, &bad)).breaks(IntUnchanged, &wrong);
    transit("", behind_udp(&one, &bad), behind_udp(&two, &bad)).keeps(IntUnchanged);
    let short = behind_udp(&two, &plain().raw(CHECKSUM - 2, &[0, 55]));
    transit("", behind_udp(&one, &plain()), short)
        .breaks(IntUnchanged, "udp.length is 55, expected 56");
}

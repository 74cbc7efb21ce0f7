//! Packets that go into a node and do not come out, or not as they were.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

const LOST: &str = "with INT went in and did not come out; no queue there was seen to reach half \
                    of `congestion.queue`";

fn losing(role: Role, int: &str, frame: Bytes) -> Run {
    Run::device(role, int).gets(frame)
}

/// It goes into `s2`, and nothing comes out.
fn losing_at_s2(run: Run, frame: Bytes) -> Run {
    run.on(1, frame).silent(2)
}

#[test]
fn a_packet_is_missed_if_it_has_int_or_is_to_get_it() {
    assert_eq!(named(&losing(Role::IntSink, "", md(&[1], 7)).breaks(IntLost, LOST)), [1]);
    let watched = LOST.replace("with INT", "10.0.0.2:9 that is watched");
    losing(Role::IntSource, "hops: 8", plain()).breaks(IntLost, &watched);
    losing(Role::IntSource, "mode: xd", plain()).spares(IntLost);
    losing(Role::IntSource, "watch: [dst_port: 8]", plain()).spares(IntLost);
    losing(Role::IntTransit, "hops: 8", plain()).spares(IntLost);
    losing(Role::IntTransit, "", md(&[1], 7).with(HEADER, &[0x21])).spares(IntLost);
    losing(Role::IntTransit, "", summed(md(&[1], 7), 1)).spares(IntLost);
    losing(Role::IntTransit, "", md(&[1], 7).with(TTL, &[2])).breaks(IntLost, LOST);
}

#[test]
fn a_clone_ends_only_where_its_sink_may_be() {
    let clone = || flagged(md(&[1], 7), D);
    losing_at_s2(Run::line("hops: 8"), clone()).breaks(IntLost, LOST);
    losing_at_s2(Run::line("hops: 8"), to_host(clone(), 13)).breaks(IntLost, LOST);
    Run::line("hops: 8").on(0, clone()).silent(1).breaks(IntLost, LOST);
    Run::line("hops: 8").on(2, clone()).silent(3).keeps(IntSinkDiscards);
    losing_at_s2(Run::line(""), clone()).spares(IntLost);
    losing_at_s2(Run::line(""), md(&[1], 7)).breaks(IntLost, LOST);
}

#[test]
fn near_the_start_a_packet_may_be_taken_for_its_clone_or_the_clone_for_it() {
    let clone = || flagged(md(&[1], 7), D);
    for [came, left] in [[plain(), clone()], [clone(), plain()]] {
        let run = || transit("", came.clone(), left.clone());
        assert_eq!(run().judged().0.verdict, sinckit_verify::Verdict::Fail);
        assert_eq!(run().open().judged().0.findings, []);
    }
    // INT that is no clone's has no twin to come from.
    assert_ne!(transit("", plain(), md(&[1], 7)).open().judged().0.findings, []);
}

#[test]
fn a_packet_with_no_way_on_is_not_missed() {
    // The switch itself, the island, and nobody.
    for host in [12, 3, 99] {
        losing_at_s2(Run::line(""), to_host(md(&[1], 7), host)).spares(IntLost);
    }
    Run::line("").on(3, to_host(md(&[1], 7), 1)).spares(IntLost);
}

#[test]
fn a_packet_that_is_too_long_is_not_missed() {
    let of = |len| sized(md(&[1], 7), len);
    losing_at_s2(Run::line(""), of(2000)).breaks(IntLost, LOST);
    losing_at_s2(Run::line(""), of(2001)).spares(IntLost);
    losing(Role::IntTransit, "mtu: 200", of(201)).spares(IntLost);
    losing(Role::IntTransit, "", of(1500)).breaks(IntLost, LOST);
    losing(Role::IntTransit, "", of(1501)).spares(IntLost);
    let jumbo = || of_flow(sized(plain(), 3000), 1);
    transit("", jumbo(), jumbo()).gets(of(3000)).breaks(IntLost, LOST);
}

#[test]
fn a_pause_a_full_queue_or_a_failed_link_excuses_a_loss_near_it() {
    losing(Role::IntTransit, "", md(&[1], 7)).gets(pause()).spares(IntLost);
    // The slack is 50 ms, and the timeout 10 ms.
    let after_a_full_queue = |delay: i64| {
        let run = losing(Role::IntTransit, "", sized(plain(), 500));
        run.with_setup("congestion: {queue: 1000}").at(SECOND + delay).gets(of_flow(md(&[1], 7), 1))
    };
    after_a_full_queue(50 * MS).spares(IntLost);
    after_a_full_queue(50 * MS + 1).breaks(IntLost, LOST);
    let during = |outage| losing_at_s2(Run::line("").with_outage(outage), md(&[1], 7));
    during("from: 1ms, until: 951ms").spares(IntLost);
    during("from: 1ms, until: 949ms").breaks(IntLost, LOST);
    during("from: 1059ms").spares(IntLost);
    during("from: 1061ms").breaks(IntLost, LOST);
}

#[test]
fn a_later_output_of_the_same_hosts_is_the_packet_changed() {
    let (changed, text) = (|| of_flow(plain(), 1), "left with another payload or other ports");
    assert_eq!(named(&sink("", md(&[1], 7), changed()).breaks(IntSinkRestores, text)), [2, 1]);
    transit("", md(&[1], 7), changed()).breaks(IntUnchanged, text);
    transit("", md(&[1], 7), to_host(changed(), 3)).breaks(IntLost, LOST);
    let before = Run::device(Role::IntTransit, "").sends(changed());
    before.gets(md(&[1], 7)).breaks(IntLost, LOST);
    transit("", md(&[1], 7), changed()).sends(to_host(changed(), 3)).breaks(IntUnchanged, text);
    transit("", md(&[1], 7), of_flow(md(&[1, 1], 6), 1)).breaks_all(&[IntNodeId]);
}

#[test]
fn only_a_packet_that_would_have_fitted_is_fragmented_for_int() {
    // A first fragment of 100 bytes shows an MTU of at most 107.
    let front = || ip(17, &[&md(&[2, 1], 6)[34..114]]).with(20, &[0x20, 0]);
    let (of, fitted) = (|len| sized(md(&[1], 7), len), "bytes would have fitted without more INT");
    let report = transit("", of(107), front()).breaks(IntFragment, &format!("107 {fitted}"));
    assert_eq!(named(&report), [2, 1]);
    transit("", of(108), front()).keeps(IntFragment);
    source("hops: 8", plain(), front()).breaks(IntFragment, &format!("76 {fitted}"));
    source("watch: [dst_port: 8]", plain(), front()).spares(IntFragment);
    transit("", md(&[1], 7).with(SHIM, &[0x44]), front()).breaks_all(&[IntFragment]);
    transit("", of(100), front().with(20, &[0x20, 1])).spares(IntFragment);
    // Of packets with one IP ID it may be the longest.
    for lengths in [[100, 108], [108, 100]] {
        let run = Run::device(Role::IntTransit, "").all_on(0, lengths.map(of));
        run.all_on(1, [front(), front().with(20, &[0, 10])]).keeps(IntFragment);
    }
}

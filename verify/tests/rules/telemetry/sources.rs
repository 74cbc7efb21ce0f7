//! The node that adds INT.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Role;

const LEFT_OUT: &str = "the setup watches it, and it left without INT";

fn ignoring(int: &str, frame: Bytes) -> Run {
    source(int, frame.clone(), frame)
}

#[test]
fn a_source_may_leave_alone_what_is_no_plain_data() {
    ignoring("hops: 8", plain().with(TOS, &[47 << 2])).breaks(IntSource, LEFT_OUT);
    let authenticated = ip(51, &[&[17, 1, 0, 0], &[0; 8], &plain()[34..]]);
    for frame in [
        plain().with(TOS, &[48 << 2]),
        plain().with(20, &[0x20]),
        plain().with(38, &[1, 0]),
        ip(1, &[PAYLOAD]),
        authenticated,
        udp(32766, &[PAYLOAD]),
        crate::lab::fetch_add(0, 1, 1, 1).frame().bytes,
        for_the_sink(),
    ] {
        ignoring("hops: 8", frame).keeps(IntSource);
    }
    ignoring("mode: xd", plain()).spares(IntSource);
}

#[test]
fn a_source_adds_int_whenever_the_headers_fit() {
    for (int, frame, len) in [
        ("signal: port", plain(), 76 + 16),
        ("signal: port", tcp(0, &[]), 88 + 24),
        ("signal: udp", plain(), 76 + 24),
        ("signal: dscp", tcp(0, &[]), 88 + 16),
        ("signal: probe", plain(), 76 + 24),
        ("signal: dscp, version: 1.0", plain(), 76 + 12),
        ("domain: 7, ds_instruction: 0x2000", plain(), 76 + 28),
    ] {
        ignoring(&format!("{int}, mtu: {len}"), frame.clone()).breaks(IntSource, LEFT_OUT);
        ignoring(&format!("{int}, mtu: {}", len - 1), frame).keeps(IntMtu);
    }
    // Every link is taken to carry 1280 bytes.
    ignoring("hops: 8", sized(plain(), 1264)).breaks(IntSource, LEFT_OUT);
    ignoring("hops: 8", sized(plain(), 1265)).spares(IntSource);
}

#[test]
fn a_lone_source_takes_from_its_first_port_and_from_any_that_it_has_taken_from() {
    let on_port = |run: Run, port, flow, output| {
        run.gets(of_flow(plain(), flow)).but(|it| it.port = port).sends(of_flow(output, flow))
    };
    let run = || Run::device(Role::IntSource, "hops: 8");
    on_port(run(), 1, 1, plain()).spares(IntSource);
    let taken = || on_port(run(), 1, 1, md(&[1], 7));
    on_port(taken(), 1, 2, plain()).breaks(IntSource, LEFT_OUT);
    on_port(taken(), 2, 2, plain()).keeps(IntSource);
    let at_s2 = |int| Run::line(int).along(1, [plain(), plain()]);
    at_s2("sources: [s2]").breaks(IntSource, LEFT_OUT);
    at_s2("sources: [s2], sinks: [s2]").spares(IntSource);
    at_s2("hops: 8").spares(IntSource);
}

#[test]
fn each_of_like_packets_needs_int_and_a_further_copy_does_not() {
    let run = Run::device(Role::IntSource, "hops: 8").all_on(0, [plain(), plain()]);
    run.all_on(1, [plain(), plain()]).breaks_all(&[IntSource, IntSource]);
    source("hops: 8", plain(), md(&[1], 7)).sends(plain()).keeps(IntSource);
    source("hops: 8", plain(), for_the_sink().with(SHIM, &[0x25])).breaks_all(&[IntShimReserved]);
}

#[test]
fn the_header_is_the_setups() {
    let old = |version| format!("version: {version}, signal: dscp, instructions: 0x8000");
    source(&old("1.0"), plain(), v1()).keeps(IntSource);
    source(&old("0.5"), plain(), v05()).keeps(IntHopCount);
    source("mode: mx", plain(), mx(&[])).keeps(IntSource);
    for (int, output, words) in [
        (&*old("1.0"), v05(), "the header is INT 0.5, expected INT 1.0"),
        ("mode: xd", md(&[1], 7), "the header is INT-MD, expected none"),
        ("instructions: 0xC000", md(&[1], 7), "p4int.bitmap is 0xa000, expected 0xc000"),
        ("domain: 7", md(&[1], 7), "p4int.domain is 0x0000, expected 0x0007"),
        ("hops: 8", flagged(md(&[1], 7), D), "p4int.d is 1, expected 0"),
    ] {
        source(int, plain(), output).breaks(IntSource, words);
    }
    source(&format!("{}, hops: 9", old("0.5")), plain(), v05())
        .breaks(IntHopCount, "max_hops is 8, expected 9; the setup's `int.hops` is the limit");
    source(&old("1.0"), plain(), v1().with(HEADER, &[0x12]))
        .breaks(IntV1Reserved, "c is 1, expected 0");
    source(&old("1.0"), plain(), v1().with(HEADER, &[0x16])).keeps(IntSource);
    source("hops: 8", plain(), md(&[1], 8).with(HEADER + 2, &[1])).breaks_all(&[IntHopLength]);
}

#[test]
fn the_signal_is_the_setups() {
    let (int, marked) = (stack(&[1], 7), plain().with(TOS, &INT_DSCP));
    source("signal: dscp", plain(), by_dscp(&shimmed(&int))).keeps(IntSource);
    source("signal: probe", plain(), probed(&int)).keeps(IntOneSignal);
    source("signal: probe", plain(), in_gre(&int, &plain())).spares(IntOneSignal);
    // The packet's own port may be INT's.
    let own_port = |frame: Bytes| frame.with(PORT, &[0x81, 0x62]);
    source("signal: dscp", own_port(plain()), own_port(by_dscp(&shimmed(&int)))).keeps(IntSource);
    for (setup, output, words) in [
        ("signal: dscp", md(&[1], 7).with(TOS, &INT_DSCP), "is port, expected DSCP"),
        ("signal: dscp", probed(&int), "is probe marker, expected DSCP"),
        ("signal: port", by_dscp(&shimmed(&int)), "is DSCP, expected port"),
    ] {
        source(setup, marked.clone(), output).breaks(IntOneSignal, words);
    }
    ignoring("watch: [dst_port: 8]", marked).spares(IntSignal);
    ignoring("signal: dscp", ip(1, &[PAYLOAD]).with(TOS, &INT_DSCP)).spares(IntSignal);
}

#[test]
fn a_source_pushes_at_most_its_own_hop_or_says_why_not() {
    source("", plain(), md(&[3, 2, 1], 5)).breaks(IntPush, "it left the source with 3 hops");
    source("", plain(), flagged(md(&[1], 7), M))
        .breaks(IntMtu, "although the source pushed its hop");
    source("node_id: 2", plain(), md(&[1], 7)).breaks(IntNodeId, "node_id is 1, expected 2");
    source("instructions: 0", plain(), Asking(0, 0, 0, 0).md(8, &[])).keeps(IntSource);
    let domain = "domain: 7, ds_instruction: 0x2000, mtu: 200";
    for (words, bytes) in [(&[][..], 20), (&[7, 8, 9], 8)] {
        source(domain, plain(), flagged(Asking(2, 0xA000, 7, 0x2000).md(8, words), M))
            .breaks(IntMtu, &format!("although a hop of {bytes} bytes fits the MTU of 200"));
    }
    source("mtu: 100", plain(), md(&[], 8)).keeps(IntHopCount);
    source("mtu: 99", plain(), md(&[], 8)).breaks(IntMtu, "does not fit the MTU, and M is not set");
    let oldest_setup = "version: 0.5, signal: dscp, instructions: 0x8000, mtu: 92";
    source(oldest_setup, plain(), oldest(&[])).keeps(IntMtu);
}

/// Of so many watched packets, the first ones are taken.
fn sampling(watched: u16, taken: u16) -> Run {
    (0..watched).fold(Run::device(Role::IntSource, "sample: 16"), |run, flow| {
        let output = if flow < taken { md(&[1], 7) } else { plain() };
        run.along(0, [plain(), output].map(|frame| of_flow(frame, flow)))
    })
}

#[test]
fn a_sample_may_stray_by_six_standard_deviations_and_three() {
    // Four are due, so 4 + 6 * 2 + 3 may be taken.
    sampling(64, 19).keeps(IntSource);
    let report = sampling(64, 20).gets(pause());
    let report = report.breaks(IntSource, "added for 20 of 64 watched packets, and `sample` is 16");
    assert_eq!(named(&report), [1]);
    // The edge of a capture can account for one packet.
    sampling(64, 20).open().doubts(IntSource);
    sampling(64, 21).open().breaks_all(&[IntSource]);
}

#[test]
fn each_watched_packet_has_a_clone_unless_a_queue_may_have_taken_it() {
    let cloning = |cloned| {
        (0..3).fold(Run::device(Role::IntSource, "clone: true"), |run, flow| {
            let run = run.along(0, [plain(), plain()].map(|frame| of_flow(frame, flow)));
            run.all_on(1, (flow < cloned).then(|| of_flow(flagged(md(&[1], 7), D), flow)))
        })
    };
    cloning(3).keeps(IntSource);
    cloning(2).breaks(IntSource, "INT was added for 2 of 3 watched packets, and `sample` is 1");
    cloning(2).open().doubts(IntSource);
    cloning(1).open().breaks_all(&[IntSource]);
    cloning(1).gets(pause()).keeps(IntSource);
    let control = |frame: Bytes| frame.with(TOS, &[48 << 2]);
    source("clone: true", control(plain()), control(flagged(md(&[1], 7), D))).keeps(IntSource);
}

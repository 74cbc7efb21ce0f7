//! What counts as INT or as a report, and what a run says that it could not judge.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::{self, *};
use sinckit_verify::Verdict;

#[test]
fn with_no_setup_one_flaw_is_int_and_two_are_other_traffic() {
    let (shim, header) = ((SHIM, 0x15), (HEADER, 0x21));
    let (length, hop, reserved) = ((SHIM + 1, 99), (HEADER + 2, 3), (HEADER + 4, 0x80));
    let with = |frame: Bytes, flaws: &[(usize, u8)]| {
        path([flaws.iter().fold(frame, |frame, &(at, byte)| frame.with(at, &[byte]))])
    };
    with(md(&[], 7), &[shim]).breaks_all(&[IntShimReserved]);
    with(md(&[], 7), &[hop]).breaks_all(&[IntHopLength]);
    with(mx(&[]), &[header]).breaks_all(&[IntReserved]);
    for flaws in [
        &[shim, hop][..],
        &[header, length],
        &[shim, reserved, (HEADER + 5, 0x40)],
        &[(HEADER + 2, 0), (HEADER + 4, 0)],
    ] {
        assert_eq!(with(md(&[], 7), flaws).is_clean().verdict, Verdict::Inconclusive);
    }
    path([gre(0x19, 0x0800).with(42, &[0x21])]).breaks_all(&[IntShimReserved, IntReserved]);
    let other = md(&[], 7).with(SHIM, &[0x15]).with(HEADER, &[0x21]);
    Run::line("").on(0, other).spares(IntType);
}

#[test]
fn with_a_setup_only_the_code_points_announce_int() {
    let unannounced = md(&[1, 1], 6).with(PORT, &[0, 8]);
    path([unannounced.clone()]).breaks_all(&[IntNodeId]);
    Run::path("hops: 8").gets(unannounced).spares(IntType);
}

#[test]
fn a_wrong_type_is_found_wherever_int_is_announced() {
    let int = stack(&[1], 7);
    let in_tcp = marked_tcp(0, &[&shimmed(&int)]).with(54, &[0x40]);
    let (in_gre, in_gpe) = (gre(0x48, 0x0800), gpe(0x0C, 3).with(50, &[0x40]));
    let (by_port, in_geneve) = (md(&[1], 7).with(SHIM, &[0x44]), geneve(&[(4, &int)]));
    for (frame, code_point) in [
        (by_port, PORT),
        (mx(&[]).with(SHIM, &[0x44]), PORT),
        (v1().with(SHIM, &[4]), TOS),
        (in_tcp, TOS),
        (in_gre, 36),
        (in_gpe, 45),
        (in_geneve, 50),
        (geneve(&[(4, &mx(&[])[HEADER..STACK])]), 50),
        (probed(&int).with(SHIM + 8, &[0x40]), SHIM),
    ] {
        among_int(frame.clone()).breaks(IntType, "p4int.shim.type is 4, expected 1, 2 or 3");
        among_int(frame.with(code_point, &[0x70])).keeps(IntType);
    }
}

#[test]
fn a_wrong_type_or_version_counts_only_if_all_else_is_in_order() {
    among_int(flagged(md(&[1], 7), D).with(HEADER, &[0x78]))
        .breaks(IntVersion, "p4int.version is 7, expected 2");
    among_int(v1().with(HEADER, &[0x30])).breaks(IntVersion, "p4int.version is 3, expected 1");
    among_int(md(&[1], 7).with(HEADER, &[0x31])).keeps(IntVersion);
    for (at, bytes) in
        [(HEADER, &[0x21][..]), (HEADER + 2, &[3]), (HEADER + 2, &[0, 7, 0]), (SHIM + 1, &[99])]
    {
        among_int(md(&[1], 7).with(SHIM, &[0x44]).with(at, bytes)).keeps(IntType);
    }
}

#[test]
fn a_report_is_known_by_its_structure_its_quote_or_its_metadata() {
    let arp = [&[2; 12][..], &[8, 6, 0, 1, 8, 0, 6, 4], &[0; 24]].concat();
    let of_arp = report_of(1, [0x03, 0x20], &[], &arp);
    let bare = |main: &[u8]| report_of(1, [0x10, 0x20], main, &[]);
    for (frame, verdict) in [
        (of_arp.clone().with(PORT, &[0, 8]), Verdict::Pass),
        (of_arp, Verdict::Inconclusive),
        (report_of(1, [0x04, 0x20], &[], &plain()[14..]), Verdict::Pass),
        (bare(LATENCY), Verdict::Pass),
        (bare(&[0; 8]), Verdict::Inconclusive),
        (datagram(&[&bare(LATENCY)[42..], &[0; 2]]), Verdict::Inconclusive),
    ] {
        assert_eq!(path([frame]).is_clean().verdict, verdict);
    }
}

#[test]
fn a_run_names_just_what_it_lacks() {
    let pushing = |int| transit(int, md(&[1], 7), md(&[2, 1], 6));
    let (passages, nodes, setup) =
        ("before and after a node", "all links of", "the source is to add");
    let (mtu, collector) = ("each link's `mtu`", "`int.reports.collector`");
    let cases: [(Run, &[(Rule, &str)]); 11] = [
        (path([md(&[1], 7)]), &[(IntPush, passages), (IntLost, nodes)]),
        (path([report(1, &plain())]), &[(IntPush, passages), (IntLost, nodes)]),
        (path([md(&[1], 7), report(1, &plain()), plain()]), &[(IntLost, nodes)]),
        (path([plain(), mx(&[]), mx(&[])]), &[(IntLost, nodes)]),
        (pushing(""), &[(IntSource, setup), (IntMtu, mtu)]),
        (pushing("hops: 8"), &[(IntMtu, mtu)]),
        (pushing("mtu: 200"), &[]),
        (
            pushing("hops: 8").along(0, [md(&[1], 7), md(&[2, 1], 6)].map(|it| of_flow(it, 1))),
            &[(IntMtu, mtu)],
        ),
        (sink("hops: 8", md(&[1], 7), plain()), &[(ReportMissing, collector)]),
        (source("watch: [dst_port: 8]", plain(), plain()), &[]),
        (
            among_int(Asking(2, 0xA000, 5, 0x8000).mx(&[])),
            &[(IntMxLength, "domain 0x0005"), (IntPush, passages), (IntLost, nodes)],
        ),
    ];
    for (run, lacks) in cases {
        let limits = run.is_clean().not_judged;
        assert_eq!(limits.len(), lacks.len(), "{limits:?}");
        for (limit, (rule, words)) in limits.iter().zip(lacks) {
            assert!(limit.rules.contains(rule) && limit.reason.contains(words), "{limit:?}");
        }
    }
}

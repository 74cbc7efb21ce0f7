//! What reaches the collector.

use crate::{Seen, line, run};
use sinckit_sim::{Options, record};
use sinckit_wire::Profile;

const TWO_FLOWS: &str =
    "flow: {from: a, to: z, bytes: 100kB}, flow: {from: b, to: z, bytes: 100kB}";

fn flagged<'a>(reports: Vec<&'a Seen>, flag: &str) -> Vec<&'a Seen> {
    reports.into_iter().filter(|report| report.get(flag) == Some(1)).collect()
}

#[test]
fn in_mx_and_xd_each_switch_reports_each_packet() {
    for mode in ["mode: mx", "mode: xd"] {
        let run = line("", [mode, ""], "", "flow: {from: a, to: z, bytes: 10kB}");
        let reports = run.reports_at("c");
        assert_eq!(reports.len(), 30);
        for node in 1..=3 {
            let own = || reports.iter().filter(|one| one.get("p4report.node_id") == Some(node));
            assert!(own().map(|report| report.get("p4report.seq").unwrap()).eq(0..10));
            assert!(own().map(|report| report.data().unwrap().1).eq(0..10));
        }
    }
}

#[test]
fn each_drop_is_reported_by_the_switch_whose_queue_was_full() {
    let reported = |reports: &str| {
        let run = line("", ["", reports], "queue: 30kB", TWO_FLOWS);
        let drops = flagged(run.reports_at("c"), "p4report.d");
        for report in &drops {
            assert_eq!(report.get("p4report.node_id"), Some(1));
            assert_eq!(report.get("p4report.drop_reason"), Some(71));
            assert_eq!(report.get("ip.dsfield.dscp"), Some(48));
        }
        let sequences = drops.iter().map(|report| report.get("p4report.seq").unwrap());
        assert!(sequences.eq(0..drops.len() as u64));
        let came = run.data_on("a", "s1").len() + run.data_on("b", "s1").len();
        (drops.len(), came - run.data_on("s1", "s2").len())
    };
    let (reports, drops) = reported("");
    assert!(drops > 0);
    assert_eq!(reports, drops);
    assert_eq!(reported("drops: false").0, 0);
}

#[test]
fn over_ipv6_too_a_drop_is_reported_in_the_control_class() {
    let run = run("fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 2}, ip: 6, mtu: 1100,
                           links: {leaf1-spine1: {mtu: 1000}}}
setup: {int: {reports: {collector: 'fd00::2'}}}
traffic: [flow: {from: h1, to: h3, bytes: 1024}]
limit: 100us");
    let report = run.reports_at("h2")[0];
    assert_eq!(
        ["p4report.d", "ipv6.tclass.dscp"].map(|name| report.get(name)),
        [Some(1), Some(48)]
    );
}

#[test]
fn only_a_queue_above_the_threshold_is_reported() {
    let run = line("", ["", "queue: 50kB"], "", TWO_FLOWS);
    let congested = flagged(run.reports_at("c"), "p4report.q");
    assert!(!congested.is_empty());
    for report in congested {
        assert_eq!(report.get("p4report.node_id"), Some(1));
        assert!(report.get("p4report.queue_occupancy") >= Some(50_000));
    }
}

#[test]
fn intermediate_reports_keep_the_whole_path_at_a_narrow_link() {
    let traffic = "flow: {from: a, to: z, bytes: 1024}";
    let run = line("mtu: 1100", ["", "intermediate: true"], "", traffic);
    let told = run.reports_at("c").into_iter().map(|report| {
        let first = |name| report.get(name).unwrap();
        [first("p4report.i"), first("p4report.node_id"), first("p4int.hop.node_id")]
    });
    assert_eq!(told.collect::<std::collections::BTreeSet<_>>(), [[1, 2, 1], [0, 3, 2]].into());
}

#[test]
fn the_example_shows_the_queue_at_the_last_leaf() {
    let run = run(include_str!("../../../examples/sim/int.yaml"));
    let deepest = |name| run.reports_at("h1").iter().flat_map(|one| one.all(name)).max().unwrap();
    assert!(deepest("p4report.queue_occupancy") > deepest("p4int.hop.queue_occupancy"));
    assert_eq!(run.summary.notes, [""; 0]);
}

#[test]
fn a_domain_that_cannot_work_or_reports_nothing_is_named() {
    let outcome = |int: &str| {
        let text = format!(
            "fabric: {{leaf_spine: {{leaves: 2, spines: 1, hosts: 1}}}}\nsetup: {{int: {{{int}}}}}
traffic: [flow: {{from: h1, to: h2, bytes: 1kB}}]"
        );
        let recording = record(&text, &Profile::default(), &Options::default());
        recording.map_or_else(|error| error, |recording| recording.summary.notes.concat())
    };
    for (int, part) in [
        ("", "no INT reports are sent"),
        ("signal: probe", "`int.probe_marker`"),
        ("sinks: [leaf3]", "unknown switch `leaf3`"),
        ("reports: {collector: 10.9.9.9}", "address of the `collector`"),
        ("reports: {collector: 10.255.0.1}", "address of the `collector`"),
        ("mtu: 1500", "without a topology"),
        ("node_id: 5", "without a topology"),
    ] {
        assert!(outcome(int).contains(part), "{}", outcome(int));
    }
}

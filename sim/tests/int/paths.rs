//! Where packets with INT go, and where their INT begins and ends.

use crate::{Run, Seen, line, run};
use std::collections::BTreeMap;

const ONE_FLOW: &str = "flow: {from: a, to: z, bytes: 10kB}";

fn fat_tree(ip: u8, int: &str) -> Run {
    run(&format!(
        "fabric: {{fat_tree: {{k: 4}}, ip: {ip}}}
setup: {{congestion: {{mode: ecmp}}, {int}}}
traffic: [permutation: {{bytes: 12kB}}]"
    ))
}

/// The switches that sent each packet on.
fn paths(run: &Run, is_chosen: impl Fn(&Seen) -> bool) -> BTreeMap<(u64, u64), Vec<u64>> {
    let mut paths = BTreeMap::<_, Vec<_>>::new();
    let by_switch = |seen: &&Seen| !seen.from.starts_with('h') && seen.is_data();
    for seen in run.frames.iter().filter(by_switch).filter(|seen| is_chosen(seen)) {
        paths.entry(seen.data().unwrap()).or_default().push(run.id(&seen.from));
    }
    paths
}

#[test]
fn a_clone_takes_the_path_of_its_flow_and_its_report_names_that_path() {
    for (ip, collector) in [(4, "10.0.0.1"), (6, "fd00::1")] {
        let without = paths(&fat_tree(ip, ""), |_| true);
        for signal in ["port", "udp", "dscp", "probe"] {
            let keys = format!("signal: {signal}, reports: {{collector: '{collector}'}}");
            let run = fat_tree(ip, &format!("int: {{clone: true, sample: 3, {keys}}}"));
            let originals = paths(&run, |seen| seen.get("p4int.d").is_none());
            assert_eq!(originals, without, "{signal}");
            let reports = run.reports_at("h1");
            assert_eq!(reports.len(), 16 * 12 / 3, "{signal}");
            for report in reports {
                let mut path = report.all("p4int.hop.node_id");
                path.reverse();
                path.extend(report.get("p4report.node_id"));
                assert_eq!(path, originals[&report.data().unwrap()], "{signal}");
            }
        }
    }
}

#[test]
fn a_host_receives_the_bytes_that_it_would_without_int() {
    let received = |run: &Run| -> BTreeMap<_, _> {
        let at_hosts = run.frames.iter().filter(|seen| seen.to.starts_with('h') && seen.is_data());
        at_hosts.map(|seen| (seen.data(), seen.bytes.clone())).collect()
    };
    let without = received(&fat_tree(4, ""));
    assert_eq!(without.len(), 16 * 12);
    for int in [
        "instructions: 0xFF81",
        "signal: udp",
        "mode: mx, signal: probe",
        "mode: xd",
        "version: 1.0, signal: dscp",
        "version: 0.5, signal: dscp",
    ] {
        assert!(received(&fat_tree(4, &format!("int: {{{int}}}"))) == without, "{int}");
    }
}

#[test]
fn the_setup_says_which_switches_take_part() {
    for (int, stack, reporter) in [
        ("", &[2, 1][..], 3),
        ("bystanders: [s2]", &[1], 3),
        ("sources: [s2]", &[2], 3),
        ("sinks: [s2]", &[1], 2),
    ] {
        let run = line("", [int, ""], "", ONE_FLOW);
        let reports = run.reports_at("c");
        assert_eq!(reports.len(), 10, "{int}");
        assert_eq!(reports[0].all("p4int.hop.node_id"), stack, "{int}");
        assert_eq!(reports[0].get("p4report.node_id"), Some(reporter), "{int}");
    }
}

#[test]
fn the_hop_limit_and_a_links_mtu_end_the_stack() {
    // A full packet has 1068 bytes of IP, the headers of INT 16, and each hop 16.
    for (fabric, int, expected) in [
        ("", "hops: 2", [2, 0, 0]),
        ("", "hops: 1", [1, 1, 0]),
        ("mtu: 1116", "", [2, 0, 0]),
        ("mtu: 1115", "", [1, 0, 1]),
        ("mtu: 1099", "", [0, 0, 1]),
    ] {
        let run = line(fabric, [int, ""], "", ONE_FLOW);
        let report = run.reports_at("c")[0];
        let flag = |name| report.get(name).unwrap();
        let hops = report.all("p4int.hop.node_id").len() as u64;
        assert_eq!([hops, flag("p4int.e"), flag("p4int.m")], expected, "{fabric}{int}");
        assert_eq!(run.data_on("s3", "z").len(), 10);
    }
}

//! Delays and shares against what queueing theory gives.

use crate::{data, run, run_with};
use sinckit_sim::{Options, Summary};
use sinckit_wire::Nanos;

/// At 1 Gbps: 1024 bytes of payload, 58 of headers and ICRC, and 24 of FCS, preamble and gap.
const PACKET: Nanos = 8 * (1024 + 58 + 24);
const ACK: Nanos = 8 * (62 + 24);
const DELAY: Nanos = 1000;

/// Hosts on one switch, with neither tags nor marks.
fn star(hosts: u32, traffic: &str) -> String {
    format!(
        "fabric: {{leaf_spine: {{leaves: 1, spines: 0, hosts: {hosts}}}, rate: 1Gbps}}\n\
         setup: {{congestion: {{mode: ecmp}}}}\n\
         traffic: [{traffic}]"
    )
}

fn figures(scenario: &str) -> Summary {
    let summary = run_with(scenario, &Options::default().links(&[])).summary;
    assert!(summary.is_finished(), "{summary}");
    summary
}

fn assert_near(actual: Nanos, expected: Nanos, percent: Nanos) {
    assert!(100 * (actual - expected).abs() <= percent * expected, "{actual} is not {expected}");
}

#[test]
fn a_lone_flow_fills_a_pipeline_of_links() {
    for (to, links) in [("h2", 2), ("h3", 4), ("h16", 6)] {
        let summary = figures(&format!(
            "fabric: {{fat_tree: {{k: 4}}, rate: 1Gbps, delay: 30us}}\n\
             setup: {{congestion: {{mode: ecmp}}}}\n\
             traffic: [flow: {{from: h1, to: {to}, bytes: 100KiB, start: 1ms}}]"
        ));
        let took = (100 + links - 1) * PACKET + links * 30_000;
        assert_eq!(summary.completion, Some(took));
        assert_eq!(summary.goodput, Some((102_400.0 * 8e9 / took as f64).round()));
        // One acknowledgement for each 32 packets, and one for the last.
        assert_eq!(summary.hops as Nanos, (100 + 4) * links);
    }
}

#[test]
fn each_packet_waits_longer_before_a_slow_link() {
    let scenario = star(2, "flow: {from: h1, to: h2, bytes: 50KiB}")
        .replace("rate: 1Gbps", "rate: 1Gbps, links: {h2-leaf1: {rate: 250Mbps}}");
    let frames = data(&run(&scenario));
    let times = |from| frames.iter().filter(move |frame| frame.from == from).map(|one| one.time);
    let waits = times("h1").zip(times("leaf1")).map(|(sent, left)| left - sent - PACKET - DELAY);
    let expected = (0..50).map(|index| index * (4 * PACKET - PACKET));
    assert_eq!(waits.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn random_arrivals_wait_as_in_an_m_d_1_queue() {
    for percent in [30, 50, 70] {
        let spread = 2000 * PACKET * 100 / percent;
        let traffic = format!("incast: {{to: h1, bytes: 1024, spread: {spread}ns, rounds: 15}}");
        let mean = figures(&star(2001, &traffic)).transfers.completion.unwrap().mean;
        // Pollaczek and Khinchine.
        assert_near(mean - 2 * (PACKET + DELAY), PACKET * percent / (2 * (100 - percent)), 5);
    }
}

#[test]
fn an_incast_is_served_in_turns_and_its_excess_queues() {
    let summary = figures(&star(5, "incast: {to: h1, bytes: 100KiB}"));
    let times = summary.transfers.completion.unwrap();
    assert_eq!(times.max, (4 * 100 + 1) * PACKET + 2 * DELAY);
    assert_eq!(times.min, times.max - 3 * PACKET);
    assert_eq!(summary.total.deepest, 3 * 100 * 1082);
}

#[test]
fn a_hosts_flows_share_its_link_as_processors_do() {
    let flows =
        [2, 3, 4].map(|to| format!("flow: {{from: h1, to: h{to}, bytes: {}00KiB}}", to - 1));
    let summary = figures(&star(4, &flows.join(", ")));
    for (job, packets) in summary.jobs.iter().zip([300, 500, 600]) {
        assert_near(job.completion().unwrap(), packets * PACKET, 1);
    }
}

#[test]
fn pfc_shares_a_link_by_ports_and_not_by_flows() {
    // Two flows come in on one port, so they get a quarter each and the third gets half.
    let summary = figures(
        "fabric:
           graph: {switches: [s, t], hosts: [a, b, c, z], links: [[a, s], [b, s], [s, t], [c, t], [t, z]]}
           rate: 1Gbps
         \nsetup: {congestion: {mode: ecmp, pfc: {xoff: 20kB, xon: 15kB}}}\ntraffic:
           - flow: {from: c, to: z, bytes: 2000KiB}
           - incast: {from: [a, b], to: z, bytes: 2000KiB}",
    );
    assert_near(summary.jobs[0].completion().unwrap(), 2 * 2000 * PACKET, 2);
    assert_near(
        summary.jobs[1].transfers.as_ref().unwrap().completion.unwrap().min,
        6000 * PACKET,
        2,
    );
    assert!(summary.total.pauses > 0 && summary.total.dropped == 0);
}

#[test]
fn rate_control_gives_each_flow_an_equal_share() {
    for (senders, marks) in [(2, ""), (4, ", ecn: {}"), (9, ""), (9, ", ecn: {}")] {
        let summary = figures(&format!(
            "fabric: {{leaf_spine: {{leaves: 1, spines: 0, hosts: {}}}}}\n\
             setup: {{congestion: {{mode: cc, queue: 10MB{marks}}}}}\n\
             traffic: [incast: {{to: h1, bytes: 8000KiB, spread: 100us}}]",
            senders + 1
        ));
        let times = summary.transfers.completion.unwrap();
        // At 10 Gbps. The link idles a little after each cut.
        let at_its_share = senders * 8000 * PACKET / 10;
        assert_near(times.min, at_its_share, 20);
        assert_near(times.max, at_its_share, 20);
        assert!(summary.transfers.cnps > 0 && summary.total.dropped == 0);
    }
}

#[test]
fn a_ring_takes_twice_as_many_steps_as_it_has_other_hosts() {
    for hosts in [2, 3, 8] {
        let traffic = format!("all_reduce: {{bytes: {}KiB}}", 16 * hosts);
        let (steps, summary) = (2 * (Nanos::from(hosts) - 1), figures(&star(hosts, &traffic)));
        let (chunk, answer) = (17 * PACKET + 2 * DELAY, 2 * (ACK + DELAY));
        assert_eq!(summary.completion, Some(steps * chunk + (steps - 1) * answer));
        assert_eq!(summary.bytes, steps as u64 * u64::from(hosts) * 16 * 1024);
    }
}

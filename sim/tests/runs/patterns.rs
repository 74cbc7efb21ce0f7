//! Who sends what to whom, and when.

use crate::{Seen, data, run, run_with};
use sinckit_sim::{Options, Recording};
use sinckit_wire::{CongestionMode, Nanos};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug)]
struct Transfer {
    from: String,
    to: String,
    first_sent: Nanos,
    /// When its last packet left the last switch.
    last_passed_on: Nanos,
}

/// In the order of their starts.
fn transfers(recording: &Recording) -> Vec<Transfer> {
    assert!(recording.summary.is_finished());
    let mut all = BTreeMap::new();
    for Seen { time, source: from, destination: to, data, .. } in data(recording) {
        let first = Transfer { from, to, first_sent: time, last_passed_on: time };
        all.entry(data.unwrap().0).or_insert(first).last_passed_on = time;
    }
    let mut all: Vec<Transfer> = all.into_values().collect();
    all.sort_by_key(|transfer| transfer.first_sent);
    all
}

fn six_hosts(traffic: &str) -> String {
    format!("fabric: {{leaf_spine: {{leaves: 2, spines: 2, hosts: 3}}}}\ntraffic: [{traffic}]")
}

fn pairs(transfers: &[Transfer]) -> BTreeSet<(&str, &str)> {
    transfers.iter().map(|one| (one.from.as_str(), one.to.as_str())).collect()
}

#[test]
fn a_step_of_a_ring_waits_for_the_chunk_before() {
    let scenario = six_hosts("all_reduce: {hosts: [h4, h1, h5, h2], bytes: 40kB}")
        .replace("hosts: 3}", "hosts: 3}, links: {h5-leaf2: {rate: 100Mbps}}");
    let all = transfers(&run(&scenario));
    assert_eq!(pairs(&all), [("h4", "h1"), ("h1", "h5"), ("h5", "h2"), ("h2", "h4")].into());
    for host in ["h1", "h2", "h4", "h5"] {
        let sent: Vec<_> = all.iter().filter(|one| one.from == host).collect();
        let received = all.iter().filter(|one| one.to == host);
        assert_eq!(sent.len(), 6);
        assert!(received.zip(&sent[1..]).all(|(had, next)| had.last_passed_on < next.first_sent));
    }
}

#[test]
fn all_to_all_joins_each_pair_once_and_keeps_to_its_parallel_flows() {
    for parallel in [1, 2, 5] {
        let all = transfers(&run(&six_hosts(&format!(
            "all_to_all: {{bytes: 9kB, parallel: {parallel}}}"
        ))));
        assert_eq!((all.len(), pairs(&all).len()), (30, 30));
        let open_beside = |one: &Transfer| {
            let covers = |other: &&Transfer| {
                (other.first_sent..other.last_passed_on).contains(&one.first_sent)
            };
            all.iter().filter(|other| other.from == one.from).filter(covers).count()
        };
        assert_eq!(all.iter().map(open_beside).max(), Some(parallel));
    }
}

#[test]
fn drawn_pairs_use_no_host_twice_and_differ_by_seed() {
    for (traffic, count) in
        [("permutation: {bytes: 1}", 6), ("large_flows: {count: 2, from: h1..h3, bytes: 1}", 2)]
    {
        let mut draws = BTreeSet::new();
        for seed in 0..20 {
            let all = transfers(&run_with(&six_hosts(traffic), &Options::default().seed(seed)));
            let (from, to): (BTreeSet<_>, BTreeSet<_>) = pairs(&all).into_iter().unzip();
            assert_eq!([all.len(), from.len(), to.len()], [count; 3]);
            assert!(all.iter().all(|one| one.from != one.to && (count == 6 || *one.from <= *"h3")));
            draws.insert(format!("{:?}", pairs(&all)));
        }
        assert!(draws.len() > 10);
    }
}

#[test]
fn a_round_begins_a_gap_after_the_last_one_has_arrived() {
    let one = run(&six_hosts("incast: {to: h1, bytes: 5kB}")).summary;
    let three =
        run(&six_hosts("incast: {to: h1, bytes: 5kB, rounds: 3, gap: 1ms, start: 2ms}")).summary;
    assert_eq!((three.jobs[0].start, three.transfers.delivered), (2_000_000, 15));
    assert_eq!(three.completion, one.completion.map(|round| 3 * round + 2_000_000));
}

#[test]
fn a_flow_keeps_to_its_rate() {
    let frames = data(&run(&six_hosts("flow: {from: h1, to: h2, bytes: 3KiB, rate: 1Gbps}")));
    let sent = frames.iter().filter(|one| one.from == "h1").map(|one| one.time);
    assert_eq!(sent.collect::<Vec<_>>(), [0, 1, 2].map(|index| index * 8 * (1090 + 24)));
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_recording_changes_no_figure() {
    let scenario =
        six_hosts("all_to_all: {bytes: 60kB, spread: 9us}, incast: {to: h1, bytes: 300kB}");
    for &mode in CongestionMode::ALL {
        let options = Options::default().mode(mode);
        let (one, again) = (run_with(&scenario, &options), run_with(&scenario, &options));
        assert!(one.frames == again.frames && one.frames.is_sorted_by_key(|frame| frame.time));
        assert_eq!(one.frames.len() as u64, one.summary.hops);
        assert_eq!(one.setup.congestion.mode, mode);
        assert!(one.frames != run_with(&scenario, &options.clone().seed(2)).frames);
        assert_eq!(one.summary, run_with(&scenario, &options.links(&[])).summary);
    }
}

#[test]
fn the_summary_counts_the_reordering_that_the_frames_show() {
    let scenario = six_hosts("large_flows: {count: 3, from: h1..h3, to: h4..h6, bytes: 500kB}");
    let recording = run_with(&scenario, &Options::default().mode(CongestionMode::Ar));
    let (mut highest, mut late) = (BTreeMap::new(), 0);
    for frame in data(&recording).iter().filter(|one| one.to == one.destination) {
        let (flow, psn) = frame.data.unwrap();
        let highest = highest.entry(flow).or_insert(psn);
        late += u64::from(psn < *highest);
        *highest = psn.max(*highest);
    }
    let transfers = recording.summary.transfers;
    assert!(late > 0);
    assert_eq!((transfers.reordered, transfers.retransmitted), (late, 0));
}

#[test]
fn nodes_that_run_ahead_send_what_they_would_in_strict_order() {
    let scenario = |more: &str| {
        format!(
            "fabric: {{fat_tree: {{k: 4}}, rate: 100Gbps, links: {{agg1-*: {{delay: 30us}}}}}}\n\
             setup: {{congestion: {{pfc: {{xoff: 30kB, xon: 20kB}}}}}}\n\
             failures: [{{node: core4, at: 10us, until: 20us}}]\n\
             traffic: [permutation: {{bytes: 100kB, rounds: 2}}, incast: {{to: h1, bytes: 50kB}}{more}]"
        )
    };
    let frames = |scenario: &str| {
        let frames = run(scenario).frames;
        assert!(frames.is_sorted_by_key(|frame| frame.time));
        let early = frames.into_iter().filter(|frame| frame.time < 900_000_000);
        let mut early: Vec<_> = early.map(|one| (one.time, one.port, one.bytes)).collect();
        early.sort_unstable();
        early
    };
    // SINC's control plane sees the whole fabric at one moment, so it rules running ahead out.
    let strict = frames(&scenario(", sequencer: {from: h1, to: h2, requests: 1, start: 1s}"));
    assert!(strict.len() > 10_000 && frames(&scenario("")) == strict);
}

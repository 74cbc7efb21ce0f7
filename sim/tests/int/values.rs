//! What a hop says of its queue, worked out again from the frames before and behind the switch.

use crate::{Seen, line};

const ALL_ITEMS: [&str; 2] = ["instructions: 0xFF80", ""];
const DELAY: i64 = 1000;

/// When the last bit has come over a link of 10 Gbit/s, with the preamble, the FCS and the gap.
fn arrival(seen: &Seen) -> i64 {
    seen.time + ((seen.bytes.len() as u64 + 24) * 8).div_ceil(10) as i64 + DELAY
}

#[test]
fn times_and_depths_are_those_of_the_queue() {
    let traffic = "flow: {from: a, to: z, bytes: 100kB}";
    let run = line("links: {s2-s3: {rate: 4Gbps}}", ALL_ITEMS, "", traffic);
    let (came, left) = (run.data_on("s1", "s2"), run.data_on("s2", "s3"));
    assert_eq!((came.len(), left.len()), (98, 98));
    for (index, (before, after)) in came.iter().zip(&left).enumerate() {
        let hop = |name: &str| after.get(&format!("p4int.hop.{name}")).unwrap() as i64;
        assert_eq!([hop("node_id"), hop("ingress_port"), hop("egress_port")], [2, 0, 1]);
        assert_eq!([hop("ingress_ts"), hop("egress_ts")], [arrival(before), after.time]);
        assert_eq!(hop("latency"), after.time - arrival(before));
        let waiting = came[index + 1..].iter().filter(|later| arrival(later) < after.time);
        let depth: i64 = waiting.map(|later| later.bytes.len() as i64).sum();
        assert_eq!([hop("queue_occupancy"), hop("buffer_occupancy")], [depth; 2], "{index}");
    }
    assert!(left.iter().any(|seen| seen.get("p4int.hop.queue_occupancy") > Some(50_000)));
}

#[test]
fn the_buffer_counts_the_queues_of_all_ports() {
    let traffic = "flow: {from: a, to: z, bytes: 50kB}, flow: {from: z, to: b, bytes: 50kB}";
    let run = line("links: {s1-s2: {rate: 1Gbps}, b-s1: {rate: 100Mbps}}", ALL_ITEMS, "", traffic);
    let others = |seen: &&Seen| {
        seen.get("p4int.hop.buffer_occupancy").unwrap()
            - seen.get("p4int.hop.queue_occupancy").unwrap()
    };
    let others: Vec<u64> = run.data_on("s1", "s2").iter().map(others).collect();
    // The other queue fills at nine tenths of the rate at which this one drains.
    assert_eq!(others[0], 0);
    assert!((40_000..52_000).contains(others.last().unwrap()), "{others:?}");
}

#[test]
fn utilisation_is_the_share_of_time_in_which_the_link_is_busy() {
    for rate in ["2Gbps", "6Gbps"] {
        let traffic = format!("flow: {{from: a, to: z, bytes: 600kB, rate: {rate}}}");
        let run = line("", ALL_ITEMS, "", &traffic);
        let left = run.data_on("s2", "s3");
        let [.., before, last, _] = left[..] else { panic!() };
        let busy = (arrival(before) - DELAY - before.time) as u64;
        let percent = 100 * busy / (last.time - before.time) as u64;
        let said = last.get("p4int.hop.tx_utilization").unwrap();
        assert!(said.abs_diff(percent) <= 2, "{said} and {percent}");
    }
}

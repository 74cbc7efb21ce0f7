use crate::support::*;
use sinckit_latency::{Model, PortId};

#[test]
fn the_ports_heard_of_longest_ago_are_forgotten_and_counted() {
    let mut rig = Rig::new("horizon: 1s");
    for node in 10..30_010 {
        let hops = [hop(PortId { node, port: 0 }, IDLE), hop(P1, IDLE)];
        rig.controller.observe(node.into(), &trail(&hops));
    }
    let kept = rig.controller.forecasts();
    assert!(kept.len() <= 8192 && kept[0].port == P1 && kept[1].port.node > 20_000);
    assert_eq!(kept.len() as u64 + rig.controller.evicted(), 30_001);
}

#[test]
fn notifications_that_nobody_takes_are_dropped_and_counted() {
    let mut rig = Rig::new("{thresholds: [5us], horizon: 400us, alarm: {probability: 100%}}");
    let slow: Vec<_> = (0..4100).map(|port| hop(PortId { node: 1, port }, 6000)).collect();
    rig.feed(3, &[trail(&slow)]);
    assert_eq!((rig.news().len(), rig.controller.lost_notifications()), (4096, 4));
}

#[test]
fn wild_times_and_values_leave_probabilities_and_a_valid_model() {
    const TIMES: [i64; 7] = [0, 1, -1, 60_000, i64::MIN, i64::MAX, 1 << 40];
    const VALUES: [Option<u64>; 5] = [None, Some(0), Some(1), Some(30_000), Some(u64::MAX)];
    for text in ["", THREE_NODES] {
        let (mut rig, mut state) = (Rig::new(text), 7u64);
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for _ in 0..5000 {
            let mut hop = hop([P1, P2, P3][below(3)], 0);
            [hop.latency, hop.queue, hop.buffer] = [(); 3].map(|()| VALUES[below(VALUES.len())]);
            rig.now = TIMES.get(below(500)).copied().unwrap_or(rig.now.saturating_add(9000));
            rig.controller.observe(rig.now, &trail(&[hop]));
            let vector = rig.vector(hop.port().unwrap());
            assert!(vector.iter().all(|one| (0.0..=1.0).contains(one)), "{vector:?}");
        }
        Model::parse("learnt", rig.controller.model().to_yaml().as_bytes()).unwrap();
    }
}

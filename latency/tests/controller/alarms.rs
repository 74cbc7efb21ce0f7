//! The congestion check and the prediction, with the built-in model.

use crate::support::*;
use sinckit_latency::NotificationKind::{Cleared, Congested, Predicted};
use sinckit_latency::{Hop, PortState};

#[test]
fn lasting_latency_is_told_once_and_so_is_its_end() {
    let mut rig = Rig::new(THREE_NODES);
    rig.hold(20, P1, IDLE);
    assert_eq!(rig.news(), []);
    assert!(rig.vector(P1).iter().all(|&one| one < 0.1), "{:?}", rig.vector(P1));
    rig.hold(20, P1, SLOW);
    assert_eq!(rig.news(), [Predicted, Congested]);
    assert!(rig.vector(P1).iter().all(|&one| one > 0.9), "{:?}", rig.vector(P1));
    rig.hold(200, P1, IDLE);
    assert_eq!(rig.news(), [Cleared]);
}

#[test]
fn one_short_spike_raises_neither_an_alarm_nor_a_cost() {
    let (idle, lengths) = (trail(&[hop(P1, IDLE)]), 1..=5);
    for (length, offset) in lengths.flat_map(|length| (0..5).map(move |offset| (length, offset))) {
        for height in [30_000, SLOW, 50_000_000] {
            let (mut rig, spike) = (Rig::new(THREE_NODES), trail(&[hop(P1, height)]));
            for sample in 0..300 {
                let is_spike = (100 + offset..100 + offset + length).contains(&sample);
                rig.controller
                    .observe(sample * INTERVAL / 5, if is_spike { &spike } else { &idle });
                assert_eq!(rig.latency_costs()[0], 100, "{length} from {offset}, of {height}");
            }
            assert_eq!(rig.news(), []);
        }
    }
}

#[test]
fn a_growing_queue_is_predicted_well_before_it_is_congested() {
    let mut rig = Rig::new("{thresholds: [80us], horizon: 400us}");
    rig.hold(10, P1, IDLE);
    for latency in (0..160_000).step_by(2000) {
        rig.controller.observe(rig.now, &trail(&[hop(P1, IDLE + latency)]));
        rig.now += INTERVAL / 5;
    }
    let [first, second] = [(); 2].map(|()| rig.controller.next_notification().unwrap());
    assert_eq!((first.kind, second.kind), (Predicted, Congested));
    assert!(second.time - first.time >= 2 * INTERVAL, "{first:?} {second:?}");
    assert_eq!(first.to_string(), "port 1/1 is likely to exceed 80us");
}

#[test]
fn a_vector_falls_from_threshold_to_threshold() {
    let mut rig = Rig::new("{thresholds: [1us, 2us, 9us, 10us, 11us, 50us, 1ms], horizon: 400us}");
    for step in 0..300 {
        rig.hold(1, P1, step * 7919 % 20_000);
        assert!(rig.vector(P1).is_sorted_by(|one, next| one >= next), "{:?}", rig.vector(P1));
    }
    rig.hold(30, P1, 5000);
    assert!(rig.vector(P1)[0] > 0.8 && rig.vector(P1)[6] < 0.05, "{:?}", rig.vector(P1));
}

#[test]
fn a_port_that_falls_silent_clears() {
    let mut rig = Rig::new(THREE_NODES);
    rig.hold(10, P1, SLOW);
    rig.controller.advance(i64::MAX);
    assert_eq!(rig.news().last(), Some(&Cleared));
    assert_eq!((rig.vector(P1), rig.latency_costs()[0]), (vec![0.0; 3], 100));
}

#[test]
fn without_a_cluster_the_units_do_not_matter() {
    let vectors = |per_latency: u64, per_queue: u64| {
        let mut rig = Rig::new("");
        [1, 1, 1, 3, 8, 20, 30, 40, 40, 40].map(|times| {
            let mut hop = hop(P1, times * per_latency);
            (hop.queue, hop.buffer) = (Some((times - 1) * per_queue), Some(times * per_queue));
            rig.feed(1, &[trail(&[hop])]);
            (rig.controller.forecast(P1).unwrap().state, rig.vector(P1))
        })
    };
    let seen = vectors(3, 5);
    assert_eq!(seen, vectors(3 << 10, 5 << 6));
    assert_eq!((seen[2].0, seen[9].0), (PortState::Calm, PortState::Congested));
}

#[test]
fn the_unit_of_latency_is_applied() {
    for (unit, state) in [("1ns", PortState::Calm), ("1us", PortState::Congested)] {
        let mut rig = Rig::new(&format!("{{thresholds: [20us], latency_unit: {unit}}}"));
        rig.hold(10, P1, 30);
        assert_eq!(rig.controller.forecast(P1).unwrap().state, state);
    }
}

#[test]
fn the_horizon_follows_the_pace_of_the_samples_unless_it_is_given() {
    for (text, horizon) in [("", 4_000_000_000), ("horizon: 1ms", 1_000_000)] {
        let mut rig = Rig::new(text);
        for sample in 0..100 {
            let latency = if sample < 50 { IDLE } else { SLOW };
            rig.controller.observe(sample * 100_000_000, &trail(&[hop(P1, latency)]));
        }
        assert_eq!(rig.controller.horizon(), horizon);
        assert_eq!(rig.news().contains(&Congested), text.is_empty());
    }
}

fn only_queue(queue: u64) -> Hop {
    let mut hop = hop(P1, 0);
    (hop.latency, hop.queue) = (None, Some(queue));
    hop
}

#[test]
fn a_queue_stands_in_for_latency_only_with_thresholds_in_multiples() {
    for (text, length, is_told) in [("", 3, true), ("thresholds: [5us]", 0, false)] {
        let mut rig = Rig::new(text);
        rig.feed(10, &[trail(&[only_queue(2)])]);
        assert_eq!(rig.news(), []);
        rig.feed(10, &[trail(&[only_queue(500)])]);
        assert_eq!((rig.vector(P1).len(), rig.news().contains(&Congested)), (length, is_told));
    }
}

#[test]
fn the_check_also_heeds_a_queue_limit_and_the_reporters_own_word() {
    for (queue, news) in [(99, vec![]), (100, vec![Congested])] {
        let mut rig = Rig::new("{thresholds: [5us], alarm: {queue: 100}}");
        rig.feed(5, &[trail(&[only_queue(queue)])]);
        assert_eq!(rig.news(), news);
    }
    let (mut rig, mut report) = (Rig::new(THREE_NODES), trail(&[hop(P3, IDLE), hop(P1, IDLE)]));
    (report.reporter, report.congested) = (Some(1), true);
    rig.feed(5, &[report]);
    let states: Vec<_> = rig.controller.forecasts().iter().map(|one| one.state).collect();
    assert_eq!(states, [PortState::Congested, PortState::Calm]);
}

//! Flows, notifications and hot spots in simulated fabrics.

use crate::lab::*;
use sinckit_monitor::{EventKind, FlowRow, HotSpotKind, Selector, Snapshot};
use sinckit_sim::Recording;
use sinckit_wire::{FrameBuf, LayerKind, Packet, Profile, Setup};

fn a_to_b(snapshot: &Snapshot) -> &FlowRow {
    snapshot
        .congestion
        .flows
        .rows
        .iter()
        .find(|it| it.flow.src_port == 50000 && it.cc.is_some())
        .unwrap()
}

fn count_on(recording: &Recording, link: impl Fn(&str) -> bool, kind: LayerKind) -> u64 {
    let has = |frame: &&FrameBuf| {
        link(&recording.interfaces[frame.port as usize])
            && Packet::walk(&frame.frame(), &Profile::default())
                .layers()
                .iter()
                .any(|it| it.kind == kind)
    };
    recording.frames.iter().filter(has).count() as u64
}

#[test]
fn the_seven_steps_show_as_the_slides_tell_them() {
    let recording = simulate(include_str!("../../../examples/sim/seven-steps.yaml"));
    let (snapshot, events) = watch_fabric(&recording, &recording.setup);
    let flow = a_to_b(&snapshot);
    assert_eq!(flow.path, ["A", "L1", "L2", "S2", "L3", "B"]);
    assert_eq!((flow.reroutes, flow.ar.as_deref()), (1, Some("L2")));
    assert!((1_000_000..1_150_000).contains(&flow.bytes), "{}", flow.bytes);
    let kind = |place: &str| {
        snapshot.congestion.hot_spots.rows.iter().find(|it| it.place == place).map(|it| it.kind)
    };
    assert_eq!(
        (kind("at S1"), kind("towards B")),
        (Some(HotSpotKind::InNetwork), Some(HotSpotKind::Incast))
    );
    let moves = events
        .iter()
        .filter(|it| matches!(&it.kind, EventKind::Reroute { from, .. } if from[3] == "S1"));
    assert_eq!(moves.count(), 1);
    assert_selectors_select(&snapshot, &recording.frames);

    // The names of the interfaces are enough for the path.
    assert_eq!(a_to_b(&watch_fabric(&recording, &Setup::default()).0).path, flow.path);
}

#[test]
fn an_incast_is_one_hot_spot_and_each_signal_counts_once() {
    for mode in ["coordinated", "cc"] {
        let recording = simulate(&format!(
            "fabric: {{leaf_spine: {{leaves: 4, spines: 4, hosts: 1}}, rate: 10Gbps}}
setup: {{congestion: {{mode: {mode}, pfc: {{xoff: 60kB, xon: 50kB}}}}}}
traffic: [incast: {{from: [h2, h3, h4], to: h1, bytes: 400kB}}]"
        ));
        let (snapshot, _) = watch_fabric(&recording, &recording.setup);
        let congestion = &snapshot.congestion;
        let incasts = congestion.hot_spots.rows.iter().filter(|it| it.kind == HotSpotKind::Incast);
        assert_eq!(
            incasts.map(|it| (&*it.place, it.senders)).collect::<Vec<_>>(),
            [("towards h1", 3)]
        );
        let at_senders = |link: &str| link.contains('h') && !link.contains("h1");
        let sum =
            |figure: fn(&FlowRow) -> u64| congestion.flows.rows.iter().map(figure).sum::<u64>();
        // Upstream AR goes from a spine to a leaf, and the others on to a sender.
        let upstream = Selector::parse("ccm.notify.type == 3", &Profile::default()).unwrap();
        let upstream = selected(&upstream, &recording.frames).len() as u64;
        assert_eq!(
            sum(|it| it.notifications),
            count_on(&recording, at_senders, LayerKind::CcmNotification) + upstream
        );
        let cnps = congestion.timeline.cnp.iter().sum::<f32>() as u64;
        assert_eq!(cnps, count_on(&recording, at_senders, LayerKind::Cnp), "{mode}");
        assert!(cnps + sum(|it| it.notifications) > 0);
        assert_selectors_select(&snapshot, &recording.frames);
    }
}

#[test]
fn a_calm_fabric_has_no_events() {
    let recording = simulate(
        "fabric: {leaf_spine: {leaves: 2, spines: 2, hosts: 1}}
traffic: [flow: {from: h1, to: h2, bytes: 100kB}]",
    );
    let (snapshot, events) = watch_fabric(&recording, &recording.setup);
    assert_eq!((events, snapshot.congestion.hot_spots.total), (vec![], 0));
    assert!(
        snapshot.congestion.flows.rows.iter().any(|it| it.path.len() == 5 && it.cc == Some(false))
    );
}

#[test]
fn packets_that_still_leave_the_old_queue_are_no_reroutes() {
    let recording = simulate(include_str!("../../../examples/sim/sinc-stall.yaml"));
    let (snapshot, _) = watch_fabric(&recording, &recording.setup);
    let reroutes: u64 = snapshot.congestion.flows.rows.iter().map(|it| it.reroutes).sum();
    assert!(reroutes > 0);
    assert_eq!(reroutes, recording.summary.total.moves);
}

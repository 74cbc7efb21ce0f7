//! Paths and latencies from INT.

use crate::lab::*;
use sinckit_monitor::{Config, HotSpotKind, Monitor, Snapshot};
use sinckit_replay::Reader;
use sinckit_wire::{Item, Profile, Setup, Source};
use std::path::PathBuf;

fn incast(int: &str) -> sinckit_sim::Recording {
    simulate(&format!(
        "fabric: {{leaf_spine: {{leaves: 4, spines: 1, hosts: 2}}, rate: 10Gbps}}
setup: {{congestion: {{mode: ecmp}}, int: {{{int}, reports: {{collector: 10.0.0.1}}}}}}
traffic: [incast: {{from: [h3, h6], to: h5, bytes: 300kB}}]"
    ))
}

fn paths(snapshot: &Snapshot) -> Vec<(String, u64)> {
    snapshot.fabric.paths.rows.iter().map(|path| (path.names.join(" "), path.packets)).collect()
}

#[test]
fn the_collector_and_the_whole_fabric_show_the_same_in_each_mode_and_version() {
    for int in [
        "mode: md",
        "mode: mx",
        "mode: xd",
        "version: 1.0, signal: dscp",
        "version: 0.5, signal: dscp",
    ] {
        let mut recording = incast(int);
        let (whole, _) = watch_fabric(&recording, &recording.setup);
        assert_selectors_select(&whole, &recording.frames);
        let collector = recording.interfaces.iter().position(|link| link.contains("h1")).unwrap();
        recording.frames.retain(|frame| frame.port as usize == collector);
        let (collected, _) = watch_fabric(&recording, &recording.setup);

        let across = |snapshot| paths(snapshot).into_iter().find(|it| it.0 == "leaf2 spine1 leaf3");
        assert!(across(&whole).is_some(), "{int}: {:?}", paths(&whole));
        assert_eq!(across(&whole), across(&collected), "{int}");
        let samples = |it: &Snapshot| {
            it.fabric.ports.rows.iter().map(|port| (port.key, port.samples)).collect::<Vec<_>>()
        };
        assert_eq!(samples(&whole), samples(&collected), "{int}");
        let tier =
            |name| collected.fabric.nodes.rows.iter().find(|it| it.name == name).unwrap().tier;
        assert_eq!((tier("leaf2"), tier("spine1")), (0, 1), "{int}");

        let hottest = collected.fabric.ports.rows.iter().max_by_key(|port| port.queue_max).unwrap();
        assert!(hottest.name.starts_with("leaf3/") && hottest.towards.is_none(), "{int}");
        // At 10 Gbps a byte takes 0.8 ns.
        let ratio = hottest.latencies.unwrap().max as f64 / hottest.queue_max.unwrap() as f64;
        assert!((0.7..1.0).contains(&ratio), "{int}: {ratio}");
        assert_eq!(hottest.predicted.len(), collected.fabric.thresholds.len());
        let spots = &collected.congestion.hot_spots.rows;
        assert!(spots.iter().any(|it| it.kind == HotSpotKind::Incast), "{int}: {spots:?}");
        // The postcards of leaf2 share its uplink with a flow at the full rate, and so fill it.
        let is_crowded =
            |place: &str| place == "leaf2/2" && ["mode: mx", "mode: xd"].contains(&int);
        for spot in spots {
            let kind =
                if is_crowded(&spot.place) { HotSpotKind::InNetwork } else { HotSpotKind::Incast };
            assert_eq!(spot.kind, kind, "{int}: {spot:?}");
        }
    }
}

fn public(name: &str, profile: &Profile) -> Option<Snapshot> {
    let path = PathBuf::from(std::env::var_os("SINCKIT_CORPUS")?).join("public/int").join(name);
    let mut monitor = Monitor::new(profile, &Setup::default(), Config::default());
    let mut reader = Reader::open(&path, 0).unwrap();
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            monitor.frame(&frame);
        }
    }
    monitor.finish();
    Some(monitor.snapshot())
}

fn last_latencies(snapshot: &Snapshot) -> Vec<(u32, Option<u32>, Option<i64>)> {
    snapshot.fabric.ports.rows.iter().map(|it| (it.key.node, it.key.port, it.latency)).collect()
}

#[test]
fn the_public_captures_give_their_paths_and_latencies() {
    let expected = [
        ("int05-report-tcp.pcap", "1 3 2", 1),
        ("int-draft-vxlan-gpe-1hop.pcap", "589549", 1),
        ("int10-reports-4hops.pcap", "1 2 3 4", 1347),
        ("int21-md-reports-3hops.pcapng", "5 4 3", 2),
        ("int21-mx-report-node1.pcap", "1", 1),
    ];
    let default = Profile::default();
    for (name, path, packets) in expected {
        let Some(snapshot) = public(name, &default) else { return };
        assert_eq!(paths(&snapshot), [(path.into(), packets)], "{name}");
    }
    let three = public(expected[3].0, &default).unwrap();
    assert_eq!(
        last_latencies(&three),
        [(3, Some(1), Some(2300)), (4, Some(2), Some(595)), (5, Some(3), Some(913))]
    );
    assert_eq!(three.fabric.paths.rows[0].latency.unwrap().max, 913 + 595 + 2300);
    assert_eq!(last_latencies(&public(expected[1].0, &default).unwrap())[0].2, Some(273));
    assert!(
        public("int21-mx-1-s1-out.pcap", &default)
            .unwrap()
            .why_empty
            .fabric
            .unwrap()
            .contains("INT-MX")
    );

    // This producer's hops have a layout of their own, which gives no figures until it is known.
    let unknown = public(expected[2].0, &default).unwrap();
    assert!(last_latencies(&unknown).iter().all(|it| it.2.is_none()));
    assert_eq!(unknown.fabric.unread_hops, 4 * 1347);
    let profile = Profile::parse("profile", LAYOUT.as_bytes()).unwrap();
    let known = last_latencies(&public(expected[2].0, &profile).unwrap());
    assert_eq!(
        known[..3],
        [(1, Some(2), Some(377_686)), (2, Some(3), Some(3760)), (3, Some(3), Some(2223))]
    );
}

const LAYOUT: &str = "int: {hop_layouts: [fields: [node_id: 32, ingress_port: 32, egress_port: 32,
    latency: 32, queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32, reserved: 32,
    reserved: 32, reserved: 32]]}";

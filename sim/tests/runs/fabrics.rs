//! Shapes, links, and what is recorded of them.

use crate::{read, run, run_with};
use sinckit_sim::Options;
use sinckit_wire::{Graph, Integrity, Packet, Profile, Routes, Setup};

const FLOW: &str = "traffic: [flow: {from: h1, to: h2, bytes: 3kB}]";

#[test]
fn a_fat_tree_has_k_ports_on_each_switch_and_every_path() {
    let recording = run(&format!("fabric: {{fat_tree: {{k: 6}}}}\n{FLOW}"));
    let (summary, graph) = (&recording.summary, Graph::new(&recording.setup.topology));
    assert_eq!([summary.hosts, summary.switches, summary.links], [54, 45, 162]);
    assert!((0..graph.len()).all(|node| graph.is_host(node) || graph.ports(node).len() == 6));
    let (routes, at) = (Routes::new(&graph, |_| true), |name| graph.index(name).unwrap());
    let choices =
        ["edge1", "agg1", "core1"].map(|from| routes.next_hops(at(from), at("h54")).len());
    assert_eq!(choices, [3, 3, 1]);
}

#[test]
fn the_narrower_pattern_sets_a_link() {
    let recording = run(&format!(
        "fabric:
           leaf_spine: {{leaves: 2, spines: 2, hosts: 1}}
           rate: 40Gbps
           host_rate: 25Gbps
           links: {{leaf1-spine1: {{rate: 1Gbps}}, 'leaf1-s*': {{rate: 2Gbps, delay: 5us}}}}\n{FLOW}"
    ));
    let links = recording.setup.topology.links.iter();
    let links =
        links.map(|link| (link.rate.unwrap().0 / 1_000_000_000, link.delay.unwrap().0 / 1000));
    assert_eq!(links.collect::<Vec<_>>(), [(25, 1), (25, 1), (1, 5), (2, 5), (40, 1), (40, 1)]);
}

#[test]
fn the_written_setup_serves_as_a_scenarios_fabric() {
    let first = run(&format!(
        "fabric: {{graph: {{switches: [s, t], hosts: [h1, h2], links: [[h1, s], [s, t], [s, t], [t, h2]]}}}}
         \nfailures: [{{link: s-t, until: 2us}}]\n{FLOW}"
    ));
    assert_eq!(first.interfaces, ["h1-s", "s-t", "s-t.2", "t-h2"]);
    let written = first.setup.to_yaml();
    assert_eq!(Setup::parse("setup", written.as_bytes()).unwrap(), first.setup);
    let second = run(&format!("setup:\n  {}\n{FLOW}", written.replace('\n', "\n  ")));
    assert_eq!((second.frames, second.setup), (first.frames, first.setup));
}

#[test]
fn a_given_topology_keeps_its_addresses_and_its_epoch() {
    let recording = run(&format!(
        "setup:
           topology:
             epoch: 1700000000000000000
             nodes: {{s: {{}}, h1: {{kind: host}}, h2: {{kind: host, addresses: [10.0.0.1]}}}}
             links: [ends: [h1, s], ends: [h2, s]]\n{FLOW}"
    ));
    assert_eq!(recording.setup.topology.nodes["h1"].addresses[0].to_string(), "10.0.0.2");
    assert_eq!(recording.frames[0].time, 1_700_000_000_000_000_000);
    assert!(recording.summary.is_finished() && recording.summary.jobs[0].end < Some(10_000));
}

#[test]
fn only_the_chosen_links_are_recorded_up_to_the_snap_length() {
    let scenario = format!("fabric: {{leaf_spine: {{leaves: 2, spines: 1, hosts: 1}}}}\n{FLOW}");
    let all = run(&scenario);
    let some = run(&format!("{scenario}\ncapture: {{links: ['*-spine1'], snap: 100}}"));
    assert_eq!(some.interfaces, ["leaf1-spine1", "leaf2-spine1"]);
    let whole: Vec<_> = all.frames.iter().filter(|frame| frame.port >= 2).collect();
    assert_eq!((whole.len(), some.frames.len()), (8, 8));
    for (cut, whole) in some.frames.iter().zip(whole) {
        assert_eq!(cut.bytes, whole.bytes[..whole.bytes.len().min(100)]);
        assert_eq!(
            (cut.wire_len, cut.time, cut.port + 2),
            (whole.wire_len, whole.time, whole.port)
        );
    }
    let first = &read(&run_with(&scenario, &Options::default().links(&["h2-leaf2"])))[0];
    assert_eq!([&first.from, &first.to], ["leaf2", "h2"]);
}

#[test]
fn frames_are_sound_in_both_ip_versions() {
    for (ip, ether_type) in [(4, [0x08, 0]), (6, [0x86, 0xDD])] {
        let recording = run(&format!(
            "fabric: {{leaf_spine: {{leaves: 2, spines: 2, hosts: 2}}, ip: {ip}}}\n\
             traffic: [incast: {{to: h1, bytes: 99999}}]"
        ));
        assert!(recording.summary.total.notifications > 0 && recording.summary.total.marked > 0);
        assert_eq!(recording.frames[0].bytes[20..22], ether_type);
        for frame in &recording.frames {
            let packet = Packet::walk(&frame.frame(), &Profile::default());
            assert_eq!(packet.integrity(&frame.bytes), Integrity::Sound);
        }
    }
}

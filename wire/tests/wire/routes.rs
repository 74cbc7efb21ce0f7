use crate::assert_says;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinckit_wire::units::Bytes;
use sinckit_wire::{BitRate, Graph, Port, Profile, Role, Routes, Setup, Topology};

const FAR: u32 = 1000;

fn setup(text: &str) -> Result<Setup, String> {
    Setup::parse("s.yaml", text.as_bytes()).map_err(|error| error.to_string())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn routes_are_those_of_floyd_and_warshall(
        hosts: [bool; 8],
        links in prop::collection::vec((0..8usize, 1..8usize, prop::bool::weighted(0.85)), 0..16),
    ) {
        let kind = |node: usize| if hosts[node] { "host" } else { "switch" };
        let nodes: String = (0..8).map(|node| format!("n{node}: {{kind: {}}},", kind(node))).collect();
        let mut hops = [[FAR; 8]; 8];
        let mut listed = String::new();
        for (index, &(one, step, is_up)) in links.iter().enumerate() {
            let other = (one + step) % 8;
            listed += &format!("{{ends: [n{one}, n{other}], name: l{index}}},");
            if is_up {
                (hops[one][other], hops[other][one]) = (1, 1);
            }
        }
        (0..8).for_each(|node| hops[node][node] = 0);
        let pairs = || (0..64).map(|pair| (pair / 8, pair % 8));
        for via in (0..8).filter(|&via| !hosts[via]) {
            for (from, to) in pairs() {
                hops[from][to] = hops[from][to].min(hops[from][via] + hops[via][to]);
            }
        }
        let setup = setup(&format!("topology: {{nodes: {{{nodes}}}, links: [{listed}]}}")).unwrap();
        let graph = Graph::new(&setup.topology);
        let routes = Routes::new(&graph, |link| links[link].2);
        for (from, to) in pairs() {
            let nearer = (0..).zip(graph.ports(from)).filter(|(_, next)| {
                let passes_on = next.node == to || !hosts[next.node];
                links[next.link].2 && passes_on && hops[next.node][to] + 1 == hops[from][to]
            });
            let ports: Vec<Port> = nearer.map(|(port, _)| port).collect();
            prop_assert_eq!(routes.next_hops(from, to), ports);
            prop_assert_eq!(routes.hops(from, to), Some(hops[from][to]).filter(|&hops| hops < FAR));
        }
    }
}

#[test]
fn a_graph_knows_both_ends_of_a_port_and_fills_in_ids() {
    let text = "topology: {nodes: {a: {}, b: {id: 1, addresses: [10.0.0.1]}, c: {}},
                           links: [ends: [b, c], ends: [a, b]]}";
    let graph = Graph::new(&setup(text).unwrap().topology);
    assert_eq!([0, 1, 2].map(|node| graph.id(node)), [2, 1, 3]);
    assert_eq!(graph.mac(2).to_string(), "02:fa:00:00:00:03");
    assert_eq!((graph.with_id(3), graph.owner([10, 0, 0, 1].into())), (Some(2), Some(1)));
    let far_end = graph.ports(0)[0];
    assert_eq!((far_end.link, far_end.node, far_end.port), (1, 1, 1));
}

#[test]
fn outages_count_from_the_epoch() {
    let text = "topology: {epoch: 100, nodes: {a: {}, b: {}},
                links: [{ends: [a, b], down: [{from: 10ns, until: 20ns}, {from: 30ns}]}]}";
    let topology = setup(text).unwrap().topology;
    assert_eq!(topology.changes(), [110, 120, 130]);
    let states = [109, 110, 119, 120, 130, i64::MAX].map(|time| topology.is_up(0, time));
    assert_eq!(states, [true, false, false, true, false, false]);
    assert_says(setup(&text.replace("20ns", "10ns")).unwrap_err(), &["`until` is later"]);
}

#[test]
fn a_frame_takes_the_time_of_its_bytes_on_the_wire() {
    assert_eq!([14, 60, 1514].map(|len| BitRate(1_000_000_000).time_for(len)), [672, 672, 12_304]);
}

#[test]
fn a_fabric_survives_being_written() {
    for role in [Role::CcmSwitch, Role::CcmHost] {
        let text = "congestion: {mode: ar, queue: 4KiB, ecn: {}, pfc: {}, host: {increase: 1Mbps}}";
        let mut written = setup(text).unwrap();
        written.topology = Topology::around(role).unwrap();
        assert_eq!(written.congestion.queue, Bytes(4096));
        assert_eq!(setup(&written.to_yaml()), Ok(written));
    }
}

#[test]
fn figures_that_cannot_work_are_refused() {
    for (keys, part) in [
        ("queue: 0", "at least one byte"),
        ("queue: -1", "not a size"),
        ("queue: 1kbit", "unit"),
        ("mode: coordinate", "coordinated"),
        ("ecn: {min: 1MB}", "`min`"),
        ("ecn: {percent: 101}", "`percent`"),
        ("pfc: {xoff: 1kB}", "`xon`"),
        ("pfc: {priority: 8}", "`priority`"),
        ("host: {payload: 1001}", "multiple of 4"),
        ("host: {window: 1}", "`window`"),
        ("host: {timeout: 0}", "`timeout`"),
    ] {
        assert_says(setup(&format!("congestion: {{{keys}}}")).unwrap_err(), &["s.yaml", part]);
    }
    for (keys, part) in
        [("high: 10kB", "`low` (20kB)"), ("carrier: ipv4-option, kind: ipv6", "no room")]
    {
        let text = format!("ccm: {{{keys}}}");
        assert_says(Profile::parse("p.yaml", text.as_bytes()).unwrap_err(), &["p.yaml", part]);
    }
}

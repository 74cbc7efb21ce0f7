//! Captures of a fabric: whole, in part, without flags or names, and without a setup.

use crate::support::{Run, bare};
use sinckit_wire::{Direction, FrameBuf};

const SCENARIO: &str = "fabric: {leaf_spine: {leaves: 2, spines: 2, hosts: 2}}
traffic: [{incast: {from: h2..h4, to: h1, bytes: 200kB}}]";
const SETUP: &str = "--setup run.setup.yaml";

/// Has run.pcapng and its setup.
fn simulated(flags: &str) -> Run {
    let run = Run::new("traffic: [{sequencer: {group: 8, requests: 20}}]", "");
    run.write("fabric.yaml", SCENARIO);
    run.sinckit(&format!("sim fabric.yaml -o run.pcapng {flags}"), 0, None);
    run
}

#[test]
fn a_finding_names_its_node_in_every_format() {
    simulated("").verify(&format!("run.pcapng {SETUP}"), 0).has("on the links of 8 nodes");
    let run = simulated("--fault leaf2=indicator-never");
    let said = run.verify(&format!("run.pcapng {SETUP} --junit j.xml --artifacts kept"), 1);
    assert_eq!(said.has("ccm.ar-indicator at leaf2").report["findings"][0]["node"], "leaf2");
    for name in ["j.xml", "kept/001-ccm.ar-indicator.sh"] {
        assert!(std::fs::read_to_string(run.path(name)).unwrap().contains("at leaf2"));
    }
    run.write("w.yaml", "waivers: [{rule: ccm.ar-indicator, reason: erratum 3}]");
    run.verify(&format!("run.pcapng {SETUP} --waivers w.yaml"), 0).has("erratum 3");
    run.verify(&format!("run.pcapng {SETUP} --role ccm-host"), 0);
}

#[test]
fn macs_stand_in_for_flags_and_names() {
    let run = simulated("--fault leaf2=indicator-never");
    run.save("mirror.pcap", &[], run.read("run.pcapng").iter().map(bare));
    run.verify(&format!("mirror.pcap {SETUP} --all-ports"), 1).has("ccm.ar-indicator at leaf2");
}

#[test]
fn without_a_setup_a_series_still_shows_a_lost_tag() {
    assert!(simulated("").verify("run.pcapng", 0).not_judged("ccm.incast"));
    let said = simulated("--fault leaf2=tag-stripped").verify("run.pcapng", 1);
    assert!(said.has("ccm.tag-kept (must").report["findings"][0]["node"].is_null());
}

#[test]
fn without_a_setup_a_tree_is_not_taken_for_one_faulty_switch() {
    let run = simulated("");
    run.write("tree.yaml", include_str!("../../examples/sim/sinc-stall.yaml"));
    run.sinckit("sim tree.yaml -o run.pcapng", 3, None);
    run.verify(&format!("run.pcapng {SETUP}"), 0);
    run.verify("run.pcapng", 3).has("seems to join two switches");

    let star = "fabric: {graph: {switches: [s], hosts: [a, b, c], links: [[a, s], [b, s], [c, s]]}}
traffic: [reduce: {group: 7, from: [a, b], to: c, rounds: 50, loopback: true}]";
    run.write("star.yaml", star);
    run.sinckit("sim star.yaml -o run.pcapng --fault s=last-element", 3, None);
    run.verify("run.pcapng", 1).has("batch.value");
}

#[test]
fn a_node_with_links_missing_is_not_judged_by_its_flows() {
    let run = simulated("--fault leaf1=never-released --link h1-leaf1 --link *spine1");
    run.verify(&format!("run.pcapng {SETUP}"), 0).has("the capture lacks links of nodes");
}

#[test]
fn a_short_snap_length_is_no_finding() {
    simulated("--snap 128").verify(&format!("run.pcapng {SETUP}"), 0);
    simulated("--snap 64").verify(&format!("run.pcapng {SETUP}"), 3).has("could not be read");
}

#[test]
fn sinc_and_tags_in_one_capture_are_both_judged() {
    let run = simulated("--fault h2=tag-reserved-set --link h2-leaf1");
    let time = run.frames[run.frames.len() - 1].time;
    let tagged =
        run.read("run.pcapng").into_iter().filter(|frame| frame.direction == Direction::Out);
    let tagged = tagged.map(|frame| FrameBuf { time, ..frame });
    run.save("both.pcap", &[], run.frames.iter().cloned().chain(tagged).map(|frame| bare(&frame)));
    run.verify("both.pcap", 1).has("FAIL: ccm.format").has("atomic.order");
}

#[test]
fn clones_and_reports_in_flight_at_the_start_are_no_finding() {
    let run = simulated("");
    run.write("int.yaml", include_str!("../../examples/sim/int.yaml"));
    run.sinckit("sim int.yaml -o run.pcapng", 0, None);
    for first in [100, 294, 472, 1000, 1416, 2361] {
        run.sinckit(&format!("rewrite run.pcapng -o late.pcapng -Y frame.number>{first}"), 0, None);
        run.verify(&format!("late.pcapng {SETUP}"), 0);
    }
}

/// Its hot spots, each with its place and its filter.
fn hot_spots(run: &Run, files: &str) -> Vec<[String; 2]> {
    let state = run.sinckit(&format!("monitor --json - {files}"), 0, None).report;
    let rows = state["congestion"]["hot_spots"]["rows"].as_array().unwrap().iter();
    let mut spots: Vec<_> =
        rows.map(|row| ["place", "selector"].map(|key| row[key].to_string())).collect();
    spots.sort();
    spots
}

#[test]
fn rotated_files_and_sections_show_the_hot_spots_of_one_file() {
    let run = simulated("");
    let scenario = include_str!("../../examples/sim/in-network.yaml");
    run.write("marked.yaml", scenario);
    run.sinckit("sim marked.yaml -o run.pcapng --mode cc", 0, None);
    let whole = hot_spots(&run, "run.pcapng");
    assert!(whole.iter().any(|[_, filter]| filter.contains("frame.interface_id")), "{whole:?}");
    let (names, half) = (
        ["a_00001_20260101120000.pcapng", "a_00002_20260101120001.pcapng"],
        run.read("run.pcapng").len() / 2,
    );
    for (name, test) in names.iter().zip(["<", ">="]) {
        run.sinckit(&format!("rewrite run.pcapng -o {name} -Y frame.number{test}{half}"), 0, None);
    }
    assert_eq!(hot_spots(&run, &names.join(" ")), whole);
    let sections = names.map(|name| std::fs::read(run.path(name)).unwrap()).concat();
    std::fs::write(run.path("sections.pcapng"), sections).unwrap();
    assert_eq!(hot_spots(&run, "sections.pcapng"), whole);
    let troubles = |file: &str| {
        let told = run.sinckit(&format!("explain --no-verify --json - {file}"), 0, None);
        told.report["troubles"].clone()
    };
    assert_eq!(troubles("sections.pcapng"), troubles("run.pcapng"));
}

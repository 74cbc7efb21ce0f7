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

const LINKS: [&str; 4] = ["h1-leaf1", "h2-leaf2", "leaf1-spine1", "leaf2-spine1"];

/// A file for each link of a line, over 400 ms. `change` makes that of one link anew.
fn by_link(flags: &str, (changed, change): (&str, &str)) -> (Run, String) {
    let run = simulated("");
    let fabric = "fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 1}, rate: 100Mbps}";
    run.write("line.yaml", &format!("{fabric}\ntraffic: [{FLOW}]"));
    for link in LINKS {
        let name = if link == changed { "whole" } else { link };
        let output = format!("-o {name}.pcapng --link {link} --setup-out run.setup.yaml");
        run.sinckit(&format!("sim line.yaml {output} {flags}"), 0, None);
    }
    run.sinckit(&format!("rewrite whole.pcapng -o {changed}.pcapng {change}"), 0, None);
    (run, format!("{}.pcapng {SETUP}", LINKS.join(".pcapng ")))
}

const FLOW: &str = "flow: {from: h1, to: h2, bytes: 1MB, rate: 20Mbps}";

#[test]
fn a_link_whose_file_starts_late_or_ends_early_blames_no_node() {
    for part in [">", "<"] {
        let (run, files) = by_link("", ("h1-leaf1", &format!("-Y frame.number{part}600")));
        run.verify(&files, 3).has("starts later or ends earlier");
        assert_eq!(findings(&run, &files)["verdict"], "inconclusive");
    }
    let (run, files) = by_link("--fault spine1=tag-stripped", ("h1-leaf1", "-Y frame.number>600"));
    run.verify(&files, 1).has("ccm.tag-kept at spine1");
}

#[test]
fn a_port_whose_inputs_start_late_blames_no_device() {
    let run = simulated("");
    run.write("ccm.yaml", include_str!("../../examples/ccm.yaml"));
    run.sinckit("gen ccm.yaml -o in.pcapng", 0, None);
    run.sinckit("switch --role ccm-switch --in in.pcapng -o out.pcapng", 0, None);
    let inputs = run.read("in.pcapng");
    for (skipped, status) in [(0, 0), (120, 3)] {
        for port in 0..3 {
            let own = inputs.iter().filter(|frame| frame.port == port);
            run.save(
                &format!("in-{port}.pcap"),
                &[],
                own.skip(if port == 0 { skipped } else { 0 }).map(bare),
            );
        }
        run.verify("--role ccm-switch --in in-0.pcap in-1.pcap in-2.pcap --out out.pcapng", status);
    }
}

#[test]
fn a_link_on_another_clock_is_named_and_blames_no_node() {
    let (run, files) = by_link("", ("leaf1-spine1", "-t 200us"));
    run.verify(&files, 3).has("packets left leaf1 up to 192us before").has("clocks that differ");
    assert_eq!(findings(&run, &files)["total"], 0);
    let (run, files) = by_link("", ("leaf1-spine1", "-t 0us"));
    run.verify(&files, 0);
}

#[test]
fn registers_allow_for_a_short_file_and_for_a_little_skew_between_files() {
    let run = simulated("");
    let star = "fabric: {graph: {switches: [s], hosts: [a, b, c], links: [[a, s], [b, s], [c, s]]}}
traffic: [sequencer: {from: [a, b], to: c, requests: 100}]";
    run.write("star.yaml", star);
    for link in ["a-s", "b-s", "c-s"] {
        let line =
            format!("sim star.yaml -o {link}.pcapng --link {link} --setup-out run.setup.yaml");
        run.sinckit(&line, 0, None);
    }
    run.sinckit("rewrite a-s.pcapng -o late.pcapng -t 20us", 0, None);
    let files = format!("late.pcapng b-s.pcapng c-s.pcapng {SETUP}");
    run.verify(&files, 0);
    run.verify(&format!("{files} --one-clock"), 1).has("atomic.order");
    for part in [">", "<"] {
        run.sinckit(
            &format!("rewrite a-s.pcapng -o late.pcapng -Y frame.number{part}100"),
            0,
            None,
        );
        run.verify(&files, 3);
    }
}

#[test]
fn a_snap_length_blames_no_int_node_and_is_said_to_hide_payloads() {
    let run = simulated("");
    run.write("int.yaml", include_str!("../../examples/int.yaml"));
    run.sinckit("gen int.yaml -o in.pcapng", 0, None);
    for role in ["int-source", "int-transit", "int-sink"] {
        run.sinckit(&format!("switch --role {role} --in in.pcapng -o out.pcapng"), 0, None);
        for snap in [64, 80, 96, 112] {
            for side in ["in", "out"] {
                run.sinckit(
                    &format!("rewrite {side}.pcapng -o {side}2.pcapng --snaplen {snap}"),
                    0,
                    None,
                );
            }
            for outputs in ["out", "out2"] {
                run.verify(&format!("--role {role} --in in2.pcapng --out {outputs}.pcapng"), 3);
            }
        }
    }
    assert!(
        simulated("--snap 128")
            .verify(&format!("run.pcapng {SETUP}"), 0)
            .not_judged("transit.unchanged")
    );
    assert!(
        !simulated("").verify(&format!("run.pcapng {SETUP}"), 0).not_judged("transit.unchanged")
    );
}

#[test]
fn a_fault_of_a_role_that_nobody_plays_is_said_to_change_nothing() {
    let run = simulated("");
    for (fault, is_idle) in [("stale-slot", true), ("e-not-set", true), ("tag-stripped", false)] {
        let said = run.sinckit(&format!("sim fabric.yaml --json - --fault leaf1={fault}"), 0, None);
        assert_eq!(said.text.contains("changes nothing"), is_idle, "{}", said.text);
    }
}

/// The monitor's.
fn findings(run: &Run, files: &str) -> serde_json::Value {
    run.sinckit(&format!("monitor --json - {files}"), 0, None).report["findings"].clone()
}

#[test]
fn the_monitor_judges_a_node_one_of_whose_links_is_quiet() {
    let run = simulated("");
    run.write(
        "quiet.yaml",
        "fabric: {leaf_spine: {leaves: 2, spines: 2, hosts: 2}}
traffic: [sequencer: {from: [h1], to: h2, requests: 50}]",
    );
    run.sinckit("sim quiet.yaml -o run.pcapng --fault leaf1=added-twice", 3, None);
    run.verify(&format!("run.pcapng {SETUP}"), 1);
    assert_eq!(findings(&run, &format!("run.pcapng {SETUP}"))["verdict"], "fail");
}

/// Writes each link of run.pcapng to a file. Those that are `late` lack the first half of the run.
fn with_late_links(run: &Run, is_late: impl Fn(&str) -> bool) -> String {
    let setup = std::fs::read(run.path("run.setup.yaml")).unwrap();
    let links = sinckit_wire::Setup::parse("setup", &setup).unwrap().topology.links;
    let frames = run.read("run.pcapng");
    let middle = frames[frames.len() / 2].time;
    let files = links.iter().zip(0..).map(|(link, port)| {
        let name = link.name();
        let own =
            frames.iter().filter(|it| it.port == port && (it.time > middle || !is_late(&name)));
        run.save(
            &format!("{name}.pcapng"),
            &[&name],
            own.map(|it| FrameBuf { port: 0, ..it.clone() }),
        );
        format!("{name}.pcapng ")
    });
    files.collect::<String>() + SETUP
}

#[test]
fn a_partial_of_unseen_contributions_is_not_taken_for_its_answer_altered() {
    let run = simulated("");
    run.write(
        "tree.yaml",
        "fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 3}}
traffic: [reduce: {from: h1..h5, to: h6, rounds: 40, loopback: true}]",
    );
    run.sinckit("sim tree.yaml -o run.pcapng", 0, None);
    run.verify(&with_late_links(&run, |name| name.starts_with('h')), 3);
}

#[test]
fn reports_that_a_late_file_lacks_are_not_missed_at_the_end() {
    let run = simulated("");
    let fabric = "fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 2}, rate: 100Mbps}";
    let int = "setup: {int: {mode: xd, reports: {collector: 10.0.0.2}}}";
    let flow = "flow: {from: h1, to: h3, bytes: 1MB, rate: 20Mbps}";
    run.write("long.yaml", &format!("{fabric}\n{int}\ntraffic: [{flow}]"));
    run.sinckit("sim long.yaml -o run.pcapng", 0, None);
    let said = run.verify(&with_late_links(&run, |name| name == "h2-leaf1"), 3);
    assert!(said.has("starts later").text.contains("report.missing"));
}

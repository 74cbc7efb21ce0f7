//! `sinckit test --port` on devices that are right, wrong, and not SINC switches at all.

use crate::device::{Rig, cases, rules};
use crate::lab::{Lab, SINCKIT};
use serde_json::Value;
use sinckit_wire::Role;
use std::process::Command;

/// A busy machine spoils many attempts, and that is no failure of the device.
const TEST: &str = "test --attempts 50";

/// Runs the whole suite as `make lab` does, and gives why cases were unsupported.
fn passes_in_the_lab(layout: &str, least: usize) -> Option<Vec<String>> {
    let lab = Lab::new()?;
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/lab.sh"));
    script.env("SINCKIT", SINCKIT).arg(layout);
    if layout == "routed" {
        // The bridged lab has waited out the usual `retain` already.
        lab.write("short.yaml", "sinc: {timeout: 25ms, retain: 400ms}");
        let profile = format!("--profile={}", lab.path("short.yaml").display());
        script.env("SWITCH_FLAGS", &profile).arg(&profile);
    }
    script.args(["--attempts", "50", "--json"]);
    let script = script.arg(lab.path("results.json")).stdout(std::process::Stdio::piped());
    let script = script.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let (prefix, output) =
        (format!("sinckit-{}-", script.id()), script.wait_with_output().unwrap());
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let others: Vec<&str> = text.lines().filter(|line| !line.starts_with("pass ")).collect();
    assert!(output.status.success(), "{}", others.join("\n"));
    let left = Command::new("ip").arg("netns").output().unwrap().stdout;
    assert!(!String::from_utf8_lossy(&left).contains(&prefix), "the lab was not removed");
    let results: Value = serde_json::from_str(&lab.read("results.json")).unwrap();
    assert!(cases(&results, "pass").len() >= least);
    let reasons = cases(&results, "unsupported").into_iter().map(|case| case["reason"].to_string());
    Some(reasons.filter(|reason| !reason.contains("sets no `limits.")).collect())
}

#[test]
fn the_reference_switch_passes() {
    let Some(unsupported) = passes_in_the_lab("bridged", 300) else { return };
    assert_eq!(unsupported, [""; 0]);
}

#[test]
fn the_reference_switch_passes_behind_a_linux_router() {
    let Some(unsupported) = passes_in_the_lab("routed", 250) else { return };
    let is_for_bridges =
        |why: &String| why.contains("VLAN tags") || why.contains("not sent over IP");
    assert!(unsupported.iter().all(is_for_bridges), "{unsupported:?}");
}

#[test]
fn the_other_roles_pass() {
    let Some(rig) = Rig::new() else { return };
    for role in [Role::IngressProxy, Role::EgressProxy, Role::Destination] {
        let _node = rig.switch(&format!("--role {role}"));
        let results = rig.results(&format!("{TEST} --role {role}"), 0);
        assert!(cases(&results, "pass").len() >= 3, "{results}");
    }
}

#[test]
fn the_ccm_nodes_pass() {
    for (role, least) in [("ccm-switch", 20), ("ccm-host", 6)] {
        let Some(unsupported) = passes_in_the_lab(role, least) else { return };
        assert_eq!(unsupported, [""; 0]);
    }
}

#[test]
fn the_int_nodes_pass() {
    for role in ["int-source", "int-transit", "int-sink"] {
        let Some(unsupported) = passes_in_the_lab(role, 20) else { return };
        assert!(unsupported.iter().all(|why| why.contains("int.probe_marker")), "{unsupported:?}");
    }
}

#[test]
fn a_plain_bridge_executes_nothing() {
    let Some(rig) = Rig::new() else { return };
    rig.bridge();
    let picked = "--case sum-i32 --case fetch-add-u32 --case closed-allreduce --artifacts kept";
    let results = rig.results(&format!("{TEST} {picked}"), 1);
    let failed: Vec<_> = cases(&results, "fail").into_iter().map(rules).collect();
    assert_eq!(failed, [["sinc.executes"]; 3]);
    let again = rig
        .tester
        .run("sinckit verify --in kept/sum-i32/in.pcapng --out kept/sum-i32/out.pcapng", 1);
    assert!(again.contains("sinc.executes"), "{again}");
}

#[test]
fn a_second_run_is_not_misled_by_what_the_first_left_behind() {
    let Some(rig) = Rig::new() else { return };
    let without_end = "sinc: {retain: 300ms, operations: {1: {op: sum, type: i32}, 2: {op: fetch-add, type: u32}}}";
    rig.lab.write("without-end.yaml", without_end);
    rig.lab.write("one-group.yaml", "groups: {5: {registers: [{key: 0, type: u32, value: 9}]}}");
    for lab in ["", "--profile without-end.yaml", "--setup one-group.yaml"] {
        let _switch = rig.switch(lab);
        for _ in 0..2 {
            let picked = "--case fetch-add-u32 --case sum-i32 --case fetch-add-keys";
            let results = rig.results(&format!("{TEST} {lab} {picked}"), 0);
            assert_eq!(cases(&results, "pass").len(), 3);
        }
    }
}

#[test]
fn the_setup_gives_addresses_a_vlan_and_an_mtu() {
    let Some(rig) = Rig::new() else { return };
    let port = |net| format!("{{vlan: 7, mtu: 1500, ipv4: {{addresses: 198.18.0.{net}}}}}");
    rig.lab.write("setup.yaml", &format!("ports: [{}, {}]", port("10-198.18.0.11"), port("99")));
    let _switch = rig.switch("");
    let capture = rig.device.start("sinckit capture -i left -o seen.pcapng").wait_for("left");
    let picked =
        "--case loopback-on-batch --case frame-vlan --case batch-jumbo-frame --case integrity-*";
    let results = rig.results(
        &format!("{TEST} --setup setup.yaml {}", picked.replace("integrity-*", "'integrity-*'")),
        0,
    );
    let unsupported = cases(&results, "unsupported");
    assert_eq!(unsupported[0]["reason"], "it needs an MTU of 9000, and the lab's is 1500");
    assert_eq!((unsupported.len(), &unsupported[1]["id"]), (2, &"frame-vlan".into()));
    capture.interrupt(0);
    let seen = rig
        .device
        .run("sinckit decode seen.pcapng -Y 'sinc.loopback == 1' -e vlan.id -e ip.src", 0);
    let senders: std::collections::BTreeSet<&str> = seen.lines().collect();
    assert_eq!(Vec::from_iter(senders), ["7\t198.18.0.10", "7\t198.18.0.11", "7\t198.18.0.99"]);
}

#[test]
fn hooks_get_the_groups_that_the_plan_announced() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    let flags = "--case sum-i32 --before 'cat > {case}.json' --after 'cp {groups} after.json'";
    let plan = rig.tester.run(&format!("sinckit test --port left --port right {flags} --plan"), 0);
    let planned = serde_json::from_str::<Value>(&plan).unwrap()["cases"][0].take();
    assert_eq!(planned["groups"][0]["operations"][0], "sum i32");
    assert_eq!(planned["groups"][0]["sources"][3]["port"], "left");
    rig.results(&format!("{TEST} {flags}"), 0);
    for name in ["sum-i32.json", "after.json"] {
        assert_eq!(serde_json::from_str::<Value>(&rig.lab.read(name)).unwrap(), planned);
    }

    let flags = "--case sum-i32 --before 'echo no room >&2; exit 7' --after 'touch cleared'";
    let reason = rig.results(&format!("{TEST} {flags}"), 2)["cases"][0]["reason"].to_string();
    assert!(reason.contains("--before hook failed") && reason.contains("no room"), "{reason}");
    assert!(rig.lab.path("cleared").exists());
}

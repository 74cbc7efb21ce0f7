//! `sinckit test --port` where the lab or the tester is at fault, and not the device.

use crate::device::{HOOK, PORTS, Rig, URGENT};
use crate::lab::wait_until;
use serde_json::Value;
use sinckit_wire::text::shell_word;

fn assert_refused(rig: &Rig, flags: &str, words: &[&str]) {
    let text = rig.tester.run(&format!("sinckit test {flags} --case sum-i32"), 2);
    assert!(words.iter().all(|word| text.contains(word)) && !text.contains("sum-i32"), "{text}");
}

#[test]
fn a_wrong_name_or_a_missing_privilege_says_what_to_do() {
    let Some(rig) = Rig::new() else { return };
    assert_refused(&rig, "--port left --port eth9", &["no interface `eth9`", "left, right"]);
    assert_refused(&rig, "--port left", &["twice or more"]);
    let unprivileged = "setpriv --bounding-set -net_raw --inh-caps -net_raw";
    let text = rig.tester.run(&format!("{unprivileged} sinckit test {PORTS}"), 2);
    assert!(text.contains("sudo setcap cap_net_raw"), "{text}");
}

#[test]
fn the_preflight_names_bad_cabling() {
    let Some(rig) = Rig::new() else { return };
    assert_refused(&rig, PORTS, &["from left to right does not arrive", "cables"]);
    let gateway = |net| format!("ipv4: {{addresses: 198.18.{net}.9, gateway: 198.18.{net}.1}}");
    rig.lab.write("routed.yaml", &format!("ports: [{}, {}]", gateway(1), gateway(2)));
    assert_refused(
        &rig,
        &format!("{PORTS} --setup routed.yaml"),
        &["198.18.1.1 does not answer ARP"],
    );

    rig.bridge();
    let elsewhere = rig.lab.host();
    rig.lab.cable((&rig.tester, "spare"), (&elsewhere, "spare"), 65535);
    assert_refused(&rig, &format!("{PORTS} --port spare"), &["to spare arrives on right instead"]);
    let switch = rig.switch("");
    assert_refused(&rig, PORTS, &["arrives 2 times"]);
    drop(switch);
    rig.device.sh("ip link set dev right down");
    assert_refused(&rig, PORTS, &["right has no link"]);
}

#[test]
fn the_preflight_finds_the_mtu() {
    let Some(rig) = Rig::new() else { return };
    let router = "echo 1 > /proc/sys/net/ipv4/ip_forward
        ip address add 198.18.1.1/24 dev left; ip address add 198.18.2.1/24 dev right
        ip route replace 198.18.2.0/24 dev right mtu 1400";
    rig.device.sh(router);
    let setup = |mtu| {
        let port = |net| {
            format!("{{mtu: {mtu}, ipv4: {{addresses: 198.18.{net}.9, gateway: 198.18.{net}.1}}}}")
        };
        rig.lab.write("setup.yaml", &format!("ports: [{}, {}]", port(1), port(2)));
    };
    setup(1500);
    let flags = format!("{PORTS} --setup setup.yaml");
    assert_refused(&rig, &flags, &["only up to an MTU of 1400", "`mtu: 1400`"]);
    setup(1400);
    let text = rig.tester.run(&format!("sinckit test {flags} --case sum-i32 --attempts 50"), 1);
    assert!(text.contains("routed both ways") && text.contains("sinc.executes"), "{text}");
    rig.tester.sh("ip link set dev left mtu 1300");
    assert_refused(&rig, &flags, &["ip link set left mtu 1400"]);
}

#[test]
fn the_preflight_names_an_offload_that_merges_packets() {
    let Some(rig) = Rig::new() else { return };
    rig.bridge();
    rig.device.sh("ethtool -K right tso off tx-udp-segmentation off");
    rig.tester.sh("ethtool -K right gro on rx-udp-gro-forwarding on
        unshare --mount sh -c 'mount -t sysfs none /sys; echo 5000000 > /sys/class/net/right/gro_flush_timeout'");
    assert_refused(&rig, PORTS, &["ethtool -K right gro off"]);
}

fn only_case(results: &Value) -> (&str, &str) {
    let case = &results["cases"][0];
    (case["verdict"].as_str().unwrap(), case["reason"].as_str().unwrap_or_default())
}

#[test]
fn a_vlan_that_the_lab_does_not_carry_is_no_failure() {
    let Some(rig) = Rig::new() else { return };
    let forward = |from, to| {
        format!(
            "tc qdisc add dev {from} ingress
            tc filter add dev {from} parent ffff: protocol ip u32 match u32 0 0 action mirred egress redirect dev {to}\n"
        )
    };
    rig.device.sh(&(forward("left", "right") + &forward("right", "left")));
    let results = rig.results("test --case frame-vlan", 3);
    let (verdict, reason) = only_case(&results);
    assert!(verdict == "inconclusive" && reason.contains("in VLAN 100"), "{reason}");
}

#[test]
fn a_late_tester_is_inconclusive() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    let results = rig.results("test --case batch-300-sources --rate 20kpps --attempts 2", 3);
    let (verdict, reason) = only_case(&results);
    assert!(verdict == "inconclusive" && reason.starts_with("the tester "), "{reason}");
}

/// Starts a case that pauses for 12 s, and waits until it is under way.
fn start_idle_case(rig: &Rig, wrapper: &str, more: &str) -> crate::lab::Running {
    let first =
        rig.device.start("tcpdump -Z root -nc 4 -i left udp dst port 62000").wait_for("listening");
    let flags = format!("{PORTS} --case fetch-add-idle {more} --attempts 1 --json results.json");
    let script = format!("echo $$ > tester.pid; exec {} {wrapper} sinckit test {flags}", *URGENT);
    let tester = rig.tester.start(&format!("sh -c '{script}'"));
    first.finish(0);
    tester
}

#[test]
fn the_tester_s_own_drops_are_inconclusive() {
    let Some(rig) = Rig::new() else { return };
    rig.lab.write("short.yaml", "sinc: {retain: 250ms}");
    rig.lab.write("noise.yaml", "traffic: [packet: {payload: 60000, count: 2000, rate: 50kpps}]");
    let _switch = rig.switch("--profile short.yaml");
    let small_queues = "setpriv --bounding-set -net_admin --inh-caps -net_admin";
    let tester = start_idle_case(&rig, small_queues, "--profile short.yaml");
    rig.device.sh("kill -STOP $(cat tester.pid); trap 'kill -CONT $(cat tester.pid)' EXIT
        sinckit gen noise.yaml -i right");
    let text = tester.finish(3);
    assert!(text.contains("the tester's own capture dropped"), "{text}");
}

#[test]
fn ctrl_c_clears_the_device_and_keeps_the_results() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    let text = start_idle_case(&rig, "", "--case sum-i32 --after \"touch cleared\"").interrupt(3);
    assert!(
        text.contains("1 of the cases were not run") && rig.lab.path("cleared").exists(),
        "{text}"
    );
    assert_eq!(rig.lab.read("results.json").matches("\"verdict\": \"inconclusive\"").count(), 3);
}

#[test]
fn an_interface_that_goes_down_ends_the_run() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    let tester = start_idle_case(&rig, "", "--case sum-i32");
    rig.tester.sh("ip link set dev right down");
    wait_until("the results", || rig.lab.path("results.json").exists());
    let text = tester.finish(2);
    assert!(text.contains("right: the interface went down"), "{text}");
}

#[test]
fn a_bridge_that_remembers_a_run_with_other_ports_passes_the_preflight() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    for ports in [PORTS, "--port right --port left"] {
        rig.tester
            .run(&format!("{} sinckit test {ports} --case sum-i32 --attempts 50", *URGENT), 0);
    }
}

#[test]
fn a_late_copy_of_the_tester_s_own_end_is_no_part_of_the_case() {
    let Some(rig) = Rig::new() else { return };
    rig.lab.cable((&rig.tester, "spare"), (&rig.device, "spare"), 65535);
    let _switch = rig.switch("--port spare --variation routed");
    // Only the probes and the `end` are short enough to be flooded through this, and they are late.
    rig.device.sh("tc qdisc add dev spare root tbf rate 50kbit burst 100 limit 10000");
    rig.results("test --port spare --no-preflight --case sum-i32 --attempts 50", 0);
}

#[test]
fn a_switch_that_its_machine_holds_up_gets_another_attempt() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.hooked_switch(PORTS);
    // It stands still from the end of the first --before to the start of its --after.
    let before = format!("{HOOK} {{setup}}; test -e held || kill -STOP $(cat pid)");
    let after = format!("touch held; kill -CONT $(cat pid); {HOOK}");
    let hooks = format!("--before {} --after {}", shell_word(&before), shell_word(&after));
    let test = format!("test --case sum-i32 --no-preflight {hooks}");
    let results = rig.results(&format!("{test} --attempts 1"), 3);
    let (verdict, reason) = only_case(&results);
    assert!(verdict == "inconclusive" && reason.contains("fell behind by"), "{reason}");
    std::fs::remove_file(rig.lab.path("held")).unwrap();
    rig.results(&format!("{test} --attempts 50"), 0);
}

#[test]
fn a_ccm_switch_with_two_cables_swapped_is_not_blamed() {
    let Some(rig) = Rig::with_ports(&["a", "b", "left", "right"]) else { return };
    let _switch = rig.hooked_switch(&format!("--role ccm-switch --port b --port a {PORTS}"));
    let test = "test --role ccm-switch --case ccm-switch-indicator-kept --port a --port b";
    let results = rig.results(test, 3);
    let reason = only_case(&results).1;
    assert!(reason.contains("plain UDP") && reason.contains("order of its links"), "{reason}");
}

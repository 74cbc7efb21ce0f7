//! `sinckit bench`. No test here depends on how fast the machine is.

use crate::device::Rig;
use serde_json::Value;

const BENCH: &str = "bench --duration 200ms --resolution 20%";

fn rows(results: &Value) -> &[Value] {
    results["operations"].as_array().unwrap()
}

#[test]
fn every_kind_of_operation_gets_a_rate_and_a_latency() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    let picked = "--op 'sum f32' --op 'cas u64' --op 'fetch-add u32' --op rs-encode --loopback";
    let page = "--device acme --seed 9 --html bench.html";
    let results = rig.results(&format!("{BENCH} --max-rate 4kpps {picked} {page}"), 0);
    rig.tester.run("sinckit report results.json --html later.html", 0);
    let page = rig.lab.read("bench.html");
    assert!(page.contains(">acme<") && page.contains("<dd>9</dd>") && page.contains("<svg"));
    assert_eq!(page, rig.lab.read("later.html"));
    assert_eq!(rows(&results).len(), 4);
    for row in rows(&results) {
        let latency = |key: &str| row["latency_ns"][key].as_i64().unwrap();
        assert!(0 < latency("min") && latency("p50") <= latency("p99"), "{row}");
        assert!(row["rate"].as_f64().unwrap() <= 4000.0, "{row}");
    }
}

#[test]
fn a_policed_device_is_the_limit() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    // The results of about 4,000 requests a second, after a burst of a few.
    rig.device.sh("tc qdisc add dev right root tbf rate 2512kbit burst 4000 limit 4000");
    rig.lab.write("setup.yaml", "ports: [mtu: 1500, mtu: 1500]");
    let results =
        rig.results(&format!("{BENCH} --setup setup.yaml --op 'sum i32' --max-rate 40kpps"), 0);
    let row = &rows(&results)[0];
    assert!(row["rate"].as_f64().unwrap() < 8000.0, "{row}");
    let trials = row["trials"].as_array().unwrap();
    assert!(trials.iter().any(|trial| trial["limit"] == "device"), "{row}");
}

#[test]
fn a_wrong_result_or_a_fallback_gives_no_rate() {
    let Some(rig) = Rig::new() else { return };
    let fails_on = |rule: &str| {
        let results = rig.results(&format!("{BENCH} --max-rate 4kpps --op 'sum i32'"), 1);
        let row = &rows(&results)[0];
        assert!(row["rate"].is_null() && row["reason"].to_string().contains(rule), "{row}");
    };
    let switch = rig.switch("--fault stale-slot");
    fails_on("batch.value");
    drop(switch);
    rig.bridge();
    fails_on("sinc.executes");
}

#[test]
fn a_tester_that_cannot_send_faster_says_so() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    rig.tester.sh("tc qdisc add dev left root tbf rate 50mbit burst 4000 limit 4000");
    rig.lab.write("setup.yaml", "ports: [mtu: 1500, mtu: 1500]");
    let results = rig.results(&format!("{BENCH} --setup setup.yaml --op 'sum i32'"), 0);
    assert_eq!(rows(&results)[0]["limit"], "tester", "{results}");
}

#[test]
fn what_the_tester_s_queue_drops_in_secret_is_not_the_device_s_loss() {
    let Some(rig) = Rig::new() else { return };
    let _switch = rig.switch("");
    rig.tester.sh("tc qdisc add dev left root handle 1: tbf rate 2mbit burst 3000 limit 8000
        tc qdisc add dev left parent 1:1 pfifo_head_drop limit 20");
    rig.lab.write("setup.yaml", "ports: [mtu: 1500, mtu: 1500]");
    let flags = "--setup setup.yaml --op 'fetch-add u32' --max-rate 20kpps";
    let results = rig.results(&format!("{BENCH} {flags}"), 0);
    let reason = rows(&results)[0]["trials"][1]["reason"].to_string();
    assert!(reason.contains("the tester's own queue dropped"), "{results}");
}

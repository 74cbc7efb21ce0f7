//! `verify -i` beside a tester that is cabled to the live switch.

use crate::lab::{Host, Lab, Running};

/// So that a busy machine breaks no time limit.
const PATIENT: &str = "sinc: {timeout: 1s, slack: 1s, retain: 3s}";
const TRAFFIC: &str = "traffic:
  - reduce: {group: 7, rounds: 50, elements: 4, interval: 1ms}
  - sequencer: {group: 8, requests: 25, loopback: true, interval: 2ms}";
const VERIFY: &str = "sinckit verify --profile patient.yaml -i t0 -i t1 --json report.json";

struct Bench {
    _switch: Running,
    tester: Host,
    _device: Host,
    lab: Lab,
}

impl Bench {
    fn new(switch_flags: &str) -> Option<Self> {
        let lab = Lab::new()?;
        let (tester, device) = (lab.host(), lab.host());
        lab.cable((&tester, "t0"), (&device, "p0"), 1500);
        lab.cable((&tester, "t1"), (&device, "p1"), 1500);
        lab.write("patient.yaml", PATIENT);
        lab.write("traffic.yaml", TRAFFIC);
        let switch =
            format!("sinckit switch --profile patient.yaml --port p0 --port p1 {switch_flags}");
        Some(Self {
            _switch: device.start(&switch).wait_for("ready"),
            tester,
            _device: device,
            lab,
        })
    }

    fn send(&self) {
        self.tester.run("sinckit gen traffic.yaml -i t0", 0);
    }

    fn report(&self) -> serde_json::Value {
        serde_json::from_str(&self.lab.read("report.json")).unwrap()
    }
}

#[test]
fn a_soak_of_the_reference_passes_on_ctrl_c() {
    let Some(bench) = Bench::new("") else { return };
    let soak = bench.tester.start(&format!("{VERIFY} --status 200ms")).wait_for("ready");
    bench.send();
    let text = soak.wait_for("(450 SINC), 0 violations").interrupt(0);
    assert!(text.contains("inferred to be a tester's"), "{text}");
    assert_eq!(bench.report()["traffic"]["sinc_in"], 300);
}

#[test]
fn a_finding_is_printed_while_the_soak_goes_on() {
    let Some(bench) = Bench::new("--fault bit-flip") else { return };
    let soak = bench.tester.start(VERIFY).wait_for("ready");
    bench.send();
    soak.wait_for("] batch.value").interrupt(1);
    assert_eq!(bench.report()["findings"][0]["frames"][0]["file"], "t1");
}

#[test]
fn frames_that_the_capture_drops_are_no_loss() {
    let Some(bench) = Bench::new("") else { return };
    let command = format!("sh -c 'echo $$ > pid; exec {VERIFY}'");
    let soak = bench.tester.start(&command).wait_for("ready");
    bench
        .lab
        .write("flood.yaml", "traffic: [packet: {payload: 1400, count: 150000, dst: 198.19.0.9}]");
    let signal = |name: &str| bench.tester.sh(&format!("kill -{name} $(cat pid)"));
    signal("STOP");
    bench.tester.run("sinckit gen flood.yaml -i t0", 0);
    bench.send();
    signal("CONT");
    soak.wait_for("the capture drops frames").interrupt(3);
}

#[test]
fn a_silent_soak_ends_on_time_and_is_inconclusive() {
    let Some(bench) = Bench::new("") else { return };
    let text = bench.tester.run(&format!("{VERIFY} --duration 300ms"), 3);
    assert!(text.contains("no frames"), "{text}");
    assert!(bench.tester.run("sinckit verify -i t7", 2).contains("t0"));
}

#[test]
fn a_wrong_port_is_found_although_no_interface_has_both_directions() {
    let Some(bench) = Bench::new("--fault wrong-port") else { return };
    let soak = bench.tester.start(VERIFY).wait_for("ready");
    bench.send();
    soak.wait_for("] sinc.loopback").interrupt(1);
}

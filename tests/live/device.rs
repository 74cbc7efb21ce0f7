//! A tester whose ports, as a rule `left` and `right`, are cabled to a device.

use crate::lab::{Host, Lab, Running};
use serde_json::Value;
use std::process::Command;
use std::sync::LazyLock;

pub const PORTS: &str = "--port left --port right";
/// For [`Rig::hooked_switch`]: `--after` as it is, and `--before` with `{setup}`.
pub const HOOK: &str = "sh hook.sh .";
/// The tester and the device keep real time, so they go before what else the machine does.
pub static URGENT: LazyLock<&str> = LazyLock::new(|| {
    let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    let real_time = Command::new("chrt").args(["--fifo", "1", "true"]).output();
    match has_cores && real_time.is_ok_and(|output| output.status.success()) {
        true => "chrt --fifo 1",
        false => "nice -n -20",
    }
});

pub fn cases<'a>(results: &'a Value, verdict: &str) -> Vec<&'a Value> {
    results["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] == verdict).collect()
}

pub fn rules(case: &Value) -> Vec<&str> {
    let findings = case["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

pub struct Rig {
    pub tester: Host,
    pub device: Host,
    pub lab: Lab,
}

impl Rig {
    pub fn new() -> Option<Self> {
        Self::with_ports(&["left", "right"])
    }

    pub fn with_ports(names: &[&str]) -> Option<Self> {
        let lab = Lab::new()?;
        let (tester, device) = (lab.host(), lab.host());
        for name in names {
            lab.cable((&tester, name), (&device, name), 65535);
        }
        Some(Self { tester, device, lab })
    }

    pub fn switch(&self, flags: &str) -> Running {
        self.device.start(&format!("{} sinckit switch {PORTS} {flags}", *URGENT)).wait_for("ready")
    }

    /// One that [`HOOK`] programs. `flags` give its ports too.
    pub fn hooked_switch(&self, flags: &str) -> Running {
        self.lab.write("hook.sh", include_str!("../../scripts/lab-hook.sh"));
        self.lab.write("setup.yaml", "");
        let switch = format!("{} sinckit switch {flags} --setup setup.yaml", *URGENT);
        let switch = self.device.start(&format!("sh -c 'echo $$ > pid; exec {switch}'"));
        let _ = std::fs::remove_file(self.lab.path("log"));
        std::fs::hard_link(&switch.log, self.lab.path("log")).unwrap();
        switch.wait_for("ready")
    }

    /// Makes the device a plain Linux bridge.
    pub fn bridge(&self) {
        self.device.sh("ip link add name span type bridge mcast_snooping 0
            ip link set dev left master span; ip link set dev right master span
            ip link set dev span up");
    }

    /// Runs `test` or `bench`, and gives its JSON.
    pub fn results(&self, command: &str, code: i32) -> Value {
        // The two threads of `bench` and the switch must share the cores.
        let urgent = if command.starts_with("bench") { "nice -n -20" } else { *URGENT };
        self.tester.run(&format!("{urgent} sinckit {command} {PORTS} --json results.json"), code);
        serde_json::from_str(&self.lab.read("results.json")).unwrap()
    }
}

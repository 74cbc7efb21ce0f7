//! A tester with two ports, `left` and `right`, cabled to a device.

use crate::lab::{Host, Lab, Running};
use serde_json::Value;
use std::process::Command;
use std::sync::LazyLock;

pub const PORTS: &str = "--port left --port right";
/// The tester and the device keep real time, so they go before what else the machine does.
pub static URGENT: LazyLock<&str> = LazyLock::new(|| {
    let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    let real_time = Command::new("chrt").args(["--fifo", "1", "true"]).output();
    match has_cores && real_time.is_ok_and(|output| output.status.success()) {
        true => "chrt --fifo 1",
        false => "nice -n -20",
    }
});

pub struct Rig {
    pub tester: Host,
    pub device: Host,
    pub lab: Lab,
}

impl Rig {
    pub fn new() -> Option<Self> {
        let lab = Lab::new()?;
        let (tester, device) = (lab.host(), lab.host());
        for name in ["left", "right"] {
            lab.cable((&tester, name), (&device, name), 65535);
        }
        Some(Self { tester, device, lab })
    }

    pub fn switch(&self, flags: &str) -> Running {
        self.device.start(&format!("{} sinckit switch {PORTS} {flags}", *URGENT)).wait_for("ready")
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

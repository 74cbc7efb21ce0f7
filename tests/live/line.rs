//! A source and a destination with real sockets, and a host between them for the command under test.

use crate::lab::{Host, Lab};

pub const DESTINATION: &str = "192.0.2.2";

/// A fetch-add of 1 with L=1.
pub fn ticket(seq: u32) -> String {
    format!("0100000800010000{seq:08x}10020000000000050000000100000000")
}

pub fn granted(seq: u32, value: u32) -> String {
    format!("0300000800010000{seq:08x}100200000000000500000001{value:08x}")
}

pub struct Line {
    pub source: Host,
    pub middle: Host,
    pub destination: Host,
    pub lab: Lab,
}

impl Line {
    /// The source is on `p0` of the middle.
    pub fn with_destination_on(port: &str) -> Option<Self> {
        let lab = Lab::new()?;
        let (source, middle, destination) = (lab.host(), lab.host(), lab.host());
        for (host, port, address) in
            [(&source, "p0", "192.0.2.1"), (&destination, port, DESTINATION)]
        {
            lab.cable((host, "eth0"), (&middle, port), 1500);
            host.sh(&format!("ip address add {address}/24 dev eth0"));
        }
        lab.write("host.py", include_str!("sinc_host.py"));
        Some(Self { source, middle, destination, lab })
    }

    /// Gives what the source prints.
    pub fn source(&self, mode: &str, messages: &[String]) -> String {
        self.source.run(&format!("python3 host.py {mode} {DESTINATION} {}", messages.join(" ")), 0)
    }
}

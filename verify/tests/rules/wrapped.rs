//! Puts a packet on another carrier, or in a tunnel.

use crate::lab::Pkt;
use sinckit_wire::craft::{self, Payload};
use sinckit_wire::sinc::Header;
use sinckit_wire::yaml::Document;
use sinckit_wire::{Envelope, FieldTable, Frame, Packet, Profile, WayBack};
use std::sync::LazyLock;

pub const IP: &str = "ip";
pub const ETHERNET: &str = "";
pub const ROCE: &str = "ip, udp, bth";
pub const NSH: &str = "ip, udp, vxlan-gpe, nsh, copy, ip, udp";
pub const MPLS: &str = "mpls, mpls, copy, ip, udp";
pub const GENEVE: &str = "ipv6, udp, geneve, copy, ethernet, ip, udp, bth";
pub const LISP: &str = "ip, udp, lisp, ip";
pub const TUNNELS: [&str; 6] =
    [NSH, "nsh, copy, ip, udp, bth", MPLS, GENEVE, "ip, udp, geneve, copy, ip", LISP];

/// A field's name, which of its occurrences, and a value.
pub type Setting = (&'static str, usize, u128);

#[derive(Clone)]
pub struct Wrapping {
    headers: &'static str,
    /// Under the copy, if it is not the same.
    pub inner: Option<Header>,
    pub goes_back: bool,
    /// Set before the checksums are computed, and after.
    settings: [Vec<Setting>; 2],
}

impl Pkt {
    pub fn over(&self, headers: &'static str) -> Self {
        let wrapping =
            Wrapping { headers, inner: None, goes_back: false, settings: [vec![], vec![]] };
        self.with(|packet| packet.wrapping = Some(wrapping))
    }

    pub fn rewrap(&self, change: impl FnOnce(&mut Wrapping)) -> Self {
        self.with(|packet| change(packet.wrapping.as_mut().unwrap()))
    }

    pub fn set(&self, field: &'static str, occurrence: usize, value: u128) -> Self {
        self.rewrap(|wrapping| wrapping.settings[0].push((field, occurrence, value)))
    }

    /// Leaves the checksums as they were.
    pub fn force(&self, field: &'static str, occurrence: usize, value: u128) -> Self {
        self.rewrap(|wrapping| wrapping.settings[1].push((field, occurrence, value)))
    }
}

pub fn all_over(packets: &[Pkt], headers: &'static str) -> Vec<Pkt> {
    packets.iter().map(|packet| packet.over(headers)).collect()
}

impl Wrapping {
    pub fn build(&self, envelope: &Envelope, message: &[u8]) -> Vec<u8> {
        static TABLE: LazyLock<FieldTable> =
            LazyLock::new(|| FieldTable::compile(&Profile::default()));
        let list = format!("[{}]", self.headers);
        let headers: Vec<craft::Header> =
            Document::parse("headers", list.as_bytes()).unwrap().read().unwrap();
        let mut bytes = envelope.build_with(&headers, Payload::Sinc(message), &TABLE).unwrap();
        let packet = Packet::walk(&Frame::ethernet(0, &bytes), &Profile::default());
        if let Some(inner) = self.inner.filter(|_| self.headers.contains("copy")) {
            inner.emit(&mut bytes[packet.sinc().unwrap().start()..]);
        }
        if self.goes_back {
            packet.send_back(&mut bytes, &WayBack::default());
        }
        let set = |settings: &[Setting], bytes: &mut [u8]| {
            for &(name, occurrence, value) in settings {
                let slot = TABLE.locate(TABLE.get(name).unwrap(), occurrence, &packet, bytes);
                slot.expect(name).set(bytes, value);
            }
        };
        set(&self.settings[0], &mut bytes);
        packet.mend_checksums(&mut bytes);
        set(&self.settings[1], &mut bytes);
        bytes
    }
}

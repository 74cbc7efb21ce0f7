//! What a user sees of a frame: its layers, fields and notes, as text.

use crate::samples::{PROFILE, hex};
use sinckit_wire::{FieldTable, Frame, LayerKind, Packet, Profile};
use std::sync::LazyLock;

static DEFAULT: LazyLock<Decoder> = LazyLock::new(|| Decoder::of(PROFILE.clone()));

pub struct Decoder {
    pub profile: Profile,
    pub table: FieldTable,
}

impl Decoder {
    pub fn standard() -> &'static Self {
        &DEFAULT
    }

    pub fn new(yaml: &str) -> Self {
        Self::of(Profile::parse("profile", yaml.as_bytes()).unwrap())
    }

    fn of(profile: Profile) -> Self {
        Self { table: FieldTable::compile(&profile), profile }
    }

    pub fn frame(&self, frame: &Frame<'_>) -> Seen<'_> {
        let packet = Packet::walk(frame, &self.profile);
        Seen { table: &self.table, packet, bytes: frame.bytes.into() }
    }

    pub fn bytes(&self, bytes: &[u8]) -> Seen<'_> {
        self.frame(&Frame::ethernet(0, bytes))
    }
}

pub fn see(bytes: &[u8]) -> Seen<'static> {
    DEFAULT.bytes(bytes)
}

/// An Ethernet frame, from its EtherType on.
pub fn ethernet(digits: &str) -> Vec<u8> {
    hex(&format!("020000000002 020000000001 {digits}"))
}

/// An IPv4 packet whose length and checksums are right.
pub fn ipv4(dscp: u8, protocol: u8, payload: &str) -> Vec<u8> {
    let (tos, len) = (dscp << 2, 20 + hex(payload).len());
    let header = format!("45{tos:02x}{len:04x} 00004000 40{protocol:02x}0000 0a000001 0a000002");
    let mut frame = ethernet(&format!("0800 {header} {payload}"));
    see(&frame).packet.mend_ip_checksum(&mut frame);
    frame
}

/// From port 50000, without a checksum.
pub fn udp(dscp: u8, port: u16, payload: &str) -> Vec<u8> {
    let len = 8 + hex(payload).len();
    ipv4(dscp, 17, &format!("c350 {port:04x} {len:04x} 0000 {payload}"))
}

pub struct Seen<'a> {
    table: &'a FieldTable,
    pub packet: Packet,
    pub bytes: Vec<u8>,
}

impl Seen<'_> {
    /// As `tshark -T fields` prints it.
    pub fn get(&self, name: &str) -> String {
        let (field, mut all) = (self.table.get(name).unwrap(), Vec::new());
        self.table.values(field, &self.packet, &self.bytes, |value| all.push(field.format(value)));
        all.join(",")
    }

    /// Takes `name=value` pairs.
    #[track_caller]
    pub fn assert(&self, pairs: &str) -> &Self {
        for (name, value) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            assert_eq!(self.get(name), value, "{name}");
        }
        self
    }

    /// The ids, in order.
    pub fn notes(&self) -> String {
        let mut ids = Vec::new();
        self.table.notes(&self.packet, &self.bytes, |note| ids.push(note.kind.id()));
        ids.join(" ")
    }

    pub fn messages(&self) -> String {
        let mut all = Vec::new();
        self.table.notes(&self.packet, &self.bytes, |note| all.push(note.to_string()));
        all.join("; ")
    }

    pub fn has(&self, kind: LayerKind) -> bool {
        self.packet.layers().iter().any(|layer| layer.kind == kind)
    }

    pub fn is_claimed(&self) -> bool {
        self.packet.layers().iter().any(|layer| layer.kind.is_ours())
    }
}

//! Makes packets, and runs them through a node.

use sinckit_model::{Behaviour, Fault, Variation, node};
use sinckit_wire::craft::Payload;
use sinckit_wire::sinc::Header;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{
    Endpoints, Envelope, FieldTable, Frame, FrameBuf, Mac, Nanos, Packet, Profile, Role, Setup,
    text, yaml,
};
use std::sync::LazyLock;

pub const SUM_I32: u16 = 0x0101;
pub const SUM_F32: u16 = 0x0105;
pub const XOR: u16 = 0x0400;
pub const FETCH_ADD: u16 = 0x1002;
pub const CAS: u16 = 0x1102;
pub const GF_SUM: u16 = 0x2000;
pub const RS_ENCODE: u16 = 0x2100;
pub const START: u16 = 0xF000;
pub const END: u16 = 0xF100;
/// In an untagged IPv4 frame.
pub const IP_CHECKSUM_AT: usize = 24;
pub const UDP_CHECKSUM_AT: usize = 40;

/// The headers of each carrier that a tunnel can hold.
pub const UDP: &str = "ip, udp";
pub const IP: &str = "ip";
pub const ROCE: &str = "ip, udp, bth";
/// Those of each tunnel, in the order of `TunnelKind::ALL`.
pub const TUNNELS: [&str; 6] = [
    "ipv4, udp, vxlan-gpe, nsh, copy",
    "nsh, copy",
    "mpls, copy",
    "ipv4, udp, geneve, copy",
    "ipv4, udp, geneve, copy, ethernet",
    "ipv4, udp, lisp",
];

static TABLE: LazyLock<FieldTable> = LazyLock::new(|| FieldTable::compile(&Profile::default()));

/// Every occurrence of a field in a frame, outermost first.
pub fn field(frame: &FrameBuf, name: &str) -> Vec<u128> {
    let packet = Packet::walk(&frame.frame(), &Profile::default());
    let slots =
        (0..).map_while(|nth| TABLE.locate(TABLE.get(name).unwrap(), nth, &packet, &frame.bytes));
    slots.map(|slot| slot.get(&frame.bytes)).collect()
}

pub fn bytes(hex: &str) -> Vec<u8> {
    text::parse_hex(hex).unwrap()
}

/// A packet to send. It comes in on the port after its Source ID.
#[derive(Clone)]
pub struct Sent {
    pub header: Header,
    pub body: Vec<u8>,
    pub ipv6: bool,
    pub vlans: Vec<u16>,
    pub dst_port: u16,
    /// What lies behind the Ethernet header and its tags, if not IP and UDP.
    pub headers: Option<String>,
    /// Fields to set in the finished frame, at their last occurrence. The checksums follow.
    pub fields: Vec<(&'static str, u128)>,
    /// Bytes to write over the finished frame.
    pub patch: Option<(usize, [u8; 2])>,
    /// Otherwise 10us after the packet before.
    pub time: Option<Nanos>,
}

/// Of group 7 and SeqNum 1. `body` is the gap and the data in hex.
pub fn sent(op: u16, sources: u16, source: u16, body: &str) -> Sent {
    let header = Header { group: 7, seq: 1, op, sources, source, ..Header::default() };
    let body = bytes(body);
    Sent {
        header,
        body,
        ipv6: false,
        vlans: vec![],
        dst_port: 62000,
        headers: None,
        fields: vec![],
        patch: None,
        time: None,
    }
}

/// One contribution for each body, from sources 0, 1 and so on.
pub fn batch(op: u16, bodies: &[&str]) -> Vec<Sent> {
    (0..).zip(bodies).map(|(source, body)| sent(op, bodies.len() as u16, source, body)).collect()
}

/// Adds 1 to the register with key 5.
pub fn ticket(seq: u32) -> Sent {
    sent(FETCH_ADD, 1, 0, "00000005 00000001 00000000").with(|sent| sent.header.seq = seq)
}

pub fn each(mut packets: Vec<Sent>, change: impl Fn(&mut Sent)) -> Vec<Sent> {
    packets.iter_mut().for_each(change);
    packets
}

/// Batches that sum 1 and 2.
pub fn rounds(count: u32) -> Vec<Sent> {
    let round = |seq| each(batch(SUM_I32, &["00000001", "00000002"]), |sent| sent.header.seq = seq);
    (0..count).flat_map(round).collect()
}

impl Sent {
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn on(self, headers: &str) -> Self {
        Self { headers: Some(headers.into()), ..self }
    }

    pub fn inside(self, tunnel: &str, carrier: &str) -> Self {
        self.on(&format!("{tunnel}, {carrier}"))
    }

    pub fn set(self, field: &'static str, value: u128) -> Self {
        self.with(|sent| sent.fields.push((field, value)))
    }

    pub fn looped(self) -> Self {
        self.with(|sent| sent.header.loopback = true)
    }

    pub fn at(self, time: Nanos) -> Self {
        Self { time: Some(time), ..self }
    }

    pub fn message(&self) -> Vec<u8> {
        let mut message = [&[0; 16], &self.body[..]].concat();
        self.header.emit(&mut message);
        message
    }

    /// The message of its result.
    pub fn done(&self, body: &str) -> Vec<u8> {
        let header = Header { done: true, reserved: 0, ..self.header };
        Self { header, body: bytes(body), ..self.clone() }.message()
    }

    fn frame(&self) -> Vec<u8> {
        let (src, dst) = match self.ipv6 {
            true => ("2001:db8::1", "2001:db8::2"),
            false => ("192.0.2.1", "192.0.2.2"),
        };
        let (src, dst) = (src.parse().unwrap(), dst.parse().unwrap());
        let src_port = 40_000 + self.header.source % 1000;
        let envelope = Envelope {
            src_mac: Mac([2, 0, 0, 0, 0, 1]),
            dst_mac: Mac([2, 0, 0, 0, 0, 2]),
            vlans: self.vlans.clone(),
            endpoints: Endpoints { src, dst, src_port, dst_port: self.dst_port },
        };
        let mut frame = match &self.headers {
            None => envelope.build(&self.message()),
            Some(headers) => {
                let list = yaml::Document::parse("headers", format!("[{headers}]").as_bytes());
                let headers: Vec<_> = list.unwrap().read().unwrap();
                envelope.build_with(&headers, Payload::Sinc(&self.message()), &TABLE)
            }
        }
        .unwrap();
        let packet = Packet::walk(&Frame::ethernet(0, &frame), &Profile::default());
        for &(name, value) in &self.fields {
            let slots =
                (0..).map_while(|nth| TABLE.locate(TABLE.get(name).unwrap(), nth, &packet, &frame));
            let slot = slots.last().unwrap();
            packet.edit(&mut frame, |bytes| slot.set(bytes, value));
        }
        if let Some((at, patch)) = self.patch {
            frame[at..at + 2].copy_from_slice(&patch);
        }
        frame
    }
}

pub fn frames(packets: &[Sent]) -> Vec<FrameBuf> {
    let mut time = -10 * MICROSECOND;
    let frame = |sent: &Sent| {
        time = sent.time.unwrap_or(time + 10 * MICROSECOND);
        let port = u32::from(sent.header.source) + 1;
        FrameBuf::from(&Frame { port, ..Frame::ethernet(time, &sent.frame()) })
    };
    packets.iter().map(frame).collect()
}

#[derive(Clone, Default)]
pub struct Bench {
    pub role: Role,
    pub profile: Profile,
    pub setup: Setup,
    pub behaviour: Behaviour,
}

impl Bench {
    pub fn with_profile(yaml: &str) -> Self {
        Self { profile: Profile::parse("profile", yaml.as_bytes()).unwrap(), ..Self::default() }
    }

    pub fn with_setup(yaml: &str) -> Self {
        Self { setup: Setup::parse("setup", yaml.as_bytes()).unwrap(), ..Self::default() }
    }

    pub fn playing(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn fault(mut self, name: &str) -> Self {
        self.behaviour.faults.push(Fault::named(name).unwrap());
        self
    }

    pub fn variation(mut self, name: &str) -> Self {
        self.behaviour.variations.push(Variation::named(name).unwrap());
        self
    }

    pub fn run_frames(&self, inputs: &[FrameBuf]) -> Vec<FrameBuf> {
        let mut node = node(self.role, &self.profile, &self.setup, &self.behaviour).unwrap();
        let mut outputs = Vec::new();
        let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
        for input in inputs {
            node.receive(&input.frame(), &mut sink);
        }
        node.run_until(Nanos::MAX, &mut sink);
        outputs
    }

    pub fn run(&self, packets: &[Sent]) -> Vec<FrameBuf> {
        self.run_frames(&frames(packets))
    }

    pub fn walk(&self, frame: &FrameBuf) -> Packet {
        Packet::walk_served(&frame.frame(), &self.profile.in_lab(&self.setup))
    }

    /// In a tunnel they have the copy for their header.
    pub fn messages_of(&self, frames: &[FrameBuf]) -> Vec<Vec<u8>> {
        let message = |frame: &FrameBuf| {
            let packet = self.walk(frame);
            let mut message = packet.message(&frame.bytes)?.bytes.to_vec();
            if let Some(copy) = packet.sinc_copy() {
                message
                    .iter_mut()
                    .zip(copy.header(&frame.bytes))
                    .for_each(|(to, from)| *to = *from);
            }
            Some(message)
        };
        frames.iter().filter_map(message).collect()
    }

    /// The SINC messages that come out.
    pub fn messages(&self, packets: &[Sent]) -> Vec<Vec<u8>> {
        self.messages_of(&self.run(packets))
    }

    /// The last four bytes of each message that comes out.
    pub fn values(&self, packets: &[Sent]) -> Vec<u32> {
        let value = |message: &Vec<u8>| u32::from_be_bytes(*message.last_chunk().unwrap());
        self.messages(packets).iter().map(value).collect()
    }
}

pub fn unchanged(packets: &[Sent]) -> Vec<Vec<u8>> {
    packets.iter().map(Sent::message).collect()
}

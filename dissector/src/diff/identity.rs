//! What makes a frame of one run the same packet as a frame of another.

use super::sheet::Context;
use sinckit_ops::Mode;
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Frame, Layer, LayerKind, Packet};
use std::hash::{BuildHasher, Hash};
use std::net::{IpAddr, SocketAddr};

/// An Ethernet header.
const STUB_LEN: usize = 14;

/// Hashes, from the strictest to the loosest.
#[derive(Clone, Copy)]
pub struct Keys {
    pub content: u64,
    /// A SINC packet's name, source and D; or the flow.
    pub identity: u64,
    /// The batch, whose result may be built from any source's packet; or the flow without the port
    /// that a host draws anew in each run.
    pub kin: u64,
    /// What is left of a frame however a snap length cuts it.
    pub stub: u64,
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Keys {
    /// `masked` has zeros in the place of what is ignored, so that is no part of an identity.
    pub fn of(
        content: u64,
        packet: &Packet,
        masked: &[u8],
        wire_len: u32,
        context: &Context,
    ) -> Self {
        let (identity, kin) = match (header(packet, masked), Flow::of(packet, masked)) {
            (Some(Header { group, seq, source, done, op, .. }), _) => {
                let operation = context.profile.sinc.operations.get(op);
                let is_alone = operation.is_some_and(|one| one.operator().mode() != Mode::Batch);
                (
                    hash((1, group, seq, source, done)),
                    hash((2, group, seq, is_alone.then_some(source))),
                )
            }
            (None, Some(Flow { addresses, kind, ports })) => {
                (hash((3, addresses, kind, ports)), hash((4, addresses, kind, ports.iter().min())))
            }
            (None, None) => (hash((5, packet.ether_type)), hash((6, packet.ether_type))),
        };
        let stub = hash((7, wire_len, &masked[..masked.len().min(STUB_LEN)]));
        Self { content, identity, kin, stub }
    }

    pub fn all(self) -> [u64; 4] {
        [self.content, self.identity, self.kin, self.stub]
    }
}

/// A report that quotes SINC is a report.
fn header(packet: &Packet, bytes: &[u8]) -> Option<Header> {
    packet.sinc().filter(|layer| !layer.is_quoted() && layer.header(bytes).len() == HEADER_LEN)?;
    packet.leading_header(bytes)
}

/// Of the innermost packet, since a tunnel's own addresses and ports are the fabric's choice.
struct Flow {
    addresses: [IpAddr; 2],
    /// UDP, TCP, or neither.
    kind: Option<LayerKind>,
    ports: [u16; 2],
}

impl Flow {
    fn of(packet: &Packet, bytes: &[u8]) -> Option<Self> {
        let layers = packet.layers();
        let ip = layers.iter().rposition(|layer| layer.kind.is_ip() && !layer.is_quoted())?;
        let header = layers[ip].header(bytes);
        let addresses = match layers[ip].kind {
            LayerKind::Ipv4 => [12, 16].map(|at| IpAddr::from(array::<4>(header, at))),
            _ => [8, 24].map(|at| IpAddr::from(array::<16>(header, at))),
        };
        let is_transport = |layer: &&Layer| matches!(layer.kind, LayerKind::Udp | LayerKind::Tcp);
        let transport = layers[ip..].iter().filter(|layer| !layer.is_quoted()).rfind(is_transport);
        let port =
            |at| transport.map_or(0, |layer| u16::from_be_bytes(array(layer.header(bytes), at)));
        Some(Self { addresses, kind: transport.map(|layer| layer.kind), ports: [0, 2].map(port) })
    }
}

fn array<const N: usize>(header: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| header[at + index])
}

pub fn describe(frame: &Frame<'_>, context: &Context) -> String {
    let packet = Packet::walk(frame, &context.profile);
    match (header(&packet, frame.bytes), Flow::of(&packet, frame.bytes)) {
        (Some(Header { group, seq, source, done, .. }), _) => {
            let what = if done { "result" } else { "request" };
            format!("SINC {what}, group {group}, SeqNum {seq}, source {source}")
        }
        (None, Some(Flow { addresses, kind: Some(kind), ports })) => {
            let [from, to] = [0, 1].map(|end| SocketAddr::new(addresses[end], ports[end]));
            format!("{} {from} to {to}", kind.protocol().to_uppercase())
        }
        (None, Some(Flow { addresses: [from, to], .. })) => format!("IP {from} to {to}"),
        (None, None) if packet.layers().is_empty() => format!("link type {}", frame.link.0),
        (None, None) => format!("EtherType {:#06x}", packet.ether_type),
    }
}

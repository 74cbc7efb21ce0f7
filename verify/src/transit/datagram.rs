//! A packet that is not SINC, reduced to what no switch may change.

use crate::episode::fingerprint;
use crate::finding::Mismatch;
use sinckit_wire::{Endpoints, Frame, Integrity, LayerKind, Nanos, Origin, Packet, Port, text};
use std::hash::BuildHasher;
use std::net::IpAddr;

const ICMP: u8 = 1;
const TCP: u8 = 6;
const UDP: u8 = 17;
const ICMP_V6: u8 = 58;
/// Stands for a frame that is not IP. Its EtherType stands for its ports.
const OPAQUE: u8 = 255;
const ARP: u16 = 0x0806;
const FIRST_ETHER_TYPE: u16 = 0x0600;
/// A frame of up to this length may be padded, with two VLAN tags.
const LONGEST_PADDED: usize = 68;
/// How much of a payload is kept, to show where it changed.
const HEAD: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Datagram {
    pub time: Nanos,
    pub origin: Origin,
    pub port: Port,
    pub ends: Endpoints,
    pub protocol: u8,
    len: usize,
    /// Of what no switch may change.
    pub print: u64,
    /// Of the payload behind the ports and the checksum.
    tail: u64,
    head: [u8; HEAD],
    pub integrity: Integrity,
    /// It may look different, or be absent, at the other capture without any fault.
    pub is_elusive: bool,
    /// A switch may drop it.
    pub is_optional: bool,
}

impl Datagram {
    /// `None` for what is not IP, or is the lab's own chatter.
    pub fn of(frame: &Frame<'_>, packet: &Packet) -> Option<Self> {
        let (ip, (protocol, start)) = (packet.ip()?, packet.transport?);
        let mut ends = packet.endpoints(frame.bytes)?;
        let payload = &frame.bytes[start..ip.end().min(frame.bytes.len())];
        let is_echo =
            matches!((protocol, payload.first()), (ICMP, Some(0 | 8)) | (ICMP_V6, Some(128 | 129)));
        if matches!(protocol, ICMP | ICMP_V6) && !is_echo {
            return None;
        }
        // A NIC may fill the checksum in between the captures, and over IPv4 UDP's may be zeroed.
        let checksum = match protocol {
            UDP if !packet.fragment => 6..8,
            TCP if !packet.fragment => 16..18,
            _ => 0..0,
        };
        if let (false, &[a, b, c, d, ..]) = (checksum.is_empty(), payload) {
            (ends.src_port, ends.dst_port) =
                (u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d]));
        }
        let (mut head, kept) = ([0; HEAD], payload.len().min(HEAD));
        head[..kept].copy_from_slice(&payload[..kept]);
        head[checksum.clone()].fill(0);
        let tail = fingerprint(payload.get(checksum.end..).unwrap_or_default());
        let (len, integrity) = (ip.end() - start, packet.integrity(frame.bytes));
        let kept = (ends.src, ends.dst, protocol, len, head, tail);
        let is_broadcast = ends.dst.is_multicast() || ends.dst == IpAddr::from([255; 4]);
        Some(Self {
            time: frame.time,
            origin: frame.origin,
            port: frame.port,
            ends,
            protocol,
            len,
            print: foldhash::quality::FixedState::default().hash_one(kept),
            tail,
            head,
            integrity,
            // Offloads cut and join TCP segments on their way to and from a capture.
            is_elusive: payload.len() < len
                || packet.rerouted
                || protocol == TCP
                    && (len > 1500 || integrity == Integrity::Offloaded && len > 536),
            is_optional: is_broadcast
                || integrity.is_damaged()
                || packet.hops_left(frame.bytes) <= Some(1),
        })
    }

    /// A frame that is not IP at the outside, by its walk through every tunnel. Labels and NSH are
    /// a router's to change, so only what lies behind them counts.
    pub fn behind_labels(frame: &Frame<'_>, deep: &Packet) -> Option<Self> {
        if deep.ip().is_some() {
            return Self::of(frame, deep);
        }
        let link = deep.layers().first().filter(|link| link.kind == LayerKind::Ethernet)?;
        let is_to_many = link.header(frame.bytes)[0] & 1 == 1;
        if is_to_many || deep.ether_type == ARP || deep.ether_type < FIRST_ETHER_TYPE {
            return None;
        }
        let payload = frame.bytes.get(deep.layers().last()?.payload()..)?;
        let payload =
            &payload[..payload.iter().rposition(|&byte| byte != 0).map_or(0, |at| at + 1)];
        let (mut head, kept) = ([0; HEAD], payload.len().min(HEAD));
        head[..kept].copy_from_slice(&payload[..kept]);
        let (nobody, kind, tail) = (IpAddr::from([0; 4]), deep.ether_type, fingerprint(payload));
        Some(Self {
            time: frame.time,
            origin: frame.origin,
            port: frame.port,
            ends: Endpoints { src: nobody, dst: nobody, src_port: kind, dst_port: kind },
            protocol: OPAQUE,
            len: payload.len(),
            print: tail ^ u64::from(kind),
            tail,
            head,
            integrity: Integrity::Unknown,
            is_elusive: frame.is_cut() || frame.bytes.len() <= LONGEST_PADDED,
            is_optional: false,
        })
    }

    /// Whether this output could be `input`, altered.
    pub fn resembles(&self, input: &Self) -> bool {
        if self.protocol == OPAQUE && self.distance(input).1 > HEAD / 2 {
            return false;
        }
        let shares_host = self.ends.src == input.ends.src || self.ends.dst == input.ends.dst;
        self.protocol == input.protocol
            && (self.ends == input.ends
                || shares_host
                    && (self.len, self.tail) == (input.len, input.tail)
                    && self.len >= 16)
    }

    pub fn distance(&self, input: &Self) -> (bool, usize) {
        (self.len != input.len, self.head.iter().zip(input.head).filter(|&(a, b)| *a != b).count())
    }

    pub fn difference(&self, output: &Self) -> Mismatch {
        let changed = self.head.iter().zip(output.head).position(|(a, b)| *a != b);
        let payload = if self.protocol == OPAQUE { "the payload" } else { "the IP payload" };
        match changed {
            _ if self.ends != output.ends && self.protocol == OPAQUE => {
                let [sent, came] = [self, output].map(|it| format!("{:#06x}", it.ends.dst_port));
                Mismatch::new("eth.type", sent, came)
            }
            _ if self.ends != output.ends => {
                let transport = if self.protocol == TCP { "tcp" } else { "udp" };
                Mismatch::of_endpoints(transport, &self.ends, &output.ends)
            }
            _ if self.len != output.len => {
                Mismatch::new(format_args!("{payload}'s length"), self.len, output.len)
            }
            Some(at) => {
                let byte = |datagram: &Self| text::hex(&datagram.head[at..=at]);
                Mismatch::new(format_args!("byte {at} of {payload}"), byte(self), byte(output))
            }
            None => {
                Mismatch::new(format_args!("{payload} past byte {HEAD}"), "the same", "different")
            }
        }
    }
}

impl std::fmt::Display for Datagram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Endpoints { src, dst, dst_port, .. } = self.ends;
        // A fragment has no ports.
        match self.protocol {
            UDP if dst_port != 0 => {
                write!(f, "a UDP packet from {} to {}", self.ends.from(), self.ends.to())
            }
            TCP if dst_port != 0 => {
                write!(f, "a TCP packet from {} to {}", self.ends.from(), self.ends.to())
            }
            OPAQUE => write!(f, "a frame of EtherType {:#06x}", self.ends.dst_port),
            other => write!(f, "a packet of IP protocol {other} from {src} to {dst}"),
        }
    }
}

//! The frames that the hosts of a task send and get.

use super::task::Member;
use crate::network::{Alarm, Network};
use sinckit_model::{Node, Sink};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Endpoints, Envelope, Frame, Mac, Nanos, Packet, Profile};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::net::IpAddr;
use std::rc::Rc;

/// Of every source.
const SOURCE_PORT: u16 = 50_000;
/// A receipt is a datagram between these ports, with a Group ID and a SeqNum of four bytes each.
const RECEIPT_PORT: u16 = 62_002;
const ETHERNET_LEN: usize = 14;
const UDP_LEN: usize = 8;

/// What has come to a host, undamaged.
pub(super) enum Mail<'a> {
    Sinc {
        header: Header,
        data: &'a [u8],
    },
    /// The destination has the result with L=0.
    Receipt {
        group: u32,
        seq: u32,
    },
}

impl<'a> Mail<'a> {
    pub fn open(bytes: &'a [u8], profile: &Profile) -> Option<Self> {
        let packet = Packet::walk_served(&Frame::ethernet(0, bytes), profile);
        let ends = packet.endpoints(bytes).filter(|_| !packet.is_damaged(bytes))?;
        if [ends.src_port, ends.dst_port] == [RECEIPT_PORT; 2] {
            let (group, rest) = bytes.get(packet.udp()?.payload()..)?.split_first_chunk()?;
            let [group, seq] = [*group, *rest.first_chunk()?].map(u32::from_be_bytes);
            return Some(Self::Receipt { group, seq });
        }
        let message = packet.message(bytes)?;
        let header = message.header();
        let data = message.bytes.get(message.layout(&header, &profile.sinc).ok()?.data_start..)?;
        Some(Self::Sinc { header, data })
    }

    pub fn group(&self) -> u32 {
        match *self {
            Self::Sinc { header: Header { group, .. }, .. } | Self::Receipt { group, .. } => group,
        }
    }
}

/// The shortest gap that the profile can name, and its Data Offset.
fn gap(profile: &Profile) -> (usize, u16) {
    let offset = profile.sinc.offset;
    let field = offset.field_for_gap(0).unwrap_or_default();
    (offset.data_start(field).saturating_sub(HEADER_LEN), field)
}

/// Of an IP packet with this much data.
pub(crate) fn packet_len(data_len: usize, from: IpAddr, profile: &Profile) -> usize {
    (if from.is_ipv4() { 20 } else { 40 }) + UDP_LEN + HEADER_LEN + gap(profile).0 + data_len
}

pub(super) fn frame_len(data_len: usize, from: IpAddr, profile: &Profile) -> usize {
    ETHERNET_LEN + packet_len(data_len, from, profile)
}

/// From one host to another. `via` is the neighbour that the sender has to use.
pub(super) struct Route<'a> {
    pub from: &'a Member,
    pub to: &'a Member,
    pub via: Option<usize>,
}

impl Route<'_> {
    pub fn send_sinc(&self, header: Header, data: &[u8], network: &mut Network) {
        let ((gap, offset), port) = (gap(network.profile()), network.profile().sinc.udp_port);
        let mut message = vec![0; HEADER_LEN + gap];
        Header { offset, ..header }.emit(&mut message);
        message.extend(data);
        let ports = if header.done { [port, SOURCE_PORT] } else { [SOURCE_PORT, port] };
        self.send(ports, &message, network);
    }

    pub fn send_receipt(&self, group: u32, seq: u32, network: &mut Network) {
        self.send([RECEIPT_PORT; 2], [group, seq].map(u32::to_be_bytes).as_flattened(), network);
    }

    fn send(&self, [src_port, dst_port]: [u16; 2], payload: &[u8], network: &mut Network) {
        let (src, dst) = (self.from.address, self.to.address);
        let endpoints = Endpoints { src, dst, src_port, dst_port };
        let (src_mac, dst_mac) = (Mac([0; 6]), Mac([0; 6]));
        let frame = Envelope { src_mac, dst_mac, vlans: Vec::new(), endpoints }.build(payload);
        let frame = frame.expect("a scenario's addresses and lengths are checked");
        network.send(self.from.host, self.via, &frame);
    }
}

/// What the hosts have got, and when the driver wants to be woken anyway.
#[derive(Default)]
pub(super) struct Inbox {
    pub frames: RefCell<VecDeque<(usize, Vec<u8>)>>,
    pub due: Cell<Option<Nanos>>,
}

/// The application of a host, which leaves all to the driver.
pub(super) struct Socket {
    pub host: usize,
    pub inbox: Rc<Inbox>,
    pub alarm: Alarm,
    /// A node's deadline can be withdrawn and a driver's alarm cannot, so one host keeps the time.
    pub keeps_time: bool,
}

impl Node for Socket {
    fn receive(&mut self, frame: &Frame<'_>, _: &mut Sink<'_>) {
        self.inbox.frames.borrow_mut().push_back((self.host, frame.bytes.to_vec()));
        self.alarm.ring_at(frame.time);
    }

    fn deadline(&self) -> Option<Nanos> {
        self.inbox.due.get().filter(|_| self.keeps_time)
    }

    fn expire(&mut self, now: Nanos, _: &mut Sink<'_>) {
        self.inbox.due.set(None);
        self.alarm.ring_at(now);
    }
}

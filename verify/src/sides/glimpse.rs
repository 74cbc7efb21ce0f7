//! A frame, reduced to what tells its direction.

use super::points::{Points, Tap};
use super::tree::TreeLens;
use crate::Side;
use crate::episode::{Name, fingerprint};
use crate::mirror::Mirrors;
use crate::placement::{Located, bits};
use crate::transit::Datagram;
use sinckit_ops::{Mode, Operator};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{
    CaptureSetup, Carrier, Direction, Frame, LayerKind, LinkType, Mac, Nanos, Packet, Profile,
    Role, Setup,
};
use std::hash::{BuildHasher, Hash};
use std::net::{IpAddr, Ipv4Addr};

/// `PACKET_OUTGOING`, as a Linux cooked header has it.
const SENT_BY_US: u8 = 4;

/// What the frames share that explain each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sinc(Name),
    /// With the IP ID, which few switches change.
    Transit(u64, u16),
    /// No rule reads it.
    None,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Glimpse {
    pub time: Nanos,
    pub key: Key,
    pub header: Header,
    /// One request gets several results.
    pub is_encoding: bool,
    pub uses_register: bool,
    /// This node's own partial, shown as a result.
    pub is_partial: bool,
    /// Of a node of a tree, which may take its MACs from another contribution each time.
    pub is_of_node: bool,
    /// It answers this node's partial, so nothing of its own name need come of it.
    pub is_answer: bool,
    /// It is on its way down a tree, with D=1 and L=1.
    pub comes_down: bool,
    /// Of what a forward leaves as it is.
    pub print: u64,
    pub is_damaged: bool,
    pub src: IpAddr,
    pub dst: IpAddr,
    pub ip_id: u16,
    pub point: usize,
    /// Of the MACs, and of whether it is in a tunnel.
    pub link: u64,
    /// A packet goes in with no lower a rank than it comes out with.
    pub rank: u8,
    /// What its MACs say.
    pub side: Option<Side>,
    pub has_switch_mac: bool,
}

impl Glimpse {
    /// Nothing in the frames tells them apart.
    #[inline]
    pub fn looks_like(&self, other: &Self) -> bool {
        (self.print, self.is_damaged, self.ip_id, self.link, self.rank, self.dst)
            == (other.print, other.is_damaged, other.ip_id, other.link, other.rank, other.dst)
    }

    /// Where it passed, as far as the capture shows.
    #[inline]
    pub fn path(&self) -> (usize, u64) {
        (self.point, self.link)
    }

    /// What a packet that is sent again has in common with the first.
    #[inline]
    pub fn way(&self) -> (usize, Option<u64>, u8) {
        (self.point, (!self.is_of_node).then_some(self.link), self.rank)
    }
}

#[derive(Debug)]
pub(super) struct Lens<'a> {
    /// With the code points of the setup's way back.
    profile: Profile,
    setup: &'a CaptureSetup,
    role: Role,
    tree: Option<TreeLens<'a>>,
    packet: Packet,
    mirrors: Mirrors,
    /// Frames that ERSPAN's sequence numbers show to be missing.
    pub missing: u64,
    /// The source ports of requests with L=1. A result may go to one that the profile passes over.
    asking_ports: Vec<bool>,
}

impl<'a> Lens<'a> {
    pub fn new(profile: Profile, setup: &'a Setup, role: Role) -> Self {
        let (packet, mirrors) = Default::default();
        Self {
            profile,
            setup: &setup.capture,
            role,
            tree: TreeLens::new(setup, role),
            packet,
            mirrors,
            missing: 0,
            asking_ports: vec![false; 1 << 16],
        }
    }

    /// Also gives the frame as it was at the switch, without any ERSPAN.
    pub fn look<'f>(&mut self, frame: &Frame<'f>, points: &mut Points<'_>) -> (Frame<'f>, Glimpse) {
        self.packet.rewalk(frame, &self.profile);
        let (inner, tap) = match self.mirrors.open(frame, frame.port, &self.packet) {
            Some(copy) => {
                self.missing = self.missing.saturating_add_signed(copy.lost.into());
                self.packet.rewalk(&copy.frame, &self.profile);
                (copy.frame, Tap::Erspan(copy.session, copy.frame.port))
            }
            None => uncook(frame),
        };
        let mut glimpse = self.reduce(&inner);
        let is_sinc = matches!(glimpse.key, Key::Sinc(_));
        glimpse.point = points.find(frame.port, tap, inner.direction, is_sinc);
        (Frame { port: points.all[glimpse.point].port, ..inner }, glimpse)
    }

    fn reduce(&mut self, frame: &Frame<'_>) -> Glimpse {
        let (packet, bytes) = (&self.packet, frame.bytes);
        let macs = packet.layers().first().and_then(|layer| match layer.kind {
            LayerKind::Ethernet => layer.header(bytes).get(..12),
            LayerKind::LinuxCooked => layer.header(bytes).get(6..12),
            LayerKind::LinuxCookedV2 => layer.header(bytes).get(12..18),
            _ => None,
        });
        let ipv4 = packet.layers().iter().rfind(|layer| layer.kind == LayerKind::Ipv4);
        let nobody = IpAddr::from(Ipv4Addr::UNSPECIFIED);
        let side = macs.filter(|_| !self.setup.switch_macs.is_empty());
        let side = side.and_then(|macs| self.side_by_macs(macs));
        let mut glimpse = Glimpse {
            time: frame.time,
            key: Key::None,
            header: Header::default(),
            is_encoding: false,
            uses_register: false,
            is_partial: false,
            is_of_node: false,
            is_answer: false,
            comes_down: false,
            print: 0,
            is_damaged: false,
            src: nobody,
            dst: nobody,
            ip_id: ipv4.map_or(0, |ip| bits!("ip.id").get(ip.header(bytes)) as u16),
            point: 0,
            link: fingerprint(macs.unwrap_or_default()),
            rank: packet.hops_left(bytes).unwrap_or(0),
            side,
            has_switch_mac: side.is_some(),
        };
        let is_answer = |src: u16, dst: u16| {
            src == self.profile.sinc.udp_port && self.asking_ports[usize::from(dst)]
        };
        let located = Located::find(packet, bytes).or_else(|| {
            Located::find_by_ports(packet, bytes, is_answer)
                .filter(|found| !found.placement.is_foreign)
        });
        if let Some(located) = located {
            let (mut header, ends) = (located.header, located.ends);
            let is_proxy = matches!(self.role, Role::IngressProxy | Role::EgressProxy);
            if is_proxy {
                // Answers go the other way.
                let is_answer = header.done && header.loopback;
                let is_tunnelled = located.placement.tunnel.is_some();
                let is_done_with = is_tunnelled == ((self.role == Role::IngressProxy) != is_answer);
                glimpse.link ^= u64::from(is_tunnelled);
                glimpse.rank = u8::from(!is_done_with);
                // A proxy's own copy is on trial, so it cannot say which packet it belongs to.
                header = if is_done_with { located.message.header() } else { header };
            }
            let operator = self.profile.sinc.operations.get(header.op).map(|op| op.operator());
            let is_batch = operator.is_some_and(|operator| operator.mode() == Mode::Batch);
            let source = (!is_batch || is_proxy).then_some(header.source);
            glimpse.key = Key::Sinc(Name { group: header.group, seq: header.seq, source });
            // Damage that a snap length hides may have given one host's request another's name.
            let may_be_misnamed = located.message.bytes.len() < located.message.wire_len
                && !header.done
                && located.placement.carrier != Carrier::Ethernet
                && self.tree.is_none();
            let mut leading = [0; HEADER_LEN];
            header.emit(&mut leading);
            let content = (u128::from_le_bytes(leading), located.body());
            glimpse.print = if may_be_misnamed { hash((content, ends.src)) } else { hash(content) };
            glimpse.is_encoding = operator == Some(Operator::RsEncode);
            glimpse.uses_register = matches!(operator, Some(Operator::FetchAdd | Operator::Cas));
            glimpse.is_damaged = located.integrity(&self.profile).is_damaged();
            (glimpse.header, glimpse.src, glimpse.dst) = (header, ends.src, ends.dst);
            self.asking_ports[usize::from(ends.src_port)] |= header.loopback && !header.done;
            if let Some(tree) = &mut self.tree {
                tree.adjust(&mut glimpse, self.profile.sinc.operations.get(header.op));
            }
        } else if let Some(datagram) = Datagram::of(frame, packet) {
            glimpse.key = Key::Transit(datagram.print, glimpse.ip_id);
            glimpse.print = datagram.print;
            glimpse.is_damaged = datagram.integrity.is_damaged();
            (glimpse.src, glimpse.dst) = (datagram.ends.src, datagram.ends.dst);
        }
        glimpse
    }

    /// `macs` ends with the sender's.
    fn side_by_macs(&self, macs: &[u8]) -> Option<Side> {
        let is_switch = |mac: Option<&[u8; 6]>| {
            mac.is_some_and(|&mac| self.setup.switch_macs.contains(&Mac(mac)))
        };
        let output = is_switch(macs.last_chunk()).then_some(Side::Out);
        output.or(is_switch(macs.first_chunk()).then_some(Side::In))
    }
}

/// Takes the direction and the interface from a Linux cooked header.
fn uncook<'f>(frame: &Frame<'f>) -> (Frame<'f>, Tap) {
    let (kind, interface) = match (frame.link, frame.bytes) {
        (LinkType::LINUX_COOKED, &[_, kind, ..]) => (kind, None),
        (LinkType::LINUX_COOKED_V2, &[_, _, _, _, a, b, c, d, _, _, kind, ..]) => {
            (kind, Some(u32::from_be_bytes([a, b, c, d])))
        }
        _ => return (*frame, Tap::Plain),
    };
    let direction = if kind == SENT_BY_US { Direction::Out } else { Direction::In };
    (Frame { direction, ..*frame }, Tap::Cooked(interface))
}

#[inline]
fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

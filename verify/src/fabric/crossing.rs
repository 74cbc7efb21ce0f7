//! A frame on a link, and what tells its packet from any other on the whole way.

use super::{End, NodeId};
use crate::Side;
use crate::placement::bits;
use sinckit_wire::{
    CTag, Cause, Frame, FrameBuf, Layer, LayerKind, Nanos, Origin, Packet, Profile, Stop,
};
use std::fmt;
use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};
use std::ops::Range;
use std::rc::Rc;

const TCP: u8 = 6;
const UDP: u8 = 17;
/// So much of a payload goes into the identity.
const HEAD: usize = 32;
const ICRC_LEN: usize = 4;

#[derive(Debug)]
pub(crate) struct Crossing {
    pub frame: FrameBuf,
    /// The walk through every tunnel.
    pub packet: Packet,
    /// How many of its layers lie before what a report quotes.
    own: usize,
    /// Rises with each frame of the run.
    pub serial: u64,
    pub from: Option<End>,
    pub to: Option<End>,
    /// Its place among the topology's links.
    pub link: Option<usize>,
    /// When its last bit reaches `to`.
    pub arrives: Nanos,
    /// The link was down.
    pub is_lost: bool,
    /// Of the innermost IP packet, as it was before any INT.
    pub flow: Option<Flow>,
    /// `None` also for one that cannot be read.
    pub tag: Option<CTag>,
    /// The same for routing, marks, C-tags and INT.
    pub identity: u64,
    /// The payload behind the transport header and any INT, without an ICRC, as it was on the wire.
    pub body: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Flow {
    pub src: IpAddr,
    pub dst: IpAddr,
    pub protocol: u8,
    pub src_port: u16,
    pub dst_port: u16,
}

impl fmt::Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = SocketAddr::new(self.src, self.src_port);
        let to = SocketAddr::new(self.dst, self.dst_port);
        match self.protocol {
            UDP => write!(f, "the UDP flow from {from} to {to}"),
            TCP => write!(f, "the TCP flow from {from} to {to}"),
            other => write!(f, "the flow of IP protocol {other} from {} to {}", self.src, self.dst),
        }
    }
}

impl Crossing {
    /// With no serial, and nobody at either end yet. It is large, so it is made where it stays.
    pub(super) fn new(frame: &Frame<'_>, profile: &Profile) -> Rc<Self> {
        let mut shared = Rc::new(Self {
            arrives: frame.time,
            frame: frame.into(),
            packet: Packet::default(),
            own: 0,
            serial: 0,
            from: None,
            to: None,
            link: None,
            is_lost: false,
            flow: None,
            tag: None,
            identity: 0,
            body: 0..0,
        });
        let crossing = Rc::get_mut(&mut shared).expect("it is new");
        crossing.packet.rewalk(frame, profile);
        crossing.own = own_layers(&crossing.packet).len();
        crossing.tag = crossing.tag_body().and_then(|body| profile.ccm.tag.read(body));
        if let Some(at) = crossing.own_layers().iter().rposition(|layer| layer.kind.is_ip()) {
            let layers = &crossing.own_layers()[at..];
            let (flow, body) = dissect(layers, crossing.bytes());
            crossing.identity = identify(&flow, &body, layers, crossing.bytes());
            (crossing.flow, crossing.body) = (Some(flow), body);
        }
        shared
    }

    pub fn bytes(&self) -> &[u8] {
        &self.frame.bytes
    }

    pub fn time(&self) -> Nanos {
        self.frame.time
    }

    pub fn sender(&self) -> Option<NodeId> {
        self.from.map(|end| end.node)
    }

    pub fn receiver(&self) -> Option<NodeId> {
        self.to.map(|end| end.node)
    }

    /// For a finding on its sender.
    pub fn sent(&self) -> (Side, Origin) {
        (Side::Out, self.frame.origin)
    }

    /// For a finding on its receiver.
    pub fn received(&self) -> (Side, Origin) {
        (Side::In, self.frame.origin)
    }

    /// Those before the packet that a telemetry report quotes.
    #[inline]
    pub fn own_layers(&self) -> &[Layer] {
        &self.packet.layers()[..self.own]
    }

    pub fn layer(&self, kind: LayerKind) -> Option<&Layer> {
        self.own_layers().iter().find(|layer| layer.kind == kind)
    }

    pub fn tag_body(&self) -> Option<&[u8]> {
        self.layer(LayerKind::CcmTag).map(|tag| tag.header(self.bytes()))
    }

    pub fn has_sinc(&self) -> bool {
        self.packet.sinc().is_some_and(|sinc| !sinc.is_quoted())
    }

    pub fn has_int(&self) -> bool {
        self.own_layers().iter().any(|layer| layer.kind.is_int())
    }

    /// The flow as a router sees it: that of the outermost IP packet, as it was before any INT.
    pub fn routed_flow(&self) -> Option<Flow> {
        let layers = self.own_layers();
        let mut starts = (0..layers.len()).filter(|&at| layers[at].kind.is_ip());
        match (starts.next()?, starts.next()) {
            (outer, Some(inner)) => Some(dissect(&layers[outer..inner], self.bytes()).0),
            _ => self.flow,
        }
    }

    /// The DSCP and the ECN bits of the outermost IP header.
    pub fn class(&self) -> Option<(u8, u8)> {
        let ip = self.packet.ip()?;
        let header = ip.header(self.bytes());
        let class = match ip.kind {
            LayerKind::Ipv4 => header[1],
            _ => header[0] << 4 | header[1] >> 4,
        };
        Some((class >> 2, class & 3))
    }

    /// The snap length hides some of what the identity is made of.
    pub(super) fn is_blurred(&self) -> bool {
        self.body.end.min(self.body.start + HEAD) > self.bytes().len()
    }

    /// Why its own headers could not be read to their end, if the capture is to blame.
    pub(super) fn unread(&self) -> Option<Stop> {
        self.packet.stop.filter(|stop| match stop.cause {
            Cause::Cut { .. } => !self.packet.layers().last().is_some_and(Layer::is_quoted),
            cause => matches!(cause, Cause::UnknownLink(_)),
        })
    }

    /// It may have been taken for another packet.
    pub fn is_indistinct(&self) -> bool {
        self.is_blurred() || self.unread().is_some()
    }

    /// For two of one identity: whether the payloads agree as far as both go.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.tail(), other.tail());
        let shared = ours.len().min(theirs.len());
        ours[..shared] == theirs[..shared]
    }

    fn tail(&self) -> &[u8] {
        captured(self.bytes(), self.body.start + HEAD..self.body.end)
    }
}

pub(super) fn own_layers(packet: &Packet) -> &[Layer] {
    let layers = packet.layers();
    &layers[..layers.iter().position(Layer::is_quoted).unwrap_or(layers.len())]
}

fn captured(bytes: &[u8], range: Range<usize>) -> &[u8] {
    bytes.get(range.start..range.end.min(bytes.len())).unwrap_or_default()
}

/// `layers` are an IP header and what lies in it.
fn dissect(layers: &[Layer], bytes: &[u8]) -> (Flow, Range<usize>) {
    let (ip, header) = (&layers[0], layers[0].header(bytes));
    let (src, dst, protocol) = match ip.kind {
        LayerKind::Ipv4 => (address(&header[12..16]), address(&header[16..20]), header[9]),
        _ => (address(&header[8..24]), address(&header[24..40]), header[6]),
    };
    let mut flow = Flow { src, dst, protocol, src_port: 0, dst_port: 0 };
    let mut body = ip.payload()..ip.end();
    for layer in &layers[1..] {
        let header = layer.header(bytes);
        match layer.kind {
            LayerKind::Ipv6Extension => (flow.protocol, body.start) = (header[0], layer.payload()),
            LayerKind::Udp | LayerKind::Tcp => {
                flow.src_port = bits!("udp.srcport").get(header) as u16;
                flow.dst_port = bits!("udp.dstport").get(header) as u16;
                (flow.protocol, body.start) = match layer.kind {
                    LayerKind::Udp => (UDP, layer.payload()),
                    // INT may lie before the options.
                    _ => (TCP, layer.start() + 4 * usize::from(header[12] >> 4)),
                };
            }
            LayerKind::Bth => body.end = body.end.saturating_sub(ICRC_LEN),
            kind if kind.is_int() => {
                body.start += layer.payload() - layer.start();
                restore(&mut flow, layer, header);
            }
            _ => {}
        }
    }
    (flow, body.start..body.end.max(body.start))
}

/// Puts back what a shim has saved.
fn restore(flow: &mut Flow, layer: &Layer, header: &[u8]) {
    if layer.kind == LayerKind::IntShim {
        match bits!("p4int.shim.npt").get(header) {
            1 => flow.dst_port = bits!("p4int.shim.port").get(header) as u16,
            2 => {
                let protocol = bits!("p4int.shim.proto").get(header) as u8;
                *flow = Flow { protocol, src_port: 0, dst_port: 0, ..*flow };
            }
            _ => {}
        }
    }
}

/// Of four bytes or sixteen.
pub(crate) fn address(bytes: &[u8]) -> IpAddr {
    match <[u8; 4]>::try_from(bytes) {
        Ok(short) => short.into(),
        Err(_) => <[u8; 16]>::try_from(bytes).unwrap_or_default().into(),
    }
}

/// It leaves the destination port out, so that a sink which fails to restore it is still followed.
fn identify(flow: &Flow, body: &Range<usize>, layers: &[Layer], bytes: &[u8]) -> u64 {
    let mut head = [0; HEAD];
    let start = captured(bytes, body.start..body.end.min(body.start + HEAD));
    head[..start.len()].copy_from_slice(start);
    let mut numbers: &[u8] = &[];
    for layer in layers {
        match layer.kind {
            LayerKind::Tcp => numbers = &layer.header(bytes)[4..12],
            // A switch may set FECN and BECN.
            LayerKind::Bth if layer.start() == body.start => head[4] = 0,
            _ => {}
        }
    }
    let kept = (flow.src, flow.dst, flow.src_port, numbers, head);
    foldhash::quality::FixedState::default().hash_one(kept)
}

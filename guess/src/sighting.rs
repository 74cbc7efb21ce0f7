//! Finds the payload of a frame that would be SINC under the code points that the frame has.

use crate::Known;
use crate::spot::{Point, Spot};
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{
    Bits, FieldTable, Frame, Layer, LayerKind, Nanos, Origin, Packet, Place, Profile,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    In,
    Out,
    /// One capture has both.
    Either,
}

/// What may be a SINC message.
#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    pub side: Side,
    pub time: Nanos,
    pub origin: Origin,
    pub spot: Spot,
    /// The tunnel's copy, where there is one.
    pub header: Header,
    /// What was captured behind the header: the gap and the data.
    pub body: Vec<u8>,
    /// The body's length on the wire.
    pub len: usize,
    pub is_damaged: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Counts {
    pub frames: u64,
    /// Frames that the snap length cut.
    pub cut: u64,
}

pub(crate) struct Lookout {
    pub counts: Counts,
    /// Takes on the code points of each frame in turn, so that the one walk does the reading.
    profile: Profile,
    packet: Packet,
    /// By [`Point`].
    bits: [Bits; Point::ALL.len()],
    given: [Option<u32>; Point::ALL.len()],
    source_port: Bits,
    next_header: Bits,
}

impl Lookout {
    pub fn new(known: &Known) -> Self {
        let mut profile = known.profile.clone();
        let table = FieldTable::compile(&profile);
        let bits = |name| match table.get(name).map(|field| field.place) {
            Ok(Place::Header(bits)) => bits,
            _ => unreachable!("{name} has a fixed place"),
        };
        // A vendor may use for SINC what we use for something else.
        (profile.ccm.notify_port, profile.ccm.ether_type) = (0, 0);
        (profile.int.udp_port, profile.int.report_port) = (0, 0);
        (profile.int.dscp_mask, profile.int.by_structure) = (0, false);
        Self {
            counts: Counts::default(),
            profile,
            packet: Packet::default(),
            bits: Point::ALL.map(|point| bits(point.field())),
            given: Point::ALL.map(|point| known.given(point.key(), point.of(&known.profile.sinc))),
            source_port: bits("udp.srcport"),
            next_header: bits("ipv6.nxt"),
        }
    }

    pub fn look(&mut self, frame: &Frame<'_>, side: Side) -> Option<Sighting> {
        self.counts.frames += 1;
        self.counts.cut += u64::from(frame.is_cut());
        self.start_walk(frame);
        let frame = match self.packet.mirrored(frame) {
            Some(inner) => {
                self.start_walk(&inner);
                inner
            }
            None => *frame,
        };
        let mut numbers = [None; Point::ALL.len()];
        if self.adopt_tunnel(frame.bytes, &mut numbers) {
            self.packet.rewalk(&frame, &self.profile);
        }
        let source_port = self.adopt_carrier(frame.bytes, &mut numbers)?;

        let packet = Packet::walk_served(&frame, &self.profile);
        let message = packet.message(frame.bytes)?;
        let body = message.bytes.get(HEADER_LEN..)?;
        let (header, inner) = (packet.leading_header(frame.bytes)?, message.header());
        if (header.group, header.seq) != (inner.group, inner.seq) {
            return None;
        }
        if header.done && header.loopback {
            numbers[Point::UdpPort as usize] = source_port;
        }
        let is_other = |(found, given): (&Option<u32>, Option<u32>)| {
            found.zip(given).is_some_and(|(found, given)| found != given)
        };
        // A result may come back under other code points.
        if !header.done && numbers.iter().zip(self.given).any(is_other) {
            return None;
        }
        Some(Sighting {
            side,
            time: frame.time,
            origin: frame.origin,
            spot: Spot { carrier: packet.carrier()?, tunnel: packet.tunnel_kind(), numbers },
            header,
            body: body.to_vec(),
            len: message.wire_len - HEADER_LEN,
            is_damaged: packet.is_damaged(frame.bytes),
        })
    }

    /// Walks with code points that announce nothing, so that no frame depends on the one before.
    fn start_walk(&mut self, frame: &Frame<'_>) {
        let sinc = &mut self.profile.sinc;
        (sinc.udp_port, sinc.ip_protocol, sinc.ether_type) = (0, 0, 0);
        (sinc.queue_pair, sinc.nsh_spi, sinc.mpls_label) = (u32::MAX, u32::MAX, u32::MAX);
        (sinc.geneve_class, sinc.geneve_type) = (0, 0);
        self.packet.rewalk(frame, &self.profile);
    }

    /// Whether the frame has a tunnel with room for a copy of the header.
    fn adopt_tunnel(&mut self, bytes: &[u8], numbers: &mut [Option<u32>]) -> bool {
        let layers = self.packet.layers();
        let could_be_copy = |option: &Layer| {
            let data = option.header(bytes).get(4..).filter(|data| data.len() == HEADER_LEN);
            let behind = &bytes[option.payload()..];
            // Several options may have that length, but only the copy names the inner message.
            data.is_some_and(|data| behind.windows(HEADER_LEN - 1).any(|it| it[..3] == data[1..4]))
        };
        let found = layers.iter().enumerate().find_map(|(index, layer)| {
            let is_bottom = layers.get(index + 1).is_none_or(|next| next.kind != LayerKind::Mpls);
            let points: &[Point] = match layer.kind {
                LayerKind::Nsh => &[Point::NshSpi],
                LayerKind::Mpls if is_bottom => &[Point::MplsLabel],
                LayerKind::GeneveOption if could_be_copy(layer) => {
                    &[Point::GeneveClass, Point::GeneveType]
                }
                _ => return None,
            };
            Some((*layer, points))
        });
        found.map(|(layer, points)| self.adopt(points, layer.header(bytes), numbers)).is_some()
    }

    /// Takes the last header for the carrier. Gives the source port, if that is UDP.
    fn adopt_carrier(&mut self, bytes: &[u8], numbers: &mut [Option<u32>]) -> Option<Option<u32>> {
        let mut layers = self.packet.layers().iter().filter(|layer| {
            !matches!(layer.kind, LayerKind::Icrc | LayerKind::CcmOption | LayerKind::CcmTag)
        });
        let last = *layers.next_back()?;
        let header = last.header(bytes);
        let (point, number) = match last.kind {
            LayerKind::Udp => {
                self.adopt(&[Point::UdpPort], header, numbers);
                return Some(Some(self.source_port.get(header) as u32));
            }
            LayerKind::Bth => {
                self.adopt(&[Point::QueuePair, Point::RoceOpcode], header, numbers);
                return Some(None);
            }
            LayerKind::Ipv4 => (Point::IpProtocol, self.read(Point::IpProtocol, header)),
            LayerKind::Ipv6 => (Point::IpProtocol, self.next_header.get(header) as u32),
            LayerKind::Ipv6Extension => (Point::IpProtocol, u32::from(*header.first()?)),
            _ if self.packet.ip().is_none() => (Point::EtherType, self.packet.ether_type.into()),
            _ => return None,
        };
        point.set(&mut self.profile.sinc, number);
        numbers[point as usize] = Some(number);
        Some(None)
    }

    fn adopt(&mut self, points: &[Point], header: &[u8], numbers: &mut [Option<u32>]) {
        for &point in points {
            let number = self.read(point, header);
            point.set(&mut self.profile.sinc, number);
            numbers[point as usize] = Some(number);
        }
    }

    fn read(&self, point: Point, header: &[u8]) -> u32 {
        self.bits[point as usize].get(header) as u32
    }
}

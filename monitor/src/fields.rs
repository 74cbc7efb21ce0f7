//! The few header fields that the monitor reads, placed by the field table.

use crate::FlowKey;
use sinckit_wire::{
    Bits, Condition, FieldTable, Layer, LayerKind, Notification, Packet, Place, Value,
};
use std::net::IpAddr;
use std::ops::Range;

/// One field of one kind of header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    bits: Bits,
    when: Option<Condition>,
}

impl Spot {
    fn find(table: &FieldTable, kind: LayerKind, name: &str) -> Self {
        let found = table.layout(kind).iter().find_map(|entry| match entry.place {
            Place::Header(bits) if table.fields()[entry.field].name == name => {
                Some(Self { bits, when: entry.when })
            }
            _ => None,
        });
        found.unwrap_or_else(|| panic!("the {kind} has no {name}"))
    }

    #[inline(always)]
    fn bytes(self, header: &[u8]) -> Option<&[u8]> {
        let holds = |when: Condition| {
            when.bits.bytes().end <= header.len()
                && (when.least..=when.most).contains(&when.bits.get(header))
        };
        header.get(self.bits.bytes()).filter(|_| self.when.is_none_or(holds))
    }

    #[inline(always)]
    pub fn get(self, header: &[u8]) -> Option<u64> {
        self.bytes(header).map(|_| self.bits.load(header))
    }

    #[inline]
    pub fn address(self, header: &[u8]) -> Option<IpAddr> {
        let bytes = self.bytes(header)?;
        let four = <[u8; 4]>::try_from(bytes).ok().map(IpAddr::from);
        four.or_else(|| <[u8; 16]>::try_from(bytes).ok().map(IpAddr::from))
    }
}

#[derive(Debug)]
pub(crate) struct Ip {
    pub ecn: Spot,
    pub ttl: Spot,
    protocol: Spot,
    pub src: Spot,
    dst: Spot,
}

#[derive(Debug)]
pub(crate) struct Fields {
    ip: [Ip; 2],
    pub ip_id: Spot,
    pub src_mac: Spot,
    udp_ports: [Spot; 2],
    tcp_ports: [Spot; 2],
    original_port: Spot,
    erspan_session: Spot,
    erspan_direction: Spot,
    pub cc: Spot,
    pub notify_type: Spot,
    pause_time: Spot,
    paused_classes: Spot,
    class_times: [Spot; 8],
    intermediate: Spot,
    tcp_numbers: [Spot; 2],
    psn: Spot,
    table: FieldTable,
}

impl Fields {
    pub fn new(table: &FieldTable) -> Self {
        use LayerKind::*;
        let spot = |kind, name: &str| Spot::find(table, kind, name);
        let ip = |kind, names: [&str; 5]| {
            let [ecn, ttl, protocol, src, dst] = names.map(|name| spot(kind, name));
            Ip { ecn, ttl, protocol, src, dst }
        };
        Self {
            ip: [
                ip(Ipv4, ["ip.dsfield.ecn", "ip.ttl", "ip.proto", "ip.src", "ip.dst"]),
                ip(Ipv6, ["ipv6.tclass.ecn", "ipv6.hlim", "ipv6.nxt", "ipv6.src", "ipv6.dst"]),
            ],
            ip_id: spot(Ipv4, "ip.id"),
            src_mac: spot(Ethernet, "eth.src"),
            udp_ports: ["udp.srcport", "udp.dstport"].map(|name| spot(Udp, name)),
            tcp_ports: ["tcp.srcport", "tcp.dstport"].map(|name| spot(Tcp, name)),
            original_port: spot(IntShim, "p4int.shim.port"),
            erspan_session: spot(ErspanV2, "erspan.spanid"),
            erspan_direction: spot(ErspanV3, "erspan.direction"),
            cc: spot(CcmTag, "ccm.tag.cc"),
            notify_type: spot(CcmNotification, "ccm.notify.type"),
            intermediate: spot(Report, "p4report.i"),
            tcp_numbers: ["tcp.seq_raw", "tcp.ack_raw"].map(|name| spot(Tcp, name)),
            psn: spot(Bth, "infiniband.bth.psn"),
            table: table.clone(),
            pause_time: spot(MacControl, "macc.pause_time"),
            paused_classes: spot(MacControl, "macc.cbfc.enbv"),
            class_times: std::array::from_fn(|class| {
                spot(MacControl, &format!("macc.cbfc.pause_time.c{class}"))
            }),
        }
    }

    #[inline]
    pub fn ip(&self, layer: &Layer) -> &Ip {
        &self.ip[usize::from(layer.kind == LayerKind::Ipv6)]
    }

    /// That of the first IP packet in `layers`, as it was before INT was added.
    pub fn flow(&self, layers: &[Layer], bytes: &[u8]) -> Option<FlowKey> {
        let mut layers = layers.iter().skip_while(|layer| !layer.kind.is_ip());
        let (ip, header) = layers.next().map(|layer| (self.ip(layer), layer.header(bytes)))?;
        let (src, dst) = (ip.src.address(header)?, ip.dst.address(header)?);
        let protocol = ip.protocol.get(header)? as u8;
        let mut flow = FlowKey { src, dst, protocol, src_port: 0, dst_port: 0 };
        for layer in layers.take_while(|layer| !layer.kind.is_ip()) {
            let header = layer.header(bytes);
            let port = |spot: Spot| spot.get(header).map(|port| port as u16);
            let (protocol, ports) = match layer.kind {
                LayerKind::Udp => (17, self.udp_ports),
                LayerKind::Tcp => (6, self.tcp_ports),
                LayerKind::IntShim => {
                    flow.dst_port = port(self.original_port).unwrap_or(flow.dst_port);
                    continue;
                }
                _ => continue,
            };
            (flow.protocol, flow.src_port, flow.dst_port) =
                (protocol, port(ports[0])?, port(ports[1])?);
        }
        Some(flow)
    }

    /// The flow that a notification names.
    pub fn notified(&self, header: &[u8]) -> Option<FlowKey> {
        let Notification { src, dst, protocol, src_port, dst_port, .. } =
            self.table.profile().ccm.notification.read(header)?;
        Some(FlowKey { src, dst, protocol, src_port, dst_port })
    }

    /// A bit for each priority that a MAC control frame stops; `None` if it is no pause frame.
    pub fn paused(&self, header: &[u8]) -> Option<u8> {
        if let Some(time) = self.pause_time.get(header) {
            return Some(if time > 0 { u8::MAX } else { 0 });
        }
        let timed = (0..8).filter(|&class| self.class_times[class].get(header) > Some(0));
        Some(self.paused_classes.get(header)? as u8 & timed.map(|class| 1 << class).sum::<u8>())
    }

    /// Whether a report is from a node before the sink.
    pub fn is_intermediate(&self, layers: &[Layer], bytes: &[u8]) -> bool {
        let report = layers.first().filter(|layer| layer.kind == LayerKind::Report);
        report.is_some_and(|report| self.intermediate.get(report.header(bytes)) == Some(1))
    }

    pub fn drop_reason(&self, packet: &Packet, layers: Range<usize>, bytes: &[u8]) -> Option<u8> {
        let mut reason = None;
        for layer in layers {
            self.table.visit_layer(packet, layer, bytes, |field, found| {
                if let ("p4report.drop_reason", Value::Number(number)) = (field.name, found.value) {
                    reason = Some(number as u8);
                }
            });
        }
        reason
    }

    /// TCP's two numbers, or the PSN.
    pub fn sequence_number(&self, layers: &[Layer], bytes: &[u8]) -> Option<u64> {
        layers.iter().find_map(|layer| match (layer.kind, layer.header(bytes)) {
            (LayerKind::Bth, header) => self.psn.get(header),
            (LayerKind::Tcp, header) => {
                Some(self.tcp_numbers[0].get(header)? << 32 | self.tcp_numbers[1].get(header)?)
            }
            _ => None,
        })
    }

    /// The PSN or TCP's sequence number, such that both wrap at 32 bits.
    pub fn position(&self, layers: &[Layer], bytes: &[u8]) -> Option<u32> {
        layers.iter().find_map(|layer| match layer.kind {
            LayerKind::Bth => Some((self.psn.get(layer.header(bytes))? as u32) << 8),
            LayerKind::Tcp => Some(self.tcp_numbers[0].get(layer.header(bytes))? as u32),
            _ => None,
        })
    }

    /// Tells the sessions and directions of a mirror apart.
    pub fn erspan(&self, layers: &[Layer], bytes: &[u8]) -> u64 {
        let tell = |layer: &Layer| {
            let header = layer.header(bytes);
            let direction = match layer.kind {
                LayerKind::ErspanV2 => 0,
                LayerKind::ErspanV3 => self.erspan_direction.get(header)?,
                _ => return None,
            };
            Some(self.erspan_session.get(header)? << 1 | direction)
        };
        layers.iter().find_map(tell).unwrap_or(0)
    }
}

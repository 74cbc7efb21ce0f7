//! What the captures hold as a whole, and what there is in place of SINC.

use crate::placement;
use serde::{Deserialize, Serialize};
use sinckit_wire::sinc::{HEADER_LEN, Message};
use sinckit_wire::{Frame, Layer, LayerKind, Nanos, Origin, Packet, Tunnel, text};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Facts about the captures as a whole. Pairs are by side.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Observations {
    pub frames: [u64; 2],
    pub sinc: [u64; 2],
    pub done: [u64; 2],
    pub drops: [u64; 2],
    /// Those of one capture of both sides.
    pub shared_drops: u64,
    /// Frames that may or may not be SINC.
    pub unreadable: [u64; 2],
    pub first_unreadable: Option<(Origin, String)>,
    pub has_cut_header: bool,
    /// The first frame whose time lies far before its predecessor's, and how far.
    pub disorder: Option<(Origin, Nanos)>,
    pub in_other_carriers: BTreeMap<Cow<'static, str>, u64>,
    #[serde(skip)]
    pub survey: Survey,
    /// A warning, if the two sides seem to have different clocks.
    pub clocks: Option<String>,
}

impl Observations {
    /// Takes on the gaps of another capture of the same traffic, where they are larger.
    pub fn add_gaps(&mut self, other: Self) {
        let own = self.drops.iter_mut().chain(&mut self.unreadable).chain([&mut self.shared_drops]);
        let others = other.drops.into_iter().chain(other.unreadable).chain([other.shared_drops]);
        own.zip(others).for_each(|(own, other)| *own = other.max(*own));
        self.first_unreadable = self.first_unreadable.take().or(other.first_unreadable);
        self.has_cut_header |= other.has_cut_header;
        self.disorder = self.disorder.or(other.disorder);
    }
}

/// Where a packet has SINC that a switch may or may not act on, so that it is not judged.
pub(crate) fn unjudged_place(packet: &Packet, bytes: &[u8]) -> Option<&'static str> {
    let sinc = packet.sinc().filter(|sinc| sinc.payload() <= bytes.len() && !sinc.is_quoted())?;
    let mut before = packet.layers().iter().take_while(|&layer| layer != sinc);
    if before.clone().any(is_copy) && !before.clone().any(placement::is_inserted) {
        return Some("with a copy, inside a further tunnel");
    }
    let is_elsewhere = matches!(
        packet.tunnel(bytes),
        Some(Tunnel::Vxlan | Tunnel::Gre | Tunnel::Erspan | Tunnel::IpInIp)
    );
    (!is_elsewhere && before.any(placement::is_inserted)).then_some("behind a C-tag or INT")
}

pub(crate) fn is_copy(layer: &Layer) -> bool {
    layer.kind == LayerKind::SincCopy
}

/// Whether the walk stopped on a way that can lead to SINC in one of the profile's places.
pub(crate) fn may_hide_sinc(packet: &Packet) -> bool {
    use LayerKind::*;
    let leads = |kind| {
        matches!(kind, VxlanGpe | Nsh | Mpls | Geneve | Lisp | Bth | SincLength | SincCopy | Sinc)
    };
    let mut kinds = packet.layers().iter().map(|layer| layer.kind);
    kinds.any(leads) || packet.stop.is_some_and(|stop| leads(stop.layer))
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    kinds: BTreeMap<&'static str, u64>,
    /// By destination port: all packets, and those that start like a SINC request.
    udp_ports: BTreeMap<u16, (u64, u64)>,
    /// Some packet has a C-tag, a notification, INT or a report.
    pub has_fabric: bool,
}

impl Survey {
    pub fn add(&mut self, frame: &Frame<'_>, packet: &Packet) {
        let kind = match (packet.ether_type, packet.transport) {
            (_, Some(_)) if packet.fragment => "IP fragments",
            (_, Some((17, _))) => "UDP",
            (_, Some((6, _))) => "TCP",
            (_, Some((1 | 58, _))) => "ICMP",
            (_, Some(_)) => "other IP",
            (0x0806, _) => "ARP",
            (0x88CC, _) => "LLDP",
            _ => "other",
        };
        *self.kinds.entry(kind).or_default() += 1;
        if let (Some(udp), Some(ends)) = (packet.udp(), packet.endpoints(frame.bytes)) {
            let payload = &udp.bytes(frame.bytes)[udp.payload() - udp.start()..];
            let (all, alike) = self.udp_ports.entry(ends.dst_port).or_default();
            *all += 1;
            *alike +=
                u64::from(looks_like_request(Message::new(payload, udp.end() - udp.payload())));
        }
    }

    /// What the input has in place of SINC on `port`, and what to try.
    pub fn explain(&self, port: u16) -> String {
        let frames: u64 = self.kinds.values().sum();
        if frames == 0 {
            return "the input has no frames; check that the capture ran while the traffic did, on \
                    the port into the switch, or craft some with `sinckit gen`"
                .into();
        }
        let kinds: Vec<String> =
            self.kinds.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        let mut ports: Vec<_> = self.udp_ports.iter().collect();
        ports.sort_by_key(|&(_, &(all, alike))| std::cmp::Reverse((alike, all)));
        let busiest: Vec<String> = ports.iter().take(4).map(|(port, _)| port.to_string()).collect();
        let advice = match ports.first() {
            _ if self.has_fabric => {
                "it has congestion management or INT: say with --role what the device is".into()
            }
            Some(&(other, &(all, alike))) if 2 * alike > all => format!(
                "UDP port {other} looks like SINC ({}): try --profile with a file that says \
                 `sinc: {{udp_port: {other}}}`",
                text::count(alike, "packet")
            ),
            Some(_) => format!(
                "its UDP goes to port {}, and none of that looks like SINC: check the capture \
                 point and filter, and `sinc.udp_port` in --profile",
                busiest.join(", ")
            ),
            None => {
                "check the capture point and filter, or craft traffic with `sinckit gen`".into()
            }
        };
        let frames = text::count(frames, "frame");
        let guess = match self.has_fabric {
            true => "",
            false => "; `sinckit profile guess` infers a profile from the captures",
        };
        format!(
            "the input has no SINC on UDP port {port} in its {frames} ({}); {advice}{guess}",
            kinds.join(", ")
        )
    }
}

fn looks_like_request(message: Message<'_>) -> bool {
    let header = message.header();
    message.bytes.len() >= HEADER_LEN
        && (header.reserved, header.done) == (0, false)
        && header.sources <= 4096
        && (header.sources > 0 || header.op > 0)
        && usize::from(header.offset) <= message.wire_len
}

//! What the captures hold as a whole, and what there is in place of SINC.

use sinckit_wire::sinc::{HEADER_LEN, Message};
use sinckit_wire::{Carrier, Frame, Nanos, Origin, Packet, Stop, Tunnel, text};
use std::collections::BTreeMap;

/// Facts about the captures as a whole. Pairs are by side.
#[derive(Debug, Default)]
pub(crate) struct Observations {
    pub frames: [u64; 2],
    pub sinc: [u64; 2],
    pub done: [u64; 2],
    pub drops: [u64; 2],
    /// Frames that may or may not be SINC.
    pub unreadable: [u64; 2],
    pub first_unreadable: Option<(Origin, Stop)>,
    pub has_cut_header: bool,
    /// The first frame whose time lies far before its predecessor's, and how far.
    pub disorder: Option<(Origin, Nanos)>,
    pub in_other_carriers: BTreeMap<&'static str, u64>,
    pub survey: Survey,
    /// A warning, if the two sides seem to have different clocks.
    pub clocks: Option<String>,
}

/// Where a packet has SINC that a switch would act on, but that is not judged.
pub(crate) fn other_carrier(packet: &Packet, bytes: &[u8]) -> Option<&'static str> {
    match (packet.tunnel(bytes), packet.carrier()?) {
        (Some(Tunnel::Nsh), _) => Some("in NSH"),
        (Some(Tunnel::Mpls), _) => Some("in MPLS"),
        (Some(Tunnel::Geneve), _) => Some("in Geneve"),
        (Some(Tunnel::Lisp), _) => Some("in LISP"),
        (Some(_), _) => None,
        (None, Carrier::Ip) => Some("directly over IP"),
        (None, Carrier::Ethernet) => Some("directly over Ethernet"),
        (None, Carrier::Rocev2) => Some("over RoCEv2"),
        (None, Carrier::Udp) => {
            (packet.sinc()?.payload() <= bytes.len()).then_some("behind a C-tag or INT")
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    kinds: BTreeMap<&'static str, u64>,
    /// By destination port: all packets, and those that start like a SINC request.
    udp_ports: BTreeMap<u16, (u64, u64)>,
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
        format!(
            "the input has no SINC on UDP port {port} in its {frames} ({}); {advice}",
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

//! Translates the ports, protocols and other numbers by which a header is known.

use crate::flow;
use crate::notice::{Notice, Notices};
use crate::places::{Latest, Places, Role};
use sinckit_wire::{Carrier, Layer, LayerKind, Packet, Profile};

/// The values of `p4int.signal`, which is a shim's and a report's `detail`.
const BY_PORT: u8 = 0;
const BY_DSCP: u8 = 1;
const BY_TUNNEL: u8 = 3;
pub(crate) const BY_STRUCTURE: u8 = 4;
/// The bit of a Geneve option's type that makes it critical, and the flag that says one is there.
const CRITICAL_TYPE: u8 = 0x80;
const HAS_CRITICAL: u64 = 0x40;
const PLAIN_TCP_WORDS: u64 = 5;

/// By the `detail` of a SINC layer.
const CARRIERS: [Carrier; 4] = [Carrier::Udp, Carrier::Ip, Carrier::Ethernet, Carrier::Rocev2];

pub(crate) struct CodePoints<'a> {
    pub profiles: [&'a Profile; 2],
    /// The frame as it came. Decisions rest on this, so that no number is translated twice.
    pub old: &'a [u8],
    pub new: &'a mut [u8],
    pub notices: &'a mut Notices,
    pub latest: Latest,
}

impl CodePoints<'_> {
    pub fn translate(mut self, packet: &Packet, places: &Places) {
        let layers = packet.layers();
        for (index, layer) in layers.iter().enumerate() {
            self.announce(layer.kind, layer.detail, &layers[..index]);
            places.enter(layer, self.old, &mut self.latest);
            self.translate_own(index, layers);
        }
        // A header that is too short to be a layer was announced all the same.
        let missing = packet.stop.map(|stop| stop.layer);
        if let Some(kind) = missing.filter(|&it| it != LayerKind::Sinc && !it.is_int()) {
            self.announce(kind, 0, layers);
        }
    }

    /// Changes what announces a header, in the layers `before` it.
    fn announce(&mut self, kind: LayerKind, detail: u8, before: &[Layer]) {
        use LayerKind::*;
        match (kind, detail) {
            (Sinc, carrier) => self.announce_sinc(CARRIERS[usize::from(carrier)]),
            (SincLength, _) => self.replace(Role::EtherType, |it| it.sinc.ether_type),
            (SincCopy, _) => match before.last().map(|layer| layer.kind) {
                Some(Nsh) => self.replace(Role::Spi, |it| it.sinc.nsh_spi),
                Some(Mpls) => self.replace(Role::Label, |it| it.sinc.mpls_label),
                _ => {}
            },
            (CcmTag, 0) => self.replace(Role::EtherType, |it| it.ccm.ether_type),
            (CcmNotification, _) => self.replace_port(|it| it.ccm.notify_port),
            (ReportGroup | ReportV1 | ReportV05, BY_PORT) => {
                self.replace_port(|it| it.int.report_port);
            }
            (IntShimGre, BY_TUNNEL) => self.replace(Role::EtherType, |it| it.int.gre_protocol),
            (IntShimGpe | IntShimGpeV1, BY_TUNNEL) => {
                self.replace(Role::GpeProtocol, |it| it.int.gpe_protocol);
            }
            (IntShimGeneve, BY_TUNNEL) => self.replace(Role::OptionClass, |it| it.int.geneve_class),
            (IntShim | IntShimV1, signal) => self.announce_int(signal, before),
            _ => {}
        }
    }

    fn announce_sinc(&mut self, carrier: Carrier) {
        match carrier {
            Carrier::Udp => {
                let saved = self.latest.get(Role::SavedPort).map(|_| Role::SavedPort);
                self.replace(Role::DstPort, |it| it.sinc.udp_port);
                for role in [Role::SrcPort, saved.unwrap_or(Role::DstPort)] {
                    if let Some(port) = self.get(role) {
                        self.set(role, flow::trade(port as u16, self.profiles).into());
                    }
                }
            }
            Carrier::Ip => self.replace(Role::Protocol, |it| it.sinc.ip_protocol),
            Carrier::Rocev2 => {
                self.replace(Role::QueuePair, |it| it.sinc.queue_pair);
                self.replace(Role::Opcode, |it| it.sinc.roce_opcode);
            }
            Carrier::Ethernet => {}
        }
    }

    fn announce_int(&mut self, signal: u8, before: &[Layer]) {
        let [from, to] = self.profiles.map(|it| &it.int);
        let host = before.iter().rfind(|layer| layer.kind != LayerKind::IntProbe);
        let has_options = host.is_some_and(|host| host.kind == LayerKind::Tcp)
            && self.get(Role::TcpWords) > Some(PLAIN_TCP_WORDS);
        let is_misplaced = has_options && from.before_tcp_options != to.before_tcp_options;
        self.notices.add_if(is_misplaced, Notice::Key("int.before_tcp_options"));
        match (signal, self.get(Role::Dscp)) {
            (BY_PORT, _) => self.replace(Role::DstPort, |it| it.int.udp_port),
            (BY_DSCP, Some(dscp)) => {
                let own = dscp as u8 & !from.dscp_mask;
                let is_lost = to.dscp_mask == 0 || own & to.dscp_mask != 0;
                self.notices.add_if(is_lost, Notice::Key("int.dscp_mask"));
                self.set(Role::Dscp, (own & !to.dscp_mask | to.dscp & to.dscp_mask).into());
            }
            _ => {}
        }
    }

    /// Changes the numbers by which a header names itself.
    fn translate_own(&mut self, index: usize, layers: &[Layer]) {
        let [from, to] = self.profiles;
        match layers[index].kind {
            LayerKind::GeneveOption => self.translate_geneve_option(index, layers),
            LayerKind::CcmOption => match layers[..index].iter().rfind(|it| it.kind.is_ip()) {
                Some(ip) if ip.kind == LayerKind::Ipv4 => {
                    self.replace(Role::OptionType, |it| it.ccm.ipv4_option);
                }
                _ => self.replace(Role::OptionType, |it| it.ccm.ipv6_option),
            },
            LayerKind::CcmTag => {
                // A tag's `detail` is its carrier.
                let is_misplaced = from.ccm.carrier != to.ccm.carrier
                    && layers[index].detail != to.ccm.carrier as u8;
                self.notices.add_if(is_misplaced, Notice::Key("ccm.carrier"));
                self.notices.add_if(from.ccm.kind != to.ccm.kind, Notice::Key("ccm.kind"));
            }
            LayerKind::IntProbe => match to.int.probe_marker {
                Some(marker) => self.set(Role::ProbeMarker, marker),
                None => self.notices.add(Notice::Key("int.probe_marker")),
            },
            _ => {}
        }
    }

    fn translate_geneve_option(&mut self, index: usize, layers: &[Layer]) {
        let [from, to] = self.profiles.map(|it| (it.sinc.geneve_class, it.sinc.geneve_type));
        let found = self.get(Role::OptionClass).zip(self.get(Role::OptionType));
        let found = found.map(|(class, option)| (class as u16, option as u8));
        if found != Some(from) {
            let misread = Notice::Misread(None, Some(LayerKind::SincCopy));
            return self.notices.add_if(found == Some(to), misread);
        }
        self.set(Role::OptionClass, to.0.into());
        self.set(Role::OptionType, to.1.into());
        if (from.1 ^ to.1) & CRITICAL_TYPE == 0 {
            return;
        }
        // The flag follows unless another option holds it up. One that was wrong stays wrong.
        let (Some(at), Some(flags)) =
            (self.latest.get(Role::OptionType), self.get(Role::GeneveFlags))
        else {
            return;
        };
        let at = at.bytes().start - layers[index].start();
        let first = layers[..index].iter().rposition(|it| it.kind == LayerKind::Geneve);
        let mut others = (first.unwrap_or(0) + 1..layers.len())
            .take_while(|&other| layers[other].kind != LayerKind::Geneve)
            .filter(|&other| other != index && layers[other].kind == LayerKind::GeneveOption);
        if !others.any(|other| self.old[layers[other].start() + at] & CRITICAL_TYPE != 0) {
            self.set(Role::GeneveFlags, flags ^ HAS_CRITICAL);
        }
    }

    fn replace_port(&mut self, port: fn(&Profile) -> u16) {
        self.replace(Role::DstPort, port);
        self.replace(Role::SavedPort, port);
    }

    /// Another number, such as that of the setup's way back, stays.
    fn replace<T: Into<u64>>(&mut self, role: Role, number: fn(&Profile) -> T) {
        let [from, to] = self.profiles.map(|profile| number(profile).into());
        if self.get(role) == Some(from) {
            self.set(role, to);
        }
    }

    fn get(&self, role: Role) -> Option<u64> {
        self.latest.get(role).map(|bits| bits.get(self.old))
    }

    fn set(&mut self, role: Role, value: u64) {
        self.latest.get(role).into_iter().for_each(|bits| bits.set(self.new, value));
    }

    /// A later fragment has no header but the IP header to be known by.
    pub fn translate_fragment(mut self, packet: &Packet, places: &Places) {
        packet.layers().iter().for_each(|layer| places.enter(layer, self.old, &mut self.latest));
        let [from, to] = self.profiles.map(|it| Some(u64::from(it.sinc.ip_protocol)));
        let misread = Notice::Misread(None, Some(LayerKind::Sinc));
        self.notices.add_if(from != to && self.get(Role::Protocol) == to, misread);
        self.replace(Role::Protocol, |it| it.sinc.ip_protocol);
    }
}

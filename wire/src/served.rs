//! SINC where a node serves it: on a carrier, by itself or in one of SINC's own tunnels.

use crate::header::{ethernet, geneve, lisp, mpls, nsh, roce, vxlan};
use crate::header::{roce::bth, udp::udp};
use crate::sinc::{Header, Message};
use crate::{Bits, Carrier, Cause, Frame, Layer, LayerKind, Packet, Profile, TunnelKind, WayBack};

/// Ports whose payload can have SINC further in.
const WRAPPING_PORTS: [u16; 4] = [roce::PORT, vxlan::GPE_PORT, geneve::PORT, lisp::PORT];

impl TunnelKind {
    /// The tunnel that the layers before a host's packet make: `Some(None)` for none, and `None`
    /// for one that is not SINC's.
    pub fn of_layers(outer: &[Layer]) -> Option<Option<Self>> {
        use LayerKind::*;
        let (mut kinds, mut count) = ([Ethernet; 6], 0);
        for layer in outer {
            let kind = match layer.kind {
                LinuxCooked | LinuxCookedV2 | Loopback | Vlan | ServiceVlan => continue,
                Ipv6Extension | CcmOption | CcmTag | GeneveOption => continue,
                Ethernet if count == 0 => continue,
                Mpls if kinds[..count].ends_with(&[Mpls]) => continue,
                Ipv6 => Ipv4,
                kind => kind,
            };
            *kinds.get_mut(count)? = kind;
            count += 1;
        }
        Some(Some(match kinds[..count] {
            [] => return Some(None),
            [Ipv4, Udp, VxlanGpe, Nsh, SincCopy] => Self::Nsh,
            [Nsh, SincCopy] => Self::NshEthernet,
            [Mpls, SincCopy] => Self::Mpls,
            [Ipv4, Udp, Geneve, SincCopy] => Self::Geneve,
            [Ipv4, Udp, Geneve, SincCopy, Ethernet] => Self::GeneveEthernet,
            [Ipv4, Udp, Lisp] => Self::Lisp,
            _ => return None,
        }))
    }
}

impl Packet {
    /// Walks as a SINC node does. It finds SINC on every carrier, and in every [`TunnelKind`]. A
    /// frame with SINC anywhere else, such as in a mirror's tunnel, is as [`Self::walk_outer`]
    /// leaves it.
    #[inline]
    pub fn walk_served(frame: &Frame<'_>, profile: &Profile) -> Self {
        let mut packet = Self::default();
        packet.rewalk_served(frame, profile);
        packet
    }

    /// As [`Self::walk_served`], without the copy that returning a packet costs.
    #[inline]
    pub fn rewalk_served(&mut self, frame: &Frame<'_>, profile: &Profile) {
        self.rewalk_outer(frame, profile);
        if self.sinc.is_none() && self.may_hide_sinc(frame.bytes, profile) {
            self.look_deeper(frame, profile);
        }
    }

    #[inline(never)]
    fn look_deeper(&mut self, frame: &Frame<'_>, profile: &Profile) {
        let deep = Self::walk(frame, profile);
        if deep.placement().is_some() {
            *self = deep;
        }
    }

    #[inline]
    fn may_hide_sinc(&self, bytes: &[u8], profile: &Profile) -> bool {
        match (self.udp(), self.transport) {
            (Some(layer), _) => WRAPPING_PORTS.contains(&udp::DST_PORT.u16(layer.header(bytes))),
            (None, Some((protocol, _))) => protocol == profile.sinc.ip_protocol,
            (None, None) => {
                [profile.sinc.ether_type, ethernet::MPLS, ethernet::NSH].contains(&self.ether_type)
            }
        }
    }

    /// `None` if no node would serve the frame, and otherwise its tunnel, if it has one.
    fn placement(&self) -> Option<Option<TunnelKind>> {
        use LayerKind::*;
        let before = &self.layers[..self.sinc?.into()];
        if before.iter().any(|layer| layer.kind == CcmTag && layer.items != 0) {
            return None;
        }
        if let [link @ .., Layer { kind: SincLength, .. }] = before {
            return TunnelKind::of_layers(link).filter(Option::is_none);
        }
        let ip = before.iter().rposition(|layer| layer.kind.is_ip())?;
        let carries =
            |layer: &Layer| matches!(layer.kind, Ipv6Extension | CcmOption | CcmTag | Udp | Bth);
        before[ip + 1..].iter().all(carries).then(|| TunnelKind::of_layers(&before[..ip]))?
    }

    /// Whether SINC lies on the `udp` carrier, with nothing around that but the link.
    #[inline]
    pub fn is_plain_udp(&self) -> bool {
        // Under a label or NSH, the outermost datagram is already the inner one.
        matches!(self.ether_type, ethernet::IPV4 | ethernet::IPV6)
            && self.udp.is_some_and(|udp| self.sinc == Some(udp + 1))
    }

    /// The tunnel between proxies that the SINC header is in.
    #[inline]
    pub fn tunnel_kind(&self) -> Option<TunnelKind> {
        if self.is_plain_udp() { None } else { self.placement()? }
    }

    /// The tunnel's copy of the SINC header.
    #[inline]
    pub fn sinc_copy(&self) -> Option<&Layer> {
        let outer = if self.is_plain_udp() { &[] } else { &self.layers[..self.sinc?.into()] };
        outer.iter().rfind(|layer| layer.kind == LayerKind::SincCopy)
    }

    /// The header that a switch goes by: the copy, or without one the message's own.
    #[inline]
    pub fn leading_header(&self, bytes: &[u8]) -> Option<Header> {
        self.sinc_copy().or(self.sinc()).map(|layer| Message::of(layer, bytes).header())
    }

    /// Whether a length, a checksum or an ICRC is seen to be wrong, at any depth.
    #[inline]
    pub fn is_damaged(&self, bytes: &[u8]) -> bool {
        if self.is_plain_udp() {
            return self.integrity(bytes).is_damaged();
        }
        self.stop.is_some_and(|stop| matches!(stop.cause, Cause::Length { .. }))
            || self.wrong_checksums(bytes).next().is_some()
    }

    /// The layers whose checksum or ICRC is seen to be wrong, outermost first.
    pub fn wrong_checksums<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = &'a Layer> {
        let layers = self.layers.iter().enumerate();
        layers.filter(|&(index, _)| self.has_wrong_checksum(index, bytes)).map(|(_, layer)| layer)
    }

    /// Addresses a SINC packet to its sender, inside and out. Only the `udp` carrier swaps its
    /// ports, since the others are known by theirs. It mends no checksum.
    #[inline]
    pub fn send_back(&self, bytes: &mut [u8], way_back: &WayBack) {
        self.turn_around(bytes);
        if !self.is_plain_udp() {
            self.restore_code_points(bytes, way_back);
        }
    }

    fn restore_code_points(&self, bytes: &mut [u8], way_back: &WayBack) {
        let on_udp = self.carrier() == Some(Carrier::Udp);
        for (layer, next) in self.layers.iter().zip(self.layers.iter().skip(1)) {
            let header = &mut bytes[layer.start()..];
            let (bits, code): (Bits, _) = match (layer.kind, next.kind) {
                (LayerKind::Udp, LayerKind::Sinc) if on_udp => continue,
                (LayerKind::Udp, _) => {
                    header[..udp::DST_PORT.bytes().end].rotate_left(udp::SRC_PORT.bytes().len());
                    continue;
                }
                (LayerKind::Bth, _) => (bth::QUEUE_PAIR, way_back.queue_pair),
                (LayerKind::Mpls, LayerKind::SincCopy) => (mpls::label::LABEL, way_back.mpls_label),
                (LayerKind::Nsh, _) => (nsh::base::SPI, way_back.nsh_spi),
                _ => continue,
            };
            if let Some(code) = code {
                bits.set(header, code.into());
            }
        }
    }

    /// Does a NIC's part: completes each UDP or TCP checksum that is only the pseudo-header's sum.
    /// It says whether there was one.
    pub fn complete_checksums(&self, bytes: &mut [u8]) -> bool {
        let mut found = false;
        // From the inside out, because an outer checksum covers the finished inner one.
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let field = match layer.kind {
                LayerKind::Udp => udp::CHECKSUM,
                LayerKind::Tcp => crate::header::tcp::tcp::CHECKSUM,
                _ => continue,
            };
            if layer.is_quoted() || layer.whole(bytes).is_none() {
                continue;
            }
            let stored = field.get(layer.header(bytes));
            self.offload_layer(index, bytes);
            if field.get(layer.header(bytes)) == stored {
                self.mend_layer(index, bytes);
                found = true;
            } else {
                field.set(&mut bytes[layer.start()..], stored);
            }
        }
        found
    }
}

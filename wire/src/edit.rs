//! Changes to a frame that was captured whole. None of them mends a checksum.

use crate::header::ip::{ipv4, ipv6};
use crate::header::{ethernet::frame, udp::udp};
use crate::{Bits, LayerKind, Packet, sinc};

impl Packet {
    /// Swaps source and destination in MAC, IP and UDP.
    pub fn turn_around(&self, bytes: &mut [u8]) {
        for layer in self.layers() {
            let (first, second) = match layer.kind {
                LayerKind::Ethernet => (frame::DST, frame::SRC),
                LayerKind::Ipv4 => (ipv4::SRC, ipv4::DST),
                LayerKind::Ipv6 => (ipv6::SRC, ipv6::DST),
                LayerKind::Udp => (udp::SRC_PORT, udp::DST_PORT),
                _ => continue,
            };
            let (front, back) = bytes[layer.start()..].split_at_mut(second.bytes().start);
            front[first.bytes()].swap_with_slice(&mut back[..second.bytes().len()]);
        }
    }

    /// Makes the SINC message `len` bytes long, cutting it or adding zeros at its end. The IP and
    /// UDP lengths follow, and a trailer stays behind it. It does nothing to a frame with
    /// RoCEv2, a copy, a tag or INT.
    pub fn resize_message(&mut self, bytes: &mut Vec<u8>, len: usize) {
        let Some(sinc) = self.sinc().filter(|sinc| sinc.end() <= bytes.len()) else { return };
        let is_plain = |kind: LayerKind| {
            kind == LayerKind::Sinc || kind.protocol() != "infiniband" && !kind.is_ours()
        };
        if !self.layers().iter().all(|layer| is_plain(layer.kind)) {
            return;
        }
        let (old_end, new_end) = (sinc.end(), sinc.start() + len);
        let kept = old_end.min(new_end);
        bytes.splice(kept..old_end, std::iter::repeat_n(0, new_end - kept));
        for layer in self.layers.iter_mut().filter(|layer| layer.end() >= old_end) {
            layer.end = (layer.end() - old_end + new_end) as u32;
            if layer.kind == LayerKind::Sinc {
                layer.payload = layer.end.min(layer.start + sinc::HEADER_LEN as u32);
            }
        }
        for layer in self.layers() {
            let (length, from): (Bits, usize) = match layer.kind {
                LayerKind::Ipv4 => (ipv4::TOTAL_LEN, layer.start()),
                LayerKind::Ipv6 => (ipv6::PAYLOAD_LEN, layer.payload()),
                LayerKind::Udp => (udp::LENGTH, layer.start()),
                _ => continue,
            };
            length.set(&mut bytes[layer.start()..], (layer.end() - from) as u64);
        }
    }
}

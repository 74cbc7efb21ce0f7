//! How a sink takes INT out of each carrier.

use super::carried::is_shim;
use super::{Carried, Spot};
use crate::header::int::tail;
use crate::header::int_shim::{self as shim, Signal, transport, transport_v1};
use crate::header::{ethernet, gre::gre, udp::udp, vxlan};
use crate::{Bits, Layer, LayerKind, Packet, SpliceError, Within};
use std::ops::Range;

/// Smaller numbers are lengths.
const FIRST_ETHER_TYPE: u64 = 0x0600;

impl Carried {
    /// Whether a receiver can tell what follows the INT.
    pub fn names_its_payload(&self, packet: &Packet, bytes: &[u8]) -> bool {
        let shim = &packet.layers[self.layers.start];
        shim.kind != LayerKind::IntShimGre
            || shim::gre::NEXT.get(shim.header(bytes)) >= FIRST_ETHER_TYPE
    }

    /// Takes out all INT, destination headers too, and restores what the source changed. A GRE
    /// tunnel goes with it if the source added that.
    pub fn remove(&self, packet: &Packet, bytes: &mut Vec<u8>) -> Result<(), SpliceError> {
        let own = packet.own_layers();
        let mut shims = (0..own.len()).filter(|&index| is_shim(&own[index]));
        let first = shims.clone().next().unwrap_or(self.layers.start);
        let last = shims.clone().next_back().unwrap_or(first);
        let end = packet.int_at(last).ok_or(SpliceError::NotCaptured)?.end;
        let (host, of_last) = (own[first - 1].start(), own[last].header(bytes));
        let (announcer, next) = match own[first].kind {
            LayerKind::IntShimGeneve => {
                // From the last, so that the others stay where they were walked.
                let mut front = packet.front(end);
                let base = own.iter().position(|layer| layer.kind == LayerKind::Geneve);
                let within = Within::Header(base.ok_or(SpliceError::NotCaptured)?);
                return shims.by_ref().rev().try_for_each(|index| {
                    let layers = packet.int_at(index).ok_or(SpliceError::NotCaptured)?;
                    front.splice(bytes, within, extent(own, &layers), &[], |_| ())
                });
            }
            LayerKind::IntShimGre => (Spot(host, gre::PROTOCOL), shim::gre::NEXT.get(of_last)),
            LayerKind::IntShimGpe | LayerKind::IntShimGpeV1 => {
                (Spot(host, vxlan::gpe::NEXT), shim::gpe::NEXT.get(of_last))
            }
            _ => return self.remove_from_transport(packet, bytes),
        };
        let range = extent(own, &(first..end));
        let is_added = own[first].kind == LayerKind::IntShimGre
            && shim::gre::G.is_set(own[first].header(bytes));
        if is_added && leave_tunnel(packet, bytes, range.end, next) {
            return Ok(());
        }
        let within = Within::Payload(first - 1);
        packet.front(end).splice(bytes, within, range, &[], |bytes| announcer.set(bytes, next))
    }

    fn remove_from_transport(
        &self,
        packet: &Packet,
        bytes: &mut Vec<u8>,
    ) -> Result<(), SpliceError> {
        let (layers, shim) = (packet.layers(), &packet.layers[self.layers.start]);
        let has_marker = layers[self.layers.start - 1].kind == LayerKind::IntProbe;
        let host = self.layers.start - 1 - usize::from(has_marker);
        let ip = packet.ip_before(host).ok_or(SpliceError::NotCaptured)?;
        let mut range = extent(layers, &(host + 1..self.layers.end));
        let read = |layer: &Layer, bits: Bits| bits.get(layer.header(bytes));
        let last = &layers[self.layers.end - 1];
        let (dscp, port, protocol) = match shim.kind {
            LayerKind::IntShim => match read(shim, transport::NPT) {
                1 => (None, Some(read(shim, transport::PORT)), None),
                2 => (None, None, Some(read(shim, transport::PROTOCOL))),
                _ => (Some(read(shim, transport::DSCP)), None, None),
            },
            _ if last.kind == LayerKind::IntTail => {
                // Host INT adds a UDP header, which only the walk can tell from the packet's own.
                let is_added = (layers.get(self.layers.end))
                    .is_some_and(|next| Spot::of_checksum(next).is_some());
                let is_by_port = shim.detail == Signal::Port as u8;
                let port = is_by_port.then(|| read(last, tail::PORT));
                let protocol = is_added.then(|| read(last, tail::PROTOCOL));
                (Some(read(last, tail::DSCP)), port, protocol)
            }
            _ => (Some(read(shim, transport_v1::DSCP)), None, None),
        };
        let dscp = dscp.filter(|_| shim.detail == Signal::Dscp as u8);
        let protocol = protocol.filter(|_| layers[host].kind == LayerKind::Udp);
        let (within, announcement) = match protocol {
            Some(protocol) => {
                range.start = layers[host].start();
                (Within::Payload(ip), Spot::of_protocol(layers, host).zip(Some(protocol)))
            }
            // TCP has its ports where UDP has them.
            None => {
                (Within::Payload(host), Some(Spot(layers[host].start(), udp::DST_PORT)).zip(port))
            }
        };
        let restored = [announcement, Some(Spot::of_dscp(&layers[ip])).zip(dscp)];
        packet.front(self.layers.end).splice_int(bytes, within, range, &[], |bytes| {
            restored.into_iter().flatten().for_each(|(spot, value)| spot.set(bytes, value));
        })
    }
}

/// The bytes of some headers in a row.
fn extent(layers: &[Layer], indices: &Range<usize>) -> Range<usize> {
    layers[indices.start].start()..layers[indices.end - 1].payload()
}

/// Leaves what starts at `inner` behind the link header, if that can announce it.
fn leave_tunnel(packet: &Packet, bytes: &mut Vec<u8>, inner: usize, ether_type: u64) -> bool {
    let (Some(index), Some(ip)) = (packet.ip.map(usize::from), packet.ip()) else { return false };
    let has_ether_type = |layer: &Layer| {
        layer.kind.is_vlan() || matches!(layer.kind, LayerKind::Ethernet | LayerKind::CcmTag)
    };
    if index == 0 || !packet.layers[..index].iter().all(has_ether_type) {
        return false;
    }
    bytes.truncate(ip.end());
    if ether_type == u64::from(ethernet::BRIDGED) {
        bytes.drain(..inner);
    } else {
        let code = (ether_type as u16).to_be_bytes();
        bytes.splice(ip.start() - code.len()..inner, code);
    }
    true
}

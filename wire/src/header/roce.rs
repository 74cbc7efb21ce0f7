//! RoCEv2: the base transport header, the congestion notification packet and the ICRC.

use super::ip::{ipv4, ipv6};
use super::udp::udp;
use crate::field::row::layouts;
use crate::profile::is_either;
use crate::walk::{Step, Walk};
use crate::{Bits, Carrier, Cause, LayerKind, NoteKind, Packet};

pub(crate) const PORT: u16 = 4791;
pub(crate) const CNP: u8 = 0x81;

const OPCODES: &[(u64, &str)] = &[
    (0x00, "RC SEND First"),
    (0x01, "RC SEND Middle"),
    (0x02, "RC SEND Last"),
    (0x04, "RC SEND Only"),
    (0x06, "RC RDMA WRITE First"),
    (0x07, "RC RDMA WRITE Middle"),
    (0x08, "RC RDMA WRITE Last"),
    (0x0A, "RC RDMA WRITE Only"),
    (0x0C, "RC RDMA READ Request"),
    (0x0D, "RC RDMA READ Response First"),
    (0x0E, "RC RDMA READ Response Middle"),
    (0x0F, "RC RDMA READ Response Last"),
    (0x10, "RC RDMA READ Response Only"),
    (0x11, "RC Acknowledge"),
    (0x24, "UC SEND Only"),
    (0x64, "UD SEND Only"),
    (0x81, "CNP"),
];

layouts! {
    bth(12) {
        OPCODE = 0 + 8 => number("infiniband.bth.opcode", "Opcode").labels(OPCODES),
        SOLICITED = 8 + 1 => number("infiniband.bth.se", "Solicited event"),
        MIGRATED = 9 + 1 => number("infiniband.bth.m", "Migration request"),
        PAD = 10 + 2 => length("infiniband.bth.padcnt", "Pad count", "bytes"),
        VERSION = 12 + 4 => number("infiniband.bth.tver", "Header version"),
        PARTITION = 16 + 16 => number("infiniband.bth.p_key", "Partition key"),
        FECN = 32 + 1 => number("roce.fecn", "Forward congestion notification"),
        BECN = 33 + 1 => number("roce.becn", "Backward congestion notification"),
        QUEUE_PAIR = 40 + 24 => hex("infiniband.bth.destqp", "Destination queue pair", 6),
        WANTS_ACK = 64 + 1 => number("infiniband.bth.a", "Acknowledge request"),
        PSN = 72 + 24 => number("infiniband.bth.psn", "Packet sequence number"),
    }
    cnp(16) {; bytes("roce.cnp.reserved", "Reserved") }
    icrc(4) {
        STORED = 0 + 32 => checksum("infiniband.invariant.crc", "Invariant CRC", 8);
        number("roce.icrc.status", "ICRC status").labels(&[(0, "bad"), (1, "good")]).at(Place::IcrcStatus),
    }
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    pub(super) fn roce(&mut self) -> Step {
        let header = self.take(LayerKind::Bth, bth::LEN)?;
        let Some(len) = self.left().checked_sub(icrc::LEN) else {
            let (needed, present) = (icrc::LEN, self.left());
            return Err(self.stop(LayerKind::Icrc, Cause::Short { needed, present }));
        };
        let (opcode, ours) = (bth::OPCODE.u8(header), &self.profile.sinc);
        let to_sinc =
            is_either(bth::QUEUE_PAIR.get(header), ours.queue_pair, ours.way_back.queue_pair);
        let outcome = self.within(len, |walk| {
            if opcode == ours.roce_opcode && to_sinc {
                walk.end -= bth::PAD.size(header).min(len);
                walk.sinc(Carrier::Rocev2)
            } else if opcode == CNP {
                let reserved = walk.take(LayerKind::Cnp, len)?;
                if reserved != [0; cnp::LEN] {
                    walk.note(NoteKind::CnpLength, len, cnp::LEN);
                }
                Ok(())
            } else {
                Ok(())
            }
        });
        // A snap length that cuts the payload cuts no header.
        if self.rest().len() == icrc::LEN {
            self.take(LayerKind::Icrc, icrc::LEN)?;
        }
        outcome
    }
}

impl Packet {
    /// The ICRC of an ICRC layer as it is stored, and as it should be, both read big-endian.
    pub(crate) fn icrc_at(&self, index: usize, bytes: &[u8]) -> Option<(u32, u32)> {
        let ip_index = self.ip_before(index)?;
        let (ip, inside) = (&self.layers[ip_index], &self.layers[ip_index..index]);
        let mut datagrams = inside.iter().filter(|layer| layer.kind == LayerKind::Udp);
        let first = datagrams.next()?;
        let own = datagrams.next_back().unwrap_or(first);
        let transport = inside.iter().find(|layer| layer.kind == LayerKind::Bth)?;
        let trailer = &self.layers[index];
        // The sender computed it before any INT was put in, and the sink takes that out again.
        let inserted = (transport.start() - first.payload()) as u64;
        let (fixed, length, variant): (_, _, &[Bits]) = match ip.kind {
            LayerKind::Ipv4 => {
                (ipv4::LEN, ipv4::TOTAL_LEN, &[ipv4::DSCP, ipv4::ECN, ipv4::TTL, ipv4::CHECKSUM])
            }
            _ => (
                ipv6::LEN,
                ipv6::PAYLOAD_LEN,
                &[ipv6::DSCP, ipv6::ECN, ipv6::FLOW, ipv6::HOP_LIMIT],
            ),
        };
        let mut crc = crc32fast::Hasher::new();
        crc.update(&[0xFF; 8]);
        let mut add = |start: usize, len: usize, edit: &dyn Fn(&mut [u8]), end: usize| {
            let header = &mut [0; ipv6::LEN][..len];
            header.copy_from_slice(&bytes[start..start + len]);
            edit(header);
            crc.update(header);
            crc.update(&bytes[start + len..end]);
        };
        let edit_ip = |header: &mut [u8]| {
            variant.iter().for_each(|bits| bits.set(header, u64::MAX));
            length.set(header, length.get(header).wrapping_sub(inserted));
        };
        let edit_udp = |header: &mut [u8]| {
            udp::CHECKSUM.set(header, u64::MAX);
            if inserted > 0 {
                udp::DST_PORT.set(header, PORT.into());
                udp::LENGTH.set(header, (udp::LEN + trailer.payload() - transport.start()) as u64);
            }
        };
        add(ip.start(), fixed, &edit_ip, first.start());
        add(own.start(), udp::LEN, &edit_udp, own.payload());
        let edit_bth = |header: &mut [u8]| header[bth::FECN.bytes()].fill(0xFF);
        add(transport.start(), bth::LEN, &edit_bth, trailer.start());
        Some((icrc::STORED.get(trailer.header(bytes)) as u32, crc.finalize().swap_bytes()))
    }
}

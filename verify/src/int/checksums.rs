//! The checksums around INT, and what a node may do to them.

use super::header::{COMPLEMENT, Form, Header, half_word, is_transport, word};
use super::sheet::{Hex, Sheet, ours};
use crate::Rule;
use crate::fabric::Crossing;
use crate::finding::Mismatch;
use sinckit_wire::{Damage, Frame, Integrity, Layer, LayerKind, LinkType, Packet, Profile};

const IP_CHECKSUM: &str = "ip.checksum";

/// Of one IP packet and its TCP or UDP header.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sums {
    pub integrity: Integrity,
    /// The header's kind, and its checksum.
    pub stored: Option<(LayerKind, u16)>,
}

impl Sums {
    /// Of the outermost packet.
    pub fn of(crossing: &Crossing, profile: &Profile) -> Self {
        match crossing.packet.ip() {
            Some(ip) => Self::at(crossing, ip, profile),
            None => Self { integrity: Integrity::Unknown, stored: None },
        }
    }

    pub fn at(crossing: &Crossing, ip: &Layer, profile: &Profile) -> Self {
        let bytes = crossing.bytes();
        let integrity = if crossing.packet.ip() == Some(ip) {
            crossing.packet.integrity(bytes)
        } else {
            let (bytes, wire_len) = (ip.bytes(bytes), (ip.end() - ip.start()) as u32);
            let frame = Frame { bytes, wire_len, link: LinkType::RAW_IP, ..crossing.frame.frame() };
            Packet::walk_outer(&frame, profile).integrity(bytes)
        };
        let within = crossing.packet.layers().iter().skip_while(|&layer| layer != ip).skip(1);
        let transport = within.take_while(|it| !it.kind.is_ip()).find(|layer| is_transport(layer));
        let stored = transport.map(|layer| (layer.kind, stored(layer, bytes)));
        let mut sums = Self { integrity, stored };
        // A tunnel may go without a checksum over IPv6 too.
        if sums.is_absent() && sums.damage().is_some_and(is_of_transport) {
            sums.integrity = Integrity::Sound;
        }
        sums
    }

    pub fn is_absent(&self) -> bool {
        self.stored == Some((LayerKind::Udp, 0))
    }

    pub fn is_sound(&self) -> bool {
        self.integrity == Integrity::Sound
    }

    pub fn damage(&self) -> Option<Damage> {
        match self.integrity {
            Integrity::Damaged(damage) => Some(damage),
            _ => None,
        }
    }
}

pub(super) fn stored(transport: &Layer, frame: &[u8]) -> u16 {
    half_word(transport.header(frame), if transport.kind == LayerKind::Udp { 6 } else { 16 })
}

pub(super) fn is_of_transport(damage: Damage) -> bool {
    !damage.is_length() && damage.field() != IP_CHECKSUM
}

pub(super) fn mismatch(damage: Damage) -> Mismatch {
    Mismatch::new(damage.field(), damage.format(damage.expected), damage.format(damage.actual))
}

/// `came` are those of the packet as it entered the node.
pub(super) fn judge(sheet: &mut Sheet, header: &Header<'_>, sums: Sums, came: Option<Sums>) {
    if sheet.broken().has(Rule::IntLength) {
        return;
    }
    // A quote is cut short or made in the midst of a change, and version 0.5 need not update it.
    let needs_transport = header.form != Form::V05 && !header.shim.layer.is_quoted();
    match sums.damage() {
        None if sums.is_sound() => sheet.check(&[Rule::IntChecksum]),
        None => {}
        Some(damage) if damage.field() == IP_CHECKSUM => {
            let came_sound = came.and_then(|came| came.damage()).is_none_or(is_of_transport);
            if came_sound {
                sheet.differ(ours(Rule::IntChecksum), mismatch(damage));
            }
        }
        Some(damage) if damage.is_length() || !needs_transport => {}
        Some(damage) if came.is_none_or(|came| came.is_sound()) => {
            let flaw = sheet.differ(Rule::IntChecksum, mismatch(damage));
            if let Some(flaw) = flaw.filter(|_| came.is_some_and(|it| it.stored == sums.stored)) {
                flaw.because("it is stale: the packet had this checksum before its INT changed");
            }
        }
        Some(_) => {}
    }
}

/// For a node that has changed the INT under a TCP or UDP header which the packet came with.
/// `block` is what it pushed.
pub(super) fn judge_update(
    sheet: &mut Sheet,
    header: &Header<'_>,
    [came, left]: [Sums; 2],
    block: Option<&[u8]>,
) {
    let (Some((_, old)), Some((_, new))) = (came.stored, left.stored) else { return };
    if came.is_absent() {
        let flaw = sheet.expect(Rule::IntChecksumUpdate, "udp.checksum", [Hex(0), Hex(new)]);
        return flaw.into_iter().for_each(|flaw| flaw.because("the packet came without one"));
    }
    let has_complement = header.bitmap() & COMPLEMENT != 0 && header.form != Form::V05;
    if let Some(last) = block.and_then(|block| word(block.get(block.len().checked_sub(4)?..)?))
        && has_complement
    {
        let text = format_args!(
            "the checksum was rewritten, and the complement is {last:#010x} and not all ones"
        );
        sheet.require(Rule::IntChecksumUpdate, old == new || last == u32::MAX, text);
    }
    // In version 0.5 a wrong checksum says nothing of the packet.
    if came.damage().is_some_and(is_of_transport) && !left.is_absent() && header.form != Form::V05 {
        let text =
            "it came with a wrong checksum and left with a right one, which hides the damage";
        sheet.require(Rule::IntBadChecksum, !left.is_sound(), text);
    }
}

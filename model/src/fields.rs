//! Reads and writes the fields of the field table, for faults and variations.

use crate::design::Design;
use crate::switch::Output;
use sinckit_wire::{FieldTable, Frame, LayerKind, Packet, Slot};
use std::ops::Range;

/// The UDP checksum's place in its header.
pub(crate) const UDP_CHECKSUM: Range<usize> = 6..8;

type Edit<'a> = &'a dyn Fn(u128) -> u128;

impl Design {
    /// Finds a field in the frames that have it. A field of the SINC header is found in the copy if
    /// there is one, and a field of the link, IP or UDP only in the outermost packet.
    fn locator(&self, name: &str) -> impl Fn(&Packet, &[u8]) -> Option<Slot> + use<> {
        let table = FieldTable::compile(&self.profile);
        let field = table.get(name).expect("the model names only fields that exist").clone();
        let in_copy = name.strip_prefix("sinc.").map(|name| format!("sinc.copy.{name}"));
        let in_copy = in_copy.and_then(|name| table.get(&name).ok().cloned());
        let kind = field.layer;
        let is_outer =
            kind.is_ip() || kind.is_vlan() || matches!(kind, LayerKind::Ethernet | LayerKind::Udp);
        move |packet, bytes| {
            let copied = in_copy.as_ref().and_then(|copy| table.locate(copy, 0, packet, bytes));
            let slot = copied.or_else(|| table.locate(&field, 0, packet, bytes))?;
            let outermost = packet.udp().or(packet.ip()).filter(|_| is_outer);
            outermost.is_none_or(|layer| slot.bytes().end <= layer.payload()).then_some(slot)
        }
    }

    pub fn reader(&self, name: &str) -> impl Fn(&Frame<'_>) -> Option<u128> + use<> {
        let (locate, profile) = (self.locator(name), self.profile.clone());
        move |frame| {
            Some(locate(&Packet::walk_served(frame, &profile), frame.bytes)?.get(frame.bytes))
        }
    }

    /// Maps a field's value to a new one, in the outputs that have it. It mends no checksum.
    pub fn editor(&self, name: &str) -> impl Fn(&mut Output<'_>, Edit<'_>) + use<> {
        let locate = self.locator(name);
        move |output, edit| {
            if let Some(slot) = locate(&output.packet, &output.frame.bytes) {
                change(slot, &mut output.frame.bytes, edit);
            }
        }
    }

    /// As [`Self::editor`], but each checksum stays as right or as wrong as it was.
    pub fn mender(&self, name: &str) -> impl Fn(&mut Output<'_>, Edit<'_>) + use<> {
        let locate = self.locator(name);
        move |output, edit| {
            if let Some(slot) = locate(&output.packet, &output.frame.bytes) {
                output.packet.edit(&mut output.frame.bytes, |bytes| change(slot, bytes, edit));
            }
        }
    }
}

fn change(slot: Slot, bytes: &mut [u8], edit: Edit<'_>) {
    let value = edit(slot.get(bytes));
    slot.set(bytes, value);
}

//! What can be done to one output.

use sinckit_wire::{FieldTable, FrameBuf, Layer, LayerKind, Packet, Profile};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::mem;

pub struct Damage {
    /// `dropped`, `doubled`, `swapped`, or the field in which one bit is flipped.
    pub name: String,
    change: Change,
}

enum Change {
    Dropped,
    Doubled,
    /// It takes the next one's time, and that one its.
    Swapped,
    Bytes(Vec<u8>),
}

impl Damage {
    pub fn of_packet(has_next: bool) -> impl Iterator<Item = Self> {
        [("dropped", Change::Dropped), ("doubled", Change::Doubled)]
            .into_iter()
            .chain(has_next.then_some(("swapped", Change::Swapped)))
            .map(|(name, change)| Self { name: name.into(), change })
    }

    pub fn done_to(&self, outputs: &[FrameBuf], index: usize) -> Vec<FrameBuf> {
        let mut outputs = outputs.to_vec();
        match &self.change {
            Change::Dropped => drop(outputs.remove(index)),
            Change::Doubled => outputs.insert(index, outputs[index].clone()),
            Change::Swapped => {
                let [one, next] = outputs.get_disjoint_mut([index, index + 1]).unwrap();
                mem::swap(one, next);
                mem::swap(&mut one.time, &mut next.time);
            }
            Change::Bytes(bytes) => outputs[index].bytes.clone_from(bytes),
        }
        outputs.iter_mut().zip(1..).for_each(|(frame, number)| frame.origin.number = number);
        outputs
    }
}

pub struct Victim<'a> {
    bytes: &'a [u8],
    packet: Packet,
}

impl<'a> Victim<'a> {
    pub fn new(frame: &'a FrameBuf, profile: &Profile) -> Self {
        Self { bytes: &frame.bytes, packet: Packet::walk(&frame.frame(), profile) }
    }

    /// As `excuses.txt` calls it.
    pub fn kind(&self) -> &'static str {
        let layers = self.packet.layers();
        let has = |protocol| layers.iter().any(|layer| layer.kind.protocol() == protocol);
        let is = |kind| layers.iter().any(|layer| layer.kind == kind);
        match self.packet.leading_header(self.bytes) {
            _ if has("p4report") => "report",
            _ if self.packet.is_damaged(self.bytes) => "damaged",
            Some(header) if header.done && header.loopback => "answer",
            Some(header) if header.done => "result",
            Some(_) => "request",
            None if has("p4int") => "int",
            None if is(LayerKind::CcmNotification) => "notification",
            None if is(LayerKind::CcmTag) => "tagged",
            None if is(LayerKind::MacControl) => "pause",
            None => "other",
        }
    }

    /// Frames of one shape take one way through the verifier.
    pub fn shape(&self) -> impl Hash + Eq + use<> {
        let mut layers = Vec::from_iter(self.packet.layers().iter().map(|it| (it.kind, it.detail)));
        layers.dedup();
        let op = self.packet.message(self.bytes).map(|message| message.header().op >> 8);
        (self.kind(), layers, op)
    }

    /// The first and the last bit of each field of each layer, and of the bytes that no field has.
    pub fn fields(&self, table: &FieldTable) -> Vec<Damage> {
        let mut ends: BTreeMap<(usize, String), [usize; 2]> = BTreeMap::new();
        let mut note = |layer: usize, name: &str, first: usize, last: usize| {
            let key = (layer, format!("{}{name}", self.prefix(layer)));
            ends.entry(key).or_insert([first, last])[1] = last;
        };
        let (layers, mut is_named) = (self.packet.layers(), vec![false; 8 * self.bytes.len()]);
        for layer in 0..layers.len() {
            table.visit_layer(&self.packet, layer, self.bytes, |field, occurrence| {
                let Some(slot) = occurrence.slot.filter(|slot| slot.width() > 0) else { return };
                let (first, width) = (slot.bits().offset as usize, slot.width() as usize);
                is_named[first..first + width].fill(true);
                note(layer, field.name, first, first + width - 1);
            });
        }
        for bit in (0..is_named.len()).filter(|&bit| !is_named[bit]) {
            let is_around = |it: &Layer| (it.start()..it.end()).contains(&(bit / 8));
            let layer = layers.iter().rposition(is_around).unwrap_or(0);
            let part = if bit / 8 < layers[layer].payload() { "unnamed" } else { "payload" };
            note(layer, &format!("{}.{part}", layers[layer].kind.protocol()), bit, bit);
        }
        let mut damages = Vec::new();
        for ((_, name), [first, last]) in ends {
            for bit in [first].into_iter().chain((last != first).then_some(last)) {
                damages.push(Damage { name: name.clone(), change: Change::Bytes(self.flip(bit)) });
            }
        }
        damages
    }

    /// Tells a header in a tunnel or in a report from the outer one of its name.
    fn prefix(&self, layer: usize) -> &'static str {
        let layers = self.packet.layers();
        let twice = |is: fn(&&Layer) -> bool| layers[..=layer].iter().filter(is).count() > 1;
        let is_inner = twice(|it| it.kind.is_ip()) || twice(|it| it.kind == LayerKind::Ethernet);
        match &layers[layer] {
            it if it.is_quoted() => "quoted:",
            it if is_inner && !it.kind.is_ours() => "inner:",
            _ => "",
        }
    }

    /// The checksums that were right are right again, so that they give nothing away; but for the
    /// one that has the bit.
    fn flip(&self, bit: usize) -> Vec<u8> {
        let mut bytes = self.bytes.to_vec();
        bytes[bit / 8] ^= 0x80 >> (bit % 8);
        for layer in (0..self.packet.layers().len()).rev() {
            let mended = |bytes: &[u8]| {
                let mut bytes = bytes.to_vec();
                self.packet.mend_layer(layer, &mut bytes);
                bytes
            };
            let after = mended(&bytes);
            if mended(self.bytes) == self.bytes && after[bit / 8] == bytes[bit / 8] {
                bytes = after;
            }
        }
        bytes
    }
}

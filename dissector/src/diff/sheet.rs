//! One frame, laid out for a comparison: its fields, and which of its bits are dealt with.

use super::Tolerance;
use super::ignored::{self, Ignored};
use sinckit_wire::sinc::Message;
use sinckit_wire::{
    Cause, Checksum, Derived, Field, FieldKind, FieldTable, Frame, Layer, LayerKind, Packet, Place,
    Profile, Slot,
};
use std::ops::Range;

pub struct Context {
    pub profile: Profile,
    pub table: FieldTable,
    pub ignored: Ignored,
    pub tolerance: Tolerance,
}

impl Context {
    /// Whether anything is ignored or tolerated.
    pub fn has_excuses(&self) -> bool {
        self.ignored.has_patterns() || self.tolerance.is_given()
    }
}

/// One occurrence of a field.
#[derive(Clone, Copy)]
pub struct Cell {
    pub name: &'static str,
    /// Among all of that name in the frame.
    pub nth: usize,
    pub layer: usize,
    pub slot: Slot,
    pub role: Role,
    pub is_length: bool,
    pub is_ignored: bool,
}

impl Cell {
    pub fn is_in_header(&self) -> bool {
        matches!(self.role, Role::Value | Role::Bytes | Role::Checksum)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A value whose place depends on the operation.
    Operand,
    Bytes,
    /// Bytes whose place depends on the operation or the offset.
    Chunk,
    /// All of the SINC data, which the operands lie in.
    Data,
    Checksum,
}

impl Role {
    fn of(field: &Field) -> Self {
        match field.place {
            _ if field.derived == Some(Derived::Checksum) => Self::Checksum,
            Place::Data => Self::Data,
            Place::Chunk | Place::Gap => Self::Chunk,
            Place::Elements | Place::Operand(_) | Place::Parameter(..) => Self::Operand,
            _ if field.kind == FieldKind::Bytes => Self::Bytes,
            _ => Self::Value,
        }
    }
}

#[derive(Default)]
pub struct Sheet {
    pub packet: Packet,
    /// By layer.
    pub cells: Vec<Cell>,
    pub checksums: Vec<Checksum>,
    /// As long as the frame, with ones in the bits that are ignored or have been compared.
    pub taken: Vec<u8>,
    counts: Vec<(&'static str, usize)>,
}

impl Sheet {
    /// A SINC message that is the same in both frames needs no cells, of which it has the most.
    pub fn load_pair(sheets: &mut [Self; 2], frames: &[Frame<'_>; 2], context: &Context) {
        (0..2).for_each(|side| sheets[side].load_without_cells(&frames[side], context));
        let [a, b] = [0, 1].map(|side| {
            let layer = sheets[side].packet.sinc().filter(|layer| !layer.is_quoted())?;
            Some(Message::of(layer, frames[side].bytes))
        });
        let is_same = a.is_some() && a == b;
        for (sheet, frame) in sheets.iter_mut().zip(frames) {
            sheet.find_cells(frame.bytes, context, !is_same);
            if let Some(&layer) = sheet.packet.sinc().filter(|_| is_same) {
                sheet.take_bytes(layer.start()..layer.end());
            }
        }
    }

    fn load_without_cells(&mut self, frame: &Frame<'_>, context: &Context) {
        self.packet.rewalk(frame, &context.profile);
        self.taken.clear();
        self.taken.resize(frame.bytes.len(), 0);
        self.checksums.clear();
        self.checksums.extend(self.packet.checksums(frame.bytes));
        self.checksums.iter().for_each(|checksum| self.taken[checksum.bytes()].fill(u8::MAX));
        if let Some(fcs) = self.packet.undeclared_fcs(frame) {
            self.taken[fcs].fill(u8::MAX);
        }
    }

    fn find_cells(&mut self, bytes: &[u8], context: &Context, with_message: bool) {
        let Self { packet, cells, taken, counts, .. } = self;
        cells.clear();
        counts.clear();
        // Most cells are elements, one behind the other.
        let (mut count, mut is_all_ignored, mut ignored_ones) = (usize::MAX, false, &[][..]);
        let is_wanted =
            |&layer: &usize| with_message || packet.layers()[layer].kind != LayerKind::Sinc;
        for layer in (0..packet.layers().len()).filter(is_wanted) {
            context.table.visit_layer(packet, layer, bytes, |field, occurrence| {
                let (Some(slot), name) = (occurrence.slot, field.name) else { return };
                if counts.get(count).is_none_or(|(last, _)| *last != name) {
                    count =
                        counts.iter().position(|(seen, _)| *seen == name).unwrap_or(counts.len());
                    counts.extend((count == counts.len()).then_some((name, 0)));
                    if context.ignored.has_patterns() {
                        is_all_ignored = context.ignored.has(name);
                        ignored_ones = context.ignored.occurrences(name);
                    }
                }
                let nth = counts[count].1;
                counts[count].1 += 1;
                let is_ignored = is_all_ignored || ignored_ones.contains(&nth);
                if is_ignored {
                    take(taken, &slot);
                }
                let (role, is_length) = (Role::of(field), field.derived == Some(Derived::Length));
                cells.push(Cell { name, nth, layer, slot, role, is_length, is_ignored });
            });
        }
    }

    /// Loads a frame, and gives its bytes with zeros for what is ignored and for checksums.
    pub fn masked(&mut self, frame: &Frame<'_>, context: &Context) -> Vec<u8> {
        self.load_without_cells(frame, context);
        let mut len = frame.bytes.len();
        if context.ignored.has_patterns() {
            self.find_cells(frame.bytes, context, context.ignored.has_sinc());
            let last = self.packet.layers().last().filter(|last| last.kind != LayerKind::Sinc);
            if let Some(last) = last.filter(|_| context.ignored.has(ignored::PAYLOAD)) {
                self.take_bytes(last.payload()..last.end());
            }
            if context.ignored.has(ignored::TRAILER) {
                len = len.min(self.packet_end(frame));
            }
        }
        frame.bytes[..len].iter().zip(&self.taken).map(|(byte, taken)| byte & !taken).collect()
    }

    /// Where any trailer starts.
    pub fn packet_end(&self, frame: &Frame<'_>) -> usize {
        let has_length = |layer: &&Layer| layer.kind.is_ip() || layer.kind == LayerKind::SincLength;
        self.packet.layers().iter().find(has_length).map_or(wire_len(frame), Layer::end)
    }

    pub fn cells_of(&self, layer: usize) -> Range<usize> {
        let before = |end: usize| self.cells.partition_point(|cell| cell.layer < end);
        before(layer)..before(layer + 1)
    }

    pub fn is_layer_ignored(&self, layer: usize, context: &Context) -> bool {
        let cells = &self.cells[self.cells_of(layer)];
        context.ignored.has(self.packet.layers()[layer].kind.protocol())
            || !cells.is_empty() && cells.iter().all(|cell| cell.is_ignored)
    }

    pub fn is_repeated(&self, name: &str) -> bool {
        self.counts.iter().any(|&(seen, count)| seen == name && count > 1)
    }

    /// A value as `decode` prints it.
    pub fn show(&self, cell: &Cell, bytes: &[u8], context: &Context) -> String {
        let mut shown = String::new();
        context.table.visit_layer(&self.packet, cell.layer, bytes, |field, occurrence| {
            if field.name == cell.name && occurrence.slot == Some(cell.slot) {
                shown = sinckit_wire::text::excerpt(&field.format(occurrence.value));
            }
        });
        shown
    }

    pub fn is_cut_in_header(&self) -> bool {
        self.packet.stop.is_some_and(|stop| matches!(stop.cause, Cause::Cut { .. }))
    }

    /// How many bytes of a range have a bit left.
    pub fn count_rest(&self, range: Range<usize>) -> usize {
        self.taken[range].iter().filter(|&&taken| taken != u8::MAX).count()
    }

    pub fn take_bytes(&mut self, range: Range<usize>) {
        let end = range.end.min(self.taken.len());
        self.taken[range.start.min(end)..end].fill(u8::MAX);
    }

    /// Takes the captured bytes of a range that have a bit left, and gives each with its offset.
    pub fn take_rest(&mut self, range: Range<usize>, bytes: &[u8]) -> Vec<(usize, u8)> {
        let left =
            (range.start..range.end.min(bytes.len())).filter(|&at| self.taken[at] != u8::MAX);
        let rest = left.map(|at| (at, bytes[at] & !self.taken[at])).collect();
        self.take_bytes(range);
        rest
    }
}

pub fn take(taken: &mut [u8], slot: &Slot) {
    match slot.width() {
        1..=128 => slot.set(taken, u128::MAX),
        _ => taken[slot.bytes()].fill(u8::MAX),
    }
}

pub fn wire_len(frame: &Frame<'_>) -> usize {
    frame.bytes.len().max(frame.wire_len as usize)
}

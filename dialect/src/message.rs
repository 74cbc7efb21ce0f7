//! Translates the SINC header, a tunnel's copy of it, and the data.

use crate::codes::Codes;
use crate::notice::{Notice, Notices};
use crate::offsets::Offsets;
use crate::reshape::Changes;
use sinckit_ops::{Mode, Operation, Operator};
use sinckit_wire::sinc::{self, HEADER_LEN, Header, Message, Operand};
use sinckit_wire::{Layer, LayerKind, Limits, Operands, Packet, Profile};
use std::ops::Range;

pub(crate) struct Messages<'a> {
    pub profiles: [&'a Profile; 2],
    pub codes: &'a Codes,
    pub offsets: &'a Offsets,
    pub packet: &'a Packet,
    pub old: &'a [u8],
    pub changes: Changes<'a>,
    pub notices: &'a mut Notices,
}

/// The new profile would read operands that the request does not have.
struct Garbled;

impl Messages<'_> {
    pub fn translate(mut self) {
        let mut copy: Option<&Layer> = None;
        for (index, layer) in self.packet.layers().iter().enumerate() {
            match layer.kind {
                LayerKind::Sinc => self.translate_message(index, copy.take()),
                LayerKind::SincCopy => {
                    copy.replace(layer).into_iter().for_each(|it| self.translate_lone(it));
                }
                _ => {}
            }
        }
        copy.into_iter().for_each(|copy| self.translate_lone(copy));
    }

    /// A copy with no message behind it.
    fn translate_lone(&mut self, copy: &Layer) {
        self.translate_header(copy, copy.end() - copy.start(), 0);
    }

    /// As for a switch, the copy says what the data is.
    fn translate_message(&mut self, index: usize, copy: Option<&Layer>) {
        let (layer, from) = (&self.packet.layers()[index], &self.profiles[0].sinc);
        let (message, leading) = (Message::of(layer, self.old), copy.unwrap_or(layer));
        let header = Message::of(leading, self.old).header();
        let data_start = from.offset.data_start(header.offset);
        let (mut padding, mut is_garbled) = (0, false);
        if leading.header(self.old).len() == HEADER_LEN
            && (HEADER_LEN..=message.wire_len).contains(&data_start)
        {
            let data = layer.start() + data_start;
            if !self.changes.is_fragment() && !layer.is_quoted() {
                padding = self.offsets.padding(data_start);
            }
            if padding > 0 {
                self.notices.add(Notice::Gap);
                self.changes.replace(index, data..data, vec![0; padding], self.notices);
            }
            is_garbled = self.translate_data(index, header.op, data).is_err();
            if let Ok(sinc::Layout { operation: Some(operation), .. }) =
                message.layout(&header, from)
                && !layer.is_quoted()
                && !self.changes.is_fragment()
            {
                self.check_arithmetic(operation);
                self.check_limits(operation, &header, layer.end() - data);
            }
        }
        for layer in copy.into_iter().chain([layer]) {
            self.translate_header(layer, message.wire_len, padding);
            // A switch is to forward it, and not to act on bytes that are no operands.
            if let Some(spare) = self.codes.spare.filter(|_| is_garbled)
                && layer.header(self.old).len() == HEADER_LEN
            {
                sinc::OP.set(&mut self.changes.bytes[layer.start()..], spare.into());
            }
        }
    }

    /// `len` is that of the message.
    fn translate_header(&mut self, layer: &Layer, len: usize, padding: usize) {
        let (old, new) = (layer.header(self.old), &mut self.changes.bytes[layer.start()..]);
        if sinc::OP.bytes().end <= old.len() {
            let code = self.notices.take(self.codes.get(sinc::OP.get(old) as u16));
            sinc::OP.set(new, code.into());
        }
        if sinc::OFFSET.bytes().end <= old.len() {
            let field = self.offsets.get(sinc::OFFSET.get(old) as u16, len, padding);
            sinc::OFFSET.set(new, self.notices.take(field).into());
        }
    }

    fn translate_data(&mut self, index: usize, code: u16, start: usize) -> Result<(), Garbled> {
        let (layer, [from, to]) = (&self.packet.layers()[index], self.profiles.map(|it| &it.sinc));
        let (len, captured) = (layer.end() - start, layer.start() + layer.bytes(self.old).len());
        let swaps = from.byte_order != to.byte_order;
        let Some(operation) = from.operations.get(code) else {
            self.notices.add_if(swaps && len > 0, Notice::UnknownData);
            return Ok(());
        };
        let operands = [from, to].map(|profile| profile.operands_of(operation));
        let [ranges, new_ranges] = operands.map(|it| Operand::ALL.map(|operand| it.range(operand)));
        let moves = ranges != new_ranges || operands[0].data_len() != operands[1].data_len();
        // To the new profile the data of an operation that it lacks is only bytes.
        if !(swaps || moves) || operation.element().is_none() || self.codes.lacks(code) {
            return Ok(());
        }
        if self.changes.is_fragment() {
            self.notices.add(Notice::Fragment);
            return Ok(());
        }
        if moves {
            return self.move_operands(index, start..layer.end(), captured, operands);
        }
        let data = self.changes.bytes.get_mut(start..captured).unwrap_or_default();
        let (size, kept) = (operation.element_size(), data.len());
        let splits_value = if operation.operator().is_atomic() {
            let mut ranges = ranges.into_iter().flatten();
            ranges.clone().filter(|it| it.end <= kept).for_each(|range| data[range].reverse());
            ranges.any(|range| range.start < kept && kept < range.end)
        } else {
            data.chunks_exact_mut(size).for_each(<[u8]>::reverse);
            kept % size != 0
        };
        self.notices.add_if(splits_value && kept < len, Notice::CutValue);
        Ok(())
    }

    /// Data of the wrong length has no operands, and stays as it is.
    fn move_operands(
        &mut self,
        index: usize,
        data: Range<usize>,
        captured: usize,
        [from, to]: [Operands; 2],
    ) -> Result<(), Garbled> {
        let notice = if from.data_len() != Some(data.len()) {
            if to.data_len() != Some(data.len()) {
                return Ok(());
            }
            Notice::Mended
        } else if captured < data.end {
            Notice::CutOperands
        } else if let Ok(moved) = from.convert(&self.old[data.clone()], &to) {
            self.changes.replace(index, data, moved, self.notices);
            return Ok(());
        } else {
            Notice::Key("sinc.operands")
        };
        self.notices.add(notice);
        Err(Garbled)
    }

    fn check_arithmetic(&mut self, operation: Operation) {
        let [from, to] = self.profiles.map(|profile| &profile.sinc);
        let Some(element) = operation.element().filter(|_| operation.operator() == Operator::Sum)
        else {
            return;
        };
        let is_float = element.float().is_some();
        for (key, differs) in [
            ("sinc.overflow", !is_float && from.overflow != to.overflow),
            ("sinc.rounding", is_float && from.rounding != to.rounding),
            ("sinc.subnormals", is_float && from.subnormals != to.subnormals),
        ] {
            self.notices
                .add_if(differs && to.operations.code(operation).is_some(), Notice::Sum(key));
        }
    }

    fn check_limits(&mut self, operation: Operation, header: &Header, data_len: usize) {
        let [from, to] = self.profiles.map(|profile| &profile.limits);
        if from == to {
            return;
        }
        let elements = operation.elements_in(data_len);
        let is_batch = operation.operator().mode() == Mode::Batch;
        let exceeded = |limits: &Limits| {
            let broken = [
                (
                    "limits.carriers",
                    self.packet.carrier().is_some_and(|it| !limits.allows_carrier(it)),
                ),
                (
                    "limits.tunnels",
                    self.packet.tunnel_kind().is_some_and(|it| !limits.allows_tunnel(it)),
                ),
                ("limits.sources", is_batch && !limits.allows_batch(header.sources.into(), 0)),
                ("limits.elements", is_batch && !limits.allows_batch(0, elements)),
            ];
            broken.into_iter().find_map(|(key, is_broken)| is_broken.then_some(key))
        };
        match (exceeded(from), exceeded(to)) {
            (None, Some(key)) => self.notices.add(Notice::Limit(key)),
            (Some(key), None) => self.notices.add(Notice::Unlimited(key)),
            _ => {}
        }
    }
}

//! What the summary says of a SINC message.

use crate::decode::catalog::Kind;
use crate::decode::put::{Put, Word};
use crate::decode::value::Value;
use crate::decode::view::View;
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::{HEADER_LEN, Header, Message, Operand};
use sinckit_wire::{Layer, LayerKind, SincProfile};

const ELEMENTS_SHOWN: usize = 4;

pub struct Messages {
    profile: SincProfile,
    /// In the order of their codes.
    operations: Vec<(u16, Operation, Word)>,
}

impl Messages {
    pub fn new(profile: &SincProfile) -> Self {
        let named =
            profile.operations.iter().map(|(code, op)| (code, op, Word::new(&op.to_string())));
        let mut operations: Vec<_> = named.collect();
        operations.sort_by_key(|(code, ..)| *code);
        Self { profile: profile.clone(), operations }
    }

    #[inline]
    pub fn put(&self, view: &View<'_>, index: usize, out: &mut Vec<u8>) {
        let (outer, layer) = (&view.packet.layers()[..index], &view.packet.layers()[index]);
        let bytes = layer.bytes(view.bytes);
        if bytes.len() < HEADER_LEN {
            return out.text("part of a header");
        }
        let inner = header(bytes);
        // A switch updates a tunnel's copy, and leaves the inner header as the host sent it.
        let is_copy = |outer: &&Layer| {
            outer.kind == LayerKind::SincCopy && outer.is_quoted() == layer.is_quoted()
        };
        let copy = view.kinds.has(LayerKind::SincCopy).then(|| outer.iter().rfind(is_copy));
        let shown = copy.flatten().map_or(inner, |copy| header(copy.header(view.bytes)));

        let known = self.operations.binary_search_by_key(&inner.op, |(code, ..)| *code);
        let known = known.ok().map(|at| &self.operations[at]);
        match known {
            Some((_, _, name)) => out.word(name),
            None => {
                out.text("operation ");
                out.number(inner.op.into());
            }
        }
        match shown.done {
            true => out.text(" result group="),
            false => out.text(" request group="),
        }
        out.number(shown.group.into());
        out.text(" seq=");
        out.number(shown.seq.into());
        out.text(" source=");
        out.number(shown.source.into());
        if known.is_none_or(|(_, operation, _)| operation.operator().mode() == Mode::Batch) {
            out.text(" sources=");
            out.number(shown.sources.into());
        }
        if shown.loopback {
            out.text(" loopback");
        }
        let start = self.profile.offset.data_start(inner.offset);
        let length = (layer.end() - layer.start()).checked_sub(start);
        if let Some(length @ 1..) = length.filter(|_| start >= HEADER_LEN) {
            let data = bytes.get(start..).unwrap_or_default();
            match known.map(|&(_, operation, _)| operation) {
                Some(op) if op.operator().is_atomic() => self.operands(op, shown.done, data, out),
                operation => self.data(operation, data, length, out),
            }
        }
    }

    fn operands(&self, operation: Operation, is_done: bool, data: &[u8], out: &mut Vec<u8>) {
        let operands = self.profile.operands_of(operation);
        for operand in Operand::ALL {
            if let Some(value) = operands.read(operand, data)
                && (is_done || operand != Operand::Result)
            {
                out.text(" ");
                out.text(&operand.field_name()["sinc.".len()..]);
                out.text("=");
                out.number(value);
            }
        }
    }

    /// `length` is what `data` had on the wire.
    #[inline]
    fn data(&self, operation: Option<Operation>, data: &[u8], length: usize, out: &mut Vec<u8>) {
        let Some(element) = operation.and_then(Operation::element) else {
            out.text(" bytes=");
            return out.number(length as u64);
        };
        let (count, mut shown) = (length / element.size(), 0);
        out.text(" values=");
        for bytes in data.chunks_exact(element.size()).take(ELEMENTS_SHOWN) {
            Value::element(element, self.profile.byte_order.read(bytes)).put(Kind::Element, out);
            out.text(",");
            shown += 1;
        }
        if shown > 0 && shown == count {
            out.pop();
        } else {
            out.text("… (");
            out.number(count as u64);
            out.text(")");
        }
    }
}

#[inline]
fn header(bytes: &[u8]) -> Header {
    Message::new(bytes, bytes.len()).header()
}

//! One walked frame, and the values that it has for each name.

use super::Record;
use super::catalog::{Catalog, Fact, Kinds, Source};
use super::filter::Values;
use super::put::Put;
use super::summary::Summary;
use super::value::Value;
use sinckit_wire::{Cause, Field, Note, Packet, Stop};
use std::cell::Cell;
use std::ptr;

#[derive(Clone, Copy)]
pub struct Times {
    pub relative: i128,
    pub delta: i128,
}

pub struct View<'a> {
    pub record: &'a Record<'a>,
    /// Without a frame check sequence.
    pub bytes: &'a [u8],
    pub packet: &'a Packet,
    pub kinds: Kinds,
    pub times: Option<Times>,
    pub file: &'a str,
    pub catalog: &'a Catalog,
    pub summary: &'a Summary,
    /// Memory for a field that is text.
    pub scratch: &'a Cell<Vec<u8>>,
}

impl View<'_> {
    #[inline]
    pub fn notes(&self, visit: impl FnMut(Note)) {
        self.catalog.table.notes(self.packet, self.bytes, visit);
    }

    #[inline]
    pub fn is_cut(&self) -> bool {
        self.record.frame.is_cut()
    }

    /// What was wrong on the wire, and not only with the capture.
    #[inline]
    pub fn breakage(&self) -> Option<Stop> {
        self.packet.stop.filter(|stop| {
            !matches!(stop.cause, Cause::Cut { .. } | Cause::UnknownLink(_) | Cause::TooDeep)
        })
    }

    /// Says why the frame was not read to its end: each reason between `before` and `after`.
    pub fn put_trouble(&self, before: &str, after: &str, out: &mut Vec<u8>) {
        let is_cut_header = |stop: &Stop| matches!(stop.cause, Cause::Cut { .. }) && self.is_cut();
        if let Some(stop) = self.packet.stop.filter(|stop| !is_cut_header(stop)) {
            let verdict = if self.breakage().is_some() { "malformed" } else { "not read" };
            out.display(format_args!("{before}{verdict}: {stop}{after}"));
        }
        if self.is_cut() {
            out.text(before);
            out.text("cut by the capture at ");
            out.number(self.record.bytes.len() as u64);
            out.text(" of ");
            out.number(self.record.wire_len.into());
            out.text(" bytes");
            if let Some(stop) = self.packet.stop.filter(is_cut_header) {
                out.display(format_args!(": {stop}"));
            }
            out.text(after);
        }
    }

    #[inline]
    fn fact(&self, fact: Fact, mut visit: impl FnMut(Value<'_>)) {
        let record = self.record;
        let integer = match fact {
            Fact::Number => Some(record.frame.origin.number.into()),
            Fact::Epoch => record.time,
            Fact::Relative => self.times.map(|times| times.relative),
            Fact::Delta => self.times.map(|times| times.delta),
            Fact::Length => Some(record.wire_len.into()),
            Fact::Captured => Some(record.bytes.len() as i128),
            Fact::Interface => record.interface.map(i128::from),
            Fact::Cut => self.is_cut().then_some(1),
            Fact::Malformed => self.breakage().map(|_| 1),
            _ => return self.text_fact(fact, &mut visit),
        };
        integer.map(Value::Integer).into_iter().for_each(visit);
    }

    fn text_fact(&self, fact: Fact, visit: &mut dyn FnMut(Value<'_>)) {
        let mut text = self.scratch.take();
        text.clear();
        match fact {
            Fact::Notes => self.notes(|note| visit(Value::Bytes(note.kind.id().as_bytes()))),
            Fact::File => text.text(self.file),
            Fact::Source => self.summary.put_address(self, 0, &mut text),
            Fact::Destination => self.summary.put_address(self, 1, &mut text),
            Fact::Protocol => text.text(self.summary.protocol(self)),
            Fact::Layers => self.put_protocols(&mut text),
            _ => self.summary.put_info(self, &mut text, |_| ()),
        }
        if !text.is_empty() {
            visit(Value::Bytes(&text));
        }
        self.scratch.set(text);
    }

    fn put_protocols(&self, out: &mut Vec<u8>) {
        for layers in self.packet.layers().chunk_by(|a, b| a.kind.protocol() == b.kind.protocol()) {
            out.text(layers[0].kind.protocol());
            out.text(":");
        }
        out.pop();
    }

    /// Two fields of one kind of layer, layer by layer.
    fn either(&self, pair: [&Field; 2], visit: &mut dyn FnMut(Value<'_>)) {
        let layers = self.packet.layers().iter().enumerate();
        for (index, _) in layers.filter(|(_, layer)| layer.kind == pair[0].layer) {
            self.catalog.table.visit_layer(self.packet, index, self.bytes, |field, found| {
                if pair.iter().any(|&wanted| ptr::eq(wanted, field)) {
                    visit(found.value.into());
                }
            });
        }
    }

    fn each_rare(&self, field: usize, visit: &mut dyn FnMut(Value<'_>)) {
        let entry = &self.catalog[field];
        match entry.source {
            Source::Either(pair) => {
                self.either(pair.map(|index| &self.catalog.table.fields()[index]), visit);
            }
            Source::Protocol(kinds) if kinds.meets(self.kinds) => {
                visit(Value::Bytes(entry.name.as_bytes()));
            }
            Source::Note(kind) => self.notes(|note| {
                if note.kind == kind {
                    visit(Value::Integer(1));
                }
            }),
            _ => {}
        }
    }
}

impl Values for View<'_> {
    #[inline]
    fn each(&self, field: usize, mut visit: impl FnMut(Value<'_>)) {
        let (table, entry) = (&self.catalog.table, &self.catalog[field]);
        match entry.source {
            Source::Field(_) if !entry.readings.is_empty() => {
                for (index, layer) in self.packet.layers().iter().enumerate() {
                    if let Some(reading) = &entry.readings[layer.kind as usize]
                        && let Some(value) = reading.get(self, index)
                    {
                        visit(value);
                    }
                }
            }
            Source::Field(index) => {
                let field = &table.fields()[index];
                table.values(field, self.packet, self.bytes, |value| visit(value.into()));
            }
            Source::Fact(fact) => self.fact(fact, visit),
            _ => self.each_rare(field, &mut visit),
        }
    }
}

//! A frame as one line of JSON.

use super::catalog::Kind;
use super::filter::Values;
use super::put::Put;
use super::tree::severity;
use super::value::Value;
use super::view::View;
use sinckit_wire::{Field, FieldKind, FieldTable, LayerKind};
use std::ptr;

/// An object of the chosen fields.
pub fn put_columns(view: &View<'_>, columns: &[usize], out: &mut Vec<u8>) {
    out.text("{");
    put_members(view, columns, out);
    close("}\n", out);
}

/// The same, with every layer and note as well.
pub fn put_frame(view: &View<'_>, columns: &[usize], lists: &Lists, out: &mut Vec<u8>) {
    out.text("{");
    put_members(view, columns, out);
    out.text(r#""layers":["#);
    for (index, layer) in view.packet.layers().iter().enumerate() {
        out.text(r#"{"protocol":""#);
        out.text(layer.kind.protocol());
        out.text(r#"","title":""#);
        out.text(layer.kind.title());
        out.text(r#"","offset":"#);
        out.number(layer.start() as u64);
        out.text(r#","length":"#);
        out.number((layer.payload() - layer.start()) as u64);
        out.text(r#","fields":{"#);
        put_fields(view, index, &lists.0[layer.kind as usize], out);
        close("}},", out);
    }
    close(r#"],"notes":["#, out);
    view.notes(|note| {
        let (name, severity, layer) =
            (note.kind.id(), severity(note.kind.severity()), note.layer());
        out.display(format_args!(
            r#"{{"name":"{name}","severity":"{severity}","layer":{layer},"message":"#
        ));
        put_string(out, |out| out.display(note));
        out.text("},");
    });
    close("]}\n", out);
}

/// For each kind of layer, the fields that it can have more than once.
pub struct Lists(Vec<Vec<usize>>);

impl Lists {
    pub fn new(table: &FieldTable) -> Self {
        let of_kind = |&kind: &LayerKind| {
            let layouts = match kind {
                LayerKind::IntHopCustom => table.hop_layouts().iter().map(Vec::as_slice).collect(),
                _ => vec![table.layout(kind)],
            };
            let repeats = |field: &usize| {
                let is_element = table.fields()[*field].kind == FieldKind::Element;
                layouts.iter().any(|layout| {
                    let count = layout.iter().filter(|entry| entry.field == *field).count();
                    count > usize::from(!is_element)
                })
            };
            (0..table.fields().len()).filter(repeats).collect()
        };
        Self(LayerKind::ALL.iter().map(of_kind).collect())
    }
}

fn put_fields(view: &View<'_>, layer: usize, lists: &[usize], out: &mut Vec<u8>) {
    let table = &view.catalog.table;
    let lists = || lists.iter().map(|&index| &table.fields()[index]);
    table.visit_layer(view.packet, layer, view.bytes, |field: &Field, found| {
        if !lists().any(|list| ptr::eq(list, field)) {
            put_key(field.name, out);
            put_value(found.value.into(), Kind::of(field), out);
        }
    });
    for list in lists() {
        let start = out.len();
        put_key(list.name, out);
        out.text("[");
        let empty = out.len();
        table.visit_layer(view.packet, layer, view.bytes, |field, found| {
            if ptr::eq(list, field) {
                put_value(found.value.into(), Kind::of(field), out);
            }
        });
        if out.len() == empty { out.truncate(start) } else { close("],", out) }
    }
}

fn put_members(view: &View<'_>, columns: &[usize], out: &mut Vec<u8>) {
    for &column in columns {
        let entry = &view.catalog[column];
        put_key(entry.name, out);
        let start = out.len();
        if entry.kind == Kind::Presence {
            let mut is_there = false;
            view.each(column, |_| is_there = true);
            out.text(if is_there { "true," } else { "false," });
        } else if entry.is_single() {
            view.each(column, |value| put_value(value, entry.kind, out));
            out.text(if out.len() == start { "null," } else { "" });
        } else {
            out.text("[");
            view.each(column, |value| put_value(value, entry.kind, out));
            close("],", out);
        }
    }
}

fn put_key(name: &str, out: &mut Vec<u8>) {
    out.text("\"");
    out.text(name);
    out.text("\":");
}

/// A comma follows it. A time is a string, whose nanoseconds no reader will round away.
fn put_value(value: Value<'_>, kind: Kind, out: &mut Vec<u8>) {
    match kind.is_numeric() && value.real().is_some_and(f64::is_finite) {
        true => value.put(Kind::Number, out),
        false => put_string(out, |out| value.put(kind, out)),
    }
    out.text(",");
}

/// What `put` adds has no control characters.
fn put_string(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    out.text("\"");
    let start = out.len();
    put(out);
    for at in (start..out.len()).rev() {
        if let b'"' | b'\\' = out[at] {
            out.insert(at, b'\\');
        }
    }
    out.text("\"");
}

/// Puts `bracket` in place of the comma behind the last member, if there is one.
fn close(bracket: &str, out: &mut Vec<u8>) {
    out.pop_if(|last| *last == b',');
    out.text(bracket);
}

//! A frame as a tree of fields, and as bytes.

use super::catalog::Kind;
use super::put::Put;
use super::value::Value;
use super::view::View;
use sinckit_wire::{Field, FieldKind, Layer, LayerKind, Note, Occurrence, Severity};

const NAME_WIDTH: usize = 32;
const BYTES_SHOWN: usize = 32;
const BYTES_IN_A_ROW: usize = 16;

/// `notes` is only memory.
pub fn put_tree(view: &View<'_>, notes: &mut Vec<Note>, out: &mut Vec<u8>) {
    put_frame(view, out);
    notes.clear();
    view.notes(|note| notes.push(note));
    let layers = view.packet.layers();
    for (index, layer) in layers.iter().enumerate() {
        put_title(layers, index, out);
        let mut elements = 0;
        view.catalog.table.visit_layer(view.packet, index, view.bytes, |field, found| {
            out.text("    ");
            let start = out.len();
            out.text(field.name);
            if field.kind == FieldKind::Element {
                out.text("[");
                out.number(elements);
                out.text("]");
                elements += 1;
            }
            out.text(" ");
            out.pad(start, NAME_WIDTH);
            put_field(field, found, layer, out);
        });
        for note in notes.iter().filter(|note| note.layer() == index) {
            let (severity, name) = (severity(note.kind.severity()), note.kind.id());
            out.display(format_args!("    [{severity} {name}: {note}]\n"));
        }
    }
    put_rest(view, out);
    view.put_trouble("[", "]\n", out);
}

pub fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

fn put_frame(view: &View<'_>, out: &mut Vec<u8>) {
    let record = view.record;
    out.text("Frame ");
    out.number(record.frame.origin.number);
    out.text(": ");
    out.number(record.wire_len.into());
    out.text(if record.is_packet { " bytes" } else { " bytes that are no packet" });
    if let Some(interface) = record.interface {
        out.text(" on interface ");
        out.number(interface.into());
    }
    if let Some(time) = record.time {
        out.text(" at ");
        out.seconds(time, 0);
    }
    out.text("\n");
}

fn put_title(layers: &[Layer], index: usize, out: &mut Vec<u8>) {
    let (layer, start) = (&layers[index], out.len());
    out.text(layer.kind.title());
    out[start].make_ascii_uppercase();
    if layer.kind.is_hop() {
        // The newest hop comes first.
        let is_hop = |layer: &&Layer| layer.kind.is_hop();
        let position = layers[index..].iter().take_while(is_hop).count();
        let later = layers[..index].iter().rev().take_while(is_hop).count();
        out.text(", ");
        out.number(position as u64);
        out.text(" of ");
        out.number((position + later) as u64);
        out.text(" on the path");
    }
    if layer.is_quoted() {
        out.text(", in the report");
    }
    put_place(layer.start(), layer.payload(), out);
}

fn put_place(start: usize, end: usize, out: &mut Vec<u8>) {
    out.text(": ");
    out.number((end - start) as u64);
    out.text(if end - start == 1 { " byte at " } else { " bytes at " });
    out.number(start as u64);
    out.text("\n");
}

fn put_field(field: &Field, found: Occurrence<'_>, layer: &Layer, out: &mut Vec<u8>) {
    out.text(field.title);
    out.text(": ");
    let value = Value::from(found.value);
    match value {
        Value::Bytes(bytes) if bytes.len() > BYTES_SHOWN => {
            out.hex_bytes(&bytes[..BYTES_SHOWN]);
            out.text("… (");
            out.number(bytes.len() as u64);
            out.text(" bytes)");
        }
        _ => value.put(Kind::of(field), out),
    }
    if let Some(unit) = field.unit.filter(|_| field.kind == FieldKind::Number) {
        out.text(" ");
        out.text(if value == Value::Integer(1) { unit.trim_end_matches('s') } else { unit });
    }
    let width = found.slot.map_or(0, |slot| slot.width());
    let is_blank = layer.kind.is_hop()
        && field.derived.is_none()
        && matches!(width, 32 | 64)
        && value == Value::Integer((1 << width) - 1);
    if let Some(label) = value.label(field).or(is_blank.then_some("not available")) {
        out.text(" (");
        out.text(label);
        out.text(")");
    }
    out.text("\n");
}

/// The bytes that no layer accounts for.
fn put_rest(view: &View<'_>, out: &mut Vec<u8>) {
    let (layers, wire_len) = (view.packet.layers(), view.record.frame.wire_len as usize);
    let read = layers.iter().map(|layer| match layer.kind {
        LayerKind::Sinc => layer.end(),
        _ => layer.payload(),
    });
    let ends = layers.iter().filter(|layer| !layer.is_quoted());
    let end = ends.filter(|layer| layer.kind.is_ip() || layer.kind == LayerKind::SincLength);
    let end = end.map(Layer::end).next().unwrap_or(wire_len).min(wire_len);
    let parts = [
        ("Payload", read.max().unwrap_or(0), end),
        ("Padding or trailer", end, wire_len),
        ("Frame check sequence", wire_len, view.record.wire_len as usize),
    ];
    for (title, start, end) in parts.into_iter().filter(|(_, start, end)| start < end) {
        out.text(title);
        put_place(start, end, out);
    }
}

/// As `tshark -x` prints them, which `text2pcap` reads.
pub fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    let digits = bytes.len().saturating_sub(1).checked_ilog2().map_or(0, |bits| bits as u8 / 4 + 1);
    for (row, bytes) in bytes.chunks(BYTES_IN_A_ROW).enumerate() {
        out.hex((row * BYTES_IN_A_ROW) as u64, digits.max(4));
        out.text("  ");
        for byte in bytes {
            out.hex_bytes(&[*byte]);
            out.text(" ");
        }
        out.resize(out.len() + 3 * (BYTES_IN_A_ROW - bytes.len()) + 2, b' ');
        out.extend(bytes.iter().map(|&byte| if let b' '..=b'~' = byte { byte } else { b'.' }));
        out.text("\n");
    }
}

//! Reads one field of one kind of layer, without searching the field table for each frame.

use super::catalog::Kind;
use super::value::Value;
use super::view::View;
use sinckit_wire::{Bits, FieldTable, Layer, LayerKind, Occurrence, Place};
use std::cell::Cell;
use std::ptr;

#[derive(Clone, Debug)]
pub struct Reading {
    /// An index into the field table.
    pub field: usize,
    pub kind: Kind,
    way: Way,
}

#[derive(Clone, Debug)]
enum Way {
    Fixed(Bits),
    /// Its place follows from the layer's shape. Frames mostly repeat the one that was seen last.
    Learned(Cell<Option<(Shape, Option<Bits>)>>),
    Searched,
}

/// A layer's items, its detail, and the captured length of its header.
type Shape = (u16, u8, u32);

/// A layer of a frame, ready for several readings.
#[derive(Clone, Copy)]
pub struct Spot<'v, 'a> {
    view: &'v View<'a>,
    index: usize,
    layer: &'a Layer,
    header: &'a [u8],
    /// The frame from the header on, in which a number can be loaded as one word.
    onward: &'a [u8],
}

impl<'v, 'a> Spot<'v, 'a> {
    #[inline(always)]
    pub fn new(view: &'v View<'a>, index: usize) -> Self {
        let layer = &view.packet.layers()[index];
        let (header, onward) = (layer.header(view.bytes), &view.bytes[layer.start()..]);
        Self { view, index, layer, header, onward }
    }
}

impl Reading {
    pub fn named(name: &str, layer: LayerKind, table: &FieldTable) -> Option<Self> {
        Self::new(table.fields().iter().position(|field| field.name == name)?, layer, table)
    }

    /// `None` if the layer never has the field.
    pub fn new(field: usize, layer: LayerKind, table: &FieldTable) -> Option<Self> {
        let layouts = table.hop_layouts().iter().map(Vec::as_slice);
        let layouts = layouts.filter(|_| layer == LayerKind::IntHopCustom);
        let (mut way, kind) = (None, Kind::of(&table.fields()[field]));
        for layout in layouts.chain([table.layout(layer)]) {
            let is_plain = layout.iter().all(|entry| entry.when.is_none());
            let mut entries = layout.iter().filter(|entry| entry.field == field);
            let Some(entry) = entries.next() else { continue };
            let is_one_number = entries.next().is_none() && kind != Kind::Bytes;
            way = Some(match entry.place {
                _ if !is_one_number || matches!(way, Some(Way::Searched)) => Way::Searched,
                Place::Header(bits) if entry.when.is_none() && !layer.is_hop() => Way::Fixed(bits),
                Place::Header(_) | Place::Item { .. } if is_plain => Way::Learned(Cell::default()),
                _ => Way::Searched,
            });
        }
        way.map(|way| Self { field, kind, way })
    }

    /// Whether it beats the field table, and gives all that a layer has of the field.
    pub fn is_quick(&self) -> bool {
        !matches!(self.way, Way::Searched)
    }

    /// The value in `view.packet.layers()[index]`.
    #[inline(always)]
    pub fn get<'a>(&self, view: &View<'a>, index: usize) -> Option<Value<'a>> {
        self.get_at(&Spot::new(view, index))
    }

    #[inline(always)]
    pub fn get_at<'a>(&self, spot: &Spot<'_, 'a>) -> Option<Value<'a>> {
        let Spot { view, index, layer, header, onward } = *spot;
        let bits = match &self.way {
            Way::Fixed(bits) => *bits,
            Way::Learned(last) => {
                let shape = (layer.items, layer.detail, header.len() as u32);
                match last.get() {
                    Some((known, bits)) if known == shape => bits?,
                    _ => {
                        let bits = self.locate(view, index);
                        last.set(Some((shape, bits)));
                        bits?
                    }
                }
            }
            Way::Searched => return self.search(view, index).map(|found| found.value.into()),
        };
        let own = header.get(bits.bytes())?;
        if matches!(self.kind, Kind::Mac | Kind::Ipv4 | Kind::Ipv6) {
            return Some(Value::address(own));
        }
        Some(Value::Integer(bits.load(onward).into()))
    }

    #[cold]
    fn locate(&self, view: &View<'_>, index: usize) -> Option<Bits> {
        let bits = self.search(view, index)?.slot?.bits();
        Some(Bits::new(bits.offset - 8 * view.packet.layers()[index].start() as u32, bits.width))
    }

    #[inline(never)]
    fn search<'a>(&self, view: &View<'a>, index: usize) -> Option<Occurrence<'a>> {
        let (table, mut last) = (&view.catalog.table, None);
        table.visit_layer(view.packet, index, view.bytes, |field, found| {
            if ptr::eq(field, &table.fields()[self.field]) {
                last = Some(found);
            }
        });
        last
    }
}

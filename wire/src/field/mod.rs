//! The field table: every field's one name, its positions, its type and its labels.

mod bits;
mod read;
pub(crate) mod row;
mod slot;

pub use bits::Bits;
pub use read::{Occurrence, Value};
pub use row::{Base, Condition, Derived, FieldKind, Place};
pub use slot::Slot;

use crate::{CcmProfile, Layer, LayerKind, NoteKind, Profile, header, text};
use row::Row;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As in a Wireshark filter.
    pub name: &'static str,
    pub title: &'static str,
    /// The first kind of layer that has it. Versions of one header share their fields.
    pub layer: LayerKind,
    /// Its place in that layer.
    pub place: Place,
    pub kind: FieldKind,
    /// The most bits that it has anywhere; 0 for bytes of no fixed length.
    pub width: u32,
    pub base: Base,
    /// In the plural, such as `words`.
    pub unit: Option<&'static str>,
    pub derived: Option<Derived>,
    /// Names for its values.
    pub labels: Vec<(u64, String)>,
    /// Each layout that has it, with its index there.
    sites: Vec<(usize, usize)>,
}

impl Field {
    pub fn label(&self, value: u64) -> Option<&str> {
        self.labels.iter().find(|(code, _)| *code == value).map(|(_, label)| label.as_str())
    }

    /// Whether it is worked out, and so has no bits of its own.
    pub fn is_computed(&self) -> bool {
        matches!(self.place, Place::Detail | Place::IcrcStatus)
    }
}

/// One field of one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// An index into [`FieldTable::fields`].
    pub field: usize,
    pub place: Place,
    pub when: Option<Condition>,
    /// Any other value earns the note.
    pub must_be: Option<(u64, NoteKind)>,
}

#[derive(Clone, Debug)]
pub struct FieldTable {
    fields: Vec<Field>,
    /// One for each kind of layer, then one for each of the profile's hop layouts.
    layouts: Vec<Vec<Entry>>,
    /// For each layout, the entries that must have one value, and their positions.
    constrained: Vec<Vec<(usize, Entry)>>,
    profile: Profile,
}

impl FieldTable {
    pub fn compile(profile: &Profile) -> Self {
        let mut table = Self {
            fields: Vec::new(),
            layouts: Vec::new(),
            constrained: Vec::new(),
            profile: profile.clone(),
        };
        let usual = CcmProfile::default();
        for &kind in LayerKind::ALL {
            let movable = |ccm| header::ccm::rows(kind, ccm);
            table.add_layout(kind, movable(&profile.ccm).as_deref().unwrap_or(kind.rows()));
            // A field that the profile leaves out keeps its name, and never occurs.
            for row in movable(&usual).unwrap_or_default() {
                table.index_of(kind, &row);
            }
        }
        for layout in &profile.int.hop_layouts {
            table.add_layout(LayerKind::IntHopCustom, &header::int_hop::custom_rows(layout));
        }
        let constrained = |layout: &Vec<Entry>| {
            layout.iter().copied().enumerate().filter(|(_, it)| it.must_be.is_some()).collect()
        };
        table.constrained = table.layouts.iter().map(constrained).collect();
        for field in &mut table.fields {
            if matches!(field.name, "sinc.op" | "sinc.copy.op") {
                let operations = profile.sinc.operations.iter();
                field.labels = operations.map(|(code, op)| (code.into(), op.to_string())).collect();
            }
        }
        table
    }

    /// By protocol, and mostly in wire order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The error names the nearest field.
    pub fn get(&self, name: &str) -> Result<&Field, String> {
        self.fields
            .iter()
            .find(|field| field.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| text::unknown("field", name, self.fields.iter().map(|field| field.name)))
    }

    /// The fields of a kind of layer, in the order in which they are visited.
    pub fn layout(&self, kind: LayerKind) -> &[Entry] {
        &self.layouts[kind as usize]
    }

    /// The same for each of the profile's hop layouts.
    pub fn hop_layouts(&self) -> &[Vec<Entry>] {
        &self.layouts[LayerKind::ALL.len()..]
    }

    /// The one that it was compiled from.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    #[inline]
    pub(crate) fn entries(&self, layer: &Layer) -> &[Entry] {
        self.layouts.get(layout_index(layer)).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(crate) fn constrained(&self, layer: &Layer) -> &[(usize, Entry)] {
        self.constrained.get(layout_index(layer)).map_or(&[], Vec::as_slice)
    }

    fn add_layout(&mut self, layer: LayerKind, rows: &[Row]) {
        let mut entries = Vec::new();
        for row @ &Row { place, when, must_be, .. } in rows {
            let field = self.index_of(layer, row);
            self.fields[field].width = self.fields[field].width.max(width(place));
            self.fields[field].sites.push((self.layouts.len(), entries.len()));
            entries.push(Entry { field, place, when, must_be });
        }
        self.layouts.push(entries);
    }

    /// Adds the field if it is new.
    fn index_of(&mut self, layer: LayerKind, row: &Row) -> usize {
        let &Row { name, title, kind, base, unit, labels, derived, place, .. } = row;
        self.fields.iter().position(|field| field.name == name).unwrap_or_else(|| {
            let labels = labels.iter().map(|&(code, label)| (code, label.into())).collect();
            let (width, sites) = (width(place), Vec::new());
            let field = Field {
                name,
                title,
                layer,
                place,
                kind,
                width,
                base,
                unit,
                derived,
                labels,
                sites,
            };
            self.fields.push(field);
            self.fields.len() - 1
        })
    }
}

#[inline]
fn layout_index(layer: &Layer) -> usize {
    match layer.kind {
        LayerKind::IntHopCustom => LayerKind::ALL.len() + usize::from(layer.detail),
        kind => kind as usize,
    }
}

fn width(place: Place) -> u32 {
    match place {
        Place::Header(bits) | Place::Parameter(_, bits) => bits.width,
        Place::Item { width, .. } | Place::Last { width, .. } => width,
        Place::Detail | Place::IcrcStatus => 8,
        Place::Operand(crate::sinc::Operand::Key) => 32,
        Place::Operand(_) | Place::Elements => 64,
        Place::Rest | Place::Chunk | Place::Gap | Place::Data => 0,
    }
}

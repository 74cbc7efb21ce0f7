//! A layout as a profile writes it: names in wire order, each with its width in bits.

use crate::{Bits, text};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;

pub(crate) const RESERVED: &str = "reserved";
const MOST_PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub name: &'static str,
    /// `None` if the packet decides.
    pub bits: Option<u32>,
}

/// A name that a layout may have.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub name: &'static str,
    /// The width of a bare name.
    pub usual: Option<u32>,
    /// The widths that can be written, and the same in words.
    pub allowed: (fn(u32) -> bool, &'static str),
    pub is_needed: bool,
}

/// `cc`, or `cc: 1`.
pub(super) struct Written(String, Option<u32>);

pub(super) fn written(parts: &[(&str, Option<u32>)]) -> Vec<Written> {
    parts.iter().map(|&(name, bits)| Written(name.into(), bits)).collect()
}

impl From<Part> for Written {
    fn from(part: Part) -> Self {
        Self(part.name.into(), part.bits)
    }
}

pub(super) fn check(written: Vec<Written>, known: &[Known]) -> Result<Vec<Part>, String> {
    if written.len() > MOST_PARTS {
        return Err(format!("a layout has at most {MOST_PARTS} fields"));
    }
    let mut parts = Vec::<Part>::new();
    for Written(given, bits) in written {
        let Known { name, usual, allowed: (allows, allowed), .. } =
            text::choose("field", &given.replace('-', "_"), known, |known| known.name)?;
        if name != RESERVED && parts.iter().any(|part| part.name == name) {
            return Err(format!("`{name}` is there twice"));
        }
        if bits.map_or(name == RESERVED, |bits| !allows(bits)) {
            return Err(format!("`{name}` takes {allowed}"));
        }
        parts.push(Part { name, bits: bits.or(usual) });
    }
    match known.iter().find(|known| known.is_needed && !has(&parts, known.name)) {
        Some(lacking) => Err(format!("`{}` is missing", lacking.name)),
        None => Ok(parts),
    }
}

pub(super) fn has(parts: &[Part], name: &str) -> bool {
    parts.iter().any(|part| part.name == name)
}

/// Where each part lies, if those that the packet decides have `open` bits.
pub(crate) fn placed(parts: &[Part], open: u32) -> impl Iterator<Item = (Part, Bits)> + '_ {
    parts.iter().scan(0, move |offset, &part| {
        let bits = Bits::new(*offset, part.bits.unwrap_or(open));
        *offset += bits.width;
        Some((part, bits))
    })
}

pub(super) fn find(parts: &[Part], open: u32, name: &str) -> Option<Bits> {
    placed(parts, open).find(|(part, _)| part.name == name).map(|(_, bits)| bits)
}

pub(super) fn reserved(parts: &[Part], open: u32) -> impl Iterator<Item = Bits> + '_ {
    placed(parts, open).filter(|(part, _)| part.name == RESERVED).map(|(_, bits)| bits)
}

/// In bytes.
pub(super) fn len(parts: &[Part], open: u32, most: usize) -> Result<usize, String> {
    let bits: u32 = placed(parts, open).map(|(_, bits)| bits.width).sum();
    match bits as usize / 8 {
        _ if !bits.is_multiple_of(8) => Err(format!(
            "the fields leave {} of a byte; `reserved` fills",
            text::count((8 - bits % 8).into(), "bit")
        )),
        len if len > most => Err(format!("the fields have up to {len} bytes; the most is {most}")),
        len => Ok(len),
    }
}

pub(super) fn starts_a_byte(name: &str, bits: Bits) -> Result<Bits, String> {
    match bits.offset % 8 {
        0 => Ok(bits),
        _ => Err(format!("`{name}` starts at bit {}, and must start a byte", bits.offset)),
    }
}

/// Writes `value`, unless it does not fit.
pub(super) fn put(name: &str, bits: Bits, body: &mut [u8], value: u64) -> Result<(), String> {
    if value >> bits.width != 0 {
        return Err(format!("the {name} {value} does not fit in {} bits", bits.width));
    }
    bits.set(body, value);
    Ok(())
}

/// Takes the reserved bits of each side as one number, so that a flaw stays a flaw.
pub(super) fn move_reserved(
    (from, body): (impl Iterator<Item = Bits>, &[u8]),
    (to, moved): (impl Iterator<Item = Bits>, &mut [u8]),
) -> Result<(), String> {
    fn lowest_first(runs: impl Iterator<Item = Bits>) -> impl Iterator<Item = Bits> {
        let offsets = runs.flat_map(|run| run.offset..run.offset + run.width);
        offsets.map(|offset| Bits::new(offset, 1)).collect::<Vec<_>>().into_iter().rev()
    }
    let mut places = lowest_first(to);
    for bit in lowest_first(from) {
        match (places.next(), bit.get(body)) {
            (Some(place), value) => place.set(moved, value),
            (None, 0) => {}
            (None, _) => return Err("its reserved bits are set, and have no place".into()),
        }
    }
    Ok(())
}

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(bits) = self.1 else { return serializer.serialize_str(&self.0) };
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(&self.0, &bits)?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PartVisitor)
    }
}

struct PartVisitor;

impl<'de> de::Visitor<'de> for PartVisitor {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name, or one name with its bits, like `reserved: 8`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Written, E> {
        Ok(Written(name.into(), None))
    }

    fn visit_map<M: de::MapAccess<'de>>(self, mut map: M) -> Result<Written, M::Error> {
        match (map.next_entry()?, map.next_entry::<String, u32>()?) {
            (Some((name, bits)), None) => Ok(Written(name, Some(bits))),
            _ => Err(de::Error::invalid_value(de::Unexpected::Map, &self)),
        }
    }
}

pub(super) fn schema(known: &[Known]) -> schemars::Schema {
    use crate::yaml::schema::{WHOLE, any_spelling, text, text_or_number};
    let name = text(&any_spelling(known.iter().map(|known| known.name)));
    let with_bits = schemars::json_schema!({
        "type": "object", "minProperties": 1, "maxProperties": 1,
        "propertyNames": name, "additionalProperties": text_or_number(WHOLE, 1, 128),
    });
    schemars::json_schema!({"type": "array", "maxItems": MOST_PARTS, "items": {"anyOf": [name, with_bits]}})
}

//! How a header describes its fields.

use crate::sinc::Operand;
use crate::{Bits, LayerKind, NoteKind};
use sinckit_ops::Operator;

/// What a field's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    Number,
    Mac,
    Ipv4,
    Ipv6,
    /// Of the element type that the packet's operation has.
    Element,
    Bytes,
}

/// How a number is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Decimal,
    /// `0x` and this many digits.
    Hex(u8),
}

/// Where a field lies within its layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    Header(Bits),
    /// Present if [`Layer::items`](crate::Layer::items) has a bit of `mask`. It lies right behind
    /// the last `Header` or `Item` before it that is present.
    Item {
        mask: u16,
        width: u32,
    },
    /// The same, but at the very end of the header.
    Last {
        mask: u16,
        width: u32,
    },
    /// The header's bytes behind the last `Header` or `Item` and before any `Last`, if it has any.
    Rest,
    /// Not in the bytes: [`Layer::detail`](crate::Layer::detail).
    Detail,
    /// Not in the bytes: 1 if the ICRC is right, 0 if it is wrong.
    IcrcStatus,
    Operand(Operand),
    /// Bits of the data of one operator.
    Parameter(Operator, Bits),
    /// The data of `gf-sum` or `rs-encode` behind the parameters.
    Chunk,
    /// One occurrence for each element of a batch operation's data.
    Elements,
    Gap,
    Data,
}

/// A field is present only if other bits of its header hold a value in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub bits: Bits,
    pub least: u64,
    pub most: u64,
}

/// A field that follows from the rest of the packet, unless someone overrides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derived {
    Length,
    Checksum,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub kind: FieldKind,
    pub base: Base,
    pub unit: Option<&'static str>,
    pub labels: &'static [(u64, &'static str)],
    pub derived: Option<Derived>,
    pub place: Place,
    pub when: Option<Condition>,
    pub must_be: Option<(u64, NoteKind)>,
}

pub(crate) const fn typed(name: &'static str, title: &'static str, kind: FieldKind) -> Row {
    Row {
        name,
        title,
        kind,
        base: Base::Decimal,
        unit: None,
        labels: &[],
        derived: None,
        place: Place::Rest,
        when: None,
        must_be: None,
    }
}

pub(crate) const fn number(name: &'static str, title: &'static str) -> Row {
    typed(name, title, FieldKind::Number)
}

pub(crate) const fn hex(name: &'static str, title: &'static str, digits: u8) -> Row {
    Row { base: Base::Hex(digits), ..number(name, title) }
}

/// It takes the rest of the header unless it is placed.
pub(crate) const fn bytes(name: &'static str, title: &'static str) -> Row {
    typed(name, title, FieldKind::Bytes)
}

pub(crate) const fn length(name: &'static str, title: &'static str, unit: &'static str) -> Row {
    Row { derived: Some(Derived::Length), ..number(name, title).unit(unit) }
}

pub(crate) const fn checksum(name: &'static str, title: &'static str, digits: u8) -> Row {
    Row { derived: Some(Derived::Checksum), ..hex(name, title, digits) }
}

pub(crate) const fn reserved(name: &'static str, note: NoteKind) -> Row {
    number(name, "Reserved").must_be(0, note)
}

impl Row {
    pub const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub const fn item(self, mask: u16, width: u32) -> Self {
        self.at(Place::Item { mask, width })
    }

    pub const fn last(self, mask: u16, width: u32) -> Self {
        self.at(Place::Last { mask, width })
    }

    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    pub const fn labels(self, labels: &'static [(u64, &'static str)]) -> Self {
        Self { labels, ..self }
    }

    pub const fn when(self, bits: Bits, value: u64) -> Self {
        self.within(bits, value, value)
    }

    pub const fn within(self, bits: Bits, least: u64, most: u64) -> Self {
        Self { when: Some(Condition { bits, least, most }), ..self }
    }

    pub const fn must_be(self, value: u64, note: NoteKind) -> Self {
        Self { must_be: Some((value, note)), ..self }
    }
}

impl Bits {
    /// Those of a field in the first kind of layer that has it, for use in a constant.
    ///
    /// # Panics
    /// If no field of that name has a place that is the same in every profile.
    pub const fn named(name: &str) -> Self {
        let mut kinds = LayerKind::ALL;
        while let [kind, later @ ..] = kinds {
            let mut rows = kind.rows();
            while let [row, rest @ ..] = rows {
                if let Place::Header(bits) | Place::Parameter(_, bits) = row.place
                    && are_equal(row.name.as_bytes(), name.as_bytes())
                {
                    return bits;
                }
                rows = rest;
            }
            kinds = later;
        }
        panic!("no field of this name has a fixed place")
    }
}

/// `==` cannot be used in a constant.
const fn are_equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) => *x == *y && are_equal(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}

/// Declares a module for each header: `LEN`, the bytes of its fixed part; a constant for each
/// `NAME = offset + width`, in bits; and `ROWS`, which the rows after a semicolon end.
macro_rules! layouts {
    ($($header:ident ($len:expr) {
        $($name:ident = $offset:literal + $width:literal => $row:expr),* $(,)?
        $(; $($other:expr),* $(,)?)?
    })*) => {$(
        pub(crate) mod $header {
            #[allow(unused_imports)]
            use {super::*, crate::NoteKind::*, crate::field::row::*};
            pub(crate) const LEN: usize = $len;
            $(pub(crate) const $name: crate::Bits = crate::Bits::new($offset, $width);)*
            pub(crate) const ROWS: &[Row] = &[$($row.at(Place::Header($name)),)* $($($other),*)?];
        }
    )*};
}
pub(crate) use layouts;

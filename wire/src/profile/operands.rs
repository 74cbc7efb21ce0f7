//! Where the operands of `fetch-add` and `cas` lie in the data.

use super::parts::{self, Known, Part, RESERVED, Written};
use crate::sinc::Operand;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{Atomic, ByteOrder, Operation, Operator};
use std::ops::Range;

const MOST_BYTES: usize = 128;

const fn value(name: &'static str) -> Known {
    let allowed = (|_| false) as fn(u32) -> bool;
    Known { name, usual: None, allowed: (allowed, "no width: it is one element"), is_needed: true }
}

const HOLE: Known = Known {
    allowed: (|bits| bits % 8 == 0 && matches!(bits, 8..=128), "8 to 128 bits, in whole bytes"),
    is_needed: false,
    ..value(RESERVED)
};
const KEY: Known = Known {
    usual: Some(32),
    allowed: (|bits| matches!(bits, 8 | 16 | 24 | 32), "8, 16, 24 or 32 bits"),
    ..value("key")
};
const FETCH_ADD: &[Known] = &[HOLE, KEY, value("addend"), value("result")];
const CAS: &[Known] = &[HOLE, KEY, value("expected"), value("new"), value("result")];

/// The order of the operands in the data of each atomic operator.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct OperandLayout {
    #[schemars(schema_with = "order_schema::<false>")]
    fetch_add: Order<false>,
    #[schemars(schema_with = "order_schema::<true>")]
    cas: Order<true>,
}

fn order_schema<const IS_CAS: bool>(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    parts::schema(Order::<IS_CAS>::KNOWN)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Written>", into = "Vec<Written>")]
struct Order<const IS_CAS: bool> {
    parts: Vec<Part>,
    /// For elements of 32 and of 64 bits.
    places: [Places; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Places {
    /// The first byte and the length of each [`Operand`]; a length of 0 if there is none.
    runs: [(u8, u8); 5],
    len: u8,
}

impl OperandLayout {
    #[inline]
    pub(crate) fn of(&self, operation: Operation, order: ByteOrder) -> Operands {
        let is_wide = usize::from(operation.element_size() == 8);
        let places = match operation.operator() {
            Operator::FetchAdd => self.fetch_add.places[is_wide],
            Operator::Cas => self.cas.places[is_wide],
            _ => Places::default(),
        };
        Operands { places, order }
    }
}

impl<const IS_CAS: bool> Order<IS_CAS> {
    const KNOWN: &[Known] = if IS_CAS { CAS } else { FETCH_ADD };
}

impl<const IS_CAS: bool> TryFrom<Vec<Written>> for Order<IS_CAS> {
    type Error = String;

    fn try_from(written: Vec<Written>) -> Result<Self, String> {
        let parts = parts::check(written, Self::KNOWN)?;
        let place = |element: u32| {
            let run = |operand: Operand| {
                let bits = parts::find(&parts, element, &operand.field_name()["sinc.".len()..]);
                bits.map_or((0, 0), |bits| ((bits.offset / 8) as u8, (bits.width / 8) as u8))
            };
            let len = parts::len(&parts, element, MOST_BYTES)? as u8;
            Ok::<_, String>(Places { runs: Operand::ALL.map(run), len })
        };
        Ok(Self { places: [place(32)?, place(64)?], parts })
    }
}

impl<const IS_CAS: bool> From<Order<IS_CAS>> for Vec<Written> {
    fn from(order: Order<IS_CAS>) -> Self {
        order.parts.into_iter().map(Written::from).collect()
    }
}

impl<const IS_CAS: bool> Default for Order<IS_CAS> {
    fn default() -> Self {
        let names: Vec<_> = Self::KNOWN[1..].iter().map(|known| (known.name, None)).collect();
        parts::written(&names).try_into().expect("the default order is sound")
    }
}

/// Reads and writes the data of one operation. One that is not atomic has no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    places: Places,
    order: ByteOrder,
}

impl Operands {
    /// An operand's bytes within the data, if the operation has it.
    #[inline]
    pub fn range(&self, operand: Operand) -> Option<Range<usize>> {
        let (start, len) = self.places.runs[operand as usize];
        (len > 0).then(|| start.into()..usize::from(start) + usize::from(len))
    }

    #[inline]
    pub fn data_len(&self) -> Option<usize> {
        (self.places.len > 0).then_some(self.places.len.into())
    }

    /// How many keys there are.
    pub fn keys(&self) -> u64 {
        1 << (8 * self.places.runs[Operand::Key as usize].1)
    }

    #[inline]
    pub fn read(&self, operand: Operand, data: &[u8]) -> Option<u64> {
        data.get(self.range(operand)?).map(|bytes| self.order.read(bytes))
    }

    /// Does nothing where the operation or the data has no room for it.
    #[inline]
    pub fn write(&self, operand: Operand, data: &mut [u8], value: u64) {
        if let Some(bytes) = self.range(operand).and_then(|range| data.get_mut(range)) {
            self.order.write(bytes, value);
        }
    }

    /// The key of a request, and what it asks of that register.
    #[inline]
    pub fn request(&self, data: &[u8]) -> Option<(u32, Atomic)> {
        let read = |operand| self.read(operand, data);
        let atomic = match self.range(Operand::Addend) {
            Some(_) => Atomic::FetchAdd { addend: read(Operand::Addend)? },
            None => Atomic::Cas { expected: read(Operand::Expected)?, new: read(Operand::New)? },
        };
        Some((read(Operand::Key)? as u32, atomic))
    }

    /// The same data in the layout and byte order that another profile has for the operation. The
    /// error says what that has no room for.
    pub fn convert(&self, data: &[u8], to: &Self) -> Result<Vec<u8>, String> {
        let (Some(len), true) = (to.data_len(), self.data_len() == Some(data.len())) else {
            return Err("its data has the wrong length for the operation".into());
        };
        let mut moved = vec![0; len];
        for operand in Operand::ALL {
            let Some(value) = self.read(operand, data) else { continue };
            if operand == Operand::Key && value >= to.keys() {
                return Err(format!("the key {value} does not fit in {} bits", to.keys().ilog2()));
            }
            to.write(operand, &mut moved, value);
        }
        parts::move_reserved((self.holes(), data), (to.holes(), &mut moved))?;
        Ok(moved)
    }

    fn holes(&self) -> impl Iterator<Item = crate::Bits> + '_ {
        let is_hole = |at: &u8| {
            self.places.runs.iter().all(|&(start, len)| !(start..start + len).contains(at))
        };
        (0..self.places.len).filter(is_hole).map(|at| crate::Bits::new(8 * u32::from(at), 8))
    }
}

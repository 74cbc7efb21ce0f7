//! One value of any field, to print or to compare.

use super::catalog::Kind;
use super::put::Put;
use sinckit_ops::{ElementType, FloatFormat};
use sinckit_wire as wire;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// Also a time, in nanoseconds.
    Integer(i128),
    Single(f32),
    Double(f64),
    Address(u128),
    /// Also text.
    Bytes(&'a [u8]),
}

impl<'a> From<wire::Value<'a>> for Value<'a> {
    #[inline(always)]
    fn from(value: wire::Value<'a>) -> Self {
        match value {
            wire::Value::Number(number) => Self::Integer(number.into()),
            wire::Value::Element(element, bits) => Self::element(element, bits),
            wire::Value::Mac(wire::Mac(bytes)) => Self::address(&bytes),
            wire::Value::Ipv4(address) => Self::Address(address.to_bits().into()),
            wire::Value::Ipv6(address) => Self::Address(address.to_bits()),
            wire::Value::Bytes(bytes) => Self::Bytes(bytes),
        }
    }
}

impl Value<'_> {
    #[inline(always)]
    pub fn element(element: ElementType, bits: u64) -> Self {
        match element.float() {
            None => Self::Integer(element.integer(bits)),
            Some(FloatFormat::F64) => Self::Double(f64::from_bits(bits)),
            Some(float) => Self::Single(float.value(bits) as f32),
        }
    }

    #[inline(always)]
    pub fn address(bytes: &[u8]) -> Self {
        Self::Address(match *bytes {
            [a, b, c, d] => u32::from_be_bytes([a, b, c, d]).into(),
            _ => bytes.iter().fold(0, |all, &byte| all << 8 | u128::from(byte)),
        })
    }

    #[inline]
    pub fn label(self, field: &wire::Field) -> Option<&str> {
        let Self::Integer(number) = self else { return None };
        field.label(number as u64)
    }

    /// As `tshark -T fields` prints it.
    #[inline(always)]
    pub fn put(self, kind: Kind, out: &mut Vec<u8>) {
        match (self, kind) {
            (Self::Integer(integer), Kind::Number | Kind::Element) => out.integer(integer),
            _ => self.put_rare(kind, out),
        }
    }

    fn put_rare(self, kind: Kind, out: &mut Vec<u8>) {
        match (self, kind) {
            (Self::Integer(nanos), Kind::Time) => out.seconds(nanos, 0),
            (Self::Integer(number), Kind::Hex(digits)) => {
                out.text("0x");
                out.hex(number as u64, digits);
            }
            (Self::Integer(integer), _) => out.integer(integer),
            (Self::Single(real), _) => out.display(format_args!("{real:?}")),
            (Self::Double(real), _) => out.display(format_args!("{real:?}")),
            (Self::Address(address), Kind::Mac) => out.mac(address as u64),
            (Self::Address(address), Kind::Ipv4) => out.ipv4(address as u32),
            (Self::Address(address), _) => out.ipv6(address),
            (Self::Bytes(bytes), Kind::Bytes) => out.hex_bytes(bytes),
            (Self::Bytes(text), _) => out.extend_from_slice(text),
        }
    }

    #[inline]
    pub fn order(self, other: Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Value::Integer(b)) => Some(a.cmp(&b)),
            (Self::Address(a), Value::Address(b)) => Some(a.cmp(&b)),
            (Self::Bytes(a), Value::Bytes(b)) => Some(a.cmp(b)),
            _ => self.real()?.partial_cmp(&other.real()?),
        }
    }

    pub fn real(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Single(real) => Some(real.into()),
            Self::Double(real) => Some(real),
            Self::Address(_) | Self::Bytes(_) => None,
        }
    }

    pub fn contains(self, part: &[u8]) -> bool {
        let Self::Bytes(bytes) = self else { return false };
        part.is_empty() || bytes.windows(part.len()).any(|window| window == part)
    }
}

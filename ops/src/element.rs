//! Element types, and how an element lies in bytes.

use crate::FloatFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The order of the bytes within an element or a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ByteOrder {
    #[default]
    Big,
    Little,
}

impl ByteOrder {
    /// Reads an integer of at most eight bytes.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        match (self, bytes) {
            (Self::Big, &[a, b, c, d]) => u32::from_be_bytes([a, b, c, d]).into(),
            (Self::Little, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
            (Self::Big, _) => bytes.iter().fold(0, push),
            (Self::Little, _) => bytes.iter().rev().fold(0, push),
        }
    }

    /// Writes the low bytes of `value` over `bytes`, which is at most eight long.
    #[inline]
    pub fn write(self, bytes: &mut [u8], value: u64) {
        let len = bytes.len();
        match (self, len) {
            (Self::Big, 4) => bytes.copy_from_slice(&(value as u32).to_be_bytes()),
            (Self::Big, _) => bytes.copy_from_slice(&value.to_be_bytes()[8 - len..]),
            (Self::Little, _) => bytes.copy_from_slice(&value.to_le_bytes()[..len]),
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Big => Self::Little,
            Self::Little => Self::Big,
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    I32,
    U32,
    I64,
    U64,
    F32,
    F16,
    Bf16,
    F64,
}

impl ElementType {
    pub const ALL: [Self; 8] =
        [Self::I32, Self::U32, Self::I64, Self::U64, Self::F32, Self::F16, Self::Bf16, Self::F64];

    pub fn name(self) -> &'static str {
        ["i32", "u32", "i64", "u64", "f32", "f16", "bf16", "f64"][self as usize]
    }

    /// The width in bytes.
    #[inline]
    pub fn size(self) -> usize {
        [4, 4, 8, 8, 4, 2, 2, 8][self as usize]
    }

    /// Ones in every bit of an element.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    #[inline]
    pub fn float(self) -> Option<FloatFormat> {
        match self {
            Self::F32 => Some(FloatFormat::F32),
            Self::F16 => Some(FloatFormat::F16),
            Self::Bf16 => Some(FloatFormat::Bf16),
            Self::F64 => Some(FloatFormat::F64),
            Self::I32 | Self::U32 | Self::I64 | Self::U64 => None,
        }
    }

    /// The number that an integer element's bits stand for.
    #[inline]
    pub fn integer(self, bits: u64) -> i128 {
        match self {
            Self::I32 => (bits as i32).into(),
            Self::I64 => (bits as i64).into(),
            _ => bits.into(),
        }
    }

    /// The bits of an integer element, wrapped to the width.
    #[inline]
    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & self.mask()
    }

    /// The least and the greatest value of an integer type.
    #[inline]
    pub fn bounds(self) -> (i128, i128) {
        match self {
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::I64 => (i64::MIN.into(), i64::MAX.into()),
            _ => (0, self.mask().into()),
        }
    }

    /// An element as people write it.
    pub fn format(self, bits: u64) -> String {
        match self.float() {
            Some(FloatFormat::F64) => format!("{:?}", f64::from_bits(bits)),
            Some(float) => format!("{:?}", float.value(bits) as f32),
            None => self.integer(bits).to_string(),
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

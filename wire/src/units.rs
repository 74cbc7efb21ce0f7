//! Numbers as people write them, and quantities with units.

use crate::yaml::schema::{self, NUMBER, WHOLE};
use crate::{Nanos, json_schema_of, text};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use std::str::FromStr;

pub const MICROSECOND: Nanos = 1_000;
pub const MILLISECOND: Nanos = 1_000_000;
pub const SECOND: Nanos = 1_000_000_000;

pub(crate) const TIME_UNITS: [(&str, f64); 6] =
    [("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("min", 60e9), ("h", 3600e9)];
pub(crate) const RATE_UNITS: [(&str, f64); 13] = [
    ("gpps", 1e9),
    ("pps", 1.0),
    ("kpps", 1e3),
    ("mpps", 1e6),
    ("bps", 1.0),
    ("kbps", 1e3),
    ("mbps", 1e6),
    ("gbps", 1e9),
    ("tbps", 1e12),
    ("bit/s", 1.0),
    ("kbit/s", 1e3),
    ("mbit/s", 1e6),
    ("gbit/s", 1e9),
];
const SIZE_UNITS: [(&str, f64); 8] = [
    ("b", 1.0),
    ("kb", 1e3),
    ("mb", 1e6),
    ("gb", 1e9),
    ("tb", 1e12),
    ("kib", 1024.0),
    ("mib", 1_048_576.0),
    ("gib", 1_073_741_824.0),
];
/// So many of the rate units count packets; the rest count bits.
pub(crate) const PACKET_UNITS: usize = 4;

/// Reads `12`, `-3`, `0xFF`, `0b101`, `0o17`, `1_000` and `1e6`.
pub fn parse_integer(text: &str) -> Option<i128> {
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let digits = plain.strip_prefix(['-', '+']).unwrap_or(&plain);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits),
    };
    if digits.starts_with(['-', '+']) {
        return None;
    }
    let magnitude = i128::from_str_radix(digits, radix).ok().or_else(|| match radix {
        10 => whole(digits.parse().ok()?),
        _ => None,
    })?;
    Some(if plain.starts_with('-') { -magnitude } else { magnitude })
}

/// Reads what [`parse_integer`] does, and `1.5`, `inf` and `nan`.
pub fn parse_float(text: &str) -> Option<f64> {
    let decimal = text.trim().replace('_', "").parse().ok();
    decimal.or_else(|| parse_integer(text).map(|integer| integer as f64))
}

/// The integer that a float stands for, if it can stand for just one.
pub(crate) fn whole(value: f64) -> Option<i128> {
    (value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64).then_some(value as i128)
}

/// A number that is not negative, times the scale of its unit.
fn quantity(input: &str, what: &str, units: &[(&str, f64)]) -> Result<(f64, usize), String> {
    let trimmed = input.trim();
    let number = trimmed.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    let unit = trimmed[number.len()..].to_lowercase().replace(['µ', 'μ'], "u");
    let (shown, (example, _)) = (text::excerpt(input), units[2]);
    let value = parse_float(number)
        .filter(|value| *value >= 0.0 && value.is_finite())
        .ok_or_else(|| format!("`{shown}` is not a {what} like `10{example}`"))?;
    if unit.is_empty() && value != 0.0 {
        return Err(format!("the {what} `{shown}` needs a unit, as in `{shown}{example}`"));
    }
    let index = units.iter().position(|(name, _)| *name == unit || unit.is_empty());
    index
        .map(|index| (value * units[index].1, index))
        .ok_or_else(|| text::unknown("unit", &unit, units.iter().map(|(name, _)| *name)))
}

/// A length of time, written as `250ns`, `10 µs`, `1.5ms`, `2s` or `5min`. At most 30 days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Nanos);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match quantity(text, "time", &TIME_UNITS)?.0 {
            nanos if nanos <= 30.0 * 86_400e9 => Ok(Self(nanos.round() as Nanos)),
            _ => Err(format!("`{}` is longer than 30 days", text::excerpt(text))),
        }
    }
}

impl fmt::Display for Span {
    /// Exact, in the largest unit that gives at least 1.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.unsigned_abs();
        let (digits, unit) = [(9, "s"), (6, "ms"), (3, "us")]
            .into_iter()
            .find(|&(digits, _)| nanos >= 10u64.pow(digits))
            .unwrap_or((0, "ns"));
        let (scale, width) = (10u64.pow(digits), digits as usize);
        let number = format!("{}.{:0width$}", nanos / scale, nanos % scale);
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{}{unit}", number.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// How fast to send, written as `1Mpps`, `500 kpps` or `10Gbps`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    PacketsPerSecond(f64),
    BitsPerSecond(f64),
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match quantity(text, "rate", &RATE_UNITS)? {
            (0.0, _) => Err("a rate must be above zero".into()),
            (f64::INFINITY, _) => Err(format!("the rate `{}` is too large", text::excerpt(text))),
            (rate, unit) if unit < PACKET_UNITS => Ok(Self::PacketsPerSecond(rate)),
            (rate, _) => Ok(Self::BitsPerSecond(rate)),
        }
    }
}

impl fmt::Display for Rate {
    /// In the largest unit that gives at least 1.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rate, unit) = match *self {
            Self::PacketsPerSecond(rate) => (rate, "pps"),
            Self::BitsPerSecond(rate) => (rate, "bps"),
        };
        let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (scale, prefix) = prefixes.into_iter().find(|one| rate >= one.0).unwrap_or((1.0, ""));
        write!(f, "{}{prefix}{unit}", rate / scale)
    }
}

/// An amount of data, written as `1500`, `100kB`, `4KiB` or `1.5GB`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bytes(pub u64);

impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = match parse_integer(text) {
            Some(plain @ 0..) => plain as f64,
            _ => quantity(text, "size", &SIZE_UNITS)?.0,
        };
        if bytes > 1e15 {
            return Err(format!("`{}` is more than 1000TB", text::excerpt(text)));
        }
        Ok(Self(bytes.round() as u64))
    }
}

impl fmt::Display for Bytes {
    /// In the largest decimal unit that gives a whole number.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scale, unit) = [(1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "kB")]
            .into_iter()
            .find(|&(scale, _)| self.0 >= scale && self.0.is_multiple_of(scale))
            .unwrap_or((1, "B"));
        write!(f, "{}{unit}", self.0 / scale)
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A part of the whole, from 0 to 1, written as `5%` or `0.05`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Share(pub f64);

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => parse_float(percent).map(|percent| percent / 100.0),
            None => parse_float(text),
        };
        share.filter(|share| (0.0..=1.0).contains(share)).map(Self).ok_or_else(|| {
            format!("`{}` is not a share from 0 to 100%, like `5%` or `0.05`", text::excerpt(text))
        })
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.0 * 1e6).round() / 1e4)
    }
}

macro_rules! deserialize_from_text {
    ($($quantity:ty),*) => {$(
        impl<'de> Deserialize<'de> for $quantity {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    )*};
}

deserialize_from_text!(Span, Rate, Share, Bytes);

json_schema_of!(
    Span,
    "A length of time, like `250ns`, `1.5ms` or `2s`.",
    schema::text_or_number(&schema::span(), 0, 0)
);
json_schema_of!(
    Rate,
    "A rate, like `1Mpps` or `10Gbps`.",
    schema::text(&schema::quantity(&RATE_UNITS))
);
json_schema_of!(
    Bytes,
    "An amount of data, like `1500`, `100kB` or `4KiB`.",
    schema::text_or_number(&format!("{WHOLE}|{}", schema::quantity(&SIZE_UNITS)), 0, 10u64.pow(15))
);
json_schema_of!(
    Share,
    "A part of the whole, like `5%` or `0.05`.",
    schema::text_or_number(&format!(r"{NUMBER}\s*%?"), 0, 1)
);

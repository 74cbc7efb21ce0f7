//! A latency that a port may come to exceed.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sinckit_wire::units::{self, Span};
use sinckit_wire::yaml::schema;
use sinckit_wire::{Nanos, json_schema_of, text};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// Written `20us`.
    Time(Nanos),
    /// Written `16x`: a multiple of the switch's latency when idle, which needs no unit.
    Idle(f32),
}

impl Threshold {
    pub(crate) fn is_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Time(one), Self::Time(other)) => one < other,
            (Self::Idle(one), Self::Idle(other)) => one < other,
            _ => false,
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Self::Time(nanos) => Span(nanos).to_string(),
            Self::Idle(times) => format!("{times}x"),
        })
    }
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let Some(times) = given.trim().strip_suffix(['x', 'X', '×']) else {
            return match given.parse()? {
                Span(0) => Err("a threshold is above zero".into()),
                Span(nanos) => Ok(Self::Time(nanos)),
            };
        };
        let times = units::parse_float(times).filter(|&times| times > 1.0 && times <= 1e9);
        times.map(|times| Self::Idle(times as f32)).ok_or_else(|| {
            format!("`{}` is not a multiple above 1, like `16x`", text::excerpt(given))
        })
    }
}

impl Serialize for Threshold {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

json_schema_of!(
    Threshold,
    "A time, like `50us`, or a multiple of the idle latency, like `16x`.",
    schema::text(&format!(r"{}|{}\s*[xX×]", schema::span(), schema::NUMBER))
);

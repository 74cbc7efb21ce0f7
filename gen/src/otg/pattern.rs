//! The shortest OTG pattern for the values that a field takes.

use serde_json::{Value, json};
use sinckit_wire::Mac;
use std::net::{Ipv4Addr, Ipv6Addr};

/// How OTG writes a field's values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Notation {
    Number,
    Mac,
    Ipv4,
    Ipv6,
}

impl Notation {
    fn write(self, value: u128) -> Value {
        let [.., a, b, c, d, e, f] = value.to_be_bytes();
        match self {
            Self::Number => json!(value as u64),
            Self::Mac => json!(Mac([a, b, c, d, e, f])),
            Self::Ipv4 => json!(Ipv4Addr::from_bits(value as u32)),
            // The dotted form of a mapped address is not one that every tester reads.
            Self::Ipv6 => match Ipv6Addr::from_bits(value) {
                mapped if mapped.to_ipv4_mapped().is_some() => {
                    json!(format!("::ffff:{c:02x}{d:02x}:{e:02x}{f:02x}"))
                }
                address => json!(address),
            },
        }
    }
}

/// Each starts again after its last value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    Value(u128),
    /// It never passes the field's extremes, since the model does not say what happens there.
    Counter {
        is_rising: bool,
        start: u128,
        step: u128,
        count: usize,
    },
    Values(Vec<u128>),
}

impl Pattern {
    /// `values` is not empty.
    pub fn of(mut values: Vec<u128>) -> Self {
        values.truncate(period(&values));
        let [start, second, ..] = values[..] else { return Self::Value(values[0]) };
        let stride = |from: u128, to: u128| (to > from, to.abs_diff(from));
        let (is_rising, step) = stride(start, second);
        match values.windows(2).all(|pair| stride(pair[0], pair[1]) == (is_rising, step)) {
            true => Self::Counter { is_rising, start, step, count: values.len() },
            false => Self::Values(values),
        }
    }

    pub fn varies(&self) -> bool {
        !matches!(self, Self::Value(_))
    }

    /// How many values it lists.
    pub fn listed(&self) -> usize {
        if let Self::Values(values) = self { values.len() } else { 0 }
    }

    pub fn write(&self, notation: Notation) -> Value {
        match *self {
            Self::Value(value) => choice("value", notation.write(value)),
            Self::Counter { is_rising, start, step, count } => choice(
                if is_rising { "increment" } else { "decrement" },
                json!({"start": notation.write(start), "step": notation.write(step), "count": count}),
            ),
            Self::Values(ref values) => {
                choice("values", values.iter().map(|&value| notation.write(value)).collect())
            }
        }
    }
}

/// OTG's form of one alternative among several.
pub(super) fn choice(name: &str, value: Value) -> Value {
    json!({"choice": name, name: value})
}

/// The length of the shortest start that gives all of `values` when repeated.
fn period(values: &[u128]) -> usize {
    // For each prefix, the longest proper prefix that also ends it.
    let mut borders = vec![0; values.len()];
    for end in 1..values.len() {
        let mut border = borders[end - 1];
        while border > 0 && values[end] != values[border] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(values[end] == values[border]);
    }
    values.len() - borders[values.len() - 1]
}

//! The values that a filter spells out.

use crate::decode::catalog::{Entry, Kind};
use crate::decode::value::Value;
use sinckit_wire::text;
use std::cmp::Ordering;
use std::net::IpAddr;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Also a time, in nanoseconds.
    Integer(i128),
    Real(f64),
    /// The addresses of a prefix, or one address.
    Addresses {
        first: u128,
        last: u128,
    },
    Bytes(Vec<u8>),
}

impl Constant {
    /// Reads `word` as a value of `field`.
    pub fn parse(word: &str, is_quoted: bool, field: &Entry) -> Result<Self, String> {
        let (constant, wanted) = match field.kind {
            Kind::Presence => {
                return Err(format!("`{}` has no value; its name alone is the test", field.name));
            }
            Kind::Number | Kind::Hex(_) => return unsigned(word, field),
            Kind::Element => {
                let real = || word.parse().ok().map(Self::Real);
                (integer(word).map(Self::Integer).or_else(real), "a number")
            }
            Kind::Time => (nanoseconds(word).map(Self::Integer), "a time in seconds"),
            Kind::Mac => (mac(word), "a MAC address"),
            Kind::Ipv4 => (prefix(word, 32), "an IPv4 address or prefix"),
            Kind::Ipv6 => (prefix(word, 128), "an IPv6 address or prefix"),
            Kind::Bytes if !is_quoted => {
                (text::parse_hex(word).ok().map(Self::Bytes), "bytes in hex, or a quoted string")
            }
            Kind::Bytes | Kind::Text => return Ok(Self::Bytes(word.into())),
        };
        let (word, name) = (text::excerpt(word), field.name);
        constant.ok_or_else(|| format!("`{word}` is not {wanted}, which `{name}` needs"))
    }

    /// Where `value` stands in relation to this.
    #[inline]
    pub fn place_of(&self, value: Value<'_>) -> Option<Ordering> {
        match (self, value) {
            (&Self::Integer(integer), _) => value.order(Value::Integer(integer)),
            // The plugin shows an element as text, in which `NaN` equals itself.
            (&Self::Real(real), _) if real.is_nan() => {
                value.order(value).is_none().then_some(Ordering::Equal)
            }
            // 0.1 is to equal the nearest value of the field's own type.
            (&Self::Real(real), Value::Single(single)) => single.partial_cmp(&(real as f32)),
            (&Self::Real(real), _) => value.order(Value::Double(real)),
            (&Self::Addresses { first, last }, Value::Address(address)) => {
                Some(address.cmp(&address.clamp(first, last)))
            }
            (Self::Bytes(bytes), _) => value.order(Value::Bytes(bytes)),
            _ => None,
        }
    }
}

fn unsigned(word: &str, field: &Entry) -> Result<Constant, String> {
    let labels = field.labels.iter().map(|(value, label)| (*value, label.as_str()));
    let truths = [(0, "false"), (1, "true")].into_iter().filter(|_| field.width == Some(1));
    let mut labels = labels.chain(truths);
    let names: Vec<&str> = labels.clone().map(|(_, label)| label).collect();
    let most = u64::MAX >> (64 - field.width.unwrap_or(64).clamp(1, 64));
    let (shown, name) = (text::excerpt(word), field.name);
    match (integer(word), labels.find(|(_, label)| label.eq_ignore_ascii_case(word))) {
        (Some(number), _) if (0..=most.into()).contains(&number) => Ok(Constant::Integer(number)),
        (Some(_), _) => Err(format!("`{name}` is between 0 and {most}, so never {shown}")),
        (None, Some((value, _))) => Ok(Constant::Integer(value.into())),
        _ if names.is_empty() => Err(format!("`{shown}` is not an integer, which `{name}` needs")),
        _ => Err(text::unknown("label", word, names)),
    }
}

/// As in C and in Wireshark, a leading zero means octal.
fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    u64::from_str_radix(digits, radix).ok().map(|magnitude| sign * i128::from(magnitude))
}

fn nanoseconds(word: &str) -> Option<i128> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    let is_sound = fraction.len() <= 9 && word.contains(|digit: char| digit.is_ascii_digit());
    format!("{whole}{fraction:0<9}").parse().ok().filter(|_| is_sound)
}

fn mac(word: &str) -> Option<Constant> {
    let Value::Address(address) = sinckit_wire::Value::Mac(word.parse().ok()?).into() else {
        return None;
    };
    Some(Constant::Addresses { first: address, last: address })
}

fn prefix(word: &str, width: u32) -> Option<Constant> {
    let (address, length) = match word.split_once('/') {
        Some((address, length)) => (address, length.parse().ok()?),
        None => (word, width),
    };
    let address = match (address.parse().ok()?, width) {
        (IpAddr::V4(address), 32) => address.to_bits().into(),
        (IpAddr::V6(address), 128) => address.to_bits(),
        _ => return None,
    };
    let hosts = !u128::MAX.unbounded_shl(width.checked_sub(length)?);
    Some(Constant::Addresses { first: address & !hosts, last: address | hosts })
}

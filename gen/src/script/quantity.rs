//! Times, counts and runs of bytes, some of which follow the profile.

use super::form::{Form, Scalar, natural};
use crate::problem::{Problem, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;
use sinckit_wire::units::{self, SECOND, Span};
use sinckit_wire::yaml::Path;
use sinckit_wire::{BitRate, Nanos, Profile, Topology, text};
use std::num::NonZeroU64;

/// Short enough that every delay of a packet, added up, cannot overflow.
pub(crate) const LONGEST_TIME: Nanos = 30 * 86_400 * SECOND;
pub(super) const TIMERS: [&str; 7] =
    ["timeout", "slack", "retain", "react", "release", "hold", "drain"];

/// The rate of the slowest of the device's links.
pub(crate) fn link_rate(topology: &Topology, path: &Path) -> Result<BitRate> {
    let device = topology.device.as_ref();
    let own = topology.links.iter().filter(|link| device.is_some_and(|it| link.ends.contains(it)));
    let lack = "no link of the topology's `device` has a `rate`";
    own.filter_map(|link| link.rate).min().ok_or_else(|| Problem::unsupported(path, lack))
}

/// A sum of spans and of the profile's timers, like `0.5 timeout` or `timeout + slack + 1ms`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Time {
    fixed: Nanos,
    timers: [f64; TIMERS.len()],
}

impl Time {
    pub fn resolve(self, profile: &Profile, topology: &Topology, path: &Path) -> Result<Nanos> {
        let (Profile { sinc, ccm, .. }, [timers @ .., drains]) = (profile, self.timers);
        let spans = [sinc.timeout, sinc.slack, sinc.retain, ccm.react, ccm.release, ccm.hold];
        let terms = spans.into_iter().zip(timers);
        let mut relative: f64 = terms.map(|(span, times)| span.0 as f64 * times).sum();
        if drains != 0.0 {
            relative += drains * 8e9 * ccm.high.0 as f64 / link_rate(topology, path)?.0 as f64;
        }
        match self.fixed.saturating_add(relative.round() as Nanos) {
            nanos @ 0..=LONGEST_TIME => Ok(nanos),
            ..0 => Err(Problem::new(path, "this time comes out below zero")),
            _ => Err(Problem::new(path, "this time comes out longer than 30 days")),
        }
    }

    fn add(&mut self, term: &str, sign: Nanos) -> std::result::Result<(), String> {
        let term = term.trim();
        let timer = (0..).zip(TIMERS).find_map(|(at, name)| Some((at, term.strip_suffix(name)?)));
        let Some((at, factor)) = timer else {
            let hint = |error| format!("{error}; a time may also name {}", TIMERS.join(", "));
            self.fixed = self.fixed.saturating_add(sign * term.parse::<Span>().map_err(hint)?.0);
            return Ok(());
        };
        let factor = match factor.trim_end_matches([' ', '*']) {
            "" => Some(1.0),
            number => units::parse_float(number).filter(|number| number.abs() < 1e12),
        };
        let unreadable = || format!("`{}` is not a time like `0.5 timeout`", text::excerpt(term));
        self.timers[at] += sign as f64 * factor.ok_or_else(unreadable)?;
        Ok(())
    }
}

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let mut time = Self::default();
        if let Ok(Span(fixed)) = text.parse() {
            return Ok(Self { fixed, ..time });
        }
        for sum in text.to_lowercase().split('+') {
            for (index, term) in sum.split(" - ").enumerate() {
                time.add(term, if index == 0 { 1 } else { -1 })?;
            }
        }
        Ok(time)
    }
}

/// A count that one of the profile's limits bears on.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Form<IgnoredAny, UpTo>")]
pub(crate) enum Amount {
    Exactly(u64),
    UpTo(u64),
    Limit { plus: u64 },
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UpTo {
    up_to: NonZeroU64,
}

impl Amount {
    /// `limit` is the profile's `limits.{name}`.
    pub fn resolve(self, name: &str, limit: Option<u64>, path: &Path) -> Result<u64> {
        match (self, limit) {
            (Self::Exactly(count), _) | (Self::UpTo(count), None) => Ok(count),
            (Self::UpTo(count), Some(limit)) => Ok(count.min(limit)),
            (Self::Limit { plus }, Some(limit)) => Ok(limit.saturating_add(plus)),
            (Self::Limit { .. }, None) => {
                Err(Problem::unsupported(path, format!("the profile sets no `limits.{name}`")))
            }
        }
    }
}

impl<L> TryFrom<Form<L, UpTo>> for Amount {
    type Error = String;

    fn try_from(form: Form<L, UpTo>) -> std::result::Result<Self, String> {
        const EXPECTED: &str = "expected a count of at least 1, `{up_to: N}` or `limit + N`";
        let scalar = match form {
            Form::One(scalar) => scalar,
            Form::Map(UpTo { up_to }) => return Ok(Self::UpTo(up_to.get())),
            Form::List(_) => return Err(format!("{EXPECTED}, found a list")),
        };
        let amount = match scalar.text.to_lowercase().replace(' ', "").strip_prefix("limit") {
            Some("") => Some(Self::Limit { plus: 0 }),
            Some(rest) => (rest.strip_prefix('+').and_then(|plus| plus.parse().ok()))
                .map(|plus| Self::Limit { plus }),
            None => natural(&scalar).ok().filter(|&count| count > 0).map(Self::Exactly),
        };
        amount.ok_or_else(|| format!("{EXPECTED}, found {scalar}"))
    }
}

/// So many bytes of filler, or `{hex: "01 02"}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Form<IgnoredAny, Hex>")]
pub(crate) enum Bytes {
    Filler(u16),
    Given(Vec<u8>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hex {
    hex: Scalar,
}

impl Bytes {
    /// The filler is not zeros, so that a device that takes it for data gets a wrong result.
    pub fn to_vec(&self) -> Vec<u8> {
        match self {
            Self::Filler(len) => (0xA1..=0xAF).cycle().take(usize::from(*len)).collect(),
            Self::Given(bytes) => bytes.clone(),
        }
    }
}

impl TryFrom<Form<IgnoredAny, Hex>> for Bytes {
    type Error = String;

    fn try_from(form: Form<IgnoredAny, Hex>) -> std::result::Result<Self, String> {
        let looks_like_hex = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let bytes = match form {
            Form::Map(Hex { hex }) => {
                Some(hex.hex()?).filter(|bytes| bytes.len() <= u16::MAX.into()).map(Self::Given)
            }
            Form::One(len) if !looks_like_hex(&len.text) => {
                len.integer().and_then(|len| len.try_into().ok()).map(Self::Filler)
            }
            _ => None,
        };
        bytes.ok_or("expected a length, or bytes like `{hex: \"01 ff\"}`; at most 65535".into())
    }
}

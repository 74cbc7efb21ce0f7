//! Where a cut runs, as people write it.

use sinckit_wire::text::excerpt;
use sinckit_wire::units::{self, SECOND, Span};
use sinckit_wire::{Frame, Nanos};
use std::str::FromStr;

/// Numbers and ranges, as in `7,10-19`. A range whose end is the lower wraps around, as SeqNum does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers(Vec<(u32, u32)>);

impl Numbers {
    pub fn parse(text: &str, most: u32) -> Result<Self, String> {
        text.split(',').map(|part| range(part, most)).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn has(&self, number: u32) -> bool {
        self.0.iter().any(|&(first, last)| number.wrapping_sub(first) <= last.wrapping_sub(first))
    }
}

/// `7`, `10-19`, or `10-` for all from there on.
pub fn range(text: &str, most: u32) -> Result<(u32, u32), String> {
    let number = |text: &str| {
        let number =
            units::parse_integer(text.trim()).and_then(|number| u32::try_from(number).ok());
        let problem = || format!("`{}` is not a number from 0 to {most}", excerpt(text));
        number.filter(|&number| number <= most).ok_or_else(problem)
    };
    match text.split_once('-').filter(|(first, _)| !first.is_empty()) {
        Some((first, "")) => Ok((number(first)?, most)),
        Some((first, last)) => Ok((number(first)?, number(last)?)),
        None => number(text).map(|only| (only, only)),
    }
}

/// `250ms` after the first frame, `1766361926.5` seconds since 1970, or `2026-01-31T12:00:00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    AfterStart(Nanos),
    At(Nanos),
}

impl Moment {
    /// Before the start, every moment after it is still to come.
    pub(super) fn resolve(self, start: Option<Nanos>) -> Nanos {
        match self {
            Self::AfterStart(span) => start.map_or(Nanos::MAX, |start| start.saturating_add(span)),
            Self::At(time) => time,
        }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
        let time = if !seconds.is_empty() && is_digits(seconds) && is_digits(fraction) {
            let nanos: Nanos = format!("{fraction:0<9}")[..9].parse().unwrap_or(0);
            seconds
                .parse()
                .ok()
                .and_then(|whole: Nanos| whole.checked_mul(SECOND)?.checked_add(nanos))
        } else if text.contains(':') {
            let date = chrono::DateTime::parse_from_rfc3339(text).map_err(|_| {
                format!("`{}` is no date with a zone, like 2026-01-31T12:00:00.5Z", excerpt(text))
            })?;
            date.timestamp_nanos_opt()
        } else {
            return text.parse().map(|Span(span)| Self::AfterStart(span));
        };
        let outside = || format!("`{}` is outside the years 1970 to 2255", excerpt(text));
        time.filter(|time| (0..=Frame::LATEST).contains(time)).map(Self::At).ok_or_else(outside)
    }
}

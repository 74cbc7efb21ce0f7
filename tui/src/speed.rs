//! How fast a recording plays.

use sinckit_wire::units::{SECOND, parse_float};
use sinckit_wire::{Nanos, text};
use std::fmt;
use std::str::FromStr;

/// Recorded time to real time; infinite for as fast as it can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed(f64);

impl Default for Speed {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Speed {
    pub const MAX: Self = Self(f64::INFINITY);

    pub fn factor(self) -> f64 {
        self.0
    }

    /// Real time if that can be watched, and otherwise what makes it last 10 to 25 seconds.
    pub fn to_watch(length: Nanos) -> Self {
        match length {
            0 => Self::default(),
            _ if (2 * SECOND..=60 * SECOND).contains(&length) => Self::default(),
            _ => Self(length as f64 / (10 * SECOND) as f64 * 1.01).slower(),
        }
    }

    pub(crate) fn faster(self) -> Self {
        Self(Self::ladder().find(|&step| step > self.0 * 1.001).unwrap_or(f64::INFINITY))
    }

    pub(crate) fn slower(self) -> Self {
        let below = Self::ladder().take_while(|&step| step < self.0 / 1.001).last();
        Self(below.or(Self::ladder().next()).unwrap_or(self.0))
    }

    fn ladder() -> impl Iterator<Item = f64> {
        (-7..=4).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
    }
}

impl FromStr for Speed {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let number = given.trim().trim_end_matches(['x', 'X', '×']);
        let factor = match number.split_once('/') {
            _ if given.trim().eq_ignore_ascii_case("max") => return Ok(Self::MAX),
            Some((over, under)) => parse_float(over).zip(parse_float(under)).map(|(a, b)| a / b),
            None => parse_float(number),
        };
        factor.filter(|factor| factor.is_normal() && *factor > 0.0).map(Self).ok_or_else(|| {
            format!("`{}` is no speed; write it like 2, 0.5, 1/1000 or max", text::excerpt(given))
        })
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = |value: f64| (value * 100.0).round() / 100.0;
        match self.0 {
            f64::INFINITY => write!(f, "max"),
            factor if factor < 0.1 => write!(f, "1/{}×", (1.0 / factor).round()),
            factor => write!(f, "{}×", rounded(factor)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinckit_wire::units::MILLISECOND;

    #[test]
    fn a_recording_plays_at_a_speed_that_can_be_watched() {
        let shown = |length| Speed::to_watch(length).to_string();
        assert_eq!(shown(3 * MILLISECOND), "1/5000×");
        assert_eq!(shown(10 * MILLISECOND), "1/1000×");
        assert_eq!(shown(30 * SECOND), "1×");
        assert_eq!(shown(3600 * SECOND), "200×");
    }

    #[test]
    fn the_ladder_has_two_ends() {
        assert_eq!(Speed(50_000.0).faster(), Speed::MAX);
        assert_eq!(Speed::MAX.slower(), Speed(50_000.0));
        assert_eq!(Speed(1e-7).slower().to_string(), "1/10000000×");
        assert_eq!(Speed(3.0).slower().faster(), Speed(5.0));
    }

    #[test]
    fn it_is_read_as_people_write_it() {
        for (given, factor) in
            [("2x", 2.0), ("0.5", 0.5), ("1/1000×", 1e-3), ("MAX", f64::INFINITY)]
        {
            assert_eq!(given.parse(), Ok(Speed(factor)));
        }
        for bad in ["0", "-1", "1/0", "nan", "fast", ""] {
            assert!(bad.parse::<Speed>().is_err(), "{bad}");
        }
    }
}

//! One vocabulary for every field: a value, a list, a counter, or a random draw.

use crate::problem::{At, Problem, Result};
use crate::random::Random;
use crate::script::{self, Bounds, Counter, Form, Scalar};
use sinckit_ops::{ElementType, FloatFormat};
use sinckit_wire::yaml::Path;
use sinckit_wire::{Mac, units};
use std::net::{Ipv4Addr, Ipv6Addr};

/// The values that a field can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    /// Of so many bits.
    Unsigned(u32),
    Signed(u32),
    Float(FloatFormat),
    Mac,
    Ipv4,
    Ipv6,
}

impl Domain {
    /// No type means bytes.
    pub fn of(element: Option<ElementType>) -> Self {
        let Some(element) = element else { return Self::Unsigned(8) };
        let width = 8 * element.size() as u32;
        match element.float() {
            Some(float) => Self::Float(float),
            None if element.bounds().0 < 0 => Self::Signed(width),
            None => Self::Unsigned(width),
        }
    }

    fn width(self) -> u32 {
        match self {
            Self::Unsigned(width) | Self::Signed(width) => width,
            Self::Float(_) => 64,
            Self::Mac => 48,
            Self::Ipv4 => 32,
            Self::Ipv6 => 128,
        }
    }

    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width())
    }

    /// The bits of the least integer. Subtracting them puts any integers in order.
    fn least(self) -> u128 {
        if let Self::Signed(width) = self { u128::MAX << (width - 1) } else { 0 }
    }

    pub fn bits(self, scalar: &Scalar) -> std::result::Result<u128, String> {
        let text = scalar.text.trim();
        let not = |what: &str| format!("{scalar} is not {what}");
        match self {
            Self::Float(float) => Ok(float.nearest(real(float, scalar)?).into()),
            _ if scalar.is("min") => Ok(self.least()),
            _ if scalar.is("max") => Ok(self.least().wrapping_add(self.mask())),
            Self::Mac => text.parse().map(mac_bits),
            Self::Ipv4 => (text.parse::<Ipv4Addr>().map(|address| address.to_bits().into()))
                .map_err(|_| not("an IPv4 address")),
            Self::Ipv6 => text.parse().map(Ipv6Addr::to_bits).map_err(|_| not("an IPv6 address")),
            Self::Unsigned(1) if scalar.is("true") || scalar.is("false") => {
                Ok(scalar.is("true").into())
            }
            Self::Unsigned(width) | Self::Signed(width) => {
                let bits = scalar.integer().ok_or_else(|| not("a whole number"))? as u128;
                let (least, most) = (self.least() as i128, self.least().wrapping_add(self.mask()));
                let unit = if width == 1 { "bit" } else { "bits" };
                (bits.wrapping_sub(self.least()) <= self.mask()).then_some(bits).ok_or_else(|| {
                    format!("{scalar} does not fit in {width} {unit}: give {least} to {most}")
                })
            }
        }
    }
}

pub(crate) fn mac_bits(mac: Mac) -> u128 {
    sinckit_ops::ByteOrder::Big.read(&mac.0).into()
}

fn real(float: FloatFormat, scalar: &Scalar) -> std::result::Result<f64, String> {
    match units::parse_float(&scalar.text) {
        None if scalar.is("min") => Ok(-float.largest()),
        None if scalar.is("max") => Ok(float.largest()),
        None => Err(format!("{scalar} is not a number, `nan` or `inf`")),
        Some(value) if value.is_finite() && float.value(float.nearest(value)).is_infinite() => {
            Err(format!("{scalar} does not fit: the type's largest is {:e}", float.largest()))
        }
        Some(value) => Ok(value),
    }
}

/// The values that a pattern spells out, if it is a value or a list.
pub(crate) fn listed<'a>(
    written: &'a script::Pattern,
    path: &Path,
) -> Result<Option<&'a [Scalar]>> {
    let scalars = match written {
        Form::One(scalar) if scalar.is("random") => None,
        Form::One(scalar) => Some(std::slice::from_ref(scalar)),
        Form::List(scalars) => Some(scalars.as_slice()),
        Form::Map(keys) => {
            let counters = [&keys.increment, &keys.decrement].map(Option::is_some);
            let lists = [keys.value.is_some(), keys.values.is_some(), keys.by_source.is_some()];
            let given = counters.into_iter().chain(lists).chain([keys.random.is_some()]);
            if given.filter(|&given| given).count() != 1 {
                let message = "a pattern has exactly one of `value`, `values`, `increment`, \
                               `decrement` and `random`, and that one is not left empty";
                return Err(Problem::new(path, message));
            }
            keys.value.as_ref().map(std::slice::from_ref).or(keys.values.as_deref())
        }
    };
    match scalars {
        Some([]) => Err(Problem::new(path, "a list needs at least one value")),
        scalars => Ok(scalars),
    }
}

/// Gives bits, of which a field takes as many as it is wide.
#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    List(Vec<u128>),
    Counter { start: u128, step: u128, cycle: Cycle },
    Random { least: u128, span: u128 },
    FloatCounter { float: FloatFormat, start: f64, step: f64, cycle: Cycle },
    FloatRandom { float: FloatFormat, min: f64, max: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    hold: u64,
    count: u64,
}

impl Cycle {
    #[inline]
    fn steps(self, position: u64) -> u64 {
        // A division costs more than all the rest of a value.
        if self.hold == 1 && position < self.count {
            return position;
        }
        position / self.hold % self.count
    }
}

impl Pattern {
    pub fn compile(written: &script::Pattern, domain: Domain, path: &Path) -> Result<Self> {
        if let Some(scalars) = listed(written, path)? {
            let bits = (0..).zip(scalars).map(|(index, scalar)| {
                let in_list = matches!(written, Form::List(_));
                let place = || if in_list { path.index(index) } else { path.clone() };
                domain.bits(scalar).map_err(|message| Problem::new(&place(), message))
            });
            return bits.collect::<Result<_>>().map(Self::List);
        }
        let Form::Map(keys) = written else {
            return Self::random(&Bounds::default(), domain, path);
        };
        match (&keys.increment, &keys.decrement, &keys.random) {
            (Some(up), ..) => Self::counter(up, 1, domain, &path.key("increment")),
            (_, Some(down), _) => Self::counter(down, -1, domain, &path.key("decrement")),
            (.., Some(bounds)) => Self::random(bounds, domain, &path.key("random")),
            _ => Err(Problem::new(path, "`by_source` is only for the `values` of an entry")),
        }
    }

    /// Small enough that sums seldom overflow, and wide enough to use both halves of an element.
    pub fn typical(domain: Domain) -> Self {
        let span = match domain.width() {
            8 => 255,
            32 => 2_000_000,
            _ => 2_000_000_000_000u128,
        };
        match domain {
            Domain::Float(float) => Self::FloatRandom { float, min: -1.0, max: 1.0 },
            Domain::Signed(_) => Self::Random { least: (span / 2).wrapping_neg(), span },
            _ => Self::Random { least: 0, span },
        }
    }

    fn counter(written: &Counter, sign: i8, domain: Domain, path: &Path) -> Result<Self> {
        let cycle = Cycle {
            hold: written.hold.map_or(1, u64::from),
            count: written.count.map_or(u64::MAX, u64::from),
        };
        let (start, step) = (written.start.as_ref(), written.step.as_ref());
        if let Domain::Float(float) = domain {
            let start = finite(float, start, 0.0).at(&path.key("start"))?;
            let step = f64::from(sign) * finite(float, step, 1.0).at(&path.key("step"))?;
            return Ok(Self::FloatCounter { float, start, step, cycle });
        }
        let start = start.map_or(Ok(0), |start| domain.bits(start)).at(&path.key("start"))?;
        // An address may step by a number, or by an address like 0.0.1.0.
        let step = step.map_or(Ok(1), |step| match step.integer() {
            Some(_) => Domain::Unsigned(domain.width()).bits(step),
            None => domain.bits(step),
        });
        let step = step.at(&path.key("step"))?.wrapping_mul(sign as u128);
        Ok(Self::Counter { start, step, cycle })
    }

    fn random(bounds: &Bounds, domain: Domain, path: &Path) -> Result<Self> {
        let (min, max) = (bounds.min.as_ref(), bounds.max.as_ref());
        let (min_path, max_path) = (path.key("min"), path.key("max"));
        if let Domain::Float(float) = domain {
            let min = finite(float, min, -1.0).at(&min_path)?;
            let max = finite(float, max, 1.0).at(&max_path)?;
            return (min <= max)
                .then_some(Self::FloatRandom { float, min, max })
                .ok_or_else(|| Problem::new(path, format!("`min` {min} is above `max` {max}")));
        }
        let rank =
            |bound: &Scalar| Ok::<_, String>(domain.bits(bound)?.wrapping_sub(domain.least()));
        let min = min.map_or(Ok(0), rank).at(&min_path)?;
        let max = max.map_or(Ok(domain.mask()), rank).at(&max_path)?;
        let span = max.checked_sub(min).ok_or("`min` is above `max`").at(path)?;
        Ok(Self::Random { least: min.wrapping_add(domain.least()), span })
    }

    #[inline(always)]
    pub fn value(&self, position: u64, random: &mut Random) -> u128 {
        match *self {
            Self::List(ref values) => values[(position % values.len() as u64) as usize],
            Self::Counter { start, step, cycle } => {
                start.wrapping_add(step.wrapping_mul(cycle.steps(position).into()))
            }
            Self::Random { least, span } => least.wrapping_add(random.up_to(span)),
            Self::FloatCounter { float, start, step, cycle } => {
                float.nearest(start + step * cycle.steps(position) as f64).into()
            }
            Self::FloatRandom { float, min, max } => {
                let weight = random.fraction();
                float.nearest((min * (1.0 - weight) + max * weight).clamp(min, max)).into()
            }
        }
    }
}

fn finite(
    float: FloatFormat,
    scalar: Option<&Scalar>,
    default: f64,
) -> std::result::Result<f64, String> {
    let value = scalar.map_or(Ok(default), |scalar| real(float, scalar))?;
    value.is_finite().then_some(value).ok_or_else(|| "this must be a finite number".into())
}

//! How far two floats may be apart.

use sinckit_ops::ElementType;

/// A pair of floats passes if it is within any one of these. With none, their bits must be equal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    pub absolute: Option<f64>,
    /// As a share of the larger magnitude.
    pub relative: Option<f64>,
    /// In steps from one value of the element type to the next.
    pub ulps: Option<u64>,
}

/// The distance between two finite floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Gap {
    pub absolute: f64,
    pub relative: f64,
    pub ulps: u64,
}

impl Gap {
    pub(super) fn between(element: ElementType, bits: [u64; 2]) -> Option<Self> {
        let float = element.float()?;
        let [a, b] = bits.map(|bits| float.value(bits));
        let sign = 1 << (8 * element.size() - 1);
        let [first, second] = bits.map(|bits| match bits & sign {
            0 => i128::from(bits),
            _ => -i128::from(bits ^ sign),
        });
        let (absolute, larger) = ((a - b).abs().min(f64::MAX), a.abs().max(b.abs()));
        let relative = if a == b { 0.0 } else { (a / larger - b / larger).abs() };
        let ulps = first.abs_diff(second) as u64;
        (a.is_finite() && b.is_finite()).then_some(Self { absolute, relative, ulps })
    }

    pub(super) fn max(self, other: Self) -> Self {
        Self {
            absolute: self.absolute.max(other.absolute),
            relative: self.relative.max(other.relative),
            ulps: self.ulps.max(other.ulps),
        }
    }
}

impl Tolerance {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// Any tolerance makes one NaN as good as another, and none covers an infinity.
    pub(super) fn allows(&self, element: ElementType, bits: [u64; 2]) -> bool {
        let is_nan = |&bits: &u64| element.float().is_some_and(|float| float.value(bits).is_nan());
        match Gap::between(element, bits) {
            None => self.is_given() && bits.iter().all(is_nan),
            Some(gap) => {
                self.absolute.is_some_and(|most| gap.absolute <= most)
                    || self.relative.is_some_and(|most| gap.relative <= most)
                    || self.ulps.is_some_and(|most| gap.ulps <= most)
            }
        }
    }
}

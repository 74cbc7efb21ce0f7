//! The float results that some order and grouping can give.

use sinckit_ops::{Arithmetic, FloatFormat, Operator, Rounding, Subnormals};

/// Brings any 65,535 finite values so low that their sum is finite too, and loses no digit.
const SCALE_DOWN: f64 = 1.0 / (1u64 << 20) as f64;
/// Covers the rounding in working out the bound itself.
const MARGIN: f64 = 1.0 + 1e-9;

fn roundoff(float: FloatFormat, arithmetic: Arithmetic) -> f64 {
    float.unit_roundoff() * if arithmetic.rounding == Rounding::Truncate { 2.0 } else { 1.0 }
}

/// The share of the addends' magnitudes by which their sum may be off.
pub(super) fn growth(float: FloatFormat, arithmetic: Arithmetic, addends: usize) -> f64 {
    ((addends as f64 - 1.0) * roundoff(float, arithmetic).ln_1p()).exp_m1()
}

/// A column of addends. The finite figures are multiplied by `scale`.
pub(super) struct Sum {
    scale: f64,
    /// The exact sum of the finite addends is `high + low`.
    high: f64,
    low: f64,
    /// The magnitudes of the positive addends together, and of the negative ones.
    parts: [f64; 2],
    infinite: [bool; 2],
    has_nan: bool,
    /// The greatest legal distance from the exact sum.
    bound: f64,
    /// Whether some order overflows upwards, and downwards.
    overflows: [bool; 2],
    largest: f64,
    truncates: bool,
}

impl Sum {
    pub fn of(float: FloatFormat, arithmetic: Arithmetic, column: &[u64]) -> Self {
        let values = column.iter().map(|&bits| float.value(bits));
        let huge = values.clone().any(|value| value.abs() > f64::MAX * SCALE_DOWN);
        let scale = if huge { SCALE_DOWN } else { 1.0 };
        let (mut high, mut low, mut parts) = (0.0, 0.0, [0.0; 2]);
        let (mut infinite, mut has_nan) = ([false; 2], false);
        let mut addends = [0.0; 2];
        for value in values {
            let sign = usize::from(value < 0.0);
            has_nan |= value.is_nan();
            infinite[sign] |= value.is_infinite();
            if value.is_finite() {
                let (sum, error) = FloatFormat::two_sum(high, value * scale);
                (high, low) = (sum, low + error);
                parts[sign] += value.abs() * scale;
                addends[sign] += f64::from(u8::from(value != 0.0));
            }
        }
        let truncates = arithmetic.rounding == Rounding::Truncate;
        let (roundoff, count) = (roundoff(float, arithmetic), column.len() as f64);
        let growth = growth(float, arithmetic, column.len()) * MARGIN;
        let flushed = match arithmetic.subnormals {
            Subnormals::Flush => count * float.smallest_normal() * scale,
            Subnormals::Keep => 0.0,
        };
        let bound = growth * (parts[0] + parts[1]) + flushed;
        let largest = float.largest() * scale;
        // Addends of the other sign only ever pull a partial sum back.
        let limit = if truncates { largest } else { largest * (1.0 + roundoff / 2.0) };
        let overflows = [0, 1].map(|sign| {
            // The margin is far wider than a step of an f64, and this sum is rounded as the device's is.
            if float == FloatFormat::F64 && !truncates && addends[sign] == 2.0 {
                return parts[sign] > largest;
            }
            addends[sign] >= 2.0
                && parts[sign] * ((addends[sign] - 2.0) * roundoff.ln_1p()).exp() * MARGIN >= limit
        });
        Self { scale, high, low, parts, infinite, has_nan, bound, overflows, largest, truncates }
    }

    pub fn bound(&self) -> f64 {
        self.bound / self.scale
    }

    pub fn accepts(&self, actual: f64) -> bool {
        let overflows = self.overflows;
        let [up, down] = [0, 1].map(|sign| self.infinite[sign] || overflows[sign]);
        let must_be_nan = self.has_nan || self.infinite == [true, true];
        if actual.is_nan() || must_be_nan {
            return actual.is_nan() && (must_be_nan || up && down);
        }
        if actual.is_infinite() {
            return if actual > 0.0 { up && !self.infinite[1] } else { down && !self.infinite[0] };
        }
        if self.infinite.contains(&true) {
            return false;
        }
        let actual = actual * self.scale;
        if ((actual - self.high) - self.low).abs() <= self.bound {
            return true;
        }
        self.truncates && overflows.contains(&true) && self.accepts_clamped(actual)
    }

    /// Truncation stops at the largest finite value, and later addends go on from there.
    fn accepts_clamped(&self, actual: f64) -> bool {
        let [positive, negative] = self.parts;
        let least = (positive.min(self.largest) - negative).max(-self.largest);
        let most = (positive - negative.min(self.largest)).min(self.largest);
        (least - self.bound..=most + self.bound).contains(&actual)
            || actual.abs() == self.largest && self.overflows[usize::from(actual < 0.0)]
    }
}

/// Whether `actual` is a legal minimum or maximum: NaN may win or be skipped, and zeros are equal.
pub(super) fn is_extreme(
    float: FloatFormat,
    arithmetic: Arithmetic,
    operator: Operator,
    column: &[u64],
    actual: u64,
) -> bool {
    let value = |bits: u64| match arithmetic.subnormals {
        Subnormals::Flush => float.value(float.flush(bits)),
        Subnormals::Keep => float.value(bits),
    };
    let mut values = column.iter().map(|&bits| value(bits));
    if value(actual).is_nan() {
        return values.any(f64::is_nan);
    }
    let pick = if operator == Operator::Min { f64::min } else { f64::max };
    values.reduce(pick) == Some(value(actual))
}

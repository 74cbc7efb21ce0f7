//! Jobs compute and exchange in turns, so a port's past bursts tell of its next.

use super::INTERVALS_AHEAD;

/// A shorter lull is part of its burst.
const LEAST_LULL: u32 = 3;
const LULLS_KEPT: usize = 4;

/// Lengths are in intervals, and 0 where there has been none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rhythm {
    /// Since the latest burst began, and since it was last seen.
    age: u32,
    lull: u32,
    /// The latest first.
    lulls: [u32; LULLS_KEPT],
    bursts: [u32; 2],
}

impl Rhythm {
    pub const FEATURES: usize = 9;

    pub fn push(&mut self, is_on: bool) {
        if is_on && self.lull >= LEAST_LULL {
            self.lulls.rotate_right(1);
            self.lulls[0] = self.lull;
            self.bursts = [self.age - self.lull, self.bursts[0]];
            (self.age, self.lull) = (0, 0);
        }
        if is_on || self.age > 0 {
            self.age = self.age.saturating_add(1);
            self.lull = if is_on { 0 } else { self.lull.saturating_add(1) };
        }
    }

    pub fn features(&self) -> [f32; Self::FEATURES] {
        if self.age == 0 {
            return [0.0; Self::FEATURES];
        }
        let (lull, burst) = (self.lull as f32, (self.age - self.lull) as f32);
        // How well a lull of that length would end within the horizon.
        let due = |length: u32| {
            let (left, slack) = (length as f32 - lull, 1.0 + 0.1 * length as f32);
            let miss = (left - INTERVALS_AHEAD as f32).max(-left).max(0.0) / slack;
            if length == 0 { 0.0 } else { 1.0 / (1.0 + miss * miss) }
        };
        let past_end = |length: u32| match length {
            0 => 0.0,
            _ => ((burst + 1.0 - length as f32) / (2.0 + 0.2 * length as f32)).clamp(-1.0, 1.0),
        };
        let known = self.lulls.iter().filter(|&&length| length > 0).count().max(1) as f32;
        let longer = self.lulls.iter().filter(|&&length| length > self.lull).count() as f32;
        let (all_due, [last, before, ..]) = (self.lulls.map(due).iter().sum::<f32>(), self.lulls);
        [
            4.0 / (4.0 + lull),
            burst / (8.0 + burst),
            due(last),
            all_due / known,
            (all_due / (longer + 0.5)).min(2.0),
            longer / known,
            last.min(before) as f32 / last.max(before).max(1) as f32,
            past_end(self.bursts[0]),
            past_end(self.bursts[1]),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_due_when_the_usual_lull_nears_its_end() {
        let mut rhythm = Rhythm::default();
        let due: Vec<f32> = (0..200)
            .map(|interval| {
                rhythm.push(interval % 50 < 10 && interval % 50 != 4);
                rhythm.features()[2]
            })
            .collect();
        assert_eq!((rhythm.lulls, rhythm.bursts), ([40, 40, 40, 0], [10, 10]));
        assert_eq!(due[45], 0.0, "no lull has ended yet");
        assert!(due[165] < 0.1 && due[195] == 1.0, "{due:?}");
    }
}

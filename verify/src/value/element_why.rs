//! Looks for a pattern in the elements of a result that are wrong.

use super::{Checker, Fit, Suspect};
use sinckit_ops::Operator;
use sinckit_ops::erasure::PARAMETERS_LEN;

impl Suspect<'_> {
    pub(super) fn wrong_elements(&self, checker: &mut Checker) -> Option<String> {
        let operation = self.operation;
        let wrong: Vec<usize> = (self.wrong..self.elements())
            .filter(|&index| {
                let fit =
                    checker.check_elements(operation, self.data(), self.actual, index..index + 1);
                fit == Fit::Wrong(index)
            })
            .collect();
        let reference = checker.reference(operation, self.data(), self.actual).to_vec();
        let element = |data: &[u8], index: usize| checker.element(operation, data, index);
        let pairs = || wrong.iter().map(|&at| (element(&reference, at), element(self.actual, at)));
        let (noun, from) = match operation.operator().is_erasure_code() {
            true => ("byte", PARAMETERS_LEN),
            false => ("element", 0),
        };
        let which = match *wrong.as_slice() {
            [only] => format!("{noun} {}", only - from),
            [first, .., last] if last - first + 1 == wrong.len() => {
                format!("{noun}s {} to {}", first - from, last - from)
            }
            _ => format!("{} of {} {noun}s", wrong.len(), self.elements() - from),
        };
        let untouched =
            |data| wrong.iter().all(|&at| element(data, at) == element(self.actual, at));
        if let Some((source, ..)) = self.inputs.iter().find(|input| untouched(input.2)) {
            return Some(format!("{which} kept the data of source {source}, unreduced"));
        }
        if pairs().all(|(_, actual)| actual == 0) {
            return Some(format!("{which} came out as zero"));
        }
        let changed = pairs().fold(0, |bits, (expected, actual)| bits | expected ^ actual);
        let pattern = self.short_fraction(pairs()).or_else(|| self.lost_carry(checker));
        pattern.or_else(|| match changed.is_power_of_two() {
            true => Some(format!("bit {} of {which} is flipped", changed.trailing_zeros())),
            false => (wrong.len() > 1).then(|| format!("{which} are wrong")),
        })
    }

    fn short_fraction(&self, pairs: impl Iterator<Item = (u64, u64)>) -> Option<String> {
        let float = self.operation.element()?.float()?;
        let (zeros, close) = pairs.fold((u32::MAX, true), |(zeros, close), (expected, actual)| {
            let error = (float.value(actual) / float.value(expected) - 1.0).abs();
            (zeros.min(actual.trailing_zeros()), close && error < 0.1)
        });
        let kept = float.fraction_bits().checked_sub(zeros)?;
        (close && zeros >= 4).then(|| format!("only {kept} fraction bits were kept"))
    }

    fn lost_carry(&self, checker: &Checker) -> Option<String> {
        let element = self.operation.element().filter(|element| element.float().is_none())?;
        let width = 8 * element.size() as u32;
        let is_sum_of_lanes = |lane: u32, index: usize| {
            let read = |data| checker.element(self.operation, data, index);
            (0..width).step_by(lane as usize).all(|shift| {
                let sum = self.data().fold(0u64, |sum, data| sum.wrapping_add(read(data) >> shift));
                (sum ^ read(self.actual) >> shift) & ((1 << lane) - 1) == 0
            })
        };
        let mut lanes = [32, 16, 8].into_iter().filter(|&lane| lane < width);
        let lane = lanes.find(|&lane| (0..self.elements()).all(|at| is_sum_of_lanes(lane, at)))?;
        (self.operation.operator() == Operator::Sum)
            .then(|| format!("the carry between its {lane}-bit parts was lost"))
    }
}

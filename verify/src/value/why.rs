//! Looks for the mistake that gives exactly a wrong result.

use super::{Checker, Fit};
use crate::episode::Name;
use crate::finding::name_sources;
use sinckit_ops::erasure::PARAMETERS_LEN;
use sinckit_ops::{Arithmetic, ElementType, Operation, Operator, Overflow, Rounding, Subnormals};
use std::collections::VecDeque;

const RECENT_RESULTS: usize = 128;
/// Trying each source costs the square of their number.
const MOST_SOURCES: usize = 512;

/// The latest batches' results, one of which a stale slot would still hold.
#[derive(Debug, Default)]
pub(crate) struct Recent(VecDeque<(Name, Vec<u8>)>);

impl Recent {
    #[inline]
    pub fn push(&mut self, name: Name, data: &[u8]) {
        let oldest = if self.0.len() == RECENT_RESULTS { self.0.pop_front() } else { None };
        let (_, mut bytes) = oldest.unwrap_or_default();
        bytes.clear();
        bytes.extend_from_slice(data);
        self.0.push_back((name, bytes));
    }
}

#[derive(Debug)]
pub(crate) enum Cause {
    CountedTwice(String),
    /// Right, had the profile chosen otherwise.
    OtherChoice(String),
    Other(String),
}

impl Cause {
    pub fn text(self) -> String {
        let (Self::CountedTwice(text) | Self::OtherChoice(text) | Self::Other(text)) = self;
        text
    }
}

/// A wrong result. Every slice has the same length.
pub(crate) struct Suspect<'a> {
    pub name: Name,
    pub operation: Operation,
    pub arithmetic: Arithmetic,
    /// Each source's ID, whether it sent a repeat, and its data.
    pub inputs: Vec<(u16, bool, &'a [u8])>,
    pub actual: &'a [u8],
    /// The first wrong element.
    pub wrong: usize,
}

impl<'a> Suspect<'a> {
    pub fn cause(&self, recent: &Recent) -> Option<Cause> {
        let checker = &mut Checker::new(self.arithmetic);
        let float = self.operation.element().and_then(ElementType::float);
        let wrong = checker.element(self.operation, self.actual, self.wrong);
        // Too many mistakes end in infinity or NaN to pick one.
        if float.is_some_and(|float| !float.value(wrong).is_finite()) {
            return None;
        }
        let is_coded = self.operation.operator().is_erasure_code();
        if is_coded && self.wrong < PARAMETERS_LEN {
            return None;
        }
        let choice = if is_coded { self.other_code() } else { self.other_choice() };
        (choice.map(Cause::OtherChoice))
            .or_else(|| self.other_operation().map(Cause::Other))
            .or_else(|| self.wrong_sources(checker))
            .or_else(|| self.stale_slot(checker, recent).map(Cause::Other))
            .or_else(|| self.wrong_elements(checker).map(Cause::Other))
    }

    /// Whether these inputs would give the result.
    pub fn follows_from<'d>(&self, checker: &mut Checker, inputs: impl super::Inputs<'d>) -> bool {
        self.fits(checker, self.operation, inputs, self.actual)
    }

    pub fn data(&self) -> impl super::Inputs<'a> {
        self.inputs.iter().map(|&(_, _, data)| data)
    }

    fn fits<'d>(
        &self,
        checker: &mut Checker,
        operation: Operation,
        inputs: impl super::Inputs<'d>,
        actual: &[u8],
    ) -> bool {
        // Most guesses already fail at the element that is known to be wrong.
        [self.wrong..self.wrong + 1, 0..self.elements()].into_iter().all(|elements| {
            checker.check_elements(operation, inputs.clone(), actual, elements) == Fit::Right
        })
    }

    pub(super) fn elements(&self) -> usize {
        self.actual.len() / self.operation.element_size()
    }

    fn other_choice(&self) -> Option<String> {
        let ours = self.arithmetic;
        let (overflow, overflow_text) = match ours.overflow {
            Overflow::Wrap => (Overflow::Saturate, "it saturated, but the profile says wrap"),
            Overflow::Saturate => (Overflow::Wrap, "it wrapped, but the profile says saturate"),
        };
        let choices = [
            (Arithmetic { overflow, ..ours }, overflow_text),
            (
                Arithmetic { subnormals: Subnormals::Flush, ..ours },
                "subnormals were flushed to zero, but the profile says keep",
            ),
            (
                Arithmetic { rounding: Rounding::Truncate, ..ours },
                "it is within the error of truncation, but the profile says nearest",
            ),
            (
                Arithmetic { byte_order: ours.byte_order.opposite(), ..ours },
                "it was computed byte-swapped, against the profile's byte order",
            ),
        ];
        let fitting = choices.into_iter().find(|&(arithmetic, _)| self.follows_under(arithmetic));
        if let Some((_, text)) = fitting {
            return Some(text.into());
        }
        let elements = self.actual.chunks(self.operation.element_size());
        let swapped: Vec<u8> = elements.flat_map(|element| element.iter().rev().copied()).collect();
        let float = self.operation.element().and_then(ElementType::float);
        let bits = Checker::new(ours).element(self.operation, &swapped, self.wrong);
        // A round value is next to zero when swapped, which fits any sum that cancels.
        if float.is_some_and(|float| float.value(bits).abs() < float.smallest_normal()) {
            return None;
        }
        self.fits(&mut Checker::new(ours), self.operation, self.data(), &swapped)
            .then(|| "the result is byte-swapped, against the profile's byte order".into())
    }

    fn follows_under(&self, other: Arithmetic) -> bool {
        let (ours, operation) = (&mut Checker::new(self.arithmetic), self.operation);
        let checker = &mut Checker::new(other);
        let is_likely = if other.rounding != self.arithmetic.rounding {
            // Truncation pulls towards zero.
            let reference = ours.reference(operation, self.data(), self.actual).to_vec();
            let float = operation.element().and_then(ElementType::float);
            let size = |data| {
                float.map(|float| float.value(ours.element(operation, data, self.wrong)).abs())
            };
            size(self.actual) < size(&reference)
                || checker.reference(operation, self.data(), self.actual) == self.actual
        } else {
            // Any one input is the minimum in some order, by chance.
            other.byte_order == self.arithmetic.byte_order
                || self.elements() > 1
                || operation.operator() == Operator::Sum
        };
        is_likely && self.follows_from(checker, self.data())
    }

    fn other_operation(&self) -> Option<String> {
        let (operator, element) = (self.operation.operator(), self.operation.element()?);
        let types = ElementType::ALL.into_iter().filter(|other| other.size() == element.size());
        let others = (types.map(|other| (operator, other)))
            .chain([Operator::Sum, Operator::Min, Operator::Max].map(|other| (other, element)));
        let checker = &mut Checker::new(self.arithmetic);
        others
            .filter_map(|(operator, element)| Operation::new(operator, Some(element)).ok())
            .find(|&other| checker.reference(other, self.data(), self.actual) == self.actual)
            .map(|other| format!("it is the result of {other}"))
    }

    fn wrong_sources(&self, checker: &mut Checker) -> Option<Cause> {
        let count = self.inputs.len();
        if count > MOST_SOURCES {
            return None;
        }
        let operator = self.operation.operator();
        let own = self.inputs.iter().find(|input| input.2 == self.actual).filter(|_| count > 2);
        if let Some((source, ..)) = own {
            return Some(Cause::Other(format!("it is just the data of source {source}")));
        }
        let twice: Vec<_> = (self.inputs.iter())
            .filter(|input| self.follows_from(checker, self.data().chain([input.2])))
            .collect();
        let repeated = twice.iter().find(|input| input.1);
        // Twice is the same as never for XOR, and small equal values fit any source.
        let only = twice
            .first()
            .filter(|_| twice.len() == 1 && operator == Operator::Sum && self.elements() > 1);
        if let Some((source, ..)) = repeated.or(only) {
            return Some(Cause::CountedTwice(format!("source {source} was counted twice")));
        }
        let without = |skipped: usize| {
            self.data()
                .enumerate()
                .filter(move |&(index, _)| index != skipped)
                .map(|(_, data)| data)
        };
        for &(source, _, data) in self.inputs.iter().filter(|input| input.1).take(4) {
            if let Some(at) =
                (0..count).find(|&at| self.follows_from(checker, without(at).chain([data])))
            {
                let other = self.inputs[at].0;
                return Some(Cause::CountedTwice(format!(
                    "the repeat of source {source} was counted in place of source {other}"
                )));
            }
        }
        let missing: Vec<u16> = (0..count)
            .filter(|&skipped| count > 1 && self.follows_from(checker, without(skipped)))
            .map(|index| self.inputs[index].0)
            .collect();
        let any = if missing.len() > 1 { "one of " } else { "" };
        let text = match (missing.is_empty(), twice.is_empty()) {
            (false, _) => {
                format!("it equals the {operator} without {any}{}", name_sources(missing))
            }
            (true, false) => {
                let sources = name_sources(twice.iter().map(|input| input.0));
                let any = if twice.len() > 1 { "one of " } else { "" };
                format!("it is as if {any}{sources} was counted twice")
            }
            (true, true) => return None,
        };
        Some(Cause::Other(text))
    }

    fn stale_slot(&self, checker: &mut Checker, recent: &Recent) -> Option<String> {
        let len = self.actual.len();
        let mut earlier = recent.0.iter().rev().filter(|(_, data)| data.len() >= len);
        earlier.find_map(|(name, data)| {
            let batch = || match name.group == self.name.group {
                true => format!("SeqNum {}", name.seq),
                false => name.to_string(),
            };
            if self.follows_from(checker, self.data().chain([&data[..len]])) {
                Some(format!("the data of {} was left in the slot", batch()))
            } else {
                (data[..len] == *self.actual).then(|| format!("it is the result of {}", batch()))
            }
        })
    }
}

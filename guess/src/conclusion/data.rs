//! Where the data starts, how it is laid out, and its arithmetic.

use super::{Verdicts, distinct};
use crate::dialect::{self, CHOICES, FLUSH, LITTLE, SATURATE, TRUNCATE};
use crate::registers::{OPERATORS, key_of};
use crate::search::{Dialect, Meaning};
use crate::yaml::flow;
use crate::{Key, Mark};
use serde::Serialize;
use serde_yaml::Value;
use sinckit_ops::Operation;
use sinckit_wire::text::count;

/// Another order of addition can match the wrong rounding by chance, but not so often.
const LEAST_ROUNDED: u64 = 8;

fn value_of(value: impl Serialize) -> Value {
    serde_yaml::to_value(value).expect("a profile is plain data")
}

fn choice(arithmetic: usize, bit: usize) -> Value {
    let arithmetic = dialect::arithmetic(arithmetic);
    match bit {
        LITTLE => value_of(arithmetic.byte_order),
        SATURATE => value_of(arithmetic.overflow),
        TRUNCATE => value_of(arithmetic.rounding),
        _ => value_of(arithmetic.subnormals),
    }
}

/// Observed if there is one value, or else ambiguous with the first.
fn one_of(path: &str, values: Vec<Value>, evidence: &str, advice: &str) -> Key {
    match &values[..] {
        [only] => Key::new(path, only, Mark::Observed, evidence),
        _ => Key::new(path, &values[0], Mark::Ambiguous, advice).among(values.iter().map(flow)),
    }
}

impl Verdicts<'_> {
    /// The results that the best dialect explains, with operations of some kind.
    fn explained(&self, is_meant: impl Fn(Operation) -> bool) -> u64 {
        let meant = self.best().held().flatten().filter(|it| is_meant(it.operation));
        meant.map(|it| it.explained).sum()
    }

    /// Whether some code may be an operation of some kind.
    fn may_have(&self, is_meant: impl Fn(Operation) -> bool) -> bool {
        let mut meanings = self.dialects.iter().flat_map(|it| &it.meanings).flatten();
        meanings.any(|it| it.holds() && is_meant(it.operation))
    }

    /// Decides rounding and subnormals by exact results where it can, and drops the other choice.
    pub(super) fn settle_floats(&mut self) {
        let mut arithmetics = dialect::arithmetics(self.known);
        let before = arithmetics.len();
        for (bit, path) in CHOICES.into_iter().filter(|(bit, _)| bit & (TRUNCATE | FLUSH) != 0) {
            let [without, with, neither] = self.votes(bit, true);
            let (won, lost) = (without.max(with), without.min(with));
            let least = if bit == TRUNCATE { LEAST_ROUNDED } else { 1 };
            if won < least || 10 * (lost + neither) > won {
                // A wider bound that gives no result exactly would only excuse faults.
                let [without, with, _] = self.votes(bit, false);
                if self.best().arithmetic & bit != 0 && with <= without && !self.known.has(path) {
                    arithmetics.retain(|index| index & bit == 0);
                }
                continue;
            }
            let winner = if with > without { bit } else { 0 };
            let (value, elements) = (choice(winner, bit), count(won, "element"));
            if !self.known.has(path) {
                arithmetics.retain(|index| index & bit == winner);
                self.keys.push(Key::new(
                    path,
                    value,
                    Mark::Observed,
                    &format!("only this gives {elements} bit for bit"),
                ));
            } else if arithmetics[0] & bit != winner {
                let value = flow(&value);
                self.warnings.push(format!(
                    "`{path}` is given, but only `{value}` gives {elements} bit for bit"
                ));
            }
        }
        if arithmetics.len() < before {
            self.dialects = self.search.run(&arithmetics);
        }
    }

    /// From the float sums of the best dialect; if `is_strict`, of those that have no rival.
    fn votes(&self, bit: usize, is_strict: bool) -> [u64; 3] {
        let (best, mut votes) = (self.best(), [0; 3]);
        for (at, &(number, code)) in self.search.codes.iter().enumerate() {
            let Some(operation) = self.operation(number) else { continue };
            let mut rivals = self.dialects.iter().flat_map(|dialect| &dialect.meanings[at]);
            if !is_strict || rivals.all(|rival| rival.operation == operation) {
                let is_chosen = |field, gap, index: usize, is_little| {
                    dialect::gap(best.offsets[0], field, usize::MAX) == Some(gap)
                        && dialect::operations()[index] == operation
                        && is_little == (best.arithmetic & LITTLE != 0)
                };
                let more = code.exact.votes(is_chosen, bit);
                votes.iter_mut().zip(more).for_each(|(votes, more)| *votes += more);
            }
        }
        votes
    }

    pub(super) fn data(&mut self) {
        let results = self.explained(|_| true);
        if results == 0 {
            return;
        }
        let offsets = distinct(self.dialects.iter().flat_map(|it| it.offsets.iter().copied()));
        let evidence = format!("no other finds the data of {}", count(results, "result"));
        let advice = "requests with two different gaps of random bytes would tell";
        let origins = distinct(offsets.iter().map(|offset| value_of(offset.from)));
        let units = distinct(offsets.iter().map(|offset| value_of(offset.unit)));
        self.keys.push(one_of("sinc.offset.from", origins, &evidence, advice));
        self.keys.push(one_of("sinc.offset.unit", units, &evidence, advice));
        CHOICES.into_iter().for_each(|(bit, path)| self.arithmetic(bit, path));
        (0..OPERATORS.len()).for_each(|operator| self.operands(operator));
    }

    fn arithmetic(&mut self, bit: usize, path: &str) {
        let bears = |operation: Operation| dialect::bearing(operation) & bit != 0;
        if !self.may_have(bears) || self.keys.iter().any(|key| key.path == path) {
            return;
        }
        let mut values = distinct(self.dialects.iter().map(|it| choice(it.arithmetic, bit)));
        let advice = match bit {
            LITTLE => "sums that carry from byte to byte would tell",
            SATURATE => "an integer sum that overflows would tell",
            TRUNCATE => "sums of two random floats would tell",
            _ => "a sum of two subnormals would tell",
        };
        // These only widen what is legal, so they are never observed by what they excuse.
        if bit & (TRUNCATE | FLUSH) != 0 {
            let chosen = self.best().arithmetic;
            values = vec![choice(chosen, bit), choice(chosen ^ bit, bit)];
            if chosen & bit != 0 && !self.known.has(path) {
                let [chosen, other] = [0, 1].map(|at| flow(&values[at]));
                self.warnings.push(format!(
                    "`{path}: {chosen}` excuses results that would be faults under `{other}`, \
                     and too few exact results bear it out"
                ));
            }
        }
        let evidence = match values.len() {
            1 => self.margin(bit),
            _ => String::new(),
        };
        self.keys.push(one_of(path, values, &evidence, advice));
    }

    /// How many results the best dialect would lose with the other choice.
    fn margin(&self, bit: usize) -> String {
        let explained =
            |dialect: &Dialect| dialect.held().flatten().map(Meaning::proven).sum::<u64>();
        let other = self.search.run(&[self.best().arithmetic ^ bit]);
        let lost = explained(self.best()).saturating_sub(explained(&other[0])).max(1);
        format!("`{}` fails on {}", flow(&choice(other[0].arithmetic, bit)), count(lost, "result"))
    }

    fn operands(&mut self, index: usize) {
        let operator = OPERATORS[index];
        if self.explained(|operation| operation.operator() == operator) == 0 {
            return;
        }
        let layouts = distinct(self.dialects.iter().filter_map(|dialect| dialect.layouts[index]));
        let values = layouts.iter().map(|&at| self.search.layouts[index][at].value.clone());
        let evidence = "no other order explains the registers' values";
        let advice = "several requests for each of some keys, with varied operands, would tell";
        let mut key = one_of(&key_of(operator), values.collect(), evidence, advice);
        if key.mark == Mark::Observed && self.best().has_breaks() {
            key.mark = Mark::Ambiguous;
            key.why = "it leaves values of registers unexplained, as a fault would, or a layout \
                       that is not tried; the device's manual would tell"
                .into();
        }
        self.keys.push(key);
    }
}

//! The port, and the other numbers that announce SINC.

use super::Verdicts;
use crate::spot::{Point, Spot};
use crate::yaml::spell_number;
use crate::{Key, Mark};
use sinckit_wire::text::count;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// By [`Point`]: the number that the profile gets, if the captures show one.
pub(super) type Numbers = [Option<u32>; Point::ALL.len()];

pub(super) fn is_at(spot: &Spot, numbers: &Numbers) -> bool {
    spot.points().all(|(point, number)| numbers[point as usize] == Some(number))
}

/// The kinds of evidence, the strongest first.
#[derive(Clone, Copy)]
enum Sign {
    Computed,
    Answered,
    Batches,
    Counting,
}

impl Verdicts<'_> {
    pub(super) fn code_points(&mut self) -> Numbers {
        let mut signs: [BTreeMap<u32, [u64; 4]>; Point::ALL.len()] = Default::default();
        let mut add = |spot: &Spot, sign: Sign, count: u64| {
            for (point, number) in spot.points().filter(|_| count > 0) {
                signs[point as usize].entry(number).or_default()[sign as usize] += count;
            }
        };
        let places = &self.evidence.places;
        let is_computed = self.best().held().any(|meaning| meaning.is_some());
        for (kind, fate) in &places.uses {
            match self.operation(kind.code) {
                Some(_) => add(&kind.spot, Sign::Computed, fate.results),
                // One pair of packets that differ in the right bit is too little.
                None if self.evidence.results > 1 => add(&kind.spot, Sign::Answered, fate.results),
                None => {}
            }
            add(&kind.spot, Sign::Batches, fate.idle_batches);
        }
        for ((spot, code), &count) in &places.counting {
            if !is_computed || self.operation(*code).is_some() {
                add(spot, Sign::Counting, count);
            }
        }
        Point::ALL.map(|point| self.code_point(point, &signs[point as usize]))
    }

    fn code_point(&mut self, point: Point, signs: &BTreeMap<u32, [u64; 4]>) -> Option<u32> {
        let mut ranked: Vec<(u32, [u64; 4])> =
            signs.iter().map(|(&it, &signs)| (it, signs)).collect();
        let given = self.known.given(point.key(), point.of(&self.known.profile.sinc));
        ranked.retain(|&(number, _)| given.is_none_or(|given| given == number));
        ranked.sort_by_key(|&(_, signs)| Reverse(signs));
        let &(number, best) = ranked.first()?;
        let sign = best.iter().position(|&count| count > 0)?;
        ranked.retain(|(_, signs)| signs[sign] > 0);
        let settle = "a request that the switch performs would tell";
        let (mark, why) = match best {
            [(1..), ..] if ranked.len() > 1 => {
                (Mark::Ambiguous, "each has results; the one with the most is taken".into())
            }
            [results @ (1..), ..] => {
                (Mark::Observed, format!("requests with {}", count(results, "result")))
            }
            [_, results @ (1..), ..] => (
                Mark::Ambiguous,
                format!("{} with D=1, but no operation is known", count(results, "answer")),
            ),
            [_, _, batches @ (1..), _] => (
                Mark::Ambiguous,
                format!("{} without a result; {settle}", count(batches, "whole batch")),
            ),
            _ => (Mark::Ambiguous, format!("headers with rising SeqNums; {settle}")),
        };
        let candidates = ranked.iter().filter(|_| mark == Mark::Ambiguous);
        let candidates = candidates.map(|&(number, _)| spell_number(point.key(), number.into()));
        self.keys.push(Key::new(point.key(), number, mark, &why).among(candidates));
        Some(number)
    }
}

//! Which rounding, and which treatment of subnormals, gives a float sum bit for bit.
//!
//! What is legal cannot tell: `truncate` and `flush` allow all that `nearest` and `keep` do.

use super::fits::Reading;
use crate::dialect::{self, FLUSH, LITTLE, TRUNCATE};
use crate::episode::Episode;
use crate::sighting::Sighting;
use foldhash::HashMap;
use sinckit_ops::{Arithmetic, ElementType, FloatFormat, Operator, Rounding, Subnormals};

const MOST_READINGS: usize = 256;
/// Beyond so many elements, only those that involve a subnormal are tried.
const MOST_ELEMENTS: u64 = 1 << 13;
const MOST_WITH_SUBNORMALS: u64 = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Way {
    offset_field: u16,
    gap: usize,
    operation: usize,
    is_little: bool,
}

#[derive(Debug, Default)]
struct Tally {
    /// By the set of the first four arithmetics that give the element.
    elements: [u64; 16],
    tried: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Exact(HashMap<Way, Tally>);

impl Exact {
    pub fn add(&mut self, episode: &Episode, result: &Sighting, readings: &[Reading]) {
        for &Reading { gap, operation, arithmetics } in readings {
            let tried = dialect::operations()[operation];
            let Some(element) = tried.element().filter(|_| tried.operator() == Operator::Sum)
            else {
                continue;
            };
            for order in [0, LITTLE].into_iter().filter(|order| arithmetics >> order & 0xFF != 0) {
                let offset_field = result.header.offset;
                let way = Way { offset_field, gap, operation, is_little: order != 0 };
                if let Some(float) = element.float().filter(|_| episode.requests.len() > 1)
                    && let Some(tally) = super::capped(&mut self.0, way, MOST_READINGS)
                {
                    tally.add(Format { element, float, order }, episode, result, gap);
                }
            }
        }
    }

    /// The elements that only a choice without `bit` gives, only one with it, and none.
    pub fn votes(
        &self,
        is_chosen: impl Fn(u16, usize, usize, bool) -> bool,
        bit: usize,
    ) -> [u64; 3] {
        let with: usize = (0..=TRUNCATE | FLUSH).filter(|it| it & bit != 0).map(|it| 1 << it).sum();
        let mut votes = [0; 3];
        for (way, tally) in &self.0 {
            if is_chosen(way.offset_field, way.gap, way.operation, way.is_little) {
                for (set, count) in tally.elements.iter().enumerate() {
                    match (set & !with != 0, set & with != 0) {
                        (true, false) => votes[0] += count,
                        (false, true) => votes[1] += count,
                        (false, false) => votes[2] += count,
                        (true, true) => {}
                    }
                }
            }
        }
        votes
    }
}

#[derive(Clone, Copy)]
struct Format {
    element: ElementType,
    float: FloatFormat,
    /// 0 or [`LITTLE`].
    order: usize,
}

impl Tally {
    fn add(&mut self, format: Format, episode: &Episode, result: &Sighting, gap: usize) {
        let (size, float) = (format.element.size(), format.float);
        let order = dialect::arithmetic(format.order).byte_order;
        let requests = || episode.requests.iter().map(|request| &request.first);
        let mut by_source: Vec<usize> = (0..episode.requests.len()).collect();
        by_source.sort_by_key(|&index| episode.requests[index].first.header.source);
        let captured = requests().map(|it| it.body.len()).fold(result.body.len(), usize::min);
        let mut arrived = Vec::new();
        for at in (gap..(captured + 1).saturating_sub(size)).step_by(size) {
            if self.tried >= MOST_ELEMENTS + MOST_WITH_SUBNORMALS {
                return;
            }
            let read = |it: &Sighting| order.read(&it.body[at..at + size]);
            arrived.clear();
            arrived.extend(requests().map(read));
            let actual = read(result);
            let is_tiny = |&bits: &u64| float.flush(bits) != bits;
            let is_finite = |&bits: &u64| float.value(bits).is_finite();
            let is_wanted =
                self.tried < MOST_ELEMENTS || is_tiny(&actual) || arrived.iter().any(is_tiny);
            if !is_wanted || !arrived.iter().all(is_finite) {
                continue;
            }
            let sorted: Vec<u64> = by_source.iter().map(|&index| arrived[index]).collect();
            let gives = |&choice: &usize| {
                let arithmetic = dialect::arithmetic(choice);
                [&sorted, &arrived].iter().any(|column| format.gives(arithmetic, column, actual))
            };
            let set: usize = (0..=TRUNCATE | FLUSH).filter(gives).map(|choice| 1 << choice).sum();
            self.elements[set] += 1;
            self.tried += 1;
        }
    }
}

impl Format {
    /// Whether a chain, a balanced tree or a wide accumulator gives `actual`.
    fn gives(self, arithmetic: Arithmetic, column: &[u64], actual: u64) -> bool {
        let add = |a, b| arithmetic.combine(Operator::Sum, self.element, a, b);
        let is_actual =
            |bits: u64| bits == actual || self.float.value(bits) == self.float.value(actual);
        let fold = |cells: &[u64]| cells.iter().copied().reduce(add).unwrap_or(0);
        let tree = || {
            let mut level = column.to_vec();
            while level.len() > 1 {
                level = level.chunks(2).map(fold).collect();
            }
            fold(&level)
        };
        is_actual(fold(column)) || is_actual(tree()) || is_actual(self.wide(arithmetic, column))
    }

    fn wide(self, arithmetic: Arithmetic, column: &[u64]) -> u64 {
        let float = self.float;
        let to_wide = |&bits: &u64| float.value(bits).to_bits();
        let add = |a, b| arithmetic.combine(Operator::Sum, ElementType::F64, a, b);
        let sum = f64::from_bits(column.iter().map(to_wide).reduce(add).unwrap_or(0));
        let nearest = float.nearest(sum);
        let is_too_far =
            arithmetic.rounding == Rounding::Truncate && float.value(nearest).abs() > sum.abs();
        let rounded = nearest - u64::from(is_too_far);
        if arithmetic.subnormals == Subnormals::Flush { float.flush(rounded) } else { rounded }
    }
}

//! Tries a result under every reading of its batch, and counts the results that fit alike.

use crate::dialect::{self, ARITHMETICS, Arithmetics, members};
use crate::episode::Episode;
use crate::sighting::Sighting;
use foldhash::HashMap;
use sinckit_ops::erasure::{PARAMETERS_LEN, Parameters};
use sinckit_ops::{Arithmetic, FloatFormat, Operation, Operator, Subnormals};
use sinckit_verify::ResultCheck;
use sinckit_wire::Origin;

const MOST_KINDS: usize = 512;
/// After so many batches, a reading that fitted under half as many as the best is tried no more.
const TRIAL_BATCHES: u64 = 256;
/// So few of them may fit a reading by chance.
const MOST_BY_CHANCE: u64 = 4;

/// An operation that gives a result from the data behind a gap, under each of some arithmetics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub gap: usize,
    /// An index into [`dialect::operations`].
    pub operation: usize,
    pub arithmetics: Arithmetics,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub offset_field: u16,
    /// Whether every contribution was seen, or none is needed.
    pub is_whole: bool,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub first: Origin,
}

#[derive(Debug, Default)]
pub(crate) struct Fits {
    pub kinds: HashMap<Kind, Tally>,
    batches: u64,
    /// By operation; empty during the trial.
    alive: Vec<Arithmetics>,
    /// Hardly anything fitted in the trial, so only one result of each episode is still tried.
    is_unlikely: bool,
}

impl Fits {
    /// `gaps` are those that the result left unchanged.
    pub fn add(
        &mut self,
        check: &mut ResultCheck,
        episode: &Episode,
        result: &Sighting,
        gaps: &[usize],
    ) -> Vec<Reading> {
        let is_whole =
            episode.is_whole() && episode.requests.iter().all(|it| is_beside(&it.first, result));
        let is_first = episode.results.first().is_some_and(|first| first.body == result.body);
        let is_tried = is_whole && (is_first || !self.is_unlikely);
        let mut readings = Vec::new();
        for &gap in gaps {
            let inputs =
                episode.requests.iter().map(|it| it.first.body.get(gap..).unwrap_or_default());
            let inputs: Vec<&[u8]> = inputs.collect();
            let heads: Vec<&[u8]> = inputs.iter().map(|data| head(data)).collect();
            let batch = Batch {
                inputs: &inputs,
                heads: &heads,
                result: &result.body[gap..],
                len: result.len - gap,
            };
            for (index, &operation) in dialect::operations().iter().enumerate() {
                let alive = self.alive.get(index).copied().unwrap_or(Arithmetics::MAX);
                let arithmetics = match operation.operator() {
                    Operator::Start | Operator::End if batch.len == 0 => Arithmetics::MAX,
                    _ if is_tried && alive != 0 => batch.fit(check, operation, alive),
                    _ => 0,
                };
                if arithmetics != 0 {
                    readings.push(Reading { gap, operation: index, arithmetics });
                }
            }
        }
        let (offset_field, has_readings) = (result.header.offset, !readings.is_empty());
        let kind =
            Kind { offset_field, is_whole: is_whole || has_readings, readings: readings.clone() };
        // The results that fit nothing are of few kinds, and must always be counted.
        let most = if has_readings { MOST_KINDS } else { 2 * MOST_KINDS };
        if let Some(tally) = super::capped(&mut self.kinds, kind, most) {
            tally.first = if tally.count == 0 { result.origin } else { tally.first };
            tally.count += 1;
        }
        self.batches += u64::from(is_whole);
        if self.batches == TRIAL_BATCHES && self.alive.is_empty() {
            self.end_trial();
        }
        readings
    }

    fn end_trial(&mut self) {
        let mut counts = vec![[0; ARITHMETICS]; dialect::operations().len()];
        for (kind, tally) in &self.kinds {
            let mut any_gap = vec![0; counts.len()];
            kind.readings.iter().for_each(|it| any_gap[it.operation] |= it.arithmetics);
            for (counts, fitting) in counts.iter_mut().zip(any_gap) {
                members(fitting).for_each(|index| counts[index] += tally.count);
            }
        }
        let best = counts.iter().flatten().copied().max().unwrap_or(0).max(1);
        self.is_unlikely = best <= MOST_BY_CHANCE;
        // The choices of a byte order stay together, so that each fault is seen for what it is.
        let order =
            |counts: &[u64]| Arithmetics::from(counts.iter().any(|it| 2 * it >= best)) * 0xFF;
        let alive = |counts: &[u64; ARITHMETICS]| order(&counts[..8]) | order(&counts[8..]) << 8;
        self.alive = counts.iter().map(alive).collect();
    }
}

fn is_beside(request: &Sighting, result: &Sighting) -> bool {
    super::is_answered_by(request, result) && request.body.len() >= result.body.len().min(8)
}

/// Enough of the data to show most wrong readings, at little cost.
fn head(data: &[u8]) -> &[u8] {
    data.get(..16).unwrap_or(data)
}

struct Batch<'a> {
    inputs: &'a [&'a [u8]],
    heads: &'a [&'a [u8]],
    result: &'a [u8],
    /// Of the data on the wire.
    len: usize,
}

impl Batch<'_> {
    fn fit(
        &self,
        check: &mut ResultCheck,
        operation: Operation,
        alive: Arithmetics,
    ) -> Arithmetics {
        if !self.has_shape_of(operation) {
            return 0;
        }
        let bearing = dialect::bearing(operation);
        members(alive).fold(0, |fitting, index| {
            let plain = index & bearing;
            let fits = match plain != index && alive >> plain & 1 == 1 {
                true => fitting >> plain & 1 == 1,
                false => self.fits(check, operation, dialect::arithmetic(index)),
            };
            fitting | Arithmetics::from(fits) << index
        })
    }

    fn has_shape_of(&self, operation: Operation) -> bool {
        let operator = operation.operator();
        let has_parameters = |data: &&[u8]| {
            matches!(Parameters::of_request(operator, self.inputs.len() as u16, data), Ok(Some(_)))
        };
        match operator {
            Operator::FetchAdd | Operator::Cas | Operator::Start | Operator::End => false,
            Operator::GfSum | Operator::RsEncode => {
                self.result.len() > PARAMETERS_LEN && self.inputs.iter().all(has_parameters)
            }
            _ => self.len > 0 && self.len.is_multiple_of(operation.element_size()),
        }
    }

    fn fits(&self, check: &mut ResultCheck, operation: Operation, arithmetic: Arithmetic) -> bool {
        let float = operation.element().and_then(|element| element.float());
        check.allows(arithmetic, operation, self.heads, head(self.result))
            && float.is_none_or(|float| self.is_like_floats(operation, float, arithmetic))
            && check.allows(arithmetic, operation, self.inputs, self.result)
    }

    /// Read as floats, small integers are subnormal and negative ones NaN. The verifier is lenient
    /// with both, so without this a float operation would excuse any wrong integer.
    fn is_like_floats(
        &self,
        operation: Operation,
        float: FloatFormat,
        arithmetic: Arithmetic,
    ) -> bool {
        let (size, order) = (operation.element_size(), arithmetic.byte_order);
        let is_sum = operation.operator() == Operator::Sum;
        let payload = (1 << (float.fraction_bits() - 1)) - 1;
        self.result.chunks_exact(size).enumerate().all(|(index, cell)| {
            let bits = order.read(cell);
            let cells = self.inputs.iter().filter_map(|data| data.get(index * size..)?.get(..size));
            let mut column = cells.map(|cell| order.read(cell));
            if float.value(bits).is_nan() {
                [0, 1, payload].contains(&(bits & payload))
                    || column.any(|input| input & payload == bits & payload)
            } else if arithmetic.subnormals == Subnormals::Flush && float.flush(bits) != bits {
                let keep = Arithmetic { subnormals: Subnormals::Keep, ..arithmetic };
                let Some(element) = operation.element() else { return false };
                let numbers = column.filter(|&input| !float.value(input).is_nan());
                let pick = |a, b| keep.combine(operation.operator(), element, a, b);
                // A batch of one has no addition to flush in.
                (!is_sum || self.inputs.len() == 1) && numbers.reduce(pick) == Some(bits)
            } else {
                true
            }
        })
    }
}

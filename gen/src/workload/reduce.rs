//! NetReduce (draft §3.1): in each round every source sends a tensor, split over SeqNums.

use super::{Plan, REDUCTIONS, Site, Split, Work};
use crate::pattern::{self, Domain, Pattern};
use crate::problem::{Problem, Result};
use crate::random::Random;
use crate::script::{self, Form};
use sinckit_ops::{ByteOrder, Operation};

#[derive(Clone, Debug)]
pub(crate) struct Tensor {
    pub split: Split,
    element_size: usize,
    order: ByteOrder,
    /// One for all senders, or one for each.
    patterns: Vec<Pattern>,
}

impl Tensor {
    pub(super) fn new(
        site: &Site<'_>,
        operation: Operation,
        values: Option<&script::Pattern>,
        senders: usize,
        split: Split,
    ) -> Result<Self> {
        let (domain, path) = (Domain::of(operation.element()), site.path.key("values"));
        let patterns = match values {
            None => vec![Pattern::typical(domain)],
            Some(written @ Form::Map(script::PatternKeys { by_source: Some(each), .. })) => {
                pattern::listed(written, &path)?;
                let path = path.key("by_source");
                if each.len() != senders {
                    let message =
                        format!("give one for each of the {senders} sources, not {}", each.len());
                    return Err(Problem::new(&path, message));
                }
                let compile = |(index, one)| Pattern::compile(one, domain, &path.index(index));
                each.iter().enumerate().map(compile).collect::<Result<_>>()?
            }
            Some(written) => vec![Pattern::compile(written, domain, &path)?],
        };
        let (element_size, order) = (operation.element_size(), site.profile.sinc.byte_order);
        Ok(Self { split, element_size, order, patterns })
    }

    #[inline]
    pub fn fill(
        &self,
        data: &mut [u8],
        sender: usize,
        round_and_piece: [u64; 2],
        random: &mut Random,
    ) {
        let pattern = self.patterns.get(sender).unwrap_or(&self.patterns[0]);
        let first = self.split.position(round_and_piece);
        match self.element_size {
            1 => self.write::<1>(data, pattern, first, random),
            2 => self.write::<2>(data, pattern, first, random),
            4 => self.write::<4>(data, pattern, first, random),
            _ => self.write::<8>(data, pattern, first, random),
        }
    }

    fn write<const SIZE: usize>(
        &self,
        data: &mut [u8],
        pattern: &Pattern,
        first: u64,
        random: &mut Random,
    ) {
        let elements = data.as_chunks_mut::<SIZE>().0.iter_mut();
        // The default gets a loop of its own, with no choice of pattern in it.
        if let Pattern::Random { least, span } = *pattern {
            elements.for_each(|element| {
                self.order.write(element, least.wrapping_add(random.up_to(span)) as u64)
            });
        } else {
            for (element, position) in elements.zip((0..).map(|nth| first.wrapping_add(nth))) {
                self.order.write(element, pattern.value(position, random) as u64);
            }
        }
    }
}

pub(crate) fn plan_reduce<'a>(keys: &script::Reduce, site: &Site<'_>) -> Result<Plan<'a>> {
    let operation = match keys.op {
        Some(operator) if REDUCTIONS.contains(&operator) => site.operation(operator)?,
        Some(_) => {
            return Err(Problem::new(&site.path.key("op"), "`reduce` takes sum, min, max or xor"));
        }
        None => site.any_reduction()?,
    };
    let senders = site.sources(4, site.source_limit())?;
    let room = site.per_packet(keys.per_packet, keys.mtu, operation)?;
    let spelled_out = keys.values.as_ref().and_then(longest_list);
    let is_sized = keys.per_packet.is_some() || keys.mtu.is_some();
    let unsaid = if is_sized { room } else { room.min(8) };
    let elements = keys.elements.map(u64::from).or(spelled_out).unwrap_or(unsaid);
    let split = Split::new(elements, room);
    let (rounds, pieces) = (keys.rounds.map_or(1, u64::from), split.pieces());
    let packets = site.packets(&[rounds, pieces, senders.len() as u64])?;
    let templates = (split.lengths())
        .map(|count| site.request(operation, senders.len(), count * operation.element_size()))
        .collect::<Result<_>>()?;
    let window = site.window(keys.window, rounds * pieces)?;
    let tensor = Tensor::new(site, operation, keys.values.as_ref(), senders.len(), split)?;
    let plan = Plan::new(Work::Tensor(tensor), templates, senders, packets);
    Ok(Plan { window, seqs_per_round: pieces, ..plan })
}

/// How many elements `values` spells out for a source.
pub(super) fn longest_list(values: &script::Pattern) -> Option<u64> {
    match values {
        Form::One(_) => None,
        Form::List(list) => Some(list.len().max(1) as u64),
        Form::Map(keys) => match &keys.values {
            Some(list) => Some(list.len().max(1) as u64),
            None => keys.by_source.iter().flatten().filter_map(longest_list).max(),
        },
    }
}

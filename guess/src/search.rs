//! Finds the dialect that explains the results best, and those that the results do not rule out.

use crate::Known;
use crate::dialect::{self, ARITHMETICS, LITTLE};
use crate::evidence::{Code, Evidence};
use crate::registers::{self, Chain, Layout, OPERATORS, Steps};
use sinckit_ops::Operation;
use sinckit_wire::{Offset, Operations};
use std::rc::Rc;

/// The cost of a result that does not fit. A register's value that nothing explains costs 1.
const MISFIT: u64 = 4;
/// A rival is out only if it does this many times worse, so that a few faults rule out nothing.
const MARGIN: u64 = 3;

/// One operation as the meaning of one code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meaning {
    pub operation: Operation,
    pub explained: u64,
    /// The results that it could be tried on.
    pub tried: u64,
    pub chain: Option<Chain>,
    cost: u64,
}

impl Meaning {
    /// The results that it explains in shape and, where that was tried, in value.
    pub fn proven(&self) -> u64 {
        self.explained.saturating_sub(self.chain.map_or(0, |chain| chain.breaks))
    }

    /// Whether it explains most of what it was tried on.
    pub fn holds(&self) -> bool {
        2 * self.explained > self.tried && self.chain.is_none_or(|it| 2 * it.breaks <= it.tried)
    }
}

pub(crate) struct Dialect {
    /// The conventions that put the data of every result in the same place.
    pub offsets: Rc<[Offset]>,
    /// An index for [`dialect::arithmetic`].
    pub arithmetic: usize,
    /// Into [`Search::layouts`], for each operator that some code can be.
    pub layouts: [Option<usize>; 2],
    /// For each code, those that are not ruled out, the best first.
    pub meanings: Vec<Vec<Meaning>>,
    costs: Vec<u64>,
}

impl Dialect {
    /// Each code's best meaning, if that holds.
    pub fn held(&self) -> impl Iterator<Item = Option<&Meaning>> {
        self.meanings.iter().map(|meanings| meanings.first().filter(|best| best.holds()))
    }

    /// Whether some register showed a value that no request left there.
    pub fn has_breaks(&self) -> bool {
        let mut chains = self.meanings.iter().filter_map(|meanings| meanings.first()?.chain);
        chains.any(|chain| chain.breaks > 0)
    }
}

pub(crate) struct Search<'a> {
    pub codes: Vec<(u16, &'a Code)>,
    pub layouts: [Vec<Layout>; 2],
    offsets: Vec<Offset>,
    known: &'a Known,
    pub usual: Operations,
}

/// For each operation that any fits, and each arithmetic, the results of one code that fit.
struct Counts {
    fitting: Vec<(Operation, [u64; ARITHMETICS])>,
    whole: u64,
    /// The results that nothing can explain, which say nothing of any dialect.
    hopeless: u64,
}

impl Counts {
    fn of(code: &Code, offset: Offset) -> Self {
        let mut fitting = vec![[0; ARITHMETICS]; dialect::operations().len()];
        let (mut whole, mut hopeful) = (0, 0);
        for (kind, tally) in &code.fits.kinds {
            whole += if kind.is_whole { tally.count } else { 0 };
            hopeful += if kind.readings.is_empty() { 0 } else { tally.count };
            let gap = dialect::gap(offset, kind.offset_field, usize::MAX);
            for reading in kind.readings.iter().filter(|reading| Some(reading.gap) == gap) {
                let counts = &mut fitting[reading.operation];
                dialect::members(reading.arithmetics)
                    .for_each(|index| counts[index] += tally.count);
            }
        }
        let can_be_atomic = 2 * code.narrow > code.results && code.narrow > hopeful;
        let hopeless = code.results - if can_be_atomic { code.narrow } else { hopeful };
        let fitting = dialect::operations().iter().copied().zip(fitting);
        Self { fitting: fitting.filter(|it| it.1 != [0; ARITHMETICS]).collect(), whole, hopeless }
    }
}

/// Whether the costs of a rival, code by code, rule it out.
fn is_beaten(rival: &[u64], best: &[u64]) -> bool {
    let pairs = || rival.iter().zip(best);
    let worse: u64 = pairs().map(|(rival, best)| rival.saturating_sub(MARGIN * best)).sum();
    let better: u64 = pairs().map(|(rival, best)| best.saturating_sub(*rival)).sum();
    worse > (MARGIN * better).max(1)
}

impl<'a> Search<'a> {
    /// With the dialects that it leaves. Short keys multiply the work, so they are tried only where
    /// whole ones leave values unexplained, and taken only if they rule those out.
    pub fn settle(evidence: &'a Evidence, known: &'a Known) -> (Self, Vec<Dialect>) {
        let run = |offsets, narrows| {
            let search = Self::new(evidence, known, offsets, narrows);
            let dialects = search.run(&dialect::arithmetics(known));
            (search, dialects)
        };
        let whole = run(dialect::offsets(known), false);
        let mut left = whole.0.offsets.clone();
        left.retain(|offset| whole.1.iter().any(|dialect| dialect.offsets.contains(offset)));
        let narrow = whole.1[0].has_breaks().then(|| run(left, true));
        let needs_it = |(search, dialects): &(Self, Vec<Dialect>)| {
            dialects.iter().all(|dialect| search.is_narrowed(dialect))
        };
        narrow.filter(needs_it).unwrap_or(whole)
    }

    fn is_narrowed(&self, dialect: &Dialect) -> bool {
        let mut chosen = self.layouts.iter().zip(dialect.layouts);
        chosen.any(|(layouts, at)| at.is_some_and(|at| layouts[at].is_narrowed))
    }

    fn new(evidence: &'a Evidence, known: &'a Known, offsets: Vec<Offset>, narrows: bool) -> Self {
        Self {
            codes: evidence.codes.iter().map(|(&number, code)| (number, code)).collect(),
            layouts: OPERATORS.map(|operator| Layout::all(operator, known, narrows)),
            offsets,
            known,
            usual: Operations::default(),
        }
    }

    /// The dialects that are not ruled out, the best first. Of equals, the more usual is better.
    pub fn run(&self, arithmetics: &[usize]) -> Vec<Dialect> {
        let mut best: Option<Vec<u64>> = None;
        let total = |costs: &[u64]| costs.iter().sum::<u64>();
        self.visit(arithmetics, |dialect| {
            if best.as_ref().is_none_or(|best| total(&dialect.costs) < total(best)) {
                best = Some(dialect.costs);
            }
        });
        let (best, mut left) = (best.unwrap_or_default(), Vec::new());
        self.visit(arithmetics, |dialect| {
            if !is_beaten(&dialect.costs, &best) {
                left.push(dialect);
            }
        });
        // The usual order of operands stays while it can, lest another excuse a fault.
        let moved = |it: &Dialect| it.layouts.iter().flatten().filter(|&&at| at > 0).count();
        left.sort_by_key(|it| (moved(it), total(&it.costs), self.unusual_codes(it)));
        left
    }

    fn unusual_codes(&self, dialect: &Dialect) -> usize {
        let is_unusual = |&(&(code, _), best): &(&(u16, &Code), Option<&Meaning>)| {
            self.usual.get(code) != best.map(|best| best.operation)
        };
        self.codes.iter().zip(dialect.held()).filter(is_unusual).count()
    }

    fn visit(&self, arithmetics: &[usize], mut visit: impl FnMut(Dialect)) {
        for offsets in self.offset_classes() {
            let counts: Vec<Counts> =
                self.codes.iter().map(|it| Counts::of(it.1, offsets[0])).collect();
            for order in [0, LITTLE] {
                let ours = || arithmetics.iter().copied().filter(move |it| it & LITTLE == order);
                let [adds, swaps] = [0, 1].map(|operator| self.steps(operator, offsets[0], order));
                for (add, swap) in adds.iter().flat_map(|add| swaps.iter().map(move |it| (add, it)))
                {
                    let steps = add.1.iter().zip(&swap.1).map(|(a, b)| a.as_ref().or(b.as_ref()));
                    let chains = registers::follow(&steps.collect::<Vec<_>>());
                    for arithmetic in ours() {
                        let (meanings, costs) = (0..self.codes.len())
                            .map(|at| self.meanings(at, &counts[at], arithmetic, chains[at]))
                            .unzip();
                        let (offsets, layouts) = (offsets.clone(), [add.0, swap.0]);
                        visit(Dialect { offsets, arithmetic, layouts, meanings, costs });
                    }
                }
            }
        }
    }

    fn offset_classes(&self) -> Vec<Rc<[Offset]>> {
        let kinds = self.codes.iter().flat_map(|(_, code)| code.fits.kinds.keys());
        let fields: Vec<u16> = kinds.map(|kind| kind.offset_field).collect();
        let mut classes: Vec<Vec<Offset>> = Vec::new();
        for &offset in &self.offsets {
            let is_like = |class: &&mut Vec<Offset>| {
                fields.iter().all(|&field| class[0].data_start(field) == offset.data_start(field))
            };
            match classes.iter_mut().find(is_like) {
                Some(class) => class.push(offset),
                None => classes.push(vec![offset]),
            }
        }
        classes.into_iter().map(Rc::from).collect()
    }

    /// For each layout that some code has the shape of, or else for none: each code's steps.
    fn steps(
        &self,
        operator: usize,
        offset: Offset,
        order: usize,
    ) -> Vec<(Option<usize>, Vec<Option<Steps>>)> {
        let order = dialect::arithmetic(order).byte_order;
        let lens: Vec<_> = self.codes.iter().map(|it| registers::usual_len(it.1, offset)).collect();
        let read = |(index, layout): (usize, &Layout)| {
            let codes = self.codes.iter().zip(&lens);
            let steps =
                codes.map(|((_, code), &len)| Steps::read(code, offset, len?, layout, order));
            (Some(index), steps.collect::<Vec<_>>())
        };
        let all = self.layouts[operator].iter().enumerate().map(read);
        let mut shaped: Vec<_> =
            all.filter(|(_, steps)| steps.iter().any(Option::is_some)).collect();
        if shaped.is_empty() {
            shaped.push((None, self.codes.iter().map(|_| None).collect()));
        }
        shaped
    }

    /// Those of one code that are not ruled out, and the cost of the best.
    fn meanings(
        &self,
        at: usize,
        counts: &Counts,
        arithmetic: usize,
        chain: Option<Chain>,
    ) -> (Vec<Meaning>, u64) {
        let (number, code) = self.codes[at];
        let cost =
            |explained: u64| MISFIT * (code.results - counts.hopeless).saturating_sub(explained);
        let atomic = chain.map(|it| Meaning {
            operation: it.operation,
            explained: it.shaped,
            tried: code.results,
            chain,
            cost: cost(it.shaped) + it.firsts + it.breaks,
        });
        let others = counts.fitting.iter().map(|&(operation, fitting)| {
            let explained = fitting[arithmetic];
            Meaning {
                operation,
                explained,
                tried: counts.whole,
                chain: None,
                cost: cost(explained),
            }
        });
        let given = self.given(number);
        let mut all: Vec<Meaning> = (atomic.into_iter().chain(others))
            .filter(|it| it.explained > 0 && given.is_none_or(|given| given == it.operation))
            .collect();
        let is_unlikely = |it: &Meaning| {
            it.operation.operator() == sinckit_ops::Operator::Start && code.opens < 0
        };
        all.sort_by_key(|it| {
            (it.cost, self.usual.get(number) != Some(it.operation), is_unlikely(it))
        });
        let least = all.first().map_or(cost(0), |best| best.cost);
        all.retain(|it| !is_beaten(&[it.cost], &[least]));
        (all, least)
    }

    pub fn given(&self, code: u16) -> Option<Operation> {
        let operation = self.known.profile.sinc.operations.get(code)?;
        self.known.given("sinc.operations", operation)
    }
}

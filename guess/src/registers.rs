//! Tries the results of `fetch-add` and `cas`: each must be a value that some request left.

use crate::evidence::{Code, Exchange, MOST_EXCHANGES};
use crate::{Known, dialect};
use foldhash::{HashMap, HashSet};
use serde_yaml::Value;
use sinckit_ops::{ByteOrder, ElementType, Operation, Operator};
use sinckit_wire::sinc::Operand;
use sinckit_wire::{Nanos, Offset, Operands, Origin};

pub(crate) const OPERATORS: [Operator; 2] = [Operator::FetchAdd, Operator::Cas];

pub(crate) fn key_of(operator: Operator) -> String {
    format!("sinc.operands.{operator}")
}

/// An order of one operator's operands.
pub(crate) struct Layout {
    /// As a profile writes it.
    pub value: Value,
    /// It is a guess that some of the key's four bytes are a hole.
    pub is_narrowed: bool,
    /// For each type and byte order.
    operations: Vec<(Operation, ByteOrder, Operands)>,
}

impl Layout {
    /// The known one, or else every order of the default's parts, the default first. With
    /// `narrows`, also each with a shorter key and a hole before or behind it.
    pub fn all(operator: Operator, known: &Known, narrows: bool) -> Vec<Self> {
        let parts = known.tree()["sinc"]["operands"][operator.name()].clone();
        let parts = parts.as_sequence().cloned().unwrap_or_default();
        let is_known = known.has(&key_of(operator));
        let orders = if is_known { vec![parts] } else { orders(&parts) };
        let narrowed = orders.iter().filter(|_| narrows && !is_known).flat_map(|it| narrowed(it));
        let narrowed: Vec<_> = narrowed.map(|parts| (parts, true)).collect();
        let mut profile = known.profile.sinc.clone();
        let layout = |(parts, is_narrowed): (Vec<Value>, bool)| {
            let (value, mut operations) = (Value::Sequence(parts), Vec::new());
            let operands = [(operator.name().into(), value.clone())].into_iter().collect();
            profile.operands = serde_yaml::from_value(Value::Mapping(operands)).ok()?;
            for &operation in dialect::operations().iter().filter(|it| it.operator() == operator) {
                for order in [ByteOrder::Big, ByteOrder::Little] {
                    profile.byte_order = order;
                    operations.push((operation, order, profile.operands_of(operation)));
                }
            }
            Some(Self { value, is_narrowed, operations })
        };
        orders.into_iter().map(|parts| (parts, false)).chain(narrowed).filter_map(layout).collect()
    }
}

/// The length that the data of most of a code's exchanges has, if there is one.
pub(crate) fn usual_len(code: &Code, offset: Offset) -> Option<usize> {
    let mut lens: Vec<_> = code.exchanges.iter().map(|it| data_len(it, offset)).collect();
    lens.sort_unstable();
    *lens.get(lens.len() / 2)?
}

fn data_len(exchange: &Exchange, offset: Offset) -> Option<usize> {
    Some(exchange.len - dialect::gap(offset, exchange.offset_field, exchange.len)?)
}

fn orders(parts: &[Value]) -> Vec<Vec<Value>> {
    let starting_with = |index: usize| {
        let mut rest = parts.to_vec();
        let first = rest.remove(index);
        orders(&rest).into_iter().map(move |order| [vec![first.clone()], order].concat())
    };
    if parts.is_empty() {
        vec![Vec::new()]
    } else {
        (0..parts.len()).flat_map(starting_with).collect()
    }
}

/// The wider keys first.
fn narrowed(parts: &[Value]) -> Vec<Vec<Value>> {
    let part =
        |name: &str, bits: u32| Value::Mapping([(name.into(), bits.into())].into_iter().collect());
    let Some(at) = parts.iter().position(|part| part.get("key").is_some()) else { return vec![] };
    let splits = [24, 16, 8].into_iter().flat_map(|bits| {
        let (key, hole) = (part("key", bits), part("reserved", 32 - bits));
        [[key.clone(), hole.clone()], [hole, key]]
    });
    splits.map(|split| [&parts[..at], &split, &parts[at + 1..]].concat()).collect()
}

/// A hole with anything in it might hide keys that a faulty switch takes for one.
fn has_empty_holes(exchange: &Exchange, operands: &Operands) -> bool {
    let ranges = Operand::ALL.map(|operand| operands.range(operand));
    let is_hole = |at: &usize| !ranges.iter().flatten().any(|range| range.contains(at));
    let len = operands.data_len().unwrap_or(0);
    let data = &exchange.request[exchange.request.len().saturating_sub(len)..];
    (0..data.len()).filter(is_hole).all(|at| data[at] == 0)
}

/// Group, type and key.
type Register = (u32, ElementType, u32);

struct Step {
    register: Register,
    old: u64,
    new: u64,
    time: Nanos,
    origin: Origin,
}

/// One code's exchanges, read as one operation.
pub(crate) struct Steps {
    operation: Operation,
    steps: Vec<Step>,
    /// Of all the code's results, those that have the operation's shape.
    shaped: u64,
    /// From when on the sample may lack requests.
    horizon: Nanos,
}

impl Steps {
    /// `None` unless most of the results have the shape of the layout's operation with `len` bytes.
    pub fn read(
        code: &Code,
        offset: Offset,
        len: usize,
        layout: &Layout,
        order: ByteOrder,
    ) -> Option<Self> {
        let sampled = code.exchanges.len() as u64;
        let mut operations = layout.operations.iter();
        let &(operation, _, operands) =
            operations.find(|it| it.1 == order && it.2.data_len() == Some(len))?;
        let element = operation.element()?;
        let mut fitting = code.exchanges.iter().filter(|it| data_len(it, offset) == Some(len));
        if layout.is_narrowed && !fitting.all(|it| has_empty_holes(it, &operands)) {
            return None;
        }
        let steps = code.exchanges.iter().filter_map(|it| step(it, offset, element, &operands));
        let steps: Vec<Step> = steps.collect();
        let shaped = code.narrow * steps.len() as u64 / sampled.max(1);
        let horizon = match code.narrow > sampled {
            true => code.exchanges[MOST_EXCHANGES * 3 / 4].time,
            false => Nanos::MAX,
        };
        (2 * shaped > code.results).then_some(Self { operation, steps, shaped, horizon })
    }
}

fn step(
    exchange: &Exchange,
    offset: Offset,
    element: ElementType,
    operands: &Operands,
) -> Option<Step> {
    let len = data_len(exchange, offset)?;
    let start =
        exchange.request.len().checked_sub(len).filter(|_| Some(len) == operands.data_len())?;
    let place = operands.range(Operand::Result)?;
    let (Exchange { request, result, .. }, before, behind) =
        (exchange, start + place.start, start + place.end);
    if request[..before] != result[..before] || request[behind..] != result[behind..] {
        return None;
    }
    let (key, atomic) = operands.request(&request[start..])?;
    let old = operands.read(Operand::Result, &result[start..])?;
    let Exchange { group, time, origin, .. } = *exchange;
    Some(Step {
        register: (group, element, key),
        old,
        new: atomic.apply(element, old),
        time,
        origin,
    })
}

/// How well one code's results follow from the requests for their registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chain {
    pub operation: Operation,
    pub shaped: u64,
    pub tried: u64,
    /// Results other than 0 that a request left in the register.
    pub links: u64,
    /// Values that none left. The first of a register may be from before the capture.
    pub firsts: u64,
    pub breaks: u64,
    pub first_break: Option<Origin>,
}

/// The codes are followed together, because they may share registers.
pub(crate) fn follow(codes: &[Option<&Steps>]) -> Vec<Option<Chain>> {
    let (mut left, mut horizons) = (HashSet::default(), HashMap::default());
    for code in codes.iter().flatten() {
        for step in &code.steps {
            if step.new != step.old {
                left.insert((step.register, step.new));
            }
            let horizon = horizons.entry(step.register.0).or_insert(Nanos::MAX);
            *horizon = code.horizon.min(*horizon);
        }
    }
    let (mut missed, mut started) = (HashSet::default(), HashSet::default());
    let mut follow = |code: &Steps| {
        let Steps { operation, shaped, .. } = *code;
        let mut chain = Chain {
            operation,
            shaped,
            tried: 0,
            links: 0,
            firsts: 0,
            breaks: 0,
            first_break: None,
        };
        for step in code.steps.iter().filter(|step| step.time < horizons[&step.register.0]) {
            chain.tried += 1;
            let value = (step.register, step.old);
            if left.contains(&value) {
                chain.links += u64::from(step.old != 0);
            } else if step.old != 0 && missed.insert(value) {
                if started.insert(step.register) {
                    chain.firsts += 1;
                } else {
                    chain.breaks += 1;
                    chain.first_break.get_or_insert(step.origin);
                }
            }
        }
        chain
    };
    codes.iter().map(|code| code.map(&mut follow)).collect()
}

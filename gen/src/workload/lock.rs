//! NetDistributedLock and NetSequencer (draft §3.2 and §3.3).
//!
//! A lock is one register: its upper half names the writer and its lower half counts the readers.
//! The hosts hear no answers, so each acts on what a switch that keeps their order would say.

use super::{Plan, Site, Work, given};
use crate::problem::{Problem, Result};
use crate::random::Random;
use crate::script;
use sinckit_ops::{Atomic, ElementType, Operation, Operator};
use sinckit_wire::Operands;
use sinckit_wire::sinc::Operand;
use sinckit_wire::units::Share;
use std::collections::HashMap;

const DEFAULT_SHARED: Share = Share(0.25);

#[derive(Clone, Debug)]
pub(crate) struct Lock {
    /// In the order of the templates: `cas` and `fetch-add`, or the only one that is needed.
    operations: Vec<Operands>,
    element: ElementType,
    keys: u32,
    shared: Share,
    requests: u64,
}

#[derive(Debug)]
pub(crate) struct LockState {
    /// Those that are not zero, so there is at most one for each sender.
    registers: HashMap<u32, u64>,
    /// For each sender, the key that it has added to and how much.
    stakes: Vec<Option<(u32, u64)>>,
}

impl LockState {
    pub fn new(senders: usize) -> Self {
        Self { registers: HashMap::new(), stakes: vec![None; senders] }
    }
}

impl Lock {
    /// A sender's next request: it gives up what it has, or else tries for a lock.
    pub fn request(
        &self,
        state: &mut LockState,
        sender: usize,
        round: u64,
        random: &mut Random,
    ) -> (u32, Atomic) {
        let stake = state.stakes[sender].take();
        let (key, atomic) = match stake {
            // A refused reader's count may still be in the register, which would defeat a `cas`.
            Some((key, stake)) if self.shared.0 > 0.0 => {
                (key, Atomic::FetchAdd { addend: stake.wrapping_neg() & self.element.mask() })
            }
            Some((key, stake)) => (key, Atomic::Cas { expected: stake, new: 0 }),
            None => {
                let key = random.up_to((self.keys - 1).into()) as u32;
                // With no request left to release it, a sender only looks at the lock.
                let takes = u64::from(round + 1 < self.requests);
                let writer = (sender as u64 + 1) << (4 * self.element.size());
                match random.happens(self.shared) {
                    true => (key, Atomic::FetchAdd { addend: takes }),
                    false => (key, Atomic::Cas { expected: 0, new: takes * writer }),
                }
            }
        };
        let old = state.registers.remove(&key).unwrap_or(0);
        let new = atomic.apply(self.element, old);
        if new != 0 {
            state.registers.insert(key, new);
        }
        if stake.is_none() && new != old {
            state.stakes[sender] = Some((key, new - old));
        }
        (key, atomic)
    }

    pub fn shape(&self, atomic: Atomic) -> usize {
        if matches!(atomic, Atomic::Cas { .. }) { 0 } else { self.operations.len() - 1 }
    }

    pub fn fill(&self, data: &mut [u8], key: u32, atomic: Atomic) {
        let operands = self.operations[self.shape(atomic)];
        let mut write = |operand, value| operands.write(operand, data, value);
        write(Operand::Key, key.into());
        match atomic {
            Atomic::FetchAdd { addend } => write(Operand::Addend, addend),
            Atomic::Cas { expected, new } => {
                write(Operand::Expected, expected);
                write(Operand::New, new);
            }
        }
    }
}

pub(crate) fn plan_lock<'a>(keys: &script::Lock, site: &Site<'_>) -> Result<Plan<'a>> {
    let (shared, operations) = match keys.shared {
        Some(shared) => (shared, lock_operations(site, shared)?),
        None => [DEFAULT_SHARED, Share(0.0), Share(1.0)]
            .into_iter()
            .find_map(|shared| Some((shared, lock_operations(site, shared).ok()?)))
            .map_or_else(|| Ok((Share(0.0), lock_operations(site, Share(0.0))?)), Ok)?,
    };
    let senders = site.sources(4, site.source_limit())?;
    let requests = keys.requests.map_or(2, u64::from);
    let packets = site.packets(&[requests, senders.len() as u64])?;
    let operands_of = |&operation: &Operation| site.profile.sinc.operands_of(operation);
    let templates = (operations.iter())
        .map(|one| site.request(*one, senders.len(), data_len(operands_of(one))))
        .collect::<Result<_>>()?;
    let locks = keys.keys.map_or(1, u32::from);
    let room = operations.iter().map(|one| operands_of(one).keys()).min().unwrap_or(0);
    if u64::from(locks) > room {
        return Err(Problem::unsupported(
            &site.path.key("keys"),
            format!("the profile's `sinc.operands` has room for {room} keys"),
        ));
    }
    let lock = Lock {
        element: operations[0].element().expect("an atomic operation has a type"),
        operations: operations.iter().map(operands_of).collect(),
        keys: locks,
        shared,
        requests,
    };
    Ok(Plan::new(Work::Lock(lock), templates, senders, packets))
}

/// A register is named by its type too, so both kinds of request must have the same.
fn lock_operations(site: &Site<'_>, shared: Share) -> Result<Vec<Operation>> {
    if shared.0 == 0.0 || shared.0 == 1.0 {
        let operator = if shared.0 == 0.0 { Operator::Cas } else { Operator::FetchAdd };
        return Ok(vec![site.operation(operator)?]);
    }
    let operators = [Operator::Cas, Operator::FetchAdd];
    let types =
        [site.operation(operators[0])?, site.operation(operators[1])?].map(Operation::element);
    let both = |element| {
        let listed =
            |operator| Operation::new(operator, element).ok().filter(|&one| site.code(one).is_ok());
        operators.into_iter().map(listed).collect::<Option<Vec<_>>>()
    };
    types.into_iter().find_map(both).ok_or_else(|| site.lacks("cas` and `fetch-add` of one `type"))
}

pub(crate) fn plan_sequencer<'a>(keys: &'a script::Sequencer, site: &Site<'_>) -> Result<Plan<'a>> {
    let operation = site.operation(Operator::FetchAdd)?;
    let senders = site.sources(4, site.source_limit())?;
    let packets = site.packets(&[keys.requests.map_or(1, u64::from), senders.len() as u64])?;
    let mut message = site.front(site.code(operation)?, senders.len())?;
    message.extend(plain_request(site.profile.sinc.operands_of(operation)));
    let plan = Plan::new(Work::Fixed, vec![site.wrap(&message)?], senders, packets);
    Ok(Plan { operands: given([("key", &keys.key), ("addend", &keys.addend)]), ..plan })
}

/// The data that adds 1 to register 0, or swaps its 0 for 1.
pub(super) fn plain_request(operands: Operands) -> Vec<u8> {
    let mut data = vec![0; data_len(operands)];
    for operand in [Operand::Addend, Operand::New] {
        operands.write(operand, &mut data, 1);
    }
    data
}

fn data_len(operands: Operands) -> usize {
    operands.data_len().unwrap_or(0)
}

//! One request to a register, as the captures show it.

use crate::Side;
use sinckit_ops::{Atomic, ElementType, Operation};
use sinckit_wire::{Nanos, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegisterId {
    pub group: u32,
    pub key: u32,
    pub element: ElementType,
}

/// Whether a request took effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Certain,
    /// Its result is missing, or may be a saved one.
    Possible,
    /// It must have none. It is kept to explain a register that moved.
    Forbidden(Forbidden),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Forbidden {
    FellBack,
    Damaged,
    Stranger,
    CameDone,
    NotExecutable,
    /// A `start`, which leaves every register of its group alone.
    Start,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// Only the group counts where there is no `action`.
    pub register: RegisterId,
    pub operation: Operation,
    /// `None` sets every register of the group to 0.
    pub action: Option<Atomic>,
    /// The value before, by its result.
    pub old: Option<u64>,
    pub effect: Effect,
    /// It took effect between these two moments.
    pub entered: Nanos,
    pub left: Nanos,
    pub source: u16,
    pub seq: u32,
    /// Frame number 0 stands for one that was not captured.
    pub request: Origin,
    pub result: Origin,
    /// Requests outside the captures may have overlapped it.
    pub at_edge: bool,
    /// Some input file does not cover its time.
    pub beside_file: bool,
    /// It may repeat a request from before the captures.
    pub early: bool,
    /// Requests from before the captures may still have been under way, or been repeated.
    pub near_start: bool,
    /// Its source has sent no earlier SeqNum in the captures.
    pub first_of_source: bool,
}

impl Step {
    #[inline]
    pub fn apply(&self, value: u64) -> u64 {
        self.action.map_or(0, |action| action.apply(self.register.element, value))
    }

    /// The value afterwards, by its result.
    #[inline]
    pub fn new_value(&self) -> Option<u64> {
        if self.action.is_none() { Some(0) } else { self.old.map(|old| self.apply(old)) }
    }

    /// It saw a value and left it as it was.
    #[inline]
    pub fn is_read(&self) -> bool {
        self.old.is_some() && self.new_value() == self.old
    }

    pub fn frames(&self) -> impl Iterator<Item = (Side, Origin)> + use<> {
        let frames = [(Side::Out, self.result), (Side::In, self.request)];
        frames.into_iter().filter(|(_, origin)| origin.number > 0)
    }
}

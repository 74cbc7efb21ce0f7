//! What an application asks of the network.

use sinckit_ops::erasure::PARAMETERS_LEN;
use sinckit_ops::{Mode, Operation, Operator};
use sinckit_wire::{BitRate, Nanos, Operands};
use std::net::IpAddr;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub name: String,
    pub kind: &'static str,
    /// That of its first placement.
    pub group: u32,
    /// By rank. A source's ID is its rank plus 1.
    pub sources: Vec<Member>,
    /// It gets the results with L=0, and computes what the switches do not.
    pub destination: Member,
    pub operation: Operation,
    pub operands: Operands,
    pub loopback: bool,
    pub load: Load,
    /// How many requests of a source may be unanswered.
    pub window: u32,
    pub start: Nanos,
    /// Of each source.
    pub rate: Option<BitRate>,
    pub retry: Nanos,
    pub patience: Nanos,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub host: usize,
    pub address: IpAddr,
    /// For which SeqNums, and by how much.
    pub late: Option<(Range<u32>, Nanos)>,
    pub silent_from: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Load {
    /// Without an erasure code, `parities` is 1.
    Batches {
        rounds: u32,
        elements: usize,
        parities: u8,
    },
    Tickets {
        requests: u32,
    },
    Locks {
        rounds: u32,
        keys: u32,
        hold: Nanos,
    },
}

pub(super) fn source_id(rank: usize) -> u16 {
    rank as u16 + 1
}

pub(super) fn rank_of(id: u16, sources: usize) -> Option<usize> {
    usize::from(id).checked_sub(1).filter(|&rank| rank < sources)
}

impl Task {
    pub fn is_batch(&self) -> bool {
        self.operation.operator().mode() == Mode::Batch
    }

    /// Whether several nodes can each do a part.
    pub(super) fn is_divisible(&self) -> bool {
        self.is_batch() && self.operation.operator() != Operator::RsEncode
    }

    /// In a contribution.
    pub(super) fn elements(&self) -> usize {
        match self.load {
            Load::Batches { elements, .. } => elements,
            _ => 1,
        }
    }

    /// Of a request.
    pub fn data_len(&self) -> usize {
        let is_coded = self.operation.operator().is_erasure_code();
        let values = self.elements() * self.operation.element_size();
        self.operands.data_len().unwrap_or(values + usize::from(is_coded) * PARAMETERS_LEN)
    }

    /// How many results one SeqNum brings.
    pub(super) fn results(&self) -> u64 {
        match self.load {
            Load::Batches { parities, .. } if !self.is_divisible() => parities.into(),
            _ => 1,
        }
    }

    /// Of each source, if none has to be asked again.
    pub fn requests(&self) -> u64 {
        match self.load {
            Load::Batches { rounds, parities, .. } => {
                u64::from(rounds) * u64::from(parities) / self.results()
            }
            Load::Tickets { requests } => requests.into(),
            Load::Locks { rounds, .. } => 2 * u64::from(rounds),
        }
    }

    /// The results, tickets or locks that the applications are to get.
    pub(super) fn answers(&self) -> u64 {
        let receivers = if self.loopback { self.sources.len() as u64 } else { 1 };
        match self.load {
            Load::Locks { rounds, .. } => receivers * u64::from(rounds),
            _ => receivers * self.requests() * self.results(),
        }
    }

    /// What it takes on each of its nodes: a slot holds an open batch, or a register.
    pub(super) fn slots(&self) -> u32 {
        match self.load {
            Load::Batches { .. } => self.window,
            Load::Tickets { .. } => 1,
            Load::Locks { keys, .. } => keys,
        }
    }

    /// How long a source may do nothing although all is well.
    pub(super) fn longest_pause(&self) -> Nanos {
        let late = self.sources.iter().filter_map(|source| Some(source.late.as_ref()?.1)).max();
        let hold = if let Load::Locks { hold, .. } = self.load { hold } else { 0 };
        late.unwrap_or(0).saturating_add(hold)
    }
}

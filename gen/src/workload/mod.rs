//! The workloads: which packet comes when, and with what data.

mod ccm;
mod erasure;
mod int;
mod lock;
mod packet;
mod reduce;
mod split;

pub(crate) use ccm::{plan_flow, plan_notify, plan_read};
pub(crate) use erasure::{Erasure, StripeStore, plan_erasure};
pub(crate) use int::plan_int;
pub(crate) use lock::{Lock, LockState, plan_lock, plan_sequencer};
pub(crate) use packet::plan_packet;
pub(crate) use reduce::{Tensor, plan_reduce};
use split::Split;

use crate::problem::{At, Problem, Result};
use crate::script::{self, Amount, Bytes, Common, Form};
use crate::template::Template;
use crate::wrapping::Wrapping;
use sinckit_ops::{ElementType, Operation, Operator};
use sinckit_wire::craft::Payload;
use sinckit_wire::sinc::{HEADER_LEN, Header, MAX_GROUP};
use sinckit_wire::units::Rate;
use sinckit_wire::yaml::Path;
use sinckit_wire::{FieldTable, Nanos, Port, Profile, Topology};
use std::collections::BTreeSet;
use std::ops::Range;

/// One entry cannot run out of SeqNums below this.
const MOST_PACKETS: u64 = 4_000_000_000;
const REDUCTIONS: [Operator; 4] = [Operator::Sum, Operator::Min, Operator::Max, Operator::Xor];

/// What fills the data of an entry's packets.
#[derive(Clone, Debug)]
pub(crate) enum Work {
    /// The template, as it is.
    Fixed,
    /// The template, with random bytes here.
    Noise(Range<usize>),
    Tensor(Tensor),
    Lock(Lock),
    Erasure(Erasure),
}

impl Work {
    /// How many nodes of a pipeline come before the one that this sender feeds.
    #[inline]
    pub fn hop(&self, sender: usize) -> usize {
        if let Self::Erasure(erasure) = self { sender / erasure.per_hop } else { 0 }
    }
}

/// The size of a workload's largest batch.
#[derive(Clone, Copy)]
pub(crate) struct Batch {
    pub sources: usize,
    pub elements: u64,
}

/// A workload's packets. Each sender sends one with each SeqNum.
pub(crate) struct Plan<'a> {
    pub work: Work,
    pub templates: Vec<Template>,
    pub senders: Vec<u16>,
    pub packets: u64,
    /// How many SeqNums a sender sends before the next sender's turn.
    pub window: u64,
    pub seqs_per_round: u64,
    pub batch: Option<Batch>,
    /// The workload's own keys that stand for a field: the key, and the pattern.
    pub operands: Vec<(&'static str, &'a script::Pattern)>,
    /// The fields that the workload sets, unless `fields` does.
    pub implied: Vec<(&'static str, script::Pattern)>,
    pub rate: Option<Rate>,
    /// With it, `packets` are one turn, which repeats for this long.
    pub duration: Option<Nanos>,
}

impl Plan<'_> {
    fn new(work: Work, templates: Vec<Template>, senders: Vec<u16>, packets: u64) -> Self {
        let batch = match &work {
            Work::Tensor(tensor) => {
                Some(Batch { sources: senders.len(), elements: tensor.split.per_packet })
            }
            _ => None,
        };
        Self {
            batch,
            work,
            templates,
            senders,
            packets,
            window: 1,
            seqs_per_round: 1,
            operands: Vec::new(),
            implied: Vec::new(),
            rate: None,
            duration: None,
        }
    }
}

/// What every workload plans with.
pub(crate) struct Site<'a> {
    pub keys: Common<'a>,
    pub profile: &'a Profile,
    pub table: &'a FieldTable,
    pub path: Path,
    pub wrapping: Wrapping<'a>,
    pub topology: &'a Topology,
    /// The device's, on which the frames come in.
    pub port: Port,
}

impl Site<'_> {
    /// `key` is the entry's that gives it.
    pub fn time(&self, time: script::Time, key: &str) -> Result<Nanos> {
        time.resolve(self.profile, self.topology, &self.path.key(key))
    }

    pub fn group(&self) -> Result<u32> {
        Some(*self.keys.group.unwrap_or(&1))
            .filter(|&group| group <= MAX_GROUP)
            .ok_or("a Group ID is at most 0xFFFFFF")
            .at(&self.path.key("group"))
    }

    /// The Source IDs. `default` and `limit` are counts.
    fn sources(&self, default: u64, limit: Option<u64>) -> Result<Vec<u16>> {
        let path = self.path.key("sources");
        let amount = match self.keys.sources {
            None => Amount::UpTo(default),
            Some(Form::List(ids)) => {
                let distinct = ids.iter().collect::<BTreeSet<_>>().len() == ids.len();
                return (distinct && (1..=u16::MAX.into()).contains(&ids.len()))
                    .then(|| ids.clone())
                    .ok_or("list from 1 to 65535 Source IDs, each once")
                    .at(&path);
            }
            Some(form) => Amount::try_from(form.clone()).at(&path)?,
        };
        let too_many = "a group has at most 65535 sources";
        match (u16::try_from(amount.resolve("sources", limit, &path)?), amount) {
            (Ok(count), _) => Ok((0..count).collect()),
            (Err(_), Amount::Limit { .. }) => Err(Problem::unsupported(&path, too_many)),
            (Err(_), _) => Err(Problem::new(&path, too_many)),
        }
    }

    fn source_limit(&self) -> Option<u64> {
        self.profile.limits.sources.map(|limit| limit.get().into())
    }

    /// The elements in a packet that has `room` for so many.
    fn elements_within(&self, amount: Amount, room: u64, path: &Path) -> Result<u64> {
        let limit = self.profile.limits.elements.map(|limit| limit.get().into());
        let count = amount.resolve("elements", limit, path)?;
        let too_many =
            format!("{count} elements do not fit in a packet, which has room for {room}");
        match amount {
            Amount::UpTo(_) if room > 0 => Ok(count.min(room)),
            Amount::Limit { .. } if count > room => Err(Problem::unsupported(path, too_many)),
            _ => (count <= room).then_some(count).ok_or(too_many).at(path),
        }
    }

    /// `sum`, unless the profile has only another.
    fn any_reduction(&self) -> Result<Operation> {
        let found = REDUCTIONS.into_iter().find_map(|operator| self.operation(operator).ok());
        found.map_or_else(|| self.operation(Operator::Sum), Ok)
    }

    /// The operator with the entry's `type`, or else with the first type that the profile has.
    fn operation(&self, operator: Operator) -> Result<Operation> {
        let wanted = match self.keys.element {
            Some(&element) => Operation::new(operator, Some(element)).at(&self.path.key("type"))?,
            None => {
                let types = [None].into_iter().chain(ElementType::ALL.map(Some));
                let mut all = types.filter_map(|element| Operation::new(operator, element).ok());
                let found = all.find(|&operation| self.code(operation).is_ok());
                return found.ok_or_else(|| self.lacks(operator));
            }
        };
        self.code(wanted).map(|_| wanted)
    }

    fn code(&self, operation: Operation) -> Result<u16> {
        self.profile.sinc.operations.code(operation).ok_or_else(|| self.lacks(operation))
    }

    fn lacks(&self, what: impl std::fmt::Display) -> Problem {
        Problem::unsupported(&self.path, format!("the profile's `operations` have no `{what}`"))
    }

    /// The header and the gap, which grows to the next offset that the profile can express.
    fn front(&self, code: u16, sources: usize) -> Result<Vec<u8>> {
        let gap = self.keys.gap.map(Bytes::to_vec).unwrap_or_default();
        let unit = self.profile.sinc.offset;
        let offset = unit.field_for_gap(gap.len()).ok_or("Data Offset cannot reach past this gap");
        let header = Header {
            loopback: *self.keys.loopback.unwrap_or(&false),
            group: self.group()?,
            sources: sources as u16,
            op: code,
            offset: offset.at(&self.path.key("gap"))?,
            ..Header::default()
        };
        let mut message = vec![0; unit.data_start(header.offset)];
        header.emit(&mut message);
        message[HEADER_LEN..][..gap.len()].copy_from_slice(&gap);
        Ok(message)
    }

    fn wrap(&self, message: &[u8]) -> Result<Template> {
        self.template(&self.wrapping, Payload::Sinc(message))
    }

    fn template(&self, wrapping: &Wrapping<'_>, payload: Payload<'_>) -> Result<Template> {
        let frame = wrapping.frame(payload, &self.path)?;
        Ok(Template::new(frame, wrapping))
    }

    /// A request with `data_len` zero bytes of data.
    fn request(&self, operation: Operation, sources: usize, data_len: usize) -> Result<Template> {
        let mut message = self.front(self.code(operation)?, sources)?;
        message.resize(message.len() + data_len, 0);
        self.wrap(&message)
    }

    /// A `start` or an `end` message.
    pub fn control(&self, operator: Operator, sources: usize) -> Result<Template> {
        self.request(Operation::new(operator, None).at(&self.path)?, sources, 0)
    }

    pub fn packets(&self, factors: &[u64]) -> Result<u64> {
        let product = factors.iter().try_fold(1u64, |all, &factor| all.checked_mul(factor));
        product
            .filter(|&packets| packets <= MOST_PACKETS)
            .ok_or("this entry has over 4,000,000,000 packets, which is the most")
            .at(&self.path)
    }
}

/// Those of `keys` that are given.
fn given<'a, const N: usize>(
    keys: [(&'static str, &'a Option<script::Pattern>); N],
) -> Vec<(&'static str, &'a script::Pattern)> {
    keys.into_iter().filter_map(|(key, pattern)| Some((key, pattern.as_ref()?))).collect()
}

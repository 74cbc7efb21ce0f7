//! One entry of `traffic`, checked and ready, and the packets that it sends.

use crate::clock::{Clock, Load};
use crate::impair::Impairment;
use crate::overrides::{Cursor, Overrides, Target};
use crate::problem::{Problem, Result};
use crate::random::{Random, Streams};
use crate::script::{self, Control};
use crate::template::{Template, Wrapping};
use crate::workload::{self, LockState, Plan, Site, Work};
use sinckit_ops::Operator;
use sinckit_wire::units::Span;
use sinckit_wire::yaml::Path;
use sinckit_wire::{FieldTable, Nanos, Profile};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: Path,
    /// Keys the entry's random streams.
    pub identity: String,
    /// `None` if it is not SINC.
    pub group: Option<u32>,
    pub first_seq: u32,
    pub senders: Vec<u16>,
    pub templates: Vec<Template>,
    pub clock: Clock,
    pub impairments: Vec<Impairment>,
    work: Work,
    /// Without the control messages.
    requests: u64,
    window: u64,
    seqs_per_round: u64,
    /// The templates of the control messages.
    opening: Option<usize>,
    closing: Option<usize>,
    overrides: Overrides,
}

impl Entry {
    /// `path` is that of the workload's keys.
    pub fn compile(
        written: &script::Entry,
        profile: &Profile,
        table: &FieldTable,
        path: Path,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self> {
        let keys = written.common().1;
        let wrapping = Wrapping::new(&keys, profile, &path)?;
        let mut site = Site { keys, profile, table, path, wrapping };
        let mut plan = match written {
            script::Entry::Reduce(keys) => workload::plan_reduce(keys, &site)?,
            script::Entry::Lock(keys) => workload::plan_lock(keys, &site)?,
            script::Entry::Sequencer(keys) => workload::plan_sequencer(keys, &site)?,
            script::Entry::Packet(keys) => workload::plan_packet(keys, &mut site)?,
        };
        let opening = add_control(&mut plan, &site, Control::Start, Operator::Start)?;
        let closing = add_control(&mut plan, &site, Control::End, Operator::End)?;
        let is_batch = matches!(plan.work, Work::Tensor(_));
        let load = Load {
            packets: plan.packets + 2,
            longest_frame: plan.templates.iter().map(|one| one.bytes.len()).max().unwrap_or(0),
            batch_spread: u64::from(is_batch) * (plan.senders.len() as u64 - 1) * plan.window,
        };
        let clock = Clock::new(&site.keys, &load, &profile.sinc, &site.path)?;
        let spread = Span((clock.interval(load.longest_frame) * load.batch_spread as f64) as Nanos);
        warnings.extend(doubts(&plan, &site, spread).map(|doubt| Problem::new(&site.path, doubt)));
        let first = &plan.templates[0];
        Ok(Self {
            overrides: overrides(&plan, &site)?,
            identity: String::new(),
            group: (!first.is_raw && first.packet.sinc().is_some()).then_some(site.group()?),
            first_seq: site.keys.seq.copied().unwrap_or(0),
            path: site.path,
            senders: plan.senders,
            templates: plan.templates,
            clock,
            impairments: Vec::new(),
            work: plan.work,
            requests: plan.packets,
            window: plan.window,
            seqs_per_round: plan.seqs_per_round,
            opening,
            closing,
        })
    }

    pub fn packets(&self) -> u64 {
        self.requests + self.controls()
    }

    pub fn rounds(&self) -> u64 {
        self.request_seqs() / self.seqs_per_round
    }

    pub fn seqs(&self) -> u64 {
        self.request_seqs() + self.controls()
    }

    fn request_seqs(&self) -> u64 {
        self.requests.div_ceil(self.senders.len() as u64)
    }

    fn controls(&self) -> u64 {
        u64::from(self.opening.is_some()) + u64::from(self.closing.is_some())
    }
}

fn add_control(
    plan: &mut Plan<'_>,
    site: &Site<'_>,
    control: Control,
    operator: Operator,
) -> Result<Option<usize>> {
    if !site.keys.control.is_some_and(|asked| asked.contains(&control)) {
        return Ok(None);
    }
    plan.templates.push(site.control(operator, plan.senders.len())?);
    Ok(Some(plan.templates.len() - 1))
}

fn overrides(plan: &Plan<'_>, site: &Site<'_>) -> Result<Overrides> {
    let operands = (plan.operands.iter())
        .map(|&(key, pattern)| (format!("sinc.{key}"), pattern, site.path.key(key)));
    let fields = (site.keys.fields.into_iter().flatten())
        .map(|(name, pattern)| (name.clone(), pattern, site.path.key("fields").key(name)));
    let mut overrides = Overrides::default();
    for (name, pattern, path) in operands.chain(fields) {
        let target = Target::find(&name, &plan.templates, site.table, &path)?;
        overrides.add(target, &plan.templates, pattern, &path)?;
    }
    Ok(overrides)
}

/// What was asked for, but keeps a correct switch from computing.
fn doubts(plan: &Plan<'_>, site: &Site<'_>, spread: Span) -> impl Iterator<Item = String> {
    let Profile { sinc, limits, .. } = site.profile;
    let late = (spread.0 > 0 && spread >= sinc.timeout).then(|| {
        let timeout = sinc.timeout;
        format!(
            "a batch takes {spread} to arrive, so a switch gives it up at its {timeout} timeout"
        )
    });
    let within = match &plan.work {
        Work::Tensor(tensor) => {
            limits.allows_batch(plan.senders.len(), tensor.per_packet as usize)
                && limits.batches.is_none_or(|most| plan.window <= most.get().into())
        }
        _ => true,
    };
    let beyond = "these batches are beyond the profile's `limits`, so a switch forwards them";
    late.into_iter().chain((!within).then(|| beyond.into()))
}

/// What impairments know of a packet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sent {
    pub time: Nanos,
    pub number: u64,
    pub source: u16,
    /// `None` for a control message.
    pub round: Option<u64>,
    pub shape: usize,
}

/// An entry's packets, before any impairment.
#[derive(Debug)]
pub(crate) struct Sender<'a> {
    entry: &'a Entry,
    clock: Clock,
    sent: u64,
    packets: u64,
    turn: Turn,
    random: Random,
    locks: LockState,
    cursors: Vec<Cursor>,
}

/// Each sender in turn sends the SeqNums of a window, counted from the first request's.
#[derive(Debug)]
struct Turn {
    window: std::ops::Range<u64>,
    sender: usize,
    seq: u64,
}

impl<'a> Sender<'a> {
    pub fn new(entry: &'a Entry, streams: Streams<'_>) -> Self {
        Self {
            entry,
            clock: entry.clock,
            sent: 0,
            packets: entry.packets(),
            turn: Turn { window: 0..entry.window, sender: 0, seq: 0 },
            random: streams.open("data"),
            locks: LockState::new(if let Work::Lock(_) = entry.work {
                entry.senders.len()
            } else {
                0
            }),
            cursors: entry.overrides.cursors(streams),
        }
    }

    #[inline]
    pub fn next_time(&self) -> Option<Nanos> {
        (self.sent < self.packets).then(|| self.clock.now())
    }

    /// Writes the packet that [`Self::next_time`] announced.
    #[inline]
    pub fn send(&mut self, frame: &mut Vec<u8>) -> Sent {
        let entry = self.entry;
        let opening = entry.opening.filter(|_| self.sent == 0).map(|shape| (shape, 0));
        let closing = entry.closing.filter(|_| self.sent + 1 == self.packets);
        let (shape, source, round) =
            match opening.or(closing.map(|shape| (shape, entry.seqs() - 1))) {
                Some((shape, nth)) => {
                    let seq = entry.first_seq.wrapping_add(nth as u32);
                    entry.templates[shape].stamp(frame, entry.senders[0], seq);
                    (shape, entry.senders[0], None)
                }
                None => self.request(frame),
            };
        entry.overrides.apply(&mut self.cursors, &entry.templates, shape, frame);
        let sent = Sent { time: self.clock.now(), number: self.sent, source, round, shape };
        self.clock.pass(frame.len());
        self.sent += 1;
        sent
    }

    #[inline]
    fn request(&mut self, frame: &mut Vec<u8>) -> (usize, u16, Option<u64>) {
        let (entry, Turn { sender, seq: nth, .. }) = (self.entry, &self.turn);
        let (sender, source) = (*sender, entry.senders[*sender]);
        let (round, piece) = match entry.seqs_per_round {
            1 => (*nth, 0),
            pieces => (nth / pieces, nth % pieces),
        };
        let seq = entry.first_seq.wrapping_add(*nth as u32 + u32::from(entry.opening.is_some()));
        let mut stamp = |shape: usize| {
            entry.templates[shape].stamp(frame, source, seq);
            (shape, entry.templates[shape].data.clone())
        };
        let shape = match &entry.work {
            Work::Fixed => stamp(0).0,
            Work::Tensor(tensor) => {
                let (shape, data) = stamp(tensor.shape(piece));
                tensor.fill(&mut frame[data], sender, [round, piece], &mut self.random);
                shape
            }
            Work::Lock(lock) => {
                let (key, atomic) = lock.request(&mut self.locks, sender, round, &mut self.random);
                let (shape, data) = stamp(lock.shape(atomic));
                lock.fill(&mut frame[data], key, atomic);
                shape
            }
        };
        self.turn.pass(entry);
        (shape, source, Some(round))
    }
}

impl Turn {
    #[inline]
    fn pass(&mut self, entry: &Entry) {
        self.seq += 1;
        if self.seq == self.window.end {
            self.sender += 1;
            if self.sender == entry.senders.len() {
                self.sender = 0;
                self.window = self.seq..(self.seq + entry.window).min(entry.request_seqs());
            }
            self.seq = self.window.start;
        }
    }
}

//! Open batches and their timers. Their memory is used again and again.

use super::request::{Place, Request};
use foldhash::HashMap;
use sinckit_ops::Operation;
use sinckit_wire::sinc::Header;
use sinckit_wire::{FrameBuf, Nanos, Packet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

/// Group ID and SeqNum.
pub(super) type BatchName = (u32, u32);

#[derive(Default)]
struct Held {
    frame: FrameBuf,
    packet: Packet,
    header: Header,
    place: Place,
}

/// One or more contributions of one name.
pub(crate) struct Batch {
    pub operation: Operation,
    /// How many sources complete it.
    quorum: usize,
    /// Below the root of a tree, the Source ID of its partial.
    pub partial_id: Option<u16>,
    pub(super) deadline: Option<Nanos>,
    /// Counts up as batches open.
    serial: u64,
    /// In arrival order. Those from `by_source.len()` on are spare.
    held: Vec<Held>,
    /// Each Source ID with its place in `held`, ascending.
    by_source: Vec<(u16, usize)>,
    distinct_sources: usize,
    /// Only at the destination of a tree: each host that is counted, and whose packet has its part.
    pub(super) hosts: BTreeMap<u16, u16>,
    /// The packets that it took or turned away.
    pub packets: usize,
}

impl Batch {
    #[inline]
    pub fn len(&self) -> usize {
        self.by_source.len()
    }

    /// The header of the first contribution.
    #[inline]
    pub fn header(&self) -> &Header {
        &self.held[0].header
    }

    /// By arrival, from 0.
    #[inline]
    pub fn contribution(&self, index: usize) -> Request<'_> {
        let Held { frame, packet, header, place } = &self.held[index];
        let operation = self.operation;
        Request { frame: frame.frame(), packet, header: *header, operation, place: *place }
    }

    pub fn by_arrival(&self) -> impl Iterator<Item = Request<'_>> {
        (0..self.len()).map(|index| self.contribution(index))
    }

    pub fn by_source(&self) -> impl Iterator<Item = Request<'_>> {
        self.by_source.iter().map(|&(_, index)| self.contribution(index))
    }

    /// Where a source's contribution is among the arrivals.
    #[inline]
    pub fn position(&self, source: u16) -> Option<usize> {
        let found = self.by_source.binary_search_by_key(&source, |&(source, _)| source);
        found.ok().map(|at| self.by_source[at].1)
    }

    #[inline]
    pub fn has_every_source(&self) -> bool {
        self.distinct_sources.max(self.hosts.len()) >= self.quorum
    }

    #[inline]
    pub(super) fn add(&mut self, request: &Request<'_>) {
        let (source, index) = (request.header.source, self.len());
        let at = self.by_source.partition_point(|&(held, _)| held <= source);
        self.distinct_sources += usize::from(at == 0 || self.by_source[at - 1].0 != source);
        self.by_source.insert(at, (source, index));
        if index == self.held.len() {
            // A `Vec` would make room for four, and a batch that never completes may have one.
            self.held.reserve_exact(usize::from(index == 0));
            self.held.push(Held::default());
        }
        self.store(index, request);
    }

    #[inline]
    pub(super) fn store(&mut self, index: usize, request: &Request<'_>) {
        let held = &mut self.held[index];
        held.frame.set(&request.frame);
        held.packet.clone_from(request.packet);
        (held.header, held.place) = (request.header, request.place);
    }

    /// A batch of just this contribution.
    pub(super) fn excerpt(&self, index: usize) -> Self {
        let (held, by_source) = (Vec::with_capacity(1), Vec::with_capacity(1));
        let mut excerpt =
            Self { held, by_source, distinct_sources: 0, hosts: BTreeMap::new(), ..*self };
        excerpt.add(&self.contribution(index));
        excerpt
    }

    /// Forgets the contribution of a source.
    pub(super) fn remove(&mut self, source: u16) {
        let Some(index) = self.position(source) else { return };
        let len = self.len();
        self.held[index..len].rotate_left(1);
        self.by_source.retain(|&(_, at)| at != index);
        self.by_source.iter_mut().for_each(|(_, at)| *at -= usize::from(*at > index));
        self.distinct_sources -= 1;
    }

    pub(super) fn name(&self) -> BatchName {
        (self.header().group, self.header().seq)
    }
}

#[derive(Default)]
pub(super) struct OpenBatches {
    by_name: HashMap<BatchName, Batch>,
    /// The names in order, kept from the first `end` on, which must not search all groups.
    sorted: Option<BTreeSet<BatchName>>,
    /// Deadline, serial and name. The timer of a closed batch stays until it reaches the top.
    timers: BinaryHeap<Reverse<(Nanos, u64, BatchName)>>,
    spare: Vec<Batch>,
    opened: u64,
}

impl OpenBatches {
    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    #[inline]
    pub fn get(&mut self, name: BatchName) -> Option<&mut Batch> {
        self.by_name.get_mut(&name)
    }

    pub fn open(
        &mut self,
        name: BatchName,
        first: &Request<'_>,
        (quorum, partial_id): (usize, Option<u16>),
    ) -> &mut Batch {
        let (held, mut by_source) =
            self.spare.pop().map(|spare| (spare.held, spare.by_source)).unwrap_or_default();
        by_source.clear();
        self.opened += 1;
        let mut batch = Batch {
            operation: first.operation,
            quorum,
            partial_id,
            deadline: None,
            serial: self.opened,
            held,
            by_source,
            distinct_sources: 0,
            hosts: BTreeMap::new(),
            packets: 1,
        };
        batch.add(first);
        if let Some(sorted) = &mut self.sorted {
            sorted.insert(name);
        }
        self.by_name.entry(name).or_insert(batch)
    }

    pub fn set_deadline(&mut self, name: BatchName, deadline: Option<Nanos>) {
        let Some(batch) = self.by_name.get_mut(&name) else { return };
        batch.deadline = deadline;
        self.timers.extend(deadline.map(|deadline| Reverse((deadline, batch.serial, name))));
        self.drop_stale_timers();
    }

    #[inline]
    pub fn deadline(&self) -> Option<Nanos> {
        self.timers.peek().map(|&Reverse((deadline, ..))| deadline)
    }

    pub fn take(&mut self, name: BatchName) -> Option<Batch> {
        let batch = self.by_name.remove(&name);
        if let Some(sorted) = &mut self.sorted {
            sorted.remove(&name);
        }
        self.drop_stale_timers();
        batch
    }

    pub fn take_due(&mut self, now: Nanos) -> Option<Batch> {
        let &Reverse((deadline, _, name)) = self.timers.peek()?;
        if deadline <= now { self.take(name) } else { None }
    }

    /// Oldest first.
    pub fn take_group(&mut self, group: u32) -> Vec<Batch> {
        let sorted = self.sorted.get_or_insert_with(|| self.by_name.keys().copied().collect());
        let names: Vec<BatchName> = sorted.range((group, 0)..=(group, u32::MAX)).copied().collect();
        let mut batches: Vec<Batch> = names.iter().filter_map(|&name| self.take(name)).collect();
        batches.sort_unstable_by_key(|batch| batch.serial);
        batches
    }

    pub fn recycle(&mut self, batch: Batch) {
        self.spare.push(batch);
    }

    fn drop_stale_timers(&mut self) {
        while let Some(&Reverse((deadline, serial, name))) = self.timers.peek() {
            let timer = self.by_name.get(&name).map(|batch| (batch.deadline, batch.serial));
            if timer == Some((Some(deadline), serial)) {
                break;
            }
            self.timers.pop();
        }
    }
}

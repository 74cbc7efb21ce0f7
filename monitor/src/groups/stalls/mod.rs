//! Joins the rounds that went wrong for one reason into a stall.

mod wording;

use super::group::Group;
use super::rounds::Round;
use crate::bounded::Log;
use crate::congestion::Signals;
use crate::scene::Scene;
use crate::{EventKind, Sighting, Stall, StallCause, StallEnd, Suspect, Table};
use sinckit_wire::Nanos;
use smallvec::SmallVec;

/// What became of a stall's first round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Ending {
    #[default]
    Unknown,
    Done,
    TimedOut,
    FellBack,
    /// The capture ends after this wait.
    Cut(Nanos),
}

/// What is wrong with one round.
#[derive(Debug, Default)]
pub(super) struct Trouble {
    pub cause: StallCause,
    /// Each with its packet, unless that is what is missing.
    pub suspects: SmallVec<[(u16, Option<Sighting>); 4]>,
    pub unnamed: u16,
    pub waited: Nanos,
    /// The bits in which the first suspect's shape differs from the others'.
    pub difference: u64,
    pub ending: Ending,
    /// The missing packets may have been sent before the capture began.
    pub is_doubted: bool,
}

#[derive(Debug)]
struct Record {
    stall: Stall,
    last_seq: u32,
    is_batch: bool,
    ending: Ending,
    /// No other source of the group was seen on the first suspect's port.
    has_own_port: bool,
    /// The key of a lock that is held.
    lock: Option<u32>,
    difference: u64,
    /// The group's stall that had not ended when this one began.
    follows: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Stalls {
    log: Log<Record>,
    doubted: Vec<Record>,
    rows: usize,
}

impl Stalls {
    pub fn new(rows: usize) -> Self {
        Self { log: Log::new(rows), doubted: Vec::new(), rows }
    }

    pub fn table(&self, scene: &Scene) -> Table<Stall> {
        self.log.table(|record| record.row(&scene.config.files))
    }

    pub fn add(
        &mut self,
        trouble: &Trouble,
        round: &Round,
        group: &mut Group,
        scene: &mut Scene,
        signals: &Signals,
    ) {
        let (id, seq) = (round.name.group(), round.name.seq());
        let ongoing = match trouble.is_doubted {
            true => self.doubted.iter_mut().find(|record| record.stall.group == id),
            false => group.stall.and_then(|stall| self.log.get_mut(stall)),
        };
        let mut is_new = true;
        if let Some(record) = ongoing.filter(|record| trouble.is_doubted || record.takes(trouble)) {
            (record.stall.batches, record.last_seq, is_new) =
                (record.stall.batches + 1, seq, false);
        }
        if is_new {
            let record = Record::new(trouble, round, group, scene, signals);
            if !trouble.is_doubted {
                group.stall = Some(self.begin(record, group, scene));
            } else if self.doubted.len() < self.rows {
                self.doubted.push(record);
            }
        }
        let absent = trouble.suspects.iter().filter(|suspect| suspect.1.is_none());
        for (source, _) in absent.filter(|_| !trouble.is_doubted) {
            let Some(slot) = group.slot(*source) else { continue };
            let source = &mut group.sources[usize::from(slot)];
            source.missed += u64::from(!matches!(trouble.ending, Ending::Cut(_)));
            source.missed_at = Some(round.began.time);
            if is_new {
                source.owes = group.stall.map(|stall| (stall, seq));
            }
        }
    }

    fn begin(&mut self, mut record: Record, group: &mut Group, scene: &mut Scene) -> u64 {
        group.stalls += 1;
        record.stall.id = self.log.next_id();
        let id = record.stall.id;
        scene.tell(|scene| EventKind::Stall(Box::new(record.row(&scene.config.files))));
        self.log.push(record);
        id
    }

    /// `taken` is the result that gave the holder the lock.
    pub fn lock_held(
        &mut self,
        [id, key]: [u32; 2],
        (source, seq, taken): (u16, u32, Sighting),
        group: &mut Group,
        scene: &mut Scene,
    ) -> u64 {
        let address = group.slot(source).and_then(|slot| group.sources[usize::from(slot)].address);
        let (last, last_seq, cause) = (Some(taken), Some(seq), StallCause::LockHeld);
        let suspects = vec![Suspect { source, address, last, last_seq, ..Suspect::default() }];
        let stall = Stall { group: id, seq, began: taken, cause, suspects, ..Stall::default() };
        let record = Record {
            stall,
            last_seq: seq,
            is_batch: false,
            ending: Ending::Unknown,
            has_own_port: false,
            lock: Some(key),
            difference: 0,
            follows: None,
        };
        self.begin(record, group, scene)
    }

    /// Gives the group and the number of batches of each stall that turns out to be real.
    pub fn settle_doubts(&mut self, is_whole: bool, scene: &mut Scene) -> Vec<(u32, u64)> {
        let real = std::mem::take(&mut self.doubted).into_iter().filter(|_| is_whole);
        let settle = |record: Record| {
            let counted = (record.stall.group, record.stall.batches);
            self.begin(record, &mut Group::default(), scene);
            counted
        };
        real.map(settle).collect()
    }

    /// A round went well, which ends the group's stall and those that it followed. A request does
    /// not end a stall of batches, nor a batch one of requests.
    pub fn resume(&mut self, round: &Round, group: &mut Group, scene: &mut Scene) {
        while let Some(id) = group.stall {
            group.stall = match self.log.get_mut(id) {
                Some(record) if record.is_batch != round.name.is_batch() => return,
                record => record.and_then(|record| record.follows),
            };
            self.end(id, round.name.seq(), round.result.unwrap_or(round.began), scene);
        }
    }

    pub fn end(&mut self, id: u64, seq: u32, at: Sighting, scene: &mut Scene) {
        if let Some(record) = self.log.get_mut(id) {
            record.stall.end = StallEnd::Resumed { seq, at };
            scene.tell(|scene| EventKind::Resumed(Box::new(record.row(&scene.config.files))));
        }
    }

    /// The missing contribution has come after all.
    pub fn came_late(&mut self, id: u64, source: u16, at: Sighting) {
        self.came_back(id, source, at);
        if let Some(Record { stall, .. }) = self.log.get_mut(id)
            && stall.suspects.iter().all(|suspect| suspect.then.is_some())
        {
            stall.cause = StallCause::Late;
        }
    }

    pub fn came_back(&mut self, id: u64, source: u16, at: Sighting) {
        let suspects = self.log.get_mut(id).into_iter().flat_map(|it| &mut it.stall.suspects);
        suspects.filter(|suspect| suspect.source == source).for_each(|it| it.then = Some(at));
    }
}

impl Record {
    #[cold]
    fn new(
        trouble: &Trouble,
        round: &Round,
        group: &Group,
        scene: &Scene,
        signals: &Signals,
    ) -> Self {
        let find = |id| group.slot(id).map(|slot| &group.sources[usize::from(slot)]);
        let suspect = |&(id, then): &(u16, Option<Sighting>)| {
            let Some(source) = find(id) else {
                return Suspect { source: id, ..Suspect::default() };
            };
            let is_quiet = then.is_none() && trouble.cause == StallCause::Silent;
            let (last, last_seq) = match is_quiet {
                true => Some((source.last, source.last_seq)),
                false => source.settled,
            }
            .unzip();
            let around = last.unwrap_or(round.began).time;
            let is_held_up = !matches!(trouble.cause, StallCause::Mismatch | StallCause::Damaged);
            let signal = signals.near(source.port, source.mac, source.address, around, scene);
            let signal = signal.filter(|_| is_held_up);
            Suspect { source: id, address: source.address, last, last_seq, then, signal }
        };
        let first = trouble.suspects.first().and_then(|&(id, _)| find(id));
        let has_own_port = first.is_some_and(|first| {
            group.sources.iter().all(|other| other.id == first.id || other.port != first.port)
        });
        let stall = Stall {
            group: round.name.group(),
            seq: round.name.seq(),
            batches: 1,
            began: round.began,
            cause: trouble.cause,
            suspects: trouble.suspects.iter().map(suspect).collect(),
            unnamed: trouble.unnamed,
            ..Stall::default()
        };
        let (last_seq, is_batch, ending) = (stall.seq, round.name.is_batch(), trouble.ending);
        Self {
            stall,
            last_seq,
            is_batch,
            ending,
            has_own_port,
            lock: None,
            difference: trouble.difference,
            follows: group.stall,
        }
    }

    /// Whether it is more of the same. A source that is late for some batches may skip the next.
    fn takes(&self, trouble: &Trouble) -> bool {
        use StallCause::{Late, Silent, Skipped};
        let is_absence = |cause| matches!(cause, Silent | Late | Skipped);
        let Stall { cause, suspects, .. } = &self.stall;
        let is_known = |id: u16| suspects.iter().any(|suspect| suspect.source == id);
        (*cause == trouble.cause || is_absence(*cause) && is_absence(trouble.cause))
            && (*cause == StallCause::NoResult || trouble.suspects.iter().all(|it| is_known(it.0)))
    }
}

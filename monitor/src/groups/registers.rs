//! Locks and sequencers, as their results show them.

use super::group::Group;
use super::stalls::Stalls;
use crate::bounded::Cache;
use crate::scene::Scene;
use crate::{EventKind, GroupKind, LockRow, Selector, SequencerRow, Sighting};
use sinckit_ops::{Atomic, ElementType};
use sinckit_wire::Nanos;
use sinckit_wire::sinc::Header;
use std::collections::VecDeque;
use std::ops::Range;

const MOST_WAITING: usize = 64;
/// Older gaps can no longer be filled.
const MOST_GAPS: usize = 64;
/// A lock is stalled once it is held for the timeout, for so many times its longest hold before,
/// and through so many refusals of each source that waits.
const UNUSUAL: Nanos = 8;
const REFUSALS: u64 = 4;

/// One executed request.
pub(super) struct Step {
    pub header: Header,
    pub at: Sighting,
    pub key: u32,
    pub element: ElementType,
    pub atomic: Atomic,
    pub old: u64,
}

#[derive(Debug)]
pub(super) struct Registers(pub Cache<(u32, u32, ElementType), Register>);

#[derive(Debug, Default)]
pub(super) struct Register {
    /// The group's `life` and `ends`.
    pub era: [u32; 2],
    pub last: Nanos,
    pub lock: Option<Lock>,
    pub counter: Counter,
}

#[derive(Debug, Default)]
pub(super) struct Lock {
    hold: Option<Hold>,
    acquired: u64,
    refused: u64,
    longest: Nanos,
    waiting: Vec<u16>,
}

#[derive(Debug)]
struct Hold {
    source: u16,
    seq: u32,
    at: Sighting,
    mark: u64,
    refusals: u64,
    stall: Option<u64>,
}

/// Positions count from the first result, and do not wrap.
#[derive(Debug, Default)]
pub(super) struct Counter {
    value: u64,
    known: Range<i64>,
    gaps: VecDeque<Range<i64>>,
    old_gaps: u64,
    issued: u64,
    duplicates: u64,
    /// It has gone down, so it hands out no tickets.
    is_irregular: bool,
}

impl Registers {
    pub fn new(capacity: usize) -> Self {
        Self(Cache::new(capacity))
    }

    #[inline]
    pub fn apply(
        &mut self,
        step: &Step,
        group: &mut Group,
        stalls: &mut Stalls,
        scene: &mut Scene,
    ) {
        let Step { header: Header { group: id, .. }, key, old: value, at, .. } = *step;
        let register = self.0.entry((id, key, step.element), Register::default);
        let era = [group.life, group.ends];
        if register.era != era {
            *register = Register { era, ..Register::default() };
        }
        register.last = at.time;
        match step.atomic {
            Atomic::FetchAdd { addend } if register.lock.is_none() => {
                // In a group of locks it is a shared lock that no `cas` has met yet.
                register.counter.is_irregular |= group.kind == GroupKind::Lock;
                if register.counter.is_duplicate(step, addend) {
                    scene.tell(|_| EventKind::Duplicate { group: id, key, value, at });
                }
            }
            _ => register.lock.get_or_insert_default().apply(step, group, stalls, scene),
        }
    }
}

impl Lock {
    fn apply(&mut self, step: &Step, group: &mut Group, stalls: &mut Stalls, scene: &mut Scene) {
        let Step { header: Header { source, seq, .. }, at, old, .. } = *step;
        let new = step.atomic.apply(step.element, old);
        let is_attempt = matches!(step.atomic, Atomic::Cas { expected: 0, new: 1.. });
        let ends_hold = |hold: &mut Hold| {
            old == 0 && is_attempt
                || new != old && (hold.source == source || (old, new) == (hold.mark, 0))
        };
        if let Some(hold) = self.hold.take_if(ends_hold) {
            match hold.stall {
                Some(stall) => stalls.end(stall, seq, at, scene),
                None => self.longest = self.longest.max(at.time - hold.at.time),
            }
        }
        if !is_attempt {
            return;
        }
        if old == 0 {
            self.hold = Some(Hold { source, seq, at, mark: new, refusals: 0, stall: None });
            self.acquired += 1;
            return self.waiting.retain(|&waiter| waiter != source);
        }
        self.refused += 1;
        if self.waiting.len() < MOST_WAITING && !self.waiting.contains(&source) {
            self.waiting.push(source);
        }
        let Some(hold) = self.hold.as_mut().filter(|hold| hold.stall.is_none()) else { return };
        hold.refusals += 1;
        let patience = scene.profile.sinc.timeout.0.max(self.longest.saturating_mul(UNUSUAL));
        if at.time - hold.at.time > patience
            && hold.refusals >= REFUSALS * self.waiting.len() as u64
        {
            let (lock, holder) = ([step.header.group, step.key], (hold.source, hold.seq, hold.at));
            hold.stall = Some(stalls.lock_held(lock, holder, group, scene));
        }
    }

    pub fn is_stalled(&self) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.stall.is_some())
    }

    pub fn row(&self, key: u32, selector: Selector) -> LockRow {
        let Self { acquired, refused, .. } = *self;
        let (holder, held_since) =
            self.hold.as_ref().map(|hold| (hold.source, hold.at.time)).unzip();
        let mut waiting = self.waiting.clone();
        waiting.sort_unstable();
        let contention = refused as f64 / (acquired + refused).max(1) as f64;
        LockRow { key, holder, held_since, acquired, refused, contention, waiting, selector }
    }
}

impl Counter {
    /// Results may come in any order.
    #[inline]
    fn is_duplicate(&mut self, step: &Step, addend: u64) -> bool {
        let unused = 64 - 8 * step.element.size() as u32;
        let signed = |value: u64| (value << unused) as i64 >> unused;
        let (new, len) = (step.atomic.apply(step.element, step.old), signed(addend));
        self.is_irregular |= len < 0;
        if self.issued == 0 {
            self.value = step.old;
        }
        self.issued += u64::from(len != 0);
        let start = self.known.end.saturating_add(signed(step.old.wrapping_sub(self.value)));
        let end = start.saturating_add(len);
        if self.is_irregular {
            self.value = new;
            self.gaps.clear();
        } else if start >= self.known.end {
            self.skip(self.known.end..start);
            (self.known.end, self.value) = (end, new);
        } else if len > 0 && start >= self.known.start {
            let Some(at) = self.gaps.iter().rposition(|gap| gap.contains(&start)) else {
                self.duplicates += 1;
                return true;
            };
            let behind = end..std::mem::replace(&mut self.gaps[at].end, start);
            if !behind.is_empty() {
                self.gaps.insert(at + 1, behind);
            }
            self.gaps.retain(|gap| !gap.is_empty());
            self.forget_gaps();
        } else if len > 0 && self.old_gaps == 0 {
            if end < self.known.start {
                self.gaps.push_front(end..self.known.start);
            }
            self.known.start = start;
            self.forget_gaps();
        }
        false
    }

    #[inline]
    fn skip(&mut self, gap: Range<i64>) {
        if !gap.is_empty() {
            self.gaps.push_back(gap);
            self.forget_gaps();
        }
    }

    fn forget_gaps(&mut self) {
        while self.gaps.len() > MOST_GAPS
            && let Some(gap) = self.gaps.pop_front()
        {
            (self.known.start, self.old_gaps) = (gap.end, self.old_gaps + 1);
        }
    }

    pub fn row(&self, key: u32, selector: Selector) -> SequencerRow {
        let Self { value, issued, duplicates, .. } = *self;
        let gaps = self.old_gaps + self.gaps.len() as u64;
        SequencerRow { key, value, issued, gaps, duplicates, selector }
    }
}

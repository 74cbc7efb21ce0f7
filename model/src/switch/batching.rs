//! The life of a batch, from its first contribution to its last repeat.

use super::capacity::CAPACITY;
use super::relay::Partial;
use super::saved::SavedBatch;
use super::{Batch, Egress, Reason, Request, Switch, coding, cover};
use crate::Sink;
use crate::design::Design;
use sinckit_wire::{ContributionRepeat, Nanos};
use std::ops::Range;

/// The fate of a packet that bears the name of an open batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Admission {
    Join,
    /// It takes the place of the contribution with this index.
    Replace(usize),
    Refuse(Reason),
}

/// What leaves when a batch closes. The numbers index its contributions by arrival.
pub(crate) struct Ending {
    pub timed_out: bool,
    /// A result is built from each of these. Without any, nothing is computed.
    pub answered: Range<usize>,
    pub forwarded: Range<usize>,
    /// These are forwarded too, but wait for the batch's timeout.
    pub kept: Range<usize>,
}

impl Ending {
    pub fn result(batch: &Batch) -> Self {
        let first = if batch.header().loopback { 0 } else { batch.len() - 1 };
        Self { timed_out: false, answered: first..batch.len(), forwarded: 0..0, kept: 0..0 }
    }
}

impl Switch {
    pub(super) fn contribute(&mut self, request: &Request<'_>, sink: &mut Sink<'_>) {
        let name = (request.header.group, request.header.seq);
        let (batch, refusal) = match self.open.get(name) {
            Some(batch) => {
                batch.packets += 1;
                let mut admission = admission(request, batch);
                if admission == Admission::Join && cover::has_all(&self.design, request, batch) {
                    admission = Admission::Refuse(Reason::Duplicate);
                }
                self.design.hooks.admit(request, batch, &mut admission);
                let refusal = admission.carry_out(request, batch);
                (batch, refusal)
            }
            None => {
                if self.settle_without_batch(request, sink) {
                    return;
                }
                (self.open.open(name, request, request.quorum(&self.design)), None)
            }
        };

        if self.design.counts_partials && refusal.is_none() {
            cover::count(&self.design, request, batch);
        }
        let mut complete = batch.has_every_source();
        self.design.hooks.count(batch, &mut complete);
        let mut deadline = batch.deadline;
        if batch.packets == 1 {
            deadline = Some(self.now.saturating_add(self.design.profile.sinc.timeout.0));
        }
        self.design.hooks.timer(self.now, &mut deadline);
        if !complete && deadline != batch.deadline {
            self.open.set_deadline(name, deadline);
        }

        if let Some(reason) = refusal {
            self.pass(&request.frame, request.packet, reason, sink);
        }
        if complete && let Some(batch) = self.open.take(name) {
            let ending = Ending::result(&batch);
            self.close(batch, ending, sink);
        }
    }

    /// Deals with a contribution that may not open a batch, and says whether this was one.
    fn settle_without_batch(&mut self, request: &Request<'_>, sink: &mut Sink<'_>) -> bool {
        let profile = &self.design.profile;
        self.overflow.forgotten +=
            self.saved.retire(self.now.saturating_sub(profile.sinc.retain.0));
        let is_full =
            self.open.len() >= profile.limits.batches.map_or(CAPACITY, |most| most.get() as _);
        let saved = self.saved.get((request.header.group, request.header.seq));
        let reason = match (saved, profile.sinc.repeats.contribution) {
            (Some(saved), _)
                if !saved.has(request.digest()) && !cover::is_in(&self.design, request, saved) =>
            {
                Reason::Declined
            }
            (Some(saved), ContributionRepeat::Any | ContributionRepeat::Answer) => {
                let (egress, design) = (&mut self.egress, &mut self.design);
                saved.send(egress, design, self.now, request, Reason::Recalled, sink);
                return true;
            }
            (Some(_), ContributionRepeat::Drop) => Reason::Duplicate,
            (Some(_), ContributionRepeat::Forward) => Reason::Declined,
            (Some(_), ContributionRepeat::Restart) | (None, _) if is_full => {
                self.overflow.declined += u64::from(profile.limits.batches.is_none());
                Reason::Declined
            }
            (Some(_), ContributionRepeat::Restart) | (None, _) => return false,
        };
        self.pass(&request.frame, request.packet, reason, sink);
        true
    }

    pub(super) fn time_out(&mut self, batch: Batch, sink: &mut Sink<'_>) {
        let forwarded = 0..batch.len();
        self.close(batch, Ending { timed_out: true, answered: 0..0, forwarded, kept: 0..0 }, sink);
    }

    pub(super) fn release_group(&mut self, group: u32, sink: &mut Sink<'_>) {
        for batch in self.open.take_group(group) {
            for held in batch.by_arrival() {
                self.pass(&held.frame, held.packet, Reason::Released, sink);
            }
            self.open.recycle(batch);
        }
    }

    fn close(&mut self, batch: Batch, mut ending: Ending, sink: &mut Sink<'_>) {
        self.design.hooks.close(&batch, &mut ending);
        let reason = if ending.timed_out { Reason::TimedOut } else { Reason::Declined };
        for held in ending.forwarded.map(|index| batch.contribution(index)) {
            self.pass(&held.frame, held.packet, reason, sink);
        }
        for held in ending.kept.map(|index| batch.contribution(index)) {
            let due = batch.deadline.unwrap_or(self.now);
            self.egress.pass_later(&mut self.design, self.now, due, &held, sink);
        }
        let Some(last) = ending.answered.clone().last() else { return self.open.recycle(batch) };
        let digests = batch.by_arrival().map(|held| held.digest());
        let saved = self.saved.save(batch.name(), self.now, digests);
        self.reducer.reduce(&mut self.design, &batch, &mut saved.results);
        saved.cover = cover::Cover::of(&batch);
        saved.partial = batch.partial_id.map(|id| Box::new(Partial::new(id, &batch, last)));
        let answered = if saved.partial.is_some() { last..last + 1 } else { ending.answered };
        for held in answered.map(|index| batch.contribution(index)) {
            saved.send(&mut self.egress, &mut self.design, self.now, &held, Reason::Result, sink);
        }
        match saved.partial.as_mut().filter(|_| batch.header().loopback) {
            Some(partial) => partial.waiting = Some(batch),
            None => self.open.recycle(batch),
        }
    }
}

impl SavedBatch {
    /// Sends its results, built from a contribution, or its partial if that has had no answer.
    #[inline]
    fn send(
        &self,
        egress: &mut Egress,
        design: &mut Design,
        now: Nanos,
        request: &Request<'_>,
        reason: Reason,
        sink: &mut Sink<'_>,
    ) {
        for result in self.results.iter() {
            let fill = |data: &mut [u8]| overwrite(data, result);
            match self.partial.as_deref().filter(|partial| !partial.is_answered) {
                Some(it) => egress.send_up(design, now, &it.basis(), (it.id, result), sink),
                None => egress.answer(design, now, request, reason, fill, sink),
            }
        }
    }
}

impl Admission {
    /// Gives the reason of a packet that the batch did not take.
    fn carry_out(self, request: &Request<'_>, batch: &mut Batch) -> Option<Reason> {
        match self {
            Self::Join => batch.add(request),
            Self::Replace(index) => batch.store(index, request),
            Self::Refuse(reason) => return Some(reason),
        }
        None
    }
}

fn admission(request: &Request<'_>, batch: &Batch) -> Admission {
    if batch.position(request.header.source).is_some() {
        Admission::Refuse(Reason::Duplicate)
    } else if request.shape() != batch.contribution(0).shape()
        || batch.operation.operator().is_erasure_code()
            && coding::clashes(request.parameters(), batch)
    {
        Admission::Refuse(Reason::Declined)
    } else {
        Admission::Join
    }
}

/// The lengths differ only if a hook let a misfit into the batch.
#[inline]
pub(super) fn overwrite(data: &mut [u8], total: &[u8]) {
    let len = data.len().min(total.len());
    data[..len].copy_from_slice(&total[..len]);
}

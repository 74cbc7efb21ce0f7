//! Closes rounds when they are due, and notes how each ended.

use super::blame::{Closing, Occasion, has_waited_long};
use super::group::{Group, is_after};
use super::rounds::Round;
use super::stalls::Stalls;
use super::{Groups, PARTS, ROUNDS};
use crate::congestion::Signals;
use crate::scene::Scene;
use sinckit_wire::Nanos;

/// A file may be so many times as far out of order as it has been.
const DISORDER: Nanos = 2;

impl Groups {
    #[inline]
    pub fn advance(&mut self, scene: &mut Scene, signals: &Signals) {
        let (sinc, capacity) = (&scene.profile.sinc, scene.config.capacity);
        let done_before = scene.clock.now - DISORDER * scene.clock.disorder - sinc.timeout.0;
        let any_before = done_before - sinc.slack.0;
        loop {
            let is_crowded =
                self.rounds.len() >= ROUNDS * capacity || self.rounds.parts >= PARTS * capacity;
            let is_due = |round: &Round| {
                round.began.time < if round.result.is_some() { done_before } else { any_before }
            };
            let Some(round) = self.rounds.close_if(|round| is_crowded || is_due(round)) else {
                return;
            };
            let occasion = if is_due(&round) { Occasion::Due } else { Occasion::Crowded };
            if occasion == Occasion::Due {
                self.rounds.judged_until = self.rounds.judged_until.max(done_before);
            }
            self.close(round, occasion, scene, signals);
        }
    }

    /// `is_whole` says that nothing happened before or after the capture.
    pub fn finish(&mut self, is_whole: bool, scene: &mut Scene, signals: &Signals) {
        while let Some(round) = self.rounds.close_if(|_| true) {
            let has_timed_out = scene.clock.now - round.began.time > scene.profile.sinc.timeout.0;
            let occasion = if is_whole || has_timed_out { Occasion::Due } else { Occasion::Cut };
            self.close(round, occasion, scene, signals);
        }
        self.rounds.judged_until = 0;
        for stall in self.stalls.settle_doubts(is_whole, scene) {
            if let Some(group) = self.groups.get_mut(&stall.0) {
                let batches = stall.1.min(group.batches.unseen);
                group.batches.unseen -= batches;
                (group.batches.timed_out, group.stalls) =
                    (group.batches.timed_out + batches, group.stalls + 1);
            }
        }
    }

    #[inline]
    fn close(&mut self, round: Round, occasion: Occasion, scene: &mut Scene, signals: &Signals) {
        let group = self.groups.get_mut(&round.name.group());
        let mut group = group.filter(|group| group.life == round.life);
        if let Some(group) = group.take_if(|_| round.is_revisit) {
            note_stragglers(&round, group, &mut self.stalls);
        }
        if let Some(group) = group {
            let mut went_well = round.result.is_some() && !has_waited_long(&round, group, scene);
            if !went_well {
                let closing = Closing { round: &round, occasion, has_results: self.has_results };
                let (trouble, is_sound) = closing.judge(group, scene);
                went_well = is_sound && trouble.is_none();
                self.evicted_batches += u64::from(occasion == Occasion::Crowded && !is_sound);
                if let Some(trouble) = trouble {
                    self.stalls.add(&trouble, &round, group, scene, signals);
                }
            }
            if went_well {
                self.stalls.resume(&round, group, scene);
            }
            for part in round.parts.iter().filter(|part| !part.is_damaged) {
                let source = &mut group.sources[usize::from(part.slot)];
                let is_beyond = |owed: &mut (u64, u32)| is_after(round.name.seq(), owed.1);
                if let Some(owed @ (stall, _)) = source.owes.take_if(is_beyond) {
                    source.skipped = Some(owed);
                    self.stalls.came_back(stall, source.id, part.at);
                }
                source.settled = Some((part.at, round.name.seq()));
                if round.result.is_some() && went_well {
                    source.is_answered = true;
                    if !round.is_control {
                        source.usual_sightings = part.sightings;
                    }
                }
            }
            if round.name.is_batch() && round.present > 0 {
                let seq = round.name.seq();
                let [first, furthest] = group.closed.get_or_insert([seq; 2]);
                if is_after(seq, *furthest) || round.is_reuse {
                    *furthest = seq;
                } else if is_after(*first, seq) {
                    *first = seq;
                }
            }
        }
        self.rounds.recycle(round);
    }
}

/// The round came after its name was closed, and has turned out to be no new batch.
fn note_stragglers(round: &Round, group: &mut Group, stalls: &mut Stalls) {
    for part in round.parts.iter().filter(|part| round.name.is_batch() && !part.is_damaged) {
        let source = &mut group.sources[usize::from(part.slot)];
        if let Some((stall, _)) = source.skipped.take_if(|owed| owed.1 == round.name.seq()) {
            stalls.came_late(stall, source.id, part.at);
        }
    }
}

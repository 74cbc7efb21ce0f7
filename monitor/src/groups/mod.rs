//! SINC groups: their batches, sources, locks and sequencers.
//!
//! The packets of one name gather in a round. What is seen again at another vantage is the same
//! packet further on; at the same vantage it is a repeat. Rounds are closed in the order in which
//! they began, and only then is anyone called missing.

mod arrival;
mod blame;
mod closing;
mod group;
mod registers;
mod rounds;
mod rows;
mod stalls;

use crate::bounded::Cache;
use crate::scene::{Scene, Seen};
use arrival::{Sinc, again, count, newcomer};
use group::{Group, is_after};
use registers::Registers;
use rounds::{Name, Part, Rounds};
use sinckit_ops::{Mode, Operator};
use sinckit_wire::Layer;
use sinckit_wire::sinc::{HEADER_LEN, Header, Message, Operand};
use stalls::Stalls;

/// For each unit of capacity: sources, open rounds, and the parts in those.
const SOURCES: usize = 4;
const ROUNDS: usize = 4;
const PARTS: usize = 16;

#[derive(Debug)]
pub(crate) struct Groups {
    groups: Cache<u32, Group>,
    rounds: Rounds,
    registers: Registers,
    stalls: Stalls,
    lives: u32,
    sources: usize,
    /// Until a request has right checksums, wrong ones are taken for the capture's doing.
    has_sound_requests: bool,
    has_results: bool,
    evicted_sources: u64,
    evicted_batches: u64,
}

impl Groups {
    pub fn new(capacity: usize, rows: usize) -> Self {
        Self {
            groups: Cache::new(capacity),
            rounds: Rounds::default(),
            registers: Registers::new(capacity),
            stalls: Stalls::new(rows),
            lives: 0,
            sources: 0,
            has_sound_requests: false,
            has_results: false,
            evicted_sources: 0,
            evicted_batches: 0,
        }
    }

    #[inline]
    pub fn packet(&mut self, seen: &Seen<'_>, layer: &Layer, scene: &mut Scene) {
        let (bytes, profile) = (seen.frame.bytes, &scene.profile.sinc);
        let message = Message::of(layer, bytes);
        if message.bytes.len() < HEADER_LEN {
            return;
        }
        let own = message.header();
        let header = seen.packet.sinc_copy().map_or(own, |copy| Message::of(copy, bytes).header());
        let layout = message.layout(&Header { offset: own.offset, ..header }, profile).ok();
        let data_start = layout.map_or(message.wire_len, |layout| layout.data_start);
        let is_batch = profile.operations.get(header.op).map(|op| op.operator().mode());
        let source = (is_batch != Some(Mode::Batch)).then_some(header.source);
        let sinc = Sinc {
            seen,
            header,
            name: Name::new(header.group, header.seq, source),
            operation: layout.and_then(|layout| layout.operation),
            data: message.bytes.get(data_start..).unwrap_or_default(),
            shape: Part::shape(&header, message.wire_len - data_start),
        };
        if header.done { self.result(&sinc, scene) } else { self.request(&sinc, scene) }
    }

    /// A group is made only for a packet whose header can be trusted.
    #[inline]
    fn enter(&mut self, sinc: &Sinc<'_>) -> &mut Group {
        let make = || {
            self.lives = self.lives.wrapping_add(1);
            Group::new(self.lives)
        };
        self.groups.entry_evicting(sinc.header.group, make, |old| self.sources -= old.sources.len())
    }

    #[inline]
    fn request(&mut self, sinc: &Sinc<'_>, scene: &mut Scene) {
        let Sinc { seen, header, name, .. } = *sinc;
        let is_damaged = seen.packet.is_damaged(seen.frame.bytes) && {
            let known = self.groups.get(&header.group).and_then(|group| group.slot(header.source));
            if self.has_sound_requests && known.is_none() {
                return;
            }
            true
        };
        self.has_sound_requests |= !is_damaged;
        let is_damaged = is_damaged && self.has_sound_requests;
        let has_room = self.sources < SOURCES * scene.config.capacity;
        let known = self.enter(sinc).slot(header.source);
        let Some(group) = self.groups.get_mut(&header.group) else { return };
        let slot = match known {
            Some(slot) => slot,
            None if has_room => {
                self.sources += 1;
                let source = newcomer(sinc, group, self.rounds.get(name), scene);
                group.admit(source)
            }
            None => {
                (group.is_blind, self.evicted_sources) = (true, self.evicted_sources + 1);
                return;
            }
        };
        let place = self.rounds.find(name).unwrap_or_else(|| {
            let is_revisit = match name.is_batch() {
                true => group.has_closed(header.seq),
                false => group.sources[usize::from(slot)].last_request == Some(header.seq),
            };
            self.rounds.open(sinc.round(group, is_revisit))
        });
        let round = self.rounds.at(place);
        if round.life != group.life {
            return;
        }
        let source = &mut group.sources[usize::from(slot)];
        let is_ahead = name.is_batch() && source.furthest.is_none_or(|at| is_after(header.seq, at));
        // A packet that is beyond all of its source's sound ones can only be here as a damaged one.
        let earlier = match is_ahead && usize::from(round.present) == round.parts.len() {
            true => None,
            false => round.parts.iter().rposition(|part| part.slot == slot),
        };
        let mut part = sinc.part(slot, is_damaged);
        part.is_doubted = round.is_revisit && !is_ahead;
        match earlier {
            Some(at) if is_damaged || !round.parts[at].is_damaged => {
                return again(round, at, group, seen, scene.profile.sinc.timeout.0);
            }
            Some(at) => round.parts[at] = part,
            None => {
                round.parts.push(part);
                self.rounds.parts += 1;
            }
        }
        if is_damaged {
            return;
        }
        if is_ahead {
            source.furthest = Some(header.seq);
        }
        if let Some((stall, _)) =
            source.owes.take_if(|owed| owed.1 == header.seq && name.is_batch())
        {
            self.stalls.came_late(stall, header.source, seen.at);
        }
        count(self.rounds.at(place), &part, group, sinc, scene);
    }

    #[inline]
    fn result(&mut self, sinc: &Sinc<'_>, scene: &mut Scene) {
        let Sinc { seen, header, name, .. } = *sinc;
        let place = match self.rounds.find(name) {
            Some(place) if self.rounds.at(place).result.is_some() => return,
            _ if self.has_sound_requests && seen.packet.is_damaged(seen.frame.bytes) => return,
            Some(place) => place,
            None => {
                let group = self.enter(sinc);
                let asker = group.slot(header.source).map(|slot| &group.sources[usize::from(slot)]);
                let is_revisit = match name.is_batch() {
                    true => group.has_closed(header.seq),
                    false => asker.is_some_and(|asker| asker.last_request == Some(header.seq)),
                };
                let round = sinc.round(group, is_revisit);
                self.rounds.open(round)
            }
        };
        let round = self.rounds.at(place);
        let group = self.groups.get_mut(&header.group).filter(|group| group.life == round.life);
        let Some(group) = group else { return };
        (round.result, self.has_results) = (Some(seen.at), true);
        group.has_results[usize::from(round.loopback)] = true;
        if round.is_revisit {
            return;
        }
        sinc.describe(group);
        if !round.is_control {
            group.batches.open -= 1;
            group.batches.done += 1;
            if round.present > 0 {
                group.latency.record(seen.at.time - round.latest);
            }
        }
        let Some(operation) = sinc.operation.filter(|_| !name.is_batch()) else { return };
        group.ends += u32::from(operation.operator() == Operator::End);
        let operands = scene.profile.sinc.operands_of(operation);
        if let Some(old) = operands.read(Operand::Result, sinc.data)
            && let Some((key, atomic)) = operands.request(sinc.data)
            && let Some(element) = operation.element()
        {
            let step = registers::Step { header, at: seen.at, key, element, atomic, old };
            self.registers.apply(&step, group, &mut self.stalls, scene);
        }
    }
}

//! `atomic.order`: the registers of `fetch-add` and `cas`.

mod search;
mod step;
mod why;

pub(crate) use step::{Effect, Forbidden, RegisterId, Step};

use crate::edges::Doubt;
use crate::ledger::{Ledger, Unjudged};
use crate::{Rule, Shard};
use foldhash::HashMap;
use search::{Failure, Search, State};
use sinckit_wire::{Nanos, Setup};
use std::collections::VecDeque;

/// Steps are sorted and handed out this many at a time.
const CHUNK: usize = 2048;
/// How many steps on either side a diagnosis looks at.
const CONTEXT: usize = 128;
/// So many of a group's ends may overlap one request to a register that was at rest.
const ENDS: usize = 16;
/// The work that searches may do: at the start, and more for each step.
const CREDIT: i64 = 50_000_000;
const CREDIT_A_STEP: i64 = 200;

#[derive(Debug)]
struct Register {
    state: State,
    /// Only while requests are waiting.
    search: Option<Box<Search>>,
    /// Its first result is still to be compared with 0, unless this much earlier a request may
    /// have changed it.
    untouched_until: Option<Nanos>,
    /// The first value that it showed.
    first_value: Option<u64>,
    last_used: Nanos,
    /// The number of the last end that it took part in.
    last_end: u64,
    /// In its group's list, and in the list of those to search.
    is_listed: bool,
    is_active: bool,
    /// The number of the step that put it into the latter.
    active_since: u64,
}

#[derive(Debug, Default)]
struct Group {
    /// Those that an `end` would change.
    registers: Vec<RegisterId>,
    /// The latest ends, each with its number among the steps handed out.
    ends: VecDeque<(u64, Step)>,
    slowest_end: Nanos,
}

#[derive(Debug, Default)]
pub(crate) struct Registers {
    /// The steps of other shards' groups serve only the diagnoses.
    pub shard: Shard,
    /// Sorted by `left` up to `handed_out`. Some steps stay after that, for the diagnoses.
    steps: Vec<Step>,
    handed_out: usize,
    ever_handed_out: u64,
    next_round: usize,
    registers: HashMap<RegisterId, Register>,
    groups: HashMap<u32, Group>,
    active: Vec<RegisterId>,
    #[expect(clippy::vec_box, reason = "the boxes move in and out of registers")]
    spare: Vec<Box<Search>>,
    credit: i64,
    /// What else could explain any violation.
    doubt: Doubt,
    /// Beyond so many registers or groups, the steps of new ones are only counted.
    capacity: usize,
    unfollowed: u64,
}

impl Registers {
    pub fn new(setup: &Setup, capacity: usize) -> Self {
        let mut registers = Self { next_round: CHUNK, credit: CREDIT, capacity, ..Self::default() };
        for (group, given) in setup.registers() {
            let id = RegisterId { group, key: given.key, element: given.element };
            let state = State { value: Some(given.value), writer: None };
            registers.registers.insert(
                id,
                Register { state, untouched_until: None, is_listed: true, ..Register::new() },
            );
            registers.groups.entry(group).or_default().registers.push(id);
        }
        registers
    }

    #[inline]
    pub fn add(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// A request was not captured well enough to tell what it did to which register.
    pub fn lose_track(&mut self) {
        self.doubt = Doubt::SNAP;
    }

    #[inline]
    pub fn has_enough(&self) -> bool {
        self.steps.len() - self.handed_out >= self.next_round
    }

    /// Judges as far as it can, given that every step that went in by `known` has been added.
    pub fn judge(&mut self, known: Nanos, ledger: &mut Ledger<'_>) {
        self.steps[self.handed_out..].sort_by_key(|step| step.left);
        // A backlog goes out in parts, so that the searches never hold all of it.
        while let Some(step) =
            self.steps.get(self.handed_out + 4 * CHUNK).filter(|step| step.left < known)
        {
            self.judge_sorted(step.left, ledger);
        }
        self.judge_sorted(known, ledger);
    }

    fn judge_sorted(&mut self, known: Nanos, ledger: &mut Ledger<'_>) {
        let waiting = &self.steps[self.handed_out..];
        let ready = waiting.partition_point(|step| step.left <= known);
        let safe = waiting[ready..].iter().map(|step| step.entered - 1).fold(known, Nanos::min);
        self.next_round = (waiting.len() - ready) * 2 + CHUNK;
        for index in self.handed_out..self.handed_out + ready {
            self.hand_out(self.steps[index]);
        }
        self.handed_out += ready;
        self.credit = (self.credit + CREDIT_A_STEP * ready as i64).min(CREDIT);
        ledger.next_moment();
        for id in std::mem::take(&mut self.active) {
            self.search(id, safe, ledger);
        }
        let passed = self.steps[..self.handed_out].partition_point(|step| step.left < safe);
        self.handed_out -= self.steps.drain(..passed.saturating_sub(CONTEXT)).len();
    }

    #[inline]
    fn hand_out(&mut self, step: Step) {
        self.ever_handed_out += 1;
        match (step.effect, step.action) {
            _ if !self.shard.owns(step.register.group) => {}
            (Effect::Forbidden(_), _) => {}
            _ if !self.has_room_for(&step) => self.unfollowed += 1,
            (_, Some(_)) => self.push(step.register, step),
            (_, None) => self.end_group(step),
        }
    }

    /// Nothing leaves either table, so a register is followed from its first step or not at all.
    #[inline]
    fn has_room_for(&self, step: &Step) -> bool {
        self.registers.len().max(self.groups.len()) < self.capacity
            || match step.action {
                Some(_) => self.registers.contains_key(&step.register),
                None => self.groups.contains_key(&step.register.group),
            }
    }

    fn end_group(&mut self, end: Step) {
        let group = self.groups.entry(end.register.group).or_default();
        group.ends.drain(..group.ends.len().saturating_sub(ENDS - 1));
        group.ends.push_back((self.ever_handed_out, end));
        group.slowest_end = group.slowest_end.max(end.left - end.entered);
        let settled = end.entered - 2 * group.slowest_end;
        let mut ids = std::mem::take(&mut group.registers);
        // Further ends change nothing for a register that this one leaves at 0 for certain.
        ids.retain(|&id| {
            self.push(id, Step { register: id, ..end });
            let Some(register) = self.registers.get_mut(&id) else { return false };
            register.last_end = self.ever_handed_out;
            register.is_listed = end.effect != Effect::Certain || register.last_used >= settled;
            register.is_listed
        });
        self.groups.entry(end.register.group).or_default().registers = ids;
    }

    #[inline]
    fn push(&mut self, id: RegisterId, step: Step) {
        let register = self.registers.entry(id).or_insert_with(Register::new);
        let search = register.search.get_or_insert_with(|| {
            let mut search = self.spare.pop().unwrap_or_default();
            search.start(&register.state);
            search
        });
        if !std::mem::replace(&mut register.is_listed, true) {
            let group = self.groups.entry(id.group).or_default();
            group.registers.push(id);
            // Those that overlap the step, and the last one before it.
            let overlapping = group.ends.partition_point(|(_, end)| end.left < step.entered);
            let ends = group.ends.range(overlapping.saturating_sub(1)..);
            for &(_, end) in ends.filter(|(number, _)| *number > register.last_end) {
                search.push(Step { register: id, ..end });
                register.untouched_until = None;
            }
        }
        search.push(step);
        if step.action.is_some() {
            register.last_used = step.left;
        }
        if step.effect == Effect::Possible || step.old.is_none() {
            register.untouched_until = register.untouched_until.map(|time| time.min(step.entered));
        }
        register.first_value = register.first_value.or(step.old);
        if !std::mem::replace(&mut register.is_active, true) {
            register.active_since = self.ever_handed_out;
            self.active.push(id);
        }
    }

    fn search(&mut self, id: RegisterId, safe: Nanos, ledger: &mut Ledger<'_>) {
        let Some(register) = self.registers.get_mut(&id) else { return };
        let Some(mut search) = register.search.take() else { return };
        // The resting ones, which only the end looks at, follow by group.
        ledger.place.within = match register.is_active {
            true => register.active_since,
            false => self.ever_handed_out + 1 + u64::from(id.group),
        };
        let steps = &self.steps;
        loop {
            let failure = search.run(safe, &mut register.state, &mut self.credit);
            if let Some(step) = search.trusted.take()
                && register.untouched_until.take().is_some_and(|time| time > step.left)
                && step.old.is_some_and(|old| old != 0)
            {
                why::charge_first(step, context(steps, &step), self.doubt, ledger);
            }
            match failure {
                None => break,
                Some(Failure::NoOrder(stuck)) => {
                    let step = stuck.step;
                    why::charge(
                        &stuck,
                        register.first_value,
                        context(steps, &step),
                        self.doubt,
                        ledger,
                    );
                }
                Some(Failure::GaveUp { blind: true }) => ledger.skip(Unjudged::OrderBlind, 1),
                Some(Failure::GaveUp { blind: false }) => ledger.skip(Unjudged::OrderBudget, 1),
            }
            register.untouched_until = None;
        }
        register.is_active = search.is_waiting();
        if register.is_active {
            self.active.push(id);
        }
        match search.is_idle() {
            true => self.spare.push(search),
            false => register.search = Some(search),
        }
    }

    pub fn finish(&mut self, ledger: &mut Ledger<'_>) {
        self.judge(Nanos::MAX, ledger);
        // Those that wait for nothing may still have a first result to compare.
        let resting = self.registers.iter().filter(|(_, r)| r.search.is_some() && !r.is_active);
        let mut resting: Vec<RegisterId> = resting.map(|(&id, _)| id).collect();
        resting.sort_by_key(|id| (id.group, id.key, id.element));
        self.active.extend(resting);
        self.judge(Nanos::MAX, ledger);

        let gave_up = ledger.unjudged.get(&Unjudged::OrderBudget).copied().unwrap_or(0);
        let checked = &mut ledger.checked[Rule::AtomicOrder as usize];
        *checked = checked.saturating_sub(gave_up + self.unfollowed);
        ledger.skip(Unjudged::ManyRegisters, self.unfollowed as usize);
    }
}

impl Register {
    fn new() -> Self {
        Self {
            state: State::default(),
            search: None,
            untouched_until: Some(Nanos::MAX),
            last_used: Nanos::MIN,
            last_end: 0,
            is_listed: false,
            first_value: None,
            is_active: false,
            active_since: 0,
        }
    }
}

/// The steps of every register that came out around the same time.
fn context<'a>(steps: &'a [Step], step: &Step) -> &'a [Step] {
    let at = steps.partition_point(|other| other.left < step.left);
    &steps[at.saturating_sub(CONTEXT)..steps.len().min(at + CONTEXT)]
}

//! Requests that got no answer, and outputs that have no request.
//!
//! Each waits here for a while, because the two are often one fault: an output that is late, or
//! one whose name was changed.

use crate::edges::Doubt;
use crate::episode::{Name, Seen};
use crate::finding::{Detail, Mismatch, about};
use crate::ledger::{Charge, Ledger};
use crate::shard::{Diary, Entry};
use crate::trial::Court;
use crate::{Rule, Side};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Nanos, Origin, Role};
use std::collections::VecDeque;

/// Beyond this, the oldest are charged without waiting.
const MOST_WAITING: usize = 4096;
/// How many of the latest are searched for a changed name.
const LOOK_BACK: usize = 64;

/// What tells whether two packets are one under two names.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Sighting {
    time: Nanos,
    wire_len: u32,
    is_tunnelled: bool,
    done: bool,
    group: u32,
    seq: u32,
    op: u16,
    source: u16,
}

impl From<Seen> for Sighting {
    fn from(seen: Seen) -> Self {
        let (Seen { time, wire_len, .. }, is_tunnelled) = (seen, seen.is_tunnelled());
        let Header { done, group, seq, op, source, .. } = seen.header;
        Self { time, wire_len, is_tunnelled, done, group, seq, op, source }
    }
}

/// The packets of one name that lack their counterpart.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LooseEnd {
    pub name: Name,
    /// The first of them.
    pub packet: Sighting,
    /// The fingerprint of its gap and data.
    pub body: u64,
    pub charge: Charge,
    pub message: String,
    pub frames: Vec<(Side, Origin)>,
}

#[derive(Debug)]
struct Waiting {
    end: LooseEnd,
    until: Nanos,
    /// It has been charged together with its counterpart.
    settled: bool,
}

#[derive(Debug, Default)]
pub(crate) struct LooseEnds {
    horizon: Nanos,
    retain: Nanos,
    role: Role,
    debts: VecDeque<Waiting>,
    /// How many debts have left the queue.
    debts_gone: usize,
    debt_by_name: HashMap<Name, usize>,
    strays: VecDeque<Waiting>,
    /// In a shard they go here instead, while there is room.
    pub diary: Option<Diary>,
}

impl LooseEnds {
    pub fn new(horizon: Nanos, retain: Nanos, role: Role) -> Self {
        Self { horizon, retain, role, ..Self::default() }
    }

    /// Requests that should have come out.
    pub fn add_debt(&mut self, now: Nanos, debt: LooseEnd, ledger: &mut Ledger<'_>) {
        // A late output gets here only when its own episode closes.
        let until = now + self.retain.max(self.horizon) + self.horizon;
        if let Some(diary) = &mut self.diary
            && diary.makes_room_for(&debt)
        {
            return diary.note(now, until, Entry::Debt(debt), ledger);
        }
        let strays = self.strays.iter_mut().rev().take(LOOK_BACK).filter(|stray| !stray.settled);
        let renamed = strays.filter(|stray| is_renamed(&debt, &stray.end, self.horizon)).last();
        let settled = renamed.is_some();
        if let Some(stray) = renamed {
            stray.settled = true;
            charge_renamed(&debt, &stray.end, self.role, ledger);
        }
        self.debt_by_name.insert(debt.name, self.debts_gone + self.debts.len());
        self.debts.push_back(Waiting { end: debt, until, settled });
    }

    /// Outputs that nothing explains. `was_owed` if their name had a debt, which may have been
    /// charged already.
    pub fn add_stray(
        &mut self,
        now: Nanos,
        stray: LooseEnd,
        was_owed: bool,
        ledger: &mut Ledger<'_>,
    ) {
        let until = now + self.horizon;
        if let Some(diary) = &mut self.diary
            && diary.makes_room_for(&stray)
        {
            return diary.note(now, until, Entry::Stray { end: stray, was_owed }, ledger);
        }
        let index = self.debt_by_name.get(&stray.name).map(|index| index - self.debts_gone);
        let is_later =
            |debt: &&mut Waiting| stray.packet.time > debt.end.packet.time + self.horizon;
        if let Some(debt) = index.map(|index| &mut self.debts[index]).filter(is_later) {
            if !std::mem::replace(&mut debt.settled, true) {
                charge_late(&debt.end, &stray, (self.horizon, self.role), ledger);
            }
            return;
        }
        if was_owed {
            return;
        }
        let debts = self.debts.iter_mut().rev().take(LOOK_BACK);
        let renamed = debts.filter(|debt| is_renamed(&debt.end, &stray, self.horizon));
        match renamed.max_by_key(|debt| !debt.settled) {
            // The results of a batch with L=1 are several strays for one debt.
            Some(debt) if debt.settled && debt.end.name.source.is_none() => {}
            Some(debt) if !debt.settled => {
                debt.settled = true;
                charge_renamed(&debt.end, &stray, self.role, ledger);
            }
            _ => self.strays.push_back(Waiting { end: stray, until, settled: false }),
        }
    }

    #[inline]
    pub fn expire(&mut self, now: Nanos, ledger: &mut Ledger<'_>) {
        self.diary.iter_mut().for_each(|diary| diary.expire(now, ledger));
        while let Some(debt) = pop_due(&mut self.debts, now) {
            if self.debt_by_name.get(&debt.end.name) == Some(&self.debts_gone) {
                self.debt_by_name.remove(&debt.end.name);
            }
            self.debts_gone += 1;
            debt.charge_alone(ledger);
        }
        while let Some(stray) = pop_due(&mut self.strays, now) {
            stray.charge_alone(ledger);
        }
    }
}

#[inline]
fn pop_due(queue: &mut VecDeque<Waiting>, now: Nanos) -> Option<Waiting> {
    let is_due = queue.front()?.until < now || queue.len() > MOST_WAITING;
    is_due.then(|| queue.pop_front())?
}

impl Waiting {
    fn charge_alone(self, ledger: &mut Ledger<'_>) {
        let LooseEnd { charge, message, frames, .. } = self.end;
        if !self.settled {
            ledger.charge(charge, || Detail::new(message).frames(frames));
        }
    }
}

/// The one field of a name in which two packets differ, with both values.
fn renamed_field(
    sent: &Sighting,
    came: &Sighting,
    is_batch: bool,
) -> Option<(&'static str, u32, u32)> {
    let fields = [
        ("sinc.group", sent.group, came.group),
        ("sinc.seq", sent.seq, came.seq),
        ("sinc.op", sent.op.into(), came.op.into()),
        (
            "sinc.source",
            sent.source.into(),
            if is_batch { sent.source } else { came.source }.into(),
        ),
    ];
    let mut changed = fields.into_iter().filter(|(_, sent, came)| sent != came);
    changed.next().filter(|_| changed.next().is_none())
}

fn is_renamed(debt: &LooseEnd, stray: &LooseEnd, horizon: Nanos) -> bool {
    let (sent, came) = (&debt.packet, &stray.packet);
    (sent.time..=sent.time + horizon).contains(&came.time)
        && sent.wire_len == came.wire_len
        && (came.done || debt.body == stray.body)
        && renamed_field(sent, came, debt.name.source.is_none()).is_some()
}

fn charge_renamed(debt: &LooseEnd, stray: &LooseEnd, role: Role, ledger: &mut Ledger<'_>) {
    let (sent, came) = (&debt.packet, &stray.packet);
    let Some((field, expected, actual)) = renamed_field(sent, came, debt.name.source.is_none())
    else {
        return;
    };
    let is_result = came.done && !sent.done;
    let is_proxy = Rule::ProxyEncap.applies_to(role);
    let (rule, what) = match [debt, stray].map(|end| end.packet.is_tunnelled) {
        [false, true] if is_proxy => (Rule::ProxyEncap, "the inner packet"),
        [true, false] if is_proxy => (Rule::ProxyDecap, "the inner packet"),
        _ if is_result && !is_proxy => (Rule::Header, "the result"),
        _ => (Rule::Unchanged, "a forwarded packet"),
    };
    // They may also be strangers to each other, so the doubts of both apply.
    let charge = Charge { rule, ..debt.charge }.times(1).doubt(stray.charge.doubt);
    ledger.charge(charge, || {
        let lead = format!("{}: {what} came out under another name", debt.name);
        Detail::of(lead, Mismatch::new(field, expected, actual)).frames(both(debt, stray))
    });
}

fn charge_late(
    debt: &LooseEnd,
    stray: &LooseEnd,
    (horizon, role): (Nanos, Role),
    ledger: &mut Ledger<'_>,
) {
    let is_held = debt.name.source.is_none() && role == Role::Switch;
    let rule = if is_held { Rule::BatchTimeout } else { Rule::Lost };
    let doubt = debt.charge.doubt
        & (Doubt::OUTPUT_EDGE | Doubt::INPUT_EDGE.when(stray.packet.done))
        | stray.charge.doubt;
    let count = if is_held { 1 } else { debt.charge.count };
    ledger.charge(Charge { rule, doubt, count, ..debt.charge }, || {
        let message = format!(
            "{}: {} came out only after {}; {} is {}",
            debt.name,
            if is_held { "a held contribution" } else { "the request" },
            about(stray.packet.time - debt.packet.time),
            Court::name_of_wait(role),
            about(horizon)
        );
        Detail::new(message).frames(both(debt, stray))
    });
}

fn both<'a>(debt: &'a LooseEnd, stray: &'a LooseEnd) -> impl Iterator<Item = (Side, Origin)> + 'a {
    stray.frames.iter().chain(&debt.frames).copied()
}

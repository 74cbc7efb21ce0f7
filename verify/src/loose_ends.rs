//! Requests that got no answer, and outputs that have no request.
//!
//! Each waits here for a while, because the two are often one fault: an output that is late, or
//! one whose name was changed.

use crate::edges::Doubt;
use crate::episode::{Name, Seen};
use crate::finding::{Detail, Mismatch, about};
use crate::ledger::{Charge, Ledger};
use crate::{Rule, Side};
use foldhash::HashMap;
use sinckit_wire::sinc::Header;
use sinckit_wire::{Nanos, Origin};
use std::collections::VecDeque;

/// Beyond this, the oldest are charged without waiting.
const MOST_WAITING: usize = 4096;
/// How many of the latest are searched for a changed name.
const LOOK_BACK: usize = 64;

/// The packets of one name that lack their counterpart.
#[derive(Debug)]
pub(crate) struct LooseEnd {
    pub name: Name,
    /// The first of them.
    pub packet: Seen,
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
    debts: VecDeque<Waiting>,
    /// How many debts have left the queue.
    debts_gone: usize,
    debt_by_name: HashMap<Name, usize>,
    strays: VecDeque<Waiting>,
}

impl LooseEnds {
    pub fn new(horizon: Nanos, retain: Nanos) -> Self {
        Self { horizon, retain, ..Self::default() }
    }

    /// Requests that should have come out.
    pub fn add_debt(&mut self, now: Nanos, debt: LooseEnd, ledger: &mut Ledger<'_>) {
        let strays = self.strays.iter_mut().rev().take(LOOK_BACK).filter(|stray| !stray.settled);
        let renamed = strays.filter(|stray| is_renamed(&debt, &stray.end, self.horizon)).last();
        let settled = renamed.is_some();
        if let Some(stray) = renamed {
            stray.settled = true;
            charge_renamed(&debt, &stray.end, ledger);
        }
        self.debt_by_name.insert(debt.name, self.debts_gone + self.debts.len());
        self.debts.push_back(Waiting {
            end: debt,
            until: now + self.retain.max(self.horizon),
            settled,
        });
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
        let index = self.debt_by_name.get(&stray.name).map(|index| index - self.debts_gone);
        let is_later =
            |debt: &&mut Waiting| stray.packet.time > debt.end.packet.time + self.horizon;
        if let Some(debt) = index.map(|index| &mut self.debts[index]).filter(is_later) {
            if !std::mem::replace(&mut debt.settled, true) {
                charge_late(&debt.end, &stray, self.horizon, ledger);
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
                charge_renamed(&debt.end, &stray, ledger);
            }
            _ => self.strays.push_back(Waiting {
                end: stray,
                until: now + self.horizon,
                settled: false,
            }),
        }
    }

    #[inline]
    pub fn expire(&mut self, now: Nanos, ledger: &mut Ledger<'_>) {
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

/// The one field of a name in which two headers differ, with both values.
fn renamed_field(sent: &Header, came: &Header, is_batch: bool) -> Option<(&'static str, u32, u32)> {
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
        && (came.header.done || debt.body == stray.body)
        && renamed_field(&sent.header, &came.header, debt.name.source.is_none()).is_some()
}

fn charge_renamed(debt: &LooseEnd, stray: &LooseEnd, ledger: &mut Ledger<'_>) {
    let (sent, came) = (&debt.packet.header, &stray.packet.header);
    let Some((field, expected, actual)) = renamed_field(sent, came, debt.name.source.is_none())
    else {
        return;
    };
    let is_result = came.done && !sent.done;
    let rule = if is_result { Rule::Header } else { Rule::Unchanged };
    // They may also be strangers to each other, so the doubts of both apply.
    let charge = Charge { rule, ..debt.charge }.times(1).doubt(stray.charge.doubt);
    ledger.charge(charge, || {
        let what = if is_result { "the result" } else { "a forwarded packet" };
        let lead = format!("{}: {what} came out under another name", debt.name);
        Detail::of(lead, Mismatch::new(field, expected, actual)).frames(both(debt, stray))
    });
}

fn charge_late(debt: &LooseEnd, stray: &LooseEnd, horizon: Nanos, ledger: &mut Ledger<'_>) {
    let is_held = debt.name.source.is_none();
    let rule = if is_held { Rule::BatchTimeout } else { Rule::Lost };
    let doubt = debt.charge.doubt
        & (Doubt::OUTPUT_EDGE | Doubt::INPUT_EDGE.when(stray.packet.header.done))
        | stray.charge.doubt;
    let count = if is_held { 1 } else { debt.charge.count };
    ledger.charge(Charge { rule, doubt, count, ..debt.charge }, || {
        let message = format!(
            "{}: {} came out only after {}; timeout + slack is {}",
            debt.name,
            if is_held { "a held contribution" } else { "the request" },
            about(stray.packet.time - debt.packet.time),
            about(horizon)
        );
        Detail::new(message).frames(both(debt, stray))
    });
}

fn both<'a>(debt: &'a LooseEnd, stray: &'a LooseEnd) -> impl Iterator<Item = (Side, Origin)> + 'a {
    stray.frames.iter().chain(&debt.frames).copied()
}

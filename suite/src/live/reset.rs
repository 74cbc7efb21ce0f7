//! Keeps what a real device remembers of one case out of the next.

use super::tester::Tester;
use crate::seen::Seen;
use crate::{Error, Trial};
use sinckit_ops::{Operation, Operator};
use sinckit_replay::now;
use sinckit_wire::sinc::{HEADER_LEN, Header};
use sinckit_wire::{Direction, FrameBuf, Nanos, Profile, Role};
use std::collections::{BTreeMap, HashMap};

#[derive(Debug)]
pub(super) struct Past {
    /// An earlier run may have used any group until then.
    start: Nanos,
    last_use: HashMap<u32, Nanos>,
}

/// What came of clearing the groups of a trial.
#[derive(Default)]
pub(super) struct Clearing {
    /// Some register is not known to be 0.
    pub used_registers: bool,
    ends: Vec<Header>,
}

impl Clearing {
    /// Leaves out what came of the tester's own `end`, whose flooded copies may arrive late.
    pub fn sift(&self, outputs: &mut Vec<FrameBuf>, trial: &Trial<'_>) {
        let name = |header: &Header| (header.group, header.seq, header.source, header.op);
        let name_of = |frame: &FrameBuf| {
            Seen::find(&frame.frame(), trial.profile).map(|seen| name(&seen.header))
        };
        outputs.retain(|output| {
            let found = name_of(output);
            !self.ends.iter().any(|end| Some(name(end)) == found)
                || trial.frames.iter().any(|frame| name_of(frame) == found)
        });
    }
}

impl Past {
    pub fn new() -> Self {
        Self { start: now(), last_use: HashMap::new() }
    }

    /// Sends `end` to each group of the trial, and waits out `retain` where that is not performed.
    pub fn clear(&self, tester: &mut Tester, trial: &Trial<'_>) -> Result<Clearing, Error> {
        let (mut clearing, mut forgotten_at) = (Clearing::default(), 0);
        if !matches!(trial.role, Role::Switch | Role::Destination) {
            return Ok(clearing);
        }
        for (group, (seen, first)) in groups(trial) {
            // `end` would wipe the values that a hook has just set.
            let has_values = trial.setup.registers().any(|(id, _)| id == group);
            if has_values || !end(tester, trial.profile, seen, first, &mut clearing.ends)? {
                clearing.used_registers = true;
                let last_use = self.last_use.get(&group).unwrap_or(&self.start);
                forgotten_at = forgotten_at.max(last_use + trial.profile.sinc.retain.0);
            }
        }
        tester.listen(forgotten_at.max(now()), |_| false)?;
        Ok(clearing)
    }

    pub fn note_use(&mut self, trial: &Trial<'_>) {
        self.last_use.extend(groups(trial).into_keys().map(|group| (group, now())));
    }
}

/// The first frame of each group that the device serves.
fn groups<'a>(trial: &Trial<'a>) -> BTreeMap<u32, (Seen, &'a FrameBuf)> {
    let mut firsts = BTreeMap::new();
    for frame in trial.frames {
        let seen = Seen::find(&frame.frame(), trial.profile);
        if let Some(seen) =
            seen.filter(|one| trial.setup.admits(one.header.group, one.header.source))
        {
            firsts.entry(seen.header.group).or_insert((seen, frame));
        }
    }
    firsts
}

/// Sends it in the way of `first`, and tells whether the device performed it.
fn end(
    tester: &mut Tester,
    profile: &Profile,
    mut seen: Seen,
    first: &FrameBuf,
    sent: &mut Vec<Header>,
) -> Result<bool, Error> {
    let (sinc, mut request) = (&profile.sinc, first.bytes.clone());
    let op = Operation::new(Operator::End, None).ok().and_then(|end| sinc.operations.code(end));
    let (Some(op), Ok(())) = (op, seen.packet.splice_message(&mut request, HEADER_LEN)) else {
        return Ok(false);
    };
    let (seq, offset) =
        (seen.header.seq.wrapping_sub(1), sinc.offset.field_for_gap(0).unwrap_or(0));
    let header =
        Header { reserved: 0, done: false, loopback: false, seq, op, offset, ..seen.header };
    seen.rename(&mut request, |place| *place = header);
    seen.packet.mend_checksums(&mut request);
    tester.send(first.port, &[&request])?;
    sent.push(header);
    let mut is_done = false;
    tester.listen(now() + sinc.timeout.0 + sinc.slack.0, |frame| {
        let seen = Seen::find(frame, profile).filter(|_| frame.direction == Direction::In);
        let answer =
            seen.map(|seen| seen.header).filter(|one| (one.group, one.op) == (header.group, op));
        is_done = answer.is_some_and(|answer| answer.done);
        answer.is_some()
    })?;
    Ok(is_done)
}

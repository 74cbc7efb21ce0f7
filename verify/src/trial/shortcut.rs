//! The commonest episode, settled without a trial: one atomic request, and one faultless result.

use super::Court;
use super::variant::Class;
use crate::episode::Episode;
use crate::memory::{Fate, Memory};
use crate::register::{Effect, Step};
use crate::tally::Outcome;
use crate::{Rule, Side};
use sinckit_wire::Integrity;
use sinckit_wire::sinc::{HEADER_LEN, Header, Operand};

/// `None` leaves everything as it was, for a trial. Otherwise it books just what a trial would.
#[inline]
pub(super) fn settle(court: &mut Court<'_>, episode: &Episode, memory: &mut Memory) -> Option<()> {
    let ([request], [result], []) = (&episode.inputs[..], &episode.outputs[..], &episode.past[..])
    else {
        return None;
    };
    let (sent, came) = (request.message(&episode.bytes), result.message(&episode.bytes));
    let Class::Request(operation) = Class::of(request, sent, court.profile, court.setup) else {
        return None;
    };
    let (header, profile) = (request.header, &court.profile.sinc);
    let start = profile.offset.data_start(header.offset);
    let kept = HEADER_LEN..start + Operand::Result.range(operation)?.start;
    let is_faultless = [request, result]
        .iter()
        .all(|seen| seen.integrity == Integrity::Sound && seen.surplus == 0 && !seen.is_cut())
        && episode.cut_off_at.is_none()
        && request.time <= result.time
        && header.reserved == 0
        && result.header == Header { done: true, ..header }
        && sent.wire_len == came.wire_len
        && sent.bytes[kept.clone()] == came.bytes[kept]
        && request.is_served_by(result);
    let old = Operand::Result
        .read(operation, profile.byte_order, came.bytes.get(start..)?)
        .filter(|_| is_faultless)?;
    let step = court.step(request, operation, &sent.bytes[start..])?;
    court.keep_answered(Step {
        old: Some(old),
        effect: Effect::Certain,
        left: result.time,
        result: result.origin,
        ..step
    });
    use Rule::{Checksum, Done, Header as KeepsHeader, Loopback, Lost, ReservedZero, Spurious};
    court.ledger.check(&[Spurious, Done, ReservedZero, KeepsHeader, Loopback, Checksum, Lost], 1);
    court.ledger.settled += 1;
    let frames = [(Side::In, request.origin), (Side::Out, result.origin)].into_iter();
    court.tally.count((header.op, operation), false, Outcome::Performed, 1, frames);
    memory.record(
        result.time,
        episode.name,
        (header.source, request.print),
        (Fate::Answered, old),
        false,
    );
    Some(())
}

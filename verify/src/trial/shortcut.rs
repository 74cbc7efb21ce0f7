//! The commonest episodes, settled without a trial: those with just their results, all faultless.
//!
//! `None` leaves everything as it was, for a trial. Otherwise just what a trial would book is booked.

use super::Court;
use super::variant::Class;
use crate::episode::{Episode, Seen, fingerprint};
use crate::memory::{Fate, Memory};
use crate::placement::Integrity;
use crate::register::{Effect, Step};
use crate::tally::Outcome;
use crate::value::Fit;
use crate::{Rule, Side};
use sinckit_wire::sinc::{HEADER_LEN, Header, Operand};
use sinckit_wire::{Carrier, Role};

#[inline]
pub(super) fn request(court: &mut Court<'_>, episode: &Episode, memory: &mut Memory) -> Option<()> {
    let ([request], [result], []) = (&episode.inputs[..], &episode.outputs[..], &episode.past[..])
    else {
        return None;
    };
    let (sent, came) = (request.message(&episode.bytes), result.message(&episode.bytes));
    let Class::Request(operation) = Class::of(request, sent, court) else {
        return None;
    };
    let (header, profile) = (request.header, &court.profile.sinc);
    let start = profile.offset.data_start(header.offset);
    let operands = profile.operands_of(operation);
    let field = operands.range(Operand::Result)?;
    let (before, behind) = (HEADER_LEN..start + field.start, start + field.end..);
    let is_faultless = is_clean(request)
        && is_clean(result)
        && episode.cut_off_at.is_none()
        && request.time <= result.time
        && header.reserved == 0
        && result.header == Header { done: true, ..header }
        && sent.wire_len == came.wire_len
        && sent.bytes[before.clone()] == came.bytes[before]
        && sent.bytes[behind.clone()] == came.bytes[behind]
        && request.is_served_by(result)
        && request.result_departs(result, &episode.wraps, court.setup.way_back).is_none();
    let old = operands.read(Operand::Result, came.bytes.get(start..)?).filter(|_| is_faultless)?;
    let step = court.step(request, operation, &sent.bytes[start..])?;
    court.keep_answered(Step {
        old: Some(old),
        effect: Effect::Certain,
        left: result.time,
        result: result.origin,
        ..step
    });
    book_results(court, 1, 1);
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

/// The inputs are sorted by source, and the outputs by time. With L=1 the two orders must agree.
#[inline]
pub(super) fn batch(court: &mut Court<'_>, episode: &Episode, memory: &mut Memory) -> Option<()> {
    let (inputs @ [first, ..], results @ [result, ..], []) =
        (&episode.inputs[..], &episode.outputs[..], &episode.past[..])
    else {
        return None;
    };
    let Class::Request(operation) = Class::of(first, first.message(&episode.bytes), court) else {
        return None;
    };
    let (header, name) = (first.header, episode.name);
    let last = results.last()?;
    let start = court.profile.sinc.offset.data_start(header.offset);
    let fits = |seen: &Seen, done| {
        is_clean(seen)
            && seen.wire_len == first.wire_len
            && seen.header == Header { source: seen.header.source, done, ..header }
            && court.serves(&seen.header)
            && seen.placement.is_within(&court.limits)
    };
    let is_in_time =
        |input: &Seen| input.time <= result.time && last.time - input.time <= court.edges.horizon;
    let is_whole = (header.reserved, episode.cut_off_at) == (0, None)
        && results.len() == if header.loopback { inputs.len() } else { 1 }
        && !operation.operator().is_erasure_code()
        && inputs.len() == court.quorum(&header)
        && court.below_root(name.group).is_none()
        && !court.is_behind_tree(name.group)
        && inputs.is_sorted_by(|a, b| a.header.source < b.header.source)
        && inputs.iter().all(|seen| fits(seen, false) && is_in_time(seen));
    is_whole.then_some(())?;
    let bytes = |seen: &Seen| seen.message(&episode.bytes).bytes;
    let (contributions, data) =
        (inputs.iter().map(|seen| &bytes(seen)[start..]), bytes(result).get(start..)?);
    let answers = |(own, result): (&Seen, &Seen)| {
        own.header.source == result.header.source
            && fits(result, true)
            && own.is_served_by(result)
            && own.result_departs(result, &episode.wraps, court.setup.way_back).is_none()
            && bytes(own)[HEADER_LEN..start] == bytes(result)[HEADER_LEN..start]
    };
    let is_alike = |other: &Seen| {
        other.placement.carrier != Carrier::Ethernet && &bytes(other)[start..] == data
    };
    let is_answered = match header.loopback {
        false => inputs.iter().any(|own| answers((own, result))),
        true => {
            court.role != Role::Destination
                && inputs.iter().zip(results).all(answers)
                && results.iter().all(is_alike)
        }
    };
    let is_faultless = is_answered
        && court.checker.check(operation, contributions.clone(), data) == Fit::Right
        && !court.checker.hides_a_contribution(operation, contributions);
    is_faultless.then_some(())?;
    book_results(court, results.len(), inputs.len());
    court.ledger.check(&[Rule::BatchValue], results.len());
    court.ledger.check(&[Rule::BatchComplete, Rule::BatchOnce, Rule::BatchTimeout], 1);
    let on = |side: Side| move |seen: &Seen| (side, seen.origin);
    let frames = inputs.iter().map(on(Side::In)).chain(results.iter().map(on(Side::Out)));
    court.tally.count((header.op, operation), false, Outcome::Performed, inputs.len(), frames);
    court.note_whole(name, first.time, inputs.iter().map(|seen| seen.header.source));
    court.recent.push(name, data);
    let fate = (Fate::Answered, fingerprint(data));
    for seen in inputs {
        memory.record(last.time, name, (seen.header.source, seen.print), fate, false);
    }
    Some(())
}

#[inline]
fn is_clean(seen: &Seen) -> bool {
    seen.integrity == Integrity::Sound && seen.surplus == 0 && !seen.is_cut()
}

#[inline]
fn book_results(court: &mut Court<'_>, results: usize, requests: usize) {
    use Rule::{Checksum, Done, Header, Loopback, ReservedZero, Spurious};
    court.ledger.check(&[Spurious, Done, ReservedZero, Header, Loopback, Checksum], results);
    court.ledger.check(&[Rule::Lost], requests);
    court.ledger.settled += results as u64;
}

//! What one SINC packet does to its round, its source and its group.

use super::blame::is_unusual;
use super::group::{Group, Slot, Source};
use super::rounds::{Name, Part, Round};
use crate::GroupKind;
use crate::scene::{Scene, Seen};
use sinckit_ops::{Operation, Operator};
use sinckit_wire::Nanos;
use sinckit_wire::sinc::Header;

/// The SINC packet at hand.
pub(super) struct Sinc<'a> {
    pub seen: &'a Seen<'a>,
    pub header: Header,
    pub name: Name,
    /// `None` if it is malformed, or the profile lacks its code.
    pub operation: Option<Operation>,
    pub data: &'a [u8],
    pub shape: u64,
}

impl Sinc<'_> {
    #[inline]
    pub fn round(&self, group: &mut Group, is_revisit: bool) -> Round {
        let operator = self.operation.map(Operation::operator);
        let is_control = matches!(operator, Some(Operator::Start | Operator::End));
        group.batches.open += u64::from(!is_revisit && !is_control);
        Round {
            name: self.name,
            life: group.life,
            began: self.seen.at,
            parts: Vec::new(),
            expected: if self.name.is_batch() { self.header.sources } else { 1 },
            present: 0,
            loopback: self.header.loopback,
            is_revisit,
            is_reuse: false,
            is_belated: false,
            is_control,
            is_declined: self.operation.is_none(),
            was_released: false,
            waited_long: None,
            latest: self.seen.at.time,
            result: None,
        }
    }

    #[inline]
    pub fn part(&self, slot: Slot, is_damaged: bool) -> Part {
        let Seen { at, vantage, .. } = *self.seen;
        let (shape, resent, is_doubted) = (self.shape, at.time, false);
        Part { at, shape, resent, vantage, slot, sightings: 1, repeats: 0, is_damaged, is_doubted }
    }

    #[inline]
    pub fn describe(&self, group: &mut Group) {
        let kind = match self.operation.map(Operation::operator) {
            None | Some(Operator::Start | Operator::End) => GroupKind::Other,
            Some(Operator::FetchAdd) if group.kind != GroupKind::Lock => GroupKind::Sequencer,
            Some(Operator::Cas | Operator::FetchAdd) => GroupKind::Lock,
            Some(_) => GroupKind::Batch,
        };
        if kind != GroupKind::Other || group.kind == GroupKind::Other {
            // A lock is taken with one operation, and may be read with another.
            group.is_mixed |= group.kind != GroupKind::Other
                && group.op != self.header.op
                && (kind != GroupKind::Lock || group.kind == GroupKind::Batch);
            (group.kind, group.op, group.expected) = (kind, self.header.op, self.header.sources);
        }
        (group.last, group.last_seq) = (self.seen.at, self.header.seq);
    }
}

/// Without a setup, a tree's node shows itself by sending, from another place, with the address
/// and port of a contribution to the same batch.
#[cold]
pub(super) fn newcomer(
    sinc: &Sinc<'_>,
    group: &Group,
    round: Option<&Round>,
    scene: &Scene,
) -> Source {
    let Sinc { seen, header, .. } = *sinc;
    let layers = seen.packet.layers();
    let ip = layers.iter().rposition(|layer| layer.kind.is_ip());
    let flow = ip.and_then(|ip| scene.fields.flow(&layers[ip..], seen.frame.bytes));
    let mut source = Source::new(header.source, seen);
    (source.address, source.src_port) =
        flow.map_or((None, 0), |flow| (Some(flow.src), flow.src_port));
    let borrows = |part: &Part| {
        let other = &group.sources[usize::from(part.slot)];
        (other.address, other.src_port) == (source.address, source.src_port)
            && (source.address.is_some() || other.mac == source.mac)
            && part.vantage != seen.vantage
    };
    source.is_node = match scene.setup.groups.get(&header.group) {
        Some(listed) if !listed.tree.is_empty() => {
            listed.tree.values().any(|node| node.id == Some(header.source))
        }
        Some(listed) if listed.sources.contains(&header.source) => false,
        _ => round.is_some_and(|round| round.life == group.life && round.parts.iter().any(borrows)),
    };
    source
}

/// A source's first sound packet in a round.
#[inline]
pub(super) fn count(
    round: &mut Round,
    part: &Part,
    group: &mut Group,
    sinc: &Sinc<'_>,
    scene: &Scene,
) {
    let (source, at) = (&mut group.sources[usize::from(part.slot)], sinc.seen.at);
    (source.last, source.last_seq) = (at, sinc.header.seq);
    if source.is_node {
        return;
    }
    if round.name.is_batch() {
        group.contributors += u32::from(!std::mem::replace(&mut source.contributes, true));
        source.lag += ((at.time - round.began.time).max(0) - source.lag) / 8;
    } else {
        source.last_request = Some(sinc.header.seq);
    }
    (round.present, round.latest) = (round.present.saturating_add(1), at.time.max(round.latest));
    if part.is_doubted {
        group.repeats += 1;
    } else {
        (source.requests, group.requests) = (source.requests + 1, group.requests + 1);
        group.series.add(&scene.clock, 1);
        sinc.describe(group);
    }
    let everyone = group.contributors.min(round.expected.into());
    if round.is_revisit && round.name.is_batch() && u32::from(round.present) >= everyone {
        (round.is_revisit, round.is_reuse) = (false, true);
        *if round.result.is_some() { &mut group.batches.done } else { &mut group.batches.open } +=
            1;
        for part in round.parts.iter().filter(|part| part.is_doubted && !part.is_damaged) {
            let source = &mut group.sources[usize::from(part.slot)];
            if !source.is_node {
                source.requests += 1;
                (group.repeats, group.requests) = (group.repeats - 1, group.requests + 1);
                group.series.add(&scene.clock, 1);
            }
        }
        sinc.describe(group);
    }
    if round.name.is_batch() && round.present == round.expected {
        let wait = round.latest - round.began.time;
        round.waited_long = Some(is_unusual(wait, group, scene));
        group.spread.record(wait);
    }
}

/// A packet that was seen before.
#[inline]
pub(super) fn again(
    round: &mut Round,
    place: usize,
    group: &mut Group,
    seen: &Seen<'_>,
    timeout: Nanos,
) {
    let (part, time) = (&mut round.parts[place], seen.at.time);
    let source = &mut group.sources[usize::from(part.slot)];
    if part.vantage == seen.vantage {
        (part.repeats, part.resent) = (part.repeats.saturating_add(1), time);
        (source.last, group.repeats) = (seen.at, group.repeats + u64::from(!source.is_node));
        return;
    }
    part.sightings = part.sightings.saturating_add(u8::from(part.repeats == 0));
    // The copy of a repeat follows it at once; one that was held comes with the timeout.
    let has_waited = time - part.resent > timeout / 100;
    round.was_released |= has_waited && time - round.began.time >= timeout - timeout / 10;
}

//! Inside the fabric, other traffic is rerouted before it is marked.

use super::flows::{Key, Record};
use super::message::owner;
use super::{SETTLED, has_free_path, leeway};
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, End, PATIENCE};
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::{CTag, Nanos, Origin};

const CE: u8 = 3;

/// A mark with no try at a reroute before it, as far as is known yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marked {
    port: End,
    time: [Nanos; 2],
    frames: [(Side, Origin); 2],
    /// The packet named a switch to ask.
    has_upstream: bool,
    /// Dampening did not keep the flow where it was.
    may_move: bool,
    /// The switch had tried a reroute for some other flow.
    has_tried_others: bool,
}

/// A packet that is not CC traffic leaves for another switch.
pub(super) fn pass(
    bench: &mut Bench<'_>,
    (key, record): (Key, &mut Record),
    [input, output]: [&Crossing; 2],
    (tag, last_try): (CTag, Option<Nanos>),
) -> Option<()> {
    let (port, before, after) = (output.from?, input.class()?.1, output.class()?.1);
    bench.ledger.check(&[Rule::CcmRerouteFirst], 1);
    if before == CE || after != CE {
        return None;
    }
    let (map, slack) = (&bench.map, bench.profile.sinc.slack.0);
    let upstream = owner(tag.indicator, map).filter(|&owner| owner != key.0);
    let marked = Marked {
        port,
        time: [input.arrives, output.time()],
        frames: [output.sent(), input.received()],
        // With a link down, there may be no way to it.
        has_upstream: upstream.is_some()
            && !map.has_failure_in(input.time() - slack..=output.time()),
        may_move: !record.path.is_held(bench, key, input.arrives),
        has_tried_others: last_try.is_some_and(|time| time > input.arrives - PATIENCE),
    };
    if !marked.follows_try(record) && record.marked.is_none_or(|old| !old.had_choice(bench, key)) {
        record.marked = Some(marked);
    }
    None
}

/// The switch moved the flow, or asked upstream, by `time`. Either can show after the mark.
pub(super) fn note_try(bench: &Bench<'_>, (node, _): Key, record: &mut Record, time: Nanos) {
    let delay = leeway(bench, node) - bench.profile.ccm.react.0;
    record.marked.take_if(|marked| time <= marked.time[1] + delay);
}

pub(super) fn settle(bench: &mut Bench<'_>, key: Key, record: &mut Record, now: Nanos) {
    let Some(marked) = record.marked.take_if(|marked| marked.time[1] < now - SETTLED) else {
        return;
    };
    if !marked.had_choice(bench, key) {
        return;
    }
    let [arrived, left] = marked.time;
    let is_early = arrived - PATIENCE < bench.edges.first[1];
    let doubt = bench.edges.of_missing_output(arrived, left) | Doubt::OUTPUT_EDGE.when(is_early);
    let port = bench.map.port_text(marked.port);
    let untried = if marked.has_upstream { "sent no upstream AR" } else { "had a free path" };
    let charge = Charge::new(Rule::CcmRerouteFirst).doubt(doubt).ours(marked.has_tried_others);
    bench.charge(Some(key.0), charge, || {
        Detail::new(format!(
            "{} is not CC traffic and was ECN-marked on {port}, but the switch had not moved it and \
             {untried}",
            key.1
        ))
        .frames(marked.frames)
    });
}

impl Marked {
    fn follows_try(&self, record: &Record) -> bool {
        let tried = record.last_upstream.max(record.path.moved_at);
        tried.is_some_and(|time| time > self.time[0] - PATIENCE)
    }

    fn had_choice(&self, bench: &mut Bench<'_>, key: Key) -> bool {
        self.has_upstream
            || self.may_move
                && has_free_path(bench, key, self.port.port, self.time[0]..=self.time[1])
    }
}

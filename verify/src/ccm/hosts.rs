//! A host's CC indicator starts at 0 and follows its notifications.

use super::flows::MEMORY;
use super::message::{Kind, Notice, field_of};
use super::moves::IDLE;
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, Flow, NodeId};
use crate::finding::{Detail, Mismatch, about};
use crate::ledger::Charge;
use crate::{Rule, Side};
use foldhash::HashMap;
use sinckit_wire::{Nanos, Origin};
use std::net::IpAddr;

const MOST_FLOWS: usize = 1 << 19;
/// A host that was held up may send a few packets before it reads its notification.
const FEWEST_LATE: u32 = 4;

#[derive(Debug, Default)]
pub(super) struct Hosts {
    flows: HashMap<(Option<NodeId>, Flow), State>,
    /// Some flow found no room, so a later one may have a past.
    is_forgetful: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct State {
    /// `None` where a legal host may do either.
    wanted: Option<bool>,
    /// The notification that asks for it, with its arrival and its sender.
    cause: Option<(Nanos, Origin, IpAddr)>,
    last_sent: Option<Nanos>,
    /// It has sent CC=0, so no notification from before the capture is in force.
    has_no_past: bool,
    /// The packets in a row that were wrong.
    wrong: u32,
    has_indicator: bool,
    /// A second switch has sent a CC notification since `cause`.
    has_other_cause: bool,
}

impl Hosts {
    /// `is_sound` says that the host has to act on it.
    pub fn notify(
        &mut self,
        host: Option<NodeId>,
        came: &Crossing,
        notice: Notice,
        is_sound: bool,
    ) {
        let Some(state) = self.state((host, notice.flow)) else { return };
        let wanted = notice.kind == Kind::Cc;
        // It may keep CC=1 while another switch has not released the flow.
        let is_other = state.cause.is_some_and(|(.., from)| from != notice.from);
        state.has_other_cause = state.wanted == Some(true) && (state.has_other_cause || is_other);
        let is_disputed = !wanted && state.has_other_cause;
        let is_running = state.last_sent.is_some_and(|sent| came.arrives - sent < IDLE);
        if state.wanted != Some(wanted) {
            state.wanted = Some(wanted).filter(|_| is_sound && is_running && !is_disputed);
            (state.cause, state.wrong) = (Some((came.arrives, came.frame.origin, notice.from)), 0);
        }
    }

    pub fn send(
        &mut self,
        bench: &mut Bench<'_>,
        host: Option<NodeId>,
        sent: &Crossing,
    ) -> Option<()> {
        let (tag, flow, now) = (sent.tag?, sent.routed_flow()?, sent.time());
        let state = self.state((host, flow))?;
        if state.last_sent.replace(now).is_some_and(|last| now - last >= IDLE) {
            state.wanted = state.wanted.filter(|&cc| !cc);
        }
        if !tag.indicator.is_blank() && host.is_some() && !state.has_indicator {
            state.has_indicator = true;
            bench.charge(host, Charge::new(Rule::CcmHostFollows).ours(true), || {
                let mismatch = Mismatch::new(field_of(tag.indicator), "all zeros", tag.indicator);
                Detail::of(format_args!("a host is no reroute point of {flow}"), mismatch)
                    .frames([sent.sent()])
            });
        }
        let (wanted, react) = (state.wanted?, bench.profile.ccm.react);
        state.has_no_past |= !tag.cc;
        if tag.cc == wanted {
            state.wrong = 0;
            bench.ledger.check(&[Rule::CcmHostFollows], 1);
            return None;
        }
        state.wrong += u32::from(state.cause.is_none_or(|(came, ..)| now > came + react.0));
        if state.wrong != if state.cause.is_some() { FEWEST_LATE } else { 1 } {
            return None;
        }
        let is_unseen = state.cause.is_none() && !state.has_no_past;
        let doubt = bench.edges.of_missing_input(now) | Doubt::INPUT_EDGE.when(is_unseen);
        let cause = state.cause;
        bench.charge(host, Charge::new(Rule::CcmHostFollows).doubt(doubt), || {
            let lead = match cause {
                None => format!("{flow} has had no CC notification"),
                Some((came, ..)) => format!(
                    "{flow} had its {} {} ago, and `react` is {react}",
                    if wanted { "CC notification" } else { "release" },
                    about(now - came)
                ),
            };
            Detail::of(lead, Mismatch::new("ccm.tag.cc", u8::from(wanted), u8::from(tag.cc)))
                .frames([sent.sent()])
                .frames(cause.map(|(_, origin, _)| (Side::In, origin)))
        });
        None
    }

    /// One that was not released is kept, since it may go on with CC=1.
    pub fn sweep(&mut self, now: Nanos) {
        self.flows.retain(|_, state| {
            state.wanted != Some(false) || state.last_sent.is_some_and(|sent| now - sent < MEMORY)
        });
    }

    fn state(&mut self, key: (Option<NodeId>, Flow)) -> Option<&mut State> {
        if self.flows.len() >= MOST_FLOWS && !self.flows.contains_key(&key) {
            self.is_forgetful = true;
            return None;
        }
        let wanted = (!self.is_forgetful).then_some(false);
        Some(self.flows.entry(key).or_insert(State { wanted, ..State::default() }))
    }
}

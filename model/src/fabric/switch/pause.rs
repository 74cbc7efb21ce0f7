//! The buffer's accounts, and priority flow control.

use super::{Plan, Switch, Timer};
use crate::fabric::DropReason;
use crate::fabric::line::Waiting;
use sinckit_wire::{Frame, Nanos, Port};

/// A queue that is stopped for this many of the longest pauses on end is deadlocked, and emptied.
const WATCHDOG_PAUSES: Nanos = 64;

/// The receiving side of a port.
#[derive(Debug, Default)]
pub(super) struct Intake {
    /// The bytes of data that came in here and still wait.
    pub held: u64,
    /// While the neighbour is paused, when to tell it again.
    renews_at: Option<Nanos>,
    /// Since when the neighbour has kept this port paused.
    stopped_since: Nanos,
}

impl Switch {
    /// With PFC, data is limited where it comes in, so a neighbour that obeys loses none.
    #[inline]
    pub(super) fn has_room(
        &self,
        plan: &Plan,
        ingress: Option<Port>,
        egress: Port,
        is_control: bool,
        len: u64,
    ) -> bool {
        let limit = plan.congestion.queue.0;
        match plan.congestion.pfc {
            Some(pfc) if !is_control => {
                let held = ingress.map_or(self.own_data, |at| self.ports[at as usize].intake.held);
                held + len <= pfc.xoff.0 + limit
            }
            _ => self.ports[egress as usize].line.depth_of(is_control) + len <= limit,
        }
    }

    #[inline]
    pub(super) fn count_in(&mut self, plan: &Plan, frame: &Waiting) {
        self.buffered += frame.len();
        let Some(pfc) = plan.congestion.pfc.filter(|_| !frame.is_control) else { return };
        let Some(port) = frame.ingress else { return self.own_data += frame.len() };
        let intake = &mut self.port(port).intake;
        intake.held += frame.len();
        if intake.held >= pfc.xoff.0 && intake.renews_at.is_none() {
            self.counters.pauses += 1;
            self.ask_pause(plan, port, true, frame.since);
        }
    }

    #[inline]
    pub(super) fn count_out(&mut self, plan: &Plan, frame: &Waiting, now: Nanos) {
        self.buffered -= frame.len();
        let Some(pfc) = plan.congestion.pfc.filter(|_| !frame.is_control) else { return };
        let Some(port) = frame.ingress else { return self.own_data -= frame.len() };
        let intake = &mut self.port(port).intake;
        intake.held -= frame.len();
        if intake.held < pfc.xon.0 && intake.renews_at.is_some() {
            self.ask_pause(plan, port, false, now);
        }
    }

    pub(super) fn renew_pause(&mut self, plan: &Plan, port: Port, now: Nanos) {
        if self.port(port).intake.renews_at == Some(now) {
            self.ask_pause(plan, port, true, now);
        }
    }

    fn ask_pause(&mut self, plan: &Plan, port: Port, stops: bool, now: Nanos) {
        let own = self.port(port);
        own.intake.renews_at = None;
        if !plan.is_up(own.line.link, now) {
            return;
        }
        own.line.ask_pause(plan, if stops { u16::MAX } else { 0 }, now);
        if stops {
            let half_way = now + own.line.pause_time(u16::MAX / 2);
            own.intake.renews_at = Some(half_way);
            self.timers.set(half_way, Timer::RenewPause, port);
        }
        self.ready.push(port);
    }

    pub(super) fn obey(&mut self, plan: &Plan, frame: &Frame<'_>) {
        let (now, own) = (frame.time, self.port(frame.port));
        if own.line.paused_until <= now {
            own.intake.stopped_since = now;
        }
        own.line.obey(frame);
        let patience = WATCHDOG_PAUSES * own.line.pause_time(u16::MAX);
        if own.line.paused_until > now && now - own.intake.stopped_since > patience {
            self.flush(plan, frame.port, DropReason::QueueFull, now);
        }
        self.ready.push(frame.port);
    }

    pub(super) fn forget_pauses(&mut self, port: Port) {
        let own = self.port(port);
        (own.line.paused_until, own.intake.renews_at) = (0, None);
    }
}

//! When a queue is congested, and what the sources of an incast are told.

use super::{Plan, Switch, Timer};
use crate::fabric::headers::{FlowKey, Headers};
use crate::fabric::notice::{Kind, Notice};
use sinckit_wire::{CongestionMode, Nanos, Port};
use std::collections::BTreeMap;

/// The flows that await their release, with the time of their last CC notification.
pub(super) type Notified = BTreeMap<FlowKey, Nanos>;

impl Switch {
    #[inline]
    pub(super) fn note_growth(&mut self, plan: &Plan, port: Port, now: Nanos) {
        let own = &mut self.ports[port as usize];
        self.counters.deepest = self.counters.deepest.max(own.line.depth());
        if own.is_congested || own.line.depth() < self.ccm.high.0 {
            return;
        }
        (own.is_congested, own.changed_at) = (true, now);
        if own.line.to_host && plan.congestion.mode == CongestionMode::Coordinated {
            let mut waiting = Vec::new();
            own.line.read_data(|bytes| waiting.extend(Headers::read(bytes, &plan.profile)));
            for headers in waiting {
                self.report_incast(plan, port, &headers, now);
            }
        }
    }

    #[inline]
    pub(super) fn note_shrinking(&mut self, port: Port, now: Nanos) {
        let own = &mut self.ports[port as usize];
        if own.is_congested && own.line.depth() < self.ccm.low.0 {
            (own.is_congested, own.changed_at) = (false, now);
            if !own.notified.is_empty() {
                self.timers.set(now + self.ccm.release.0, Timer::Release, port);
            }
        }
    }

    /// A source is told again only while its packets show that it has not heard.
    pub(super) fn report_incast(&mut self, plan: &Plan, port: Port, headers: &Headers, now: Nanos) {
        let (flow, has_heard) = (headers.flow, headers.tag.is_some_and(|tag| tag.cc));
        let notified = &mut self.ports[port as usize].notified;
        if notified.get(&flow).is_none_or(|&last| !has_heard && now - last >= self.ccm.hold.0) {
            notified.insert(flow, now);
            self.notify(plan, Notice::new(Kind::Cc, flow.src, flow));
        }
    }

    /// A release also waits out `hold`, so that the next CC notification cannot come too soon.
    pub(super) fn release(&mut self, plan: &Plan, port: Port, now: Nanos) {
        let (own, hold) = (&mut self.ports[port as usize], self.ccm.hold.0);
        if own.is_congested || now - own.changed_at < self.ccm.release.0 {
            return;
        }
        let (due, later): (Notified, Notified) =
            own.notified.iter().partition(|&(_, &last)| now - last >= hold);
        own.notified = later;
        if let Some(&first) = own.notified.values().min() {
            self.timers.set(first + hold, Timer::Release, port);
        }
        for flow in due.into_keys() {
            self.notify(plan, Notice::new(Kind::Release, flow.src, flow));
        }
    }

    pub(super) fn notify(&mut self, plan: &Plan, notice: Notice) {
        let mut notice = Some(notice);
        self.hooks.notify(&mut notice);
        if let Some(notice) = notice
            && let Some(from) = plan.address_like(self.node, notice.to)
            && from != notice.to
            && let Some(bytes) = notice.frame(from, &plan.profile.ccm)
        {
            self.extra.routed.push(bytes);
            self.counters.notifications += 1;
        }
    }
}

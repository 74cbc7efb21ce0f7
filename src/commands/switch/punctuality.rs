//! Tells when the machine has held a live node up for long enough that a tester would blame it.

use super::warn;
use sinckit_wire::text::count;
use sinckit_wire::units::{MICROSECOND, MILLISECOND, Span};
use sinckit_wire::{Nanos, Profile, Role};

pub struct Punctuality {
    /// The shortest timer that the node's outputs are judged by, and its key in the profile.
    timer: (Span, &'static str),
    /// When the first of the outputs that are not yet sent was due.
    due: Option<Nanos>,
    drops: u64,
    has_told: bool,
}

impl Punctuality {
    pub fn new(role: Role, profile: &Profile) -> Self {
        let (slack, ccm) = ((profile.sinc.slack, "sinc.slack"), &profile.ccm);
        let timer = match role {
            Role::CcmSwitch => slack.min((ccm.react, "ccm.react")).min((ccm.hold, "ccm.hold")),
            Role::CcmHost => slack.min((ccm.react, "ccm.react")),
            _ => slack,
        };
        Self { timer, due: None, drops: 0, has_told: false }
    }

    /// The kernel stamps a frame a little before it queues it, so a timer waits this long for one.
    pub fn grace(&self) -> Nanos {
        MILLISECOND.min(self.timer.0.0 / 10)
    }

    #[inline]
    pub fn queued(&mut self, due: Nanos) {
        self.due.get_or_insert(due);
    }

    /// All that was queued has left by `now`.
    pub fn sent(&mut self, now: Nanos) {
        let (timer, key) = self.timer;
        let late = self.due.take().map_or(0, |due| now - due);
        if late > timer.0 / 2 && !std::mem::replace(&mut self.has_told, true) {
            let late = Span(late / MICROSECOND * MICROSECOND);
            warn(format_args!("fell behind by {late}, and the profile's `{key}` is {timer}"));
        }
    }

    /// The node starts afresh. `drops` counts the frames that it has never read.
    pub fn restart(&mut self, drops: u64) {
        let missed = drops - std::mem::replace(&mut self.drops, drops);
        if missed > 0 {
            warn(format_args!("fell behind, and dropped {} unread", count(missed, "frame")));
        }
        self.has_told = false;
    }
}

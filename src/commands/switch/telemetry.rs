//! Whether the input gives an INT node anything to do.

use super::warn;
use sinckit_wire::craft::telemetry::{Carried, Segment};
use sinckit_wire::{Frame, IntMode, IntSetup, Packet, Profile, Role, Setup};

pub struct Lookout {
    role: Role,
    profile: Profile,
    int: IntSetup,
    /// Then a source takes only what comes in on port 0.
    is_inline: bool,
    has_work: bool,
}

impl Lookout {
    /// `None` for a role that is not INT's.
    pub fn new(role: Role, profile: &Profile, setup: &Setup) -> Option<Self> {
        matches!(role, Role::IntSource | Role::IntTransit | Role::IntSink).then(|| {
            let mut profile = profile.clone();
            profile.int.by_structure = false;
            let int = setup.int.clone().unwrap_or_default();
            let is_inline = setup.topology.nodes.is_empty();
            Self { role, profile, int, is_inline, has_work: false }
        })
    }

    fn takes_plain_packets(&self) -> bool {
        self.role == Role::IntSource || self.int.mode == IntMode::Xd
    }

    pub fn add(&mut self, frame: &Frame<'_>) {
        if self.has_work {
            return;
        }
        let packet = Packet::walk(frame, &self.profile);
        let is_watched = |Segment { ends, protocol, .. }| {
            self.int.watches(ends.src, ends.dst, protocol, Some((ends.src_port, ends.dst_port)))
        };
        let is_passed_by = self.is_inline && frame.port != 0 && self.int.mode != IntMode::Xd;
        self.has_work = match Carried::find(&packet, frame.bytes) {
            Some(_) => self.role != Role::IntSource,
            None if is_passed_by || !self.takes_plain_packets() => false,
            None => Segment::find(&packet, frame.bytes).is_some_and(is_watched),
        };
    }

    pub fn sum_up(&self) {
        let int = &self.profile.int;
        match (self.has_work, self.takes_plain_packets()) {
            (true, _) => {}
            (false, true) => warn(format_args!(
                "no TCP or UDP packet without INT{} is on the setup's `int.watch` list",
                if self.is_inline && self.int.mode != IntMode::Xd { " from port 0" } else { "" }
            )),
            (false, false) => warn(format_args!(
                "no INT to UDP port {}, with DSCP {:#04x} or in a tunnel; for other code points, \
                 set `int` in a --profile",
                int.udp_port, int.dscp
            )),
        }
    }
}

//! What the fabric's nodes show to the hooks of a fault.

use super::Plan;
use crate::design::{Design, Hooks};
use crate::{Behaviour, Fault};
use sinckit_wire::{CcmProfile, Role, Setup};

/// What a coordinating switch may do with a packet of data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Treatment {
    pub writes_indicator: bool,
    pub may_move: bool,
    pub may_ask_upstream: bool,
    /// In a congested queue inside the fabric, before anything else is tried.
    pub marks_at_once: bool,
}

/// The CC indicator of a packet that a host is about to send.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indication {
    pub cc: bool,
    /// Whether any flow of the host is under congestion control.
    pub any_cc: bool,
}

/// The hooks and the figures of a node that has those of the faults that belong to its role.
pub(super) fn design(plan: &Plan, role: Role, behaviour: &Behaviour) -> (Hooks, CcmProfile) {
    let mut design = Design::new(&plan.profile, &Setup::default(), behaviour.seed);
    for fault in Fault::of(role) {
        if behaviour.faults.iter().any(|chosen| chosen.name == fault.name) {
            (fault.install)(&mut design);
        }
    }
    (design.hooks, design.profile.ccm)
}

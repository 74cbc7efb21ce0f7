//! In-band Network Telemetry: the source, the transit node and the sink, and their reports.
//!
//! One [`Stage`] plays all three. It is the egress stage of a fabric's switch, and the whole of a
//! device that has no topology.

mod decisions;
pub(crate) mod faults;
mod inline;
mod reporter;
mod roles;
mod sampler;
mod stage;
pub(crate) mod variations;

pub(crate) use decisions::{Deed, Editor, Outgoing, Passage};
pub use stage::Stage;

use crate::fabric::{self, Plan, Switch};
use crate::{Behaviour, Node};
use inline::Inline;
use sinckit_wire::{Duty, Port, Profile, ReportSetup, Role, Setup};
use stage::Post;

pub(crate) const ROLES: [Role; 3] = [Role::IntSource, Role::IntTransit, Role::IntSink];

pub(crate) fn device_ports(role: Role, setup: &Setup) -> Option<Port> {
    match setup.topology.nodes.is_empty() {
        true => Some(inline::PORTS),
        false => fabric::device_ports(role, setup),
    }
}

/// The setup's `device` in one role, or without a topology a bump in the wire.
pub(crate) fn device(
    role: Role,
    profile: &Profile,
    setup: &Setup,
    behaviour: &Behaviour,
) -> Result<Box<dyn Node>, String> {
    let (mut int, post) = (setup.int.clone().unwrap_or_default(), Post::Device(Duty::of(role)));
    if role == Role::IntSource {
        int.check_profile(profile)?;
    }
    if setup.topology.nodes.is_empty() {
        int.reports.collector.get_or_insert(ReportSetup::DEFAULT_COLLECTOR);
        let (id, mtu) = (int.node_id.unwrap_or(1), int.mtu);
        let stage = Stage::new(profile, int, post, (id, &[]), behaviour);
        return Ok(Box::new(Inline::new(stage, mtu)));
    }
    let plan = Plan::new(profile, setup, behaviour.seed)?;
    let graph = plan.graph();
    let node = (setup.topology.device_index())
        .filter(|&node| !graph.is_host(node) && !graph.ports(node).is_empty())
        .ok_or_else(|| {
            format!("name the switch, with links, that is the {role} in `topology.device`")
        })?;
    let stage = Stage::new(profile, int, post, (graph.id(node), graph.addresses(node)), behaviour);
    let mut switch = Switch::new(&plan, node, behaviour);
    switch.set_egress(Box::new(stage));
    Ok(Box::new(switch))
}

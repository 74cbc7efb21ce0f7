//! The nodes of a routed fabric: a switch with queues, ECN, PFC, ECMP and coordinated congestion
//! management, and a host that sends RoCEv2 flows under rate control.
//!
//! Each emits a frame at the moment when its first bit leaves, and takes one when its last bit has
//! come. The caller adds the time on the link.

mod craft;
mod decisions;
pub(crate) mod faults;
mod headers;
mod host;
mod line;
mod notice;
mod packed;
mod plan;
mod stage;
mod switch;

pub(crate) use decisions::{Indication, Treatment};
pub(crate) use headers::Tag;
pub use host::{Flow, Host, HostEvent};
pub(crate) use notice::Notice;
pub use packed::Packed;
pub use plan::Plan;
pub use stage::{DropReason, EgressStage, Extra, Fate, Hop, towards};
pub use switch::{Counters, Switch};

use crate::{Behaviour, Node};
use sinckit_wire::{Port, Profile, Role, Setup, Topology};

/// The topology that is given, or else the role's own.
fn lab(role: Role, given: &Topology) -> Topology {
    Topology::around(role).filter(|_| given.nodes.is_empty()).unwrap_or_else(|| given.clone())
}

/// How many links the device has.
pub(crate) fn device_ports(role: Role, setup: &Setup) -> Option<Port> {
    let Topology { links, device, .. } = lab(role, &setup.topology);
    let device = device?;
    Some(links.iter().filter(|link| link.ends.contains(&device)).count() as Port)
}

/// The setup's `device` as a CCM switch or host.
pub(crate) fn device(
    role: Role,
    profile: &Profile,
    setup: &Setup,
    behaviour: &Behaviour,
) -> Result<Box<dyn Node>, String> {
    let mut setup = setup.clone();
    setup.topology = lab(role, &setup.topology);
    let node = (setup.topology.device_index())
        .ok_or_else(|| format!("name the node that is the {role} in `topology.device`"))?;
    let plan = Plan::new(profile, &setup, behaviour.seed)?;
    let (graph, is_host) = (plan.graph(), role == Role::CcmHost);
    let lack = if graph.is_host(node) != is_host {
        if is_host { "`kind: host`" } else { "`kind: switch`" }
    } else if graph.addresses(node).is_empty() {
        "`addresses`"
    } else if graph.ports(node).is_empty() {
        "a link"
    } else if is_host {
        return Ok(Box::new(Host::new(&plan, node, behaviour)));
    } else {
        return Ok(Box::new(Switch::new(&plan, node, behaviour)));
    };
    let name = sinckit_wire::text::excerpt(graph.name(node));
    Err(format!("to be a {role}, the topology's device `{name}` needs {lack}"))
}

//! Which nodes of a fabric can have a fault.

use super::Names;
use sinckit_model::Fault;
use sinckit_wire::{Role, Setup};
use std::collections::BTreeSet;

const OF_SWITCHES: &[Role] =
    &[Role::CcmSwitch, Role::Switch, Role::IntSource, Role::IntTransit, Role::IntSink];
const OF_HOSTS: &[Role] = &[Role::CcmHost];

/// Gives a fault to each of `nodes` that can have it, and there must be one.
pub(crate) fn place_fault(
    names: &Names,
    nodes: &str,
    name: &str,
) -> Result<Vec<(usize, &'static Fault)>, String> {
    let fault = Fault::named(name)?;
    let fits = |roles: &[Role]| roles.iter().any(|&role| fault.applies_to(role));
    let mut chosen = names.nodes(&[nodes.into()])?;
    chosen.retain(|&node| fits(if names.graph().is_host(node) { OF_HOSTS } else { OF_SWITCHES }));
    let whose = match (fits(OF_SWITCHES), fits(OF_HOSTS)) {
        _ if !chosen.is_empty() => {
            return Ok(chosen.into_iter().map(|node| (node, fault)).collect());
        }
        (true, _) => "a switch",
        (_, true) => "a host",
        _ => "a role that no node of a fabric plays",
    };
    Err(format!("`{nodes}` cannot have the fault `{}`, which is for {whose}", fault.name))
}

/// A note for each fault whose mechanism the run does not use.
pub(crate) fn idle_faults(
    faults: &[(usize, &Fault)],
    has_sinc: bool,
    setup: &Setup,
) -> Vec<String> {
    let is_played = |role: &Role| match role {
        Role::Switch => has_sinc || setup.has_trees(),
        Role::IntSource | Role::IntTransit | Role::IntSink => setup.int.is_some(),
        _ => true,
    };
    let played = || OF_SWITCHES.iter().chain(OF_HOSTS).filter(|role| is_played(role));
    let idle = faults.iter().filter(|(_, fault)| !played().any(|&role| fault.applies_to(role)));
    let names: BTreeSet<&str> = idle.map(|(_, fault)| fault.name).collect();
    let note = |name| {
        format!("the fault `{name}` changes nothing, since no node of this run plays its role")
    };
    names.into_iter().map(note).collect()
}

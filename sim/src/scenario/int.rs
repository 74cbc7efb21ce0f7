//! What a simulated fabric asks of the setup's `int`.

use super::{Locate, Place};
use sinckit_wire::{NodeKind, Profile, Setup, yaml};

/// Gives a remark if no reports will be sent. `place` is the setup's.
pub(super) fn check(
    setup: &Setup,
    profile: &Profile,
    place: &Place<'_>,
) -> Result<Option<String>, yaml::Error> {
    let (Some(int), place) = (&setup.int, place.key("int")) else { return Ok(None) };
    int.check_profile(profile).at(&place)?;
    for (key, is_given, instead) in [
        ("mtu", int.mtu.is_some(), "give the links theirs with `fabric.mtu`"),
        ("node_id", int.node_id.is_some(), "here each switch has its own `id`"),
    ] {
        if is_given {
            let problem = format!("it is for a device without a topology; {instead}");
            return Err(place.key(key).error(problem));
        }
    }
    let Some(collector) = int.reports.collector else {
        let hint = "give a host's address as `setup.int.reports.collector`";
        return Ok(Some(format!("no INT reports are sent; {hint}")));
    };
    let mut hosts = setup.topology.nodes.values().filter(|node| node.kind == NodeKind::Host);
    match hosts.any(|host| host.addresses.contains(&collector)) {
        true => Ok(None),
        false => Err(place.key("reports").error("no host has the address of the `collector`")),
    }
}

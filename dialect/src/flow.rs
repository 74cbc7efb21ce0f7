//! The flow that a notification names, whose ports change as those of its packets do.

use sinckit_wire::{Notification, Profile};

const UDP: u8 = 17;

/// What a profile takes a flow for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Service {
    SincOverIp,
    SincOverUdp,
    /// An index into [`other_ports`].
    Other(usize),
}

fn other_ports(profile: &Profile) -> [u16; 3] {
    [profile.ccm.notify_port, profile.int.report_port, profile.int.udp_port]
}

fn service(flow: &Notification, profile: &Profile) -> Option<Service> {
    let other = other_ports(profile).iter().position(|&port| port == flow.dst_port);
    let is_answer = flow.src_port == profile.sinc.udp_port && other.is_none();
    match flow.protocol {
        UDP if flow.dst_port == profile.sinc.udp_port || is_answer => Some(Service::SincOverUdp),
        UDP => other.map(Service::Other),
        protocol => (protocol == profile.sinc.ip_protocol).then_some(Service::SincOverIp),
    }
}

/// SINC's two ports trade places, so that a host which sends from the new one stays apart.
pub(crate) fn trade(port: u16, profiles: [&Profile; 2]) -> u16 {
    match profiles.map(|profile| profile.sinc.udp_port) {
        [from, to] if port == from => to,
        [from, to] if port == to => from,
        _ => port,
    }
}

/// Also says whether the new profile takes the flow for the same.
pub(crate) fn translate(
    old: Notification,
    profiles @ [from, to]: [&Profile; 2],
) -> (Notification, bool) {
    let (mut new, was) = (old, service(&old, from));
    match was {
        Some(Service::SincOverIp) => new.protocol = to.sinc.ip_protocol,
        Some(Service::SincOverUdp) => {
            [new.src_port, new.dst_port] =
                [old.src_port, old.dst_port].map(|it| trade(it, profiles));
        }
        Some(Service::Other(index)) => new.dst_port = other_ports(to)[index],
        None => {}
    }
    (new, service(&new, to) == was)
}

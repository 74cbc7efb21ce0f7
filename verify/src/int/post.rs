//! What the setup and the role say of a node.

use crate::fabric::{Bench, Crossing, End, NodeId};
use sinckit_wire::{Duty, IntSetup, LayerKind, Nanos, Role};

/// Every link is taken to carry so much, unless the setup says otherwise.
pub(super) const SURE_MTU: usize = 1280;
const TCP: u8 = 6;
const UDP: u8 = 17;
/// From this DSCP on, traffic is network control.
const CONTROL: u8 = 48;

pub(super) fn has_role(bench: &Bench<'_>) -> bool {
    matches!(bench.options.role, Role::IntSource | Role::IntTransit | Role::IntSink)
}

/// Its roles for one packet. `None` if nothing says.
pub(super) fn duty(
    bench: &Bench<'_>,
    node: NodeId,
    input: &Crossing,
    output: Option<&Crossing>,
) -> Option<Duty> {
    let map = &bench.map;
    if map.device.is_some() && has_role(bench) {
        return Some(Duty::of(bench.options.role));
    }
    let int = bench.setup.int.as_ref().filter(|_| map.has_links())?;
    let to_host = match output {
        Some(output) => map.is_host(output.receiver()?),
        None => {
            let target = input.routed_flow().and_then(|flow| map.by_address(flow.dst));
            let mut neighbours = map.graph.ports(node).iter().map(|peer| peer.node);
            neighbours.any(|peer| Some(peer) == target && map.is_host(peer))
        }
    };
    Some(int.duty(map.name(node), map.is_host(input.sender()?), to_host))
}

pub(super) fn id(bench: &Bench<'_>, node: NodeId) -> Option<u32> {
    match bench.map.about(node) {
        Some(about) => about.id,
        None => bench.setup.int.as_ref()?.node_id,
    }
}

/// In bytes of IP.
pub(super) fn mtu(bench: &Bench<'_>, port: End) -> Option<usize> {
    let mtu = match bench.map.has_links() {
        true => bench.map.link_of(port)?.mtu,
        false => bench.setup.int.as_ref()?.mtu,
    };
    mtu.map(|mtu| mtu as usize)
}

/// The least that is known among a node's ports.
pub(super) fn least_mtu(bench: &Bench<'_>, node: NodeId) -> Option<usize> {
    let ports = bench.map.graph.ports(node).len().max(1) as u32;
    (0..ports).filter_map(|port| mtu(bench, End { node, port })).min()
}

/// The length of the outermost IP packet.
pub(super) fn ip_len(crossing: &Crossing) -> usize {
    crossing.packet.ip().map_or(0, |ip| ip.end() - ip.start())
}

pub(super) fn is_on_list(int: &IntSetup, crossing: &Crossing) -> bool {
    crossing.routed_flow().is_some_and(|flow| {
        int.watches(flow.src, flow.dst, flow.protocol, Some((flow.src_port, flow.dst_port)))
    })
}

/// A whole TCP or UDP packet, whose lengths leave no doubt where INT would go.
pub(super) fn is_segment(crossing: &Crossing) -> bool {
    let packet = &crossing.packet;
    matches!(packet.transport, Some((TCP | UDP, _)))
        && !packet.fragment
        && packet.stop.is_none()
        && crossing.layer(LayerKind::Authentication).is_none()
}

/// Whether a source must take it. It is free to leave control traffic, reports and SINC alone.
pub(super) fn is_watched(bench: &Bench<'_>, crossing: &Crossing) -> bool {
    let report_port = bench.profile.int.report_port;
    bench.setup.int.as_ref().is_some_and(|int| is_on_list(int, crossing))
        && is_segment(crossing)
        && !(crossing.has_int() || crossing.has_sinc())
        && crossing.class().is_some_and(|(dscp, _)| dscp < CONTROL)
        && crossing.routed_flow().is_some_and(|flow| flow.dst_port != report_port)
}

/// Whether a full queue or a failed link may have taken what was to leave a node after `time`.
pub(super) fn may_have_dropped(bench: &Bench<'_>, node: NodeId, time: Nanos) -> bool {
    let (load, slack) = (bench.queues.load(node), bench.profile.sinc.slack.0);
    load.was_paused
        || load.full.is_some_and(|[_, last]| last >= time - slack)
        || bench.map.has_failure_in(time - slack..=time + bench.edges.horizon)
}

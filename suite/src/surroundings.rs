//! The lab around a CCM or INT device: what a case takes from it, and what it needs of it.

use crate::Trial;
use sinckit_verify::Rule;
use sinckit_wire::{CongestionMode, FrameBuf, Graph, IntSetup, ReportSetup, Role, Setup, Topology};

pub(crate) fn is_ccm(role: Role) -> bool {
    matches!(role, Role::CcmSwitch | Role::CcmHost)
}

pub(crate) fn is_int(role: Role) -> bool {
    role.is_of_fabric() && !is_ccm(role)
}

/// The setup of a case for such a device. `own` is the case's, and changes only what it is about:
/// where the device stands, what it is called and who collects its reports are facts of the lab.
pub(crate) fn setup(role: Role, lab: &Setup, own: Option<&Setup>) -> Setup {
    let mut setup = own.unwrap_or(lab).clone();
    if is_ccm(role) {
        let usual = Topology::around(role).unwrap_or_default();
        let given = [&setup.topology, &lab.topology].into_iter().find(|it| !it.nodes.is_empty());
        setup.topology = given.cloned().unwrap_or(usual);
    } else if own.is_none_or(|own| own.topology.nodes.is_empty()) {
        let of_lab = lone_int(lab);
        let int = setup.int.get_or_insert_default();
        int.node_id = int.node_id.or(of_lab.node_id);
        int.mtu = int.mtu.or(of_lab.mtu);
        int.reports.collector = int.reports.collector.or(of_lab.reports.collector);
        int.reports.source = int.reports.source.or(of_lab.reports.source);
        setup.topology = Topology::default();
    }
    setup
}

/// The lab's INT, for its device taken out of the topology.
fn lone_int(lab: &Setup) -> IntSetup {
    let mut int = lab.int.clone().unwrap_or_default();
    let id = lab.topology.device_index().map(|device| Graph::new(&lab.topology).id(device));
    int.node_id = id.or(int.node_id);
    int
}

/// Gives a device that will be programmed an id and a collector, if the lab has none for it.
pub(crate) fn fill_in(int: &mut IntSetup) {
    int.node_id.get_or_insert(1);
    int.reports.collector.get_or_insert(ReportSetup::DEFAULT_COLLECTOR);
}

/// The key that these rules cannot be checked without.
pub(crate) fn undeclared(int: &IntSetup, rules: &[Rule]) -> Option<&'static str> {
    rules.iter().find_map(|rule| match rule {
        Rule::IntNodeId | Rule::ReportNodeId if int.node_id.is_none() => Some("int.node_id"),
        _ if rule.id().starts_with("report.") && int.reports.collector.is_none() => {
            Some("int.reports.collector")
        }
        _ => None,
    })
}

/// The error says why the device is not meant to do what its cases check.
pub(crate) fn check_mode(role: Role, setup: &Setup) -> Result<(), &'static str> {
    let is_off = is_ccm(role) && setup.congestion.mode != CongestionMode::Coordinated;
    if is_off { Err("the setup's `congestion.mode` is not `coordinated`") } else { Ok(()) }
}

/// Why a case that is about congestion saw none, which rules out a pass.
pub(crate) fn lack_of_congestion(
    trial: &Trial<'_>,
    inputs: &[FrameBuf],
    outputs: &[FrameBuf],
) -> Option<String> {
    let high = trial.profile.ccm.high;
    (trial.congests && deepest_backlog(inputs, outputs) < high.0).then(|| {
        format!(
            "the device never held {high}, the profile's `ccm.high`, so nothing was congested; \
             have its ports send no faster than the topology's links"
        )
    })
}

/// The most bytes that had gone in and not come out.
fn deepest_backlog(inputs: &[FrameBuf], outputs: &[FrameBuf]) -> u64 {
    let change = |sign: i64| move |frame: &FrameBuf| (frame.time, sign * i64::from(frame.wire_len));
    let mut changes: Vec<_> = inputs.iter().map(change(1)).collect();
    changes.extend(outputs.iter().map(change(-1)));
    changes.sort_unstable();
    let backlogs = changes.iter().scan(0, |held, (_, bytes)| {
        *held += bytes;
        Some(*held)
    });
    backlogs.max().map_or(0, |most| most.max(0) as u64)
}

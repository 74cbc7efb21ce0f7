//! Where a notification may go, and which flows it may name.

use super::bench::*;
use crate::ccm_lab::*;
use sinckit_verify::Rule::*;
use sinckit_wire::Profile;

const UNKNOWN: &str = "names a flow that never entered the switch";

fn release(flow: Flow) -> Vec<u8> {
    notice(RELEASE, [DEVICE, flow.0], flow)
}

/// At 20 s, a packet between the addresses of `INWARD` has the port of INT, and no readable INT.
fn with_hidden_ports() -> Run {
    let bytes = tagged(udp(INWARD, Profile::default().int.udp_port, &[0; 100]), 0, 2);
    Run::switch().gets(20 * SECOND, 1, bytes.clone()).sends(20 * SECOND + 1, 0, bytes).clone()
}

#[test]
fn a_flow_can_be_named_for_ten_seconds_after_its_last_packet() {
    turns(CcmCcTarget, "names a flow", [10 * SECOND - 1, 10 * SECOND], |time| {
        Run::switch().forwards(0, INWARD, false, 0).sends(time, 1, release(INWARD)).clone()
    });
}

#[test]
fn a_flow_may_have_entered_up_to_ten_seconds_before_the_capture() {
    shows(CcmCcTarget, UNKNOWN, [10 * SECOND - 1, 10 * SECOND], |later| {
        Run::switch().sends(100 + later, 1, release(INWARD)).during(100, 20 * SECOND)
    });
}

#[test]
fn the_source_may_be_unknown_to_the_topology_or_be_told_at_another_address() {
    let stranger = ([10, 9, 9, 9], NEAR, 1);
    Run::switch().forwards(0, stranger, false, 0).sends(9, 1, release(stranger)).keeps(CcmCcTarget);
    let mut run = Run::switch();
    run.forwards(0, INWARD, false, 0).sends(9, 1, notice(RELEASE, [DEVICE, stranger.0], INWARD));
    run.breaks(CcmCcTarget, "ip.dst is 10.9.9.9, expected 10.0.2.1");
    run.setup.topology.nodes.get_mut("beside").unwrap().addresses.push(stranger.0.into());
    run.keeps(CcmCcTarget);
}

#[test]
fn an_upstream_ar_may_rest_on_cc_0_for_react_hold_and_twice_the_latency() {
    turns(CcmCcStays, "names CC traffic", [2002, 2003], |time| {
        let mut run = Run::switch();
        run.forwards(0, OUTWARD, false, 2).forwards(100, OUTWARD, true, 2);
        run.sends(time, 1, notice(UPSTREAM, [DEVICE, SIDE], OUTWARD)).clone()
    });
}

#[test]
fn a_blank_indicator_names_nobody_to_ask() {
    let mut run = Run::switch();
    run.gets(0, 1, tagged(untagged(OUTWARD), 0, 0)).sends(1, 2, tagged(untagged(OUTWARD), 0, 1));
    run.sends(9, 1, notice(UPSTREAM, [DEVICE, SIDE], OUTWARD));
    run.breaks(CcmUpstreamTarget, "goes to 10.0.255.2, but its packets name no reroute point");
}

#[test]
fn unreadable_int_leaves_the_flows_between_two_addresses_unjudged_while_it_is_seen() {
    let mut run = with_hidden_ports();
    run.forwards(20 * SECOND + 5, INWARD, true, 0).forwards(20 * SECOND + 99, INWARD, true, 2);
    run.passes();
    let [limit] = &run.report().not_judged[..] else { panic!("not one limit") };
    assert!(limit.reason.contains("hides the ports") && limit.rules.contains(&CcmCcStays));
    turns(CcmCcTarget, UNKNOWN, [21, 31], |seconds| {
        with_hidden_ports().sends(seconds * SECOND, 1, release(INWARD)).clone()
    });
}

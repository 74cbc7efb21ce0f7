//! The five modes, the C-tag, the notifications and the faults.

use crate::bench::{Bench, PACKET_TIME, address, tags};
use sinckit_model::Fault;
use sinckit_wire::Role;
use sinckit_wire::units::MILLISECOND;

const CC: u128 = 1;
const RELEASE: u128 = 2;
const UPSTREAM: u128 = 3;

/// Twice what a link takes, for 21.8 ms.
fn overload(keys: &str) -> String {
    format!("flow: {{{keys}, count: 500, interval: {}ns}}", PACKET_TIME / 2)
}

#[test]
fn only_a_switch_with_a_choice_writes_itself_in_on_each_carrier_and_kind() {
    for (profile, field) in tags() {
        let bench = Bench::new(Role::CcmSwitch, &profile, "{}");
        let [own, leaf] = match field {
            "ccm.tag.ar_id" => [1, 5],
            "ccm.tag.ar_ipv4" => ["10.0.255.1", "10.0.255.5"].map(address),
            _ => ["fd00:ff::1", "fd00:ff::5"].map(address),
        };
        let out = bench.run(
            "flow: {from: near, to: far, cc: true},
             flow: {from: far, to: near, indicator: leaf, start: 1ms}",
        );
        out.assert_sound();
        assert_eq!(
            [out.column(field), out.column("ccm.tag.cc")],
            [[own, leaf], [1, 0]],
            "{profile}"
        );
        let out = bench.run(&overload("from: far, to: beside, indicator: leaf"));
        out.assert_sound();
        assert!(out.notices(UPSTREAM).len() > 0, "{profile}");
    }
}

#[test]
fn each_mode_moves_and_marks_as_its_name_says() {
    for (mode, moves, marks) in [
        ("ecmp", false, false),
        ("cc", false, true),
        ("ar", true, false),
        ("uncoordinated", true, true),
        ("coordinated", true, false),
    ] {
        let out = Bench::switch(&format!("mode: {mode}"))
            .run(&overload("from: near, to: far").replace("500", "300"));
        assert_eq!((!out.moves().is_empty(), out.marked().len() > 0), (moves, marks), "{mode}");
        assert_eq!(out.values("ccm.tag.ar_id"), [u128::from(mode == "coordinated")]);
        assert_eq!(out.len(), 300);
    }
}

#[test]
fn cc_traffic_is_marked_and_nothing_else() {
    for ends in ["from: beside, to: far, indicator: side", "from: far, to: beside, indicator: leaf"]
    {
        let out = Bench::switch("").run(&overload(&format!("{ends}, cc: true")));
        assert_eq!((out.len(), out.moves()), (500, vec![]));
        assert!(out.marked().len() > 300);
    }
}

#[test]
fn marks_wait_for_the_switch_upstream_if_there_is_one() {
    let first_mark = |out: &crate::bench::Seen| out.marked().column("infiniband.bth.psn")[0];
    let alone = Bench::switch("").run(&overload("from: far, to: beside"));
    assert_eq!(alone.len(), 500);
    let out = Bench::switch("").run(&overload("from: far, to: beside, indicator: leaf"));
    // So many packets come within `react`, and within `hold`.
    let wait = (MILLISECOND as u128).div_ceil(PACKET_TIME as u128 / 2);
    assert_eq!(first_mark(&out), first_mark(&alone) + wait);
    let asks = out.notices(UPSTREAM);
    assert_eq!(asks.len() as u128, (500 - first_mark(&alone)).div_ceil(wait));
    assert_eq!(
        [asks.values("ip.src"), asks.values("ip.dst")],
        ["10.0.255.1", "10.0.255.5"].map(|one| [address(one)])
    );
    assert_eq!(asks.values("ccm.notify.src"), [address("10.0.3.1")]);
    assert_eq!(
        [asks.values("ccm.notify.srcport"), asks.values("ccm.notify.dstport")],
        [[49152], [4791]]
    );
}

#[test]
fn an_upstream_ar_moves_a_flow_once_in_hold_unless_it_is_cc_traffic() {
    let run = |flow: &str, notice: &str| {
        Bench::switch("").run(&format!(
            "flow: {{from: near, to: far, count: 40, interval: 100us, {flow}}},
             notify: {{from: spine1, to: device, about: [near, far], count: 25, start: 450us,
                       interval: 100us, {notice}}}"
        ))
    };
    assert_eq!(run("", "kind: upstream").moves(), [5, 15, 25]);
    assert_eq!(run("ip: 6", "kind: upstream, ip: 6").moves(), [5, 15, 25]);
    assert_eq!(run("cc: true", "kind: upstream").moves(), []);
    for amiss in
        ["source_port: 1", "fields: {ccm.notify.version: 2}", "fields: {udp.checksum: bad}"]
    {
        assert_eq!(run("", &format!("kind: upstream, {amiss}")).moves(), [], "{amiss}");
    }
    assert_eq!(run("", "kind: cc").moves(), []);
}

#[test]
fn an_incast_is_notified_to_each_flow_in_the_queue_and_released_once_it_has_stayed_clear() {
    let out = Bench::switch("").run(
        "flow: {from: beside, to: near, cc: true, count: 2, interval: 0},
         flow: {from: far, to: near, cc: true, count: 198, interval: 0}",
    );
    out.assert_sound();
    let sources = ["10.0.2.1", "10.0.3.1"].map(address);
    for kind in [CC, RELEASE] {
        let notices = out.notices(kind);
        assert_eq!([notices.values("ip.dst"), notices.values("ccm.notify.src")], [sources; 2]);
    }
    assert_eq!(out.notices(CC).times(), [0, 0]);
    // Fewer than 20 kB are 18 packets.
    assert_eq!(out.notices(RELEASE).times(), [181 * PACKET_TIME + MILLISECOND; 2]);
    assert_eq!(out.marked().len(), 105);
}

#[test]
fn a_source_that_does_not_follow_is_told_again_after_hold() {
    let times = Bench::switch("").run(&overload("from: far, to: near")).notices(CC).times();
    assert!(times.len() > 10);
    assert!(
        times.windows(2).all(|pair| (0..PACKET_TIME).contains(&(pair[1] - pair[0] - MILLISECOND)))
    );
}

#[test]
fn congestion_that_comes_back_puts_the_release_off() {
    let bench = Bench::new(Role::CcmSwitch, "ccm: {release: 10ms}", "{}");
    let burst = |start| {
        format!("flow: {{from: far, to: near, cc: true, count: 100, interval: 0, start: {start}}}")
    };
    let out = bench.run(&[burst("0"), burst("10ms")].join(","));
    assert_eq!(out.notices(CC).len(), 1);
    assert_eq!(out.notices(RELEASE).times(), [20 * MILLISECOND + 81 * PACKET_TIME]);
}

#[test]
fn int_does_not_hide_a_flow() {
    for (shim, port) in [("udp, int", 9), ("udp, int, udp", 9), ("udp, int, tcp", 9)] {
        let out = Bench::switch("").run(&format!(
            "packet: {{headers: [ip, {shim}], payload: 1000, src: 10.0.3.1, dst: 10.0.1.1, port: 2, count: 120}}"
        ));
        assert_eq!(out.notices(CC).values("ccm.notify.dstport"), [port], "{shim}");
    }
}

#[test]
fn each_fault_changes_what_leaves_on_each_carrier() {
    let of_switch = [
        overload("from: far, to: near, indicator: leaf"),
        overload("from: far, to: beside, indicator: leaf, flows: 2, fields: {ccm.tag.cc: [0, 1]}"),
        overload("from: near, to: far, cc: true"),
        "flow: {from: near, to: far, source_port: 7, count: 20, interval: 100us}".into(),
        "notify: {from: leaf, to: device, kind: upstream, about: [near, far], source_port: 7}"
            .into(),
    ];
    let of_host = "read: {from: far, to: near, flows: 2},
        notify: {from: leaf, to: near, about: [near, far], start: 2ms},
        notify: {from: leaf, to: near, about: [near, far], start: 4ms, kind: release}";
    for (role, traffic) in [(Role::CcmSwitch, &*of_switch.join(",")), (Role::CcmHost, of_host)] {
        for carrier in ["ethernet", "ipv4-option", "ipv6-option"] {
            let bench = || Bench::new(role, &format!("ccm: {{carrier: {carrier}}}"), "{}");
            let correct = bench().run(traffic);
            for fault in Fault::of(role) {
                let out = bench().with_fault(fault).run(traffic);
                out.assert_sound();
                assert!(out.frames != correct.frames, "{} on {carrier}", fault.name);
            }
        }
    }
}

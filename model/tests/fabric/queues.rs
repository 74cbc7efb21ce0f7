//! Routing, queues, ECN and PFC.

use crate::bench::{Bench, EPOCH, PACKET_TIME};
use sinckit_wire::units::{MILLISECOND, Span};
use sinckit_wire::{Nanos, Outage};

const BURST: &str = "flow: {from: far, to: near, count: 300, interval: 0}";

#[test]
fn a_packet_is_routed_with_new_macs_and_one_hop_less() {
    let out =
        Bench::switch("").run("flow: {from: far, to: near}, flow: {from: far, to: near, ip: 6}");
    out.assert_sound();
    assert_eq!(out.frames.iter().map(|frame| frame.port).collect::<Vec<_>>(), [0, 0]);
    assert_eq!([out.column("ip.ttl"), out.column("ipv6.hlim")], [[63], [63]]);
    assert_eq!(
        [out.values("eth.src"), out.values("eth.dst")],
        [[0x0200_0000_FF01], [0x0200_0000_0101]]
    );
}

#[test]
fn what_cannot_be_routed_is_dropped() {
    for keys in [
        "to: near, fields: {ip.ttl: 1}",
        "to: near, fields: {ip.checksum: bad}",
        "to: near, fields: {ccm.tag.kind: 9}",
        "to: near, size: 9000",
        "to: device",
        "dst: 192.0.2.1",
    ] {
        let (bench, entry) = (Bench::switch(""), format!("flow: {{from: far, {keys}}}"));
        let mut switch = bench.build();
        assert_eq!(bench.feed(&mut switch, &bench.craft(&entry)).len(), 0, "{keys}");
        assert_eq!(switch.counters().dropped, 1, "{keys}");
    }
}

#[test]
fn a_queue_drains_at_the_rate_of_its_link_and_drops_its_tail() {
    let out = Bench::switch("mode: ecmp, queue: 106600").run(BURST);
    // One is on the wire, and a hundred wait.
    assert_eq!(out.times(), (0..=100).map(|nth| nth * PACKET_TIME).collect::<Vec<_>>());
    assert_eq!(out.column("infiniband.bth.psn"), (0..=100).collect::<Vec<_>>());
}

#[test]
fn flows_spread_over_equal_paths_and_each_keeps_its_own() {
    let out =
        Bench::switch("").run("flow: {from: near, to: far, flows: 400, count: 2, rate: 50Mbps}");
    let ports: Vec<_> = out.frames.iter().map(|frame| frame.port).collect();
    assert_eq!(ports[..400], ports[400..]);
    assert!((160..240).contains(&ports[..400].iter().filter(|&&port| port == 2).count()));
    assert!(ports.iter().all(|port| [2, 3].contains(port)));
}

#[test]
fn flows_avoid_a_link_while_it_is_down() {
    let mut bench = Bench::switch("");
    // The link between spine1 and the leaf, which the device is no end of.
    let [from, until] = [10, 20].map(|time| Span(time * MILLISECOND));
    bench.setup.topology.links[5].down.push(Outage::new(from, Some(until)));
    let out = bench.run("flow: {from: near, to: far, flows: 20, count: 15, interval: 100us}");
    let on_spine1 = |third: Nanos| {
        out.frames.iter().filter(|one| one.port == 2 && one.time / from.0 == third).count()
    };
    assert_eq!((out.len(), on_spine1(1), on_spine1(2)), (300, 0, on_spine1(0)));
    assert!(on_spine1(0) > 0);
    // With one path left there is no choice.
    assert_eq!(out.having("ccm.tag.ar_id", 0).len(), 100);
}

#[test]
fn what_waits_for_a_link_is_lost_with_it() {
    let mut bench = Bench::switch("mode: ecmp");
    bench.setup.topology.links[0].down.push(Outage::new(Span(10 * PACKET_TIME), None));
    let mut switch = bench.build();
    assert_eq!(bench.feed(&mut switch, &bench.craft(BURST)).len(), 10);
    assert_eq!(switch.counters().dropped, 290);
}

#[test]
fn ecn_marks_from_high_until_below_low() {
    // The 94th that waits reaches 100 kB. Later, 19 wait at 20,254 bytes, and then 18.
    let late = |left: Nanos, seq| {
        let start = (300 - left) * PACKET_TIME + 1;
        format!("flow: {{from: far, to: near, start: {start}ns, seq: {seq}}}")
    };
    let out =
        Bench::switch("mode: cc").run(&[BURST.into(), late(20, 300), late(18, 301)].join(","));
    out.assert_sound();
    assert_eq!(out.marked().column("infiniband.bth.psn"), (95..=300).collect::<Vec<_>>());
    assert_eq!(out.len(), 302);
}

#[test]
fn only_what_can_take_a_mark_gets_one() {
    let bench = Bench::switch("mode: cc");
    let out = bench.run(&BURST.replace('}', ", fields: {ip.dsfield.ecn: 0}}"));
    assert_eq!(out.values("ip.dsfield.ecn"), [0]);
    let out = bench.run(&BURST.replace('}', ", ip: 6}"));
    out.assert_sound();
    assert_eq!(out.values("ipv6.tclass.ecn"), [2, 3]);
}

#[test]
fn a_ramp_marks_in_proportion_to_the_depth() {
    let bench =
        Bench::switch("mode: cc, queue: 9MB, ecn: {min: 1066000, max: 5330000, percent: 50}");
    let marks = bench.run(&BURST.replace("300", "6000")).marked().column("infiniband.bth.psn");
    let within = |from, to| marks.iter().filter(|psn| (from..to).contains(*psn)).count();
    assert_eq!((within(0, 1002), within(5002, 6000)), (0, 998));
    assert!((200..300).contains(&within(1002, 3002)) && (680..820).contains(&within(3002, 5002)));
}

#[test]
fn pfc_stops_a_neighbour_at_xoff_renews_that_and_ends_it_below_xon() {
    let bench = Bench::switch("mode: ecmp, queue: 4MB, pfc: {xoff: 50kB, xon: 10660, priority: 5}");
    let out = bench.run(&BURST.replace("300", "2500"));
    let pauses = out.having("macc.cbfc.enbv", 1 << 5);
    assert_eq!(pauses.column("macc.cbfc.pause_time.c5"), [0xFFFF, 0xFFFF, 0]);
    assert_eq!(pauses.times(), [0, 0x7FFF * 5120, 2490 * PACKET_TIME]);
    assert!(pauses.frames.iter().all(|frame| frame.port == 2));
    assert_eq!(out.data().len(), 2500);
}

#[test]
fn a_pause_holds_data_of_its_class_but_no_control_frame() {
    let first_times = |pause: &str| {
        let out = Bench::switch("").run(&format!(
            "packet: {{{pause}}}, flow: {{from: far, to: near, start: 1us}},
             notify: {{from: leaf, to: near, about: [near, far], start: 1ms}}"
        ));
        [out.data().times()[0], out.notices(1).times()[0]]
    };
    let pfc = |class| {
        let time = format!("macc.cbfc.pause_time.c{class}: 1000");
        format!("headers: [pfc], fields: {{macc.cbfc.enbv: {}, {time}}}", 1 << class)
    };
    assert_eq!(first_times(&pfc(3)), [5_120_000, MILLISECOND]);
    assert_eq!(first_times(&pfc(2)), [1000, MILLISECOND]);
    assert_eq!(first_times("headers: [pause], fields: {macc.pause_time: 500}")[0], 2_560_000);
}

#[test]
fn a_queue_that_stays_paused_is_emptied() {
    let bench = Bench::switch("");
    let inputs = bench.craft(
        "packet: {headers: [pause], count: 200, interval: 200ms}, flow: {from: far, to: near, start: 1ms}",
    );
    let mut switch = bench.build();
    assert_eq!((bench.feed(&mut switch, &inputs).len(), inputs[0].time), (0, EPOCH));
    assert_eq!(switch.counters().dropped, 1);
}

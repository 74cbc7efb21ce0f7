mod common;

use common::{profile, run, run_under};
use sinckit_gen::Scenario;
use std::collections::BTreeSet;

#[test]
fn a_frame_enters_the_port_that_is_given_or_that_faces_its_sender() {
    let run = run("reduce: {sources: 1, port: 7}, flow: {from: near}, flow: {from: beside},
                   flow: {from: far}, flow: {from: far, port: 3}, flow: {}");
    assert_eq!(run.frames.iter().map(|frame| frame.port).collect::<Vec<_>>(), [7, 0, 1, 2, 3, 0]);
    assert_eq!(run.column("eth.src")[3..5], [0x0200_0000_FF03, 0x0200_0000_FF04]);
}

#[test]
fn flows_take_turns_and_no_two_packets_are_alike() {
    let entry = "flow: {from: near, to: far, flows: 2, count: 2, seq: 9, size: 5, indicator: side}";
    let run =
        run(&[entry, &entry.replace('}', ", start: 1ms, fields: {ip.dsfield.ecn: 0}}")].join(","));
    assert_eq!(run.column("udp.srcport")[..4], [49152, 49153, 49152, 49153]);
    assert_eq!(run.column("infiniband.bth.psn")[..4], [9, 9, 10, 10]);
    assert_eq!(run.column("ip.dsfield.ecn"), [2, 2, 2, 2, 0, 0, 0, 0]);
    assert_eq!(run.column("ccm.tag.ar_id"), [2; 8]);
    assert!(run.packets().all(|(packet, bytes)| packet.icrc_is_right(bytes) == Some(true)));
    let payloads = run.frames.iter().map(|frame| &frame.bytes[frame.bytes.len() - 12..][..5]);
    assert_eq!(payloads.collect::<BTreeSet<_>>().len(), 8);
}

#[test]
fn the_carrier_of_the_profile_picks_the_ip_version() {
    let scenario = "{around: ccm-host, traffic: [
        notify: {from: leaf, to: near, kind: release, about: [near, 'fd00::9']}]}";
    let run = run_under("ccm: {carrier: ipv6-option}", scenario);
    assert_eq!([run.column("ccm.notify.type"), run.column("ccm.notify.family")], [[2], [6]]);
    assert_eq!(
        [run.column("ccm.notify.dst6"), run.column("eth.dst")],
        [[0xFD00 << 112 | 9], [0x0200_0000_0101]]
    );
}

#[test]
fn loads_and_times_follow_the_link_and_the_profile() {
    // 25 kB take 2 ms at 100 Mbit/s.
    let scenario = "traffic: [flow: {from: near, start: 1ms, load: 2, flows: 3, duration: 4 drain},
        read: {from: far, start: 2 react + hold - release, interval: 0.5 hold, duration: 2 hold}]";
    let run = run_under("ccm: {high: 25kB, react: 10ms, release: 1ms, hold: 2ms}", scenario);
    let (flow, reads): (Vec<_>, Vec<_>) = run.frames.iter().partition(|frame| frame.port == 0);
    let (len, start) = (flow[0].bytes.len(), flow[0].time - 1_000_000);
    assert_eq!(flow[1].time - flow[0].time, 40 * len as i64);
    assert_eq!(flow.len(), 200_000_usize.div_ceil(len).next_multiple_of(3));
    let times: Vec<i64> = reads.iter().map(|frame| (frame.time - start) / 1_000_000).collect();
    assert_eq!(times, [21, 22, 23, 24]);
}

#[test]
fn what_cannot_be_crafted_is_refused() {
    for (entry, part) in [
        ("flow: {from: naer}", "`near`"),
        ("flow: {from: device}", "a path leads to the device"),
        ("flow: {from: near, src: 10.0.0.1}", "does not go with `from`"),
        ("flow: {from: near, port: 4}", "has 4 ports"),
        ("flow: {flows: 2, source_port: 65535}", "pass 65535"),
        ("flow: {indicator: 10.0.0.1}", "`ccm.kind`"),
        ("flow: {tagged: false, cc: true}", "needs a tag"),
        ("flow: {size: 9001}", "at most 9000"),
        ("flow: {load: 0}", "times the link's rate"),
        ("flow: {load: .nan}", "times the link's rate"),
        ("flow: {load: 1, rate: 1Gbps}", "does not go with `load`"),
        ("flow: {count: 2, duration: hold}", "does not go with `duration`"),
        ("flow: {interval: 0ns, duration: hold}", "over 4,000,000,000 packets"),
        ("read: {group: 1}", "is for SINC"),
        ("read: {bytes: 5GB}", "4GiB"),
        ("notify: {}", "about: [near, far]"),
        ("notify: {about: [near, '::1']}", "one IP version"),
    ] {
        let text = format!("traffic: [{entry}]");
        let error = Scenario::parse("s.yaml", text.as_bytes(), &profile("{}")).unwrap_err();
        assert!(error.to_string().contains(part), "{error}");
    }
}

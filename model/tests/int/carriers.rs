//! What other sources send, in each carrier, and which packets a source takes.

use crate::bench::*;

#[test]
fn a_transit_node_pushes_in_each_carrier_and_the_sink_leaves_what_was_carried() {
    for ip in [4, 6] {
        for (over, keys, restored) in [
            ("udp", "", "udp"),
            ("udp", "signal: probe", "udp"),
            ("tcp", "", "tcp"),
            ("tcp", "version: 1.0", "tcp"),
            ("tcp", "version: 0.5", "tcp"),
            ("udp", "version: 0.5, signal: port", "udp"),
            ("added-udp", "", "tcp"),
            // The source added the tunnel.
            ("gre", "", "udp"),
            ("gre", "fields: {p4int.shim.g: 0}", "gre"),
            ("vxlan-gpe", "", "vxlan-gpe"),
            ("vxlan-gpe", "version: 1.0", "vxlan-gpe"),
            ("geneve", "", "geneve"),
            ("geneve", "version: 0.5", "geneve"),
        ] {
            let case = format!("int: {{ip: {ip}, over: {over}, {keys}}}");
            let pushed = transit("").packets(&craft(&case));
            assert_eq!(column(&pushed, "p4int.hop.node_id"), [1, 102, 101], "{case}");
            assert!(is_sound(&pushed[0]), "{case}");
            let (packets, reports) = sink("node_id: 2").run(&pushed);
            let plain = craft(&format!("int: {{ip: {ip}, over: {restored}, mode: none}}"));
            assert_eq!(packets, plain, "{case}");
            assert_eq!(column(&reports, "p4int.hop.node_id"), [1, 102, 101], "{case}");
        }
    }
}

#[test]
fn a_sink_discards_what_no_receiver_could_read() {
    let unknown = craft("int: {over: gre, fields: {p4int.shim.next_proto: 4}}");
    let (packets, reports) = sink("").run(&unknown);
    assert_eq!((packets.len(), reports.len()), (0, 1));
}

#[test]
fn in_mx_and_xd_each_node_reports_and_the_packet_stays_as_it_is() {
    for (int, entry) in
        [("", "mode: mx, bitmap: 0xE000"), ("mode: xd, instructions: 0xE000", "mode: xd")]
    {
        let sent = craft(&format!("int: {{{entry}, count: 3}}"));
        let (packets, reports) = transit(&format!("node_id: 7, {int}")).run(&sent);
        assert_eq!(packets, sent);
        assert_eq!(column(&reports, "p4report.node_id"), [7; 3]);
        assert_eq!(column(&reports, "p4report.seq"), [0, 1, 2]);
        assert_eq!(column(&reports, "p4report.md_bits"), [0x6000; 3]);
    }
}

#[test]
fn a_source_takes_the_watched_flows_and_one_packet_of_each_sample() {
    let flows = craft("int: {mode: none, flows: 3, count: 40, source_port: 100}");
    let with_int = |int: &str| -> Vec<usize> {
        let sent = source(int).packets(&flows);
        (0..sent.len()).filter(|&index| sent[index] != flows[index]).collect()
    };
    assert!(with_int("watch: [src_port: 101]").into_iter().eq((1..120).step_by(3)));
    assert_eq!(with_int("watch: [protocol: 6, dst: 10.0.0.1-10.0.0.9]"), [0; 0]);
    let sampled = with_int("sample: 3");
    assert!(sampled.iter().map(|index| index / 3).eq(0..40));
    // The flows take turns with the sample's period, and yet all are seen.
    assert!((0..3).all(|flow| sampled.iter().any(|index| index % 3 == flow)));
}

#[test]
fn a_source_leaves_fragments_control_traffic_and_reports_alone() {
    for fields in ["ip.flags.mf: 1", "ip.dsfield.dscp: 48", "udp.dstport: 32766"] {
        let sent = craft(&format!("int: {{mode: none, fields: {{{fields}}}}}"));
        assert_eq!(source("").run_cut(&sent, 0), sent, "{fields}");
    }
}

#[test]
fn a_zero_checksum_stays_zero_and_a_wrong_one_wrong() {
    let sent = craft("int: {mode: none, count: 2, fields: {udp.checksum: [0, bad]}}");
    let first = source("").packets(&sent);
    let second = transit("").packets(&first);
    for frames in [&first, &second] {
        assert_eq!(values(&frames[0], "udp.checksum"), [0]);
        assert!(!is_sound(&frames[1]));
    }
    assert_eq!(sink("").packets(&second), sent);
}

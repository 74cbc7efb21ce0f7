//! The hop count, the MTU, and the lengths that a shim can count.

use crate::bench::*;

/// The hops, the Remaining Hop Count, E and M.
fn state(bytes: &[u8]) -> [u128; 4] {
    let first = |name| values(bytes, name)[0];
    let hops = values(bytes, "p4int.hop.node_id").len() as u128;
    [hops, first("p4int.remaining_hops"), first("p4int.e"), first("p4int.m")]
}

#[test]
fn a_transit_node_pushes_up_to_each_limit_and_no_further() {
    for (keys, expected) in [
        ("remaining: 1", [3, 0, 0, 0]),
        ("remaining: 0", [2, 0, 1, 0]),
        ("remaining: 0, version: 1.0", [2, 0, 1, 0]),
        ("ip_length: 1484", [3, 5, 0, 0]),
        ("ip_length: 1485", [2, 6, 0, 1]),
        ("ip_length: 1484, ip: 6, vlan: 5", [3, 5, 0, 0]),
        ("ip_length: 1485, ip: 6", [2, 6, 0, 1]),
        ("ip_length: 1485, version: 1.0", [2, 6, 0, 1]),
        ("fields: {p4int.m: 1}", [3, 5, 0, 1]),
        ("hops: 62, remaining: 9", [63, 8, 0, 0]),
        ("hops: 63, remaining: 9", [63, 9, 0, 0]),
        ("over: geneve, hops: 6, remaining: 9", [7, 8, 0, 0]),
        ("over: geneve, hops: 7, remaining: 9", [7, 9, 0, 0]),
    ] {
        let sent = transit("").packets(&craft(&format!("int: {{{keys}}}")));
        assert_eq!(state(&sent[0]), expected, "{keys}");
        assert!(is_sound(&sent[0]), "{keys}");
    }
}

#[test]
fn version_0_5_counts_upwards() {
    let sent = transit("").packets(&craft("int: {version: 0.5, remaining: 1}"));
    let later = transit("").packets(&sent);
    let counts = |frames| ["p4int.total_hops", "p4int.e"].map(|name| column(frames, name)[0]);
    assert_eq!([counts(&sent), counts(&later)], [[3, 0], [3, 1]]);
}

#[test]
fn a_source_adds_as_much_as_fits() {
    // The headers take 16 bytes, or 24 with a new UDP header or a marker, and the hop 16.
    for (signal, headers) in [("port", 16), ("dscp", 16), ("udp", 24), ("probe", 24)] {
        let with_room = |room: usize| {
            let plain = craft(&format!("int: {{mode: none, ip_length: {}}}", 1000 - room));
            let sent = source(&format!("mtu: 1000, signal: {signal}")).packets(&plain);
            (sent != plain).then(|| state(&sent[0]))
        };
        assert_eq!(with_room(headers + 16), Some([1, 7, 0, 0]), "{signal}");
        assert_eq!(with_room(headers + 15), Some([0, 8, 0, 1]), "{signal}");
        assert_eq!(with_room(headers), Some([0, 8, 0, 1]), "{signal}");
        assert_eq!(with_room(headers - 1), None, "{signal}");
    }
}

#[test]
fn an_intermediate_report_takes_the_stack_and_a_new_one_begins() {
    let full = craft("int: {ip_length: 1500}");
    let (packets, reports) = transit("reports: {intermediate: true}").run(&full);
    assert_eq!(state(&packets[0]), [1, 5, 0, 0]);
    assert!(is_sound(&packets[0]));
    assert_eq!(column(&reports, "p4report.i"), [1]);
    assert_eq!(column(&reports, "p4int.hop.node_id"), [102, 101]);
}

#[test]
fn a_report_fits_the_mtu_however_much_is_to_be_quoted() {
    let (_, reports) = sink("reports: {quote: 9000}").run(&craft("int: {ip_length: 1500}"));
    assert!((1450..=1500).contains(&values(&reports[0], "ip.len")[0]));
    assert_eq!(column(&reports, "p4report.length"), [0xFF]);
}

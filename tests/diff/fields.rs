//! What counts as a difference in one pair of frames.

use crate::support::{Capture, assert_has, corpus, run};
use crate::{command, diff, differing, rewritten};

#[track_caller]
fn between(a: &str, b: &str, args: &str) -> String {
    differing(&Capture::of_packets(&[a]), &Capture::of_packets(&[b]), args)
}

#[test]
fn timestamps_are_named_unless_they_are_ignored() {
    let int = |time| {
        format!(
            "headers: [ip, udp, {{int: {{bitmap: 0x8C00}}}}], payload: 8, fields: {{p4int.hop.ingress_ts: {time}, 'p4int.hop.egress_ts[1]': {time}}}"
        )
    };
    for (args, wanted) in [
        ("", "p4int.hop.egress_ts p4int.hop.ingress_ts"),
        ("-I p4int.hop.ingress_ts", "p4int.hop.egress_ts"),
        ("-I p4int.hop.ingress_ts,p4int.hop.egress_ts[0]", "p4int.hop.egress_ts"),
        ("-I p4int.hop.ingress_ts,p4int.hop.egress_ts[1]", ""),
        ("-I *_TS", ""),
        ("-I p4int", ""),
    ] {
        assert_eq!(between(&int(5), &int(6), args), wanted, "{args}");
    }
}

#[test]
fn a_sink_restores_the_packet_and_a_spoiled_checksum_is_named() {
    let Some(before) = corpus("public/int/int21-mx-0-before-source.pcap") else { return };
    let after = corpus("public/int/int21-mx-5-after-sink.pcap").unwrap();
    assert_eq!(differing(&before, &after, "-Y ip"), "eth.dst eth.src ip.ttl");
    let routed = "-Y ip --ignore eth.addr,ip.ttl";
    assert_eq!(differing(&before, &after, routed), "");
    let text =
        run(&mut command(&before, &rewritten(&after, "--set udp.checksum^=1"), routed), 1).out;
    assert_has(&text, &["frame 5 of A, 1 of B", "udp.checksum  0x5dff (right) -> 0x5dfe (wrong)"]);
}

#[test]
fn a_checksum_differs_only_by_what_it_says() {
    let packet = |fields| format!("headers: [ipv6, udp, lisp, ip, udp, bth], fields: {{{fields}}}");
    for (a, b, args, wanted) in [
        ("ip.id: 1", "ip.id: 2", "", "ip.id"),
        ("ip.id: 1", "ip.id: 2", "-I ip.id", ""),
        ("ip.id: 1", "ip.id: 2, ip.checksum: bad", "-I ip.id", "ip.checksum"),
        ("ip.id: 1, ip.checksum: bad", "ip.id: 2, ip.checksum: bad", "-I ip.id", ""),
        ("ip.checksum: 1", "ip.checksum: 2", "", "ip.checksum"),
        ("", "infiniband.invariant.crc: bad", "", "infiniband.invariant.crc"),
        ("", "'udp.checksum[1]': 0", "", "udp.checksum"),
        ("", "'udp.checksum[1]': offload", "", "udp.checksum"),
        ("", "'udp.checksum[1]': 0", "-I udp.checksum", ""),
    ] {
        assert_eq!(between(&packet(a), &packet(b), args), wanted, "{b} {args}");
    }
    let Some(icmp) = corpus("public/encaps/ipv6-ext-headers.pcapng") else { return };
    assert_eq!(differing(&icmp, &rewritten(&icmp, "-S [::/0]:[fd00::/16]"), "-I ipv6.src"), "");
}

#[test]
fn floats_pass_within_any_tolerance_and_integers_never() {
    for (kind, a, b, passing, failing) in [
        ("f32", "1", "1.0000002", "--ulps 2", "--ulps 1"),
        ("f16", "1", "1.001", "--ulps 1", "--rel-tolerance 0.09%"),
        ("f64", "100", "100.5", "--abs-tolerance 0.5", "--abs-tolerance 0.49"),
        ("f32", "-100", "-99", "--ulps 0 --rel-tolerance 0.0101", "--rel-tolerance 0.0099"),
        ("f32", "-1e-45", "1e-45", "--ulps 2", "--ulps 1"),
        ("f32", "0", "'-0.0'", "--ulps 0", ""),
        ("f32", "max", "inf", "-I sinc.value", "--ulps 9 --rel-tolerance 1"),
        ("f32", "1", "nan", "-I sinc.data", "--abs-tolerance 1e300"),
        ("i32", "1", "2", "-I sinc.value[1]", "--abs-tolerance 5 --ulps 5 -I sinc.value[0]"),
    ] {
        let [a, b] = [a, b].map(|value| format!("type: {kind}, values: [7, {value}]"));
        assert_eq!(between(&a, &b, passing), "", "{b} {passing}");
        assert_eq!(between(&a, &b, failing), "sinc.value", "{b} {failing}");
    }
}

#[test]
fn what_no_field_names_is_compared_too() {
    for (a, b, wanted) in [
        ("payload: {hex: 'aa bb'}", "payload: {hex: 'aa bc'}", "payload"),
        ("trailer: {hex: '00'}", "trailer: {hex: '01'}", "trailer"),
        ("ip: 4", "trailer: {hex: '00'}", "trailer"),
        ("op: xor, values: [1, 2]", "op: xor, values: [1, 3]", "sinc.data"),
        ("gap: {hex: '01 02'}", "gap: {hex: '01 03'}", "sinc.gap"),
        ("values: [1]", "values: [1, 2]", "ip.len sinc.data udp.length"),
        ("ip: 4", "vlan: 5", "eth.type vlan"),
    ] {
        assert_eq!(between(a, b, ""), wanted);
        assert_eq!(between(a, b, &format!("-I {}", wanted.replace(' ', ","))), "");
    }
}

#[test]
fn an_ignored_tag_takes_its_lengths_and_its_type_along_and_nothing_else() {
    for (ip, edit, ignored) in [
        (4, "--enet-vlan add --enet-vlan-tag 5", "-I vlan"),
        (4, "--add-tag ethernet", "-I ccm"),
        (4, "--add-tag ipv4-option", "-I ccm"),
        (6, "--add-tag ipv6-option", "-I ccm"),
    ] {
        let packet = |values| Capture::of_packets(&[&format!("ip: {ip}, values: {values}")]);
        let (plain, tagged) = (packet("[1]"), rewritten(&packet("[1]"), edit));
        assert_eq!(differing(&plain, &tagged, ignored), "", "{edit}");
        assert_eq!(differing(&tagged, &plain, ignored), "", "{edit}");
        assert_ne!(differing(&plain, &tagged, "-I udp"), "", "{edit}");
        let longer = differing(&packet("[1, 2]"), &tagged, ignored);
        assert_has(&longer, &[if ip == 4 { "ip.len" } else { "ipv6.plen" }, "udp.length"]);
    }
}

#[test]
fn a_cut_frame_is_compared_as_far_as_it_goes() {
    let packet = |values| {
        Capture::of_packets(&[&format!("headers: [ip, udp, bth], type: f32, values: [{values}]")])
    };
    let (whole, early, late) = (packet("1, 2, 3"), packet("1.001, 2, 3"), packet("1, 2, 4"));
    for snap in [40, 60, 72, 76] {
        let cut = rewritten(&whole, &format!("--snaplen {snap}"));
        assert_eq!(diff(&whole, &cut, "--by-order")["partial_pairs"], 1);
        assert_eq!(differing(&whole, &cut, "--by-order"), "");
        assert_eq!(differing(&cut, &early, "--by-order --rel-tolerance 1%"), "");
    }
    let cut = rewritten(&whole, "--snaplen 76");
    assert_eq!(differing(&cut, &early, ""), "sinc.value");
    assert_eq!(differing(&cut, &late, ""), "udp.checksum");
    assert_eq!(differing(&cut, &packet("1, 2"), ""), "frame.len ip.len udp.length");
}

#[test]
fn the_text_gives_the_first_differences_and_a_summary() {
    let a = Capture::of_packets(&["count: 4, type: f32, values: [1, 2]"]);
    let b = rewritten(&a, "--seq 1- --ttl 9 --set sinc.value[1]=2.5");
    let text = run(&mut command(&a, &b, "-I ip.ttl --show 2"), 1).out;
    assert_eq!(
        text.lines().skip(3).collect::<Vec<_>>(),
        [
            "frame 1, only in A: SINC request, group 1, SeqNum 0, source 0",
            "frame 2 of A, 1 of B: SINC request, group 1, SeqNum 1, source 0",
            "    sinc.value[1]  2.0 -> 2.5",
            "… and 2 more",
            "",
            "field       pairs",
            "sinc.value  3 different (first: frame 2 of A, 1 of B); apart by up to 5.00e-1, \
             2.00e-1 relative, 2097152 ULP",
            "ip.ttl      3 ignored",
            "",
            "DIFFERENT: 3 of 3 pairs; 1 frame only in A, 0 only in B",
        ]
    );
    assert_has(&run(&mut command(&a, &b, "-I ip.tll"), 2).err, &["did you mean `ip.ttl`"]);
}

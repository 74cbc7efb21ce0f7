//! Captures that others made.

use crate::support::*;
use std::fs;
use std::path::PathBuf;

const HOP: &str = "p4int.hop.node_id,p4int.hop.ingress_port,p4int.hop.egress_port,\
    p4int.hop.latency,p4int.hop.queue_id,p4int.hop.queue_occupancy,p4int.hop.ingress_ts,\
    p4int.hop.egress_ts";

/// The files of `formats` and `encaps`, each with what the manifest says of it.
fn plain_captures() -> Vec<(PathBuf, String)> {
    let Some(public) = corpus("public") else { return Vec::new() };
    let manifest = fs::read_to_string(public.join("MANIFEST.tsv")).unwrap();
    let is_plain = |line: &&str| line.starts_with("formats/") || line.starts_with("encaps/");
    let row = |line: &str| (public.join(line.split('\t').next().unwrap()), line.into());
    let captures: Vec<_> = manifest.lines().filter(is_plain).map(row).collect();
    assert!(captures.len() > 40);
    captures
}

/// Each hop of a frame's columns as one line, from the source to the sink.
fn path(columns: &str) -> Vec<String> {
    let columns: Vec<Vec<&str>> =
        columns.split_whitespace().map(|column| column.split(',').collect()).collect();
    let hop = |at: usize| columns.iter().map(|column| column[at]).collect::<Vec<_>>().join(" ");
    (0..columns[0].len()).rev().map(hop).collect()
}

#[track_caller]
fn assert_notes(capture: &std::path::Path, notes: &[&str]) {
    assert_has(&decode(capture, &["-c", "1"]).out, notes);
}

#[test]
fn an_independent_implementations_fields_are_ours() {
    let Some(capture) = corpus("independent/mixed.pcap") else { return };
    let expected = fs::read_to_string(capture.with_extension("tsv")).unwrap();
    let fields = expected.lines().next().unwrap().replace('\t', ",");
    assert_eq!(decode(&capture, &["--header", "-e", &fields]).out, expected);
}

#[test]
fn numbers_times_and_lengths_equal_tsharks() {
    let fields = "frame.number frame.time_epoch frame.len frame.cap_len frame.interface_id";
    for (capture, _) in plain_captures() {
        let mut columns = as_columns(fields.split(' '));
        // Wireshark counts from the year 1970 after a record without a time.
        if rows(&capture, "frame.time_epoch").iter().all(|time| !time.is_empty()) {
            columns.extend(["-e", "frame.time_relative", "-e", "frame.time_delta"]);
        }
        let Some(expected) = tshark(&capture, &columns) else { return };
        assert_eq!(decode(&capture, &columns).out, expected, "{capture:?}");
    }
}

#[test]
fn other_traffic_is_not_claimed_and_icrc_verdicts_are_the_manifests() {
    for (capture, about) in plain_captures() {
        let claimed = decode(&capture, &["-Y", "sinc or ccm or p4int or p4report"]).out;
        assert_eq!(claimed, "", "{capture:?}");
        let verdicts = rows(&capture, "roce.icrc.status");
        let count = |verdict: &str| verdicts.iter().filter(|each| *each == verdict).count();
        let (all, good) = (count("0") + count("1"), count("1"));
        let said = format!("; {all} RoCEv2 packets, {good} with a valid ICRC");
        assert!(about.ends_with(&said) || all == 0 && !about.contains("RoCEv2"), "{about}: {said}");
    }
}

#[test]
fn awkward_files_are_read_whole() {
    let Some(formats) = corpus("public/formats") else { return };
    let damage = |name| rows(&formats.join(name), "decode.cut,decode.malformed");
    assert_eq!(damage("linux-cooked-v1.pcap"), ["1 "]);
    let mut cut = damage("snaplen-truncated.pcap");
    cut.sort();
    assert_eq!(cut, [[" "; 14].as_slice(), &["1 "; 4]].concat());
    assert_eq!(rows(&formats.join("jumbo-7k.pcap"), "decode.protocol,frame.len"), ["TCP 7306"]);
    assert_eq!(rows(&formats.join("bigtcp-80k.pcap"), "decode.protocol,frame.len"), ["TCP 80066"]);

    let printed = decode(&formats.join("file-cut-mid-packet.pcap"), &["-e", "frame.number"]);
    assert_eq!(printed.out, "1\n");
    assert_has(&printed.err, &["warning", "is cut short"]);
    let tree = decode(&formats.join("fcs-present.pcap"), &["-V", "-c", "1"]).out;
    assert_has(&tree, &["Payload: 33 bytes at 42\nPadding or trailer: 4 bytes at 75\n"]);

    let mixed = formats.join("pcapng-comments-mixed-links.pcapng");
    let columns = as_columns(["eth.src", "sll.pkttype"]);
    let Some(expected) = tshark(&mixed, &columns) else { return };
    assert_eq!(decode(&mixed, &columns).out, expected, "each interface has its own link type");
}

#[test]
fn tunnels_are_looked_through_as_tshark_does() {
    let Some(encaps) = corpus("public/encaps") else { return };
    let fields = "ip.addr ipv6.addr udp.port tcp.port vlan.id mpls.label vxlan.vni geneve.vni \
                  erspan.spanid nsh.spi nsh.metadata";
    let names = "nsh-md1-ethernet nsh-md2-vxlan-gpe geneve-options vxlan erspan-2 erspan-3 mpls \
                 mpls-over-udp qinq-8021ad ipv6-srh";
    for name in names.split_whitespace() {
        let capture = encaps.join(name).with_extension("pcap");
        let columns = as_columns(fields.split_whitespace());
        let Some(expected) = tshark(&capture, &columns) else { return };
        assert_eq!(decode(&capture, &columns).out, expected, "{name}");
    }
}

#[test]
fn int_05_in_a_report() {
    let Some(capture) = corpus("public/int/int05-report-tcp.pcap") else { return };
    let report = "p4report.version,p4report.next_proto,p4report.f,p4report.hw_id,p4report.seq";
    assert_eq!(rows(&capture, report), ["0 0 1 1 0"]);
    let header = "p4int.shim.length,p4int.instruction_count,p4int.max_hops,p4int.total_hops,\
                  p4int.bitmap,p4int.tail.proto,p4int.tail.port,p4int.tail.dscp,p4int.hop.node_id";
    assert_eq!(rows(&capture, header), ["7 1 32 3 0x8000 6 1234 0 2,3,1"]);
    assert_eq!(rows(&capture, "ip.wrong_checksum,tcp.wrong_checksum"), ["1,1 "]);
    assert_notes(&capture, &["path=1>3>2", "[p4report.by_structure]", "[p4int.by_structure]"]);
}

#[test]
fn drafts_of_int_over_vxlan_gpe() {
    let Some(int) = corpus("public/int") else { return };
    let fields = "vxlan.vni,p4int.shim.length,p4int.instruction_count,p4int.max_hops,\
                  p4int.total_hops,p4int.bitmap,p4int.hop.node_id,p4int.hop.latency,\
                  p4int.hop.ingress_ts";
    let empty = int.join("int-draft-vxlan-gpe-empty.pcap");
    assert_eq!(rows(&empty, fields), ["4660 3 3 32 0 0xe000   "]);
    assert_notes(&empty, &["[p4int.bad_gpe_flags]", "length of 148 bytes, the packet has 114"]);
    let one_hop = int.join("int-draft-vxlan-gpe-1hop.pcap");
    assert_eq!(rows(&one_hop, fields), ["1122867 8 5 255 1 0xec00 589549 273 17895697"]);
    assert_notes(&one_hop, &["[p4int.bad_gpe_flags]"]);
}

#[test]
fn a_producers_own_hops_show_no_latency_until_the_profile_lays_them_out() {
    let Some(capture) = corpus("public/int/int10-reports-4hops.pcap") else { return };
    let fields = "p4report.seq,p4report.node_id,p4int.shim.length,p4int.hop_ml,p4int.bitmap,\
                  p4int.hop.node_id,p4int.hop.latency";
    let expected: Vec<_> =
        (4411..=5757).map(|seq| format!("{seq} 4 43 10 0xff00 4,3,2,1 ")).collect();
    assert_eq!(rows(&capture, fields), expected);
    let told = decode(&capture, &["-e", "p4int.hop.latency"]).err;
    assert_has(&told, &["[p4int.unknown_layout] in 1347 frames", "int.hop_layouts"]);
    assert_notes(&capture, &["[p4int.unknown_layout]", "[p4int.reserved_set]"]);

    let profile = "int: {hop_layouts: [fields: [node_id: 32, ingress_port: 32, egress_port: 32, \
                   latency: 32, queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32, \
                   l2_ingress_port: 32, l2_egress_port: 32, tx_utilization: 32]]}";
    let printed = decode_under(profile, &capture, &["-e", HOP]);
    let lines: Vec<&str> = printed.out.lines().collect();
    let first = [
        "1 1 2 402617 34 1 31301792 433918792",
        "2 2 3 405 34 0 434703792 435108792",
        "3 2 3 418 34 0 435651792 436069792",
        "4 2 3 2354114268 34 39 436657792 472189792",
    ];
    assert_eq!((path(lines[0]), printed.err.as_str()), (first.map(String::from).into(), ""));
    assert_eq!(path(lines[1346])[3], "4 2 3 2355113674 34 13 1461365792 1471595792");
}

#[test]
fn int_md_in_reports_of_length_zero() {
    let Some(capture) = corpus("public/int/int21-md-reports-3hops.pcapng") else { return };
    let fields = "p4report.seq,p4report.node_id,p4report.rep_type,p4report.in_type,\
                  p4int.shim.length,p4int.hop_ml,p4int.remaining_hops";
    assert_eq!(rows(&capture, fields), ["13 3 1 3 36 11 7", "14 3 1 3 36 11 7"]);
    let paths: Vec<_> = rows(&capture, HOP).iter().flat_map(|row| path(row)).collect();
    let expected = [
        "5 1 3 907 0 0 76531160360 76531161267",
        "4 3 2 650 0 0 76531419706 76531420356",
        "3 6 1 1221 0 0 76531742546 76531743767",
        "5 1 3 913 0 0 76537184367 76537185280",
        "4 3 2 595 0 0 76537443676 76537444271",
        "3 6 1 2300 0 0 76537766331 76537768631",
    ];
    assert_eq!(paths, expected);
    let notes = ["zero_length", "unaligned", "ip.wrong_checksum", "stale_udp_length"];
    assert_notes(&capture, &notes);

    let blind = decode_under("int: {by_structure: false}", &capture, &["-Y", "p4int"]);
    assert_eq!(blind.out, "");
    assert_has(&blind.err, &["no INT in 2 frames", "int.by_structure: true", "int.report_port"]);
}

#[test]
fn int_mx_along_its_path_and_in_a_report() {
    let Some(int) = corpus("public/int") else { return };
    let fields = "frame.number,ip.ttl,udp.length,p4int.shim.type,p4int.shim.length,p4int.bitmap,\
                  udp.wrong_checksum";
    for (point, expected) in [
        ("0-before-source", "5 64 22    "),
        ("1-s1-out", "1 63 38 3 3 0xff00 1"),
        ("2-s2-in", "18 63 38 3 3 0xff00 1"),
        ("3-s2-out", "1 62 38 3 3 0xff00 1"),
        ("4-s3-in", "9 62 38 3 3 0xff00 1"),
        ("5-after-sink", "1 61 22    "),
    ] {
        let capture = int.join(format!("int21-mx-{point}.pcap"));
        let printed = decode(&capture, &["-e", fields, "-Y", "p4int or udp.port == 8080"]);
        assert_eq!(printed.out.replace('\t', " "), format!("{expected}\n"), "{point}");
    }
    let report = int.join("int21-mx-report-node1.pcap");
    assert_eq!(rows(&report, HOP), ["1 0 3 45190197 0 0 0 45190197"]);
    let notes = "bad_version wrong_inner_type zero_length unaligned metadata_in_mx intermediate_mx";
    assert_notes(&report, &notes.split(' ').collect::<Vec<_>>());
}

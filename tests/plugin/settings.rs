//! Preferences, Decode As, expert items, and asking for one field alone.

use crate::parity::every_format;
use crate::support::{Capture, assert_has};
use crate::tshark::{DEFAULT, Tshark};
use sinckit_wire::{FieldTable, Profile};

const CODE_POINTS: [(&str, &str); 3] = [
    (
        "sinc",
        "udp_port: 5060, ip_protocol: 132, ether_type: 0x88F7, queue_pair: 77, roce_opcode: 4, \
         nsh_spi: 5, mpls_label: 900000, geneve_class: 0x0110, geneve_type: 9",
    ),
    ("ccm", "ether_type: 0x9999, ipv4_option: 0x5E, ipv6_option: 0x1E, notify_port: 7000"),
    (
        "int",
        "udp_port: 555, report_port: 556, dscp: 0x20, dscp_mask: 0x20, probe_marker: 0xFEDCBA98, \
         gre_protocol: 0x7777, gpe_protocol: 0x80, geneve_class: 0xAB, before_tcp_options: true, \
         by_structure: false",
    ),
];

#[test]
fn preferences_do_what_the_profiles_keys_do() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let profile = CODE_POINTS.map(|(section, keys)| format!("{section}: {{{keys}}}\n")).concat();
    let mut args = Vec::new();
    for (section, keys) in CODE_POINTS {
        let protocol = section.replace("int", "p4int");
        for key in keys.split(", ") {
            args.extend(["-o".into(), format!("{protocol}.{}", key.replace(' ', ""))]);
        }
    }
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let capture = Capture::of_frames(&[every_format(&profile), every_format(DEFAULT)].concat());
    tshark.assert_equals_decode_under(&profile, &capture, &args);
}

#[test]
fn a_displaced_dissector_gets_what_is_not_ours_and_then_its_port_back() {
    let Some(tshark) = Tshark::with_plugin("sinc: {udp_port: 123}") else { return };
    let capture = Capture::of_packets(&[
        "fields: {udp.dstport: 123}",
        "payload: 48, fields: {udp.srcport: 123, udp.dstport: 1000}",
    ]);
    let with_port = |port| tshark.rows(&capture, &["-o", port, "-Y", "ntp"], "frame.number");
    assert_eq!(with_port("sinc.udp_port:123"), ["2"]);
    assert_eq!(with_port("sinc.udp_port:5000"), ["1", "2"]);

    let printed = tshark.run(&capture, &["-o", "sinc.udp_port:65536"]);
    assert_has(&printed.err, &["sinc.udp_port is \"65536\", but must be a number from 0 to 65535"]);
    assert_has(&printed.out, &["SINC"]);
}

#[test]
fn decode_as_gives_and_takes() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let capture = Capture::of_packets(&[
        "group: 1, fields: {udp.dstport: 7001}",
        "group: 2, headers: [ip], fields: {ip.proto: 200}",
        "group: 3, headers: [], fields: {eth.type: 0x7003}",
        "group: 4, headers: [mpls, copy, ip], fields: {mpls.label: 7004}",
        "group: 5, headers: [tag, ip], fields: {eth.type: 0x7005, ccm.tag.ar_id: 9}",
        "headers: [ip, udp, notification], fields: {udp.dstport: 7006}",
        "headers: [ip, udp, int], payload: 8, fields: {udp.dstport: 7007}",
        "headers: [ip, udp, report], payload: 8, fields: {udp.dstport: 7008}",
        "group: 6",
    ]);
    let choices = [
        "udp.port==7001,sinc",
        "ip.proto==200,sinc",
        "ethertype==0x7003,sinc",
        "mpls.label==7004,sinc",
        "ethertype==0x7005,ccm",
        "udp.port==7006,ccm",
        "udp.port==7007,p4int",
        "udp.port==7008,p4report",
        "udp.port==62000,echo",
    ];
    let mut args: Vec<_> = choices.into_iter().flat_map(|choice| ["-d", choice]).collect();
    args.extend(["-o", "p4int.by_structure:FALSE"]);
    let fields = "sinc.group,sinc.copy.group,ccm.tag.ar_id,ccm.notify.type,p4int.hop.node_id,p4report.version";
    let shown: Vec<_> =
        tshark.rows(&capture, &args, fields).iter().map(|row| row.trim().to_owned()).collect();
    assert_eq!(shown, ["1", "2", "3", "4 4", "5  9", "1", "2,1", "2", ""]);
}

#[test]
fn expert_items_say_what_is_wrong() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let crafted = Capture::of_packets(&[
        "fields: {sinc.offset: 999, sinc.reserved: 3}",
        "headers: [ip, udp, int], payload: 8, fields: {p4int.hop_ml: 5}",
        "headers: [ip, udp, bth], fields: {infiniband.invariant.crc: 1}",
        "headers: [ipv6, udp, bth]",
        "headers: [ip, udp, int, bth]",
        "headers: [ip, udp, notification]",
    ]);
    let mut frames = crate::support::frames(&crafted);
    frames[5].bytes.truncate(45);
    let capture = Capture::of_frames(&frames);
    assert_has(
        &tshark.run(&capture, &["-q", "-z", "expert"]).out,
        &[
            "Data Offset 999 points outside the message",
            "reserved bits are 3, not zero",
            "a hop has 5 words where the bitmap asks for 4, so its layout is unknown",
            "the congestion notification at byte 42 needs 8 bytes, the capture kept 3",
        ],
    );
    assert_eq!(tshark.rows(&capture, &["-Y", "roce.bad_icrc"], "frame.number"), ["3"]);
}

/// The plugin builds only what is asked for, and no field may depend on another being built.
#[test]
fn a_few_fields_or_a_filter_give_what_the_whole_tree_gives() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let capture = Capture::of_every_format();
    let fields = "sinc.value,sinc.result,p4int.hop.egress_ts,p4int.hop.ds,p4report.drop_reason";
    let filter = "sinc.seq < 12 || p4int.hop.latency || p4report.d == 1";
    let decoded =
        crate::support::decode(&capture, &["-Y", filter, "-e", fields]).out.replace('\t', " ");
    assert_eq!(tshark.rows(&capture, &["-Y", filter], fields), decoded.lines().collect::<Vec<_>>());
    let table = FieldTable::compile(&Profile::default());
    let ours = table.fields().iter().filter(|field| field.layer.is_ours());
    let all = ours.map(|field| field.name).collect::<Vec<_>>().join(",");
    assert_eq!(tshark.rows(&capture, &[], &all), crate::support::rows(&capture, &all));
    assert_eq!(tshark.run(&capture, &["-Y", filter]).out.lines().count(), decoded.lines().count());
}

#[test]
fn a_setup_gives_the_code_points_of_the_way_back() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let capture = Capture::of_packets(&[
        "carrier: rocev2, fields: {infiniband.bth.destqp: 7}",
        "tunnel: mpls, fields: {mpls.label: 77}",
        "tunnel: nsh, fields: {nsh.spi: 777}",
        "tunnel: mpls",
    ]);
    let rows = || tshark.rows(&capture, &[], "sinc.group,sinc.copy.group");
    assert_eq!(rows(), [" ", " ", "1 ", "1 1"]);
    let mut write = assert_cmd::cargo::cargo_bin_cmd!("sinckit");
    write.args(["dissector", "--setup", "-"]);
    write.write_stdin("way_back: {queue_pair: 7, mpls_label: 77, nsh_spi: 777}");
    let plugin = crate::support::run(&mut write, 0).out;
    std::fs::write(tshark.home().join("sinckit.lua"), plugin).unwrap();
    assert_eq!(rows(), ["1 ", "1 1", "1 1", "1 1"]);
}

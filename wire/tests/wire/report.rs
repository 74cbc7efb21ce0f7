//! Telemetry reports, and the packets that they quote.

use crate::int::md;
use crate::samples::{MESSAGE, patched};
use crate::seen::{Decoder, see, udp};
use sinckit_wire::{Tunnel, text};

const PORT: u16 = 32766;
const GROUP: &str = "2040002a 00000007";

/// 84 bytes: INT with two hops, and SINC.
fn packet() -> String {
    text::hex(&udp(0, 33122, &format!("1407 f230 {} {MESSAGE}", md()))[14..])
}

fn frame() -> String {
    format!("020000000002 020000000001 0800 {}", packet())
}

#[test]
fn each_version_is_read_by_its_port_or_by_its_structure() {
    let (packet, frame, off) = (packet(), frame(), Decoder::new("int: {by_structure: false}"));
    for (report, pairs) in [
        (format!("{GROUP} 04 15 00 20 {packet}"), "version=2 hw_id=1 seq=42 node_id=7 f=1"),
        (
            format!("{GROUP} 14 19 02 80 2001 0000 0000 0000 00000064 03470000 {packet}"),
            "latency=100 drop_reason=71 d=1",
        ),
        (
            format!("16308041 00000007 0000002a 00000009 00010002 00000032 {packet}"),
            "version=1 egress_port=2 tx_utilization=50",
        ),
        (format!("00200001 0000002a 00000009 {frame}"), "version=0 seq=42 ingress_ts=9"),
        (
            format!("01800001 0000002a 00000009 00000007 00010002 03500000 {frame}"),
            "node_id=7 drop_reason=80",
        ),
        (
            format!("02400001 0000002a 00000009 00000007 00010002 03000bb8 0000000a {frame}"),
            "queue_occupancy=3000 q=1",
        ),
    ] {
        let pairs: String = pairs.split(' ').map(|pair| format!("p4report.{pair} ")).collect();
        for (port, notes) in [(PORT, ""), (1234, "p4report.by_structure")] {
            let bytes = udp(0, port, &report);
            let seen = see(&bytes);
            assert_eq!(
                seen.assert(&pairs).assert("p4int.hop.node_id=2,1 sinc.value=1,-2").notes(),
                notes
            );
            assert_eq!(seen.packet.tunnel(&bytes), Some(Tunnel::Report));
            assert_eq!(off.bytes(&bytes).is_claimed(), port == PORT);
        }
    }
}

#[test]
fn a_quoted_packet_ends_with_its_report() {
    let packet = packet();
    let (cut_in_data, cut_in_hop) = (&packet[..160], &packet[..112]);
    let tlvs = format!("00010005 cafef00d 2015 0000 {packet}");
    let bytes = udp(
        0,
        PORT,
        &format!("{GROUP} 04140020 {cut_in_data} 040e0020 {cut_in_hop} 01180020 {tlvs}"),
    );
    let seen = see(&bytes);
    seen.assert("sinc.value=1,1,-2 sinc.data=00000001fffffffe p4int.hop.node_id=2,1,2,2,1 p4report.data=cafef00d");
    assert_eq!((seen.notes().as_str(), seen.packet.stop), ("p4report.cut_header", None));
}

#[test]
fn each_deviation_is_named() {
    let good =
        udp(0, PORT, &format!("{GROUP} 14 18 01 20 2000 0000 0000 0000 00000064 {}", packet()));
    assert_eq!(see(&good).notes(), "");
    for (at, patch, notes) in [
        (42, "10", "p4report.bad_version"),
        (50, "15", "p4report.wrong_inner_type"),
        (51, "00", "p4report.zero_length"),
        (51, "19", "p4report.bad_length"),
        (53, "21", "p4report.reserved_set"),
        (54, "3000", "p4report.bad_md_length"),
    ] {
        assert_eq!(
            see(&patched(good.clone(), at, patch)).assert("p4int.hop.node_id=2,1").notes(),
            notes
        );
    }
    see(&patched(good.clone(), 54, "3000")).assert("p4report.latency= p4report.ds=00000064");
    assert_eq!(see(&patched(good, 50, "74")).notes(), "p4report.bad_type");
    let headless = udp(0, PORT, &format!("{GROUP} {}", frame()));
    assert_eq!(
        see(&headless).assert("p4int.hop.node_id=2,1").notes(),
        "p4report.no_individual_header"
    );
}

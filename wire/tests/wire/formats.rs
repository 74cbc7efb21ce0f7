//! Carriers, tunnels, congestion management and RoCEv2, in bytes that were worked out by hand.

use crate::samples::{self, MESSAGE, PROFILE, hex, patched};
use crate::seen::{Decoder, ethernet, ipv4, see, udp};
use sinckit_wire::{Carrier, Frame, LayerKind, LinkType, NoteKind, Packet, Tunnel, text};

/// The header of `MESSAGE` with D set.
const COPY: &str = "03 123456 0004 0002 deadbeef 0101 0000";

/// The host's IP packet.
fn inner() -> String {
    text::hex(&samples::ipv4()[14..])
}

fn inner_frame() -> String {
    text::hex(&samples::ipv4())
}

/// Its ICRC is scapy's.
fn roce_ipv4() -> Vec<u8> {
    ethernet(
        "0800 4500003400074000401126b00a0000010a000002 c35012b700200b37
        0400ffff00000011000000096162636465666768298f4b2e",
    )
}

#[test]
fn sinc_in_each_carrier() {
    let bth = "24 10 ffff 00 00f230 00 000007";
    for (frame, carrier) in [
        (samples::ipv4(), Carrier::Udp),
        (ipv4(0, 253, MESSAGE), Carrier::Ip),
        (ethernet(&format!("8100 0005 88b5 0018 {MESSAGE} 00000000")), Carrier::Ethernet),
        (udp(0, 4791, &format!("{bth} {MESSAGE} 00 11223344")), Carrier::Rocev2),
    ] {
        let seen = see(&frame);
        seen.assert("sinc.group=1193046 sinc.value=1,-2 sinc.data=00000001fffffffe");
        assert_eq!((seen.packet.carrier(), seen.packet.tunnel(&frame)), (Some(carrier), None));
        assert_eq!(
            Packet::walk_outer(&Frame::ethernet(0, &frame), &PROFILE).sinc().is_some(),
            carrier == Carrier::Udp
        );
    }
}

#[test]
fn sinc_in_each_tunnel() {
    let (ip, frame) = (inner(), inner_frame());
    let nsh = format!("0fc6 01 01 00f230 ff {COPY} {ip}");
    let third = "2005 0007 00000009 0000 0001 0000000000000000";
    for (bytes, tunnel, pairs) in [
        (
            ethernet(&format!("894f {nsh}")),
            Tunnel::Nsh,
            "nsh.spi=62000 nsh.si=255 sinc.copy.done=1",
        ),
        (
            udp(0, 4790, &format!("0c000004 00004d00 {nsh}")),
            Tunnel::Nsh,
            "vxlan.vni=77 sinc.copy.done=1",
        ),
        (
            ethernet(&format!("8847 00064a3f 0f230140 {COPY} {ip}")),
            Tunnel::Mpls,
            "mpls.label=100,62000 mpls.exp=5,0 sinc.copy.done=1",
        ),
        (
            udp(0, 6081, &format!("0500 0800 00004d00 ff62 01 04 {COPY} {ip}")),
            Tunnel::Geneve,
            "sinc.copy.source=2 sinc.copy.done=1",
        ),
        (
            udp(0, 4341, &format!("88000009 00004d00 {ip}")),
            Tunnel::Lisp,
            "lisp-data.nonce=9 lisp-data.iid=77 sinc.copy.done=",
        ),
        (udp(0, 6635, &format!("00064140 {ip}")), Tunnel::Mpls, "mpls.ttl=64 sinc.copy.done="),
        (
            ethernet(&format!("8847 00064140 00000003 {frame}")),
            Tunnel::Mpls,
            "pweth.cw.sequence_number=3",
        ),
        (udp(0, 4789, &format!("08000000 00004d00 {frame}")), Tunnel::Vxlan, "vxlan.vni=77"),
        (
            ipv4(0, 47, &format!("3000 0800 0000002a 00000003 {ip}")),
            Tunnel::Gre,
            "gre.key=0x0000002a gre.sequence_number=3",
        ),
        (ipv4(0, 4, &ip), Tunnel::IpInIp, "ip.dst=10.0.0.2,10.0.1.2"),
        (ipv4(0, 47, &format!("0000 88be {frame}")), Tunnel::Erspan, "erspan.version="),
        (
            ipv4(0, 47, &format!("1000 88be 00000001 1005 0007 00000009 {frame}")),
            Tunnel::Erspan,
            "erspan.vlan=5 erspan.spanid=7 erspan.index=9",
        ),
        (
            ipv4(0, 47, &format!("0000 22eb {third} {frame}")),
            Tunnel::Erspan,
            "erspan.timestamp=9 erspan.o=1",
        ),
        (
            ethernet(&format!(
                "894f 0fc7 02 01 000064 ff fff6 01 01 aa000000 fff6 02 05 0102030405000000 {ip}"
            )),
            Tunnel::Nsh,
            "nsh.metadata=aa,0102030405",
        ),
    ] {
        let seen = see(&bytes);
        assert_eq!(seen.assert(pairs).assert("sinc.done=0 sinc.value=1,-2").notes(), "", "{pairs}");
        assert_eq!((seen.packet.tunnel(&bytes), seen.packet.stop), (Some(tunnel), None));
        let whole = Frame::ethernet(0, &bytes);
        let mirrored = seen.packet.mirrored(&whole).map(|frame| frame.bytes.to_vec());
        assert_eq!(mirrored, (tunnel == Tunnel::Erspan).then(samples::ipv4));

        let outer = Packet::walk_outer(&whole, &PROFILE);
        assert_eq!((outer.sinc(), outer.stop), (None, None));
        if outer.ip().is_some() {
            assert_eq!(
                (outer.ip(), outer.udp(), outer.transport),
                (seen.packet.ip(), seen.packet.udp(), seen.packet.transport)
            );
        }
    }
}

#[test]
fn every_code_point_is_the_profiles() {
    let other = Decoder::new(
        "sinc: {ip_protocol: 200, ether_type: 0x1234, queue_pair: 5, roce_opcode: 4, nsh_spi: 6, mpls_label: 70,
                geneve_class: 8, geneve_type: 9}\nccm: {ether_type: 0x4321, notify_port: 7000}",
    );
    let ip = inner();
    for (frame, field) in [
        (ipv4(0, 200, MESSAGE), "sinc.seq"),
        (ethernet(&format!("1234 0018 {MESSAGE}")), "sinc.seq"),
        (udp(0, 4791, &format!("0400ffff 00000005 00000000 {MESSAGE} 00000000")), "sinc.seq"),
        (ethernet(&format!("894f 0fc60101 000006ff {COPY} {ip}")), "sinc.copy.seq"),
        (ethernet(&format!("8847 00046140 {COPY} {ip}")), "sinc.copy.seq"),
        (udp(0, 6081, &format!("0500 0800 00000100 0008 09 04 {COPY} {ip}")), "sinc.copy.seq"),
        (ethernet(&format!("4321 0101 deadbeef 0800 {ip}")), "ccm.tag.ar_id"),
    ] {
        assert_eq!([see(&frame).get(field), other.bytes(&frame).get(field)], ["", "3735928559"]);
    }
    assert!(other.bytes(&udp(0, 7000, "01 01 04 11 0001 0002 0a000001 0a000002")).is_claimed());
}

#[test]
fn coding_parameters() {
    let coded = |op: &str, data: &str| {
        see(&udp(0, 62000, &format!("00 000001 0004 0002 00000001 {op} 0000 {data}")))
    };
    assert_eq!(
        coded("2000", "47000000 aabb")
            .assert("sinc.coefficient=71 sinc.chunk=aabb sinc.index=")
            .notes(),
        ""
    );
    assert_eq!(
        coded("2100", "02030000 aa").assert("sinc.parities=2 sinc.index=3 sinc.chunk=aa").notes(),
        ""
    );
    for (op, data) in [
        ("2000", "47000100 aa"),
        ("2100", "00000000 aa"),
        ("2100", "fd000000 aa"),
        ("2100", "02060000 aa"),
    ] {
        assert_eq!(coded(op, data).notes(), "sinc.bad_parameters", "{data}");
    }
}

#[test]
fn what_one_sinc_packet_can_violate() {
    let plain = udp(0, 62000, MESSAGE);
    for (at, patch, note) in [
        (42, "05", "sinc.reserved_set"),
        (46, "0000", "sinc.no_sources"),
        (54, "7777", "sinc.unknown_op"),
        (56, "0009", "sinc.bad_offset"),
        (56, "0001", "sinc.bad_data_length"),
        (38, "0017", "sinc.short_header"),
        (24, "0000", "ip.wrong_checksum"),
        (40, "0001", "udp.wrong_checksum"),
    ] {
        assert_eq!(see(&patched(plain.clone(), at, patch)).notes(), note);
    }
    let tunnelled = ethernet(&format!("8847 0f230140 {COPY} {}", inner()));
    assert_eq!(see(&patched(tunnelled, 19, "00")).notes(), "sinc.copy_differs");
    let short_copy = udp(0, 6081, &format!("0200 0800 00000100 ff62 01 01 00000000 {}", inner()));
    assert_eq!(see(&short_copy).assert("sinc.group=1193046").notes(), "sinc.bad_copy_length");
}

#[test]
fn the_tag_in_each_carrier() {
    let with_options = |options: &str| {
        let mut frame = patched(ipv4(0, 253, &format!("{options} {MESSAGE}")), 14, "48");
        see(&frame).packet.mend_checksums(&mut frame);
        see(&frame)
    };
    let hop_by_hop = |extension: &str| {
        let len = hex(extension).len() + 24;
        see(&ethernet(&format!(
            "86dd 60000000 {len:04x} 00 40 {} {extension} {MESSAGE}",
            "00".repeat(32)
        )))
    };
    let address = "20010db8000000000000000000000007";
    for (seen, pairs, notes) in [
        (
            see(&ethernet(&format!("88b6 01 01 0000002a 0800 {}", inner()))),
            "ccm.tag.cc=1 ccm.tag.ar_id=42 ccm.tag.carrier=0 ccm.tag.etype=0x0800",
            "",
        ),
        (
            see(&ethernet(&format!("88b6 80 03 {address} 0800 {}", inner()))),
            "ccm.tag.ar_ipv6=2001:db8::7 ccm.tag.ar_id=",
            "ccm.reserved_set",
        ),
        (
            with_options("01 1e08 0002 c0000207 01 0000"),
            "ccm.tag.cc=0 ccm.tag.ar_ipv4=192.0.2.7 ccm.tag.carrier=1",
            "",
        ),
        (
            with_options("94040000 1e08 0103 00000000"),
            "ccm.tag.kind=3 ccm.tag.ar_ipv6=",
            "ccm.bad_kind",
        ),
        (
            with_options("1e06 0101 0000 000000000000"),
            "ccm.tag.cc=1 ccm.tag.ar_id=",
            "ccm.bad_length",
        ),
        (with_options("1e00 0101 0000 000000000000"), "ccm.tag.cc=", "ccm.bad_length"),
        (with_options("00 1e08 0101 0000002a 000000"), "ccm.tag.cc=", ""),
        (
            hop_by_hop("fd01 00 3e06 0101 0000002a 0103000000"),
            "ccm.tag.ar_id=42 ccm.tag.carrier=2",
            "",
        ),
        (hop_by_hop(&format!("fd02 3e12 0003 {address} 0100")), "ccm.tag.ar_ipv6=2001:db8::7", ""),
        (hop_by_hop("fd00 3e06 0101 0000"), "ccm.tag.ar_id=", "ccm.bad_length"),
    ] {
        assert_eq!(seen.assert(pairs).assert("sinc.value=1,-2").notes(), notes, "{pairs}");
    }
    assert_eq!(see(&ethernet("88b6 0009 00000000 0800")).notes(), "ccm.bad_kind");
}

#[test]
fn notifications() {
    let good = udp(0, 62001, "01 03 04 11 c350 12b7 0a000001 0a000102");
    let pairs = "ccm.notify.type=3 ccm.notify.srcport=50000 ccm.notify.dstport=4791 ccm.notify.dst=10.0.1.2";
    assert_eq!(see(&good).assert(pairs).notes(), "");
    let v6 = udp(0, 62001, &format!("01 01 06 06 0001 0002 {0}01 {0}02", "00".repeat(15)));
    assert_eq!(
        see(&v6).assert("ccm.notify.src6=::1 ccm.notify.dst6=::2 ccm.notify.src=").notes(),
        ""
    );
    for (at, patch, note) in [
        (42, "02", "ccm.bad_version"),
        (43, "04", "ccm.bad_type"),
        (44, "05", "ccm.bad_family"),
        (44, "06", "ccm.bad_length"),
    ] {
        assert_eq!(see(&patched(good.clone(), at, patch)).notes(), note);
    }
}

#[test]
fn the_icrc_covers_all_but_what_a_router_changes() {
    let over_ipv6 = ethernet(
        "86dd 60000000002011400000000000000000000000000000000100000000000000000000000000000002
        c35012b7002012170400ffff000000110000000961626364656667680c6b7572",
    );
    // Traffic class, flow label, TTL or hop limit, checksums, and the BTH's congestion bits.
    for (frame, variant) in [
        (roce_ipv4(), vec![15, 22, 24, 25, 40, 41, 46]),
        (over_ipv6, vec![15, 16, 17, 21, 60, 61, 66]),
    ] {
        let verdict = |frame: &[u8]| see(frame).packet.icrc_is_right(frame);
        assert_eq!(verdict(&[&frame[..], &[0xFC; 4]].concat()), Some(true), "with an FCS");
        assert_eq!(verdict(&frame), Some(true));
        for at in 15..frame.len() {
            let mut changed = frame.clone();
            changed[at] ^= 0x04;
            assert_eq!(verdict(&changed) == Some(true), variant.contains(&at), "byte {at}");
        }
        let mut mended = patched(frame.clone(), frame.len() - 4, "00000000");
        assert_eq!(see(&mended).assert("roce.icrc.status=0").notes(), "roce.bad_icrc");
        see(&mended).packet.mend_checksums(&mut mended);
        assert_eq!(mended, frame);
    }
}

#[test]
fn congestion_notification_and_pause() {
    let mut cnp =
        udp(0, 4791, &format!("81 00 ffff 40 000011 00000000 {} 00000000", "00".repeat(16)));
    see(&cnp).packet.mend_checksums(&mut cnp);
    assert!(see(&cnp).has(LayerKind::Cnp));
    assert_eq!(see(&cnp).assert("roce.becn=1 infiniband.bth.destqp=0x000011").notes(), "");
    assert_eq!(see(&patched(cnp, 60, "01")).notes(), "roce.bad_cnp roce.bad_icrc");
    see(&ethernet("8808 0001 0200 0000")).assert("macc.pause_time=512 macc.cbfc.enbv=");
    see(&ethernet("8808 0101 0088 0000 0000 0000 0003 0000 0000 0000 0007"))
        .assert("macc.cbfc.enbv=0x0088 macc.cbfc.pause_time.c3=3 macc.cbfc.pause_time.c7=7 macc.pause_time=");
}

#[test]
fn loopback_in_either_byte_order() {
    let (v4, v6) = (samples::ipv4().split_off(14), samples::ipv6().split_off(22));
    for (link, family, ip) in
        [(0, "02000000", &v4), (0, "00000002", &v4), (0, "1e000000", &v6), (108, "00000018", &v6)]
    {
        let bytes = [&hex(family)[..], ip].concat();
        let frame = Frame { link: LinkType(link), ..Frame::ethernet(0, &bytes) };
        assert!(Packet::walk_outer(&frame, &PROFILE).sinc().is_some(), "{family}");
    }
}

#[test]
fn an_ip_length_of_zero_is_right_for_tcp_alone() {
    let big = [patched(samples::tcp(), 16, "0000"), vec![0; 70_000]].concat();
    let packet = see(&big).packet;
    assert_eq!((packet.stop, packet.ip().unwrap().end()), (None, big.len()));
    assert!(see(&patched(samples::ipv4(), 16, "0000")).packet.stop.is_some());
}

#[test]
fn an_inner_length_does_not_shorten_the_outer_checksum() {
    let vxlan = "08000000 00000100 020000000002 020000000001 0003 424203 0102030405060708";
    let mut frame = ethernet(&format!(
        "86dd 60000000 0029 11 40 {0}01 {0}02 c350 12b5 0029 0000 {vxlan}",
        "00".repeat(15)
    ));
    see(&frame).packet.mend_checksums(&mut frame);
    assert_eq!(see(&frame).assert("eth.len=3").get("udp.checksum"), "0xc33b");
    *frame.last_mut().unwrap() ^= 1;
    assert!(see(&frame).packet.integrity(&frame).is_damaged());
}

#[test]
fn a_notes_id_is_unique_and_no_fields_name() {
    let table = &Decoder::standard().table;
    for (index, kind) in NoteKind::ALL.iter().enumerate() {
        assert!(table.get(kind.id()).is_err(), "{}", kind.id());
        assert!(NoteKind::ALL[..index].iter().all(|other| other.id() != kind.id()));
    }
}

#[test]
fn the_manual_lists_every_note() {
    let manual = std::fs::read_to_string("../docs/formats.md").unwrap();
    for kind in NoteKind::ALL {
        let message = kind.template().replace("{found}", "*N*").replace("{expected}", "*M*");
        let severity = format!("{:?}", kind.severity()).to_lowercase();
        let row = format!("| `{}` | {severity} | {message} |", kind.id());
        assert!(manual.contains(&row), "{row}");
    }
}

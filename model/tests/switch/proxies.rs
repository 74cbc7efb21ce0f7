//! The proxies, by themselves and around a switch.

use crate::bench::*;
use sinckit_wire::{FrameBuf, Role, TunnelKind};

fn proxy(role: Role, kind: TunnelKind, more: &str) -> Bench {
    let setup =
        format!("{{tunnel: {{kind: {kind}, {more}}}, way_back: {{mpls_label: 18, nsh_spi: 19}}}}");
    Bench::with_setup(&setup).playing(role)
}

fn contents(frames: &[FrameBuf]) -> Vec<&[u8]> {
    frames.iter().map(|frame| &frame.bytes[..]).collect()
}

/// Each carrier that a tunnel can hold, over both versions of IP, with L=0 and L=1.
fn traffic() -> Vec<Sent> {
    let shapes = (0..12).map(|seq| (seq, [UDP, IP, ROCE][seq as usize % 3]));
    let request = |(seq, carrier): (u32, &str)| {
        ticket(seq).on(carrier).with(|sent| {
            (sent.ipv6, sent.header.loopback) = (seq % 2 == 1, seq >= 6);
            sent.vlans = vec![7; seq as usize % 4 / 2];
        })
    };
    shapes.map(request).collect()
}

#[test]
fn the_ingress_proxy_writes_these_bytes() {
    const LINK: &str = "020000000002 020000000001";
    const COPY: &str = "00000007 00010000 00000001 10020000";
    let host = frames(&[ticket(1)]);
    for (kind, more, before_inner) in [
        (TunnelKind::NshEthernet, "", format!("{LINK} 894f 0fc60101 00f230ff {COPY}")),
        (TunnelKind::Mpls, "labels: [100]", format!("{LINK} 8847 00064040 0f230140 {COPY}")),
    ] {
        let wrapped = proxy(Role::IngressProxy, kind, more).run_frames(&host);
        assert_eq!(wrapped[0].bytes, [&bytes(&before_inner), &host[0].bytes[14..]].concat());
    }
    for (kind, port, shims) in [
        (TunnelKind::Nsh, 4790, format!("0c000004 00002a00 0fc60101 00f230ff {COPY}")),
        (TunnelKind::Geneve, 6081, format!("05000800 00002a00 ff620104 {COPY}")),
        (
            TunnelKind::GeneveEthernet,
            6081,
            format!("05006558 00002a00 ff620104 {COPY} {LINK} 0800"),
        ),
        (TunnelKind::Lisp, 4341, "08000000 00002a00".into()),
    ] {
        let wrapped = proxy(Role::IngressProxy, kind, "vni: 42").run_frames(&host).remove(0);
        assert_eq!(wrapped.bytes[42..], [&bytes(&shims), &host[0].bytes[14..]].concat());
        assert_eq!(field(&wrapped, "udp.dstport")[0], port);
        assert_eq!(wrapped.bytes[26..34], [192, 0, 2, 3, 192, 0, 2, 4]);
    }
}

#[test]
fn hosts_get_through_proxies_what_they_would_get_without() {
    let direct = Bench::default().run(&traffic());
    for &kind in TunnelKind::ALL {
        for addresses in ["", "ingress: '2001:db8:1::1', egress: '2001:db8:1::2'"] {
            let [ingress, switch, egress] = [Role::IngressProxy, Role::Switch, Role::EgressProxy]
                .map(|role| proxy(role, kind, addresses));
            let wrapped = ingress.run(&traffic());
            assert!(wrapped.iter().all(|frame| switch.walk(frame).tunnel_kind() == Some(kind)));
            assert_eq!(contents(&egress.run_frames(&wrapped)), contents(&frames(&traffic())));
            let results = switch.run_frames(&wrapped);
            let arrived = [egress.run_frames(&results[..6]), ingress.run_frames(&results[6..])];
            assert_eq!(contents(&arrived.concat()), contents(&direct), "{kind}");
        }
    }
}

#[test]
fn a_destination_s_answer_goes_back_through_the_tunnel() {
    let answers = Bench::default().playing(Role::Destination).run(&traffic()[6..]);
    for &kind in TunnelKind::ALL {
        let wrapped = proxy(Role::EgressProxy, kind, "").run_frames(&answers);
        match kind {
            TunnelKind::Mpls => assert_eq!(field(&wrapped[0], "mpls.label"), [18]),
            TunnelKind::NshEthernet => assert_eq!(field(&wrapped[0], "nsh.spi"), [19]),
            _ => assert_eq!(field(&wrapped[0], "ip.dst")[0], 0xC000_0203),
        }
        let ingress = proxy(Role::IngressProxy, kind, "");
        assert_eq!(contents(&ingress.run_frames(&wrapped)), contents(&answers), "{kind}");
        assert_eq!(contents(&ingress.run_frames(&answers)), contents(&answers), "{kind}");
    }
}

#[test]
fn what_no_tunnel_is_for_passes_and_what_is_damaged_does_not() {
    let mut others = frames(&[
        ticket(1).with(|sent| sent.dst_port = 53),
        ticket(1).on(""),
        ticket(1).set("ip.flags.mf", 1),
        ticket(1).inside(TUNNELS[2], UDP),
        sent(XOR, 1, 0, &"00".repeat(65_480)),
        ticket(1),
    ]);
    others[5].bytes.pop();
    let ingress = Bench::default().playing(Role::IngressProxy);
    assert_eq!(contents(&ingress.run_frames(&others)), contents(&others));
    assert_eq!(ingress.run(&[ticket(1).set("udp.checksum", 1)]), []);
    let egress = Bench::default().playing(Role::EgressProxy);
    assert_eq!(contents(&egress.run(&traffic())), contents(&frames(&traffic())));
    assert_eq!(egress.run(&[ticket(1).inside(TUNNELS[3], UDP).set("udp.checksum", 1)]), []);
}

#[test]
fn padding_stays_outside_and_each_flow_keeps_one_outer_port() {
    let mut padded = frames(&[ticket(1), ticket(2), ticket(1).with(|sent| sent.header.source = 1)]);
    padded[1].bytes.extend([0xEE; 8]);
    padded[1].wire_len += 8;
    let wrapped = proxy(Role::IngressProxy, TunnelKind::GeneveEthernet, "").run_frames(&padded);
    assert_eq!(wrapped[0].bytes.len(), wrapped[1].bytes.len());
    let ports: Vec<u128> = wrapped.iter().map(|frame| field(frame, "udp.srcport")[0]).collect();
    assert!(ports[0] == ports[1] && ports[0] != ports[2] && ports[2] >= 49152, "{ports:?}");
}

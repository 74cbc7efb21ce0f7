//! The switch on every carrier, and in every tunnel.

use crate::bench::*;
use sinckit_wire::FrameBuf;

/// The headers of each place that a switch serves. The `ethernet` carrier has none.
pub fn placements() -> Vec<String> {
    let carriers = [UDP, IP, ROCE];
    let tunnelled =
        TUNNELS.iter().flat_map(|outer| carriers.map(|inner| format!("{outer}, {inner}")));
    carriers.into_iter().chain([""]).map(String::from).chain(tunnelled).collect()
}

fn only(mut frames: Vec<FrameBuf>) -> FrameBuf {
    assert_eq!(frames.len(), 1);
    frames.remove(0)
}

#[test]
fn a_result_is_its_request_with_new_data_and_d_set_in_the_copy_alone() {
    for headers in placements() {
        for (ipv6, vlans) in [(false, vec![]), (true, vec![5, 6])] {
            let place = |sent: &mut Sent| {
                (sent.headers, sent.ipv6, sent.vlans) =
                    (Some(headers.clone()), ipv6, vlans.clone());
            };
            let packets = each(rounds(1), place);
            let done = if headers.contains("copy") { "sinc.copy.done" } else { "sinc.done" };
            let expected =
                packets[1].clone().with(|sent| sent.body = bytes("00000003")).set(done, 1);
            let result = only(Bench::default().run(&packets));
            assert_eq!(result.bytes, frames(&[expected])[0].bytes, "{headers}");
        }
    }
}

#[test]
fn one_batch_gathers_from_every_place() {
    let places = placements();
    let packets = batch(SUM_I32, &vec!["00000002"; places.len()]);
    let packets: Vec<_> = packets.into_iter().zip(&places).map(|(sent, at)| sent.on(at)).collect();
    assert_eq!(Bench::default().values(&packets), [2 * places.len() as u32]);
}

#[test]
fn an_answer_has_its_addresses_swapped_at_every_depth_and_only_udp_swaps_its_ports() {
    for headers in placements() {
        let request = [ticket(1).on(&headers).looped()];
        let (asked, answer) = (only(frames(&request)), only(Bench::default().run(&request)));
        for (from, to) in [("eth.src", "eth.dst"), ("ip.src", "ip.dst")] {
            assert_eq!(field(&answer, from), field(&asked, to), "{headers}");
            assert_eq!(field(&answer, to), field(&asked, from), "{headers}");
        }
        let mut ports = field(&asked, "udp.dstport");
        if headers.ends_with("udp") {
            *ports.last_mut().unwrap() = 40_000;
        }
        assert_eq!(field(&answer, "udp.dstport"), ports, "{headers}");
        assert_eq!(answer.port, asked.port);
        assert!(!Bench::default().walk(&answer).is_damaged(&answer.bytes), "{headers}");
    }
}

#[test]
fn only_an_answer_takes_the_way_back() {
    let bench = Bench::with_setup("way_back: {queue_pair: 17, mpls_label: 18, nsh_spi: 19}");
    for (headers, name, there, back) in [
        (ROCE, "infiniband.bth.destqp", vec![62000], vec![17]),
        ("mpls, mpls, copy, ip", "mpls.label", vec![100, 62000], vec![100, 18]),
        ("nsh, copy, ip", "nsh.spi", vec![62000], vec![19]),
    ] {
        let packets = [ticket(1).on(headers), ticket(2).on(headers).looped()];
        let results = bench.run(&packets);
        assert_eq!([field(&results[0], name), field(&results[1], name)], [there, back]);
        assert_eq!(bench.values(&packets), [0, 1], "{headers}");
        assert!(!bench.walk(&results[1]).is_damaged(&results[1].bytes), "{headers}");
    }
}

#[test]
fn the_copy_overrules_the_inner_header() {
    let inside = |sent: Sent| sent.inside(TUNNELS[3], UDP);
    let done = [inside(ticket(1)).set("sinc.copy.done", 1)];
    assert_eq!(Bench::default().run(&done)[0].bytes, frames(&done)[0].bytes);
    let renamed = [inside(ticket(1)), inside(ticket(2)).set("sinc.copy.group", 8)];
    assert_eq!(Bench::default().values(&renamed), [0, 0]);
}

#[test]
fn damage_at_any_depth_drops_the_packet() {
    let deep = || ticket(1).inside(TUNNELS[0], ROCE);
    let outer_udp = deep().with(|sent| sent.patch = Some((UDP_CHECKSUM_AT, [1, 1])));
    let damaged = [
        outer_udp,
        deep().set("ip.checksum", 1),
        deep().set("udp.checksum", 1),
        deep().set("infiniband.invariant.crc", 1),
        deep().with(|sent| sent.ipv6 = true).set("udp.checksum", 0),
        ticket(1).on(IP).set("ip.checksum", 1),
        ticket(1).on("").set("sinc.length", 200),
    ];
    assert_eq!(Bench::default().run(&damaged), []);
    assert_eq!(Bench::default().messages(&[deep().set("udp.checksum", 0)])[0][0], 0x02);
}

#[test]
fn sinc_anywhere_else_is_other_traffic_and_a_cut_icrc_stops_a_request() {
    let foreign = [
        "ip, udp, vxlan, ethernet",
        "ip, gre",
        "ip, gre, erspan, ethernet",
        "ip",
        "mpls",
        "nsh",
        "ip, udp, geneve",
        "ip, udp, lisp, ip, udp, lisp",
    ];
    let mut inputs = frames(&foreign.map(|outer| ticket(1).inside(outer, UDP)));
    inputs.extend(frames(&[ticket(1).on(ROCE).set("infiniband.bth.destqp", 5)]));
    inputs.extend(frames(&[ticket(1).on(ROCE)]));
    inputs.last_mut().unwrap().bytes.pop();
    let bytes =
        |frames: Vec<FrameBuf>| frames.into_iter().map(|frame| frame.bytes).collect::<Vec<_>>();
    assert_eq!(bytes(Bench::default().run_frames(&inputs)), bytes(inputs));
}

#[test]
fn limits_exclude_carriers_and_tunnels() {
    let bench = Bench::with_profile("limits: {carriers: [udp, ip], tunnels: [mpls]}");
    let is_done = |sent: Sent| bench.messages(&[sent])[0][0] == 0x02;
    assert!(is_done(ticket(1).on(IP)) && is_done(ticket(1).inside(TUNNELS[2], UDP)));
    assert!(!is_done(ticket(1).on(ROCE)) && !is_done(ticket(1).on("")));
    assert!(
        !is_done(ticket(1).inside(TUNNELS[2], ROCE)) && !is_done(ticket(1).inside(TUNNELS[5], UDP))
    );
}

#[test]
fn a_tunnel_or_a_way_back_that_cannot_work_is_refused() {
    for (setup, complaint) in [
        ("tunnel: {kind: geneva}", "geneve"),
        ("tunnel: {ingress: '2001:db8::1'}", "one version of IP"),
        ("tunnel: {egress: 192.0.2.3}", "both 192.0.2.3"),
        ("tunnel: {egress: 224.0.0.1}", "no address of a proxy"),
        ("tunnel: {vni: 0x1000000}", "at most 16777215"),
        ("tunnel: {labels: [100, 3]}", "from 16"),
        ("way_back: {mpls_label: 0x100000}", "20 bits"),
    ] {
        let error = sinckit_wire::Setup::parse("setup", setup.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{setup}: {error}");
    }
    let setup =
        Bench::with_setup("{tunnel: {kind: NSH_Ethernet}, way_back: {nsh_spi: '0x10'}}").setup;
    assert_eq!(Bench::with_setup(&setup.to_yaml()).setup, setup);
}

//! The roles `ingress-proxy` and `egress-proxy`.

use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::{Report, Rule, RuleVerdict};
use sinckit_wire::Role::{self, EgressProxy, IngressProxy};

/// The hosts' part of one of [`TUNNELS`].
fn bare(tunnel: &'static str) -> &'static str {
    &tunnel[tunnel.rfind(" ip").unwrap() + 1..]
}

fn packet() -> Pkt {
    batch(0, 1).remove(0)
}

fn through(role: Role, setup: &str, input: &Pkt, outputs: &[Pkt]) -> Report {
    let outputs: Vec<Pkt> = outputs.iter().map(|output| output.after(5)).collect();
    Lab::with_setup(setup).playing(role).judge(std::slice::from_ref(input), &outputs)
}

fn ingress(output: Pkt) -> Report {
    through(IngressProxy, "{}", &packet(), &[output])
}

/// With D=1 only in the copy.
fn result(tunnel: &'static str) -> Pkt {
    packet().over(tunnel).result(words(&[7, 70]))
}

fn answer(headers: &'static str) -> Pkt {
    fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true).over(headers).gets(3)
}

#[test]
fn every_tunnel_is_put_on_and_taken_off() {
    for tunnel in TUNNELS {
        let (sent, wrapped) = (packet().over(bare(tunnel)), packet().over(tunnel));
        let report = through(IngressProxy, "{}", &sent, &[wrapped]);
        report.passes();
        assert_eq!(report.rule(Rule::ProxyEncap).verdict, RuleVerdict::Pass);
        assert_eq!(report.rule(Rule::Executes).verdict, RuleVerdict::Unchecked);
        through(IngressProxy, "{}", &sent, std::slice::from_ref(&sent))
            .fails("proxy.encap", "without a tunnel");
        through(EgressProxy, "{}", &result(tunnel), &[result(bare(tunnel))]).passes();
        through(EgressProxy, "{}", &result(tunnel), &[result(tunnel)])
            .fails("proxy.decap", "not removed");
    }
}

#[test]
fn the_copy_and_the_inner_packet_are_the_hosts() {
    let wrapped = packet().over(NSH);
    ingress(wrapped.set("ip.ttl", 1, 9).set("ip.dsfield.dscp", 1, 4).set("eth.src", 0, 1)).passes();
    ingress(wrapped.set("sinc.copy.seq", 0, 9))
        .fails("proxy.encap", "sinc.copy.seq is 9, expected 1");
    ingress(wrapped.set("sinc.offset", 0, 4))
        .fails("proxy.encap", "inner packet changed: sinc.offset");
    ingress(wrapped.set("sinc.group", 0, 4)).fails("proxy.encap", "sinc.group is 4");
    ingress(wrapped.rewrap(|it| it.inner = Some(Default::default())))
        .fails("proxy.encap", "inner packet changed");
    ingress(wrapped.with(|it| it.body[0] = 1)).fails("proxy.encap", "sinc.value[0]");
    ingress(wrapped.set("udp.srcport", 1, 9)).fails("proxy.encap", "udp.srcport is 9");
    ingress(wrapped.force("udp.checksum", 0, 9)).fails("sinc.checksum", "the outer udp.checksum");
}

#[test]
fn a_malformed_tunnel_is_one_finding() {
    let malformed = [
        (NSH, "nsh.spi", 0, 5),
        (NSH, "nsh.nextproto", 0, 2),
        (NSH, "nsh.mdtype", 0, 2),
        (NSH, "nsh.version", 0, 1),
        (NSH, "vxlan.gpe_flags", 0, 4),
        (NSH, "udp.dstport", 0, 4789),
        (MPLS, "mpls.label", 1, 99),
        ("ip, udp, geneve, copy, ip, udp", "geneve.option.class", 0, 1),
    ];
    for (tunnel, field, occurrence, value) in malformed {
        ingress(packet().over(tunnel).set(field, occurrence, value)).fails("proxy.encap", "tunnel");
    }
}

#[test]
fn the_tunnel_is_held_to_what_the_setup_gives() {
    let run = |setup: &str, output: Pkt| through(IngressProxy, setup, &packet(), &[output]);
    let elsewhere = packet().over(NSH).set("ip.src", 0, 0x0A01_0101).set("ip.dst", 0, 0x0A01_0102);
    run("{}", elsewhere.set("vxlan.vni", 0, 5)).passes();
    run("tunnel: {ingress: 10.1.1.1, egress: 10.1.1.2}", elsewhere.clone()).passes();
    run("tunnel: {ingress: 10.1.1.1, egress: 10.1.1.3}", elsewhere.clone())
        .fails("proxy.encap", "expected 10.1.1.3");
    run("tunnel: {vni: 5}", elsewhere.clone()).fails("proxy.encap", "vxlan.vni is 1, expected 5");
    run("tunnel: {kind: mpls}", elsewhere).fails("proxy.encap", "the tunnel is nsh, expected mpls");
}

#[test]
fn the_copy_is_written_back_and_the_checksums_follow() {
    let run = |output: Pkt| through(EgressProxy, "{}", &result(NSH), &[output]);
    let right = result("ip, udp");
    run(right.with(|it| it.header.done = false))
        .fails("proxy.decap", "it is still the inner header");
    run(right.with(|it| it.body[0] = 1)).fails("proxy.decap", "the inner packet changed");
    run(right.force("udp.checksum", 0, 1)).fails("sinc.checksum", "udp.checksum is 0x0001");
    run(right.force("udp.checksum", 0, 0)).passes();
}

#[test]
fn answers_travel_back_through_both() {
    let (plain, wrapped) = (answer("ip, udp"), answer(NSH));
    let whole = wrapped.rewrap(|it| it.inner = None);
    through(IngressProxy, "{}", &wrapped, std::slice::from_ref(&plain)).passes();
    through(IngressProxy, "{}", &wrapped, std::slice::from_ref(&wrapped))
        .fails("proxy.decap", "not removed");
    through(IngressProxy, "{}", &plain, std::slice::from_ref(&plain)).passes();
    for output in [&wrapped, &plain] {
        through(EgressProxy, "{}", &wrapped, std::slice::from_ref(output)).passes();
    }
    let egress = |setup, output: Pkt| through(EgressProxy, setup, &plain, &[output]);
    egress("{}", whole.clone()).passes();
    egress("{}", plain.clone()).fails("proxy.encap", "without a tunnel");
    egress("way_back: {nsh_spi: 70}", whole.set("nsh.spi", 0, 70)).passes();
    egress("way_back: {nsh_spi: 70}", whole).fails("proxy.encap", "nsh.spi is 62000, expected 70");
}

#[test]
fn each_packet_comes_out_once_unless_it_is_damaged() {
    let wrapped = packet().over(NSH);
    let run = |input: &Pkt, outputs: &[Pkt]| through(IngressProxy, "{}", input, outputs);
    run(&packet(), &[]).fails("sinc.lost", "never came out");
    run(&packet(), &[wrapped.clone(), wrapped.after(1)]).fails("sinc.spurious", "more often");
    run(&packet(), &[wrapped.clone(), wrapped.with(|it| it.port = 1)]).passes();
    run(&packet().damaged(), &[]).passes();
    run(&packet().damaged(), &[packet().damaged()]).passes();
    run(&packet().damaged(), &[wrapped]).fails("sinc.checksum", "left looking sound");
    let on_ethernet = packet().over(ETHERNET);
    run(&on_ethernet, std::slice::from_ref(&on_ethernet)).passes();
    run(&on_ethernet, &[on_ethernet.with(|it| it.header.done = true)])
        .fails("sinc.unchanged", "sinc.done");
}

#[test]
fn other_traffic_crosses_a_proxy_too() {
    let other = packet().after(1).with(|it| it.ends.dst_port = 53);
    let lab = Lab::new("").playing(IngressProxy);
    let (inputs, wrapped) = ([packet(), other.clone()], packet().over(NSH).after(1));
    lab.judge(&inputs, &[wrapped.clone(), other.after(1)]).passes();
    lab.judge(&inputs, &[wrapped]).fails("transit.lost", "1 other packet");
}

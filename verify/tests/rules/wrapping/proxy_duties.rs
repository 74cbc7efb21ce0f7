//! What a proxy must do with a packet, what it may do, and how.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::{Report, Rule};
use sinckit_wire::Role::{self, EgressProxy, IngressProxy};

const FOREIGN: &str = "ip, ip, udp";

fn through(role: Role, setup: &str, input: &Pkt, output: &Pkt) -> Report {
    turns(&Lab::with_setup(setup).playing(role), input, &output.after(5))
}

#[test]
fn what_a_proxy_does_unasked_is_judged_by_the_rule_for_that() {
    let result = lone().with(|it| it.header.done = true);
    for (role, input, output, rule) in [
        (IngressProxy, result.clone(), result.over(NSH), Rule::ProxyEncap),
        (IngressProxy, lone().over(NSH), lone(), Rule::ProxyDecap),
        (IngressProxy, result.over(NSH), result.over(NSH), Rule::Unchanged),
        (EgressProxy, ticket(), ticket(), Rule::Unchanged),
        (EgressProxy, lone().over(FOREIGN), lone().over(FOREIGN), Rule::Unchanged),
    ] {
        let report = through(role, "{}", &input, &output);
        report.passes();
        assert_eq!([rule, Rule::Checksum].map(|rule| counts(&report, rule)), [[1, 0, 0]; 2]);
    }
    through(EgressProxy, "{}", &lone().over(FOREIGN), &lone())
        .fails("transit.unchanged", "a tunnel that is none of the profile's was removed");
}

#[test]
fn a_proxy_need_not_do_what_its_limits_exclude() {
    let forwards = |role, limits: &str, setup, packet: Pkt| {
        let profile = Lab::new(&format!("limits: {{{limits}}}")).profile;
        turns(&Lab { profile, ..Lab::with_setup(setup) }.playing(role), &packet, &packet.after(5))
    };
    for (limits, setup) in [("tunnels: [mpls]", "{}"), ("", "tunnel: {vni: 5}")] {
        forwards(IngressProxy, limits, setup, lone()).fails("proxy.encap", "without a tunnel");
    }
    forwards(IngressProxy, "tunnels: []", "{}", lone()).passes();
    forwards(IngressProxy, "tunnels: [mpls]", "tunnel: {kind: lisp}", lone()).passes();
    forwards(IngressProxy, "carriers: [udp]", "{}", lone().over(IP)).passes();
    forwards(EgressProxy, "tunnels: [mpls]", "{}", lone().over(NSH)).passes();
}

#[test]
fn a_malformed_field_is_expected_with_its_free_bits_as_they_came() {
    through(IngressProxy, "{}", &lone(), &lone().over(NSH).set("vxlan.gpe_flags", 0, 0x06))
        .fails("proxy.encap", "malformed: vxlan.gpe_flags is 6, expected 14");
}

#[test]
fn each_kind_of_tunnel_is_held_to_the_setup() {
    let to_nobody = lone().over(NSH).set("ip.dst", 0, 0x0A01_0109);
    through(IngressProxy, "{}", &lone(), &to_nobody)
        .fails("proxy.encap", "the outer ip.dst is 10.1.1.9, expected 192.0.2.4");
    through(IngressProxy, "tunnel: {ingress: 10.1.1.1, egress: 10.1.1.2}", &lone(), &to_nobody)
        .fails("proxy.encap", "the outer ip.dst is 10.1.1.9, expected 10.1.1.2");
    through(IngressProxy, "tunnel: {vni: 5}", &lone().over(IP), &lone().over(LISP))
        .fails("proxy.encap", "lisp-data.iid is 1, expected 5");
    let answer = ticket().gets(0);
    for (tunnel, words) in [
        ("nsh, copy, ip, udp", "nsh.spi is 62000, expected 70"),
        (MPLS, "mpls.label is 62000, expected 700"),
    ] {
        let wrapped = ticket().over(tunnel).gets(0).rewrap(|it| it.inner = None);
        through(EgressProxy, "way_back: {mpls_label: 700, nsh_spi: 70}", &answer, &wrapped)
            .fails("proxy.encap", words);
    }
}

#[test]
fn the_bth_goes_into_the_tunnel_as_it_came() {
    let wrapped = lone().over(GENEVE).set("infiniband.bth.psn", 0, 8);
    through(IngressProxy, "{}", &lone().over(ROCE).set("infiniband.bth.psn", 0, 7), &wrapped)
        .fails("proxy.encap", "the inner packet changed: infiniband.bth.psn is 8, expected 7");
}

#[test]
fn a_cut_input_excuses_only_the_inner_checksum() {
    let run = |output: Pkt| through(IngressProxy, "{}", &cut(&lone(), 1), &output);
    let wrapped = lone().over(NSH);
    run(wrapped.force("udp.checksum", 0, 0).force("udp.checksum", 1, 1))
        .is_inconclusive("the snap length cut the data of 1 output");
    run(wrapped.force("udp.checksum", 0, 1)).fails("sinc.checksum", "the outer udp.checksum");
    run(wrapped.set("udp.length", 1, 99)).fails("sinc.checksum", "udp.length is 99, expected 32");
}

#[test]
fn a_checksum_that_cannot_be_read_is_not_counted_as_checked() {
    let offloaded = through(EgressProxy, "{}", &lone().over(NSH), &lone().offloaded());
    tells(&offloaded.notes, "the UDP checksum of 1 output was left to a NIC");
    let short = through(EgressProxy, "{}", &lone().over(NSH), &cut(&lone(), 1));
    short.is_inconclusive("the snap length cut the data of 1 output");
    assert_eq!([offloaded, short].map(|it| counts(&it, Rule::Checksum)), [[0; 3]; 2]);
}

#[test]
fn behind_unknown_headers_only_a_whole_and_sound_packet_is_sinc() {
    let inner = |packet: Pkt| [&[0; 4], &packet.frame().bytes[14..]].concat();
    let hosts = [[192, 0, 2, 3], [192, 0, 2, 4]];
    let sinc_out = |output: Pkt| through(IngressProxy, "{}", &lone(), &output).traffic.sinc_out;
    let carried = udp(hosts, &inner(lone()));
    assert_eq!(sinc_out(carried.clone()), 1);
    let icmp_error = ipv4(1, hosts, &[&[3, 0, 0, 0], &inner(lone())[..]].concat());
    let fragment = edited(&carried, |bytes| bytes[20] = 0x20);
    let too_long = udp(hosts, &inner(lone().over(UDP).set("ip.len", 0, 56)));
    let damaged = udp(hosts, &inner(lone().damaged()));
    assert_eq!([icmp_error, fragment, too_long, damaged].map(sinc_out), [0; 4]);
}

//! Which way an output goes, and what it keeps of its input and of what is around that.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::Report;

fn forwarded(sent: &Pkt, change: impl FnOnce(Pkt) -> Pkt) -> Report {
    turns(&Lab::new(""), sent, &change(sent.after(1)))
}

fn answered(sent: &Pkt, change: impl FnOnce(Pkt) -> Pkt) -> Report {
    turns(&Lab::new(""), sent, &change(sent.gets(0)))
}

fn onward() -> Pkt {
    fetch_add(0, 1, 1, 1)
}

#[test]
fn a_result_that_goes_the_wrong_way_has_its_field_named() {
    for (sent, field, words) in [
        (onward(), "udp.dstport", "L=0 went the wrong way: udp.dstport is 5000, expected 62000"),
        (onward(), "ip.dst", "L=0 went the wrong way: ip.dst is 0.0.19.136, expected 10.0.9.9"),
    ] {
        let sent = sent.with(|it| it.ends.src_port = 62000).over(UDP);
        let finding = answered(&sent, |it| it.set(field, 0, 5000)).fails("sinc.loopback", words);
        assert_eq!(finding.why, None);
    }
    let same_port = ticket().with(|it| it.ends.src_port = 62000);
    answered(&same_port, |it| it.with(|it| it.ends.src_port = 9))
        .fails("sinc.loopback", "L=1 went the wrong way: udp.srcport is 9, expected 62000");
    for (headers, words) in [
        (IP, "ip.dst is 10.0.9.9, expected 10.0.0.1"),
        (ETHERNET, "eth.dst is 04:04:04:04:04:04, expected 02:02:02:02:02:01"),
    ] {
        answered(&ticket().over(headers), |it| it.rewrap(|it| it.goes_back = false))
            .fails("sinc.loopback", words);
    }
}

#[test]
fn a_forward_goes_on_and_only_a_mac_may_change() {
    forwarded(&lone(), |it| it.with(|it| it.ends.dst = [10, 0, 9, 8].into()))
        .fails("sinc.unchanged", "forwarded astray: ip.dst is 10.0.9.8, expected 10.0.9.9");
    let sent = lone().over(ETHERNET);
    forwarded(&sent, |it| it.set("eth.dst", 0, 0xAA)).passes();
    forwarded(&sent, |it| it.rewrap(|it| it.goes_back = true))
        .fails("sinc.unchanged", "forwarded astray: eth.dst is 02:02:02:02:02:01");
}

#[test]
fn with_its_data_unchanged_only_a_request_that_comes_back_is_a_result() {
    answered(&ticket(), |it| it.with(|it| it.header.done = false))
        .fails("sinc.done", "sinc.done is 0, expected 1");
    forwarded(&ticket(), |it| it.with(|it| it.header.sources = 4))
        .fails("sinc.unchanged", "changed: sinc.sources is 4, expected 3");
}

#[test]
fn a_change_to_a_message_is_named_by_its_field() {
    forwarded(&lone(), |it| it.with(|it| it.body.truncate(4)))
        .fails("sinc.unchanged", "udp.length is 28, expected 32");
    let chunk = request(0, 0x2100, 1, 1, vec![2, 0, 0, 0, 9, 9]);
    for (at, words) in [(1, "sinc.index is 1, expected 0"), (3, "sinc.zero is 1, expected 0")] {
        forwarded(&chunk, |it| it.with(|it| it.body[at] = 1)).fails("sinc.unchanged", words);
    }
    let gapped = onward().with(|it| (it.header.offset, it.body) = (4, words(&[5, 1, 1, 0])));
    answered(&gapped, |it| it.with(|it| it.body[3] = 6))
        .fails("sinc.header", "sinc.gap is 00000006, expected 00000005");
}

#[test]
fn a_saved_result_may_name_a_source_that_did_not_repeat() {
    let (sent, later) = (batch(0, 1), 300 * MS);
    let inputs = [&sent[..], &[sent[0].after(later)]].concat();
    judge(&inputs, &[total(&sent), total(&sent).after(later)]).passes();
}

#[test]
fn the_carrier_and_the_tunnel_neither_come_nor_go() {
    for (from, to, words) in [
        (UDP, MPLS, "the tunnel is mpls, expected none"),
        (MPLS, UDP, "the tunnel is none, expected mpls"),
        (IP, ETHERNET, "sinc.carrier is ethernet, expected ip"),
    ] {
        forwarded(&onward().over(from), |it| it.over(to)).fails("sinc.unchanged", words);
        answered(&onward().over(from), |it| it.over(to)).fails("sinc.header", words);
    }
}

#[test]
fn a_label_and_an_spi_go_by_their_names() {
    let lab = Lab::with_setup("way_back: {mpls_label: 700, nsh_spi: 70}");
    for (headers, words) in
        [(MPLS, "mpls.label is 62000, expected 700"), (NSH, "nsh.spi is 62000, expected 70")]
    {
        let sent = ticket().over(headers);
        turns(&lab, &sent, &sent.gets(0)).fails("sinc.loopback", words);
    }
}

#[test]
fn lisp_keeps_its_instance_and_the_flags_that_say_how_to_read_it() {
    let lisp = |flags: u8, instance: u8| {
        edited(&lone().over(LISP), |bytes| (bytes[42], bytes[48]) = (flags, instance))
    };
    let run = |sent: Pkt, came: Pkt| turns(&Lab::new(""), &sent, &came.after(1));
    run(lisp(0x08, 1), lisp(0xE8, 1)).passes();
    run(lisp(0x08, 1), lisp(0x89, 1)).fails("sinc.unchanged", "lisp-data.flags is 9, expected 8");
    run(lisp(0x08, 1), lisp(0x08, 5)).fails("sinc.unchanged", "lisp-data.iid is 5, expected 1");
    // Without an instance, those bits are the status of locators.
    run(lisp(0x40, 1), lisp(0x40, 2)).passes();
}

#[test]
fn a_repeat_that_the_capture_dropped_explains_another_psn_but_no_other_key() {
    let (lab, sent) = (Lab { drops: [1, 0], ..Lab::new("") }, ticket().over(ROCE));
    let run = |field| turns(&lab, &sent, &sent.gets(0).set(field, 0, 8));
    run("infiniband.bth.psn").is_inconclusive("1 dropped frame");
    run("infiniband.bth.p_key").fails("sinc.header", "infiniband.bth.p_key is 8");
}

fn with_ports(setup: &str, names: [&str; 3]) -> Lab {
    let mut lab = Lab::with_setup(setup);
    (lab.options.same_ports, lab.options.port_names) = (true, names.map(String::from).into());
    lab
}

#[test]
fn a_port_without_a_name_goes_by_its_number() {
    let lab = with_ports("ports: [{interface: a}, {interface: c}]", ["a", "", "c"]);
    let [src, dst] = ["2001:db8::1", "2001:db8::2"].map(|it| it.parse().unwrap());
    let sent = lone().with(|it| (it.ends.src, it.ends.dst) = (src, dst));
    turns(&lab, &sent, &sent.after(1).with(|it| it.port = 1))
        .fails("sinc.unchanged", "left on port 1, but 2001:db8::2 is behind port c");
}

#[test]
fn a_setup_of_one_port_does_not_say_where_the_destination_is() {
    let lab = with_ports("ports: [{interface: c}]", ["a", "b", "c"]);
    turns(&lab, &lone(), &lone().after(1).with(|it| it.port = 1)).passes();
}

#[test]
fn a_partial_leaves_towards_the_destination() {
    let setup = "ports: [{interface: a}, {interface: c}]
groups: {7: {tree: {leaf: {id: 100, children: [1]}}}}";
    let partial = |port| lone().after(1).with(|it| (it.header.source, it.port) = (100, port));
    let lab = with_ports(setup, ["a", "b", "c"]);
    turns(&lab, &lone(), &partial(2)).passes();
    turns(&lab, &lone(), &partial(1))
        .fails("sinc.loopback", "a partial left on port b, but 10.0.9.9 is behind port c");
}

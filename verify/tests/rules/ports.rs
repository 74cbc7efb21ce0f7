//! A right packet on the wrong port.

use crate::lab::*;
use crate::wrapped::{NSH, all_over};

const CABLED: &str = "ports: [{interface: left}, {file: mid.pcap}, {interface: right}]";

fn lab(setup: &str) -> Lab {
    let mut lab = Lab::with_setup(setup);
    lab.options.same_ports = true;
    lab.options.port_names = ["left", "run/mid.pcap", "right"].map(String::from).into();
    lab
}

fn on(packet: &Pkt, ports: &[u32]) -> Vec<Pkt> {
    ports.iter().map(|&port| packet.with(|it| it.port = port)).collect()
}

#[test]
fn an_answer_leaves_where_its_request_came_in() {
    let request = fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true);
    let run =
        |lab: Lab, ports: &[u32]| lab.judge(&on(&request, &[1]), &on(&request.gets(0), ports));
    run(lab("{}"), &[1]).passes();
    run(lab("{}"), &[0, 1, 2]).passes();
    let finding = run(lab("{}"), &[2])
        .fails("sinc.loopback", "left on port right, but source 1 asked on port run/mid.pcap");
    assert_eq!([finding.expected.unwrap(), finding.actual.unwrap()], ["run/mid.pcap", "right"]);
    run(Lab::new(""), &[2]).passes();
    run(Lab { drops: [0, 1], ..lab("{}") }, &[2]).is_inconclusive("1 dropped frame");
}

#[test]
fn each_source_of_a_batch_is_answered_on_its_own_port() {
    let ask = |(it, port): (&Pkt, u32)| it.with(|it| (it.header.loopback, it.port) = (true, port));
    let sent: Vec<Pkt> = batch(0, 1).iter().zip([0, 1, 0]).map(ask).collect();
    let mut results: Vec<Pkt> = sent.iter().map(|it| it.result(words(&[7, 70])).after(5)).collect();
    lab("{}").judge(&sent, &results).passes();
    results[1].port = 0;
    lab("{}").judge(&sent, &results).fails("sinc.loopback", "source 2 asked on port run/mid.pcap");
}

#[test]
fn the_setup_says_where_the_destination_is() {
    for sent in [batch(0, 1), all_over(&batch(0, 1), NSH)] {
        let run = |setup: &str, ports: &[u32]| lab(setup).judge(&sent, &on(&total(&sent), ports));
        run(CABLED, &[2]).passes();
        run(CABLED, &[1, 2]).passes();
        run(CABLED, &[0, 1]).fails("sinc.loopback", "is behind port right");
        run("{}", &[1]).passes();
        run("ports: [{interface: left}, {interface: uncaptured}]", &[1]).passes();
    }
    let addressed =
        lab("ports: [{file: mid.pcap, ipv4: {addresses: 10.0.9.9}}, {interface: right}]");
    let lone = &batch(0, 1)[..1];
    addressed.judge(lone, &on(&lone[0].after(MS), &[1])).passes();
    addressed.judge(lone, &on(&lone[0].after(MS), &[2])).fails(
        "sinc.unchanged",
        "a forwarded packet left on port right, but 10.0.9.9 is behind port run/mid.pcap",
    );
}

#[test]
fn a_host_is_behind_the_port_that_it_sends_on() {
    let sent = batch(10, 1);
    let reply =
        fetch_add(0, 1, 1, 1).with(|it| it.header.loopback = true).gets(0).with(|it| it.port = 2);
    let inputs = [&sent[..], std::slice::from_ref(&reply)].concat();
    let run = |setup: &str, result_port, reply_port| {
        let outputs = [on(&total(&sent), &[result_port]), on(&reply.after(1), &[reply_port])];
        lab(setup).judge(&inputs, &outputs.concat())
    };
    run("{}", 2, 0).passes();
    run(CABLED, 2, 0).passes();
    run("{}", 1, 0).fails("sinc.loopback", "10.0.9.9 is behind port right");
    run(CABLED, 2, 1).fails("sinc.unchanged", "10.0.0.1 is behind port left");
}

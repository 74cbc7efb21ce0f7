//! Whose tunnel, BTH and MAC an output may have, where several inputs share its name.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_wire::Role::Destination;

/// A batch over `headers`, each source's with its own PSN or MAC, and a result for each.
fn round(headers: &'static str, loopback: bool) -> [Vec<Pkt>; 2] {
    let own = |it: &Pkt| match it.with(|it| it.header.loopback = loopback).over(headers) {
        it if headers == ROCE => numbered(&it, it.header.source.into()),
        it => it,
    };
    let sent: Vec<Pkt> = batch(0, 1).iter().map(own).collect();
    let results = sent.iter().map(|it| it.result(words(&[7, 70])).after(5)).collect();
    [sent, results]
}

fn numbered(packet: &Pkt, psn: u128) -> Pkt {
    packet.set("infiniband.bth.psn", 0, psn)
}

#[test]
fn only_a_result_for_l_0_may_have_the_bth_of_another_source() {
    let [sent, results] = round(ROCE, false);
    judge(&sent, &[numbered(&results[0], 2)]).passes();
    let [sent, mut results] = round(ROCE, true);
    results[0] = numbered(&results[0], 2);
    judge(&sent, &results).fails("sinc.header", "infiniband.bth.psn is 2, expected 1");
}

#[test]
fn on_ethernet_a_result_may_go_to_any_mac_but_that_of_another_source() {
    let [sent, results] = round(ETHERNET, true);
    let first_to =
        |mac| judge(&sent, &[&[results[0].set("eth.dst", 0, mac)], &results[1..]].concat());
    first_to(0xAA).passes();
    first_to(0x0202_0202_0202)
        .fails("sinc.loopback", "eth.dst is 02:02:02:02:02:02, expected 02:02:02:02:02:01");
}

#[test]
fn a_repeat_with_a_new_psn_may_get_an_output_with_the_old_one() {
    let first = numbered(&ticket().over(ROCE), 1);
    let again = |delay| numbered(&first, 2).after(delay);
    judge(&[first.clone(), again(300 * MS)], &[first.gets(0), first.gets(0).after(300 * MS)])
        .passes();
    let [first, again] = [1, 2].map(|psn| numbered(&lone().over(ROCE), psn));
    judge(&[first.clone(), again.after(1)], &[first.after(5), again.after(6)]).passes();
}

#[test]
fn a_result_with_a_wrong_header_is_not_also_charged_for_its_tunnel() {
    let sent = ticket().over(NSH);
    let result = sent.gets(0).with(|it| it.header.sources = 4).set("ip.dst", 0, 1);
    turns(&Lab::new(""), &sent, &result).fails("sinc.header", "sinc.sources is 4, expected 3");
}

#[test]
fn an_application_gets_its_results_without_the_tunnel() {
    let (lab, request) = (Lab::new("").playing(Destination), fetch_add(0, 1, 1, 1));
    turns(&lab, &request.over(NSH), &request.gets(0)).passes();
    turns(&lab, &request.over(NSH).gets(0), &request.gets(0).after(1)).passes();
}

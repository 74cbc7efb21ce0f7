//! Which packets on a host's link are its own requests.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::IP;
use sinckit_verify::{Report, Rule};
use sinckit_wire::Role;

fn sends(packets: &[Pkt]) -> Report {
    Lab::new("").playing(Role::Host).judge(packets, &[])
}

#[test]
fn a_request_needs_a_whole_header_and_nothing_more() {
    let start = request(0, 0xF000, 1, 1, vec![]);
    let short = edited(&start, |bytes| {
        bytes.pop();
        (bytes[17], bytes[39]) = (43, 23);
    });
    let report = sends(&[start, short.clone(), short]);
    assert_eq!(counts(&report, Rule::HostDoneClear), [1, 0, 0]);
    tells(&report.warnings, "2 packets went unchecked, being damaged or shorter");
}

#[test]
fn only_an_answer_to_a_request_with_l_is_passed_over() {
    let (request, answer) = (ticket().over(IP), ticket().over(IP).gets(0));
    sends(&[request.clone(), answer.with(|it| it.header.loopback = false)])
        .fails("host.done-clear", "sinc.done is 1");
    sends(&[request.clone(), answer.with(|it| (it.header.done, it.header.reserved) = (false, 1))])
        .fails("host.reserved-zero", "sinc.reserved is 1");
    sends(&[request.with(|it| it.header.loopback = false), answer])
        .fails("host.done-clear", "sinc.done is 1");
}

#[test]
fn over_udp_an_answer_comes_from_the_sinc_port() {
    let request = ticket().with(|it| it.ends.src_port = 62000);
    sends(&[request.clone(), request.gets(0)]).passes();
    sends(&[request.clone(), request.gets(0).with(|it| it.ends.src_port = 9)])
        .fails("host.done-clear", "sinc.done is 1");
}

#[test]
fn the_request_behind_an_answer_may_have_been_dropped_by_the_capture() {
    let lab = Lab { drops: [1, 0], ..Lab::new("") }.playing(Role::Host);
    lab.judge(&[ticket().over(IP).gets(0)], &[]).is_inconclusive("1 dropped frame");
}

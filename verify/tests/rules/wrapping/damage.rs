//! Lengths and checksums at every depth, and what a snap length hides of them.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::*;
use sinckit_verify::{Report, Rule};

fn becomes(input: &Pkt, output: &Pkt) -> Report {
    turns(&Lab::new(""), input, output)
}

fn number(bytes: &[u8]) -> u128 {
    bytes.iter().fold(0, |sum, &byte| sum << 8 | u128::from(byte))
}

#[test]
fn a_checksum_that_was_not_renewed_is_told() {
    let udp_checksum = |packet: &Pkt| number(&packet.frame().bytes[40..42]);
    for (headers, subject) in [(UDP, ": udp.checksum"), (LISP, ": the outer udp.checksum")] {
        let sent = fetch_add(0, 1, 1, 1).over(headers);
        let (stale, right) = (udp_checksum(&sent), udp_checksum(&sent.gets(0)));
        let words =
            format!("{subject} is {stale:#06x}, expected {right:#06x}; it is still the request's");
        becomes(&sent, &sent.gets(0).force("udp.checksum", 0, stale))
            .fails("sinc.checksum", &words);
    }
    let icrc = |packet: &Pkt| number(packet.frame().bytes.last_chunk::<4>().unwrap());
    let sent = ticket().over(ROCE);
    let (stale, right) = (icrc(&sent), icrc(&sent.gets(0)));
    let result = sent.gets(0).force("udp.checksum", 0, 0);
    let words = format!("crc is {stale:#010x}, expected {right:#010x}; it is still the request's");
    becomes(&sent, &result.force("infiniband.invariant.crc", 0, stale))
        .fails("sinc.checksum", &words);
}

#[test]
fn an_ip_length_must_not_grow_past_the_datagram() {
    let stretch = |packet: &Pkt| {
        edited(packet, |bytes| {
            bytes.extend([0; 2]);
            bytes[17] += 2;
        })
    };
    for headers in [UDP, NSH] {
        let sent = ticket().over(headers);
        becomes(&sent, &stretch(&sent.gets(0)))
            .fails("sinc.checksum", "IP length is 2 bytes more than its UDP length needs");
        becomes(&stretch(&sent), &stretch(&sent.gets(0))).passes();
    }
    let sent = ticket().over(NSH);
    becomes(&sent, &sent.gets(0).set("ip.len", 1, 60))
        .fails("sinc.checksum", ": ip.len is 60, expected 56");
}

#[test]
fn a_request_that_may_have_been_damaged_may_have_been_dropped() {
    let unsummed = |headers| ticket().over(headers).force("udp.checksum", 0, 0);
    for hidden in [cut(&ticket(), 1), cut(&unsummed(ROCE), 1), cut(&ticket().over(LISP), 1)] {
        judge(&[hidden], &[]).is_inconclusive("the snap length hides what may excuse them");
    }
    for sound in [ticket().over(ROCE), cut(&unsummed(UDP), 1), cut(&unsummed(LISP), 1)] {
        judge(&[sound], &[]).fails("sinc.lost", "neither answered nor forwarded");
    }
}

#[test]
fn a_cut_input_excuses_only_the_checksum_of_a_forward() {
    let request = fetch_add(0, 1, 1, 1).over(UDP);
    let spoil = |packet: Pkt| packet.force("udp.checksum", 0, 1);
    for sent in [request.clone(), request.gets(0)] {
        becomes(&cut(&sent, 1), &spoil(sent.after(1))).is_inconclusive("snap length");
    }
    becomes(&cut(&request, 1), &spoil(request.gets(0))).fails("sinc.checksum", "is 0x0001");
    becomes(&cut(&request, 1), &request.after(1).set("udp.length", 0, 99))
        .fails("sinc.checksum", "udp.length is 99, expected 36");
}

#[test]
fn a_cut_on_either_side_leaves_the_data_unjudged() {
    let (sent, result) = (ticket(), ticket().gets(0));
    for (sent, result, checked) in [(&cut(&sent, 1), &result, 1), (&sent, &cut(&result, 1), 0)] {
        let report = becomes(sent, result);
        report.is_inconclusive("the snap length cut the data of 1 output");
        assert_eq!(counts(&report, Rule::Checksum), [checked, 0, 0]);
    }
}

#[test]
fn near_the_start_a_damaged_forward_may_be_that_of_an_earlier_twin() {
    let run = |start, output: Pkt| {
        let [inputs, outputs] =
            [ticket(), output.damaged()].map(|it| spanning([start, 900 * MS], &[it]));
        counts(&Lab::open().judge(&inputs, &outputs), Rule::Checksum)
    };
    assert_eq!(run(-50 * MS, ticket().after(1)), [0, 0, 1]);
    assert_eq!(run(-70 * MS, ticket().after(1)), [1, 1, 0]);
    assert_eq!(run(-50 * MS, ticket().gets(0)), [1, 1, 0]);
}

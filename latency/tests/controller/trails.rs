//! The bytes are worked out by hand.

use sinckit_latency::{Trail, TrailReader};
use sinckit_wire::{Endpoints, Envelope, FieldTable, Frame, Mac, Packet, Profile, text};

const INT_PORT: u16 = 33122;
const REPORT_PORT: u16 = 32766;
/// A shim, and a header that asks for the node, the ports, the latency and the queue. Node 2 has
/// pushed after node 1, and knows no latency.
const STACK: &str = "140b0009 20000406 f0000000 00000000
    00000002 00050006 ffffffff 01000020
    00000001 00030004 00000064 00000010";

fn frame(last_byte: u8, dst_port: u16, payload: &str) -> Vec<u8> {
    let (src, dst) = ([10, 0, 0, 1].into(), [10, 0, 0, last_byte].into());
    let endpoints = Endpoints { src, dst, src_port: 1000, dst_port };
    let envelope =
        Envelope { src_mac: Mac([2; 6]), dst_mac: Mac([4; 6]), vlans: Vec::new(), endpoints };
    envelope.build(&text::parse_hex(payload).unwrap()).unwrap()
}

fn read(bytes: &[u8]) -> Vec<Trail> {
    let (profile, mut trails) = (Profile::default(), Vec::new());
    let packet = Packet::walk(&Frame::ethernet(0, bytes), &profile);
    let mut reader = TrailReader::new(&FieldTable::compile(&profile));
    reader.read(&packet, bytes, |trail| trails.push(trail.clone()));
    trails
}

/// Each hop's port, latency and queue.
fn told(trail: &Trail) -> Vec<(String, Option<u64>, Option<u64>)> {
    trail.hops.iter().map(|hop| (hop.port().unwrap().to_string(), hop.latency, hop.queue)).collect()
}

#[test]
fn a_stack_in_transit_is_read_from_its_source_on() {
    let [trail] = &read(&frame(7, INT_PORT, STACK))[..] else { panic!("not one trail") };
    assert_eq!(told(trail), [("1/4".into(), Some(100), Some(16)), ("2/6".into(), None, Some(32))]);
    assert_eq!((trail.is_report, trail.reporter), (false, None));
    assert_eq!(trail.dst, "10.0.0.7".parse().ok());
    assert_eq!(read(&frame(7, 9, "00112233")), []);
}

#[test]
fn each_report_is_a_trail_that_ends_at_its_reporter() {
    let quoted = text::hex(&frame(7, INT_PORT, STACK)[14..]);
    // The first has ports and both timestamps, and quotes 19 words. The second has Q, and a queue.
    let payload = format!(
        "20000001 00000003
         141a0520 4c000000 00000000 00070008 00000000000003e8 00000000000004e2 {quoted}
         10040240 50000000 00000000 00070009 00000400"
    );
    let bytes = frame(200, REPORT_PORT, &payload);
    let [first, second] = &read(&bytes)[..] else { panic!("not two trails") };
    assert_eq!(told(first)[1..], [("2/6".into(), None, Some(32)), ("3/8".into(), Some(250), None)]);
    assert_eq!((first.reporter, first.congested), (Some(3), false));
    assert_eq!(first.dst, "10.0.0.7".parse().ok());
    assert_eq!(told(second), [("3/9".into(), None, Some(1024))]);
    assert_eq!((second.reporter, second.congested, second.dst), (Some(3), true, None));
    for length in (0..bytes.len()).step_by(3) {
        assert!(read(&bytes[..length]).iter().all(|trail| trail.hops.len() <= 3));
    }
}

#[test]
fn a_clock_of_32_bits_may_wrap_but_not_run_backwards() {
    for (times, latency) in [("fffffff0 00000010", Some(32)), ("00000020 00000010", None)] {
        // A report of version 1.0 with ports and the egress timestamp.
        let (came, left) = times.split_once(' ').unwrap();
        let payload = format!("16120040 00000005 00000001 {came} 00010002 {left}");
        assert_eq!(
            told(&read(&frame(200, REPORT_PORT, &payload))[0]),
            [("5/2".into(), latency, None)]
        );
    }
}

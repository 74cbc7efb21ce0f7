//! Each variation differs from the reference, and stays within what is legal.

use crate::bench::*;
use sinckit_model::Variation;
use sinckit_wire::FrameBuf;
use sinckit_wire::units::MILLISECOND;

const CHANGE_NO_MESSAGE: [&str; 7] = [
    "routed",
    "remarked",
    "own-address",
    "service-hop",
    "no-udp-checksums",
    "lazy-timer",
    "chatter",
];

fn varied(name: &str) -> Bench {
    Bench::default().variation(name)
}

fn racing_tickets(count: u32) -> Vec<Sent> {
    (0..count).map(|seq| ticket(seq).with(|sent| sent.header.source = (seq % 3) as u16)).collect()
}

fn beyond_udp() -> Vec<Sent> {
    let stripe = batch(RS_ENCODE, &["03000000 01020304", "03010000 10203040"]);
    let mut packets = each(stripe, |sent| sent.header.seq = 103);
    packets
        .extend(each(batch(GF_SUM, &["07000000 01", "00000000 02"]), |sent| sent.header.seq = 104));
    for (headers, seq) in crate::carriers::placements().iter().zip(1000..) {
        let request = ticket(seq).on(headers).with(|sent| sent.ipv6 = seq % 4 < 2);
        packets.push(request.with(|sent| sent.header.loopback = seq % 2 == 0));
    }
    packets
}

/// Something for every variation to act on.
pub fn assortment() -> Vec<Sent> {
    let named = |seq, packets| each(packets, |sent| sent.header.seq = seq);
    let mut floats = named(100, batch(SUM_F32, &["4b800000", "3f800000", "3f800000", "3f800000"]));
    floats.reverse();
    let oddities = vec![
        ticket(900).with(|sent| sent.patch = Some((UDP_CHECKSUM_AT, [1, 1]))),
        ticket(901).with(|sent| (sent.ipv6, sent.header.loopback) = (true, true)),
        ticket(902).with(|sent| sent.vlans = vec![1, 2]),
        ticket(903).with(|sent| sent.dst_port = 62002),
        sent(SUM_I32, 1, 0, "00"),
        sent(XOR, 2, 0, "00").with(|sent| sent.header.seq = 102),
        sent(END, 1, 0, "").with(|sent| sent.header.group = 8),
    ];
    let nan = named(101, batch(0x0205, &["7fc00000", "3f800000"]));
    [rounds(40), rounds(1), racing_tickets(80), floats, nan, oddities, beyond_udp()].concat()
}

#[test]
fn each_variation_changes_the_output() {
    let correct = Bench::default().run(&assortment());
    for variation in Variation::all() {
        assert_ne!(varied(variation.name).run(&assortment()), correct, "{}", variation.name);
    }
}

#[test]
fn changes_to_the_envelope_leave_messages_and_soundness_alone() {
    let plain = Bench::default().variation("other-parser");
    let bench = CHANGE_NO_MESSAGE.into_iter().fold(plain.clone(), Bench::variation);
    assert_eq!(bench.messages(&assortment()), plain.messages(&assortment()));
    let is_damaged = |frame: &&FrameBuf| bench.walk(frame).is_damaged(&frame.bytes);
    assert_eq!(bench.run(&assortment()).iter().filter(is_damaged).count(), 1);
}

#[test]
fn float_orders_give_their_own_roundings() {
    // 2^24 + 1 + 1 + 1 + 1, where the spacing of f32 is 2, and the large term arrives last.
    let mut packets = batch(SUM_F32, &["4b800000", "3f800000", "3f800000", "3f800000", "3f800000"]);
    packets.reverse();
    assert_eq!(Bench::default().values(&packets), [0x4b80_0000]);
    assert_eq!(varied("pairwise").values(&packets), [0x4b80_0001]);
    assert_eq!(varied("arrival-order").values(&packets), [0x4b80_0002]);
    assert_eq!(varied("wide-accumulator").values(&packets), [0x4b80_0002]);
    let nan_between = batch(0x0205, &["40000000", "7fc00000", "3f800000"]);
    assert_eq!(varied("skip-nan").values(&nan_between), [0x3f80_0000]);
}

#[test]
fn a_pinned_profile_overrules_the_variations_for_repeats() {
    let pinned = Bench::with_profile("sinc: {repeats: {contribution: answer, request: answer}}");
    let packets = [rounds(1), rounds(1), vec![ticket(1), ticket(1)]].concat();
    for name in ["drop-repeats", "forward-repeats", "re-execute"] {
        assert_eq!(pinned.clone().variation(name).run(&packets), pinned.run(&packets), "{name}");
    }
}

#[test]
fn fallback_stays_under_a_quarter_from_the_first_request_on() {
    for seed in 0..20 {
        let mut bench = varied("fallback");
        bench.behaviour.seed = seed;
        for count in 1..60 {
            for packets in [rounds(count), racing_tickets(count)] {
                let fallen = bench.messages(&packets).iter().filter(|out| out[0] == 0).count();
                assert!(4 * fallen <= packets.len(), "seed {seed}: {fallen} of {}", packets.len());
            }
        }
        let first_reserved = ticket(99).with(|sent| sent.header.reserved = 1);
        let outputs = bench.messages(&[racing_tickets(8), vec![first_reserved]].concat());
        assert_eq!(outputs[8][0], 0x02, "seed {seed}");
    }
}

#[test]
fn reordering_gives_each_ticket_once_and_keeps_a_tight_timeout() {
    let mut tickets = varied("reordering").values(&racing_tickets(100));
    assert!(!tickets.is_sorted());
    tickets.sort_unstable();
    assert_eq!(tickets, (0..100).collect::<Vec<_>>());
    let tight = Bench::with_profile("sinc: {timeout: 10001ns}").variation("reordering");
    assert_eq!(tight.values(&rounds(50)), [3; 50]);
}

#[test]
fn a_lazy_timer_is_late_but_takes_no_late_contribution() {
    let packets = [rounds(1).remove(0), rounds(1).remove(1).at(11 * MILLISECOND)];
    let times: Vec<i64> = varied("lazy-timer").run(&packets).iter().map(|out| out.time).collect();
    assert_eq!(times, [35 * MILLISECOND, 46 * MILLISECOND]);
}

#[test]
fn flooding_spares_the_port_of_arrival_and_results_that_go_back() {
    let packets = [ticket(1), ticket(2).with(|sent| sent.header.loopback = true)];
    let ports: Vec<u32> = varied("flooding").run(&packets).iter().map(|out| out.port).collect();
    assert_eq!(ports, [0, 2, 3, 1]);
}

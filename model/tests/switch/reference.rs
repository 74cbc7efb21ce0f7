//! What the reference does, with results worked out by hand.

use crate::bench::*;
use sinckit_wire::units::{MICROSECOND, MILLISECOND, SECOND};
use sinckit_wire::{Direction, Frame, FrameBuf};

fn reference() -> Bench {
    Bench::default()
}

fn pair() -> Vec<Sent> {
    rounds(1)
}

fn assert_forwarded(bench: &Bench, inputs: &[FrameBuf]) {
    let onward =
        |input: &FrameBuf| FrameBuf { port: 0, direction: Direction::Out, ..input.clone() };
    assert_eq!(bench.run_frames(inputs), inputs.iter().map(onward).collect::<Vec<_>>());
}

#[test]
fn other_traffic_fragments_and_results_are_forwarded_even_if_damaged() {
    let packets = vec![
        ticket(1).with(|sent| sent.dst_port = 62002),
        ticket(2).with(|sent| sent.header.done = true),
    ];
    assert_forwarded(&reference(), &frames(&packets));
    let damaged = each(packets, |sent| sent.patch = Some((UDP_CHECKSUM_AT, [1, 1])));
    assert_forwarded(&reference(), &frames(&damaged));
    let more_fragments = ticket(1).with(|sent| sent.patch = Some((20, [0x20, 0])));
    assert_forwarded(&reference(), &frames(&[more_fragments]));
}

#[test]
fn damage_is_dropped_without_effect_but_an_absent_or_offloaded_checksum_is_none() {
    let patched = |seq, at, patch| ticket(seq).with(|sent| sent.patch = Some((at, patch)));
    // c000 + 0201 + c000 + 0202 + protocol 0011 + length 0024, with the carry folded in.
    let pseudo_header = [0x84, 0x39];
    let packets = [
        patched(1, UDP_CHECKSUM_AT, [1, 1]),
        patched(2, IP_CHECKSUM_AT, [1, 1]),
        patched(3, UDP_CHECKSUM_AT + 20, [0, 0]).with(|sent| sent.ipv6 = true),
        patched(4, UDP_CHECKSUM_AT, [0, 0]),
        patched(5, UDP_CHECKSUM_AT, pseudo_header),
    ];
    let results = [
        packets[3].done("00000005 00000001 00000000"),
        packets[4].done("00000005 00000001 00000001"),
    ];
    assert_eq!(reference().messages(&packets), results);
}

#[test]
fn malformed_and_unknown_requests_are_forwarded() {
    let packets = [
        sent(SUM_I32, 1, 0, "00000001").with(|sent| sent.header.offset = 5),
        sent(SUM_I32, 1, 0, "000001"),
        sent(SUM_I32, 1, 0, ""),
        sent(SUM_I32, 0, 0, "00000001"),
        sent(FETCH_ADD, 1, 0, "00000005 00000001"),
        sent(START, 1, 0, "00"),
        sent(0x7777, 1, 0, "00000001"),
        sent(GF_SUM, 1, 0, "01000000"),
        sent(RS_ENCODE, 1, 0, "00000000 aa"),
    ];
    assert_forwarded(&reference(), &frames(&packets));
    let short_header = bytes(
        "020000000002 020000000001 0800 4500001f 00000000 4011f6ca c0000201 c0000202 \
         9c40f230 000b0000 000000",
    );
    assert_forwarded(&reference(), &[FrameBuf::from(&Frame::ethernet(0, &short_header))]);
}

#[test]
fn a_request_cut_by_the_snap_length_is_forwarded() {
    let mut inputs = frames(&[ticket(1)]);
    inputs[0].bytes.pop();
    assert_forwarded(&reference(), &inputs);
}

#[test]
fn limits_decline_what_is_past_them_and_no_more() {
    let bench = Bench::with_profile("limits: {elements: 1, sources: 2}");
    assert_eq!(bench.values(&pair()), [3]);
    assert_forwarded(&bench, &frames(&batch(SUM_I32, &["00000001"; 3])));
    assert_forwarded(&bench, &frames(&batch(SUM_I32, &["00000001 00000001"; 2])));
    assert_forwarded(&Bench::with_profile("limits: {carriers: [ip]}"), &frames(&[ticket(1)]));

    let all = rounds(3);
    let packets = [0, 2, 1, 4, 5].map(|index| all[index].clone());
    let outputs = [all[2].message(), all[1].done("00000003"), all[5].done("00000003")];
    assert_eq!(Bench::with_profile("limits: {batches: 1}").messages(&packets), outputs);
}

#[test]
fn the_setup_admits_sources_and_presets_registers_until_end() {
    let bench = Bench::with_setup(
        "groups: {7: {sources: [0], registers: [{key: 5, type: u32, value: 9}]}}",
    );
    let strangers = [
        ticket(1).with(|sent| sent.header.source = 1),
        ticket(1).with(|sent| sent.header.group = 8),
    ];
    assert_forwarded(&bench, &frames(&strangers));
    let values = bench.values(&[ticket(1), ticket(2), sent(END, 1, 0, ""), ticket(3)]);
    assert_eq!([values[0], values[1], values[3]], [9, 10, 0]);
}

#[test]
fn a_loopback_result_turns_around_with_reserved_bits_clear_and_checksums_right() {
    let request = bytes(
        "020000000002 020000000001 8100 0064 0800 45000038 00000000 4011f6b1 c0000201 c0000202 \
         9c40f230 00240000 fd000007 00010003 00000001 10020000 00000005 00000001 deadbeef eeee",
    );
    // The UDP words sum to 8439 + 8e95 + 130e + 0006 = 25e3, whose complement is da1c.
    let result = bytes(
        "020000000001 020000000002 8100 0064 0800 45000038 00000000 4011f6b1 c0000202 c0000201 \
         f2309c40 0024da1c 03000007 00010003 00000001 10020000 00000005 00000001 00000000 eeee",
    );
    let input = Frame { port: 4, ..Frame::ethernet(77, &request) };
    let output = Frame { direction: Direction::Out, ..input.with_bytes(&result) };
    assert_eq!(reference().run_frames(&[FrameBuf::from(&input)]), [FrameBuf::from(&output)]);
}

#[test]
fn cas_swaps_only_on_a_match_and_registers_wrap() {
    let packets = [
        sent(CAS, 1, 0, "00000005 00000000 ffffffff 00000000"),
        sent(CAS, 1, 1, "00000005 00000000 00000002 00000000"),
        ticket(2),
        ticket(3),
    ];
    assert_eq!(reference().values(&packets), [0, u32::MAX, u32::MAX, 0]);
}

#[test]
fn only_the_last_request_of_a_source_is_a_repeat_and_only_within_retain() {
    assert_eq!(reference().values(&[ticket(1), ticket(1), ticket(2), ticket(1)]), [0, 0, 1, 2]);
    let late = [ticket(1), ticket(1).at(SECOND - 1), ticket(1).at(SECOND)];
    assert_eq!(reference().values(&late), [0, 0, 1]);
    let other_bytes = sent(FETCH_ADD, 1, 0, "00000005 00000002 00000000");
    assert_eq!(reference().values(&[ticket(1), other_bytes]), [0, 1]);
    let pinned = Bench::with_profile("sinc: {repeats: {request: execute}}");
    assert_eq!(pinned.values(&[ticket(1), ticket(1)]), [0, 1]);
}

#[test]
fn a_repeat_is_known_among_thousands_of_sources() {
    let from = |source| ticket(1).with(|sent| sent.header.source = source).at(0);
    let packets: Vec<Sent> = (0..5000).chain([0]).map(from).collect();
    assert_eq!(reference().values(&packets)[4999..], [4999, 0]);
}

#[test]
fn end_releases_its_group_and_forgets_it() {
    let (all, start, end) = (rounds(3), sent(START, 1, 9, ""), sent(END, 1, 9, ""));
    let other_group = all[0].clone().with(|sent| sent.header.group = 8);
    let held = [all[4].clone(), all[2].clone()];
    let before = [&pair()[..], &held, &[other_group.clone(), start.clone(), end.clone()]].concat();
    let packets = [before, vec![end.clone(), all[0].clone()]].concat();
    let outputs = [
        all[1].done("00000003"),
        start.done(""),
        all[4].message(),
        all[2].message(),
        end.done(""),
        end.done(""),
        other_group.message(),
        all[0].message(),
    ];
    assert_eq!(reference().messages(&packets), outputs);
}

#[test]
fn a_result_is_built_from_the_last_contribution_or_for_loopback_from_each() {
    let mut packets = batch(SUM_I32, &["7fffffff 00000001", "aa 00000001 fffffffd"]);
    packets[1].header.offset = 1;
    assert_eq!(reference().messages(&packets), [packets[1].done("aa 80000000 fffffffe")]);

    let packets = each(packets, |sent| sent.header.loopback = true);
    let results = [packets[0].done("80000000 fffffffe"), packets[1].done("aa 80000000 fffffffe")];
    assert_eq!(reference().messages(&packets), results);
    let ports: Vec<u32> = reference().run(&packets).iter().map(|frame| frame.port).collect();
    assert_eq!(ports, [1, 2]);
}

#[test]
fn floats_are_added_by_ascending_source() {
    // (2^24 + 1) + 1 rounds down twice, where (1 + 1) + 2^24 would be exact.
    let mut packets = batch(SUM_F32, &["4b800000", "3f800000", "3f800000"]);
    packets.reverse();
    assert_eq!(reference().values(&packets), [0x4b80_0000]);
}

#[test]
fn the_profile_sets_port_codes_offset_and_arithmetic() {
    let bench = Bench::with_profile(
        "sinc: {udp_port: 5000, byte_order: little, overflow: saturate, \
         offset: {from: start, unit: 4}, operations: {1: {op: sum, type: i32}}}",
    );
    let packets =
        each(batch(1, &["aaaaaaaa ff000000 ffffff7f", "bbbbbbbb 01000000 01000000"]), |sent| {
            (sent.dst_port, sent.header.offset) = (5000, 5);
        });
    assert_eq!(bench.messages(&packets), [packets[1].done("bbbbbbbb 00010000 ffffff7f")]);
}

#[test]
fn a_second_contribution_is_dropped_and_a_misfit_forwarded() {
    let [first, last] = [0, 1].map(|index| pair()[index].clone());
    let misfits = [
        last.clone().with(|sent| sent.header.op = XOR),
        last.clone().with(|sent| sent.header.sources = 3),
        last.clone().with(|sent| sent.header.loopback = true),
        last.clone().with(|sent| sent.body = vec![0; 8]),
    ];
    let second = first.clone().with(|sent| sent.body = vec![9; 4]);
    let packets = [&[first, second][..], &misfits, std::slice::from_ref(&last)].concat();
    let outputs = [unchanged(&misfits), vec![last.done("00000003")]].concat();
    assert_eq!(reference().messages(&packets), outputs);
}

#[test]
fn a_finished_batch_answers_repeats_until_retain_and_forwards_the_rest() {
    let (repeat, finished) = (pair()[0].clone(), 10 * MICROSECOND);
    let other = repeat.clone().with(|sent| sent.body = vec![0, 0, 0, 9]);
    let late = [repeat.clone().at(finished + SECOND - 1), repeat.clone().at(finished + SECOND)];
    let outputs =
        reference().messages(&[&pair()[..], std::slice::from_ref(&other), &late].concat());
    assert_eq!(outputs[1..], [other.message(), repeat.done("00000003"), repeat.message()]);
}

#[test]
fn a_profile_pins_the_fate_of_a_repeated_contribution() {
    let values = |pin: &str| {
        let bench = Bench::with_profile(&format!("sinc: {{repeats: {{contribution: {pin}}}}}"));
        bench.values(&[pair(), pair()].concat())
    };
    assert_eq!(values("answer"), [3, 3, 3]);
    assert_eq!(values("drop"), [3]);
    assert_eq!(values("forward"), [3, 1, 2]);
    assert_eq!(values("restart"), [3, 3]);
}

#[test]
fn an_incomplete_batch_leaves_at_its_timeout_in_arrival_order_and_is_forgotten() {
    let whole = batch(SUM_I32, &["00000001", "00000002", "00000004"]);
    let timeout = 10 * MILLISECOND;
    let early = [whole[2].clone(), whole[0].clone().at(timeout - 1)];
    let packets = [early.to_vec(), each(whole.clone(), |sent| sent.time = Some(timeout))].concat();
    let outputs = [whole[2].message(), whole[0].message(), whole[2].done("00000007")];
    assert_eq!(reference().messages(&packets), outputs);
    assert!(reference().run(&early).iter().all(|frame| frame.time == timeout));
}

#[test]
fn time_that_steps_back_stands_still() {
    let outputs = reference().run(&[ticket(1).at(SECOND), ticket(2).at(5)]);
    assert_eq!(outputs.iter().map(|frame| frame.time).collect::<Vec<_>>(), [SECOND, SECOND]);
}

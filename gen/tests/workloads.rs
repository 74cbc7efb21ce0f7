mod common;

use common::{run, run_under};
use sinckit_wire::{Direction, Integrity, Profile, text};
use std::collections::{BTreeMap, BTreeSet};

const ACME: &str = "
sinc: {udp_port: 5000, byte_order: little, offset: {from: start, unit: 4}, operations: {1: {op: sum, type: i32}}}
limits: {elements: 64}";

#[test]
fn a_contribution_has_these_bytes() {
    let run =
        run("reduce: {group: 0x010203, sources: [5], seq: 9, loopback: true, values: [1, -2]}");
    let expected = "020000ff0001 020000000006 0800 \
                    4500 0034 0000 4000 4011 ae8e c6120006 c613fffe \
                    c355 f230 0020 b9e8 \
                    01 010203 0001 0005 00000009 0101 0000 00000001 fffffffe";
    assert_eq!(text::hex(&run.frames[0].bytes), expected.replace(' ', ""));
    assert_eq!(run.frames[0].time, 1_767_225_600_000_000_000);
    assert_eq!(run.frames[0].direction, Direction::In);
}

#[test]
fn the_profile_sets_port_code_offset_and_byte_order() {
    let run = run_under(ACME, "traffic: [reduce: {sources: 1, gap: 3, values: [1]}]");
    assert_eq!(run.column("udp.dstport"), [5000]);
    assert_eq!(text::hex(&run.frames[0].bytes[54..]), "00010005a1a2a30001000000");
}

#[test]
fn a_long_tensor_is_split_by_mtu_by_count_and_by_limit() {
    let lengths = |profile, keys| {
        let run = run_under(profile, &format!("traffic: [reduce: {{sources: 1, {keys}}}]"));
        run.column("udp.length").iter().map(|len| (len - 24) / 4).collect::<Vec<_>>()
    };
    assert_eq!(lengths("{}", "elements: 800"), [364, 364, 72]);
    assert_eq!(lengths("{}", "elements: 800, ip: 6"), [359, 359, 82]);
    assert_eq!(lengths("{}", "elements: 5, per_packet: 2, rounds: 2"), [2, 2, 1, 2, 2, 1]);
    assert_eq!(lengths("{}", "mtu: 100000"), [16372]);
    assert_eq!(lengths(ACME, "elements: 128"), [64, 64]);
    assert_eq!(lengths(ACME, "per_packet: limit + 1"), [65]);
    let split = run("reduce: {sources: 1, elements: 5, per_packet: 2, values: {increment: {}}}");
    assert_eq!(split.column("sinc.value"), [0, 1, 2, 3, 4]);
}

#[test]
fn a_window_interleaves_batches_and_seqnums_wrap() {
    let run = run("reduce: {sources: [7, 3], rounds: 3, window: 2, seq: 0xFFFFFFFF}");
    assert_eq!(run.names(), [(7, u32::MAX), (7, 0), (3, u32::MAX), (3, 0), (7, 1), (3, 1)]);
}

#[test]
fn control_messages_have_seqnums_of_their_own() {
    let run =
        run("reduce: {sources: 2, control: [start, end]}, sequencer: {sources: 1, start: 1s}");
    assert_eq!(run.names(), [(0, 0), (0, 1), (1, 1), (0, 2), (0, 3)]);
    assert_eq!(run.column("sinc.op"), [0xF000, 0x0101, 0x0101, 0xF100, 0x1002]);
}

#[test]
fn entries_of_one_group_share_no_name() {
    let run =
        run("reduce: {rounds: 5}, lock: {requests: 9}, reduce: {seq: 0xFFFFFFFE, rounds: 4}, \
                   sequencer: {seq: 8, requests: 3}, packet: {count: 2}");
    assert_eq!(run.names().into_iter().collect::<BTreeSet<_>>().len(), run.frames.len());
    assert!(run.frames.is_sorted_by_key(|frame| frame.time));
}

#[test]
fn floats_take_special_values() {
    let run =
        run("reduce: {sources: 2, type: f16, values: {by_source: [[nan, -.inf], [max, -0.0]]}}");
    assert_eq!(run.column("sinc.value"), [0x7E00, 0xFC00, 0x7BFF, 0x8000]);
}

#[test]
fn every_operation_gives_sound_packets() {
    for (_, operation) in Profile::default().sinc.operations.iter() {
        let element = operation.element().map_or(String::new(), |one| format!("type: {one},"));
        let keys = format!("op: {}, {element} count: 3", operation.operator());
        let run = run(&format!("packet: {{{keys}}}, packet: {{{keys}, ip: 6, vlan: [1, 2]}}"));
        assert_eq!(run.frames.len(), 6);
        for (packet, bytes) in run.packets() {
            let message = packet.message(bytes).unwrap();
            let layout = message.layout(&message.header(), &Profile::default().sinc).unwrap();
            assert_eq!(
                (layout.operation, packet.integrity(bytes)),
                (Some(operation), Integrity::Sound)
            );
        }
    }
}

#[test]
fn locks_are_contended_and_all_released() {
    for shared in ["0%", "40%", "100%"] {
        let run = run(&format!("lock: {{sources: 6, requests: 101, keys: 2, shared: {shared}}}"));
        let (table, mut registers, mut met) =
            (Profile::default().sinc.operations, BTreeMap::new(), 0);
        for (packet, bytes) in run.packets() {
            let message = packet.message(bytes).unwrap();
            let operation = table.get(message.header().op).unwrap();
            let (key, atomic) = Profile::default()
                .sinc
                .operands_of(operation)
                .request(&message.bytes[16..])
                .unwrap();
            let register = registers.entry(key).or_insert(0);
            let new = atomic.apply(operation.element().unwrap(), *register);
            met += u32::from(*register != 0 && new >= *register);
            *register = new;
        }
        assert_eq!(registers, BTreeMap::from([(0, 0), (1, 0)]), "{shared}");
        assert!(met > 100, "{shared}: only {met} requests met a held lock");
    }
}

#[test]
fn hand_made_packets_may_be_anything() {
    assert_eq!(run("packet: {truncate: 5}").column("udp.length"), [13]);
    assert_eq!(run("packet: {raw: '01 02 03', count: 2}").frames[1].bytes, [1, 2, 3]);
    assert_eq!(
        run("packet: {sources: 3, source: [2, 0], count: 3}").names(),
        [(2, 0), (0, 0), (2, 1)]
    );
    assert_eq!(
        run("packet: {op: cas, key: 4, expected: 5, new: max}").column("sinc.data"),
        [0x4_00000005_FFFFFFFF_00000000]
    );
    let other = run("packet: {payload: {hex: 'ff'}, trailer: 2}");
    assert!(other.packets().all(|(packet, _)| packet.sinc().is_none()));
    assert_eq!(other.frames[0].bytes[42..], [0xFF, 0xA1, 0xA2]);
}

#[test]
fn rates_do_not_drift() {
    assert_eq!(run("packet: {count: 3}").times(), [0, 1000, 2000]);
    assert_eq!(run("packet: {count: 3001, rate: 3pps}").times()[3000], 1_000_000_000_000);
    assert_eq!(run("packet: {count: 2, rate: 1Gbps}").times(), [0, 720]);
    assert_eq!(
        run("packet: {count: 2, interval: 0.5 timeout + slack - 1ms}").times(),
        [0, 54_000_000]
    );
}

#[test]
fn the_default_rate_keeps_a_batch_within_the_timeout() {
    let run = run_under("sinc: {timeout: 100us}", "traffic: [reduce: {sources: 300}]");
    assert!(run.times()[299] <= 50_000);
}

#[test]
fn a_new_entry_leaves_the_others_alone() {
    let entry = "reduce: {group: 5, rounds: 50, impair: {loss: 20%}}";
    let crowded = run(&format!("reduce: {{group: 4}}, {entry}, lock: {{group: 6}}"));
    let kept = crowded.frames.iter().zip(crowded.headers()).filter(|(_, header)| header.group == 5);
    let alone = run(entry);
    assert!(kept.map(|(frame, _)| &frame.bytes).eq(alone.frames.iter().map(|frame| &frame.bytes)));
}

#[test]
fn a_seed_gives_the_same_bytes_in_every_release() {
    let digest = |seed: u64| {
        let scenario = format!(
            "{{seed: {seed}, impair: {{loss: 5%, duplicate: 5%, reorder: 9%, corrupt: 5%}}, traffic: [
              reduce: {{rounds: 50}}, reduce: {{rounds: 50, type: bf16}}, reduce: {{type: u64}},
              reduce: {{type: f64, ip: 6, fields: {{ipv6.dst: random}}}}, lock: {{requests: 50, keys: 3}},
              packet: {{count: 9, data: 5, fields: {{sinc.data: random}}}}]}}"
        );
        let frames = run_under("{}", &scenario).frames.into_iter();
        let bytes =
            frames.flat_map(|frame| frame.time.to_be_bytes().into_iter().chain(frame.bytes));
        bytes.fold(0u64, |sum, byte| sum.wrapping_mul(1_000_003).wrapping_add(byte.into()))
    };
    assert_eq!(digest(1), 9_719_432_272_437_536_915);
    assert_ne!(digest(2), digest(1));
}

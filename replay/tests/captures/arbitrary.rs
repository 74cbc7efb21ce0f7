use crate::support::{ALL_MARKS, Layout, frame, read_bytes, written};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_wire::{Direction, Frame, FrameBuf};

fn frames() -> impl Strategy<Value = Vec<FrameBuf>> {
    let directions = select(vec![Direction::Unknown, Direction::In, Direction::Out]);
    let facts = (vec(any::<u8>(), 0..70), 0..3u32, 0..=Frame::LATEST, 0..9u32, directions);
    let frame = facts.prop_map(|(bytes, lost, time, port, direction)| {
        let wire_len = bytes.len() as u32 + lost;
        FrameBuf { bytes, wire_len, time, port, direction, ..FrameBuf::default() }
    });
    vec(frame, 0..12)
}

fn sound_files() -> Vec<Vec<u8>> {
    let big = Layout::Big;
    let blocks = [
        big.start(&[big.option(9, &[0x8A]), big.counter(14, 5)].concat()),
        big.packet(0, 77, b"hello", &big.counter(4, 1)),
        big.block(3, &[&big.words(&[2]), b"hi"]),
        big.statistics(0, &big.counter(5, 9)),
    ];
    let frames = [frame(1, 5), frame(2, 8)];
    let ours = ["a.pcap", "a.pcapng"].map(|name| written(name, &frames, ALL_MARKS).unwrap());
    ours.into_iter().chain([blocks.concat()]).collect()
}

/// Whatever the bytes, reading ends, and what it gives keeps the promises of a frame.
fn check(file: &[u8]) {
    match read_bytes(file) {
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
        Ok(capture) => {
            assert_eq!(capture.summary.frames, capture.frames.len() as u64);
            assert!(capture.summary.resolution >= 1);
            assert!(capture.each(|frame| frame.bytes.len()).iter().sum::<usize>() <= file.len());
            for frame in &capture.frames {
                assert!((0..=Frame::LATEST).contains(&frame.time));
                assert!(frame.bytes.len() <= frame.wire_len as usize);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pcapng_gives_back_its_frames(frames in frames()) {
        let capture = read_bytes(&written("a.pcapng", &frames, ALL_MARKS).unwrap()).unwrap();
        prop_assert_eq!(capture.without_origins(), frames);
        prop_assert_eq!(capture.summary.marks, ALL_MARKS);
    }

    #[test]
    fn arbitrary_bytes(file in select(sound_files()), kept: Index, tail in vec(any::<u8>(), 0..80)) {
        check(&tail);
        check(&[&file[..kept.index(file.len())], &tail].concat());
    }

    #[test]
    fn mutated_files(
        mut file in select(sound_files()),
        edits in vec((any::<Index>(), prop_oneof![any::<u8>(), 0..16u8, Just(0xFF)]), 1..5),
    ) {
        for (place, byte) in edits {
            *place.get_mut(&mut file) = byte;
        }
        check(&file);
    }
}

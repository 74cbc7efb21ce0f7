use crate::support::{Layout, frame, read_bytes};
use sinckit_wire::{Direction, LinkType, Origin};

#[test]
fn pcap_in_either_order_and_resolution() {
    for layout in Layout::BOTH {
        for (magic, tick) in [(0xA1B2_C3D4, 1000), (0xA1B2_3C4D, 1)] {
            // The top of the link field announces a frame check sequence.
            let header = layout.pcap_header(magic, 65535, 0x2400_0071);
            let record = [layout.words(&[u32::MAX, 999_999, 3, 60]), b"abc".into()].concat();
            let capture = read_bytes(&[header, record].concat()).unwrap();
            let [frame] = &capture.frames[..] else { panic!("{capture:?}") };
            assert_eq!(frame.time, 4_294_967_295_000_000_000 + 999_999 * tick);
            assert_eq!((&frame.bytes[..], frame.wire_len), (&b"abc"[..], 56));
            assert_eq!((frame.link, frame.port), (LinkType::LINUX_COOKED, 0));
            assert_eq!(frame.origin, Origin { file: 3, number: 1 });
            assert_eq!((capture.summary.resolution, capture.summary.cut), (tick, None));
        }
    }
}

#[test]
fn modified_pcap_has_longer_record_headers() {
    let layout = Layout::Little;
    let record = [layout.words(&[1, 2, 2, 2, 7, 7]), b"hi".into()].concat();
    let file = [layout.pcap_header(0xA1B2_CD34, 100, 1), record.clone(), record].concat();
    let frames = read_bytes(&file).unwrap().each(|frame| (frame.time, frame.bytes.clone()));
    assert_eq!(frames, vec![(1_000_002_000, b"hi".to_vec()); 2]);
}

#[test]
fn a_record_may_exceed_the_snap_length_and_its_own_wire_length() {
    let (layout, long) = (Layout::Little, frame(0, 2000).bytes);
    let records = [layout.words(&[0, 0, 2000, 10]), long.clone(), layout.record(0, 1, b"next")];
    let pcap = [layout.pcap_header(0xA1B2_C3D4, 1500, 1), records.concat()];
    let packets = [layout.packet(0, 0, &long, &[]), layout.packet(0, 1, b"next", &[])];
    let pcapng = [layout.section(), layout.interface(1, 1500, &[]), packets.concat()];
    for file in [pcap.concat(), pcapng.concat()] {
        let lengths = read_bytes(&file).unwrap().each(|frame| (frame.bytes.len(), frame.wire_len));
        assert_eq!(lengths, [(2000, 2000), (4, 4)]);
    }
}

#[test]
fn each_interface_has_its_own_clock() {
    // The resolution, the offset in seconds, a packet's ticks, and its time.
    let clocks: [(u8, i64, u64, i64); 8] = [
        (9, 0, 1_766_361_926_167_647_291, 1_766_361_926_167_647_291),
        (3, 0, 1_500, 1_500_000_000),
        (0, 100, 7, 107_000_000_000),
        (6, -2, 3_000_001, 1_000_001_000),
        (12, 1, 5_999, 1_000_000_005),
        (0x80 | 10, 0, 1025, 1_000_976_562),
        (0x80 | 32, 0, 7 << 32 | 1 << 31, 7_500_000_000),
        (127, 0, u64::MAX, 0),
    ];
    for layout in Layout::BOTH {
        let mut file = layout.section();
        for (resolution, offset, ..) in clocks {
            let options = [layout.option(9, &[resolution]), layout.counter(14, offset as u64)];
            file.extend(layout.interface(1, 0, &options.concat()));
        }
        for (id, (_, _, ticks, _)) in (0..).zip(clocks) {
            file.extend(layout.packet(id, ticks, b"x", &[]));
        }
        let capture = read_bytes(&file).unwrap();
        assert_eq!(capture.each(|frame| frame.time), clocks.map(|clock| clock.3));
        assert_eq!(capture.summary.resolution, 1_000_000_000);
    }
}

#[test]
fn ports_are_numbered_on_through_sections_of_either_order() {
    let mut file = Vec::new();
    for layout in Layout::BOTH {
        // A name need not be UTF-8.
        file.extend(layout.start(&layout.option(2, b"\xFF\xFE")));
        file.extend(layout.interface(101, 0, &[]));
        file.extend([layout.packet(1, 5, b"b", &[]), layout.packet(0, 6, b"a", &[])].concat());
    }
    let frames = read_bytes(&file).unwrap().each(|frame| (frame.port, frame.link.0, frame.time));
    assert_eq!(frames, [(1, 101, 5000), (0, 1, 6000), (3, 101, 5000), (2, 1, 6000)]);
}

#[test]
fn simple_and_obsolete_packet_blocks() {
    for layout in Layout::BOTH {
        let simple = |wire_len, bytes| layout.block(3, &[&layout.words(&[wire_len]), bytes]);
        let obsolete = layout.block(2, &[&layout.halves(0, 4), &layout.words(&[0, 9, 1, 1]), b"o"]);
        let blocks = [simple(3, b"abc"), obsolete, simple(70, b"abcde")].concat();
        let file = [layout.section(), layout.interface(1, 5, &[]), blocks].concat();
        let capture = read_bytes(&file).unwrap();
        assert_eq!(capture.each(|frame| frame.bytes.clone()), [&b"abc"[..], b"o", b"abcde"]);
        assert_eq!(
            capture.each(|frame| (frame.time, frame.wire_len)),
            [(0, 3), (9000, 1), (9000, 70)]
        );
        assert_eq!(capture.drops, [(1, 0, 4)]);
    }
}

#[test]
fn direction_is_the_low_two_bits_of_the_flags() {
    use Direction::{In, Out, Unknown};
    for layout in Layout::BOTH {
        let flagged = |flags| layout.packet(0, 0, b"x", &layout.option(2, &layout.words(&[flags])));
        let packets = [0x85, 0, 3, 2].map(flagged).concat();
        let file = [layout.start(&[]), packets, layout.packet(0, 0, b"x", &[])].concat();
        let directions = read_bytes(&file).unwrap().each(|frame| frame.direction);
        assert_eq!(directions, [In, Unknown, Unknown, Out, Unknown]);
    }
}

#[test]
fn each_drop_is_reported_once() {
    for layout in Layout::BOTH {
        let totals = |id, interface, system| {
            layout
                .statistics(id, &[layout.counter(5, interface), layout.counter(7, system)].concat())
        };
        let file = [
            layout.start(&[]),
            layout.interface(1, 0, &[]),
            layout.packet(0, 0, b"a", &layout.counter(4, 0)),
            layout.packet(0, 1, b"b", &layout.counter(4, 2)),
            totals(0, 2, 0),
            totals(0, 3, 4),
            totals(1, u64::MAX, 1),
            layout.packet(1, 2, b"c", &[]),
            totals(0, 3, 4),
            totals(0, 3, 14),
        ];
        let capture = read_bytes(&file.concat()).unwrap();
        assert_eq!(capture.drops, [(1, 0, 2), (2, 0, 5), (2, 1, 1), (3, 0, 10)]);
        assert_eq!(capture.each(|frame| frame.bytes[0]), b"abc");
    }
}

#[test]
fn other_blocks_are_passed_over_but_custom_ones_take_a_frame_number() {
    let layout = Layout::Little;
    let packet = layout.packet(0, 0, b"x", &[]);
    let (unknown, custom) = (layout.block(0x77, &[&[1; 300_000]]), layout.block(0xBAD, &[&[0; 4]]));
    let file = [layout.start(&[]), unknown, packet.clone(), custom, packet].concat();
    let capture = read_bytes(&file).unwrap();
    assert_eq!(capture.each(|frame| frame.origin.number), [1, 3]);
    assert_eq!(capture.summary.frames, 2);
}

//! The SINC header and its data, against bytes worked out from §7 of the draft.

use crate::samples::{PROFILE, hex};
use sinckit_ops::{Atomic, ByteOrder};
use sinckit_wire::Profile;
use sinckit_wire::sinc::{Header, Malformed, Message, Operand};

#[test]
fn each_field_has_its_bits() {
    let zero = Header::default();
    let distinct = Header {
        group: 0x010203,
        sources: 0x0405,
        source: 0x0607,
        seq: 0x0809_0A0B,
        op: 0x0C0D,
        offset: 0x0E0F,
        ..zero
    };
    for (header, digits) in [
        (Header { reserved: 0x3F, ..zero }, "fc 000000 0000 0000 00000000 0000 0000"),
        (Header { done: true, ..zero }, "02 000000 0000 0000 00000000 0000 0000"),
        (Header { loopback: true, ..zero }, "01 000000 0000 0000 00000000 0000 0000"),
        (Header { group: 0xFF_FFFF, ..zero }, "00 ffffff 0000 0000 00000000 0000 0000"),
        (distinct, "00 010203 0405 0607 08090a0b 0c0d 0e0f"),
    ] {
        let bytes: [u8; 16] = hex(digits).try_into().unwrap();
        assert_eq!(Header::parse(&bytes), header);
        let mut emitted = [0xA5; 17];
        header.emit(&mut emitted);
        assert_eq!((&emitted[..16], emitted[16]), (&bytes[..], 0xA5));
    }
}

fn data_start(profile: &Profile, header: Header, length: usize) -> Result<usize, Malformed> {
    Message::new(&[], length).layout(&header, &profile.sinc).map(|layout| layout.data_start)
}

#[test]
fn each_operation_takes_only_its_lengths_of_data() {
    for (op, lengths) in [
        (0x0101, vec![4, 8, 12, 16, 20, 24, 28]),
        (0x0206, (2..30).step_by(2).collect()),
        (0x0308, vec![8, 16, 24]),
        (0x0400, (1..30).collect()),
        (0x1002, vec![12]),
        (0x1004, vec![20]),
        (0x1102, vec![16]),
        (0x1104, vec![28]),
        (0xF000, vec![0]),
        (0xF100, vec![0]),
        (0x7777, (0..30).collect()),
    ] {
        for length in 0..30 {
            let header = Header { op, sources: 1, offset: 3, ..Header::default() };
            let expected =
                if lengths.contains(&length) { Ok(19) } else { Err(Malformed::DataLength) };
            assert_eq!(data_start(&PROFILE, header, 19 + length), expected, "{op:#x}, {length}");
        }
    }
}

#[test]
fn other_ways_to_be_malformed() {
    let sum = Header { op: 0x0101, sources: 1, ..Header::default() };
    assert_eq!(data_start(&PROFILE, sum, 15), Err(Malformed::ShortHeader));
    assert_eq!(data_start(&PROFILE, Header { offset: 5, ..sum }, 20), Err(Malformed::Offset));
    assert_eq!(data_start(&PROFILE, Header { sources: 0, ..sum }, 20), Err(Malformed::NoSources));
    assert_eq!(data_start(&PROFILE, Header { sources: 0, op: 0x1002, ..sum }, 28), Ok(16));
}

#[test]
fn the_offset_follows_the_profile() {
    let profile = Profile::parse("p", b"sinc: {offset: {from: start, unit: 4}}").unwrap();
    let start = |offset| data_start(&profile, Header { offset, ..Header::default() }, 24);
    assert_eq!(
        [3, 4, 6, 7].map(start),
        [Err(Malformed::Offset), Ok(16), Ok(24), Err(Malformed::Offset)]
    );
    let fields = [0, 1, 4, 5, 262_124, 262_125, usize::MAX]
        .map(|gap| profile.sinc.offset.field_for_gap(gap));
    assert_eq!(fields, [Some(4), Some(5), Some(5), Some(6), Some(65535), None, None]);
}

#[test]
#[expect(deprecated, reason = "released, so they must keep working")]
fn operands_lie_after_the_key_in_the_profiles_byte_order() {
    let [fetch_add, cas] = [0x1002, 0x1104].map(|code| PROFILE.sinc.operations.get(code).unwrap());
    let mut data = hex("00000007 00000100 aaaaaaaa");
    let request = Operand::request(fetch_add, ByteOrder::Big, &data);
    assert_eq!(request, Some((7, Atomic::FetchAdd { addend: 256 })));
    Operand::Result.write(fetch_add, ByteOrder::Big, &mut data, 9);
    assert_eq!(data, hex("00000007 00000100 00000009"));
    assert_eq!(Operand::Expected.read(fetch_add, ByteOrder::Big, &data), None);

    let data = hex("07000000 0100000000000000 0000000002000000 0300000000000000");
    let request = Operand::request(cas, ByteOrder::Little, &data);
    assert_eq!(request, Some((7, Atomic::Cas { expected: 1, new: 2 << 32 })));
    assert_eq!(Operand::Result.read(cas, ByteOrder::Little, &data), Some(3));
    assert_eq!(Operand::request(cas, ByteOrder::Little, &data[..19]), None);
}

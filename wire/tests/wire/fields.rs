use crate::assert_says;
use crate::samples::{self, PROFILE, hex, patched, walk, walk_cut};
use sinckit_wire::{Bits, FieldTable, Profile, Slot};
use std::process::Command;

fn slot(table: &FieldTable, frame: &[u8], name: &str, occurrence: usize) -> Option<Slot> {
    table.locate(table.get(name).unwrap(), occurrence, &walk(frame), frame)
}

fn values(table: &FieldTable, frame: &[u8], name: &str) -> Vec<u128> {
    (0..).map_while(|index| Some(slot(table, frame, name, index)?.get(frame))).collect()
}

#[test]
fn bits_at_every_offset_and_width() {
    const PATTERN: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834;
    for offset in 0..32 {
        for width in 1..=64 - offset % 8 {
            let (bits, below) = (Bits::new(offset, width), 128 - offset - width);
            let mask = ((1 << width) - 1) << below;
            let mut bytes = PATTERN.to_be_bytes();
            let value = bits.get(&bytes);
            assert_eq!(u128::from(value), (PATTERN & mask) >> below);
            bits.set(&mut bytes, !value);
            assert_eq!(u128::from_be_bytes(bytes), PATTERN ^ mask);
        }
    }
}

#[test]
fn every_field_reads_what_scapy_was_given() {
    let over_ipv4 = "eth.dst=0x020000000002 eth.src=0x020000000001 eth.type=0x8100
        vlan.priority=5 vlan.dei=1 vlan.id=5 vlan.etype=0x0800
        ip.version=4 ip.ihl=6 ip.dsfield.dscp=46 ip.dsfield.ecn=1 ip.len=56 ip.id=0x1234
        ip.flags.df=1 ip.flags.mf=0 ip.frag_offset=0 ip.ttl=9 ip.proto=17 ip.checksum=0xb4c1
        ip.src=0x0a000001 ip.dst=0x0a000102
        udp.srcport=50000 udp.dstport=62000 udp.length=32 udp.checksum=0x611d
        sinc.reserved=0 sinc.done=0 sinc.loopback=1 sinc.group=0x123456 sinc.sources=4
        sinc.source=2 sinc.seq=0xdeadbeef sinc.op=0x0101 sinc.offset=0 sinc.data=0x1fffffffe";
    let over_ipv6 = "ipv6.version=6 ipv6.tclass.dscp=46 ipv6.tclass.ecn=1 ipv6.flow=0xabcde
        ipv6.plen=56 ipv6.nxt=0 ipv6.hlim=9 ipv6.src=0x20010db8000000000000000000000001
        ipv6.dst=0x20010db8000000000000000000000002";
    let table = FieldTable::compile(&PROFILE);
    for (frame, given) in
        [(samples::ipv4_options(), over_ipv4), (samples::ipv6_extensions(), over_ipv6)]
    {
        for (name, value) in given.split_whitespace().filter_map(|pair| pair.split_once('=')) {
            let value = sinckit_wire::units::parse_integer(value).unwrap() as u128;
            assert_eq!(values(&table, &frame, name), [value], "{name}");
        }
    }
}

#[test]
fn occurrences_come_in_wire_order() {
    let table = FieldTable::compile(&PROFILE);
    assert_eq!(values(&table, &patched(samples::ipv6(), 12, "8100"), "vlan.id"), [100, 4095]);
    assert_eq!(values(&table, &samples::ipv6(), "ieee8021ad.id"), [100]);
    assert_eq!(values(&table, &samples::odd_length(), "sinc.value"), [1, 0xFFFF_FFFE]);
    for absent in ["vlan.id", "ipv6.src", "sinc.key"] {
        assert_eq!(values(&table, &samples::ipv4(), absent), [], "{absent}");
    }
    assert_eq!(slot(&table, &samples::ipv4(), "sinc.value", usize::MAX), None);
}

#[test]
fn setting_a_field_flips_only_its_bits() {
    let table = FieldTable::compile(&PROFILE);
    for frame in [samples::ipv4_options(), samples::ipv6()] {
        for slot in table.fields().iter().filter_map(|field| slot(&table, &frame, field.name, 0)) {
            let mut edited = frame.clone();
            slot.set(&mut edited, !slot.get(&frame));
            let flipped: u32 = frame.iter().zip(&edited).map(|(a, b)| (a ^ b).count_ones()).sum();
            assert_eq!(flipped, slot.width());
            assert_eq!((slot.get(&frame) ^ slot.get(&edited)).count_ones(), slot.width());
        }
    }
}

#[test]
fn data_follows_the_gap_and_the_profiles_byte_order_but_the_header_does_not() {
    let table = FieldTable::compile(&Profile::parse("p", b"sinc: {byte_order: little}").unwrap());
    let mut frame = samples::ipv4();
    walk(&frame).resize_message(&mut frame, 30);
    let mut frame = patched(frame, 54, "1002 0002 abcd 07000000 00010000 09000000");
    let names = ["sinc.op", "sinc.gap", "sinc.key", "sinc.addend", "sinc.result"];
    assert_eq!(
        names.map(|name| values(&table, &frame, name)),
        [[0x1002], [0xABCD], [7], [256], [9]]
    );
    assert_eq!(values(&table, &frame, "sinc.value"), []);
    slot(&table, &frame, "sinc.result", 0).unwrap().set(&mut frame, 0x0102);
    assert_eq!(frame[68..], hex("02010000"));
}

#[test]
fn a_field_is_found_only_if_it_was_captured() {
    let (table, frame) = (FieldTable::compile(&PROFILE), samples::ipv4());
    for (name, end) in [("sinc.group", 46), ("sinc.value", 62), ("sinc.data", 66)] {
        for kept in 0..=frame.len() {
            let field = table.get(name).unwrap();
            let slot = table.locate(field, 0, &walk_cut(&frame, kept), &frame[..kept]);
            assert_eq!(slot.map(|slot| slot.bytes().end), (kept >= end).then_some(end), "{name}");
        }
    }
}

#[test]
fn names_and_labels() {
    let table = FieldTable::compile(&PROFILE);
    assert_says(table.get("sinc.gruop").unwrap_err(), &["did you mean `sinc.group`"]);
    assert!(table.get("SINC.Op").unwrap().labels.contains(&(0x1104, "cas u64".into())));
}

#[test]
fn standard_headers_use_wiresharks_names() {
    let Ok(output) = Command::new("tshark").args(["-G", "fields"]).output() else {
        return eprintln!("skipped: tshark is not installed");
    };
    let listing = String::from_utf8_lossy(&output.stdout);
    let known: Vec<&str> = listing.lines().filter_map(|line| line.split('\t').nth(2)).collect();
    let table = FieldTable::compile(&PROFILE);
    let standard = table.fields().iter().filter(|field| !field.layer.is_ours());
    let ours: Vec<_> =
        standard.map(|field| field.name).filter(|name| !known.contains(name)).collect();
    // Wireshark scales these lengths, and has no name, or several, for the others.
    let lacking = "ip.ihl tcp.data_offset vxlan.gpe_flags geneve.options_words geneve.option.words \
        geneve.option.data roce.fecn roce.becn roce.cnp.reserved roce.icrc.status";
    assert_eq!(ours.join(" "), lacking);
}

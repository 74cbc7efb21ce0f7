//! Every field of the plugin against `decode`.

use crate::dialects;
use crate::support::{Capture, frames};
use crate::tshark::{DEFAULT, Tshark};
use sinckit_wire::{Derived, FieldTable, FrameBuf, LayerKind, LinkType, Packet, Profile};

/// It moves every code point, some of them onto numbers that Wireshark has a dissector for.
pub const VENDOR: &str = r#"
name: "vendor \"]]\\ \n os.exit(3) --"
sinc:
  {udp_port: 5060, ip_protocol: 132, ether_type: 0x88F7, queue_pair: 77, roce_opcode: 4, nsh_spi: 5,
   mpls_label: 900000, geneve_class: 0x0110, geneve_type: 9, byte_order: little,
   offset: {from: start, unit: 4}}
ccm: {ether_type: 0x9999, ipv4_option: 0x5E, ipv6_option: 0x1E, notify_port: 7000}
int:
  {udp_port: 555, report_port: 556, dscp: 0x20, dscp_mask: 0x20, probe_marker: 0xFEDCBA9876543210,
   gre_protocol: 0x7777, gpe_protocol: 0x80, geneve_class: 0xAB, before_tcp_options: true,
   hop_layouts: [{bitmap: 0xF000, fields: [node_id: 12, latency: 45, queue_id: 7, egress_ts: 64]}]}
"#;

pub fn every_format(profile: &str) -> Vec<FrameBuf> {
    let (capture, mut craft) =
        (Capture::named("all.pcapng"), assert_cmd::cargo_bin_cmd!("sinckit"));
    let mut scenario = include_str!("../../examples/every-format.yaml").to_owned();
    scenario += "  - packet: {headers: [ip, udp, {int: {bitmap: 0x8040}}], payload: 4}\n";
    if profile.contains("probe_marker") {
        scenario += "  - packet: {headers: [ip, udp, {int: {signal: probe}}]}\n";
    }
    let path = capture.with_extension("yaml");
    std::fs::write(&path, scenario).unwrap();
    craft.arg("gen").arg(path).args(["--profile", "-", "-o"]).arg(&capture.path);
    craft.write_stdin(profile).assert().success();
    frames(&capture)
}

fn edited(frame: &FrameBuf, edit: impl FnOnce(&mut FrameBuf)) -> FrameBuf {
    let mut frame = frame.clone();
    edit(&mut frame);
    frame
}

fn cut_at_every_byte(frame: &FrameBuf) -> impl Iterator<Item = FrameBuf> {
    (1..frame.bytes.len()).map(|len| edited(frame, |frame| frame.bytes.truncate(len)))
}

fn with_extreme_lengths(frame: &FrameBuf, profile: &Profile, table: &FieldTable) -> Vec<FrameBuf> {
    let packet = Packet::walk(&frame.frame(), profile);
    let lengths = table.fields().iter().filter(|field| {
        field.derived == Some(Derived::Length)
            || field.unit == Some("words")
            || field.name.ends_with("offset")
    });
    let slots = lengths.flat_map(|field| {
        (0..).map_while(|occurrence| table.locate(field, occurrence, &packet, &frame.bytes))
    });
    let extremes = slots.flat_map(|slot| {
        [0, u128::MAX].map(|value| edited(frame, |frame| slot.set(&mut frame.bytes, value)))
    });
    extremes.collect()
}

/// The same numbers in every run.
fn noise() -> impl FnMut() -> usize {
    noise_from(1)
}

pub fn noise_from(mut state: u64) -> impl FnMut() -> usize {
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize
    }
}

fn assert_alike_whole_and_damaged(yaml: &str) -> Vec<&'static str> {
    assert_alike(yaml, every_format(yaml))
}

fn assert_alike(yaml: &str, good: Vec<FrameBuf>) -> Vec<&'static str> {
    let Some(tshark) = Tshark::with_plugin(yaml) else { return Vec::new() };
    let profile = Profile::parse("profile", yaml.as_bytes()).unwrap();
    let table = FieldTable::compile(&profile);
    let mut all = good.clone();
    all.extend(good.iter().flat_map(cut_at_every_byte));
    all.extend(good.iter().flat_map(|frame| with_extreme_lengths(frame, &profile, &table)));
    tshark.assert_equals_decode(&Capture::of_frames(&all))
}

#[test]
fn good_frames_cut_frames_and_extreme_lengths() {
    let mut unseen = assert_alike_whole_and_damaged(DEFAULT);
    let table = FieldTable::compile(&Profile::default());
    unseen.retain(|&name| table.get(name).is_ok() && name != "p4int.probe_marker");
    assert!(unseen.is_empty(), "no frame has {unseen:?}");
}

#[test]
fn the_same_under_a_vendors_profile() {
    assert!(!assert_alike_whole_and_damaged(VENDOR).contains(&"p4int.probe_marker"));
}

#[test]
fn the_same_with_every_field_moved() {
    let open = "ccm: {tag: [kind: 3, cc, reserved: 4, indicator], notification: [family: 3, \
                version: 2, type: 3, dstport, srcport, reserved: 8, proto, dst, src]}";
    for profile in [dialects::MOVED, open] {
        let (mut next, mut all) = (noise(), dialects::sample(profile));
        for frame in all.clone() {
            let flip = |at: usize| edited(&frame, |frame| frame.bytes[at] ^= 1 << (next() % 8));
            let packet =
                Packet::walk(&frame.frame(), &Profile::parse("", profile.as_bytes()).unwrap());
            let ours = packet.layers().iter().filter(|layer| layer.kind.protocol() == "ccm");
            all.extend(ours.flat_map(|layer| layer.start()..layer.payload()).map(flip));
        }
        let unseen = assert_alike(profile, all);
        let moved =
            ["sinc.key", "sinc.expected", "ccm.tag.ar_id", "ccm.notify.src", "ccm.notify.type"];
        assert!(!moved.iter().any(|name| unseen.contains(name)), "{unseen:?}");
    }
}

#[test]
fn frames_that_were_short_on_the_wire_or_have_bits_flipped() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    // The plugin reuses the walks of these whole frames for those that it takes to be like them.
    let (mut next, mut all) = (noise(), every_format(DEFAULT));
    for frame in all.clone() {
        let short = cut_at_every_byte(&frame).skip(next() % 3).step_by(3);
        all.extend(short.map(|cut| FrameBuf { wire_len: cut.bytes.len() as u32, ..cut }));
        let packet = Packet::walk(&frame.frame(), &Profile::default());
        let ours = packet.layers().iter().filter(|layer| layer.kind.is_ours());
        let bytes: Vec<usize> = ours.flat_map(|layer| layer.start()..layer.payload()).collect();
        for at in 12..if packet.layers().len() == 4 { 42 } else { 0 } {
            all.push(edited(&frame, |frame| frame.bytes[at] ^= 1 << (next() % 8)));
        }
        for _ in 0..2 * bytes.len() {
            all.push(edited(&frame, |frame| {
                for _ in 0..1 + next() % 3 {
                    frame.bytes[bytes[next() % bytes.len()]] ^= 1 << (next() % 8);
                }
            }));
        }
    }
    tshark.assert_equals_decode(&Capture::of_frames(&all));
}

#[test]
fn other_link_types() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let mut all = Vec::new();
    for frame in every_format(DEFAULT) {
        let (ether_type, payload) = frame.bytes[12..].split_at(2);
        let mut add = |link, header: &[&[u8]]| {
            let bytes = [&header.concat(), payload].concat();
            all.push(FrameBuf { link, wire_len: bytes.len() as u32, bytes, ..frame.clone() });
        };
        add(LinkType::LINUX_COOKED, &[&[0, 4, 0, 1, 0, 6, 2, 0, 0, 0, 0, 1, 0, 0], ether_type]);
        add(LinkType::LINUX_COOKED_V2, &[ether_type, &[0, 0, 0, 0, 0, 2, 0, 1, 4, 6], &[2; 8]]);
        if let Some(family) =
            [([8, 0], 2), ([0x86, 0xDD], 30)].iter().find(|row| row.0 == ether_type)
        {
            add(LinkType::RAW_IP, &[]);
            add(LinkType::NULL, &[&[family.1, 0, 0, 0]]);
        }
    }
    tshark.assert_equals_decode(&Capture::of_frames(&all));
}

#[test]
fn elements_of_every_type_are_spelt_alike() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let (mut next, mut all) = (noise(), Vec::new());
    let types =
        [("f16", 2), ("bf16", 2), ("f32", 4), ("f64", 8), ("i32", 4), ("i64", 8), ("u64", 8)];
    for (name, size) in types {
        let scenario =
            format!("traffic: [reduce: {{sources: 1, rounds: 1, type: {name}, elements: 4096}}]");
        let mut frame = frames(&Capture::of_scenario(&scenario)).remove(0);
        let packet = Packet::walk(&frame.frame(), &Profile::default());
        let data = packet.sinc().unwrap().payload();
        for (index, element) in frame.bytes[data..].chunks_mut(size).enumerate() {
            // Every sign and exponent, with a fraction of zeros, of ones, or of noise.
            element[2..].fill_with(|| [0, 0xFF, next() as u8][index % 3]);
            element[..2]
                .copy_from_slice(&((index << 4 | (index % 2 * next() % 16)) as u16).to_be_bytes());
        }
        all.push(frame);
    }
    tshark.assert_equals_decode(&Capture::of_frames(&all));
}

#[test]
fn hundreds_of_nested_headers_end_without_an_error() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let inner = frames(&Capture::of_packets(&["op: start"])).remove(0);
    let tag = [0x88, 0xB6, 0, 1, 0, 0, 0, 7];
    let nested = [&tag[..], &[&tag[..], &[0x81, 0, 0, 5]].concat()].map(|layer| {
        [40, 600].map(|count| {
            let bytes = [&inner.bytes[..12], &layer.repeat(count), &inner.bytes[12..]].concat();
            FrameBuf { wire_len: bytes.len() as u32, bytes, ..inner.clone() }
        })
    });
    let packet = Packet::walk(&nested[1][0].frame(), &Profile::default());
    assert_eq!(packet.layers().last().unwrap().kind, LayerKind::Sinc);
    tshark.assert_equals_decode(&Capture::of_frames(nested.as_flattened()));
}

//! Captures and test vectors that others made, in the folder that SINCKIT_CORPUS names.

use crate::samples::hex;
use crate::seen::{Decoder, Seen, see};
use serde_json::Value;
use sinckit_replay::Reader;
use sinckit_wire::{Cause, FrameBuf, Item, LayerKind, Source, units};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

macro_rules! corpus {
    () => {
        match std::env::var_os("SINCKIT_CORPUS") {
            Some(folder) => PathBuf::from(folder),
            None => return eprintln!("skipped: SINCKIT_CORPUS is not set"),
        }
    };
}

fn frames(path: &Path) -> Vec<FrameBuf> {
    let (mut reader, mut frames) = (Reader::open(path, 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Frame(frame) = reader.item() {
            frames.push(FrameBuf::from(&frame));
        }
    }
    frames
}

fn decode<'a>(decoder: &'a Decoder, path: &Path) -> Vec<Seen<'a>> {
    frames(path).iter().map(|frame| decoder.frame(&frame.frame())).collect()
}

#[test]
fn the_mixed_capture_gives_its_table() {
    let folder = corpus!().join("independent");
    let table = fs::read_to_string(folder.join("mixed.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('\t').collect()).collect();
    let seen = decode(Decoder::standard(), &folder.join("mixed.pcap"));
    assert_eq!(seen.len(), rows.len() - 1);
    for (seen, row) in seen.iter().zip(&rows[1..]) {
        let values: Vec<String> = rows[0][1..].iter().map(|name| seen.get(name)).collect();
        assert_eq!(values, row[1..], "frame {}", row[0]);
        assert_eq!(seen.packet.stop, None, "frame {}", row[0]);
        let notes = match row[0] {
            "204" => "sinc.reserved_set",
            "206" => "sinc.unknown_op",
            _ => "",
        };
        assert_eq!(seen.notes(), notes, "frame {}", row[0]);
    }
}

#[test]
fn foreign_traffic_is_not_claimed_and_icrcs_are_judged_as_the_manifest_says() {
    let folder = corpus!().join("public");
    let (manifest, mut with_roce) = (fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap(), 0);
    for line in
        manifest.lines().filter(|line| line.starts_with("formats/") || line.starts_with("encaps/"))
    {
        let name = line.split('\t').next().unwrap();
        let seen = decode(Decoder::standard(), &folder.join(name));
        for (index, seen) in seen.iter().enumerate() {
            assert!(!seen.is_claimed(), "{name}, frame {}", index + 1);
            let cause = seen.packet.stop.map(|stop| stop.cause);
            assert!(
                matches!(cause, None | Some(Cause::Cut { .. } | Cause::UnknownLink(_))),
                "{name} {index}: {cause:?}"
            );
        }
        let verdicts: Vec<bool> =
            seen.iter().filter_map(|seen| seen.packet.icrc_is_right(&seen.bytes)).collect();
        if line.contains("RoCEv2 packets") || !verdicts.is_empty() {
            let valid = verdicts.iter().filter(|&&is_right| is_right).count();
            let claim = format!(" {} RoCEv2 packets, {valid} with a valid ICRC", verdicts.len());
            assert!(line.ends_with(&claim), "{name}:{claim}");
            with_roce += 1;
        }
    }
    assert_eq!(with_roce, 5);
}

#[test]
fn odd_links_and_tunnels_are_walked_to_their_payloads() {
    let folder = corpus!().join("public");
    for (name, innermost) in [
        ("formats/bigtcp-80k.pcap", LayerKind::Tcp),
        ("formats/jumbo-7k.pcap", LayerKind::Tcp),
        ("formats/linux-cooked-v1.pcap", LayerKind::Tcp),
        ("formats/linux-cooked-v2.pcap", LayerKind::Tcp),
        ("formats/snaplen-truncated.pcap", LayerKind::Udp),
        ("formats/linktype-ipv6.pcap", LayerKind::Udp),
        ("encaps/erspan-2.pcap", LayerKind::Udp),
        ("encaps/erspan-3.pcap", LayerKind::Ipv4),
        ("encaps/mpls-over-udp.pcap", LayerKind::Ipv4),
        ("encaps/nsh-md1-ethernet.pcap", LayerKind::Udp),
        ("encaps/nsh-md2-vxlan-gpe.pcap", LayerKind::Udp),
        ("encaps/ipv6-srh.pcap", LayerKind::Ipv6),
    ] {
        for seen in decode(Decoder::standard(), &folder.join(name)) {
            assert_eq!(seen.packet.layers().last().unwrap().kind, innermost, "{name}");
        }
    }
    for seen in decode(Decoder::standard(), &folder.join("formats/fcs-present.pcap")) {
        assert_eq!(seen.packet.udp().unwrap().end(), seen.bytes.len() - 4);
    }
}

const TEN_WORDS: &str =
    "int: {hop_layouts: [{bitmap: 0xff00, fields: [node_id: 32, ingress_port: 32,
    egress_port: 32, latency: 32, queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32,
    l2_ingress_port: 32, l2_egress_port: 32, tx_utilization: 32]}]}";
const BEFORE_05: &str = "int: {hop_layouts: [{fields: [node_id: 32, ingress_port: 32, latency: 32,
    ingress_ts: 32, reserved: 1, egress_port: 31]}]}";

#[test]
fn int_is_read_as_it_was_sent() {
    let folder = corpus!().join("public/int");
    let check = |decoder: &Decoder, name: &str, number: usize, pairs: &str, notes: &str| {
        let seen = &decode(decoder, &folder.join(name))[number - 1];
        assert_eq!(seen.assert(&pairs.replace("hop.", "p4int.hop.")).notes(), notes, "{name}");
    };
    let plain = Decoder::standard();
    check(
        plain,
        "int05-report-tcp.pcap",
        1,
        "p4report.version=0 p4report.f=1 p4report.hw_id=1 p4int.shim.length=7 p4int.max_hops=32
         p4int.total_hops=3 hop.node_id=2,3,1 p4int.tail.proto=6 p4int.tail.port=1234",
        "ip.wrong_checksum p4report.by_structure ip.wrong_checksum p4int.by_structure",
    );
    let gpe_notes = "p4int.by_structure p4int.bad_gpe_flags";
    let empty = "p4int.instruction_count=3 p4int.bitmap=0xe000 hop.node_id= vxlan.vni=4660";
    check(plain, "int-draft-vxlan-gpe-empty.pcap", 1, empty, gpe_notes);
    let one_hop = "hop.node_id=589549 hop.latency=273 hop.ingress_ts=17895697";
    let name = "int-draft-vxlan-gpe-1hop.pcap";
    check(plain, name, 1, &format!("{one_hop} hop.egress_port=8"), gpe_notes);
    let own = format!("{one_hop} hop.ingress_port=8 hop.egress_port=9");
    check(&Decoder::new(BEFORE_05), name, 1, &own, &format!("{gpe_notes} p4int.profile_layout"));

    let (name, found) = ("int10-reports-4hops.pcap", "p4report.by_structure p4int.by_structure");
    let pairs =
        "p4report.node_id=4 p4int.shim.length=43 p4int.hop_ml=10 hop.node_id=4,3,2,1 hop.latency=";
    check(plain, name, 1, pairs, &format!("{found} p4int.unknown_layout p4int.reserved_set"));
    for (seen, seq) in decode(plain, &folder.join(name)).iter().zip(4411..) {
        seen.assert(&format!("{} p4report.seq={seq}", pairs.replace("hop.", "p4int.hop.")));
    }
    check(
        &Decoder::new(TEN_WORDS),
        name,
        1347,
        "hop.ingress_port=2,2,2,1 hop.egress_port=3,3,3,2 hop.latency=2355113674,2223,3760,377686
         hop.queue_id=34,34,34,34 hop.queue_occupancy=13,0,0,0
         hop.egress_ts=1471595792,1460721792,1457875792,1453602792",
        &format!("{found} p4int.profile_layout p4int.reserved_set"),
    );

    check(
        plain,
        "int21-md-reports-3hops.pcapng",
        1,
        "p4report.seq=13 p4report.node_id=3 p4int.shim.length=36 p4int.remaining_hops=7
         hop.node_id=3,4,5 hop.ingress_port=6,3,1 hop.egress_port=1,2,3 hop.latency=1221,650,907
         hop.ingress_ts=76531742546,76531419706,76531160360
         hop.egress_ts=76531743767,76531420356,76531161267",
        "ip.wrong_checksum p4report.by_structure p4report.zero_length p4report.unaligned \
         udp.wrong_checksum p4int.stale_udp_length",
    );
    check(
        plain,
        "int21-mx-report-node1.pcap",
        1,
        "p4report.version=1 p4report.node_id=1 hop.node_id=1 hop.egress_port=3 hop.latency=45190197
         hop.egress_ts=45190197",
        "p4report.by_structure p4report.bad_version p4report.zero_length p4report.unaligned \
         p4report.intermediate_mx p4report.wrong_inner_type p4int.metadata_in_mx",
    );
}

#[test]
fn the_mx_series_has_int_only_between_source_and_sink() {
    let folder = corpus!().join("public/int");
    for (name, with_int) in [
        ("0-before-source", None),
        ("1-s1-out", Some(1)),
        ("2-s2-in", Some(18)),
        ("3-s2-out", Some(1)),
        ("4-s3-in", Some(9)),
        ("5-after-sink", None),
    ] {
        let seen = decode(Decoder::standard(), &folder.join(format!("int21-mx-{name}.pcap")));
        for (seen, number) in seen.iter().zip(1..) {
            assert_eq!(seen.is_claimed(), Some(number) == with_int, "{name} {number}");
            if seen.is_claimed() {
                seen.assert(
                    "p4int.shim.type=3 p4int.shim.length=3 p4int.bitmap=0xff00 p4int.hop.node_id=",
                );
                assert_eq!(seen.notes(), "udp.wrong_checksum");
            }
        }
    }
}

/// The field that a key of the vectors stands for, in the part of a frame that `prefix` names.
fn field_name(prefix: &str, key: &str) -> Option<String> {
    const RENAMED: &str = "ver=version original_dscp=dscp original_port=port original_proto=proto
        next_protocol=next_proto remaining_hop_count=remaining_hops instruction_bitmap=bitmap
        domain_id=domain max_hop_count=max_hops total_hop_count=total_hops ingress_if=ingress_port
        egress_if=egress_port hop_latency=latency l2_ingress_if=l2_ingress_port ds_hex=ds
        l2_egress_if=l2_egress_port tx_util=tx_utilization dest_port=port sequence=seq nprot=next_proto
        nproto=next_proto report_length=length rep_md_bits=md_bits source_inserted_hex=source_inserted";
    if matches!(
        key,
        "offset" | "size" | "version" | "carrier" | "inner_size" | "data_hex" | "option_class"
    ) {
        return None;
    }
    let mut pairs = RENAMED.split_whitespace().filter_map(|pair| pair.split_once('='));
    Some(format!(
        "{prefix}{}",
        pairs.find(|(theirs, _)| *theirs == key).map_or(key, |(_, ours)| ours)
    ))
}

fn gather(prefix: &str, expected: &Value, fields: &mut BTreeMap<String, Vec<String>>) {
    let Value::Object(keys) = expected else {
        return expected.as_array().unwrap().iter().for_each(|item| gather(prefix, item, fields));
    };
    // The vectors allow the body of a destination header to stay opaque.
    let is_destination = expected["shim"]["type"] == 2;
    for (key, value) in keys.iter().filter(|(key, _)| !is_destination || *key == "shim") {
        let inner = match key.as_str() {
            "int" => "p4int.".into(),
            "report" => "p4report.".into(),
            "header" | "reports" | "metadata" => prefix.into(),
            "shim" | "tail" | "hops" | "tlvs" => format!("{prefix}{}.", key.trim_end_matches('s')),
            _ => {
                let text = value.as_str().map_or(value.to_string(), String::from);
                if let Some(name) = field_name(prefix, key) {
                    fields.entry(name).or_default().push(text);
                }
                continue;
            }
        };
        gather(&inner, value, fields);
    }
}

#[test]
fn the_specifications_examples() {
    let vectors = fs::read(corpus!().join("../specs/int-examples.json")).unwrap();
    let vectors: Value = serde_json::from_slice(&vectors).unwrap();
    let marked = Decoder::new("int: {probe_marker: 0x494e545f50524f42}");
    let examples = vectors["examples"].as_array().unwrap();
    assert_eq!(examples.len(), 38);
    for example in examples {
        let (id, bytes) = (example["id"].as_str().unwrap(), hex(example["hex"].as_str().unwrap()));
        let seen = if id.starts_with("probe") { marked.bytes(&bytes) } else { see(&bytes) };
        if let Some(rule) = example["violates"][0].as_str() {
            let notes = [
                ("I3", "p4int.bad_length"),
                ("I4", "p4int.bad_stack"),
                ("R5", "p4report.bad_md_length"),
            ];
            let note = notes.iter().find(|(id, _)| *id == rule).unwrap().1;
            assert!(seen.notes().contains(note), "{id}: {}", seen.notes());
            continue;
        }
        assert!(matches!(&*seen.notes(), "" | "p4int.by_structure"), "{id}: {}", seen.messages());
        assert_eq!(seen.packet.stop, None, "{id}");
        let mut fields = BTreeMap::new();
        gather("", &example["expect"], &mut fields);
        let plain = |text: &str| match text.starts_with("0x") {
            true => units::parse_integer(text).unwrap().to_string(),
            false => text.into(),
        };
        for (name, values) in fields {
            let expected: Vec<_> = values.iter().map(|value| plain(value)).collect();
            assert_eq!(
                seen.get(&name).split(',').map(plain).collect::<Vec<_>>(),
                expected,
                "{id}: {name}"
            );
        }
        let shims = seen
            .packet
            .layers()
            .iter()
            .filter(|layer| format!("{:?}", layer.kind).starts_with("IntShim"));
        let offsets = example["expect"]["int"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|int| int["offset"].as_u64().unwrap());
        assert!(shims.map(|shim| shim.start() as u64).eq(offsets), "{id}");
    }
}

//! The worked examples of the INT and Telemetry Report specifications.

use crate::support::*;
use serde_json::Value;
use sinckit_wire::{Frame, FrameBuf, text};
use std::collections::BTreeMap;

/// Where the examples' keys differ from the ends of our names.
const RENAMED: [(&str, &str); 24] = [
    ("ver", "version"),
    ("sequence", "seq"),
    ("report_length", "length"),
    ("rep_md_bits", "md_bits"),
    ("nprot", "next_proto"),
    ("nproto", "next_proto"),
    ("next_protocol", "next_proto"),
    ("original_dscp", "dscp"),
    ("original_port", "port"),
    ("original_proto", "proto"),
    ("dest_port", "port"),
    ("remaining_hop_count", "remaining_hops"),
    ("max_hop_count", "max_hops"),
    ("total_hop_count", "total_hops"),
    ("instruction_bitmap", "bitmap"),
    ("domain_id", "domain"),
    ("ingress_if", "ingress_port"),
    ("egress_if", "egress_port"),
    ("l2_ingress_if", "l2_ingress_port"),
    ("l2_egress_if", "l2_egress_port"),
    ("hop_latency", "latency"),
    ("tx_util", "tx_utilization"),
    ("ds_hex", "ds"),
    ("source_inserted_hex", "source_inserted"),
];

/// Every value of each field, in wire order.
type Fields = BTreeMap<String, Vec<Value>>;

fn collect(prefix: &str, expected: &Value, fields: &mut Fields) {
    if let Value::Array(items) = expected {
        return items.iter().for_each(|item| collect(prefix, item, fields));
    }
    // The examples allow the body of a destination header to stay opaque.
    let is_shown = |(key, _): &(&String, _)| expected["shim"]["type"] != 2 || *key == "shim";
    for (key, value) in expected.as_object().unwrap().iter().filter(is_shown) {
        let name = RENAMED.iter().find(|(theirs, _)| theirs == key).map_or(&key[..], |row| row.1);
        let mut add = |name: String, value| fields.entry(name).or_default().push(value);
        match (key.as_str(), value.as_str()) {
            // These describe the example, and are no fields.
            ("offset" | "size" | "version" | "carrier" | "inner_size", _) | (_, Some("")) => {}
            // The packet in a TLV is decoded, and not shown as bytes.
            ("data_hex", _) if expected["type"] != 0 => {}
            ("data_hex", _) => add("p4report.data".into(), value.clone()),
            ("option_class", _) => add("geneve.option.class".into(), value.clone()),
            ("header" | "reports" | "metadata", _) => collect(prefix, value, fields),
            ("shim" | "hops" | "tail" | "tlvs", _) => {
                collect(&format!("{prefix}.{}", key.trim_end_matches('s')), value, fields);
            }
            (_, Some(hex)) if hex.starts_with("0x") => {
                add(format!("{prefix}.{name}"), u64::from_str_radix(&hex[2..], 16).unwrap().into());
            }
            _ => add(format!("{prefix}.{name}"), value.clone()),
        }
    }
}

#[test]
fn each_example_gives_its_values_or_its_violation() {
    let Some(path) = corpus("../specs/int-examples.json") else { return };
    let document: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let marker = document["chosen_values"]["probe_marker_hex"].as_str().unwrap();
    let examples = document["examples"].as_array().unwrap();
    assert!(examples.len() > 30);
    for example in examples {
        let id = example["id"].as_str().unwrap();
        let bytes = text::parse_hex(example["hex"].as_str().unwrap()).unwrap();
        let capture = Capture::of_frames(&[FrameBuf::from(&Frame::ethernet(0, &bytes))]);
        let json = |args: &[&str]| -> Value {
            let args = [&["-T", "json"], args].concat();
            let printed = match id.starts_with("probe") {
                true => {
                    decode_under(&format!("int: {{probe_marker: 0x{marker}}}"), &capture, &args)
                }
                false => decode(&capture, &args),
            };
            serde_json::from_str(&printed.out).unwrap()
        };
        let whole = json(&[]);
        let notes = whole["notes"].as_array().unwrap();
        let is_faulted = notes.iter().any(|note| note["severity"] != "note");
        assert_eq!(is_faulted, example.get("violates").is_some(), "{id}: {notes:?}");

        let mut expected = Fields::new();
        for (key, prefix) in [("int", "p4int"), ("report", "p4report")] {
            example["expect"].get(key).inspect(|part| collect(prefix, part, &mut expected));
        }
        if !is_faulted {
            let names: Vec<&str> = expected.keys().map(String::as_str).collect();
            let found: Fields = serde_json::from_value(json(&["-e", &names.join(",")])).unwrap();
            assert_eq!(found, expected, "{id}");
        }
    }
}

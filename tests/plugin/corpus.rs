//! Captures that others made. The tests of `decode` hold it to all their expected values; here the
//! plugin is held to `decode`, and to the chief values directly.

use crate::support::{Capture, corpus, frames};
use crate::tshark::{DEFAULT, Tshark};
use sinckit_wire::{Frame, FrameBuf, text};
use std::fs;
use std::path::Path;

/// The frames of all captures in a folder, by file name.
pub fn frames_in(folder: &Path) -> Vec<FrameBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.retain(|path| path.to_string_lossy().contains(".pcap"));
    let all = paths.iter().flat_map(|path| frames(path));
    all.map(|frame| FrameBuf { port: Default::default(), ..frame }).collect()
}

#[test]
fn an_independent_implementations_fields_are_the_plugins() {
    let Some((folder, tshark)) = corpus("independent").zip(Tshark::with_plugin(DEFAULT)) else {
        return;
    };
    let table = fs::read_to_string(folder.join("mixed.tsv")).unwrap().replace('\t', " ");
    let (names, expected) = table.split_once('\n').unwrap();
    let shown = tshark.rows(&folder.join("mixed.pcap"), &[], &names.replace(' ', ","));
    assert_eq!(shown, expected.lines().collect::<Vec<_>>());
    tshark.assert_equals_decode(&folder.join("mixed.pcap"));
}

#[test]
fn int_as_it_is_really_sent() {
    let Some((folder, tshark)) = corpus("public/int").zip(Tshark::with_plugin(DEFAULT)) else {
        return;
    };
    let capture = Capture::of_frames(&frames_in(&folder));
    tshark.assert_equals_decode(&capture);
    let mut shown = tshark.rows(&capture, &["-Y", "p4int"], "p4int.hop.node_id,p4int.hop.latency");
    shown.sort();
    shown.dedup();
    let expected = [
        " ",
        "1 45190197",
        "2,3,1 ",
        "3,4,5 1221,650,907",
        "3,4,5 2300,595,913",
        "4,3,2,1 ",
        "589549 273",
    ];
    assert_eq!(shown, expected);
}

#[test]
fn a_producers_own_hop_layout() {
    let profile = "int: {hop_layouts: [fields: [node_id: 32, ingress_port: 32, egress_port: 32, \
                   latency: 32, queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32, \
                   reserved: 64, tx_utilization: 32]]}";
    let path = corpus("public/int/int10-reports-4hops.pcap");
    let Some((path, tshark)) = path.zip(Tshark::with_plugin(profile)) else { return };
    let all = frames(&path);
    let capture = Capture::of_frames(&[all[0].clone(), all[1346].clone()]);
    let shown = tshark.rows(&capture, &[], "p4int.hop.latency,p4int.hop.queue_occupancy");
    assert_eq!(
        shown,
        ["2354114268,418,405,402617 39,0,0,1", "2355113674,2223,3760,377686 13,0,0,0"]
    );
    tshark.assert_equals_decode(&capture);
}

#[test]
fn the_specifications_examples() {
    let Some(path) = corpus("../specs/int-examples.json") else { return };
    let document: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let marker = document["chosen_values"]["probe_marker_hex"].as_str().unwrap();
    let Some(tshark) = Tshark::with_plugin(&format!("int: {{probe_marker: 0x{marker}}}")) else {
        return;
    };
    let examples = document["examples"].as_array().unwrap();
    let as_frame = |example: &serde_json::Value| {
        let bytes = text::parse_hex(example["hex"].as_str().unwrap()).unwrap();
        FrameBuf::from(&Frame::ethernet(0, &bytes))
    };
    let capture = Capture::of_frames(&examples.iter().map(as_frame).collect::<Vec<_>>());
    tshark.assert_equals_decode(&capture);
    let shown = tshark.rows(&capture, &[], "p4int.hop.node_id");
    for (example, shown) in examples.iter().zip(shown).filter(|(one, _)| one["violates"].is_null())
    {
        let headers = example["expect"]["int"].as_array().into_iter().flatten();
        let hops = headers.flat_map(|header| header["hops"].as_array()).flatten();
        let nodes: Vec<_> =
            hops.flat_map(|hop| hop.get("node_id")).map(|id| id.to_string()).collect();
        assert_eq!(shown, nodes.join(","), "{}", example["id"]);
    }
}

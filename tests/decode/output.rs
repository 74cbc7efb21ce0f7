//! The forms of output, and the options that choose them.

use crate::support::*;
use assert_cmd::cargo_bin_cmd;
use serde_json::{Value, json};
use sinckit_wire::{FieldTable, FrameBuf, Profile};

const SUM: &str = "group: 7, op: sum, type: i32, values: [1, -2, 3, 4, 5], vlan: 100";
const FLOATS: &str = "op: sum, type: f32, values: [0.1, inf]";

#[test]
fn the_manuals_examples_print_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    let mut craft = cargo_bin_cmd!("sinckit");
    craft.args(["gen", "examples/every-format.yaml", "-o"]).arg(folder.path().join("all.pcapng"));
    run(&mut craft, 0);
    let manual = include_str!("../../docs/decode.md").replace("\r\n", "\n");
    let blocks = manual.split("```console\n").skip(1).flat_map(|rest| rest.split("```").next());
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("$ sinckit ").skip(1)).collect();
    assert!(examples.len() > 5);
    for example in examples {
        let (line, expected) = example.split_once('\n').unwrap();
        let words = line.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let output = cargo_bin_cmd!("sinckit").current_dir(&folder).args(words).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let mut rest = printed.as_str();
        for part in expected.split("…\n") {
            rest = rest.split_once(part).unwrap_or_else(|| panic!("{line}:\n{printed}")).1;
        }
        assert!(expected.contains("…\n") || printed == expected, "{line}:\n{printed}");
    }
}

#[test]
fn the_field_reference_is_current() {
    let page = run(cargo_bin_cmd!("sinckit").args(["decode", "--list-fields=markdown"]), 0).out;
    let is_current = page == include_str!("../../docs/fields.md").replace("\r\n", "\n");
    assert!(is_current, "run `sinckit decode --list-fields=markdown > docs/fields.md`");
}

#[test]
fn every_listed_name_is_unique_and_a_column_and_a_filter() {
    let list = run(cargo_bin_cmd!("sinckit").args(["decode", "--list-fields"]), 0).out;
    let mut names: Vec<&str> = list.lines().map(|line| line.split('\t').next().unwrap()).collect();
    let args = ["-e", &names.join(","), "-Y", &names.join(" or ")];
    let printed = decode(&Capture::of_packets(&[SUM]), &args).out;
    names.sort_unstable();
    names.dedup();
    assert_eq!(printed.split('\t').count(), names.len());
}

#[test]
fn columns_have_the_values_of_the_layers() {
    let whole = frames(&Capture::of_every_format());
    let cut = |less: usize| {
        whole.iter().map(move |frame| FrameBuf {
            bytes: frame.bytes[..frame.bytes.len().saturating_sub(less)].into(),
            ..frame.clone()
        })
    };
    let capture = Capture::of_frames(&[0, 7, 13].into_iter().flat_map(cut).collect::<Vec<_>>());
    let table = FieldTable::compile(&Profile::default());
    let names: Vec<&str> = table.fields().iter().map(|field| field.name).collect();
    let profile = "int: {hop_layouts: [fields: [latency: 20, reserved: 4, node_id: 40]]}";
    for profile in ["{}", profile] {
        let print = |args: &[&str]| decode_under(profile, &capture, args).out;
        let columns = print(&["-T", "json", "-e", &names.join(",")]);
        for (columns, frame) in columns.lines().zip(print(&["-T", "json"]).lines()) {
            let [columns, frame]: [Value; 2] = [columns, frame].map(|line| line.parse().unwrap());
            for name in &names {
                let found = frame["layers"].as_array().unwrap().iter();
                let found = found.filter_map(|layer| layer["fields"].get(name));
                let found =
                    found.flat_map(|one| one.as_array().cloned().unwrap_or([one.clone()].into()));
                assert_eq!(columns[name], found.collect::<Value>(), "{name} in {frame}");
            }
        }
    }
}

#[test]
fn a_summary_says_what_a_frame_is() {
    let capture = Capture::of_packets(&[
        SUM,
        "op: cas, type: u32, key: 3, expected: 1, new: 2, fields: {sinc.done: 1, sinc.result: 1}",
        "headers: [mpls, copy, ip, udp], elements: 1, fields: {sinc.copy.done: 1}",
        "headers: [ip, udp, notification], fields: {ccm.notify.type: 2}",
        "headers: [ip, udp, {int: {hops: 2}}], payload: 4, fields: {p4int.e: 1}",
        "headers: [ip, udp, bth, cnp]",
    ]);
    let lines = rows(&capture, "decode.protocol,decode.info");
    assert_has(&lines[0], &["SINC sum i32 request group=7", "values=1,-2,3,4,… (5); via VLAN 100"]);
    assert_has(&lines[1], &["cas u32 result", "key=3 expected=1 new=2 result=1"]);
    assert_has(&lines[2], &["sum i32 result", "via MPLS 62000"]);
    assert_has(&lines[3], &["CCM CC release for "]);
    assert_has(&lines[4], &["INT-MD", " E hops=2 path=1>2"]);
    assert_has(&lines[5], &["RoCEv2 CNP"]);
}

#[test]
fn json_has_numbers_lists_and_no_invalid_floats() {
    let capture = Capture::of_packets(&[FLOATS]);
    let json = |args: &[&str]| -> Value {
        serde_json::from_str(&decode(&capture, &[&["-T", "json"], args].concat()).out).unwrap()
    };
    let fields = "frame.number,frame.time_delta,sinc.value,eth.type,vlan.id,sinc,ccm,sinc";
    let expected = json!({
        "frame.number": 1, "frame.time_delta": "0.000000000", "sinc.value": [0.1, "inf"],
        "eth.type": [0x0800], "vlan.id": [], "sinc": true, "ccm": false,
    });
    assert_eq!(json(&["-e", fields]), expected);
    let layer = &json(&[])["layers"][3];
    assert_eq!((&layer["protocol"], &layer["offset"]), (&json!("sinc"), &json!(42)));
    assert_eq!(layer["fields"]["sinc.value"], json!([0.1, "inf"]));
    assert_eq!(layer["fields"]["sinc.data"], "3dcccccd7f800000");
}

#[test]
fn csv_quotes_lists_and_keeps_empty_rows() {
    let capture = Capture::of_packets(&[SUM, FLOATS]);
    let csv = |fields| decode(&capture, &["-T", "csv", "-e", fields]).out;
    assert_eq!(csv("vlan.id,sinc.value"), "vlan.id,sinc.value\n100,\"1,-2,3,4,5\"\n,\"0.1,inf\"\n");
    assert_eq!(csv("vlan.id"), "vlan.id\n100\n\"\"\n");
}

#[cfg(unix)]
#[test]
fn a_files_name_stays_text() {
    let (name, capture) = ("=a\"b\\,\n\x1B[2J.pcap", Capture::of_packets(&[SUM]));
    std::fs::copy(&*capture, capture.with_file_name(name)).unwrap();
    let print = |args: &[&str]| {
        run(command(name.as_ref(), args).current_dir(capture.parent().unwrap()), 0).out
    };
    let csv = print(&["-T", "csv", "-e", "decode.file"]);
    assert_eq!(csv, "decode.file\n\"'=a\"\"b\\,\\n\\u{1b}[2J.pcap\"\n");
    let json: Value = serde_json::from_str(&print(&["-T", "json"])).unwrap();
    assert_eq!(json["decode.file"], "=a\"b\\,\\n\\u{1b}[2J.pcap");
    assert!(print(&[name]).starts_with("==> =a\"b\\,\\n\\u{1b}[2J.pcap <==\n"));
}

#[test]
fn the_count_is_of_printed_frames_in_all_files() {
    let capture = Capture::of_packets(&["count: 4"]);
    let mut twice = command(&capture, &["-c", "3", "-Y", "frame.number & 1", "-e", "frame.number"]);
    assert_eq!(run(twice.arg(&*capture), 0).out, "1\n3\n1\n");
}

#[test]
fn bad_usage_prints_no_frames() {
    let capture = Capture::of_packets(&[SUM]);
    for (args, said) in [
        (&["-e", "sinc.grop"][..], "did you mean `sinc.group`?"),
        (&["-e", "_ws.col.Info"], "try `decode.info`"),
        (&["-T", "fields"], "needs a field"),
        (&["-V", "-e", "sinc.seq"], "cannot be used with"),
        (&["-Y", "sinc.seq = 1"], "    sinc.seq = 1\n             ^\n"),
    ] {
        let printed = run(&mut command(&capture, args), 2);
        assert_eq!(printed.out, "");
        assert_has(&printed.err, &[said]);
    }
}

#[test]
fn a_filter_finds_nan_as_the_plugin_does() {
    let capture =
        Capture::of_packets(&["type: f32, values: [1, nan]", "type: f32, values: [1, 2]"]);
    for (filter, numbers) in
        [("sinc.value == \"NaN\"", "1\n"), ("sinc.value != nan", "2\n"), ("sinc.value > nan", "")]
    {
        assert_eq!(
            decode(&capture, &["-Y", filter, "-e", "frame.number"]).out,
            numbers,
            "{filter}"
        );
    }
}

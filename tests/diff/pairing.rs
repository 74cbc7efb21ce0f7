//! Which frames are held against each other.

use crate::support::{Capture, assert_has, frames, run};
use crate::{command, diff, differing, rewritten};
use serde_json::json;

#[test]
fn order_and_times_may_differ_and_a_result_may_come_from_any_source() {
    let a = Capture::of_scenario(
        "traffic: [reduce: {rounds: 50}, sequencer: {group: 2, requests: 20}]",
    );
    let mut shuffled = frames(&rewritten(&a, "-t 1000"));
    shuffled.chunks_mut(37).for_each(<[_]>::reverse);
    let b = Capture::of_frames(&shuffled);
    assert_eq!(differing(&a, &b, ""), "");
    assert_eq!(differing(&a, &rewritten(&b, "--ttl 3"), "--window 37"), "ip.ttl");
    assert_has(&run(&mut command(&a, &b, "--window 5"), 1).out, &["a larger --window"]);

    let result = |source| {
        Capture::of_packets(&[&format!(
            "values: [1], fields: {{sinc.done: 1, sinc.source: {source}}}"
        )])
    };
    assert_eq!(differing(&result(1), &result(2), ""), "sinc.source");
}

#[test]
fn a_missing_packet_does_not_shift_its_flow() {
    let flow = "headers: [ip, tcp], payload: 20, count: 300, fields: {tcp.seq_raw: {increment: {step: 20}}}";
    let a = Capture::of_packets(&[flow]);
    let lacking = rewritten(&a, "-Y frame.number!=5");
    for (edit, differing) in [("--where frame.number==200", 1), ("", 299)] {
        let b = rewritten(&lacking, &format!("{edit} --ttl 3"));
        for window in ["", "--window 8"] {
            let report = diff(&a, &b, window);
            assert_eq!(report["unpaired"], json!({"a": 1, "b": 0}), "{edit} {window}");
            assert_eq!(report["differing_pairs"], differing);
            assert_eq!(report["fields"].as_array().unwrap().len(), 1);
            assert_eq!(diff(&b, &a, window)["unpaired"], json!({"a": 0, "b": 1}));
        }
    }
}

#[test]
fn steady_extra_traffic_does_not_use_up_the_window() {
    let work = "reduce: {rounds: 500, seq: 0}";
    let a = Capture::of_scenario(&format!("traffic: [{work}]"));
    let b = Capture::of_scenario(&format!(
        "traffic: [{work}, packet: {{payload: 9, count: 4000, rate: 2Mpps}}]"
    ));
    for (b, differing) in [(rewritten(&b, "--ttl 3"), 2000), (b, 0)] {
        let report = diff(&a, &b, "--window 10");
        assert_eq!(report["unpaired"], json!({"a": 0, "b": 4000}));
        assert_eq!(report["differing_pairs"], differing);
    }
}

#[test]
fn an_ignored_field_is_no_part_of_an_identity() {
    let a = Capture::of_packets(&["count: 3", "count: 3, payload: 5"]);
    let b = rewritten(&a, "--groupmap 1:2 -S 0.0.0.0/0:10.0.0.0/8 --ttl 3");
    assert_has(&run(&mut command(&a, &b, ""), 3).out, &["INCONCLUSIVE", "--by-order"]);
    assert_eq!(differing(&a, &b, "-I sinc.group,ip.src"), "ip.ttl");
    assert_eq!(differing(&a, &b, "--by-order"), "ip.src ip.ttl sinc.group");
}

#[test]
fn a_packet_on_another_port_differs() {
    let a = Capture::of_packets(&["ip: 4"]);
    let mut moved = frames(&a);
    moved[0].port = 1;
    let b = Capture::of_frames(&moved);
    assert_eq!(differing(&a, &b, ""), "frame.interface_id");
    assert_eq!(differing(&a, &b, "-I frame.*"), "");
}

#[test]
fn nothing_compared_is_never_the_same() {
    let (a, empty) = (Capture::of_packets(&["ip: 4"]), Capture::of_frames(&[]));
    assert_eq!(diff(&empty, &empty, "")["verdict"], "inconclusive");
    assert_eq!(diff(&a, &empty, "")["notes"], json!(["B has no frame"]));
    assert_has(&run(&mut command(&a, &a, "-Y tcp"), 3).out, &["no frame that passes the filter"]);
}

#[test]
fn a_frame_that_is_cut_before_its_identity_finds_its_whole() {
    let whole = Capture::of_scenario(
        "traffic: [reduce: {rounds: 50, tunnel: geneve}, lock: {group: 2, requests: 50, ip: 6}]",
    );
    for snap in [20, 40, 50, 64, 96, 110] {
        let cut = rewritten(&whole, &format!("--snaplen {snap}"));
        for report in [diff(&whole, &cut, ""), diff(&cut, &whole, "--window 8")] {
            assert_eq!([&report["verdict"], &report["pairs"]], [&json!("same"), &json!(400)]);
        }
    }
    let other = rewritten(&whole, "--snaplen 40 --pnat 192.0.2.3:192.0.2.9");
    assert_eq!(diff(&whole, &other, "")["unpaired"], json!({"a": 200, "b": 200}));
}

//! What it makes of a capture, and what it writes.

use crate::lab::*;
use serde_json::json;
use std::net::TcpListener;
use std::path::Path;

#[test]
fn a_stall_is_in_the_summary_the_state_the_events_and_the_metrics() {
    let lab = Lab::with_losses([280].into_iter());
    let summary = lab.run("monitor in.pcapng --json s.json --events e.jsonl --metrics m.prom", &[]);
    let stall = "group 7 stalled at SeqNum 280: source 3's contribution was lost";
    let lost = ["No frame was dropped.", "Nothing was evicted."];
    assert_has(&summary, &["1,199 frames", stall, lost[0], lost[1], "--events took 2 events."]);

    let state = lab.json("s.json");
    assert_eq!((&state["schema"], &state["phase"]), (&json!(1), &json!("ended")));
    assert_eq!(state["groups"]["rows"][0]["batches"]["timed_out"], 1);
    let events = lines(&lab.read("e.jsonl"));
    assert_eq!(column(&events, "event"), json!(["stall", "resumed"]));
    assert_eq!(column(&events, "seq"), json!([280, 280]));
    assert_eq!(events[0]["suspects"][0]["source"], 3);
    assert_has(
        &lab.read("m.prom"),
        &[
            "\nsinckit_frames_total 1199\n",
            "\nsinckit_group_batches_total{group=\"7\",ending=\"timed-out\"} 1\n",
            "\nsinckit_events_total{kind=\"stall\"} 1\n",
            "\n# EOF\n",
        ],
    );
    let picked = lab.run("monitor in.pcapng --events - --kind resumed,finding", &[]);
    assert_eq!(lines(&picked), json!([events[1]]));
}

#[test]
fn each_event_has_a_listed_kind_a_sentence_and_no_key_twice() {
    let lab = Lab::new();
    lab.write("s.yaml", "traffic: [reduce: {rounds: 120, loopback: true}]");
    lab.run("gen s.yaml -o in.pcapng", &[]);
    lab.run("switch --in in.pcapng -o out.pcapng --fault bit-flip", &[]);
    for (input, kinds) in [
        ("--demo --no-verify", &["stall", "notification", "hot-spot", "latency"][..]),
        ("in.pcapng out.pcapng", &["finding"]),
    ] {
        let text = lab.run(&format!("monitor {input} --events - --json s.json"), &[]);
        let (counted, events) = (lab.json("s.json")["events"].clone(), lines(&text));
        let events = events.as_array().unwrap();
        for (kind, count) in counted.as_object().unwrap() {
            assert_eq!(*count, events.iter().filter(|it| it["event"] == **kind).count(), "{kind}");
        }
        kinds.iter().for_each(|kind| assert_ne!(counted[kind], 0, "{kind}"));
        for (line, event) in text.lines().zip(events) {
            assert!(event["text"].as_str().unwrap().contains(' '), "{line}");
            let keys = |text: &str| text.matches("\":").count();
            assert_eq!(keys(line), keys(&event.to_string()), "{line}");
        }
    }
}

#[test]
fn a_crowd_of_groups_is_evicted_aloud_and_has_few_series() {
    let lab = Lab::new();
    let fields = "fields: {sinc.group: {increment: {start: 1}}}";
    lab.write("s.yaml", &format!("traffic: [reduce: {{sources: 1, rounds: 66000, {fields}}}]"));
    lab.run("gen s.yaml -o in.pcapng", &[]);
    assert_has(&lab.run("monitor in.pcapng --metrics m --no-verify", &[]), &["evicted 464 groups"]);
    let metrics = lab.read("m");
    assert_has(&metrics, &["sinckit_evicted_total{table=\"groups\"} 464\n"]);
    assert_eq!(metrics.matches("sinckit_group_stalled{").count(), 256);
}

#[test]
fn bad_usage_is_named_and_writes_nothing() {
    let (lab, taken) =
        (Lab::with_losses([5].into_iter()), TcpListener::bind("127.0.0.1:0").unwrap());
    for (words, named) in [
        ("s.yaml", "s.yaml"),
        ("in.pcapng --kind stal", "stall"),
        ("in.pcapng --duration 1", "--duration is for a live input"),
        ("in.pcapng --json in.pcapng", "is also an input"),
        ("in.pcapng --json no/s.json", "there is no folder no"),
        ("in.pcapng --json - --metrics -", "given twice"),
        ("in.pcapng --webhook https://127.0.0.1/", "no TLS"),
        ("in.pcapng --webhook 127.0.0.1", "write it like http://"),
        (&format!("in.pcapng --listen {}", taken.local_addr().unwrap()), "cannot listen on 127"),
    ] {
        let run = lab.attempt(&format!("monitor {words} --events e"), &[]).code(2);
        assert_has(&String::from_utf8_lossy(&run.get_output().stderr), &[named]);
        assert!(!lab.path("e").exists(), "{words}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn events_that_cannot_be_written_are_an_error() {
    let run =
        Lab::with_losses([5].into_iter()).attempt("monitor in.pcapng --events /dev/full", &[]);
    let output = run.code(2).get_output().clone();
    assert_has(&String::from_utf8_lossy(&output.stdout), &["failed on 2"]);
}

#[test]
fn the_public_captures_give_their_paths_and_latencies() {
    let Some(corpus) = std::env::var_os("SINCKIT_CORPUS") else { return };
    let lab = Lab::new();
    lab.write(
        "wide.yaml",
        "int: {hop_layouts: [fields: [node_id: 32, ingress_port: 32, egress_port: 32, latency: 32,
          queue_id: 8, queue_occupancy: 24, ingress_ts: 32, egress_ts: 32, reserved: 32,
          reserved: 32, reserved: 32]]}",
    );
    // The latencies are those of the last frame, by node.
    let (three, four) = ("int21-md-reports-3hops.pcapng", "int10-reports-4hops.pcap");
    for (name, profile, paths, latencies) in [
        ("int05-report-tcp.pcap", "", json!([[1, 3, 2]]), json!([null, null, null])),
        ("int-draft-vxlan-gpe-empty.pcap", "", json!([]), json!([])),
        ("int-draft-vxlan-gpe-1hop.pcap", "", json!([[589549]]), json!([273])),
        (three, "", json!([[5, 4, 3]]), json!([2300, 595, 913])),
        (four, "", json!([[1, 2, 3, 4]]), json!([null, null, null, null])),
        (
            four,
            " --profile wide.yaml",
            json!([[1, 2, 3, 4]]),
            json!([377686, 3760, 2223, 2355113674u32]),
        ),
        ("int21-mx-report-node1.pcap", "", json!([[1]]), json!([45190197])),
        ("int21-mx-3-s2-out.pcap", "", json!([]), json!([])),
    ] {
        let path = Path::new(&corpus).join("public/int").join(name);
        lab.run(&format!("monitor --json s.json{profile}"), &[path.to_str().unwrap()]);
        let fabric = &lab.json("s.json")["fabric"];
        assert_eq!(column(&fabric["paths"]["rows"], "nodes"), paths, "{name}");
        assert_eq!(column(&fabric["ports"]["rows"], "latency"), latencies, "{name}");
    }
}

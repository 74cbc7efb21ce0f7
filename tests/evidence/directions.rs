//! Where the direction of a frame comes from.

use crate::support::{Run, TRAFFIC, bare, is_input};
use sinckit_replay::Marks;
use sinckit_wire::{Direction, FrameBuf};

#[test]
fn a_mirror_port_is_read_by_its_traffic_also_from_a_pipe() {
    let run = Run::new(TRAFFIC, "--variation fallback");
    run.save_where("all.pcap", |_| true);
    let file = run.verify("all.pcap", 0).has("directions are inferred from the traffic");
    let apart = run.verify("--in sent.pcapng --out came.pcapng", 0);
    assert_eq!(file.report["operations"], apart.report["operations"]);
    assert!(file.report["operations"][0]["fallback"].as_u64() > Some(0));
    let mut reports = [run.sinckit("verify --json - -", 0, Some("all.pcap")).report, file.report];
    for report in &mut reports {
        // The one has the file's name, and the other takes a second reading.
        report.as_object_mut().unwrap().retain(|key, _| key != "captures" && key != "latency");
    }
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn a_fault_in_one_capture_is_named_and_its_artifact_repeats_it() {
    let run = Run::new(TRAFFIC, "--fault bit-flip");
    run.save_where("all.pcap", |_| true);
    run.verify("all.pcap --artifacts kept", 1).has("FAIL: batch.value (2 violations)");
    run.verify("kept/001-batch.value.pcapng", 1).has("FAIL: batch.value (1 violation)");
}

#[test]
fn flags_are_the_switchs_or_a_testers_and_a_mirrors_say_nothing() {
    let run = Run::new(TRAFFIC, "");
    let flagged = |input, output| {
        let flag = move |frame: &FrameBuf| if is_input(frame) { input } else { output };
        run.frames.iter().map(move |frame| FrameBuf { direction: flag(frame), ..frame.clone() })
    };
    run.save("switch.pcapng", &[], flagged(Direction::In, Direction::Out));
    run.save("tester.pcapng", &[], flagged(Direction::Out, Direction::In));
    run.save(
        "mirror.pcapng",
        &[],
        flagged(Direction::In, Direction::In).map(|frame| FrameBuf { port: 0, ..frame }),
    );
    let marks = Marks { switch_directions: true, ..Marks::default() };
    run.writer("marked.pcapng", &[], run.frames.clone()).finish(marks).unwrap();
    for (line, words) in [
        ("switch.pcapng", "are inferred to be the switch's"),
        ("tester.pcapng", "are inferred to be a tester's"),
        ("tester.pcapng --view tester", "and are a tester's"),
        ("marked.pcapng", "and are the switch's"),
        ("mirror.pcapng", "inferred from the traffic"),
        ("mirror.pcapng --view mirror", "inferred from the traffic"),
    ] {
        assert_eq!(run.verify(line, 0).has(words).sinc(), [600, 300], "{line}");
    }
}

#[test]
fn the_setup_gives_directions_by_file_or_by_mac() {
    let run = Run::new(TRAFFIC, "--fault forwarded-and-counted");
    run.save_where("all.pcap", |_| true);
    assert!(run.verify("all.pcap", 3).not_judged("batch.once"));
    run.save_where("tap-rx.pcap", is_input);
    run.save_where("tap-tx.pcap", |frame| !is_input(frame));
    run.write("taps.yaml", "capture: {in: ['*-rx.pcap'], out: [tap-tx.pcap]}");
    run.verify("tap-tx.pcap tap-rx.pcap --setup taps.yaml", 1)
        .has("come from the setup")
        .has("FAIL: batch.once");

    let routed = run.frames.iter().map(|frame| {
        let mut routed = bare(frame);
        routed.bytes[if is_input(frame) { 0..6 } else { 6..12 }].fill(0x0A);
        routed
    });
    run.save("routed.pcap", &[], routed);
    run.write("macs.yaml", "capture: {switch_macs: ['0a:0a:0a:0a:0a:0a']}");
    run.verify("routed.pcap --setup macs.yaml", 1)
        .has("come from the setup")
        .has("FAIL: batch.once");
    run.write("both.yaml", "capture: {in: [a], out: [a]}");
    run.verify("all.pcap --setup both.yaml", 2).has("both.yaml:1: capture.out[0]");
}

#[test]
fn every_role_is_judged_on_one_capture() {
    for (role, tunnel, fault, rule) in [
        ("ingress-proxy", "none", "copy-stale", "proxy.encap"),
        ("egress-proxy", "nsh", "tunnel-kept", "proxy.decap"),
        ("destination", "none", "last-one-wins", "batch.value"),
    ] {
        for (flags, status, words) in
            [(String::new(), 0, "PASS"), (format!("--fault {fault}"), 1, rule)]
        {
            let run = Run::new(
                &format!("tunnel: {tunnel}\n{TRAFFIC}"),
                &format!("--role {role} {flags}"),
            );
            run.save("all.pcapng", &[], run.frames.clone());
            run.verify(&format!("all.pcapng --role {role} --same-ports=no"), status).has(words);
            if status == 0 {
                run.save_where("all.pcap", |_| true);
                run.verify(&format!("all.pcap --role {role}"), 0);
            }
        }
    }
    let run = Run::new(TRAFFIC, "");
    run.save_where("all.pcap", |_| true);
    run.verify("all.pcap --role host", 0).has("host.done-clear");
    let run = Run::new("traffic: [packet: {op: sum, count: 3, fields: {sinc.reserved: 1}}]", "");
    run.verify("--in gen.pcapng --role host", 1).has("FAIL: host.reserved-zero");
    run.write("done.yaml", "traffic: [packet: {op: sum, count: 3, fields: {sinc.done: 1}}]");
    run.sinckit("gen done.yaml -o done.pcap", 0, None);
    run.verify("done.pcap --role host", 1).has("FAIL: host.done-clear (3 violations)");
    run.verify("--in gen.pcapng", 2).has("--in needs --out");
}

#[test]
fn a_capture_without_sinc_says_what_it_has() {
    let run = Run::new("traffic: [packet: {payload: 40, count: 9}]", "");
    run.verify("gen.pcapng", 3).has("9 frames (9 UDP)");
    run.write("empty.pcap", "");
    run.verify("empty.pcap", 3).has("no frames");
}

//! Too little evidence is inconclusive: never a failure, and never a pass.

use crate::lab::*;
use sinckit_verify::{Rule, RuleVerdict, Waivers};

/// Batches at 0, 1.5 and 3 seconds, and their results.
fn run() -> (Vec<Pkt>, Vec<Pkt>) {
    let batches = [0, 1, 2].map(|seq| batch(1500 * MS * i64::from(seq), seq));
    (batches.concat(), batches.iter().map(|batch| total(batch)).collect())
}

#[test]
fn no_sinc_says_what_was_there() {
    judge(&[], &[]).is_inconclusive("no frames");
    let elsewhere: Vec<Pkt> =
        batch(0, 1).iter().map(|p| p.with(|p| p.ends.dst_port = 5000)).collect();
    judge(&elsewhere, &[]).is_inconclusive("UDP port 5000 looks like SINC");
    let noise = [elsewhere[0].with(|p| p.header.reserved = 0x3F)];
    judge(&noise, &noise).is_inconclusive("none of that looks like SINC");
}

#[test]
fn what_is_missing_at_an_edge_is_unchecked() {
    let ((inputs, outputs), lab) = (run(), Lab::open());
    for (inputs, outputs) in [
        (&inputs[2..], &outputs[..]),
        (&inputs[..], &outputs[1..]),
        (&inputs[..], &outputs[..2]),
        (&inputs[..7], &outputs[..]),
    ] {
        let report = lab.judge(inputs, outputs);
        report.passes();
        assert!(report.warnings[0].contains("at the edges"), "{:?}", report.warnings);
        assert_eq!(judge(inputs, outputs).findings.len(), 1);
    }
    lab.judge(&inputs, &[outputs[0].clone(), outputs[2].clone()]).fails("sinc.lost", "SeqNum 1");
    lab.judge(&inputs, &[]).is_inconclusive("the output has no SINC");
}

#[test]
fn a_capture_shorter_than_the_horizon_is_all_edge() {
    let (first, second) = (batch(0, 1), batch(MS, 2));
    let inputs = [&first[..], &second].concat();
    Lab::open().judge(&inputs, &[total(&first), total(&second)]).passes();
    Lab::open().judge(&inputs, &[total(&first)]).is_inconclusive("shorter than timeout + slack");
    Lab::open()
        .judge(&inputs, &[total(&first), second[2].result(words(&[7, 0]))])
        .fails("batch.value", "");
}

#[test]
fn files_that_say_they_are_whole_have_no_edges() {
    let ((inputs, outputs), mut lab) = (run(), Lab::open());
    lab.evidence.outputs_whole = true;
    lab.judge(&inputs, &outputs[..2]).fails("sinc.lost", "SeqNum 2");
    lab.judge(&inputs[..6], &outputs).passes();
    let mut cut = Lab::new("");
    cut.evidence.cut = vec!["out is cut short".into()];
    cut.judge(&inputs, &outputs[..2]).is_inconclusive("cut short");
}

#[test]
fn recorded_drops_excuse_only_what_is_missing_on_their_side() {
    let (inputs, outputs) = run();
    let dropping = |drops| Lab { drops, ..Lab::new("") };
    let (no_result, no_request) =
        ([outputs[0].clone(), outputs[2].clone()], [&inputs[..4], &inputs[5..]].concat());
    dropping([0, 1]).judge(&inputs, &no_result).is_inconclusive("records 1 dropped frame");
    dropping([1, 0]).judge(&inputs, &no_result).fails("sinc.lost", "");
    dropping([1, 0]).judge(&no_request, &outputs).is_inconclusive("the input capture");
    dropping([0, 1]).judge(&no_request, &outputs).fails("batch.complete", "");
    dropping([1, 1]).judge(&inputs, &outputs).passes();
}

#[test]
fn a_snap_length_leaves_the_header_rules() {
    let (inputs, outputs) = run();
    let cut = |packets: &[Pkt], snap| {
        packets.iter().map(|p| p.with(|p| p.snap = snap)).collect::<Vec<_>>()
    };
    let report = judge(&cut(&inputs, 60), &cut(&outputs, 60));
    report.is_inconclusive("snap length");
    assert_eq!(report.rule(Rule::Done).verdict, RuleVerdict::Pass);
    assert_eq!(report.rule(Rule::BatchValue).verdict, RuleVerdict::Inconclusive);
    let reserved = outputs[0].with(|p| p.header.reserved = 1);
    judge(&cut(&inputs[..3], 60), &cut(&[reserved], 60)).fails("sinc.reserved-zero", "");
    judge(&inputs, &cut(&outputs, 50)).is_inconclusive("the capture kept 8");
}

#[test]
fn another_clock_is_allowed_for_and_announced() {
    let ((inputs, outputs), mut lab) = (run(), Lab::new(""));
    let behind: Vec<Pkt> = outputs.iter().map(|output| output.after(-400 * MS)).collect();
    assert!(!lab.judge(&inputs, &behind).findings.is_empty());
    lab.options.one_clock = false;
    let report = lab.judge(&inputs, &behind);
    report.passes();
    assert!(report.warnings[0].contains("400ms behind"));
}

#[test]
fn a_worker_that_never_sent_is_named() {
    let pair = |seq: u32| batch(100 * MS * i64::from(seq), seq).into_iter().take(2);
    let sent: Vec<Pkt> =
        (0..2).flat_map(pair).map(|it| it.with(|it| it.header.sources = 2)).collect();
    let (first, released) = (sent[1].result(words(&[3, 30])), sent[2].after(10 * MS));
    judge(&sent[..3], std::slice::from_ref(&first)).fails("sinc.lost", "source 2 never sent");
    let report = judge(&sent[..3], &[first, released.clone()]);
    report.passes();
    let words = "group 7, SeqNum 1: source 2 never sent";
    assert!(report.warnings.iter().any(|it| it.contains(words)), "{:?}", report.warnings);

    let listed = Lab::with_setup("groups: {7: {sources: [1, 5]}}").judge(&sent[2..3], &[released]);
    assert!(listed.warnings.iter().any(|it| it.contains("source 5 never sent")));
}

#[test]
fn no_role_passes_on_zero_packets() {
    for &role in sinckit_wire::Role::ALL {
        for lab in [Lab::new(""), Lab::open()] {
            lab.playing(role).judge(&[], &[]).is_inconclusive("the input has no frames");
        }
    }
}

#[test]
fn a_waiver_covers_what_it_names() {
    let sent = batch(0, 1);
    let run = |waiver: &str| {
        let mut lab = Lab::new("");
        let text = format!("waivers: [{{reason: erratum 12, {waiver}}}]");
        lab.options.waivers = Waivers::parse("waivers", text.as_bytes()).unwrap();
        lab.judge(&sent, &[sent[2].result(words(&[7, 0]))])
    };
    for waiver in ["rule: batch.value", "rule: batch.value, group: 7, op: sum, type: i32"] {
        let report = run(waiver);
        report.passes();
        assert_eq!(report.rule(Rule::BatchValue).verdict, RuleVerdict::Waived);
        assert_eq!(
            (report.waived[0].waived.as_deref(), report.waivers[0].used),
            (Some("erratum 12"), 1)
        );
    }
    for waiver in [
        "rule: sinc.done",
        "rule: batch.value, group: 8",
        "rule: batch.value, op: min",
        "rule: batch.value, type: f32",
    ] {
        run(waiver).fails("batch.value", "");
        assert_eq!(run(waiver).waivers[0].used, 0);
    }
}

#[test]
fn a_waiver_needs_a_rule_and_a_reason() {
    let error = |text: &str| Waivers::parse("w.yaml", text.as_bytes()).unwrap_err().to_string();
    assert_eq!(
        error("waivers:\n- rule: sinc.done\n  reason: ' '"),
        "w.yaml:3: waivers[0].reason: a waiver needs a reason"
    );
    assert!(error("waivers: [{rule: sinc.done}]").contains("`reason` is missing"));
    assert!(
        error("waivers: [{rule: batch.valeu, reason: x}]").contains("did you mean `batch.value`?")
    );
}

#[test]
fn erspan_is_looked_through() {
    // Type II from 10.9.0.1, numbered by the SeqNum; the truncation bit is set at byte 44.
    fn mirror(bytes: &mut Vec<u8>) {
        let [high, low] = (bytes.len() as u16 + 36).to_be_bytes();
        let ip = [0x45, 0, high, low, 0, 0, 0, 0, 64, 47, 0, 0, 10, 9, 0, 1, 10, 9, 0, 2];
        let gre = [0x10, 0, 0x88, 0xBE, 0, 0, 0, bytes[53], 0x10, 0, 0, 5, 0, 0, 0, 0];
        *bytes = [&bytes[..14], &ip, &gre, &bytes[..]].concat();
    }
    let (inputs, outputs) = run();
    let through = |outputs: &[Pkt], spoil| {
        judge(&inputs, &outputs.iter().map(|p| p.with(|p| p.spoil = spoil)).collect::<Vec<_>>())
    };
    through(&outputs, mirror).passes();
    through(&outputs[..2], mirror).fails("sinc.lost", "SeqNum 2");
    through(&[outputs[0].clone(), outputs[2].clone()], mirror).is_inconclusive("1 dropped frame");
    let truncated = through(&outputs, |bytes| {
        bytes.truncate(60);
        mirror(bytes);
        bytes[44] |= 4;
    });
    truncated.is_inconclusive("snap length");
}

#[test]
fn a_clock_that_is_only_just_behind_is_allowed_for() {
    let batches: Vec<Vec<Pkt>> = (0..20).map(|seq| batch(100 * i64::from(seq), seq)).collect();
    let delay = |at: usize| if at.is_multiple_of(4) { -20 } else { 30 };
    let outputs: Vec<Pkt> =
        batches.iter().enumerate().map(|(at, batch)| total(batch).after(delay(at))).collect();
    let mut lab = Lab::new("");
    lab.options.one_clock = false;
    let report = lab.judge(&batches.concat(), &outputs);
    report.passes();
    assert!(report.warnings[0].contains("19us behind"), "{:?}", report.warnings);
}

#[test]
fn other_traffic_tells_a_slow_switch_from_another_clock() {
    let ((inputs, outputs), mut lab) = (run(), Lab::new(""));
    lab.options.one_clock = false;
    let late: Vec<Pkt> = outputs.iter().map(|output| output.after(500 * MS)).collect();
    lab.judge(&inputs, &late).passes();
    let other = [inputs[0].with(|p| p.ends.dst_port = 9)];
    let report = lab.judge(&[&inputs[..], &other].concat(), &[&late[..], &other].concat());
    assert_eq!(report.rule(Rule::BatchTimeout).violations, 3);
}

#[test]
fn a_run_in_which_nothing_is_executable_says_so() {
    let sent = batch(0, 1);
    let report = Lab::with_setup("groups: {70: {}}").judge(&sent, &sent);
    assert!(report.warnings[0].contains("no request was executable"));
}

//! Rare things that a legal switch and an imperfect capture do together, each beside the fault that
//! it looks like.

use crate::lab::*;
use sinckit_verify::{Limit, OneCapture, Report, Rule, Verdict};
use sinckit_wire::Origin;

fn with_two_clocks(mut lab: Lab) -> Lab {
    lab.options.one_clock = false;
    lab
}

/// One capture with no directions.
fn judge_together(mut lab: Lab, packets: &[Pkt]) -> Report {
    let mut frames: Vec<_> = packets.iter().map(Pkt::frame).collect();
    frames.sort_by_key(|frame| frame.time);
    let mut capture = OneCapture::new(&lab.profile, &lab.setup, &mut lab.options);
    for (frame, number) in frames.iter_mut().zip(1..) {
        frame.origin = Origin { file: 0, number };
        capture.frame(&frame.frame());
    }
    capture.finish(&lab.evidence)
}

fn on_port(packet: &Pkt, port: u32) -> Pkt {
    packet.with(|packet| packet.port = port)
}

#[test]
fn a_slow_request_may_follow_a_repeated_end() {
    let (end, slow) = (request(50, 0xF100, 1, 9, Vec::new()), fetch_add(60, 2, 1, 4));
    let [before, behind, last] = [100, 200, 10 * MS].map(|time| fetch_add(time, 3, time as u32, 1));
    let ended = end.result(Vec::new());
    let outputs = [ended.after(60), ended, before.gets(0), behind.gets(0), slow.gets(1).after(340)];
    let inputs = [end.after(60), end, slow, before, behind, last.clone()];
    let run = |old| judge(&inputs, &[&outputs[..], &[last.gets(old)]].concat());
    run(5).passes();
    run(1).passes();
    run(6).fails("atomic.order", "got 6");
}

#[test]
fn a_clock_that_is_just_behind_shows_among_batches_that_time_out() {
    let slow = |seq: u32| {
        let batch = batch(MS * i64::from(seq), seq);
        (0..3).map(move |at| batch[at].after(11 * MS * at as i64))
    };
    let held: Vec<Pkt> = (1..9).flat_map(slow).collect();
    let tickets = [fetch_add(0, 1, 20, 1), fetch_add(40 * MS, 1, 21, 1)];
    let mut outputs: Vec<Pkt> = held.iter().map(|sent| sent.after(10 * MS)).collect();
    outputs.extend([tickets[0].gets(0).after(-4), tickets[1].gets(1).after(-4)]);
    let inputs = [&held[..], &tickets].concat();
    let report = with_two_clocks(Lab::new("")).judge(&inputs, &outputs);
    report.passes();
    assert!(report.warnings[0].contains("3us behind"), "{:?}", report.warnings);
    assert_eq!(judge(&inputs, &outputs).rule(Rule::Spurious).violations, 2);
}

#[test]
fn a_clock_that_is_just_behind_may_show_only_at_the_start() {
    let sent: Vec<Pkt> = (0..9).map(|at| fetch_add(20 * MS * at, 1, at as u32, 1)).collect();
    let mut outputs: Vec<Pkt> =
        sent.iter().zip(0..).map(|(it, old)| it.gets(old).after(50)).collect();
    outputs[0].time = -2;
    let mut inputs = sent.clone();
    let other = sent[0].with(|it| (it.time, it.ends.dst_port) = (-20, 9));
    inputs.push(other.clone());
    outputs.push(other.after(1));
    let lab = with_two_clocks(Lab::open());
    lab.judge(&inputs, &outputs).passes();
    Lab::open().judge(&inputs, &outputs).fails("sinc.lost", "SeqNum 0");
    outputs.remove(3);
    lab.judge(&inputs, &outputs).fails("sinc.lost", "SeqNum 3");
}

#[test]
fn a_damaged_forward_may_belong_to_a_dropped_input_of_another_name() {
    let sent = batch(0, 1);
    let misnamed = sent[1].with(|it| it.body = words(&[5, 6])).damaged().after(9);
    let dropping = |drops| Lab { drops, ..Lab::new("") };
    let beside_result = [total(&sent), misnamed.clone()];
    dropping([1, 0]).judge(&sent, &beside_result).is_inconclusive("1 dropped frame");
    assert_eq!(dropping([0, 1]).judge(&sent, &beside_result).rule(Rule::Unchanged).violations, 1);

    let alone = |drops| dropping(drops).judge(&sent[1..2], std::slice::from_ref(&misnamed));
    alone([1, 1]).is_inconclusive("1 dropped frame");
    assert_eq!(alone([1, 0]).rule(Rule::Unchanged).violations, 1);
    dropping([1, 1]).judge(&sent[1..2], &[sent[1].damaged().after(1)]).fails("sinc.checksum", "");
}

#[test]
fn a_missing_file_is_as_much_a_gap_on_its_side_as_a_drop() {
    let sent = batch(0, 1);
    let misnamed = sent[1].with(|it| it.body = words(&[5, 6])).damaged().after(9);
    let alone = |drops, in_inputs, in_outputs| {
        let mut lab = Lab { drops, ..Lab::new("") };
        lab.evidence.limits.push(Limit::gap(in_inputs, in_outputs, "a file is missing".into()));
        lab.judge(&sent[1..2], std::slice::from_ref(&misnamed)).rule(Rule::Unchanged).violations
    };
    assert_eq!([alone([0, 0], true, true), alone([0, 1], true, false)], [0, 0]);
    assert_eq!(alone([1, 0], false, true), 0);
    assert_eq!([alone([1, 0], true, false), alone([0, 1], false, true)], [1, 1]);
}

#[test]
fn a_snap_length_may_hide_that_a_request_got_another_hosts_name() {
    let cut = |packet: &Pkt| packet.with(|it| it.snap = 60);
    let sent = [0, 1, 2].map(|at| fetch_add(100 * at, 1, at as u32, 1));
    let mut packets =
        vec![on_port(&sent[0], 1), sent[0].gets(0), on_port(&sent[1], 1), sent[1].gets(1)];
    let others = sent[1].with(|it| it.ends.src = [10, 0, 0, 5].into()).after(20);
    packets.extend([on_port(&others, 2), others.after(5)]);
    let run = |packets: &[Pkt]| {
        judge_together(Lab::new(""), &packets.iter().map(cut).collect::<Vec<_>>())
    };
    run(&packets).is_inconclusive("snap length");

    let astray = sent[2].with(|it| it.ends.src = [10, 0, 0, 5].into()).after(5);
    packets.splice(4.., [on_port(&sent[2], 1), astray]);
    run(&packets).fails("sinc.unchanged", "astray");
}

#[test]
fn a_mirrors_copies_of_one_forward_are_not_those_of_a_later_repeat() {
    let lab = || Lab::with_setup("capture: {duplicates: true, switch_macs: ['06:06:06:06:06:06']}");
    let sent = batch(0, 1).remove(0);
    let came = sent.with(|it| it.spoil = |bytes| bytes[6..12].fill(6));
    let run = |times: &[i64]| {
        let outputs = times.iter().map(|&time| came.after(time));
        let inputs = [0, 11 * MS, 22 * MS].map(|time| sent.after(time));
        judge_together(lab(), &outputs.chain(inputs).collect::<Vec<_>>())
    };
    run(&[10 * MS, 10 * MS, 21 * MS, 32 * MS, 32 * MS]).passes();
    run(&[5 * MS, 10 * MS, 21 * MS, 32 * MS]).fails("sinc.spurious", "");
}

#[test]
fn flooded_results_without_requests_did_not_pass_through() {
    let sent: Vec<Pkt> = (0..9).map(|at| fetch_add(20 * MS * at, 1, at as u32, 1)).collect();
    let run = |offset, lost| {
        let results = sent.iter().zip(0..).filter(|&(_, old)| old != lost);
        let flooded = results
            .flat_map(|(it, old)| [2, 3].map(|port| on_port(&it.gets(old).after(offset), port)));
        judge_together(Lab::new(""), &flooded.chain(sent.clone()).collect::<Vec<_>>())
    };
    assert_eq!(run(-3000 * MS, -1).verdict, Verdict::Inconclusive);
    run(0, -1).passes();
    run(0, 4).fails("sinc.lost", "SeqNum 4");
}

#[test]
fn a_few_performed_requests_do_not_rule_fallback_out() {
    let run = |plain: i64, reserved: i64| {
        let mut sent: Vec<Pkt> =
            (0..plain + reserved).map(|at| fetch_add(10 * at, 1, at as u32, 1)).collect();
        sent[plain as usize..].iter_mut().for_each(|it| it.header.reserved = 1);
        let serve = |(it, old): (&Pkt, i64)| if old < plain { it.gets(old) } else { it.after(1) };
        judge(&sent, &sent.iter().zip(0..).map(serve).collect::<Vec<_>>())
    };
    run(3, 1).is_inconclusive("chance");
    run(11, 3).fails("sinc.reserved-ignored", "3 requests");
    run(500, 1).fails("sinc.reserved-ignored", "1 request");
}

#[test]
fn without_a_prompt_output_a_slow_timer_may_be_another_clock() {
    let held: Vec<Pkt> =
        (0..9).map(|seq| batch(200 * MS * i64::from(seq), seq).remove(0)).collect();
    let run = |lab: Lab, delay: i64, ticket: Option<Pkt>| {
        let released =
            held.iter().map(|it| it.after(if it.header.seq == 4 { delay } else { 30 * MS }));
        let outputs: Vec<Pkt> = released.chain(ticket.as_ref().map(|it| it.gets(0))).collect();
        lab.judge(&held.iter().cloned().chain(ticket).collect::<Vec<_>>(), &outputs)
    };
    let unsure = || with_two_clocks(Lab::open());
    run(unsure(), 30 * MS, None).passes();
    run(unsure(), 70 * MS, None).is_inconclusive("--one-clock");
    run(unsure(), 150 * MS, None).fails("batch.timeout", "SeqNum 4");
    run(unsure(), 70 * MS, Some(fetch_add(MS, 1, 99, 1))).fails("batch.timeout", "SeqNum 4");
    run(Lab::open(), 70 * MS, None).fails("batch.timeout", "SeqNum 4");
    run(with_two_clocks(Lab::new("")), 70 * MS, None).fails("batch.timeout", "SeqNum 4");
}

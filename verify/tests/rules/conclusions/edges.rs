//! Where a capture begins and ends, to the microsecond.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::{Report, Rule, Side, Verdict};

const END: i64 = 2 * LATER;

/// Captures from 0 to `END`, in which another group's request is served.
fn sides(inputs: &[Pkt], outputs: &[Pkt]) -> [Vec<Pkt>; 2] {
    let served = read(LATER, 1).with(|it| it.header.group = 8);
    let with = |packets: &[Pkt], middle| [packets, &[idle(0), middle, idle(END)]].concat();
    [with(inputs, served.clone()), with(outputs, served.gets(0))]
}

fn within(lab: &Lab, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let [inputs, outputs] = sides(inputs, outputs);
    lab.judge(&inputs, &outputs)
}

#[test]
fn an_output_is_spurious_only_if_its_request_would_have_been_captured() {
    for (time, fate) in
        [(WAIT - 1, UNCHECKED), (WAIT, VIOLATED), (END, VIOLATED), (END + 1, UNCHECKED)]
    {
        assert_eq!(within(&Lab::open(), &[], &[read(time, 1)]).tally(Rule::Spurious), fate);
    }
}

#[test]
fn a_request_is_lost_only_if_its_output_would_have_been_captured() {
    let last = END - WAIT;
    for (time, fate) in [(-1, UNCHECKED), (0, VIOLATED), (last, VIOLATED), (last + 1, UNCHECKED)] {
        let report = within(&Lab::open(), &[read(time, 1)], &[]);
        assert_eq!(report.tally(Rule::Lost), fate, "{time}");
        assert_eq!(report.rule(Rule::Lost).checked, 1 + fate.0);
        assert_eq!(says(&report.warnings, "1 packet at the edges"), fate == UNCHECKED);
    }
}

#[test]
fn a_dropped_contribution_may_repeat_one_from_before_the_capture() {
    for (time, fate) in [(RETAIN + WAIT - 1, UNCHECKED), (RETAIN + WAIT, VIOLATED)] {
        assert_eq!(within(&Lab::open(), &batch(time, 1)[..1], &[]).tally(Rule::Lost), fate);
    }
}

const FROM: i64 = 500 * MS;
const TO: i64 = 3000 * MS;

/// The fate of a packet whose counterpart is missing from a side that has two more files: an empty
/// one, and one that runs only from `FROM` to `TO`.
fn beside_a_short_file(lab: &Lab, side: Side, time: i64) -> (u64, u64) {
    let (lone, tick) = ([read(time, 1)], [idle(TO + 5)]);
    let ([inputs, outputs], rule) = match side {
        Side::In => (sides(&tick, &lone), Rule::Spurious),
        Side::Out => (sides(&lone, &tick), Rule::Lost),
    };
    let mut files = [vec![numbered(0, &inputs)], vec![numbered(1, &outputs)]];
    files[side as usize].extend([numbered(2, &[idle(FROM), idle(LATER), idle(TO)]), Vec::new()]);
    let report = lab.judge_files(&files[0], &files[1]);
    let fate = report.tally(rule);
    assert_eq!(says(&report.inconclusive, "one port's file starts later"), fate == UNCHECKED);
    fate
}

#[test]
fn a_short_input_file_may_lack_the_request_of_an_output() {
    let times = [FROM + WAIT - 1, FROM + WAIT, TO, TO + 1];
    let fates = times.map(|time| beside_a_short_file(&Lab::open(), Side::In, time));
    assert_eq!(fates, [UNCHECKED, VIOLATED, VIOLATED, UNCHECKED]);
}

#[test]
fn a_short_output_file_may_lack_the_output_of_a_request() {
    let times = [FROM - 1, FROM, TO - WAIT, TO - WAIT + 1];
    let fates = times.map(|time| beside_a_short_file(&Lab::open(), Side::Out, time));
    assert_eq!(fates, [UNCHECKED, VIOLATED, VIOLATED, UNCHECKED]);
}

#[test]
fn a_short_file_excuses_nothing_in_an_excerpt_or_if_its_side_is_whole() {
    let fate =
        |side, change: fn(&mut Lab)| beside_a_short_file(&Lab::open().but(change), side, FROM - 1);
    assert_eq!(fate(Side::In, |lab| lab.evidence.excerpt = true), VIOLATED);
    assert_eq!(fate(Side::In, |lab| lab.evidence.inputs_whole = true), VIOLATED);
    assert_eq!(fate(Side::Out, |lab| lab.evidence.inputs_whole = true), UNCHECKED);
    assert_eq!(fate(Side::Out, |lab| lab.evidence.outputs_whole = true), VIOLATED);
}

#[test]
fn captures_shorter_than_the_wait_cannot_pass_with_something_missing() {
    let run =
        |length| Lab::open().judge(&[read(0, 1), read(9, 2)], &[read(0, 1).gets(0), idle(length)]);
    run(WAIT).passes();
    run(WAIT - 1).is_inconclusive("than timeout + slack (60ms), so the counterpart of 1 packet");
}

#[test]
fn a_lock_may_have_been_taken_by_a_request_that_neither_capture_covers() {
    let run = |time| {
        let lab = Lab::with_setup("groups: {7: {registers: [{key: 1, type: u32, value: 0}]}}");
        let sent = cas(time, 1, 1, 0, 1);
        let (inputs, outputs) = ([idle(-LATER), sent.clone(), idle(END)], [idle(0), sent.gets(5)]);
        let lab = lab.but(|lab| lab.options.complete = false);
        lab.judge(&inputs, &outputs).tally(Rule::AtomicOrder)
    };
    assert_eq!([0, 1, END - 1, END].map(run), [UNCHECKED, VIOLATED, VIOLATED, UNCHECKED]);
}

#[test]
fn a_result_without_a_request_explains_only_the_tickets_that_it_can_have_preceded() {
    // Ticket 1 is given to a request that the input lacks, and ticket 2 to one that it has.
    let run = |start: i64, asked, orphan| {
        let (first, third) = (fetch_add(start.max(LATER / 2), 1, 1, 1), fetch_add(asked, 1, 2, 1));
        let unasked = fetch_add(orphan - 1, 2, 1, 1).gets(1);
        let outputs = [idle(start), first.gets(0), third.gets(2), unasked];
        let report = Lab::open().judge(&[idle(start), first, third, idle(END)], &outputs);
        report.tally(Rule::AtomicOrder)
    };
    assert_eq!(run(0, LATER, LATER + WAIT), (0, 0));
    assert_eq!(run(0, LATER, LATER + WAIT + 2), VIOLATED);
    assert_eq!(run(0, END - 10, END), (0, 0));
    // The input was whole until its end, so the request came after that or before its start.
    assert_eq!(run(0, END - 10, END + 1), VIOLATED);
    assert_eq!(run(END - WAIT + 1, END - 10, END + 1), UNCHECKED);
    assert_eq!(run(END - WAIT + 2, END - 10, END + 1), (0, 0));
}

#[test]
fn without_directions_a_packet_near_the_start_may_be_a_forward() {
    let lab = Lab::with_setup("capture: {all_ports: true}").but(|it| it.options.complete = false);
    for (time, lost) in [(WAIT - 1, (0, 2)), (WAIT, (1, 1))] {
        let frames = numbered(0, &sides(&[read(5, 1), read(time, 2)], &[]).concat());
        assert_eq!(lab.judge_one(&frames, |_| {}).tally(Rule::Lost), lost);
    }
}

#[test]
fn an_excerpt_has_no_edges_and_needs_no_request() {
    let excerpt = Lab::open().but(|lab| lab.evidence.excerpt = true);
    excerpt.judge(&[read(0, 1)], &[]).fails("sinc.lost", "SeqNum 1");
    excerpt.judge(&[], &[read(0, 1)]).fails("sinc.spurious", "never went in");
    excerpt.judge(&[], &[]).is_inconclusive("the input has no frames");
    lab(|_| {}).judge(&[], &[read(0, 1)]).is_inconclusive("the input has no frames");
}

/// Two clocks' captures of a request and an output that have nothing to do with each other.
fn strangers(change: fn(&mut Lab)) -> Report {
    let lab = Lab::open().but(|lab| lab.options.one_clock = false).but(change);
    lab.judge(&[idle(0), read(LATER, 1), idle(END)], &[idle(0), cas(LATER, 2, 9, 0, 1), idle(END)])
}

#[test]
fn captures_with_nothing_in_common_may_be_of_different_runs() {
    strangers(|_| {}).is_inconclusive("no output belongs to any input");
    strangers(|lab| lab.evidence.inputs_whole = true).is_inconclusive("no output belongs");
    strangers(|lab| lab.evidence.outputs_whole = true).is_inconclusive("no output belongs");
}

#[test]
fn captures_are_of_one_run_if_they_have_one_clock_or_are_whole() {
    let both = ["sinc.lost", "sinc.spurious"];
    assert_eq!(rules_broken(&strangers(|lab| lab.options.one_clock = true)), both);
    assert_eq!(rules_broken(&strangers(|lab| lab.options.complete = true)), both);
}

#[test]
fn a_loss_stands_on_two_clocks_if_no_output_has_sinc_or_one_has_its_request() {
    let lab = Lab::open().but(|lab| lab.options.one_clock = false);
    lab.judge(&[read(LATER, 1)], &[idle(0), idle(END)]).fails("sinc.lost", "SeqNum 1");
    within(&lab, &[read(LATER + 9, 2)], &[]).fails("sinc.lost", "SeqNum 2");
}

#[test]
fn a_damaged_packet_that_is_dropped_does_not_show_that_the_output_was_captured() {
    let inputs = [read(0, 1).damaged(), read(LATER, 2)];
    Lab::open().judge(&inputs[..1], &[]).passes();
    Lab::open().judge(&inputs, &[]).is_inconclusive("the output has no SINC");
}

/// A switch between two hosts, the second of which it reaches over `link`.
fn device(link: &str) -> Lab {
    Lab::with_setup(&format!(
        "congestion: {{queue: 50kB}}
topology:
  device: s
  epoch: 10000000000
  nodes: {{s: {{id: 1}}, a: {{addresses: [10.0.0.1]}}, b: {{addresses: [10.0.9.9]}}}}
  links: [{{ends: [s, a]}}, {{ends: [s, b]}}, {{ends: [s, b], name: spare, {link}}}]"
    ))
}

fn through(lab: &Lab, inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    let [inputs, outputs] = sides(inputs, outputs);
    let sides = [numbered(0, &inputs), numbered(1, &outputs)];
    let [inputs, outputs] = sides.each_ref().map(|it| sinckit_wire::Recorded::new(it));
    let Ok(report) = sinckit_verify::judge(inputs, outputs, &lab.profile, &lab.setup, &lab.options);
    report
}

#[test]
fn a_link_that_goes_down_excuses_the_losses_around_that_moment() {
    let (lab, down, up) = (device("down: [{from: 1s, until: 1100ms}]"), 1000 * MS, 1100 * MS);
    let times = [down - WAIT - 1, down - WAIT, up + 50 * MS - 1, up + 50 * MS];
    for (time, fate) in times.into_iter().zip([VIOLATED, UNCHECKED, UNCHECKED, VIOLATED]) {
        let report = through(&lab, &[read(time, 1)], &[]);
        assert_eq!(report.tally(Rule::Lost), fate, "{time}");
        let is_excused = says(&report.notes, "1 possible violation went unchecked, since a full");
        assert_eq!((is_excused, report.verdict == Verdict::Pass), (fate.1 == 1, fate.1 == 1));
        assert_eq!(says(&report.notes, "went unchecked"), is_excused);
    }
}

#[test]
fn the_wait_widens_by_what_a_queue_can_hold() {
    let sent = [read(0, 1)];
    let run = |rate| through(&device(rate), &sent, &[sent[0].gets(0).after(100 * MS)]);
    run("rate: 10Mbps").passes();
    run("rate: 1Gbps").fails("sinc.lost", "came out only after 100ms");
}

#[test]
fn a_file_s_end_is_known_although_the_other_files_pause() {
    let served = read(LATER, 1);
    let inputs = [vec![idle(0), served.clone(), idle(2 * LATER)], vec![idle(0), idle(3000 * MS)]];
    let outputs = numbered(1, &[idle(0), served.gets(0), read(3100 * MS, 2)]);
    let report = Lab::open().judge_files(&inputs.map(|it| numbered(0, &it)), &[outputs]);
    report.is_inconclusive("one port's file starts later or ends earlier");
}

//! A missing output and an unexplained one that are a single fault: it came late, or renamed.

use super::bench::*;
use crate::lab::*;
use crate::wrapped::NSH;
use sinckit_verify::{Report, Rule, Side};
use sinckit_wire::Role;

const APART: [&str; 2] = ["sinc.lost", "sinc.spurious"];

fn run(inputs: &[Pkt], outputs: &[Pkt]) -> Report {
    Lab::new("").judge(inputs, outputs)
}

fn broken(inputs: &[Pkt], outputs: &[Pkt]) -> Vec<&'static str> {
    rules_broken(&run(inputs, outputs))
}

fn renamed(packet: &Pkt, seq: u32) -> Pkt {
    packet.with(|it| it.header.seq = seq)
}

#[test]
fn a_late_output_is_one_finding_until_its_request_is_forgotten() {
    let sent = [read(0, 1)];
    let after = |delay| [sent[0].gets(0).with(|it| it.time = delay)];
    run(&sent, &after(WAIT)).passes();
    let words = "the request came out only after 60ms; timeout + slack is 60ms";
    let finding = run(&sent, &after(WAIT + 1)).fails("sinc.lost", words);
    assert_eq!(finding.frames.iter().map(|it| it.side).collect::<Vec<_>>(), [Side::Out, Side::In]);
    run(&sent, &after(RETAIN)).fails("sinc.lost", "only after 1s");
    run(&sent, &after(RETAIN + WAIT - 1)).fails("sinc.lost", "");
    assert_eq!(broken(&sent, &after(2 * RETAIN)), APART);
    run(&sent, &[after(100 * MS), after(300 * MS)].concat()).fails("sinc.lost", "after 100ms");
}

#[test]
fn a_late_batch_counts_once_and_late_requests_each() {
    let sent = batch(0, 1);
    let late = [total(&sent).after(100 * MS)];
    let report = run(&sent, &late);
    report.fails("batch.timeout", "a held contribution came out only after 100ms");
    assert_eq!(report.tally(Rule::BatchTimeout), (1, 0));
    let report = run(&[read(0, 1), read(5, 1)], &[read(100 * MS, 1)]);
    assert_eq!(report.tally(Rule::Lost), (2, 0));
    let destination = Lab::new("").playing(Role::Destination);
    let report = destination.judge(&sent, &[late[0].after(RETAIN)]);
    report.fails("sinc.lost", "SeqNum 1");
}

#[test]
fn a_stranger_within_the_wait_is_not_the_late_output_of_a_lost_contribution() {
    let stranger = batch(WAIT - 1, 1)[1].clone();
    assert_eq!(broken(&batch(0, 1)[..1], &[stranger]), APART);
}

#[test]
fn a_late_output_belongs_to_the_latest_copy_of_its_request() {
    let sent = [read(0, 9), read(MS, 1), read(500 * MS, 1)];
    let report = run(&sent, &[read(1200 * MS, 1)]);
    assert_eq!(rules_broken(&report), ["sinc.lost"; 3]);
    assert!(report.findings[2].message.contains("only after 700ms"), "{:?}", report.findings);
}

#[test]
fn lateness_is_excused_only_by_what_could_have_hidden_an_earlier_exchange() {
    let fate = |lab: &Lab, from, [time, is_result]: [i64; 2]| {
        let (sent, other) = (batch(time, 1), read(3 * LATER, 1));
        let late = if is_result == 1 { total(&sent) } else { sent[0].clone() };
        let outputs = [idle(from), late.after(100 * MS), other.gets(0)];
        let report = lab.judge(&[&sent[..], &[idle(0), other]].concat(), &outputs);
        report.tally(Rule::BatchTimeout)
    };
    assert_eq!(fate(&Lab::open(), 0, [LATER, 1]), (1, 0));
    assert_eq!(fate(&lab(|it| it.drops = [0, 1]), 0, [LATER, 1]), (1, 0));
    assert_eq!(fate(&lab(|it| it.drops = [1, 0]), 0, [LATER, 1]), (0, 1));
    assert_eq!(fate(&Lab::open(), LATER + MS, [LATER, 1]), (0, 1));
    // Near the start, a result may be the saved one of an earlier batch. A forward may not.
    assert_eq!(fate(&Lab::open(), 0, [500 * MS, 1]), (0, 1));
    assert_eq!(fate(&Lab::open(), 0, [500 * MS, 0]), (1, 0));
}

#[test]
fn an_output_that_differs_in_one_field_of_its_name_was_renamed() {
    let sent = [read(0, 1)];
    for (change, words) in [
        (|it| it.header.group = 8, "sinc.group is 8, expected 7"),
        (|it| it.header.seq = 5, "sinc.seq is 5, expected 1"),
        (|it| it.header.source = 2, "sinc.source is 2, expected 1"),
        (|it| it.header.op = SUM, "sinc.op is 257, expected 4098"),
    ] as [(fn(&mut Pkt), &str); 4]
    {
        let lead = "came out under another name";
        run(&sent, &[sent[0].with(change)])
            .fails("sinc.unchanged", &format!("a forwarded packet {lead}: {words}"));
        run(&sent, &[sent[0].gets(3).with(change)])
            .fails("sinc.header", &format!("the result {lead}: {words}"));
    }
    let done = [sent[0].gets(3)];
    run(&done, &[renamed(&done[0], 5)]).fails("sinc.unchanged", "a forwarded packet");
}

#[test]
fn an_output_that_differs_in_more_or_comes_at_another_time_is_a_stranger() {
    let (sent, came) = ([read(0, 1)], read(0, 5));
    run(&sent, &[came.after(WAIT)]).fails("sinc.unchanged", "another name");
    for output in [
        came.after(-1),
        came.after(WAIT + 1),
        came.with(|it| it.header.group = 8),
        came.with(|it| it.body[3] = 2),
        came.gets(0).with(|it| it.body.extend([0; 4])),
    ] {
        assert_eq!(broken(&sent, &[output]), APART);
    }
}

#[test]
fn each_request_explains_one_renamed_output_and_a_batch_all_of_its_results() {
    let (sent, came) = ([read(0, 1), read(1, 2)], [read(5, 11), read(6, 12)]);
    assert_eq!(broken(&sent, &came), ["sinc.unchanged"; 2]);
    assert_eq!(broken(&sent[..1], &came), ["sinc.spurious", "sinc.unchanged"]);
    assert_eq!(broken(&sent, &came[..1]), ["sinc.lost", "sinc.unchanged"]);
    let sent = batch(0, 1);
    let report = run(&sent, &[renamed(&total(&sent), 5), renamed(&total(&sent), 6)]);
    report.fails("sinc.header", "sinc.seq is 5, expected 1");
    assert_eq!(report.tally(Rule::Header), (1, 0));
}

#[test]
fn a_renamed_output_waits_for_a_request_that_is_still_being_repeated() {
    let repeated = |seq, last| [read(0, seq), read(30 * MS, seq), read(last, seq)];
    let came = [read(5, 11), read(6, 12)];
    run(&repeated(1, WAIT + 5), &came[..1]).fails("sinc.unchanged", "sinc.seq is 11");
    assert_eq!(broken(&repeated(1, WAIT + 6), &came[..1]), APART);
    let both = [repeated(1, 40 * MS), repeated(2, 41 * MS)].concat();
    assert_eq!(broken(&both, &came), ["sinc.unchanged"; 2]);
    assert_eq!(broken(&both, &came[..1]), ["sinc.lost", "sinc.unchanged"]);
}

#[test]
fn a_renamed_packet_breaks_the_rule_of_what_the_device_did_with_it() {
    let (bare, wrapped) = (read(0, 1), read(0, 1).over(NSH));
    for (role, sent, came, rule, words) in [
        (Role::IngressProxy, &bare, &wrapped, "proxy.encap", "the inner packet"),
        (Role::EgressProxy, &wrapped, &bare, "proxy.decap", "the inner packet"),
        (Role::EgressProxy, &bare, &bare.gets(0), "sinc.unchanged", "a forwarded packet"),
        (Role::Switch, &bare, &wrapped, "sinc.unchanged", "a forwarded packet"),
        (Role::Switch, &wrapped, &bare, "sinc.unchanged", "a forwarded packet"),
    ] {
        let lab = Lab::new("").playing(role);
        lab.judge(std::slice::from_ref(sent), &[renamed(came, 5)]).fails(rule, words);
    }
}

#[test]
fn a_gap_on_either_side_may_make_strangers_of_a_renamed_pair() {
    for drops in [[1, 0], [0, 1]] {
        let report = lab(|it| it.drops = drops).judge(&[read(0, 1)], &[read(1, 5)]);
        assert_eq!(report.tally(Rule::Unchanged), (0, 1));
    }
}

#[test]
fn up_to_4096_missing_outputs_are_waited_for() {
    let unknown = |time, seq| request(time, 0x7777, 1, seq, Vec::new());
    for (missing, is_late) in [(4096, true), (4097, false)] {
        let sent: Vec<Pkt> = (0..missing).map(|seq| unknown(seq.into(), seq)).collect();
        let report = judge(&sent, &[unknown(100 * MS, 0)]);
        assert_eq!(report.findings[0].message.contains("only after 100ms"), is_late);
        assert_eq!(report.tally(Rule::Lost), (missing.into(), 0));
    }
}

#[test]
fn a_result_is_late_and_not_lost_for_a_further_retain() {
    let sent = batch(0, 1);
    let late = [total(&sent).after(150 * MS)];
    Lab::new("sinc: {retain: 100ms}").judge(&sent, &late).fails("batch.timeout", "after 150ms");
}

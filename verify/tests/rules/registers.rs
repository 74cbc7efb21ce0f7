//! `atomic.order`.

use crate::lab::*;
use sinckit_verify::{Level, Report};

/// Each request gets its value a microsecond later.
fn answer(lab: &Lab, requests: &[Pkt], values: &[i64]) -> Report {
    let results: Vec<Pkt> =
        requests.iter().zip(values).map(|(request, &old)| request.gets(old)).collect();
    lab.judge(requests, &results)
}

fn tickets(values: &[i64]) -> Report {
    let requests: Vec<Pkt> =
        (0..values.len() as u16).map(|at| fetch_add(10 * i64::from(at), at, 1, 1)).collect();
    answer(&Lab::new(""), &requests, values)
}

#[test]
fn tickets_are_neither_doubled_nor_skipped() {
    tickets(&[0, 1, 2, 3]).passes();
    tickets(&[0, 1, 1, 2, 3])
        .fails("atomic.order", "a duplicate ticket: source 1 (SeqNum 1) got the same");
    let finding = tickets(&[0, 1, 3, 4]).fails("atomic.order", "a skipped ticket");
    assert_eq!([finding.expected, finding.actual].map(Option::unwrap), ["2", "3"]);
    tickets(&[0, 1, 66, 3, 4]).fails("atomic.order", "bit 6 differs");
    tickets(&[1, 2, 3]).fails("atomic.order", "the value after the request");
}

#[test]
fn overlapping_requests_may_be_served_in_any_order() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(5, 2, 1, 1)];
    judge(&sent, &[sent[0].gets(1).after(9), sent[1].gets(0).after(20)]).passes();
    Lab::open().judge(&sent, &[sent[0].gets(1).after(9), sent[1].gets(0)]).passes();
    let too_soon = judge(&sent, &[sent[0].gets(1).after(3), sent[1].gets(0)]);
    assert!(
        too_soon
            .findings
            .iter()
            .any(|finding| finding.message.contains("got 0, but the register held 2"))
    );
}

#[test]
fn a_lock_is_granted_once() {
    let (lab, sent) = (
        Lab::new(""),
        [cas(0, 1, 1, 0, 11), cas(10, 2, 1, 0, 22), cas(20, 1, 2, 11, 0), cas(30, 2, 2, 0, 22)],
    );
    answer(&lab, &sent, &[0, 11, 11, 0]).passes();
    answer(&lab, &sent[..2], &[0, 0]).fails("atomic.order", "the lock was granted twice");
    answer(&lab, &sent[..3], &[0, 11, 22])
        .fails("atomic.order", "swapped although its comparison failed");
    answer(&lab, &sent, &[0, 11, 11, 11]).fails("atomic.order", "missed the write");
}

#[test]
fn a_fallback_leaves_no_effect() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(10, 1, 2, 5), fetch_add(20, 1, 3, 1)];
    let run = |last| judge(&sent, &[sent[0].gets(0), sent[1].after(1), sent[2].gets(last)]);
    run(1).passes();
    run(6).fails("atomic.order", "was forwarded unperformed, yet had an effect");
}

#[test]
fn groups_share_no_register() {
    let sent: Vec<Pkt> = (0..3)
        .map(|at| fetch_add(10 * at, 1, at as u32, 1).with(|p| p.header.group += at as u32 % 2))
        .collect();
    answer(&Lab::new(""), &sent, &[0, 0, 1]).passes();
    let report = answer(&Lab::new(""), &sent, &[0, 1, 2]);
    assert!(report.findings.iter().any(|finding| finding.message.contains("shared with group 8")));
}

#[test]
fn a_lost_carry_is_named() {
    let sent = [fetch_add(0, 1, 1, 0xFFFF), fetch_add(10, 1, 2, 1), fetch_add(20, 1, 3, 1)];
    answer(&Lab::new(""), &sent, &[0, 0xFFFF, 0x10000]).passes();
    answer(&Lab::new(""), &sent, &[0, 0xFFFF, 0])
        .fails("atomic.order", "carry out of the low 16 bits");
}

#[test]
fn a_repeat_is_executed_again_or_answered_from_memory() {
    for pause in [MS, 300 * MS] {
        let first = fetch_add(0, 1, 1, 1);
        let sent = [first.clone(), first.after(pause), fetch_add(2 * pause, 1, 2, 1)];
        let pinned = |pin| Lab::new(&format!("sinc: {{repeats: {{request: {pin}}}}}"));
        let (saved, again) = ([0, 0, 1], [0, 1, 2]);
        answer(&pinned("any"), &sent, &saved).passes();
        answer(&pinned("any"), &sent, &again).passes();
        answer(&pinned("any"), &sent, &[0, 0, 2]).fails("atomic.order", "");
        answer(&pinned("answer"), &sent, &saved).passes();
        assert_eq!(
            answer(&pinned("answer"), &sent, &again).fails("atomic.order", "says answer").level,
            Level::Profile
        );
        answer(&pinned("execute"), &sent, &again).passes();
        answer(&pinned("execute"), &sent, &saved).fails("atomic.order", "duplicate");
    }
}

#[test]
fn a_repeat_that_shows_its_old_value_may_have_been_executed() {
    let take = cas(0, 1, 1, 0, 11);
    let sent = [take.clone(), cas(10, 1, 2, 11, 0), take.after(20), cas(30, 2, 1, 0, 22)];
    answer(&Lab::new(""), &sent, &[0, 11, 0, 11]).passes();
    answer(&Lab::new(""), &sent, &[0, 11, 0, 0]).passes();
}

#[test]
fn end_clears_the_registers_and_start_does_not() {
    for (op, right, wrong, why) in
        [(0xF100, 0, 5, "`end` did not clear"), (0xF000, 5, 0, "only starts the group")]
    {
        let sent =
            [fetch_add(0, 1, 1, 5), request(10, op, 1, 2, Vec::new()), fetch_add(20, 1, 3, 1)];
        let run =
            |last| judge(&sent, &[sent[0].gets(0), sent[1].result(Vec::new()), sent[2].gets(last)]);
        run(right).passes();
        assert_eq!(run(wrong).fails("atomic.order", why).level, Level::Profile);
    }
}

#[test]
fn the_first_value_is_free_only_where_the_register_may_have_a_past() {
    let sent = [fetch_add(0, 1, 1, 1), fetch_add(10, 1, 2, 1)];
    answer(&Lab::open(), &sent, &[40, 41]).passes();
    answer(&Lab::new(""), &sent, &[40, 41]).fails("atomic.order", "a register starts at 0");
    let lab = Lab::with_setup("groups: {7: {registers: [{key: 1, type: u32, value: 40}]}}");
    answer(&lab, &sent, &[40, 41]).passes();
    answer(&lab, &sent, &[0, 1]).fails("atomic.order", "the register held 40");
}

#[test]
fn a_repeat_may_have_been_executed_before_a_read_that_would_fit_without_it() {
    let take = cas(0, 1, 1, 0, 11);
    let sent = [
        take.clone(),
        cas(10, 1, 2, 11, 0),
        take.after(20),
        cas(300, 2, 1, 5, 6),
        cas(300, 1, 3, 11, 0),
    ];
    answer(&Lab::new(""), &sent, &[0, 11, 0, 0, 11]).passes();
}

#[test]
fn an_old_repeat_may_have_done_what_a_newer_one_seemed_to() {
    let (first, second) = (cas(0, 1, 1, 0, 2), cas(60, 1, 3, 0, 2));
    let release = |time, seq| cas(time, 1, seq, 2, 0);
    let sent = [
        first.clone(),
        release(10, 2),
        first.after(20),
        second.clone(),
        release(70, 4),
        second.after(20),
        cas(100, 2, 1, 0, 3),
    ];
    // Many requests in between, so that the start is long trusted.
    let lead = (0..20).map(|at| cas(10 * at - 900, 3, at as u32, 7, 7));
    let values = [&[0; 20][..], &[0, 2, 0, 2, 2, 0, 2]].concat();
    answer(&Lab::new(""), &lead.chain(sent).collect::<Vec<_>>(), &values).passes();
}

#[test]
fn the_shortcut_for_plain_requests_books_what_a_trial_does() {
    let first = fetch_add(0, 1, 1, 1);
    let plain = [first.clone(), cas(10, 2, 1, 1, 5), fetch_add(20, 1, 2, 1), first.after(300 * MS)];
    // A checksum left to the NIC changes nothing, but takes the long way.
    let offloaded: Vec<Pkt> = plain.iter().map(Pkt::offloaded).collect();
    for values in [[0, 1, 5, 0], [0, 1, 6, 0]] {
        assert_eq!(
            answer(&Lab::new(""), &plain, &values),
            answer(&Lab::new(""), &offloaded, &values)
        );
    }
}

#[test]
fn a_used_register_starts_anywhere_unless_the_setup_or_an_end_says_otherwise() {
    let used = |mut lab: Lab| {
        lab.options.used_registers = true;
        lab
    };
    let (first, second) = (fetch_add(100, 1, 1, 1), fetch_add(200, 1, 2, 1));
    let inputs = [first.clone(), second.clone()];
    let outputs = [first.gets(40), second.gets(41)];
    judge(&inputs, &outputs).fails("atomic.order", "a register starts at 0");
    used(Lab::new("")).judge(&inputs, &outputs).passes();
    let skipped = [first.gets(40), second.gets(42)];
    used(Lab::new("")).judge(&inputs, &skipped).fails("atomic.order", "a skipped ticket");
    used(Lab::new("")).judge(&inputs, &outputs[..1]).fails("sinc.lost", "neither answered");

    let given = Lab::with_setup("groups: {7: {registers: [{key: 1, type: u32, value: 5}]}}");
    used(given).judge(&inputs, &outputs).fails("atomic.order", "the register held 5");

    let end = request(0, 0xF100, 1, 0, Vec::new());
    let inputs = [end.clone(), first.clone()];
    let ended = |old| used(Lab::new("")).judge(&inputs, &[end.result(Vec::new()), first.gets(old)]);
    ended(0).passes();
    ended(40).fails("atomic.order", "`end` did not clear");
}

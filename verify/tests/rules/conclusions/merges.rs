//! The merge of two shards equals the report of one process, which `Lab::agreed` asserts.

use super::bench::*;
use super::rates::reads;
use crate::ccm_lab::{CC, DEVICE, FAR, OUTWARD, notice};
use crate::int_lab::md;
use crate::lab::*;
use sinckit_verify::{Limit, Rule, ShardReport};
use sinckit_wire::units::Share;
use sinckit_wire::{FrameBuf, Role};

#[test]
fn every_option_and_all_evidence_count_in_the_merge() {
    // A register with a past, a fallback, and a loss and a stray both at an edge and far from it.
    let inputs = [read(0, 1), read(9, 2), read(LATER, 3), read(2 * LATER, 4)];
    let strays = [cas(20, 2, 8, 0, 0), cas(LATER + WAIT, 2, 9, 0, 0)];
    let outputs = [&[inputs[0].gets(4), inputs[1].after(1), idle(2 * LATER)], &strays[..]].concat();
    for (complete, change) in [
        (true, |it| it.options.used_registers = true),
        (true, |it| it.evidence.used_registers = true),
        (true, |it| it.options.max_fallback = Some(Share(0.1))),
        (true, |it| it.options.max_loss = Share(0.5)),
        (true, |it| it.options.role = Role::Host),
        (true, |it| it.evidence.cut = vec!["cut".into()]),
        (true, |it| it.evidence.untimed = 1),
        (true, |it| it.evidence.limits.push(Limit::gap(true, false, "gap".into()))),
        (false, |it| it.evidence.inputs_whole = true),
        (false, |it| it.evidence.outputs_whole = true),
        (false, |it| it.evidence.excerpt = true),
    ] as [(bool, fn(&mut Lab)); 11]
    {
        let usual = lab(|it| it.options.complete = complete);
        assert_ne!(usual.but(change).verdict_on(&inputs, &outputs), usual.judge(&inputs, &outputs));
    }
}

#[test]
fn one_clock_keeps_the_merge_from_taking_the_captures_for_strangers() {
    let (inputs, outputs) = ([idle(0), read(LATER, 1)], [cas(LATER, 2, 9, 0, 1), idle(2 * LATER)]);
    assert_eq!(Lab::open().verdict_on(&inputs, &outputs).findings.len(), 2);
}

#[test]
fn a_rate_is_shown_by_the_first_requests_of_all_groups() {
    let [inputs, outputs] = reads(&[(3, 'p'), (23, 'F')]);
    let finding = Lab::new("").verdict_on(&inputs, &outputs).fails("sinc.reserved-ignored", "23");
    assert_eq!(finding.frames.len(), 2 * 11);
}

fn order(inputs: &[Pkt], outputs: &[Pkt]) -> Vec<Rule> {
    let report = lab(|it| it.options.same_ports = true).verdict_on(inputs, outputs);
    report.findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_loss_takes_its_place_among_the_findings_when_its_wait_ends() {
    let ticks = [0, MS, WAIT, WAIT + MS].map(|more| idle(WAIT + RETAIN + more));
    let inputs = [&ticks[..], &[read(0, 1), read(LATER, 2)]].concat();
    let spoilt = read(LATER, 2).gets(0).with(|it| it.header.reserved = 1);
    let rules = order(&inputs, &[spoilt, cas(LATER + MS, 2, 9, 0, 0)]);
    assert_eq!(rules, [Rule::Lost, Rule::ReservedZero, Rule::Spurious]);
}

#[test]
fn the_findings_of_one_request_keep_their_order() {
    let twice = read(LATER, 3).with(|it| it.header.loopback = true);
    let outputs =
        [twice.gets(0).with(|it| it.port = 1), twice.gets(0).with(|it| it.header.seq = 9)];
    let inputs =
        [read(0, 1), read(1, 2), twice.clone(), twice.after(30 * MS), idle(LATER + 70 * MS)];
    let rules = order(&inputs, &outputs);
    assert_eq!(rules, [Rule::Lost, Rule::Lost, Rule::Header, Rule::Loopback]);
}

#[test]
fn the_merge_keeps_the_first_findings_in_the_order_of_one_process() {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for at in 0..15 {
        let sent = in_group(at / 2 % 3, &batch(i64::from(at * at) * 2 * MS, at));
        outputs.extend(match at % 5 {
            0 => Some(sent[2].result(words(&[7, 0]))),
            1 => Some(total(&sent).after(90 * MS)),
            2 => Some(total(&sent).with(|it| it.header.group += 1)),
            3 => Some(cas(sent[0].time, 9, at, 0, 1)),
            _ => Some(total(&sent).with(|it| it.header.reserved = 1)),
        });
        inputs.extend(sent);
    }
    let report = lab(|it| it.options.max_findings = 2).verdict_on(&inputs, &outputs);
    assert_eq!(report.findings.len(), 6 * 2);
}

#[test]
fn a_shard_sees_the_register_of_another_s_group_leak_into_its_own() {
    let sent = [fetch_add(0, 1, 1, 500), fetch_add(10, 1, 1, 3).with(|it| it.header.group = 8)];
    let report = Lab::new("").verdict_on(&sent, &[sent[0].gets(0), sent[1].gets(500)]);
    assert!(report.fails("atomic.order", "group 8").why.unwrap().contains("group 7"));
}

#[test]
fn the_merge_keeps_what_was_found_beside_sinc_and_notes_that_were_added() {
    let [inputs, outputs] = reads(&[(2, 'p')]);
    let mut frames = interleaved(&inputs, &outputs);
    for bytes in [notice(CC, [DEVICE, FAR], OUTWARD), md(&[1, 2, 1], 5)] {
        frames.push(FrameBuf { wire_len: bytes.len() as u32, bytes, ..frames[3].clone() });
    }
    let judge = |lab: &Lab| {
        let mut report = lab.judge_one(&frames, |_| {});
        report.notes.push("added".into());
        report
    };
    let report = Lab::new("").agreed(judge);
    report.fails("ccm.cc-target", "");
    assert!(says(&report.notes, "a loop") && says(&report.notes, "added"));
    let merged = ShardReport::merge(&[0, 1].map(|index| Lab::new("").part(index, 2, judge)));
    assert!(merged.unwrap().covers(Rule::CcmCcTarget));
}

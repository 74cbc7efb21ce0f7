//! What a shard says alone, and what a merge accepts.

use super::bench::*;
use super::rates::reads;

use crate::lab::*;
use sinckit_verify::{Limit, Report, Rule, RuleVerdict, Shard, ShardReport, Verdict};

use sinckit_wire::units::Share;
use std::collections::BTreeMap;

fn part(lab: &Lab, index: u32, [inputs, outputs]: &[Vec<Pkt>; 2]) -> Report {
    lab.part(index, 2, |lab| lab.judge(inputs, outputs))
}

fn sound(index: u32) -> Report {
    part(&Lab::new(""), index, &reads(&[(3, 'p')]))
}

fn own_verdict(report: &Report) -> Verdict {
    report.shard.as_ref().unwrap().verdict
}

#[test]
fn a_shard_is_written_i_of_n_and_owns_its_remainder() {
    let shard: Shard = "2/3".parse().unwrap();
    assert_eq!((shard.index(), shard.count(), &*shard.to_string()), (2, 3, "2/3"));
    assert_eq!(Vec::from_iter((0..9).filter(|&group| shard.owns(group))), [2, 5, 8]);
    assert!(shard.is_part() && !Shard::WHOLE.is_part() && Shard::default().owns(7));
    for (text, error) in [
        ("3/3", "shards count from 0, so the last of 3 is 2/3"),
        ("0/0", "there must be at least one shard"),
        ("1", "`1` is no shard; write I/N, like 0/4"),
        ("a/2", "`a/2` is no shard; write I/N, like 0/4"),
    ] {
        assert_eq!(text.parse::<Shard>().unwrap_err(), error);
    }
}

#[test]
fn a_shard_never_passes_and_says_what_it_judged() {
    let sent = [vec![read(0, 1)], vec![read(0, 1).gets(0)]];
    for (index, packets, words) in [
        (0, 0, "shard 0/3 judged the groups that are 0 modulo 3;"),
        (1, 2, "shard 1/3 judged the groups that are 1 modulo 3;"),
        (2, 0, "shard 2/3 has no group of the run;"),
    ] {
        let report = Lab::new("").part(index, 3, |lab| lab.judge(&sent[0], &sent[1]));
        report.is_inconclusive(words);
        let shard = report.shard.unwrap();
        assert_eq!((shard.verdict, shard.packets), (Verdict::Pass, Some(packets)));
    }
    let unsealed = lab(|it| it.options.shard = Shard::new(1, 3).unwrap());
    assert_eq!(unsealed.judge(&sent[0], &sent[1]).verdict, Verdict::Inconclusive);
    unsealed.judge(&sent[0], &[]).fails("sinc.lost", "SeqNum 1");
}

#[test]
fn a_rule_about_a_share_is_left_to_the_merge() {
    let report = part(&Lab::new(""), 0, &reads(&[(20, 'f')]));
    report.is_inconclusive("sinc.executes goes by a share of all groups, and those of this shard");
    assert!(says(&report.inconclusive, "10 executable requests") && report.findings.is_empty());
    assert_eq!(report.tally(Rule::Executes), (0, 1));
    assert_eq!(report.rule(Rule::Executes).verdict, RuleVerdict::Inconclusive);

    let mut lossy = reads(&[(2, 'p'), (4, 'l')]);
    assert_eq!(part(&Lab::new(""), 0, &lossy).tally(Rule::Lost), (2, 0));
    lossy[1].push(cas(0, 2, 9, 0, 1).with(|it| it.header.group = 0));
    let report = part(&lab(|it| it.options.max_loss = Share(0.1)), 0, &lossy);
    report.fails("sinc.spurious", "never went in");
    assert_eq!(report.tally(Rule::Lost), (0, 2));
    assert!(says(&report.inconclusive, "would break it: group 0, SeqNum 2"));
}

#[test]
fn a_merge_refuses_shards_that_are_not_one_whole_run() {
    let parts = [0, 1].map(sound);
    let sound = |index: usize| parts[index].clone();
    let edited = |pointer: &str, value: serde_json::Value| {
        let mut json = serde_json::to_value(sound(1)).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        vec![sound(0), serde_json::from_value(json).unwrap()]
    };
    let waiving = part(&Lab::new("").waiving("rule: sinc.done"), 1, &reads(&[(3, 'p')]));
    let once = "a merge needs each shard of the run once";
    for (reports, error) in [
        (vec![], once),
        (vec![sound(0)], once),
        (vec![sound(0), sound(0)], once),
        (vec![sound(0), judge(&[], &[])], once),
        (vec![sound(0), waiving], "the shards were judged under different waivers"),
        (
            edited("/shard/run", serde_json::json!({"case": "b"})),
            "the shards are of different runs",
        ),
        (edited("/shard/books/crc32", 1.into()), "the books of shard 1 are damaged"),
        (edited("/shard/books", ().into()), "shard 1 has no books"),
        (vec![undivided(0), sound(1)], "shard 0 has no books"),
    ] {
        assert_eq!(ShardReport::merge(&reports).unwrap_err(), error);
    }
}

/// A run that is not divided, as that of a fabric, and leaves something open.
fn undivided(index: u32) -> Report {
    let mut report = judge(&[], &[]);
    report.seal(Shard::new(index, 2).unwrap(), BTreeMap::new());
    report
}

#[test]
fn a_run_that_is_not_divided_is_the_first_shard_s() {
    let parts = [0, 1].map(undivided);
    parts[0].is_inconclusive("shard 0/2 judged the fabric, which is not divided");
    parts[1].is_inconclusive("shard 1/2 left the fabric to shard 0");
    assert_eq!(parts.each_ref().map(own_verdict), [Verdict::Inconclusive, Verdict::Pass]);
    assert_eq!(ShardReport::merge(&parts).unwrap(), judge(&[], &[]));
    let passed = judge(&[read(0, 1)], &[read(0, 1).gets(0)]);
    let mut sealed = passed.clone();
    sealed.seal(Shard::WHOLE, BTreeMap::new());
    assert_eq!(ShardReport::merge(&[sealed]).unwrap(), passed);
}

#[test]
fn a_live_shard_may_miss_one_packet_in_a_hundred() {
    let merged = |seen: [usize; 2]| {
        let parts = [0, 1].map(|at| part(&Lab::new(""), at as u32, &reads(&[(seen[at], 'p')])));
        ShardReport::merge(&parts).unwrap()
    };
    for seen in [[99, 100], [100, 99]] {
        let report = merged(seen);
        report.passes();
        assert!(says(&report.warnings, "one shard saw 198 SINC packets and another 200"));
        assert_eq!(report.traffic.sinc_in, 100);
    }
    merged([99, 98]).is_inconclusive("one shard saw 196 SINC packets and another 198");
}

#[test]
fn what_one_live_shard_missed_is_a_doubt_for_all() {
    let (run, plain) = (reads(&[(2, 'p'), (1, 'l')]), Lab::new(""));
    let limit = Limit::gap(false, true, "a file is missing".into());
    for other in
        [plain.but(|it| it.drops = [0, 1]), plain.but(|it| it.evidence.limits = vec![limit])]
    {
        let report = ShardReport::merge(&[part(&plain, 0, &run), part(&other, 1, &run)]).unwrap();
        report.is_inconclusive("1 possible violation could not be confirmed");
        assert_eq!(report.not_judged, other.evidence.limits);
    }
}

#[test]
fn the_traffic_is_the_first_shard_s_where_they_saw_as_much_sinc() {
    let (run, mut noisy) = (reads(&[(2, 'p')]), reads(&[(2, 'p')]));
    noisy[0].push(idle(0));
    let parts = [part(&Lab::new(""), 0, &run), part(&Lab::new(""), 1, &noisy)];
    assert_eq!(ShardReport::merge(&parts).unwrap().traffic.frames_in, 2);
}

#[test]
fn a_shard_with_too_many_losses_to_hand_on_counts_them_all_and_warns() {
    // There is room for 2^18 frames, and a loss takes 8 more than the two that it names.
    let (fitting, copies) = (26_214, 4);
    let lost = |seq: u32| request(seq.into(), 0x7777, 1, seq, Vec::new());
    let sent: Vec<Pkt> = [0; 4].into_iter().chain(0..fitting + 2).map(lost).collect();
    let shard = |index| lab(|it| it.options.shard = Shard::new(index, 2).unwrap());
    let parts = [shard(0).judge(&[], &[]), shard(1).judge(&sent, &[])];
    let report = ShardReport::merge(&parts).unwrap();
    assert_eq!(report.tally(Rule::Lost), (u64::from(fitting + copies + 2), 0));
    assert!(says(&report.warnings, "so for 2 later ones no counterpart"), "{:?}", report.warnings);
}

//! The warnings about batches that were never whole.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::Limit;

/// A batch of `size` sources that has only these.
fn part(time: i64, group: u32, size: u16, sources: &[u16]) -> Vec<Pkt> {
    let one = |&source| request(time, SUM, source, time as u32, words(&[0]));
    let sent: Vec<Pkt> = sources.iter().map(one).collect();
    sent.iter()
        .map(|it| it.with(|it| (it.header.group, it.header.sources) = (group, size)))
        .collect()
}

/// The inputs and the outputs, when whole batches are summed and the others forwarded.
fn served(batches: &[Vec<Pkt>]) -> [Vec<Pkt>; 2] {
    let output = |sent: &Vec<Pkt>| match sent.len() == usize::from(sent[0].header.sources) {
        true => vec![sent[0].result(words(&[0]))],
        false => sent.iter().map(|it| it.after(10 * MS)).collect(),
    };
    [batches.concat(), batches.iter().flat_map(output).collect()]
}

fn about_batches(mut warnings: Vec<String>) -> Vec<String> {
    warnings.retain(|warning| warning.contains("not whole"));
    warnings
}

fn warnings(lab: &Lab, batches: &[Vec<Pkt>]) -> Vec<String> {
    let [inputs, outputs] = served(batches);
    about_batches(lab.judge(&inputs, &outputs).warnings)
}

#[test]
fn the_missing_sources_are_those_of_the_latest_whole_batch_if_they_fit() {
    let all: Vec<u16> = (1..=10).collect();
    for (whole, size, present, words) in [
        (&all[..3], 3, &all[1..2], "sources 1 and 3 never sent"),
        (&all[..9], 9, &all[..1], "sources 2, 3, 4, 5, 6, 7, 8 and 9 never sent"),
        (&all[..], 10, &all[..1], "sources 2, 3, 4, 5, 6, 7, 8 and 2 more never sent"),
        (&all[..2], 2, &all[4..5], "1 of 2 sources sent: only source 5"),
        (&all[..2], 3, &all[..2], "2 of 3 sources sent: only sources 1 and 2"),
    ] {
        let batches = [
            part(0, 7, 2, &[20, 21]),
            part(1, 7, whole.len() as u16, whole),
            part(2, 7, size, present),
        ];
        let expected = format!("group 7, SeqNum 2: {words}, so the batch was not whole in time");
        assert_eq!(warnings(&Lab::new(""), &batches), [expected]);
    }
}

#[test]
fn five_groups_get_a_warning_each_and_the_rest_one_together() {
    let run = |groups: u32| {
        let lone = (0..groups).chain([0, 0]).zip(0..).map(|(group, at)| part(at, group, 2, &[1]));
        warnings(&Lab::new(""), &lone.collect::<Vec<_>>())
    };
    let five = run(5);
    assert!(five[0].starts_with("group 0, SeqNum 0:") && five[0].ends_with("had 2 more like it"));
    assert!(five.len() == 5 && five[4].starts_with("group 4,") && five[4].ends_with("in time"));
    assert_eq!(run(7)[5..], ["batches were not whole in 2 other groups as well"]);
}

/// The warnings about a contribution that stays alone at `time`, in long captures.
fn blamed(time: i64, change: fn(&mut Lab)) -> usize {
    let batches = [part(0, 8, 2, &[1, 2]), part(time, 7, 2, &[1]), part(LATER, 8, 2, &[1, 2])];
    warnings(&Lab::open().but(change), &batches).len()
}

#[test]
fn no_source_is_blamed_that_may_have_sent_before_a_long_capture() {
    assert_eq!([WAIT - 1, WAIT].map(|time| blamed(time, |_| {})), [0, 1]);
    assert_eq!(warnings(&Lab::open(), &[part(0, 7, 2, &[1])]).len(), 1);
}

#[test]
fn whole_inputs_show_a_missing_source_from_their_start() {
    assert_eq!(blamed(1, |lab| lab.options.complete = true), 1);
    assert_eq!(blamed(1, |lab| lab.evidence.inputs_whole = true), 1);
}

#[test]
fn no_source_is_blamed_if_the_inputs_have_gaps() {
    assert_eq!(blamed(WAIT, |lab| lab.drops = [0, 1]), 1);
    assert_eq!(blamed(WAIT, |lab| lab.drops = [1, 0]), 0);
    assert_eq!(blamed(WAIT, |lab| lab.evidence.excerpt = true), 0);
    assert_eq!(blamed(WAIT, |it| it.evidence.limits.push(Limit::gap(true, false, "".into()))), 0);
}

#[test]
fn no_source_is_blamed_if_one_capture_has_drops() {
    let ([inputs, outputs], lab) = (served(&[part(0, 7, 2, &[1])]), Lab::new("").tapped());
    for (drops, count) in [(0, 1), (1, 0)] {
        let report = lab.judge_one(&interleaved(&inputs, &outputs), |it| it.drops(drops));
        assert_eq!(about_batches(report.warnings).len(), count);
    }
}

#[test]
fn the_sources_of_the_first_4096_groups_are_remembered() {
    let mut batches: Vec<_> = (0..=4096).map(|group| part(0, group, 1, &[1])).collect();
    batches.push(part(1, 0, 1, &[5]));
    batches.extend([0, 4095, 4096].map(|group| part(2, group, 2, &[2])));
    let [inputs, outputs] = served(&batches);
    let warnings = about_batches(judge(&inputs, &outputs).warnings);
    let told = ["source 5 never sent", "source 1 never sent", "only source 2"];
    assert!((0..3).all(|at| warnings[at].contains(told[at])), "{warnings:?}");
}

//! What an offset that nothing shows could explain, in captures that start and end mid-run.

use super::bench::*;
use crate::lab::*;
use sinckit_verify::Rule;

/// The delays of a lone result: one shows that there is no offset, and the other shows nothing.
const PROMPT: i64 = 0;
const SLOW: i64 = 2 * MS;

fn beside(delay: i64, rule: Rule, inputs: &[Pkt], outputs: &[Pkt]) -> (u64, u64) {
    let asked = read(3000 * MS, 90);
    let inputs = [&[idle(0), asked.clone(), idle(STOP + 1)], inputs].concat();
    let outputs = [&[idle(1), asked.gets(0).after(delay - 1), idle(STOP)], outputs].concat();
    Lab::open().but(|it| it.options.one_clock = false).judge(&inputs, &outputs).tally(rule)
}

#[test]
fn a_missing_output_may_lie_a_further_wait_before_the_start() {
    let lost = |delay, time| beside(delay, Rule::Lost, &[read(time, 1)], &[]);
    assert_eq!(lost(SLOW, WAIT), UNCHECKED);
    assert_eq!([lost(SLOW, WAIT + 1), lost(PROMPT, WAIT)], [VIOLATED; 2]);
}

/// Frames that show nothing but the time, enough to fill several parcels in each wait.
fn ticking(from: i64, to: i64) -> Vec<Pkt> {
    (from..to).step_by(WAIT as usize / 2000).map(idle).collect()
}

#[test]
fn a_missing_output_may_lie_a_further_wait_after_the_end() {
    for others in [vec![], ticking(STOP - 4 * WAIT, STOP)] {
        let sent = |time| [&[read(time, 1)], &others[..]].concat();
        let lost = |delay, time| beside(delay, Rule::Lost, &sent(time), &[]);
        let first_in_doubt = STOP - 2 * WAIT + 1;
        assert_eq!(lost(SLOW, first_in_doubt), UNCHECKED);
        assert_eq!([lost(SLOW, first_in_doubt - 1), lost(PROMPT, first_in_doubt)], [VIOLATED; 2]);
    }
}

#[test]
fn a_missing_output_may_lie_a_further_wait_after_the_end_of_one_file() {
    let (asked, short_end) = (read(3000 * MS, 90), 4000 * MS);
    let lost = |delay: i64, time| {
        let sent = [idle(0), asked.clone(), read(time, 1), idle(STOP + 1)];
        let inputs = [&sent, &ticking(short_end - 4 * WAIT, short_end)[..]].concat();
        let long = numbered(1, &[idle(1), asked.gets(0).after(delay - 1), idle(STOP)]);
        let short = numbered(2, &[idle(1), idle(short_end)]);
        let mut lab = Lab::open().but(|it| it.options.one_clock = false);
        lab.options.files.push("short".into());
        lab.judge_files(&[numbered(0, &inputs)], &[long, short]).tally(Rule::Lost)
    };
    let first_in_doubt = short_end - 2 * WAIT + 1;
    assert_eq!(lost(SLOW, first_in_doubt), UNCHECKED);
    assert_eq!([lost(SLOW, first_in_doubt - 1), lost(PROMPT, first_in_doubt)], [VIOLATED; 2]);
}

#[test]
fn a_missing_input_may_lie_a_further_wait_beyond_either_end() {
    let unasked = |delay, time| beside(delay, Rule::Spurious, &[], &[read(time - 1, 1).gets(0)]);
    assert_eq!(unasked(SLOW, 2 * WAIT - 1), UNCHECKED);
    assert_eq!([unasked(SLOW, 2 * WAIT), unasked(PROMPT, 2 * WAIT - 1)], [VIOLATED; 2]);
    assert_eq!(unasked(SLOW, STOP - WAIT + 2), UNCHECKED);
    assert_eq!(unasked(SLOW, STOP - WAIT + 1), VIOLATED);
}

#[test]
fn a_result_may_seem_early() {
    let sent = [read(LATER, 1)];
    let early = |delay| beside(delay, Rule::Spurious, &sent, &[sent[0].gets(0).after(-5 * MS)]);
    assert_eq!([early(SLOW), early(PROMPT)], [UNCHECKED, VIOLATED]);
}

#[test]
fn a_contribution_may_seem_held_for_a_further_wait() {
    let held = |delay, time| {
        // The later ones keep the batch open until the first comes out.
        let sent = batch(LATER, 1).each(|it| {
            (it.header.sources, it.time) = (4, LATER + 50 * MS * i64::from(it.header.source - 1))
        });
        let outputs = [sent[1..].later(10 * MS), sent[..1].later(time)].concat();
        beside(delay, Rule::BatchTimeout, &sent, &outputs)
    };
    assert_eq!(held(SLOW, 2 * WAIT), UNCHECKED);
    assert_eq!([held(SLOW, 2 * WAIT + 1), held(PROMPT, 2 * WAIT)], [VIOLATED; 2]);
}

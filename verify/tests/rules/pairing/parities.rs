//! Which chunks make a stripe, and which of its parities are missing.

use super::kit::*;
use crate::lab::*;
use sinckit_verify::Rule;

const RS_ENCODE: u16 = 0x2100;
/// The frame up to the chunk.
const PARAMETERS_END: usize = 62;

/// Of RS(3,2). Chunks of zeros have parities of zeros.
fn chunk(time: i64, source: u16, index: u8) -> Pkt {
    request(time, RS_ENCODE, source, 1, vec![2, index, 0, 0, 0, 0, 0, 0])
}

fn stripe() -> Vec<Pkt> {
    (0..3).map(|index| chunk(0, u16::from(index) + 1, index)).collect()
}

fn parity(time: i64, index: u8) -> Pkt {
    chunk(time, 3, index).with(|it| it.header.done = true)
}

fn parities(time: i64) -> [Pkt; 2] {
    [parity(time, 3), parity(time + 1, 4)]
}

#[test]
fn a_missing_parity_is_lost_if_the_capture_shows_the_indices() {
    for snap in [usize::MAX, PARAMETERS_END] {
        judge(&stripe(), &parity(9, 3).each(|it| it.snap = snap))
            .fails("sinc.lost", "parity 4 of RS(3,2) never came out");
    }
}

#[test]
fn a_parity_has_an_index_from_k_and_below_k_plus_m() {
    judge(&stripe(), &[parity(9, 3), parity(9, 5)])
        .fails("batch.value", "sinc.index is 5, expected 3 to 4");
}

#[test]
fn a_parity_is_not_missed_where_damage_a_reused_name_or_flooding_may_hide_it() {
    judge(&stripe(), &[parity(9, 3), parity(9, 5).damaged()]).fails("sinc.checksum", "damaged");
    judge(&all![stripe(), chunk(10, 1, 2)], &parities(9)).passes();
    let again = [parity(30, 3), parity(30, 4).with(|it| it.port = 1)];
    judge(&all![stripe(), chunk(20, 3, 2)], &all![parities(9), again]).is_clean();
}

#[test]
fn of_two_chunks_with_one_index_the_parities_tell_which_counted() {
    let first = chunk(-1, 9, 1).with(|it| it.body[7] = 5);
    judge(&all![first, stripe()], &parities(9)).fails("sinc.lost", "what source 9 sent");
}

#[test]
fn a_stripe_that_has_one_index_twice_and_lacks_another_is_not_executable() {
    let sent = all![stripe()[..2], chunk(0, 3, 1)];
    assert_eq!(judge(&sent, &sent).work(RS_ENCODE), [0; 3]);
}

#[test]
fn a_parity_belongs_to_the_stripe_with_its_m() {
    let misfit = chunk(0, 4, 0).with(|it| it.body[0] = 1);
    let named = parities(9).each(|it| it.header.source = 4);
    judge(&all![stripe(), misfit], &all![named, misfit]).fails("sinc.header", "names source 4");
}

#[test]
fn a_stripe_that_is_sent_again_in_full_is_judged_by_its_chunks() {
    let wrong = parities(9).each(|it| it.body[7] = it.body[1]);
    judge(&all![stripe(), stripe().later(LATE)], &all![wrong, parities(LATE + 9)])
        .fails("batch.value", "wrong parity 3 of RS(3,2)");
}

#[test]
fn parities_that_are_cut_before_their_index_still_count_as_answers() {
    let lab = Lab::new("sinc: {repeats: {contribution: drop}}");
    let run = |outputs: &[Pkt]| {
        let cut = outputs.each(|it| it.snap = PARAMETERS_END - 4);
        lab.judge(&all![stripe(), chunk(20, 3, 2)], &cut).tally(Rule::Spurious)
    };
    assert_eq!([run(&parities(9)), run(&all![parities(9), parities(30)])], [(0, 0), VIOLATED]);
}

#[test]
fn chunks_that_are_cut_before_their_index_are_not_judged() {
    judge(&stripe().each(|it| it.snap = PARAMETERS_END - 4), &parities(9)).is_inconclusive("snap");
}

#[test]
fn the_limit_on_elements_counts_the_chunk_and_binds_only_batches() {
    let sent = batch(0, 1);
    let runs = [(stripe(), parities(9).to_vec(), 4), (sent.clone(), vec![total(&sent)], 2)];
    for (inputs, outputs, elements) in runs {
        let lab = |most| Lab::new(&format!("limits: {{elements: {most}}}"));
        lab(elements).judge(&inputs, &outputs).is_clean();
        lab(elements - 1).judge(&inputs, &outputs[..1]).fails("sinc.unchanged", "limits");
    }
    let ticket = fetch_add(0, 1, 1, 1);
    Lab::new("limits: {elements: 1}").judge(ticket.packets(), &[ticket.gets(0)]).is_clean();
}

#[test]
fn an_incomplete_batch_is_not_called_whole() {
    let chunk = |source, index| request(0, 0x2100, source, 1, vec![1, index, 0, 0, 0]);
    let report =
        judge(&[chunk(1, 0), chunk(2, 1), chunk(9, 1)], &[chunk(1, 3).result(vec![1, 3, 0, 0, 0])]);
    assert!(
        !report.findings.iter().any(|it| it.message.contains("was whole")),
        "{:?}",
        report.findings.iter().map(|it| &it.message).collect::<Vec<_>>()
    );
}

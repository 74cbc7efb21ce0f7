//! The sequence numbers and the IP IDs of reports.

use super::frames::*;
use super::run::*;
use crate::int_lab::*;
use sinckit_verify::Rule::*;

/// `word` has the hardware ID and the sequence number, and `mark` makes the datagram its own.
fn numbered(word: u32, mark: u8) -> Bytes {
    let main = LATENCY.to_vec().raw(11, &[mark]);
    report_of(0, [0x10, 0x20], &main, &[]).with(42, &(0x2000_0000 | word).to_be_bytes())
}

fn series(words: impl IntoIterator<Item = u32>) -> Run {
    Run::path("").all_on(0, words.into_iter().zip(0..).map(|(word, mark)| numbered(word, mark)))
}

#[track_caller]
fn lost(run: Run, datagrams: &str) {
    let note = format!("by their sequence numbers, {datagrams} of reports were lost");
    let expected = Vec::from_iter((!datagrams.is_empty()).then_some(&*note));
    assert_eq!(notes(&run.is_clean(), "sequence"), expected);
}

#[test]
fn a_gap_is_loss_unless_it_is_filled_or_is_a_new_start() {
    for (numbers, datagrams) in [
        (&[1, 2, 3][..], ""),
        (&[1, 3], "1 datagram"),
        (&[1, 4, 2, 5], "1 datagram"),
        (&[0x3F_FFFE, 1], "2 datagrams"),
        (&[0x3F_FFFE, 2, 0x3F_FFFF], "2 datagrams"),
        (&[1, 100, 37], "97 datagrams"),
        (&[1, 100, 36, 37], "98 datagrams"),
        (&[1, 0x1_0000], "65534 datagrams"),
        (&[1, 0x1_0001], ""),
    ] {
        lost(series(numbers.iter().copied()), datagrams);
    }
    let of_three = |first| datagram(&[&numbered(first, 0)[42..], &numbered(0, 1)[50..].repeat(2)]);
    lost(Run::path("").all_on(0, [1, 4, 5].map(of_three)), "");
}

#[test]
fn a_datagram_that_is_seen_twice_fills_no_gap() {
    lost(series([1, 3]).gets(numbered(3, 1)), "1 datagram");
}

#[test]
fn a_number_comes_again_only_after_a_second_or_64_others() {
    let reused = "its sequence number, 1, is that of an earlier one";
    series((1..=64).chain([1])).breaks(ReportSequence, reused);
    series((1..=65).chain([1])).keeps(ReportSequence);
    series([1, 2]).at(2 * SECOND).gets(numbered(1, 9)).breaks(ReportSequence, reused);
    series([1, 2]).at(2 * SECOND + 1).gets(numbered(1, 9)).keeps(ReportSequence);
    // A counter that stands still is no restart.
    series([1]).at(9 * SECOND).gets(numbered(1, 9)).breaks(ReportSequence, reused);
}

#[test]
fn each_node_and_each_part_of_it_counts_for_itself() {
    series([1, 1 | 1 << 22, 1 | 1 << 27]).spares(ReportSequence);
    series([1]).gets(numbered(1, 9).with(49, &[8])).spares(ReportSequence);
    let (packet, other) = (plain(), of_flow(plain(), 1));
    let pair = |second| Run::path("").all_on(0, [first_report(1, [0, 0x40], &packet), second]);
    pair(first_report(2, [0, 0x40], &other)).keeps(ReportSequence);
    pair(first_report(1, [0, 0x41], &other)).spares(ReportSequence);
    pair(first_report(1, [0, 0x40], &other).with(49, &[8])).spares(ReportSequence);
    pair(first_report(1, [0, 0x80], &other)).breaks_all(&[ReportSequence]);
    // Version 0.5 goes by the sender's address.
    let of_node = |sequence, node| oldest_report(sequence, 1, &[node; 12], &packet);
    let pair = |second| Run::path("").all_on(0, [of_node(1, 7), second]);
    pair(of_node(2, 8)).keeps(ReportSequence);
    pair(of_node(1, 8)).breaks_all(&[ReportSequence]);
    pair(of_node(1, 8).with(29, &[3])).spares(ReportSequence);
}

#[test]
fn an_ip_id_comes_again_only_with_df_or_after_a_second() {
    let pair = |flags: u8, delay: i64| {
        let of = |number| numbered(number, 0).with(18, &[0, 4, flags, 0]);
        Run::path("").gets(of(1)).at(SECOND + delay).gets(of(2))
    };
    pair(0, SECOND).breaks(ReportIpId, "DF is clear, and a report within a second had IP ID 4 too");
    pair(0, SECOND + 1).keeps(ReportIpId);
    pair(0x40, MS).keeps(ReportIpId);
    Run::path("").all_on(0, [1, 2].map(|it| over_ipv6(numbered(it, 0)))).spares(ReportIpId);
}

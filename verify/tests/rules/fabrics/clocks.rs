//! The clocks and the edges of a device's two captures. Times are in nanoseconds.

use super::net::{counts, saying};
use crate::ccm_lab::*;
use crate::lab::Outcome as _;
use sinckit_verify::Rule::TransitUnchanged;

const SECOND: i64 = 1_000_000_000;

/// For each packet, when it goes in and when it comes out.
fn timed(times: &[[Option<i64>; 2]]) -> Run {
    let mut run = Run::switch();
    run.options.one_clock = false;
    for sides in times {
        let bytes = run.data(INWARD, false, 2).bytes();
        run.gets(0, 1, bytes.clone()).sends(0, 0, bytes);
        for (frames, time) in run.sides.iter_mut().zip(sides) {
            let mut frame = frames.pop().unwrap();
            frame.time = SECOND + time.unwrap_or_default();
            frames.extend(time.map(|_| frame));
        }
    }
    run
}

#[test]
fn another_clock_shows_by_an_early_output_or_a_delay_of_100_ms() {
    for (delay, words) in [
        (-1000, Some("1us behind")),
        // The output is in microseconds, and so rounded down.
        (-999, None),
        (SECOND / 10 - 1, None),
        (SECOND / 10, Some("100ms ahead of")),
        (5 * SECOND, Some("5s ahead of")),
    ] {
        let report = timed(&[[Some(999), Some(999 + delay)]]).report();
        assert_eq!(counts(&report, TransitUnchanged), [1, 0, 0], "{delay}");
        assert_eq!(saying(&report.warnings, words.unwrap_or("")), usize::from(words.is_some()));
    }
}

#[test]
fn an_output_without_an_input_counts_only_well_inside_the_input_capture() {
    let (horizon, end) = (60_000_000, 90_000_000);
    for (time, last, is_inside) in [
        (horizon - 1000, end, false),
        (horizon, end, true),
        (end, end, true),
        (end + 1000, end, false),
        (end + 1, end + 1, true),
        // Among inputs in nanoseconds, an output in microseconds may have left 999 ns later.
        (end, end + 999, true),
        (end, end + 998, false),
    ] {
        let mut run = timed(&[[Some(0), Some(1000)], [None, Some(time)], [Some(last), None]]);
        run.options.complete = false;
        let [_, violations, unchecked] = counts(&run.report(), TransitUnchanged);
        assert_eq!(
            [violations, unchecked],
            [is_inside, !is_inside].map(u64::from),
            "{time} {last}"
        );
    }
}

fn one_packet(came: i64, left: i64, one_clock: bool) -> sinckit_verify::Report {
    let mut run = Run::switch();
    run.forwards(0, INWARD, false, 0).options.one_clock = one_clock;
    (run.sides[0][0].time, run.sides[1][0].time) = (came, left);
    run.report()
}

#[test]
fn one_clock_allows_for_an_output_file_in_microseconds() {
    one_packet(5_200, 5_000, true).passes();
}

#[test]
fn a_clock_that_is_less_than_a_microsecond_behind_is_allowed_for() {
    one_packet(5_700, 5_300, false).passes();
}

//! Links between requests and results, batches that never completed, and the table of groups.

use crate::support::{Capture, assert_has, frames};
use crate::tshark::{DEFAULT, Tshark};

const LINKS: &str = "sinc.request_in,sinc.result_in,sinc.repeat_of,sinc.response_time";

fn conversation() -> Capture {
    let batch = |group, seq, source, done| {
        format!(
            "fields: {{sinc.group: {group}, sinc.seq: {seq}, sinc.sources: 2, sinc.source: {source}, \
             sinc.done: {done}}}"
        )
    };
    let counter = |source, done| format!("op: fetch-add, {}", batch(8, 5, source, done));
    let tunnelled = |done| {
        let fields = batch(9, 0, 1, 0).replace('}', &format!(", sinc.copy.done: {done}}}"));
        format!("headers: [mpls, copy, ip, udp], {fields}")
    };
    let packets = [
        (0, batch(7, 1, 1, 0)),
        (1_000, batch(7, 1, 2, 0)),
        (1_750, batch(7, 1, 2, 1)),
        (2_000, batch(7, 2, 1, 0)),
        (3_000, batch(7, 2, 1, 0)),
        (4_000, counter(1, 0)),
        (5_000, counter(2, 0)),
        (5_001, counter(1, 1)),
        (6_000, tunnelled(0)),
        (6_500, tunnelled(1)),
        // Long after, the name of the first batch stands for another.
        (9_000_000_000, batch(7, 1, 1, 0)),
    ];
    let timed = packets.iter().map(|(time, keys)| {
        let mut frame = frames(&Capture::of_packets(&[keys])).remove(0);
        frame.time = 1_800_000_000_000_000_000 + time;
        frame
    });
    Capture::of_frames(&timed.collect::<Vec<_>>())
}

#[test]
fn a_result_links_to_its_request_and_a_second_pass_links_back() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let capture = conversation();
    let mut expected = [
        "   ",
        "   ",
        "2   0.000000750",
        "   ",
        "  4 ",
        "   ",
        "   ",
        "6   0.000001001",
        "   ",
        "9   0.000000500",
        "   ",
    ];
    assert_eq!(tshark.rows(&capture, &[], LINKS), expected);
    (expected[0], expected[1], expected[5], expected[8]) = (" 3  ", " 3  ", " 8  ", " 10  ");
    assert_eq!(tshark.rows(&capture, &["-2"], LINKS), expected);

    let flagged = tshark.run(&capture, &["-2", "-Y", "sinc.incomplete"]).out;
    let numbers: Vec<_> = flagged.lines().flat_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(numbers, ["4", "5", "11"]);
    assert_has(&flagged, &["SINC", "sum i32 request group=7 seq=2 source=1", "[never completed]"]);
}

#[test]
fn tshark_prints_the_table_of_groups() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let table = tshark.run(&conversation(), &["-q", "-o", "sinc.print_groups:TRUE"]).out;
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "Group Sources Requests Repeats Results Batches Incomplete Min us Mean us Max us Operations",
        "7 2 5 1 1 3 2 0.750 0.750 0.750 sum i32",
        "8 2 2 0 1 0 0 1.001 1.001 1.001 fetch-add u32",
        "9 1 1 0 1 1 0 0.500 0.500 0.500 sum i32",
    ];
    assert_eq!(rows, expected);
}

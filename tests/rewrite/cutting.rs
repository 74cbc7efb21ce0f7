//! Cuts by group, SeqNum and time.

use crate::support::{Capture, assert_has, frames, rows, run};
use crate::values::fragmented;
use crate::{bytes, rewrite, rewrite_saying};
use assert_cmd::cargo_bin_cmd;

#[test]
fn groups_and_seqnums_pick_sinc_by_the_header_that_counts() {
    let input = Capture::of_packets(&[
        "group: 7, seq: 0xFFFFFFFE, count: 4",
        "group: 8, seq: 0, start: 1ms, headers: [mpls, copy, ip, udp], fields: {sinc.copy.group: 9}",
        "start: 2ms, headers: [ip, tcp], payload: 4",
    ]);
    for (args, wanted) in [
        ("--group 8", &[][..]),
        ("--group 1,9-12", &["8 0"]),
        ("--seq 0xFFFFFFFF-0", &["7 4294967295", "7 0", "8 0"]),
        ("--seq 1- --group 7", &["7 4294967294", "7 4294967295", "7 1"]),
        ("--from 1ms", &["8 0", " "]),
    ] {
        assert_eq!(rows(&rewrite(&input, args), "sinc.group,sinc.seq"), wanted, "{args}");
    }
    assert_has(&rewrite_saying(&input, "--group 8").1, &["warning: the cut kept no frame"]);
    let cut = rewrite(&input, "--snaplen 50");
    assert_has(&rewrite_saying(&cut, "--group 7").1, &["6 frames left out, since a snap length"]);
}

#[test]
fn a_time_is_relative_or_absolute_to_the_nanosecond() {
    let input = rewrite(&Capture::of_packets(&["count: 3, interval: 1ns"]), "--from 0s");
    let start = frames(&input)[0].time;
    let shift = 1_767_225_600_000_000_000 - start;
    let sign = if shift < 0 { "-" } else { "" };
    let input = rewrite(&input, &format!("-t {sign}{}", shift.abs() / 1_000_000_000));
    for args in [
        "--from 1ns --until 2ns",
        "-A 1767225600.000000001 -B 1767225600.000000002",
        "-A 2026-01-01T00:00:00.000000001Z -B 2026-01-01T01:00:00.000000002+01:00",
    ] {
        assert_eq!(rows(&rewrite(&input, args), "sinc.seq"), ["1"], "{args}");
    }
}

#[test]
fn fragments_go_with_their_first() {
    let packets = ["group: 1, elements: 9", "group: 2, elements: 9, start: 1ms"];
    let pieces = fragmented(&Capture::of_packets(&packets));
    assert_eq!(bytes(&rewrite(&pieces, "--group 2")), bytes(&pieces)[3..]);
    let mut late = frames(&pieces);
    late[2].time += 500_000;
    assert_eq!(bytes(&rewrite(&Capture::of_frames(&late), "--until 1us")), bytes(&pieces)[..3]);
}

#[test]
fn any_cut_by_time_of_a_correct_run_is_a_correct_run() {
    let input = Capture::of_scenario(
        "traffic:
          - reduce: {group: 1, sources: 5, rounds: 30, window: 3, interval: 7us}
          - reduce: {group: 2, sources: 3, rounds: 30, loopback: true, interval: 11us}",
    );
    let output = Capture::named("out.pcapng");
    let mut switch = cargo_bin_cmd!("sinckit");
    switch
        .args(["switch", "--latency", "20us", "--in"])
        .arg(&input.path)
        .arg("-o")
        .arg(&output.path);
    run(&mut switch, 0);
    let mut both = [frames(&input), frames(&output)].concat();
    both.sort_by_key(|frame| frame.time);
    let both = Capture::of_frames(&both);

    for (from, until) in [(3, 40), (100, 333), (205, 950), (610, 9999)] {
        let cut = format!("--from {from}us --until {until}us");
        let (requests, said) = rewrite_saying(&input, &cut);
        assert_has(&said, &["went with a batch or request across an edge"]);
        let results = rewrite(&output, &format!("{cut} --requests {}", input.display()));
        let mut verify = cargo_bin_cmd!("sinckit");
        verify.args(["verify", "--complete", "--in"]).arg(&requests.path).arg("--out");
        run(verify.arg(&results.path), 0);

        let together = rewrite(&both, &cut);
        assert_eq!(bytes(&rewrite(&together, "-Y sinc.done==0")), bytes(&requests));
        assert_eq!(bytes(&rewrite(&together, "-Y sinc.done==1")), bytes(&results));
    }
}

#[test]
fn a_request_goes_by_its_own_time_and_a_name_that_is_used_again_too() {
    let input = Capture::of_packets(&[
        "op: fetch-add, seq: 5, sources: [1]",
        "op: fetch-add, seq: 5, sources: [2], start: 2ms",
        "op: fetch-add, seq: 5, sources: [1], start: 3ms, fields: {sinc.done: 1}",
        "op: fetch-add, seq: 5, sources: [1], start: 1500ms",
    ]);
    assert_eq!(rows(&rewrite(&input, "--until 1ms"), "sinc.source,sinc.done"), ["1 0", "1 1"]);
    assert_eq!(rows(&rewrite(&input, "--from 1ms"), "sinc.source,sinc.done"), ["2 0", "1 0"]);
}

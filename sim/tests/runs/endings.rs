//! Failures, and runs that do not finish.

use crate::{data, run};
use sinckit_sim::{Ending, Options, Scenario, Simulation};
use sinckit_wire::Profile;
use std::ops::ControlFlow;

fn two_paths(more: &str) -> String {
    format!(
        "fabric: {{leaf_spine: {{leaves: 2, spines: 2, hosts: 1}}}}\n\
         traffic: [flow: {{from: h1, to: h2, bytes: 200kB}}]\n{more}"
    )
}

#[test]
fn a_flow_outlives_its_spine_and_repeats_what_was_lost() {
    let spine = data(&run(&two_paths(""))).into_iter().find(|one| one.from == "leaf1").unwrap().to;
    let recording = run(&two_paths(&format!("failures: [{{node: {spine}, at: 50us}}]")));
    let (summary, frames) = (&recording.summary, data(&recording));
    assert!(summary.is_finished() && summary.lost > 0 && summary.transfers.retransmitted > 0);
    let uses_spine = |one: &&crate::Seen| one.from == spine || one.to == spine;
    assert!(frames.iter().filter(uses_spine).all(|one| one.time < 50_000));
    let delivered = frames.iter().filter(|one| one.to == "h2").count();
    assert!(delivered < frames.iter().filter(|one| one.from == "h1").count());
}

#[test]
fn a_frame_is_lost_only_if_its_link_is_down_while_it_is_on_it() {
    // The one packet is on its first link from 1000 ns until 1000 + 892 + 1000 ns.
    for (at, until, lost) in [(0, 1000, 0), (1001, 1002, 1), (2891, 2892, 1), (2893, 2894, 0)] {
        let failure = format!("failures: [{{link: h1-leaf1, at: {at}ns, until: {until}ns}}]");
        let summary = run(&two_paths(&failure).replace("200kB", "1024, start: 1us")).summary;
        assert_eq!((summary.lost, summary.transfers.retransmitted), (lost, lost), "at {at}");
        assert!(summary.is_finished());
    }
}

#[test]
fn a_host_that_is_cut_off_leaves_the_run_complete_but_unfinished() {
    let summary = run(&two_paths("failures: [{node: h2, at: 50us}]")).summary;
    assert!(summary.is_complete() && !summary.is_finished());
    assert_eq!((summary.completion, summary.goodput, summary.transfers.given_up), (None, None, 1));
    assert!(summary.to_string().contains("NOT FINISHED: nothing was left to happen"));
}

#[test]
fn the_limit_ends_a_run() {
    let recording = run(&two_paths("limit: 100us"));
    let summary = &recording.summary;
    assert_eq!((summary.ending, summary.duration), (Ending::Limit, 100_000));
    assert!(!summary.is_complete() && recording.frames.iter().all(|frame| frame.time <= 100_000));
    assert!(summary.to_string().contains("`limit` of 100 us, with 1 of 1 job open"));
}

#[test]
fn timers_that_are_void_and_failures_beyond_the_limit_do_not_count() {
    let summary = run(&two_paths("limit: 1ms\nfailures: [{node: spine1, at: 2ms}]")).summary;
    assert!(summary.is_finished() && summary.duration < 200_000);
}

#[test]
fn packets_that_fit_no_link_are_explained() {
    let summary = run(&two_paths("").replace("hosts: 1}", "hosts: 1}, mtu: 1067")).summary;
    assert!(!summary.is_finished() && summary.notes[0].contains("1068 bytes, more than the MTU"));
    let summary = run(&two_paths("").replace("hosts: 1}", "hosts: 1}, mtu: 1068")).summary;
    assert!(summary.is_finished() && summary.notes.is_empty());
}

#[test]
fn the_caller_can_stop_a_run() {
    let scenario = Scenario::parse("s", two_paths("").as_bytes(), &Profile::default()).unwrap();
    let simulation = Simulation::new(&scenario, &Options::default()).unwrap();
    let mut frames = 0;
    let outcome = simulation.run(&mut |_| {
        frames += 1;
        ControlFlow::Break(())
    });
    let summary = outcome.summary;
    assert_eq!((summary.ending, frames, summary.is_complete()), (Ending::Stopped, 1, false));
    assert!(summary.hops < 3);
}

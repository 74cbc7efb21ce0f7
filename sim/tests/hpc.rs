//! The latency controller on simulated traffic; `make latency` does the same at length.

use sinckit_latency::{Cluster, Model, Study, TrailReader};
use sinckit_sim::{Options, Scenario, Summary, record};
use sinckit_wire::{FieldTable, Packet, Profile};

const EXAMPLE: &str = include_str!("../../examples/sim/hpc.yaml");

fn run(text: &str, seed: u64) -> Summary {
    let options = Options::default().seed(seed).links(&[]);
    let summary = record(text, &Profile::default(), &options).unwrap().summary;
    assert!(summary.is_finished(), "{summary}");
    summary
}

fn solver_p99(summary: &Summary) -> i64 {
    let solver = summary.jobs.iter().find(|job| job.name == "solver").unwrap();
    solver.transfers.as_ref().unwrap().completion.unwrap().p99
}

#[test]
fn sensitive_jobs_gain_and_the_others_are_placed_as_before() {
    for seed in 1..=3 {
        let blind = run(&EXAMPLE.replace(": least-risky", ": blind"), seed);
        let heedful = run(EXAMPLE, seed);
        assert!(solver_p99(&heedful) < solver_p99(&blind), "{blind}{heedful}");
        let (blind, heedful) = (blind.hpc.unwrap(), heedful.hpc.unwrap());
        assert_ne!(blind.placed[0], heedful.placed[0]);
        assert_eq!(blind.placed[1], heedful.placed[1]);
        assert!(blind.moves == [0, 0] && heedful.moves[0] > 0 && heedful.moves[1] == 0);
    }
}

#[test]
fn a_controller_that_no_report_reaches_is_blind() {
    let cut_off = run(&format!("{EXAMPLE}failures: [{{link: h1-leaf1}}]"), 1);
    let blind = run(&EXAMPLE.replace(": least-risky", ": blind"), 1).hpc.unwrap();
    assert!(cut_off.notes.iter().any(|note| note.contains("no INT report reached")));
    let cut_off = cut_off.hpc.unwrap();
    assert_eq!((cut_off.reports, cut_off.moves, cut_off.placed), (0, blind.moves, blind.placed));
}

#[test]
fn the_pause_of_a_move_counts_against_its_messages() {
    let slow = run(&EXAMPLE.replace("hpc:\n", "hpc:\n  pause: 5ms\n"), 1);
    assert!(solver_p99(&slow) > 4_000_000, "{slow}");
}

/// The built-in model has seen neither a fat tree nor this traffic. The baselines have hindsight,
/// and the gain in so short a run varies widely, so this only guards against losing it.
#[test]
fn the_built_in_model_beats_both_baselines_on_a_new_fabric() {
    let scenario = "
        fabric: {fat_tree: {k: 4}}
        setup: {int: {sample: 8, instructions: 0xF080, reports: {collector: 10.0.0.1}}}
        traffic:
          - incast: {from: [h3, h7, h11], to: h16, bytes: 150kB, rounds: 12, gap: 900us, spread: 90us}
          - all_to_all: {hosts: [h4, h5, h9, h13], bytes: 80kB, rounds: 10, gap: 1300us, start: 2ms}
          - large_flows: {from: h5..h10, to: h11..h16, count: 3, bytes: 400kB, rounds: 10, gap: 500us}";
    let profile = Profile::default();
    let cluster = Cluster::parse("cluster", b"{thresholds: [5us, 20us, 80us], horizon: 400us}");
    let mut study = Study::new(&cluster.unwrap(), Model::default(), false);
    let mut reader = TrailReader::new(&FieldTable::compile(&profile));
    for seed in [2001, 2002] {
        let options = Options::default().seed(seed).links(&["h1-*"]);
        for frame in
            record(scenario, &profile, &options).unwrap().frames.iter().map(|one| one.frame())
        {
            let packet = Packet::walk(&frame, &profile);
            reader.read(&packet, frame.bytes, |trail| study.observe(frame.time, trail));
        }
        study.end_recording();
    }
    let score = study.score(&study).unwrap();
    assert!(score.baselines().iter().all(|baseline| score.brier() < 0.95 * baseline), "{score}");
}

#[test]
fn a_cluster_that_cannot_run_is_refused() {
    for (old, new, message) in [
        ("reports: {collector: 10.0.0.1}", "", "needs `setup.int.reports.collector`"),
        ("peers: [h2, h3]", "peers: [h4]", "h4 is in both `nodes` and `peers`"),
        ("peers: [h2, h3]", "peers: []", "it needs a host in `nodes` and one in `peers`"),
        ("horizon: 400us", "horizon: 1us", "hpc.controller.horizon: it is at least 8us"),
        ("horizon: 400us", "nodes: {a: {link: 1/1}}", "here `hpc` gives the nodes"),
        ("every: 500us", "every: 5us", "hpc.jobs[0]: 12 jobs run at once in 9 slots"),
        ("messages: 50", "messages: 0", "hpc.jobs[0].messages: it is above zero"),
        ("messages: 50", "messages: 4000000000", "the most is 1000000"),
    ] {
        let text = EXAMPLE.replace(old, new);
        let error = Scenario::parse("s", text.as_bytes(), &Profile::default()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

//! The verifier passes the trees of every correct simulation, and names each fault and its switch.

use crate::ccm::{Dice, verdict};
use crate::{is_one_run, seeds};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_model::Fault;
use sinckit_sim::{Decision, Options, Recording, record};
use sinckit_verify::{Finding, Rule, Verdict};
use sinckit_wire::Profile;

/// Short, so that batches time out.
fn profile() -> Profile {
    Profile::parse("profile", b"sinc: {timeout: 400us, slack: 2ms}").unwrap()
}

fn draw_task(dice: &mut Dice, hosts: u32) -> String {
    let first = 1 + dice.below(2);
    let last = first + 1 + dice.below((hosts - first - 1).min(7));
    let (loopback, window) = (dice.below(2) == 0, dice.pick(&["1", "4", "16"]));
    let batch = format!("loopback: {loopback}, window: {window}");
    let work = match dice.below(6) {
        0 => "sequencer: {requests: 25".into(),
        1 => format!("lock: {{rounds: 5, keys: {}, hold: 2us", 1 + dice.below(3)),
        2 => {
            let op = dice.pick(&["gf-sum", "rs-encode"]);
            format!("erasure: {{rounds: 20, parities: 2, chunk: 99, op: {op}, {batch}")
        }
        _ => {
            let op = dice.pick(&["type: u64", "type: f32", "type: bf16", "op: max", "op: xor"]);
            format!("reduce: {{rounds: 40, elements: 16, {op}, {batch}")
        }
    };
    let late = format!("late: {{h{last}: {{from: 9, until: 12, by: 600us}}}}");
    let extra = dice.pick(&["rate: 300Mbps", "rate: 3Gbps", "start: 70us", "start: 0s"]);
    let late = if dice.below(3) == 0 { &late } else { "" };
    let retry = dice.pick(&["1ms", "150us", "20us"]);
    format!("{work}, from: h{first}..h{last}, to: h{hosts}, retry: {retry}, {extra}, {late}}}")
}

fn draw(seed: u64) -> String {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    let (shape, hosts, [upper, link, switch]) = match dice.below(4) {
        0 => ("fat_tree: {k: 4}".into(), 16, ["agg*", "edge1-agg1", "agg1"]),
        1 => (
            "graph: {switches: [a, b, c, d, e], hosts: [h1, h2, h3, h4, h5, h6], links: [[a, b], \
             [a, c], [b, d], [c, d], [d, e], [b, c], [h1, a], [h2, a], [h3, b], [h4, d], [h5, e], \
             [h5, c], [h6, e], [h6, d]]}"
                .into(),
            6,
            ["b..d", "a-b", "c"],
        ),
        _ => {
            let [leaves, spines, hosts] = [(); 3].map(|()| 2 + dice.below(2));
            let shape = format!("{{leaves: {leaves}, spines: {spines}, hosts: {hosts}}}");
            (format!("leaf_spine: {shape}"), leaves * hosts, ["spine*", "leaf1-spine1", "spine1"])
        }
    };
    let nodes = match dice.below(4) {
        0 => format!("nodes: {{{upper}: {{slots: 20}}}}"),
        1 => "nodes: {'*': {children: 3}}".into(),
        _ => String::new(),
    };
    let (at, lasts) = (60 + dice.below(200), 5 + dice.below(200));
    let until = at + lasts;
    let failures = match dice.below(7) {
        0 => format!("{{link: {link}, at: {at}us, until: {until}us}}"),
        1 => format!("{{node: {switch}, at: {at}us}}"),
        2 => format!("{{node: {switch}, at: {at}us, until: {until}us}}"),
        3 => format!("{{link: h2-*, at: {at}us, until: {until}us}}"),
        _ => String::new(),
    };
    let mut traffic: Vec<_> = (0..=dice.below(3)).map(|_| draw_task(&mut dice, hosts)).collect();
    if dice.below(2) == 0 {
        traffic.push(format!("incast: {{from: h1..h3, to: h{hosts}, bytes: 60kB, start: 50us}}"));
    }
    format!(
        "seed: {seed}\nfabric: {{{shape}, ip: {}}}\nsetup: {{congestion: {{{}}}}}\n\
         sinc: {{react: {}, {nodes}}}\nfailures: [{failures}]\ntraffic: [{}]",
        dice.pick(&["4", "4", "6"]),
        dice.pick(&["queue: 1MB", "queue: 5kB", "pfc: {xoff: 12kB, xon: 8kB}"]),
        dice.pick(&["50us", "5us", "30us"]),
        traffic.join(", "),
    )
}

#[test]
fn every_correct_simulation_gets_right_answers_and_passes() {
    let (mut failures, mut decisions, mut dropped) = (Vec::new(), Vec::new(), 0);
    for seed in seeds(0, 40) {
        let (scenario, profile) = (draw(seed), profile());
        let run = record(&scenario, &profile, &Options::default()).expect(&scenario);
        let (report, sinc) = (verdict(&run, &profile), run.summary.sinc.as_ref().unwrap());
        decisions.extend(sinc.tasks.iter().flat_map(|task| &task.history).map(|it| it.decision));
        dropped += run.summary.total.dropped;
        let is_right = run.summary.is_finished()
            && sinc.tasks.iter().all(|task| task.right == task.due)
            && sinc.bandwidth == 0
            && sinc.slots.values().all(|slots| slots.reserved == 0);
        if !is_right {
            failures.push(format!("{scenario}\n{}", run.summary));
        } else if report.verdict != Verdict::Pass {
            let first = report.findings.first().map(|it| (it.rule, &it.node, &it.message));
            failures.push(format!("{scenario}\n{first:?} {:?}\n", report.inconclusive));
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    let wanted = [Decision::Granted, Decision::Refused, Decision::Rebuilt, Decision::Withdrawn];
    assert!(is_one_run() || dropped > 0 && wanted.iter().all(|it| decisions.contains(it)));
}

/// leaf1 is below the root of the trees, spine1 is their root, and both have registers. The hosts
/// are slow to send again, since a quick repeat makes a lost packet look like a late one.
const BUSY: &str = "fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 3}}
setup: {congestion: {queue: 200kB}}
sinc: {nodes: {leaf1: {}, spine1: {}}}
traffic:
  - reduce: {to: h6, rounds: 14, elements: 9, loopback: true, retry: 20ms}
  - reduce: {to: h6, rounds: 14, elements: 9, type: f32, retry: 20ms, late: {h2: {from: 14, by: 8ms}, h4..h5: {from: 14, by: 200us}}}
  - reduce: {to: h6, rounds: 14, elements: 9, type: u64, retry: 20ms, window: 1, late: {h2: {by: 300us}}}
  - reduce: {to: h6, rounds: 3, elements: 70, retry: 30us, patience: 1ms, late: {h2: {by: 100us}}}
  - erasure: {to: h6, rounds: 6, parities: 2, chunk: 35, retry: 20ms}
  - erasure: {to: h6, rounds: 4, parities: 3, chunk: 35, op: rs-encode, retry: 20ms}
  - sequencer: {from: h1..h3, to: h6, requests: 12, retry: 20ms}
  - sequencer: {from: h3..h5, to: h6, requests: 12, retry: 20ms}
  - lock: {from: h1..h3, to: h6, rounds: 4, keys: 2, hold: 5us, retry: 20ms}
";

/// Under `BUSY` they only delay a batch, or forward a few requests, which is legal.
const NEED_A_CROWD: [&str; 3] = ["timer-restarts", "small-table", "mostly-fallback"];

/// In a fabric, they show under another rule than on a switch alone.
const OTHER_RULES: [(&str, &str); 2] =
    [("done-ignored", "sinc.loopback"), ("wrong-port", "sinc.lost")];

fn frames(run: &Recording) -> impl Iterator<Item = (i64, u32, &[u8])> {
    run.frames.iter().map(|frame| (frame.time, frame.port, &frame.bytes[..]))
}

/// A fault that changes no frame needs traffic that correct hosts do not send.
fn every_fault_that_shows_is_laid_at(node: &str) {
    let (profile, mut problems, mut caught) = (profile(), Vec::new(), 0);
    let correct = record(BUSY, &profile, &Options::default()).unwrap();
    assert_eq!(verdict(&correct, &profile).verdict, Verdict::Pass);
    for fault in Fault::all() {
        let run = record(BUSY, &profile, &Options::default().fault(node, fault.name)).unwrap();
        if frames(&run).eq(frames(&correct)) {
            continue;
        }
        let findings = verdict(&run, &profile).findings;
        let stray = findings.iter().find(|finding| finding.node.as_deref() != Some(node));
        let fits = |id| fault.rules.contains(&id) || OTHER_RULES.contains(&(fault.name, id));
        let is_named = findings.iter().any(|finding| fits(finding.rule.id()));
        caught += usize::from(is_named);
        if stray.is_some() || !is_named && !NEED_A_CROWD.contains(&fault.name) {
            let first = stray.or(findings.first()).map(|it| (it.rule, &it.node, &it.message));
            problems.push(format!("{} {:?}: {first:?}", fault.name, fault.rules));
        }
    }
    assert!(problems.is_empty() && caught >= 35, "{caught} caught\n{}", problems.join("\n"));
}

#[test]
fn every_fault_of_a_leaf_is_laid_at_it() {
    every_fault_that_shows_is_laid_at("leaf1");
}

#[test]
fn every_fault_of_a_root_is_laid_at_it() {
    every_fault_that_shows_is_laid_at("spine1");
}

/// Sources that trickle in for longer than `timeout` + `slack`, a wide window, and many requests
/// at once.
fn crowd() -> String {
    let late = |host| format!("h{host}: {{from: 1, by: {}us}}", 350 * (host % 12));
    let trickle: Vec<String> = (1..24).map(late).collect();
    format!(
        "fabric: {{leaf_spine: {{leaves: 2, spines: 1, hosts: 12}}}}
setup: {{congestion: {{queue: 100kB}}}}
sinc: {{nodes: {{leaf1: {{}}, spine1: {{}}}}}}
traffic:
  - reduce: {{to: h24, rounds: 1, elements: 1, retry: 20ms, late: {{{}}}}}
  - reduce: {{from: [h1, h2, h13], to: h24, rounds: 64, window: 64, op: max, elements: 1, \
    retry: 20ms, late: {{h2: {{from: 1, by: 100us}}}}}}
  - sequencer: {{from: h1..h11, to: h12, requests: 1, retry: 20ms}}
  - sequencer: {{from: h13..h23, to: h24, requests: 1, retry: 20ms}}",
        trickle.join(", ")
    )
}

#[test]
fn the_faults_that_need_a_crowd_are_laid_at_their_switch() {
    let (scenario, profile) = (crowd(), profile());
    let judge = |options| verdict(&record(&scenario, &profile, &options).unwrap(), &profile);
    assert_eq!(judge(Options::default()).verdict, Verdict::Pass);
    let mut problems = Vec::new();
    for (node, name) in ["leaf1", "spine1"].iter().flat_map(|&it| NEED_A_CROWD.map(|of| (it, of))) {
        let findings = judge(Options::default().fault(node, name)).findings;
        let rules = Fault::named(name).unwrap().rules;
        let is_right =
            |it: &Finding| it.node.as_deref() == Some(node) && rules.contains(&it.rule.id());
        if findings.is_empty() || !findings.iter().all(is_right) {
            problems.push(format!("{name} at {node}: {findings:?}"));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Each stripe's parities join the queue at once, and no other packet shows how deep it is.
#[test]
fn a_queue_that_a_switch_fills_with_its_own_results_excuses_a_loss() {
    let scenario = "fabric: {leaf_spine: {leaves: 1, spines: 1, hosts: 4}}
setup: {congestion: {queue: 5kB}}
traffic: [erasure: {to: h4, rounds: 16, window: 16, parities: 3, chunk: 400, op: rs-encode, retry: 20ms}]";
    let run = record(scenario, &profile(), &Options::default()).unwrap();
    let report = verdict(&run, &profile());
    assert!(run.summary.total.dropped > 0 && report.findings.is_empty(), "{:?}", report.findings);
}

/// Partials leave back to back for more bytes than the queue holds, but none of them waits.
#[test]
fn a_busy_link_excuses_no_loss() {
    let scenario = "fabric: {leaf_spine: {leaves: 2, spines: 1, hosts: 2}}
setup: {congestion: {queue: 120kB}}
traffic: [reduce: {to: h4, rounds: 200, window: 200, elements: 256, retry: 20ms}]";
    let options = Options::default().fault("leaf1", "partial-lost");
    let findings = verdict(&record(scenario, &profile(), &options).unwrap(), &profile()).findings;
    assert_eq!(findings.first().map(|it| it.rule), Some(Rule::Lost), "{findings:?}");
}

/// The task runs long after a spine has died and an incast has overflowed a queue, or long before.
#[test]
fn trouble_at_another_time_excuses_no_loss() {
    for (task, trouble) in [("10ms", "10us"), ("0s", "100ms")] {
        let scenario = format!(
            "fabric: {{leaf_spine: {{leaves: 2, spines: 2, hosts: 3}}}}
setup: {{congestion: {{queue: 20kB}}}}
failures: [{{node: spine2, at: {trouble}}}]
traffic:
  - reduce: {{to: h6, rounds: 10, retry: 20ms, start: {task}}}
  - incast: {{from: h1..h2, to: h3, bytes: 30kB, start: {trouble}}}"
        );
        let options = Options::default().fault("leaf1", "partial-lost");
        let run = record(&scenario, &profile(), &options).unwrap();
        let findings = verdict(&run, &profile()).findings;
        let first = findings.first().map(|it| (it.rule, it.node.as_deref()));
        assert!(run.summary.total.dropped > 0, "{}", run.summary);
        assert_eq!(first, Some((Rule::Lost, Some("leaf1"))), "{task}");
    }
}

/// Whatever a faulty switch does to its neighbours, they stay blameless.
#[test]
fn no_fault_is_laid_at_another_node() {
    let (faults, profile, mut problems) = (Fault::all(), profile(), Vec::new());
    for seed in seeds(1000, 30) {
        let (scenario, fault) = (draw(seed), &faults[7 * seed as usize % faults.len()]);
        let correct = record(&scenario, &profile, &Options::default()).unwrap();
        let tasks = correct.summary.sinc.iter().flat_map(|sinc| &sinc.tasks);
        let serving: Vec<_> = tasks.flat_map(|it| &it.history).flat_map(|it| &it.nodes).collect();
        let Some(node) = serving.get(seed as usize % serving.len().max(1)) else { continue };
        let run = record(&scenario, &profile, &Options::default().fault(node, fault.name)).unwrap();
        let findings = verdict(&run, &profile).findings;
        let wrong = findings.iter().find(|finding| finding.node.as_ref() != Some(node));
        let tell = |it| format!("run {seed}, {} at {node}\n{scenario}\n{it:?}\n", fault.name);
        problems.extend(wrong.map(tell));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

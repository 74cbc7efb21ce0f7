//! Whatever is wrong with a device, its shards merge to the report of one run.

use crate::support::{TRAFFIC, assert_same};
use serde_json::{Value, to_value};
use sinckit_gen::Scenario;
use sinckit_model::{Behaviour, Fault};
use sinckit_suite::{Catalogue, Device, Runner, Trial};
use sinckit_verify::{Options, Shard, judge};
use sinckit_wire::sinc::GROUP;
use sinckit_wire::{Frame, FrameBuf, Origin, Packet, Profile, Recorded, Role, Setup, Source};
use std::cell::OnceCell;

/// What goes into a device.
struct Job {
    inputs: Vec<FrameBuf>,
    profile: Profile,
    setup: Setup,
    options: Options,
}

fn numbered(mut frames: Vec<FrameBuf>, file: u32) -> Vec<FrameBuf> {
    frames.iter_mut().zip(1..).for_each(|(frame, number)| frame.origin = Origin { file, number });
    frames
}

impl Job {
    fn new(mut inputs: Vec<FrameBuf>, profile: &Profile, setup: &Setup, role: Role) -> Self {
        let mut options = Options::default();
        (options.role, options.complete, options.max_findings) = (role, true, 5);
        options.same_ports = role == Role::Switch && !setup.has_trees();
        options.files = vec!["in".into(), "out".into()];
        inputs.iter_mut().for_each(|frame| frame.port = sinckit_model::DESTINATION_PORT + 1);
        Self {
            inputs: numbered(inputs, 0),
            profile: profile.clone(),
            setup: setup.clone(),
            options,
        }
    }

    fn of(scenario: &str, profile: &str) -> Self {
        let profile = Profile::parse("profile.yaml", profile.as_bytes()).unwrap();
        let setup = Setup::default();
        let scenario =
            Scenario::parse_in("job.yaml", scenario.as_bytes(), &profile, &setup).unwrap();
        let (mut frames, mut inputs) = (scenario.frames(None), Vec::new());
        while frames.advance() == Ok(true) {
            inputs.push((&frames.frame()).into());
        }
        Self::new(inputs, &profile, &setup, Role::Switch)
    }

    fn through(&self, faults: &[&'static Fault]) -> Vec<FrameBuf> {
        let behaviour = Behaviour { faults: faults.into(), ..Behaviour::default() };
        let node = sinckit_model::node(self.options.role, &self.profile, &self.setup, &behaviour);
        let (mut node, mut outputs) = (node.unwrap(), Vec::new());
        let mut sink = |frame: &Frame<'_>| outputs.push(FrameBuf::from(frame));
        for frame in &self.inputs {
            node.run_until(frame.time, &mut sink);
            node.receive(&frame.frame(), &mut sink);
        }
        while let Some(deadline) = node.deadline() {
            node.run_until(deadline, &mut sink);
        }
        numbered(outputs, 1)
    }

    fn judge(&self, outputs: &[FrameBuf], shard: Shard) -> Value {
        let mut options = self.options.clone();
        options.shard = shard;
        let [inputs, outputs] = [&self.inputs[..], outputs].map(Recorded::new);
        let Ok(mut report) = judge(inputs, outputs, &self.profile, &self.setup, &options);
        if shard.is_part() {
            report.seal(shard, Default::default());
        }
        to_value(report).unwrap()
    }

    fn merged(&self, outputs: &[FrameBuf], count: u32) -> Value {
        let judge =
            |index| (format!("{index}"), self.judge(outputs, Shard::new(index, count).unwrap()));
        let shards: Vec<_> = (0..count).rev().map(judge).collect();
        assert!(shards.iter().all(|(_, shard)| shard["verdict"] != "pass"));
        let [(_, merged)] = sinckit_report::merge_shards(shards).unwrap().try_into().unwrap();
        merged
    }

    /// Gives the report of one run.
    #[track_caller]
    fn agree(&self, outputs: &[FrameBuf], count: u32, what: &str) -> Value {
        let one = self.judge(outputs, Shard::WHOLE);
        assert_same(&self.merged(outputs, count), &one, what);
        one
    }
}

/// Takes down what the suite sends.
struct Notebook(Vec<Job>);

impl Device for Notebook {
    fn name(&self) -> String {
        "a notebook".into()
    }

    fn refuses_setup(&self) -> Option<&str> {
        None
    }

    fn run(&mut self, trial: Trial<'_>) -> Result<Vec<FrameBuf>, String> {
        if !trial.role.is_of_fabric() && trial.setup.topology.device.is_none() {
            self.0.push(Job::new(trial.frames.into(), trial.profile, trial.setup, trial.role));
        }
        Err("it only takes notes".into())
    }
}

#[test]
fn every_fault_of_every_sinc_role_on_a_case_that_shows_it() {
    let (catalogue, mut notebook) = (Catalogue::built_in().unwrap(), Notebook(Vec::new()));
    let (profile, setup) = Default::default();
    Runner::new(&profile, &setup).run(catalogue.cases(), &mut notebook, |_| ()).unwrap();
    notebook.0.sort_by_key(|job| job.inputs.len());
    let jobs: Vec<_> = notebook.0.iter().map(|job| (job, OnceCell::new())).collect();
    let mut unshown = Vec::new();
    for role in [Role::Switch, Role::IngressProxy, Role::EgressProxy, Role::Destination] {
        for fault in Fault::of(role) {
            let shows = |(job, right): &(&Job, OnceCell<Vec<FrameBuf>>)| {
                let outputs = job.through(&[fault]);
                outputs != *right.get_or_init(|| job.through(&[]))
                    && job.agree(&outputs, 2, fault.name)["verdict"] == "fail"
            };
            if !jobs.iter().filter(|(job, _)| job.options.role == role).any(shows) {
                unshown.push(fault.name);
            }
        }
    }
    assert_eq!(unshown, [""; 0]);
}

#[test]
fn every_fault_that_shows_among_many_groups() {
    let mut job = Job::of(TRAFFIC, "");
    let (right, mut failed) = (job.through(&[]), 0);
    assert_eq!(job.agree(&right, 4, "no fault")["verdict"], "pass");
    for (index, fault) in Fault::of(Role::Switch).iter().enumerate() {
        let outputs = job.through(&[fault]);
        job.options.complete = index % 3 > 0;
        if outputs != right {
            failed += usize::from(job.agree(&outputs, 4, fault.name)["verdict"] == "fail");
        }
    }
    assert!(failed >= 45, "only {failed} faults showed");
}

fn faults<const N: usize>(names: [&str; N]) -> [&'static Fault; N] {
    names.map(|name| Fault::named(name).unwrap())
}

#[test]
fn registers_that_are_judged_in_several_rounds_give_the_same_first_findings() {
    let entry =
        |group| format!("{{lock: {{group: {group}, requests: 400, keys: 9, interval: 90us}}}}");
    let mut job = Job::of(&format!("traffic: [{}]", [1, 2, 3].map(entry).join(", ")), "");
    job.options.max_findings = 200;
    for fault in faults(["added-twice", "shared-groups", "request-lost"]) {
        assert_eq!(job.agree(&job.through(&[fault]), 3, fault.name)["verdict"], "fail");
    }
}

#[test]
fn a_result_in_another_shards_group_is_one_finding() {
    let job = Job::of(TRAFFIC, "");
    let mut outputs = job.through(&[]);
    for frame in outputs.iter_mut().step_by(7) {
        let packet = Packet::walk(&frame.frame(), &job.profile);
        let Some(start) = packet.sinc().map(|layer| layer.start()) else { continue };
        packet.edit(&mut frame.bytes, |bytes| {
            let group = GROUP.get(&bytes[start..]);
            GROUP.set(&mut bytes[start..], group + 101);
        });
    }
    let one = job.agree(&outputs, 4, "renamed");
    assert!(one["findings"].as_array().unwrap().iter().any(|it| it["field"] == "sinc.group"));
}

#[test]
fn batches_of_other_shards_fill_the_table() {
    let entry = |group| format!("{{reduce: {{group: {group}, rounds: 24, window: 3}}}}");
    let scenario = format!("traffic: [{}]", [1, 2, 3].map(entry).join(", "));
    let mut job = Job::of(&scenario, "limits: {batches: 4}");
    job.options.max_fallback = Some("0%".parse().unwrap());
    let outputs = job.through(&[]);
    assert!(outputs.len() > 3 * 24, "nothing fell back");
    assert_eq!(job.agree(&outputs, 3, "a full table")["verdict"], "pass");
}

#[test]
fn a_shard_that_saw_less_than_the_others_keeps_the_run_from_passing() {
    let (job, blind) = (Job::of(TRAFFIC, ""), Job::of("traffic: [{packet: {payload: 9}}]", ""));
    for jobs in [[&job, &blind], [&blind, &job]] {
        let judge = |(job, index): (&Job, u32)| {
            (index.to_string(), job.judge(&job.through(&[]), Shard::new(index, 2).unwrap()))
        };
        let merged = sinckit_report::merge_shards(jobs.into_iter().zip(0..).map(judge).collect());
        let merged = &merged.unwrap()[0].1;
        assert_eq!(merged["verdict"], "inconclusive");
        assert!(merged["inconclusive"].to_string().contains("one shard saw 0 SINC packets"));
    }
}

#[test]
fn a_shard_with_very_many_losses_says_what_it_could_not_hand_on() {
    let job = Job::of("traffic: [{sequencer: {group: 1, requests: 7500}}]", "");
    let (one, merged) = (job.judge(&[], Shard::WHOLE), job.merged(&[], 2));
    assert_eq!((&merged["rules"], &merged["verdict"]), (&one["rules"], &"fail".into()));
    assert!(merged["warnings"].to_string().contains("too many missing or unexplained outputs"));
}

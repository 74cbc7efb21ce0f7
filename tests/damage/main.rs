//! Damages the good captures of `captures/` field by field and packet by packet. Each damage must
//! give a finding, unless `excuses.txt` has the sentence of the rules that says why not.
//!
//! Fields are damaged in one frame of each shape. `--nocapture` shows every verdict.

mod damages;
mod excuses;
#[allow(dead_code, reason = "only the stories are needed here")]
#[path = "../golden/manifest.rs"]
mod manifest;
mod run;

use damages::{Damage, Victim};
use excuses::Excuses;
use manifest::{Maker, Story};
use run::Run;
use sinckit_verify::Verdict;
use sinckit_wire::FieldTable;
use std::collections::{BTreeSet, HashSet};
use std::fmt;

const ROOT: &str = "captures";
/// In a longer capture, only one frame of each shape is dropped, doubled and swapped.
const MOST_FRAMES: usize = 100;

pub struct Outcome {
    story: &'static str,
    frame: u64,
    packet: &'static str,
    damage: String,
    verdict: Verdict,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { story, frame, packet, damage, verdict } = self;
        write!(f, "{story} {packet} {damage} {verdict} (frame {frame})")
    }
}

/// A host has no outputs to damage.
fn good_runs() -> impl Iterator<Item = (&'static Story, Run)> {
    manifest::captures()
        .filter(|(story, capture)| {
            story.made_by != Maker::Gen
                && (&capture.fault, &capture.variation) == (&None, &None)
                && capture.verdict == manifest::Verdict::Pass
        })
        .map(|(story, capture)| (story, Run::of(story, capture)))
}

fn outcomes() -> Vec<Outcome> {
    let (mut outcomes, mut shapes) = (Vec::new(), HashSet::new());
    for (story, run) in good_runs() {
        let (table, mut own_shapes) = (FieldTable::compile(&run.profile), HashSet::new());
        for (index, is_last_hop) in run.sent() {
            let victim = Victim::new(&run.outputs[index], &run.profile);
            let (shape, mut damages) = (|| (victim.shape(), is_last_hop), Vec::new());
            if own_shapes.insert(shape()) || run.outputs.len() <= MOST_FRAMES {
                damages.extend(Damage::of_packet(index + 1 < run.outputs.len()));
            }
            let judges = (&story.role, story.made_by == Maker::Sim, story.lab().count());
            if shapes.insert((judges, shape())) {
                damages.extend(victim.fields(&table));
            }
            outcomes.extend(damages.into_iter().map(|damage| Outcome {
                story: &story.folder,
                frame: run.outputs[index].origin.number,
                packet: victim.kind(),
                verdict: run.judge(&damage.done_to(&run.outputs, index)).verdict,
                damage: damage.name,
            }));
        }
    }
    outcomes
}

#[test]
fn each_damage_is_found_unless_the_rules_excuse_it() {
    let outcomes = outcomes();
    outcomes.iter().for_each(|outcome| println!("{outcome}"));
    let found = outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Fail).count();
    let names = BTreeSet::from_iter(outcomes.iter().map(|outcome| &outcome.damage));
    println!("{} damages of {} kinds, {found} found", outcomes.len(), names.len());
    let complaints = Excuses::read().complaints(&outcomes);
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn each_excuse_quotes_the_rules() {
    let misquoted = Excuses::read().misquoted();
    assert!(misquoted.is_empty(), "{misquoted:#?}");
}

/// The damages are judged in this process for speed, which must change no verdict.
#[test]
fn a_run_is_judged_as_the_command_judges_it() {
    for (story, capture) in manifest::captures().filter(|(story, _)| story.made_by != Maker::Gen) {
        let mut command = story.command(&story.source("."), "verify");
        let printed = command.args(story.judged(capture)).args(["--json", "-"]).output().unwrap();
        let theirs: sinckit_verify::Report = serde_json::from_slice(&printed.stdout).unwrap();
        let run = Run::of(story, capture);
        let ours = run.judge(&run.outputs);
        let name = story.file(capture);
        assert_eq!((ours.verdict, ours.rules), (theirs.verdict, theirs.rules), "{name}");
    }
}

//! The part of a page that shows one run.

use super::bench::{self, RateView};
use super::findings::{self, Card};
use super::{case_anchor, plot, run_anchor};
use crate::outcome::tally;
use crate::requirements::{self, Requirement};
use crate::stored::{Body, Case, OperationCounts, Run, Verified};
use crate::{Latency, Outcome, time_text};
use askama::Template;
use sinckit_verify::Level;
use sinckit_wire::text::count;

#[derive(Template)]
#[template(path = "run.html")]
pub(super) struct RunView<'a> {
    run: &'a Run,
    index: usize,
    anchor: String,
    device: Option<&'a str>,
    is_alone: bool,
    pub kind: &'static str,
    facts: Vec<(&'static str, String)>,
    /// What is counted, and how many have each outcome.
    tallies: Vec<(&'static str, Vec<(Outcome, usize)>)>,
    documents: Vec<(&'static str, Vec<Requirement>)>,
    cards: Vec<Card<'a>>,
    operations: &'a [OperationCounts],
    rates: Vec<RateView<'a>>,
    latencies: Vec<(String, Latency)>,
    remarks: Vec<(&'static str, String)>,
}

impl<'a> RunView<'a> {
    pub fn new(run: &'a Run, index: usize, device: Option<&'a str>, is_alone: bool) -> Self {
        let all = requirements::of(run);
        let of_level = |is_ours: bool| {
            let own = all.iter().filter(|one| (one.level == Level::Profile) == is_ours);
            tally(own.map(|one| one.outcome))
        };
        let cases = tally(run.cases.iter().map(Case::outcome));
        let (kind, cases, operations, rates) = match &run.body {
            Body::Verify(verified) => {
                ("verdict on captures", None, &verified.operations[..], Vec::new())
            }
            Body::Test => ("conformance suite", Some(("Cases", cases)), &[][..], Vec::new()),
            Body::Bench(benched) => {
                let rates = bench::rates(index, &benched.operations);
                ("rates and latency", Some(("Operations", cases)), &[][..], rates)
            }
        };
        let rules = [("Requirements", of_level(false)), ("Profile's choices", of_level(true))];
        Self {
            run,
            index,
            anchor: run_anchor(index),
            device,
            is_alone,
            kind,
            facts: facts(run),
            tallies: cases.into_iter().chain(rules).filter(|(_, all)| !all.is_empty()).collect(),
            documents: requirements::by_document(all, Requirement::document),
            cards: findings::cards(index, &run.cases),
            operations,
            rates,
            latencies: latencies(run),
            remarks: remarks(run),
        }
    }

    pub fn device(&self) -> &str {
        self.device.unwrap_or("Unnamed device")
    }

    /// They then come after the requirements, which they would push out of sight.
    fn has_many_findings(&self) -> bool {
        self.cards.len() > 4
    }

    fn is_suite(&self) -> bool {
        matches!(self.run.body, Body::Test)
    }

    /// A result keeps only some of its findings, so one of another kind may lie behind them.
    fn none_found(&self) -> &'static str {
        match self.run.about.verdict {
            Outcome::Pass => "None was found.",
            Outcome::Fail => "None is among the findings that the result keeps.",
            _ => "None was found, but not all could be judged.",
        }
    }

    fn cards_with(&self, outcome: &Outcome) -> Vec<&Card<'a>> {
        self.cards.iter().filter(|card| card.outcome == *outcome).collect()
    }

    fn card_of_rule(&self, one: &Requirement) -> Option<&Card<'a>> {
        self.cards.iter().find(|card| card.rule == one.id && card.outcome == one.outcome)
    }

    /// Each with its anchor and its cards, the weightiest first.
    fn cases(&self) -> Vec<(String, &Case, Vec<&Card<'a>>)> {
        let each = self.run.cases.iter().enumerate().map(|(index, case)| {
            let cards = self.cards.iter().filter(|card| card.index == index).collect();
            (case_anchor(self.index, index), case, cards)
        });
        let mut all: Vec<_> = each.collect();
        all.sort_by_key(|(_, case, _)| {
            (case.outcome() == Outcome::Pass, std::cmp::Reverse(case.outcome()))
        });
        all
    }

    fn plot(&self) -> String {
        plot::ranges(&self.latencies)
    }

    fn times(&self, one: &Latency) -> [String; 6] {
        [one.min, one.p50, one.p90, one.p99, one.p999, one.max].map(time_text)
    }
}

pub(super) fn latencies(run: &Run) -> Vec<(String, Latency)> {
    match &run.body {
        Body::Bench(benched) => {
            let rows = benched.operations.iter();
            rows.filter_map(|row| Some((row.operation.clone(), row.latency_ns?))).collect()
        }
        _ => {
            let each = run.about.latency.iter();
            each.map(|one| (format!("{} (n={})", one.operation, one.results), one.latency_ns))
                .collect()
        }
    }
}

fn facts(run: &Run) -> Vec<(&'static str, String)> {
    let recorded = |fact: &Option<String>| fact.clone().unwrap_or("not recorded".into());
    let seed = run.about.seed.map(|seed| seed.to_string());
    let seed = match run.body {
        Body::Verify(_) => "none: the traffic was captured".into(),
        Body::Test => seed.unwrap_or("each case's own".into()),
        Body::Bench(_) => recorded(&seed),
    };
    let (profile, version) = (recorded(&run.about.profile), recorded(&run.about.version));
    let mut facts = vec![("Profile", profile), ("sinckit version", version), ("Seed", seed)];
    match &run.body {
        Body::Verify(verified) => facts.extend(capture_facts(verified, &run.cases[0])),
        Body::Bench(benched) => facts.extend(benched.load.iter().map(|load| {
            let (sources, elements) =
                (count(load.sources, "source"), count(load.elements, "element"));
            let flag = u8::from(load.loopback);
            (
                "Load asked for",
                format!("{sources}, {elements}, L={flag}, {} a trial", load.duration),
            )
        })),
        Body::Test => {}
    }
    facts.retain(|(_, fact)| !fact.is_empty());
    facts
}

fn capture_facts(verified: &Verified, case: &Case) -> [(&'static str, String); 5] {
    const MOST_NAMED: usize = 8;
    let few = |names: &[String]| match names.split_at_checked(MOST_NAMED) {
        Some((first, more @ [_, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => names.join(", "),
    };
    let traffic = verified.traffic.as_ref().map(|seen| {
        let sinc = |frames| if frames > 0 { format!(" ({frames} SINC)") } else { String::new() };
        let (sinc_in, sinc_out) = (sinc(seen.sinc_in), sinc(seen.sinc_out));
        match seen.frames_out {
            0 => format!("{}{sinc_in}", seen.frames_in),
            out => format!("{} in{sinc_in}, {out} out{sinc_out}", seen.frames_in),
        }
    });
    let role = verified.role.clone().unwrap_or_default();
    [
        ("Case", if case.id == role { String::new() } else { case.id.clone() }),
        ("Role", role),
        ("Captures", few(&verified.captures)),
        ("Frames", traffic.unwrap_or_default()),
        ("Nodes", few(&verified.nodes)),
    ]
}

fn remarks(run: &Run) -> Vec<(&'static str, String)> {
    let mut all: Vec<_> = run.about.warnings.iter().map(|text| ("Warning", text.clone())).collect();
    let Body::Verify(verified) = &run.body else { return all };
    let reasons = run.cases[0].reason.iter().flat_map(|reasons| reasons.lines());
    all.splice(0..0, reasons.map(|reason| ("Inconclusive", reason.into())));
    all.extend(verified.not_judged.iter().map(|limit| match limit.rules.join(", ") {
        rules if rules.is_empty() => ("Not judged", limit.reason.clone()),
        rules => ("Not judged", format!("{rules}: {}", limit.reason)),
    }));
    all.extend(verified.waivers.iter().map(|waiver| {
        let used = count(waiver.used, "violation");
        ("Waiver", format!("{}, which covered {used}: {}", waiver.rule, waiver.reason))
    }));
    all.extend(verified.notes.iter().map(|text| ("Note", text.clone())));
    let translated =
        "frames from a port with a profile of its own are shown translated to the run's";
    all.extend(verified.translated.then(|| ("Note", translated.into())));
    all
}

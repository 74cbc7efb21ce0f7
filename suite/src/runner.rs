//! Takes a case from its frames to its verdict.

use crate::plan::Programme;
use crate::prepare::{Fitting, Skip};
use crate::{
    Artifacts, Case, CaseResult, CaseVerdict, Device, Error, Exchange, LiveOptions, Plan, Results,
    Trial, Wiring, artifacts, evidence, results, surroundings,
};
use sinckit_report::Stopwatch;
use sinckit_verify::{Options, Report, Verdict, Waivers, judge};
use sinckit_wire::units::Share;
use sinckit_wire::{Carrier, Origin, Profile, Recorded, Setup, TunnelKind};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runner<'a> {
    pub profile: &'a Profile,
    /// The lab's. A case that has its own uses that instead.
    pub setup: &'a Setup,
    /// Replaces each scenario's own.
    pub seed: Option<u64>,
    /// Of all traffic that names none itself.
    pub carrier: Option<Carrier>,
    /// The same for a switch; for an ingress proxy, the tunnel that it must make.
    pub tunnel: Option<TunnelKind>,
    pub max_fallback: Share,
    pub max_loss: Share,
    pub waivers: Waivers,
    pub artifacts: Option<Artifacts>,
    /// The results also hold the frames behind findings, and the latency of each operation.
    pub keeps_evidence: bool,
    /// The shell command of this run, to which `--case ID` is added to repeat a case.
    pub command: String,
}

impl<'a> Runner<'a> {
    /// It allows no fallback and no loss.
    pub fn new(profile: &'a Profile, setup: &'a Setup) -> Self {
        Self {
            profile,
            setup,
            seed: None,
            carrier: None,
            tunnel: None,
            max_fallback: Share(0.0),
            max_loss: Share(0.0),
            waivers: Waivers::default(),
            artifacts: None,
            keeps_evidence: false,
            command: "sinckit test".into(),
        }
    }

    /// Runs the cases one after another, and shows each result to `progress`.
    pub fn run(
        &self,
        cases: &[Case],
        device: &mut dyn Device,
        mut progress: impl FnMut(&CaseResult),
    ) -> Result<Results, Error> {
        let (mut done, mut halt, mut stopwatch) = (Vec::new(), None, Stopwatch::default());
        for case in cases {
            halt = device.halt();
            if halt.is_some() {
                break;
            }
            done.push(self.run_case(case, device, &mut stopwatch).inspect(&mut progress)?);
        }
        let mut warnings = results::stale_waivers(&done, &self.waivers);
        if let Some(why) = halt {
            let left = &cases[done.len()..];
            warnings = vec![format!("{} of the cases were not run: {why}", left.len())];
            let reason = format!("it was not run: {why}");
            let not_run =
                |case| CaseResult::new(case, CaseVerdict::Inconclusive, Some(reason.clone()));
            done.extend(left.iter().map(not_run));
        }
        Ok(Results {
            schema: 1,
            verdict: results::overall(done.iter().map(|case| case.verdict)),
            device: device.name(),
            profile: self.profile.name.clone(),
            seed: self.seed,
            warnings,
            cases: done,
            latency: stopwatch.finish(),
        })
    }

    /// What a run on a real device would have it programmed with. It touches no interface.
    pub fn plan(&self, cases: &[Case], wiring: &Wiring, options: &LiveOptions) -> Plan {
        let fitting = Fitting { wiring: Some(wiring), refuses_setup: options.refuses_setup() };
        let mut plan = Plan { schema: 1, cases: Vec::new(), skipped: Default::default() };
        for case in cases {
            match self.prepare(case, fitting) {
                Ok(prepared) => plan.cases.push(Programme::of(&prepared.trial(case), wiring)),
                Err(Skip(_, reason)) => drop(plan.skipped.insert(case.id().into(), reason)),
            }
        }
        plan
    }

    fn run_case(
        &self,
        case: &Case,
        device: &mut dyn Device,
        stopwatch: &mut Stopwatch,
    ) -> Result<CaseResult, Error> {
        self.artifacts.iter().try_for_each(|artifacts| artifacts.clear(case))?;
        let fitting = Fitting { wiring: device.wiring(), refuses_setup: device.refuses_setup() };
        let prepared = match self.prepare(case, fitting) {
            Ok(prepared) => prepared,
            Err(Skip(verdict, reason)) => return Ok(CaseResult::new(case, verdict, Some(reason))),
        };
        let (trial, is_live) = (prepared.trial(case), device.wiring().is_some());
        let mut exchange = device.exchange(trial);
        let mut result = match &mut exchange {
            Ok(Exchange { spoilt: Some(reason), .. }) => {
                CaseResult::new(case, CaseVerdict::Inconclusive, Some(reason.clone()))
            }
            Ok(exchange) => {
                let inputs = exchange.inputs.as_deref().unwrap_or(trial.frames);
                let calm = surroundings::lack_of_congestion(&trial, inputs, &exchange.outputs);
                let report = self.judge(case, trial, exchange, is_live);
                let mut result = conclude(case, report, exchange.surrender.take().or(calm));
                if self.keeps_evidence {
                    result.frames = evidence::frames(&result, trial, exchange);
                    evidence::time(trial, exchange, stopwatch);
                }
                result
            }
            Err(reason) => CaseResult::new(case, CaseVerdict::Error, Some(reason.clone())),
        };
        if result.verdict != CaseVerdict::Pass {
            let repeat = result.repeat.insert(format!("{} --case {}", self.command, case.id()));
            if let Some(artifacts) = &self.artifacts {
                artifacts.keep(case, trial, exchange.as_ref().ok(), is_live, repeat)?;
                result.artifacts = Some(artifacts.folder_of(case).to_string_lossy().into());
            }
        }
        Ok(result)
    }

    pub(crate) fn judge(
        &self,
        case: &Case,
        trial: Trial<'_>,
        exchange: &mut Exchange,
        is_live: bool,
    ) -> Report {
        let Exchange { inputs, outputs, .. } = exchange;
        for (frames, file) in [inputs.as_mut(), Some(outputs)].into_iter().zip(0..) {
            for (frame, number) in frames.into_iter().flatten().zip(1..) {
                frame.origin = Origin { file, number };
            }
        }
        let folder =
            self.artifacts.as_ref().map(|artifacts| artifacts.folder_of(case)).unwrap_or_default();
        let mut options = Options::default();
        options.complete = true;
        options.one_clock = true;
        options.role = trial.role;
        options.used_registers = exchange.used_registers;
        options.same_ports = !exchange.ports.is_empty();
        options.port_names = exchange.ports.clone();
        options.max_fallback = Some(self.max_fallback);
        options.max_loss = self.max_loss;
        options.waivers = self.waivers.clone();
        let files = artifacts::captures(is_live || trial.is_placed());
        options.files = files.map(|name| folder.join(name).to_string_lossy().into()).into();
        let inputs = Recorded::new(exchange.inputs.as_deref().unwrap_or(trial.frames));
        let Ok(report) =
            judge(inputs, Recorded::new(&exchange.outputs), trial.profile, trial.setup, &options);
        report
    }
}

/// A pass that never looked at the case's rules would say nothing about them.
fn conclude(case: &Case, report: Report, shortfall: Option<String>) -> CaseResult {
    let unchecked = case.rules().iter().filter(|&&rule| report.rule(rule).checked == 0);
    let unchecked: Vec<&str> = unchecked.map(|rule| rule.id()).collect();
    let (verdict, reason) = match report.verdict {
        Verdict::Fail => (CaseVerdict::Fail, None),
        Verdict::Inconclusive => (CaseVerdict::Inconclusive, Some(report.inconclusive.join("\n"))),
        Verdict::Pass if shortfall.is_some() => (CaseVerdict::Inconclusive, shortfall),
        Verdict::Pass if unchecked.is_empty() => (CaseVerdict::Pass, None),
        Verdict::Pass => {
            let reason =
                format!("no rule was broken, but nothing put {} to the test", unchecked.join(", "));
            (CaseVerdict::Inconclusive, Some(reason))
        }
    };
    CaseResult {
        waiver_uses: report.waivers.iter().map(|waiver| waiver.used).collect(),
        findings: report.findings,
        waived: report.waived,
        ..CaseResult::new(case, verdict, reason)
    }
}

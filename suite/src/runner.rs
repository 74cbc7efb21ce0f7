//! Takes a case from its scenario to its verdict.

use crate::artifacts::CAPTURES;
use crate::{
    Artifacts, Case, CaseResult, CaseVerdict, Device, Error, Results, Trial, fit, results,
};
use sinckit_verify::{Options, Report, Verdict, Waivers, judge};
use sinckit_wire::units::Share;
use sinckit_wire::{Carrier, FrameBuf, Origin, Profile, Recorded, Setup, Source};

/// A case is held in memory, with what came out for it.
const MOST_FRAMES: u64 = 1_000_000;
const MOST_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runner<'a> {
    pub profile: &'a Profile,
    /// The lab's. A case that has its own uses that instead.
    pub setup: &'a Setup,
    /// Replaces each scenario's own.
    pub seed: Option<u64>,
    pub max_fallback: Share,
    pub max_loss: Share,
    pub waivers: Waivers,
    pub artifacts: Option<Artifacts>,
    /// The shell command of this run, to which `--case ID` is added to repeat a case.
    pub command: String,
}

/// Why a case does not reach the device.
struct Skip(CaseVerdict, String);

fn unsupported(reason: impl Into<String>) -> Skip {
    Skip(CaseVerdict::Unsupported, reason.into())
}

impl<'a> Runner<'a> {
    /// It allows no fallback and no loss.
    pub fn new(profile: &'a Profile, setup: &'a Setup) -> Self {
        Self {
            profile,
            setup,
            seed: None,
            max_fallback: Share(0.0),
            max_loss: Share(0.0),
            waivers: Waivers::default(),
            artifacts: None,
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
        let each = cases.iter().map(|case| self.run_case(case, device).inspect(&mut progress));
        let cases = each.collect::<Result<Vec<_>, _>>()?;
        Ok(Results {
            schema: 1,
            verdict: results::overall(&cases),
            device: device.name(),
            profile: self.profile.name.clone(),
            seed: self.seed,
            warnings: results::stale_waivers(&cases, &self.waivers),
            cases,
        })
    }

    fn run_case(&self, case: &Case, device: &mut dyn Device) -> Result<CaseResult, Error> {
        self.artifacts.iter().try_for_each(|artifacts| artifacts.clear(case))?;
        let frames = match self.prepare(case, device) {
            Ok(frames) => frames,
            Err(Skip(verdict, reason)) => return Ok(CaseResult::new(case, verdict, Some(reason))),
        };
        let setup = case.keys.setup.as_ref().unwrap_or(self.setup);
        let trial = Trial { frames: &frames, profile: self.profile, setup };
        let mut outputs = device.run(trial);
        let mut result = match &mut outputs {
            Ok(outputs) => conclude(case, self.judge(case, trial, outputs)),
            Err(reason) => CaseResult::new(case, CaseVerdict::Error, Some(reason.clone())),
        };
        if result.verdict != CaseVerdict::Pass {
            let repeat = result.repeat.insert(format!("{} --case {}", self.command, case.id()));
            if let Some(artifacts) = &self.artifacts {
                artifacts.keep(case, trial, outputs.as_deref().ok(), repeat)?;
                result.artifacts = Some(artifacts.folder_of(case).to_string_lossy().into());
            }
        }
        Ok(result)
    }

    /// The frames of a case, made to suit the profile and the setup.
    fn prepare(&self, case: &Case, device: &dyn Device) -> Result<Vec<FrameBuf>, Skip> {
        let mut frames = self.craft(case)?;
        if !self.profile.limits.allows_carrier(Carrier::Udp) {
            return Err(unsupported("the profile's `limits.carriers` leave out `udp`"));
        }
        if !case.keys.beyond_limits {
            fit::check_limits(&frames, self.profile).map_err(unsupported)?;
        }
        match (&case.keys.setup, device.refuses_setup()) {
            (Some(_), Some(why)) => {
                return Err(unsupported(format!("it needs a setup, and {why}")));
            }
            (Some(_), None) => {}
            (None, _) => {
                fit::move_into_setup(&mut frames, self.profile, self.setup, case.keys.exact_ids)
                    .map_err(unsupported)?
            }
        }
        Ok(frames)
    }

    fn craft(&self, case: &Case) -> Result<Vec<FrameBuf>, Skip> {
        let scenario =
            case.scenario(self.profile).map_err(|refusal| match refusal.unsupported {
                Some(reason) => unsupported(reason),
                None => Skip(CaseVerdict::Error, refusal.error.to_string()),
            })?;
        let (mut source, mut frames, mut bytes) = (scenario.frames(self.seed), Vec::new(), 0);
        let fits = |packets, bytes| packets <= MOST_FRAMES && bytes <= MOST_BYTES;
        while fits(scenario.packets().max(frames.len() as u64), bytes) {
            let Ok(true) = source.advance() else { return Ok(frames) };
            bytes += source.frame().bytes.len();
            frames.push(FrameBuf::from(&source.frame()));
        }
        let message = "a case has at most a million frames and 256 MiB; use `gen` and `verify`";
        Err(Skip(CaseVerdict::Error, case.error("scenario", message).to_string()))
    }

    fn judge(&self, case: &Case, trial: Trial<'_>, outputs: &mut [FrameBuf]) -> Report {
        for (frame, number) in outputs.iter_mut().zip(1..) {
            frame.origin = Origin { file: 1, number };
        }
        let folder =
            self.artifacts.as_ref().map(|artifacts| artifacts.folder_of(case)).unwrap_or_default();
        let mut options = Options::default();
        options.complete = true;
        options.one_clock = true;
        options.max_fallback = Some(self.max_fallback);
        options.max_loss = self.max_loss;
        options.waivers = self.waivers.clone();
        options.files = CAPTURES.map(|name| folder.join(name).to_string_lossy().into()).into();
        let (inputs, outputs) = (Recorded::new(trial.frames), Recorded::new(outputs));
        let Ok(report) = judge(inputs, outputs, trial.profile, trial.setup, &options);
        report
    }
}

/// A pass that never looked at the case's rules would say nothing about them.
fn conclude(case: &Case, report: Report) -> CaseResult {
    let unchecked = case.rules().iter().filter(|&&rule| report.rule(rule).checked == 0);
    let unchecked: Vec<&str> = unchecked.map(|rule| rule.id()).collect();
    let (verdict, reason) = match report.verdict {
        Verdict::Fail => (CaseVerdict::Fail, None),
        Verdict::Inconclusive => (CaseVerdict::Inconclusive, Some(report.inconclusive.join("\n"))),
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

//! Judges tables of captures, a line each: `SCRIPT => fail 2/1 sinc.lost | WORDS | note: WORDS`.
//!
//! After the verdict come the SINC frames that went in and came out, and the rules that were
//! violated, with `?` if that could not be confirmed. Then come words of each thing that is not
//! judged, in order, and perhaps of a `note:`, or the `frames:` that the first finding names.

use super::script::frames;
use crate::lab::Lab;
use sinckit_verify::{CapturePort, OneCapture, Options, Report};

/// Both operations are performed, so that a case may fall back and still pass.
pub const WORKING: &str = "p P; a b c C;";
/// Said of every capture without directions.
pub const NO_DIRECTIONS: &str = "without directions, an altered packet looks like another packet";

pub struct Mirror {
    pub lab: Lab,
    pub ports: Vec<CapturePort>,
    /// Around each case, and left out of its counts.
    around: [&'static str; 2],
}

pub fn play(capture: &mut OneCapture<'_>, script: &str) {
    frames(script).iter().for_each(|frame| capture.frame(&frame.frame()));
}

impl Mirror {
    /// A whole run on one clock. `capture` is the inside of the setup's key.
    pub fn new(capture: &str) -> Self {
        Self::with_setup(&format!("capture: {{{capture}}}"))
    }

    pub fn with_setup(setup: &str) -> Self {
        Self { lab: Lab::with_setup(setup), ports: Vec::new(), around: [""; 2] }
    }

    /// It sees every port.
    pub fn full(capture: &str) -> Self {
        Self::new(&format!("all_ports: true, {capture}"))
    }

    pub fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.lab.options);
        self
    }

    pub fn after(self, script: &'static str) -> Self {
        Self { around: [script, ""], ..self }
    }

    /// The run may go on before and after the capture.
    pub fn open(self) -> Self {
        self.with(|it| it.complete = false)
    }

    /// Likewise, but the case lies far from both ends.
    pub fn mid_run(self) -> Self {
        Self { around: ["-; +200ms;", "; -@200ms"], ..self.open() }
    }

    pub fn named(mut self, names: &[&str]) -> Self {
        self.ports.resize(names.len(), CapturePort::default());
        self.ports.iter_mut().zip(names).for_each(|(port, &name)| port.names = vec![name.into()]);
        self
    }

    /// Also gives the options as the capture left them.
    pub fn run(&self, drive: impl FnOnce(&mut OneCapture<'_>)) -> (Report, Options) {
        let mut options = self.lab.options.clone();
        let mut capture = OneCapture::new(&self.lab.profile, &self.lab.setup, &mut options);
        self.ports.iter().zip(0..).for_each(|(about, port)| capture.describe(port, about.clone()));
        capture.drops(self.lab.drops[0]);
        drive(&mut capture);
        (capture.finish(&self.lab.evidence), options)
    }

    pub fn judge(&self, script: &str) -> Report {
        self.run(|capture| play(capture, script)).0
    }

    #[track_caller]
    pub fn reads(&self, table: &str) {
        let [before, behind] = self.around;
        let (lead, skipped) = (self.judge(before).traffic, frames(before).len() as u64);
        let mut wrong = String::new();
        for line in table.trim().lines() {
            let (script, expected) = line.split_once("=>").unwrap();
            let report = self.judge(&format!("{before}{script}{behind}"));
            let traffic = report.traffic;
            let [ins, outs] = [traffic.sinc_in - lead.sinc_in, traffic.sinc_out - lead.sinc_out];
            let outcome = format!("{} {ins}/{outs}{}", report.verdict, charges(&report));
            let reasons = report.not_judged.iter().map(|limit| limit.reason.as_str());
            let reasons: Vec<&str> = reasons.filter(|&reason| reason != NO_DIRECTIONS).collect();
            let named = report.findings.iter().take(1).flat_map(|finding| &finding.frames);
            let named = named.map(|frame| frame.number.wrapping_sub(skipped));
            let named = format!("{:?}", named.collect::<Vec<_>>());

            let (mut parts, mut limits) = (expected.split('|').map(str::trim), reasons.iter());
            let holds = |part: &str| match part.split_once(": ") {
                Some(("note", words)) => report.notes.iter().any(|note| note.contains(words)),
                Some(("frames", numbers)) => numbers == named,
                _ => limits.next().is_some_and(|reason| reason.contains(part)),
            };
            if parts.next() != Some(&outcome) || !parts.all(holds) || limits.next().is_some() {
                wrong += &format!("\n{line}\n  {outcome} {reasons:?} {:?} {named}", report.notes);
            }
        }
        assert!(wrong.is_empty(), "{wrong}");
    }
}

pub fn charges(report: &Report) -> String {
    let counts = report
        .rules
        .iter()
        .flat_map(|rule| [(rule.id, "", rule.violations), (rule.id, "?", rule.unchecked)]);
    let texts = counts.map(|(rule, mark, count)| match count {
        0 => String::new(),
        1 => format!(" {rule}{mark}"),
        _ => format!(" {rule}{mark}*{count}"),
    });
    texts.collect()
}

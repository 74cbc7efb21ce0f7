//! What a stored result keeps of a case's frames.

use crate::{CaseResult, Exchange, Trial};
use sinckit_report::{Exhibit, Exhibition, Stopwatch};
use sinckit_verify::Side;
use sinckit_wire::{Item, Merge, Recorded, Source};

/// Those behind the first finding of each rule: a fault may fail hundreds of cases.
pub(crate) fn frames(result: &CaseResult, trial: Trial<'_>, exchange: &Exchange) -> Vec<Exhibit> {
    let inputs = exchange.inputs.as_deref().unwrap_or(trial.frames);
    Exhibition::of(result.findings.iter().chain(&result.waived), 1).describe(
        trial.profile,
        |origin| {
            let mut all = inputs.iter().chain(&exchange.outputs);
            all.find(|frame| frame.origin == origin).map(|frame| (frame, None))
        },
    )
}

pub(crate) fn time(trial: Trial<'_>, exchange: &Exchange, stopwatch: &mut Stopwatch) {
    let inputs = exchange.inputs.as_deref().unwrap_or(trial.frames);
    let mut merged = Merge::new(vec![Recorded::new(inputs), Recorded::new(&exchange.outputs)]);
    stopwatch.restart();
    while let Ok(true) = merged.advance() {
        if let Item::Frame(frame) = merged.item() {
            stopwatch.see(&frame, Some([Side::In, Side::Out][merged.lane()]), trial.profile);
        }
    }
}

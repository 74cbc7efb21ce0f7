//! Judges files that hold both directions.

use super::Terms;
use super::judging::Judging;
use super::ports::Ports;
use super::tape::{self, Tape};
use sinckit_verify::{Evidence, Fabric, Limit, Options, Report, Verifier};
use sinckit_wire::{
    Direction, FrameBuf, Item, Merge, Nanos, Profile, Recorded, Setup, Source, View,
};
use std::cell::RefCell;

pub fn judge(
    mut tapes: Vec<Tape<'_>>,
    ports: &RefCell<Ports>,
    mut terms: Terms<'_>,
) -> anyhow::Result<Report> {
    let marks = tapes.iter_mut().map(Tape::peek_marks).collect::<Result<Vec<_>, _>>()?;
    let is_fabric = Fabric::is_called_for(&terms.setup, terms.options.role, false);
    if let ([tape], [marks]) = (&tapes[..], &marks[..])
        && marks.excerpt
        && !is_fabric
    {
        return Ok(judge_excerpt(&tape.peeked(), terms.profile, &terms.setup, &terms.options));
    }
    terms.options.complete |= marks.iter().all(|marks| marks.complete);
    // Only a file that sinckit wrote in one go has this mark.
    terms.options.one_clock |= matches!(marks[..], [marks] if marks.switch_directions);
    let views: Vec<_> =
        marks.iter().map(|marks| marks.switch_directions.then_some(View::Switch)).collect();
    ports.borrow_mut().keep_apart(&mut terms);
    if is_fabric && views.iter().all(Option::is_some) {
        terms.setup.capture.view.get_or_insert(View::Switch);
    }
    let options = terms.options.clone();
    let mut capture = Judging::new(&mut terms, &options);
    if tapes.len() > 1 {
        capture.narrow(tapes.iter().filter_map(Tape::first).max().unwrap_or(0), Nanos::MAX);
    }
    let (mut merged, mut last_lane) = (Merge::new(tapes), None);
    while merged.advance()? {
        // Only the lane of the previous item can have ended.
        if let Some(end) = last_lane.replace(merged.lane()).and_then(|at| merged.lanes()[at].end())
        {
            capture.narrow(Nanos::MIN, end);
        }
        capture.describe(&ports.borrow(), &views);
        match merged.item() {
            Item::Frame(frame) => capture.frame(&frame),
            Item::Drops { count, .. } => capture.drops(count),
        }
    }
    let tapes = merged.lanes();
    let mut evidence = tape::evidence(tapes, &[]);
    evidence.outputs_whole = evidence.inputs_whole;
    evidence.excerpt = is_fabric && marks.iter().any(|marks| marks.excerpt);
    let gaps = tapes.iter().flat_map(|tape| tape.set().gap());
    evidence.limits.extend(gaps.map(|gap| Limit::gap(true, true, gap)));
    let mut report = capture.finish(&evidence);
    report.notes.extend(tapes.iter().filter_map(|tape| tape.set().note()));
    Ok(report)
}

/// Frames that were picked to show a finding, with the switch's directions.
pub fn judge_excerpt(
    frames: &[FrameBuf],
    profile: &Profile,
    setup: &Setup,
    options: &Options,
) -> Report {
    let (inputs, outputs): (Vec<FrameBuf>, Vec<FrameBuf>) =
        frames.iter().cloned().partition(|frame| frame.direction == Direction::In);
    let (inputs, outputs) = (vec![Recorded::new(&inputs)], vec![Recorded::new(&outputs)]);
    let mut options = options.clone();
    options.one_clock = true;
    let Ok(verifier) = Verifier::read(inputs, outputs, profile, setup, &options);
    let mut evidence = Evidence::default();
    evidence.excerpt = true;
    (evidence.inputs_whole, evidence.outputs_whole) = (options.complete, options.complete);
    verifier.finish(&evidence)
}

//! Says what each edit and each cut touched.

use super::Args;
use crate::tell;
use sinckit_gen::rewrite::{Account, Cutter, Moment, Touched};
use sinckit_wire::text::count;

/// Of frames.
#[derive(Default)]
pub struct Counts {
    pub read: u64,
    pub cut: u64,
    pub filtered: u64,
    /// Those that `--where` let through to the edits.
    pub chosen: u64,
    pub failed: u64,
    pub first_failure: Option<String>,
    pub written: u64,
}

impl Counts {
    pub fn fail(&mut self, why: impl ToString) {
        self.failed += 1;
        self.first_failure.get_or_insert_with(|| why.to_string());
    }
}

pub fn tell_all(
    args: &Args,
    counts: &Counts,
    cutter: Option<&Cutter>,
    account: &Account,
    warnings: impl Iterator<Item = String>,
) {
    if let Some(cutter) = cutter {
        tell_cut(args, counts, cutter);
    }
    let kept = counts.read - counts.cut - counts.filtered;
    for (flag, filter, passed) in
        [("-Y", &args.filter, kept), ("--where", &args.condition, counts.chosen)]
    {
        match (filter, passed) {
            (None, _) => {}
            (Some(_), 0) => warn(format_args!("{flag} matched no frame")),
            (Some(_), _) => tell(format_args!("{flag}: {} matched", frames(passed))),
        }
    }
    if args.condition.is_some() && account.edits.is_empty() && args.target.to_profile.is_none() {
        warn("--where has no edit to limit; -Y keeps only the frames that match");
    }
    account.edits.iter().for_each(tell_edit);
    for remark in cutter.map_or(&[][..], Cutter::remarks).iter().chain(&account.remarks) {
        warn(format_args!(
            "{} {} (first: frame {})",
            frames(remark.frames),
            remark.text,
            remark.first
        ));
    }
    if account.mirror_drops > 0 {
        let lost = frames(account.mirror_drops);
        warn(format_args!("ERSPAN's sequence numbers skip {lost}, counted as the capture's drops"));
    }
    if let Some(first) = &counts.first_failure {
        warn(format_args!(
            "{} left out for a failed edit; the first: {first}",
            frames(counts.failed)
        ));
    }
    warnings.for_each(warn);
    tell(format_args!("{} in, {} out", frames(counts.read), counts.written));
}

fn tell_cut(args: &Args, counts: &Counts, cutter: &Cutter) {
    let is_absolute =
        [args.from, args.until].iter().any(|edge| matches!(edge, Some(Moment::At(_))));
    let hint = if is_absolute { "; a time after the first frame has a unit, as in 5s" } else { "" };
    match (counts.read - counts.cut, counts.cut) {
        (0, _) => warn(format_args!("the cut kept no frame{hint}")),
        (_, 0) => warn(format_args!("the cut left out no frame{hint}")),
        (kept, cut) => tell(format_args!("the cut: {} kept, {cut} left out", frames(kept))),
    }
    if cutter.straddling() > 0 {
        let moved = frames(cutter.straddling());
        tell(format_args!("the cut: {moved} went with a batch or request across an edge"));
    }
}

fn tell_edit(Touched { label, matched, changed, idle_parts, .. }: &Touched) {
    match (*matched, *changed) {
        (0, _) => return warn(format_args!("{label} matched no frame")),
        (matched, changed) if matched == changed => {
            tell(format_args!("{label}: {} changed", frames(changed)));
        }
        (matched, changed) => {
            tell(format_args!(
                "{label}: {} changed, {} unchanged",
                frames(changed),
                matched - changed
            ));
        }
    }
    idle_parts.iter().for_each(|part| warn(format_args!("{label} {part} matched no frame")));
}

fn frames(number: u64) -> String {
    count(number, "frame")
}

fn warn(message: impl std::fmt::Display) {
    tell(format_args!("warning: {message}"));
}

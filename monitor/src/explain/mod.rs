//! A capture in a few sentences: what is in it, and what went wrong first.

mod contents;
mod summary;
mod troubles;

use crate::words::count;
use crate::{Config, Monitor, Selector};
use serde::Serialize;
use sinckit_verify::{Report, Verdict};
use sinckit_wire::{Frame, Port, Profile, Setup, text};
use std::fmt;
use troubles::Firsts;

const SCHEMA: u32 = 1;
/// Events are taken after so many frames, well before the monitor would lose any.
const FRAMES_A_ROUND: u32 = 1024;
/// The text has no more of the later troubles.
const MOST_SHOWN: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub schema: u32,
    /// What is in the capture, a sentence each.
    pub contents: Vec<String>,
    /// In the order of their frames, but congestion comes after all else, since it may be normal.
    pub troubles: Vec<Trouble>,
    /// With those that are left out.
    pub total_troubles: u64,
    /// The verifier's, if it ran.
    pub verdict: Option<Verdict>,
    /// What limits the evidence.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trouble {
    pub kind: TroubleKind,
    /// Where it begins.
    pub frame: Option<u64>,
    pub text: String,
    /// The facts of a stall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stall: Option<crate::Stall>,
    pub selector: Selector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TroubleKind {
    Stall,
    /// Of the verifier.
    Finding,
    /// A sequencer gave one value twice.
    Duplicate,
    /// A telemetry report of a dropped packet.
    Drop,
    /// Some sources of a group never appear, and no result does.
    MissingSources,
    /// A hot spot, a pause, a CNP or a reroute.
    Congestion,
}

/// Reads one capture, in one pass.
#[derive(Debug)]
pub struct Explainer {
    monitor: Monitor,
    firsts: Firsts,
    unread: u32,
}

impl Explainer {
    pub fn new(profile: &Profile, setup: &Setup) -> Self {
        let monitor = Monitor::new(profile, setup, Config { events: true, ..Config::default() });
        Self { monitor, firsts: Firsts::default(), unread: 0 }
    }

    /// As [`Monitor::describe`].
    pub fn describe(&mut self, port: Port, name: &str) {
        self.monitor.describe(port, name);
    }

    /// As [`Monitor::describe_in_file`].
    pub fn describe_in_file(&mut self, port: Port, name: &str, interface: Option<u32>) {
        self.monitor.describe_in_file(port, name, interface);
    }

    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>) {
        self.monitor.frame(frame);
        self.unread += 1;
        if self.unread == FRAMES_A_ROUND {
            self.read_events();
        }
    }

    pub fn drops(&mut self, count: u64) {
        self.monitor.drops(count);
    }

    /// `is_complete` says that the capture holds a whole run. `report` is the verifier's of it.
    pub fn finish(mut self, is_complete: bool, report: Option<&Report>) -> Explanation {
        if is_complete {
            self.monitor.mark_complete();
        }
        self.monitor.finish();
        report.into_iter().for_each(|report| self.monitor.verdict(report));
        self.read_events();
        let snapshot = self.monitor.snapshot();
        let troubles = self.firsts.troubles(&snapshot, report);
        let left_out = snapshot.stalls.total - snapshot.stalls.rows.len() as u64;
        Explanation {
            schema: SCHEMA,
            contents: contents::sentences(&snapshot),
            total_troubles: troubles.len() as u64 + left_out,
            troubles,
            verdict: snapshot.findings.verdict,
            notes: contents::notes(&snapshot),
        }
    }

    fn read_events(&mut self) {
        self.unread = 0;
        self.monitor.events().iter().for_each(|event| self.firsts.take(&event.kind));
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, sentence) in self.contents.iter().enumerate() {
            writeln!(f, "{}{}", if index == 0 { "" } else { "  " }, text::printable(sentence))?;
        }
        let has_passed = self.verdict == Some(Verdict::Pass);
        match self.troubles.split_first() {
            None if has_passed => {
                writeln!(f, "\nThe capture shows no stall, broken rule or congestion.")?
            }
            None => writeln!(f, "\nThe capture shows no stall or congestion.")?,
            Some((first, later)) => {
                let heading = match first.kind {
                    TroubleKind::Congestion => "Nothing stalled. The first congestion",
                    _ => "What went wrong first",
                };
                writeln!(f, "\n{heading}:\n  {}", text::printable(&first.text))?;
                writeln!(f, "  Wireshark filter: {}", first.selector.filter())?;
                if !later.is_empty() {
                    writeln!(f, "\nAlso:")?;
                }
                let mut shown: Vec<_> = (2..).zip(later).collect();
                shown.sort_by_key(|(_, trouble)| trouble.mildness());
                shown.truncate(MOST_SHOWN);
                shown.sort_by_key(|(place, _)| *place);
                for (place, trouble) in shown {
                    writeln!(f, "  {place}. {}", text::printable(&trouble.text))?;
                }
                if let more @ 1.. = self.total_troubles.saturating_sub(1 + MOST_SHOWN as u64) {
                    writeln!(f, "  And {}; --json has more.", count(more, "other"))?;
                }
            }
        }
        let verdict = self.verdict.map(|verdict| match verdict {
            Verdict::Pass => "The verifier passes it.",
            Verdict::Fail => "The verifier fails it; `sinckit verify` gives every finding.",
            Verdict::Inconclusive => "The verifier reaches no verdict.",
        });
        if verdict.is_some() || !self.notes.is_empty() {
            writeln!(f)?;
        }
        let mut closing = verdict.into_iter().chain(self.notes.iter().map(String::as_str));
        closing.try_for_each(|line| writeln!(f, "{}", text::printable(line)))
    }
}

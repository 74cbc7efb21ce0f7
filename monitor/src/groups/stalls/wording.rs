//! Puts a stall in words, and selects its frames.

use super::{Ending, Record};
use crate::groups::rounds::Part;
use crate::words::{self, count, span};
use crate::{NotificationKind, Selector, Sighting, Stall, StallCause, StallEnd, Suspect};

impl Record {
    pub(super) fn row(&self, files: &[String]) -> Stall {
        let Stall { group, seq, suspects, .. } = &self.stall;
        let filter = match (self.lock, suspects.first().filter(|_| !self.is_batch)) {
            (Some(key), _) => format!("sinc.group == {group} && sinc.key == {key}"),
            (_, Some(Suspect { source, .. })) => {
                format!("sinc.group == {group} && sinc.seq == {seq} && sinc.source == {source}")
            }
            _ => format!("sinc.group == {group} && sinc.seq == {seq}"),
        };
        let witnesses = suspects.iter().flat_map(|suspect| {
            let then = suspect.then.filter(|_| self.stall.cause == StallCause::Skipped);
            [suspect.last, then, suspect.signal.as_ref().map(|signal| signal.at)]
        });
        let selector = Selector::new(filter).with_frames(witnesses.flatten().map(|at| at.origin()));
        Stall { text: self.sentence(files), selector, ..self.stall.clone() }
    }

    fn sentence(&self, files: &[String]) -> String {
        let Stall { group, seq, batches, end, .. } = self.stall;
        let place = self.lock.map_or(format!("at SeqNum {seq}"), |key| format!("on lock {key}"));
        let mut text = format!("group {group} stalled {place}: {}.", self.reason(files));
        text += &match self.ending {
            Ending::Unknown => String::new(),
            Ending::Done => " The batch was done in the end.".into(),
            Ending::TimedOut => " The batch timed out.".into(),
            Ending::FellBack => " The switch passed the packets on uncomputed.".into(),
            Ending::Cut(wait) => format!(" The capture ends {} into the wait.", span(wait)),
        };
        if batches > 1 {
            let more =
                count(batches - 1, if self.is_batch { "more batch" } else { "more request" });
            text += &format!(" The same held up {more}, up to SeqNum {}.", self.last_seq);
        }
        if let StallEnd::Resumed { seq, at } = end {
            let what = match self.lock {
                Some(_) => "The lock was released".into(),
                None => format!("The group went on at SeqNum {seq}"),
            };
            text += &format!(" {what}, in {}.", words::frame(at, files));
        }
        text
    }

    fn reason(&self, files: &[String]) -> String {
        let Stall { cause, ref suspects, unnamed, began, .. } = self.stall;
        let unseen = count(unnamed.into(), "source");
        let Some((first, others)) = suspects.split_first() else {
            return match (cause, unnamed) {
                (StallCause::NoResult, 0) => "every source contributed, but no result came".into(),
                (StallCause::NoResult, _) => format!(
                    "no result came, although the sources in sight contributed; the capture does \
                     not show the other {unseen}"
                ),
                _ => format!(
                    "the batch lacks {unseen} that the capture never shows; a --setup names the members"
                ),
            };
        };
        let frame = |at: Option<Sighting>| words::frame(at.unwrap_or_default(), files);
        let (who, last, then) =
            (format!("source {}", first.source), frame(first.last), frame(first.then));
        let signal = self.signal(first, files);
        let mut text = match cause {
            StallCause::Silent if first.last.is_none() => format!("{who} was never seen"),
            StallCause::Silent => format!("{who} was last seen in {last}{signal}"),
            StallCause::Skipped if first.last.is_none() => {
                format!(
                    "{who} began with a later SeqNum, so its contribution was lost or never sent"
                )
            }
            StallCause::Skipped => format!(
                "{who}'s contribution was lost or never sent; it went on to later ones, and its \
                 packet before was {last}{signal}"
            ),
            StallCause::Late => {
                let wait = span(first.then.map_or(0, |at| at.time - began.time));
                let before =
                    (!signal.is_empty()).then(|| format!("; its packet before was {last}{signal}"));
                format!("{who} came {wait} late, in {then}{}", before.unwrap_or_default())
            }
            StallCause::Mismatch => {
                let fields = Part::differences(self.difference);
                format!("{who}'s contribution in {then} differs from the others in {fields}")
            }
            StallCause::Damaged => {
                format!("{who}'s packet in {then} has a wrong checksum or length")
            }
            StallCause::NoResult => format!("{who}'s request in {then} got no result"),
            StallCause::LockHeld => {
                format!("{who} took it in {last}, and kept it while others asked")
            }
        };
        if !others.is_empty() {
            text += &format!("; likewise {}", words::sources(others.iter().map(|it| it.source)));
        }
        text
    }

    /// ", 40 µs after a PFC pause on its port"
    fn signal(&self, suspect: &Suspect, files: &[String]) -> String {
        let Some((signal, last)) = suspect.signal.as_ref().zip(suspect.last) else {
            return String::new();
        };
        let place = match signal.kind {
            NotificationKind::Pause if self.has_own_port => "on its port",
            NotificationKind::Pause => "on the interface where it was seen",
            _ => "to it",
        };
        let order = if signal.at.time <= last.time { "after" } else { "before" };
        let gap = span(last.time - signal.at.time);
        format!(", {gap} {order} a {} {place} ({})", signal.kind, words::frame(signal.at, files))
    }
}

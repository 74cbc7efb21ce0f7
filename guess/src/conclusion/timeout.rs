//! The timeout: at least the longest wait of a batch that completed, and at most the usual hold.

use super::Verdicts;
use crate::{Key, Mark};
use sinckit_ops::{Mode, Operator};
use sinckit_wire::Nanos;
use sinckit_wire::text::count;
use sinckit_wire::units::{SECOND, Span};

const PATH: &str = "sinc.timeout";
/// Far beyond any switch, and within what a profile takes.
const LONGEST: Nanos = 86_400 * SECOND;

/// The step of the last of two digits.
fn grain(time: Nanos) -> Nanos {
    10i64.pow(time.max(10).ilog10() - 1)
}

fn rounded(time: Nanos) -> Nanos {
    (time + grain(time) / 2) / grain(time) * grain(time)
}

fn rounded_up(time: Nanos) -> Nanos {
    (time + grain(time) - 1) / grain(time) * grain(time)
}

impl Verdicts<'_> {
    pub(super) fn timeout(&mut self) {
        let timing = &self.evidence.timing;
        let is_batch =
            |code| self.operation(code).is_some_and(|it| it.operator().mode() == Mode::Batch);
        let times = timing.by_code.iter().filter(|(code, _)| is_batch(**code)).map(|it| it.1);
        let Some(wait) = times.map(|it| it.longest_wait.min(LONGEST)).max() else { return };
        let may_end = |code| {
            self.operation(code)
                .is_some_and(|it| matches!(it.operator(), Operator::Start | Operator::End))
        };
        let holds = timing.holds(is_batch, may_end).into_iter().map(|hold| hold.min(LONGEST));
        // What left sooner than another batch completed did not time out.
        let mut holds: Vec<Nanos> = holds.filter(|&hold| rounded_up(hold) >= wait).collect();
        holds.sort_unstable();

        let sinc = &self.known.profile.sinc;
        let least = rounded(wait).max(rounded_up(wait - wait / 100)).max(1);
        let Some(&hold) = holds.get(holds.len() / 2) else {
            let value = Span(sinc.timeout.0.max(rounded_up(wait)));
            let why = "no batch was seen to time out; one that lacks a source would tell";
            let key = Key::new(PATH, value, Mark::Ambiguous, why);
            self.keys.push(key.among([format!("{} or more", Span(least))]));
            return;
        };
        let value = Span(if rounded(hold) < wait { rounded_up(wait) } else { rounded(hold) });
        let released = format!("{} released after {value}", count(holds.len() as u64, "batch"));
        let completed = format!("one completed after {}", Span(rounded(wait)));
        // A timer may run late, so a hold alone is only a bound.
        let key = if 10 * wait >= 9 * value.0 && self.evidence.is_two_sided {
            Key::new(PATH, value, Mark::Observed, &format!("{released}, and {completed}"))
        } else {
            let least = Span(least.max(value.0 - sinc.slack.0).min(value.0));
            let why = format!(
                "{released}, but a timer may run late; a batch whose last source comes just \
                 before that would tell"
            );
            Key::new(PATH, value, Mark::Ambiguous, &why).among([format!("{least} to {value}")])
        };
        self.keys.push(key);

        let limit = Span(self.known.given(PATH, sinc.timeout).unwrap_or(value).0 + sinc.slack.0);
        let late = holds.iter().filter(|&&hold| hold > limit.0).count() as u64;
        if late > 0 && self.evidence.is_two_sided {
            let late = count(late, "batch");
            self.warnings
                .push(format!("{late} stayed longer than timeout + slack, which is {limit}"));
        }
    }
}

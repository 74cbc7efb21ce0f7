//! Puts the outputs on the inputs' clock.

mod delays;
mod lookahead;
mod preview;
mod sighted;

pub(crate) use lookahead::Lookahead;
pub(crate) use preview::Preview;

use crate::finding::about;
use sighted::Sighted;
use sinckit_wire::units::{MICROSECOND, MILLISECOND};
use sinckit_wire::{Frame, Nanos, Profile};

/// The most by which a file in microseconds rounds a time down.
pub(crate) const ROUNDING: Nanos = MICROSECOND - 1;
/// Fewer outputs than this, early or late, are faults rather than another clock.
const FEWEST_PAIRS: usize = 3;
/// An offset below this hides among the switch's own delays, so one early output may be all that
/// shows of it.
const SLIGHT: Nanos = MILLISECOND;

/// An output within this time of its input shows that its clock is not far off.
fn prompt(profile: &Profile) -> Nanos {
    profile.sinc.slack.0 / 50
}

#[derive(Debug, Default)]
pub(crate) struct Clock {
    /// How far the outputs' clock seems to be ahead, if it is another one.
    offset: Option<Nanos>,
    /// What is added to the time of an output, and the most by which it is then too late.
    shift: Nanos,
    blur: Nanos,
    /// Some output has a time finer than a microsecond.
    is_fine: bool,
    /// Nothing showed an offset, or that there is none.
    is_unsure: bool,
}

impl Clock {
    /// One clock, unless outputs precede their inputs, or all of them come late.
    pub fn between<'a>(
        inputs: impl Iterator<Item = Frame<'a>>,
        outputs: impl Iterator<Item = Frame<'a>>,
        profile: &Profile,
    ) -> Self {
        let (inputs, outputs) = (Sighted::new(inputs, profile), Sighted::new(outputs, profile));
        let (mut delays, is_prompt) = delays::between(&inputs, &outputs, profile);
        let mut clock = Self::fit(&delays, is_prompt, profile);
        let explained = |clock: &Self| {
            let wait = profile.sinc.timeout.0 + profile.sinc.slack.0 + clock.blur();
            delays::explained(&inputs.sinc, &outputs.sinc, clock.shift, wait)
        };
        // Late repeats can pass for the inputs of their originals' outputs.
        if clock.shift.abs() > 2 * SLIGHT && explained(&clock) < explained(&Self::default()) {
            delays.retain(|delay| delay.abs() < SLIGHT);
            clock = Self::fit(&delays, is_prompt, profile);
        }
        let is_shown = |delay| (-MICROSECOND..=prompt(profile)).contains(delay);
        Self {
            is_unsure: clock.offset.is_none() && !is_prompt && !delays.iter().any(is_shown),
            ..clock
        }
    }

    /// `delays` are in rising order.
    fn fit(delays: &[Nanos], is_prompt: bool, profile: &Profile) -> Self {
        // No fault makes every output precede its input, however few there are.
        let is_behind = !is_prompt && delays.last().is_some_and(|&most| most <= -MICROSECOND);
        let is_slight = delays.iter().any(|delay| (-SLIGHT..=-MICROSECOND).contains(delay));
        let fewest = if is_behind || is_slight { 1 } else { FEWEST_PAIRS };
        let Some(&median) = delays.get(delays.len() / 2).filter(|_| delays.len() >= fewest) else {
            return Self::default();
        };
        let (slack, horizon) =
            (profile.sinc.slack.0, profile.sinc.timeout.0 + profile.sinc.slack.0);
        // An output far ahead of the rest belongs to an earlier copy of its input.
        let reach = if (0..=2 * horizon).contains(&median) { median + slack / 5 } else { horizon };
        let delays = &delays[delays.partition_point(|&delay| delay < median - reach)..];
        let (least, early) = (delays[0], delays.partition_point(|&delay| delay <= -MICROSECOND));
        // It covers the latency that the least delay hides, and some minutes of drift.
        let margin = if least.abs() < MILLISECOND { MILLISECOND } else { slack / 5 };
        let (shift, blur) = match least {
            _ if early < fewest && is_prompt => return Self::default(),
            _ if early >= fewest || least > 2 * horizon => (margin - least, 2 * margin),
            // So little may also be true latency, which a shift would turn into early outputs.
            _ if least > prompt(profile) => (0, least),
            _ => return Self::default(),
        };
        Self { offset: Some(least), shift, blur, ..Self::default() }
    }

    /// With outputs that a queue may hold up for `wait`, on clocks that may differ by `skew`.
    pub fn blurred(wait: Nanos, skew: Nanos) -> Self {
        Self { shift: skew, blur: wait + 2 * skew, ..Self::default() }
    }

    pub fn offset(&self) -> Option<Nanos> {
        self.offset
    }

    pub fn is_unsure(&self) -> bool {
        self.is_unsure
    }

    /// The most by which [`Self::output_time`] is later than the truth.
    pub fn blur(&self) -> Nanos {
        MICROSECOND + self.blur
    }

    /// The latest that an output can have left. A file in microseconds rounds down, which could
    /// otherwise put a result before its request.
    #[inline]
    pub fn output_time(&mut self, recorded: Nanos) -> Nanos {
        self.is_fine = self.is_fine || recorded % MICROSECOND != 0;
        let rounding = if self.is_fine { 0 } else { ROUNDING };
        self.shifted(recorded + rounding).clamp(0, Frame::LATEST)
    }

    #[inline]
    pub fn shifted(&self, recorded: Nanos) -> Nanos {
        recorded.saturating_add(self.shift)
    }

    pub fn warning(&self) -> Option<String> {
        self.offset.map(|offset| {
            format!(
                "the output's clock seems to be {} {} the input's; that is allowed for, and the \
                 time limits are {} wider. If both captures have one clock, say so with --one-clock",
                about(offset.abs()),
                if offset < 0 { "behind" } else { "ahead of" },
                about(self.blur)
            )
        })
    }
}

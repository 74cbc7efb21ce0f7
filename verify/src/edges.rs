//! What the captures may have missed.

use crate::Side;
use crate::lanes::Overlap;
use serde::{Deserialize, Serialize};
use sinckit_wire::Nanos;
use std::ops::{BitAnd, BitOr};

/// The circumstances that would excuse a violation.
///
/// Whether they hold is known only at the end: a file records its drops, and that it is whole,
/// after its frames.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Doubt(u16);

impl Doubt {
    pub const NONE: Self = Self(0);
    /// An input before the first captured one, or after the last, would explain it.
    pub const INPUT_EDGE: Self = Self(1);
    pub const OUTPUT_EDGE: Self = Self(2);
    /// An input that the capture dropped would explain it.
    pub const INPUT_GAP: Self = Self(4);
    pub const OUTPUT_GAP: Self = Self(8);
    /// A register's past would explain it.
    pub const PAST: Self = Self(16);
    /// The request was cut short, so it may have been a damaged one, which may be dropped.
    pub const SNAP: Self = Self(32);
    /// The request had reserved bits, so `sinc.reserved-ignored` may name the cause.
    pub const RESERVED: Self = Self(64);

    /// One file of a side did not cover the time, although another did.
    pub const INPUT_FILE: Self = Self(128);
    pub const OUTPUT_FILE: Self = Self(256);

    /// Near the start of a capture without directions, the input may have been an output.
    pub const SIDE: Self = Self(512);
    /// Nothing excused it while the run went on, so nothing later can.
    pub const CONFIRMED: Self = Self(1024);
    /// In a fabric, a full queue or a failed link may have taken the output.
    pub const DROPPED: Self = Self(2048);

    /// It takes a dropped frame on each side to explain it.
    pub const BOTH_GAPS: Self = Self(4096);
    /// The outputs' clock would explain it, by being off no more than a horizon.
    pub const CLOCK: Self = Self(8192);
    /// An output came before its request. It is that request's, unless one from before the captures
    /// can have had it.
    pub const ANSWERED_EARLY: Self = Self(16384);

    pub const GAPS: Self = Self(Self::INPUT_GAP.0 | Self::OUTPUT_GAP.0);
    pub const EDGES: Self = Self(Self::INPUT_EDGE.0 | Self::OUTPUT_EDGE.0);
    pub const FILES: Self = Self(Self::INPUT_FILE.0 | Self::OUTPUT_FILE.0);

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// [`Self::BOTH_GAPS`], if this has a gap on each side.
    pub fn of_both_gaps(self) -> Self {
        Self::BOTH_GAPS.when(self & Self::GAPS == Self::GAPS)
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitOr for Doubt {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Doubt {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// The first and the last moment of each side's capture.
#[derive(Clone, Debug)]
pub(crate) struct Edges {
    /// Later than any time while the side has no frame.
    pub first: [Nanos; 2],
    /// Later than any time until the side has ended.
    pub last: [Nanos; 2],
    /// What all files of a side cover.
    pub overlap: [[Nanos; 2]; 2],
    /// Before this, a frame that was taken for an input may be the output of an earlier one.
    pub sides_known_from: Nanos,
    /// The first and the last moment, so far, at which a fabric may have dropped outputs.
    pub lossy: Option<[Nanos; 2]>,
    /// Nothing shows whether the two sides have one clock.
    pub is_clock_unsure: bool,
    /// `timeout` + `slack`: the longest that anything is waited for.
    pub horizon: Nanos,
    pub retain: Nanos,
}

impl Edges {
    pub fn new(horizon: Nanos, retain: Nanos) -> Self {
        Self {
            first: [Nanos::MAX; 2],
            last: [Nanos::MAX; 2],
            overlap: [Overlap::ALL; 2],
            sides_known_from: Nanos::MIN,
            lossy: None,
            is_clock_unsure: false,
            horizon,
            retain,
        }
    }

    /// What excuses an output at `time` that lacks an input.
    pub fn of_missing_input(&self, time: Nanos) -> Doubt {
        Doubt::INPUT_GAP
            | self.of_clock_at_edge(Side::In, time - self.horizon, time)
            | Doubt::INPUT_EDGE.when(self.leaves(Side::In, time - self.horizon, time))
            | Doubt::INPUT_FILE.when(self.leaves_a_file(Side::In, time - self.horizon, time))
    }

    /// When the input behind an output at `time` can have gone in, if the capture lacks it.
    pub fn earliest_unseen_input(&self, time: Nanos) -> Nanos {
        let (earliest, end) = (time - self.horizon, self.last[Side::In as usize]);
        if time > end && !self.is_near_start(time) { earliest.max(end) } else { earliest }
    }

    /// What excuses inputs from `first` to `last` that lack an output.
    pub fn of_missing_output(&self, first: Nanos, last: Nanos) -> Doubt {
        let outside = self.leaves(Side::Out, first, last + self.horizon);
        let is_lossy =
            self.lossy.is_some_and(|[from, to]| first <= to && last + self.horizon >= from);
        Doubt::OUTPUT_GAP
            | self.of_clock_at_edge(Side::Out, first, last + self.horizon)
            | Doubt::DROPPED.when(is_lossy)
            | Doubt::OUTPUT_EDGE.when(outside)
            | Doubt::SIDE.when(first < self.sides_known_from)
            | Doubt::OUTPUT_FILE.when(self.leaves_a_file(Side::Out, first, last + self.horizon))
    }

    /// What excuses an output that is early or late by `excess`.
    pub fn of_mistimed(&self, excess: Nanos) -> Doubt {
        Doubt::CLOCK.when(self.is_clock_unsure && excess <= self.horizon)
    }

    fn of_clock_at_edge(&self, side: Side, from: Nanos, to: Nanos) -> Doubt {
        let (from, to) = (from - self.horizon, to + self.horizon);
        let leaves = self.leaves(side, from, to) || self.leaves_a_file(side, from, to);
        Doubt::CLOCK.when(self.is_clock_unsure && leaves)
    }

    /// Whether the switch may still hold inputs from before the capture.
    pub fn is_near_start(&self, time: Nanos) -> bool {
        time - self.horizon < self.first[Side::In as usize]
    }

    /// Whether an input at `time` could repeat one from before the capture.
    #[inline]
    pub fn may_repeat_unseen(&self, time: Nanos) -> bool {
        time - self.retain - self.horizon < self.first[Side::In as usize]
    }

    /// Whether requests that neither capture shows could have overtaken this one.
    #[inline]
    pub fn touches(&self, entered: Nanos, left: Nanos) -> bool {
        entered <= self.first[0].max(self.first[1]) || left > self.last[Side::In as usize]
    }

    pub fn is_all_edge(&self) -> bool {
        let (first, last) = (self.first[0].min(self.first[1]), self.last[0].max(self.last[1]));
        last.saturating_sub(first) < self.horizon
    }

    pub fn leaves_a_file(&self, side: Side, from: Nanos, to: Nanos) -> bool {
        let [first, last] = self.overlap[side as usize];
        from < first || to > last
    }

    fn leaves(&self, side: Side, from: Nanos, to: Nanos) -> bool {
        from < self.first[side as usize] || to > self.last[side as usize]
    }
}

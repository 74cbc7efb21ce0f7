//! The distinct inputs of an episode, and what the switch may do with each.

use super::Court;
use crate::episode::Seen;
use crate::placement::{Damage, Integrity};
use sinckit_ops::erasure::{OutOfRange, PARAMETERS_LEN, Parameters};
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::{Layout, Malformed, Message};
use sinckit_wire::{Nanos, Remit};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Request(Operation),
    CameDone,
    Damaged(Damage),
    Malformed(Malformed),
    OutOfRange(OutOfRange),
    UnknownCode,
    BeyondLimits,
    Stranger,
    /// In a tree, it comes from a source that is not this node's child.
    NoChild,
    /// It is for other switches of its group's tree.
    Elsewhere,
    /// The capture cut it before the parameters of its erasure code.
    Unreadable,
}

impl Class {
    #[inline]
    pub fn of(seen: &Seen, message: Message<'_>, court: &Court<'_>) -> Self {
        let Court { profile, limits, .. } = court;
        let header = &seen.header;
        if let Integrity::Damaged(damage) = seen.integrity {
            return Self::Damaged(damage);
        }
        let (operation, data_start) = match message.layout(header, &profile.sinc) {
            Err(why) => return Self::Malformed(why),
            _ if header.done => return Self::CameDone,
            Ok(Layout { operation: None, .. }) => return Self::UnknownCode,
            Ok(Layout { operation: Some(operation), data_start }) => (operation, data_start),
        };
        let mut len = message.wire_len - data_start;
        if operation.operator().is_erasure_code() {
            let data = message.bytes.get(data_start..).unwrap_or_default();
            match Parameters::of_request(operation.operator(), header.sources, data) {
                Err(why) => return Self::OutOfRange(why),
                Ok(None) => return Self::Unreadable,
                Ok(Some(_)) => len -= PARAMETERS_LEN,
            }
        }
        let elements = len >> operation.element_size().trailing_zeros();
        let fits = operation.operator().mode() == Mode::Individual
            || limits.allows_batch(header.sources.into(), elements);
        if !court.serves(header) {
            match court.remit(header) {
                Remit::Node(_) => Self::NoChild,
                Remit::None => Self::Elsewhere,
                _ => Self::Stranger,
            }
        } else if !fits || !seen.placement.is_within(limits) {
            Self::BeyondLimits
        } else {
            Self::Request(operation)
        }
    }

    #[inline]
    pub fn is_request(self) -> bool {
        matches!(self, Self::Request(_))
    }

    pub fn may_be_dropped(self) -> bool {
        matches!(self, Self::Damaged(_) | Self::Malformed(_) | Self::OutOfRange(_))
    }

    pub fn breaks_integrity(self) -> bool {
        matches!(self, Self::Damaged(_) | Self::Stranger | Self::NoChild)
    }

    /// Whether the setup keeps it from this switch.
    pub fn is_unserved(self) -> bool {
        matches!(self, Self::Stranger | Self::NoChild | Self::Elsewhere)
    }
}

/// Whether it is damaged or malformed, or may be for all that was captured of its data.
pub(crate) fn is_droppable(court: &Court<'_>, seen: &Seen, message: Message<'_>) -> bool {
    let class = Class::of(seen, message, court);
    class.may_be_dropped() || class == Class::Unreadable
}

impl fmt::Display for Class {
    /// Follows "although".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(_) | Self::Unreadable => f.write_str("it is executable"),
            Self::CameDone => f.write_str("it came with D=1"),
            Self::Damaged(damage) => write!(f, "it is damaged ({damage})"),
            Self::Malformed(why) => why.fmt(f),
            Self::OutOfRange(why) => write!(f, "it is malformed ({why})"),
            Self::UnknownCode => f.write_str("the profile does not know its operation code"),
            Self::BeyondLimits => f.write_str("it is beyond the profile's limits"),
            Self::Stranger => f.write_str("its group or source is outside the setup"),
            Self::NoChild => f.write_str("its source is no child of this node"),
            Self::Elsewhere => f.write_str("the setup's tree leaves it to another switch"),
        }
    }
}

/// Inputs with the same header, gap and data: an original and its repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variant<'t> {
    /// In order of time; never empty.
    pub copies: &'t [Seen],
    pub class: Class,
    /// The captured header, gap and data.
    pub bytes: &'t [u8],
    pub data_start: usize,
    /// How many sources complete its batch.
    pub quorum: usize,
    /// An earlier episode had these bytes.
    pub known: bool,
    /// How many copies came out unperformed, and when the first and the last did.
    pub forwards: usize,
    pub first_forward: Nanos,
    pub last_forward: Nanos,
    /// How many results are its own.
    pub results: usize,
    /// Its fate has been judged some other way, so nothing is owed for it.
    pub excused: bool,
}

impl<'t> Variant<'t> {
    #[inline]
    pub fn first(&self) -> &'t Seen {
        &self.copies[0]
    }

    #[inline]
    pub fn source(&self) -> u16 {
        self.first().header.source
    }

    #[inline]
    pub fn data(&self) -> &'t [u8] {
        self.bytes.get(self.data_start..).unwrap_or_default()
    }

    #[inline]
    pub fn data_len(&self) -> usize {
        (self.first().wire_len as usize).saturating_sub(self.data_start)
    }

    /// The copies that were not forwarded.
    #[inline]
    pub fn kept(&self) -> usize {
        self.copies.len().saturating_sub(self.forwards)
    }

    /// How many results it explains. A batch's first is explained even if it was also forwarded.
    #[inline]
    pub fn room(&self, is_first: bool) -> usize {
        self.kept().max(is_first.into())
    }

    /// The copies that have not come out in any form.
    #[inline]
    pub fn open(&self) -> usize {
        self.kept().saturating_sub(self.results)
    }

    /// The last copy that went in by `time`, or the first of all.
    #[inline]
    pub fn latest(&self, time: Nanos) -> &'t Seen {
        &self.copies[self.copies.partition_point(|copy| copy.time <= time).saturating_sub(1)]
    }

    pub fn note_forward(&mut self, time: Nanos) {
        self.forwards += 1;
        self.first_forward = self.first_forward.min(time);
        self.last_forward = self.last_forward.max(time);
    }
}

//! One violation of one rule, with the frames that show it.

use crate::{Level, Rule};
use serde::{Deserialize, Serialize};
use sinckit_wire::sinc::Header;
use sinckit_wire::units::Span;
use sinckit_wire::{Endpoints, Nanos, Origin};
use std::fmt::Display;

/// More than the packets of any batch that one would read through.
const MOST_FRAMES: usize = 4096;

/// Of the switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    In,
    Out,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrameRef {
    pub file: String,
    pub number: u64,
    pub side: Side,
    /// The place of `file` in [`crate::Options::files`].
    #[serde(skip)]
    pub file_index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub rule: Rule,
    /// The rule's, or `profile` where this finding rests only on a choice of the profile.
    pub level: Level,
    /// The node at fault, in a fabric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// Ends with `why`, if there is one.
    pub message: String,
    /// The likely cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The frame at fault comes first.
    pub frames: Vec<FrameRef>,
    /// The reason of the waiver that covers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waived: Option<String>,
}

/// The part of a finding that is only worked out if the finding is kept.
#[derive(Debug, Default)]
pub(crate) struct Detail {
    pub message: String,
    pub why: Option<String>,
    pub mismatch: Option<Mismatch>,
    pub frames: Vec<(Side, Origin)>,
    pub node: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub field: String,
    pub expected: String,
    pub actual: String,
    /// The field is the tunnel's, and the hosts' packet has one of the same name.
    is_outer: bool,
}

impl Mismatch {
    pub fn new(field: impl Display, expected: impl Display, actual: impl Display) -> Self {
        Self {
            field: field.to_string(),
            expected: expected.to_string(),
            actual: actual.to_string(),
            is_outer: false,
        }
    }

    pub fn outer(self) -> Self {
        Self { is_outer: true, ..self }
    }

    pub fn subject(&self) -> String {
        format!("{}{}", if self.is_outer { "the outer " } else { "" }, self.field)
    }

    /// The first field in which they differ.
    pub fn of_headers(sent: &Header, came: &Header) -> Option<Self> {
        let fields = |header: &Header| {
            [
                ("sinc.done", u32::from(header.done)),
                ("sinc.reserved", header.reserved.into()),
                ("sinc.loopback", header.loopback.into()),
                ("sinc.group", header.group),
                ("sinc.sources", header.sources.into()),
                ("sinc.source", header.source.into()),
                ("sinc.seq", header.seq),
                ("sinc.op", header.op.into()),
                ("sinc.offset", header.offset.into()),
            ]
        };
        let (sent, came) = fields(sent).into_iter().zip(fields(came)).find(|(a, b)| a != b)?;
        Some(Self::new(sent.0, sent.1, came.1))
    }

    /// The first field in which they differ. `transport` is `udp` or `tcp`.
    pub fn of_endpoints(transport: &str, sent: &Endpoints, came: &Endpoints) -> Self {
        let ip = if sent.dst.is_ipv4() { "ip" } else { "ipv6" };
        if sent.dst != came.dst {
            Self::new(format_args!("{ip}.dst"), sent.dst, came.dst)
        } else if sent.dst_port != came.dst_port {
            Self::new(format_args!("{transport}.dstport"), sent.dst_port, came.dst_port)
        } else if sent.src != came.src {
            Self::new(format_args!("{ip}.src"), sent.src, came.src)
        } else {
            Self::new(format_args!("{transport}.srcport"), sent.src_port, came.src_port)
        }
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}, expected {}", self.subject(), self.actual, self.expected)
    }
}

impl Detail {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// The message is `lead`, then the mismatch.
    pub fn of(lead: impl Display, mismatch: Mismatch) -> Self {
        Self::new(format!("{lead}: {mismatch}")).mismatch(mismatch)
    }

    pub fn mismatch(self, mismatch: Mismatch) -> Self {
        Self { mismatch: Some(mismatch), ..self }
    }

    pub fn why(self, why: Option<String>) -> Self {
        Self { why, ..self }
    }

    /// Adds those that it does not have yet.
    pub fn frames(mut self, frames: impl IntoIterator<Item = (Side, Origin)>) -> Self {
        for frame in frames.into_iter().take(MOST_FRAMES) {
            if !self.frames.contains(&frame) {
                self.frames.push(frame);
            }
        }
        self
    }
}

/// A measured time, to three digits.
pub(crate) fn about(nanos: Nanos) -> Span {
    let step = 10i64.pow(nanos.unsigned_abs().max(1).ilog10().saturating_sub(2));
    Span((nanos + nanos.signum() * step / 2) / step * step)
}

/// "source 3", "sources 1, 2 and 4", or the first few and a count.
pub(crate) fn name_sources(sources: impl IntoIterator<Item = u16>) -> String {
    name_numbers(["source", "sources"], sources)
}

pub(crate) fn name_numbers(
    [one, many]: [&str; 2],
    items: impl IntoIterator<Item = impl Display>,
) -> String {
    const MOST_NAMED: usize = 8;
    let mut names: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if names.len() > MOST_NAMED {
        let more = names.drain(MOST_NAMED - 1..).count();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        None => format!("no {one}"),
        Some((only, [])) => format!("{one} {only}"),
        Some((last, others)) => format!("{many} {} and {last}", others.join(", ")),
    }
}

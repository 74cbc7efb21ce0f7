//! The code points, thresholds and timers of coordinated congestion management.

use super::{NotificationLayout, TagLayout};
use crate::units::{Bytes, MILLISECOND, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CcmProfile {
    /// Of the C-tag.
    pub ether_type: u16,
    pub ipv4_option: u8,
    pub ipv6_option: u8,
    pub notify_port: u16,
    /// Where a host puts the C-tag.
    pub carrier: TagCarrier,
    pub kind: IndicatorKind,
    pub tag: TagLayout,
    pub notification: NotificationLayout,
    /// A queue is congested from this depth, until it falls below `low`.
    pub high: Bytes,
    pub low: Bytes,
    /// How long a node may take to follow a notification.
    pub react: Span,
    /// How long a queue stays clear before its flows are released.
    pub release: Span,
    /// The least time between two moves of a flow, or two equal notifications.
    pub hold: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TagCarrier {
    #[default]
    Ethernet,
    Ipv4Option,
    Ipv6Option,
}

/// What the AR indicator names a switch by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum IndicatorKind {
    #[default]
    Id,
    Ipv4,
    Ipv6,
}

impl IndicatorKind {
    /// The value of `ccm.tag.kind`.
    pub const fn code(self) -> u8 {
        self as u8 + 1
    }

    const fn name(self) -> &'static str {
        ["id", "ipv4", "ipv6"][self as usize]
    }
}

impl CcmProfile {
    /// A key that does not go with another, and why.
    pub(super) fn conflict(&self) -> Option<(&'static str, String)> {
        if self.low.0 == 0 || self.low > self.high {
            let (low, high) = (self.low, self.high);
            let key = if low == Self::default().low { "high" } else { "low" };
            return Some((key, format!("`low` ({low}) is above zero and at most `high` ({high})")));
        }
        if self.tag.shape(self.kind.code().into()).is_none() {
            let [wanted, held] = [self.kind, self.tag.first_kind()].map(IndicatorKind::name);
            return Some(("tag", format!("it holds an `ar_{held}`, but `kind` is `{wanted}`")));
        }
        (self.carrier == TagCarrier::Ipv4Option && self.kind == IndicatorKind::Ipv6)
            .then(|| ("kind", "an IPv4 option has no room for an IPv6 address".into()))
    }
}

impl Default for CcmProfile {
    fn default() -> Self {
        Self {
            ether_type: 0x88B6,
            ipv4_option: 0x1E,
            ipv6_option: 0x3E,
            notify_port: 62001,
            carrier: TagCarrier::default(),
            kind: IndicatorKind::default(),
            tag: TagLayout::default(),
            notification: NotificationLayout::default(),
            high: Bytes(100_000),
            low: Bytes(20_000),
            react: Span(MILLISECOND),
            release: Span(MILLISECOND),
            hold: Span(MILLISECOND),
        }
    }
}

//! The rules: their ids, their levels and where they come from.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sinckit_wire::{Role, text};
use std::fmt;
use std::str::FromStr;

/// Who asks for a behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The draft, by keyword or as its description of the mechanism.
    Must,
    /// The draft, as a recommendation.
    Should,
    /// Only the profile.
    Profile,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["must", "should", "profile"][*self as usize])
    }
}

macro_rules! rules {
    ($($rule:ident $id:literal $level:ident $section:literal $summary:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule { $(#[doc = $summary] $rule),* }

        impl Rule {
            pub const ALL: &'static [Self] = &[$(Self::$rule),*];

            pub fn id(self) -> &'static str {
                [$($id),*][self as usize]
            }

            pub fn level(self) -> Level {
                [$(Level::$level),*][self as usize]
            }

            /// The sections of the draft that it comes from; empty for one that is only ours.
            pub fn section(self) -> &'static str {
                [$($section),*][self as usize]
            }

            /// What it asks for, in a line.
            pub fn summary(self) -> &'static str {
                [$($summary),*][self as usize]
            }
        }
    };
}

rules! {
    Executes "sinc.executes" Must "§5" "The switch performs each operation"
    Fallback "sinc.fallback" Profile "" "Few enough requests are forwarded unperformed"
    Done "sinc.done" Must "§7" "A result has D=1"
    ReservedZero "sinc.reserved-zero" Must "§7" "A result's reserved bits are zero"
    ReservedIgnored "sinc.reserved-ignored" Must "§7" "A request's reserved bits are ignored"
    Loopback "sinc.loopback" Should "§7" "Results go where L says"
    Header "sinc.header" Profile "" "A result keeps its request's header, gap and operands"
    Unchanged "sinc.unchanged" Must "§6" "What is not performed is forwarded as it came"
    Integrity "sinc.integrity" Must "§5" "Damaged packets and strangers have no effect"
    Checksum "sinc.checksum" Profile "" "Lengths and checksums are as sound as they came"
    Lost "sinc.lost" Should "§6, §8" "Every request is answered or forwarded"
    Spurious "sinc.spurious" Must "§5" "Every output has a request behind it"
    BatchValue "batch.value" Must "§4, §6.2" "A batch's result is right"
    BatchComplete "batch.complete" Must "§6.2" "A result waits for every source"
    BatchOnce "batch.once" Must "§6.2" "A contribution is used once"
    BatchTimeout "batch.timeout" Profile "§6.2" "A contribution is not held too long"
    AtomicOrder "atomic.order" Must "§4, §6.1" "A register's results fit some order of requests"
    TransitUnchanged "transit.unchanged" Profile "" "Other traffic is not altered"
    TransitLost "transit.lost" Profile "" "Other traffic between the SINC hosts gets through"
    ProxyEncap "proxy.encap" Profile "§5" "A proxy's tunnel is sound, with a true copy and the packet as it came"
    ProxyDecap "proxy.decap" Profile "§5" "A proxy removes the tunnel and writes the copy back"
    HostDoneClear "host.done-clear" Must "§7" "A request is sent with D=0"
    HostReservedZero "host.reserved-zero" Must "§7" "A request's reserved bits are zero"
}

impl Rule {
    pub fn applies_to(self, role: Role) -> bool {
        let is_proxy = matches!(role, Role::IngressProxy | Role::EgressProxy);
        match self {
            Self::HostDoneClear | Self::HostReservedZero => role == Role::Host,
            Self::ProxyEncap | Self::ProxyDecap => is_proxy,
            Self::Unchanged | Self::Checksum | Self::Lost | Self::Spurious => role != Role::Host,
            Self::TransitUnchanged | Self::TransitLost => is_proxy || role == Role::Switch,
            Self::BatchTimeout => role == Role::Switch,
            _ => matches!(role, Role::Switch | Role::Destination),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let rules = Self::ALL.iter().copied();
        (rules.clone().find(|rule| rule.id().eq_ignore_ascii_case(id.trim())))
            .ok_or_else(|| text::unknown("rule", id, rules.map(Self::id)))
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

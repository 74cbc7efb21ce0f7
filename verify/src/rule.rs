//! The rules: their ids, their levels and where they come from.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sinckit_wire::{Role, text};
use std::fmt;
use std::str::FromStr;

/// Who asks for a behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The rule's source, by keyword or as its description of the mechanism.
    Must,
    /// The source, as a recommendation.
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

            /// Where in its [source](Self::source) it stands; empty for one that is only ours.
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
    CcmFormat "ccm.format" Profile "" "C-tags and notifications are well formed"
    CcmTagKept "ccm.tag-kept" Must "C-tag" "A switch keeps the C-tag and its CC indicator"
    CcmArIndicator "ccm.ar-indicator" Must "C-tag" "Just the switches with a choice of paths write the AR indicator"
    CcmCcTarget "ccm.cc-target" Must "Notification" "A CC or a release goes to the source of a flow that was seen"
    CcmUpstreamTarget "ccm.upstream-target" Must "Notification" "An upstream AR goes to the switch in the flow's AR indicator"
    CcmCcStays "ccm.cc-stays" Must "Proposal" "CC traffic stays on its path"
    CcmReroutes "ccm.reroutes" Should "Example" "A switch follows an upstream AR if it has a free path"
    CcmRerouteFirst "ccm.reroute-first" Should "Proposal" "Other traffic is rerouted before it is marked"
    CcmIncast "ccm.incast" Should "Notification" "Incast brings a CC notification, and its end a release"
    CcmDampening "ccm.dampening" Profile "" "A flow moves at most once in `hold`"
    CcmHostFollows "ccm.host-follows" Must "Example" "A host's CC indicator starts at 0 and follows its notifications"
}

impl Rule {
    /// Those that need all that a switch does with a flow.
    pub(crate) const OF_CCM_FLOWS: [Self; 6] = [
        Self::CcmUpstreamTarget,
        Self::CcmCcStays,
        Self::CcmReroutes,
        Self::CcmRerouteFirst,
        Self::CcmIncast,
        Self::CcmDampening,
    ];

    /// The document that it comes from.
    pub fn source(self) -> &'static str {
        match self.family() {
            "ccm" => "slides",
            "int" => "INT 2.1",
            "report" => "Telemetry Report 2.0",
            _ => "draft",
        }
    }

    /// What its id has before the dot.
    pub(crate) fn family(self) -> &'static str {
        self.id().split('.').next().unwrap_or_default()
    }

    /// Whether it is one of congestion management or of INT, and not of SINC.
    pub fn is_of_a_fabric(self) -> bool {
        self >= Self::CcmFormat
    }

    /// For one device. In a capture of a fabric, a switch plays all of its roles at once.
    pub fn applies_to(self, role: Role) -> bool {
        let is_proxy = matches!(role, Role::IngressProxy | Role::EgressProxy);
        let is_int = matches!(role, Role::IntSource | Role::IntTransit | Role::IntSink);
        let is_sinc = is_proxy || matches!(role, Role::Switch | Role::Destination);
        match self {
            Self::CcmFormat => matches!(role, Role::CcmSwitch | Role::CcmHost),
            Self::CcmHostFollows => role == Role::CcmHost,
            _ if self.is_of_a_fabric() && self <= Self::CcmHostFollows => role == Role::CcmSwitch,
            _ if self.is_of_a_fabric() => is_int,
            Self::TransitUnchanged if is_int || role == Role::CcmSwitch => true,
            Self::HostDoneClear | Self::HostReservedZero => role == Role::Host,
            Self::ProxyEncap | Self::ProxyDecap => is_proxy,
            Self::Unchanged | Self::Checksum | Self::Lost | Self::Spurious => is_sinc,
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

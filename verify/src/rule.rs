//! The rules: their ids, their levels and where they come from.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sinckit_wire::{Role, text};
use std::fmt;
use std::str::FromStr;

/// Who asks for a behaviour.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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
    IntType "int.type" Must "§5.1" "A carrier holds one MD or MX header, before any destination header"
    IntVersion "int.version" Should "§5.8, §5.9" "The version is that of the layout"
    IntLength "int.length" Must "§5.7" "INT's length and those around it agree"
    IntStack "int.stack" Must "§5.8" "The stack is a whole number of hops"
    IntHopLength "int.hop-length" Must "§5.8" "Hop ML is what the instructions ask for"
    IntNpt "int.npt" Must "§5.7.2" "The next protocol type goes with the way of signalling"
    IntShimReserved "int.shim-reserved" Must "§5.7" "The shim's reserved bits are zero"
    IntReserved "int.reserved" Should "§5.8, §5.9" "The header's reserved bits and instructions are zero"
    IntGpe "int.gpe" Must "§5.7.3" "VXLAN-GPE has the P flag, and its last shim names the payload"
    IntGeneve "int.geneve" Must "§5.7.4" "All hops that are allowed fit one Geneve option"
    IntChecksum "int.checksum" Must "§5.6" "The checksums of a packet with INT are right"
    IntMxLength "int.mx-length" Must "§5.9" "Only source-inserted metadata follows an MX header"
    IntOneSignal "int.one-signal" Should "§5.7.2" "A domain signals INT in one way"
    IntSignal "int.signal" Must "§5.7.2" "Only INT has INT's DSCP, and it lies at one place in TCP"
    IntNodeId "int.node-id" Must "§4.1" "Each node pushes its own ID"
    IntGreProtocol "int.gre-protocol" Should "§5.7.1" "A GRE shim's next protocol is an EtherType"
    IntHopCount "int.hop-count" Must "§5.8" "The hop count starts at the limit, and each push takes one"
    IntMtu "int.mtu" Must "§5.3" "INT keeps to the MTU, and M says when a hop did not fit"
    IntUdpHeader "int.udp-header" Should "§5.7.2" "An added UDP header has no checksum, and one source port for a flow"
    IntPush "int.push" Must "§5.8" "A node pushes one hop, on top"
    IntExceeded "int.exceeded" Must "§5.8" "Just a node that finds no hops left sets E, and it does not push"
    IntFragment "int.fragment" Must "§5.3" "No packet is fragmented to make room"
    IntPadding "int.padding" Must "§5.8" "The words of a reserved instruction or an unknown domain are all ones"
    IntChecksumUpdate "int.checksum-update" Must "§5.6" "A zero checksum stays zero, and an unused complement is all ones"
    IntBadChecksum "int.bad-checksum" Should "§5.6" "A wrong checksum stays wrong"
    IntUnchanged "int.unchanged" Must "§5.2.2, §5.8" "The instructions, the older hops and the packet itself are kept"
    IntSinkRestores "int.sink-restores" Must "§5.2.3" "The sink removes INT and restores the packet"
    IntSinkDiscards "int.sink-discards" Must "§5.8, §5.9" "The sink does not forward a clone or a probe"
    IntSinkGre "int.sink-gre" Should "§5.7.1" "The sink removes a GRE tunnel just if the source added it"
    IntV1Reserved "int.v1-reserved" Must "§4.7" "In version 1.0, the source zeroes the reserved bits and C"
    IntV05Counts "int.v05-counts" Must "§5.3.4" "In version 0.5, the counts agree with the bitmap and the stack"
    IntV05Tail "int.v05-tail" Must "§5.3.1" "In version 0.5, the tail has the original protocol and port"
    IntSource "int.source" Profile "" "The source adds the setup's INT to the flows that it watches"
    IntLost "int.lost" Profile "" "A node that has room for a packet with INT does not lose it"
    ReportIpId "report.ip-id" Must "§3.1" "Over IPv4, a report has DF or an IP ID of its own"
    ReportHeader "report.header" Must "§3.2, §3.3" "A datagram has a group header of version 2, and a report"
    ReportLength "report.length" Must "§3.3" "The reports fill the datagram exactly"
    ReportType "report.type" Must "§3.3" "RepType and InType are defined, and fit the contents"
    ReportMdLength "report.md-length" Must "§3.3.1" "MD Length is what the bits ask for"
    ReportReserved "report.reserved" Should "§3.3" "Reserved bits and unused fields are zero"
    ReportMdBits "report.md-bits" Must "§3.3.1" "No bit of a reserved item is set"
    ReportInner "report.inner" Must "§3.3.2" "The inner contents are what their type says"
    ReportTracked "report.tracked" Must "§3.4" "A report with INT in it has the F flag"
    ReportIntermediate "report.intermediate" Must "§3.3" "Just a transit node that removes a stack sets I"
    ReportInstructions "report.instructions" Must "§5.8, §5.9" "A report gives only what the packet asks for"
    ReportSourceData "report.source-data" Should "§5.9" "Source-inserted metadata is reported as its bits say"
    ReportOldHeader "report.old-header" Must "§3.2" "A header of version 1.0 or 0.5 is whole, and names what follows"
    ReportSequence "report.sequence" Should "§3.2" "The sequence number rises with each datagram"
    ReportChecksum "report.checksum" Profile "" "A report's own lengths and checksums are right"
    ReportNodeId "report.node-id" Profile "" "A report has its sender's node ID"
    ReportMissing "report.missing" Profile "" "Each packet that the mode calls for is reported"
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
            _ if self == Self::IntV1Reserved => "INT 1.0",
            _ if matches!(self, Self::IntV05Counts | Self::IntV05Tail) => "INT 0.5",
            _ if self == Self::ReportOldHeader => "Telemetry Report 1.0",
            _ if matches!(self, Self::ReportInstructions | Self::ReportSourceData) => "INT 2.1",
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
            Self::IntSinkRestores | Self::IntSinkDiscards | Self::IntSinkGre => {
                role == Role::IntSink
            }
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

sinckit_wire::json_schema_of!(Rule, "A rule's id.", {
    let ids: Vec<&str> = Self::ALL.iter().map(|rule| rule.id()).collect();
    schemars::json_schema!({"enum": ids})
});

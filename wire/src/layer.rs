//! The kinds of header, and where one lies in a frame.

use crate::field::row::Row;
use crate::header::{
    ccm, erspan, ethernet, geneve, gre, int, int_hop, int_shim, ip, link, lisp, mpls, nsh, pause,
    report, roce, sinc, tcp, udp, vxlan,
};
use std::fmt;

macro_rules! kinds {
    ($($protocol:literal { $($kind:ident $title:literal $rows:expr,)* })*) => {
        /// A header with one layout, so each version of a header is a kind of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum LayerKind {
            $($(#[doc = $title] $kind,)*)*
        }

        impl LayerKind {
            pub const ALL: &[Self] = &[$($(Self::$kind,)*)*];

            /// The name of its protocol in a Wireshark filter.
            #[inline]
            pub fn protocol(self) -> &'static str {
                match self {
                    $($(Self::$kind => $protocol,)*)*
                }
            }

            pub fn title(self) -> &'static str {
                match self {
                    $($(Self::$kind => $title,)*)*
                }
            }

            /// None for the kinds that the profile lays out.
            pub(crate) const fn rows(self) -> &'static [Row] {
                match self {
                    $($(Self::$kind => $rows,)*)*
                }
            }
        }
    };
}

kinds! {
    "eth" { Ethernet "Ethernet header" ethernet::frame::ROWS, }
    "sll" {
        LinuxCooked "Linux cooked header" link::cooked::ROWS,
        LinuxCookedV2 "Linux cooked v2 header" link::cooked_v2::ROWS,
    }
    "null" { Loopback "loopback header" link::loopback::ROWS, }
    "ieee8021ad" { ServiceVlan "service VLAN tag" ethernet::service_vlan::ROWS, }
    "vlan" { Vlan "VLAN tag" ethernet::vlan::ROWS, }
    "macc" { MacControl "MAC control header" pause::control::ROWS, }
    "mpls" { Mpls "MPLS label" mpls::label::ROWS, }
    "pwethcw" { ControlWord "pseudowire control word" mpls::control_word::ROWS, }
    "ip" { Ipv4 "IPv4 header" ip::ipv4::ROWS, }
    "ipv6" {
        Ipv6 "IPv6 header" ip::ipv6::ROWS,
        Ipv6Extension "IPv6 extension header" ip::extension::ROWS,
    }
    "ah" { Authentication "authentication header" ip::authentication::ROWS, }
    "udp" { Udp "UDP header" udp::udp::ROWS, }
    "tcp" { Tcp "TCP header" tcp::tcp::ROWS, }
    "gre" { Gre "GRE header" gre::gre::ROWS, }
    "erspan" {
        ErspanV2 "ERSPAN II header" erspan::second::ROWS,
        ErspanV3 "ERSPAN III header" erspan::third::ROWS,
    }
    "vxlan" {
        Vxlan "VXLAN header" vxlan::plain::ROWS,
        VxlanGpe "VXLAN-GPE header" vxlan::gpe::ROWS,
    }
    "geneve" {
        Geneve "Geneve header" geneve::base::ROWS,
        GeneveOption "Geneve option" geneve::option::ROWS,
    }
    "nsh" {
        Nsh "NSH header" nsh::base::ROWS,
        NshContext "NSH context" nsh::context::ROWS,
        NshMetadata "NSH metadata" nsh::metadata::ROWS,
    }
    "lisp-data" { Lisp "LISP header" lisp::lisp::ROWS, }
    "infiniband" {
        Bth "base transport header" roce::bth::ROWS,
        Cnp "congestion notification packet" roce::cnp::ROWS,
        Icrc "ICRC" roce::icrc::ROWS,
    }
    "sinc" {
        Sinc "SINC header" sinc::MESSAGE,
        SincLength "SINC length" sinc::prefix::ROWS,
        SincCopy "SINC header's copy" sinc::COPY,
    }
    "ccm" {
        CcmOption "C-tag option" ccm::option::ROWS,
        CcmTag "C-tag" &[],
        CcmNotification "congestion notification" &[],
    }
    "p4int" {
        IntProbe "INT probe marker" int_shim::probe::ROWS,
        IntShim "INT shim" int_shim::transport::ROWS,
        IntShimGre "INT shim for GRE" int_shim::gre::ROWS,
        IntShimGpe "INT shim for VXLAN-GPE" int_shim::gpe::ROWS,
        IntShimGeneve "INT option for Geneve" int_shim::geneve::ROWS,
        IntShimV1 "INT 1.0 or 0.5 shim" int_shim::transport_v1::ROWS,
        IntShimGpeV1 "INT 1.0 or 0.5 shim for VXLAN-GPE" int_shim::gpe_v1::ROWS,
        IntMd "INT-MD header" int::md::ROWS,
        IntMx "INT-MX header" int::mx::ROWS,
        IntV1 "INT 1.0 header" int::v1::ROWS,
        IntV05 "INT 0.5 header" int::v05::ROWS,
        IntHop "INT hop" int_hop::V2,
        IntHopV1 "INT 1.0 hop" int_hop::V1,
        IntHopV05 "INT 0.5 hop" int_hop::V05,
        IntHopCustom "INT hop in the profile's layout" &[],
        IntHopUnknown "INT hop of unknown layout" int_hop::UNKNOWN,
        IntInserted "INT source-inserted metadata" int::INSERTED,
        IntData "INT data" int::DATA,
        IntTail "INT 0.5 tail" int::tail::ROWS,
    }
    "p4report" {
        ReportGroup "Telemetry Report 2.0 group header" report::group::ROWS,
        Report "individual report" report::individual::ROWS,
        ReportMetadata "report metadata" report::metadata::ROWS,
        ReportTlv "report TLV" report::tlv::ROWS,
        ReportV1 "Telemetry Report 1.0 header" report::v1::ROWS,
        ReportV05 "Telemetry Report 0.5 header" report::v05::ROWS,
        ReportDrop "drop report" report::drop::ROWS,
        ReportLocal "switch local report" report::local::ROWS,
        ReportData "report data" report::DATA,
    }
}

impl LayerKind {
    /// Whether it is SINC, CCM, INT or a report, which Wireshark does not know by itself.
    #[inline]
    pub fn is_ours(self) -> bool {
        self as u8 >= Self::Sinc as u8
    }

    /// Whether its protocol is `p4int`.
    #[inline]
    pub fn is_int(self) -> bool {
        (Self::IntProbe as u8..=Self::IntTail as u8).contains(&(self as u8))
    }

    /// Whether its protocol is `p4report`.
    #[inline]
    pub fn is_report(self) -> bool {
        (Self::ReportGroup as u8..=Self::ReportData as u8).contains(&(self as u8))
    }

    #[inline]
    pub fn is_ip(self) -> bool {
        matches!(self, Self::Ipv4 | Self::Ipv6)
    }

    #[inline]
    pub fn is_vlan(self) -> bool {
        matches!(self, Self::Vlan | Self::ServiceVlan)
    }

    #[inline]
    pub fn is_hop(self) -> bool {
        (Self::IntHop as u8..=Self::IntHopUnknown as u8).contains(&(self as u8))
    }
}

impl fmt::Display for LayerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.title())
    }
}

/// Offsets from the start of the frame. The header was captured, unless it is SINC's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    pub kind: LayerKind,
    /// What the walk knew besides the bytes: the carrier, the signal, an address family, or which
    /// of the profile's hop layouts applies.
    pub detail: u8,
    /// The bitmap that says which optional fields it has.
    pub items: u16,
    pub(crate) start: u32,
    pub(crate) payload: u32,
    pub(crate) end: u32,
    /// Where the report that quotes it ends; `u32::MAX` outside a report.
    pub(crate) quote_end: u32,
}

impl Layer {
    #[inline]
    pub fn start(&self) -> usize {
        self.start as usize
    }

    /// Where the header ends.
    #[inline]
    pub fn payload(&self) -> usize {
        self.payload as usize
    }

    /// Where the payload ended on the wire, which can be past what was captured or quoted.
    #[inline]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    /// Whether it belongs to the packet inside a telemetry report.
    #[inline]
    pub fn is_quoted(&self) -> bool {
        self.quote_end != u32::MAX
    }

    /// What was captured of the header and its payload.
    #[inline]
    pub fn bytes<'a>(&self, frame: &'a [u8]) -> &'a [u8] {
        self.until(self.end, frame)
    }

    /// What was captured of the header.
    #[inline]
    pub fn header<'a>(&self, frame: &'a [u8]) -> &'a [u8] {
        self.until(self.payload, frame)
    }

    /// The header and its payload, if nothing of them is missing.
    #[inline]
    pub(crate) fn whole<'a>(&self, frame: &'a [u8]) -> Option<&'a [u8]> {
        frame.get(self.start()..self.end()).filter(|_| self.end <= self.quote_end)
    }

    #[inline]
    fn until<'a>(&self, end: u32, frame: &'a [u8]) -> &'a [u8] {
        &frame[self.start()..(end.min(self.quote_end) as usize).min(frame.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranges_of_kinds_are_their_protocols() {
        for kind in LayerKind::ALL {
            assert_eq!(kind.is_int(), kind.protocol() == "p4int", "{kind}");
            assert_eq!(kind.is_report(), kind.protocol() == "p4report", "{kind}");
        }
    }
}

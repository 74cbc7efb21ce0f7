//! What one packet can get wrong, and how a producer departs from a specification.

use crate::sinc::{self, Malformed, Message};
use crate::{Bits, FieldTable, Layer, LayerKind, Packet, header};
use sinckit_ops::Operator;
use std::fmt;

/// Wireshark's three levels of expert information above chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

macro_rules! notes {
    ($($kind:ident $id:literal $severity:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NoteKind {
            $(#[doc = $text] $kind,)*
        }

        impl NoteKind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// It is stable, starts with the protocol, and is no field's name.
            pub fn id(self) -> &'static str {
                [$($id,)*][self as usize]
            }

            pub fn severity(self) -> Severity {
                [$(Severity::$severity,)*][self as usize]
            }

            /// The message, in which `{found}` and `{expected}` stand for a note's two numbers.
            pub fn template(self) -> &'static str {
                [$($text,)*][self as usize]
            }
        }
    };
}

notes! {
    SincReserved "sinc.reserved_set" Warning "reserved bits are {found}, not zero"
    SincShort "sinc.short_header" Error "the header has {found} of its {expected} bytes"
    SincOffset "sinc.bad_offset" Error "Data Offset {found} points outside the message"
    SincDataLength "sinc.bad_data_length" Error "{found} bytes of data do not fit the operation"
    SincNoSources "sinc.no_sources" Error "a batch of zero sources"
    SincUnknownOp "sinc.unknown_op" Note "the profile has no operation {found}"
    SincParameters "sinc.bad_parameters" Error "the coding parameters are out of range"
    SincCopyDiffers "sinc.copy_differs" Warning
        "the copy names another group, SeqNum, operation or offset than the inner header"
    SincCopyLength "sinc.bad_copy_length" Error "the copy has {found} bytes, not {expected}"
    CcmReserved "ccm.reserved_set" Warning "reserved bits are {found}, not zero"
    CcmKind "ccm.bad_kind" Error "the AR indicator's kind is {found}, which this carrier cannot hold"
    CcmLength "ccm.bad_length" Error "it has {found} bytes and should have {expected}"
    CcmVersion "ccm.bad_version" Warning "the version is {found}, not {expected}"
    CcmType "ccm.bad_type" Warning "there is no notification of type {found}"
    CcmFamily "ccm.bad_family" Error "the address family is {found}, not 4 or 6"
    IntByStructure "p4int.by_structure" Note "recognised as INT by its structure alone"
    IntVersion "p4int.bad_version" Warning "the version is {found} in the layout of version {expected}"
    IntReserved "p4int.reserved_set" Warning "reserved bits are {found}, not zero"
    IntInstruction "p4int.reserved_instruction" Warning "an instruction bit that has no meaning is set"
    IntLength "p4int.bad_length" Error "the shim's length makes {found} bytes, where {expected} are possible"
    IntStack "p4int.bad_stack" Error "a stack of {found} words is no whole number of hops of {expected}"
    IntHopLayout "p4int.unknown_layout" Warning
        "a hop has {found} words where the bitmap asks for {expected}, so its layout is unknown; give it in the profile's int.hop_layouts"
    IntCustomLayout "p4int.profile_layout" Note "hops of {found} words are read in the profile's layout; the bitmap asks for {expected}"
    IntHopCount "p4int.bad_hop_count" Warning "the hop counts contradict the stack or the E flag"
    IntInstructionCount "p4int.bad_instruction_count" Warning "Instruction Count is {found}, and the bitmap has {expected} bits"
    IntDomain "p4int.unknown_domain" Note "the profile lacks domain {found}, so data that only the source adds may pass for hops"
    IntNextProtocol "p4int.bad_npt" Warning "next protocol type {found} does not go with this way of signalling"
    IntTwoSignals "p4int.two_signals" Warning "both the DSCP and a probe marker signal INT"
    IntUdpLength "p4int.stale_udp_length" Warning "the UDP length is {found}, where the IP length makes it {expected}"
    IntGpeFlags "p4int.bad_gpe_flags" Warning "the VXLAN-GPE flags are {found}, not the I and P bits ({expected})"
    IntMxMetadata "p4int.metadata_in_mx" Warning "{found} words follow an MX header that announces none"
    IntMdAsMx "p4int.md_as_mx" Warning "the shim says MX, but the header is that of MD"
    IntHostDialect "p4int.host_int" Note "shim type 3 before version 2: Host INT, with a sequence number behind the stack"
    IntBeforeOptions "p4int.before_tcp_options" Note "INT lies before the TCP options"
    ReportByStructure "p4report.by_structure" Note "recognised as a telemetry report by its structure alone"
    ReportVersion "p4report.bad_version" Warning "the version is {found} in the layout of version {expected}"
    ReportReserved "p4report.reserved_set" Warning "reserved bits are {found}, not zero"
    ReportLength "p4report.bad_length" Error "the length makes {found} bytes, where {expected} are possible"
    ReportZeroLength "p4report.zero_length" Warning "Report Length is 0, and {found} bytes follow; read to the end of the datagram"
    ReportUnaligned "p4report.unaligned" Warning "{found} bytes are no whole number of words"
    ReportMetadataLength "p4report.bad_md_length" Error "the metadata has {found} words where its bits ask for {expected}"
    ReportType "p4report.bad_type" Warning "type {found} is reserved"
    ReportInnerType "p4report.wrong_inner_type" Warning "the packet inside does not start with the header that is announced"
    ReportNoHeader "p4report.no_individual_header" Warning "a frame follows the group header, with no individual report header"
    ReportIntermediate "p4report.intermediate_mx" Warning "the I flag is for INT-MD, and the packet inside is MX"
    ReportCut "p4report.cut_header" Note "the report ends within a header of the packet inside"
    Icrc "roce.bad_icrc" Error "the ICRC does not match the packet"
    CnpLength "roce.bad_cnp" Warning "a CNP has {expected} zero bytes, and this has {found} bytes or other values"
    IpChecksum "ip.wrong_checksum" Warning "the IPv4 header checksum is wrong"
    UdpChecksum "udp.wrong_checksum" Warning "the UDP checksum is wrong"
    TcpChecksum "tcp.wrong_checksum" Warning "the TCP checksum is wrong"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub(crate) layer: u16,
    pub found: u32,
    pub expected: u32,
}

impl Note {
    pub(crate) fn new(kind: NoteKind, layer: usize, found: usize, expected: usize) -> Self {
        Self { kind, layer: layer as u16, found: found as u32, expected: expected as u32 }
    }

    /// An index into [`Packet::layers`].
    pub fn layer(&self) -> usize {
        self.layer.into()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.kind.template().split(['{', '}']).enumerate() {
            match (index % 2, part) {
                (0, _) => f.write_str(part)?,
                (_, "found") => write!(f, "{}", self.found)?,
                _ => write!(f, "{}", self.expected)?,
            }
        }
        Ok(())
    }
}

impl FieldTable {
    /// Visits the notes of a frame, layer by layer. IP, UDP and TCP checksums are checked only in
    /// a frame with a layer that [is ours](LayerKind::is_ours).
    pub fn notes(&self, packet: &Packet, bytes: &[u8], mut visit: impl FnMut(Note)) {
        let has_ours = packet.layers().iter().any(|layer| layer.kind.is_ours());
        for (index, layer) in packet.layers().iter().enumerate() {
            self.header_notes(packet, index, bytes, &mut visit);
            let mut note = |kind, found, expected| visit(Note::new(kind, index, found, expected));
            let checksum = match layer.kind {
                LayerKind::Icrc => Some(NoteKind::Icrc),
                LayerKind::Ipv4 if has_ours => Some(NoteKind::IpChecksum),
                LayerKind::Udp if has_ours => Some(NoteKind::UdpChecksum),
                LayerKind::Tcp if has_ours => Some(NoteKind::TcpChecksum),
                _ => None,
            };
            if let Some(kind) = checksum.filter(|_| packet.has_wrong_checksum(index, bytes)) {
                note(kind, 0, 0);
            }
            if layer.kind == LayerKind::Sinc {
                self.message_notes(layer, bytes, &mut note);
                if copy_differs(&packet.layers()[..index], layer, bytes) {
                    note(NoteKind::SincCopyDiffers, 0, 0);
                }
            }
        }
    }

    /// Those of `packet.layers()[index]`, but for its checksum and a SINC message.
    #[inline]
    pub fn header_notes(
        &self,
        packet: &Packet,
        index: usize,
        bytes: &[u8],
        mut visit: impl FnMut(Note),
    ) {
        packet.notes.iter().filter(|note| note.layer() == index).copied().for_each(&mut visit);
        if packet.layers()[index].kind.is_ours() {
            self.deviations(packet, index, bytes, visit);
        }
    }

    fn message_notes(
        &self,
        layer: &Layer,
        bytes: &[u8],
        note: &mut impl FnMut(NoteKind, usize, usize),
    ) {
        let (message, profile) = (Message::of(layer, bytes), &self.profile().sinc);
        if message.wire_len < sinc::HEADER_LEN {
            return note(NoteKind::SincShort, message.wire_len, sinc::HEADER_LEN);
        } else if message.bytes.len() < sinc::HEADER_LEN {
            return;
        }
        let header = message.header();
        let data_start = profile.offset.data_start(header.offset);
        match message.layout(&header, profile).map(|layout| layout.operation) {
            Err(Malformed::NoSources) => note(NoteKind::SincNoSources, 0, 0),
            Err(Malformed::DataLength) => {
                note(NoteKind::SincDataLength, message.wire_len - data_start, 0);
            }
            Err(_) => note(NoteKind::SincOffset, header.offset.into(), 0),
            Ok(None) => note(NoteKind::SincUnknownOp, header.op.into(), 0),
            Ok(Some(operation)) => {
                let parameters = message.bytes.get(data_start..data_start + sinc::PARAMETERS_LEN);
                if operation.operator() == Operator::RsEncode
                    && parameters.is_some_and(|parameters| !can_encode(&header, parameters))
                {
                    note(NoteKind::SincParameters, 0, 0);
                }
            }
        }
    }
}

fn can_encode(header: &sinc::Header, parameters: &[u8]) -> bool {
    let (k, m) = (u64::from(header.sources), header::sinc::PARITIES.get(parameters));
    // D is stale in a tunnel's inner header, so a parity's index passes on a request too.
    m >= 1 && k + m <= 256 && header::sinc::INDEX.get(parameters) < k + m
}

/// A switch may change D and the Source ID of a copy, and nothing that names the work.
fn copy_differs(outer: &[Layer], message: &Layer, bytes: &[u8]) -> bool {
    let mut nearest = outer
        .iter()
        .rev()
        .take_while(|layer| !matches!(layer.kind, LayerKind::Sinc | LayerKind::Report));
    let Some(copy) = nearest.find(|layer| layer.kind == LayerKind::SincCopy) else { return false };
    let (copy, inner) = (copy.header(bytes), message.header(bytes));
    let differs = |bits: &Bits| bits.get(copy) != bits.get(inner);
    inner.len() == sinc::HEADER_LEN
        && [sinc::GROUP, sinc::SEQ, sinc::OP, sinc::OFFSET].iter().any(differs)
}

//! The walk through a telemetry report and the packets that it quotes.

use super::ethernet::{BRIDGED, IPV4, IPV6};
use super::int::Format;
use super::int_shim::Signal;
use super::recognise;
use super::report::{self, TO_THE_END, group, individual, local, metadata, tlv, v1, v05};
use crate::walk::{Step, Walk};
use crate::{Cause, LayerKind, Note, NoteKind};

/// What can be quoted, in the order in which every version numbers it.
pub(crate) const QUOTED: [u16; 3] = [BRIDGED, IPV4, IPV6];
/// The first of those numbers, as an InType.
pub(crate) const FIRST_IN_TYPE: usize = 3;

/// By the NProto of 0.5: what lies before the packet, and what that starts with. The last two are
/// Host INT's.
pub(super) const CONTENTS_V05: [(LayerKind, usize, u16); 5] = [
    (LayerKind::ReportData, 0, BRIDGED),
    (LayerKind::ReportDrop, report::drop::LEN, BRIDGED),
    (LayerKind::ReportLocal, local::LEN, BRIDGED),
    (LayerKind::ReportData, 24, IPV4),
    (LayerKind::ReportData, 0, IPV4),
];

/// The layout that a report's first byte stands for.
pub(super) fn layout(first: u8) -> Option<LayerKind> {
    match first {
        0x00..=0x04 => Some(LayerKind::ReportV05),
        0x14..=0x1F => Some(LayerKind::ReportV1),
        // These are too short for 1.0, and one producer starts 2.0 so.
        0x10..=0x13 | 0x20..=0x2F => Some(LayerKind::ReportGroup),
        _ => None,
    }
}

/// Whether a frame follows the group header at once.
pub(super) fn lacks_header(behind_group: &[u8]) -> bool {
    recognise::is_ethernet(behind_group) && {
        let (rep_type, in_type) =
            (individual::REP_TYPE.get(behind_group), individual::IN_TYPE.get(behind_group));
        let has_contents = rep_type == 1
            || individual::LENGTH.is_set(behind_group) && (rep_type, in_type) != (0, 0);
        !(rep_type <= 2 && in_type <= 5 && has_contents)
    }
}

/// The words that a metadata header's baseline bits ask for.
pub(super) fn baseline_words(header: &[u8]) -> usize {
    Format::Md.words(metadata::BITS.u16(header) & !report::RESERVED_BITS)
}

impl<'a, const DEEP: bool> Walk<'_, 'a, DEEP> {
    pub(super) fn report(&mut self, signal: Signal) -> Step {
        // A report that quotes a report would leave no end to either.
        let kind = self.rest().first().copied().and_then(layout);
        match kind.filter(|_| self.quote_end == u32::MAX) {
            Some(LayerKind::ReportV05) => self.report_v05(signal),
            Some(LayerKind::ReportV1) => self.report_v1(signal),
            Some(_) => self.report_group(signal),
            None => Ok(()),
        }
    }

    fn report_header(
        &mut self,
        kind: LayerKind,
        len: usize,
        signal: Signal,
        items: u16,
    ) -> Step<&'a [u8]> {
        let header = self.take_with(kind, len, signal as u8, items)?;
        if signal == Signal::Structure {
            self.note(NoteKind::ReportByStructure, 0, 0);
        }
        Ok(header)
    }

    fn report_v05(&mut self, signal: Signal) -> Step {
        let next = v05::NEXT.size(self.report_header(LayerKind::ReportV05, v05::LEN, signal, 0)?);
        if next > 2 {
            self.note(NoteKind::ReportType, next, 0);
        }
        let (kind, len, quoted) = CONTENTS_V05[next];
        if len > 0 {
            self.take(kind, len)?;
        }
        self.quote(quoted)
    }

    fn report_v1(&mut self, signal: Signal) -> Step {
        let header = self.header(LayerKind::ReportV1, v1::LEN)?;
        let (len, bits) = (4 * v1::LENGTH.size(header), v1::BITS.u16(header));
        let (words, asked) = ((len - v1::LEN) / 4, bits.count_ones() as usize);
        self.report_header(
            LayerKind::ReportV1,
            len,
            signal,
            if words == asked { bits } else { 0 },
        )?;
        if words != asked {
            self.note(NoteKind::ReportMetadataLength, words, asked);
        }
        self.quote_numbered(v1::NEXT.size(header), 0)
    }

    fn report_group(&mut self, signal: Signal) -> Step {
        self.report_header(LayerKind::ReportGroup, group::LEN, signal, 0)?;
        if lacks_header(self.rest()) {
            self.note(NoteKind::ReportNoHeader, 0, 0);
            return self.quote(BRIDGED);
        }
        loop {
            let header = self.take(LayerKind::Report, individual::LEN)?;
            let index = self.packet.layers.len() - 1;
            let len = self.report_length(header);
            self.within(len, |walk| walk.report_contents(header))?;
            let is_mx =
                self.packet.layers[index..].iter().any(|layer| layer.kind == LayerKind::IntMx);
            if is_mx && individual::I.is_set(header) {
                self.packet.notes.push(Note::new(NoteKind::ReportIntermediate, index, 0, 0));
            }
            if self.left() == 0 {
                return Ok(());
            }
        }
    }

    fn report_length(&mut self, header: &[u8]) -> usize {
        let (words, present) = (individual::LENGTH.size(header), self.left());
        let is_empty = !individual::REP_TYPE.is_set(header) && !individual::IN_TYPE.is_set(header);
        if words == 0 && present > 0 && !is_empty {
            self.note(NoteKind::ReportZeroLength, present, 0);
            if !present.is_multiple_of(4) {
                self.note(NoteKind::ReportUnaligned, present, 0);
            }
        } else if 4 * words > present {
            self.note(NoteKind::ReportLength, 4 * words, present);
        } else if words != TO_THE_END {
            return 4 * words;
        }
        present
    }

    fn report_contents(&mut self, header: &[u8]) -> Step {
        let (rep_type, in_type) =
            (individual::REP_TYPE.size(header), individual::IN_TYPE.size(header));
        let words = individual::MD_LENGTH.size(header);
        match rep_type {
            0 if words > 0 => self.note(NoteKind::ReportMetadataLength, words, 0),
            0 => {}
            1 => self.report_metadata(words)?,
            _ => {
                if rep_type > 2 {
                    self.note(NoteKind::ReportType, rep_type, 0);
                }
                return self.take_rest(LayerKind::ReportData);
            }
        }
        match in_type {
            0 if self.left() > 0 => {
                self.note(NoteKind::ReportInnerType, 0, 0);
                self.take_rest(LayerKind::ReportData)
            }
            0 | 2 => self.take_rest(LayerKind::ReportData),
            1 => self.report_tlvs(),
            _ => self.quote_numbered(in_type, FIRST_IN_TYPE),
        }
    }

    fn report_metadata(&mut self, words: usize) -> Step {
        let header = self.header(LayerKind::ReportMetadata, metadata::LEN)?;
        let (bits, ds_bits) = (metadata::BITS.u16(header), metadata::DS_BITS.u16(header));
        let baseline = baseline_words(header);
        let least = baseline + ds_bits.count_ones() as usize;
        let is_known = bits & report::RESERVED_BITS == 0 && words >= baseline && ds_bits != 0
            || words == baseline;
        let items = if is_known { bits } else { 0 };
        self.take_with(LayerKind::ReportMetadata, metadata::LEN + 4 * words, 0, items)?;
        if bits & report::RESERVED_BITS != 0 {
            self.note(NoteKind::ReportReserved, (bits & report::RESERVED_BITS).into(), 0);
        }
        if words < least || words > least && ds_bits == 0 {
            self.note(NoteKind::ReportMetadataLength, words, least);
        }
        Ok(())
    }

    fn report_tlvs(&mut self) -> Step {
        loop {
            let header = self.header(LayerKind::ReportTlv, tlv::LEN)?;
            let (declared, present) = (4 * tlv::LENGTH.size(header), self.left() - tlv::LEN);
            let (tlv_type, len) = (tlv::TYPE.size(header), declared.min(present));
            self.take(LayerKind::ReportTlv, tlv::LEN + if tlv_type == 0 { len } else { 0 })?;
            if declared > present {
                self.note(NoteKind::ReportLength, declared, present);
            }
            if tlv_type != 0 {
                self.within(len, |walk| walk.quote_numbered(tlv_type, 1))?;
            }
            if self.left() == 0 {
                return Ok(());
            }
        }
    }

    /// `first` is the number of Ethernet.
    fn quote_numbered(&mut self, number: usize, first: usize) -> Step {
        if let Some(&ether_type) = QUOTED.get(number - first) {
            return self.quote(ether_type);
        }
        self.note(NoteKind::ReportType, number, 0);
        self.take_rest(LayerKind::ReportData)
    }

    /// Walks the packet inside, which keeps its lengths although the report cuts it short.
    fn quote(&mut self, announced: u16) -> Step {
        let rest = self.rest();
        let ether_type = match (announced, recognise::ip_type(rest), recognise::is_ethernet(rest)) {
            _ if self.left() == 0 => return Ok(()),
            (BRIDGED, _, true) => BRIDGED,
            (_, Some(ether_type), _) if announced != BRIDGED => ether_type,
            (_, _, true) => BRIDGED,
            _ => announced,
        };
        if ether_type != announced {
            self.note(NoteKind::ReportInnerType, 0, 0);
        }
        let (bytes, end, last) = (self.bytes, self.end, self.packet.layers.len() - 1);
        (self.bytes, self.quote_end) = (&bytes[..end.min(bytes.len())], end as u32);
        self.end = (end + 2 * usize::from(u16::MAX)).min(u32::MAX as usize);
        let outcome = self.untagged(ether_type);
        (self.bytes, self.quote_end, self.at, self.end) = (bytes, u32::MAX, end, end);
        match outcome.map_err(|stop| (stop, stop.cause)) {
            Ok(()) => {}
            Err((_, Cause::Cut { .. })) if end <= bytes.len() => {
                self.packet.notes.push(Note::new(NoteKind::ReportCut, last, 0, 0));
            }
            Err((stop, Cause::Cut { .. } | Cause::TooDeep)) => return Err(stop),
            Err((stop, _)) => self.packet.stop = self.packet.stop.or(Some(stop)),
        }
        Ok(())
    }
}

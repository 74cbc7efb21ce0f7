//! What one datagram of Telemetry Reports can get wrong.

use super::super::checksums::{self, Sums};
use super::super::header::{Form, Header, Shim, half_word, source_only};
use super::super::sheet::{Hex, Sheet, ours};
use crate::Rule;
use crate::fabric::{Bench, Crossing};
use sinckit_wire::{Cause, IntMode, Layer, LayerKind, Note, NoteKind};

/// The bits of RepMdBits that an instruction can ask for, and the one for a drop.
const BASELINE: u16 = 0x7F80;
const DROP: u16 = 0x0001;
const OF_VERSION_2: [Rule; 5] = [
    Rule::ReportHeader,
    Rule::ReportLength,
    Rule::ReportType,
    Rule::ReportReserved,
    Rule::ReportInner,
];

/// One report of any version, with the packets that it quotes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Report<'c> {
    /// From its own header on.
    pub layers: &'c [Layer],
    pub is_drop: bool,
    pub is_congested: bool,
    pub is_tracked: bool,
    pub is_intermediate: bool,
}

impl<'c> Report<'c> {
    /// `layers` start with the datagram's first header.
    pub fn all(layers: &'c [Layer], frame: &'c [u8]) -> impl Iterator<Item = Self> {
        layers.chunk_by(|_, next| next.kind != LayerKind::Report).filter_map(move |layers| {
            let header = layers[0].header(frame);
            let flags = match layers[0].kind {
                LayerKind::Report => header[3],
                LayerKind::ReportV1 => (half_word(header, 2) >> 1) as u8 & 0xE0,
                LayerKind::ReportV05 => header[1] & 0xE0,
                // A frame that follows the group header at once has no flags to get wrong.
                _ => (layers.len() > 1).then_some(0x20)?,
            };
            let [is_drop, is_congested, is_tracked, is_intermediate] =
                [0x80, 0x40, 0x20, 0x10].map(|flag| flags & flag != 0);
            Some(Self { layers, is_drop, is_congested, is_tracked, is_intermediate })
        })
    }

    pub fn quote(&self) -> &'c [Layer] {
        &self.layers[self.layers.iter().position(Layer::is_quoted).unwrap_or(self.layers.len())..]
    }
}

/// `layers` start with the datagram's first header.
pub(super) fn judge(
    sheet: &mut Sheet,
    bench: &mut Bench<'_>,
    crossing: &Crossing,
    layers: &[Layer],
) {
    let (packet, frame) = (&crossing.packet, crossing.bytes());
    match layers[0].kind {
        LayerKind::ReportGroup => sheet.check(&OF_VERSION_2),
        _ => sheet.check(&[Rule::ReportOldHeader, Rule::ReportReserved, Rule::ReportInner]),
    }
    let mut notes = Vec::new();
    for (index, _) in packet.layers().iter().enumerate().filter(|(_, it)| it.kind.is_report()) {
        bench.fields.header_notes(packet, index, frame, |note| notes.push(note));
    }
    let is_unaligned = notes.iter().any(|note| note.kind == NoteKind::ReportUnaligned);
    for note in notes {
        let Some(rule) = rule_of(note, &packet.layers()[note.layer()]) else { continue };
        let text = match note.kind {
            NoteKind::ReportZeroLength => {
                let odd = if is_unaligned { ", which are no whole number of words" } else { "" };
                format!("Report Length is 0, and {} bytes follow{odd}", note.found)
            }
            _ => format!("in the {}, {note}", packet.layers()[note.layer()].kind),
        };
        sheet.fail(rule, text);
    }
    if let Some(stop) = packet.stop {
        let has_report = layers.iter().any(|layer| layer.kind == LayerKind::Report);
        let rule = match (stop.layer, stop.cause) {
            (LayerKind::Report, Cause::Short { .. }) if has_report => Some(Rule::ReportLength),
            (LayerKind::Report, Cause::Short { .. }) => Some(Rule::ReportHeader),
            (LayerKind::ReportMetadata, Cause::Short { .. }) => Some(Rule::ReportType),
            (LayerKind::ReportTlv, Cause::Short { .. }) => Some(Rule::ReportInner),
            (kind, Cause::Short { .. }) if kind.is_report() => Some(Rule::ReportOldHeader),
            (kind, Cause::Version(_)) if kind.is_ip() => Some(Rule::ReportInner),
            _ => None,
        };
        rule.map(|rule| sheet.fail(rule, stop.to_string()));
    }
    let own = crossing.own_layers().iter().rfind(|layer| layer.kind.is_ip());
    if let Some(sums) = own.map(|ip| Sums::at(crossing, ip, bench.profile)) {
        match sums.damage() {
            Some(damage) => drop(sheet.differ(Rule::ReportChecksum, checksums::mismatch(damage))),
            None if sums.is_sound() => sheet.check(&[Rule::ReportChecksum]),
            None => {}
        }
    }
    for report in Report::all(layers, frame) {
        judge_contents(sheet, bench, &report, frame);
    }
}

fn rule_of(note: Note, layer: &Layer) -> Option<Rule> {
    use LayerKind::{Report, ReportMetadata, ReportTlv, ReportV1, ReportV05};
    Some(match (note.kind, layer.kind) {
        (NoteKind::ReportVersion | NoteKind::ReportNoHeader, _) => Rule::ReportHeader,
        (NoteKind::ReportLength | NoteKind::ReportType, ReportTlv) => Rule::ReportInner,
        (NoteKind::ReportLength | NoteKind::ReportZeroLength, _) => Rule::ReportLength,
        (NoteKind::ReportType | NoteKind::ReportMetadataLength, ReportV1 | ReportV05) => {
            Rule::ReportOldHeader
        }
        (NoteKind::ReportType, _) => Rule::ReportType,
        (NoteKind::ReportMetadataLength, Report) => Rule::ReportReserved,
        (NoteKind::ReportMetadataLength, _) => Rule::ReportMdLength,
        (NoteKind::ReportReserved, ReportMetadata) => Rule::ReportMdBits,
        (NoteKind::ReportReserved, _) => Rule::ReportReserved,
        _ => return None,
    })
}

fn judge_contents(sheet: &mut Sheet, bench: &mut Bench<'_>, report: &Report<'_>, frame: &[u8]) {
    let mut shims = Shim::all(report.quote(), frame);
    let asked = shims.find(|shim| super::super::counts(bench.setup, shim)).and_then(Shim::header);
    if asked.is_some() {
        sheet.require(Rule::ReportTracked, report.is_tracked, "it quotes INT, and F is not set");
    }
    if report.layers[0].kind == LayerKind::Report {
        let may_be = asked.is_none_or(|asked| asked.form != Form::Mx);
        let text = "I is set, which is for INT-MD, and the packet inside has INT-MX";
        sheet.require(Rule::ReportIntermediate, may_be || !report.is_intermediate, text);
    }
    judge_inner(sheet, report, frame);
    let Some(main) = report.layers.iter().find(|it| it.kind == LayerKind::ReportMetadata) else {
        return;
    };
    let main = main.header(frame);
    let [bits, domain, ds_bits] = [0, 2, 4].map(|at| half_word(main, at));
    sheet.check(&[Rule::ReportMdLength]);
    let text = format_args!("DSMdBits is {ds_bits:#06x} in domain 0, which defines none");
    sheet.require(Rule::ReportMdBits, domain != 0 || ds_bits == 0, text);
    let baseline = Form::Md.words(bits & (BASELINE | DROP));
    if main[8..].chunks(4).take(baseline).any(|item| item == [u8::MAX; 4]) {
        bench.note("a report has an item of all ones, where it could have cleared the item's bit");
    }
    let text = "RepMdBits has bit 15, the drop reason, and D is not set";
    sheet.require(Rule::ReportInstructions, bits & DROP == 0 || report.is_drop, text);
    // What a node says of a drop or of a queue is its own affair.
    if report.is_drop || report.is_congested {
        return;
    }
    let of_setup = bench.setup.int.as_ref().filter(|int| int.mode == IntMode::Xd);
    let (charge, wanted) = match (asked, of_setup) {
        (Some(asked), _) => (Rule::ReportInstructions.into(), asked.bitmap()),
        (None, Some(int)) => (ours(Rule::ReportInstructions), int.instructions),
        (None, None) => return,
    };
    let text = format_args!("RepMdBits is {bits:#06x}, and the instructions are {wanted:#06x}");
    sheet.require(charge, bits & BASELINE & !wanted == 0, text);
    if let Some(asked) = asked.filter(|_| ds_bits != 0) {
        let wanted = asked.ds_instruction();
        let text = format_args!("DSMdBits is {ds_bits:#06x}, and DS Instruction is {wanted:#06x}");
        sheet.require(charge, ds_bits & !wanted == 0, text);
        sheet.expect(charge, "p4report.domain", [asked.domain(), domain].map(Hex));
    }
    if let Some(asked) = asked.filter(|asked| asked.form == Form::Mx && asked.ds_instruction() != 0)
    {
        judge_source_data(
            sheet,
            bench,
            &asked,
            ds_bits,
            main.get(8 + 4 * baseline..).unwrap_or_default(),
        );
    }
}

/// Whether the inner contents are what InType and each TLV say.
fn judge_inner(sheet: &mut Sheet, report: &Report<'_>, frame: &[u8]) {
    for (at, layer) in report.layers.iter().enumerate() {
        let header = layer.header(frame);
        let announced = match layer.kind {
            LayerKind::Report if header[0] >> 4 > 1 => return,
            LayerKind::Report if header[0] & 0x0F == 0 => {
                let has_more = report.layers.iter().any(|it| it.kind == LayerKind::ReportData);
                sheet.require(
                    Rule::ReportType,
                    !has_more,
                    "InType is 0, and inner contents follow",
                );
                return;
            }
            LayerKind::Report => usize::from(header[0] & 0x0F).checked_sub(3),
            LayerKind::ReportV1 => Some(usize::from(header[1] >> 5)),
            LayerKind::ReportTlv if header[0] >> 4 > 0 => {
                sheet.expect(
                    Rule::ReportReserved,
                    "p4report.tlv.template",
                    [0, half_word(header, 2)],
                );
                Some(usize::from(header[0] >> 4) - 1)
            }
            _ => None,
        };
        let kinds = [LayerKind::Ethernet, LayerKind::Ipv4, LayerKind::Ipv6];
        let mut behind =
            report.layers[at + 1..].iter().filter(|it| it.kind != LayerKind::ReportMetadata);
        if let Some(announced) = announced.and_then(|number| kinds.get(number))
            && let Some(found) = behind.next().filter(|found| found.is_quoted())
        {
            let text =
                format_args!("its type announces an {announced}, and an {} follows", found.kind);
            sheet.require(Rule::ReportInner, found.kind == *announced, text);
        }
    }
}

/// `reported` are the words behind the baseline metadata.
fn judge_source_data(
    sheet: &mut Sheet,
    bench: &mut Bench<'_>,
    asked: &Header<'_>,
    ds_bits: u16,
    reported: &[u8],
) {
    let (int, domain, rule) = (&bench.profile.int, asked.domain(), Rule::ReportSourceData);
    let Some(known) = int.domains.get(&domain) else {
        return super::super::format::lacks_domain(bench, rule, asked);
    };
    // Any other bit may stand for words that the node exports.
    let Some((words, true)) = source_only(int, domain, ds_bits) else { return };
    let text = format_args!(
        "DSMdBits {ds_bits:#06x} stands for {words} source-inserted words, and the report has {}",
        reported.len() / 4
    );
    sheet.require(rule, reported.len() == 4 * words, text);
    let is_plain = source_only(int, domain, asked.ds_instruction()).is_some_and(|(_, all)| all);
    let Some(mut inserted) = asked.stack().filter(|_| is_plain) else { return };
    let mut expected = Vec::new();
    for (&bit, &words) in
        known.source_only.iter().filter(|it| asked.ds_instruction() & 0x8000 >> it.0 != 0)
    {
        let Some((item, rest)) = inserted.split_at_checked(4 * usize::from(words)) else { return };
        expected.extend(item.iter().filter(|_| ds_bits & 0x8000 >> bit != 0).copied());
        inserted = rest;
    }
    sheet.require(rule, expected == reported, "its source-inserted metadata is not the packet's");
}

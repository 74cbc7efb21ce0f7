//! The INT headers of versions 2.1, 1.0 and 0.5, and the stack behind them.

use super::int_hop;
use super::int_shim::{DESTINATION, MX, Shim};
use crate::field::row::layouts;
use crate::field::row::{Row, bytes, hex, length, number, reserved};
use crate::walk::{Step, Walk};
use crate::{Bits, LayerKind, NoteKind};

const VER: Row = number("p4int.version", "Version");
const DISCARD: Row = number("p4int.d", "Discard at the sink (D)");
const EXCEEDED: Row = number("p4int.e", "Hop count exceeded (E)");
const MTU: Row = number("p4int.m", "MTU exceeded (M)");
const REPLICATE: Row = number("p4int.rep", "Replication").labels(&[
    (0, "none"),
    (1, "every port"),
    (2, "every next hop"),
    (3, "both"),
]);
const REPLICA: Row = number("p4int.c", "Copy (C)");
const UNUSED: Row = reserved("p4int.reserved", NoteKind::IntReserved);
const HOP_WORDS: Row = length("p4int.hop_ml", "Hop ML", "words");
const HOPS_LEFT: Row = number("p4int.remaining_hops", "Remaining Hop Count");
const ASKED: Row = hex("p4int.bitmap", "Instruction Bitmap", 4);
const DS_ID: Row = hex("p4int.domain", "Domain Specific ID", 4);
const DS_ASKED: Row = hex("p4int.ds_instruction", "DS Instruction", 4);
const DS_BITS: Row = hex("p4int.ds_flags", "DS Flags", 4);

pub(crate) const INSERTED: &[Row] = &[bytes("p4int.source_inserted", "Source-inserted metadata")];
pub(crate) const DATA: &[Row] = &[bytes("p4int.data", "Data")];

layouts! {
    md(12) {
        VERSION = 0 + 4 => VER,
        D = 4 + 1 => DISCARD,
        E = 5 + 1 => EXCEEDED,
        M = 6 + 1 => MTU,
        RESERVED = 7 + 12 => UNUSED,
        HOP_ML = 19 + 5 => HOP_WORDS,
        REMAINING = 24 + 8 => HOPS_LEFT,
        BITMAP = 32 + 16 => ASKED,
        DOMAIN = 48 + 16 => DS_ID,
        DS_INSTRUCTION = 64 + 16 => DS_ASKED,
        DS_FLAGS = 80 + 16 => DS_BITS,
    }
    mx(12) {
        VERSION = 0 + 4 => VER,
        D = 4 + 1 => DISCARD,
        RESERVED = 5 + 27 => UNUSED,
        BITMAP = 32 + 16 => ASKED,
        DOMAIN = 48 + 16 => DS_ID,
        DS_INSTRUCTION = 64 + 16 => DS_ASKED,
        DS_FLAGS = 80 + 16 => DS_BITS,
    }
    v1(8) {
        VERSION = 0 + 4 => VER.must_be(1, IntVersion),
        REP = 4 + 2 => REPLICATE,
        C = 6 + 1 => REPLICA,
        E = 7 + 1 => EXCEEDED,
        M = 8 + 1 => MTU,
        RESERVED = 9 + 10 => UNUSED,
        HOP_ML = 19 + 5 => HOP_WORDS,
        REMAINING = 24 + 8 => HOPS_LEFT,
        BITMAP = 32 + 16 => ASKED,
        BEHIND_BITMAP = 48 + 16 => UNUSED,
    }
    v05(8) {
        VERSION = 0 + 4 => VER,
        REP = 4 + 2 => REPLICATE,
        C = 6 + 1 => REPLICA,
        E = 7 + 1 => EXCEEDED,
        RESERVED = 8 + 3 => UNUSED,
        COUNT = 11 + 5 => length("p4int.instruction_count", "Instruction Count", "words"),
        MOST_HOPS = 16 + 8 => number("p4int.max_hops", "Max Hop Count"),
        TOTAL_HOPS = 24 + 8 => number("p4int.total_hops", "Total Hop Count"),
        BITMAP = 32 + 16 => ASKED,
        BEHIND_BITMAP = 48 + 16 => UNUSED,
    }
    tail(4) {
        PROTOCOL = 0 + 8 => number("p4int.tail.proto", "Original IP protocol"),
        PORT = 8 + 16 => number("p4int.tail.port", "Original destination port"),
        DSCP = 24 + 8 => number("p4int.tail.dscp", "Original DSCP"),
    }
}

/// It is at one place in every version.
pub(crate) const BITMAP: Bits = md::BITMAP;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Md,
    Mx,
    V1,
    V05,
}

impl Format {
    /// By a header's first word and its shim's type.
    pub(super) fn of(word: &[u8], int_type: u64) -> Option<Self> {
        match md::VERSION.get(word) {
            2 if int_type == MX && !md::HOP_ML.is_set(word) => Some(Self::Mx),
            2 => Some(Self::Md),
            1 => Some(Self::V1),
            0 if v05::COUNT.is_set(word) => Some(Self::V05),
            // ONOS leaves the version of a 1.0 header zero.
            0 if v1::HOP_ML.is_set(word) => Some(Self::V1),
            _ => None,
        }
    }

    pub fn is_old(self) -> bool {
        matches!(self, Self::V1 | Self::V05)
    }

    pub fn len(self) -> usize {
        [md::LEN, mx::LEN, v1::LEN, v05::LEN][self as usize]
    }

    fn header(self) -> LayerKind {
        [LayerKind::IntMd, LayerKind::IntMx, LayerKind::IntV1, LayerKind::IntV05][self as usize]
    }

    fn hop(self) -> LayerKind {
        [LayerKind::IntHop, LayerKind::IntHop, LayerKind::IntHopV1, LayerKind::IntHopV05]
            [self as usize]
    }

    /// The instruction bits that have no meaning.
    pub fn reserved_bits(self) -> u16 {
        [0x007E, 0x007F, 0x00FE, 0x00FF][self as usize]
    }

    /// The words of a hop that the bitmap asks for.
    pub fn words(self, bitmap: u16) -> usize {
        let double = [0x0E00, 0x0E00, 0x0200, 0][self as usize];
        (bitmap.count_ones() + (bitmap & double).count_ones()) as usize
    }
}

/// How to cut a stack into hops.
struct Stack {
    format: Format,
    bitmap: u16,
    hop_words: usize,
    /// Whether a domain may lengthen each hop.
    has_domain_words: bool,
    /// What the last hop has more; `None` where the domain is unknown.
    source_only: Option<usize>,
}

impl<const DEEP: bool> Walk<'_, '_, DEEP> {
    /// `is_delimited` says that the shim's length is possible.
    pub(super) fn int_contents(&mut self, shim: &Shim<'_>, is_delimited: bool) -> Step {
        let Some(format) = shim.format else {
            if shim.int_type != DESTINATION {
                self.header(LayerKind::IntMd, 4)?;
            }
            return self.take_rest(LayerKind::IntData);
        };
        let header = self.take(format.header(), format.len())?;
        let bitmap = BITMAP.u16(header);
        let (domain, instruction) = match format.is_old() {
            true => (0, 0),
            false => (md::DOMAIN.u16(header), md::DS_INSTRUCTION.u16(header)),
        };
        if bitmap & format.reserved_bits() != 0 || domain == 0 && instruction != 0 {
            self.note(NoteKind::IntInstruction, 0, 0);
        }
        let hop_words = md::HOP_ML.size(header);
        let has_domain_words = instruction != 0;
        let mut stack = Stack { format, bitmap, hop_words, has_domain_words, source_only: Some(0) };
        match format {
            Format::Mx => return self.mx_metadata(stack),
            Format::V05 => return self.stack_v05(shim, header, stack, is_delimited),
            Format::Md if shim.int_type == MX => self.note(NoteKind::IntMdAsMx, 0, 0),
            Format::Md | Format::V1 => {}
        }
        let exceeded = if format == Format::Md { md::E } else { v1::E };
        if exceeded.is_set(header) && md::REMAINING.is_set(header) {
            self.note(NoteKind::IntHopCount, 0, 0);
        }
        if has_domain_words && domain != 0 {
            let known = self.profile.int.domains.get(&domain);
            stack.source_only = known.map(|known| known.source_only_words(instruction));
            if known.is_none() {
                self.note(NoteKind::IntDomain, domain.into(), 0);
            }
        }
        self.stack(&stack)
    }

    fn mx_metadata(&mut self, stack: Stack) -> Step {
        let (words, hop_words) = (self.left() / 4, stack.format.words(stack.bitmap));
        if words > 0 && !stack.has_domain_words {
            self.note(NoteKind::IntMxMetadata, words, 0);
            if hop_words > 0 && words.is_multiple_of(hop_words) {
                return self.stack(&Stack { hop_words, ..stack });
            }
        }
        self.take_rest(LayerKind::IntInserted)
    }

    fn stack_v05(
        &mut self,
        shim: &Shim<'_>,
        header: &[u8],
        stack: Stack,
        is_delimited: bool,
    ) -> Step {
        let (count, total) = (v05::COUNT.size(header), v05::TOTAL_HOPS.size(header));
        if count != stack.format.words(stack.bitmap) {
            self.note(NoteKind::IntInstructionCount, count, stack.format.words(stack.bitmap));
        }
        let (words, hop_words, has_tail) = split_v05(shim, header, self.left() / 4);
        if shim.int_type == MX {
            self.note(NoteKind::IntHostDialect, 0, 0);
        }
        if total > v05::MOST_HOPS.size(header) || words != total * hop_words {
            self.note(NoteKind::IntHopCount, 0, 0);
        }
        self.within(4 * words, |walk| walk.stack(&Stack { hop_words, ..stack }))?;
        let tail_len = if has_tail && is_delimited { tail::LEN } else { 0 };
        self.within(self.left() - tail_len, |walk| walk.take_rest(LayerKind::IntData))?;
        self.take_rest(LayerKind::IntTail)
    }

    fn stack(&mut self, stack: &Stack) -> Step {
        let Stack { format, bitmap, hop_words, .. } = *stack;
        let (words, asked) = (self.left() / 4, format.words(bitmap));
        let custom = self.profile.int.hop_layouts.iter().position(|layout| {
            layout.words() == hop_words && layout.bitmap().is_none_or(|only| only == bitmap)
        });
        let kind = if custom.is_some() {
            self.note(NoteKind::IntCustomLayout, hop_words, asked);
            LayerKind::IntHopCustom
        } else if hop_words == asked || hop_words > asked && stack.has_domain_words {
            format.hop()
        } else {
            self.note(NoteKind::IntHopLayout, hop_words, asked);
            LayerKind::IntHopUnknown
        };
        let source_only = stack.source_only.unwrap_or(0);
        let hops = words.saturating_sub(source_only).checked_div(hop_words).unwrap_or(0);
        let is_whole = hops * hop_words + source_only == words;
        if !is_whole && words > 0 && stack.source_only.is_some() {
            self.note(NoteKind::IntStack, words.saturating_sub(source_only), hop_words);
        }
        let items = if kind == LayerKind::IntHopUnknown { bitmap & int_hop::NODE } else { bitmap };
        for hop in 1..=hops {
            let words = hop_words + if hop == hops && is_whole { source_only } else { 0 };
            self.take_with(kind, 4 * words, custom.unwrap_or(0) as u8, items)?;
        }
        self.take_rest(LayerKind::IntData)
    }
}

/// Of the `words` behind a 0.5 header: those of the stack, those of a hop, and whether a tail is
/// among the others. Host INT has a sequence number there, and in its reports no tail.
pub(super) fn split_v05(shim: &Shim<'_>, header: &[u8], words: usize) -> (usize, usize, bool) {
    let (count, total) = (v05::COUNT.size(header), v05::TOTAL_HOPS.size(header));
    let is_host_int = shim.int_type == MX;
    let has_tail = shim.has_tail() && words > 0 && !(is_host_int && words == count * total + 1);
    let stack = words.saturating_sub(usize::from(has_tail) + usize::from(is_host_int));
    // Some producers write items of eight bytes, which only the total shows.
    let is_wider =
        total > 0 && stack.is_multiple_of(total) && (count..=2 * count).contains(&(stack / total));
    (stack, if is_wider { stack / total } else { count }, has_tail)
}

//! Compares runs of bytes, and with them all that no field names.

use super::compare::Comparison;
use super::ignored::{DATA, other_bits};
use super::report::Change;
use super::sheet::Sheet;
use super::tally::Standing;
use sinckit_wire::sinc::Message;
use sinckit_wire::{LayerKind, text};
use std::ops::Range;

const SHOWN_BYTES: usize = 8;
const LONGEST_OPERAND: usize = 8;

impl Comparison<'_> {
    /// Whether a snap length left a part of a header, which cannot be compared as mere bytes: an
    /// ignored field may lie in it, or the other frame has the header whole.
    pub fn ends_in_doubt(&self, pairs: &[[usize; 2]]) -> bool {
        let is_alike = self.sheets.iter().all(|sheet| sheet.packet.layers().len() == pairs.len());
        self.sheets.iter().any(Sheet::is_cut_in_header) && (self.context.has_excuses() || !is_alike)
    }

    pub fn compare_other_bits(&mut self, layers: [usize; 2]) {
        let [a, b] = [0, 1].map(|side| self.layer(side, layers));
        if a.kind != LayerKind::Sinc {
            let ranges = [a, b].map(|layer| layer.start()..layer.payload());
            if (0..2).any(|side| self.sheets[side].count_rest(ranges[side].clone()) > 0) {
                self.compare_run(&other_bits(a.kind), ranges);
            }
            return;
        }
        let messages = [0, 1].map(|side| Message::of(&[a, b][side], self.frames[side].bytes));
        let ranges = [0, 1]
            .map(|side| [a, b][side].start()..[a, b][side].start() + messages[side].bytes.len());
        // A field that is cut short has no name, and no value to hold against a tolerance.
        let may_be_excused = |side: usize| {
            let rest = self.sheets[side].count_rest(ranges[side].clone());
            rest < LONGEST_OPERAND && self.context.has_excuses()
                || ["sinc.gap", "sinc.chunk"].iter().any(|name| self.context.ignored.has(name))
        };
        if (0..2).any(|side| messages[side].is_cut() && may_be_excused(side)) {
            (0..2).for_each(|side| self.sheets[side].take_bytes(ranges[side].clone()));
        }
        self.compare_captured(DATA, ranges, messages.map(|message| message.is_cut()));
    }

    pub fn compare_run(&mut self, name: &str, ranges: [Range<usize>; 2]) {
        let is_cut = [0, 1].map(|side| ranges[side].end > self.frames[side].bytes.len());
        self.compare_captured(name, ranges, is_cut);
    }

    /// Compares the bytes that are left in two ranges, as far as both were captured.
    fn compare_captured(&mut self, name: &str, ranges: [Range<usize>; 2], is_cut: [bool; 2]) {
        let rests = [0, 1]
            .map(|side| self.sheets[side].take_rest(ranges[side].clone(), self.frames[side].bytes));
        let equal = rests[0].iter().zip(&rests[1]).take_while(|(a, b)| a.1 == b.1).count();
        let has_ended = [0, 1].map(|side| equal == rests[side].len());
        if has_ended == [true; 2] || (0..2).any(|side| has_ended[side] && is_cut[side]) {
            return;
        }
        let frames = self.frames;
        let show = |side: usize| {
            let rest = &rests[side][equal..];
            let shown: Vec<u8> =
                rest.iter().take(SHOWN_BYTES).map(|&(at, _)| frames[side].bytes[at]).collect();
            let more = if rest.len() > SHOWN_BYTES { "…" } else { "" };
            rest.first().map(|(at, _)| format!("{}{more} at byte {at}", text::hex(&shown)))
        };
        let standing = Standing::unless_ignored(self.context.ignored.has(name));
        self.tally.note(name, standing, None, || Change::new(name.into(), [0, 1].map(show)));
    }
}

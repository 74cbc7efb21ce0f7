//! Compares runs of bytes, and with them all that no field names.

use super::compare::Comparison;
use super::ignored::other_bits;
use super::report::Change;
use super::tally::Standing;
use sinckit_wire::{LayerKind, text};
use std::ops::Range;

const SHOWN_BYTES: usize = 8;

impl Comparison<'_> {
    /// Whether one walk was stopped by a snap length where the other went on, so that what is left
    /// of the two frames is not the same part.
    pub fn stops_early(&self, pairs: &[[usize; 2]]) -> bool {
        let goes_on = |side: usize| {
            let paired = pairs.last().map_or(0, |pair| pair[side] + 1);
            self.sheets[side].packet.layers().len() > paired
        };
        (0..2).any(|side| self.frames[side].is_cut() && !goes_on(side) && goes_on(1 - side))
    }

    pub fn compare_other_bits(&mut self, layers: [usize; 2]) {
        let [a, b] = [0, 1].map(|side| self.layer(side, layers));
        if a.kind != LayerKind::Sinc {
            let ranges = [a, b].map(|layer| layer.start()..layer.payload());
            if (0..2).any(|side| self.sheets[side].has_rest(ranges[side].clone())) {
                self.compare_run(&other_bits(a.kind), ranges);
            }
            return;
        }
        let ranges = [a, b].map(|layer| layer.start()..layer.end());
        let is_cut = |side: usize| {
            let layer = [a, b][side];
            layer.bytes(self.frames[side].bytes).len() < ranges[side].len()
        };
        // A part of a field cannot be held against a tolerance, nor told from an ignored one.
        if (is_cut(0) || is_cut(1)) && self.context.has_excuses() {
            (0..2).for_each(|side| self.sheets[side].take_bytes(ranges[side].clone()));
        }
        let captured = [0, 1].map(|side| {
            ranges[side].start
                ..ranges[side].start + [a, b][side].bytes(self.frames[side].bytes).len()
        });
        self.compare_captured("sinc.data", captured, [is_cut(0), is_cut(1)]);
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

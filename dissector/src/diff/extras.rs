//! Headers that only one frame of a pair has and that are ignored, and what follows from them.

use super::sheet::{Cell, Context, Sheet};
use sinckit_wire::{Layer, LayerKind};

/// How the names of the fields end that say which header comes next.
const ANNOUNCERS: [&str; 4] = ["eth.type", ".etype", "ip.proto", ".nxt"];
/// An IPv6 options header has its own two bytes, and up to seven of padding.
const AROUND_AN_OPTION: usize = 9;

#[derive(Default)]
pub struct Extras {
    /// For each side, the indexes of such layers.
    layers: [Vec<usize>; 2],
    /// That of the last layer of the first frame that the second has too.
    last_shared: usize,
}

impl Extras {
    pub fn find(sheets: &[Sheet; 2], pairs: &[[usize; 2]], context: &Context) -> Self {
        let layers = [0, 1].map(|side| {
            let (sheet, layers) = (&sheets[side], sheets[side].packet.layers());
            let is_lone = |index: usize| pairs.iter().all(|pair| pair[side] != index);
            let is_extra = |index| is_lone(index) && sheet.is_layer_ignored(index, context);
            let only_holds_one = |index: usize| {
                let holder = &layers[index];
                let held = (index + 1..layers.len())
                    .filter(|&inner| layers[inner].start() < holder.payload() && is_extra(inner));
                let fills = |held: usize| held > 0 && size(holder) <= held + AROUND_AN_OPTION;
                holder.kind == LayerKind::Ipv6Extension
                    && is_lone(index)
                    && fills(held.map(|inner| size(&layers[inner])).sum())
            };
            (0..layers.len()).filter(|&index| is_extra(index) || only_holds_one(index)).collect()
        });
        Self { layers, last_shared: pairs.last().map_or(0, |pair| pair[0]) }
    }

    pub fn has(&self, side: usize, layer: usize) -> bool {
        self.layers[side].contains(&layer)
    }

    /// Whether two values differ only since one announces such a header, or counts its bytes.
    pub fn explain(&self, cells: [Cell; 2], sheets: &[Sheet; 2]) -> bool {
        if self.layers.iter().all(Vec::is_empty) {
            return false;
        }
        let name = cells[0].name;
        if ANNOUNCERS.iter().any(|ending| name.ends_with(ending)) {
            let is_next = |side: usize| self.has(side, cells[side].layer + 1);
            return cells[0].layer < self.last_shared && (is_next(0) || is_next(1));
        }
        let [a, b] = [0, 1].map(|side| {
            let (layers, index) = (sheets[side].packet.layers(), cells[side].layer);
            let end = if name == "ip.ihl" { layers[index].payload() } else { layers[index].end() };
            let later = self.layers[side].iter().filter(|&&extra| extra > index);
            let (mut extra, mut counted) = (0, 0);
            for layer in later.map(|&extra| &layers[extra]).filter(|layer| layer.start() < end) {
                extra += layer.payload().saturating_sub(layer.start().max(counted));
                counted = counted.max(layer.payload());
            }
            (extra, (end - layers[index].start()).saturating_sub(extra))
        });
        (cells[0].is_length || name == "ip.ihl") && a.0 != b.0 && a.1 == b.1
    }
}

fn size(layer: &Layer) -> usize {
    layer.payload() - layer.start()
}

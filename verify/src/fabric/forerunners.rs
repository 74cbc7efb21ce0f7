//! Packets that left a node before they went in, as they do when two links' clocks differ.

use super::{Bench, Crossing, Map, NodeId, PATIENCE};
use crate::edges::Doubt;
use crate::finding::about;
use crate::recent::Recent;
use sinckit_wire::Nanos;

/// An input that comes later than this after an output is another packet.
const LONGEST_LEAD: Nanos = PATIENCE / 2;

#[derive(Debug, Default)]
pub(super) struct Forerunners {
    /// By node and identity, when an output without an input left.
    orphans: Recent<(NodeId, u64), Nanos, 65_536>,
    /// The longest lead, and its node.
    worst: Option<(Nanos, NodeId)>,
}

impl Forerunners {
    /// For an output without an input.
    pub fn appear(&mut self, bench: &Bench<'_>, node: NodeId, output: &Crossing) {
        // At an edge, the later input may be the same packet sent again.
        let doubt = bench.edges.of_missing_input(output.time());
        if bench.options.complete || !doubt.meets(Doubt::INPUT_EDGE | Doubt::INPUT_FILE) {
            *self.orphans.entry((node, output.identity), || 0) = output.time();
        }
    }

    /// For an input without an output.
    pub fn vanish(&mut self, node: NodeId, input: &Crossing) {
        let lead = self.orphans.get(&(node, input.identity)).map(|left| input.time() - left);
        let lead = lead.filter(|lead| (0..=LONGEST_LEAD).contains(lead));
        self.worst = self.worst.max(lead.map(|lead| (lead, node)));
    }

    pub fn reason(&self, map: &Map) -> Option<String> {
        let (lead, node) = self.worst?;
        Some(format!(
            "packets left {} up to {} before they went in, so its links were captured on clocks \
             that differ; bring them into step, as with `rewrite --time-shift`",
            map.name(node),
            about(lead)
        ))
    }
}

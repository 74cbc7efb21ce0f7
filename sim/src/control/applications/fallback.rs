//! What the destination gathers of batches that no switch finished: contributions, and partials
//! that may overlap with them.

use super::recipe::Recipe;
use crate::control::task::source_id;
use crate::control::tree::Tree;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Fallback {
    /// By the Source ID of each node. The root has none.
    children: BTreeMap<Option<u16>, Vec<u16>>,
    /// By SeqNum, then Source ID.
    pieces: BTreeMap<u32, BTreeMap<u16, Vec<u8>>>,
    /// By SeqNum, for sources that ask again.
    pub results: BTreeMap<u32, Vec<Vec<u8>>>,
}

impl Fallback {
    pub fn new(sources: usize, tree: Option<&Tree>) -> Self {
        let mut children = BTreeMap::from([(None, (0..sources).map(source_id).collect())]);
        let nodes = tree.into_iter().flat_map(|tree| tree.nodes.values());
        children.extend(nodes.map(|node| (node.id, node.children.iter().copied().collect())));
        Self { children, ..Self::default() }
    }

    /// Says whether the piece has completed its batch.
    pub fn add(&mut self, (seq, source): (u32, u16), data: &[u8], recipe: &Recipe) -> bool {
        if self.results.contains_key(&seq) {
            return false;
        }
        self.pieces.entry(seq).or_default().entry(source).or_insert_with(|| data.to_vec());
        let mut cover = Vec::new();
        if self.cover(None, &self.pieces[&seq], &mut cover).is_none() {
            return false;
        }
        self.results.insert(seq, recipe.compute(&cover));
        self.pieces.remove(&seq);
        true
    }

    /// The hosts that a Source ID stands for. None is the root.
    pub fn sources_below(&self, id: Option<u16>) -> Vec<u16> {
        match self.children.get(&id) {
            Some(children) => {
                children.iter().flat_map(|&it| self.sources_below(Some(it))).collect()
            }
            None => id.into_iter().collect(),
        }
    }

    pub fn forget_before(&mut self, seq: u32) {
        self.pieces = self.pieces.split_off(&seq);
        self.results = self.results.split_off(&seq);
    }

    /// Picks pieces that stand for each source below a node exactly once.
    fn cover<'p>(
        &self,
        node: Option<u16>,
        pieces: &'p BTreeMap<u16, Vec<u8>>,
        cover: &mut Vec<&'p [u8]>,
    ) -> Option<()> {
        for &child in self.children.get(&node)? {
            match pieces.get(&child) {
                Some(piece) => cover.push(piece),
                None => self.cover(Some(child), pieces, cover)?,
            }
        }
        Some(())
    }
}

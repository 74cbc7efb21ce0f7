//! Grants, refuses and deletes trees, and keeps the books of it.

use super::planner;
use super::resources::Resources;
use super::task::{Task, source_id};
use super::tree::Tree;
use super::unit::Units;
use crate::network::Network;
use sinckit_wire::sinc::MAX_GROUP;
use sinckit_wire::{Group, Nanos, Register};
use std::collections::BTreeMap;

pub(super) struct Controller {
    pub resources: Resources,
    /// How long it takes to learn of a request or a failure, and to act.
    pub react: Nanos,
    /// Every tree that there has been, as a setup has them.
    pub groups: BTreeMap<u32, Group>,
    /// The task of each Group ID.
    pub owners: BTreeMap<u32, usize>,
    pub units: Units,
}

impl Controller {
    pub fn plan(&self, task: &Task, network: &Network) -> Result<Tree, String> {
        planner::plan(task, &self.resources, network)
    }

    /// Each placement has a Group ID of its own, so what is left of the last cannot count in it.
    pub fn new_group(&mut self, task: usize) -> u32 {
        let after = self.owners.last_key_value().map_or(0, |(id, _)| id + 1);
        let id = (after..=MAX_GROUP).chain(0..after).find(|id| !self.owners.contains_key(id));
        let id = id.expect("a scenario has fewer tasks and failures than there are Group IDs");
        self.owners.insert(id, task);
        id
    }

    pub fn establish(
        &mut self,
        (id, task): (u32, &Task),
        tree: &Tree,
        registers: Vec<Register>,
        network: &mut Network,
    ) {
        let named =
            |(&node, place): (_, &_)| (network.graph().name(node).into(), Clone::clone(place));
        let mut group = Group::default();
        group.sources = (0..task.sources.len()).map(source_id).collect();
        (group.tree, group.registers) = (tree.nodes.iter().map(named).collect(), registers);
        self.resources.reserve(&tree.claim(task));
        self.units.establish((id, &group), tree, &self.resources.nodes, network);
        self.groups.insert(id, group);
    }

    pub fn delete(&mut self, (id, task): (u32, &Task), tree: &Tree, now: Nanos) {
        self.resources.release(&tree.claim(task));
        self.units.delete(id, now);
    }
}

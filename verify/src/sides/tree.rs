//! At a node of a tree D does not tell the side: a partial leaves with D=0, and its answer comes
//! with D=1. So each packet is shown to the reading as its like at a lone switch.

use super::glimpse::{Glimpse, Key};
use crate::episode::Name;
use foldhash::HashSet;
use sinckit_ops::Operation;
use sinckit_wire::{Remit, Role, Setup};
use std::net::IpAddr;

const MOST_ASKERS: usize = 1 << 16;

#[derive(Debug)]
pub(super) struct TreeLens<'a> {
    setup: &'a Setup,
    node: &'a str,
    /// The addresses that children and this node have sent from with L=1. An answer goes to one.
    askers: HashSet<IpAddr>,
}

impl<'a> TreeLens<'a> {
    /// `None` unless the device is a node of a tree.
    pub fn new(setup: &'a Setup, role: Role) -> Option<Self> {
        let node = setup.sole_switch().filter(|_| role == Role::Switch && setup.has_trees())?;
        Some(Self { setup, node, askers: HashSet::default() })
    }

    pub fn adjust(&mut self, glimpse: &mut Glimpse, operation: Option<Operation>) {
        glimpse.comes_down = glimpse.header.done && glimpse.header.loopback;
        let Key::Sinc(name @ Name { source: None, .. }) = glimpse.key else { return };
        let Remit::Node(node) = self.setup.remit(Some(self.node), name.group, operation) else {
            return;
        };
        let header = &mut glimpse.header;
        let mut nodes = self.setup.groups.get(&name.group).into_iter().flat_map(|it| &it.tree);
        glimpse.is_of_node = nodes.any(|(_, node)| node.id == Some(header.source));
        let is_own = node.id == Some(header.source);
        header.sources = node.children.len() as u16;
        glimpse.is_answer = is_own && header.done && self.askers.contains(&glimpse.dst);
        let is_child = node.children.contains(&header.source);
        let asks = (is_child || is_own) && header.loopback && !header.done;
        if asks && self.askers.len() < MOST_ASKERS {
            self.askers.insert(glimpse.src);
        }
        if is_child {
            return;
        }
        if is_own && !glimpse.is_answer {
            glimpse.is_partial = !header.done;
            (header.done, header.loopback) = (true, false);
        } else {
            // No result of this node stands for it.
            glimpse.key = Key::Sinc(Name { source: Some(header.source), ..name });
            header.done &= !glimpse.is_answer;
            header.loopback = false;
        }
    }
}

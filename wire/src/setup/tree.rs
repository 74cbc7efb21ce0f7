//! Which switches serve a group, and from whom each gathers.

use super::{NodeKind, Setup};
use crate::text;
use crate::yaml::{self, Document, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{Operation, Operator};
use std::collections::{BTreeMap, BTreeSet};

/// One switch's place in the tree of one group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TreeNode {
    /// The Source ID of its partials. Only the root, which sends the result, has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u16>,
    /// The Source IDs of hosts and of other nodes.
    pub children: BTreeSet<u16>,
}

impl TreeNode {
    pub fn new(id: Option<u16>, children: impl IntoIterator<Item = u16>) -> Self {
        Self { id, children: children.into_iter().collect() }
    }
}

/// What one switch has to do with one operation of one group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remit<'a> {
    /// It serves the group alone, and a batch is complete by its Number of Data Sources.
    Whole,
    Node(&'a TreeNode),
    /// Other switches serve the group.
    None,
}

impl Setup {
    #[inline]
    pub fn has_trees(&self) -> bool {
        self.groups.values().any(|group| !group.tree.is_empty())
    }

    /// The switch that stands alone: the topology's `device`, or the only one that trees name.
    pub fn sole_switch(&self) -> Option<&str> {
        let mut named = self.groups.values().flat_map(|group| group.tree.keys());
        let only = named.next().filter(|&first| named.all(|other| other == first));
        self.topology.device.as_ref().or(only).map(String::as_str)
    }

    /// Whether a node of the topology is in a tree, or is the device.
    pub fn serves_sinc(&self, node: &str) -> bool {
        self.topology.device.as_deref() == Some(node)
            || self.groups.values().any(|group| group.tree.contains_key(node))
    }

    /// `rs-encode` has no partials and a register has one home, so the root takes those operations
    /// from the hosts themselves.
    #[inline]
    pub fn remit(&self, node: Option<&str>, group: u32, operation: Option<Operation>) -> Remit<'_> {
        let Some(listed) = self.groups.get(&group).filter(|listed| !listed.tree.is_empty()) else {
            return Remit::Whole;
        };
        let operator = operation.map(Operation::operator);
        let is_indivisible = operator.is_some_and(|it| it == Operator::RsEncode || it.is_atomic());
        match node.and_then(|node| listed.tree.get(node)) {
            Some(place) if !is_indivisible => Remit::Node(place),
            Some(TreeNode { id: None, .. }) => Remit::Whole,
            _ => Remit::None,
        }
    }

    /// As [`Self::admits`], for a switch with this remit.
    #[inline]
    pub fn admits_on(&self, remit: Remit<'_>, group: u32, source: u16) -> bool {
        match remit {
            Remit::Whole => self.admits(group, source),
            Remit::Node(place) => place.children.contains(&source),
            Remit::None => false,
        }
    }

    /// The hosts that a partial stands for. `None` unless a node of the group's tree has this ID.
    pub fn sources_below(&self, group: u32, id: u16) -> Option<BTreeSet<u16>> {
        let tree = &self.groups.get(&group)?.tree;
        let node_of = |id| tree.values().find(|node| node.id == Some(id));
        let (mut nodes, mut hosts) = (vec![node_of(id)?], BTreeSet::new());
        // A tree that was not checked may have a loop.
        for _ in 0..tree.len() {
            for &child in nodes.pop().into_iter().flat_map(|node| &node.children) {
                match node_of(child) {
                    Some(node) => nodes.push(node),
                    None => _ = hosts.insert(child),
                }
            }
        }
        Some(hosts)
    }

    pub(super) fn check_trees(&self, document: &Document, path: &Path) -> Result<(), yaml::Error> {
        if let Some(device) = &self.topology.device
            && self.topology.nodes.is_empty()
        {
            let named = self.groups.values().flat_map(|group| group.tree.keys());
            if !named.clone().any(|name| name == device) {
                let problem = text::unknown("node", device, named.map(String::as_str));
                return Err(document.error(&path.key("topology").key("device"), problem));
            }
        }
        for (id, group) in &self.groups {
            let path = path.key("groups").key(&id.to_string()).key("tree");
            for name in group.tree.keys() {
                let problem = self.misnaming(name);
                if let Some(problem) = problem.or_else(|| flaw(&group.tree, &group.sources, name)) {
                    return Err(document.error(&path.key(name), problem));
                }
            }
        }
        Ok(())
    }

    fn misnaming(&self, name: &str) -> Option<String> {
        let nodes = &self.topology.nodes;
        match nodes.get(name) {
            Some(node) if node.kind == NodeKind::Host => Some("a tree's nodes are switches".into()),
            Some(_) => None,
            None if nodes.is_empty() => None,
            None => Some(text::unknown("node", name, nodes.keys().map(String::as_str))),
        }
    }
}

/// What is wrong with one node. A tree may leave out the nodes that are of no interest.
fn flaw(tree: &BTreeMap<String, TreeNode>, sources: &BTreeSet<u16>, name: &str) -> Option<String> {
    let node = &tree[name];
    if node.children.is_empty() {
        return Some("a node has at least one of `children`".into());
    }
    if let Some(id) = node.id.filter(|id| sources.contains(id)) {
        return Some(format!("the `id` {id} is that of one of the group's `sources`"));
    }
    for (other, peer) in tree.iter().take_while(|(other, _)| *other != name) {
        let other = other.escape_debug();
        if peer.id == node.id {
            return Some(match node.id {
                Some(id) => format!("`{other}` has the `id` {id} too"),
                None => format!("only the root has no `id`, and `{other}` has none either"),
            });
        }
        if let Some(child) = peer.children.intersection(&node.children).next() {
            return Some(format!("{child} is a child of `{other}` too"));
        }
    }
    let parent = |below: &&TreeNode| {
        below.id.and_then(|id| tree.values().find(|above| above.children.contains(&id)))
    };
    let mut ancestors = std::iter::successors(parent(&node), parent).take(tree.len());
    ancestors.any(|above| above == node).then(|| "the node is below itself".into())
}

//! One flow: its rate, its C-tag, and its path.

use super::order::{Order, Passing};
use crate::history::Series;
use crate::names::Node;
use crate::scene::{Home, Scene, Seen};
use crate::{EventKind, FlowKey, Sighting};
use sinckit_wire::{ArIndicator, Nanos};

/// No more of a flow's nodes are kept.
const MOST_TURNS: usize = 64;

/// Where one node sends the flow.
#[derive(Debug)]
struct Turn {
    way: [Node; 2],
    order: Order,
    /// Marked packets that have come to the node, less those that have left it.
    marked: u32,
}

#[derive(Debug, Default)]
pub(super) struct Flow {
    pub home: Home,
    pub packets: u64,
    pub bytes: u64,
    pub series: Series,
    pub cc: Option<bool>,
    /// With the TTL and the time of its packet.
    pub ar: Option<(ArIndicator, u8, Nanos)>,
    pub marks: Home,
    pub ecn: u64,
    pub notifications: u64,
    pub reroutes: u64,
    pub last: Sighting,
    turns: Vec<Turn>,
    /// Node IDs from INT, and whether they are a whole path.
    int_path: (Vec<u32>, bool),
    int_order: Order,
}

impl Flow {
    /// Follows a packet over a link. Says whether it has been rerouted, and whether it was marked
    /// there rather than before.
    pub fn cross(
        &mut self,
        key: FlowKey,
        way: [Node; 2],
        seen: &Seen<'_>,
        scene: &mut Scene,
    ) -> [bool; 2] {
        let (mut is_moved, mut was_marked) = (false, false);
        let position = scene.fields.position(seen.packet.layers(), seen.frame.bytes);
        let (packet, hold) = (Passing { time: seen.at.time, position }, scene.profile.ccm.hold.0);
        let has_room = self.turns.len() < MOST_TURNS;
        match self.turns.iter().position(|turn| turn.way[0] == way[0]) {
            Some(at) => {
                let turn = &mut self.turns[at];
                was_marked = seen.is_marked && turn.marked > 0;
                turn.marked -= u32::from(was_marked);
                let is_first = turn.way[1] == way[0];
                is_moved = turn.order.moves(turn.way[1] != way[1] && !is_first, packet, hold);
                let from = (is_moved && scene.config.events).then(|| self.path(scene));
                if is_moved || is_first {
                    self.turns[at].way = way;
                }
                if let Some(from) = from {
                    scene.tell(|scene| EventKind::Reroute {
                        flow: key,
                        from,
                        to: self.path(scene),
                        at: seen.at,
                    });
                }
            }
            None if has_room => {
                let mut order = Order::default();
                order.moves(false, packet, hold);
                self.turns.push(Turn { way, order, marked: 0 });
            }
            None => {}
        }
        if seen.is_marked {
            match self.turns.iter_mut().find(|turn| turn.way[0] == way[1]) {
                Some(next) => next.marked = next.marked.saturating_add(1),
                // It has yet to show where it sends the flow.
                None if has_room => {
                    self.turns.push(Turn { way: [way[1]; 2], order: Order::default(), marked: 1 })
                }
                None => {}
            }
        }
        self.reroutes += u64::from(is_moved);
        [is_moved, seen.is_marked && !was_marked]
    }

    /// Whether the capture shows every link by which the flow may have come to a node.
    pub fn is_seen_before(&self, node: Node) -> bool {
        self.turns.iter().any(|turn| turn.way[1] == node && turn.way[0] != node)
    }

    /// Takes a path from INT, and says whether it is a reroute. Links tell that sooner and better.
    pub fn follow(
        &mut self,
        key: FlowKey,
        nodes: &[u32],
        is_whole: bool,
        (at, position): (Sighting, Option<u32>),
        scene: &mut Scene,
    ) -> bool {
        let (path, was_whole) = &mut self.int_path;
        if nodes == path {
            *was_whole |= is_whole;
        }
        if !is_whole && (*was_whole || nodes.len() < path.len()) {
            return false;
        }
        let is_elsewhere = !path.starts_with(nodes) && !nodes.starts_with(path);
        let (packet, hold) = (Passing { time: at.time, position }, scene.profile.ccm.hold.0);
        let moves = self.int_order.moves(is_elsewhere, packet, hold);
        if path.starts_with(nodes) || is_elsewhere && !moves {
            return false;
        }
        let is_moved = moves && self.turns.len() < 2;
        if is_moved {
            self.reroutes += 1;
            scene.tell(|scene| {
                let [from, to] = [&path[..], nodes]
                    .map(|ids| ids.iter().map(|&id| scene.names.switch(id)).collect());
                EventKind::Reroute { flow: key, from, to, at }
            });
        }
        path.clear();
        path.extend(nodes);
        *was_whole = is_whole;
        is_moved
    }

    pub fn path(&self, scene: &Scene) -> Vec<String> {
        let next = |&node: &Node| {
            self.turns
                .iter()
                .find(|turn| turn.way[0] == node && turn.way[1] != node)
                .map(|turn| turn.way[1])
        };
        let first = self.turns.first().map(|turn| turn.way[0]);
        let by_links = std::iter::successors(first, next).take(self.turns.len() + 1);
        match by_links.clone().count() >= self.int_path.0.len() {
            true => by_links.map(|node| scene.names.node(node)).collect(),
            false => self.int_path.0.iter().map(|&id| scene.names.switch(id)).collect(),
        }
    }
}

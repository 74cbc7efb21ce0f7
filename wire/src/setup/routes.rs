//! The equal-cost shortest paths of a fabric, by hops. None leads through a host.

use super::Graph;
use crate::Port;
use std::collections::HashMap;

/// A host on a single link shares its switch's routes, so the table grows only with the switches.
#[derive(Clone, Debug, Default)]
pub struct Routes {
    places: Vec<Place>,
    /// The nodes in the table, each with a row and a column.
    width: usize,
    table: Vec<Cell>,
    /// The table again, small enough for the processor's cache: each cell's place in `common`, or
    /// one past its end.
    brief: Vec<u8>,
    common: Vec<Cell>,
    /// Every set of next hops, once. It starts with each port by itself, in order.
    ports: Vec<Port>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Core {
        row: u32,
    },
    /// A host on port `port` of the switch in `row`.
    Stub {
        row: u32,
        port: Port,
    },
    /// A host whose single link is down.
    Cut,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    /// In `ports`.
    start: u32,
    len: u32,
    hops: u32,
}

const UNREACHED: Cell = Cell { start: 0, len: 0, hops: u32::MAX };

impl Routes {
    /// `is_up` is asked with the index of a link.
    pub fn new(graph: &Graph, is_up: impl Fn(usize) -> bool) -> Self {
        let uplink = |node: usize| match graph.ports(node) {
            [only] if graph.is_host(node) && !graph.is_host(only.node) => Some(*only),
            _ => None,
        };
        let core: Vec<usize> = (0..graph.len()).filter(|&node| uplink(node).is_none()).collect();
        let row_of = |node: usize| core.binary_search(&node).ok();
        let row = |node: usize| row_of(node).unwrap_or_default() as u32;
        let places = (0..graph.len()).map(|node| match uplink(node) {
            None => Place::Core { row: row(node) },
            Some(up) if is_up(up.link) => Place::Stub { row: row(up.node), port: up.port },
            Some(_) => Place::Cut,
        });
        let edges_of = |&node: &usize| {
            let live = (0..).zip(graph.ports(node)).filter(|(_, to)| is_up(to.link));
            live.filter_map(|(port, to)| Some((port, row_of(to.node)?))).collect()
        };
        let edges: Vec<Vec<(Port, usize)>> = core.iter().map(edges_of).collect();
        let most_ports = (0..graph.len()).map(|node| graph.ports(node).len()).max();
        let mut routes = Self {
            places: places.collect(),
            width: core.len(),
            table: vec![UNREACHED; core.len() * core.len()],
            ports: (0..most_ports.unwrap_or(0) as Port).collect(),
            ..Self::default()
        };
        let mut sets = HashMap::new();
        for target in 0..core.len() {
            let passes_on = |row: usize| row == target || !graph.is_host(core[row]);
            routes.fill_column(target, &edges, passes_on, &mut sets);
        }
        routes.abbreviate();
        routes
    }

    fn abbreviate(&mut self) {
        for run in self.table.chunk_by(Cell::eq) {
            let known = self.common.iter().position(|&cell| cell == run[0]);
            let place = known.unwrap_or(self.common.len());
            if known.is_none() && place < u8::MAX.into() {
                self.common.push(run[0]);
            }
            self.brief.resize(self.brief.len() + run.len(), place as u8);
        }
    }

    /// Searches breadth first from the target, so a row's nearer neighbours are known before it.
    fn fill_column(
        &mut self,
        target: usize,
        edges: &[Vec<(Port, usize)>],
        passes_on: impl Fn(usize) -> bool,
        sets: &mut HashMap<Vec<Port>, u32>,
    ) {
        let mut hops = vec![u32::MAX; self.width];
        hops[target] = 0;
        let (mut order, mut done, mut next_hops) = (vec![target], 0, Vec::new());
        while let Some(&row) = order.get(done) {
            done += 1;
            next_hops.clear();
            for &(port, other) in &edges[row] {
                if hops[other] < hops[row] && passes_on(other) {
                    next_hops.push(port);
                } else if hops[other] == u32::MAX && passes_on(row) {
                    hops[other] = hops[row] + 1;
                    order.push(other);
                }
            }
            let start = match next_hops[..] {
                [] => 0,
                [only] => only,
                _ => sets.get(&next_hops).copied().unwrap_or_else(|| {
                    let start = self.ports.len() as u32;
                    self.ports.extend(&next_hops);
                    sets.insert(next_hops.clone(), start);
                    start
                }),
            };
            self.table[row * self.width + target] =
                Cell { start, len: next_hops.len() as u32, hops: hops[row] };
        }
    }

    /// The ports of `from` that lie on a shortest path, in rising order. There is none to the node
    /// itself, or to one that cannot be reached.
    #[inline]
    pub fn next_hops(&self, from: usize, to: usize) -> &[Port] {
        let Some(cell) = self.cell(from, to).filter(|_| from != to) else { return &[] };
        let (start, len) = match (self.places[from], self.places[to]) {
            (Place::Stub { .. }, _) => (0, 1),
            (_, Place::Stub { port, .. }) if cell.hops == 0 => (port, 1),
            _ => (cell.start, cell.len),
        };
        &self.ports[start as usize..][..len as usize]
    }

    /// The links on a shortest path.
    pub fn hops(&self, from: usize, to: usize) -> Option<u32> {
        if from == to {
            return Some(0);
        }
        let stub = |node: usize| u32::from(matches!(self.places[node], Place::Stub { .. }));
        Some(self.cell(from, to)?.hops + stub(from) + stub(to))
    }

    #[inline]
    fn cell(&self, from: usize, to: usize) -> Option<Cell> {
        let row = |node: usize| match self.places[node] {
            Place::Core { row } | Place::Stub { row, .. } => Some(row as usize),
            Place::Cut => None,
        };
        let at = row(from)? * self.width + row(to)?;
        let cell = self.common.get(usize::from(self.brief[at])).unwrap_or_else(|| &self.table[at]);
        Some(*cell).filter(|cell| cell.hops != u32::MAX)
    }
}

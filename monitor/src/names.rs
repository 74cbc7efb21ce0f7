//! What ports, nodes and addresses are called, and which link a port of the capture lies on.

use crate::{PortKey, Selector};
use foldhash::HashMap;
use sinckit_wire::{Direction, Frame, Graph, Mac, Port, Setup, text};
use std::collections::BTreeMap;
use std::net::IpAddr;

/// An index into the nodes that links join.
pub(crate) type Node = u32;

#[derive(Debug)]
pub(crate) struct Names {
    graph: Graph,
    /// The ends of the setup's links.
    known: HashMap<String, [String; 2]>,
    ports: BTreeMap<Port, String>,
    /// By port, its `frame.interface_id`.
    interfaces: HashMap<Port, Option<u32>>,
    links: HashMap<Port, [Node; 2]>,
    /// Each with the number of its links.
    nodes: Vec<(String, usize)>,
    is_stale: bool,
}

impl Names {
    pub fn new(setup: &Setup) -> Self {
        let known = setup.topology.links.iter().map(|link| (link.name(), link.ends.clone()));
        let (ports, interfaces, links, nodes) = Default::default();
        let graph = Graph::new(&setup.topology);
        Self { graph, known: known.collect(), ports, interfaces, links, nodes, is_stale: false }
    }

    pub fn describe(&mut self, port: Port, name: &str, interface: Option<u32>) {
        self.ports.insert(port, name.into());
        self.interfaces.insert(port, interface);
        self.is_stale = true;
    }

    #[inline]
    pub fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.find_links();
        }
    }

    /// Without a setup, names such as `h1-leaf1` and `leaf1-spine2` are links if they join up.
    #[cold]
    fn find_links(&mut self) {
        let split = |name: &str| {
            let (first, second) = name.split_once('-').filter(|ends| !ends.1.contains('-'))?;
            self.known.is_empty().then(|| [first.to_string(), second.to_string()])
        };
        let mut index: HashMap<String, Node> =
            self.nodes.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        self.nodes.iter_mut().for_each(|(_, links)| *links = 0);
        self.links.clear();
        for (&port, name) in &self.ports {
            let Some(ends) = self.known.get(name).cloned().or_else(|| split(name)) else {
                continue;
            };
            let ends = ends.map(|end| {
                let node = *index.entry(end).or_insert_with_key(|end| {
                    self.nodes.push((end.clone(), 0));
                    self.nodes.len() as Node - 1
                });
                self.nodes[node as usize].1 += 1;
                node
            });
            self.links.insert(port, ends);
        }
        let join_up = self.links.values().any(|ends| self.nodes[ends[1] as usize].1 > 1);
        if self.known.is_empty() && !(join_up && self.links.len() == self.ports.len()) {
            self.links.clear();
        }
    }

    /// From which node to which a frame went.
    #[inline]
    pub fn way(&self, frame: &Frame<'_>) -> Option<[Node; 2]> {
        let [first, second] = *self.links.get(&frame.port)?;
        match frame.direction {
            Direction::Out => Some([first, second]),
            Direction::In => Some([second, first]),
            Direction::Unknown => None,
        }
    }

    /// Without a setup, a node with one link is taken for a host.
    pub fn is_host(&self, node: Node) -> bool {
        let (name, links) = &self.nodes[node as usize];
        self.graph.index(name).map_or(*links == 1, |node| self.graph.is_host(node))
    }

    pub fn node(&self, node: Node) -> String {
        text::printable(&self.nodes[node as usize].0)
    }

    pub fn port(&self, port: Port) -> String {
        let name = self.ports.get(&port).filter(|name| !name.is_empty());
        name.map_or_else(|| format!("interface {port}"), |name| text::printable(name))
    }

    /// The frames of one port that pass `filter`.
    pub fn select_on(&self, port: Port, filter: &str) -> Selector {
        match self.ports.len() {
            0..=1 if port == 0 => Selector::new(filter),
            _ => {
                let interface = self.interfaces.get(&port).copied().unwrap_or(Some(port));
                Selector::new(filter).on_port(port, interface)
            }
        }
    }

    pub fn address(&self, address: IpAddr) -> String {
        self.in_setup(self.graph.owner(address)).unwrap_or_else(|| address.to_string())
    }

    /// By what a switch calls itself in INT or in a C-tag.
    pub fn switch(&self, id: u32) -> String {
        self.in_setup(self.graph.with_id(id)).unwrap_or_else(|| id.to_string())
    }

    pub fn port_of_switch(&self, key: PortKey) -> String {
        self.switch(key.node) + &key.port.map_or(String::new(), |port| format!("/{port}"))
    }

    pub fn mac(&self, mac: u64) -> String {
        let [_, _, bytes @ ..] = mac.to_be_bytes();
        let owner = (0..self.graph.len()).find(|&node| self.graph.mac(node) == Mac(bytes));
        self.in_setup(owner).unwrap_or_else(|| Mac(bytes).to_string())
    }

    fn in_setup(&self, node: Option<usize>) -> Option<String> {
        node.map(|node| text::printable(self.graph.name(node)))
    }
}

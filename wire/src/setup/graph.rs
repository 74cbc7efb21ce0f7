//! A topology by numbers.

use super::{NodeKind, Topology};
use crate::{Mac, Port};
use smallvec::SmallVec;
use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

/// Nodes are numbered in the order of their names, and links in that of their list.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Vertex>,
    owners: BTreeMap<IpAddr, usize>,
    ids: HashMap<u32, usize>,
}

#[derive(Clone, Debug)]
struct Vertex {
    name: String,
    is_host: bool,
    id: u32,
    mac: Mac,
    addresses: SmallVec<[IpAddr; 1]>,
    ports: Vec<Neighbour>,
}

/// What a port is cabled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neighbour {
    pub link: usize,
    pub node: usize,
    /// The neighbour's own.
    pub port: Port,
}

impl Graph {
    /// It leaves out a link that [`Topology::check`] would refuse for its ends.
    pub fn new(topology: &Topology) -> Self {
        let mut graph = Self::default();
        let given = topology.nodes.values().enumerate();
        graph.ids = given.filter_map(|(index, node)| Some((node.id?, index))).collect();
        let mut spare_id = 1;
        for (index, (name, node)) in topology.nodes.iter().enumerate() {
            while graph.ids.contains_key(&spare_id) {
                spare_id += 1;
            }
            let id = node.id.unwrap_or(spare_id);
            let [a, b, c, d] = id.to_be_bytes();
            graph.ids.insert(id, index);
            graph.owners.extend(node.addresses.iter().map(|&address| (address, index)));
            graph.nodes.push(Vertex {
                name: name.clone(),
                is_host: node.kind == NodeKind::Host,
                id,
                mac: node.mac.unwrap_or(Mac([0x02, 0xFA, a, b, c, d])),
                addresses: node.addresses[..].into(),
                ports: Vec::new(),
            });
        }
        for (link, ends) in topology.links.iter().map(|link| &link.ends).enumerate() {
            if let [Some(one), Some(other)] = ends.each_ref().map(|name| graph.index(name))
                && one != other
            {
                let end = |node| Neighbour { link, node, port: graph.ports(node).len() as Port };
                let (near, far) = (end(one), end(other));
                graph.nodes[one].ports.push(far);
                graph.nodes[other].ports.push(near);
            }
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.nodes.binary_search_by(|node| node.name.as_str().cmp(name)).ok()
    }

    pub fn name(&self, node: usize) -> &str {
        &self.nodes[node].name
    }

    #[inline]
    pub fn is_host(&self, node: usize) -> bool {
        self.nodes[node].is_host
    }

    /// A node without one takes the lowest that is free.
    #[inline]
    pub fn id(&self, node: usize) -> u32 {
        self.nodes[node].id
    }

    /// For a node without one, `02:fa` and its id.
    pub fn mac(&self, node: usize) -> Mac {
        self.nodes[node].mac
    }

    #[inline]
    pub fn addresses(&self, node: usize) -> &[IpAddr] {
        &self.nodes[node].addresses
    }

    #[inline]
    pub fn ports(&self, node: usize) -> &[Neighbour] {
        &self.nodes[node].ports
    }

    /// The node that has an address.
    pub fn owner(&self, address: IpAddr) -> Option<usize> {
        self.owners.get(&address).copied()
    }

    pub fn with_id(&self, id: u32) -> Option<usize> {
        self.ids.get(&id).copied()
    }
}

//! What all nodes of a fabric share.

use foldhash::HashMap;
use sinckit_wire::{
    ArIndicator, CTag, CongestionMode, CongestionSetup, Graph, IndicatorKind, Nanos, Port, Profile,
    Routes, Setup, Topology, text,
};
use std::cell::{OnceCell, RefCell};
use std::net::IpAddr;
use std::rc::Rc;

/// The profile, the topology, and the routes for each state of the links.
#[derive(Debug)]
pub struct Plan {
    pub(super) profile: Profile,
    pub(super) congestion: CongestionSetup,
    pub(super) topology: Topology,
    seed: u64,
    graph: Graph,
    /// Apart, so that a table is small enough to stay in the processor's cache.
    ipv4_owners: HashMap<u32, u32>,
    ipv6_owners: HashMap<u128, u32>,
    changes: Vec<Nanos>,
    /// With all links up, and then after each change.
    routes: Vec<OnceCell<Routes>>,
    /// Shared, so that the buffer that one node has just sent is still cached when the next needs one.
    spare_buffers: RefCell<Vec<Vec<u8>>>,
}

/// A time in which no link changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Phase {
    index: usize,
    pub end: Nanos,
}

impl Plan {
    /// `seed` salts the hash of ECMP and the lots of ECN.
    pub fn new(profile: &Profile, setup: &Setup, seed: u64) -> Result<Rc<Self>, String> {
        let graph = Graph::new(&setup.topology);
        let kind = profile.ccm.kind;
        let is_nameless = |&node: &usize| {
            let fits = |address: &IpAddr| address.is_ipv4() == (kind == IndicatorKind::Ipv4);
            !graph.is_host(node) && !graph.addresses(node).iter().any(fits)
        };
        if setup.congestion.mode == CongestionMode::Coordinated
            && kind != IndicatorKind::Id
            && let Some(node) = (0..graph.len()).find(is_nameless)
        {
            return Err(format!(
                "the switch `{}` has no address of the IP version that the profile's `ccm.kind` \
                 puts in the AR indicator",
                text::excerpt(graph.name(node))
            ));
        }
        if setup.congestion.mode == CongestionMode::Coordinated && kind == IndicatorKind::Id {
            for node in (0..graph.len()).filter(|&node| !graph.is_host(node)) {
                let tag = CTag { cc: false, indicator: ArIndicator::Id(graph.id(node)) };
                let blame =
                    |why| format!("the switch `{}`: {why}", text::excerpt(graph.name(node)));
                profile.ccm.tag.write(tag, &mut Vec::new()).map_err(blame)?;
            }
        }
        let (mut ipv4_owners, mut ipv6_owners) = (HashMap::default(), HashMap::default());
        for node in 0..graph.len() {
            for address in graph.addresses(node) {
                match address {
                    IpAddr::V4(address) => ipv4_owners.insert(address.to_bits(), node as u32),
                    IpAddr::V6(address) => ipv6_owners.insert(address.to_bits(), node as u32),
                };
            }
        }
        let changes = setup.topology.changes();
        Ok(Rc::new(Self {
            profile: profile.in_lab(setup),
            congestion: setup.congestion.clone(),
            topology: setup.topology.clone(),
            seed,
            ipv4_owners,
            ipv6_owners,
            routes: vec![OnceCell::new(); changes.len() + 1],
            changes,
            graph,
            spare_buffers: RefCell::default(),
        }))
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn routes_at(&self, time: Nanos) -> &Routes {
        self.routes_in(self.phase_at(time).index)
    }

    pub(super) fn phase_at(&self, time: Nanos) -> Phase {
        let index = self.changes.partition_point(|&change| change <= time);
        Phase { index, end: self.changes.get(index).copied().unwrap_or(Nanos::MAX) }
    }

    #[inline]
    fn routes_in(&self, phase: usize) -> &Routes {
        self.routes[phase].get_or_init(|| {
            let start = phase.checked_sub(1).map(|change| self.changes[change]);
            Routes::new(&self.graph, |link| start.is_none_or(|at| self.topology.is_up(link, at)))
        })
    }

    /// The next hops, and the one among them that a hash picks. A failure elsewhere leaves that be.
    #[inline]
    pub(super) fn paths(
        &self,
        phase: Phase,
        (from, to): (usize, usize),
        hash: u64,
    ) -> Option<(&[Port], Port)> {
        let pick = |ports: &[Port], bits: u32| {
            ports.get(((u64::from(bits) * ports.len() as u64) >> 32) as usize).copied()
        };
        let ports = self.routes_in(phase.index).next_hops(from, to);
        if phase.index == 0 {
            return Some((ports, pick(ports, hash as u32)?));
        }
        let usual = pick(self.routes_in(0).next_hops(from, to), hash as u32);
        let kept = usual.filter(|port| ports.contains(port));
        Some((ports, kept.or(pick(ports, (hash >> 32) as u32))?))
    }

    #[inline]
    pub(super) fn is_up(&self, link: usize, time: Nanos) -> bool {
        self.changes.is_empty() || self.topology.is_up(link, time)
    }

    #[inline]
    pub(super) fn owner(&self, address: IpAddr) -> Option<usize> {
        let node = match address {
            IpAddr::V4(address) => self.ipv4_owners.get(&address.to_bits()),
            IpAddr::V6(address) => self.ipv6_owners.get(&address.to_bits()),
        };
        node.map(|&node| node as usize)
    }

    /// A node's first address of the IP version of `other`.
    pub(super) fn address_like(&self, node: usize, other: IpAddr) -> Option<IpAddr> {
        self.graph.addresses(node).iter().copied().find(|own| own.is_ipv4() == other.is_ipv4())
    }

    /// Differs between nodes, lest each tier repeat the choice of the one before.
    pub(super) fn salt(&self, node: usize) -> u64 {
        mix(mix(self.seed) ^ node as u64)
    }

    /// It is empty.
    #[inline]
    pub(super) fn buffer(&self) -> Vec<u8> {
        self.spare_buffers.borrow_mut().pop().unwrap_or_default()
    }

    #[inline]
    pub(super) fn copy(&self, bytes: &[u8]) -> Vec<u8> {
        let mut buffer = self.buffer();
        buffer.extend_from_slice(bytes);
        buffer
    }

    #[inline]
    pub(super) fn recycle(&self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.spare_buffers.borrow_mut().push(buffer);
    }
}

/// One step of SplitMix64. Unlike a library's hasher, it is the same in every release.
#[inline]
pub(super) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

//! Turns the names of a topology's nodes into addresses, and into a port of its device.

use crate::problem::{At, Problem, Result, forbid};
use crate::script::Scalar;
use crate::workload::Site;
use sinckit_wire::yaml::Path;
use sinckit_wire::{Graph, IndicatorKind, Port, Routes, TagCarrier, Topology, text};
use std::net::IpAddr;

pub(crate) struct Lab {
    graph: Graph,
    device: Option<usize>,
}

impl Lab {
    pub fn new(topology: &Topology) -> Self {
        Self { graph: Graph::new(topology), device: topology.device_index() }
    }

    fn node(&self, name: &str, path: &Path) -> Result<usize> {
        let known = (0..self.graph.len()).map(|node| self.graph.name(node));
        self.graph.index(name).ok_or_else(|| text::unknown("node", name, known)).at(path)
    }

    pub fn address(&self, name: &str, is_ipv6: bool, path: &Path) -> Result<IpAddr> {
        let addresses = self.graph.addresses(self.node(name, path)?);
        addresses.iter().copied().find(|address| address.is_ipv6() == is_ipv6).ok_or_else(|| {
            let (name, version) = (text::excerpt(name), if is_ipv6 { 6 } else { 4 });
            Problem::new(path, format!("`{name}` has no IPv{version} address in the topology"))
        })
    }

    /// Addresses the entry's frames. Gives the device's port towards `from`, on which they come in.
    pub fn place(
        &self,
        site: &mut Site<'_>,
        [from, to]: [Option<&String>; 2],
    ) -> Result<Option<Port>> {
        let Site { keys, path, wrapping, .. } = site;
        forbid(path, &[("src", from.and(keys.src).is_some())], "does not go with `from`")?;
        forbid(path, &[("dst", to.and(keys.dst).is_some())], "does not go with `to`")?;
        let (envelope, carrier) = (&mut wrapping.envelope, site.profile.ccm.carrier);
        let is_open = keys.ip.is_none() && from.is_some() && to.is_some();
        let is_ipv6 =
            envelope.endpoints.src.is_ipv6() || is_open && carrier == TagCarrier::Ipv6Option;
        if let Some(name) = to {
            envelope.endpoints.dst = self.address(name, is_ipv6, &path.key("to"))?;
        }
        let Some(name) = from else { return Ok(None) };
        envelope.endpoints.src = self.address(name, is_ipv6, &path.key("from"))?;
        let Some(device) = self.device else { return Ok(None) };
        let (routes, sender) = (Routes::new(&self.graph, |_| true), self.node(name, path)?);
        let port = keys.port.map(|&port| port.into());
        let port = port.or(routes.next_hops(device, sender).first().copied());
        let unreached = "give a node from which a path leads to the device";
        let port: Port = port.ok_or(unreached).at(&path.key("from"))?;
        let ports = self.graph.ports(device);
        let lacks =
            || format!("the device has {}, from 0", text::count(ports.len() as u64, "port"));
        let neighbour = ports.get(port as usize).ok_or_else(lacks).at(&path.key("port"))?;
        envelope.src_mac = keys.src_mac.copied().unwrap_or(self.graph.mac(neighbour.node));
        envelope.dst_mac = keys.dst_mac.copied().unwrap_or(self.graph.mac(device));
        Ok(Some(port))
    }

    /// The AR indicator that names a node, or the id or the address that is given in its place.
    pub fn indicator(&self, given: &Scalar, kind: IndicatorKind, path: &Path) -> Result<String> {
        let name = given.text.as_str();
        match (kind, given.integer(), name.parse::<IpAddr>()) {
            (IndicatorKind::Id, Some(id), _) => {
                u32::try_from(id).map(|id| id.to_string()).map_err(|_| "an id has 32 bits").at(path)
            }
            (IndicatorKind::Ipv4, _, Ok(address @ IpAddr::V4(_)))
            | (IndicatorKind::Ipv6, _, Ok(address @ IpAddr::V6(_))) => Ok(address.to_string()),
            (_, Some(_), _) | (_, _, Ok(_)) => {
                Err(Problem::unsupported(path, "the profile's `ccm.kind` is another; name a node"))
            }
            (IndicatorKind::Id, ..) => Ok(self.graph.id(self.node(name, path)?).to_string()),
            _ => Ok(self.address(name, kind == IndicatorKind::Ipv6, path)?.to_string()),
        }
    }
}

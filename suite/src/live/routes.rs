//! Checks that a CCM switch is cabled and routes as its topology says.

use super::TRIES_OF_A_PATH;
use super::probe::{Probe, SHORT};
use super::tester::Tester;
use super::wiring::Station;
use crate::{Error, Trial};
use sinckit_wire::{Graph, Port, Routes, TagCarrier};

impl Tester {
    /// Gives why the trial would say nothing of the device.
    pub fn check_routes(&mut self, trial: &Trial<'_>) -> Result<Option<String>, Error> {
        for [from, to] in &ways(trial) {
            let fate = self.probe(&[Probe { from, to, ip_len: SHORT }], TRIES_OF_A_PATH, 0)?;
            if !fate[0].has_arrived {
                let fate = fate[0].heard_on.first().map_or("does not arrive".into(), |&port| {
                    format!("arrives on {} instead", self.wiring.name(port))
                });
                return Ok(Some(format!(
                    "plain {}, for {}, {fate}: check the device's routes, and that the ports are \
                     in the order of its links",
                    self.describe(from, to),
                    to.ip
                )));
            }
        }
        Ok(None)
    }
}

/// From each port to each other port that is the only way to some host.
fn ways(trial: &Trial<'_>) -> Vec<[Station; 2]> {
    let topology = &trial.setup.topology;
    let Some(device) = topology.device_index() else { return Vec::new() };
    let graph = Graph::new(topology);
    let routes = Routes::new(&graph, |_| true);
    let is_ipv6 = trial.profile.ccm.carrier == TagCarrier::Ipv6Option;
    let behind = |port: Port, is_sole: bool, mac| {
        let leads = |ports: &[Port]| ports.contains(&port) && (!is_sole || ports.len() == 1);
        let hosts = (0..graph.len()).filter(|&node| graph.is_host(node));
        let hosts = hosts.filter(|&host| leads(routes.next_hops(device, host)));
        let ip =
            *hosts.flat_map(|host| graph.addresses(host)).find(|ip| ip.is_ipv6() == is_ipv6)?;
        Some(Station { port, mac, ip, vlans: Vec::new() })
    };
    let ports = || graph.ports(device).iter().zip(0..);
    let senders = ports().filter_map(|(peer, port)| behind(port, false, graph.mac(peer.node)));
    let receivers: Vec<Station> =
        ports().filter_map(|(_, port)| behind(port, true, graph.mac(device))).collect();
    let pairs = senders.flat_map(|from| receivers.iter().map(move |to| [from.clone(), to.clone()]));
    pairs.filter(|[from, to]| from.port != to.port).collect()
}

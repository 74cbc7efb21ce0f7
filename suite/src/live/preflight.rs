//! Checks the lab with plain UDP, so that its faults are not laid at the device's door.

use super::probe::{Probe, SHORT};
use super::tester::Tester;
use super::wiring::{PLAIN_ADDRESSES, Station};
use crate::Error;
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Mac, Nanos, Port, text};

const TRIES: u32 = 20;
const TRIES_OF_A_SIZE: u32 = 3;
/// For copies that a loop brings.
const LINGER: Nanos = 20 * MILLISECOND;
const BURST: usize = 16;

impl Tester {
    /// Gives a line on what it found to work.
    pub fn preflight(&mut self) -> Result<String, Error> {
        let (wiring, last) = (self.wiring.clone(), self.wiring.destination());
        let mut versions: Vec<_> = PLAIN_ADDRESSES.into();
        versions.retain(|&[like, _]| wiring.network(0, like).is_some());
        if versions.is_empty() {
            versions.push(PLAIN_ADDRESSES[0]);
        }
        let mtu = wiring.mtu().unwrap_or_default();
        for [source, destination] in versions {
            let host = |port: Port, ip| {
                let mac = Mac([0x02, b'P', 0, 0, 0, port as u8]);
                wiring.station(Station { port, mac, ip, vlans: Vec::new() }, 0)
            };
            for port in 0..last {
                let (near, far) = (host(port, source), host(last, destination));
                // A bridge may remember the far host on another port, from a run with other ports.
                self.probe(&[Probe { from: &far, to: &near, ip_len: SHORT }], 1, 0)?;
                for (from, to) in [(&near, &far), (&far, &near)] {
                    self.check_cabling(from, to)?;
                    self.check_mtu(from, to, mtu as usize)?;
                    self.check_merging(from, to)?;
                }
            }
        }
        Ok(format!(
            "preflight: plain UDP is {} both ways between {} and {}, with an MTU of {mtu}",
            if wiring.is_routed() { "routed" } else { "bridged" },
            wiring.names[..last as usize].join(", "),
            wiring.name(last)
        ))
    }

    fn check_cabling(&mut self, from: &Station, to: &Station) -> Result<(), Error> {
        let fate = self.probe(&[Probe { from, to, ip_len: SHORT }], TRIES, LINGER)?.remove(0);
        let path = self.describe(from, to);
        let copies = fate.heard_on.iter().filter(|&&port| port == to.port).count();
        let problem = match fate.heard_on.first() {
            _ if copies == 1 => return Ok(()),
            _ if copies > 1 => {
                format!("arrives {copies} times: the cabling has a loop, or a mirror is on")
            }
            Some(&port) => format!(
                "arrives on {} instead: check the cables and the order of the ports",
                self.wiring.name(port)
            ),
            None if self.wiring.is_routed() => "does not arrive, though the gateways answer: \
                check the device's routes, and the setup's `addresses`"
                .into(),
            None => {
                "does not arrive: check the cables, and that both of the device's ports forward \
                in one VLAN (spanning tree can take 30 s). For a device that routes, give the \
                setup's `ports` a `gateway`"
                    .into()
            }
        };
        Err(Error::Lab(format!("plain {path} {problem}")))
    }

    fn check_mtu(&mut self, from: &Station, to: &Station, mtu: usize) -> Result<(), Error> {
        let mut carries = |ip_len| -> Result<bool, Error> {
            Ok(self.probe(&[Probe { from, to, ip_len }], TRIES_OF_A_SIZE, 0)?[0].has_arrived)
        };
        if carries(mtu)? {
            return Ok(());
        }
        let (mut good, mut bad) = (SHORT, mtu);
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            *if carries(middle)? { &mut good } else { &mut bad } = middle;
        }
        Err(Error::Lab(format!(
            "plain {} arrives only up to an MTU of {good}, but the tester's is {mtu}: raise the \
             device's, or give the setup's `ports` `mtu: {good}`",
            self.describe(from, to)
        )))
    }

    /// An offload merges the packets of one flow that come back to back.
    fn check_merging(&mut self, from: &Station, to: &Station) -> Result<(), Error> {
        let fates =
            self.probe(&vec![Probe { from, to, ip_len: SHORT }; BURST], TRIES_OF_A_SIZE, 0)?;
        let (path, name) = (self.describe(from, to), self.wiring.name(to.port));
        if fates.iter().any(|fate| fate.was_merged) {
            return Err(Error::Lab(format!(
                "an offload merges the packets of plain {path}: run `sudo ethtool -K {} gro off lro off`",
                text::shell_word(name)
            )));
        }
        match fates.iter().filter(|fate| !fate.has_arrived).count() {
            0 => Ok(()),
            lost => Err(Error::Lab(format!(
                "{lost} of {BURST} packets of plain {path} are lost again and again: check the \
                 cables, and the device for a rate limit"
            ))),
        }
    }
}

//! A node between real ports, as a learning bridge.

mod table;

use crate::variations::FLOODING;
use crate::{Behaviour, DESTINATION_PORT, Node, Sink, keeps_ports, node};
use sinckit_wire::{Frame, LinkType, Nanos, Origin, Packet, Port, Profile, Role, Setup, text};
use table::{Ends, Table};

/// Puts a [`node()`] between ports that count from 0, none of which is known to face the destination.
///
/// What the node sends on goes where its destination MAC was last seen in that VLAN, or else to
/// every port, but never back. Only an L=1 result leaves on the port that its request came in on.
///
/// A node that [`keeps_ports`] gets and sends its frames as they are, with nothing learnt.
///
/// As a NIC would, it completes the checksums that a sender on this machine left open. An output's
/// `origin.file` is 1 more than the port of the frame that caused it, and 0 for the node's own.
pub struct Bridge {
    node: Box<dyn Node>,
    fabric: Fabric,
    role: Role,
    profile: Profile,
    behaviour: Behaviour,
    packet: Packet,
    bytes: Vec<u8>,
}

struct Fabric {
    ports: Port,
    table: Table,
    /// It forwards as if it had learnt nothing.
    floods: bool,
    /// The node chooses the port.
    is_bypassed: bool,
}

impl Bridge {
    /// It fails as [`node()`] does, or if there is no port.
    pub fn new(
        ports: Port,
        role: Role,
        profile: &Profile,
        setup: &Setup,
        behaviour: &Behaviour,
    ) -> Result<Self, String> {
        if ports == 0 {
            return Err("a bridge needs a port".into());
        }
        // Here flooding is the bridge's doing, since only it knows the ports.
        let mut behaviour = behaviour.clone();
        let floods = behaviour.variations.iter().any(|variation| variation.name == FLOODING);
        behaviour.variations.retain(|variation| variation.name != FLOODING);
        Ok(Self {
            node: node(role, profile, setup, &behaviour)?,
            fabric: Fabric {
                ports,
                table: Table::default(),
                floods,
                is_bypassed: routes(ports, role, setup)?,
            },
            role,
            profile: profile.in_lab(setup),
            behaviour,
            packet: Packet::default(),
            bytes: Vec::new(),
        })
    }

    /// Starts afresh under another setup, and keeps only the addresses that it has learnt. What the
    /// node held is gone, unless its timers were run out first.
    pub fn restart(&mut self, setup: &Setup) -> Result<(), String> {
        self.fabric.is_bypassed = routes(self.fabric.ports, self.role, setup)?;
        self.node = node(self.role, &self.profile, setup, &self.behaviour)?;
        self.profile = self.profile.in_lab(setup);
        Ok(())
    }
}

/// Whether the node chooses its ports, which must then be as many as the bridge's.
fn routes(ports: Port, role: Role, setup: &Setup) -> Result<bool, String> {
    match keeps_ports(role, setup) {
        Some(needed) if needed != ports => Err(format!(
            "this {role} has {}, not {ports}: one for each of its links in the setup's `topology`, \
             in their order",
            text::count(needed.into(), "port")
        )),
        needed => Ok(needed.is_some()),
    }
}

impl Node for Bridge {
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        self.run_until(frame.time, sink);
        let is_ours = frame.link == LinkType::ETHERNET && frame.port < self.fabric.ports;
        let Some(ends) = Ends::of(frame.bytes).filter(|_| is_ours) else { return };
        if !self.fabric.is_bypassed {
            self.fabric.table.learn(ends.source, frame.port, frame.time);
            if ends.destination.is_link_local() {
                return;
            }
        }
        frame.bytes.clone_into(&mut self.bytes);
        self.packet.rewalk(frame, &self.profile);
        self.packet.complete_checksums(&mut self.bytes);
        // A frame keeps its origin for as long as the node holds it, and so its port.
        let origin = Origin { file: DESTINATION_PORT + 1 + frame.port, ..frame.origin };
        let port = if self.fabric.is_bypassed { frame.port } else { origin.file };
        let frame = Frame { bytes: &self.bytes, port, origin, ..*frame };
        self.node.receive(&frame, &mut |output| self.fabric.send(output, sink));
    }

    fn deadline(&self) -> Option<Nanos> {
        self.node.deadline()
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        self.node.expire(now, &mut |output| self.fabric.send(output, sink));
    }

    fn overflow(&self) -> Option<String> {
        self.node.overflow()
    }
}

impl Fabric {
    #[inline]
    fn send(&self, frame: &Frame<'_>, sink: &mut Sink<'_>) {
        if self.is_bypassed {
            return sink(frame);
        }
        if frame.port != DESTINATION_PORT {
            return sink(&Frame { port: (frame.port - 1) % self.ports, ..*frame });
        }
        let ends = Ends::of(frame.bytes).filter(|_| !self.floods);
        let known = ends.and_then(|ends| self.table.find(ends.destination, frame.time));
        let arrival = frame.origin.file.checked_sub(1);
        for port in known.map_or(0..self.ports, |port| port..port + 1) {
            if Some(port) != arrival {
                sink(&Frame { port, ..*frame });
            }
        }
    }
}

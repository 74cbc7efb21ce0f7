//! The ports of a node that chooses among them itself, over capture files.

use super::warn;
use crate::{Lab, files};
use anyhow::bail;
use sinckit_replay::Writer;
use sinckit_wire::text::count;
use sinckit_wire::{Frame, LinkType, Port, Role};
use std::path::Path;

pub struct Routing {
    role: Role,
    ports: Port,
}

impl Routing {
    /// Gives the output an interface for each port, also for a silent one.
    pub fn new(role: Role, lab: &Lab, writer: &mut Writer) -> Option<Self> {
        let ports = sinckit_model::keeps_ports(role, &lab.setup)?;
        writer.name_ports(&vec![""; ports as usize]);
        if ports > 1 && !writer.keeps_ports() {
            warn("a pcap does not say on which port a frame left; a .pcapng does");
        }
        Some(Self { role, ports })
    }

    /// The interfaces of a single file are the ports, or else the files are.
    pub fn port_of(&self, frame: &Frame<'_>, paths: &[&Path], file: usize) -> anyhow::Result<Port> {
        let Self { role, ports } = *self;
        let port = if paths.len() == 1 { frame.port } else { file as Port };
        let problem = if frame.link != LinkType::ETHERNET {
            format!("the {role} needs Ethernet frames, and this has link type {}", frame.link.0)
        } else if paths.len() > 1 && frame.port > 0 {
            "of several files each is one port, and this has a second interface".into()
        } else if port >= ports {
            format!(
                "it is on port {port}, and the {role} has {}, from 0",
                count(ports.into(), "port")
            )
        } else {
            return Ok(port);
        };
        bail!("{}, frame {}: {problem}", files::name(paths[file]), frame.origin.number)
    }

    pub fn sum_up(&self, frames_out: u64) {
        let hint = match self.role {
            _ if frames_out > 0 => return,
            Role::CcmHost => "it answers only RoCEv2 to its address, such as a scenario's `read`",
            _ => "it routes only to the addresses in the setup's `topology`",
        };
        warn(format_args!("nothing left the {}: {hint}", self.role));
    }
}

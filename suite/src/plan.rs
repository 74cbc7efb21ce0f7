//! What a device must be programmed with for each case.

use crate::seen::Seen;
use crate::{Trial, Wiring, surroundings};
use serde::Serialize;
use sinckit_wire::{Group, IntSetup, Mac, Register, Role, Setup, Topology};
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

/// A run on a real device, before it starts.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub(crate) schema: u32,
    pub(crate) cases: Vec<Programme>,
    /// By the case's id: why it would not be run.
    pub(crate) skipped: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Programme {
    case: String,
    role: Role,
    /// The device must serve nothing but these groups and sources.
    exclusive: bool,
    groups: Vec<Served>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topology: Option<Topology>,
    #[serde(skip_serializing_if = "Option::is_none")]
    int: Option<IntSetup>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Served {
    group: u32,
    operations: BTreeSet<String>,
    codes: BTreeSet<u16>,
    sources: Vec<Member>,
    destination: Option<Place>,
    registers: Vec<Register>,
}

#[derive(Clone, Debug, Serialize)]
struct Member {
    id: u16,
    /// Of a member that sends.
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Clone, Debug, Serialize)]
struct Place {
    port: String,
    mac: Mac,
    address: IpAddr,
}

impl Programme {
    pub fn of(trial: &Trial<'_>, wiring: &Wiring) -> Self {
        let mut groups: BTreeMap<u32, (Served, BTreeMap<u16, Option<Place>>)> = BTreeMap::new();
        for (&group, listed) in trial.setup.groups.iter().filter(|_| trial.owns_setup) {
            groups.entry(group).or_default().1.extend(listed.sources.iter().map(|&id| (id, None)));
        }
        for frame in trial.frames {
            let Some(Seen { header, work, .. }) = Seen::find(&frame.frame(), trial.profile) else {
                continue;
            };
            let path = wiring.path(frame, trial.profile);
            let Some(path) = path.filter(|_| trial.setup.admits(header.group, header.source))
            else {
                continue;
            };
            let [from, to] = path.map(|host| Place {
                port: wiring.name(host.port).into(),
                mac: host.mac,
                address: host.ip,
            });
            let (served, members) = groups.entry(header.group).or_default();
            members.entry(header.source).or_default().get_or_insert(from);
            served.destination.get_or_insert(to);
            if let Some((operation, _)) = work {
                served.operations.insert(operation.to_string());
                served.codes.insert(header.op);
            }
        }
        let groups = groups.into_iter().map(|(group, (served, members))| Served {
            group,
            sources: members.into_iter().map(|(id, place)| Member { id, place }).collect(),
            registers: trial
                .setup
                .groups
                .get(&group)
                .map_or(Vec::new(), |one| one.registers.clone()),
            ..served
        });
        Self {
            case: trial.case.into(),
            role: trial.role,
            exclusive: trial.owns_setup,
            groups: groups.collect(),
            topology: trial.setup.topology.device.as_ref().map(|_| trial.setup.topology.clone()),
            int: trial.setup.int.clone().filter(|_| surroundings::is_int(trial.role)),
        }
    }

    /// The same as a setup, which the reference switch reads.
    pub fn setup(&self, trial: &Trial<'_>) -> Setup {
        let mut setup = trial.setup.clone();
        let group = |served: &Served| {
            let mut group: Group =
                trial.setup.groups.get(&served.group).cloned().unwrap_or_default();
            group.sources = served.sources.iter().map(|member| member.id).collect();
            (served.group, group)
        };
        if !self.exclusive {
            setup.groups = self.groups.iter().map(group).collect();
        }
        setup
    }
}

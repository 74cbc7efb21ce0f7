//! What the HPC master would do now. It keeps no jobs of its own, so advice that nobody follows
//! changes nothing.

use serde::Serialize;
use sinckit_latency::{Cluster, Controller, CostRow, CostTable, Master, Move};
use sinckit_latency::{Notification, NotificationKind, PortId};
use std::collections::{BTreeMap, BTreeSet};

/// The last notification of each port that is not calm. The controller clears a port that it
/// forgets, so they are bounded.
#[derive(Default)]
pub struct Alarms(BTreeMap<PortId, Notification>);

/// What advice is worked out from, on the thread of whoever asks.
pub struct Placement {
    pub costs: CostTable,
    master: Master,
    alarms: Vec<Notification>,
}

#[derive(Serialize)]
pub struct Advice<'a> {
    pub networks: Vec<Network<'a>>,
    alarms: Vec<Alarm<'a>>,
}

#[derive(Serialize)]
pub struct Network<'a> {
    network: u32,
    /// The node for a new job, if any has a free slot.
    place: Option<String>,
    /// The least risky first.
    nodes: Vec<&'a CostRow>,
}

#[derive(Serialize)]
struct Alarm<'a> {
    #[serde(flatten)]
    notification: &'a Notification,
    affected: Vec<String>,
    moves: Vec<Move>,
}

impl Alarms {
    pub fn take(&mut self, notification: &Notification) {
        match notification.kind {
            NotificationKind::Cleared => self.0.remove(&notification.port),
            _ => self.0.insert(notification.port, notification.clone()),
        };
    }

    pub fn placement(&self, cluster: &Cluster, controller: &Controller) -> Placement {
        let alarms = self.0.values().cloned().collect();
        Placement { costs: controller.costs(), master: Master::new(cluster), alarms }
    }
}

impl Placement {
    /// A new job is placed after the moves, so the two never claim one slot.
    pub fn advice(&self, only: Option<u32>) -> Advice<'_> {
        let (costs, mut master) = (&self.costs, self.master.clone());
        let alarms = self.alarms.iter().map(|notification| Alarm {
            notification,
            affected: self.master.affected(notification.port, costs),
            moves: master.notified(notification, costs),
        });
        let alarms = alarms.collect();
        // Longer than any job's name, so that it is new.
        let job = "-".repeat(master.jobs().map(|job| job.name.len()).max().unwrap_or(0) + 1);
        let ids: BTreeSet<u32> = costs.rows.iter().map(|row| row.virtual_network).collect();
        let networks = ids.into_iter().filter(|&id| only.is_none_or(|only| only == id)).map(|id| {
            let place = master.place(&job, id, costs).ok();
            master.finish(&job);
            Network { network: id, place, nodes: costs.advice(id) }
        });
        Advice { networks: networks.collect(), alarms }
    }
}

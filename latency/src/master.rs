//! The HPC master's side: it places jobs, and moves them away from trouble.

use crate::{Cluster, CostRow, CostTable, Notification, NotificationKind, PortId};
use serde::Serialize;
use sinckit_wire::{Nanos, text};
use std::collections::BTreeMap;
use std::fmt;

/// Moving takes time, so a better node costs at most this many hundredths of the present one.
const BETTER: u64 = 75;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Job {
    pub name: String,
    pub network: u32,
    pub node: String,
    #[serde(skip)]
    moved: Option<Nanos>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Move {
    pub job: String,
    pub from: String,
    pub to: String,
    /// The latency costs of the two.
    pub from_cost: u32,
    pub to_cost: u32,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [job, from, to] = [&self.job, &self.from, &self.to].map(|name| text::excerpt(name));
        write!(
            f,
            "move {job} from {from} (cost {}) to {to} (cost {})",
            self.from_cost, self.to_cost
        )
    }
}

/// A virtual machine. The order is that of preference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Machine {
    jobs: u32,
    last_turn: u64,
}

#[derive(Clone, Debug, Default)]
struct Pool {
    slots: u32,
    turn: u64,
    machines: BTreeMap<String, Machine>,
}

impl Pool {
    /// Among equal costs, the emptiest, and then each in turn.
    fn best<'a>(&self, network: u32, costs: &'a CostTable) -> Option<&'a CostRow> {
        let machine = |row: &CostRow| self.machines.get(&row.node).copied().unwrap_or_default();
        let rows = costs.rows.iter().filter(|row| row.virtual_network == network);
        let free = rows.filter(|row| machine(row).jobs < self.slots);
        free.min_by_key(|row| (row.latency_cost, machine(row)))
    }

    fn enter(&mut self, node: &str) {
        self.turn += 1;
        let machine = self.machines.entry(node.into()).or_default();
        *machine = Machine { jobs: machine.jobs + 1, last_turn: self.turn };
    }

    fn leave(&mut self, node: &str) {
        if let Some(machine) = self.machines.get_mut(node) {
            machine.jobs -= 1;
        }
    }
}

/// Each network has its own virtual machines, so what it does in one never changes another.
#[derive(Clone, Debug)]
pub struct Master {
    hold: Nanos,
    pools: BTreeMap<u32, Pool>,
    jobs: BTreeMap<String, Job>,
}

impl Master {
    /// It starts with the cluster's jobs.
    pub fn new(cluster: &Cluster) -> Self {
        let pools = cluster.networks().into_iter();
        let pools =
            pools.map(|(id, network)| (id, Pool { slots: network.slots, ..Pool::default() }));
        let mut master =
            Self { hold: cluster.hold.0, pools: pools.collect(), jobs: BTreeMap::new() };
        for (name, job) in &cluster.jobs {
            master.start(name, job.network, &job.node);
        }
        master
    }

    /// Gives the node: of those with a free slot, the one with the lowest latency cost.
    pub fn place(&mut self, job: &str, network: u32, costs: &CostTable) -> Result<String, String> {
        if self.jobs.contains_key(job) {
            return Err(format!("the job `{}` is already running", text::excerpt(job)));
        }
        let pool =
            self.pools.get(&network).ok_or_else(|| format!("there is no network {network}"))?;
        let best = pool.best(network, costs);
        let row = best.ok_or_else(|| format!("no node of network {network} has a free slot"))?;
        self.start(job, network, &row.node);
        Ok(row.node.clone())
    }

    /// Frees the job's slot, and gives it back if it was running.
    pub fn finish(&mut self, job: &str) -> Option<Job> {
        let job = self.jobs.remove(job)?;
        self.pools.get_mut(&job.network)?.leave(&job.node);
        Some(job)
    }

    /// By name.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.values()
    }

    /// The jobs that are sensitive to latency and depend on the port.
    pub fn affected(&self, port: PortId, costs: &CostTable) -> Vec<String> {
        self.exposed(port, costs).into_iter().map(|(job, _)| job).collect()
    }

    /// Moves each affected job for which there is a better node.
    pub fn notified(&mut self, notification: &Notification, costs: &CostTable) -> Vec<Move> {
        if notification.kind == NotificationKind::Cleared {
            return Vec::new();
        }
        let exposed = self.exposed(notification.port, costs).into_iter();
        exposed
            .filter_map(|(job, row)| self.relocate(&job, row, notification.time, costs))
            .collect()
    }

    fn start(&mut self, name: &str, network: u32, node: &str) {
        self.pools.entry(network).or_default().enter(node);
        let job = Job { name: name.into(), network, node: node.into(), moved: None };
        self.jobs.insert(name.into(), job);
    }

    fn exposed<'a>(&self, port: PortId, costs: &'a CostTable) -> Vec<(String, &'a CostRow)> {
        let rows = costs.rows.iter().filter(|row| row.latency_sensitive && row.depends_on(port));
        let with_jobs = rows.flat_map(|row| {
            let is_there = |job: &&Job| job.network == row.virtual_network && job.node == row.node;
            self.jobs().filter(is_there).map(move |job| (job.name.clone(), row))
        });
        with_jobs.collect()
    }

    fn relocate(
        &mut self,
        job: &str,
        from: &CostRow,
        now: Nanos,
        costs: &CostTable,
    ) -> Option<Move> {
        let job = self.jobs.get_mut(job)?;
        let pool = self.pools.get_mut(&job.network)?;
        let to = pool.best(job.network, costs)?;
        let is_held = job.moved.is_some_and(|moved| now.abs_diff(moved) < self.hold as u64);
        if is_held || 100 * u64::from(to.latency_cost) > BETTER * u64::from(from.latency_cost) {
            return None;
        }
        pool.leave(&from.node);
        pool.enter(&to.node);
        (job.node, job.moved) = (to.node.clone(), Some(now));
        Some(Move {
            job: job.name.clone(),
            from: from.node.clone(),
            to: to.node.clone(),
            from_cost: from.latency_cost,
            to_cost: to.latency_cost,
        })
    }
}

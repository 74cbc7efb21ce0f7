//! The flags that say what to watch.

use super::Plan;
use super::supply::Supply;
use crate::{Lab, files, reel};
use sinckit_latency::{Cluster, Model};
use sinckit_monitor::Config;
use sinckit_sim::Scenario;
use sinckit_wire::text;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEMO: &str = include_str!("demo.yaml");

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("supply").required(true))]
pub struct Inputs {
    /// Captures, merged by time, or `-` for standard input
    #[arg(value_name = "FILE", group = "supply")]
    files: Vec<PathBuf>,

    /// An interface to watch; repeat it, one for each port
    #[arg(short, long = "interface", value_name = "IF", group = "supply", num_args = 1..)]
    interfaces: Vec<String>,

    /// Collect telemetry reports on this UDP address, like 192.0.2.1:32766; a port alone is on
    /// loopback
    #[arg(long, value_name = "ADDRESS", group = "supply", value_parser = Self::address)]
    collect: Option<SocketAddr>,

    /// Run this scenario of `sim`, and watch its links
    #[arg(long, value_name = "SCENARIO", group = "supply")]
    sim: Option<PathBuf>,

    /// Watch a simulated fabric with a stall, congestion and a faulty switch
    #[arg(long, group = "supply")]
    demo: bool,

    /// The compute nodes, virtual networks and latency thresholds of the cost table
    #[arg(long, value_name = "FILE")]
    cluster: Option<PathBuf>,

    /// A model from `latency train`, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Do not run the verifier
    #[arg(long)]
    no_verify: bool,
}

impl Inputs {
    /// A port alone is on loopback.
    pub fn address(given: &str) -> Result<SocketAddr, String> {
        let on_loopback = given.trim_start_matches("localhost").trim_start_matches(':').parse();
        (on_loopback.map(|port| SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port)))
            .or_else(|_| given.parse())
            .map_err(|_| "write it like 9000, 192.0.2.1:9000 or [2001:db8::1]:9000".into())
    }

    /// The files that it reads.
    pub fn paths(&self) -> Vec<&Path> {
        let others = [&self.sim, &self.cluster, &self.model].into_iter().flatten();
        self.files.iter().chain(others).map(PathBuf::as_path).collect()
    }

    pub fn plan(&self, lab: &Lab) -> anyhow::Result<Plan> {
        let mut config = Config::default();
        if let Some(path) = &self.cluster {
            config.cluster = files::read_yaml(path, Cluster::parse)?;
        }
        if let Some(path) = &self.model {
            config.model = files::read_yaml(path, Model::parse)?;
        }
        let (names, supply) = self.supply(lab)?;
        let title = text::printable(&names.join(", "));
        config.files = if self.files.is_empty() { vec![title.clone()] } else { names };
        Ok(Plan {
            title,
            supply,
            profile: lab.profile.clone(),
            setup: lab.setup.clone(),
            config,
            verifies: !self.no_verify,
        })
    }

    fn supply(&self, lab: &Lab) -> anyhow::Result<(Vec<String>, Supply)> {
        let setup = lab.setup_file.is_some().then_some(&lab.setup);
        let parse = |file: &str, text: &[u8]| Scenario::parse_in(file, text, &lab.profile, setup);
        let simulated = |name: &str, scenario| {
            (vec![format!("{name} (simulated)")], Supply::Simulation(Arc::new(scenario)))
        };
        Ok(match (self.collect, &self.sim) {
            (Some(address), _) => {
                let supply = Supply::Collector(address, lab.profile.int.report_port);
                (vec![format!("udp {address}")], supply)
            }
            (_, Some(path)) => simulated(&files::name(path), files::read_yaml(path, parse)?),
            _ if self.demo => simulated("demo", parse("the demo", DEMO.as_bytes())?),
            _ if self.files.is_empty() => (
                self.interfaces.clone(),
                Supply::Interfaces(self.interfaces.clone(), lab.dialects.clone()),
            ),
            _ => {
                let names = self.files.iter().map(|path| files::name(path)).collect();
                (names, Supply::Files(reel::sets(&self.files, 0)?, lab.dialects.clone()))
            }
        })
    }
}

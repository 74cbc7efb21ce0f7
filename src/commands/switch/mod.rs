//! `sinckit switch`

mod captures;
mod dialects;
mod live;
mod outlet;
mod punctuality;
mod routing;
pub mod sockets;
mod telemetry;

pub use outlet::Outlet;

use super::seconds;
use crate::{Lab, Status, files, tell};
use anyhow::{anyhow, bail};
use clap::ArgGroup;
use sinckit_model::{Behaviour, Fault, Variation};
use sinckit_wire::units::Span;
use sinckit_wire::{Role, Setup, TunnelKind};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  sinckit switch --in in.pcapng -o out.pcapng --fault stale-slot
  sinckit switch --port eth1 --port eth2
  sinckit switch --role ingress-proxy --tunnel geneve --in hosts.pcap -o tunnel.pcap
  sinckit switch --role destination --list-faults
  sinckit switch --role ccm-switch --in in.pcapng -o out.pcapng --fault never-released
  sinckit switch --role int-source --in hosts.pcap -o with-int.pcapng

Live, it prints `ready` once its ports are open, and runs until Ctrl-C. SIGHUP makes it read the
--setup file again and start afresh.";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    group(ArgGroup::new("work").required(true)),
    group(ArgGroup::new("live").args(["ports", "setup_ports"]))
)]
pub struct Args {
    /// What goes in: a file, or a pcapng interface, is one port
    #[arg(long = "in", value_name = "FILE", num_args = 1.., group = "work", requires = "output",
          help_heading = "Over files")]
    inputs: Vec<PathBuf>,

    /// What comes out, as .pcap or .pcapng
    #[arg(short, long, value_name = "FILE", help_heading = "Over files",
          conflicts_with_all = ["live", "list_faults", "list_variations"])]
    output: Option<PathBuf>,

    /// How long a frame takes through the node
    #[arg(
        long,
        value_name = "TIME",
        default_value = "1us",
        conflicts_with = "live",
        help_heading = "Over files"
    )]
    latency: Span,

    /// Run live on this interface, as a learning bridge or as a node of the setup's topology;
    /// repeat it for each port
    #[arg(long = "port", value_name = "IF", group = "work", help_heading = "Live")]
    ports: Vec<String>,

    /// Run live on the interfaces of the setup's `ports`
    #[arg(long, group = "work", help_heading = "Live")]
    setup_ports: bool,

    /// Stop after this many seconds, or after a time like 500ms
    #[arg(long, value_name = "TIME", value_parser = seconds::span, help_heading = "Live",
          conflicts_with_all = ["inputs", "list_faults", "list_variations"])]
    duration: Option<Span>,

    /// switch, ingress-proxy, egress-proxy, destination (which finishes what a switch left),
    /// ccm-switch, ccm-host, int-source, int-transit or int-sink
    #[arg(long, value_name = "ROLE", default_value = "switch")]
    role: Role,

    /// A proxy's tunnel, in place of the setup's: nsh (the default), nsh-ethernet, mpls, geneve,
    /// geneve-ethernet or lisp
    #[arg(long, value_name = "KIND")]
    tunnel: Option<TunnelKind>,

    /// Give the node a fault; repeat it for several
    #[arg(long = "fault", value_name = "NAME", value_parser = Fault::named)]
    faults: Vec<&'static Fault>,

    /// Make the node differ in a legal way; repeat it for several
    #[arg(long = "variation", value_name = "NAME", value_parser = Variation::named)]
    variations: Vec<&'static Variation>,

    /// For the variations that draw lots
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Print the role's faults, one a line
    #[arg(long, group = "work")]
    list_faults: bool,

    /// Print the role's legal variations, one a line
    #[arg(long, group = "work")]
    list_variations: bool,
}

impl Args {
    fn behaviour(&self) -> Behaviour {
        let (faults, variations) = (self.faults.clone(), self.variations.clone());
        Behaviour { faults, variations, seed: self.seed }
    }

    fn is_proxy(&self) -> bool {
        matches!(self.role, Role::IngressProxy | Role::EgressProxy)
    }

    fn with_tunnel(&self, setup: &Setup) -> Setup {
        let mut setup = setup.clone();
        setup.tunnel.kind = self.tunnel.unwrap_or(setup.tunnel.kind);
        setup
    }
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    // A role, a fault or a variation that does not fit is refused before anything is opened.
    sinckit_model::node(args.role, &lab.profile, &lab.setup, &args.behaviour())
        .map_err(|why| anyhow!(why))?;
    if args.tunnel.is_some() && !args.is_proxy() {
        bail!(
            "a {} serves every tunnel; --tunnel is for --role ingress-proxy or egress-proxy",
            args.role
        );
    }
    let tunnel = args.with_tunnel(&lab.setup).tunnel.kind;
    if args.role == Role::IngressProxy && !lab.profile.limits.allows_tunnel(tunnel) {
        bail!("the profile's `limits.tunnels` lacks {tunnel}; pick another with --tunnel");
    }
    match &args.output {
        Some(output) => match captures::run(&args, output, lab) {
            Err(error)
                if error.downcast_ref().is_some_and(sinckit_replay::Error::is_broken_pipe) => {}
            result => result?,
        },
        None if args.list_faults => {
            list(Fault::of(args.role).iter().map(|fault| (fault.name, fault.summary)))?;
        }
        None if args.list_variations => {
            let fitting = Variation::of(args.role);
            list(fitting.map(|variation| (variation.name, variation.summary)))?;
        }
        None => live::run(&args, lab)?,
    }
    Ok(Status::Done)
}

fn list<'a>(rows: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> anyhow::Result<()> {
    let width = rows.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = rows.map(|(name, summary)| format!("{name:width$}  {summary}\n"));
    files::print(&lines.collect::<String>())
}

fn warn(message: impl std::fmt::Display) {
    tell(format_args!("warning: {message}"));
}

//! `sinckit bridge`

use super::seconds;
use super::switch::Outlet;
use super::switch::sockets::{self, BURST, Inlet, LONGEST_WAIT};
use crate::dialects::{Gate, LOSSY_FLAG, Target, read_profile};
use crate::{Lab, Status, files, tell};
use anyhow::{bail, ensure};
use clap::ArgGroup;
use sinckit_dialect::Affects;
use sinckit_replay::{Interface, Interrupt, Listener, now};
use sinckit_wire::units::Span;
use sinckit_wire::{Frame, Nanos, Packet, Profile};

const EXAMPLES: &str = "\
The first port speaks --profile and the second --to-profile, unless the setup gives a port its own.
It prints `ready` once its ports are open, and runs until Ctrl-C.

Examples:
  sinckit bridge --port eth1 --port eth2 --profile acme.yaml --to-profile zenith.yaml
  sinckit bridge --setup lab.yaml --setup-ports --lossy --duration 60s";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("live").required(true)))]
pub struct Args {
    /// An interface; give two
    #[arg(long = "port", value_name = "IF", group = "live")]
    ports: Vec<String>,

    /// Run on the interfaces of the setup's two `ports`
    #[arg(long, group = "live")]
    setup_ports: bool,

    /// Stop after this many seconds, or after a time like 500ms
    #[arg(long, value_name = "TIME", value_parser = seconds::span)]
    duration: Option<Span>,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    files::check_distinct(lab, args.target.to_profile.as_deref().as_slice(), &[])?;
    let names = sockets::names(&args.ports, args.setup_ports, &lab.setup)?;
    let Ok(names) = <[&str; 2]>::try_from(&names[..]) else {
        bail!("a bridge has two ports, not {}", names.len());
    };
    let (profiles, is_lossy) = dialects(names, &args.target, lab)?;
    let grave = [Affects::Results, Affects::Support];
    Gate::admit(&names.join(" and "), profiles.each_ref(), &grave, (LOSSY_FLAG, is_lossy))?;

    let interrupt = Interrupt::catch();
    let mut bridge = Bridge::open(&sockets::find(&names)?, profiles, is_lossy)?;
    let end = args.duration.map_or(Nanos::MAX, |span| now().saturating_add(span.0));
    let [first, second] = [0, 1].map(|it| format!("{} ({})", names[it], bridge.profiles[it].name));
    tell(format_args!("ready: bridge between {first} and {second}"));
    let outcome = bridge.serve(end, &interrupt);
    bridge.gates.iter().for_each(Gate::sum_up);
    sockets::sum_up(&bridge.inlets, &bridge.outlets, &mut bridge.listener);
    let has_held = bridge.gates.iter().any(|gate| gate.held_back() > 0);
    outcome.map(|()| if has_held { Status::Error } else { Status::Done })
}

/// What each port speaks, and whether a change of meaning may pass.
fn dialects(names: [&str; 2], target: &Target, lab: &Lab) -> anyhow::Result<([Profile; 2], bool)> {
    let own = names.map(|name| lab.dialects.of_interface(name));
    let is_lossy = target.lossy || own.iter().flatten().any(|dialect| dialect.is_lossy);
    let mut profiles = own.map(|it| it.map_or(&lab.profile, |dialect| &dialect.profile).clone());
    match &target.to_profile {
        Some(path) => {
            ensure!(
                own[1].is_none(),
                "{} has both --to-profile and a `profile` in the setup",
                names[1]
            );
            profiles[1] = read_profile(path)?.in_lab(&lab.setup);
        }
        None => ensure!(
            own.iter().any(Option::is_some),
            "both ports speak one dialect; give --to-profile, or a port a `profile` in the setup"
        ),
    }
    Ok((profiles, is_lossy))
}

/// Whatever comes in on one port goes out on the other. Each list is by port.
struct Bridge {
    profiles: [Profile; 2],
    listener: Listener,
    inlets: Vec<Inlet>,
    /// For what comes in.
    gates: [Gate; 2],
    outlets: Vec<Outlet>,
    packet: Packet,
    bytes: Vec<u8>,
}

impl Bridge {
    fn open(ports: &[Interface], profiles: [Profile; 2], is_lossy: bool) -> anyhow::Result<Self> {
        let gates = [(0, 1), (1, 0)].map(|(from, to)| {
            let label = format!("{} to {}", ports[from].name, ports[to].name);
            Gate::new(label, [&profiles[from], &profiles[to]], is_lossy)
        });
        Ok(Self {
            profiles,
            outlets: ports.iter().map(Outlet::open).collect::<Result<_, _>>()?,
            listener: sockets::listen(ports)?,
            inlets: ports.iter().cloned().map(Inlet::new).collect(),
            gates,
            packet: Packet::default(),
            bytes: Vec::new(),
        })
    }

    /// At its end it passes on what has arrived by then.
    fn serve(&mut self, end: Nanos, interrupt: &Interrupt) -> anyhow::Result<()> {
        while !interrupt.is_raised() && now() < end {
            let mut until = end.min(now() + LONGEST_WAIT);
            for _ in 0..BURST {
                if self.take(std::mem::take(&mut until))?.is_none() {
                    break;
                }
            }
            self.flush();
        }
        let stopped = now();
        while self.take(0)?.is_some_and(|arrival| arrival < stopped) {
            self.flush();
        }
        self.flush();
        Ok(())
    }

    /// Says when the frame arrived.
    fn take(&mut self, until: Nanos) -> anyhow::Result<Option<Nanos>> {
        let Some(frame) = self.listener.next(until)? else { return Ok(None) };
        let port = frame.port as usize;
        self.inlets[port].add(&frame);
        // No NIC further on knows that a checksum was left to it.
        frame.bytes.clone_into(&mut self.bytes);
        self.packet.rewalk(&frame, &self.profiles[port]);
        self.packet.complete_checksums(&mut self.bytes);
        if let Some(made) = self.gates[port].pass(&Frame { bytes: &self.bytes, ..frame }) {
            self.outlets[1 - port].queue(made.bytes);
        }
        Ok(Some(frame.time))
    }

    fn flush(&mut self) {
        self.outlets.iter_mut().for_each(Outlet::flush);
    }
}

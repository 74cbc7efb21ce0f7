//! A node between network interfaces, with real timers.

use super::dialects::Gates;
use super::outlet::Outlet;
use super::punctuality::Punctuality;
use super::sockets::{self, BURST, Inlet, LONGEST_WAIT};
use super::{Args, warn};
use crate::dialects::Dialects;
use crate::{Lab, files, tell};
#[cfg(unix)]
use anyhow::Context;
use anyhow::anyhow;
use sinckit_model::{Bridge, Node};
use sinckit_replay::{Interrupt, Listener, now};
use sinckit_wire::text::count;
use sinckit_wire::{Frame, Nanos, Port, Setup};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn run(args: &Args, lab: &Lab) -> anyhow::Result<()> {
    let (interrupt, hang_up) = (Interrupt::catch(), catch_hang_up()?);
    let mut live = Live::open(args, lab)?;
    let end = args.duration.map_or(Nanos::MAX, |span| now().saturating_add(span.0));
    live.announce(args, &lab.setup);
    let mut serve = || -> anyhow::Result<()> {
        while !interrupt.is_raised() && now() < end {
            if hang_up.swap(false, Ordering::Relaxed) {
                live.reload(args, lab)?;
            }
            live.serve(end)?;
        }
        live.drain()
    };
    let outcome = serve();
    live.sum_up();
    outcome
}

fn catch_hang_up() -> anyhow::Result<Arc<AtomicBool>> {
    let is_raised = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, is_raised.clone())
        .context("cannot catch SIGHUP")?;
    Ok(is_raised)
}

struct Live {
    bridge: Bridge,
    listener: Listener,
    inlets: Vec<Inlet>,
    gates: Gates,
    outputs: Outputs,
}

struct Outputs {
    gates: Gates,
    outlets: Vec<Outlet>,
    punctuality: Punctuality,
}

impl Outputs {
    #[inline]
    fn queue(&mut self, frame: &Frame<'_>) {
        let Some(frame) = self.gates.pass(frame) else { return };
        self.punctuality.queued(frame.time);
        self.outlets[frame.port as usize].queue(frame.bytes);
    }

    fn flush(&mut self) {
        self.outlets.iter_mut().for_each(Outlet::flush);
        self.punctuality.sent(now());
    }
}

impl Live {
    fn open(args: &Args, lab: &Lab) -> anyhow::Result<Self> {
        let names = sockets::names(&args.ports, args.setup_ports, &lab.setup)?;
        let [inward, outward] = Gates::open(names.iter().copied(), &lab.dialects)?;
        let interfaces = sockets::find(&names)?;
        let (ports, setup) = (interfaces.len() as Port, args.with_tunnel(&lab.setup));
        let bridge = Bridge::new(ports, args.role, &lab.profile, &setup, &args.behaviour());
        Ok(Self {
            bridge: bridge.map_err(|why| anyhow!(why))?,
            gates: inward,
            outputs: Outputs {
                gates: outward,
                outlets: interfaces.iter().map(Outlet::open).collect::<Result<_, _>>()?,
                punctuality: Punctuality::new(args.role, &lab.profile),
            },
            listener: sockets::listen(&interfaces)?,
            inlets: interfaces.into_iter().map(Inlet::new).collect(),
        })
    }

    fn announce(&self, args: &Args, setup: &Setup) {
        let names: Vec<&str> = self.inlets.iter().map(|inlet| &*inlet.interface.name).collect();
        let mut line = format!("ready: {} on {}", args.role, names.join(", "));
        if args.is_proxy() {
            line += &format!("; tunnel {}", args.with_tunnel(setup).tunnel.kind);
        }
        if !setup.groups.is_empty() {
            line += &format!("; {}", count(setup.groups.len() as u64, "group"));
        }
        for fault in &args.faults {
            line += &format!("; fault {}", fault.name);
        }
        tell(line);
    }

    /// Waits for frames or a deadline, but not past `end`, and serves what has come.
    ///
    /// The node's clock is the kernel's time of each frame. It goes on to the present only once no
    /// frame is waiting, so a batch that arrived in time never times out, however late it is read.
    fn serve(&mut self, end: Nanos) -> anyhow::Result<()> {
        let (asked, grace) = (now(), self.outputs.punctuality.grace());
        let due = self.bridge.deadline().map_or(Nanos::MAX, |due| due.saturating_add(grace));
        let mut until = due.min(end).min(asked + LONGEST_WAIT);
        for _ in 0..BURST {
            if self.take(until)?.is_none() {
                self.bridge.run_until(asked - grace, &mut |frame| self.outputs.queue(frame));
                break;
            }
            until = 0;
        }
        self.outputs.flush();
        Ok(())
    }

    /// Gives the next frame to the node, and says when it arrived.
    #[inline]
    fn take(&mut self, until: Nanos) -> anyhow::Result<Option<Nanos>> {
        let Some(frame) = self.listener.next(until)? else { return Ok(None) };
        self.inlets[frame.port as usize].add(&frame);
        if let Some(frame) = self.gates.pass(&frame) {
            self.bridge.receive(&frame, &mut |output| self.outputs.queue(output));
        }
        Ok(Some(frame.time))
    }

    /// Serves the frames that have arrived, and then lets the timers run out, so that none is lost.
    fn drain(&mut self) -> anyhow::Result<()> {
        let start = now();
        while self.take(0)?.is_some_and(|arrival| arrival < start) {
            self.outputs.flush();
        }
        self.bridge.run_until(Nanos::MAX, &mut |frame| self.outputs.queue(frame));
        self.outputs.flush();
        Ok(())
    }

    fn reload(&mut self, args: &Args, lab: &Lab) -> anyhow::Result<()> {
        let file = lab.setup_file.as_deref().filter(|file| !files::is_stream(file));
        let read = || {
            let setup = file.map(|file| files::read_yaml(file, Setup::parse)).transpose()?;
            let setup = setup.unwrap_or_else(|| lab.setup.clone());
            let dialects = Dialects::load(&lab.profile.in_lab(&setup), &setup, file)?;
            let names = self.inlets.iter().map(|inlet| inlet.interface.name.as_str());
            anyhow::Ok((Gates::open(names, &dialects)?, setup))
        };
        let (gates, setup) = match read() {
            Ok(read) => read,
            Err(error) => {
                tell(format_args!("error: {error:#}"));
                warn("the setup from before stays in force");
                return Ok(());
            }
        };
        self.drain()?;
        [&self.gates, &self.outputs.gates].into_iter().for_each(Gates::sum_up);
        self.bridge.overflow().into_iter().for_each(warn);
        [self.gates, self.outputs.gates] = gates;
        let drops = (0..self.inlets.len() as Port).map(|port| self.listener.drops(port)).sum();
        self.outputs.punctuality.restart(drops);
        self.bridge.restart(&args.with_tunnel(&setup)).map_err(|why| anyhow!(why))?;
        self.announce(args, &setup);
        Ok(())
    }

    fn sum_up(&mut self) {
        [&self.gates, &self.outputs.gates].into_iter().for_each(Gates::sum_up);
        self.bridge.overflow().into_iter().for_each(warn);
        sockets::sum_up(&self.inlets, &self.outputs.outlets, &mut self.listener);
    }
}

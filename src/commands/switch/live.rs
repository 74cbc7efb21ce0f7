//! A node between network interfaces, with real timers.

use super::outlet::Outlet;
use super::punctuality::Punctuality;
use super::{Args, warn};
use crate::{Lab, files, tell};
use anyhow::{Context, anyhow, bail};
use sinckit_model::{Bridge, Node};
use sinckit_replay::{Interface, Interrupt, Listener, Listening, now};
use sinckit_wire::text::{self, count};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Nanos, Port, Setup};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A signal that comes just before a wait does not end it, so none is longer.
const LONGEST_WAIT: Nanos = 100 * MILLISECOND;
/// Outputs are sent when no frame is waiting, and after this many at the latest.
const BURST: u32 = 32;
/// An Ethernet header and two VLAN tags.
const MOST_BEYOND_MTU: u32 = 22;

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

fn interfaces(args: &Args, setup: &Setup) -> anyhow::Result<Vec<Interface>> {
    let mut names: Vec<&str> = args.ports.iter().map(String::as_str).collect();
    if args.setup_ports {
        for (port, number) in setup.ports.iter().zip(1..) {
            let missing = || format!("port {number} of the setup has no `interface`");
            names.push(port.interface.as_deref().with_context(missing)?);
        }
        if names.is_empty() {
            bail!(
                "--setup-ports needs a --setup file with `ports`, like `ports: [interface: eth1]`"
            );
        }
    }
    let mut found: Vec<Interface> = Vec::new();
    for name in names {
        let interface = Interface::find(name)?;
        if found.iter().any(|earlier| earlier.index == interface.index) {
            bail!("{name} is given for two ports");
        }
        if interface.is_loopback {
            bail!("{name} would hand the bridge its own frames again; use one end of a veth pair");
        }
        if !interface.has_carrier {
            warn(format_args!("{name} has no link"));
        }
        found.push(interface);
    }
    Ok(found)
}

/// What came in on one port.
struct Inlet {
    interface: Interface,
    received: u64,
    /// Frames that an offload has joined, or has not yet split.
    oversized: u64,
}

impl Inlet {
    #[inline]
    fn add(&mut self, frame: &Frame<'_>) {
        self.received += 1;
        if frame.wire_len > self.interface.mtu + MOST_BEYOND_MTU {
            self.oversized += 1;
            if self.oversized == 1 {
                let Interface { name, mtu, .. } = &self.interface;
                warn(format_args!(
                    "{name} handed over a frame of {} bytes, above its MTU of {mtu}, which is an \
                     offload's work. Run `ethtool -K {} gro off lro off`, and on the other end of \
                     a veth pair `ethtool -K IF tso off tx-udp-segmentation off`",
                    frame.wire_len,
                    text::shell_word(name)
                ));
            }
        }
    }
}

struct Live {
    bridge: Bridge,
    listener: Listener,
    inlets: Vec<Inlet>,
    outputs: Outputs,
}

struct Outputs {
    outlets: Vec<Outlet>,
    punctuality: Punctuality,
}

impl Outputs {
    #[inline]
    fn queue(&mut self, frame: &Frame<'_>) {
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
        let interfaces = interfaces(args, &lab.setup)?;
        let (ports, setup) = (interfaces.len() as Port, args.with_tunnel(&lab.setup));
        let bridge = Bridge::new(ports, args.role, &lab.profile, &setup, &args.behaviour());
        let mut listening = Listening::default();
        listening.outgoing = false;
        let inlet = |interface| Inlet { interface, received: 0, oversized: 0 };
        Ok(Self {
            bridge: bridge.map_err(|why| anyhow!(why))?,
            outputs: Outputs {
                outlets: interfaces.iter().map(Outlet::open).collect::<Result<_, _>>()?,
                punctuality: Punctuality::new(args.role, &lab.profile),
            },
            listener: Listener::open(&interfaces, &listening)?,
            inlets: interfaces.into_iter().map(inlet).collect(),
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
        self.bridge.receive(&frame, &mut |output| self.outputs.queue(output));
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
        let setup = match file.map(|file| files::read_yaml(file, Setup::parse)).transpose() {
            Ok(setup) => setup.unwrap_or_else(|| lab.setup.clone()),
            Err(error) => {
                tell(format_args!("error: {error:#}"));
                warn("the setup from before stays in force");
                return Ok(());
            }
        };
        self.drain()?;
        let drops = (0..self.inlets.len() as Port).map(|port| self.listener.drops(port)).sum();
        self.outputs.punctuality.restart(drops);
        self.bridge.restart(&args.with_tunnel(&setup)).map_err(|why| anyhow!(why))?;
        self.announce(args, &setup);
        Ok(())
    }

    fn sum_up(&mut self) {
        let mut totals = [0; 4];
        for ((inlet, outlet), port) in self.inlets.iter().zip(&self.outputs.outlets).zip(0..) {
            let counts = [inlet.received, outlet.sent, self.listener.drops(port), outlet.failed];
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
            let oversized = match inlet.oversized {
                0 => String::new(),
                frames => format!("; {frames} came in above the MTU"),
            };
            tell(format_args!("{}: {}{oversized}", inlet.interface.name, describe(counts)));
        }
        tell(describe(totals));
    }
}

fn describe([received, sent, dropped, failed]: [u64; 4]) -> String {
    let received = count(received, "frame");
    format!("{received} in, {sent} out, {dropped} dropped unread, {failed} not sent")
}
